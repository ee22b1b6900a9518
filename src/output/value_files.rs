//! The names of the files that `{value}` in an output's name stands for.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::layout::{Panel, panels};
use crate::disk::VALUE_PLACEHOLDER;
use crate::settings::{Choice, Comparison};
use crate::{Error, Result, Settings};

/// A file for each panel, in order. Whatever a value holds, its file stays in the folder that `pattern` names.
pub(crate) fn value_files(pattern: &Path, settings: &Settings) -> Result<Vec<PathBuf>> {
    if settings.compare.is_none() {
        return Err(Error::setting(
            "output",
            format!("{VALUE_PLACEHOLDER} stands for a compared value; add --compare"),
        ));
    }
    let mut taken = HashSet::new();
    let file = |(Panel { variant, against }, number): (Panel, u32)| {
        let mut parts: Vec<String> =
            settings.cell_values(variant).map(|(comparison, index)| name_part(comparison, index)).collect();
        parts.extend(against.map(|_| settings.difference.name().into()));
        let mut name = parts.join("_");
        // Windows and macOS take names that differ only in case for the same.
        while !taken.insert(name.to_lowercase()) {
            name += &format!("_{number}");
        }
        pattern.to_string_lossy().replace(VALUE_PLACEHOLDER, &name).into()
    };
    Ok(panels(settings).into_iter().zip(1..).map(file).collect())
}

fn name_part(comparison: &Comparison, index: usize) -> String {
    let value = &comparison.values[index];
    let is_file = comparison.values.iter().all(|value| comparison.setting.declaration().is_path(value));
    let text = if is_file {
        Path::new(value).file_stem().unwrap_or_default().to_string_lossy()
    } else {
        value.into()
    };
    let name = text.replace(|letter: char| !letter.is_alphanumeric() && !"-+.,".contains(letter), "_");
    if name.chars().all(|letter| letter == '.') { format!("{name}_") } else { name }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::settings;

    #[test]
    fn every_panel_gets_a_plain_name_of_its_own() {
        let names = |line: &str| {
            let files = value_files("out/{value}.png".as_ref(), &settings(line)).unwrap();
            files.iter().map(|file| file.to_str().unwrap()).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(names("compare=ao=off,ssao difference=flip"), "out/off.png out/ssao.png out/off_flip.png");
        assert_eq!(
            names("compare=height=../a/x.png,b/X.png,{frame}.png,.."),
            "out/x.png out/X_2.png out/_frame_.png out/_.png"
        );
        assert_eq!(
            names("compare=amount=0.5,1 compare-rows=seed=1,2"),
            "out/0.5_1.png out/1_1.png out/0.5_2.png out/1_2.png"
        );
    }
}
