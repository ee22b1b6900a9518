//! Values for some settings from one source, such as a command line or a scene file.

use std::collections::BTreeMap;

use super::{Key, Settings};
use crate::Result;

/// Each value is the text that its flag takes.
#[derive(Clone, Default)]
pub(crate) struct Assignments(pub BTreeMap<Key, String>);

impl Assignments {
    pub fn gives(&self, key: Key) -> bool {
        self.0.contains_key(&key)
    }

    /// Returns the settings that these give or imply. A value that is given wins over one that is implied, since a
    /// setting is declared before those that it implies.
    pub fn apply(&self, settings: &mut Settings) -> Result<Vec<Key>> {
        let mut decided = Vec::new();
        for (&key, text) in &self.0 {
            decided.extend(settings.assign(key, text)?.into_iter().chain([key]));
        }
        Ok(decided)
    }
}
