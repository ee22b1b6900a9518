//! Files to scenes.

mod bare;
mod builtin;
mod decode;
mod folder;
pub(crate) mod inputs;
mod layers;
mod load;
mod naming;
pub(crate) mod obj;
pub(crate) mod picture;
mod recipe;
pub(crate) mod slope;
pub(crate) mod sources;
#[cfg(test)]
mod tests;
