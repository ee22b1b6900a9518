//! Smooth bases and vector maps on the GPU: closed, smooth close up, and the same surface as in Rust.

use glam::{DVec3, dvec3};

use super::Lab;
use crate::settings::View;
use crate::surface::BaseSurface;
use crate::testing::{Files, Seeded, Solid, mean, open_edges, settings};
use crate::{Mesh, Settings};

/// A closed cage with poles of valence 7, triangles, seams, three kinds of crease and two tiles.
fn gourd(files: &Files) -> String {
    let mut text = String::from("v 0 1.2 0\nv 0 -1.2 0\n");
    for (y, radius) in [(0.7, 0.8), (0.0, 1.2), (-0.7, 1.0)] {
        for point in
            (0..7).map(|side| dvec3(radius, y, 0.0).rotate_y(f64::from(side) * std::f64::consts::TAU / 7.0))
        {
            text += &format!("v {} {} {}\n", point.x, point.y, point.z);
        }
    }
    for (row, side) in (0..4).flat_map(|row| (0..7).map(move |side| (row, side))) {
        let mut corners = vec![(row, side), (row + 1, side), (row + 1, side + 1), (row, side + 1)];
        corners.retain(|&(ring, column)| (1..4).contains(&ring) || column == side);
        let mut face = String::from("f");
        for (place, &(ring, column)) in corners.iter().enumerate() {
            let (u, v) = (0.05 + 0.9 * f64::from(column) / 7.0, 0.95 - 0.9 * f64::from(ring) / 4.0);
            // The lower island is mirrored.
            text += &format!("vt {} {v}\n", if row < 2 { u } else { 2.0 - u });
            let vertex = match ring {
                0 => 1,
                4 => 2,
                _ => 3 + 7 * (ring - 1) + column % 7,
            };
            face += &format!(" {vertex}/-{}", corners.len() - place);
        }
        text += &(face + "\n");
    }
    text += "t crease 2/1/0 2 3 10\nt crease 2/1/0 3 4 10\nt crease 2/1/0 9 16 2.5\nt crease 2/1/0 12 13 0.6\nt corner 1/1/0 1 10\n";
    files.text("gourd.obj", &text)
}

fn displaced_cages(files: &Files) -> Vec<String> {
    let waves = |u: f64, v: f64| dvec3((17.0 * u).sin(), 1.0 + (13.0 * v).cos(), (11.0 * (u + v)).sin());
    files.vectors("waves.1002.exr", 32, |u, v| 0.07 * waves(v, u));
    files.heights("waves.1002.png", 32, |u, v| 0.5 + 0.5 * waves(v, u).x);
    let vectors = files.vectors("waves.1001.exr", 64, |u, v| 0.07 * waves(u, v));
    let heights = files.heights("waves.1001.png", 64, |u, v| 0.5 + 0.5 * waves(u, v).z);
    let (gourd, knob) = (
        gourd(files),
        files.text("knob.obj", &Solid::prism(9, 1.2, 2.0).moved(|point| point - DVec3::Z).obj()),
    );
    vec![
        format!("mesh={gourd} base=catmull-clark vector-map={vectors}"),
        format!("mesh={gourd} base=catmull-clark vector-map={vectors} vector-space=object uv-smooth=corners"),
        format!("mesh={gourd} base=catmull-clark height={heights} amount=0.1 uv-smooth=linear"),
        format!("mesh={gourd} base=catmull-clark displace=noise noise-octaves=3"),
        format!("mesh={gourd} vector-map={vectors}"),
        format!("mesh={gourd} base=pn height={heights} amount=0.1"),
        format!(
            "mesh={knob} base=pn crease-angle=60 height={} amount=0.1",
            files.heights("hill.png", 32, |u, v| 0.5 + 0.5 * (6.3 * u).sin() * (6.3 * v).sin())
        ),
    ]
}

#[test]
fn seeded_views_of_displaced_cages_show_no_open_edge_or_pixel() {
    let (mut lab, files, mut seeded) = (Lab::new(), Files::new(), Seeded::new());
    // A GPU shows cracks that a software driver hides, and has time for more views.
    let views = if lab.renderer.gpu().device().is_software { 3 } else { 250 };
    for scene in displaced_cages(&files) {
        for _ in 0..views {
            let detail = ["", "", "", "level=3", "lod=distance detail=30"][seeded.pick(0..5usize)];
            let mut settings = settings(&format!("{scene} {detail} resolution=128x96 backfaces=off"));
            let eye = seeded.direction() * (1.5 + seeded.pick(-3.0..1.5f64).exp());
            (settings.eye, settings.target) = (Some(eye.into()), Some((seeded.direction() * 0.5).into()));
            let drawn = lab.raw(&settings, View::Position);
            let viewpoint =
                crate::resolve::viewpoint(&lab.surface(&settings), &settings, 0.0, settings.resolution);
            // Each holds a ball of radius 0.4, which no ray can get through.
            for (pixel, drawn) in drawn.iter().enumerate() {
                let place = glam::dvec2((pixel % 128) as f64 - 63.5, 47.5 - (pixel / 128) as f64);
                let ray =
                    viewpoint.view_from_model.transpose() * (place * viewpoint.pixel_width().x).extend(-1.0);
                assert!(drawn.w == 1.0 || eye.cross(ray.normalize()).length() > 0.4, "{scene} from {eye}");
            }
            let whole = Settings { cull: false, max_triangles: Some(60_000), ..settings };
            assert_eq!(open_edges(&lab.capture(&whole)), 0, "{scene} {detail} from {eye}");
        }
    }
}

#[test]
fn their_vertices_are_those_of_their_exports() {
    let (mut lab, files) = (Lab::new(), Files::new());
    for scene in displaced_cages(&files) {
        let settings = settings(&format!("{scene} cull=off level=2"));
        lab.load(&settings);
        let ((drawn, origin), written) =
            (lab.capture_with_origin(&settings), Mesh::new(&lab.scene, &settings).unwrap());
        assert_eq!(written.summary.open_edges, 0, "{scene}");
        for corner in drawn.as_flattened().iter().step_by(41).map(|corner| corner + origin) {
            assert!(
                written.positions.iter().any(|&other| corner.distance(other.into()) < 3e-4),
                "{scene}: {corner}"
            );
        }
    }
}

#[test]
fn their_normals_are_those_of_their_shape_and_culling_changes_no_pixel() {
    let (mut lab, files) = (Lab::new(), Files::new());
    for scene in &displaced_cages(&files)[..3] {
        let line = format!("{scene} eye=1.2,0.9,1.6 target=0.3,0.3,0.4 fov=25 edge-pixels=3");
        let (smooth, facets) =
            (lab.seen(&settings(&line)), lab.seen(&settings(&format!("{line} normals=flat"))));
        let angle =
            mean(smooth.iter().zip(&facets).map(|(a, b)| a.normal.angle_between(b.normal).to_degrees()));
        assert!(angle < 2.0, "{scene}: {angle} degrees");
        let [culled, whole] =
            ["on", "off"].map(|cull| lab.raw(&settings(&format!("{line} cull={cull}")), View::Position));
        assert!(culled == whole, "{scene}");
    }
}

#[test]
fn an_extraordinary_vertex_stays_smooth_close_up() {
    let mut lab = Lab::new();
    // A cube's corner has its limit at a half.
    let (pole, outward) = (DVec3::splat(0.5), DVec3::ONE.normalize());
    for distance in [0.1, 0.002] {
        let mut settings = settings("shape=cube base=catmull-clark displace=none target=0.5,0.5,0.5");
        settings.eye = Some((pole + outward * distance).into());
        let seen = lab.seen(&settings);
        assert!(lab.scene.base.mesh().curved.is_some());
        let tilts =
            seen.iter().map(|seen| (seen.normal.angle_between(outward), seen.position.distance(pole)));
        assert!(
            tilts.clone().all(|(tilt, gap)| tilt < 0.004 + 2.0 * gap)
                && tilts.clone().any(|(tilt, _)| tilt > 0.05 * distance)
        );
    }
}

#[test]
fn a_technique_that_needs_heights_says_that_it_cannot_show_vectors() {
    let (mut lab, files) = (Lab::new(), Files::new());
    let line = format!("shape=plane vector-map={}", files.vectors("a.exr", 8, |u, _| dvec3(0.1, u * u, 0.0)));
    let expected = lab.picture(&settings(&line));
    for technique in ["occlusion", "parallax"] {
        let picture =
            lab.renderer.render(&lab.scene, &settings(&format!("{line} technique={technique}"))).unwrap();
        assert!(
            picture.pixels() == expected
                && picture.warnings()[0].to_string().contains("cannot show a vector map")
        );
    }
}
