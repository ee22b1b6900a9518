//! Spherical-harmonic light against direct integration.

use std::f64::consts::PI;

use glam::{DVec3, Vec3};

use super::Lab;
use crate::lighting::environment::{direction_at, solid_angle};
use crate::settings::View;
use crate::testing::{mean, settings};

/// For normals all round a sphere, the light drawn and the cosine-weighted mean of the radiance.
fn drawn_and_integrated(lab: &mut Lab, line: &str) -> Vec<(DVec3, DVec3)> {
    let mut pairs = Vec::new();
    for eye in ["3,2,3", "-3,-2,-3"] {
        let settings = settings(&format!("displace=none resolution=24x24 eye={eye} {line}"));
        let (light, seen) = (lab.raw(&settings, View::Ambient), lab.seen(&settings));
        let radiance = lab.scene.environment.radiance.resized([128, 64]);
        let irradiance = |normal: DVec3| -> DVec3 {
            let share =
                |x, y| direction_at([x, y], [128, 64]).dot(normal).max(0.0) * solid_angle(y, [128, 64]);
            (0..128 * 64).map(|n| Vec3::from(radiance.texels[n]).as_dvec3() * share(n % 128, n / 128)).sum()
        };
        pairs.extend(
            seen.iter().map(|seen| (light[seen.pixel].truncate().as_dvec3(), irradiance(seen.normal) / PI)),
        );
    }
    pairs
}

fn mean_error(pairs: &[(DVec3, DVec3)]) -> f64 {
    mean(pairs.iter().map(|(drawn, exact)| (drawn - exact).abs().element_sum() / exact.element_sum()))
}

#[test]
fn a_uniform_environment_gives_uniform_light() {
    for (drawn, _) in drawn_and_integrated(&mut Lab::under(|_| DVec3::new(0.25, 1.0, 8.0)), "") {
        assert!((drawn / DVec3::new(0.25, 1.0, 8.0)).abs_diff_eq(DVec3::ONE, 0.005), "{drawn}");
    }
}

#[test]
fn light_comes_from_where_the_environment_has_it() {
    let mut lab = Lab::under(|direction| direction + 1.0);
    let error = mean_error(&drawn_and_integrated(&mut lab, ""));
    assert!(error < 0.002, "{error}");
    assert!(direction_at([128, 64], [256, 128]).z < -0.99 && direction_at([192, 64], [256, 128]).x > 0.99);
}

#[test]
fn a_bright_sun_keeps_its_energy_and_never_rings_below_zero() {
    let sun = direction_at([70, 40], [256, 128]);
    let mut lab = Lab::under(|direction| DVec3::splat(if direction == sun { 100_000.0 } else { 0.01 }));
    let pairs = drawn_and_integrated(&mut lab, "");
    let mean_radiance = 0.01 + 100_000.0 * solid_angle(40, [256, 128]) / (4.0 * PI);
    assert!((lab.scene.environment.harmonics.mean_radiance().x / mean_radiance - 1.0).abs() < 1e-3);
    // The shader clamps, so ringing would show as exact zeros over a whole band.
    assert!(pairs.iter().filter(|(drawn, _)| drawn.x == 0.0).count() < pairs.len() / 100);
}

#[test]
#[ignore = "needs RELIEVO_CORPUS"]
fn a_sunset_is_within_three_percent_of_direct_integration() {
    let error = mean_error(&drawn_and_integrated(
        &mut Lab::new(),
        "environment=corpus/environments/venice_sunset_1k.hdr",
    ));
    println!("mean error {error:.4}");
    assert!(error < 0.03, "{error}");
}
