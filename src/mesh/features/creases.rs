//! Finds a model's hard edges, and the smooth regions that they bound.
//!
//! The file's normals or smoothing groups decide where it has them. Otherwise the angle between the faces does, but by
//! default only on a model that looks like a CAD part, because the sharp edges of a scan or a coarse sculpt are not
//! meant as creases.

use glam::{DVec3, Vec3};

use crate::mesh::facets::Facet;
use crate::mesh::links::HalfEdge;
use crate::mesh::repair::Joined;
use crate::mesh::sets::DisjointSets;
use crate::mesh::{BY_ANGLE, FLAT};

/// The default crease angle.
const CREASE_DEGREES: f64 = 40.0;
/// An edge whose normals in the file differ by less than this is displaced as if it were smooth.
const GIVEN_DEGREES: f32 = 20.0;
/// Triangles within a quarter of a degree of each other are coplanar. That is more than a text file's rounding.
const COPLANAR_COSINE: f32 = 0.999_99;
/// A flat face's triangles lean from its mean normal by a smaller angle than this on average, which is about 6°.
const FLAT_COSINE: f64 = 0.995;

/// A model is a CAD part if at least this fraction of its sharp edges, by length, separate two different smooth
/// regions, and it also passes the test of [`BENT_SHARE`].
const BOUNDING_SHARE: f64 = 0.8;
/// A part has few smooth edges that bend noticeably, where a coarse sculpt has many. Their length must be under this
/// fraction of the sharp edges' length.
const BENT_SHARE: f64 = 0.3;
/// An edge bends noticeably from 20°.
const BENT_COSINE: f32 = 0.94;
/// A model is also a part if this fraction of its sharp edges, which is practically all, separate smooth regions.
const ALL_BUT_ROUNDING: f64 = 0.999;
/// A model is also a part if this fraction of its area is in flat faces. This catches parts whose sharp edges fade out
/// into fillets, and so bound no region.
const FLAT_SHARE: f64 = 0.4;
/// A flat face counts only if it has this fraction of the model's area. A smooth mesh's quads are flat too, but small.
const MIN_FLAT_FACE: f64 = 0.002;
/// A model without any sharp edge is a part that is rounded all over if one flat face has this fraction of its area. That is
/// far more than a quad of a coarse torus has.
const LARGE_FLAT_FACE: f32 = 0.05;

pub(in crate::mesh) struct Creases {
    /// Whether each half-edge is hard.
    pub is_hard: Vec<bool>,
    /// The number of the smooth region that holds each triangle.
    pub regions: Vec<u32>,
    /// Whether the model looks like a CAD part (smooth faces bounded by sharp edges) and not like a scan or a sculpt.
    pub is_part: bool,
    /// Whether it would be one, but that all its edges are rounded.
    pub is_rounded_part: bool,
    /// Whether the crease angle decided any edge.
    pub is_by_angle: bool,
    /// For each triangle, the total area of the flat face that holds it, or 0 if no neighbour is coplanar with it.
    /// Empty if the mesh has no hard edges.
    pub flat_areas: Vec<f32>,
}

#[derive(Clone, Copy, PartialEq)]
enum EdgeKind {
    Smooth,
    /// Hard according to the file's normals or smoothing groups.
    Hard,
    /// Bends by more than the crease angle, where the file says nothing.
    Sharp,
}

impl Creases {
    /// Takes the hard edges from the caller, one flag for each half-edge. Open edges are never hard, since they have
    /// only one side.
    pub fn given(joined: &Joined, mut is_hard: Vec<bool>) -> Self {
        (0..).zip(&mut is_hard).for_each(|(side, is_hard)| *is_hard &= !joined.links.is_open(HalfEdge(side)));
        let regions = regions(joined, |side| !is_hard[side.0 as usize]);
        Self {
            is_hard,
            regions,
            is_part: false,
            is_rounded_part: false,
            is_by_angle: false,
            flat_areas: Vec::new(),
        }
    }

    /// Classifies every edge. If the model has hard edges, the slivers in `facets` are also given their neighbours'
    /// normals.
    pub fn find(joined: &Joined, facets: &mut [Facet], crease_angle: Option<f64>) -> Self {
        let (mut kinds, is_by_angle) =
            classify_edges(joined, &normals(joined, facets), crease_angle.unwrap_or(CREASE_DEGREES));
        let count = facets.len();
        if kinds.iter().all(|kind| *kind == EdgeKind::Smooth) {
            let regions = regions(joined, |_| true);
            let area: f64 = facets.iter().map(|facet| f64::from(facet.area)).sum();
            return Self {
                is_hard: vec![false; 3 * count],
                regions,
                is_part: false,
                is_rounded_part: flat_areas(joined, facets)
                    .into_iter()
                    .any(|flat| flat > LARGE_FLAT_FACE * area as f32),
                is_by_angle,
                flat_areas: Vec::new(),
            };
        }
        let smooth_faces =
            |kinds: &[EdgeKind]| regions(joined, |side| kinds[side.0 as usize] == EdgeKind::Smooth);
        let mut regions = smooth_faces(&kinds);
        let mut flat_areas = flat_areas(joined, facets);
        let is_part = is_part(joined, facets, &kinds, &regions, &flat_areas);
        if !is_part && crease_angle.is_none() {
            kinds
                .iter_mut()
                .filter(|kind| **kind == EdgeKind::Sharp)
                .for_each(|kind| *kind = EdgeKind::Smooth);
            regions = smooth_faces(&kinds);
            flat_areas = Vec::new();
        } else {
            let normals = normals(joined, facets);
            facets.iter_mut().zip(normals).for_each(|(facet, normal)| facet.normal = normal);
        }
        let is_hard = kinds.iter().map(|kind| *kind != EdgeKind::Smooth).collect();
        Self { is_hard, regions, is_part, is_rounded_part: false, is_by_angle, flat_areas }
    }
}

/// The normal of each triangle. A sliver that has none takes that of its neighbour across its longest edge.
fn normals(Joined { points, links, .. }: &Joined, facets: &[Facet]) -> Vec<Vec3> {
    let beside = |&face: &usize| {
        let longest = (0..3)
            .map(|k| HalfEdge::new(face, k))
            .max_by(|a, b| points.length(*a).total_cmp(&points.length(*b)));
        links.twin(longest?).map(HalfEdge::face)
    };
    let normal = |face: usize| {
        if facets[face].normal != Vec3::ZERO {
            return facets[face].normal;
        }
        let chain = std::iter::successors(Some(face), beside).take(8);
        chain.map(|face| facets[face].normal).find(|normal| *normal != Vec3::ZERO).unwrap_or_default()
    };
    (0..facets.len()).map(normal).collect()
}

/// Returns the kind of each half-edge, and whether the crease angle decided any of them.
fn classify_edges(
    Joined { soup, points, links }: &Joined,
    normals: &[Vec3],
    crease_degrees: f64,
) -> (Vec<EdgeKind>, bool) {
    let crease = crease_degrees.to_radians().cos() as f32;
    let given = GIVEN_DEGREES.to_radians().cos();
    // If every face has a single normal, as in an STL, the normals say nothing about which edges are hard.
    let is_faceted = (0..soup.faces.len())
        .all(|face| (1..3).all(|k| soup.corner(face, k).normal == soup.corner(face, 0).normal));
    let mut kinds = vec![EdgeKind::Smooth; 3 * normals.len()];
    let mut is_by_angle = false;
    for first in links.edges() {
        let ends = points.ends(first);
        let given_normals = |side: HalfEdge| {
            let [a, b] = points.corners_at(side, ends).map(|corner| soup.corner(side.face(), corner).normal);
            a.zip(b)
        };
        let mut kind = EdgeKind::Smooth;
        for other in links.sides(first).skip(1) {
            let [own, theirs] = [first, other].map(|side| normals[side.face()]);
            let cosine = if own == Vec3::ZERO || theirs == Vec3::ZERO { 1.0 } else { own.dot(theirs) };
            let groups = [first, other].map(|side| soup.faces[side.face()].smoothing_group);
            // Whether the file marks this edge as hard, or `None` if the file does not say.
            let is_broken = match given_normals(first).zip(given_normals(other)) {
                Some(_) if is_faceted => None,
                Some(((a, b), (c, d))) => Some(a.dot(c) + b.dot(d) < 2.0 * given),
                None if groups[0] == groups[1] && matches!(groups[0], FLAT | BY_ANGLE) => None,
                None => Some(groups[0] != groups[1]),
            };
            is_by_angle |= is_broken.is_none();
            match is_broken {
                Some(true) if cosine < given => kind = EdgeKind::Hard,
                // An edge of exactly the crease angle is smooth, however it was rounded.
                None if cosine < crease - 1e-5 => kind = EdgeKind::Sharp,
                _ => {}
            }
        }
        links.sides(first).for_each(|side| kinds[side.0 as usize] = kind);
    }
    (kinds, is_by_angle)
}

/// Flood-fills across the edges for which `connects` is true, and returns the region number of each triangle.
fn regions(Joined { points, links, .. }: &Joined, connects: impl Fn(HalfEdge) -> bool) -> Vec<u32> {
    let mut sets = DisjointSets::new(points.faces.len());
    for first in links.edges().filter(|&side| connects(side)) {
        links.sides(first).skip(1).for_each(|other| sets.join(first.face(), other.face()));
    }
    sets.numbered().0
}

fn flat_areas(joined: &Joined, facets: &[Facet]) -> Vec<f32> {
    let normal = |side: HalfEdge| facets[side.face()].normal;
    let faces = regions(joined, |side| {
        joined.links.twin(side).is_some_and(|twin| normal(side).dot(normal(twin)) > COPLANAR_COSINE)
    });
    let mut sums = vec![(0, 0.0, DVec3::ZERO); facets.len()];
    for (&face, facet) in faces.iter().zip(facets) {
        let (count, area, across) = &mut sums[face as usize];
        *count += 1;
        *area += f64::from(facet.area);
        *across += (facet.area * facet.normal).as_dvec3();
    }
    // On a dense enough mesh, all neighbours seem coplanar, even where the surface is curved.
    let flat_area = |(count, area, across): (u32, f64, DVec3)| {
        if count > 1 && across.length() > FLAT_COSINE * area { area as f32 } else { 0.0 }
    };
    faces.iter().map(|&face| flat_area(sums[face as usize])).collect()
}

/// Guesses whether the model is a CAD part. The constants at the top of this file describe the three tests.
fn is_part(
    joined: &Joined,
    facets: &[Facet],
    kinds: &[EdgeKind],
    regions: &[u32],
    flat_areas: &[f32],
) -> bool {
    let Joined { points, links, .. } = joined;
    let (mut sharp, mut bounding, mut bent) = (0.0, 0.0, 0.0);
    for first in links.edges() {
        let mut others = links.sides(first).skip(1).map(HalfEdge::face);
        if kinds[first.0 as usize] != EdgeKind::Smooth {
            sharp += points.length(first);
            bounding +=
                points.length(first) * f64::from(others.any(|other| regions[other] != regions[first.face()]));
        } else if others
            .any(|other| (0.5..BENT_COSINE).contains(&facets[other].normal.dot(facets[first.face()].normal)))
        {
            bent += points.length(first);
        }
    }
    let area: f64 = facets.iter().map(|facet| f64::from(facet.area)).sum();
    let in_flat_faces =
        facets.iter().zip(flat_areas).filter(|(_, flat)| f64::from(**flat) > MIN_FLAT_FACE * area);
    let flat: f64 = in_flat_faces.map(|(facet, _)| f64::from(facet.area)).sum();
    let is_bounded = bounding > BOUNDING_SHARE * sharp && bent < BENT_SHARE * sharp;
    is_bounded || bounding > ALL_BUT_ROUNDING * sharp || flat > FLAT_SHARE * area
}
