//! A whole displaced surface as triangles that rays can hit, with the walls and the underside of a block.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::tree::{Ray, RayHit, RayTree, TriangleTree};
use crate::Result;
use crate::lod::{Detail, Patch, Patches, Pattern, Underside};
use crate::math::blend;
use crate::monitor::Monitor;
use crate::surface::{Surface, SurfacePoint};

pub(crate) struct TracedSurface {
    surface: Surface,
    patches: Vec<Patch>,
    tree: RayTree,
    /// One for each triangle of the tree.
    sources: Vec<TriangleSource>,
    /// The y of the lowest vertex.
    pub lowest: f64,
}

/// The part of the surface that a triangle was made from.
#[derive(Clone, Copy)]
struct TriangleSource {
    patch: u32,
    /// The first two barycentric weights of each corner in the patch. A corner on a block's underside has those of the
    /// ground above it.
    places: [[f32; 2]; 3],
    /// Whether it belongs to a block's walls or underside.
    is_plain: bool,
}

impl TracedSurface {
    /// Tessellates the patches on the CPU. They must not have been culled. The triangles are most precise near `origin`.
    pub fn new(surface: &Surface, patches: Patches, origin: DVec3, monitor: &Monitor) -> Result<Self> {
        let Patches { list: patches, detail, .. } = patches;
        let (triangles, sources): (Vec<_>, Vec<_>) = patches
            .par_iter()
            .enumerate()
            .filter(|_| !monitor.is_cancelled())
            .flat_map_iter(|(index, patch)| tessellate(surface, &detail, patch, index as u32, origin))
            .unzip();
        monitor.check()?;
        let tree = TriangleTree::new(&triangles).for_rays(origin);
        let lowest = triangles.as_flattened().iter().map(|corner| corner.y).fold(f32::INFINITY, f32::min);
        Ok(Self { surface: surface.clone(), patches, tree, sources, lowest: origin.y + f64::from(lowest) })
    }

    pub fn triangles(&self) -> usize {
        self.sources.len()
    }

    /// The nearest hit that is not in a cut-out.
    pub fn first_hit(&self, ray: Ray) -> Option<RayHit> {
        match self.surface.cut_outs {
            None => self.tree.first_hit(ray, |_| true),
            Some(_) => self.tree.first_hit(ray, |hit| self.is_opaque(hit)),
        }
    }

    /// The same for a ray that starts on the surface, which may rarely slip through an edge.
    pub fn next_hit(&self, ray: Ray) -> Option<RayHit> {
        match self.surface.cut_outs {
            None => self.tree.next_hit(ray, |_| true),
            Some(_) => self.tree.next_hit(ray, |hit| self.is_opaque(hit)),
        }
    }

    /// Whether a ray meets nothing but cut-outs.
    pub fn is_clear(&self, ray: Ray) -> bool {
        match self.surface.cut_outs {
            None => self.tree.is_clear(ray, |_| true),
            Some(_) => self.tree.is_clear(ray, |hit| self.is_opaque(hit)),
        }
    }

    /// The point of the base whose relief a ray has hit. A block's walls and underside have no relief, and give `None`.
    pub fn surface_point(&self, hit: &RayHit) -> Option<SurfacePoint> {
        (!self.sources[hit.triangle as usize].is_plain).then(|| self.ground_at(hit))
    }

    /// As in a picture, a wall is cut out where the ground above it is. Rays skip this test if nothing is cut out, and
    /// so need not find the place of each hit on their way.
    #[inline]
    fn is_opaque(&self, hit: &RayHit) -> bool {
        !self.surface.is_cut_out(&self.ground_at(hit))
    }

    /// The surface point at a hit, or the one above it if the hit is on a wall or the underside.
    fn ground_at(&self, hit: &RayHit) -> SurfacePoint {
        let TriangleSource { patch, places, .. } = self.sources[hit.triangle as usize];
        let places = places.map(|[x, y]| DVec3::new(x.into(), y.into(), (1.0 - x - y).into()));
        let weights = hit.weights.as_dvec3();
        self.patches[patch as usize]
            .surface_point(&self.surface, blend(places, weights / weights.element_sum()))
    }
}

/// The triangles of the patch with this index, relative to `origin`, and of the walls and the underside below it.
fn tessellate(
    surface: &Surface,
    detail: &Detail,
    patch: &Patch,
    index: u32,
    origin: DVec3,
) -> Vec<([Vec3; 3], TriangleSource)> {
    let pattern = Pattern::of(patch);
    let displaced = |&place: &DVec3| {
        let surface_point = patch.surface_point(surface, place);
        (surface.point(&surface_point, detail.footprint(&surface_point)) - origin).as_vec3()
    };
    let points: Vec<Vec3> = pattern.places.iter().map(displaced).collect();
    let point = |vertex: u32| points[vertex as usize];
    let source = |vertices: [u32; 3], is_plain: bool| TriangleSource {
        patch: index,
        places: vertices.map(|vertex| pattern.places[vertex as usize].truncate().as_vec2().into()),
        is_plain,
    };
    let mut triangles: Vec<_> =
        pattern.triangles.iter().map(|&vertices| (vertices.map(point), source(vertices, false))).collect();

    let Some(height) = surface.underside else { return triangles };
    let underside = Underside { up: Vec3::Y, height: (height - origin.y) as f32 };
    for side in (0..3).filter(|&corner| patch.is_on_rim(surface, corner)).map(|corner| &pattern.sides[corner])
    {
        for segment in side.windows(2) {
            let [from, to] = [segment[0], segment[1]];
            let [above_to, above_from, below_from, below_to] = underside.wall_under([from, to].map(point));
            triangles.push(([above_to, above_from, below_from], source([to, from, from], true)));
            triangles.push(([above_to, below_from, below_to], source([to, from, to], true)));
        }
    }
    let turned_over = [2, 1, 0].map(|side| pattern.sides[side][0]);
    triangles.push((turned_over.map(|vertex| underside.foot(point(vertex))), source(turned_over, true)));
    triangles
}
