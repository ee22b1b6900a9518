//! What the driver is and what it can do.

use glow::HasContext;

/// Parts of the names of renderers that run on the CPU.
const SOFTWARE_RENDERERS: [&str; 4] = ["llvmpipe", "softpipe", "swrast", "software"];

#[derive(Clone, Debug)]
pub(crate) struct Device {
    pub renderer: String,
    pub vendor: String,
    pub version: String,
    pub version_number: (u32, u32),
    pub is_software: bool,
    pub max_texture_side: usize,
    pub max_texture_layers: usize,
    pub max_table_texels: usize,
}

impl Device {
    pub(super) fn query(gl: &glow::Context) -> Self {
        let text = |name| unsafe { gl.get_parameter_string(name) };
        let number = |name| unsafe { gl.get_parameter_i32(name) } as usize;
        let renderer = text(glow::RENDERER);
        Self {
            is_software: SOFTWARE_RENDERERS.iter().any(|name| renderer.to_lowercase().contains(name)),
            renderer,
            vendor: text(glow::VENDOR),
            version: text(glow::VERSION),
            version_number: (gl.version().major, gl.version().minor),
            max_texture_side: number(glow::MAX_TEXTURE_SIZE),
            max_texture_layers: number(glow::MAX_ARRAY_TEXTURE_LAYERS),
            max_table_texels: number(glow::MAX_TEXTURE_BUFFER_SIZE),
        }
    }

    pub fn has_compute(&self) -> bool {
        self.version_number >= (4, 3)
    }

    /// Software drivers run compute shaders at half the speed.
    pub fn prefers_compute(&self) -> bool {
        self.has_compute() && !self.is_software
    }
}
