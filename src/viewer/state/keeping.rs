//! A click keeps or frees the face under the pointer.

use glam::DVec2;

use super::State;
use crate::formats::model::upright;
use crate::settings::{Keep, Key};

impl State {
    /// Keeps the face at `place` undisplaced, or frees it if it is kept. `place` is measured from the picture's centre,
    /// in picture heights, with y up.
    pub(super) fn toggle_face_at(&mut self, place: DVec2) {
        let scene = &self.contents.scene;
        let settings = self.loader.intended(&self.settings);
        // A smooth model is all one face, and a stray click must not flatten it.
        let Some(prepared) = scene
            .prepared_for(&settings)
            .filter(|prepared| prepared.shell.stats.has_mitres && prepared.smoothing.is_none())
        else {
            return;
        };
        let shell = &prepared.shell;
        let kept = scene.kept_faces(&settings, shell);
        let (start, ray) = self.viewpoint(&self.settings).ray_in_model(place);
        let Some(hit) = shell.face_along(start, ray) else { return };

        let mut points = settings.keep_at.clone().unwrap_or_default();
        let mut regions = kept.points.iter().map(|&point| shell.region_near(point).0);
        // Clicking a face that is kept by a point frees it, by removing that point.
        let count = points.len();
        points.retain(|_| regions.next() != Some(hit.region));
        let mut keep = settings.keep;
        // If `--keep` covers the face, this is the value that no longer does. Level −1 faces down, and 1 up.
        let narrower_keep = match (hit.level, keep) {
            (Some(-1), Keep::Bottom) | (Some(1), Keep::Top) => Some(Keep::None),
            (Some(-1), Keep::Ends) => Some(Keep::Top),
            (Some(1), Keep::Ends) => Some(Keep::Bottom),
            _ => None,
        };
        let to_file =
            |point| <[f64; 3]>::from(upright(scene.file_up(&settings)).transpose() * (point + shell.offset));
        if let Some(narrower) = narrower_keep {
            // The other faces at that end stay kept, each by a point of its own.
            keep = narrower;
            points.extend(
                shell
                    .level_faces(hit.level)
                    .into_iter()
                    .filter(|other| other.region != hit.region)
                    .map(|other| to_file(other.middle)),
            );
        } else if points.len() == count {
            points.push(to_file(hit.middle));
        }
        self.notices.tell(if narrower_keep.is_some() || points.len() < count {
            "Freed the face"
        } else {
            "Kept the face"
        });
        let text: Vec<String> = points.as_flattened().iter().map(f64::to_string).collect();
        self.set(Key::keep_at.declaration(), |settings| {
            settings.keep = keep;
            settings
                .assign(Key::keep_at, &if text.is_empty() { "none".into() } else { text.join(",") })
                .map(drop)
        });
    }
}
