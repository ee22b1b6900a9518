//! The picture readers, on files that the tests write and on the corpus.

mod corpus;
mod damage;
mod files;
mod forms;
mod roles;

use super::DecodedImage;
use crate::error::Result;

fn open(name: &str, bytes: &[u8]) -> Result<DecodedImage> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    DecodedImage::open(&path, None)
}

fn cell_size(picture: &DecodedImage) -> Option<[f64; 2]> {
    crate::detect::georeference::cell_size_in_elevation_units(picture.placement())
}

#[track_caller]
fn assert_refused(name: &str, bytes: &[u8], cause: &str) {
    let message = open(name, bytes).err().unwrap_or_else(|| panic!("{name} opened")).to_string();
    assert!(message.contains(name) && message.contains(cause), "{message}");
}

/// The greatest distance of a picture's heights from a ramp that rises row by row from the top left.
fn distance_from_ramp(picture: DecodedImage, [lowest, highest]: [f32; 2]) -> f32 {
    let [width, height] = picture.size();
    let heights = picture.into_heights();
    let distance = |index: usize| {
        let level = (heights.at(index % width, index / width) - lowest) / (highest - lowest);
        (level - index as f32 / (width * height - 1) as f32).abs()
    };
    (0..width * height).map(distance).max_by(f32::total_cmp).unwrap()
}
