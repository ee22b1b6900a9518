//! Dropping, reloading and saving files.

use std::fs;

use glam::{DVec2, DVec3};

use super::{draw, finish_loading, frame, session, wait_until};
use crate::Settings;
use crate::settings::{Choice, Displace, SCENES, Shape, declaration};
use crate::testing::Files;
use crate::viewer::command::Command;
use crate::viewer::keys::{Action, Edit};
use crate::viewer::pointer::Gesture;
use crate::viewer::session::Session;

pub(super) fn drop_files(session: &mut Session, files: &[&str]) -> Settings {
    session.perform(Command::Open(files.iter().map(Into::into).collect()));
    finish_loading(session);
    session.state.settings.clone()
}

pub(super) fn set(session: &mut Session, name: &str, value: &str) {
    session.perform(Command::Set(declaration(name).unwrap(), value.into()));
}

/// Waits for the window to say that it has reloaded, or why it has not.
pub(super) fn reloaded(session: &mut Session) -> Result<(), String> {
    session.state.notices = Default::default();
    wait_until(session, |session| {
        session.state.notices.current.is_some() || session.state.notices.fault.is_some()
    });
    session.state.notices.fault.clone().map_or(Ok(()), Err)
}

#[test]
fn each_dropped_file_takes_its_role_and_leaves_the_rest() {
    let files = Files::new();
    let mut session = session("maps=builtin:scales level=2 amount=7 ao=gtao");
    let sky = files.path("sky.hdr");
    image::Rgb32FImage::from_pixel(8, 4, image::Rgb([0.2, 0.4, 1.0])).save(&sky).unwrap();
    let lit = drop_files(&mut session, &[&sky]);
    assert_eq!(
        (lit.environment, lit.maps, lit.amount),
        (Some(sky.into()), Some("builtin:scales".into()), Some(7.0))
    );

    let terrain = drop_files(&mut session, &[&files.heights("a.png", 8, |x, _| x)]);
    assert_eq!((terrain.shape, terrain.maps, terrain.amount), (Shape::Plane, None, None));
    set(&mut session, "amount", "0.3");
    let other = files.heights("b.png", 8, |_, y| y);
    assert_eq!(drop_files(&mut session, &[&other]).amount, Some(0.3));

    let model = drop_files(&mut session, &[&files.cube()]);
    assert_eq!((model.height, model.displace, model.eye), (Some(other.into()), Displace::Texture, None));

    fs::create_dir(files.path("set")).unwrap();
    files.colors("set/wall_color.png", 4, |x, _| DVec3::X * x);
    files.heights("set/wall_height.png", 4, |x, y| x * y);
    let covered = drop_files(&mut session, &[&files.path("set")]);
    assert_eq!((covered.height, covered.mesh, covered.ao), (None, model.mesh, lit.ao));
    assert_eq!(session.state.contents.scene.materials.colors.len(), 1);

    let scene = drop_files(&mut session, &[&files.text("scene.toml", "version = 1\nseed = 4")]);
    assert_eq!(
        (scene.seed, scene.mesh, scene.environment, scene.ao),
        (4, None, None, Settings::default().ao)
    );
}

#[test]
fn a_file_that_cannot_be_read_changes_nothing_and_is_named() {
    let files = Files::new();
    let mut session = session("");
    let before = session.state.settings.clone();
    assert_eq!(drop_files(&mut session, &[&files.text("notes.txt", "hello")]), before);
    assert!(session.state.notices.fault.take().unwrap().contains("notes.txt"));
    set(&mut session, "environment", "no-such-sky.hdr");
    finish_loading(&mut session);
    assert_eq!(session.state.settings, before);
    assert!(session.state.notices.fault.unwrap().contains("no-such-sky.hdr"));
}

#[test]
fn what_the_user_does_during_a_load_is_kept() {
    let mut session = session("displace=texture");
    set(&mut session, "blur", "1");
    session.catch_up();
    set(&mut session, "blur", "2");
    set(&mut session, "tile", "3");
    session.state.perform(Gesture::Orbit(DVec2::new(20.0, 0.0)));
    let eye = session.state.settings.eye;
    finish_loading(&mut session);
    let settings = &session.state.settings;
    assert_eq!((settings.blur, settings.tile, settings.eye), (2.0, 3.0, eye));
}

#[test]
fn a_damaged_save_of_a_models_map_keeps_the_last_good_one() {
    let files = Files::new();
    let map = files.colors("paint.png", 16, |_, _| DVec3::X);
    files.text("cube.mtl", "newmtl a\nmap_Kd paint.png\nnewmtl b\nmap_Kd paint.png");
    let mut session = session(&format!("mesh={} level=1 compare=wireframe=off,on", files.cube()));
    let red = frame(&mut session);
    let bytes = fs::read(&map).unwrap();
    fs::write(&map, &bytes[..bytes.len() / 2]).unwrap();
    assert!(reloaded(&mut session).unwrap_err().contains("paint.png"));
    assert!(frame(&mut session) == red);

    fs::rename(files.colors(".paint.png", 16, |_, _| DVec3::Z), &map).unwrap();
    reloaded(&mut session).unwrap();
    assert!(frame(&mut session) != red);
}

#[test]
fn an_edit_to_the_scene_file_shows_and_the_camera_stays() {
    let files = Files::new();
    let mut session = session("");
    drop_files(&mut session, &[&files.text("scene.toml", "version = 1\nseed = 4\neye = [0, 0, 5]")]);
    session.state.perform(Gesture::Orbit(DVec2::new(20.0, 0.0)));
    let eye = session.state.settings.eye;
    files.text("scene.toml", "version = 1\nsede = 5");
    assert!(reloaded(&mut session).unwrap_err().contains("line 2"));
    files.text("scene.toml", "version = 1\nseed = 5\neye = [0, 0, 5]");
    reloaded(&mut session).unwrap();
    assert_eq!((session.state.settings.seed, session.state.settings.eye), (5, eye));
}

#[test]
fn shaders_that_are_broken_at_the_start_leave_the_window_up_until_they_are_mended() {
    let files = Files::new();
    let mut session = session(&format!("shaders={} level=4", files.path("glsl")));
    let fault = |session: &mut Session| {
        draw(session);
        assert!(session.screen.picture.is_none() && !session.state.is_moving());
        session.state.notices.fault.clone().unwrap()
    };
    assert!(fault(&mut session).contains("cannot read"));
    files.shaders("glsl/");
    let noise = fs::read_to_string(files.path("glsl/source/noise.glsl")).unwrap();
    files.text("glsl/source/noise.glsl", "nonsense here;");
    reloaded(&mut session).unwrap();
    assert!(fault(&mut session).contains("source/noise.glsl:1"));
    files.text("glsl/source/noise.glsl", &noise);
    reloaded(&mut session).unwrap();
    assert!(frame(&mut session) == frame(&mut super::session("level=4")));
    assert!(session.state.notices.fault.is_none() && session.state.is_moving());
}

#[test]
fn saving_and_exporting_replace_no_input() {
    let files = Files::new();
    let mesh = files.cube();
    let map = files.heights("b.png", 8, |x, _| x);
    let mut session = session(&format!("mesh={mesh} level=1 compare=height=none,{map}"));
    let linked = files.path("linked.toml");
    fs::hard_link(&map, &linked).unwrap();
    for command in [Command::Save(map.into()), Command::Save(linked.into()), Command::Export(mesh.into())] {
        session.state.notices = Default::default();
        session.perform(command);
        wait_until(&mut session, |session| {
            session.state.notices.current.is_some() || session.state.notices.fault.is_some()
        });
        assert!(session.state.notices.fault.take().unwrap().contains("would replace the input"));
    }
}

#[test]
fn a_broken_shader_is_named_with_its_line_and_the_last_good_one_goes_on() {
    let files = Files::new();
    files.shaders("");
    let mut session = session(&format!("shaders={} level=4", files.path("")));
    let good = frame(&mut session);
    let noise = fs::read_to_string(files.path("source/noise.glsl")).unwrap();
    files.text("source/noise.glsl", &format!("\n\nnonsense here;\n{noise}"));
    reloaded(&mut session).unwrap();
    assert!(frame(&mut session) == good);
    let fault = session.state.notices.fault.clone().unwrap();
    assert!(fault.contains("source/noise.glsl:3"), "{fault}");

    files.text("source/noise.glsl", &noise.replace("SOURCE_OCTAVE_GAIN", "0.9"));
    reloaded(&mut session).unwrap();
    assert!(frame(&mut session) != good && session.state.notices.fault.is_none());
}

#[test]
fn an_export_runs_beside_the_window_and_a_cancelled_one_leaves_nothing() {
    let files = Files::new();
    let mut session = session("level=2");
    session.perform(Command::Export(files.path("small.stl").into()));
    reloaded(&mut session).unwrap();
    assert_eq!(fs::metadata(files.path("small.stl")).unwrap().len(), 84 + 50 * 20 * 6);

    set(&mut session, "max-error", "0.0001");
    session.perform(Command::Export(files.path("large.stl").into()));
    frame(&mut session);
    let outcomes: Vec<_> = session.close().into_iter().map(|task| task.outcome()).collect();
    assert!(matches!(outcomes[..], [Err(crate::Error::Interrupted)]), "{outcomes:?}");
    assert_eq!(fs::read_dir(files.path("")).unwrap().count(), 1);
}

#[test]
fn every_built_in_scene_is_saved_and_copied_as_it_shows() {
    let files = Files::new();
    let mut session = session("");
    for (index, scene) in SCENES.iter().enumerate() {
        session.perform(Command::Key(Action::OpenScene(index)));
        finish_loading(&mut session);
        let shown = session.state.as_shown();
        session.perform(Command::Save(files.path("saved.toml").into()));
        drop_files(&mut session, &[&files.path("saved.toml")]);
        assert_eq!(session.state.as_shown(), shown, "{}", scene.name);

        let copied = crate::testing::from_command_line(&shown.command_line());
        // No flag says that a number is gliding, as two of the tour's are.
        assert_eq!(
            copied,
            crate::Settings { fractional_level: None, amount_glides: false, ..shown },
            "{}",
            scene.name
        );
    }
}

#[test]
fn a_models_missing_files_load_when_they_appear() {
    let files = Files::new();
    let mut session = session(&format!("mesh={} level=1", files.cube()));
    files.text("cube.mtl", "newmtl a\nmap_Kd maps/paint.png\nnewmtl b\nmap_Kd maps/paint.png");
    assert!(reloaded(&mut session).unwrap_err().contains("cannot find the map"));
    fs::create_dir(files.path("maps")).unwrap();
    assert!(reloaded(&mut session).unwrap_err().contains("cannot find the map"));
    assert!(session.state.contents.scene.materials.colors.is_empty());
    files.colors("maps/paint.png", 4, |x, _| DVec3::X * x);
    wait_until(&mut session, |session| session.state.contents.scene.materials.colors.len() == 1);
}

#[test]
fn a_map_that_the_scene_file_names_too_early_loads_when_it_appears() {
    let files = Files::new();
    let mut session = session("");
    drop_files(&mut session, &[&files.text("scene.toml", "version = 1")]);
    files.text("scene.toml", "version = 1\nheight = 'later.png'");
    assert!(reloaded(&mut session).unwrap_err().contains("later.png"));
    let later = files.heights("later.png", 8, |x, _| x);
    wait_until(&mut session, |session| session.state.notices.fault.is_none());
    assert_eq!(session.state.settings.height, Some(later.into()));
}

#[test]
fn the_users_mesh_is_one_of_the_shapes() {
    let files = Files::new();
    let mut session = session(&format!("shape=plane mesh={}", files.cube()));
    let surfaces = [(); 8].map(|()| {
        session.perform(Command::Key(Action::Edit(Edit::NextShape)));
        finish_loading(&mut session);
        let Settings { mesh, shape, .. } = &session.state.settings;
        if mesh.is_some() { "mesh" } else { shape.name() }
    });
    assert_eq!(
        surfaces,
        ["icosahedron", "quad-sphere", "plane", "torus", "cube", "cylinder", "mesh", "icosahedron"]
    );
}

#[test]
fn a_refused_export_offers_its_folder_and_goes_through_once_that_is_trusted() {
    let files = Files::new();
    files.text("private/other", "");
    files.heights("private/photo.png", 4, |u, _| u);
    files.text("download/model/a.mtl", "newmtl a\ndisp ../../private/photo.png\n");
    let model =
        files.text("download/model/a.obj", "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    let mut session = session(&format!("mesh={model} displace=texture level=2"));
    let output = std::path::PathBuf::from(files.path("a.stl"));
    session.perform(Command::Export(output.clone()));
    wait_until(&mut session, |session| session.state.notices.folder_to_trust().is_some());
    let folder = session.state.notices.folder_to_trust().unwrap().to_owned();
    assert!(folder.ends_with("private") && !output.exists());
    session.perform(Command::Trust(folder));
    wait_until(&mut session, |_| output.exists());
}

#[test]
fn a_dropped_model_without_maps_gets_no_noise_whatever_was_shown() {
    let files = Files::new();
    let mut session = session("amount=0.3 seed=4 level=2");
    session.perform(Command::Open(vec![files.text("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").into()]));
    finish_loading(&mut session);
    assert_eq!(session.state.settings.displace, Displace::None);
    assert!(session.state.notices.current.unwrap().text.contains("N in the window"));
}
