//! How the `pbr` material scatters light: the twin of `glsl/lib/bsdf.glsl`.
//!
//! It is a mix of a metal and a dielectric. Both reflect by GGX with height-correlated masking (Heitz 2014), and get
//! back the light that bounces between facets (Turquin 2019). What the dielectric does not reflect goes to a Lambertian
//! layer under it. So a white material loses nothing at any roughness.
//!
//! Vectors are in a space where the normal is +Z.

use std::f64::consts::{FRAC_1_PI, TAU};
use std::sync::LazyLock;

use glam::{DVec2, DVec3, dvec2, dvec3};

use super::environment::LUMINANCE;
use crate::asset::raster::Raster;
use crate::math::GOLDEN_TURN;

/// The dielectric's refractive index, at which it reflects 4% of the light head on.
pub(crate) const REFRACTIVE_INDEX: f64 = 1.5;
/// Its mean reflectance over all angles, which is what light that bounces between facets meets.
pub(crate) const MEAN_REFLECTANCE: f64 = 0.092;
/// A smoother surface would show a small light as less than a pixel.
pub(crate) const LEAST_ROUGHNESS: f64 = 0.05;
/// The eye is never nearer to the horizon than this cosine.
pub(crate) const LEAST_COSINE: f64 = 0.01;

pub(crate) const TABLE_SIDE: usize = 32;
const TABLE_SAMPLES: u32 = 256;

/// How much GGX reflects of an even white sky. For a metal it is x times its reflectance head on, plus y (Karis 2013),
/// and for the dielectric it is z. Columns go by the square root of the eye's cosine, and rows by the roughness.
pub(crate) static REFLECTANCE_TABLE: LazyLock<Raster<DVec3>> = LazyLock::new(|| {
    Raster::from_fn(TABLE_SIDE, TABLE_SIDE, |column, row| {
        let [root, roughness] = [column, row].map(|index| index as f64 / (TABLE_SIDE - 1) as f64);
        let cosine = (root * root).max(LEAST_COSINE);
        let to_eye = dvec3((1.0 - cosine * cosine).sqrt(), 0.0, cosine);
        let facets = Facets::new(roughness);
        let reflected = |index: u32| {
            let index = f64::from(index);
            let random = dvec2((GOLDEN_TURN * index).fract(), (index + 0.5) / f64::from(TABLE_SAMPLES));
            let halfway = facets.visible_normal(to_eye, random);
            let rise = (-to_eye).reflect(halfway).z.max(0.0);
            let unshadowed = facets.visibility(cosine, rise) * rise / facets.visibility_from_eye(cosine);
            let grazing = schlick(halfway.dot(to_eye));
            unshadowed * dvec3(1.0 - grazing, grazing, fresnel(halfway.dot(to_eye)))
        };
        (0..TABLE_SAMPLES).map(reflected).sum::<DVec3>() / f64::from(TABLE_SAMPLES)
    })
});

fn reflectance(cosine: f64, roughness: f64) -> DVec3 {
    let place = dvec2(cosine.sqrt(), roughness).min(DVec2::splat(1.0 - 1e-9)) * (TABLE_SIDE - 1) as f64;
    let [x, y] = place.to_array().map(|coordinate| coordinate as usize);
    let table = &*REFLECTANCE_TABLE;
    let [upper, lower] = [y, y + 1].map(|y| table.at(x, y).lerp(table.at(x + 1, y), place.x.fract()));
    upper.lerp(lower, place.y.fract())
}

/// The dielectric's reflectance, by Fresnel's equations.
fn fresnel(cosine: f64) -> f64 {
    let refracted = (REFRACTIVE_INDEX * REFRACTIVE_INDEX - 1.0 + cosine * cosine).sqrt();
    let scaled = REFRACTIVE_INDEX * REFRACTIVE_INDEX * cosine;
    0.5 * (((cosine - refracted) / (cosine + refracted)).powi(2)
        + ((scaled - refracted) / (scaled + refracted)).powi(2))
}

/// How far a metal's reflectance has risen from its value head on toward 1, by Schlick's approximation.
fn schlick(cosine: f64) -> f64 {
    (1.0 - cosine).clamp(0.0, 1.0).powi(5)
}

/// A direction above the surface, as likely as its cosine. `random` is in 0..1.
pub(crate) fn cosine_weighted(random: DVec2) -> DVec3 {
    (random.y.sqrt() * DVec2::from_angle(TAU * random.x)).extend((1.0 - random.y).sqrt())
}

/// The GGX distribution of a rough surface's microfacets.
#[derive(Clone, Copy)]
struct Facets {
    alpha: f64,
}

impl Facets {
    fn new(roughness: f64) -> Self {
        Self { alpha: roughness.max(LEAST_ROUGHNESS).powi(2) }
    }

    /// The density of facets whose normal has this cosine.
    fn density(self, cosine: f64) -> f64 {
        let squared = self.alpha * self.alpha;
        FRAC_1_PI * squared / (cosine * cosine * (squared - 1.0) + 1.0).powi(2)
    }

    fn stretched(self, cosine: f64) -> f64 {
        (cosine * cosine + self.alpha * self.alpha * (1.0 - cosine * cosine)).sqrt()
    }

    /// The share of the facets that both the eye and the light reach, over four times their two cosines.
    fn visibility(self, to_eye: f64, to_light: f64) -> f64 {
        0.5 / (to_light * self.stretched(to_eye) + to_eye * self.stretched(to_light))
    }

    /// The share of the facets that the eye reaches, over four times its cosine.
    fn visibility_from_eye(self, to_eye: f64) -> f64 {
        0.5 / (to_eye + self.stretched(to_eye))
    }

    /// A facet's normal, as likely as the eye is to see it (Dupuy and Benyoub 2023).
    fn visible_normal(self, to_eye: DVec3, random: DVec2) -> DVec3 {
        let stretch = dvec3(self.alpha, self.alpha, 1.0);
        let eye = (to_eye * stretch).normalize();
        let height = 1.0 - random.y * (1.0 + eye.z);
        let on_cap = (1.0 - height * height).max(0.0).sqrt() * DVec2::from_angle(TAU * random.x);
        ((on_cap.extend(height) + eye) * stretch).normalize_or(DVec3::Z)
    }
}

/// A material as it is seen from one direction.
#[derive(Clone, Copy)]
pub(crate) struct Bsdf {
    to_eye: DVec3,
    facets: Facets,
    /// The albedo of the Lambertian layer, less what is reflected above it.
    diffuse: DVec3,
    /// The metal's reflectance head on and at a grazing angle, and the factor of the dielectric's. Each includes that
    /// part's share of the mix, and the light that bounces between facets.
    head_on: DVec3,
    grazing: DVec3,
    coat: f64,
    /// How often [`Self::sample`] picks a reflection.
    glossy_share: f64,
}

impl Bsdf {
    /// The cosine of `to_eye` must be at least [`LEAST_COSINE`].
    pub fn new(albedo: DVec3, roughness: f64, metalness: f64, to_eye: DVec3) -> Self {
        let table = reflectance(to_eye.z, roughness);
        let lost = (table.x + table.y).recip() - 1.0;
        let grazing = metalness * (1.0 + albedo * lost);
        let head_on = albedo * grazing;
        let coat = (1.0 - metalness) * (1.0 + MEAN_REFLECTANCE * lost);
        let diffuse = albedo * (1.0 - metalness - coat * table.z);
        let glossy = (head_on * table.x + grazing * table.y).dot(LUMINANCE) + coat * table.z;
        let glossy_share = glossy / (glossy + diffuse.dot(LUMINANCE)).max(f64::MIN_POSITIVE);
        Self { to_eye, facets: Facets::new(roughness), diffuse, head_on, grazing, coat, glossy_share }
    }

    pub fn lambertian(albedo: DVec3) -> Self {
        Self {
            to_eye: DVec3::Z,
            facets: Facets::new(1.0),
            diffuse: albedo,
            head_on: DVec3::ZERO,
            grazing: DVec3::ZERO,
            coat: 0.0,
            glossy_share: 0.0,
        }
    }

    /// The BSDF times the light's cosine, and the density with which [`Self::sample`] gives that direction.
    pub fn evaluate(&self, to_light: DVec3) -> (DVec3, f64) {
        if to_light.z <= 0.0 {
            return (DVec3::ZERO, 0.0);
        }
        let halfway = (self.to_eye + to_light).normalize();
        let facets = self.facets.density(halfway.z);
        let cosine = halfway.dot(self.to_eye);
        let reflectance = self.head_on.lerp(self.grazing, schlick(cosine)) + self.coat * fresnel(cosine);
        let glossy = reflectance * (facets * self.facets.visibility(self.to_eye.z, to_light.z));
        let density = self.glossy_share * facets * self.facets.visibility_from_eye(self.to_eye.z)
            + (1.0 - self.glossy_share) * FRAC_1_PI * to_light.z;
        ((self.diffuse * FRAC_1_PI + glossy) * to_light.z, density)
    }

    /// A direction to look for light in. It may lie under the surface. `choice` and `random` are in 0..1.
    pub fn sample(&self, choice: f64, random: DVec2) -> DVec3 {
        if choice < self.glossy_share {
            (-self.to_eye).reflect(self.facets.visible_normal(self.to_eye, random))
        } else {
            cosine_weighted(random)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lighting::environment::{direction_at, solid_angle};

    #[test]
    fn a_white_material_reflects_all_light_by_quadrature_and_by_its_own_samples() {
        const GRID: [usize; 2] = [512, 256];
        const SAMPLES: u32 = 20_000;
        for (roughness, metalness, cosine) in
            [(0.3, 1.0, 0.9), (1.0, 1.0, 0.2), (0.5, 0.0, 0.1), (0.7, 0.5, 0.6)]
        {
            let to_eye = dvec3(f64::sqrt(1.0 - cosine * cosine), 0.0, cosine);
            let bsdf = Bsdf::new(DVec3::ONE, roughness, metalness, to_eye);
            let on_grid = |index: usize| {
                let [x, y] = [index % GRID[0], index / GRID[0]];
                bsdf.evaluate(direction_at([x, y], GRID)).0.x * solid_angle(y, GRID)
            };
            let sampled = |index: u32| {
                let [choice, u, v, _] = sobol_burley::sample_4d(index, 0, 1).map(f64::from);
                let (value, density) = bsdf.evaluate(bsdf.sample(choice, dvec2(u, v)));
                if density > 0.0 { value.x / density / f64::from(SAMPLES) } else { 0.0 }
            };
            for albedo in [(0..GRID[0] * GRID[1]).map(on_grid).sum::<f64>(), (0..SAMPLES).map(sampled).sum()]
            {
                assert!((albedo - 1.0).abs() < 0.01, "{roughness}, {metalness}, {cosine}: {albedo}");
            }
        }
    }
}
