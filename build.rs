//! What cargo cannot see to by itself.

use std::env::var;
use std::path::Path;

/// Defined in `src/gpu/offload.rs`.
const EXPORTS: [&str; 2] = ["NvOptimusEnablement", "AmdPowerXpressRequestHighPerformance"];

fn main() {
    // `include_dir!` does not tell cargo what it has read.
    println!("cargo::rerun-if-changed=glsl");

    if var("CARGO_CFG_WINDOWS").is_ok() && var("CARGO_FEATURE_CLI").is_ok() {
        if var("CARGO_CFG_TARGET_ENV").is_ok_and(|toolchain| toolchain == "msvc") {
            EXPORTS.iter().for_each(|name| println!("cargo::rustc-link-arg-bins=/EXPORT:{name},DATA"));
        } else {
            let path = Path::new(&var("OUT_DIR").expect("cargo sets it")).join("exports.def");
            let lines = EXPORTS.map(|name| format!("{name} DATA\n")).concat();
            std::fs::write(&path, format!("EXPORTS\n{lines}")).expect("the build folder takes files");
            println!("cargo::rustc-link-arg-bins={}", path.display());
        }
    }
}
