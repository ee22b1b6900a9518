//! Measures a picture's errors against the ray-traced references, and shows them as heat maps and as a page.

pub(crate) mod heat_map;
mod leaks;
mod outline;
pub(crate) mod page;
mod plot;
pub(crate) mod sculpt;

use std::time::Instant;

use glam::{DVec3, Vec4};
use rayon::prelude::*;

use super::difference::{Pixels, flip_errors};
use crate::reference::{Reference, TruePixel};
use crate::render::ViewState;
use crate::resolve::{self, Shot};
use crate::settings::{Ao, Technique, View};
use crate::{Renderer, Result, Scene, Settings};
use leaks::leaks;
use outline::{Pairing, pair_pixels};

/// The error of the normal at a pixel that is missing or extra, in degrees. It is that of a normal picked at random.
const UNRELATED_NORMALS: f64 = 90.0;

/// The error of each pixel, from the top left. It is `None` where neither the picture nor the reference shows the surface.
pub(crate) type ErrorMap = Vec<Option<f64>>;

/// A pixel that only one of the two covers is wholly wrong, unless it lies next to one that the other covers.
pub(crate) struct Errors {
    /// −1 for a pixel that the picture lacks, 1 for an extra one, and otherwise 0.
    pub silhouette: ErrorMap,
    /// The drawn ambient occlusion minus the true one, where 1 is fully open.
    pub ao: ErrorMap,
    /// The distance from the true surface, in pixel widths. For a missing pixel it is the distance to the drawn outline.
    pub position: ErrorMap,
    /// The angle to the true normal, in degrees.
    pub normal: ErrorMap,
    /// The drawn fraction of unshadowed light minus the true one, where the surface faces the light.
    pub shadow: ErrorMap,
    /// FLIP between the lit picture and the path-traced one. It is empty unless [`measure_light`] has filled it.
    pub light: ErrorMap,
    /// The number of pixels that the picture covers, and that the reference covers.
    pub covered_pixels: usize,
    pub true_pixels: usize,
    /// The number of pixels that see through a crack.
    pub leaked_pixels: usize,
    /// The reference's mean openness.
    pub reference_mean: f64,
    /// The mean number of heights that a covered pixel's ray has sampled.
    pub mean_steps: f64,
}

impl Errors {
    /// The pixels that only one of the two covers, as a share of those that the reference covers.
    pub fn silhouette_share(&self) -> f64 {
        self.silhouette.iter().flatten().map(|error| error.abs()).sum::<f64>()
            / self.true_pixels.max(1) as f64
    }

    /// The errors of the reference itself.
    fn none(reference: &Reference) -> Self {
        let zeros: ErrorMap = reference.pixels.iter().map(|pixel| pixel.map(|_| 0.0)).collect();
        let true_pixels = zeros.iter().flatten().count();
        let openness = reference.pixels.iter().map(|pixel| Some(reference.openness(pixel.as_ref()?)));
        Self {
            silhouette: zeros.clone(),
            ao: zeros.clone(),
            position: zeros.clone(),
            normal: zeros.clone(),
            shadow: zeros,
            light: Vec::new(),
            covered_pixels: true_pixels,
            true_pixels,
            leaked_pixels: 0,
            mean_steps: 0.0,
            reference_mean: mean(&openness.collect(), |openness| openness),
        }
    }
}

pub(crate) fn mean(errors: &ErrorMap, of: impl Fn(f64) -> f64) -> f64 {
    // `sum` gives −0 for no errors, which would be printed so.
    let sum = errors.iter().flatten().fold(0.0, |sum, &error| sum + of(error));
    sum / errors.iter().flatten().count().max(1) as f64
}

pub(crate) fn rmse(errors: &ErrorMap) -> f64 {
    mean(errors, |error| error * error).sqrt()
}

/// The error that the fraction `share` of the pixels does not exceed.
pub(crate) fn quantile(errors: &ErrorMap, share: f64) -> f64 {
    let mut sorted: Vec<f64> = errors.iter().flatten().copied().collect();
    sorted.sort_by(f64::total_cmp);
    sorted.get(((sorted.len() as f64 * share).ceil() as usize).saturating_sub(1)).copied().unwrap_or(0.0)
}

/// Draws the raw position, normal, occlusion and shadow views, and compares them with the reference. The settings must
/// not hold a comparison.
pub(crate) fn measure(
    renderer: &mut Renderer,
    scene: &Scene,
    settings: &Settings,
    reference: &Reference,
) -> Result<Errors> {
    if settings.technique == Technique::Reference {
        return Ok(Errors::none(reference));
    }
    let shot =
        &Shot { linear: true, has_normal_maps: false, ..Shot::new(settings.time, settings.resolution) };
    let mut raw = |view| -> Result<Vec<Vec4>> {
        let ao = if settings.ao == Ao::Reference { Ao::Off } else { settings.ao };
        renderer.draw(scene, &Settings { view, ao, ..settings.clone() }, shot)?.picture.read(0)
    };
    let positions = raw(View::Position)?;
    let normals = raw(View::Normal)?;
    let occlusion = raw(View::Ao)?;
    let sunlit = raw(View::Shadow)?;
    let surface = resolve::surface(scene, settings, settings.time);
    let steps = if surface.fallback_chain().casts_rays() { raw(View::Steps)? } else { Vec::new() };
    let steps = steps.iter().map(|texel| (texel.w == 1.0).then_some(texel.x.into())).collect();
    let lighting =
        resolve::lighting(scene, &Settings { view: View::Shadow, ..settings.clone() }, settings.time);
    let light = lighting.key_light();
    let true_sunlit =
        reference.sunlit(lighting.in_model(&light, surface.scale), light.spread, &renderer.monitor)?;

    let is_drawn: Vec<bool> = positions.iter().map(|texel| texel.w == 1.0).collect();
    let is_true: Vec<bool> = reference.pixels.iter().map(Option::is_some).collect();
    let pairings = pair_pixels(&is_drawn, &is_true, settings.resolution);
    let vector = |texel: Vec4| -> DVec3 { texel.truncate().into() };
    let depth = |pixel: usize| if is_drawn[pixel] { f64::from(-positions[pixel].z) } else { f64::INFINITY };

    let position_and_normal = |pairing: &Option<Pairing>| {
        let Some(pairing) = pairing else { return (None, None) };
        let Some((drawn, _)) = pairing.pixels else { return (Some(pairing.gap), Some(UNRELATED_NORMALS)) };
        let normal = vector(normals[drawn]);
        // Back faces are drawn with their normal reversed.
        let angle = |angle: f64| if reference.sees_only_fronts() { angle } else { angle.min(180.0 - angle) };
        match reference.nearest(drawn, vector(positions[drawn]), normal) {
            Some(nearest) => (
                Some(nearest.distance.max(pairing.gap)),
                Some(angle(nearest.normal.angle_between(normal).to_degrees())),
            ),
            None => (Some(pairing.gap), Some(UNRELATED_NORMALS)),
        }
    };
    let (position, normal) = pairings.par_iter().map(position_and_normal).unzip();
    let each = |error: &dyn Fn(usize, usize) -> Option<f64>| -> ErrorMap {
        let of = |pairing: &Pairing| {
            pairing.pixels.map_or(Some(pairing.coverage), |(drawn, exact)| error(drawn, exact))
        };
        pairings.iter().map(|pairing| of(pairing.as_ref()?)).collect()
    };
    let ao_error = |drawn: usize, exact: usize| {
        let exact = reference.openness(reference.showing(exact, depth(drawn))?);
        Some(if settings.ao == Ao::Reference { 0.0 } else { f64::from(occlusion[drawn].x) - exact })
    };
    let depths: Vec<f64> = (0..positions.len()).map(depth).collect();
    let true_depths: ErrorMap =
        reference.pixels.iter().map(|pixel| pixel.map(|TruePixel { depth, .. }| depth)).collect();
    Ok(Errors {
        silhouette: pairings.iter().map(|pairing| Some(pairing.as_ref()?.coverage)).collect(),
        ao: each(&ao_error),
        position,
        normal,
        shadow: each(&|drawn, exact| Some(f64::from(sunlit[drawn].x) - true_sunlit[exact]?)),
        covered_pixels: is_drawn.iter().filter(|&&is_drawn| is_drawn).count(),
        leaked_pixels: leaks(&depths, &true_depths, settings.resolution),
        mean_steps: mean(&steps, |steps| steps),
        ..Errors::none(reference)
    })
}

/// The view whose state keeps the path-traced picture, so that compared values which share one trace it only once.
const TRACED_VIEW: usize = 1;

/// The path-traced picture for these settings, and the milliseconds that it took if it had to be traced anew.
pub(crate) fn traced_picture(
    renderer: &mut Renderer,
    scene: &Scene,
    settings: &Settings,
) -> Result<(Pixels, Option<f64>)> {
    let settings = &Settings { technique: Technique::Reference, ..settings.clone() };
    let traced_so_far =
        |renderer: &Renderer| renderer.views.get(TRACED_VIEW).map_or(0, ViewState::pictures_traced);
    let earlier = traced_so_far(renderer);
    let start = Instant::now();
    let picture = lit_picture(renderer, TRACED_VIEW, scene, settings)?;
    Ok((picture, (traced_so_far(renderer) > earlier).then(|| start.elapsed().as_secs_f64() * 1e3)))
}

fn lit_picture(renderer: &mut Renderer, view: usize, scene: &Scene, settings: &Settings) -> Result<Pixels> {
    let settings = &Settings { view: View::Lit, probe: None, ..settings.clone() };
    let frame = renderer.draw_view(view, scene, settings, &Shot::new(settings.time, settings.resolution))?;
    Ok(Pixels { size: settings.resolution, rgba: frame.picture.read(0)? })
}

/// The lit picture's FLIP against the path-traced one, at the pixels that `errors` counts.
pub(crate) fn measure_light(
    renderer: &mut Renderer,
    scene: &Scene,
    settings: &Settings,
    errors: &Errors,
) -> Result<ErrorMap> {
    let (traced, _) = traced_picture(renderer, scene, settings)?;
    let view = if settings.technique == Technique::Reference { TRACED_VIEW } else { 0 };
    let flip = flip_errors(&lit_picture(renderer, view, scene, settings)?, &traced)?;
    Ok(errors.silhouette.iter().zip(flip).map(|(counted, error)| counted.map(|_| error.into())).collect())
}
