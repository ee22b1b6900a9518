//! For every setting, a value to try and the scenes in which it should have an effect.

use glam::dvec3;

use crate::settings::Key;
use crate::testing::{Files, Solid};

const MAP: &str = "--shape plane --height @map.png";
const COLORED_MAP: &str = "--shape plane --height @map.png --color-map @colors.png";
const TERRAIN: &str = "--shape plane --height @west.asc";
/// With the amount fixed, the exaggeration that `inspect` reports follows every other length.
const FIXED_TERRAIN: &str = "--shape plane --height @west.asc --amount 0.3";
const VECTORS: &str = "--shape cube --vector-map @vectors.exr --amount 0.3";
const TANGENT_VECTORS: &str = "--shape cube --vector-map @vectors.exr --amount 0.3 --vector-space tangent";
const OBJECT_VECTORS: &str = "--shape cube --vector-map @vectors.exr --amount 0.3 --vector-space object";
const MODEL: &str = "--mesh @bowl.obj --amount 0.3";
const CAGE: &str = "--mesh @bowl.obj --base catmull-clark --displace none --color-map @colors.png --level 1";
const PART: &str = "--shape cube --amount 0.5";
const PBR: &str = "--material pbr";
const MEASURED_PBR: &str = "--material pbr SHOW_LIT";
const PARALLAX: &str = "--technique occlusion --steps 2";
const AS_SEEN: &str = "--lod screen --noise-octaves 1";
const LATER: &str = "--lod screen --noise-octaves 1 --time 1";
const FLYING: &str = "--lod screen --noise-octaves 1 --time 1 --camera dolly --spin 30";
const COMPARISON: &str = "--compare seed=1,2 --resolution 160x96";
const CAPTION: &str = "--caption Hello --resolution 96x64";
/// In a context, this stands for the extension of a lossy format that the command can write.
pub(super) const LOSSY: &str = "LOSSY";
/// This stands for `--show lit` in `measure`, and for nothing in other commands.
pub(super) const SHOW_LIT: &str = "SHOW_LIT";

/// Returns a value other than the default, and contexts: flags under which that value changes the output. Each
/// command that uses the setting must respond in at least one of them, or in the default scene.
///
/// The match has no catch-all arm, so a new setting does not compile until it has a case.
pub(super) fn case(key: Key) -> (&'static str, &'static [&'static str]) {
    match key {
        Key::shape => ("torus", &["--height @map.png"]),
        Key::mesh => ("@bowl.obj", &[]),
        Key::up => ("z", &[MODEL]),
        Key::base => ("pn", &[MODEL]),
        Key::boundary => ("corners", &[CAGE]),
        Key::uv_smooth => ("linear", &[CAGE]),
        Key::baked => ("on", &[MODEL]),
        Key::size => ("4", &[FIXED_TERRAIN]),
        Key::scale => ("1,2,1", &[TERRAIN]),
        Key::crease_angle => ("180", &[MODEL]),
        Key::weld => ("0.2", &["--mesh @split.obj --amount 0.3"]),

        Key::height => ("@map.png", &[]),
        Key::maps => ("@set", &[]),
        Key::vector_map => ("@vectors.exr", &[]),
        Key::formula => ("sin(3*x)", &[]),
        Key::vector_space => ("object", &[TANGENT_VECTORS]),
        Key::vector_order => ("tbn", &[TANGENT_VECTORS]),
        Key::vector_up => ("z", &[OBJECT_VECTORS]),
        Key::height_channel => ("green", &["--shape plane --height @colors.png"]),
        Key::interpolation => ("monotone", &["--shape plane --height @map.png --level 7"]),
        Key::displace => ("none", &[MAP]),
        Key::amount => ("0.9", &[TERRAIN]),
        Key::midlevel => ("0.1", &[]),
        Key::tile => ("2", &[FIXED_TERRAIN]),
        Key::mapping => ("planar", &["--vector-map @vectors.exr --amount 0.3"]),
        Key::invert => ("on", &[MAP]),
        Key::stretch => ("on", &[MAP, TERRAIN]),
        Key::blur => ("2", &[MAP]),
        Key::sea_level => ("0.5", &[]),

        Key::blend => ("max", &[]),
        Key::mask => ("0.5+x", &[]),
        Key::mask_map => ("@map.png", &[]),
        Key::color => ("ff0000", &[]),
        Key::visible => ("off", &[]),
        Key::LayerCount | Key::OfLayer(..) | Key::Parameter(_) => {
            unreachable!("{key} has no row in the table")
        }

        Key::height_tiles => ("@east.asc", &[TERRAIN]),
        Key::crop => ("0,0,300,200", &[TERRAIN]),
        Key::exaggeration => ("3", &[TERRAIN]),
        Key::cell_size => ("10,20", &[TERRAIN]),
        Key::elevation_unit => {
            ("feet", &[TERRAIN, "--shape plane --height @west.asc --cell-size 50 --exaggeration 1"])
        }
        Key::no_data => ("150", &[TERRAIN]),

        Key::mapping_axis => ("x", &["--shape cube --height @map.png --mapping planar"]),
        Key::tile_size => ("0.7", &[FIXED_TERRAIN]),
        Key::map_rotation => ("40", &[MAP]),
        Key::map_offset => ("0.3,0.1", &[MAP]),
        Key::repeat => ("off", &["--shape plane --height @map.png --tile 3"]),
        Key::flip_v => ("on", &[VECTORS]),
        Key::keep => ("top", &[PART]),
        Key::keep_at => ("0,0,1", &[PART]),
        Key::only => ("top", &[PART]),
        Key::only_at => ("0,0,1", &[PART]),
        Key::face_angle => ("180", &["--mesh @ring.stl --amount 0.5 --keep-at 2,0,1"]),
        Key::keep_holes => ("off", &["--mesh @ring.stl --amount 0.5 --eye 0,12,5"]),

        Key::color_map => ("@colors.png", &[]),
        Key::normal_map => ("@normals.png", &[]),
        Key::normal_format => ("directx", &["--normal-map @normals.png"]),
        Key::roughness_map | Key::metalness_map | Key::occlusion_map | Key::opacity_map => ("@map.png", &[]),
        Key::material => ("phong", &[]),
        Key::roughness => ("0.1", &[MEASURED_PBR]),
        Key::metalness => ("0.9", &[MEASURED_PBR]),
        Key::ramp => ("terrain", &[COLORED_MAP]),
        Key::contours => ("0.1", &[]),
        Key::normals => ("flat", &[]),

        Key::noise => ("ridged", &[]),
        Key::warp => ("1", &[]),
        Key::noise_frequency => ("1", &[]),
        Key::noise_octaves => ("1", &["--resolution 64x48"]),
        Key::seed => ("5", &[MAP]),
        Key::drift => ("0.5", &["--time 1"]),

        Key::technique => ("occlusion", &[]),
        Key::steps => ("32", &[PARALLAX]),
        Key::search => ("cone", &["--technique occlusion --displace texture --view steps"]),
        Key::refine => ("none", &[PARALLAX]),
        Key::lod_distance => ("0.1", &["--technique auto"]),

        Key::level => ("3", &["--max-error 0.3"]),
        Key::lod => ("distance", &[]),
        Key::subdivide => ("1", &["--max-error 0.3"]),
        Key::edge_pixels => ("2", &[AS_SEEN]),
        Key::detail => ("20", &["--lod distance --detail 10"]),
        Key::max_triangles => ("30", &[]),
        Key::cull => ("off", &[]),

        Key::environment => ("@colors.png", &[]),
        Key::environment_rotation => ("90", &[]),
        Key::exposure => ("1", &["--view ao", SHOW_LIT]),
        Key::tone_map => ("agx", &["--view ao", SHOW_LIT]),
        Key::background => ("white", &[]),
        Key::light => ("1,0.2,0", &["--material ambient"]),
        Key::sun => ("90,10", &[]),
        Key::light_strength => ("3", &[PBR, "--light 1,1,1"]),
        Key::light_size => ("30", &[]),
        Key::shadows => ("off", &["--light 1,0.2,0"]),
        Key::bounce => ("off", &[PBR, "--material pbr --samples 2"]),
        Key::floor => ("on", &[]),
        Key::atmosphere => ("0.2", &[MAP]),

        Key::ao => ("off", &["--view normal"]),
        Key::ao_radius => ("0.9", &["--ao off"]),
        Key::ao_strength => ("8", &["--view ao", SHOW_LIT]),
        Key::ao_quality => ("high", &[]),
        Key::ao_samples => ("4", &["--ao reference"]),
        Key::ao_bias => ("0.4", &["--ao hemisphere"]),
        Key::ao_blur => ("off", &[]),
        Key::probe => ("0.5,0.5", &[PARALLAX, "--ao off"]),
        Key::rays => ("16", &["--ao reference"]),

        Key::eye => ("1,1,2", &[AS_SEEN]),
        Key::target => ("0.5,0,2", &[AS_SEEN]),
        Key::projection => ("orthographic", &[AS_SEEN]),
        Key::fov => ("90", &[AS_SEEN]),
        Key::spin => ("40", &[LATER]),
        Key::camera => ("dolly", &[LATER]),
        Key::time => ("1", &["--drift 0.5"]),

        Key::view => ("normal", &[]),
        Key::wireframe => ("on", &[]),
        Key::cage => ("on", &[CAGE]),
        Key::backfaces => ("on", &["--shape plane --height @map.png --eye 0,-3,2"]),
        Key::resolution => ("48x40", &[AS_SEEN]),
        Key::samples => ("2", &[]),
        Key::passes => ("fragment", &[]),
        Key::shaders => ("@glsl", &[]),
        Key::gpu => ("0", &[]),
        Key::ui => ("off", &[COMPARISON]),
        Key::inset => ("0.5,0.5", &["--resolution 96x64"]),
        Key::caption => ("Hello", &["--resolution 96x64"]),
        Key::caption_place => ("top", &[CAPTION]),
        Key::text_size => ("2", &[CAPTION, COMPARISON]),
        Key::quality => ("10", &["-o @out/a.LOSSY"]),

        Key::max_error => ("0.3", &[]),
        Key::min_wall => ("5", &[PART]),
        Key::as_seen => {
            ("on", &["--lod screen --as-seen off --noise-octaves 1 --amount 0.01 --max-triangles 500"])
        }
        Key::solid => ("0.3", &[MAP]),

        Key::compare => ("seed=1,2", &[]),
        Key::compare_rows => ("warp=0,1", &[COMPARISON]),
        Key::layout => ("wipe", &[COMPARISON]),
        Key::divider => ("0.4", &["--compare seed=1,2 --layout wipe"]),
        Key::difference => ("absolute", &[COMPARISON]),
        Key::labels => ("A,B", &[COMPARISON]),
        Key::label_place => ("bottom", &[COMPARISON]),
        Key::stats => ("on", &[COMPARISON]),

        Key::animate => ("amount=0.9..0.1", &[TERRAIN]),
        Key::ease => {
            ("linear", &["--shape plane --height @west.asc --animate amount=0.1..0.9@0..1.5 --time 1"])
        }
        Key::seconds => ("3", &[FLYING, "--animate amount=0.1..0.9 --time 1 --noise-octaves 1"]),
        Key::fps => ("2", &[]),
    }
}

/// Writes the files that the cases name.
pub(super) fn write_inputs(files: &Files) {
    let hills = |u: f64, v: f64| 0.5 + 0.3 * (9.0 * u + 1.0).sin() * (7.0 * v).cos();
    files.heights("map.png", 8, hills);
    files.colors("colors.png", 8, |u, v| dvec3(u, hills(u, v), 1.0 - v));
    files.colors("normals.png", 4, |_, _| dvec3(0.5, 0.8, 0.9));
    files.vectors("vectors.exr", 8, |u, v| dvec3(0.3 * u, hills(u, v), 0.2 * v));
    files.text("set/notes.txt", "");
    files.heights("set/rock_height.png", 8, hills);

    // Two tiles of terrain that lie side by side. Each has one cell without data.
    for (name, west_edge) in [("west.asc", 0), ("east.asc", 400)] {
        let header =
            format!("ncols 4\nnrows 4\nxllcorner {west_edge}\nyllcorner 0\ncellsize 100\nNODATA_value -9999");
        files.text(name, &format!("{header}\n10 20 60 30\n20 -9999 70 40\n15 50 95 35\n5 25 45 20\n"));
    }

    // An open, uneven sheet of 3×3 quads, with uneven UVs and no normals.
    let uv = [0.0, 0.15, 0.3, 1.0];
    let mut bowl = String::new();
    for (x, z) in (0..4).flat_map(|z| (0..4).map(move |x| (x, z))) {
        bowl += &format!("v {x} {} {z}\nvt {} {}\n", x * z % 2, uv[x], uv[z]);
    }
    for first in [1, 2, 3, 5, 6, 7, 9, 10, 11] {
        let corners = [first, first + 4, first + 5, first + 1].map(|index| format!("{index}/{index}"));
        bowl += &format!("f {}\n", corners.join(" "));
    }
    files.text("bowl.obj", &bowl);
    // Two triangles with a gap of 0.1 between them.
    files.text("split.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1.1 0 0\nv 1 1 0\nv 0.1 1 0\nf 1 2 3\nf 4 5 6\n");

    // A ring whose top runs over a rounded edge into its outer wall.
    let outline =
        [(1.0, 0.0), (3.0, 0.0), (3.0, 0.6), (2.95, 0.8), (2.8, 0.95), (2.6, 1.0), (1.0, 1.0), (1.0, 0.0)];
    files.bytes("ring.stl", &Solid::revolved(12, &outline).stl());

    files.shaders("glsl");
    let ssao = std::fs::read_to_string(files.path("glsl/ao/ssao.glsl")).unwrap();
    files.text("glsl/ao/ssao.glsl", &ssao.replace("STRENGTH * occlusion", "3.0 * occlusion"));
}
