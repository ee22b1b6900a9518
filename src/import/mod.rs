//! Files to scenes.

mod bare;
mod builtin;
pub(crate) mod checker;
mod decode;
mod folder;
pub(crate) mod inputs;
mod layers;
mod load;
pub(crate) mod map_id;
mod memory;
pub(crate) mod model;
mod naming;
mod obj;
pub(crate) mod picture;
mod recipe;
pub(crate) mod scene;
pub(crate) mod slope;
pub(crate) mod sources;
#[cfg(test)]
mod tests;
