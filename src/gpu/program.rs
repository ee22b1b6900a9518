//! Compiled shaders.

use glow::HasContext;

use super::context::Owned;
use super::{Gpu, ShaderSource};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub(crate) enum Stage {
    Vertex = glow::VERTEX_SHADER,
    Control = glow::TESS_CONTROL_SHADER,
    Evaluation = glow::TESS_EVALUATION_SHADER,
    Geometry = glow::GEOMETRY_SHADER,
    Fragment = glow::FRAGMENT_SHADER,
    Compute = glow::COMPUTE_SHADER,
}

const SAMPLER_TYPES: [u32; 5] = [
    glow::SAMPLER_2D,
    glow::SAMPLER_2D_ARRAY,
    glow::SAMPLER_BUFFER,
    glow::UNSIGNED_INT_SAMPLER_2D,
    glow::UNSIGNED_INT_SAMPLER_BUFFER,
];

pub(crate) struct Program {
    pub(super) object: Owned<glow::Program>,
    /// The samplers in use, by texture unit. GLSL 4.10 cannot state bindings itself.
    pub(super) samplers: Vec<String>,
    /// The uniform blocks in use, by binding point.
    pub(super) blocks: Vec<String>,
}

impl Program {
    /// `captured` names the outputs that transform feedback records.
    pub fn new(gpu: &Gpu, stages: &[(Stage, ShaderSource)], captured: &[&str]) -> Result<Self> {
        let object = gpu.own(|gl| unsafe { gl.create_program() }, glow::Context::delete_program)?;
        let (gl, program) = (gpu.gl(), object.name);
        for (stage, source) in stages {
            // The driver keeps an attached shader for as long as its program.
            let shader =
                gpu.own(|gl| unsafe { gl.create_shader(*stage as u32) }, glow::Context::delete_shader)?;
            unsafe {
                gl.shader_source(shader.name, &source.text);
                gl.compile_shader(shader.name);
                if !gl.get_shader_compile_status(shader.name) {
                    return Err(Error::Graphics(source.explain(&gl.get_shader_info_log(shader.name))));
                }
                gl.attach_shader(program, shader.name);
            }
        }
        unsafe {
            gl.transform_feedback_varyings(program, captured, glow::INTERLEAVED_ATTRIBS);
            gl.link_program(program);
            if !gl.get_program_link_status(program) {
                return Err(Error::Graphics(format!(
                    "shaders do not link: {}",
                    gl.get_program_info_log(program)
                )));
            }
            gl.use_program(Some(program));
            let uniforms =
                (0..gl.get_active_uniforms(program)).filter_map(|i| gl.get_active_uniform(program, i));
            let samplers: Vec<String> = uniforms
                .filter(|uniform| SAMPLER_TYPES.contains(&uniform.utype))
                .map(|uniform| uniform.name)
                .collect();
            for (name, unit) in samplers.iter().zip(0..) {
                gl.uniform_1_i32(gl.get_uniform_location(program, name).as_ref(), unit);
            }
            let block_count = gl.get_program_parameter_i32(program, glow::ACTIVE_UNIFORM_BLOCKS) as u32;
            (0..block_count).for_each(|block| gl.uniform_block_binding(program, block, block));
            let blocks =
                (0..block_count).map(|block| gl.get_active_uniform_block_name(program, block)).collect();
            Ok(Self { object, samplers, blocks })
        }
    }
}
