//! `render`, `bench` and `inspect`, their JSON, and how flags are read.

use std::fs;

use image::{ImageBuffer, Luma};
use serde_json::json;

use super::*;

#[test]
fn render_reports_the_triangles_of_the_base_mesh() {
    let folder = Folder::new();
    let report = folder.json("render --level 1 --cull off -o a.png");
    assert_eq!(report["triangles"], 20);
    assert_eq!(report["renderer"], folder.json("inspect")["renderer"].as_str().unwrap());
    assert_eq!(folder.picture("a.png").dimensions(), (96, 64));
    assert_eq!(folder.names("."), ["a.png"]);
}

#[test]
fn inspect_lists_the_devices_and_each_can_be_chosen() {
    let folder = Folder::new();
    let devices = folder.json("inspect")["devices"].take();
    assert!(!devices.as_array().unwrap().is_empty());
    for (number, device) in devices.as_array().unwrap().iter().enumerate() {
        assert_eq!(folder.json(&format!("render -o a.png --gpu {number}"))["renderer"], device["renderer"]);
        let summary = folder.run(&format!("render -o a.png --gpu {number}"));
        assert_eq!(summary.contains("a software driver"), device["software"] == true);
    }
}

#[test]
fn the_depth_view_is_raw_in_an_exr_and_white_where_near() {
    let folder = Folder::new();
    let flags = "--view depth --displace none --level 32 --eye 0,0,5";
    folder.run(&format!("render {flags} -o a.exr"));
    assert!((linear_rows(folder.path("a.exr"))[32][48][0] - 4.0).abs() < 0.01);
    let picture = folder.render(flags);
    assert!(picture[(48, 32)][0] > 245 && (120..220).contains(&picture[(70, 32)][0]));
}

#[test]
fn a_jpeg_shows_what_the_png_does() {
    let folder = Folder::new();
    folder.run("render -o a.JPG");
    assert!(std::fs::read(folder.path("a.JPG")).unwrap().starts_with(&[0xff, 0xd8]));
    assert!(difference(&folder.picture("a.JPG"), &folder.render("")) < 3.0);
}

#[test]
fn an_exr_holds_view_space_positions_with_the_top_row_first() {
    let folder = Folder::new();
    folder.run("render --view position --displace none --level 32 --eye 0,0,5 -o a.exr");
    let rows = linear_rows(folder.path("a.exr"));
    let [_, _, z, alpha] = rows[32][48];
    assert!((z + 4.0).abs() < 0.01 && alpha == 1.0, "the centre is {:?}", rows[32][48]);
    assert!(rows[20][48][1] > 0.3 && rows[32][60][0] > 0.3);
    assert_eq!(rows[0][0][3], 0.0);
}

#[test]
fn negative_numbers_need_no_equals_sign_and_the_later_flag_wins() {
    let folder = Folder::new();
    let expected = folder.render("--eye=-1,0,4 --amount=-0.2");
    assert!(folder.render("--amount 0.5 --eye -1,0,4 --amount -.2") == expected);
    assert!(folder.render("--eye=-1,0,4 --amount=0.5") != expected);
}

#[test]
fn flags_may_come_before_the_command() {
    let folder = Folder::new();
    succeed(folder.program().args(QUICK.split(' ')).args(["render", "-o", "a.png"]));
    assert!(folder.picture("a.png") == folder.render(""));
}

#[test]
fn bench_times_the_frame_and_its_passes_for_each_value() {
    let folder = Folder::new();
    let report = folder.json("bench --frames 3 --cull off --compare level=1,2");
    assert!(["frame_ms", "steady_ms", "readback_ms"].iter().all(|key| report[key].as_f64().unwrap() > 0.0));
    assert!(report["renderer"].is_string());
    let passes = report["passes"].as_object().unwrap();
    assert!(passes.len() > 1 && passes.values().all(|time| time.as_f64().unwrap() >= 0.0));
    let rows = report["compared"].as_array().unwrap();
    let counts: Vec<_> = rows.iter().map(|row| json!([row["value"], row["triangles"]])).collect();
    assert_eq!(counts, [json!(["1", 20]), json!(["2", 120])]);
    assert_eq!(folder.run("bench --frames 1 --compare ao=off,ssao").lines().count(), 4);
}

#[test]
fn inspect_finds_eight_bit_heights_in_a_sixteen_bit_file() {
    let folder = Folder::new();
    ImageBuffer::from_fn(256, 128, |x, _| Luma([x as u16 * 257])).save(folder.path("ramp.png")).unwrap();
    let file = &folder.json("inspect ramp.png")["files"][0];
    assert_eq!((&file["role"], &file["size"]), (&json!("height"), &json!([256, 128])));
    assert_eq!((&file["stored_bits"], &file["true_bits"]), (&json!(16), &json!(8)));
    assert!(folder.run("inspect --environment ramp.png").contains("environment"));
}

#[test]
fn help_gives_defaults_ranges_choices_and_examples() {
    let help = Folder::new().run("render --help");
    for expected in ["Ambient occlusion:", "[default: 1280x720]", "[1 to 64]", "One normal per", "Examples:"]
    {
        assert!(help.contains(expected), "no '{expected}' in {help}");
    }
}

#[test]
fn a_closed_standard_output_is_no_failure() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(succeed(Folder::new().command("inspect --json").stdout(writer)).stderr, b"");
}

#[cfg(target_os = "linux")]
#[test]
fn file_names_need_not_be_utf8() {
    use std::os::unix::ffi::OsStrExt;
    let folder = Folder::new();
    let [input, output] = [b"h\xf6he.png", b"gr\xfcn.png"].map(|name| std::ffi::OsStr::from_bytes(name));
    ImageBuffer::from_fn(8, 4, |x, _| Luma([x as u8 * 30])).save(folder.path("").join(input)).unwrap();
    succeed(folder.command("render --json -o").args([output, input]));
    assert!(folder.path("").join(output).is_file());
}

#[test]
fn measure_gives_a_row_for_each_value_and_a_heat_map() {
    let folder = Folder::new();
    let report = folder.json(
        "measure --lod screen --edge-pixels 6 --rays 16 --compare technique=tessellation,smooth -o heat.png",
    );
    let figure = |row: usize, key: &str| report["compared"][row][key].as_f64().unwrap();
    assert!(figure(0, "position_error_px") < 1.0 && figure(1, "position_error_px") > 2.0, "{report}");
    assert!(
        figure(0, "ao_rmse") < figure(1, "ao_rmse")
            && figure(0, "normal_error_degrees") < figure(1, "normal_error_degrees")
    );
    assert_eq!(report["leaked_pixels"], 0);
    assert_eq!(folder.picture("heat.png").dimensions(), (2 * 96, 64 + 27));
}

#[test]
fn inspect_gives_an_even_environment_one_coefficient() {
    let folder = Folder::new();
    RgbImage::from_pixel(8, 4, image::Rgb([255; 3])).save(folder.path("white.png")).unwrap();
    let coefficients =
        folder.json("inspect --environment white.png")["files"][0]["harmonics"]["coefficients"].take();
    let red = |term: usize| coefficients[term][0].as_f64().unwrap();
    assert!(
        (red(0) - (4.0 * std::f64::consts::PI).sqrt()).abs() < 1e-3
            && (1..9).all(|term| red(term).abs() < 2e-3)
    );
}

#[cfg(unix)]
#[test]
fn completions_offer_the_values_of_a_setting() {
    let folder = Folder::new();
    fs::write(folder.path("relievo.bash"), succeed(folder.program().args(["completions", "bash"])).stdout)
        .unwrap();
    let script = "source relievo.bash; COMP_WORDS=(relievo render --ao g); COMP_CWORD=3; \
                  _relievo relievo g --ao; echo \"${COMPREPLY[@]}\"";
    let offered = succeed(Command::new("bash").args(["-c", script]).current_dir(folder.path("."))).stdout;
    assert_eq!(String::from_utf8_lossy(&offered), "gtao\n");
}

#[test]
fn the_manual_page_has_every_setting_and_command() {
    let page =
        String::from_utf8(succeed(Folder::new().program().arg("man")).stdout).unwrap().replace("\\-", "-");
    let help = Folder::new().run("export --help");
    let flags: Vec<_> = help.split_whitespace().filter(|word| word.starts_with("--")).collect();
    assert!(flags.len() > 50);
    for wanted in flags.into_iter().chain([".TH relievo 1", ".SS export", "--frames"]) {
        assert!(page.contains(wanted.trim_end_matches(|end: char| !end.is_alphanumeric())), "{wanted}");
    }
}

#[test]
fn written_shaders_draw_the_same_picture_and_an_edit_is_never_undone() {
    let folder = Folder::new();
    assert!(folder.json("shaders a/glsl")["files"].as_u64() > Some(30));
    assert!(folder.render("--shaders a/glsl") == folder.render(""));
    let noise = folder.path("a/glsl/source/noise.glsl");
    let math = folder.path("a/glsl/lib/math.glsl");
    fs::remove_file(&math).unwrap();
    folder.run("shaders a/glsl");
    assert!(math.exists());

    let edited = fs::read_to_string(&noise).unwrap().replace("SOURCE_OCTAVE_GAIN", "0.9");
    fs::write(&noise, &edited).unwrap();
    assert!(folder.render("--shaders a/glsl") != folder.render(""));
    let refusal = folder.command("shaders a/glsl").output().unwrap();
    assert!(
        refusal.status.code() == Some(1) && String::from_utf8_lossy(&refusal.stderr).contains("noise.glsl")
    );
    assert_eq!(fs::read_to_string(&noise).unwrap(), edited);
}

#[test]
fn a_video_with_an_empty_frame_gets_one_warning() {
    let folder = Folder::new();
    for (targets, warnings) in [("0,0,0,0,0,1", 0), ("0,0,0,0,0,9", 1), ("0,0,9,0,0,0", 1)] {
        let line =
            format!("record --level 1 --eye 0,0,5 --compare target={targets} --seconds 1 --fps 12 -o a.gif");
        let said = succeed(&mut folder.command(&line)).stderr;
        assert_eq!(String::from_utf8_lossy(&said).matches("is empty").count(), warnings, "{targets}");
    }
}
