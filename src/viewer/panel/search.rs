//! Finds the settings that match the text in the panel's search box.

use super::row::title;
use crate::settings::{DECLARATIONS, Declaration};

/// The settings whose rows show, in the order of the table. An empty query gives all that the panel has.
///
/// A setting matches if every word of the query is in its flag, its label, its group, its help or its choices.
pub(super) fn matching_settings(query: &str) -> Vec<&'static Declaration> {
    let query = query.to_lowercase();
    let words: Vec<&str> = query.split_whitespace().collect();
    let matches = |declared: &&Declaration| {
        let choices: Vec<&str> = declared.choices().iter().map(|(name, _)| *name).collect();
        let flag = format!("--{}", declared.name());
        let text = [flag, title(declared), declared.group.into(), declared.doc(), choices.join(" ")];
        let text = text.join(" ").to_lowercase();
        words.iter().all(|word| text.contains(word))
    };
    let in_panel = DECLARATIONS.iter().filter(|declared| declared.usage.is_in_panel);
    in_panel.filter(|declared| words.is_empty() || matches(declared)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_is_found_by_its_flag_its_label_its_help_or_a_choice() {
        for (query, flags) in [
            ("--ao-rad", &["ao-radius"][..]),
            ("Frame RATE", &["fps"]),
            ("gaussian", &["blur"]),
            ("billow", &["noise"]),
            ("parallax", &["technique", "steps", "search", "refine", "probe"]),
            ("no such words as these", &[]),
        ] {
            let found: Vec<String> = matching_settings(query).into_iter().map(Declaration::name).collect();
            assert_eq!(found, flags, "{query}");
        }
    }
}
