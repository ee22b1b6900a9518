//! Compute shaders that work on storage buffers, and not once for each pixel of a target. They need OpenGL 4.3.

use glow::HasContext;

use super::{Buffer, Format, Gpu, Inputs, Program, Texture};
use crate::Result;

/// A storage buffer, which only the GPU reads and writes.
pub(crate) struct Storage {
    buffer: Buffer,
    bytes: usize,
}

impl Storage {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { buffer: Buffer::new(gpu)?, bytes: 0 })
    }

    /// Makes room for at least this many bytes. If the buffer has to grow, its contents are lost.
    pub fn reserve(&mut self, bytes: usize) -> Result<()> {
        if bytes <= self.bytes {
            return Ok(());
        }
        let gpu = &self.buffer.0.gpu;
        // Allocating takes milliseconds, so a count that creeps up from frame to frame gets room to spare.
        let roomy = (bytes + bytes / 2).min(gpu.device().max_storage_bytes).max(bytes);
        self.bytes = 0;
        unsafe {
            gpu.gl().bind_buffer(glow::COPY_WRITE_BUFFER, Some(self.buffer.0.name));
            gpu.gl().buffer_data_size(glow::COPY_WRITE_BUFFER, roomy as i32, glow::DYNAMIC_COPY);
        }
        gpu.check()?;
        self.bytes = roomy;
        Ok(())
    }
}

/// How many work groups to run.
#[derive(Clone, Copy)]
pub(crate) enum Groups<'a> {
    Count([u32; 2]),
    /// As many as the three numbers at this offset of a buffer say. An earlier kernel has written them.
    Indirect(&'a Storage, usize),
}

impl Gpu {
    /// Binds what the following kernels read and write, at the bindings that their places in the lists give. Each image
    /// is read in the format beside it, which need only have the texel size of its own.
    pub fn bind_storage(&self, buffers: &[&Storage], images: &[Option<(&Texture, Format)>]) {
        let gl = self.gl();
        for (storage, binding) in buffers.iter().zip(0..) {
            unsafe { gl.bind_buffer_base(glow::SHADER_STORAGE_BUFFER, binding, Some(storage.buffer.0.name)) };
        }
        for (image, unit) in images.iter().zip(0..) {
            if let Some((image, format)) = image {
                let name = Some(image.object.name);
                unsafe {
                    gl.bind_image_texture(unit, name, 0, false, 0, glow::READ_WRITE, format.layout().0)
                };
            }
        }
    }

    /// Runs a compute program. Whatever comes next sees what it wrote.
    pub fn run_kernel(&self, program: &Program, inputs: &Inputs, groups: Groups) -> Result<()> {
        self.bind_program(program, inputs)?;
        let gl = self.gl();
        unsafe {
            match groups {
                Groups::Count([columns, rows]) => gl.dispatch_compute(columns, rows, 1),
                Groups::Indirect(storage, offset) => {
                    gl.bind_buffer(glow::DISPATCH_INDIRECT_BUFFER, Some(storage.buffer.0.name));
                    gl.dispatch_compute_indirect(offset as i32);
                }
            }
            gl.memory_barrier(
                glow::SHADER_STORAGE_BARRIER_BIT
                    | glow::COMMAND_BARRIER_BIT
                    | glow::SHADER_IMAGE_ACCESS_BARRIER_BIT
                    | glow::TEXTURE_FETCH_BARRIER_BIT
                    | glow::FRAMEBUFFER_BARRIER_BIT,
            );
        }
        Ok(())
    }
}
