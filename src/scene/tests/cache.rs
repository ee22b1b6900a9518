//! A scene that has followed many changes of settings equals one that is loaded afresh.

use proptest::sample::select;

use super::*;
use crate::scene::plan::ScenePlan;
use crate::settings::{DECLARATIONS, Key, Mapping};
use crate::testing::Seeded;

/// Each line is a setting and the values that it takes. `-` stands for its default.
const CHANGES: &str = "\
    mesh - - @model.obj @other.obj
    shape - plane cube torus
    maps - - @set
    height - - @h.png @small.png @dem.asc @east.asc @dem.png
    vector-map - - - @vectors.exr
    color-map - @photo.png @placed.png @h.png
    normal-map - @dx.png @gl.png
    roughness-map - @small.png @h.png @placed.png @dem.asc
    occlusion-map - @photo.png @h.png
    metalness-map - @small.png
    opacity-map - - @photo.png
    height-tiles - - - @east.asc
    environment - @sky.hdr @h.png
    height-channel - green luminance
    no-data - hole 0
    normal-format - directx
    blur - 1.5
    interpolation - monotone
    cell-size - 10,20
    mapping - triplanar planar sphere
    up - z
    weld - 0
    base - pn catmull-clark
    boundary - corners
    uv-smooth - linear
    displace - none texture
    formula - x
    mask - y
    mask-map - small.png
    keep - top
    repeat - off
    flip-v - on
    tile - 2";

fn files() -> MapFiles {
    let files = MapFiles::new();
    files.heights("h.png", [16, 16]);
    files.heights("small.png", [5, 3]);
    files.heights("set/a_disp.png", [12, 12]);
    files.normals("set/a_nor.png", [12, 12], RELIEF, -1.0);
    files.heights("set/a_gloss.png", [6, 6]);
    files.normals("dx.png", [16, 16], RELIEF, -1.0);
    files.normals("gl.png", [16, 16], RELIEF, 1.0);
    files.normals("photo.png", [7, 9], 0.5, 1.0);
    files.normals("placed.png", [8, 8], 0.5, 1.0);
    files.text("placed.pgw", "5\n0\n0\n-5\n1012.5\n2047.5\n");
    files.heights("dem.png", [8, 8]);
    files.text("dem.pgw", "10\n0\n0\n-10\n1005\n2055\n");
    for (name, west) in [("dem.asc", 1000), ("east.asc", 1020)] {
        let header = format!("ncols 3\nnrows 2\nxllcorner {west}\nyllcorner 2000\ncellsize 30");
        files.text(name, &format!("{header}\n400 410 420\n430 -9999 450\n"));
    }
    files.text("broken.png", "no picture");
    let vector = |x: usize, y: usize| (0.01 * x as f32 - 0.02, 0.1 - 0.05 * y as f32, 0.02f32);
    exr::prelude::write_rgb_file(files.path("vectors.exr"), 4, 4, vector).unwrap();
    ImageBuffer::from_pixel(8, 4, Rgb([3.0f32, 2.0, 1.0])).save(files.path("sky.hdr")).unwrap();

    files.model(&["disp small.png\nmap_Pr small.png", "bump gl.png\nmap_Kd placed.png"]);
    let other = std::fs::read_to_string(files.path("model.obj")).unwrap().replace("model.mtl", "other.mtl");
    files.text("other.obj", &other);
    std::fs::rename(files.path("model.mtl"), files.path("other.mtl")).unwrap();
    files.model(&[
        "disp small.png\nmap_Pm small.png",
        "disp h.png\nbump dx.png",
        "disp broken.png\nbump dem.png\nmap_Kd placed.png",
    ]);
    files
}

fn changed(settings: &Settings, files: &MapFiles, name: &str, value: &str) -> Settings {
    let mut settings = settings.with_defaults(&[declaration(name).unwrap().key]);
    if value != "-" {
        files.flags(&format!("{name}={value}")).apply(&mut settings).unwrap();
    }
    settings
}

fn changes() -> Vec<(&'static str, &'static str)> {
    let rows = CHANGES.lines().map(|line| line.trim().split_once(' ').unwrap());
    rows.flat_map(|(name, values)| values.split(' ').map(move |value| (name, value))).collect()
}

/// The name of the first part in which two scenes differ.
fn first_difference(a: &Scene, b: &Scene) -> Option<&'static str> {
    let vertices = |scene: &Scene| bytemuck::cast_slice::<_, u8>(&scene.base.mesh().vertices).to_vec();
    let summary = |scene: &Scene| {
        let settings = &scene.loaded_for;
        let flags =
            (scene.has_height_file, scene.is_material_set, scene.sources.has_overlay(), scene.true_relief);
        format!("{flags:?} {:?} {:?}", scene.sources.terrain(settings), scene.vector_alignments)
    };
    let facts = |scene: &Scene| -> Vec<_> {
        scene
            .sources
            .roles()
            .into_iter()
            .map(|(role, map)| scene.sources.info(role, map).facts.clone())
            .collect()
    };
    let comparisons = [
        (
            "base",
            vertices(a) == vertices(b) && a.base.mesh().triangles.len() == b.base.mesh().triangles.len(),
        ),
        ("heights", a.height_map.layers == b.height_map.layers),
        ("interpolation", a.height_map.stats.has_steps == b.height_map.stats.has_steps),
        ("materials", a.materials.list == b.materials.list),
        ("colours", a.materials.colors == b.materials.colors),
        ("normals", a.materials.normals == b.materials.normals),
        ("ORM maps", a.materials.orms == b.materials.orms),
        ("environment", a.environment.harmonics.coefficients == b.environment.harmonics.coefficients),
        ("roles", a.sources.roles() == b.sources.roles()),
        ("facts", facts(a) == facts(b)),
        ("files", a.files() == b.files()),
        ("guesses", a.guesses(&a.loaded_for) == b.guesses(&b.loaded_for)),
        ("summary", summary(a) == summary(b)),
    ];
    comparisons.into_iter().find(|(_, is_same)| !is_same).map(|(part, _)| part)
}

#[test]
fn after_any_changes_a_scene_equals_a_fresh_one() {
    const STEPS: usize = 400;
    let files = files();
    let mut seeded = Seeded::new();
    let mut scene = Scene::empty();
    let mut history = String::new();
    let mut compared = 0;
    for _ in 0..STEPS {
        let (name, value) = seeded.pick(select(changes()));
        let settings = changed(&scene.loaded_for, &files, name, value);
        // A curved shape gets 40,000 triangles under a planar mapping, which would only slow the test down.
        let is_curved_shape =
            settings.mesh.is_none() && matches!(settings.shape, Shape::Icosahedron | Shape::Torus);
        if is_curved_shape && settings.mapping == Mapping::Planar {
            continue;
        }
        history += &format!(" {name}={value}");
        let (updated, fresh) = match (scene.updated(&settings), Scene::load(&settings)) {
            (Ok(updated), Ok(fresh)) => (updated, fresh),
            (Err(_), Err(_)) => continue,
            (updated, fresh) => panic!("{:?} against {:?} after{history}", updated.err(), fresh.err()),
        };
        assert_eq!(first_difference(&updated, &fresh), None, "after{history}");
        if !scene.needs_loading(&scene.loaded_for, &settings) {
            assert!(Arc::ptr_eq(&updated.sources, &scene.sources), "files were read after{history}");
            assert!(settings.mesh.is_none() || Arc::ptr_eq(&updated.base, &scene.base), "after{history}");
        }
        scene = updated;
        compared += 1;
    }
    assert!(compared > STEPS * 3 / 4, "only {compared} steps gave a scene");
}

#[test]
fn switching_the_source_of_relief_needs_no_loading() {
    let files = files();
    for line in ["", "shape=cube", "h.png dx.png", "dem.asc no-data=hole", "set"] {
        let (scene, settings) = files.try_open(line).unwrap();
        for source in ["none", "texture", "noise", "both"] {
            let switched = changed(&settings, &files, "displace", source);
            assert!(!scene.needs_loading(&settings, &switched), "{line}: {source}");
            assert_eq!(
                shared(&scene, &scene.updated(&switched).unwrap())[1..],
                [true; 3],
                "{line}: {source}"
            );
        }
    }
}

#[test]
fn a_settings_row_says_that_it_reloads_exactly_if_the_plan_does() {
    let files = files();
    let scenes = ["", "dem.asc no-data=hole", "shape=cube base=catmull-clark"].map(|line| files.open(line));
    // These are no part of one scene's plan: they load a scene for each of their values.
    let load_several = [Key::compare, Key::compare_rows, Key::animate];
    for declared in DECLARATIONS.iter().filter(|declared| !load_several.contains(&declared.key)) {
        let name = declared.key.to_string();
        let mut changes_files = false;
        let mut needs_loading = false;
        // No one area lies in all of the maps, so a crop is not among the random changes.
        let values = changes().into_iter().chain([("crop", "1,1,3,3")]);
        for (_, value) in values.filter(|(other, _)| *other == name) {
            for scene in &scenes {
                let before = &*scene.loaded_for;
                let after = changed(before, &files, &name, value);
                changes_files |= ScenePlan::new(before, &scene.given) != ScenePlan::new(&after, &scene.given);
                needs_loading |= scene.needs_loading(before, &after);
            }
        }
        // The shape must change at once. Only under `--no-data hole` does it decide how a file is read, and the scene says so.
        let is_left_to_scene = declared.key == Key::shape && needs_loading;
        assert!(
            declared.usage.reloads || !changes_files || is_left_to_scene,
            "--{name} changes the plan, and its row denies that"
        );
        assert!(
            needs_loading || !declared.usage.reloads,
            "--{name} is said to reload, and nothing here shows it"
        );
    }
}
