//! What the window says of a terrain: its exaggeration, and the elevation under the pointer.

use glam::DVec2;

use super::State;
use crate::resolve;
use crate::surface::BaseSurface;

/// The steps in which the ray under the pointer is marched through the object's bounding sphere.
const STEPS: u32 = 1000;

/// A unit of this many metres is a foot, whether international or of the US survey.
const FOOT: std::ops::Range<f64> = 0.304..0.305;

impl State {
    /// The texts for the status line. `cursor` is in window pixels.
    pub fn terrain_facts(&self, cursor: Option<DVec2>) -> impl Iterator<Item = String> + use<> {
        let scene = &self.contents.scene;
        let settings = &self.settings;
        let unit = scene
            .sources
            .terrain(settings)
            .map(|terrain| if FOOT.contains(&terrain.unit) { (1.0, "ft") } else { (terrain.unit, "m") });
        let elevation = cursor.zip(unit).and_then(|(cursor, (factor, name))| {
            Some(format!("{:.0} {name}", self.elevation_at(cursor)? * factor))
        });
        resolve::exaggeration(scene, settings)
            .map(|factor| format!("{factor:.2}× true scale"))
            .into_iter()
            .chain(elevation)
    }

    /// The elevation of the ground under the cursor, in the map's unit.
    fn elevation_at(&self, cursor: DVec2) -> Option<f64> {
        let [low, high] = resolve::elevations(&self.contents.scene, &self.settings)
            .filter(|_| self.variant_count() == 1)?;
        let (start, step) = self.picture_in_window().ray_through(cursor)?;
        let surface = self.surface();
        let ball = surface.bounds();
        let heading = step.normalize();
        let middle = (ball.centre - start).dot(heading);
        let near = (middle - ball.radius).max(0.0);
        // How far above the ground a point of the ray is, and the height there.
        let sample = |along: f64| {
            let point = start + heading * along;
            let surface_point = surface.base.surface_point_under(point);
            let rise = (point - surface_point.position).dot(surface_point.direction);
            let is_over = (point - surface_point.position - surface_point.direction * rise).length() < 1e-6;
            is_over.then(|| {
                (
                    rise - surface.displacement.offset_at(&surface_point, 0.0),
                    surface.displacement.sample(&surface_point, 0.0).height,
                )
            })
        };
        let samples = (0..=STEPS * u32::from(surface.base.traits().has_map_scale))
            .map(|index| sample(near + (middle + ball.radius - near) * f64::from(index) / f64::from(STEPS)));
        let mut last = None;
        for found in samples {
            if let (Some((above, first)), Some((below, second))) =
                (std::mem::replace(&mut last, found), found)
                && above > 0.0
                && below <= 0.0
            {
                return Some(low + (high - low) * (first + (second - first) * above / (above - below)));
            }
        }
        None
    }
}
