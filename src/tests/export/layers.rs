//! Exports of a stack of layers.

use super::bound::distances_between;
use super::triangles_of;
use crate::monitor::Monitor;
use crate::resolve::{self, ExportDescription};
use crate::settings::Blend;
use crate::surface::projection::Triplanar;
use crate::surface::{BaseSurface, Layer, Surface};
use crate::testing::{Files, open_edges, settings};
use crate::tests::stacks::{blotches, map_layer, masked, stacked, tiled, waves};
use crate::{Mesh, Scene};

const ERROR: f64 = 0.02;

#[track_caller]
fn assert_closed_and_within_its_error(line: &str, layers: impl FnOnce(&Surface) -> Vec<Layer>) {
    let settings = settings(&format!("{line} max-error={ERROR}"));
    let monitor = &Monitor::default();
    let plain = resolve::export(&Scene::load(&settings).unwrap(), &settings).unwrap();
    let surface = stacked(&plain.surface, layers(&plain.surface));
    let mesh = Mesh::described_by(&ExportDescription { surface: surface.clone(), ..plain }, monitor).unwrap();
    assert_eq!(open_edges(&triangles_of(&mesh)), 0, "{line}");
    let shares @ [to_mesh, to_surface] = distances_between(&surface, settings.up, &mesh, ERROR, 8000);
    assert!((0.6..=1.0).contains(&to_mesh) && to_surface <= 1.0, "{line}: {shares:?} of the error");
}

#[test]
fn two_maps_with_different_projections_export_closed_and_within_the_error() {
    let files = Files::new();
    let tau = std::f64::consts::TAU;
    let first = files.heights("first.png", 32, |u, v| 0.5 + 0.25 * ((2.0 * tau * u).sin() + (tau * v).cos()));
    for shape in ["icosahedron", "torus"] {
        assert_closed_and_within_its_error(&format!("shape={shape} height={first} amount=0.1"), |surface| {
            vec![map_layer(surface, waves(32, [2.0, 1.0]), tiled(surface, Triplanar, 1.5), 0.12)]
        });
    }
}

#[test]
fn the_creases_of_blends_and_masks_export_within_the_error() {
    assert_closed_and_within_its_error("noise-octaves=2 noise-frequency=1 amount=0.3", |sphere| {
        let mapping = tiled(sphere, sphere.base.own_projection(), 2.0);
        let layer = map_layer(sphere, waves(32, [2.0, 1.0]), mapping, 0.2);
        vec![masked(Layer { blend: Blend::Max, ..layer }, blotches(16), sphere)]
    });
}

#[test]
fn formulas_export_closed_and_within_the_error() {
    for line in [
        "amount=0.1 formula=sin(9*x)*cos(7*y)+abs(sin(5*z))",
        "shape=torus amount=0.15 formula=cells(3*p) layer2.formula=sin(8*y) layer2.amount=0.04 layer2.mask=smoothstep(0,0.03,h)",
    ] {
        assert_closed_and_within_its_error(line, |_| Vec::new());
    }
}

#[test]
fn filtered_jumps_leave_no_crack_along_the_edges_of_any_base() {
    for base in ["icosahedron", "cylinder", "torus", "cube", "cube base=catmull-clark"] {
        let line = format!("shape={base} lod=screen amount=0.02 formula=step(0.2,cells(3*p+n.y+uv.y))");
        assert_eq!(open_edges(&triangles_of(&super::mesh(&format!("{line} resolution=60x60")))), 0, "{base}");
    }
}

#[test]
fn a_ridge_a_hundredth_of_the_plane_wide_is_exported_along_its_whole_length() {
    let mesh = super::mesh(
        "shape=plane amount=0.2 midlevel=0 up=y max-error=0.004 formula=max(0,1-abs(x+0.3*z-0.21)/0.01)",
    );
    let triangles = triangles_of(&mesh);
    for z in (-9..=9).map(|step| 0.1 * f64::from(step)) {
        let crest = glam::dvec3(0.21 - 0.3 * z, 0.2, z);
        let distances =
            triangles.iter().map(|corners| crate::math::distance_to_triangle(crest, corners.map(Into::into)));
        assert!(distances.fold(f64::MAX, f64::min) <= 0.004, "{crest}");
    }
}
