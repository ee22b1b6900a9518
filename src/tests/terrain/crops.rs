//! `--crop` gives what a file of just that area would.

use std::io::Cursor;

use glam::{DVec2, dvec2};
use tiff::encoder::{TiffEncoder, colortype};

use super::draping::{color_map, red_dot};
use super::{CELL, GeoTiff, SIDE, difference, forms, ground, open, tile, try_open};
use crate::Scene;
use crate::testing::Files;

/// Columns 10 to 29 and rows 6 to 21 of the test terrain, in UTM.
const CROP: &str = "crop=500800,5098240,502400,5099520";
const SIZE: [usize; 2] = [20, 16];

/// The file that a GIS would write for [`CROP`].
fn precut(files: &Files) -> String {
    let cells: Vec<f32> =
        ground().chunks(SIDE).skip(6).take(16).flat_map(|row| row[10..30].to_vec()).collect();
    let place = [5e5 + 10.0 * CELL, 51e5 - 6.0 * CELL, CELL, -CELL];
    files.bytes("precut.tif", &GeoTiff { size: SIZE, place, ..GeoTiff::of(&cells) }.file())
}

fn size_of(scene: &Scene) -> [usize; 2] {
    scene.height_map.layers[0][0].size()
}

#[test]
fn a_crop_of_any_form_is_the_same_ground_as_a_file_of_that_area() {
    let files = Files::new();
    let precut = precut(&files);
    for (name, bytes, flags) in forms::all() {
        let crop = match name {
            "grid.asc" => "crop=500800,5002080,502400,5003360",
            "terrarium.png" | "rgb.png" => "crop=10,6,30,22",
            "N45E006.hgt" => "crop=6.21,45.55,6.62,45.88",
            "feet.tif" | "mercator.tif" | "degrees.tif" | "N45E006.SRTMGL3.hgt.zip" => continue,
            _ => CROP,
        };
        let both = ["exaggeration=1.5", &format!("exaggeration=1.5 {flags} {crop}")];
        let apart = difference(&[&precut], &[&files.bytes(name, &bytes)], both);
        assert!(apart < 0.01, "{name}: {apart}");
    }
}

#[test]
fn a_crop_spans_tiles_and_is_saved_with_its_scene() {
    let files = Files::new();
    let [west, middle, east] = [("west.tif", 0, 21), ("middle.tif", 20, 40), ("east.tif", 40, SIDE)]
        .map(|(name, left, right)| files.bytes(name, &tile(left, right).file()));
    let precut = precut(&files);
    assert_eq!(difference(&[&precut], &[&east, &west, &middle], ["", CROP]), 0.0);
    let (_, settings, _) = open(&[&east, &west, &middle], CROP);
    let saved = files.text("saved.toml", &settings.to_scene_file(files.path("").as_ref()).unwrap());
    assert_eq!(difference(&[&precut], &[&saved], ["", ""]), 0.0);
}

#[test]
fn a_projected_map_takes_its_crop_in_degrees_too() {
    let files = Files::new();
    let dem = files.bytes("dem.tif", &GeoTiff::of(&ground()).file());
    // By PROJ, these corners lie just inside those of `CROP`.
    let (scene, _, warnings) = open(&[&dem], "crop=9.0106,46.0379,9.0308,46.0491");
    assert_eq!((size_of(&scene), &*warnings), (SIZE, ""));
    assert!(scene.height_map.layers == open(&[&dem], CROP).0.height_map.layers);
}

#[test]
fn a_map_stays_on_its_place_of_a_cropped_ground() {
    let files = Files::new();
    let dem = files.bytes("dem.tif", &GeoTiff::of(&ground()).file());
    let placed = files.bytes("placed.tif", &color_map().file());
    let is_on_dot = |u: f64, v: f64| (dvec2(u, v) * SIDE as f64).distance(dvec2(14.5, 11.5)) < 2.0;
    let stretched = files.colors("stretched.png", 192, |u, v| {
        if is_on_dot(u, v) { [0.9, 0.05, 0.05] } else { [0.2, 0.8, 0.5] }.into()
    });
    for map in [placed, stretched] {
        let (centre, width) =
            red_dot(&open(&[&dem, &map], CROP).0, DVec2::from(SIZE.map(|side| side as f64)));
        assert!(
            centre.distance(dvec2(4.5, 5.5)) < 0.2 && (width - 4.0).abs() < 0.3,
            "{map}: {width} at {centre}"
        );
    }
}

#[test]
fn a_map_that_is_blank_within_the_crop_is_still_a_colour_map() {
    let files = Files::new();
    let dem = files.bytes("dem.tif", &GeoTiff::of(&ground()).file());
    let world_file = format!("{CELL}\n0\n0\n-{CELL}\n{}\n{}\n", 5e5 + CELL / 2.0, 51e5 - CELL / 2.0);
    for (name, blank) in [("route", [0; 4]), ("snow", [255; 4])] {
        let path = files.path(&format!("{name}.png"));
        let color = |_, y| image::Rgba(if y + 2 < SIDE as u32 { blank } else { [200, 0, 0, 255] });
        image::RgbaImage::from_fn(SIDE as u32, SIDE as u32, color).save(&path).unwrap();
        files.text(&format!("{name}.pgw"), &world_file);
        assert_eq!(open(&[&dem, &path], CROP).1.color_map, Some(path.into()));
    }
}

#[test]
fn the_strips_outside_a_crop_are_never_read() {
    let files = Files::new();
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap().with_compression(tiff::encoder::Compression::Lzw);
    let mut image = encoder.new_image::<colortype::Gray16>(64, 512).unwrap();
    image.rows_per_strip(8).unwrap();
    image.write_data(&(0..64 * 512_u16).map(|cell| cell.wrapping_mul(cell)).collect::<Vec<_>>()).unwrap();
    let mut bytes = file.into_inner();
    let clean = files.bytes("clean.tif", &bytes);
    let middle = bytes.len() / 2;
    bytes[middle..middle + 4000].fill(0xff);
    let damaged = files.bytes("damaged.tif", &bytes);
    assert!(try_open(&[&damaged], "").is_err());
    assert_eq!(difference(&[&clean], &[&damaged], ["crop=9,13,50,70"; 2]), 0.0);
}

#[test]
fn a_crop_that_misses_says_what_would_do() {
    let files = Files::new();
    let dem = files.bytes("dem.tif", &GeoTiff::of(&ground()).file());
    let plain = files.heights("plain.png", 8, |u, _| u);
    for (path, crop, parts) in [
        (
            &dem,
            "crop=6,45,7,46",
            &["outside", "500000,5096160,503840,5100000", "in degrees 9.0000,46.0190"][..],
        ),
        (&dem, "crop=500800,5098240,500810,5099520", &["2×2 cells"]),
        (&plain, "crop=20,20,30,30", &["outside", "0,0,8,8 pixels"]),
        (&dem, "crop=502400,5098240,500800,5099520", &["W less than E"]),
    ] {
        let message = try_open(&[path], crop).unwrap_err().to_string();
        assert!(parts.iter().all(|part| message.contains(part)), "{message}");
    }
    let (scene, _, warnings) = open(&[&dem], "crop=499000,5098240,502400,5099520");
    assert!(size_of(&scene) == [30, 16] && warnings.contains("reaches past"), "{warnings}");
}
