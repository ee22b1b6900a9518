//! A click keeps or chooses the face under the pointer, and hovering shows which face that would be.

use std::cell::RefCell;
use std::rc::Rc;

use glam::{DVec2, DVec3};

use super::State;
use crate::Settings;
use crate::asset::Shared;
use crate::formats::model::upright;
use crate::mesh::{FaceFinder, Shell};
use crate::settings::{Keep, Key};

/// What a click does to a face.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::viewer) enum ClickRole {
    /// It adds to `--keep-at`.
    #[default]
    Keep,
    /// It adds to `--only-at`.
    Choose,
}

/// A shell, one of its triangles, and the face angle.
type FaceKey = (Shared<Shell>, usize, f64);

/// The face that was last under the pointer. Finding one takes a pass over the whole model.
#[derive(Default)]
pub(super) struct HoveredFace(RefCell<Option<(FaceKey, Rc<[usize]>)>>);

impl State {
    /// The shell, and its triangle that a ray meets first.
    fn triangle_along(
        &self,
        settings: &Settings,
        (start, ray): (DVec3, DVec3),
    ) -> Option<(Shared<Shell>, usize)> {
        let prepared = self.contents.scene.prepared_for(settings)?;
        // A smooth model is all one face, and a stray click must not flatten it.
        let has_faces = (prepared.shell.stats.has_mitres || prepared.shell.stats.is_rounded_part)
            && prepared.smoothing.is_none();
        let triangle = has_faces.then(|| prepared.shell.triangle_along(start, ray))??;
        Some((prepared.shell, triangle))
    }

    /// The triangles of the face under the cursor that look toward the eye. Both are in window pixels.
    pub fn face_under(&self, cursor: DVec2) -> Option<Vec<[DVec2; 3]>> {
        let settings = &self.settings;
        let window =
            (settings.has_relief() && self.variant_count() == 1).then(|| self.picture_in_window())?;
        let (shell, triangle) = self.triangle_along(settings, window.ray_through(cursor)?)?;
        let key = (shell.clone(), triangle, settings.face_angle);
        let face = self.hovered.0.take().filter(|(known, _)| *known == key).map(|(_, face)| face);
        let face = face.unwrap_or_else(|| {
            let is_in = FaceFinder::new(&shell, settings.face_angle).around(triangle);
            (0..shell.len()).filter(|&triangle| is_in[triangle]).collect()
        });
        self.hovered.0.replace(Some((key, face.clone())));

        let on_screen = |&triangle: &usize| {
            let [a, b, c] = shell.of_face(triangle).map(|corner| window.project(corner));
            Some([a?, b?, c?]).filter(|&[a, b, c]| (b - a).perp_dot(c - a) < 0.0)
        };
        Some(face.iter().filter_map(on_screen).collect())
    }

    /// Adds the face at `place` to the kept or the chosen ones, or takes it out again if it is among them. `place`
    /// is measured from the picture's centre in picture heights, with y up.
    pub(super) fn toggle_face_at(&mut self, place: DVec2) {
        let settings = self.loader.intended(&self.settings);
        let ray = self.viewpoint(&self.settings).ray_in_model(place);
        let Some((shell, hit)) = self.triangle_along(&settings, ray) else { return };
        let scene = &self.contents.scene;
        let kept = scene.kept_faces(&settings, &shell);
        if kept.holes && shell.is_in_hole(hit) {
            return self.notices.tell("This is a hole, which keeps its size until Keep holes is off");
        }
        let (key, as_given, selection, [added, removed]) = match self.click_role {
            ClickRole::Keep => {
                (Key::keep_at, &settings.keep_at, kept.named, ["Kept the face", "Freed the face"])
            }
            ClickRole::Choose => (
                Key::only_at,
                &settings.only_at,
                kept.only,
                ["Chose the face", "The face is no longer chosen"],
            ),
        };
        let faces = FaceFinder::new(&shell, settings.face_angle);
        let mut points = as_given.clone().unwrap_or_default();
        let count = points.len();
        let mut holds_hit = selection.points.iter().map(|&point| faces.near(&[point])[hit]);
        points.retain(|_| holds_hit.next() == Some(false));
        let to_file =
            |point| <[f64; 3]>::from(upright(scene.file_up(&settings)).transpose() * (point + shell.offset));
        // If `--keep` covers the face, this is its level and the value that no longer does. Level −1 faces down, and 1 up.
        let narrower = match (self.click_role, shell.level_of(hit), settings.keep) {
            (ClickRole::Keep, Some(level @ -1), Keep::Bottom) => Some((level, Keep::None)),
            (ClickRole::Keep, Some(level @ 1), Keep::Top) => Some((level, Keep::None)),
            (ClickRole::Keep, Some(level @ -1), Keep::Ends) => Some((level, Keep::Top)),
            (ClickRole::Keep, Some(level @ 1), Keep::Ends) => Some((level, Keep::Bottom)),
            _ => None,
        };
        let is_removed = narrower.is_some() || points.len() < count;
        if let Some((level, _)) = narrower {
            // The other faces at that end stay kept, each by a point of its own.
            points.extend(faces.level_faces(level, hit).into_iter().map(to_file));
        } else if !is_removed {
            points.push(to_file(shell.middle_of(hit)));
        }
        let keep = narrower.map_or(settings.keep, |(_, keep)| keep);
        self.notices.tell(if is_removed { removed } else { added });
        let text: Vec<String> = points.as_flattened().iter().map(f64::to_string).collect();
        self.set(key.declaration(), |settings| {
            settings.keep = keep;
            settings.assign(key, &if text.is_empty() { "none".into() } else { text.join(",") }).map(drop)
        });
    }
}
