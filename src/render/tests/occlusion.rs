//! Ambient occlusion against rays.

use glam::{DVec3, Vec3A};
use obvhs::{BvhBuildParams, cwbvh::builder::build_cwbvh_from_tris, ray::Ray, triangle::Triangle};
use rayon::prelude::*;

use super::Lab;
use crate::settings::View;
use crate::testing::{mean, settings};

const RAYS: usize = 256;

/// The root mean square error of the picture's occlusion, and that of a picture without any.
fn errors(line: &str) -> [f64; 2] {
    let (mut lab, settings) = (Lab::new(), settings(&format!("{line} cull=off")));
    let (drawn, seen) = (lab.raw(&settings, View::Ao), lab.seen(&settings));
    let (triangles, origin) = lab.renderer.capture(&lab.scene, &settings).unwrap();
    let triangle = |corners: &[glam::Vec3; 3]| {
        let [v0, v1, v2] = corners.map(|corner| Vec3A::from(corner + origin));
        Triangle { v0, v1, v2 }
    };
    let triangles: Vec<Triangle> = triangles.iter().map(triangle).collect();
    let tree = build_cwbvh_from_tris(&triangles, BvhBuildParams::fastest_build(), &mut Default::default());
    let radius = lab.scene.ao_radius(&settings);
    let openness = |seen: &super::Seen| {
        let (across, down) = seen.normal.any_orthonormal_pair();
        let is_open = |index: &usize| {
            let (ring, (sine, cosine)) = (
                ((*index as f64 + 0.5) / RAYS as f64).sqrt(),
                (2.399_963 * (index + seen.pixel) as f64).sin_cos(),
            );
            let direction: DVec3 =
                (across * cosine + down * sine) * ring + seen.normal * (1.0 - ring * ring).sqrt();
            let start = seen.position + seen.normal * 0.004 * radius;
            let ray = Ray::new(start.as_vec3a(), direction.as_vec3a(), 0.0, radius as f32);
            tree.ray_traverse_miss(ray, |ray, hit| {
                triangles[tree.primitive_indices[hit] as usize].intersect(ray)
            })
        };
        (seen.pixel, (0..RAYS).filter(is_open).count() as f64 / RAYS as f64)
    };
    let exact: Vec<(usize, f64)> = seen.par_iter().step_by(7).map(openness).collect();
    let error = |of: &dyn Fn(usize) -> f64| {
        mean(exact.iter().map(|&(pixel, exact)| (of(pixel) - exact).powi(2))).sqrt()
    };
    let errors = [error(&|pixel| drawn[pixel].x.into()), error(&|_| 1.0)];
    println!("RMSE {:.4}, and {:.4} without occlusion", errors[0], errors[1]);
    errors
}

#[test]
fn ssao_removes_half_the_error_on_rough_noise() {
    let [ssao, none] =
        errors("amount=0.9 noise-frequency=3 noise-octaves=3 subdivide=3 level=8 resolution=256x256");
    assert!(ssao < 0.5 * none);
}

#[test]
#[ignore = "needs RELIEVO_CORPUS"]
fn ssao_is_near_the_rays_on_the_bumpy_scene() {
    let [ssao, _] = errors(
        "height=corpus/heightmaps/bumpy.png amount=0.4 ao-radius=0.25 eye=0,0,5 target=0,0,0 fov=30 \
         subdivide=3 level=13 resolution=512x512",
    );
    assert!(ssao <= 0.09);
}

#[test]
fn bare_surfaces_are_open_everywhere() {
    let mut lab = Lab::new();
    for line in ["shape=plane eye=0,0.08,1.6 target=0,0,0 resolution=1001x603", "resolution=301x203"] {
        let occlusion = lab.raw(&settings(&format!("displace=none {line}")), View::Ao);
        let darkest = occlusion.iter().filter(|pixel| pixel.w == 1.0).map(|pixel| pixel.x).reduce(f32::min);
        assert!(darkest.unwrap() >= 0.99, "{line}: {darkest:?}");
    }
}
