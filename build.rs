//! Has the crate compiled again when a shader changes, which `include_dir!` cannot see to by itself.

fn main() {
    println!("cargo::rerun-if-changed=glsl");
}
