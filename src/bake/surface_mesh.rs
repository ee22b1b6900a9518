//! A displaced surface as triangles in the world, for rays, random samples and searches for the nearest point.

use std::sync::OnceLock;

use glam::{DAffine3, DVec3, Vec3};
use rayon::prelude::*;

use crate::Result;
use crate::math::{blend, doubled_area, enclosing_box};
use crate::monitor::Monitor;
use crate::surface::{BaseSurface, Surface, SurfacePoint};
use crate::trace::{RayHit, RayTree, TriangleTree};

/// A triangle's area over its longest side squared, on average, when sides are halved until they are short enough.
const AREA_PER_SIDE_SQUARED: f64 = 0.17;
/// Each round halves a triangle once at most.
const MAX_ROUNDS: usize = 40;
/// Detail under this share of the surface's radius is left out.
const FOOTPRINT: f64 = 1e-4;

/// A part of a base triangle.
#[derive(Clone, Copy)]
struct Piece {
    triangle: u32,
    /// Each corner's barycentric weights in the base triangle.
    weights: [Vec3; 3],
}

pub(crate) struct SurfaceMesh {
    pub surface: Surface,
    pub world_from_model: DAffine3,
    /// The lowest and the highest corner of the box round it.
    pub bounds: [DVec3; 2],
    /// How many samples are enough to measure it. If it is curved or displaced, it has about twice as many triangles.
    pub sample_count: usize,
    /// The triangles, relative to `origin`.
    tree: TriangleTree<'static>,
    origin: DVec3,
    /// One for each triangle. It is empty if those are the base's own, and so exactly the surface.
    pieces: Vec<Piece>,
    rays: OnceLock<RayTree>,
}

/// A point of one of the triangles.
#[derive(Clone, Copy)]
pub(crate) struct MeshPoint {
    pub triangle: usize,
    pub weights: DVec3,
}

impl From<RayHit> for MeshPoint {
    fn from(hit: RayHit) -> Self {
        let weights = hit.weights.as_dvec3();
        Self { triangle: hit.triangle as usize, weights: weights / weights.element_sum() }
    }
}

impl SurfaceMesh {
    /// The surface where its own settings put it.
    pub fn new(surface: &Surface, sample_count: usize, monitor: &Monitor) -> Result<Self> {
        Self::placed(surface, DAffine3::from_scale(surface.scale), sample_count, monitor)
    }

    /// `world_from_file` applies to the surface's upright coordinates, in place of its own scale.
    pub fn placed(
        surface: &Surface,
        world_from_file: DAffine3,
        sample_count: usize,
        monitor: &Monitor,
    ) -> Result<Self> {
        let mesh = surface.mesh();
        let world_from_model = world_from_file * DAffine3::from_translation(mesh.offset);
        let placed = |point: DVec3| (world_from_model.matrix3 * point).as_vec3();
        let (pieces, triangles) = match surface.base.traits().is_flat && surface.displacement.is_zero() {
            true => (
                Vec::new(),
                (0..mesh.triangles.len()).map(|index| mesh.positions_of(index).map(placed)).collect(),
            ),
            false => tessellated(surface, placed, 2 * sample_count, monitor)?,
        };
        let origin = world_from_model.translation;
        let bounds = enclosing_box(triangles.as_flattened().iter().map(|corner| origin + corner.as_dvec3()));
        let tree = TriangleTree::new(triangles);
        Ok(Self {
            surface: surface.clone(),
            world_from_model,
            bounds,
            sample_count,
            tree,
            origin,
            pieces,
            rays: OnceLock::new(),
        })
    }

    /// The longest side of the box round it.
    pub fn size(&self) -> f64 {
        (self.bounds[1] - self.bounds[0]).max_element()
    }

    pub fn len(&self) -> usize {
        self.tree.triangles().len()
    }

    pub fn corners(&self, triangle: usize) -> [DVec3; 3] {
        self.tree.triangles()[triangle].map(|corner| self.origin + corner.as_dvec3())
    }

    /// Whether the triangles are the surface itself.
    pub fn is_exact(&self) -> bool {
        self.pieces.is_empty()
    }

    pub fn rays(&self) -> &RayTree {
        self.rays.get_or_init(|| self.tree.for_short_rays(self.origin))
    }

    #[inline]
    pub fn surface_point(&self, MeshPoint { triangle, weights }: MeshPoint) -> SurfacePoint {
        match self.pieces.get(triangle) {
            Some(piece) => {
                let in_base = blend(piece.weights.map(DVec3::from), weights);
                self.surface.base.surface_point(piece.triangle as usize, in_base)
            }
            None => self.surface.base.surface_point(triangle, weights),
        }
    }

    /// The point of the true surface that a point of a triangle stands for.
    pub fn position(&self, point: MeshPoint) -> DVec3 {
        let displaced = self.surface.point(&self.surface_point(point), footprint(&self.surface));
        self.world_from_model.transform_point3(displaced)
    }

    /// The nearest point within `reach` on a triangle that `accepts` allows, and its distance.
    pub fn nearest(
        &self,
        target: DVec3,
        reach: f64,
        accepts: impl Fn(usize) -> bool,
    ) -> Option<(MeshPoint, f64)> {
        let (triangle, weights, distance) = self.tree.nearest(target - self.origin, reach, accepts)?;
        Some((MeshPoint { triangle, weights }, distance))
    }

    /// The distance to the true surface.
    pub fn distance(&self, target: DVec3) -> f64 {
        let Some((nearest, distance)) = self.nearest(target, f64::INFINITY, |_| true) else {
            return f64::INFINITY;
        };
        if self.is_exact() {
            return distance;
        }
        let in_model = self.world_from_model.inverse().transform_point3(target);
        let found =
            self.surface.nearest_point(in_model, self.surface_point(nearest), footprint(&self.surface));
        // A triangle across a tear stands for the wall there, which no point of the surface lies on.
        let to_wall = distance + 0.5 * self.size() / (self.sample_count as f64).sqrt();
        self.world_from_model.transform_point3(found.1).distance(target).min(to_wall)
    }

    /// Points that are spread evenly over the triangles' area.
    pub fn samples(&self, count: usize) -> Vec<MeshPoint> {
        let areas = || (0..self.len()).map(|triangle| doubled_area(self.corners(triangle)).length());
        let step = areas().sum::<f64>() / count as f64;
        let mut samples = Vec::with_capacity(count);
        let mut covered = 0.0;
        for (triangle, area) in areas().enumerate() {
            covered += area;
            while (samples.len() as f64 + 0.5) * step < covered {
                samples.push(MeshPoint { triangle, weights: spread(samples.len()) });
            }
        }
        samples
    }

    /// Up to `most` of the triangles that come within about `reach` of a point.
    pub fn triangles_near(&self, point: DVec3, reach: f64, most: usize) -> Vec<usize> {
        let mut found = Vec::new();
        self.tree.any_in([-reach, reach].map(|step| (point - self.origin + step).as_vec3()), |triangle| {
            found.push(triangle);
            found.len() == most
        });
        found
    }
}

/// Barycentric weights from a sequence that covers a triangle evenly (Roberts 2018).
pub(super) fn spread(index: usize) -> DVec3 {
    let [u, v] =
        [0.754_877_666_246_693, 0.569_840_290_998_053].map(|step: f64| (0.5 + step * index as f64).fract());
    if u + v < 1.0 { DVec3::new(u, v, 1.0 - u - v) } else { DVec3::new(1.0 - u, 1.0 - v, u + v - 1.0) }
}

fn footprint(surface: &Surface) -> f64 {
    FOOTPRINT * surface.mesh().bounds.radius
}

/// Halves the triangles' longest sides, as displaced, until all are about equally short. Neighbours need not match.
fn tessellated(
    surface: &Surface,
    placed: impl Fn(DVec3) -> Vec3 + Sync,
    wanted: usize,
    monitor: &Monitor,
) -> Result<(Vec<Piece>, Vec<[Vec3; 3]>)> {
    let position = |triangle: u32, weights: Vec3| {
        placed(
            surface.point(&surface.base.surface_point(triangle as usize, weights.into()), footprint(surface)),
        )
    };
    let whole =
        |triangle| (Piece { triangle, weights: Vec3::AXES }, Vec3::AXES.map(|at| position(triangle, at)));
    let mut parts: Vec<_> = (0..surface.mesh().triangles.len() as u32).into_par_iter().map(whole).collect();
    let most = parts.len() + 3 * wanted;
    for _ in 0..MAX_ROUNDS {
        monitor.check()?;
        let area: f64 =
            parts.iter().map(|(_, corners)| doubled_area(corners.map(DVec3::from)).length() / 2.0).sum();
        let allowed = (area / wanted as f64 / AREA_PER_SIDE_SQUARED) as f32;
        let split = |part: &mut (Piece, [Vec3; 3])| {
            let (piece, corners @ [a, b, c]) = *part;
            let squares = Vec3::new(b.distance_squared(c), c.distance_squared(a), a.distance_squared(b));
            let [i, j] = [1, 2].map(|step| (squares.max_position() + step) % 3);
            // A side across a tear stays long however often it is halved.
            let on_base = surface.mesh().positions_of(piece.triangle as usize);
            let length =
                placed(blend(on_base, (piece.weights[i] - piece.weights[j]).into())).length_squared();
            (squares.max_element() > allowed && length > 1e-4 * allowed).then(|| {
                let middle = piece.weights[i].midpoint(piece.weights[j]);
                let mut other = (piece, corners);
                (part.0.weights[i], part.1[i]) = (middle, position(piece.triangle, middle));
                (other.0.weights[j], other.1[j]) = (middle, part.1[i]);
                other
            })
        };
        let added: Vec<_> = parts.par_iter_mut().filter_map(split).collect();
        // The area grows a little with each round, so a few triangles would always be too long.
        let is_settled = added.len() <= parts.len() / 200;
        let is_done = is_settled || parts.len() > most;
        parts.extend(added);
        if is_done {
            break;
        }
    }
    Ok(parts.into_iter().unzip())
}
