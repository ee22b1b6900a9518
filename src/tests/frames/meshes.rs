//! Meshes stay closed, on the GPU and when exported, across seams, hard edges and materials.

use glam::{DVec3, Vec3};

use super::{Lab, differing};
use crate::Mesh;
use crate::settings::View;
use crate::surface::BaseSurface;
use crate::testing::{Files, Seeded, open_edges, settings, volume};

fn exported(lab: &Lab, settings: &crate::Settings, files: &Files) -> Vec<[Vec3; 3]> {
    let path = files.path("exported.stl");
    Mesh::export(&lab.scene, settings, &path).unwrap();
    let mut file = std::fs::File::open(path).unwrap();
    let corners = |triangle: std::io::Result<stl_io::Triangle>| {
        triangle.unwrap().vertices.map(|corner| corner.0.into())
    };
    stl_io::create_stl_reader(&mut file).unwrap().map(corners).collect()
}

/// Displaces a closed mesh by a map that matches across no seam, and by noise.
fn assert_stays_closed(lab: &mut Lab, files: &Files, mesh: &str, ways: &[&str]) {
    let map =
        files.heights("unmatched.png", 256, |u, v| 0.6 * u + 0.2 * v + 0.1 * (1.0 + (40.0 * u * v).sin()));
    let mut seeded = Seeded::new();
    for way in ways {
        let mut settings = settings(&format!("mesh={mesh} cull=off {}", way.replace("MAP", &map)));
        lab.load(&settings);
        let ball = lab.scene.base.mesh().bounds;
        settings.amount = Some(0.08 * ball.radius);
        settings.eye =
            Some((ball.centre + seeded.direction() * ball.radius * seeded.pick(1.1..3.0f64)).into());
        let drawn = lab.capture(&settings);
        assert_eq!(open_edges(&drawn), 0, "{mesh} {way}");
        assert!(volume(&drawn) > 0.0);
        if settings.level.is_some() {
            assert_eq!(open_edges(&exported(lab, &settings, files)), 0, "exported {mesh} {way}");
        }
    }
}

#[test]
fn a_hard_edged_cube_with_two_materials_stays_closed() {
    let files = Files::new();
    files.heights("a.png", 32, |u, _| u);
    files.heights("b.png", 16, |_, v| v * v);
    files.text("cube.mtl", "newmtl a\ndisp a.png\nnewmtl b\ndisp b.png\n");
    let ways = [
        "displace=texture level=7",
        "displace=texture lod=screen",
        "displace=texture mapping=triplanar level=2 subdivide=1",
        "height=MAP level=5",
        "height=MAP lod=distance",
        "height=MAP displace=both tile=3 lod=screen resolution=300x200",
        "height=MAP mapping=triplanar lod=screen",
        "displace=noise lod=screen",
    ];
    assert_stays_closed(&mut Lab::new(), &files, &files.cube(), &ways);
}

#[test]
#[ignore = "needs RELIEVO_CORPUS"]
fn real_meshes_stay_closed() {
    let (mut lab, files) = (Lab::new(), Files::new());
    for mesh in [
        "meshes/spot/spot_triangulated",
        "meshes/spot/spot_quadrangulated",
        "meshes/spot/spot_control_mesh",
        "meshes/spot_remeshed_flat",
        "meshes/cube",
        "meshes/bump-cube/cube",
        "materials/aerial_rocks_01/aerial_rocks_01_1k",
    ] {
        let ways =
            ["height=MAP level=3", "height=MAP displace=both lod=screen", "displace=noise lod=distance"];
        assert_stays_closed(&mut lab, &files, &format!("corpus/{mesh}.obj"), &ways);
    }
}

#[test]
fn the_exported_surface_is_the_one_on_screen() {
    let (mut lab, files) = (Lab::new(), Files::new());
    let map = files.heights("map.png", 64, |u, v| u * (0.5 + 0.5 * (9.0 * v).sin()));
    let settings =
        settings(&format!("mesh={} height={map} displace=both amount=0.3 level=9 cull=off", files.cube()));
    lab.load(&settings);
    let (drawn, origin) = lab.capture_with_origin(&settings);
    let written = exported(&lab, &settings, &files);
    assert_eq!(drawn.len(), written.len());
    for corner in drawn.as_flattened() {
        assert!(
            written.as_flattened().iter().any(|other| other.distance(corner + origin) < 1e-4),
            "{corner}"
        );
    }
}

#[test]
fn a_closed_seam_leaves_the_colours_and_the_hard_edges_as_they_were() {
    let (mut lab, files) = (Lab::new(), Files::new());
    let white = files.heights("white.png", 4, |_, _| 1.0);
    let checker =
        files.colors("checker.png", 256, |u, v| DVec3::splat(((4.0 * u).floor() + (4.0 * v).floor()) % 2.0));
    let line = format!(
        "mesh={} height={white} color-map={checker} amount=0.02 eye=0.4,0.3,6 view=albedo",
        files.cube()
    );
    let settings = settings(&line);
    let (seen, albedo) = (lab.seen(&settings), lab.raw(&settings, View::Albedo));
    for seen in &seen {
        assert!(seen.normal.z > 0.99, "{} at {}", seen.normal, seen.position);
        let square = (seen.position.truncate() + 1.0) * 2.0;
        if (square - square.round()).abs().min_element() > 0.15 {
            assert_eq!(
                f64::from(albedo[seen.pixel].x).round(),
                (square.floor().element_sum() + 1.0) % 2.0,
                "at {square}"
            );
        }
    }
}

#[test]
fn scaled_normals_go_through_the_inverse_transpose() {
    let (mut lab, settings) =
        (Lab::new(), settings("displace=none level=32 scale=3,1,0.5 eye=4,5,9 target=0,0,0"));
    // `seen` takes both back to the unit sphere, where they are equal.
    for seen in lab.seen(&settings) {
        assert!(seen.position.distance(seen.normal) < 0.02, "{} and {}", seen.position, seen.normal);
    }
    let files = Files::new();
    let written =
        exported(&lab, &crate::testing::settings("displace=none level=8 scale=3,1,0.5 up=z"), &files);
    let extent = written.as_flattened().iter().fold(Vec3::ZERO, |extent, corner| extent.max(*corner));
    assert!(extent.abs_diff_eq(Vec3::new(3.0, 1.0, 0.5), 0.01), "{extent}");
}

#[test]
fn the_back_of_an_open_surface_is_lit_or_marked_green() {
    let mut lab = Lab::new();
    let line = "shape=plane displace=none eye=0,-2,1 target=0,0,0";
    assert!(lab.seen(&settings(line)).iter().all(|seen| seen.normal.y < -0.99));
    let [red, green, blue, _] =
        lab.picture(&settings(&format!("{line} backfaces=on view=albedo")))[60 * 160 + 80];
    assert!(green > 150 && red < 80 && blue < 80);
}

#[test]
fn culling_a_mesh_removes_triangles_and_changes_no_pixel() {
    let (mut lab, mut seeded, files) = (Lab::new(), Seeded::new(), Files::new());
    let map = files.heights("map.png", 64, |u, v| u * (0.5 + 0.5 * (9.0 * v).sin()));
    let (cube, ball) = (files.cube(), files.text("ball.obj", &crate::testing::Solid::ball(1.0).obj()));
    // A bowl, whose back is not hidden by a front.
    let open = files.text(
        "open.obj",
        "v 0 -1 0\nv 1 1 0\nv 0 1 1\nv -1 1 0\nv 0 1 -1\nf 1 2 3\nf 1 3 4\nf 1 4 5\nf 1 5 2\n",
    );
    let mut faults = Vec::new();
    // With the whole mesh in view, only patches that face away can go. That takes a bound on the slope,
    // which only flat relief and screen LOD have.
    for (line, hides_its_back) in [
        (format!("mesh={cube} amount=0.02 noise-frequency=2 noise-octaves=2 lod=screen subdivide=6"), false),
        (
            format!("mesh={ball} amount=0.004 noise-frequency=2 noise-octaves=2 subdivide=1 edge-pixels=1"),
            true,
        ),
        (format!("mesh={cube} height={map} amount=0.3 lod=screen subdivide=3"), false),
        (format!("mesh={cube} amount=0.2 noise-frequency=2 lod=distance detail=40 subdivide=4"), false),
        (format!("mesh={cube} height={map} amount=0.1 scale=1,2,0.5 level=3 subdivide=3"), false),
        (format!("mesh={open} displace=none level=2 subdivide=4"), false),
        ("mesh=builtin:knot displace=none level=1".into(), true),
    ] {
        let mut settings = settings(&format!("{line} resolution=96x72"));
        lab.load(&settings);
        let ball = lab.scene.base.mesh().bounds;
        for radii in [1.3, 1.5, 5.0, 5.0] {
            let is_close = radii < 2.0;
            settings.eye = Some((ball.centre + seeded.direction() * ball.radius * radii).into());
            settings.target = is_close.then(|| (ball.centre + seeded.direction() * ball.radius * 0.3).into());
            let [culled, whole] = [true, false].map(|cull| {
                settings.cull = cull;
                lab.renderer.render(&lab.scene, &settings).unwrap()
            });
            let changed = differing(culled.pixels(), whole.pixels(), 0);
            let (kept, all) = (culled.triangles(), whole.triangles());
            let is_idle = (is_close || hides_its_back) && 10 * kept >= 9 * all;
            if changed > 0 || kept == 0 || is_idle {
                faults.push(format!(
                    "{line} from {radii} radii: {kept} of {all} kept, {changed} pixels changed"
                ));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
