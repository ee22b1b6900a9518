//! Elevation models, from their files to pictures and prints.

mod corpus;
mod crops;
mod cut_outs;
mod draping;
mod forms;
mod metadata;
mod posters;

use std::path::PathBuf;

use glam::Vec3;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::disk::Guard;
use crate::export::MeshFormat;
use crate::monitor::Monitor;
use crate::settings::{Assignments, Shape, declaration};
use crate::testing::{Files, Seeded};
use crate::{MeshSummary, Result, Scene, Settings, resolve};
use forms::{CELL, GeoTiff, SIDE, ground, tile};

/// Opens files as the command line does, and also returns the warnings.
fn try_open(paths: &[&str], flags: &str) -> Result<(Scene, Settings, String)> {
    let flag =
        |word: &str| word.split_once('=').map(|(name, value)| (declaration(name).unwrap().key, value.into()));
    let flags = Assignments(flags.split_whitespace().filter_map(flag).collect());
    let monitor = Monitor::default();
    let (paths, mut settings): (Vec<PathBuf>, _) =
        (paths.iter().map(Into::into).collect(), Settings::default());
    let scene = Scene::empty().open_files(&paths, &mut settings, &flags, &monitor)?;
    Ok((scene, settings, monitor.take_warnings().iter().map(ToString::to_string).collect()))
}

fn open(paths: &[&str], flags: &str) -> (Scene, Settings, String) {
    try_open(paths, flags).unwrap()
}

fn export(paths: &[&str], flags: &str) -> (Vec<[Vec3; 3]>, MeshSummary) {
    let (scene, settings, _) = open(paths, &format!("up=y {flags}"));
    let files = Files::new();
    let monitor = Monitor::default();
    let description = resolve::mesh_file(&scene, &settings, MeshFormat::Stl, &monitor).unwrap();
    let path = files.path("a.stl");
    let summary =
        crate::export::save(&description, path.as_ref(), &Guard::new(Vec::new(), &monitor)).unwrap();
    let bytes = std::fs::read(path).unwrap();
    (bytes[84..].chunks(50).map(|facet| bytemuck::pod_read_unaligned(&facet[12..48])).collect(), summary)
}

/// The furthest apart that two exports' vertices are, as a share of the first one's relief.
fn difference(a: &[&str], b: &[&str], [first_flags, second_flags]: [&str; 2]) -> f32 {
    let [a, b] = [(a, first_flags), (b, second_flags)]
        .map(|(paths, flags)| export(paths, &format!("level=24 {flags}")).0.concat());
    let relief = a.iter().map(|point| 2.0 * point.y).fold(0.0, f32::max);
    a.iter().zip(&b).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max) / relief
}

#[test]
fn one_ground_gives_one_export_in_every_form() {
    let files = Files::new();
    let clean = files.bytes("first.tif", &GeoTiff::of(&ground()).file());
    for (name, bytes, flags) in forms::all() {
        for relief in ["", "exaggeration=1.5"] {
            let apart =
                difference(&[&clean], &[&files.bytes(name, &bytes)], [relief, &format!("{relief} {flags}")]);
            assert!(apart < 0.01, "{name} {relief}: {apart}");
        }
    }
}

#[test]
fn an_exaggeration_is_a_multiple_of_true_scale_and_is_stated() {
    let files = Files::new();
    let path = files.bytes("a.tif", &GeoTiff::of(&ground()).file());
    let heights = export(&[&path], "size=150 exaggeration=1.5 max-error=0.05")
        .0
        .concat()
        .into_iter()
        .map(|point| point.y);
    let span = |values: Vec<f32>| {
        f64::from(
            values.iter().copied().fold(f32::MIN, f32::max) - values.iter().copied().fold(f32::MAX, f32::min),
        )
    };
    let expected = 1.5 * 150.0 * span(ground()) / (SIDE as f64 * CELL);
    assert!((span(heights.collect()) / expected - 1.0).abs() < 0.01);
    for (flags, factor) in
        [("exaggeration=1.5", 1.5), ("scale=75,150,75", 2.0), ("exaggeration=2 elevation-unit=feet", 2.0)]
    {
        let (scene, settings, _) = open(&[&path], flags);
        assert!((resolve::exaggeration(&scene, &settings).unwrap() - factor).abs() < 1e-6, "{flags}");
    }
    assert!(try_open(&[&path], "exaggeration=1 amount=1").is_err());
    let (scene, settings, _) = open(&[&files.heights("plain.png", 8, |u, _| u)], "exaggeration=1");
    let refusal = resolve::export(&scene, &settings).err().unwrap();
    assert!(refusal.to_string().contains("--cell-size"));
}

/// The size of the box round an export, in its own axes, smallest first.
fn sorted_sides(paths: &[&str], flags: &str) -> [f32; 3] {
    let points = export(paths, flags).0.concat().into_iter();
    let mut sides =
        (points.clone().fold(Vec3::MIN, Vec3::max) - points.fold(Vec3::MAX, Vec3::min)).to_array();
    sides.sort_by(f32::total_cmp);
    sides
}

#[test]
fn an_amount_is_the_height_of_elevations_in_any_sample_type() {
    let files = Files::new();
    let unsigned = files.bytes("unsigned.tif", &GeoTiff::of_words(&ground(), 1).file());
    let floats = files.bytes("floats.tif", &GeoTiff::of(&ground()).file());
    let scene = "version = 1\nshape = \"plane\"\ndisplace = \"texture\"\nheight = \"unsigned.tif\"\nstretch = false\n";
    for path in [unsigned, floats, files.text("released.toml", scene)] {
        let [height, ..] = sorted_sides(&[&path], "size=100 amount=10 max-error=0.05");
        assert!((height - 10.0).abs() < 0.1, "{path}: {height}");
    }
    // A picture without units is still measured from black to white.
    let faint = files.heights("faint.png", 8, |u, _| 0.1 * u);
    assert!(sorted_sides(&[&faint], "size=100 amount=10 level=8")[0] < 1.0);
}

#[test]
fn a_size_is_that_of_what_is_left_round_the_holes() {
    let files = Files::new();
    let [_, width, length] = sorted_sides(&[&ring(&files)], "no-data=hole size=150 max-error=0.5");
    assert!((length - 150.0).abs() < 0.01 && width > 149.0, "{width} × {length}");
}

#[test]
fn tiles_join_across_the_antimeridian() {
    let files = Files::new();
    let tile = |name, first: i16| {
        let cells = (0..11 * 11).flat_map(|cell| (first + cell % 11).to_be_bytes());
        files.bytes(name, &cells.collect::<Vec<_>>())
    };
    let west = tile("N00E179.hgt", 100);
    let east = tile("N00W180.hgt", 110);
    for paths in [[&*west, &east], [&east, &west]] {
        let (scene, _, warnings) = open(&paths, "");
        let heights = &scene.height_map.layers[0][0];
        assert_eq!((heights.size(), &*warnings), ([21, 11], ""));
        assert!((0..21).all(|x| (heights.at(x, 5) - x as f32 / 20.0).abs() < 1e-6));
    }
}

#[test]
fn tiles_make_one_ground_in_any_order_or_are_refused_by_name() {
    let files = Files::new();
    let [whole, west, east] = [("whole.tif", 0, SIDE), ("west.tif", 0, 21), ("east.tif", 20, SIDE)]
        .map(|(name, left, right)| files.bytes(name, &tile(left, right).file()));
    assert_eq!(
        [[&*west, &east], [&east, &west]].map(|tiles| difference(&[&whole], &tiles, ["", ""])),
        [0.0; 2]
    );

    let (_, settings, _) = open(&[&west, &east], "");
    let saved = files.text("saved.toml", &settings.to_scene_file(files.path("").as_ref()).unwrap());
    assert!(!std::fs::read_to_string(&saved).unwrap().contains(&files.path("")));
    assert_eq!(difference(&[&whole], &[&saved], ["", ""]), 0.0);

    for (place, keys, cause) in [
        ([5e5 + 20.5 * CELL, 51e5, CELL, -CELL], 32632, "one grid"),
        ([5e5 + 20.0 * CELL, 51e5, 30.0, -30.0], 32632, "different sizes"),
        ([5e5 + 20.0 * CELL, 51e5, CELL, -CELL], 32633, "coordinate systems"),
        ([5e5 + 1e9 * CELL, 51e5, CELL, -CELL], 32632, "cells away"),
    ] {
        let odd = files.bytes(
            "odd.tif",
            &GeoTiff { place, keys: vec![[1024, 1], [3072, keys]], ..tile(20, SIDE) }.file(),
        );
        let message = try_open(&[&west, &odd], "").unwrap_err().to_string();
        assert!([cause, "odd.tif", "west.tif"].iter().all(|part| message.contains(part)), "{message}");
    }
}

#[test]
fn a_georeferenced_map_is_a_sphere_only_if_it_spans_the_globe() {
    let files = Files::new();
    for (cell, shape) in [(0.01, Shape::Plane), (3.75, Shape::Icosahedron)] {
        let tiff = GeoTiff {
            place: [-180.0, 90.0, cell, -cell],
            keys: vec![[1024, 2]],
            ..GeoTiff::of(&ground().repeat(2))
        };
        assert_eq!(open(&[&files.bytes("a.tif", &tiff.file())], "").1.shape, shape);
    }
}

/// A ring of data, 8 to 21 cells from the middle.
fn ring(files: &Files) -> String {
    let from_middle = |cell: usize| ((cell % SIDE) as f32 - 23.5).hypot((cell / SIDE) as f32 - 23.5);
    let cells = ground()
        .into_iter()
        .enumerate()
        .map(|(cell, value)| if (8.0..21.0).contains(&from_middle(cell)) { value } else { f32::NAN });
    files.bytes("ring.tif", &GeoTiff::of(&cells.collect::<Vec<_>>()).file())
}

#[test]
fn a_cut_out_is_closed_and_its_base_has_the_outlines_area() {
    let files = Files::new();
    let (triangles, summary) = export(&[&ring(&files)], "no-data=hole solid=1 size=42 max-error=0.1");
    let lowest = triangles.concat().iter().map(|point| point.y).fold(0.0, f32::min);
    let base = triangles.iter().filter(|corners| corners.iter().all(|point| point.y == lowest));
    let areas: Vec<f32> = base.map(|&[a, b, c]| -0.5 * (b - a).cross(c - a).y).collect();
    let share = areas.iter().sum::<f32>() / (std::f32::consts::PI * (21.0 * 21.0 - 8.0 * 8.0));
    assert!(
        summary.open_edges == 0 && areas.iter().all(|&area| area > 0.0) && (share - 1.0).abs() < 0.015,
        "{share}"
    );
}

#[test]
fn much_missing_data_gets_a_warning_or_a_level() {
    let files = Files::new();
    let lowest =
        |flags, path: &str| export(&[path], flags).0.concat().iter().map(|point| point.y).fold(0.0, f32::min);
    let path = ring(&files);
    assert!(open(&[&path], "").2.contains("--no-data") && open(&[&path], "no-data=fill").2.is_empty());
    // A unit is a cell, or 80 m, and the sea lies at 160 m.
    let [dry, flooded] = [
        "size=48 exaggeration=1 no-data=0 level=3",
        "size=48 exaggeration=1 no-data=0 level=3 sea-level=160",
    ]
    .map(|flags| lowest(flags, &path));
    assert!((flooded - dry - 2.0).abs() < 0.01, "{dry} {flooded}");
}

#[test]
fn damaged_files_give_an_error_or_a_finite_ground() {
    let files = Files::new();
    let mut seeded = Seeded::new();
    for (name, whole, _) in forms::all() {
        for case in 0..40 {
            let mut bytes = whole.clone();
            match case % 4 {
                0 => bytes.truncate(seeded.pick(0..whole.len())),
                // Damage is aimed at the start and the end of the file too, where the headers are.
                part => {
                    let range = [0..whole.len(), 0..120, whole.len() - 300..whole.len()][part - 1].clone();
                    for (place, byte) in seeded.pick(prop::collection::vec(any::<(Index, u8)>(), 1..4)) {
                        *place.get_mut(&mut bytes[range.clone()]) = byte;
                    }
                }
            }
            match try_open(&[&files.bytes(name, &bytes)], "") {
                Ok((scene, settings, _)) => assert!(
                    resolve::surface(&scene, &settings, 0.0).bounds().radius.is_finite(),
                    "{name} {case}"
                ),
                Err(error) => assert!(error.to_string().contains(name), "{error}"),
            }
        }
    }
}
