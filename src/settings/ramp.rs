//! The value of `--ramp`, which may be the user's own colours although the public field `Settings::ramp` holds only a name.

use super::value::{Kind, Value};
use super::{Color, Ramp, Settings};

/// Every stop is a step of each pixel's shader.
pub(crate) const MAX_RAMP_STOPS: usize = 16;

/// An example, for messages and for the panel.
pub(crate) const OWN_RAMP: &str = "#274b3a,#d9c9a0,#ffffff";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RampStop {
    pub color: Color,
    /// An elevation, or on other relief a height from 0 to 1. Stops without one are spread evenly.
    pub level: Option<f64>,
}

#[derive(Clone, PartialEq)]
pub(super) enum RampChoice {
    Named(Option<Ramp>),
    Own(Vec<RampStop>),
}

impl RampChoice {
    pub fn of(settings: &Settings) -> Self {
        settings.own_ramp().map_or(Self::Named(settings.ramp), |stops| Self::Own(stops.to_vec()))
    }

    pub fn store(self, settings: &mut Settings) {
        (settings.ramp, settings.ramp_stops) = match self {
            Self::Named(name) => (name, Vec::new()),
            Self::Own(stops) => (None, stops),
        };
    }
}

fn parse_stop(text: &str) -> Result<RampStop, String> {
    let (color, level) = text.split_once('@').map_or((text, None), |(color, level)| (color, Some(level)));
    let finite = |level: &str| {
        let number = f64::parse(level).ok().filter(|number| number.abs() <= 1e12);
        number.ok_or_else(|| {
            format!("expected a height or an elevation after the @, as in '#ffffff@3000', not '{level}'")
        })
    };
    Ok(RampStop { color: Color::parse(color)?, level: level.map(finite).transpose()? })
}

impl Value for RampChoice {
    const KIND: Kind = Ramp::KIND;

    fn parse(text: &str) -> Result<Self, String> {
        if !text.contains(',') {
            let hint = |reason| format!("{reason}; or give two or more colours, as in '{OWN_RAMP}'");
            return Value::parse(text).map(Self::Named).map_err(hint);
        }
        if text.split(',').count() > MAX_RAMP_STOPS {
            return Err(format!("the limit is {MAX_RAMP_STOPS} colours"));
        }
        let stops = text.split(',').map(parse_stop).collect::<Result<Vec<_>, _>>()?;
        if !stops.iter().filter_map(|stop| stop.level).is_sorted() {
            return Err("give the colours from the lowest to the highest".into());
        }
        Ok(Self::Own(stops))
    }

    fn text(&self) -> Option<String> {
        let written = |RampStop { color, level }: &RampStop| {
            Some(color.text()? + &level.map(|level| format!("@{level}")).unwrap_or_default())
        };
        match self {
            Self::Named(name) => name.text(),
            Self::Own(stops) => {
                stops.iter().map(written).collect::<Option<Vec<_>>>().map(|stops| stops.join(","))
            }
        }
    }
}

impl Settings {
    /// The user's own colours, unless a program has since named a ramp in the public field.
    pub(crate) fn own_ramp(&self) -> Option<&[RampStop]> {
        (self.ramp.is_none() && !self.ramp_stops.is_empty()).then_some(&self.ramp_stops)
    }
}
