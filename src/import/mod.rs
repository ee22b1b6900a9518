//! Files to scenes.

mod load;
pub(crate) mod obj;
pub(crate) mod picture;
mod recipe;
