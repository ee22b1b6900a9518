//! Finds cracks in a picture.

use rayon::prelude::*;

/// Counts the pixels that see through a crack: their depth is well behind everything that the reference has nearby, and
/// also behind the pixels on both sides. The second test keeps a slightly shrunken silhouette from counting.
pub(super) fn leaks(drawn: &[f64], exact: &[Option<f64>], size: [u32; 2]) -> usize {
    /// The radius of the neighbourhood, in pixels.
    const NEAR: usize = 2;
    /// A depth is well behind another if it is this many times as great.
    const WELL_BEHIND: f64 = 1.05;
    let [width, height] = size.map(|side| side as usize);
    let is_leak = |&pixel: &usize| {
        let (x, y) = (pixel % width, pixel / width);
        if !(NEAR..width.saturating_sub(NEAR)).contains(&x)
            || !(NEAR..height.saturating_sub(NEAR)).contains(&y)
        {
            return false;
        }
        let around = (y - NEAR..=y + NEAR).flat_map(|y| &exact[y * width + x - NEAR..=y * width + x + NEAR]);
        let behind = WELL_BEHIND * around.map(|depth| depth.unwrap_or(f64::INFINITY)).fold(0.0, f64::max);
        let is_between =
            |step: usize| WELL_BEHIND * drawn[pixel - step].max(drawn[pixel + step]) < drawn[pixel];
        drawn[pixel] > behind && (is_between(1) || is_between(width))
    };
    (0..drawn.len()).into_par_iter().filter(is_leak).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crack_leaks_and_a_shrunken_outline_does_not() {
        let exact = vec![Some(2.0); 100];
        let drawn = |is_open: fn(usize) -> bool| {
            (0..100).map(|pixel| if is_open(pixel % 10) { f64::INFINITY } else { 2.0 }).collect::<Vec<_>>()
        };
        assert_eq!(leaks(&drawn(|x| x == 4), &exact, [10, 10]), 6);
        assert_eq!(leaks(&drawn(|x| x >= 4), &exact, [10, 10]), 0);
    }
}
