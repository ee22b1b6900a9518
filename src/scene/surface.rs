//! The displaced surface at one time: the Rust twin of `glsl/displace/height.glsl`.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;

use super::Scene;
use super::base::{Ball, Base, Form};
use super::mapped::MappedHeight;
use super::noise::{MAX_OCTAVES, Noise};
use super::technique;
use crate::Settings;
use crate::settings::{Displace, Lod, Technique, Up};

/// A point of the base surface.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Site {
    pub triangle: usize,
    /// Barycentric weights in the base triangle.
    pub weights: DVec3,
    pub position: DVec3,
    /// Interpolated, so on a mesh not of unit length.
    pub direction: DVec3,
    pub uv: DVec2,
}

#[derive(Clone)]
pub(crate) struct Surface<'a> {
    pub base: &'a Base,
    pub map: Option<MappedHeight<'a>>,
    pub noise: Option<Noise>,
    pub amount: f64,
    pub midlevel: f64,
    pub technique: Technique,
    /// From model space to world space, after displacement.
    pub scale: DVec3,
}

impl<'a> Surface<'a> {
    pub fn new(scene: &'a Scene, settings: &Settings, time: f64) -> Self {
        let uses = |source| settings.displace == source || settings.displace == Displace::Both;
        let noise = || {
            // A fixed level has no footprint that would end the sum.
            let enough = if settings.lod == Lod::Fixed { 6 } else { MAX_OCTAVES };
            let frequency = settings.noise_frequency.unwrap_or_else(|| scene.default_noise_frequency());
            let octaves = settings.noise_octaves.map_or(enough, |octaves| octaves as usize);
            Noise::new(frequency, octaves, settings.seed, settings.drift * time)
        };
        Self {
            base: &scene.base,
            map: uses(Displace::Texture).then(|| MappedHeight::new(scene, settings)),
            noise: uses(Displace::Noise).then(noise),
            amount: settings.amount.unwrap_or_else(|| scene.default_amount(settings)),
            midlevel: settings.midlevel,
            technique: technique::usable(scene, settings),
            scale: if settings.up == Up::Z {
                DVec3::from(settings.scale).xzy()
            } else {
                settings.scale.into()
            },
        }
    }

    /// What a length in the model's units becomes in the world, on average.
    pub fn mean_scale(&self) -> f64 {
        if self.base.form == Form::Plane {
            (self.scale.x * self.scale.z).sqrt()
        } else {
            self.scale.element_product().cbrt()
        }
    }

    /// Where the world's origin lies in the coordinates of `--eye`, `--target` and exported meshes.
    pub fn world_offset(&self) -> DVec3 {
        self.base.offset * self.scale
    }

    /// A ball in model space, in world space.
    pub fn in_world(&self, ball: Ball) -> Ball {
        // A plane's ball is nearly all width.
        let stretch = if self.base.form == Form::Plane { self.scale.with_y(0.0) } else { self.scale };
        Ball { centre: ball.centre * self.scale, radius: ball.radius * stretch.max_element() }
    }

    pub fn site(&self, triangle: usize, weights: DVec3) -> Site {
        let mut site =
            Site { triangle, weights, position: DVec3::ZERO, direction: DVec3::ZERO, uv: DVec2::ZERO };
        for (vertex, weight) in self.base.vertices_of(triangle).into_iter().zip(weights.to_array()) {
            site.position += weight * vertex.position.as_dvec3();
            site.direction += weight * vertex.direction.as_dvec3();
            site.uv += weight * vertex.uv().as_dvec2();
        }
        self.onto_base(site)
    }

    /// The site halfway between two of one triangle. Swapping them gives the same bits.
    pub fn midpoint(&self, a: &Site, b: &Site) -> Site {
        self.onto_base(Site {
            triangle: a.triangle,
            weights: (a.weights + b.weights) * 0.5,
            position: (a.position + b.position) * 0.5,
            direction: (a.direction + b.direction) * 0.5,
            uv: (a.uv + b.uv) * 0.5,
        })
    }

    /// Lifts an interpolated site of a sphere onto it. A sphere's height depends on position alone.
    pub fn onto_base(&self, mut site: Site) -> Site {
        if self.base.form == Form::Sphere {
            site.position = site.position.normalize_or(DVec3::Y);
            site.direction = site.position;
        }
        site
    }

    /// A site's direction, of unit length.
    pub fn up(&self, site: &Site) -> DVec3 {
        if self.base.form == Form::Mesh { site.direction.normalize_or_zero() } else { site.direction }
    }

    /// The share of each source in use.
    pub fn source_share(&self) -> f64 {
        if self.map.is_some() && self.noise.is_some() { 0.5 } else { 1.0 }
    }

    /// The height, without detail finer than `footprint`, a length. At 0 it has all its detail.
    pub fn height(&self, site: &Site, footprint: f64) -> f64 {
        match (&self.map, &self.noise) {
            (None, None) => self.midlevel,
            (map, noise) => {
                let mapped = map.as_ref().map_or(0.0, |map| map.height(site, footprint));
                self.source_share()
                    * (mapped + noise.as_ref().map_or(0.0, |noise| noise.height(site.position, footprint)))
            }
        }
    }

    pub fn offset(&self, height: f64) -> f64 {
        self.amount * (height - self.midlevel)
    }

    /// Where a site ends up.
    pub fn point(&self, site: &Site, footprint: f64) -> DVec3 {
        site.position + site.direction.normalize_or_zero() * self.offset(self.height(site, footprint))
    }

    /// Combines ranges of the map's and the noise's height into a range of the height.
    pub fn mix_ranges(&self, map: [f64; 2], noise: [f64; 2]) -> [f64; 2] {
        match (&self.map, &self.noise) {
            (None, None) => [self.midlevel; 2],
            (Some(_), None) => map,
            (None, Some(_)) => noise,
            (Some(_), Some(_)) => [0, 1].map(|end| 0.5 * (map[end] + noise[end])),
        }
    }

    /// The lowest and the highest offset for a range of heights.
    pub fn offsets(&self, heights: [f64; 2]) -> [f64; 2] {
        let [a, b] = heights.map(|height| self.offset(height));
        [a.min(b), a.max(b)]
    }

    /// The heights between which nearly all of the surface lies, for framing and colouring it.
    pub fn usual_heights(&self) -> [f64; 2] {
        self.mix_ranges(self.map.as_ref().map_or([0.0; 2], MappedHeight::texel_range), [0.22, 0.78])
    }

    /// The offsets between which rays look for the surface. Noise all but never reaches its bounds.
    pub fn marched_offsets(&self) -> [f64; 2] {
        self.offsets(
            self.mix_ranges(self.map.as_ref().map_or([0.0; 2], MappedHeight::texel_range), [0.1, 0.9]),
        )
    }

    /// Bounds on the offset everywhere.
    pub fn offset_bounds(&self) -> [f64; 2] {
        self.as_drawn(
            self.offsets(
                self.mix_ranges(self.map.as_ref().map_or([0.0; 2], MappedHeight::bounds), [0.0, 1.0]),
            ),
        )
    }

    /// Widens bounds on the offset to hold polygons that are moved by only a part of it.
    pub fn as_drawn(&self, [low, high]: [f64; 2]) -> [f64; 2] {
        let moves_fully = matches!(self.technique, Technique::Tessellation | Technique::Vertex);
        if moves_fully { [low, high] } else { [low.min(0.0), high.max(0.0)] }
    }

    /// A ball round the whole displaced surface.
    pub fn bounds(&self) -> Ball {
        self.ball_with(self.offset_bounds())
    }

    /// A ball round the base surface moved by these offsets.
    pub fn ball_with(&self, [low, high]: [f64; 2]) -> Ball {
        let Ball { centre, radius } = self.base.bounds;
        let (centre, radius) = match self.base.form {
            Form::Sphere => (centre, (1.0 + low).abs().max((1.0 + high).abs()).max(1e-6)),
            Form::Plane => (centre + DVec3::Y * (low + high) / 2.0, radius.hypot((high - low) / 2.0)),
            Form::Mesh => (centre, radius + low.abs().max(high.abs())),
        };
        Ball { centre, radius }
    }

    /// The site under a point. On a mesh this visits every triangle.
    pub fn site_under(&self, point: DVec3) -> Site {
        let on_triangle = |triangle: usize| {
            let [a, b, c] = self.base.vertices_of(triangle).map(|vertex| vertex.position.as_dvec3() - point);
            let normal = (b - a).cross(c - a);
            let areas = DVec3::new(b.cross(c).dot(normal), c.cross(a).dot(normal), a.cross(b).dot(normal));
            let inside = areas.max(DVec3::splat(f64::MIN_POSITIVE));
            let weights = inside / inside.element_sum();
            ((a * weights.x + b * weights.y + c * weights.z).length_squared(), triangle, weights)
        };
        if self.base.form == Form::Sphere {
            return self.onto_base(Site { position: point, ..self.site(0, DVec3::X) });
        }
        let box_distance = |triangle: usize| {
            let [a, b, c] = self.base.vertices_of(triangle).map(|vertex| vertex.position);
            point.distance_squared(point.clamp(a.min(b).min(c).into(), a.max(b).max(c).into()))
        };
        // Of two that are as near, the earlier.
        let nearer =
            |first: (f64, usize, DVec3), second: (f64, _, _)| if second.0 < first.0 { second } else { first };
        let first = on_triangle(0);
        let triangles = (0..self.base.triangles.len()).into_par_iter().with_min_len(2048);
        let nearest = triangles.fold_with(first, |best, triangle| {
            // The margin keeps rounding from deciding a tie, which would then depend on the threads.
            if box_distance(triangle) > 1.001 * best.0 { best } else { nearer(best, on_triangle(triangle)) }
        });
        let (_, triangle, weights) = nearest.reduce(|| first, nearer);
        self.site(triangle, weights)
    }

    /// The distance to the surface under a point, negative below it.
    pub fn altitude(&self, point: DVec3) -> f64 {
        let bounds = self.bounds();
        let outside = point.distance(bounds.centre) - bounds.radius;
        if self.base.form == Form::Mesh && outside > bounds.radius {
            return outside;
        }
        let site = self.site_under(point);
        let away = point - self.point(&site, 0.0);
        away.length().copysign(away.dot(site.direction))
    }
}
