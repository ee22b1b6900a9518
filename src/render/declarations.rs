//! The file that tells the author of a shader what it can read.

use super::layers::LAYER_DECLARATIONS;
use super::shaders::constants;
use super::uniforms::FrameUniforms;
use crate::gpu::UniformBlock;

/// Its name in a folder of shaders.
pub(crate) const DECLARATIONS_FILE: &str = "declarations.glsl";

const INTRODUCTION: &str = "\
// What Relievo declares in front of every shader. This file is for you and your editor to read: it is never compiled.
//
// Textures are not listed here, since each is declared in the file that reads it. A pass also gets a `write_NAME(vec4)`
// for each of its outputs, and switches such as `HAS_FLOOR`, which are 0 or 1.
";

pub(crate) fn shader_declarations() -> String {
    format!(
        "{INTRODUCTION}\n// The uniforms of the frame. Positions in model space are relative to `frame.origin`.\n{}\n\
         {LAYER_DECLARATIONS}\n// For the shaders of `compute/`.\n{}\n// Constants. Those such as `VIEW_LIT` number the values of a setting.\n{}",
        FrameUniforms::glsl(),
        super::compute::declarations(),
        constants().defines
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Scene;
    use crate::render::variant::Variant;
    use crate::resolve::{self, Driver, Shot};
    use crate::testing::settings;

    #[test]
    fn it_declares_every_uniform_of_every_kind_of_source() {
        let declared = shader_declarations();
        assert!(declared.contains("    float ao_radius;\n") && declared.contains("#define VIEW_LIT 0\n"));
        for line in ["", "displace=texture", "mesh=builtin:toadstools maps=builtin:toadstools"] {
            let settings = settings(line);
            let scene = Scene::load(&settings).unwrap();
            let driver = Driver::default();
            let surface = resolve::surface(&scene, &settings, 0.0);
            let frame = resolve::frame_of(surface, &scene, &settings, &Shot::new(0.0, [8, 8]), driver);
            let defines = Variant::of_surface(&frame).defines;
            let members = defines.split(['{', '}']).nth(1).unwrap();
            for member in members.split_inclusive(';').map(str::trim).filter(|member| !member.is_empty()) {
                assert!(declared.contains(&format!("    {member}\n")), "{member}");
            }
        }
    }
}
