//! Finds the point of the sculpt that a point of the base stands for. It needs no cage and no ray length.
//!
//! Rays go both ways along the base's direction, and take the nearest surface that faces the same way. That passes over the
//! back of a thin wall and the side of the next finger, which both face the other way. From there they go on outward
//! for as long as they are inside another body, since a surface that is buried under a bolt or an eyelid is never seen.

use glam::{DMat2, DVec2, DVec3, dvec2};
use rayon::prelude::*;

use super::surface_mesh::{MeshPoint, SurfaceMesh};
use super::unfold::Unfolded;
use crate::Result;
use crate::monitor::Monitor;
use crate::trace::{Ray, RayHit, RayTree};

/// A ray that goes on from a hit skips this share of the sculpt's size, so as not to meet the same place again.
const SLACK: f64 = 1e-6;
/// The tree of rays misses a thin box that lies less than 0.0001 along a ray, so each ray starts this far back.
const RUN_UP: f64 = 2e-4;
/// The search starts within this share of the size, and a body on the surface is looked for up to the next.
const NEAR: f64 = 0.001;
const TALLEST_BODY: f64 = 0.05;
/// A hit that is further than this share of the size belongs to another part of the base, if one lies so many times nearer to
/// it. The ray has then slipped through a hole.
const FAR: f64 = 0.01;
const MUCH_NEARER: f64 = 4.0;
/// The samples from which a height map's amount is fitted, and the share of them that each round of the fit keeps.
const FIT_SAMPLES: usize = 20_000;
const FIT_KEPT: [f64; 4] = [1.0, 0.9, 0.8, 0.7];

/// A line through a point, with a unit direction.
#[derive(Clone, Copy)]
struct Line<'a> {
    tree: &'a RayTree,
    point: DVec3,
    direction: DVec3,
    /// The sculpt's size.
    size: f64,
}

impl Line<'_> {
    fn distance(&self, hit: &RayHit) -> f64 {
        (hit.point - self.point).dot(self.direction)
    }

    fn faces_along(&self, hit: &RayHit) -> bool {
        hit.normal.dot(self.direction) > 0.0
    }

    /// The part of the line from one signed distance to a greater one.
    fn ray(&self, [from, to]: [f64; 2]) -> Ray {
        Ray {
            start: self.point + self.direction * (from - RUN_UP),
            direction: self.direction,
            reach: to - from + RUN_UP,
        }
    }

    /// The nearest hit within `reach` either way, on a triangle that faces along the line. One ray serves both sides, since
    /// most of a short ray's time goes into descending the tree.
    #[inline]
    fn nearest_facing(&self, reach: f64) -> Option<RayHit> {
        let hit = self.tree.exit_nearest_to(self.ray([-reach, reach]), reach + RUN_UP)?;
        // A hit within the run-up may hide a nearer one just past the ray's other end.
        (self.distance(&hit).abs() < reach).then_some(hit)
    }

    /// Goes on from a hit until the line comes out into the air.
    fn outermost(&self, mut hit: RayHit) -> RayHit {
        let end = self.distance(&hit) + TALLEST_BODY * self.size;
        loop {
            let start = self.distance(&hit) + SLACK * self.size;
            let is_next = |next: &RayHit| next.triangle != hit.triangle && self.distance(next) >= start;
            match (start < end).then(|| self.tree.first_hit(self.ray([start, end]), is_next)).flatten() {
                Some(next) if self.faces_along(&next) => hit = next,
                _ => return hit,
            }
        }
    }
}

pub(crate) struct Matcher<'a> {
    base: &'a SurfaceMesh,
    sculpt: &'a SurfaceMesh,
    has_one_body: bool,
    unfolded: Option<Unfolded>,
}

impl<'a> Matcher<'a> {
    /// Matches points along straight lines, as a height map needs. `base` has no relief.
    pub fn straight(base: &'a SurfaceMesh, sculpt: &'a SurfaceMesh) -> Self {
        // Other threads would only wait for whichever asks for these first.
        rayon::join(|| base.rays(), || sculpt.rays());
        Self { base, sculpt, has_one_body: sculpt.surface.mesh().bodies == 1, unfolded: None }
    }

    /// Also reaches what lies under overhangs, as only a vector map can.
    pub fn unfolding(base: &'a SurfaceMesh, sculpt: &'a SurfaceMesh, monitor: &Monitor) -> Result<Self> {
        Ok(Self { unfolded: Unfolded::new(sculpt, base, monitor)?, ..Self::straight(base, sculpt) })
    }

    /// The match of a point of the base with this unit direction. `likely` is the distance of a neighbour's match,
    /// and becomes this one's. It only saves time.
    pub(super) fn find(&self, point: DVec3, direction: DVec3, likely: &mut f64) -> Option<MeshPoint> {
        let size = self.sculpt.size();
        let tree = self.unfolded.as_ref().map_or(self.sculpt.rays(), |unfolded| &unfolded.rays);
        let line = Line { tree, point, direction, size };
        let guess = 1.2 * *likely + NEAR * size;
        let hit = line.nearest_facing(guess).or_else(|| line.nearest_facing(size))?;
        *likely = line.distance(&hit).abs();
        if *likely > FAR * size && self.base.nearest(hit.point, *likely / MUCH_NEARER, |_| true).is_some() {
            return None;
        }
        let hit = if self.has_one_body { hit } else { line.outermost(hit) };
        let Some(unfolded) = &self.unfolded else { return Some(hit.into()) };
        let (point, direction) = unfolded.restored(&hit);
        let hit = Line { tree: self.sculpt.rays(), point, direction, size }.nearest_facing(FAR * size);
        hit.map(MeshPoint::from)
            .or_else(|| self.sculpt.nearest(point, size, |_| true).map(|(point, _)| point))
    }
}

/// The amount and the midlevel with which a surface's heights come nearest to a sculpt. `base` is that surface without its
/// relief. There are none if the heights are all the same.
pub(crate) fn fit_heights(
    displaced: &SurfaceMesh,
    base: &SurfaceMesh,
    sculpt: &SurfaceMesh,
) -> Option<[f64; 2]> {
    let matcher = Matcher::straight(base, sculpt);
    let displacement = &displaced.surface.displacement;
    let height_and_offset = |sample: MeshPoint| {
        let point = base.surface_point(sample);
        let position = base.position(sample);
        let heading = base.world_from_model.matrix3 * displacement.heading(&point);
        let found = matcher.find(position, heading.try_normalize()?, &mut 0.0)?;
        let offset = (sculpt.position(found) - position).dot(heading) / heading.length_squared();
        Some(dvec2(displacement.sample(&point, 0.0).height, offset))
    };
    let mut pairs: Vec<DVec2> =
        base.samples(FIT_SAMPLES).into_par_iter().filter_map(height_and_offset).collect();
    let mut line = DVec2::ZERO;
    // Least squares, fitted again without the worst pairs, since some rays meet the wrong surface.
    for share in FIT_KEPT {
        let kept = &pairs[..(share * pairs.len() as f64) as usize];
        let moments: DMat2 =
            kept.iter().map(|pair| DMat2::from_cols_array(&[pair.x * pair.x, pair.x, pair.x, 1.0])).sum();
        if moments.determinant() <= 1e-12 * moments.x_axis.x * moments.y_axis.y {
            break;
        }
        line = moments.inverse() * kept.iter().map(|pair| dvec2(pair.x, 1.0) * pair.y).sum::<DVec2>();
        let miss = |pair: &DVec2| (line.x * pair.x + line.y - pair.y).abs();
        pairs.sort_by(|a, b| miss(a).total_cmp(&miss(b)));
    }
    (line.x != 0.0).then(|| [line.x, -line.y / line.x])
}
