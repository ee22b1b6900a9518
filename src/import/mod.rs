//! Files to scenes.

pub(crate) mod picture;
