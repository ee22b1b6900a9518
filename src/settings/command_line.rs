//! Writes settings as the command line that gives them.

use super::{DECLARATIONS, Declaration, Key, Kind, LAYER_KEYS, Settings};

impl Settings {
    /// The command that opens the window with these settings, quoted for a POSIX shell.
    pub(crate) fn command_line(&self) -> String {
        let mut line = String::from("relievo") + &self.flags(DECLARATIONS.iter());
        for layer in &self.further_layers {
            line += " --layer";
            line += &layer.flags(LAYER_KEYS.iter().map(|key| key.declaration()));
        }
        line.extend(self.parameters.iter().map(|(name, value)| format!(" --param {name}={value}")));
        line.extend(
            self.trust.iter().map(|folder| format!(" --trust={}", quoted(&folder.to_string_lossy()))),
        );
        line
    }

    /// The flags of those among these settings that are not at their defaults.
    fn flags(&self, declarations: impl Iterator<Item = &'static Declaration>) -> String {
        let mut flags = String::new();
        // What the flags written so far would give.
        let mut so_far = Self::default();
        // A setting is declared before those that it implies, so a later flag can overrule what is implied.
        for declared in declarations {
            // Opening a mesh or a map may change the source of relief, so the source is then spelled out.
            let may_be_implied = declared.key == Key::displace && self.names_files();
            if may_be_implied || !(declared.is_equal)(self, &so_far) {
                let text = declared.flag_text(self);
                so_far.assign(declared.key, &text).expect("a valid setting can be read back");
                let separator = if matches!(declared.kind, Kind::Path | Kind::Text) && text.starts_with('-') {
                    '='
                } else {
                    ' '
                };
                flags += &format!(" --{}{separator}{}", declared.name(), quoted(&text));
            }
        }
        flags
    }

    fn names_files(&self) -> bool {
        self.differences(&Self::default()).any(|declared| declared.kind == Kind::Path)
    }
}

fn quoted(text: &str) -> String {
    shlex::try_quote(text).unwrap_or_default().into_owned()
}
