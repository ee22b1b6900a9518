//! Light and colour: the environment, its harmonics and reflections, the one light, and ramps.

pub(crate) mod environment;
pub(crate) mod harmonics;
pub(crate) mod light;
pub(crate) mod ramp;
pub(crate) mod reflections;
