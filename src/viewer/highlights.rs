//! What is painted on the model itself: the face under the pointer, and the marks of a print's flaws.

use egui::{Align2, Color32, Context, FontId, LayerId, Pos2, Rect, Vec2};

use super::state::State;
use super::theme::{ACCENT, GLASS, RED};
use crate::export::FlawKind;

/// In points.
const MARK_RADIUS: f32 = 7.0;
/// The opacity of a mark on the far side of the model.
const HIDDEN_OPACITY: f32 = 0.25;

/// Tints the face that a click would take.
pub(super) fn hovered_face(context: &Context, space: Rect, state: &State) {
    let scale = f64::from(context.pixels_per_point());
    let is_dragging = context.input(|input| input.pointer.is_decidedly_dragging());
    let cursor = context.pointer_hover_pos().filter(|_| !is_dragging && !state.help_is_open);
    let face = cursor.and_then(|cursor| state.face_under(glam::vec2(cursor.x, cursor.y).as_dvec2() * scale));
    let mut mesh = egui::Mesh::default();
    for corner in face.iter().flatten().flatten() {
        mesh.indices.push(mesh.vertices.len() as u32);
        mesh.colored_vertex((corner / scale).as_vec2().to_array().into(), ACCENT.gamma_multiply(0.4));
    }
    context.layer_painter(LayerId::background()).with_clip_rect(space).add(mesh);
}

/// Rings each flaw, and names the worst of each kind that shows.
pub(super) fn flaws(context: &Context, space: Rect, state: &State) {
    let painter = context.layer_painter(LayerId::background()).with_clip_rect(space);
    let mut marks = state.marks();
    marks.sort_by_key(|mark| mark.is_hidden);
    let place_of = |pixel: glam::DVec2| Pos2::from(pixel.as_vec2().to_array()) / context.pixels_per_point();
    let styles = [
        (FlawKind::ThinWall, "thin wall", RED),
        (FlawKind::Fold, "fold", Color32::from_rgb(255, 214, 64)),
        (FlawKind::Crossing, "crossing", Color32::from_rgb(96, 200, 255)),
    ];
    let of_kind = |kind| marks.iter().filter(move |mark| mark.kind == kind);
    for (index, (kind, _, color)) in styles.into_iter().enumerate() {
        // Folds and crossings often lie in one place, so their rings differ in size.
        let radius = MARK_RADIUS + 2.0 * index as f32;
        for mark in of_kind(kind) {
            let opacity = if mark.is_hidden { HIDDEN_OPACITY } else { 1.0 };
            painter.circle_stroke(place_of(mark.place), radius, (3.5, GLASS.gamma_multiply(0.6 * opacity)));
            painter.circle_stroke(place_of(mark.place), radius, (1.5, color.gamma_multiply(opacity)));
        }
    }
    for (index, (kind, name, color)) in styles.into_iter().enumerate() {
        let Some(worst) = of_kind(kind).next() else { continue };
        let text = painter.layout_no_wrap(name.into(), FontId::proportional(13.0), color);
        let anchor = place_of(worst.place) + Vec2::new(2.5, 3.0 * (index as f32 - 1.0)) * MARK_RADIUS;
        let plate = Align2::LEFT_CENTER.anchor_size(anchor, text.size());
        painter.rect_filled(plate.expand(3.0), 3, GLASS);
        painter.galley(plate.min, text, color);
    }
}
