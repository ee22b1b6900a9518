//! Legends: colour scales with labelled values.

use egui::{Align2, Color32, FontId, Painter, Rect, Vec2, vec2};

const SLICES: u16 = 128;

pub(super) const DIM: Color32 = Color32::from_rgb(160, 170, 186);

pub(super) struct Legend {
    pub title: String,
    /// Labels at even steps from one end of the scale to the other.
    pub marks: Vec<String>,
    /// The colour at a position from 0 to 1.
    pub color: fn(f64) -> [u8; 4],
}

impl Legend {
    /// The size of a legend, in points.
    pub const SIZE: Vec2 = vec2(500.0, 72.0);

    pub fn of_lod(shows_techniques: bool) -> Self {
        let (title, marks): (_, &[_]) = match shows_techniques {
            true => ("technique", &["smooth", "normal", "parallax", "POM", "tessellation"]),
            false => {
                ("tessellation level; white lines part the patches", &["1", "2", "4", "8", "16", "32", "64"])
            }
        };
        Self { title: title.into(), marks: marks.iter().map(|&mark| mark.into()).collect(), color: heat }
    }

    pub fn of_steps() -> Self {
        let marks = (0..=crate::render::STEP_OCTAVES).map(|octave| (1 << octave).to_string()).collect();
        Self { title: "heights sampled by each pixel's ray".into(), marks, color: heat }
    }

    pub fn paint(&self, painter: &Painter, room: Rect) {
        let scale = room.width() / Self::SIZE.x;
        let bar = Rect::from_center_size(room.center(), vec2(400.0, 14.0) * scale);
        let font = FontId::proportional(17.0 * scale);
        for share in (0..SLICES).map(|slice| f32::from(slice) / f32::from(SLICES)) {
            let [red, green, blue, _] = (self.color)(share.into());
            painter.rect_filled(
                bar.with_min_x(bar.left() + share * bar.width()),
                0,
                Color32::from_rgb(red, green, blue),
            );
        }
        painter.text(
            bar.center_top() - vec2(0.0, 4.0 * scale),
            Align2::CENTER_BOTTOM,
            &self.title,
            font.clone(),
            Color32::WHITE,
        );
        for (index, mark) in self.marks.iter().enumerate() {
            let place = bar.left_bottom()
                + vec2(index as f32 / (self.marks.len() - 1) as f32 * bar.width(), 3.0 * scale);
            painter.text(place, Align2::CENTER_TOP, mark, font.clone(), DIM);
        }
    }
}

/// The CPU version of `heat` in `glsl/lib/color.glsl`.
fn heat(share: f64) -> [u8; 4] {
    let [red, green, blue] =
        [4.3, 2.2, 0.2].map(|phase| (255.0 * (0.52 + 0.42 * (4.6 * share - phase).cos())).round() as u8);
    [red, green, blue, 255]
}
