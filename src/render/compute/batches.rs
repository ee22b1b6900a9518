//! Divides a view's patches into batches that fit the compute rasteriser's buffers and IDs.

use std::ops::Range;

use super::{ID_PATCH_SHIFT, RECORD_BYTES};
use crate::gpu::Device;
use crate::lod::{Patches, triangle_count};

/// The high bits of a triangle's ID hold its patch. The ID with all bits set stands for no triangle.
const MAX_PATCHES: usize = (1 << (32 - ID_PATCH_SHIFT)) - 1;
/// The buffers take 36 bytes for each vertex of a batch, so this keeps them within 150 MB.
const MAX_VERTICES: usize = 1 << 22;

/// Patches that go through the passes together.
pub(super) struct Batch {
    pub patches: Range<usize>,
    pub triangles: u64,
}

impl Batch {
    /// A bound on its vertices. A patch has at most two more of them than it has triangles.
    pub fn vertices(&self) -> usize {
        self.triangles as usize + 2 * self.patches.len()
    }
}

/// There is always at least one batch, since the last pass also writes the depth of the background.
pub(super) fn batches(patches: &Patches, device: &Device) -> Vec<Batch> {
    let most_vertices = MAX_VERTICES.min(device.max_storage_bytes / RECORD_BYTES);
    let fits = |batch: &Batch| batch.patches.len() <= MAX_PATCHES && batch.vertices() <= most_vertices;
    let all = Batch { patches: 0..patches.list.len() + patches.whole.len(), triangles: patches.triangles };
    if fits(&all) {
        return vec![all];
    }
    let mut batches = Vec::new();
    let mut batch = Batch { patches: 0..0, triangles: 0 };
    for (index, levels) in patches.levels().enumerate() {
        let triangles = triangle_count(levels, patches.detail.is_fractional);
        let grown = Batch { patches: batch.patches.start..index + 1, triangles: batch.triangles + triangles };
        if fits(&grown) {
            batch = grown;
        } else {
            batches.push(std::mem::replace(&mut batch, Batch { patches: index..index + 1, triangles }));
        }
    }
    batches.push(batch);
    batches
}
