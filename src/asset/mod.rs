//! Plain data: rasters, height maps and materials.

pub(crate) mod blur;
mod catmull_rom;
pub(crate) mod color;
pub(crate) mod cone_map;
pub(crate) mod error_pyramid;
pub(crate) mod height_map;
pub(crate) mod map_stats;
pub(crate) mod material;
pub(crate) mod mesh_format;
mod quick_heights;
pub(crate) mod raster;
pub(crate) mod unit;

use std::sync::{Arc, OnceLock};

/// A shared asset that is compared by address and not by content, which keeps cache keys cheap to compare.
pub(crate) type Shared<T> = by_address::ByAddress<Arc<T>>;

/// Like [`OnceLock::get_or_init`], but never blocks while `work` runs. Threads that arrive together each do the work,
/// and the first result is kept.
pub(crate) fn race_to_init<T>(slot: &OnceLock<T>, work: impl FnOnce() -> T) -> &T {
    slot.get().unwrap_or_else(|| {
        let value = work();
        slot.get_or_init(|| value)
    })
}
