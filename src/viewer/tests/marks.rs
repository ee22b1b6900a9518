//! Marks on what would spoil a print.

use glam::dvec2;

use super::{session, wait_until};
use crate::export::FlawKind;
use crate::testing::{Files, Solid};
use crate::viewer::command::Command;
use crate::viewer::keys::Action;

#[test]
fn a_thinned_wall_is_marked_until_the_relief_changes() {
    let files = Files::new();
    let outline = [(0.0, 0.0), (12.0, 0.0), (12.0, 20.0), (10.4, 20.0), (10.4, 3.0), (0.0, 3.0)];
    let cup = files.bytes("cup.stl", &Solid::revolved(48, &outline).stl());
    let dent = "formula=max(0,1-length(p-vec3(12,0,9))/4) midlevel=0 amount=-1.2 only-at=12,0,9";
    let mut session = session(&format!("mesh={cup} up=z {dent} spin=0 eye=60,9,0 target=0,9,0 level=2"));
    session.perform(Command::Key(Action::CheckPrint));
    wait_until(&mut session, |session| session.state.print_check.is_some());

    let state = &mut session.state;
    let mark = &state.marks()[0];
    assert!(mark.kind == FlawKind::ThinWall && !mark.is_hidden, "{mark:?}");
    assert!(mark.place.distance(dvec2(32.0, 24.0)) < 2.0, "{mark:?}");
    state.settings.eye = Some([-60.0, 9.0, 0.0]);
    assert!(state.marks()[0].is_hidden);
    state.settings.set("amount", "-0.2").unwrap();
    assert!(state.marks().is_empty());
}
