//! Each point's direction and density, and one vertex for each UV, normal and material that meets there.

use glam::{DVec3, Vec2, Vec3, dvec2};
use rayon::prelude::*;

use super::Vertex;
use super::points::Points;
use super::{FLAT, Soup, doubled_area};

struct Facet {
    /// Zero if the face is too thin to have one.
    normal: Vec3,
    angles: [f32; 3],
    uvs: [Vec2; 3],
    area: f32,
    uv_area: f32,
}

/// A face's corner at the point in hand.
#[derive(Clone, Copy)]
struct Wedge {
    face: usize,
    corner: usize,
    normal: Vec3,
}

/// The vertices, and those of each face. A point's vertices are consecutive.
pub(super) fn build(soup: &Soup, points: &Points, has_uvs: bool) -> (Vec<Vertex>, Vec<[u32; 3]>) {
    let facets: Vec<Facet> =
        (0..soup.faces.len()).into_par_iter().map(|face| Facet::new(soup, points, face, has_uvs)).collect();
    let (mut vertices, mut faces) = (Vec::with_capacity(points.count()), vec![[0; 3]; facets.len()]);
    let mut wedges = Vec::new();
    for (point, &position) in points.positions.iter().enumerate() {
        wedges.clear();
        wedges.extend(points.ring(point).map(|(face, corner)| Wedge { face, corner, normal: Vec3::ZERO }));
        let direction = mean_normal(&wedges, &facets).unwrap_or(Vec3::Y);
        let density = density(&wedges, &facets);
        assign_normals(&mut wedges, soup, &facets, direction);

        let key = |wedge: &Wedge| {
            let uv = facets[wedge.face].uvs[wedge.corner].to_array().map(f32::to_bits);
            (soup.faces[wedge.face].material, uv, wedge.normal.to_array().map(f32::to_bits))
        };
        wedges.sort_unstable_by_key(key);
        for alike in wedges.chunk_by(|a, b| key(a) == key(b)) {
            alike.iter().for_each(|wedge| faces[wedge.face][wedge.corner] = vertices.len() as u32);
            let Wedge { face, corner, normal } = alike[0];
            let [u, v] = facets[face].uvs[corner].to_array();
            let signed_material = (soup.faces[face].material + 1) as f32;
            let tangent = Vec3::ZERO;
            vertices.push(Vertex { position, u, direction, v, normal, density, tangent, signed_material });
        }
    }
    (vertices, faces)
}

impl Facet {
    fn new(soup: &Soup, points: &Points, face: usize, has_uvs: bool) -> Self {
        let at = points.of_face(face);
        let across = doubled_area(at);
        let doubled = across.length();
        let edges = [at[1] - at[0], at[2] - at[1], at[0] - at[2]];
        // A sliver no wider than the rounding of its corners points anywhere, with an angle of 180°.
        let longest = edges.map(DVec3::length_squared).into_iter().fold(0.0, f64::max).sqrt();
        let rounding = f64::from(f32::EPSILON) * at[0].abs().max(at[1].abs()).max(at[2].abs()).max_element();
        let normal = if doubled > longest * rounding { (across / doubled).as_vec3() } else { Vec3::ZERO };
        let uvs = [0, 1, 2].map(|k| match soup.corners[soup.faces[face].corners[k] as usize].uv {
            _ if !has_uvs => Vec2::ZERO,
            Some(uv) => uv + 0.0,
            None => box_uv((at[k] - points.bounds.centre) / points.size.max_element(), across),
        });
        Self {
            normal,
            angles: [0, 1, 2].map(|k| (doubled as f32).atan2(-edges[k].dot(edges[(k + 2) % 3]) as f32)),
            uvs,
            area: (doubled / 2.0) as f32,
            uv_area: (uvs[1] - uvs[0]).perp_dot(uvs[2] - uvs[0]).abs() / 2.0,
        }
    }
}

/// Where a point of the unit box lies in the view along the axis that is nearest to `facing`.
fn box_uv(point: DVec3, facing: DVec3) -> Vec2 {
    let axis = facing.abs().max_position();
    let side = facing[axis].signum();
    let views =
        [dvec2(-side * point.z, -point.y), dvec2(point.x, side * point.z), dvec2(side * point.x, -point.y)];
    (views[axis] + 0.5).as_vec2()
}

/// Weighted by angle, so that it does not depend on how polygons were cut into triangles.
fn mean_normal(wedges: &[Wedge], facets: &[Facet]) -> Option<Vec3> {
    let parts =
        wedges.iter().map(|wedge| (facets[wedge.face].normal, facets[wedge.face].angles[wedge.corner]));
    let (sum, total) = parts.clone().fold((DVec3::ZERO, 0.0), |(sum, total), (normal, angle)| {
        (sum + (normal * angle).as_dvec3(), total + f64::from(angle))
    });
    if sum.length() > 1e-4 * total {
        return Some(sum.normalize().as_vec3() + 0.0);
    }
    // Faces that lie back to back cancel.
    parts.map(|(normal, _)| normal + 0.0).find(|normal| *normal != Vec3::ZERO)
}

fn density(wedges: &[Wedge], facets: &[Facet]) -> f32 {
    let round = wedges.iter().map(|wedge| &facets[wedge.face]).filter(|facet| facet.normal != Vec3::ZERO);
    let areas: glam::DVec2 = round.map(|facet| dvec2(facet.uv_area.into(), facet.area.into())).sum();
    if areas.y > 0.0 { (areas.x / areas.y).sqrt() as f32 } else { 0.0 }
}

fn assign_normals(wedges: &mut [Wedge], soup: &Soup, facets: &[Facet], direction: Vec3) {
    let group = |wedge: &Wedge| soup.faces[wedge.face].smoothing_group;
    wedges.sort_unstable_by_key(|wedge| (group(wedge), wedge.face));
    for smooth in wedges.chunk_by_mut(|a, b| group(a) == group(b) && group(a) != FLAT) {
        let shared = mean_normal(smooth, facets).unwrap_or(direction);
        for wedge in smooth {
            let given = soup.corners[soup.faces[wedge.face].corners[wedge.corner] as usize].normal;
            wedge.normal = given.unwrap_or(shared) + 0.0;
        }
    }
}
