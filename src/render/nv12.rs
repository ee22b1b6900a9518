//! Converts pictures to what video encoders take, so that only three eighths of the bytes leave the GPU.

use std::rc::Rc;

use super::shaders::{Defines, Shaders};
use crate::Result;
use crate::gpu::{Draw, Format, Geometry, Gpu, Inputs, Program, Stage, Target};

const OUTPUT: (&str, Format) = ("bytes", Format::Rgba8);
const FILE: &str = "post/nv12.glsl";

pub(crate) struct Nv12Pass {
    gpu: Gpu,
    program: Rc<Program>,
    is_compute: bool,
    target: Option<Target>,
}

impl Nv12Pass {
    pub fn new(gpu: &Gpu, is_compute: bool) -> Result<Self> {
        let stages: &[_] = match is_compute {
            true => &[(Stage::Compute, FILE)],
            false => &[(Stage::Vertex, "post/screen.vert"), (Stage::Fragment, FILE)],
        };
        let program =
            Shaders::new(gpu).program(stages, Defines::default().writing(&[OUTPUT], is_compute), &[])?;
        Ok(Self { gpu: gpu.clone(), program, is_compute, target: None })
    }

    /// The size of the video, since 4:2:0 needs even sides.
    pub fn frame_size(picture: [u32; 2]) -> [u32; 2] {
        picture.map(|side| side.next_multiple_of(2))
    }

    /// Read back, the result is the frame's bytes and perhaps a row more.
    pub fn run(&mut self, picture: &Target) -> Result<&Target> {
        let [width, height] = Self::frame_size(picture.size());
        let size = [width / 2, (3 * height).div_ceil(4)];
        let target = Target::reuse(&mut self.target, &self.gpu, size, &[OUTPUT.1])?;
        let inputs = &Inputs { blocks: Vec::new(), textures: vec![("picture", &picture.images[0])] };
        let (program, geometry) = (&self.program, Geometry::Screen);
        if self.is_compute {
            self.gpu.dispatch(program, inputs, target);
        } else {
            self.gpu.draw(&Draw { program, inputs, target, geometry, cull_back_faces: false });
        }
        Ok(target)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_stages_give_the_standard_bytes_for_red() {
        let gpu = Gpu::headless().unwrap();
        let picture = Target::new(&gpu, [37, 21], &[Format::Rgba8]).unwrap();
        picture.clear_color([1.0, 0.0, 0.0, 1.0]);
        let expected = [vec![63; 38 * 22], [102, 240].repeat(19 * 11)].concat();
        for is_compute in [false, gpu.device().has_compute()] {
            let texels: Vec<[u8; 4]> =
                Nv12Pass::new(&gpu, is_compute).unwrap().run(&picture).unwrap().read(0).unwrap();
            assert_eq!(texels.as_flattened()[..expected.len()], expected, "compute: {is_compute}");
        }
    }
}
