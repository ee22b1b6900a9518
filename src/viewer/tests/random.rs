//! A long run of random keys and changes.

use std::time::Duration;

use super::{finish_loading, frame, session};
use crate::render::MAX_PROGRAMS;
use crate::settings::{DECLARATIONS, Declaration, Kind, declaration};
use crate::testing::Seeded;
use crate::viewer::command::Command;
use crate::viewer::keys::{Action, bindings};
use crate::viewer::pointer::Gesture;
use crate::viewer::session::Session;

const STEPS: usize = 2000;

/// How many steps are taken between two frames. The real window also handles several inputs for each frame.
const STEPS_A_FRAME: usize = 20;

/// Room for the GL objects that views and passes hold during the run. Each pass that has run keeps its target, and a
/// grid with an inset has eight views, each with buffers of its own.
const MAX_OBJECTS_OF_VIEWS: usize = 200;
/// Room for the targets that passes still keep once a single view is back.
const MAX_OBJECTS_LEFT_BY_PASSES: usize = 30;

fn value(declared: &Declaration, random: &mut Seeded) -> String {
    let among = |values: &[&str], random: &mut Seeded| values[random.pick(0..values.len())].to_owned();
    match declared.kind {
        Kind::Switch => among(&["on", "off"], random),
        Kind::Choice(choices) => choices[random.pick(0..choices.len())].0.into(),
        Kind::Integer => among(&["0", "1", "2", "3", "auto", "-1"], random),
        Kind::Number => among(&["0", "0.05", "0.5", "1", "2", "30", "-1", "auto", "nan", "1e300"], random),
        Kind::Vector => among(&["0,0,0", "1,1,1", "0,4,0", "1,2,5", "0.5,1,2", "auto"], random),
        Kind::Numbers(_) => among(&["0.5", "0.5,2", "0,1,0", "none"], random),
        Kind::Text => among(&["none", "Höhe", "a, b", "\"open"], random),
        Kind::Formula => among(&["none", "sin(4 * x + t)", "1 / y", "sin(", "missing.formula"], random),
        Kind::Color => among(&["none", "#ff8000", "red"], random),
        Kind::Resolution => among(&["1x1", "64x48"], random),
        Kind::Path => {
            among(&["none", "builtin:scales", "builtin:scales/height", "builtin:knot", "missing"], random)
        }
        Kind::Animations => among(&["none", "amount=0..0.2", "level=1..3@0..1"], random),
        Kind::Comparison => among(&["none", "seed=1,2", "shape=plane,icosahedron"], random),
    }
}

fn step(session: &mut Session, random: &mut Seeded) {
    // The actions that write files or open dialogs are left out, since they have tests of their own.
    let writes = [
        Action::ToggleRecording,
        Action::ToggleRecordingWithNotices,
        Action::Screenshot,
        Action::SaveScene,
        Action::Open,
    ];
    let keys: Vec<_> = bindings().map(|row| row.action).filter(|action| !writes.contains(action)).collect();
    let declared = &DECLARATIONS[random.pick(0..DECLARATIONS.len())];
    session.state.begin_step();
    session.perform(match random.pick(0..8) {
        0..3 => Command::Key(keys[random.pick(0..keys.len())]),
        3 => Command::Reset(declared),
        _ => Command::Set(declared, value(declared, random)),
    });
}

#[test]
fn undoing_random_changes_gives_the_first_picture_and_redoing_them_the_last() {
    let mut session = session("spin=0 level=4");
    let mut random = Seeded::new();
    let settled_state = |session: &mut Session| {
        finish_loading(session);
        (frame(session), session.state.settings.clone())
    };
    let repeat_until_notice = |session: &mut Session, action, end: &str| {
        let mut steps = 0;
        while session.state.notices.current.take().is_none_or(|notice| notice.text != end) {
            session.perform(Command::Key(action));
            // Only every third step waits for its files, so the others are left while they still load.
            if steps % 3 == 0 {
                finish_loading(session);
            }
            session.state.notices.current.take_if(|notice| notice.text != end);
            steps += 1;
        }
        steps
    };
    let (first_picture, first_settings) = settled_state(&mut session);
    for count in 0..150 {
        step(&mut session, &mut random);
        if count % 5 == 0 {
            session.state.begin_step();
            session.state.perform(Gesture::Orbit(glam::dvec2(5.0, 2.0)));
            finish_loading(&mut session);
        }
    }
    for (name, value) in [
        ("max-triangles", "20000"),
        ("ao", "ssao"),
        ("shaders", "none"),
        ("passes", "auto"),
        ("stats", "off"),
    ] {
        finish_loading(&mut session);
        session.perform(Command::Set(declaration(name).unwrap(), value.into()));
    }
    let (last_picture, last_settings) = settled_state(&mut session);
    assert!(first_picture != last_picture);
    let undo_steps = repeat_until_notice(&mut session, Action::Undo, "Nothing to undo");
    assert!(undo_steps > 50);
    let (undone_picture, undone_settings) = settled_state(&mut session);
    assert_eq!(undone_settings, first_settings);
    repeat_until_notice(&mut session, Action::Redo, "Nothing to redo");
    let (redone_picture, redone_settings) = settled_state(&mut session);
    assert_eq!(redone_settings, last_settings);
    assert!(undone_picture == first_picture && redone_picture == last_picture);
}

/// Opens a fixed scene, and counts the GL objects that are then alive, other than cached programs.
fn objects_at_rest(session: &mut Session) -> usize {
    session.state.settings = crate::testing::settings("");
    session.perform(Command::Key(Action::OpenScene(1)));
    finish_loading(session);
    frame(session);
    session.screen.frames().drop_programs();
    session.screen.gpu().live_objects()
}

#[test]
fn random_keys_and_changes_give_no_error_and_leak_nothing() {
    let mut session = session("");
    let mut random = Seeded::new();
    let at_first = objects_at_rest(&mut session);
    // A program that was prepared and never drawn with still holds its shaders, of which it has up to four.
    let max_program_objects = MAX_PROGRAMS * (1 + 4);
    for count in 1..=STEPS {
        step(&mut session, &mut random);
        session.state.advance(Duration::from_millis(30));
        if count % STEPS_A_FRAME == 0 {
            finish_loading(&mut session);
            // Keeps a software driver's frames short.
            session.state.settings.max_triangles = Some(20_000);
            session.state.settings.rays = 1;
            session.state.window_layout.window = [[64, 48], [1, 1], [480, 200]][random.pick(0..3usize)];
            frame(&mut session);
            let notice = session.state.notices.current.as_ref().map_or("", |notice| &notice.text);
            // On 4.1, `passes=compute` is rightly refused.
            let notice = notice.replace("compute shaders need OpenGL 4.3", "");
            // A missing folder of shaders is rightly refused too.
            let notice = notice.replace(".glsl: there is no such file", "");
            assert!(!notice.contains("OpenGL") && !notice.contains(".glsl:"), "{notice}");
            let alive = session.screen.gpu().live_objects();
            assert!(
                alive <= at_first + max_program_objects + MAX_OBJECTS_OF_VIEWS,
                "{at_first} became {alive}"
            );
        }
    }
    let at_last = objects_at_rest(&mut session);
    assert!(at_last <= at_first + MAX_OBJECTS_LEFT_BY_PASSES, "{at_first} became {at_last}");
}
