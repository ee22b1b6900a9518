//! The strips of triangles between the rings of the tessellator's pattern, for `glsl/compute/pattern.glsl`.
//!
//! OpenGL leaves it to the driver how two rings are joined. These strips follow the rule of Direct3D 11, which hardware
//! and Mesa use for OpenGL too, so that both rasterisers draw the same triangles.

/// The most segments that an edge can have.
pub(super) const MAX_SEGMENTS: u32 = 64;

/// The strip for each number of segments that a patch's inner level gives, and within that for each number on its edge.
pub(super) fn table() -> Vec<[u32; 4]> {
    let strips =
        (0..=MAX_SEGMENTS).flat_map(|inner| (0..=MAX_SEGMENTS).map(move |outer| strip(outer, inner)));
    strips.map(|bits| [0, 32, 64, 96].map(|shift| (bits >> shift) as u32)).collect()
}

/// A bit for each triangle along a strip. It is set if the triangle has a segment of the outer side, and clear if it has
/// one of the inner side. That side lacks the first and the last of the `inner` segments.
fn strip(outer: u32, inner: u32) -> u128 {
    // As a level rises, each half of an edge gains segments in the order of a ruler's marks: first at the middle, then at
    // the quarters, and so on. Joining the two sides mark by mark keeps the old triangles when a new segment appears.
    let turn_of = |mark: u32| (16 >> mark.trailing_zeros()) + (mark >> (mark.trailing_zeros() + 1));
    let mut half = Vec::from_iter((outer > 1).then_some(true));
    for turn in (1..MAX_SEGMENTS / 2).map(turn_of) {
        half.extend((turn < inner / 2).then_some(false));
        half.extend((turn < outer / 2).then_some(true));
    }
    let middle = [(inner % 2 == 1).then_some(false), (outer % 2 == 1).then_some(true)];
    let steps = half.iter().chain(middle.iter().flatten()).chain(half.iter().rev());
    steps.zip(0..).map(|(&is_outer, bit)| u128::from(is_outer) << bit).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_strip_uses_every_segment_of_both_sides() {
        for inner in 2..=MAX_SEGMENTS {
            for outer in 1..=inner {
                let bits = strip(outer, inner);
                assert_eq!(bits.count_ones(), outer);
                assert_eq!(bits >> (outer + inner - 2), 0, "{outer}, {inner}");
            }
        }
    }
}
