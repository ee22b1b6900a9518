//! The base of a bake as polygons: taken from a model or a shape, simplified if it is dense, and written as an OBJ.

use std::io::{self, Write};

use foldhash::HashMap;
use glam::{DAffine3, DMat3, DVec3, Vec2, Vec3};
use meshopt::{SimplifyOptions, VertexDataAdapter};

use super::numbering::PointNumbering;
use crate::math::{doubled_area, enclosing_box};
use crate::mesh::{BaseMesh, Cage, Vertex};
use crate::surface::{Base, BaseSurface};

/// OpenSubdiv's sharpness for a crease that never rounds.
const INFINITELY_SHARP: f32 = 10.0;

#[derive(Clone, Copy, Default)]
pub(super) struct ModelCorner {
    pub point: u32,
    /// v is 0 at a map's top row.
    pub uv: Vec2,
    pub normal: Option<Vec3>,
}

#[derive(Default)]
pub(crate) struct BaseModel {
    pub(super) points: Vec<DVec3>,
    pub(super) faces: Vec<Vec<ModelCorner>>,
    creases: Vec<([u32; 2], f32)>,
    sharp_points: Vec<(u32, f32)>,
}

impl BaseModel {
    /// A mesh's own triangles, with their normals and UVs.
    pub fn of_mesh(mesh: &BaseMesh) -> Self {
        let mut numbering = PointNumbering::default();
        let corner = |(index, vertex): (usize, &Vertex)| {
            let point =
                numbering.number(mesh.offset + vertex.position.as_dvec3(), mesh.labels.get(index).copied());
            ModelCorner { point, uv: vertex.uv(), normal: Some(vertex.normal) }
        };
        let corners: Vec<_> = mesh.vertices.iter().enumerate().map(corner).collect();
        let face = |indices: [u32; 3]| indices.map(|index| corners[index as usize]).to_vec();
        let faces = mesh.triangles.iter().map(|triangle| face(triangle.corners)).collect();
        Self { points: numbering.points, faces, ..Self::default() }
    }

    /// A cage's polygons, with their UVs and creases.
    pub fn of_cage(cage: &Cage) -> Self {
        let corner = |(point, uv)| ModelCorner { point, uv, normal: None };
        let kept = cage.kept_corners.iter().map(|&point| (point, INFINITELY_SHARP));
        Self {
            points: cage.positions.clone(),
            faces: cage.vertices_and_uvs().map(|face| face.map(corner).collect()).collect(),
            creases: cage.creases.clone(),
            sharp_points: cage.sharp_vertices.iter().copied().chain(kept).collect(),
        }
    }

    /// A curved shape, with its triangles cut evenly into at most `most`, if it has fewer than that.
    pub fn of_shape(base: &Base, most: usize) -> Self {
        let triangles = base.mesh().triangles.len();
        let steps = (most / triangles).isqrt().max(1);
        let mut numbering = PointNumbering::default();
        let mut faces = Vec::new();
        for (triangle, cell) in
            (0..triangles).flat_map(|triangle| (0..steps * steps).map(move |cell| (triangle, cell)))
        {
            let [i, j] = [cell / steps, cell % steps];
            let [k, l] = [steps - i, steps - j];
            let places = if i + j < steps {
                [[i, j], [i + 1, j], [i, j + 1]]
            } else {
                [[k, l], [k - 1, l], [k, l - 1]]
            };
            faces.push(Vec::from(places.map(|[i, j]| {
                let weights = DVec3::new((steps - i - j) as f64, i as f64, j as f64) / steps as f64;
                // Rounding to `f32` hides the last bits in which two triangles' shared points may differ.
                let point =
                    numbering.number(base.surface_point(triangle, weights).position.as_vec3().into(), None);
                ModelCorner { point, ..ModelCorner::default() }
            })));
        }
        Self { points: numbering.points, faces, ..Self::default() }.smoothed()
    }

    pub fn placed(mut self, world_from_file: DAffine3) -> Self {
        let for_normals = world_from_file.matrix3.inverse().transpose().as_mat3();
        self.points.iter_mut().for_each(|point| *point = world_from_file.transform_point3(*point));
        for normal in self.faces.iter_mut().flatten().filter_map(|corner| corner.normal.as_mut()) {
            *normal = (for_normals * *normal).normalize_or(Vec3::Y);
        }
        self
    }

    pub fn triangle_count(&self) -> usize {
        self.faces.iter().map(|face| face.len() - 2).sum()
    }

    /// The lowest and the highest UV.
    pub fn uv_bounds(&self) -> [Vec2; 2] {
        let uvs = self.faces.iter().flatten().map(|corner| corner.uv.as_dvec2().extend(0.0));
        enclosing_box(uvs).map(|corner| corner.truncate().as_vec2())
    }

    /// Each face as a fan of triangles, with the face's index and the numbers of the corners in it.
    pub(super) fn fans(&self) -> impl Iterator<Item = (usize, [usize; 3])> {
        let fan = |(index, face): (usize, &Vec<ModelCorner>)| {
            (2..face.len()).map(move |last| (index, [0, last - 1, last]))
        };
        self.faces.iter().enumerate().flat_map(fan)
    }

    pub(super) fn triangles(&self) -> Vec<[u32; 3]> {
        self.fans().map(|(face, corners)| corners.map(|corner| self.faces[face][corner].point)).collect()
    }

    /// A smooth mesh of about `most` triangles or fewer, without UVs.
    pub fn simplified(&self, most: usize) -> Self {
        let (points, triangles) = simplified(&self.points, &self.triangles(), most);
        let face =
            |points: &[u32; 3]| points.map(|point| ModelCorner { point, ..ModelCorner::default() }).to_vec();
        Self { points, faces: triangles.iter().map(face).collect(), ..Self::default() }.smoothed()
    }

    /// Gives each point one normal. It is the direction along which Relievo will displace it, so that other programs, which
    /// follow the file's normals, agree.
    fn smoothed(mut self) -> Self {
        let normals = point_normals(&self.points, &self.triangles());
        self.faces
            .iter_mut()
            .flatten()
            .for_each(|corner| corner.normal = Some(normals[corner.point as usize].as_vec3()));
        self
    }

    /// `file_from_world` turns the model back to the axes of the user's files.
    pub fn write_obj(&self, file: &mut impl Write, file_from_world: DMat3) -> io::Result<()> {
        for point in &self.points {
            let [x, y, z] = (file_from_world * *point).to_array();
            writeln!(file, "v {x} {y} {z}")?;
        }
        let mut known = HashMap::default();
        for face in &self.faces {
            let mut line = String::from("f");
            for &ModelCorner { point, uv, normal } in face {
                let key = (
                    point,
                    uv.to_array().map(f32::to_bits),
                    normal.map(|normal| normal.to_array().map(f32::to_bits)),
                );
                let next = known.len() + 1;
                let number = *known.entry(key).or_insert(next);
                if number == next {
                    writeln!(file, "vt {} {}", uv.x, 1.0 - uv.y)?;
                    if let Some(Vec3 { x, y, z }) = normal.map(|normal| file_from_world.as_mat3() * normal) {
                        writeln!(file, "vn {x} {y} {z}")?;
                    }
                }
                line += &format!(" {}/{number}", point + 1);
                line.extend(normal.map(|_| format!("/{number}")));
            }
            writeln!(file, "{line}")?;
        }
        for ([a, b], sharpness) in &self.creases {
            writeln!(file, "t crease 2/1/0 {a} {b} {sharpness}")?;
        }
        self.sharp_points
            .iter()
            .try_for_each(|(point, sharpness)| writeln!(file, "t corner 1/1/0 {point} {sharpness}"))
    }
}

/// The mean of the normals of the triangles at each point, weighted by their angles there.
pub(super) fn point_normals(points: &[DVec3], triangles: &[[u32; 3]]) -> Vec<DVec3> {
    let mut normals = vec![DVec3::ZERO; points.len()];
    for triangle in triangles {
        let corners = triangle.map(|point| points[point as usize]);
        let Some(normal) = doubled_area(corners).try_normalize() else { continue };
        for k in 0..3 {
            let [next, last] = [1, 2].map(|step| corners[(k + step) % 3] - corners[k]);
            normals[triangle[k] as usize] += normal * next.angle_between(last);
        }
    }
    normals.into_iter().map(|normal| normal.normalize_or(DVec3::Y)).collect()
}

/// Collapses edges down to about `most` triangles of even shapes, whose normals then turn steadily from one to the next.
/// Only the points that are still used are returned.
pub(super) fn simplified(
    points: &[DVec3],
    triangles: &[[u32; 3]],
    most: usize,
) -> (Vec<DVec3>, Vec<[u32; 3]>) {
    let near_origin: Vec<Vec3> = points.iter().map(|point| (point - points[0]).as_vec3()).collect();
    let adapter = VertexDataAdapter::new(bytemuck::cast_slice(&near_origin), size_of::<Vec3>(), 0)
        .expect("the stride fits");
    let indices = meshopt::simplify(
        triangles.as_flattened(),
        &adapter,
        3 * most.min(triangles.len()),
        1.0,
        SimplifyOptions::Regularize,
        None,
    );
    // Where a thin part has collapsed, two triangles lie back to back. Taking both away leaves the rest closed.
    let sorted = |mut triangle: [u32; 3]| {
        triangle.sort_unstable();
        triangle
    };
    let mut copies = HashMap::<_, u32>::default();
    indices.as_chunks().0.iter().for_each(|&triangle| *copies.entry(sorted(triangle)).or_default() += 1);
    let mut kept = Vec::new();
    let mut numbers = vec![None; points.len()];
    let mut number = |point: u32| {
        *numbers[point as usize].get_or_insert_with(|| {
            kept.push(points[point as usize]);
            kept.len() as u32 - 1
        })
    };
    let single = indices.as_chunks().0.iter().filter(|&&triangle| copies[&sorted(triangle)] != 2);
    let triangles = single.map(|triangle| triangle.map(&mut number)).collect();
    (kept, triangles)
}
