use glam::DVec3;

use super::*;
use crate::settings::View;
use crate::testing::{Files, settings};

fn of_flags(line: &str) -> Timeline {
    let settings = settings(line);
    Timeline::new(&Scene::load(&settings).unwrap(), &[], &settings, Medium::Video, settings.resolution)
        .unwrap()
}

/// Opens a scene file with this text, in which `|` stands for the line that begins a key.
fn open(text: &str) -> Result<Timeline> {
    let files = Files::new();
    let text = format!("version = 2\n{}", text.replace('|', "\n[[key]]\n").replace("; ", "\n"));
    let mut settings = Settings::default();
    let scene = Scene::open([files.text("a.toml", &text)], &mut settings)?;
    Timeline::new(&scene, &[], &settings, Medium::Video, settings.resolution)
}

/// One number of the timeline at each of these times, to six places.
fn read<const N: usize>(timeline: &Timeline, times: [f64; N], number: fn(&Settings) -> f64) -> [f64; N] {
    times.map(|time| (1e6 * number(&timeline.at(time).settings)).round() / 1e6)
}

fn amount(settings: &Settings) -> f64 {
    settings.amount.unwrap()
}

#[test]
fn an_animation_waits_for_its_seconds_and_eases() {
    let times = [0.0, 2.0, 3.0, 4.0, 6.0, 8.0];
    assert_eq!(
        read(&of_flags("animate=amount=0.2..1@2..6 ease=linear"), times, amount),
        [0.2, 0.2, 0.4, 0.6, 1.0, 1.0]
    );
    assert_eq!(
        read(&of_flags("animate=amount=0.2..1@2..6"), times, amount),
        [0.2, 0.2, 0.325, 0.6, 1.0, 1.0]
    );
    let there_and_back = of_flags("animate=amount=1..0@4..8;amount=0..1@0..4 ease=linear");
    assert_eq!(read(&there_and_back, times, amount), [0.0, 0.5, 0.75, 1.0, 0.5, 0.0]);
}

#[test]
fn a_number_glides_from_the_last_key_that_names_it() {
    let text =
        "amount = 0|at = 1; fov = 40|at = 4; amount = 0.4; ease = 'linear'|at = 6; amount = 1; ease = 'cut'";
    assert_eq!(read(&open(text).unwrap(), [1.0, 3.0, 5.9, 6.0], amount), [0.1, 0.3, 0.4, 1.0]);
}

#[test]
fn a_choice_switches_at_its_key_and_fades_after_it() {
    let timeline =
        open("amount = 0; ease = 'linear'|at = 2; view = 'normal'; fade = 1|at = 5; amount = 0.5").unwrap();
    let views = |time: f64| {
        let Moment { settings, fades, .. } = timeline.at(time);
        (Vec::from_iter(fades.iter().map(|(earlier, progress)| (earlier.view, *progress))), settings.view)
    };
    assert_eq!(views(1.9), (vec![], View::Lit));
    assert_eq!(views(2.25), (vec![(View::Lit, 0.25)], View::Normal));
    assert_eq!(views(3.0), (vec![], View::Normal));
    // Numbers glide on in the picture that fades out.
    assert_eq!(timeline.at(2.5).fades[0].0.amount, Some(0.25));
}

#[test]
fn the_eye_swings_round_the_target() {
    let timeline = of_flags("target=1,0,0 animate=eye=1,0,5..1.001,0,-5");
    for time in [1.0, 4.0, 7.0] {
        let from_target = DVec3::from(timeline.at(time).settings.eye.unwrap()) - DVec3::X;
        assert!((from_target.length() - 5.0).abs() < 1e-6 && from_target.x > 0.0, "{from_target}");
    }
}

#[test]
fn the_default_camera_is_chosen_once_and_holds_the_largest_relief() {
    let timeline = of_flags("animate=amount=0..1");
    let eyes = [0.0, 3.0, 8.0].map(|time| timeline.at(time).settings.eye.unwrap());
    assert_eq!(eyes, [eyes[2]; 3]);
    assert_eq!(eyes[2], of_flags("animate=amount=1..1").at(0.0).settings.eye.unwrap());
    let of_no_relief = of_flags("animate=amount=0..0").at(0.0).settings.eye.unwrap();
    assert!(DVec3::from(of_no_relief).length() < DVec3::from(eyes[2]).length());
}

#[test]
fn a_number_that_was_automatic_glides_from_the_value_that_was_chosen() {
    let chosen = crate::resolve::with_chosen_values(&Scene::load(&settings("")).unwrap(), &settings(""))
        .amount
        .unwrap();
    let halfway = open("|at = 2; amount = 1").unwrap().at(1.0).settings.amount.unwrap();
    assert!((halfway - (chosen + 1.0) / 2.0).abs() < 1e-9, "{halfway} from {chosen}");
}

#[test]
fn a_speed_that_changes_turns_the_object_without_a_jump() {
    let timeline =
        open("spin = 0|at = 2; spin = 10; ease = 'linear'|at = 4; spin = -20; ease = 'cut'").unwrap();
    let angle = |time: f64| (timeline.at(time).settings.spin.unwrap() * time * 1e6).round() / 1e6;
    assert_eq!([1.0, 2.0, 4.0, 5.0].map(angle), [2.5, 10.0, 30.0, 10.0]);
}

#[test]
fn a_level_that_glides_keeps_one_spacing() {
    let timeline = of_flags("animate=level=1..9 ease=linear");
    assert_eq!(
        [0.0, 2.5, 8.0].map(|time| timeline.at(time).settings.fractional_level()),
        [1.0, 3.5, 9.0].map(Some)
    );
    assert_eq!(of_flags("level=9 animate=amount=0..1").at(1.0).settings.fractional_level(), None);
}

#[test]
fn a_key_that_makes_no_sense_is_refused_with_its_line() {
    let too_many = "|at = 1; fov = 20".repeat(crate::settings::MAX_KEYS + 1);
    for (text, expected) in [
        ("|fov = 20", "line 3: a key needs its time"),
        ("|at = 1", "line 3: this key sets nothing"),
        ("|at = -1; fov = 20", "line 4: at: -1 is out of range"),
        ("|at = 'soon'; fov = 20", "line 4: at: expected a number"),
        ("|at = 2; fov = 20|at = 1; fov = 30", "line 7: the key at 1 comes after the one at 2"),
        ("seconds = 3|at = 4; fov = 20", "line 4: the key at 4 is after the end"),
        ("|at = 1; fov = 500", "line 5: fov: 500 is out of range"),
        ("|at = 1; amont = 1", "line 5: amont: no such setting"),
        ("|at = 1; fps = 60", "line 5: fps: it belongs to the whole video"),
        ("|at = 1; ease = 'bounce'; fov = 20", "line 5: ease: "),
        ("target = [0, 0, 1]|at = 1; eye = [0, 0, 1]", "line 3: "),
        ("|at = 2s; fov = 20", "line 4: write a number without a unit"),
        ("|at = 2; faed = 1", "line 5: faed: no such setting; the nearest is 'fade'"),
        ("fade = 1", "line 2: fade: it belongs under a line [[key]]"),
        ("[[keys]]; at = 1", "no tables but [[key]] and [[layer]]"),
        ("[key]; at = 1", "line 2: begin each key with the line [[key]]"),
        ("animate = 'amount=0..1@5..20'", "line 2: animate: amount=0..1@5..20 ends after"),
        (&too_many, "the limit is 20000 keys"),
    ] {
        let error = open(text).err().expect(expected).to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_range_that_makes_no_sense_is_refused() {
    for (animation, expected) in [
        ("amount=0.4", "expected SETTING=A..B"),
        ("amount=0...5", "expected SETTING=A..B"),
        ("fov=10..500", "500 is out of range"),
        ("view=lit..normal", "view is not a number"),
        ("fps=10..20", "belongs to the whole video"),
        ("amount=0..1@3..2", "must rise"),
        ("amount=0..1@0..3;amount=1..0@2..4", "overlaps"),
    ] {
        let mut settings = Settings::default();
        let error =
            settings.set("animate", animation).and_then(|()| settings.validate()).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}
