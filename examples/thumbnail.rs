//! Draws a small picture of any files that `relievo` opens, and prints what was wrong with them.
//!
//! `cargo run --example thumbnail -- model.obj height.png` writes `thumbnail.png`.

use relievo::{Renderer, Scene, Settings};

fn main() -> relievo::Result<()> {
    let mut settings = Settings::default();
    let scene = Scene::open(std::env::args_os().skip(1), &mut settings)?;
    settings.resolution = [320, 240];
    let picture = Renderer::new()?.render(&scene, &settings)?;
    for warning in scene.warnings().iter().chain(picture.warnings()) {
        eprintln!("warning: {warning}");
    }
    picture.save("thumbnail.png")
}
