//! What kind of picture a height map is, judged by some of its rows and columns.

use super::raster::Heights;

/// At most so many rows and so many columns are read.
const LINES: usize = 256;
/// A curve through texels overshoots by 7% of a step, so lower steps than this share of the range leave no lip to see.
const STEP: f32 = 0.04;
/// Artwork has at least this share of level ground. Scans have next to none, and keep their smooth peaks.
const LEVEL_SHARE: f64 = 0.2;

#[derive(Clone, Copy, Debug)]
pub(crate) struct MapSurvey {
    pub median: f32,
    /// The median of the texels along the border, and the furthest that any of them is from it.
    pub border: f32,
    pub border_spread: f32,
    /// Whether it has level ground that ends in steps, as a logo has.
    pub has_steps: bool,
}

fn median(mut values: Vec<f32>) -> f32 {
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f32::total_cmp).1
}

impl MapSurvey {
    /// `layers` has the mip levels of each.
    pub fn new(layers: &[Vec<Heights>], [low, high]: [f32; 2]) -> Self {
        let (mut some, mut rim, mut level, mut feet, mut count) = (Vec::new(), Vec::new(), 0, 0, 0);
        for (texels, axis) in layers.iter().flat_map(|levels| [(&levels[0], 0), (&levels[0], 1)]) {
            let (length, lines) = (texels.size()[axis], texels.size()[1 - axis]);
            let line = |index: usize| {
                (0..length).map(
                    move |along| if axis == 0 { texels.at(along, index) } else { texels.at(index, along) },
                )
            };
            rim.extend(line(0).chain(line(lines - 1)));
            for index in (0..lines).step_by(lines.div_ceil((LINES / layers.len()).max(4))) {
                let values: Vec<f32> = line(index).collect();
                some.extend(values.iter().step_by(length.div_ceil(LINES)));
                for &[a, b, c] in values.array_windows() {
                    count += 1;
                    level += usize::from(a == b || b == c);
                    feet += usize::from((a == b || b == c) && (a - c).abs() > STEP * (high - low));
                }
            }
        }
        let border = median(rim.clone());
        Self {
            median: median(some),
            border,
            border_spread: rim.iter().map(|texel| (texel - border).abs()).fold(0.0, f32::max),
            has_steps: feet > 0 && level as f64 > LEVEL_SHARE * count as f64,
        }
    }
}
