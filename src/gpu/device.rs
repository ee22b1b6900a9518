//! Identifies the driver and the GPU, and queries their limits.

use glow::HasContext;

use crate::advice::{self, THIS_SYSTEM};

/// Substrings of the names of renderers that run on the CPU.
const SOFTWARE_RENDERERS: [&str; 5] = ["llvmpipe", "softpipe", "swrast", "software", "basic render"];

/// Substrings of the names of integrated GPUs. OpenGL has no query for this.
const INTEGRATED_RENDERERS: [&str; 6] =
    ["intel", "radeon graphics", "radeon(tm) graphics", "vega 8", "0m (", "0m graphics"];

/// The first version of OpenGL with compute shaders.
const COMPUTE_VERSION: (u32, u32) = (4, 3);

/// The extensions that give GLSL 64-bit integers and atomic operations on them. AMD's drivers have both too.
pub(crate) const WIDE_ATOMICS: [&str; 2] = ["GL_ARB_gpu_shader_int64", "GL_NV_shader_atomic_int64"];

/// The kinds of device, ordered from fastest to slowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Class {
    Discrete,
    Integrated,
    Software,
}

#[derive(Clone, Debug)]
pub(crate) struct Device {
    pub renderer: String,
    pub vendor: String,
    pub version: String,
    pub version_number: (u32, u32),
    pub is_software: bool,
    pub compiles_in_background: bool,
    pub max_texture_side: usize,
    pub max_texture_layers: usize,
    pub max_table_texels: usize,
    /// The size of the largest storage buffer. It is 0 without compute shaders.
    pub max_storage_bytes: usize,
    /// Whether shaders have atomic operations on 64-bit integers.
    pub has_wide_atomics: bool,
}

impl Device {
    pub(super) fn query(gl: &glow::Context) -> Self {
        let text = |name| unsafe { gl.get_parameter_string(name) };
        let number = |name| unsafe { gl.get_parameter_i32(name) } as usize;
        let renderer = text(glow::RENDERER);
        let version_number = (gl.version().major, gl.version().minor);
        let storage_bytes = || unsafe { gl.get_parameter_i64(glow::MAX_SHADER_STORAGE_BLOCK_SIZE) };
        Self {
            max_storage_bytes: match version_number >= COMPUTE_VERSION {
                true => (storage_bytes() as usize).min(i32::MAX as usize),
                false => 0,
            },
            has_wide_atomics: WIDE_ATOMICS.iter().all(|name| gl.supported_extensions().contains(*name)),
            is_software: SOFTWARE_RENDERERS.iter().any(|name| renderer.to_lowercase().contains(name)),
            compiles_in_background: ["GL_KHR_parallel_shader_compile", "GL_ARB_parallel_shader_compile"]
                .iter()
                .any(|name| gl.supported_extensions().contains(*name)),
            renderer,
            vendor: text(glow::VENDOR),
            version: text(glow::VERSION),
            version_number,
            max_texture_side: number(glow::MAX_TEXTURE_SIZE),
            max_texture_layers: number(glow::MAX_ARRAY_TEXTURE_LAYERS),
            max_table_texels: number(glow::MAX_TEXTURE_BUFFER_SIZE),
        }
    }

    pub(super) fn class(&self) -> Class {
        let name = self.renderer.to_lowercase();
        let is_a_card = ["nvidia", " rx ", "arc(tm) a", "arc(tm) b"].iter().any(|part| name.contains(part));
        match !is_a_card && INTEGRATED_RENDERERS.iter().any(|part| name.contains(part)) {
            _ if self.is_software => Class::Software,
            true => Class::Integrated,
            false => Class::Discrete,
        }
    }

    /// The device's name, as shown to the user.
    pub fn title(&self) -> String {
        format!("{}{}", self.renderer, if self.is_software { ", a software driver" } else { "" })
    }

    pub fn software_notice(&self) -> Option<String> {
        let advice = advice::on_drivers(THIS_SYSTEM).split(", or ").next().unwrap_or_default();
        self.is_software
            .then(|| format!("no GPU is in use, so drawing is slow, on {}. {advice}", self.title()))
    }

    pub fn has_compute(&self) -> bool {
        self.version_number >= COMPUTE_VERSION
    }

    /// Whether passes should run as compute shaders. Software drivers run those at half the speed of fragment shaders.
    pub fn prefers_compute(&self) -> bool {
        self.has_compute() && !self.is_software
    }
}
