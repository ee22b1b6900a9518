//! Files to scenes.

mod bare;
mod decode;
mod folder;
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
