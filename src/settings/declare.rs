//! The macro that turns one list of settings into a typed struct, a key type and a table.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;

use super::usage::Usage;
use super::value::Kind;
use super::{DECLARATIONS, FormulaText, Key, Settings, formulas, layers};

/// One setting as flags, scene files and the panel see it.
pub(crate) struct Declaration {
    pub key: Key,
    pub field: &'static str,
    /// The heading that the setting is listed under. It decides nothing else.
    pub group: &'static str,
    pub doc_lines: &'static [&'static str],
    pub kind: Kind,
    /// The allowed range of every number in the value.
    pub range: Option<RangeInclusive<f64>>,
    pub usage: Usage,
    /// The value as its flag would give it, or `None` if the choice is left to the program.
    pub text: &'static Read<Option<String>>,
    pub is_equal: &'static (dyn Fn(&Settings, &Settings) -> bool + Sync),
    /// Copies this setting's value from the second argument into the first.
    pub copy: &'static (dyn Fn(&mut Settings, &Settings) + Sync),
    pub numbers: &'static Read<Vec<f64>>,
    pub(super) parse_into: &'static Parse,
}

type Read<T> = dyn Fn(&Settings) -> T + Sync;
type Parse = dyn Fn(&mut Settings, &str) -> Result<(), String> + Sync;

impl fmt::Debug for Declaration {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.field)
    }
}

impl Declaration {
    /// The flag without its dashes, which is also the key in a scene file.
    pub fn name(&self) -> String {
        if matches!(self.key, Key::Parameter(_)) { self.field.into() } else { self.field.replace('_', "-") }
    }

    pub fn is_folder(&self) -> bool {
        matches!(self.key.plain(), Key::maps | Key::shaders)
    }

    /// Whether this value of the setting is a path.
    pub fn is_path(&self, value: &str) -> bool {
        self.kind == Kind::Path || (self.kind == Kind::Formula && FormulaText(value.into()).file().is_some())
    }

    /// Whether the flag may be given several times. Its value then has a part for each, with `;` between them.
    pub fn is_repeatable(&self) -> bool {
        matches!(self.key, Key::animate | Key::inset)
    }

    /// Whether the value is made of numbers, which can glide from one key of a timeline to the next.
    pub fn can_glide(&self) -> bool {
        matches!(self.kind, Kind::Integer | Kind::Number | Kind::Vector | Kind::Numbers(_))
            && self.key != Key::LayerCount
    }

    /// The value as a flag gives it, even if that leaves the choice to the program.
    pub fn flag_text(&self, settings: &Settings) -> String {
        let is_absent =
            matches!(self.key, Key::caption | Key::compare | Key::compare_rows | Key::inset | Key::probe)
                || matches!(self.kind, Kind::Formula | Kind::Color);
        (self.text)(settings).unwrap_or(if is_absent { "none" } else { "auto" }.into())
    }

    /// The names that the setting can take, each with its description. It is empty if the value is not a name.
    pub fn choices(&self) -> &'static [(&'static str, &'static str)] {
        if let Kind::Choice(choices) = self.kind { choices } else { &[] }
    }

    pub fn range_text(&self) -> Option<String> {
        self.range.as_ref().map(|range| format!("{} to {}", brief(*range.start()), brief(*range.end())))
    }

    pub fn doc(&self) -> String {
        self.doc_lines.concat().trim().to_owned()
    }
}

impl Key {
    pub fn declaration(self) -> &'static Declaration {
        match self {
            Self::LayerCount => &layers::LAYER_COUNT,
            Self::OfLayer(layer, key) => layers::declaration(layer, *key),
            Self::Parameter(name) => formulas::parameter(name),
            plain => &DECLARATIONS[plain.row()],
        }
    }

    /// The setting as it is given on a command line, for messages.
    pub fn as_flag(self) -> String {
        match self {
            Self::LayerCount => "--layer".into(),
            Self::OfLayer(layer, key) => format!("--{key} of layer {}", layer + 1),
            Self::Parameter(name) => format!("--param {name}"),
            plain => format!("--{plain}"),
        }
    }
}

/// Writes the setting's flag without its dashes.
impl Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.declaration().name().fmt(formatter)
    }
}

/// Writes very small and very large numbers with an exponent.
fn brief(number: f64) -> String {
    if number == 0.0 || (1e-3..1e5).contains(&number.abs()) {
        number.to_string()
    } else {
        format!("{number:e}")
    }
}

macro_rules! settings {
    (
        $(#[$meta:meta])*
        pub struct Settings {$(
            $group:literal {$(
                $(#[doc = $doc:literal])+
                $field:ident: $type:ty = $default:expr $(, $(in $low:literal..=$high:literal)? $(as $view:ident)?)? => $usage:expr;
            )+}
        )+}
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct Settings {
            $($($(#[doc = $doc])+ pub $field: $type,)+)+
            /// More folders whose files a model or a scene file may use, as `--trust` gives them. They are never saved
            /// in a scene file, nor read from one.
            pub trust: Vec<std::path::PathBuf>,
            /// The layers over the first, from the bottom up. See `layers.rs`.
            pub(crate) further_layers: Vec<Settings>,
            /// The values that the formulas' parameters have been given.
            pub(crate) parameters: std::collections::BTreeMap<&'static str, f64>,
            pub(crate) origins: super::origins::Origins,
            /// The keys of the timeline, in the order of their times. Only a scene file or the window gives any.
            pub(crate) keys: super::keyframes::Keyframes,
            /// The exact value of `level`, if that takes fractional spacing. See `level.rs`.
            pub(crate) fractional_level: Option<f64>,
            /// Whether `ao_strength` was given, although it has the value that it holds when automatic. See `occlusion.rs`.
            pub(crate) insists_on_classic_ao: bool,
            /// The user's own colours, while `ramp` names none. See `ramp.rs`.
            pub(crate) ramp_stops: Vec<super::RampStop>,
            /// Whether a timeline moves `amount`, so that a model is prepared for relief even while it has none.
            pub(crate) amount_glides: bool,
        }

        impl Default for Settings {
            fn default() -> Self {
                Self {
                    $($($field: $default,)+)+
                    trust: Vec::new(),
                    further_layers: Vec::new(),
                    parameters: Default::default(),
                    origins: Default::default(),
                    keys: Default::default(),
                    fractional_level: None,
                    insists_on_classic_ao: false,
                    ramp_stops: Vec::new(),
                    amount_glides: false,
                }
            }
        }

        /// Names a setting. It is spelled as the field is, so that one search finds both.
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) enum Key {
            $($($field,)+)+
            /// It comes before the layers' own settings, since it decides which of those exist.
            LayerCount,
            /// A setting of the layer with this index, which is at least 1.
            OfLayer(usize, &'static Key),
            Parameter(&'static str),
        }

        impl Key {
            /// Its index in [`DECLARATIONS`].
            pub(super) fn row(self) -> usize {
                #[allow(non_camel_case_types)]
                enum Row {
                    $($($field,)+)+
                }
                match self {
                    $($(Self::$field => Row::$field as usize,)+)+
                    other => unreachable!("{other} has no row of its own"),
                }
            }
        }

        /// Every setting, in the order of its declaration.
        pub(crate) static DECLARATIONS: &[Declaration] = &[$($(Declaration {
            key: Key::$field,
            field: stringify!($field),
            group: $group,
            doc_lines: &[$($doc),+],
            kind: <$type as Value>::KIND,
            range: settings!(@range $($($low $high)?)?),
            usage: $usage,
            text: &|settings| settings!(@get settings $field $($($view)?)?).text(),
            is_equal: &|a, b| settings!(@get a $field $($($view)?)?) == settings!(@get b $field $($($view)?)?),
            copy: &|to, from| {
                let value = Clone::clone(&settings!(@get from $field $($($view)?)?));
                settings!(@put value to $field $($($view)?)?);
            },
            numbers: &|settings| settings!(@get settings $field $($($view)?)?).numbers(),
            parse_into: &|settings, text| {
                let value = <settings!(@type $type $($(, $view)?)?) as Value>::parse(text)?;
                settings!(@put value settings $field $($($view)?)?);
                Ok(())
            },
        },)+)+];
    };
    // A row with `as VIEW` is read and written through that type, and any other through its field.
    (@type $type:ty) => { $type };
    (@type $type:ty, $view:ident) => { $view };
    (@get $settings:ident $field:ident) => { $settings.$field };
    (@get $settings:ident $field:ident $view:ident) => { $view::of($settings) };
    (@put $value:ident $settings:ident $field:ident) => { $settings.$field = $value };
    (@put $value:ident $settings:ident $field:ident $view:ident) => { $value.store($settings) };
    (@range) => { None };
    (@range $low:literal $high:literal) => { Some($low as f64..=$high as f64) };
}

pub(super) use settings;
