//! Undo, and settings that were not saved.

use super::{finish_loading, session};
use crate::testing::Files;
use crate::viewer::command::Command;
use crate::viewer::keys::{Action, Edit};
use crate::viewer::recovery::Recovery;
use crate::viewer::session::Session;

fn press(session: &mut Session, action: Action) {
    session.state.begin_step();
    session.perform(Command::Key(action));
}

fn press_and_wait(session: &mut Session, action: Action) {
    press(session, action);
    finish_loading(session);
}

#[test]
fn a_stray_number_key_is_undone_whether_or_not_its_scene_has_loaded() {
    let mut session = session("seed=5");
    press(&mut session, Action::Edit(Edit::MoreRelief));
    let worked = session.state.settings.clone();
    for stray in [press, press_and_wait] {
        stray(&mut session, Action::OpenScene(3));
        press_and_wait(&mut session, Action::Undo);
        assert_eq!(session.state.settings, worked);
    }
    press_and_wait(&mut session, Action::Redo);
    assert!(session.state.contents.scene.has_height_file);
}

#[test]
fn a_step_whose_file_has_gone_can_be_tried_again() {
    let files = Files::new();
    let mut session = session(&format!("height={}", files.heights("a.png", 8, |x, _| x)));
    let first = session.state.settings.clone();
    press_and_wait(&mut session, Action::OpenScene(0));
    std::fs::remove_file(files.path("a.png")).unwrap();
    press_and_wait(&mut session, Action::Undo);
    assert!(session.state.notices.fault.take().unwrap().contains("a.png"));
    files.heights("a.png", 8, |x, _| x);
    press_and_wait(&mut session, Action::Undo);
    assert_eq!(session.state.settings, first);
}

#[test]
fn the_history_has_an_end() {
    let mut state = super::state("");
    let mut count = |action| {
        state.begin_step();
        state.apply(action);
        usize::from(state.notices.current.as_ref().unwrap().text != "Nothing to undo")
    };
    (0..1500).for_each(|_| _ = count(Action::Edit(Edit::NextView)));
    assert_eq!((0..1500).map(|_| count(Action::Undo)).sum::<usize>(), 1000);
}

#[test]
fn unsaved_settings_are_offered_once_and_outlast_a_stray_key_and_a_later_visit() {
    let files = Files::new();
    let open = |line: &str| {
        let mut session = session(line);
        session.recover_with(Recovery::in_folder(files.path("kept").into()));
        let is_offered = session.state.notices.current.take().is_some();
        (session, is_offered)
    };
    open("seed=1").0.close();
    let (mut work, is_offered) = open("seed=5");
    assert!(!is_offered, "nothing was changed");
    press(&mut work, Action::Edit(Edit::ToggleWireframe));
    press_and_wait(&mut work, Action::OpenScene(0));
    work.close();

    let (mut visit, is_offered) = open("seed=6");
    assert!(is_offered && !open("").1);
    press(&mut visit, Action::Edit(Edit::ToggleAo));
    visit.close();

    let (mut later, _) = open("");
    let seeds = [(); 2].map(|()| {
        press_and_wait(&mut later, Action::Restore);
        (later.state.settings.seed, later.state.settings.wireframe)
    });
    assert_eq!(seeds, [(6, false), (5, true)]);
    press(&mut later, Action::Edit(Edit::ToggleAo));
    later.perform(Command::Save(files.path("mine.toml").into()));
    later.close();
    assert!(!open("").1, "it was saved");
}
