//! The built-in base surfaces.

use glam::{DVec3, Vec3, vec3};

use super::base::{Ball, Base, Form, NO_SEAM, Triangle, Vertex};

pub(crate) fn icosahedron() -> Base {
    // Three golden rectangles, each at right angles to the others.
    let golden = (1.0 + 5f32.sqrt()) / 2.0;
    let rectangle = [(-1.0, golden), (1.0, golden), (-1.0, -golden), (1.0, -golden)];
    let points: Vec<Vec3> =
        rectangle.iter().flat_map(|&(a, b)| [vec3(a, b, 0.0), vec3(0.0, a, b), vec3(b, 0.0, a)]).collect();
    let adjacent = |a: u32, b: u32| points[a as usize].distance(points[b as usize]) < 2.1;
    let triples = (0..12).flat_map(|a| (a + 1..12).flat_map(move |b| (b + 1..12).map(move |c| [a, b, c])));
    let faces = triples.filter(|&[a, b, c]| adjacent(a, b) && adjacent(b, c) && adjacent(c, a)).collect();
    sphere(&points, faces)
}

/// A cube whose faces are cut into cells of equal angle, two triangles each.
pub(crate) fn quad_sphere() -> Base {
    const CELLS: i32 = 4;
    let mut lattice: Vec<[i32; 3]> = Vec::new();
    let mut index_of = |point: [i32; 3]| {
        lattice.iter().position(|known| *known == point).unwrap_or_else(|| {
            lattice.push(point);
            lattice.len() - 1
        }) as u32
    };
    let mut faces = Vec::new();
    for (axis, side, cell) in (0..6 * CELLS * CELLS).map(|n| (n % 3, n / 3 % 2 * CELLS, n / 6)) {
        let (row, column) = (cell / CELLS, cell % CELLS);
        let mut quad = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(down, across)| {
            let mut point = [side, row + down, column + across];
            point.rotate_right(axis as usize);
            index_of(point)
        });
        // Cells lean toward the cube's corners, where the other diagonal is the shorter.
        if (row < CELLS / 2) == (column < CELLS / 2) {
            quad.rotate_left(1);
        }
        faces.extend([[quad[0], quad[1], quad[2]], [quad[0], quad[2], quad[3]]]);
    }
    let warp = |step: i32| ((step as f32 / CELLS as f32 - 0.5) * std::f32::consts::FRAC_PI_2).tan();
    sphere(&lattice.iter().map(|point| Vec3::from(point.map(warp))).collect::<Vec<_>>(), faces)
}

/// A rectangle whose longer side spans −1..1. `aspect` is its width over its depth.
pub(crate) fn plane(aspect: f32) -> Base {
    let half = vec3(aspect.min(1.0), 0.0, aspect.recip().min(1.0));
    let corner = |(u, v): (f32, f32)| Vertex {
        position: half * vec3(2.0 * u - 1.0, 0.0, 2.0 * v - 1.0),
        u,
        direction: Vec3::Y,
        v,
        normal: Vec3::Y,
        density: 0.5 / (half.x * half.z).sqrt(),
        tangent: Vec3::X,
        signed_material: 1.0,
    };
    let vertices = [(0.0, 0.0), (0.0, 1.0), (1.0, 1.0), (1.0, 0.0)].map(corner).to_vec();
    shape(Form::Plane, vertices, vec![[0, 1, 2], [0, 2, 3]], half.length().into())
}

fn sphere(points: &[Vec3], mut faces: Vec<[u32; 3]>) -> Base {
    for face in &mut faces {
        let [a, b, c] = face.map(|index| points[index as usize]);
        if a.dot(b.cross(c)) < 0.0 {
            face.reverse();
        }
    }
    let vertex = |point: &Vec3| {
        let unit = point.normalize();
        Vertex { position: unit, direction: unit, normal: unit, signed_material: 1.0, ..Vertex::default() }
    };
    shape(Form::Sphere, points.iter().map(vertex).collect(), faces, 1.0)
}

fn shape(form: Form, vertices: Vec<Vertex>, faces: Vec<[u32; 3]>, radius: f64) -> Base {
    Base {
        form,
        vertices,
        triangles: faces.into_iter().map(|corners| Triangle { corners, seam: NO_SEAM }).collect(),
        seams: Vec::new(),
        seam_band: 0.5,
        offset: DVec3::ZERO,
        bounds: Ball { centre: DVec3::ZERO, radius },
        has_uvs: form == Form::Plane,
        uvs_fit_once: true,
        is_solid: form == Form::Sphere,
    }
}
