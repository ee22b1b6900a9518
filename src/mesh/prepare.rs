//! Prepares a shell for one way of displacing it: marks kept faces, splits UDIM tiles, evens out the triangles, chooses
//! UVs, and finds the seams.

use std::borrow::Cow;

use glam::Vec2;

use super::points::Points;
use super::uv::seams;
use super::{
    BaseMesh, FileTangent, Fineness, Kept, Margins, NO_SEAM, Projector, Shell, TileSource, Triangle, labels,
    vertices,
};

/// Everything besides the shell that a base mesh depends on.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Preparation {
    /// How finely to cut large and thin triangles. `None` keeps the file's own triangles.
    pub fineness: Option<Fineness>,
    /// The projection that makes the UVs. `None` keeps the file's own.
    pub projector: Option<Projector>,
    /// Whether the projected maps are laid only once, and not repeated.
    pub is_once: bool,
    /// The faces that each layer keeps.
    pub kept: Vec<Kept>,
    /// Whether to compute tangents. They are slow to compute, and only normal maps and vector maps need them.
    pub has_tangents: bool,
    /// Whether the displacement includes a vector map.
    pub has_vectors: bool,
    /// With UDIM maps, the original material and the tile of each new material. Otherwise empty.
    pub tiles: Vec<TileSource>,
}

impl Shell {
    pub fn prepare(&self, preparation: &Preparation) -> BaseMesh {
        let mut shell = Cow::Borrowed(self);
        if !preparation.kept.iter().all(Kept::is_none) {
            shell.to_mut().keep(&preparation.kept);
        }
        if !preparation.tiles.is_empty() {
            shell.to_mut().part_by_tile(&preparation.tiles);
        }
        if let Some(fineness) = preparation.fineness {
            shell.to_mut().even(fineness);
        }
        let of_corners = |face: usize| [0, 1, 2].map(|corner| shell.wedge(face, corner));
        let all = 0..shell.faces.len();
        let points = Points::new(
            shell.positions.clone(),
            all.clone().map(|face| of_corners(face).map(|wedge| wedge.point)).collect(),
            shell.offset,
        );
        let (layout, uvs): (_, Vec<[Vec2; 3]>) =
            match preparation.projector.map(|projector| shell.lay_out(projector, preparation.is_once)) {
                Some((layout, uvs)) => (Some(layout), uvs),
                None => (None, all.map(|face| of_corners(face).map(|wedge| wedge.uv)).collect()),
            };
        let (vertices, wedges, corners) = vertices::build(&shell, &points, &uvs);
        let color = |&wedge: &u32| shell.wedges[wedge as usize].color;
        // Cutting two faces that lie back to back into even triangles can give them points in the same places.
        let may_touch_itself = self.stats.has_touching_bodies || preparation.fineness.is_some();
        let labels = labels::of_points(&points, may_touch_itself);
        let label = |&wedge: &u32| labels.get(shell.wedges[wedge as usize].point as usize).copied();
        let uv_area: f64 = uvs.iter().map(|&[a, b, c]| f64::from((b - a).perp_dot(c - a).abs()) / 2.0).sum();
        let mut base = BaseMesh {
            uvs_fit_once: layout.is_none()
                && vertices.iter().all(|vertex| (vertex.uv() - 0.5).abs().max_element() <= 0.5001),
            length_of_uv_unit: if uv_area > 0.0 {
                (shell.stats.area / uv_area).sqrt()
            } else {
                2.0 * shell.bounds.radius
            },
            vertices,
            triangles: corners.into_iter().map(|corners| Triangle { corners, seam: NO_SEAM }).collect(),
            seams: Vec::new(),
            seam_band: 0.5,
            colors: if shell.stats.has_colors { wedges.iter().map(color).collect() } else { Vec::new() },
            labels: wedges.iter().map_while(label).collect(),
            margins: None,
            curved: shell.curved.clone(),
            owning_triangles: Vec::new(),
            layout,
            offset: shell.offset,
            bounds: shell.bounds,
            has_uvs: layout.is_some() || shell.stats.has_uvs,
            is_solid: shell.stats.is_solid,
            bodies: shell.stats.bodies,
        };
        if layout.is_some() || shell.stats.seam_edges > 0 || !preparation.tiles.is_empty() {
            seams::assign_owners(&mut base, &points, &shell.links);
        }
        base.margins = Margins::new(&shell, &points, &base, &wedges, &preparation.kept);
        if preparation.has_vectors || base.curved.is_some() {
            base.owning_triangles = seams::owning_triangles(&base, &points, &shell.links);
        }
        if (preparation.has_tangents || preparation.has_vectors) && !base.has_uv_patches() {
            // A file's tangents belong to its own UVs.
            let given = |vertex: usize| match layout {
                None => shell.wedges[wedges[vertex] as usize].tangent,
                Some(_) => FileTangent::NONE,
            };
            base.add_tangents(given);
        }
        base
    }
}
