//! Counts and properties of a whole shell. `inspect` reports them, and automatic defaults depend on them.

use glam::DVec3;

use super::Mended;
use super::features::creases::Creases;
use super::links::HalfEdge;
use super::repair::{Joined, United};
use super::sets::DisjointSets;
use super::wedges::Wedge;
use crate::math::doubled_area;

/// Normals within about a degree of each other count as equal, since a file's rounding can part them that far.
const SMOOTH_COSINE: f32 = 0.9998;
/// A triangle is a sliver once it is this many times as long as it is wide.
const SLIVER_ASPECT: f64 = 10.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ShellStats {
    pub points: usize,
    /// The number of parts that share no edge.
    pub bodies: usize,
    pub area: f64,
    /// The extent of the axis-aligned bounding box.
    pub size: DVec3,
    /// Edges across which the UVs or the material change.
    pub seam_edges: usize,
    /// Edges across which the shading normal changes.
    pub hard_edges: usize,
    pub open_edges: usize,
    /// Edges shared by more than two triangles.
    pub non_manifold_edges: usize,
    pub mended: Mended,
    pub united: United,
    /// Whether bodies touch along an edge or at a corner, so that some separate points have the same position.
    pub has_touching_bodies: bool,
    /// Whether two triangles have the same three corners, as the front and the back of a card do.
    pub has_back_to_back_faces: bool,
    pub has_uvs: bool,
    pub has_normals: bool,
    pub has_colors: bool,
    /// Whether the shell is closed and faces outward, so that back faces are never seen from outside.
    pub is_solid: bool,
    /// Whether the model looks like a CAD part (smooth faces bounded by sharp edges) and not like a scan or a sculpt.
    pub is_part: bool,
    /// Whether it has no sharp edge, but large flat faces, as a part has whose edges are all filleted.
    pub is_rounded_part: bool,
    /// Whether any edge is hard for displacement. The faces at such an edge meet in a mitre, like a picture frame's
    /// sides.
    pub has_mitres: bool,
    /// Whether the crease angle decided any edge, as it does where the file gives no normals or smoothing groups.
    pub is_creased_by_angle: bool,
    /// Whether over a third of the area is in long, thin triangles.
    pub has_slivers: bool,
}

impl ShellStats {
    pub(super) fn new(joined: &Joined, creases: &Creases, wedges: &[Wedge], faces: &[[u32; 3]]) -> Self {
        let Joined { points, links, .. } = joined;
        let mut stats = Self {
            points: points.count(),
            size: points.size,
            is_part: creases.is_part,
            is_rounded_part: creases.is_rounded_part,
            has_mitres: creases.is_hard.contains(&true),
            is_creased_by_angle: creases.is_by_angle,
            ..Self::default()
        };
        let mut parts = DisjointSets::new(faces.len());
        let mut is_closed = true;
        for first in links.edges() {
            let ends = points.ends(first);
            let sides = links.sides(first);
            let wedges_of = |side: HalfEdge| {
                points.corners_at(side, ends).map(|corner| &wedges[faces[side.face()][corner] as usize])
            };
            let [a, b] = wedges_of(first);
            let differs = |alike: fn(&Wedge, &Wedge) -> bool| {
                sides.clone().skip(1).map(wedges_of).any(|[c, d]| !alike(a, c) || !alike(b, d))
            };
            let count = sides.clone().count();
            stats.open_edges += usize::from(count == 1);
            stats.non_manifold_edges += usize::from(count > 2);
            let corners = |side: HalfEdge| points.faces[side.face()];
            let is_double = |side| corners(side).iter().all(|point| corners(first).contains(point));
            stats.has_back_to_back_faces |= sides.clone().skip(1).any(is_double);
            stats.hard_edges += usize::from(differs(|a, b| a.normal.dot(b.normal) > SMOOTH_COSINE));
            stats.seam_edges += usize::from(differs(|a, b| (a.material, a.uv) == (b.material, b.uv)));
            // In a closed mesh, as many half-edges run one way along an edge as the other.
            is_closed &= 2 * sides.clone().filter(|&side| points.ends(side) == ends).count() == count;
            sides.skip(1).for_each(|side| parts.join(first.face(), side.face()));
        }

        let mut volumes = vec![None; faces.len()];
        let mut sliver_area = 0.0;
        for face in 0..faces.len() {
            let root = parts.root(face);
            let at @ [a, b, c] = points.of_face(face);
            // Six times the signed volume of the tetrahedron from this face to one point of its connected part.
            let cone = doubled_area(at).dot(a - points.of_face(root)[0]);
            let area = doubled_area(at).length() / 2.0;
            // The bias outweighs rounding, so a two-sided sheet of no thickness never counts as a solid.
            *volumes[root].get_or_insert(0.0) += cone - 1e-9 * cone.abs();
            let longest_squared = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
            stats.area += area;
            sliver_area += if longest_squared > SLIVER_ASPECT * 2.0 * area { area } else { 0.0 };
        }
        stats.bodies = volumes.iter().flatten().count();
        stats.is_solid = is_closed && volumes.into_iter().flatten().all(|volume: f64| volume > 0.0);
        stats.has_slivers = sliver_area > stats.area / 3.0;
        stats
    }
}
