//! Files that change under an open window.

use image::{GrayImage, Luma};

use super::*;

#[test]
fn a_watched_map_is_reloaded_and_a_truncated_save_keeps_the_picture() {
    let folder = Folder::new();
    let (map, draft) = (folder.path("height.png"), folder.path("draft.png"));
    let stripes = |width: u32| GrayImage::from_fn(64, 64, |x, _| Luma([(x / width % 2 * 200) as u8]));
    stripes(16).save(&map).unwrap();
    let mut desktop = Desktop::open_with(RESOLUTION, |program| program.args(STILL).arg(&map));
    let wide = desktop.steady_screen();

    stripes(8).save(&draft).unwrap();
    fs::rename(&draft, &map).unwrap();
    let narrow = changed(&mut desktop, "a save by renaming", &wide);

    let bytes = fs::read(&map).unwrap();
    fs::write(&map, &bytes[..bytes.len() / 2]).unwrap();
    desktop.wait_for_message("error");
    hold();
    assert!(desktop.steady_screen() == narrow);

    stripes(16).save(&map).unwrap();
    desktop.wait_for_screen("the first picture again", |screen| *screen == wide);
}

#[test]
fn a_number_key_opens_its_scene() {
    let mut desktop = Desktop::open(RESOLUTION, &STILL);
    desktop.press("1");
    desktop.wait_for_message("classic");
    desktop.press("ctrl+s");
    assert!(
        fs::read_to_string(desktop.wait_for_file("relievo-001.toml")).unwrap().contains("lod = \"distance\"")
    );
}
