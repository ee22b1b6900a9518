//! Georeferenced maps lie on the ground where they say.

use std::sync::Arc;

use glam::{DVec2, dvec2};
use image::codecs::jpeg::JpegEncoder;
use image::{Rgb, RgbImage};
use tiff::tags::Tag;

use super::forms::{NOWHERE, Value};
use super::{CELL, GeoTiff, SIDE, ground, open, tile, try_open};
use crate::Scene;
use crate::asset::raster::Raster;
use crate::settings::Key;
use crate::testing::Files;

/// The centre of the ground's highest cell, in cells and in UTM zone 32 N.
const SUMMIT: DVec2 = dvec2(14.5, 11.5);
const SUMMIT_IN_UTM: DVec2 = dvec2(501_160.0, 5_099_080.0);
const GROUND_CELLS: DVec2 = DVec2::splat(SIDE as f64);
const MAP_SIDE: usize = 64;
/// With pixels of 20 m the map covers 16 cells, and its dot 4.
const PIXEL: DVec2 = DVec2::splat(20.0);
const GREEN: [u8; 3] = [60, 200, 120];
const RED: [u8; 3] = [230, 20, 20];

fn is_on_dot(pixel: usize) -> bool {
    (dvec2((pixel % MAP_SIDE) as f64, (pixel / MAP_SIDE) as f64) - 31.5).length() < 8.0
}

fn picture() -> RgbImage {
    let side = MAP_SIDE as u32;
    RgbImage::from_fn(side, side, |x, y| Rgb(if is_on_dot((y * side + x) as usize) { RED } else { GREEN }))
}

/// A map with these 8-bit bands, whose middle lies on the summit.
fn bands<const N: usize>(pixel: impl Fn(usize) -> [u8; N]) -> GeoTiff {
    let bytes = (0..MAP_SIDE * MAP_SIDE).flat_map(pixel).collect();
    let tiff = GeoTiff { size: [MAP_SIDE; 2], form: [8, 1, 1], bytes, ..GeoTiff::of(&[]) };
    GeoTiff { place: centred(SUMMIT_IN_UTM, PIXEL), ..tiff }.with(Tag::SamplesPerPixel, &[N as u16])
}

pub(super) fn color_map() -> GeoTiff {
    bands(|pixel| if is_on_dot(pixel) { RED } else { GREEN }).with(Tag::PhotometricInterpretation, &[2])
}

fn centred(middle: DVec2, pixel: DVec2) -> [f64; 4] {
    let half = pixel * MAP_SIDE as f64 / 2.0;
    [middle.x - half.x, middle.y + half.y, pixel.x, -pixel.y]
}

fn world_file([west, north, east, up]: [f64; 4]) -> String {
    format!("{east}\r\n0\r\n0\r\n{up}\r\n{}\r\n{}\r\n", west + east / 2.0, north + up / 2.0)
}

fn dem(files: &Files) -> String {
    files.bytes("dem.tif", &GeoTiff::of(&ground()).file())
}

#[test]
fn a_layers_map_and_a_mask_lie_where_they_say() {
    let files = Files::new();
    let (dem, dot) = (dem(&files), files.path("dot.png"));
    let side = MAP_SIDE as u32;
    let texel = |x, y| image::Luma([255 * u8::from(is_on_dot((y * side + x) as usize))]);
    image::GrayImage::from_fn(side, side, texel).save(&dot).unwrap();
    files.text("dot.pgw", &world_file(centred(SUMMIT_IN_UTM, PIXEL)));
    // In cells of the whole ground, the crop spans 10 to 30 and 6 to 22.
    for (crop, corner, cells) in [
        ("", DVec2::ZERO, GROUND_CELLS),
        ("crop=500800,5098240,502400,5099520", dvec2(10.0, 6.0), dvec2(20.0, 16.0)),
    ] {
        let (scene, ..) = open(&[&dem], &format!("{crop} mask-map={dot} layer2.height={dot}"));
        for map in [scene.layer_assets().mask_heights().unwrap(), &scene.layer(1).unwrap().height_map] {
            let at = |step: DVec2| map.sample(0, (SUMMIT + step - corner) / cells, 0.0, [false; 2]);
            for way in [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y] {
                assert!(at(1.5 * way) > 0.95 && at(2.5 * way) < 0.05, "{crop} {way}");
            }
        }
    }
    let elsewhere = "crop=502400,5096800,503200,5097600 layer2.midlevel=0 layer2.color=ff0000";
    let (scene, settings, warnings) = open(&[&dem], &format!("{elsewhere} layer2.height={dot}"));
    assert!(warnings.contains("outside the crop"), "{warnings}");
    assert!(!crate::resolve::surface(&scene, &settings, 0.0).displacement.has_colors());
}

/// The centre and the diameter of the red in the colour map, in cells of the ground.
pub(super) fn red_dot(scene: &Scene, cells: DVec2) -> (DVec2, f64) {
    let colors = &scene.materials.colors[0];
    let texel = cells / dvec2(colors.width as f64, colors.height as f64);
    let is_red = |&(_, [red, green, ..]): &(usize, &[u8; 4])| *red > 145 && *green < 110;
    let centre =
        |index: usize| (dvec2((index % colors.width) as f64, (index / colors.width) as f64) + 0.5) * texel;
    let places: Vec<DVec2> =
        colors.texels.iter().enumerate().filter(is_red).map(|(index, _)| centre(index)).collect();
    let area = places.len() as f64 * texel.element_product();
    (places.iter().sum::<DVec2>() / places.len() as f64, 2.0 * (area / std::f64::consts::PI).sqrt())
}

/// The texel over a place of the ground, in cells.
fn texel_at(map: &Raster<[u8; 4]>, cell: DVec2) -> [u8; 4] {
    let uv = cell / GROUND_CELLS;
    map.at((uv.x * map.width as f64) as usize, (uv.y * map.height as f64) as usize)
}

/// Opens the files, checks that the map's red dot lies on the summit, and returns the warnings.
#[track_caller]
fn assert_dot_on_summit(paths: &[&str]) -> String {
    let (scene, _, warnings) = open(paths, "");
    let (centre, width) = red_dot(&scene, GROUND_CELLS);
    assert!(
        centre.distance(SUMMIT) < 0.1 && (width - 4.0).abs() < 0.2,
        "{paths:?}: {width} wide at {centre}"
    );
    let [inside, outside] = [5.0, 12.0].map(|cells| texel_at(&scene.materials.colors[0], SUMMIT + cells));
    assert!((0..3).all(|part| inside[part].abs_diff(GREEN[part]) < 4), "{paths:?}: {inside:?}");
    assert!(inside[3] == 255 && outside == [0; 4] && scene.sources.has_overlay(), "{paths:?}");
    warnings
}

#[test]
fn a_map_of_part_of_the_ground_lies_where_it_says() {
    let files = Files::new();
    let map = files.bytes("map.tif", &color_map().file());
    assert_eq!(assert_dot_on_summit(&[&dem(&files), &map]), "");

    let [west, east] = [("west.tif", 0, 13), ("east.tif", 13, SIDE)]
        .map(|(name, left, right)| files.bytes(name, &tile(left, right).file()));
    assert_eq!(assert_dot_on_summit(&[&east, &map, &west]), "");
}

#[test]
fn maps_in_jpeg_in_a_palette_or_with_many_bands_look_the_same() {
    let files = Files::new();
    let dem = dem(&files);
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, 95).encode_image(&picture()).unwrap();
    let jpeg =
        GeoTiff { form: [8, 1, 7], bytes: jpeg, ..color_map() }.with(Tag::PhotometricInterpretation, &[6]);
    let entry = |index: usize| 257 * u16::from(if index % 256 == 7 { RED } else { GREEN }[index / 256]);
    let palette = bands(|pixel| [if is_on_dot(pixel) { 7 } else { 3 }])
        .with(Tag::PhotometricInterpretation, &[3])
        .with(Tag::ColorMap, &(0..3 * 256).map(entry).collect::<Vec<_>>());
    for (name, tiff) in [("jpeg.tif", jpeg), ("palette.tif", palette)] {
        assert_eq!(assert_dot_on_summit(&[&dem, &files.bytes(name, &tiff.file())]), "");
    }

    let five = bands(|pixel| {
        let [red, green, blue] = if is_on_dot(pixel) { RED } else { GREEN };
        [red, green, blue, 0, 9]
    });
    let warning = assert_dot_on_summit(&[&dem, &files.bytes("five.tif", &five.file())]);
    assert!(warning.contains("of its 5 bands, 1, 2 and 3 are shown"), "{warning}");
}

/// The summit's coordinates are from `gdaltransform`.
#[test]
fn a_map_in_another_coordinate_system_is_reprojected() {
    let files = Files::new();
    let dem = dem(&files);
    let projected = |code| vec![[1024, 1], [3072, code]];
    let laea = vec![(3089, 52.0), (3088, 10.0), (3082, 4_321_000.0), (3083, 3_210_000.0)];
    for (name, keys, number_keys, summit, pixel) in [
        (
            "degrees",
            vec![[1024, 2], [2048, 4326]],
            vec![],
            [9.014_993, 46.045_293],
            PIXEL / dvec2(77_400.0, 111_150.0),
        ),
        ("web", projected(3857), vec![], [1_003_544.4, 5_787_610.5], PIXEL * 1.44),
        ("next_zone", projected(32633), vec![], [36_976.2, 5_116_520.5], PIXEL),
        ("swiss_datum", projected(2056), vec![], [2_722_017.1, 1_100_531.8], PIXEL),
        (
            "spelt_out",
            vec![[1024, 1], [2048, 4326], [3072, 32767], [3075, 10]],
            laea,
            [4_244_668.5, 2_548_542.5],
            PIXEL,
        ),
    ] {
        let map = GeoTiff { place: centred(summit.into(), pixel), keys, number_keys, ..color_map() };
        assert_eq!(assert_dot_on_summit(&[&dem, &files.bytes(&format!("{name}.tif"), &map.file())]), "");
    }
}

#[test]
fn world_files_place_png_and_jpeg_maps() {
    const ESRI_WEB_MERCATOR: &str = r#"PROJCS["WGS_1984_Web_Mercator_Auxiliary_Sphere",GEOGCS["GCS_WGS_1984",
        DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137.0,298.257223563]],PRIMEM["Greenwich",0.0],
        UNIT["Degree",0.0174532925199433]],PROJECTION["Mercator_Auxiliary_Sphere"],PARAMETER["False_Easting",0.0],
        PARAMETER["False_Northing",0.0],PARAMETER["Central_Meridian",0.0],PARAMETER["Standard_Parallel_1",0.0],
        PARAMETER["Auxiliary_Sphere_Type",0.0],UNIT["Meter",1.0]]"#;
    const ARCINFO_ALBERS: &str = "Projection ALBERS\nDatum WGS84\nUnits METERS\nParameters\n43 0 0.0 /* 1st parallel\n\
        62 0 0.0\n10 0 0.0 /* central meridian\n30 30 0.0\n0.0 /* false easting\n0.0\n";
    let files = Files::new();
    let dem = dem(&files);
    for (name, world_name, prj, place) in [
        ("a.png", "a.pgw", None, centred(SUMMIT_IN_UTM, PIXEL)),
        ("b.jpg", "b.JGW", None, centred(SUMMIT_IN_UTM, PIXEL)),
        ("c.png", "c.wld", Some(ESRI_WEB_MERCATOR), centred(dvec2(1_003_544.4, 5_787_610.5), PIXEL * 1.44)),
        ("d.png", "d.pngw", Some(ARCINFO_ALBERS), centred(dvec2(-75_748.2, 1_701_066.7), PIXEL)),
    ] {
        picture().save(files.path(name)).unwrap();
        files.text(world_name, &world_file(place));
        prj.map(|prj| files.text(&format!("{}.prj", &name[..1]), prj));
        assert_eq!(assert_dot_on_summit(&[&dem, &files.path(name)]), "");
    }
    let (scene, ..) = open(&[&dem, &files.path("c.png")], "");
    let names: Vec<_> = scene.sources.side_files().map(|path| path.file_name().unwrap()).collect();
    assert_eq!(names, ["c.wld", "c.prj"]);
}

#[test]
fn a_map_that_cannot_be_reprojected_is_refused_with_the_command_that_can() {
    let files = Files::new();
    let dem = dem(&files);
    let van_der_grinten = || vec![[1024, 1], [3072, 32767], [3075, 25]];
    let unknown_datum = GeoTiff {
        keys: vec![[1024, 1], [3074, 16032]],
        number_keys: vec![(2057, 6_378_388.0), (2059, 297.0)],
        ..color_map()
    };
    let mut by_control_points = GeoTiff { place: NOWHERE, ..color_map() };
    by_control_points.tags.push((Tag::ModelTiepointTag, Value::Doubles(vec![1.0; 18])));
    for map in [GeoTiff { keys: van_der_grinten(), ..color_map() }, unknown_datum, by_control_points] {
        let map = files.bytes("map.tif", &map.file());
        let message = try_open(&[&dem, &map], "").unwrap_err().to_string();
        assert!(message.contains("gdalwarp -t_srs EPSG:32632 -r bilinear -dstalpha "), "{message}");
        assert!(message.contains(&files.path("map.warped.tif")), "{message}");
    }
    // Two files in one unknown system need no conversion.
    let dem = files.bytes("dem.tif", &GeoTiff { keys: van_der_grinten(), ..GeoTiff::of(&ground()) }.file());
    let map = files.bytes("map.tif", &GeoTiff { keys: van_der_grinten(), ..color_map() }.file());
    assert!(assert_dot_on_summit(&[&dem, &map]).contains("scale is unknown"));
}

#[test]
fn a_map_follows_a_change_of_either_file() {
    let files = Files::new();
    let (scene, mut settings, _) = open(&[&dem(&files), &files.bytes("map.tif", &color_map().file())], "");
    let assert_dot_at = |scene: &Scene, shift: DVec2| {
        let (centre, _) = red_dot(scene, GROUND_CELLS);
        assert!(centre.distance(SUMMIT + shift) < 0.1, "{centre}");
    };
    settings.blur = 1.0;
    settings.set("no-data", "0").unwrap();
    assert!(Arc::ptr_eq(&scene.updated(&settings).unwrap().materials, &scene.materials));

    let further_west = GeoTiff { place: [5e5 - 10.0 * CELL, 51e5, CELL, -CELL], ..GeoTiff::of(&ground()) };
    settings.height = Some(files.bytes("west.tif", &further_west.file()).into());
    let scene = scene.updated(&settings).unwrap();
    assert_dot_at(&scene, dvec2(10.0, 0.0));

    let further_south =
        GeoTiff { place: centred(SUMMIT_IN_UTM - DVec2::Y * 5.0 * CELL, PIXEL), ..color_map() };
    settings.color_map = Some(files.bytes("south.tif", &further_south.file()).into());
    let scene = scene.updated(&settings).unwrap();
    assert_dot_at(&scene, dvec2(10.0, 5.0));

    settings.height = None;
    let scene = scene.updated(&settings).unwrap();
    assert_dot_at(&scene, GROUND_CELLS / 2.0 - SUMMIT);
    settings.height = Some(files.path("dem.tif").into());
    assert_dot_at(&scene.updated(&settings).unwrap(), dvec2(0.0, 5.0));
}

#[test]
fn other_maps_are_placed_too_and_change_nothing_outside() {
    let files = Files::new();
    let grey = |on_dot, round_it| bands(|pixel| [if is_on_dot(pixel) { on_dot } else { round_it }]).file();
    let maps = [
        dem(&files),
        files.bytes("map.tif", &color_map().file()),
        files.bytes("lake_roughness.tif", &grey(10, 240)),
        files.bytes("quarry_opacity.tif", &grey(0, 200)),
    ];
    let (scene, _, warnings) = open(&maps.each_ref().map(String::as_str), "");
    let found = [0.0, 5.0, 12.0].map(|cells| texel_at(&scene.materials.orms[0], SUMMIT + cells));
    assert_eq!(
        found.map(|[_, roughness, _, opacity]| [roughness, opacity]),
        [[10, 0], [240, 200], [153, 255]]
    );
    assert!(scene.sources.has_overlay() && warnings.is_empty(), "{warnings}");
}

#[test]
fn the_ramp_shows_where_a_map_has_no_data() {
    let files = Files::new();
    let dem = dem(&files);
    let mut tagged = bands(|pixel| if is_on_dot(pixel) { [0; 3] } else { [0, 200, 120] });
    tagged.tags.push((Tag::GdalNodata, Value::Text("0")));
    files.bytes("masked.tif.msk", &bands(|pixel| [if is_on_dot(pixel) { 0 } else { 255 }]).file());
    for map in [files.bytes("tagged.tif", &tagged.file()), files.bytes("masked.tif", &color_map().file())] {
        let (scene, ..) = open(&[&dem, &map], "");
        let alphas = [0.0, 5.0].map(|cells| texel_at(&scene.materials.colors[0], SUMMIT + cells)[3]);
        assert_eq!(alphas, [0, 255], "{map}");
    }
}

#[test]
fn longitudes_wrap_round_the_globe() {
    let files = Files::new();
    let in_degrees = |place, tiff| GeoTiff { place, keys: vec![[1024, 2], [2048, 4326]], ..tiff }.file();
    let dem = files.bytes("dem.tif", &in_degrees([179.9, 0.0, 0.01, -0.01], GeoTiff::of(&ground())));
    let map = in_degrees(centred(dvec2(-179.955, -0.115), DVec2::splat(0.0025)), color_map());
    assert_eq!(assert_dot_on_summit(&[&dem, &files.bytes("map.tif", &map)]), "");
}

#[test]
fn a_map_that_cannot_show_where_it_says_gets_a_warning() {
    let files = Files::new();
    let far = GeoTiff { place: centred(SUMMIT_IN_UTM + 1e5, PIXEL), ..color_map() };
    let far = files.bytes("far.tif", &far.file());
    assert!(open(&[&dem(&files), &far], "").2.contains("lies outside"));
    assert!(
        open(&[&files.heights("plain.png", 8, |u, _| u), &far], "").2.contains("is stretched over all of")
    );
}

/// The value and the evidence of the last guess about a setting.
fn guess(paths: &[&str], flags: &str, setting: Key) -> Option<(String, String)> {
    let (scene, settings, _) = open(paths, flags);
    let guess = scene.guesses(&settings).into_iter().rfind(|guess| guess.setting == setting)?;
    Some((guess.value, guess.evidence))
}

#[test]
fn what_is_assumed_to_place_a_map_is_listed_among_the_guesses() {
    let files = Files::new();
    let dem = dem(&files);
    let place = world_file(centred(SUMMIT_IN_UTM, PIXEL));
    let unstated = files.path("photo.png");
    picture().save(&unstated).unwrap();
    files.text("photo.pgw", &place);
    let stated = files.bytes("map.tif", &color_map().file());
    let evidence = |map: &str| guess(&[&dem, map], "", Key::color_map).unwrap().1;
    assert!(evidence(&unstated).contains("taken to share the coordinate system of"));
    assert!(!evidence(&stated).contains("coordinate system"));

    let route = files.path("route.png");
    image::GrayAlphaImage::from_fn(64, 64, |x, _| [0, if x == 32 { 255 } else { 0 }].into())
        .save(&route)
        .unwrap();
    files.text("route.pgw", &place);
    let (scene, settings, _) = open(&[&dem, &route], "");
    assert!(
        scene.guesses(&settings).iter().any(|guess| guess.evidence.contains("artwork rather than a tile"))
    );
    assert_eq!(guess(&[&dem, &route], "", Key::height_tiles), None);
    let east = files.bytes("east.tif", &tile(20, SIDE).file());
    let west = files.bytes("west.tif", &tile(0, 21).file());
    assert_eq!(guess(&[&west, &east], "", Key::height_tiles).unwrap().0, east);
}

#[test]
fn the_size_of_a_cell_is_a_guess_until_it_is_given() {
    let files = Files::new();
    let utm = dem(&files);
    let (value, evidence) = guess(&[&utm], "", Key::cell_size).unwrap();
    assert!(value == "80,80" && evidence.contains("within 1%"), "{value}: {evidence}");
    assert_eq!(guess(&[&utm], "cell-size=80", Key::cell_size), None);

    let web_mercator = GeoTiff { keys: vec![[1024, 1], [3072, 3857]], ..GeoTiff::of(&ground()) };
    let (value, evidence) =
        guess(&[&files.bytes("web.tif", &web_mercator.file())], "", Key::cell_size).unwrap();
    assert!(value.starts_with("59.") && evidence.contains("was measured"), "{value}: {evidence}");
}

#[test]
fn a_tile_that_names_no_coordinate_system_shares_its_neighbours() {
    let files = Files::new();
    let west = files.bytes("west.tif", &GeoTiff { keys: vec![], ..tile(0, 21) }.file());
    let east = files.bytes("east.tif", &tile(20, SIDE).file());
    let (value, evidence) = guess(&[&west, &east], "", Key::height_tiles).unwrap();
    assert!(value == west && evidence.contains("taken to share"), "{value}: {evidence}");
    let map = files.bytes("map.tif", &color_map().file());
    assert_eq!(assert_dot_on_summit(&[&west, &east, &map]), "");
}

#[test]
fn bands_are_shown_in_the_colours_that_gdal_has_named() {
    let metadata = r#"<GDALMetadata><Item sample="0" role="colorinterp">Blue</Item>
        <Item sample="1" role="colorinterp">Green</Item><Item sample="2" role="colorinterp">Red</Item></GDALMetadata>"#;
    let reversed = bands(|pixel| {
        let [red, green, blue] = if is_on_dot(pixel) { RED } else { GREEN };
        [blue, green, red]
    });
    let files = Files::new();
    assert_dot_on_summit(&[&dem(&files), &files.bytes("map.tif", &GeoTiff { metadata, ..reversed }.file())]);
}

#[test]
fn measured_colours_are_neither_black_nor_white() {
    let files = Files::new();
    let bytes = color_map().bytes;
    let as_floats = bytes.iter().flat_map(|&byte| f32::from(byte).to_ne_bytes()).collect();
    let as_counts = bytes.iter().flat_map(|&byte| (u16::from(byte) * 16).to_ne_bytes()).collect();
    for (form, bytes, green) in [([32, 3, 1], as_floats, 200), ([16, 1, 1], as_counts, 222)] {
        let map = files.bytes("map.tif", &GeoTiff { form, bytes, ..color_map() }.file());
        let (scene, _, warnings) = open(&[&dem(&files)], &format!("color-map={map}"));
        assert_eq!(texel_at(&scene.materials.colors[0], SUMMIT + 5.0)[1], green, "{form:?}");
        assert!(warnings.contains("is shown as white"), "{warnings}");
    }
}
