//! Pairs the pixels of a picture with those of the reference, where their outlines differ.

use glam::IVec2;

/// A pixel this near to one that the other picture covers lies on a shared outline, and is compared with that one.
const NEIGHBOURING: f64 = 1.5;

/// How a pixel that either picture covers is measured.
#[derive(Debug, PartialEq)]
pub(super) struct Pairing {
    /// −1 if only the reference covers it, 1 if only the picture does, and 0 if both do.
    pub coverage: f64,
    /// How many pixel widths it lies outside the outline of the one that lacks it.
    pub gap: f64,
    /// The drawn pixel and the true pixel to compare, if both are at hand.
    pub pixels: Option<(usize, usize)>,
}

pub(super) fn pair_pixels(is_drawn: &[bool], is_true: &[bool], size: [u32; 2]) -> Vec<Option<Pairing>> {
    let size = IVec2::from(size.map(|side| side as i32));
    let [to_drawn, to_true] = [is_drawn, is_true].map(|is_covered| steps_to_nearest(is_covered, size));
    let pairing = |pixel: usize| {
        let (coverage, step) = match (is_drawn[pixel], is_true[pixel]) {
            (false, false) => return None,
            (true, true) => (0.0, IVec2::ZERO),
            (false, true) => (-1.0, to_drawn[pixel]),
            (true, false) => (1.0, to_true[pixel]),
        };
        let distance = step.as_dvec2().length();
        let pixels = (distance < NEIGHBOURING).then(|| {
            let other = pixel.wrapping_add_signed((step.y * size.x + step.x) as isize);
            if is_drawn[pixel] { (pixel, other) } else { (other, pixel) }
        });
        // The outline runs halfway between two pixels' centres.
        Some(Pairing { coverage, gap: (distance - 0.5).clamp(0.0, size.as_dvec2().length()), pixels })
    };
    (0..is_drawn.len()).map(pairing).collect()
}

/// The step from each pixel to the nearest covered one, by a sweep from each of two corners (Danielsson 1980).
fn steps_to_nearest(is_covered: &[bool], size: IVec2) -> Vec<IVec2> {
    let nowhere = 4 * IVec2::splat(size.max_element() + 1);
    let mut steps: Vec<IVec2> =
        is_covered.iter().map(|&is_covered| if is_covered { IVec2::ZERO } else { nowhere }).collect();
    let index = |place: IVec2| (place.y * size.x + place.x) as usize;
    let length = |step: IVec2| step.as_i64vec2().length_squared();
    for (way, corner) in [(1, IVec2::ZERO), (-1, size - 1)] {
        for y in 0..size.y {
            // Each row takes from the row before it and from one side, and then from the other side.
            let onward =
                (0..size.x).flat_map(|x| [[-1, -1], [0, -1], [1, -1], [-1, 0]].map(|from| (x, from)));
            for (x, from) in onward.chain((0..size.x).rev().map(|x| (x, [1, 0]))) {
                let place = corner + way * IVec2::new(x, y);
                let from = way * IVec2::from(from);
                if (place + from).min_element() >= 0 && (place + from).cmplt(size).all() {
                    let known = steps[index(place + from)];
                    if known != nowhere && length(known + from) < length(steps[index(place)]) {
                        steps[index(place)] = known + from;
                    }
                }
            }
        }
    }
    steps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_pixel_is_as_far_off_as_the_drawn_outline_is() {
        let is_drawn: Vec<bool> = (0..100).map(|pixel| pixel == 55).collect();
        let pairings = pair_pixels(&is_drawn, &[true; 100], [10, 10]);
        assert_eq!(pairings[55], Some(Pairing { coverage: 0.0, gap: 0.0, pixels: Some((55, 55)) }));
        assert_eq!(pairings[45], Some(Pairing { coverage: -1.0, gap: 0.5, pixels: Some((55, 45)) }));
        for corner in [12, 18, 92, 98] {
            assert_eq!(pairings[corner], Some(Pairing { coverage: -1.0, gap: 4.5, pixels: None }));
        }
        assert_eq!(pair_pixels(&[true, false], &[false; 2], [2, 1])[0].as_ref().unwrap().pixels, None);
    }
}
