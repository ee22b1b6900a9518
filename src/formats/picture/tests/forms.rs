//! Each variant of each picture format decodes to the right values, or is refused with a message that names it.

use image::codecs::jpeg::JpegEncoder;
use image::{ImageEncoder, ImageFormat};
use tiff::encoder::colortype::{Gray16, Gray32Float, GrayI16};
use tiff::tags::Tag;

use super::files::{self, TagValue};
use super::{DecodedImage, assert_refused, cell_size, distance_from_ramp, open};

#[test]
fn every_format_decodes_the_same_ramp_whatever_the_file_is_called() {
    for (name, file, tolerance) in files::ramps() {
        let is_raw = [".r16", ".r32", ".raw"].iter().any(|extension| name.ends_with(extension));
        let other_names: &[&str] = if is_raw { &[] } else { &["no_extension", "wrong.png"] };
        for saved_as in [name, &name.to_uppercase()].iter().chain(other_names) {
            let picture = open(saved_as, &file).unwrap_or_else(|error| panic!("{name}: {error}"));
            assert_eq!(picture.size(), [16, 16], "{name}");
            assert!(crate::detect::content::is_grey(&picture), "{name}");
            assert_eq!(
                picture.can_hold_radiance(),
                name.ends_with(".exr") || name.ends_with(".hdr"),
                "{name}"
            );
            let distance = distance_from_ramp(picture, [0.0, 1.0]);
            assert!(distance <= tolerance, "{name} as {saved_as} is off by {distance}");
        }
    }
}

#[test]
fn raw_terrain_is_read_in_either_byte_order() {
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let file: Vec<u8> = (0..256).flat_map(|index| order(index * 100)).collect();
        assert!(distance_from_ramp(open("terrain.raw", &file).unwrap(), [0.0, 25500.0 / 65535.0]) < 1e-6);
    }
}

#[test]
fn exif_rotation_is_applied() {
    // EXIF data with a single tag: Orientation (0x0112) is 6, which means a quarter turn clockwise.
    let turn_clockwise = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    let mut file = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut file, 100);
    encoder.set_exif_metadata(turn_clockwise.to_vec()).unwrap();
    let lying = image::imageops::rotate270(&image::GrayImage::from_raw(32, 8, files::bytes()).unwrap());
    encoder.encode_image(&lying).unwrap();
    let picture = open("photo.jpg", &file).unwrap();
    assert_eq!(picture.size(), [32, 8]);
    assert!(distance_from_ramp(picture, [0.0, 1.0]) < 0.02);
}

#[test]
fn a_tiff_is_turned_as_its_orientation_tag_says() {
    use image::metadata::Orientation;
    for orientation in 1..=8 {
        let file =
            files::tiff::<Gray16>(&files::words(), &[(Tag::Orientation, TagValue::Shorts(&[orientation]))]);
        let mut expected = files::grey16(files::words());
        expected.apply_orientation(Orientation::from_exif(orientation as u8).unwrap());
        let texels = open("a.tif", &file).unwrap().to_data().texels;
        assert_eq!(texels.as_flattened(), expected.to_rgba8().into_raw(), "{orientation}");
    }
}

#[test]
fn premultiplied_colours_are_divided_by_their_alpha() {
    let tags = [(Tag::ExtraSamples, TagValue::Shorts(&[1]))];
    let file = files::tiff::<tiff::encoder::colortype::RGBA8>(&[40, 20, 0, 51].repeat(256), &tags);
    assert_eq!(open("a.tif", &file).unwrap().to_color().texels[0], [200, 100, 0, 51]);
}

#[test]
fn planar_tiff_is_interleaved() {
    const SHORT: u16 = 3;
    let directory = |entries: &[(Tag, u16, u32)]| -> Vec<u8> {
        let entry = |&(tag, count, value): &(Tag, u16, u32)| {
            [[tag.to_u16(), SHORT, count, 0].map(u16::to_le_bytes).as_flattened(), &value.to_le_bytes()]
                .concat()
        };
        (entries.len() as u16).to_le_bytes().into_iter().chain(entries.iter().flat_map(entry)).collect()
    };
    // Two pixels in three planes at byte 8, then the strips' offsets at byte 14 and their lengths at byte 20.
    let start = b"II*\0\x1a\0\0\0\x01\x02\x03\x04\x05\x06\x08\0\x0a\0\x0c\0\x02\0\x02\0\x02\0";
    // Each entry is a tag, how many values it has, and either the value or the offset of the values.
    let tags = [
        (Tag::ImageWidth, 1, 2),
        (Tag::ImageLength, 1, 1),
        (Tag::BitsPerSample, 1, 8),
        (Tag::PhotometricInterpretation, 1, 2), // RGB
        (Tag::StripOffsets, 3, 14),
        (Tag::SamplesPerPixel, 1, 3),
        (Tag::StripByteCounts, 3, 20),
        (Tag::PlanarConfiguration, 1, 2), // Separate planes
    ];
    let file = [&start[..], &directory(&tags), &[0; 4]].concat();
    assert_eq!(open("planar.tif", &file).unwrap().to_data().texels, [[1, 3, 5, 255], [2, 4, 6, 255]]);
}

#[test]
fn lzw_tiles_that_overhang_the_picture_are_read() {
    let sample = |x, y, plane| if x + y < 60 { 7 } else { 50 * plane as u8 };
    for width in 65..100 {
        let file = files::tiled_planes([width, 70], sample);
        let expected = (0..width * 70).map(|index| (index % width, index / width));
        let expected = expected.map(|(x, y)| [sample(x, y, 0), sample(x, y, 1), sample(x, y, 2), 255]);
        assert!(open("a.tif", &file).unwrap().to_data().texels.into_iter().eq(expected), "{width}");
    }
}

#[test]
fn one_bit_tiff_is_unpacked() {
    let file = files::retagged_tiff(&[0b1100_0000; 256], &[(Tag::BitsPerSample, 1)]);
    let heights = open("mask.tif", &file).unwrap().into_heights();
    assert_eq!([0, 1, 2, 7, 8].map(|x| heights.at(x, 3)), [1.0, 1.0, 0.0, 0.0, 1.0]);
}

#[test]
fn no_data_cells_are_filled_from_their_neighbours() {
    fn with_hole<T: Copy>(mut samples: Vec<T>, marker: T) -> Vec<T> {
        (5..9).for_each(|row| samples[row * 16 + 6..][..4].fill(marker));
        samples
    }
    let marked = |marker| [(Tag::GdalNodata, TagValue::Text(marker))];
    let metres = || files::ramp(|level| 400.0 + level * 3000.0);
    for (name, file) in [
        ("tagged.tif", files::tiff::<Gray32Float>(&with_hole(metres(), -9999.0), &marked("-9999"))),
        ("rounded.tif", files::tiff::<Gray32Float>(&with_hole(metres(), f32::MIN), &marked("-3.4e+38"))),
        ("nan.tif", files::tiff::<Gray32Float>(&with_hole(metres(), f32::NAN), &marked("nan"))),
        ("srtm.tif", files::tiff::<GrayI16>(&with_hole((0..256).collect(), i16::MIN), &[])),
        ("unsigned.tif", files::tiff::<Gray16>(&with_hole(files::words(), 1), &marked("1"))),
        ("infinite.exr", files::openexr(&[("Y", with_hole(files::ramp(|level| level), f32::INFINITY))])),
    ] {
        let picture = open(name, &file).unwrap();
        assert_eq!(picture.facts().no_data_cells, 16, "{name}");
        let distance = distance_from_ramp(picture, [0.0, 1.0]);
        assert!(distance < 0.02, "{name} is off by {distance}");
    }
    assert_refused("void.tif", &files::tiff::<GrayI16>(&[-9999; 256], &marked("-9999")), "no data");
}

#[test]
fn cell_size_is_in_the_units_of_the_elevation() {
    let geotiff = |keys: &[[u16; 4]], cell: f64, north: f64| {
        let keys = [&[[1, 1, 0, keys.len() as u16]], keys].concat();
        let tags = [
            (Tag::GeoKeyDirectoryTag, TagValue::Shorts(keys.as_flattened())),
            (Tag::ModelPixelScaleTag, TagValue::Doubles(&[cell, cell, 0.0])),
            (Tag::ModelTiepointTag, TagValue::Doubles(&[0.0, 0.0, 0.0, 7.0, north, 0.0])),
        ];
        open("dem.tif", &files::tiff::<Gray32Float>(&files::ramp(|level| level * 100.0), &tags)).unwrap()
    };
    let rounded = |picture: DecodedImage| cell_size(&picture).unwrap().map(f64::round);
    // A GeoKey is its ID, 0 for a value stored in place, a count of 1, and the value.
    let projected = [1024, 0, 1, 1];
    let geographic = [1024, 0, 1, 2];
    let cells_in_feet = [3076, 0, 1, 9002];
    let elevations_in_metres = [4099, 0, 1, 9001];
    let web_mercator = [3072, 0, 1, 3857];
    // At 60° north, a degree of longitude and a Mercator metre both cover half of what they do at the equator.
    let northing_at_60_degrees = 8_399_738.0;
    assert_eq!(rounded(geotiff(&[projected], 25.0, 0.0)), [25.0; 2]);
    assert_eq!(rounded(geotiff(&[projected, cells_in_feet, elevations_in_metres], 100.0, 0.0)), [30.0, 30.0]);
    assert_eq!(rounded(geotiff(&[geographic], 0.001, 60.0)), [56.0, 111.0]);
    assert_eq!(rounded(geotiff(&[projected, web_mercator], 100.0, northing_at_60_degrees)), [50.0, 50.0]);
    assert_eq!(cell_size(&open("plain.tif", &files::tiff::<Gray16>(&files::words(), &[])).unwrap()), None);
}

#[test]
fn refusals_name_the_form() {
    for (changes, form) in [
        (&[(Tag::Compression, 6)][..], "old-style JPEG"),
        (&[(Tag::BitsPerSample, 12)], "12-bit"),
        (&[(Tag::PhotometricInterpretation, 8)], "Lab"),
    ] {
        assert_refused("a.tif", &files::retagged_tiff(&files::bytes(), changes), form);
    }
    assert_refused("a.pfm", b"Pf\n1 1\n-1.0\n\0\0\0\0", "PFM");
    assert_refused("a.hdr", b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n+Y 1 +X 1\n\0\0\0\0", "+Y");
    assert_refused("a.exr", &files::openexr(&[("A", vec![1.0; 256])]), "only alpha");
    assert_refused("a.r16", &[0; 24], "square");
    assert_refused("a.png", b"", "empty");
    assert_refused("a.png", b"<!DOCTYPE html><title>404</title>", "not a PNG");
    let folder = tempfile::tempdir().unwrap();
    assert!(
        DecodedImage::open(folder.path(), None).err().unwrap().to_string().contains("not a regular file")
    );
}

#[test]
fn claimed_sizes_are_judged_before_decoding() {
    assert_refused("a.pgm", b"P5 40000 40000 255\n\0", "40000×40000 pixels is past the limit");
    assert_refused("a.pgm", b"P5 70000 1 255\n\0", "past the limit");
    assert_refused("a.hdr", b"#?RADIANCE\n\n-Y 16384 +X 32768\n\0", "4 GiB");
    assert_refused("a.pgm", b"P5 16384 16384 255\n\0", "cannot hold");

    let mut jpeg = files::encoded(files::grey16(files::words()).to_luma8(), ImageFormat::Jpeg);
    let frame = jpeg.windows(2).position(|pair| pair == [0xff, 0xc0]).unwrap();
    jpeg[frame + 5..][..4].copy_from_slice(&[0x40, 0, 0x40, 0]);
    assert_refused("a.jpg", &jpeg, "cannot hold 16384×16384");
}
