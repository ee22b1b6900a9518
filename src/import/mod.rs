//! Files to scenes.

mod load;
pub(crate) mod picture;
mod recipe;
