//! [`Settings`] and the types of its fields.

mod choices;
mod comparison;
mod declare;
pub(crate) mod file;
mod table;
#[cfg(test)]
mod tests;
mod value;

pub use choices::*;
pub use comparison::Comparison;
pub(crate) use declare::Declaration;
pub(crate) use table::DECLARATIONS;
pub use table::Settings;
pub(crate) use value::{Choice, Kind};

use crate::{Error, Result};

/// Finds a setting by its flag name. An unknown name is an error that offers the nearest.
pub(crate) fn declaration(name: &str) -> Result<&'static Declaration> {
    DECLARATIONS.iter().find(|declared| declared.name() == name).ok_or_else(|| {
        let likeness = |known: &String| strsim::jaro_winkler(known, name);
        let names = DECLARATIONS.iter().map(Declaration::name);
        let nearest = names.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or_default();
        Error::setting(name, format!("no such setting; the nearest is '{nearest}'"))
    })
}

impl Settings {
    /// Sets one setting from text, as its flag does, with what it implies. On an error nothing changes.
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        let declared = declaration(name)?;
        let mut changed = self.clone();
        let value =
            &if name == "scale" && !value.contains(',') { [value; 3].join(",") } else { value.into() };
        (declared.parse_into)(&mut changed, value).map_err(|reason| Error::setting(name, reason))?;
        changed.check_range(declared)?;
        match name {
            "height" if changed.height.is_some() => changed.displace = Displace::Texture,
            "maps" if changed.maps.is_some() => changed.displace = Displace::Texture,
            "level" if changed.level.is_some() => changed.lod = Lod::Fixed,
            _ => {}
        }
        *self = changed;
        Ok(())
    }

    /// Sets several settings from one source, such as a command line. Whatever their order, a value
    /// that is given wins over one that is implied.
    pub(crate) fn set_all<'a>(&mut self, pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<()> {
        // A setting is declared before those that it implies.
        let mut pairs: Vec<_> = pairs.into_iter().collect();
        pairs.sort_by_key(|(name, _)| DECLARATIONS.iter().position(|declared| declared.name() == *name));
        pairs.into_iter().try_for_each(|(name, value)| self.set(name, value))
    }

    /// One setting as the text that [`set`](Self::set) takes; `None` where the program chooses.
    pub fn get(&self, name: &str) -> Result<Option<String>> {
        Ok((declaration(name)?.text)(self))
    }

    /// These settings, with the named ones at their defaults.
    pub(crate) fn with_defaults(&self, names: &[&str]) -> Self {
        let (mut settings, defaults) = (self.clone(), Self::default());
        for declared in
            names.iter().map(|name| declaration(name).expect("the program names its own settings"))
        {
            let text = (declared.text)(&defaults).unwrap_or("auto".into());
            (declared.parse_into)(&mut settings, &text).expect("a default can be read back");
        }
        settings
    }

    /// Checks every value. Whatever takes settings calls this first.
    pub fn validate(&self) -> Result<()> {
        DECLARATIONS.iter().try_for_each(|declared| self.check_range(declared))?;
        if self.eye.is_some() && self.eye == self.target {
            return Err(Error::setting("eye", "it is at the target, so the camera has no direction"));
        }
        if self.light == Some([0.0; 3]) {
            return Err(Error::setting("light", "0,0,0 is no direction"));
        }
        Ok(())
    }

    fn check_range(&self, declared: &Declaration) -> Result<()> {
        let Some(range) = &declared.range else { return Ok(()) };
        // NaN lies in no range.
        match (declared.numbers)(self).into_iter().find(|number| !range.contains(number)) {
            None => Ok(()),
            Some(number) => {
                let (low, high) = (range.start(), range.end());
                Err(Error::setting(
                    &declared.name(),
                    format!("{number} is out of range; use {low} to {high}"),
                ))
            }
        }
    }
}
