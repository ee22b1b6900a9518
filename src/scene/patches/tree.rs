//! Splits base triangles until no edge asks for more, and keeps the leaves that may be seen.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::cull::Culler;
use super::horizon::{Horizon, SLACK_SHARE};
use super::levels::MAX_ODD_LEVEL;
use super::{Corner, Detail, Edge, Patch, even, triangle_count};
use crate::scene::base::{Form, NO_SEAM};
use crate::scene::camera::Viewpoint;
use crate::scene::surface::{Site, Surface};
use crate::settings::Lod;

/// Barycentric weights stay exact in `f32` for this many halvings.
const MAX_GENERATION: u8 = 23;

/// A triangle is worth threads of its own once an edge asks for this level, or so many forced splits remain.
const PARALLEL_LEVEL: f32 = 70.0;
const PARALLEL_SPLITS: u32 = 4;

/// This many even patches take less time than waking other threads does.
const SERIAL_PATCHES: usize = 8192;

/// The base triangles are shared among the threads in this many runs.
const ROOT_RUNS: usize = 256;

/// A thread adds to the shared count only this seldom, since that is slow.
const REPORT_EVERY: u64 = 4096;

#[derive(Default)]
struct Leaves {
    /// Those of tasks that have ended, in order, before `patches`.
    earlier: Vec<Vec<Patch>>,
    patches: Vec<Patch>,
    unreported: u64,
}

impl Leaves {
    fn append(&mut self, other: Self) {
        self.earlier.push(std::mem::replace(&mut self.patches, other.patches));
        self.earlier.extend(other.earlier);
        self.unreported += other.unreported;
    }
}

#[derive(Clone, Copy)]
struct Node {
    corners: [Corner; 3],
    /// Known already for the edges that it shares with its parent.
    edges: [Option<Edge>; 3],
    depth: u32,
}

/// The patches and their triangles. If those come to `give_up_at`, the list is not complete.
pub(super) fn grow(
    surface: &Surface,
    detail: &Detail,
    viewpoint: &Viewpoint,
    cull: bool,
    give_up_at: u64,
) -> (Vec<Patch>, u64) {
    let culler = cull.then(|| Culler::new(surface, viewpoint, detail));
    let mut tree =
        Tree { surface, detail, viewpoint, culler: None, triangles: AtomicU64::new(0), give_up_at };
    let base_patches = surface.base.triangles.len() << (2 * detail.subdivide);
    let leaves = if detail.lod != Lod::Screen && base_patches <= SERIAL_PATCHES {
        tree.culler = culler;
        let with_room = Leaves { patches: Vec::with_capacity(base_patches), ..Leaves::default() };
        tree.gathered(tree.grow_roots(0..surface.base.triangles.len(), with_room))
    } else {
        // Waking the pool is slow, so all steps share one visit to it.
        rayon::scope(|_| {
            tree.culler = culler.map(|mut culler| {
                culler.horizon = tree.horizon();
                culler
            });
            let (count, run) =
                (surface.base.triangles.len(), surface.base.triangles.len().div_ceil(ROOT_RUNS));
            let runs = (0..count).into_par_iter().step_by(run).with_max_len(1);
            let grow = |first| tree.grow_roots(first..count.min(first + run), Leaves::default());
            let mut all = Leaves::default();
            runs.map(grow).collect::<Vec<_>>().into_iter().for_each(|leaves| all.append(leaves));
            tree.gathered(all)
        })
    };
    // Past `give_up_at` the count depends on the threads' timing, which must not show.
    (leaves, tree.triangles.into_inner().min(give_up_at))
}

struct Tree<'a> {
    surface: &'a Surface<'a>,
    detail: &'a Detail,
    viewpoint: &'a Viewpoint,
    culler: Option<Culler<'a>>,
    triangles: AtomicU64,
    give_up_at: u64,
}

impl Tree<'_> {
    fn grow_roots(&self, triangles: Range<usize>, mut leaves: Leaves) -> Leaves {
        triangles.for_each(|triangle| self.grow_root(triangle, &mut leaves));
        leaves
    }

    fn gathered(&self, mut all: Leaves) -> Vec<Patch> {
        self.triangles.fetch_add(all.unreported, Ordering::Relaxed);
        if all.earlier.is_empty() {
            return all.patches;
        }
        all.earlier.push(all.patches);
        all.earlier.concat()
    }

    fn add(&self, patch: Patch, leaves: &mut Leaves) {
        leaves.unreported += triangle_count(patch.levels, self.detail.lod != Lod::Fixed);
        leaves.patches.push(patch);
        if leaves.unreported >= REPORT_EVERY {
            self.triangles.fetch_add(std::mem::take(&mut leaves.unreported), Ordering::Relaxed);
        }
    }

    fn horizon(&self) -> Option<Horizon> {
        let (surface, eye) = (self.surface, self.viewpoint.eye);
        let lowest_radii = |ring: &[DVec3]| {
            let corners: Vec<Corner> = ring
                .par_iter()
                .with_min_len(16)
                .map(|&point| self.corner(surface.site_under(point), 0))
                .collect();
            // Triangles may pass a little under the true ground.
            let margin = 0.6 * self.detail.sphere_sag();
            let lowest = |ends: &[Corner]| {
                surface.as_drawn([self.edge(&ends[0], &ends[1]).relief.offsets(SLACK_SHARE)[0]; 2])[0]
            };
            corners
                .par_windows(2)
                .with_min_len(16)
                .map(|ends| (1.0 + lowest(ends) - margin).max(0.0))
                .collect()
        };
        let is_above_a_sphere = surface.base.form == Form::Sphere && eye.length() > 1.01 + self.detail.reach;
        (is_above_a_sphere && self.detail.lod == Lod::Screen).then(|| Horizon::new(eye, lowest_radii))
    }

    /// Most of a dense mesh's triangles are out of view or tiny, which is quick to tell.
    fn grow_root(&self, triangle: usize, leaves: &mut Leaves) {
        if self.surface.base.form == Form::Mesh {
            let positions @ [a, b, c] =
                self.surface.base.vertices_of(triangle).map(|vertex| vertex.position.as_dvec3());
            let radius = a.distance(b).max(a.distance(c)) + self.detail.reach;
            if self.culler.as_ref().is_some_and(|culler| culler.hides_ball(a, radius)) {
                return;
            }
            let is_plain = self.detail.lod == Lod::Screen && self.detail.subdivide == 0;
            if is_plain && self.detail.is_tiny(a, b) && self.detail.is_tiny(b, c) && self.detail.is_tiny(c, a)
            {
                let weights = Vec3::AXES.map(Into::into);
                return self
                    .add(Patch { triangle: triangle as u32, positions, weights, levels: [1.0; 3] }, leaves);
            }
        }
        let corners = DVec3::AXES.map(|weights| self.corner(self.surface.site(triangle, weights), 0));
        self.descend(&Node { corners, edges: [None; 3], depth: 0 }, leaves);
    }

    fn corner(&self, site: Site, generation: u8) -> Corner {
        let on_seam = self.surface.base.owners_of(site.triangle).is_some_and(|owners| {
            let on = |k: usize| match site.weights[k] {
                0.0 => owners[k].edge[0] != NO_SEAM,
                weight => weight == 1.0 && owners[k].corner != NO_SEAM,
            };
            (0..3).any(on)
        });
        let height = || self.surface.height(&site, self.detail.footprint(&site));
        let offset = if self.detail.lod == Lod::Screen { self.surface.offset(height()) } else { 0.0 };
        Corner { site, offset, generation, on_seam }
    }

    fn edge(&self, a: &Corner, b: &Corner) -> Edge {
        // Both neighbours must do the same arithmetic in the same order.
        let (a, b) = if a.site.position.to_array() < b.site.position.to_array() { (a, b) } else { (b, a) };
        let length = a.site.position.distance(b.site.position);
        let (level, wants_split, relief) = self.detail.judge(self.surface, self.viewpoint, a, b, length);
        let is_split = wants_split && a.generation.max(b.generation) < MAX_GENERATION;
        Edge { level, is_split, length, relief }
    }

    fn descend(&self, node: &Node, leaves: &mut Leaves) {
        let corners = &node.corners;
        let splits_left = self.detail.subdivide.saturating_sub(node.depth);
        if self.detail.lod != Lod::Screen
            && splits_left <= PARALLEL_SPLITS
            && self.culler.as_ref().is_none_or(|culler| culler.spares(corners, &self.detail.everywhere))
        {
            let add = &mut |patch| self.add(patch, leaves);
            return even::split(self.surface, self.detail, corners, splits_left, add);
        }
        let ends = |k: usize| (&corners[(k + 1) % 3], &corners[(k + 2) % 3]);
        let edges = [0, 1, 2].map(|k| node.edges[k].unwrap_or_else(|| self.edge(ends(k).0, ends(k).1)));
        if self.culler.as_ref().is_some_and(|culler| culler.hides(corners, &edges)) {
            return;
        }
        let forced = splits_left > 0;
        let middles = [0, 1, 2].map(|k| {
            let (a, b) = ends(k);
            let middle =
                || self.corner(self.surface.midpoint(&a.site, &b.site), a.generation.max(b.generation) + 1);
            (forced || edges[k].is_split).then(middle)
        });
        if middles.iter().all(Option::is_none) {
            let most = if self.detail.lod == Lod::Fixed { f32::MAX } else { MAX_ODD_LEVEL as f32 };
            let patch = Patch {
                triangle: corners[0].site.triangle as u32,
                positions: corners.map(|corner| corner.site.position),
                weights: corners.map(|corner| corner.site.weights.as_vec3().into()),
                levels: edges.map(|edge| self.detail.thinned(edge.level.min(most))),
            };
            return self.add(patch, leaves);
        }
        if self.triangles.load(Ordering::Relaxed) >= self.give_up_at {
            return;
        }
        let mut children = children(corners, &edges, middles, node.depth + 1);
        if let [Some(first), Some(second), Some(third), Some(middle)] = &mut children {
            // The middle child shares an edge with each of the others.
            for (k, child) in [first, second, third].into_iter().enumerate() {
                let shared = Some(self.edge(&middle.corners[(k + 1) % 3], &middle.corners[(k + 2) % 3]));
                (child.edges[k], middle.edges[k]) = (shared, shared);
            }
        }
        // Of a few base triangles, the nearest would be most of the work.
        let is_one_of_few = node.depth == 0 && self.surface.base.triangles.len() < ROOT_RUNS;
        let is_large = self.detail.lod == Lod::Screen
            && (is_one_of_few || edges.iter().any(|edge| edge.level > PARALLEL_LEVEL));
        if is_large || splits_left > PARALLEL_SPLITS {
            let grow = |child: &Node| {
                let mut leaves = Leaves::default();
                self.descend(child, &mut leaves);
                leaves
            };
            children
                .par_iter()
                .flatten()
                .map(grow)
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|grown| leaves.append(grown));
        } else {
            children.iter().flatten().for_each(|child| self.descend(child, leaves));
        }
    }
}

/// The triangles that fill a triangle once the edges with a middle are split. They keep its winding.
fn children(
    corners: &[Corner; 3],
    edges: &[Edge; 3],
    middles: [Option<Corner>; 3],
    depth: u32,
) -> [Option<Node>; 4] {
    // The first edge of a child may be a whole edge of its parent.
    let child =
        |corners: [Corner; 3], kept: Option<Edge>| Some(Node { corners, edges: [kept, None, None], depth });
    for turn in 0..3 {
        let order = [turn, (turn + 1) % 3, (turn + 2) % 3];
        let ([a, b, c], [bc, ca, ab]) = (order.map(|k| corners[k]), order.map(|k| Some(edges[k])));
        return match order.map(|k| middles[k]) {
            [Some(m), None, None] => [child([m, a, b], ab), child([m, c, a], ca), None, None],
            [None, Some(q), Some(r)]
                if q.site.position.distance(b.site.position) < r.site.position.distance(c.site.position) =>
            {
                [child([a, r, q], None), child([q, r, b], None), child([q, b, c], bc), None]
            }
            [None, Some(q), Some(r)] => {
                [child([a, r, q], None), child([r, c, q], None), child([r, b, c], bc), None]
            }
            [Some(p), Some(q), Some(r)] => {
                [[a, r, q], [r, b, p], [q, p, c], [p, q, r]].map(|corners| child(corners, None))
            }
            _ => continue,
        };
    }
    [None; 4]
}
