//! Layers and formulas on the command line and in scene files.

use super::*;

const STACK: &str = "--amount 0.2 --noise-octaves 2 --layer ring.formula --amount 0.1 --color d9a441 --blend max \
                     --layer --height builtin:ribs --mapping cylinder --mask-map mask.png --amount 0.05 --param k=5";

fn with_inputs() -> Folder {
    let folder = Folder::new();
    folder.write("ring.formula", "param k = 9 [1, 20]\nsin(k * y)\n");
    folder.paint("mask.png", 8, |x, _| [36 * x as u8; 3]);
    folder
}

#[test]
fn the_flags_after_layer_are_that_layers_wherever_the_command_stands() {
    let folder = Folder::new();
    let plain = folder.render("--seed 3 --amount 0.3");
    // A further layer inherits nothing, and one with no relief changes nothing.
    assert!(folder.render("--seed 3 --amount 0.3 --layer --displace none --layer --visible off") == plain);
    assert!(
        difference(
            &folder.render(
                "--seed 9 --displace none --ramp agate --layer --seed 3 --amount 0.3 --noise-frequency 2.2"
            ),
            &plain
        ) < 0.1
    );
    let flags = ["--resolution", "64x48", "--amount", "0.3", "--layer", "--amount", "0.1", "--seed", "5"];
    succeed(folder.program().arg("render").args(flags).args(["-o", "a.png"]));
    succeed(folder.program().args(&flags[..4]).arg("render").args(&flags[4..]).args(["-o", "b.png"]));
    assert!(folder.picture("a.png") == folder.picture("b.png"));
}

#[test]
fn a_scene_with_layers_and_keys_saves_and_opens_to_the_same_picture() {
    let folder = with_inputs();
    std::fs::create_dir(folder.path("scenes")).unwrap();
    let first = folder.render(&format!("{STACK} --save-scene scenes/a.toml"));
    assert!(folder.render("scenes/a.toml") == first);

    let keys = "\n# Deeper\n[[key]]\nat = 2\nease = 'linear'\nlayer2.amount = 0.3\nparam.k = 7\n";
    folder.write(
        "scenes/a.toml",
        folder.text("scenes/a.toml").replace("[[layer]]", "# Mine\n[[layer]]") + keys,
    );
    let halfway =
        folder.render("scenes/a.toml --time 1 --eye 0,0,6 --target 0,0,0 --save-scene scenes/a.toml");
    assert!(folder.render("scenes/a.toml") == halfway);
    let saved = folder.text("scenes/a.toml");
    assert!(saved.matches("# Mine\n[[layer]]").count() == 2 && saved.contains("# Deeper"), "{saved}");
    let by_flags = STACK.replace("--amount 0.1", "--amount 0.2").replace("k=5", "k=6");
    assert!(difference(&folder.render(&format!("--eye 0,0,6 --target 0,0,0 {by_flags}")), &halfway) < 0.1);

    // Flags put their layers on top of the file's.
    folder.run("inspect scenes/a.toml --layer --seed 77 --save-scene b.toml");
    assert_eq!(folder.text("b.toml").matches("[[layer]]").count(), 3);
}

#[test]
fn layers_parameters_and_formulas_can_be_compared() {
    let folder = with_inputs();
    let view = "--ui off --eye 0,0,6 --target 0,0,0 --level 16";
    for (base, comparison, second) in [
        ("ring.formula", "param.k=2,5", "ring.formula --param k=5"),
        ("--layer", "layer2.amount=0.1,0.3", "--layer --amount 0.3"),
        ("", "formula=max(x,y),min(x,y)", "--formula min(x,y)"),
    ] {
        std::fs::create_dir(folder.path("out")).unwrap();
        folder.run(&format!("render {view} {base} --compare {comparison} -o out/{{value}}.png"));
        let names = folder.names("out");
        let [a, b] = [0, 1].map(|index| folder.picture(&format!("out/{}", names[index])));
        std::fs::remove_dir_all(folder.path("out")).unwrap();
        assert!(a != b && b == folder.render(&format!("{view} {second}")), "{comparison}");
    }
}

#[test]
fn what_is_wrong_or_unused_in_a_stack_is_named() {
    let folder = with_inputs();
    folder.write("bad.formula", "r = 1\n  sine(r)");
    folder.write("global.toml", "version = 2\n[[layer]]\nview = 'ao'");
    folder.write("missing.toml", "version = 2\n[[key]]\nat = 1\nlayer2.amount = 1");
    for (flags, cause) in [
        ("bad.formula", "line 2: column 3: there is no function 'sine'; the nearest is 'sin'"),
        ("--layer --mask 1+", "layer2.mask"),
        (&"--layer ".repeat(8), "1 to 8 layers"),
        ("--compare layer2.amount=0,1", "there is no layer 2"),
        ("--layer --vector-map a.exr", "only the first layer"),
        ("--scene sculpt --layer --blend max", "a vector map has none to compare"),
        ("--mesh builtin:knot --mapping box --layer --mapping uv", "replaced the model's own UVs"),
        ("--param 7", "NAME=VALUE"),
        ("--color red", "#d9a441"),
        ("global.toml", "line 3"),
        ("missing.toml", "there is no layer 2"),
    ] {
        let refusal = folder.refusal(&format!("render {flags} -o a.png"));
        assert!(refusal.contains(cause), "{flags}: {refusal}");
    }
    for (flags, warning) in [
        ("ring.formula --param rings=3", "--param rings has no effect"),
        ("--shape plane --formula sin(y)", "y is 0 all over the plane"),
        ("--layer --formula x --seed 2", "--seed of layer 2 has no effect"),
        ("--formula x --height mask.png", "--height has no effect"),
        ("--formula sqrt(x)", "not finite in places"),
        ("--layer --mask log(x)", "--mask of layer 2 is not finite"),
        ("--formula 1000*x", "is cut off"),
        ("--layer --maps builtin:scales", "takes only the heights"),
    ] {
        let warnings = folder.warnings(&format!("render {flags} --max-triangles 5000 -o a.png"));
        assert!(warnings.contains(warning), "{flags}: {warnings}");
    }
    let hash = "export --formula fract(sin(12.9*x+78.2*z)*43758.5) --max-error 0.03 -o a.stl";
    assert!(folder.refusal(hash).contains("jumps almost everywhere"));
    assert_eq!(folder.warnings(&format!("render {STACK} -o a.png")), "");
    assert!(folder.refusal(&format!("render {STACK} -o mask.png")).contains("input"));
}

#[test]
fn a_formulas_file_means_the_same_however_an_editor_saves_it() {
    let folder = Folder::new();
    let text = "# Größe\r\nr = length(p.xz)\t \r\nsin(9 * r)";
    let expected = folder.render("--formula sin(9*length(p.xz))");
    let utf_16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin_1: Vec<u8> = text.chars().map(|letter| letter as u8).collect();
    for bytes in [format!("\u{feff}{text}\r\n\r\n").into_bytes(), utf_16, latin_1] {
        folder.write("A.FORMULA", bytes);
        assert!(folder.render("A.FORMULA") == expected);
    }
}

#[test]
fn a_strangers_scene_cannot_export_a_layers_files_from_outside_its_folder() {
    let (folder, secrets) = (Folder::new(), with_inputs());
    for (setting, file) in [("height", "mask.png"), ("mask-map", "mask.png"), ("formula", "ring.formula")] {
        folder.write(
            "a.toml",
            format!("version = 2\n[[layer]]\n{setting} = '{}'", secrets.path(file).display()),
        );
        assert!(folder.refusal("export a.toml -o a.stl").contains("--trust"), "{setting}");
    }
}

#[test]
#[ignore = "needs RELIEVO_CORPUS"]
fn one_command_knurls_a_knobs_wall_and_engraves_its_top() {
    let folder = Folder::new();
    let corpus =
        PathBuf::from(std::env::var_os("RELIEVO_CORPUS").expect("RELIEVO_CORPUS must name the corpus"));
    for (from, to) in [("faults/parts/knob_chamfer.stl", "knob.stl"), ("faults/logo.png", "logo.png")] {
        std::fs::copy(corpus.join(from), folder.path(to)).unwrap();
    }
    let summary = folder.json(
        "export knob.stl --height builtin:knurl --mapping cylinder --tile-size 24 --midlevel 1 --amount 0.6 \
         --keep ends --layer --height logo.png --mapping planar --repeat off --tile-size 18 --midlevel 0 \
         --amount -0.6 --max-error 0.08 -o print.stl",
    );
    assert!(summary["open_edges"] == 0 && summary["crossing_triangles"] == 0, "{summary}");
    assert!(summary["triangles"].as_u64() > Some(10_000), "{summary}");
}
