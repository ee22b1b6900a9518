//! How finely an edge is tessellated, and how much of the height its vertices take in.

use glam::{DVec2, DVec3};

use super::Corner;
use super::relief::{Bends, Relief};
use crate::Settings;
use crate::scene::base::Form;
use crate::scene::camera::{Lens, Viewpoint};
use crate::scene::height_map::smoothstep;
use crate::scene::surface::{Site, Surface};
use crate::scene::technique::{BLEND, FLAT_PIXELS};
use crate::settings::{Lod, Technique};

/// The highest level that fractional odd spacing gives.
pub(super) const MAX_ODD_LEVEL: f64 = 63.0;

/// An edge that needs a higher level is split, which lets its halves differ and be culled apart.
const SPLIT_LEVEL: f64 = 31.0;

/// The `--edge-pixels` at which the surface may stray by [`TOLERANCE`] pixels. The estimate of how far it
/// strays is the worst in a whole region, so nearly all of it strays far less.
const USUAL_EDGE: f64 = 8.0;
const TOLERANCE: f64 = 1.3;

/// Edges go down to this share of `--edge-pixels` where the surface bends.
const FINEST: f64 = 1.0 / 3.0;

/// The rule that picks levels, for one viewpoint.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Detail {
    pub lod: Lod,
    pub subdivide: u32,
    /// For `fixed`.
    pub level: f32,
    /// For `distance`: the level of an edge as long as it is far away.
    pub distance_detail: f64,
    edge_pixels: f64,
    /// For `screen`: what levels are multiplied by to keep to a budget.
    pub(super) thinning: f32,
    pub eye: DVec3,
    pub clearance: f64,
    /// The offsets between which the surface usually lies.
    pub shell: [f64; 2],
    /// The distances at which `auto` is one rung down: by the relief's size on screen, and as given.
    pub ladder: [f64; 2],
    /// The furthest that any point is moved.
    pub(super) reach: f64,
    pixel_width: DVec2,
    /// The relief of the whole surface.
    pub(super) everywhere: Relief,
}

/// What the tessellator makes of a patch whose inner level is the highest of its edges'.
pub(crate) fn triangle_count(levels: [f32; 3], odd: bool) -> u64 {
    let segments = levels.map(|level| level.ceil() as u64 | u64::from(odd));
    match segments.into_iter().max() {
        Some(inner @ 2..) => segments.iter().sum::<u64>() + 3 * (inner - 2) + 3 * (inner - 2).pow(2) / 2,
        _ => 1,
    }
}

impl Detail {
    pub(super) fn new(surface: &Surface, settings: &Settings, viewpoint: &Viewpoint) -> Self {
        // Two patches are too few to vary with distance.
        let by_default =
            if settings.lod == Lod::Distance && surface.base.form == Form::Plane { 3 } else { 0 };
        Self {
            lod: settings.lod,
            subdivide: settings.subdivide.unwrap_or(by_default),
            level: settings.level.unwrap_or(32) as f32,
            distance_detail: settings.detail,
            edge_pixels: settings.edge_pixels,
            thinning: 1.0,
            eye: viewpoint.eye,
            clearance: viewpoint.clearance(),
            shell: surface.offsets(surface.usual_heights()),
            ladder: match surface.technique {
                Technique::Auto => [
                    surface.relief_depth() / (FLAT_PIXELS * viewpoint.pixel_width().x),
                    settings.lod_distance.unwrap_or(f64::INFINITY),
                ],
                _ => [f64::INFINITY; 2],
            },
            reach: surface.offset_bounds().into_iter().fold(0.0, |reach, offset| offset.abs().max(reach)),
            pixel_width: viewpoint.pixel_width(),
            everywhere: Relief::everywhere(surface),
        }
    }

    /// With edges this many times as long.
    pub(super) fn coarsened(&self, factor: f64) -> Self {
        Self {
            level: (self.level / factor as f32).floor().max(1.0),
            distance_detail: self.distance_detail / factor,
            edge_pixels: self.edge_pixels * factor,
            ..self.clone()
        }
    }

    pub(super) fn thinned(&self, level: f32) -> f32 {
        (level * self.thinning).max(1.0)
    }

    /// Triangles per pixel, next to the usual.
    pub(super) fn density(&self) -> f64 {
        (USUAL_EDGE / self.edge_pixels).powi(2)
    }

    /// A vertex's footprint is `x` times its distance, plus `y`. It depends on the vertex alone and
    /// changes smoothly, so that patches meet and nothing pops.
    pub fn vertex_filter(&self) -> DVec2 {
        match self.lod {
            Lod::Screen => self.pixel_width * self.edge_pixels * FINEST * 0.5,
            Lod::Distance => DVec2::X * 0.5 / self.distance_detail,
            Lod::Fixed => DVec2::ZERO,
        }
    }

    pub fn footprint(&self, site: &Site) -> f64 {
        let distance = self.distance(site.position, site.direction, self.shell);
        self.vertex_filter().dot(DVec2::new(distance, 1.0))
    }

    /// The share of its offset by which a vertex is moved.
    fn moved_share(&self, site: &Site) -> f64 {
        match self.ladder[0].min(self.ladder[1]) {
            f64::INFINITY => 1.0,
            flat => {
                1.0 - smoothstep(
                    -BLEND,
                    0.0,
                    (self.distance(site.position, site.direction, self.shell) / flat).log2(),
                )
            }
        }
    }

    /// From the eye to the nearest place that these offsets can move a point to.
    #[inline]
    fn distance(&self, position: DVec3, direction: DVec3, [low, high]: [f64; 2]) -> f64 {
        let (to_eye, direction) = (self.eye - position, direction.normalize_or_zero());
        (to_eye - direction * to_eye.dot(direction).clamp(low, high)).length().max(self.clearance)
    }

    /// Whether an edge is at level 1 whatever the relief does, which is quick to tell.
    pub(super) fn is_tiny(&self, a: DVec3, b: DVec3) -> bool {
        let distance = self.eye.distance(0.5 * (a + b)) - self.reach;
        // Just above level 1, odd spacing already makes three segments.
        a.distance(b) <= 1.5 * FINEST * self.edge_pixels * self.pixel_width.dot(DVec2::new(distance, 1.0))
    }

    /// How far a triangle may lie inside the unit sphere that its corners are on.
    pub(super) fn sphere_sag(&self) -> f64 {
        let (longest, furthest) = (1.2 / f64::from(1 << self.subdivide), self.eye.length() + 1.0);
        let edge = match self.lod {
            Lod::Screen => return TOLERANCE / self.density() * self.pixel_width.x * furthest,
            Lod::Distance => (furthest / self.distance_detail).clamp(longest / MAX_ODD_LEVEL, longest),
            Lod::Fixed => longest / f64::from(self.level),
        };
        edge * edge / 2.0
    }

    /// An edge's level where the relief has no say.
    pub(super) fn even_level(&self, a: DVec3, b: DVec3) -> f32 {
        if self.lod == Lod::Fixed {
            return self.level;
        }
        // The control shader picks these levels; this copy serves to count triangles.
        let distance = self.eye.distance((a + b) / 2.0).max(self.clearance);
        (self.distance_detail * a.distance(b) / distance).clamp(1.0, MAX_ODD_LEVEL) as f32
    }

    /// An edge's level, whether to split it instead, and the relief around it.
    pub(super) fn judge(
        &self,
        surface: &Surface,
        viewpoint: &Viewpoint,
        a: &Corner,
        b: &Corner,
        length: f64,
    ) -> (f32, bool, Relief) {
        match self.lod {
            Lod::Fixed | Lod::Distance => {
                (self.even_level(a.site.position, b.site.position), false, self.everywhere)
            }
            Lod::Screen if self.is_tiny(a.site.position, b.site.position) => (1.0, false, self.everywhere),
            Lod::Screen => self.judge_on_screen(surface, viewpoint, a, b, length),
        }
    }

    fn judge_on_screen(
        &self,
        surface: &Surface,
        viewpoint: &Viewpoint,
        a: &Corner,
        b: &Corner,
        length: f64,
    ) -> (f32, bool, Relief) {
        let along = b.site.position - a.site.position;
        let t = ((self.eye - a.site.position).dot(along) / (length * length).max(f64::MIN_POSITIVE))
            .clamp(0.0, 1.0);
        let (position, direction) = (a.site.position + t * along, a.site.direction.lerp(b.site.direction, t));
        let nearest = surface.onto_base(Site { position, direction, ..a.site });
        let (relief, bends) =
            Relief::around(surface, a, b, length, self.footprint(&nearest), self.moved_share(&nearest));
        let distance = self.distance(nearest.position, nearest.direction, surface.as_drawn(relief.ends));

        let to_eye = (self.eye - nearest.position).normalize_or_zero();
        let pixel = match viewpoint.lens {
            // Pixels are sized by depth, which toward the picture's corners is less than distance.
            Lens::Perspective(half) => {
                let cosine = (viewpoint.view_from_model * to_eye)
                    .normalize_or_zero()
                    .z
                    .max(half.extend(1.0).length_recip());
                let stretch = (viewpoint.scale * to_eye).length().max(viewpoint.scale.min_element());
                2.0 * half.y / f64::from(viewpoint.size[1]) * distance * stretch * cosine
            }
            Lens::Parallel(_) => self.pixel_width.y,
        };
        // On a silhouette the error lies across the view, where all of it shows.
        let facing = to_eye.dot(nearest.direction.normalize_or_zero());
        let edge_on = 1.0 - (2.5 * facing.abs()).min(1.0);
        // The pixel is in world space, and the model's scale may be uneven.
        let stretch = |direction: DVec3| (viewpoint.scale * direction.normalize_or(DVec3::Y)).length();
        let tolerance = pixel / stretch(nearest.direction) * TOLERANCE / self.density()
            * (1.0 - 0.25 * edge_on * f64::from(surface.base.is_solid));
        let aimed = (viewpoint.scale * along).length() / (pixel * self.edge_pixels);
        let level = level_within(&bends, tolerance)
            .min(aimed / FINEST)
            .max(level_within(&bends, tolerance / 8.0).min(aimed));

        // Long edges span too many distances, and too much of the object to be culled, above all round
        // a sphere's back. Mixed ones would spend the triangles of rough ground on flat ground.
        let (radius, is_gentle_sphere) =
            (surface.base.bounds.radius, surface.base.form == Form::Sphere && self.reach < 0.06);
        let most = if facing < 0.0 && is_gentle_sphere && length > 0.07 {
            3.0
        } else if relief.is_mixed || length > f64::min(0.5 * distance, 0.17 * radius) {
            5.0
        } else {
            SPLIT_LEVEL
        };
        (level.max(1.0) as f32, level > most, relief)
    }
}

/// The lowest level at which the surface strays no further than `tolerance`.
fn level_within(bends: &Bends, tolerance: f64) -> f64 {
    match bends.iter().position(|&bend| bend <= tolerance) {
        None => f64::INFINITY,
        Some(0) => 1.0,
        Some(halvings) => {
            // Interpolates as if the error fell with the square of the level, as it does on a smooth surface.
            let [coarse, wanted, fine] = [bends[halvings - 1], tolerance, bends[halvings]]
                .map(|bend| bend.max(tolerance / 16.0).sqrt().recip());
            f64::from(1 << (halvings - 1)) * (1.0 + (wanted - coarse) / (fine - coarse))
        }
    }
}
