//! Light and colour: the environment with its lamps, harmonics and reflections, the material's response to them, and
//! height ramps.

pub(crate) mod bsdf;
pub(crate) mod environment;
pub(crate) mod harmonics;
pub(crate) mod importance;
pub(crate) mod lamps;
pub(crate) mod light;
pub(crate) mod ramp;
pub(crate) mod reflections;
