//! Draw calls and compute dispatches. Each one sets all the state that it needs, and checks its inputs.

use std::ops::Range;

use glow::HasContext;

use super::{Buffer, Format, Gpu, Program, Target, Texture};
use crate::{Error, Result};

/// The side of a compute shader's square work group.
const WORK_GROUP_SIDE: u32 = 8;

/// The uniform blocks and textures that a program may read, by their GLSL names.
pub(crate) struct Inputs<'a> {
    pub blocks: Vec<(&'static str, &'a Buffer)>,
    pub textures: Vec<(&'static str, &'a Texture)>,
}

/// What to draw. There are no vertex attributes: shaders look vertices up by `gl_VertexID`.
#[derive(Clone, Copy)]
pub(crate) enum Geometry<'a> {
    /// One triangle that covers the target, with no depth test.
    Screen,
    /// A full-screen triangle, limited to the pixels where `depth` has been drawn to (`covered`), or to those where it
    /// has not.
    Masked { depth: &'a Texture, covered: bool },
    /// Ranges of three-vertex patches, with one draw call for each range.
    Patches(&'a [Range<usize>]),
    /// This many lines, of two vertices each.
    Lines(usize),
    /// This many triangles, of three vertices each.
    Triangles(usize),
    /// Ranges of such triangles, with one draw call for each range. If `is_summed`, their fragments are added up.
    TriangleRuns { runs: &'a [Range<usize>], is_summed: bool },
    /// Ranges of triangles in a buffer of 32-bit indices, with one draw call for each range.
    Indexed { indices: &'a Buffer, runs: &'a [Range<usize>] },
}

impl Geometry<'_> {
    /// Splits the geometry into one part for each draw call.
    pub fn parts(self) -> Vec<Self> {
        match self {
            Self::Patches(runs) => runs.chunks(1).map(Self::Patches).collect(),
            Self::Indexed { indices, runs } => {
                runs.chunks(1).map(|runs| Self::Indexed { indices, runs }).collect()
            }
            whole => vec![whole],
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Draw<'a> {
    pub program: &'a Program,
    pub inputs: &'a Inputs<'a>,
    pub target: &'a Target,
    pub geometry: Geometry<'a>,
    pub cull_back_faces: bool,
}

impl Gpu {
    pub fn draw(&self, draw: &Draw) -> Result<()> {
        self.prepare(draw).map(|()| self.submit(draw.geometry))
    }

    /// Runs a compute program once for each pixel of a target, whose images it writes.
    pub fn dispatch(&self, program: &Program, inputs: &Inputs, target: &Target) -> Result<()> {
        refuse_feedback_loop(program, inputs, &target.images)?;
        self.bind_program(program, inputs)?;
        let gl = self.gl();
        let [columns, rows] = target.size().map(|side| side.div_ceil(WORK_GROUP_SIDE));
        unsafe {
            for (image, unit) in target.images.iter().zip(0..) {
                let name = Some(image.object.name);
                let format = image.format.layout().0;
                gl.bind_image_texture(unit, name, 0, false, 0, glow::WRITE_ONLY, format);
            }
            gl.dispatch_compute(columns, rows, 1);
            // Make the writes visible to whatever comes next: sampling, a copy, a readback or another dispatch.
            gl.memory_barrier(
                glow::TEXTURE_FETCH_BARRIER_BIT
                    | glow::FRAMEBUFFER_BARRIER_BIT
                    | glow::SHADER_IMAGE_ACCESS_BARRIER_BIT,
            );
        }
        Ok(())
    }

    /// GLSL that declares a pass's outputs, and a function `write_NAME(vec4)` for each. The same pass body then works
    /// as a compute or as a fragment shader.
    pub fn output_declarations(outputs: &[(&str, Format)], compute: bool) -> String {
        let declare = |(&(name, format), index): (&(&str, Format), u32)| match compute {
            true => format!(
                "layout(binding = {index}, {}) writeonly uniform image2D out_{name};\n\
                 void write_{name}(vec4 value) {{ imageStore(out_{name}, ivec2(gl_GlobalInvocationID), value); }}\n",
                format.glsl_name()
            ),
            false => format!(
                "layout(location = {index}) out vec4 out_{name};\n\
                 void write_{name}(vec4 value) {{ out_{name} = value; }}\n"
            ),
        };
        let group =
            format!("layout(local_size_x = {WORK_GROUP_SIDE}, local_size_y = {WORK_GROUP_SIDE}) in;\n");
        compute.then_some(group).into_iter().chain(outputs.iter().zip(0..).map(declare)).collect()
    }

    pub(super) fn prepare(&self, draw: &Draw) -> Result<()> {
        let mask = match draw.geometry {
            Geometry::Masked { depth, .. } => Some(depth),
            _ => None,
        };
        refuse_feedback_loop(draw.program, draw.inputs, draw.target.images.iter().chain(mask))?;
        draw.target.bind();
        self.bind_program(draw.program, draw.inputs)?;
        let gl = self.gl();
        let switch =
            |capability, on| unsafe { if on { gl.enable(capability) } else { gl.disable(capability) } };
        switch(glow::DEPTH_TEST, !matches!(draw.geometry, Geometry::Screen));
        switch(glow::CULL_FACE, draw.cull_back_faces);
        unsafe { gl.bind_vertex_array(Some(self.vertex_array())) };
        Ok(())
    }

    pub(super) fn submit(&self, geometry: Geometry) {
        let gl = self.gl();
        let each = |runs: &[Range<usize>], draw: &dyn Fn(i32, i32)| {
            for (number, run) in runs.iter().enumerate() {
                if number > 0 {
                    // Submit each run separately. Windows' GPU watchdog times each submission on its own, and a
                    // software driver can start rasterising early.
                    self.flush();
                }
                draw(3 * run.start as i32, 3 * run.len() as i32);
            }
        };
        match geometry {
            Geometry::Screen => unsafe { gl.draw_arrays(glow::TRIANGLES, 0, 3) },
            Geometry::Masked { depth, covered } => unsafe {
                let attach =
                    |name| gl.framebuffer_texture(glow::FRAMEBUFFER, glow::DEPTH_ATTACHMENT, name, 0);
                attach(Some(depth.object.name));
                // The triangle lies on the far plane.
                gl.depth_func(if covered { glow::GREATER } else { glow::LEQUAL });
                gl.depth_mask(false);
                gl.draw_arrays(glow::TRIANGLES, 0, 3);
                gl.depth_mask(true);
                gl.depth_func(glow::LESS);
                attach(None);
            },
            Geometry::Patches(runs) => unsafe {
                gl.patch_parameter_i32(glow::PATCH_VERTICES, 3);
                each(runs, &|first, count| gl.draw_arrays(glow::PATCHES, first, count));
            },
            Geometry::Lines(count) => unsafe { gl.draw_arrays(glow::LINES, 0, 2 * count as i32) },
            Geometry::Triangles(count) => unsafe { gl.draw_arrays(glow::TRIANGLES, 0, 3 * count as i32) },
            Geometry::TriangleRuns { runs, is_summed } => unsafe {
                if is_summed {
                    gl.enable(glow::BLEND);
                    gl.blend_equation(glow::FUNC_ADD);
                    gl.blend_func(glow::ONE, glow::ONE);
                }
                each(runs, &|first, count| gl.draw_arrays(glow::TRIANGLES, first, count));
            },
            Geometry::Indexed { indices, runs } => unsafe {
                gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, Some(indices.0.name));
                each(runs, &|first, count| {
                    gl.draw_elements(glow::TRIANGLES, count, glow::UNSIGNED_INT, 4 * first)
                });
            },
        }
    }

    /// Binds a program and its inputs. Fails if an input is missing, since the shader would otherwise read whatever was
    /// bound last.
    pub(super) fn bind_program(&self, program: &Program, inputs: &Inputs) -> Result<()> {
        let gl = self.gl();
        unsafe { gl.use_program(Some(program.object.name)) };
        for (name, binding) in program.blocks.iter().zip(0..) {
            let buffer = input(&inputs.blocks, name)?;
            unsafe { gl.bind_buffer_base(glow::UNIFORM_BUFFER, binding, Some(buffer.0.name)) };
        }
        for (name, unit) in program.samplers.iter().zip(glow::TEXTURE0..) {
            unsafe { gl.active_texture(unit) };
            input(&inputs.textures, name)?.bind();
        }
        Ok(())
    }
}

/// Fails if the program samples a texture that is attached to its target. OpenGL 4.1 leaves the result undefined
/// (section 4.4.3), even if the texture is never written and no branch that reads it is taken.
fn refuse_feedback_loop<'a>(
    program: &Program,
    inputs: &Inputs,
    attached: impl IntoIterator<Item = &'a Texture>,
) -> Result<()> {
    for image in attached {
        let is_image = |name: &&String| {
            input(&inputs.textures, name).is_ok_and(|read| read.object.name == image.object.name)
        };
        if let Some(name) = program.samplers.iter().find(is_image) {
            return Err(Error::Graphics(format!(
                "a shader reads `{name}`, which is attached to the target of its pass"
            )));
        }
    }
    Ok(())
}

fn input<'a, T>(given: &[(&str, &'a T)], name: &str) -> Result<&'a T> {
    given.iter().find(|(known, _)| *known == name).map(|(_, input)| *input).ok_or_else(|| {
        let names: Vec<&str> = given.iter().map(|(known, _)| *known).collect();
        Error::Graphics(format!("a shader reads `{name}`, and its pass has only: {}", names.join(", ")))
    })
}
