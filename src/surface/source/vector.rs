//! Vectors from a map, each of whose pictures is stored as three channels: the twin of `glsl/source/vector.glsl`.
//!
//! The surface is never filtered. A vector map stretches its base, so a footprint on the base says little of what is
//! seen.

use glam::{DMat3, DVec3};

use super::map::OVERSHOOT;
use super::map::estimate::{CURVE_STEEPNESS, FURTHEST_FROM_CORNER, MapRegion, SEARCH_RADIUS, map_region};
use super::{Extents, LocalEstimator, LocalRelief, MapSource, Neighbourhood, ReliefSource, Sample};
use crate::asset::error_pyramid::ErrorPyramid;
use crate::settings::VectorSpace;
use crate::surface::SurfacePoint;
use crate::surface::projection::{MapProjection, ProjectedPoint};

/// The pyramid knows only the steepest channel. The other two add to it, but are seldom as steep in the same place.
const ALL_CHANNELS: f32 = 1.3;

#[derive(Clone, PartialEq)]
pub(crate) struct VectorSource {
    pub texels: MapSource,
    pub space: VectorSpace,
    /// Turns a texel into model space, or into its parts along the tangent, the bitangent and the normal.
    pub basis: DMat3,
}

impl VectorSource {
    /// The columns point along u, up the map, and along the point's direction.
    fn tangent_frame(&self, point: &SurfacePoint) -> DMat3 {
        let placed = &self.texels.placed;
        let normal = point.direction.normalize_or_zero();
        let [right, up] =
            placed.mapping.projection.tangents(&placed.base, &SurfacePoint { direction: normal, ..*point });
        DMat3::from_cols(right, up, normal)
    }

    /// The first column of that frame, unless the vectors are in object space and need none.
    pub fn tangent(&self, point: &SurfacePoint) -> Option<DVec3> {
        (self.space != VectorSpace::Object).then(|| self.tangent_frame(point).x_axis)
    }

    fn picture_at(&self, point: &SurfacePoint) -> Option<usize> {
        self.texels.picture_of(self.texels.placed.mesh().material_of(point.triangle))
    }

    /// The vector as it is stored. There is none on a material without a map.
    fn texel(&self, point: &SurfacePoint) -> Option<DVec3> {
        let MapSource { map, placed, .. } = &self.texels;
        let mapping = &placed.mapping;
        let picture = self.picture_at(point)?;
        let place = mapping.place(mapping.projection.sole_uv(ProjectedPoint::new(placed.mesh(), point))?);
        let texel = DVec3::from(
            [0, 1, 2].map(|channel| map.sample(3 * picture + channel, place, 0.0, mapping.repeat)),
        );
        Some(if mapping.is_once { texel * placed.coverage(place) } else { texel })
    }

    fn local_relief(&self, pyramids: &[ErrorPyramid], scale: f64, around: &Neighbourhood) -> LocalRelief {
        let pyramid = &pyramids[self.picture_at(around.ends[0]).unwrap_or(0)];
        let length = around.length;
        // An edge is always asked about in its owning triangle, so seams need no care.
        let in_owner = &Neighbourhood { on_seam: [false; 2], ..*around };
        let MapRegion { profile, texel_density, step } =
            map_region(&self.texels, pyramid, in_owner, SEARCH_RADIUS * length);
        let slope = CURVE_STEEPNESS * f64::from(ALL_CHANNELS * profile.steepest) * texel_density;
        let longest = f64::from(ALL_CHANNELS * profile.low.abs().max(profile.high.abs()));
        let [a, b] = around.ends;
        let tangent = |end: usize| around.tangents[end].or_else(|| self.tangent(around.ends[end]));
        let frame_turn = tangent(0).zip(tangent(1)).map_or(0.0, |(from, to)| {
            from.distance(to).max(a.direction.normalize_or_zero().distance(b.direction.normalize_or_zero()))
        });
        // A vector's tip moves on an arc as its frame turns, and on a spiral if the vector grows meanwhile.
        let swing = frame_turn * (longest * frame_turn / 6.0 + (0.5 * slope * length).min(longest) / 4.0);
        let errors = profile.errors((length * texel_density) as f32);
        let slope = scale * (slope + longest * frame_turn / length.max(f64::MIN_POSITIVE));
        LocalRelief {
            bends: std::array::from_fn(|halvings| {
                let swing = (swing / f64::from(1 << (2 * halvings))) as f32;
                scale as f32 * (errors[halvings] + step as f32 + swing)
            }),
            slope,
            slack: FURTHEST_FROM_CORNER * slope * length + 2.0 * scale * step,
            heights: self.extents().bounds,
            is_mixed: profile.is_mixed(),
        }
    }
}

impl ReliefSource for VectorSource {
    fn name(&self) -> &'static str {
        "vector"
    }

    fn sample(&self, point: &SurfacePoint, _: f64) -> Sample {
        let vector = self.basis * self.texel(point).unwrap_or_default();
        let (height, sideways) = match self.space {
            VectorSpace::Auto | VectorSpace::Tangent => {
                (vector.z, self.tangent_frame(point) * vector.with_z(0.0))
            }
            VectorSpace::Object => {
                // In a mitre the direction is longer than 1, and the height must make up for that. Elsewhere the
                // direction is normalised before it is used.
                let margins = self.texels.placed.mesh().margins.as_ref();
                let has_mitres = margins.is_some_and(|margins| margins.has_mitres);
                let rise = if has_mitres { point.direction.length().max(0.1) } else { 1.0 };
                let direction = point.direction.normalize_or_zero();
                (vector.dot(direction) / rise, vector - direction * vector.dot(direction))
            }
        };
        Sample { height: self.texels.midlevel + height, sideways }
    }

    fn extents(&self) -> Extents {
        let longest = f64::from(self.texels.map.longest_vector.unwrap_or(0.0)).max(f64::MIN_POSITIVE);
        let within = |reach: f64| [-reach, reach].map(|height| self.texels.midlevel + height);
        let bound = (1.0 + OVERSHOOT) * longest;
        Extents {
            usual: within(longest),
            marched: within(longest),
            bounds: within(bound),
            sideways: bound,
            longest: bound,
        }
    }

    fn estimator(&self, scale: f64) -> LocalEstimator<'_> {
        let pyramids = self.texels.map.picture_pyramids();
        Box::new(move |around| self.local_relief(pyramids, scale, around))
    }

    fn texels_between(&self, a: &SurfacePoint, b: &SurfacePoint) -> f64 {
        self.texels.texels_between(a, b)
    }
}
