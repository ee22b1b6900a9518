//! A closed window's process ends, whatever is under way.

use super::*;
use crate::interruptions::StalledEncoder;

#[test]
fn a_load_and_a_reference_do_not_outlive_the_window() {
    let inputs = Folder::new();
    let (scene, lines) = (inputs.path("scene.toml"), "version = 1\nao = 'reference'\nrays = 65536\n");
    fs::write(&scene, lines).unwrap();
    let mut desktop = Desktop::open_with(RESOLUTION, |program| program.args(STILL).arg(&scene));
    fs::File::create(inputs.path("huge.r16")).unwrap().set_len(2 * 8192 * 8192).unwrap();
    fs::write(&scene, format!("{lines}height = 'huge.r16'\nblur = 1024\n")).unwrap();
    hold();
    desktop.press("Escape");
    assert!(desktop.wait_for_exit().success(), "{}", desktop.messages());
    assert!(!desktop.messages().contains("Reloaded"), "the load was over too soon");
}

#[test]
fn a_stalled_recording_is_given_up_at_a_second_request_or_in_time() {
    for (interrupts, message) in [(true, "error: interrupted"), (false, "the encoder has stalled")] {
        let encoder = StalledEncoder::new();
        let mut desktop =
            Desktop::open_with(RESOLUTION, |program| program.args(STILL).env("PATH", encoder.search_path()));
        desktop.press("r");
        desktop.wait_for_message("Recording");
        encoder.wait_for_start();
        desktop.press("Escape");
        desktop.wait_for_message("Finishing the video");
        if interrupts {
            desktop.interrupt();
        }
        assert_eq!(desktop.wait_for_exit().code(), Some(1));
        assert!(desktop.messages().contains(message), "{}", desktop.messages());
        assert_eq!(desktop.folder.names("."), [""; 0]);
        encoder.assert_ends();
    }
}
