//! Pictures of the difference between two pictures.

use flip_rs::{DEFAULT_PPD, MAGMA, RgbImage, ldr_flip};

use super::still::on_white;
use crate::settings::Difference;
use crate::{Error, Result};

/// 8-bit sRGB pixels, row by row from the top left.
#[derive(Clone)]
pub(crate) struct Pixels {
    pub size: [u32; 2],
    pub rgba: Vec<[u8; 4]>,
}

/// Returns the picture of the difference, and its mean from 0 to 1.
pub(super) fn difference(measure: Difference, test: &Pixels, reference: &Pixels) -> Result<(Pixels, f64)> {
    let (rgba, mean) = match measure {
        Difference::Flip => flip(&flip_errors(test, reference)?),
        Difference::Absolute | Difference::Off => absolute(&on_white(&test.rgba), &on_white(&reference.rgba)),
    };
    Ok((Pixels { size: test.size, rgba }, mean))
}

/// The error of each pixel by FLIP (Andersson et al. 2020) with its standard viewer, who sees 67 pixels a degree.
pub(super) fn flip_errors(test: &Pixels, reference: &Pixels) -> Result<Vec<f32>> {
    let image = |Pixels { size, rgba }: &Pixels| {
        RgbImage::new(size[0] as usize, size[1] as usize, on_white(rgba).into_flattened())
    };
    let errors = || ldr_flip(&image(reference)?, &image(test)?, DEFAULT_PPD);
    let errors =
        errors().map_err(|error| Error::Limit(format!("FLIP cannot compare these pictures: {error}")))?;
    Ok(errors.into_pixels())
}

/// FLIP's errors in its standard colours, and their mean.
fn flip(errors: &[f32]) -> (Vec<[u8; 4]>, f64) {
    let colors =
        MAGMA.map(|[red, green, blue]| [red, green, blue, 1.0].map(|part| (255.0 * part).round() as u8));
    let mean = errors.iter().copied().map(f64::from).sum::<f64>() / errors.len() as f64;
    (errors.iter().map(|error| colors[usize::from((255.0 * error + 0.5) as u8)]).collect(), mean)
}

fn absolute(test: &[[u8; 3]], reference: &[[u8; 3]]) -> (Vec<[u8; 4]>, f64) {
    let apart = |(a, b): (&[u8; 3], &[u8; 3])| {
        [a[0].abs_diff(b[0]), a[1].abs_diff(b[1]), a[2].abs_diff(b[2]), u8::MAX]
    };
    let pixels: Vec<[u8; 4]> = test.iter().zip(reference).map(apart).collect();
    let sum: u64 = pixels.iter().flat_map(|pixel| &pixel[..3]).map(|&part| u64::from(part)).sum();
    let mean = sum as f64 / (3.0 * 255.0 * pixels.len() as f64);
    (pixels, mean)
}
