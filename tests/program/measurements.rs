//! `relievo measure` counts every pixel, writes each kind of file, and measures only what it knows the truth of.

use super::*;

const VIEW: &str = "--lod screen --edge-pixels 4 --resolution 160x120 --rays 4";

#[test]
fn a_missing_outline_counts_in_the_figures_and_in_the_heat_map() {
    let folder = Folder::new();
    let line = format!(
        "measure {VIEW} --displace texture --amount 0.25 --compare technique=occlusion,tessellation --steps 64 \
         --refine binary"
    );
    let figures = folder.json(&format!("{line} --show position -o errors.exr"));
    let figure = |value: usize, key: &str| figures["compared"][value][key].as_f64().unwrap();
    for key in ["position_error_px", "mean_position_error_px", "normal_error_degrees", "ao_rmse"] {
        assert!(figure(0, key) > 2.0 * figure(1, key), "{key}: {figures:#}");
    }
    assert!(figure(0, "silhouette_error_percent") > 10.0 && figure(1, "silhouette_error_percent") < 1.5);

    // The map of parallax counts about as many pixels as tessellation covers, and its worst are the missing ones.
    let rows = linear_rows(folder.path("errors.exr"));
    let parallax = || rows.iter().flat_map(|row| &row[..160]).filter(|pixel| pixel[3] == 1.0);
    assert!(parallax().count() as f64 > 0.99 * figure(1, "covered_pixels"));
    assert!(parallax().filter(|pixel| pixel[0] > 2.0).count() as f64 > 0.05 * figure(1, "covered_pixels"));

    folder.run(&format!("{line} --show silhouette -o errors.exr"));
    let rows = linear_rows(folder.path("errors.exr"));
    let count = |error: f32| {
        rows.iter().flat_map(|row| &row[..160]).filter(|pixel| pixel[0] == error && pixel[3] == 1.0).count()
            as f64
    };
    let percent = 100.0 * (count(-1.0) + count(1.0)) / (count(-1.0) + count(0.0));
    assert!((percent - figure(0, "silhouette_error_percent")).abs() < 1e-6);
}

#[test]
fn cut_outs_and_walls_are_part_of_the_true_surface() {
    let folder = Folder::new();
    folder.paint("leaf.png", 64, |x, y| [if x.abs_diff(32) + y.abs_diff(32) < 26 { 255 } else { 0 }; 3]);
    for surface in ["--shape cube --opacity-map leaf.png", "--shape plane --solid 0.5 --eye 4,2,4"] {
        let figures = folder.json(&format!("measure {VIEW} --noise-octaves 2 {surface}"));
        assert!(figures["position_error_px"].as_f64().unwrap() < 1.0, "{surface}: {figures:#}");
    }
}

#[test]
fn the_lit_picture_is_measured_only_when_asked_and_the_reference_has_no_error() {
    let folder = Folder::new();
    let line =
        "measure --material pbr --samples 4 --rays 64 --compare technique=smooth,tessellation,reference";
    assert!(folder.json(line).get("flip").is_none());
    let figures = folder.json(&format!("{line} --show lit"));
    let [smooth, tessellation, reference] =
        [0, 1, 2].map(|value| figures["compared"][value]["flip"].as_f64().unwrap());
    assert!(smooth > 1.5 * tessellation && tessellation > 0.01 && reference == 0.0, "{figures:#}");
}

#[test]
fn a_csv_has_the_figures_of_the_json_and_no_formula() {
    let folder = Folder::new();
    folder.paint("=1+1.png", 8, |x, _| [30 * x as u8; 3]);
    folder.paint("b.png", 8, |_, y| [30 * y as u8; 3]);
    let figures = folder.json("measure --rays 4 --compare height==1+1.png,b.png -o a.csv");
    let text = folder.text("a.csv");
    let lines: Vec<Vec<&str>> = text.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(lines.iter().map(|line| line[0]).collect::<Vec<_>>(), ["height", "'=1+1.png", "b.png"]);
    assert!(lines[0].contains(&"silhouette_error_percent"));
    for (key, cell) in lines[0].iter().zip(&lines[2]).skip(1) {
        let expected = figures["compared"][1][key].as_f64().unwrap();
        assert!((cell.parse::<f64>().unwrap() - expected).abs() <= 1e-12 * expected.abs(), "{key}");
    }
}

#[test]
fn the_error_scale_sets_the_top_of_the_heat_map() {
    let folder = Folder::new();
    let brightness = |scale: &str| {
        folder.run(&format!("measure --rays 4 --ao off --error-scale {scale} -o a.png"));
        part(&folder.picture("a.png"), [0, 0], [96, 60]).iter().map(|&part| u64::from(part)).sum::<u64>()
    };
    assert!(brightness("0.01") > 3 * brightness("100") / 2);
    assert!(folder.refusal("measure --error-scale 0 -o a.png").contains("--error-scale"));
    let warnings = folder.warnings("measure --rays 1 --error-scale 1 --show normal -o a.csv");
    assert!(warnings.contains("--error-scale has no effect") && warnings.contains("--show has no effect"));
}

#[cfg(unix)]
#[test]
fn the_page_plots_a_worse_value_higher_and_keeps_text_as_text() {
    let folder = Folder::new();
    let mut command = folder.command("measure --rays 16 --compare ao=off,gtao -o a.html");
    succeed(command.args(["--caption", "</title><b>&amp;"]));
    let mut browser = browser::Browser::open(&folder.path("a.html"));
    let dots = "[...document.querySelectorAll('circle')].map((dot) => [dot.textContent, dot.getBoundingClientRect().y])";
    let dots: Vec<(String, f64)> = serde_json::from_value(browser.evaluate(dots)).unwrap();
    assert!(dots.len() == 2 && dots[0].0 == "off" && dots[0].1 + 20.0 < dots[1].1, "{dots:?}");
    let rest = "[document.title, document.querySelectorAll('b').length, document.images[0].naturalWidth]";
    assert_eq!(browser.evaluate(rest), serde_json::json!(["</title><b>&amp;", 0, 192]));
}

/// Writes the shaders to a folder, with one edit.
fn edit_shaders(folder: &Folder, name: &str, file: &str, [from, to]: [&str; 2]) {
    folder.run(&format!("shaders {name}"));
    let text = folder.text(&format!("{name}/{file}"));
    assert!(text.contains(from), "{file} has no {from}");
    folder.write(&format!("{name}/{file}"), text.replace(from, to));
}

#[test]
fn shaders_that_change_the_surface_are_neither_measured_nor_traced_nor_exported() {
    let folder = Folder::new();
    edit_shaders(&folder, "height", "source/noise.glsl", ["*= SOURCE_OCTAVE_GAIN", "*= 0.6"]);
    edit_shaders(
        &folder,
        "place",
        "raster/place.glsl",
        ["vec4(position, 1.0);\n#if WIRE", "vec4(1.01 * position, 1.0);\n#if WIRE"],
    );
    let finest = "sum += (octave >= 9 ? 3.0 : 1.0) * amplitude";
    edit_shaders(&folder, "fine", "source/noise.glsl", ["sum += amplitude", finest]);
    assert!(folder.refusal("measure --lod screen --shaders fine").contains("change the surface"));
    for shaders in ["height", "place"] {
        for command in [
            "measure -o a.png",
            "render --ao reference -o a.png",
            "render --technique reference -o a.png",
            "export -o a.stl",
        ] {
            let refusal = folder.refusal(&format!("{command} --shaders {shaders}"));
            assert!(
                refusal.contains("change the surface") && !refusal.contains("--shaders has no effect"),
                "{command}: {refusal}"
            );
        }
    }
    assert_eq!(folder.names("."), ["fine", "height", "place"]);
    // The edited noise is no part of this surface.
    folder.run("measure --rays 1 --displace texture --shaders height");
}

#[test]
fn edited_occlusion_and_light_are_measured() {
    let folder = Folder::new();
    edit_shaders(&folder, "mine", "ao/hemisphere.glsl", ["occlusion += occludes", "occlusion += 0.0"]);
    folder.write(
        "mine/lib/math.glsl",
        folder.text("mine/lib/math.glsl") + "float cube(float x) { return x * x * x; }\n",
    );
    let figures = folder.json("measure --rays 16 --ao hemisphere --show lit --compare shaders=none,mine");
    for key in ["ao_rmse", "flip"] {
        assert_ne!(figures["compared"][0][key], figures["compared"][1][key], "{key}");
    }
    assert!(figures["compared"][0]["ao_rmse"].as_f64() < figures["compared"][1]["ao_rmse"].as_f64());
    assert!(folder.text("mine/declarations.glsl").contains("float ao_bias;"));
}

#[test]
fn an_environment_is_not_taken_for_a_picture_that_the_model_names() {
    let folder = Folder::new();
    folder.paint("skies/a.png", 8, |_, _| [200; 3]);
    folder.write("model/a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    assert!(!folder.warnings("render model/a.obj --environment skies/a.png -o a.png").contains("outside"));
}

#[test]
fn an_environment_that_gives_no_light_is_reported() {
    let folder = Folder::new();
    folder.paint("black.png", 8, |_, _| [0; 3]);
    assert!(folder.warnings("render --environment black.png -o a.png").contains("gives no light"));
    let texel = |x, y| <(f32, f32, f32)>::from([if x + y == 0 { f32::INFINITY } else { 1.0 }; 3]);
    exr::prelude::write_rgb_file(folder.path("overflowed.exr"), 8, 4, texel).unwrap();
    assert!(folder.warnings("render --environment overflowed.exr -o a.png").contains("not finite"));
}
