//! The commands that take settings, and the sets of them by which the table says who uses a setting.

/// A command that takes settings. The window counts as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CommandName {
    Window,
    Render,
    Record,
    Export,
    Bake,
    Measure,
    Bench,
    Inspect,
}

impl CommandName {
    pub const ALL: [Self; 8] = [
        Self::Window,
        Self::Render,
        Self::Record,
        Self::Export,
        Self::Bake,
        Self::Measure,
        Self::Bench,
        Self::Inspect,
    ];

    /// The word after `relievo` on the command line. The window has none.
    pub fn word(self) -> Option<&'static str> {
        match self {
            Self::Window => None,
            Self::Render => Some("render"),
            Self::Record => Some("record"),
            Self::Export => Some("export"),
            Self::Bake => Some("bake"),
            Self::Measure => Some("measure"),
            Self::Bench => Some("bench"),
            Self::Inspect => Some("inspect"),
        }
    }

    /// The command that a word names. Returns `None` for a command that uses no setting, such as `man`.
    pub fn from_word(word: Option<&str>) -> Option<Self> {
        Self::ALL.into_iter().find(|command| command.word() == word)
    }
}

/// A set of commands, with one bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CommandSet(u8);

pub(crate) const WINDOW: CommandSet = CommandSet::of(CommandName::Window);
pub(crate) const RENDER: CommandSet = CommandSet::of(CommandName::Render);
pub(crate) const RECORD: CommandSet = CommandSet::of(CommandName::Record);
pub(crate) const EXPORT: CommandSet = CommandSet::of(CommandName::Export);
pub(crate) const BAKE: CommandSet = CommandSet::of(CommandName::Bake);
pub(crate) const MEASURE: CommandSet = CommandSet::of(CommandName::Measure);
pub(crate) const BENCH: CommandSet = CommandSet::of(CommandName::Bench);
pub(crate) const INSPECT: CommandSet = CommandSet::of(CommandName::Inspect);

/// The commands whose result is the picture itself.
pub(crate) const PICTURES: CommandSet = WINDOW.and(RENDER).and(RECORD);
/// The commands that draw frames, to show them or to time them.
pub(crate) const DRAWING: CommandSet = PICTURES.and(MEASURE).and(BENCH);
/// The commands that cut the displaced surface into triangles.
pub(crate) const GEOMETRY: CommandSet = DRAWING.and(EXPORT);
/// The commands that use the displaced surface at all.
pub(crate) const SHAPING: CommandSet = GEOMETRY.and(BAKE);
/// The commands whose result shows a single moment, which `--time` chooses.
pub(crate) const STILLS: CommandSet = RENDER.and(EXPORT).and(BAKE).and(MEASURE);
pub(crate) const EVERY_COMMAND: CommandSet = SHAPING.and(INSPECT);

impl CommandSet {
    const fn of(command: CommandName) -> Self {
        Self(1 << command as u8)
    }

    /// The union of the two sets.
    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn except(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn contains(self, command: CommandName) -> bool {
        self.0 & Self::of(command).0 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = CommandName> {
        CommandName::ALL.into_iter().filter(move |&command| self.contains(command))
    }

    /// Lists the commands for a sentence, as in "`render`, `record` or the window".
    pub fn in_words(self, conjunction: &str) -> String {
        let mut names: Vec<String> =
            self.iter().filter_map(CommandName::word).map(|word| format!("`{word}`")).collect();
        if self.contains(CommandName::Window) {
            names.push("the window".into());
        }
        match names.split_last() {
            Some((last, others)) if !others.is_empty() => {
                format!("{} {conjunction} {last}", others.join(", "))
            }
            _ => names.concat(),
        }
    }
}
