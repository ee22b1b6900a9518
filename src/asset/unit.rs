//! Units of length, so that a model keeps its true size from its file to an export.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Unit {
    pub metres: f64,
}

/// The units that a 3MF can have, spelled as it spells them.
const NAMED: [(&str, f64); 6] = [
    ("micron", 1e-6),
    ("millimeter", 1e-3),
    ("centimeter", 0.01),
    ("inch", 0.0254),
    ("foot", 0.3048),
    ("meter", 1.0),
];

/// A unit within this relative distance of a named one is taken to be that one, since files store it as an `f32` or
/// with few digits.
const ROUNDING: f64 = 1e-4;

impl Unit {
    /// OBJ has no unit, so a bake's base starts with this comment and the unit's length in metres.
    pub const OBJ_COMMENT: &str = "# Relievo: metres per unit ";
    pub const MILLIMETRE: Self = Self { metres: 1e-3 };
    pub const METRE: Self = Self { metres: 1.0 };

    pub fn named(name: &str) -> Option<Self> {
        NAMED.into_iter().find(|(known, _)| *known == name).map(|(_, metres)| Self { metres })
    }

    /// Returns `None` unless the length is positive and finite.
    pub fn of_metres(metres: f64) -> Option<Self> {
        let named = NAMED.into_iter().find(|(_, named)| (metres / named - 1.0).abs() < ROUNDING);
        (metres.is_normal() && metres > 0.0)
            .then(|| Self { metres: named.map_or(metres, |(_, exact)| exact) })
    }

    /// The unit's name in 3MF, if 3MF supports it.
    pub fn name(self) -> Option<&'static str> {
        NAMED.into_iter().find(|(_, metres)| *metres == self.metres).map(|(name, _)| name)
    }
}

impl std::fmt::Display for Unit {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.name() {
            Some(name) => write!(formatter, "the {name}"),
            None => write!(formatter, "{} m", self.metres as f32),
        }
    }
}
