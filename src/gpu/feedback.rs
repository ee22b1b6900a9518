//! Transform feedback: a draw's triangles, kept in a table and not rasterised.

use glow::HasContext;

use super::query::{around, query, result};
use super::{Draw, Gpu, Table};
use crate::Result;

impl Gpu {
    /// Waits, and returns how many triangles the table has taken.
    pub fn capture(&self, draw: &Draw, table: &Table) -> Result<usize> {
        self.prepare(draw)?;
        let (gl, written) = (self.gl(), query(self)?);
        unsafe {
            gl.enable(glow::RASTERIZER_DISCARD);
            gl.bind_buffer_base(glow::TRANSFORM_FEEDBACK_BUFFER, 0, Some(table.buffer.0.name));
            around(&written, glow::TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN, || {
                gl.begin_transform_feedback(glow::TRIANGLES);
                self.submit(draw.geometry);
                gl.end_transform_feedback();
            });
            gl.bind_buffer_base(glow::TRANSFORM_FEEDBACK_BUFFER, 0, None);
            gl.disable(glow::RASTERIZER_DISCARD);
        }
        Ok(result(&written) as usize)
    }

    /// The first texels of a table of four floats each.
    #[cfg(test)]
    pub fn read_table(&self, table: &Table, count: usize) -> Vec<[f32; 4]> {
        let mut texels = vec![[f32::NAN; 4]; count];
        unsafe {
            self.gl().bind_buffer(glow::COPY_READ_BUFFER, Some(table.buffer.0.name));
            self.gl().get_buffer_sub_data(glow::COPY_READ_BUFFER, 0, bytemuck::cast_slice_mut(&mut texels));
        }
        texels
    }
}
