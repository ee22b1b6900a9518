//! The patches that go to the tessellator, and the level of each of their edges.
//!
//! Whether an edge is split, and its level if it is not, depend on that edge alone, never on the
//! triangle that asks. So two neighbours always agree, however deep each is, with no record of who
//! neighbours whom and none of earlier frames. A triangle with one, two or three split edges
//! becomes two, three or four.

mod cull;
mod levels;
mod pattern;
mod relief;

use std::sync::atomic::{AtomicU64, Ordering};

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::base::NO_SEAM;
use super::camera::{Lens, Viewpoint};
use super::surface::{Site, Surface};
use crate::settings::Lod;
use crate::{Error, Result, Settings};
use cull::Culler;
pub(crate) use levels::{Detail, triangle_count};
pub(crate) use pattern::Pattern;
use relief::Relief;

/// Shaders hold a patch's index in an `f32`.
pub(crate) const MAX_PATCHES: u64 = 1 << 24;

/// More than a GPU draws in a few seconds.
const MAX_TRIANGLES: u64 = 1 << 30;

/// Barycentric weights stay exact in `f32` for this many halvings.
const MAX_GENERATION: u8 = 23;

/// Trees are split among threads down to this depth.
const PARALLEL_DEPTH: u32 = 16;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Patch {
    pub triangle: u32,
    /// On the base surface.
    pub positions: [DVec3; 3],
    pub weights: [[f32; 3]; 3],
    /// Edge `k` lies opposite corner `k`.
    pub levels: [f32; 3],
}

impl Patch {
    /// The site at a place in the patch. Two patches give the same bits along the edge that they share.
    pub fn site(&self, surface: &Surface, place: DVec3) -> Site {
        let blend = |[a, b, c]: [DVec3; 3]| a * place.x + b * place.y + c * place.z;
        let site =
            surface.site(self.triangle as usize, blend(self.weights.map(|corner| Vec3::from(corner).into())));
        surface.onto_base(Site { position: blend(self.positions), ..site })
    }
}

#[derive(Clone, Copy, Debug)]
struct Corner {
    site: Site,
    /// The noise's height here, where levels depend on it.
    noise: f64,
    /// One more than the younger end of the edge that this corner split.
    generation: u8,
    on_seam: bool,
}

#[derive(Clone, Copy)]
struct Edge {
    level: f32,
    is_split: bool,
    length: f64,
    relief: Relief,
}

#[derive(Clone, Copy)]
struct Node {
    corners: [Corner; 3],
    /// Known already for the edges that it shares with its parent.
    edges: [Option<Edge>; 3],
    depth: u32,
}

/// The patches for one view, and the detail that they were chosen with.
pub(crate) struct Patches {
    pub list: Vec<Patch>,
    pub detail: Detail,
}

impl Patches {
    /// The patches that `settings` ask for from a viewpoint, coarsened evenly if they pass the budget.
    pub fn choose(surface: &Surface, settings: &Settings, viewpoint: &Viewpoint) -> Result<Self> {
        let surface = &surface.clone().geometry();
        let detail = Detail::new(surface, settings, viewpoint);
        let base_patches = (surface.base.triangles.len() as u64) << (2 * detail.subdivide);
        if base_patches > MAX_PATCHES {
            return Err(Error::Limit(format!(
                "--subdivide {} makes {base_patches} patches and the limit is {MAX_PATCHES}; use a lower one",
                detail.subdivide
            )));
        }
        if settings.lod == Lod::Fixed
            && base_patches * triangle_count([detail.level; 3], false) > MAX_TRIANGLES
        {
            return Err(Error::Limit(format!(
                "that is over {MAX_TRIANGLES} triangles; use a lower --level or --subdivide"
            )));
        }
        if let (Lod::Screen, Some(map)) = (settings.lod, &surface.map) {
            map.map.roughness();
        }
        let culler = Culler::new(surface, viewpoint);
        let within = |budget, detail, culler| Self::within(budget, surface, detail, viewpoint, culler);
        if let Some(budget) = settings.max_triangles {
            return Ok(within(budget.into(), detail, settings.cull.then_some(&culler)));
        }
        if settings.lod != Lod::Screen {
            return Ok(within(MAX_TRIANGLES, detail, settings.cull.then_some(&culler)));
        }
        // The default budget counts only what can be seen, so that culling never changes the picture.
        let pixels = viewpoint.size.map(f64::from).iter().product::<f64>();
        let budget = (0.95 * pixels * detail.density()).max(1.9e6) as u64 + base_patches;
        let visible = within(budget, detail, Some(&culler));
        let is_whole = matches!(viewpoint.lens, Lens::Parallel(_));
        Ok(if settings.cull || is_whole { visible } else { within(32 * budget, visible.detail, None) })
    }

    fn within(
        budget: u64,
        surface: &Surface,
        mut detail: Detail,
        viewpoint: &Viewpoint,
        culler: Option<&Culler>,
    ) -> Self {
        // The base patches themselves cannot be merged.
        let budget = budget.max((surface.base.triangles.len() as u64) << (2 * detail.subdivide));
        loop {
            let tree = Tree {
                surface,
                detail: &detail,
                viewpoint,
                culler,
                triangles: AtomicU64::new(0),
                give_up_at: 4 * budget,
            };
            let list = tree.leaves();
            // Past `give_up_at` the count depends on the threads' timing, which must not show.
            let triangles = tree.triangles.into_inner().min(4 * budget);
            if triangles <= budget {
                return Self { list, detail };
            }
            detail.coarsen(1.01 * (triangles as f64 / budget as f64).sqrt());
        }
    }
}

struct Tree<'a> {
    surface: &'a Surface<'a>,
    detail: &'a Detail,
    viewpoint: &'a Viewpoint,
    culler: Option<&'a Culler<'a>>,
    triangles: AtomicU64,
    give_up_at: u64,
}

impl Tree<'_> {
    fn leaves(&self) -> Vec<Patch> {
        let roots = (0..self.surface.base.triangles.len()).into_par_iter();
        let grow = |mut leaves: Vec<Patch>, triangle| {
            let corners = [DVec3::X, DVec3::Y, DVec3::Z]
                .map(|weights| self.corner(self.surface.site(triangle, weights), 0));
            self.descend(Node { corners, edges: [None; 3], depth: 0 }, &mut leaves);
            leaves
        };
        roots.fold(Vec::new, grow).collect::<Vec<_>>().concat()
    }

    fn corner(&self, site: Site, generation: u8) -> Corner {
        let on_seam = self.surface.base.owners_of(site.triangle).is_some_and(|owners| {
            let on = |k: usize| match site.weights[k] {
                0.0 => owners[k].edge[0] != NO_SEAM,
                weight => weight == 1.0 && owners[k].corner != NO_SEAM,
            };
            (0..3).any(on)
        });
        let noise = match &self.surface.noise {
            Some(noise) if self.detail.lod == Lod::Screen => {
                noise.height(site.position, self.detail.footprint(&site))
            }
            _ => 0.5,
        };
        Corner { site, noise, generation, on_seam }
    }

    fn edge(&self, a: &Corner, b: &Corner) -> Edge {
        // Both neighbours must do the same arithmetic in the same order.
        let (a, b) = if a.site.position.to_array() < b.site.position.to_array() { (a, b) } else { (b, a) };
        let length = a.site.position.distance(b.site.position);
        let (level, wants_split, relief) = self.detail.judge(self.surface, self.viewpoint, a, b, length);
        let is_split = wants_split && a.generation.max(b.generation) < MAX_GENERATION;
        Edge { level, is_split, length, relief }
    }

    fn descend(&self, node: Node, leaves: &mut Vec<Patch>) {
        let corners = &node.corners;
        let ends = |k: usize| (&corners[(k + 1) % 3], &corners[(k + 2) % 3]);
        let edges = [0, 1, 2].map(|k| node.edges[k].unwrap_or_else(|| self.edge(ends(k).0, ends(k).1)));
        if self.culler.is_some_and(|culler| culler.hides(corners, &edges)) {
            return;
        }
        let forced = node.depth < self.detail.subdivide;
        let middles = [0, 1, 2].map(|k| {
            let (a, b) = ends(k);
            let middle =
                || self.corner(self.surface.midpoint(&a.site, &b.site), a.generation.max(b.generation) + 1);
            (forced || edges[k].is_split).then(middle)
        });
        if middles.iter().all(Option::is_none) {
            let levels = edges.map(|edge| edge.level);
            self.triangles
                .fetch_add(triangle_count(levels, self.detail.lod != Lod::Fixed), Ordering::Relaxed);
            return leaves.push(Patch {
                triangle: corners[0].site.triangle as u32,
                positions: corners.map(|corner| corner.site.position),
                weights: corners.map(|corner| corner.site.weights.as_vec3().into()),
                levels,
            });
        }
        if self.triangles.load(Ordering::Relaxed) >= self.give_up_at {
            return;
        }
        let children = children(corners, &edges, middles, node.depth + 1);
        if self.detail.lod == Lod::Screen
            && node.depth < PARALLEL_DEPTH
            && self.surface.base.triangles.len() < 1000
        {
            let grow = |child: &Node| {
                let mut leaves = Vec::new();
                self.descend(*child, &mut leaves);
                leaves
            };
            children
                .par_iter()
                .flatten()
                .map(grow)
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|grown| leaves.extend(grown));
        } else {
            children.into_iter().flatten().for_each(|child| self.descend(child, leaves));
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
