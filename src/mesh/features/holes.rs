//! Finds a part's holes: the bores, counterbores, nut traps and slots that other parts must still fit into.
//!
//! 1. A triangle is a wall of some hollow if rays from the air in front of it are stopped all round one axis.
//! 2. A hollow that is roomy, as the inside of a vase or a box is, is no hole.
//! 3. A hole spreads over its mouth's chamfer or fillet, and over any wall that the first step has missed.
//! 4. It takes in the floors that its walls enclose.

use std::f64::consts::{FRAC_PI_4, PI};

use foldhash::HashMap;
use glam::{DVec2, DVec3, dvec2};
use rayon::prelude::*;

use crate::asset::race_to_init;
use crate::mesh::Shell;
use crate::mesh::facets::normal_of;
use crate::mesh::links::HalfEdge;
use crate::mesh::search::{Pierced, RayCaster};
use crate::mesh::sets::DisjointSets;

/// A hollow is probed by a ring of this many rays. The first runs along the wall's normal.
const RING: usize = 8;
/// A slot that is open at one end stops this many of them, and so does a hole that another one crosses.
const MOSTLY_CLOSED: usize = 5;
/// A gap that is open at one end is a slot if its sides are parallel to within 3°,
const PARALLEL_COSINE: f64 = 0.9986;
/// and it is narrower than this share of the part's length.
const WIDEST_OPEN_SLOT: f64 = 0.25;

/// A hollow with a floor is roomy if it is this many times as wide as its wall is thick,
const ROOMY_WALLS: f64 = 6.0;
/// and wider than this share of the part's width, which is the middle one of its three sides.
const ROOMY_SHARE: f64 = 0.25;
/// An opening is an end of a pipe if its rim is at least this share of the way round the hollow.
const PIPE_END_SHARE: f64 = 0.8;

/// A mouth belongs to its hole while it slopes toward the axis by more than this sine,
const MIN_MOUTH_SLOPE: f64 = 0.3;
/// and is at most this many times as wide as the hole.
const WIDEST_MOUTH: f64 = 3.0;
/// A floor belongs to its hole up to this many times the area of the walls round it, as in a round pocket that is 12 times
/// as wide as it is deep. A shallower recess is more likely a place for a logo.
const LARGEST_FLOOR: f64 = 3.0;

#[derive(Clone, Debug)]
pub(crate) struct Holes {
    /// Whether each triangle of the shell belongs to a hole.
    pub(super) is_in_hole: Vec<bool>,
    /// A bore and its counterbore count as one.
    pub count: usize,
}

/// The hollow that a triangle is a wall of.
#[derive(Clone, Copy)]
struct Hollow {
    axis: DVec3,
    /// The distance to the opposite wall.
    width: f64,
    is_roomy: bool,
}

struct Survey<'a> {
    shell: &'a Shell,
    rays: RayCaster,
}

impl Shell {
    /// The shell must be a solid.
    pub fn holes(&self) -> &Holes {
        race_to_init(&self.holes, || {
            let corners = |triangle| self.of_face(triangle).map(|corner| corner.as_vec3());
            let survey = Survey { shell: self, rays: RayCaster::new((0..self.len()).map(corners).collect()) };
            let mut walls: Vec<_> =
                (0..self.len()).into_par_iter().map(|triangle| survey.hollow_before(triangle)).collect();
            survey.drop_roomy(&mut walls);
            survey.spread(&mut walls);
            let is_in_hole = survey.with_floors(walls.iter().map(Option::is_some).collect());
            let (groups, _) = survey.groups(|side, twin| is_in_hole[side.face()] && is_in_hole[twin.face()]);
            let holes: foldhash::HashSet<_> =
                groups.iter().zip(&is_in_hole).filter(|(_, is_in)| **is_in).map(|(group, _)| group).collect();
            Holes { count: holes.len(), is_in_hole }
        })
    }
}

impl Survey<'_> {
    fn normal(&self, triangle: usize) -> DVec3 {
        normal_of(self.shell.of_face(triangle))
    }

    /// Each edge's two half-edges.
    fn pairs(&self) -> impl Iterator<Item = (HalfEdge, HalfEdge)> {
        self.shell.links.edges().filter_map(|side| Some((side, self.shell.links.twin(side)?)))
    }

    /// Numbers the groups of triangles that are joined across the chosen edges. It also returns their count.
    fn groups(&self, joins: impl Fn(HalfEdge, HalfEdge) -> bool) -> (Vec<u32>, usize) {
        let mut sets = DisjointSets::new(self.shell.len());
        self.pairs()
            .filter(|&(side, twin)| joins(side, twin))
            .for_each(|(a, b)| sets.join(a.face(), b.face()));
        sets.numbered()
    }

    /// How many rays of a ring round an axis are stopped within `reach`.
    fn stopped(&self, centre: DVec3, first: DVec3, axis: DVec3, reach: f64) -> usize {
        let ray =
            |step: usize| self.rays.through_air(centre, first.rotate_axis(axis, FRAC_PI_4 * step as f64));
        (0..RING).filter_map(ray).filter(|hit| hit.distance <= reach).count()
    }

    fn hollow_before(&self, triangle: usize) -> Option<Hollow> {
        let (start, normal) = (self.shell.middle_of(triangle), self.normal(triangle).try_normalize()?);
        let opposite = self.rays.through_air(start, normal)?;
        let width = opposite.distance;
        let size = self.shell.stats.size;
        let is_slot = self.normal(opposite.triangle).dot(normal) < -PARALLEL_COSINE
            && width < WIDEST_OPEN_SLOT * size.max_element();
        // A hole's axis nearly always runs along or across an edge of each of its triangles, or along one of the model's.
        let [a, b, c] = self.shell.of_face(triangle);
        let guides = [b - a, c - b, a - c].into_iter().chain(DVec3::AXES);
        let axes = guides.filter_map(|guide| guide.cross(normal).try_normalize());
        let centre = start + 0.5 * width * normal;
        let axis = axes.flat_map(|axis| [axis, axis.cross(normal)]).find(|&axis| {
            match self.stopped(centre, normal, axis, f64::INFINITY) {
                RING => true,
                // Between two long walls the slanted rays are stopped anyway, so only the ends tell a slot from a gap.
                stopped => is_slot && stopped == RING - 1,
            }
        })?;
        // A pot's drain lies in the middle, so its floor is looked for nearer to the wall.
        let has_floor =
            [axis, -axis].iter().any(|&way| self.rays.through_air(start.midpoint(centre), way).is_some());
        let part_width = size.element_sum() - size.max_element() - size.min_element();
        let is_thin = |wall: Pierced| width > ROOMY_WALLS * wall.distance;
        let is_roomy = has_floor
            && width > ROOMY_SHARE * part_width
            && self.rays.through_material(start, -normal).is_some_and(is_thin);
        Some(Hollow { axis, width, is_roomy })
    }

    /// Each smooth stretch of wall is judged as a whole, by most of its area. So a vase's narrow neck goes with its belly,
    /// while a port in a box's wall is still a hole.
    fn drop_roomy(&self, walls: &mut [Option<Hollow>]) {
        let (groups, count) = self.groups(|side, twin| {
            !self.shell.is_hard(side) && walls[side.face()].is_some() && walls[twin.face()].is_some()
        });
        let mut votes = vec![0.0; count];
        for (triangle, wall) in walls.iter().enumerate() {
            let vote = wall.map_or(0.0, |wall| if wall.is_roomy { 1.0 } else { -1.0 });
            votes[groups[triangle] as usize] += vote * self.shell.area_of(triangle);
        }
        // A pipe's bend looks like a floor, but the pipe is open at both ends.
        let ends = self.pipe_ends(walls);
        for ((wall, group), face) in walls.iter_mut().zip(groups).zip(&self.shell.faces) {
            let is_pipe = ends.get(&face.region).is_some_and(|&ends| ends >= 2);
            *wall = wall.filter(|_| votes[group as usize] < 0.0 || is_pipe);
        }
    }

    /// For each smooth region, the number of its convex rims that go about right round its hollow.
    fn pipe_ends(&self, walls: &[Option<Hollow>]) -> HashMap<u32, usize> {
        let shell = self.shell;
        let region = |side: HalfEdge| shell.faces[side.face()].region;
        // The area of each region's walls, and the sum of their widths by area.
        let mut sums = HashMap::<u32, DVec2>::default();
        for (triangle, wall) in
            walls.iter().enumerate().filter_map(|(triangle, wall)| Some((triangle, (*wall)?)))
        {
            *sums.entry(shell.faces[triangle].region).or_default() +=
                shell.area_of(triangle) * dvec2(1.0, wall.width);
        }
        let rims = || {
            self.pairs().filter(|&(side, twin)| region(side) != region(twin) && shell.bend(side, twin) > 0.0)
        };
        let mut loops = DisjointSets::new(shell.positions.len());
        rims().map(|(side, _)| shell.ends(side)).for_each(|[a, b]| loops.join(a as usize, b as usize));
        let mut lengths = HashMap::<_, f64>::default();
        for side in rims().flat_map(<[HalfEdge; 2]>::from) {
            *lengths.entry((region(side), loops.root(shell.ends(side)[0] as usize))).or_default() +=
                shell.length(side);
        }
        let mut ends = HashMap::default();
        for ((region, _), length) in lengths {
            let is_end = sums.get(&region).is_some_and(|sums| length > PIPE_END_SHARE * PI * sums.y / sums.x);
            *ends.entry(region).or_default() += usize::from(is_end);
        }
        ends
    }

    fn spread(&self, walls: &mut [Option<Hollow>]) {
        let mut pending: Vec<usize> =
            (0..walls.len()).filter(|&triangle| walls[triangle].is_some()).collect();
        while let Some(triangle) = pending.pop() {
            let hollow = walls[triangle].expect("only walls are pending");
            for other in
                HalfEdge::all_of(triangle).filter_map(|side| self.shell.links.twin(side)).map(HalfEdge::face)
            {
                if walls[other].is_none() && self.continues(hollow, other) {
                    walls[other] = Some(hollow);
                    pending.push(other);
                }
            }
        }
    }

    /// Whether a triangle beside a hole's wall looks into the same hole.
    fn continues(&self, Hollow { axis, width, .. }: Hollow, triangle: usize) -> bool {
        let (inward, slope) = self.normal(triangle).reject_from_normalized(axis).normalize_and_length();
        if slope < MIN_MOUTH_SLOPE {
            // A sliver has no normal, and goes with its neighbour.
            return self.normal(triangle) == DVec3::ZERO;
        }
        let start = self.shell.middle_of(triangle);
        let across = self.rays.through_air(start, inward).map(|hit| hit.distance);
        let width = across.filter(|&across| across < WIDEST_MOUTH * width).unwrap_or(width);
        self.stopped(start + 0.5 * width * inward, inward, axis, 1.5 * width) >= MOSTLY_CLOSED
    }

    /// The holes' walls cut the rest of the surface into pieces. A floor is one that meets them at concave edges, while the
    /// outside meets them at convex ones.
    fn with_floors(&self, is_wall: Vec<bool>) -> Vec<bool> {
        let shell = self.shell;
        let (groups, count) = self.groups(|side, twin| is_wall[side.face()] == is_wall[twin.face()]);
        let mut areas = vec![0.0; count];
        (0..shell.len()).for_each(|triangle| areas[groups[triangle] as usize] += shell.area_of(triangle));
        let mut convexity = vec![0.0; count];
        let mut wall_areas = vec![0.0; count];
        for (side, twin) in self.pairs().filter(|(side, twin)| is_wall[side.face()] != is_wall[twin.face()]) {
            let order = if is_wall[side.face()] { [side, twin] } else { [twin, side] };
            let [wall, piece] = order.map(|side| groups[side.face()] as usize);
            convexity[piece] += shell.bend(side, twin) * shell.length(side);
            wall_areas[piece] = f64::max(wall_areas[piece], areas[wall]);
        }
        let is_floor =
            |group: usize| convexity[group] < 0.0 && areas[group] <= LARGEST_FLOOR * wall_areas[group];
        is_wall.iter().zip(&groups).map(|(&is_wall, &group)| is_wall || is_floor(group as usize)).collect()
    }
}
