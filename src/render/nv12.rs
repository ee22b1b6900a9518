//! Converts pictures to what video encoders take, so that only three eighths of the bytes leave the GPU.

use std::rc::Rc;

use super::shaders::{Defines, Shaders};
use crate::Result;
use crate::gpu::{Draw, Format, Geometry, Gpu, Inputs, Program, Stage, Target};

pub(crate) struct Nv12Pass {
    gpu: Gpu,
    program: Rc<Program>,
    target: Option<Target>,
}

impl Nv12Pass {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let stages = [(Stage::Vertex, "post/screen.vert"), (Stage::Fragment, "post/nv12.frag")];
        let program = Shaders::new(gpu).program(&stages, Defines::default(), &[])?;
        Ok(Self { gpu: gpu.clone(), program, target: None })
    }

    /// The size of the video, since 4:2:0 needs even sides.
    pub fn frame_size(picture: [u32; 2]) -> [u32; 2] {
        picture.map(|side| side.next_multiple_of(2))
    }

    /// Read back, the result is the frame's bytes and perhaps a row more.
    pub fn run(&mut self, picture: &Target) -> Result<&Target> {
        let [width, height] = Self::frame_size(picture.size());
        let size = [width / 2, (3 * height).div_ceil(4)];
        let target = Target::reuse(&mut self.target, &self.gpu, size, &[Format::Rgba8])?;
        let inputs = &Inputs { blocks: Vec::new(), textures: vec![("picture", &picture.images[0])] };
        let (program, geometry) = (&self.program, Geometry::Screen);
        self.gpu.draw(&Draw { program, inputs, target, geometry, cull_back_faces: false });
        Ok(target)
    }
}
