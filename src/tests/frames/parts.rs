//! Parts on the GPU: closed under every mapping and mask, and the same surface as in Rust.

use glam::{DQuat, DVec3};

use super::Lab;
use crate::Mesh;
use crate::settings::View;
use crate::surface::BaseSurface;
use crate::testing::{Files, Seeded, Solid, open_edges, settings};

fn knurl(files: &Files) -> String {
    files.heights("knurl.png", 64, |u, v| 2.0 * (u - 0.5).abs().max((v - 0.5).abs()) * (0.7 + 0.3 * u))
}

const PLACINGS: [&str; 9] = [
    "mapping=box tile=3",
    "mapping=box tile=2 map-rotation=30 keep=bottom",
    "mapping=cylinder tile=5 keep=ends keep-at=4,0,15",
    "mapping=cylinder mapping-axis=x tile-size=9,4 map-rotation=45 flip-v=on",
    "mapping=cylinder repeat=off tile-size=12 keep=top",
    "mapping=planar tile=2 map-offset=0.3,0.1",
    "mapping=planar repeat=off tile=2 keep-at=15,0,10",
    "mapping=triplanar tile=2 displace=both keep=bottom",
    "mapping=sphere keep=top",
];

/// A placing whose point of `keep-at` has been moved onto a solid, since an export refuses one that is far from it.
fn on_solid(placing: &str, solid: &Solid) -> String {
    let Some((flags, point)) = placing.split_once("keep-at=") else { return placing.into() };
    let point = DVec3::from(<[f64; 3] as crate::settings::Value>::parse(point).unwrap());
    let distance = |triangle: &&[DVec3; 3]| crate::math::distance_to_triangle(point, **triangle);
    let nearest = solid.0.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap();
    let DVec3 { x, y, z } = nearest.iter().sum::<DVec3>() / 3.0;
    format!("{flags}keep-at={x},{y},{z}")
}

#[test]
fn closed_models_stay_closed_with_every_mapping_and_mask() {
    let (mut lab, files, mut seeded) = (Lab::new(), Files::new(), Seeded::new());
    let (map, turn) = (knurl(&files), DQuat::from_axis_angle(seeded.direction(), 1.0));
    let dome = Solid::ball(15.0).moved(|point| point.with_z(point.z.max(-9.0)));
    let solids = [Solid::knob(), Solid::prism(5, 15.0, 20.0).moved(|point| turn * point), dome];
    let models = [0, 1, 2].map(|index| files.bytes(&format!("{index}.stl"), &solids[index].stl()));
    // A GPU shows cracks that a software driver hides, and has time for more views.
    let rounds = if lab.renderer.gpu().device().is_software { 1 } else { 12 };
    for placing in PLACINGS {
        for (model, solid) in models.iter().zip(&solids).cycle().take(3 * rounds) {
            let placing = on_solid(placing, solid);
            let detail = ["", "level=3", "lod=distance detail=30"][seeded.pick(0..3usize)];
            let mut settings =
                settings(&format!("mesh={model} height={map} amount=1 cull=off {placing} {detail}"));
            settings.eye = Some((DVec3::Y * 10.0 + seeded.direction() * seeded.pick(25.0..70.0f64)).into());
            assert_eq!(open_edges(&lab.capture(&settings)), 0, "{model} {placing} {detail}");
            if settings.level.is_some() {
                assert_eq!(
                    Mesh::new(&lab.scene, &settings).unwrap().summary.open_edges,
                    0,
                    "{model} {placing}"
                );
            }
        }
    }
}

#[test]
fn a_parts_vertices_are_those_of_its_export() {
    let (mut lab, files) = (Lab::new(), Files::new());
    let solid = Solid::prism(5, 15.0, 20.0).moved(|at| at.rotate_x(-std::f64::consts::FRAC_PI_2));
    let (map, model) = (knurl(&files), files.text("part.obj", &solid.obj()));
    for placing in PLACINGS.map(|placing| on_solid(placing, &solid)) {
        let settings = settings(&format!("mesh={model} height={map} amount=2 cull=off level=4 {placing}"));
        lab.load(&settings);
        let ((drawn, origin), written) =
            (lab.capture_with_origin(&settings), Mesh::new(&lab.scene, &settings).unwrap());
        for corner in drawn.as_flattened().iter().step_by(7).map(|corner| corner + origin) {
            assert!(
                written.positions.iter().any(|&other| corner.distance(other.into()) < 2e-3),
                "{placing}: {corner}"
            );
        }
    }
}

#[test]
fn a_kept_hole_takes_few_triangles() {
    let (mut lab, files) = (Lab::new(), Files::new());
    let model = files.bytes("knob.stl", &Solid::knob().stl());
    let line =
        format!("mesh={model} up=z height={} tile=6 amount=1 eye=0,60,20 resolution=1280x720", knurl(&files));
    let [kept, displaced] = ["on", "off"].map(|keeps| {
        let patches = lab.patches(&settings(&format!("{line} keep-holes={keeps}")));
        let in_bore = patches.iter().filter(|patch| patch.positions.iter().all(|at| at.x.hypot(at.z) < 4.01));
        in_bore.map(|patch| crate::lod::triangle_count(patch.levels, true)).sum::<u64>()
    });
    assert!(2 * kept < displaced, "{kept} against {displaced}");
}

#[test]
fn a_part_without_uvs_gets_a_projection_and_a_smooth_model_stays_triplanar() {
    let (mut lab, files) = (Lab::new(), Files::new());
    for (solid, has_layout) in [(Solid::knob(), true), (Solid::ball(1.0), false)] {
        lab.load(&settings(&format!("mesh={}", files.bytes(&format!("{has_layout}.stl"), &solid.stl()))));
        assert_eq!(lab.scene.base.mesh().layout.is_some(), has_layout);
    }
}

#[test]
fn vertex_colours_are_drawn() {
    let (mut lab, files) = (Lab::new(), Files::new());
    let model = files.text("colored.obj", "v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 0 1 0 0 0 1\nf 1 2 3\n");
    let settings = settings(&format!("mesh={model} displace=none"));
    let (seen, albedo) = (lab.seen(&settings), lab.raw(&settings, View::Albedo));
    for seen in seen {
        let DVec3 { x, y, .. } = seen.position;
        assert!(
            albedo[seen.pixel].truncate().as_dvec3().abs_diff_eq([1.0 - x - y, x, y].into(), 0.02),
            "at {x}, {y}"
        );
    }
}

#[test]
fn a_cut_out_shows_what_lies_behind_it_and_lets_the_light_through() {
    let (mut lab, files) = (Lab::new(), Files::new());
    let leaf = |x: u32, _| image::Rgba([40, 160, 40, if x < 8 { 255 } else { 0 }]);
    image::RgbaImage::from_fn(16, 16, leaf).save(files.path("leaf.png")).unwrap();
    files.text("leaf.mtl", "newmtl leaf\nmap_Kd leaf.png\nmap_d leaf.png\nnewmtl ground\nKd 0.5 0.5 0.5\n");
    let square = |y: f64, z: f64| {
        format!("v -1 {y} {z}\nv 1 {y} {z}\nv 1 {y} {0}\nv -1 {y} {0}\nf -4/1 -3/2 -2/3 -1/4\n", z - 1.0)
    };
    let text = format!(
        "mtllib leaf.mtl\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl leaf\n{}usemtl ground\n{}",
        square(1.0, 0.0),
        square(0.0, 1.0)
    );
    let line = format!(
        "mesh={} displace=none eye=0,8,0.01 target=0,0,0 light=0,1,-1 light-strength=4 ao=off",
        files.text("leaf.obj", &text)
    );
    let settings = settings(&line);
    let (seen, lit) = (lab.seen(&settings), lab.raw(&settings, View::Lit));
    assert!(seen.iter().all(|seen| seen.position.y < 0.5 || seen.position.x < 0.02));
    let [shaded, open] = [-0.5, 0.5].map(|x| {
        f64::from(
            lit[seen.iter().find(|seen| seen.position.distance([x, 0.0, 0.5].into()) < 0.05).unwrap().pixel]
                .y,
        )
    });
    assert!(open > 1.5 * shaded, "{open} and {shaded}");
}
