//! Editing layers and formulas in the window.

use super::files::{drop_files, reloaded, set};
use super::{finish_loading, frame, session};
use crate::settings::Displace;
use crate::testing::{Files, from_command_line};
use crate::viewer::command::Command;
use crate::viewer::keys::{Action, Edit};

#[test]
fn layers_are_added_hidden_ordered_and_removed_with_undo() {
    let mut session = session("level=6 spin=0 seed=4 eye=0,0,6 target=0,0,0");
    let mut pictures = vec![frame(&mut session)];
    let edits: [&dyn Fn(&mut _); 5] = [
        &|session| set(session, "layers", "2"),
        &|session| set(session, "layer2.formula", "y"),
        &|session| set(session, "layer2.blend", "replace"),
        &|session| session.perform(Command::ArrangeLayers(vec![1, 0])),
        &|session| session.perform(Command::ArrangeLayers(vec![1])),
    ];
    for edit in edits {
        session.state.begin_step();
        edit(&mut session);
        finish_loading(&mut session);
        pictures.push(frame(&mut session));
    }
    assert!(pictures.windows(2).all(|pair| pair[0] != pair[1]) && pictures[5] == pictures[0]);
    for earlier in pictures[2..5].iter().rev() {
        session.perform(Command::Key(Action::Undo));
        finish_loading(&mut session);
        assert!(frame(&mut session) == *earlier);
    }
    set(&mut session, "layer2.visible", "off");
    finish_loading(&mut session);
    assert!(frame(&mut session) == pictures[0]);
}

#[test]
fn the_keys_of_a_timeline_follow_their_layers() {
    let mut settings = crate::testing::settings(
        "layer3.seed=3 animate=layer3.amount=0..1;layer2.warp=0..1 compare=seed=1,2",
    );
    settings.rearrange_layers(&[2, 0]).unwrap();
    let texts = ["seed", "layers", "animate", "compare"].map(|name| settings.get(name).unwrap().unwrap());
    assert_eq!(texts, ["3", "2", "amount=0..1", "layer2.seed=1,2"]);
}

#[test]
fn copied_flags_give_the_same_layers_and_t_and_n_change_only_the_first() {
    let mut session = session(
        "level=4 formula=-x layer2.height=builtin:ribs layer2.displace=both layer2.color=102030 layer3.mask=y",
    );
    set(&mut session, "layer3.formula", "param k = 2 # it's steep\nk * z");
    set(&mut session, "param.k", "-3");
    finish_loading(&mut session);
    let before = session.state.settings.clone();
    let shown = session.state.as_shown();
    assert_eq!(from_command_line(&shown.command_line()), shown);
    for edit in [Edit::ToggleTexture, Edit::ToggleNoise] {
        session.perform(Command::Key(Action::Edit(edit)));
    }
    finish_loading(&mut session);
    let after = &session.state.settings;
    assert!(after.displace == Displace::Noise && after.further_layers == before.further_layers);
}

#[test]
fn a_saved_formula_shows_and_a_mistake_keeps_the_last_picture() {
    let files = Files::new();
    let mut session = session("level=6 spin=0");
    drop_files(&mut session, &[&files.text("a.formula", "sin(4 * x)")]);
    let first = frame(&mut session);
    files.text("a.formula", "\nsin(4 * q)");
    assert!(reloaded(&mut session).unwrap_err().contains("line 2: column 9"));
    assert!(frame(&mut session) == first && !session.state.is_moving());
    files.text("a.formula", "sin(4 * y + t)");
    reloaded(&mut session).unwrap();
    assert!(frame(&mut session) != first && session.state.is_moving());
}
