use glow::HasContext;

use super::device::Class;
use super::*;

#[test]
fn a_pending_error_outlasts_what_would_drop_it() {
    let gpu = Gpu::headless().unwrap();
    let blunder = || unsafe { gpu.gl().enable(0) };
    let text = "#version 410 core\nuniform Block { vec4 place; };\nvoid main() { gl_Position = place; }";
    let compile = || {
        Compilation::start(&gpu, vec![(Stage::Vertex, ShaderSource::default().generated(text))], &[])?
            .finish()
    };
    let (mut overlay, target) =
        (Overlay::new(&gpu).unwrap(), Target::new(&gpu, [4, 4], &[Format::Rgba8]).unwrap());
    assert!(compile().is_ok());
    blunder();
    assert!(compile().is_err());
    blunder();
    assert!(Overlay::new(&gpu).is_err());
    blunder();
    let context = egui::Context::default();
    assert!(overlay.paint(&target, &context, context.run_ui(Default::default(), |_| ())).is_err());
}

#[test]
fn a_query_holds_more_than_32_bits() {
    let gpu = Gpu::headless().unwrap();
    let stamp = query::query(&gpu).unwrap();
    // The clock has run for over 4.3 s, in nanoseconds.
    unsafe { gpu.gl().query_counter(stamp.name, glow::TIMESTAMP) };
    let has_clock = !cfg!(target_os = "macos");
    assert_eq!(query::result(&stamp) > u32::MAX.into(), has_clock);
}

#[test]
fn a_laptops_card_ranks_above_its_processors_gpu() {
    let any = Gpu::headless().unwrap().device().clone();
    let class = |name: &str| Device { renderer: name.into(), is_software: false, ..any.clone() }.class();
    for name in [
        "NVIDIA GeForce GTX 960M/PCIe/SSE2",
        "AMD Radeon RX 6800M (radeonsi, navi22)",
        "Intel(R) Arc(tm) A770",
    ] {
        assert_eq!(class(name), Class::Discrete, "{name}");
    }
    for name in
        ["Mesa Intel(R) Xe Graphics (TGL GT2)", "AMD Radeon Graphics (renoir)", "AMD Radeon 780M (radeonsi)"]
    {
        assert_eq!(class(name), Class::Integrated, "{name}");
    }
}
