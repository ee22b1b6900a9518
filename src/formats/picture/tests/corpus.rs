//! Files that real tools wrote, from the folder that `RELIEVO_CORPUS` names.

use super::{DecodedImage, cell_size, distance_from_ramp};
use crate::asset::raster::Heights;
use crate::testing::{check_corpus_table, corpus};

/// The files that may be refused, and the form that each message must name.
const REFUSALS: [(&str, &str); 6] = [
    ("u12.tif", "12-bit"),
    ("i16_sparse.tif", "sparse"),
    ("Rec709_YC.exr", "luminance/chroma"),
    ("rgb_htj2k32.exr", "HTJ2K"),
    ("plus_y.hdr", "+Y"),
    ("grey.pfm", "PFM"),
];

#[test]
#[ignore = "needs RELIEVO_CORPUS"]
fn every_listed_picture_gives_its_size_and_range() {
    check_corpus_table("expected-images.csv", check);
}

fn check(row: &str) -> Result<(), String> {
    let fields: Vec<&str> = row.split(',').collect();
    let [file, size, .., lowest, highest] = fields[..] else { return Err("too few fields".into()) };
    let range: [f32; 2] = [lowest, highest].map(|number| number.parse().unwrap());
    let picture = match DecodedImage::open(&corpus().join(file), None) {
        Ok(picture) => picture,
        Err(error) => {
            let message = error.to_string();
            let is_allowed =
                REFUSALS.iter().any(|(name, form)| file.ends_with(name) && message.contains(form));
            return if is_allowed && message.contains(" out.") { Ok(()) } else { Err(message) };
        }
    };

    let facts = picture.facts();
    let no_data_cells =
        row.split_once(" x").map_or(0, |(_, rest)| rest.split(',').next().unwrap().parse().unwrap());
    // JPEG decoders differ in their rounding.
    let tolerance =
        |value: f32| if facts.format == "JPEG" || file.contains("jpeg") { 3.0 } else { 1e-5 * value.abs() };
    if format!("{}x{}", facts.size[0], facts.size[1]) != size
        || facts.no_data_cells != no_data_cells
        || (0..2).any(|end| (facts.range[end] - range[end]).abs() > tolerance(range[end]))
    {
        return Err(format!("{facts:?}"));
    }
    if file.starts_with("made/img/") {
        let ends = if picture.is_elevation { [0.0, 1.0] } else { range.map(|end| end / picture.white()) };
        let distance = distance_from_ramp(picture, ends);
        if distance > 0.05 {
            return Err(format!("{distance} from a ramp"));
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs RELIEVO_CORPUS"]
fn real_elevation_models_have_their_cell_size() {
    for (file, side) in [("zh_dem_25.tif", 25.0), ("elev_vinschgau.tif", 250.0)] {
        let picture = DecodedImage::open(&corpus().join("heightmaps").join(file), None).unwrap();
        assert_eq!(cell_size(&picture).map(|size| size.map(f64::round)), Some([side; 2]), "{file}");
    }
}

fn large_heights(file: &str) -> Heights {
    DecodedImage::open(&corpus().join("made/big").join(file), None).unwrap().into_heights()
}

#[test]
#[ignore = "needs RELIEVO_CORPUS"]
fn a_large_16_bit_tiff_stays_16_bit() {
    assert!(matches!(large_heights("16k_u16.tif"), Heights::Unorm(map) if map.size() == [16384, 8192]));
}

#[test]
#[ignore = "needs RELIEVO_CORPUS"]
fn a_large_float_tiff_opens() {
    assert_eq!(large_heights("16k_f32.tif").size(), [16384, 8192]);
}

#[test]
#[ignore = "needs RELIEVO_CORPUS"]
fn a_large_exr_opens() {
    assert_eq!(large_heights("8192sq_rgb.exr").size(), [8192, 8192]);
}
