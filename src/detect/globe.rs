//! Guesses whether a picture covers a whole sphere, as the map of a planet or a panorama of the sky does.

use super::Guess;
use crate::formats::picture::{DecodedImage, FileFormat};
use crate::settings::{Key, Shape};

/// A georeferenced map covers the globe if it spans at least these degrees of longitude and of latitude. Many global
/// data sets stop a little short of the poles.
const MIN_SPAN: [f64; 2] = [355.0, 175.0];

/// A georeference settles the question. Without one, a picture that is twice as wide as high is taken to span 360° by
/// 180°, unless it is an SRTM tile, which always spans one degree.
pub(crate) fn covers_a_sphere(picture: &DecodedImage) -> bool {
    let [width, height] = picture.size();
    match &picture.placement().grid {
        Some(grid) => grid.span_in_degrees().is_some_and(|span| span.cmpgt(MIN_SPAN.into()).all()),
        None => width == 2 * height && !picture.is_cropped() && picture.format() != FileFormat::Srtm,
    }
}

/// The shape for a height map that comes without a model.
pub(crate) fn shape(picture: &DecodedImage) -> Guess<Shape> {
    match covers_a_sphere(picture) {
        true => {
            Guess::new(Key::shape, Shape::Icosahedron, "it spans a whole globe, or is twice as wide as high")
        }
        false => Guess::new(Key::shape, Shape::Plane, "it does not span a globe"),
    }
}
