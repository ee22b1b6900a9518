//! The default settings that depend on the base. `resolve/` uses them wherever the user has given no value.

use glam::DVec3;

use crate::mesh::BaseMesh;
use crate::settings::Ramp;

/// The density of a model's UVs is averaged over this many of its vertices.
const DENSITY_SAMPLES: usize = 4096;

/// Lengths are in the base's own units.
#[derive(Clone, Copy)]
pub(crate) struct BaseDefaults {
    /// The direction from the base's centre to the camera.
    pub toward_eye: DVec3,
    /// How far away the middle of the view usually is, as a multiple of the camera's altitude.
    pub depth_per_altitude: f64,
    pub noise_amount: f64,
    pub noise_frequency: f64,
    /// The radius of ambient occlusion, as a share of the base's radius.
    pub ao_radius_share: f64,
    /// How often `--lod distance` splits the triangles, so that there are enough of them to vary with distance.
    pub distance_splits: u32,
    /// The colours of a height map from a file.
    pub elevation_ramp: Ramp,
    /// The colours of noise and of the built-in checker.
    pub pattern_ramp: Ramp,
    /// Whether a height map under the user's own light gets an even sky, as a map-maker's hillshade has.
    pub suits_hillshade: bool,
}

impl BaseDefaults {
    /// For a base whose own shape is the subject: fine, shallow relief and no ramp.
    pub fn of_model(mesh: &BaseMesh) -> Self {
        Self {
            toward_eye: DVec3::new(0.52, 0.26, 0.8),
            depth_per_altitude: 2.0,
            noise_amount: 0.04 * mesh.bounds.radius,
            noise_frequency: 8.0 / mesh.bounds.radius,
            ao_radius_share: 0.12,
            distance_splits: 0,
            elevation_ramp: Ramp::Off,
            pattern_ramp: Ramp::Off,
            suits_hillshade: false,
        }
    }

    /// For a base that is 2 across and only carries the relief: large forms, coloured by height.
    pub(super) fn of_landscape(mesh: &BaseMesh) -> Self {
        Self { noise_amount: 0.56, noise_frequency: 2.2, pattern_ramp: Ramp::Agate, ..Self::of_model(mesh) }
    }
}

/// What is known of a height map when its default depth is chosen.
#[derive(Clone, Copy)]
pub(crate) struct MapOrigin {
    /// The depth that the map is meant to have, as a share of its width.
    pub true_relief: Option<f64>,
    pub is_in_material_set: bool,
    /// False for the built-in checker.
    pub is_from_file: bool,
}

impl MapOrigin {
    /// The true depth, as far as that stays visible and leaves the model whole.
    pub(super) fn depth_on_model(self, mesh: &BaseMesh) -> f64 {
        let radius = mesh.bounds.radius;
        // A set shows its own relief, however faint, since its normal map tells what that is.
        let limited = |share: f64, least: f64, most: f64| {
            share.clamp(if self.is_in_material_set { 0.0 } else { least }, most)
        };
        // A machined part's faces are flat, so shallower relief shows, and its thin walls must stay whole.
        if mesh.layout.is_some() {
            return self.true_relief.map_or(0.03, |relief| limited(2.0 * relief, 0.015, 0.05)) * radius;
        }
        let Some(relief) = self.true_relief else { return 0.04 * radius };
        let sampled = &mesh.vertices[..mesh.vertices.len().min(DENSITY_SAMPLES)];
        let density =
            sampled.iter().map(|vertex| f64::from(vertex.density)).sum::<f64>() / sampled.len() as f64;
        limited(relief / density / radius, 0.02, 0.08) * radius
    }

    /// The depth on a base that is 2 across. `as_terrain` is the depth of a file that is no part of a material set.
    pub(super) fn depth_on_landscape(self, as_terrain: f64) -> f64 {
        if self.is_in_material_set {
            2.0 * self.true_relief.unwrap_or(0.06).min(0.1)
        } else if self.is_from_file {
            as_terrain
        } else {
            0.1
        }
    }
}
