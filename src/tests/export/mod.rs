//! Tests of exported meshes. This file tests the formats, and the submodules test the error, the triangle count and the
//! defects.

mod bound;
mod breaklines;
mod budget;
mod colors;
mod contacts;
mod economy;
mod faces;
mod growth;
mod layers;
mod manifold;
mod printing;
mod tears;

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;

use glam::{DVec3, Vec3};
use ply_rs_bw::ply::{DefaultElement, Property};

use crate::settings::Up;
use crate::testing::{Files, Solid, settings, volume};
use crate::{Error, Mesh, MeshSummary, Scene};

type Triangles = Vec<[Vec3; 3]>;

fn indexed(points: &[Vec3], indices: impl IntoIterator<Item = u32>) -> Triangles {
    indices.into_iter().map(|index| points[index as usize]).collect::<Vec<_>>().as_chunks().0.to_vec()
}

fn mesh(line: &str) -> Mesh {
    let settings = settings(line);
    Mesh::new(&Scene::load(&settings).unwrap(), &settings).unwrap()
}

fn triangles_of(mesh: &Mesh) -> Triangles {
    indexed(bytemuck::cast_slice(&mesh.positions), mesh.triangles.as_flattened().iter().copied())
}

/// Exports a 3MF, and returns the summary and the XML of its model.
fn export_3mf(line: &str, path: &str) -> (MeshSummary, String) {
    let settings = settings(line);
    let mut model = String::new();
    let summary = Mesh::export(&Scene::load(&settings).unwrap(), &settings, path).unwrap();
    let mut archive = zip::ZipArchive::new(std::fs::File::open(path).unwrap()).unwrap();
    archive.by_name("3D/3dmodel.model").unwrap().read_to_string(&mut model).unwrap();
    (summary, model)
}

fn warns(summary: &MeshSummary, text: &str) -> bool {
    summary.warnings.iter().any(|warning| warning.to_string().contains(text))
}

/// A block with its lowest corner at a point.
fn block(low: DVec3, size: DVec3) -> Solid {
    Solid::cuboid(size).moved(|point| point + 0.5 * size + low)
}

/// A map of pyramids, two along each side.
fn knurl(files: &Files) -> String {
    let ridge = |at: f64| 2.0 * ((2.0 * at).fract() - 0.5).abs();
    files.heights("knurl.png", 64, |u, v| ridge(u + v).min(ridge(1.0 + u - v)))
}

/// The settings for a plane with flat-topped ribs. The ribs repeat the given number of times along u and v, and each
/// wall takes up the fraction `wall` of a period.
fn ribs(files: &Files, [along_u, along_v]: [f64; 2], wall: f64) -> String {
    let height = |u: f64, v: f64| {
        (0.5 + (((along_u * u + along_v * v).fract() - 0.5).abs() - 0.25) / wall).clamp(0.0, 1.0)
    };
    let map = files.heights("ribs.png", 256, height);
    format!("shape=plane height={map} amount=0.06 tile=2 max-error=0.003")
}

/// Reads an exported file with an independent crate's reader.
fn read(path: &str) -> Triangles {
    let mut file = File::open(path).unwrap();
    match &path[path.len() - 3..] {
        "stl" => stl_io::create_stl_reader(&mut file)
            .unwrap()
            .map(|face| face.unwrap().vertices.map(|corner| corner.0.into()))
            .collect(),
        "ply" => {
            let payload =
                ply_rs_bw::parser::Parser::<DefaultElement>::new().read_ply(&mut file).unwrap().payload;
            let number = |property: &Property| {
                if let Property::Float(number) = property { *number } else { panic!("{property:?}") }
            };
            let points: Vec<Vec3> = payload["vertex"]
                .iter()
                .map(|vertex| ["x", "y", "z"].map(|axis| number(&vertex[axis])).into())
                .collect();
            let corners = |face: &DefaultElement| {
                if let Property::ListUInt(list) = &face["vertex_indices"] {
                    list.clone()
                } else {
                    panic!("{face:?}")
                }
            };
            indexed(&points, payload["face"].iter().flat_map(corners))
        }
        "obj" => {
            let (models, materials) = tobj::load_obj(path, &tobj::LoadOptions::default()).unwrap();
            assert!(!materials.unwrap().is_empty());
            let triangles = |model: tobj::Model| {
                let points: Vec<Vec3> =
                    model.mesh.positions.chunks(3).map(|point| DVec3::from_slice(point).as_vec3()).collect();
                indexed(&points, model.mesh.indices)
            };
            models.into_iter().flat_map(triangles).collect()
        }
        _ => {
            let document = gltf::Gltf::from_reader(file).unwrap();
            let triangles = |primitive: gltf::Primitive| {
                let reader = primitive.reader(|_| document.blob.as_deref());
                assert!(reader.read_normals().unwrap().all(|normal| Vec3::from(normal).is_normalized()));
                indexed(
                    &reader.read_positions().unwrap().map(Vec3::from).collect::<Vec<_>>(),
                    reader.read_indices().unwrap().into_u32(),
                )
            };
            document.meshes().flat_map(|mesh| mesh.primitives()).flat_map(triangles).collect()
        }
    }
}

/// Asserts that the mesh is closed and manifold, faces outward, has the topology of a sphere, and has no triangle of
/// zero area.
fn assert_is_a_ball(triangles: &Triangles, label: &str) {
    let bits = |point: Vec3| point.to_array().map(f32::to_bits);
    let sides = |&[a, b, c]: &[Vec3; 3]| [[a, b], [b, c], [c, a]].map(|side| side.map(bits));
    let edges: HashSet<_> = triangles.iter().flat_map(sides).collect();
    assert_eq!(edges.len(), 3 * triangles.len(), "{label} is not manifold");
    assert!(edges.iter().all(|&[a, b]| edges.contains(&[b, a])), "{label} is open");
    let points: HashSet<_> = edges.iter().map(|edge| edge[0]).collect();
    assert_eq!(points.len() + triangles.len(), 2 + edges.len() / 2, "{label}");
    assert!(
        triangles.iter().all(|&[a, b, c]| (b - a).as_dvec3().cross((c - a).as_dvec3()) != DVec3::ZERO),
        "{label}"
    );
    assert!(volume(triangles) > 0.0, "{label}");
}

fn assert_exports_a_ball(files: &Files, line: &str) {
    let settings = settings(line);
    let scene = Scene::load(&settings).unwrap();
    let mut written = ["stl", "ply", "obj", "glb"].map(|format| {
        let path = files.path(&format!("out put.{format}"));
        let summary = Mesh::export(&scene, &settings, &path).unwrap();
        let triangles = read(&path);
        assert_eq!(
            (summary.triangles, summary.open_edges),
            (triangles.len() as u64, 0),
            "{line} as {format}"
        );
        assert_eq!(summary.bytes, std::fs::metadata(&path).unwrap().len());
        triangles
    });
    assert_is_a_ball(&written[0], line);
    let z_up = |[x, y, z]: [f32; 3]| if settings.up == Up::Z { [x, -z, y] } else { [x, y, z] };
    written[3].as_flattened_mut().iter_mut().for_each(|corner| *corner = z_up(corner.to_array()).into());
    for triangles in &mut written {
        triangles.sort_by_key(|corners| corners.map(|corner| (corner + 0.0).to_array().map(f32::to_bits)));
    }
    assert!(written.iter().all(|triangles| *triangles == written[0]), "{line}: the formats differ");
}

fn rough_map(files: &Files) -> String {
    files.heights("rough.png", 96, |u, v| 0.4 * u + 0.3 * (1.0 + (90.0 * u * v).sin()) * f64::from(v > 0.3))
}

#[test]
fn every_format_holds_the_same_closed_mesh() {
    let files = Files::new();
    let map = rough_map(&files);
    let cube = files.cube();
    files.text("cube.mtl", "newmtl a\nKd 1 0 0\nnewmtl b\nmap_Kd rough.png\n");
    for surface in [
        "amount=0.2 up=y".into(),
        format!("mesh={cube} height={map} amount=0.1"),
        format!("shape=plane height={map} solid=0.1 up=z scale=2,3,4"),
    ] {
        for detail in ["level=6 subdivide=1", "max-error=0.03", "lod=distance detail=20"] {
            assert_exports_a_ball(&files, &format!("{surface} {detail}"));
        }
    }
}

#[test]
fn a_mesh_shares_its_vertices_and_has_true_normals_and_unbroken_uvs() {
    let mesh =
        Mesh::new(&Scene::empty(), &settings("displace=none subdivide=2 level=4 shape=quad-sphere")).unwrap();
    assert!(mesh.positions.len() < mesh.triangles.len() * 52 / 100);
    assert!(
        mesh.positions
            .iter()
            .zip(&mesh.normals)
            .all(|(&position, &normal)| Vec3::from(position).distance(normal.into()) < 1e-3)
    );
    let width = |corners: &[u32; 3]| {
        corners
            .iter()
            .map(|&index| (mesh.uvs[index as usize][0] - mesh.uvs[corners[0] as usize][0]).abs())
            .fold(0.0, f32::max)
    };
    assert!(mesh.triangles.iter().all(|corners| width(corners) <= 0.26));
}

#[test]
fn a_far_model_is_recentred_and_a_fold_is_counted() {
    let files = Files::new();
    let far = files.text("far.obj", "v 5400000.25 0 7\nv 5400000.25 0 8\nv 5400001.25 0 7\nf 1 2 3\n");
    let mesh = Mesh::new(&Scene::empty(), &settings(&format!("mesh={far} displace=none level=1"))).unwrap();
    let restored = |&position: &[f32; 3]| Vec3::from(position).as_dvec3() + DVec3::from(mesh.summary.offset);
    assert!(mesh.positions.iter().map(restored).any(|point| point == DVec3::new(5_400_001.25, 0.0, 7.0)));
    assert_eq!((mesh.summary.open_edges, mesh.summary.folded_triangles), (3, 0));
    let valley = files
        .text("valley.obj", "v -1 1 0\nv -1 1 1\nv 0 0 0\nv 0 0 1\nv 1 1 0\nv 1 1 1\nf 1 2 4 3\nf 3 4 6 5\n");
    let folded = Mesh::new(
        &Scene::empty(),
        &settings(&format!("mesh={valley} amount=3 midlevel=-1 noise-frequency=0.01 level=8")),
    )
    .unwrap();
    assert!(folded.summary.folded_triangles > 0);
    let inside_out = Mesh::new(&Scene::empty(), &settings("midlevel=5 level=1")).unwrap();
    assert_eq!(inside_out.summary.folded_triangles, 20);
}

#[test]
fn what_cannot_be_held_is_refused_before_a_file_is_touched() {
    let files = Files::new();
    for (line, name) in [
        ("subdivide=6 level=64", "a.glb"),
        ("subdivide=9 level=64", "a.stl"),
        ("max-error=0.000003", "a.ply"),
    ] {
        let path = files.text(name, "earlier");
        assert!(
            matches!(Mesh::export(&Scene::empty(), &settings(line), &path), Err(Error::Limit(_))),
            "{line}"
        );
        assert_eq!(std::fs::read(&path).unwrap(), b"earlier");
    }
}

#[test]
#[ignore = "needs RELIEVO_CORPUS"]
fn real_models_export_closed() {
    let files = Files::new();
    let map = rough_map(&files);
    assert_exports_a_ball(
        &files,
        &format!("mesh=corpus/meshes/spot/spot_triangulated.obj height={map} max-error=0.005"),
    );
    assert_exports_a_ball(&files, "mesh=corpus/meshes/cube.obj maps=corpus/materials/Rock031 level=9");
    assert_exports_a_ball(
        &files,
        "height=corpus/heightmaps/alps-montblanc.png shape=plane up=y solid=0.05 max-error=0.01",
    );
}

#[test]
fn an_export_replaces_its_own_earlier_files_and_no_others() {
    let files = Files::new();
    let library = files.text("cube.mtl", "newmtl a\n");
    let settings = settings(&format!("mesh={} level=1", files.cube()));
    files.text("other.mtl", "newmtl b\n");
    let export = |name: &str| Mesh::export(&Scene::empty(), &settings, files.path(name));
    assert!(export("cube.obj").is_err() && export("other.obj").is_err());
    assert_eq!(std::fs::read(library).unwrap(), b"newmtl a\n");
    assert!(export("new.obj").is_ok() && export("new.obj").is_ok());
}

#[test]
fn a_budget_includes_the_walls_and_the_base() {
    for detail in ["level=64", "max-error=0.0001"] {
        let mesh = Mesh::new(
            &Scene::empty(),
            &settings(&format!("shape=plane solid=0.1 max-triangles=1000 {detail}")),
        );
        assert!((500..=1000).contains(&mesh.unwrap().triangles.len()), "{detail}");
    }
}
