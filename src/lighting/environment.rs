//! The environment: the light that surrounds the scene, as an equirectangular HDR picture.

use std::f64::consts::{PI, TAU};
use std::sync::OnceLock;

use glam::{DVec2, DVec3, Vec3, dvec2, dvec3};

use crate::asset::raster::Raster;
use crate::lighting::harmonics::Harmonics;
use crate::lighting::lamps::Lamps;
use crate::lighting::reflections::prefiltered;
use crate::math::{floor, smoothstep};

/// Wider pictures are shrunk to this width, with a box filter that preserves their energy.
const MAX_WIDTH: usize = 4096;

pub(crate) const LUMINANCE: DVec3 = dvec3(0.2126, 0.7152, 0.0722);

/// The direction toward the built-in sky's sun: up, to the left and a little in front.
const SUN: DVec3 = dvec3(-0.74, 0.6, 0.32);

#[derive(Debug)]
pub(crate) struct Environment {
    pub radiance: Raster<[f32; 3]>,
    pub harmonics: Harmonics,
    /// The colour of a light that is added to it, as a unit vector. It is that of its own light from its brightest side.
    pub tint: DVec3,
    /// Whether this is the built-in sky, whose sun gives way to a light of the user's.
    pub has_built_in_sun: bool,
    lamps: OnceLock<Lamps>,
    reflections: OnceLock<Vec<Raster<[f32; 3]>>>,
}

/// The direction through a texel's centre. The middle of the picture is toward −Z, and its top row is at +Y.
pub(crate) fn direction_at([x, y]: [usize; 2], [width, height]: [usize; 2]) -> DVec3 {
    let (east, north) = (((x as f64 + 0.5) / width as f64 - 0.5) * TAU).sin_cos();
    let (ring, up) = ((y as f64 + 0.5) / height as f64 * PI).sin_cos();
    dvec3(ring * east, up, -ring * north)
}

/// The place in the picture that shows a direction, from 0 to 1. It is the inverse of [`direction_at`].
pub(crate) fn place_of(DVec3 { x, y, z }: DVec3) -> DVec2 {
    dvec2(0.5 + x.atan2(-z) / TAU, y.clamp(-1.0, 1.0).acos() / PI)
}

/// The radiance at a place of an equirectangular picture, filtered bilinearly.
pub(crate) fn radiance_at(picture: &Raster<[f32; 3]>, place: DVec2) -> DVec3 {
    let texel = place * dvec2(picture.width as f64, picture.height as f64) - 0.5;
    let [x, y] = texel.to_array().map(floor);
    let share = (texel - dvec2(x as f64, y as f64)).as_vec2();
    let last = picture.width - 1;
    let [left, right] = if (0..last as i64).contains(&x) { [x as usize, x as usize + 1] } else { [last, 0] };
    let in_row = |y: i64| {
        let y = y.clamp(0, picture.height as i64 - 1) as usize;
        Vec3::from(picture.at(left, y)).lerp(picture.at(right, y).into(), share.x)
    };
    let [upper, lower] = [in_row(y), in_row(y + 1)];
    upper.lerp(lower, share.y).as_dvec3()
}

/// The solid angle of each texel in a row.
pub(crate) fn solid_angle(row: usize, [width, height]: [usize; 2]) -> f64 {
    let up = |edge: usize| (edge as f64 / height as f64 * PI).cos();
    (up(row) - up(row + 1)) * TAU / width as f64
}

impl Environment {
    pub fn new(mut radiance: Raster<[f32; 3]>) -> Self {
        // Tiny pictures are enlarged, since integrating at the centres of a few large texels is inaccurate.
        let size = [radiance.width.clamp(128, MAX_WIDTH), radiance.height.clamp(64, MAX_WIDTH / 2)];
        if size != radiance.size() {
            radiance = radiance.resized(size);
        }
        let harmonics = Harmonics::project(&radiance);
        Self {
            tint: harmonics.ambient(brightest_direction(&harmonics)).normalize_or(DVec3::ONE.normalize()),
            harmonics,
            radiance,
            has_built_in_sun: false,
            lamps: OnceLock::new(),
            reflections: OnceLock::new(),
        }
    }

    /// The environment as lamps and a remainder, computed on first use.
    pub fn lamps(&self) -> &Lamps {
        self.lamps.get_or_init(|| Lamps::take_from(&self.radiance))
    }

    /// The prefiltered maps for glossy reflections, computed on first use. They leave the lamps out.
    pub fn reflections(&self) -> &[Raster<[f32; 3]>] {
        self.reflections.get_or_init(|| prefiltered(&self.lamps().remainder))
    }

    /// A low golden sun in a blue sky, with a blue glow opposite and dark warm ground.
    pub fn sky() -> Self {
        Self { has_built_in_sun: true, ..Self::sky_with_sun(1.0) }
    }

    /// That sky as it is behind a light that takes its sun's place. Its glows must not become lamps for being the
    /// brightest that is left.
    pub fn sunless_sky() -> Self {
        let sunless = Self::sky_with_sun(0.0);
        Self { tint: Self::sky().tint, lamps: Lamps::none(&sunless.radiance).into(), ..sunless }
    }

    fn sky_with_sun(sun: f64) -> Self {
        const SIZE: [usize; 2] = [256, 128];
        Self::new(Raster::from_fn(SIZE[0], SIZE[1], |x, y| {
            let direction = direction_at([x, y], SIZE);
            let glow =
                |toward: DVec3, sharpness: f64| ((direction.dot(toward.normalize()) - 1.0) * sharpness).exp();
            let air =
                dvec3(0.42, 0.50, 0.62).lerp(dvec3(0.14, 0.32, 0.80), smoothstep(0.0, 0.6, direction.y));
            let ground = dvec3(0.07, 0.05, 0.05);
            let light = ground.lerp(air, smoothstep(-0.12, 0.06, direction.y))
                + dvec3(1.0, 0.62, 0.30) * 1.2 * glow(SUN, 7.0)
                + dvec3(1.0, 0.86, 0.66) * sun * 1400.0 * glow(SUN, 1200.0)
                + dvec3(0.30, 0.62, 1.0) * 5.0 * glow(dvec3(0.9, 0.15, -0.35), 14.0)
                + dvec3(1.0, 0.55, 0.42) * 0.55 * glow(dvec3(0.3, -0.9, 0.1), 5.0);
            light.as_vec3().into()
        }))
    }

    /// An overcast sky: the same in every compass direction, and slightly brighter above than below.
    pub fn even_sky() -> Self {
        Self::new(Raster::from_fn(128, 64, |x, y| {
            dvec3(0.9, 0.88, 0.86)
                .lerp(dvec3(1.0, 1.0, 1.02), smoothstep(-0.3, 0.3, direction_at([x, y], [128, 64]).y))
                .as_vec3()
                .into()
        }))
    }

    /// The dominant direction of the light, from the linear harmonics. A uniform environment gets the direction of the
    /// built-in sun.
    pub fn brightest_direction(&self) -> DVec3 {
        brightest_direction(&self.harmonics)
    }

    /// The gain that brings this environment to the same mean luminance as every other.
    pub fn normalising_gain(&self) -> f64 {
        let luminance = self.harmonics.mean_radiance().dot(LUMINANCE);
        if luminance > 0.0 { 0.8 / luminance } else { 1.0 }
    }
}

fn brightest_direction(harmonics: &Harmonics) -> DVec3 {
    let [mean, y, z, x] = [0, 1, 2, 3].map(|n| harmonics.coefficients[n].dot(LUMINANCE));
    (dvec3(x, y, z) + 0.02 * mean * SUN).normalize_or(SUN.normalize())
}
