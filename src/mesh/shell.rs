//! The shell: a model that has been welded and repaired, and whose hard edges are known. It does not depend on the
//! displacement, so it is built once for each model.

use std::sync::{Arc, OnceLock};

use glam::{DVec3, Vec3};

use super::facets::Facet;
use super::features::creases::Creases;
use super::features::holes::Holes;
use super::links::{HalfEdge, Links};
use super::points::Points;
use super::repair::{Joined, United};
use super::uv::part_axis::PartAxis;
use super::wedges::{self, Wedge};
use super::{Curved, Mended, ShellStats, Soup};
use crate::math::Ball;

/// The default weld tolerance, as a fraction of the model's longest side. It covers a few roundings of an `f32`, or of
/// a coordinate printed with six digits.
const WELD_SHARE: f64 = 4e-6;

/// The user's options for turning a soup into a shell.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Joining {
    /// Corners closer than this are welded. `None` chooses a tolerance from the model's size, and 0 turns repair off.
    pub weld: Option<f64>,
    /// The model's longest side in the units of `weld`, if the model is to be rescaled.
    pub size: Option<f64>,
    /// Edges that bend by more than this many degrees are hard. `None` decides from the model.
    pub crease_angle: Option<f64>,
    /// If true, no triangle is cut or removed: T-junctions, faces in contact and coincident copies all stay.
    pub keeps_triangles: bool,
}

/// Why a soup cannot be made into a shell.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Unusable {
    #[error("none of its faces has three distinct, finite corners")]
    Empty,
    #[error("the model is {0:e} units across, and must be between 1e-12 and 1e12; scale it before export")]
    Size(f64),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct ShellFace {
    pub wedges: [u32; 3],
    /// The number of the smooth region that holds this triangle. Hard edges bound the regions.
    pub region: u32,
    /// Whether the edge opposite each corner is hard.
    pub is_hard: [bool; 3],
    /// A bit for each layer that leaves this triangle undisplaced.
    pub kept_by: u8,
    /// Whether all layers do.
    pub is_kept: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Shell {
    pub(super) positions: Vec<Vec3>,
    pub(super) wedges: Vec<Wedge>,
    pub(super) faces: Vec<ShellFace>,
    pub(super) links: Links,
    /// The position of the shell's origin in the soup's coordinates.
    pub offset: DVec3,
    pub bounds: Ball,
    pub stats: ShellStats,
    /// With subdivision, the smooth surface that the triangles approximate.
    pub(super) curved: Option<Arc<Curved>>,
    /// These two are found when they are first asked for, which is before any triangle is cut.
    pub(super) holes: OnceLock<Holes>,
    pub(super) part_axis: OnceLock<Option<PartAxis>>,
}

impl Shell {
    /// Welds and repairs a soup. Materials are renumbered, so this also returns the soup's number for each of the
    /// shell's materials.
    ///
    /// Every position that a face uses must be finite. A face with two corners at one point is dropped, which leaves no
    /// hole because its neighbours already meet.
    pub fn new(soup: Soup, joining: Joining) -> Result<(Self, Vec<u32>), Unusable> {
        let joined = Joined::new(soup)?;
        let longest = joined.points.size.max_element();
        let tolerance = match joining.weld {
            Some(weld) => joining.size.map_or(weld, |size| weld * longest / size),
            None => {
                // Coordinates far from the origin were rounded more coarsely, so the tolerance grows, up to 8 times.
                let furthest = (joined.points.bounds.centre + joined.points.offset).abs().max_element();
                WELD_SHARE * longest.max((furthest / 16.0).min(8.0 * longest))
            }
        };
        let (joined, mut mended) =
            if tolerance > 0.0 { joined.mended(tolerance, joining)? } else { (joined, Mended::default()) };
        let may_cut = tolerance > 0.0 && !joining.keeps_triangles;
        let (joined, united) =
            if may_cut { joined.united(tolerance, &mut mended)? } else { (joined, United::default()) };
        let (mut joined, has_touching_bodies) = joined.separated(may_cut)?;
        let materials = joined.soup.renumber_materials();
        let mut facets = Facet::all(&joined.points);
        let creases = Creases::find(&joined, &mut facets, joining.crease_angle);
        let mut shell = Self::of_joined(joined, &facets, &creases);
        shell.stats = ShellStats { mended, united, has_touching_bodies, ..shell.stats };
        Ok((shell, materials))
    }

    /// Builds the wedges and statistics of a mesh whose connectivity and hard edges are settled.
    pub(super) fn of_joined(joined: Joined, facets: &[Facet], creases: &Creases) -> Self {
        let corners = || joined.soup.used_corners();
        // Some exporters give every corner one dummy UV.
        let first_uv = corners().find_map(|corner| corner.uv);
        let has_uvs = corners().any(|corner| corner.uv.is_some() && corner.uv != first_uv);

        let (wedges, faces) = wedges::build(&joined, facets, creases, has_uvs);
        let stats = ShellStats {
            has_uvs,
            has_normals: corners().any(|corner| corner.normal.is_some()),
            has_colors: corners().any(|corner| corner.rgba() != [u8::MAX; 4]),
            ..ShellStats::new(&joined, creases, &wedges, &faces)
        };
        let face = |(index, wedges): (usize, [u32; 3])| ShellFace {
            wedges,
            region: creases.regions[index],
            is_hard: creases.is_hard.as_chunks().0[index],
            kept_by: 0,
            is_kept: false,
        };
        let faces = faces.into_iter().enumerate().map(face).collect();
        let Joined { points, links, .. } = joined;
        let Points { positions, offset, bounds, .. } = points;
        let (holes, part_axis) = Default::default();
        Self { positions, wedges, faces, links, offset, bounds, stats, curved: None, holes, part_axis }
    }

    /// The number of triangles.
    pub fn len(&self) -> usize {
        self.faces.len()
    }

    pub(super) fn wedge(&self, face: usize, corner: usize) -> &Wedge {
        &self.wedges[self.faces[face].wedges[corner] as usize]
    }

    pub(super) fn at(&self, face: usize, corner: usize) -> DVec3 {
        self.positions[self.wedge(face, corner).point as usize].as_dvec3()
    }

    pub fn of_face(&self, face: usize) -> [DVec3; 3] {
        [0, 1, 2].map(|corner| self.at(face, corner))
    }

    /// The points at the start and the end of a half-edge.
    pub(super) fn ends(&self, side: HalfEdge) -> [u32; 2] {
        side.corners().map(|corner| self.wedge(side.face(), corner).point)
    }

    pub(super) fn is_hard(&self, side: HalfEdge) -> bool {
        self.faces[side.face()].is_hard[side.opposite()]
    }

    /// Whether some layer displaces the face on one side of this edge, and keeps that on the other.
    pub(super) fn parts_layers(&self, side: HalfEdge) -> bool {
        self.links
            .sides(side)
            .any(|other| self.faces[other.face()].kept_by != self.faces[side.face()].kept_by)
    }

    /// Whether this edge lies between a kept face and a displaced one.
    pub(super) fn borders_kept(&self, side: HalfEdge) -> bool {
        self.links
            .sides(side)
            .any(|other| self.faces[other.face()].is_kept != self.faces[side.face()].is_kept)
    }
}
