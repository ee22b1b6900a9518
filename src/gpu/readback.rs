//! Copies from the GPU that go on while later frames are drawn.

use bytemuck::Pod;
use glow::HasContext;

use super::{Buffer, Gpu, Target};
use crate::{Error, Result};

/// Keeps its memory from one copy to the next.
pub(crate) struct Readback {
    buffer: Buffer,
    row_bytes: usize,
    rows: usize,
}

impl Readback {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { buffer: Buffer::new(gpu)?, row_bytes: 0, rows: 0 })
    }

    pub fn start(&mut self, target: &Target, image: usize) -> Result<()> {
        let (format, [width, height]) = (target.images[image].format, target.size());
        let row_bytes = width as usize * format.texel_bytes();
        let bytes = i32::try_from(row_bytes * height as usize).map_err(|_| {
            Error::Limit(format!("{width}x{height} is too large to read back; use a lower resolution"))
        })?;
        let (gl, (_, channels, scalar)) = (self.buffer.0.gpu.gl(), format.layout());
        target.bind();
        unsafe {
            gl.bind_buffer(glow::PIXEL_PACK_BUFFER, Some(self.buffer.0.name));
            if bytes as usize != self.row_bytes * self.rows {
                gl.buffer_data_size(glow::PIXEL_PACK_BUFFER, bytes, glow::STREAM_READ);
            }
            gl.read_buffer(glow::COLOR_ATTACHMENT0 + image as u32);
            gl.read_pixels(
                0,
                0,
                width as i32,
                height as i32,
                channels,
                scalar,
                glow::PixelPackData::BufferOffset(0),
            );
            gl.read_buffer(glow::COLOR_ATTACHMENT0);
            gl.bind_buffer(glow::PIXEL_PACK_BUFFER, None);
            gl.flush();
        }
        (self.row_bytes, self.rows) = (row_bytes, height as usize);
        Ok(())
    }

    /// Waits for the texels, top row first.
    pub fn finish<T: Pod>(&self) -> Result<Vec<T>> {
        let (gpu, bytes) = (&self.buffer.0.gpu, self.row_bytes * self.rows);
        let gl = gpu.gl();
        let mapped = unsafe {
            gl.bind_buffer(glow::COPY_READ_BUFFER, Some(self.buffer.0.name));
            gl.map_buffer_range(glow::COPY_READ_BUFFER, 0, bytes as i32, glow::MAP_READ_BIT)
        };
        if mapped.is_null() {
            return gpu.check().and(Err(Error::Graphics("the picture cannot be read back".into())));
        }
        // The mapping has `bytes` bytes and lasts until the unmap below.
        let bottom_up = unsafe { std::slice::from_raw_parts(mapped, bytes) };
        let mut texels = Vec::with_capacity(bytes / size_of::<T>());
        for row in bottom_up.rchunks_exact(self.row_bytes) {
            texels.extend_from_slice(bytemuck::cast_slice(row));
        }
        unsafe { gl.unmap_buffer(glow::COPY_READ_BUFFER) };
        Ok(texels)
    }
}
