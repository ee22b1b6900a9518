//! Render targets: framebuffers with their images, and copies between them.

use bytemuck::Pod;
use glow::HasContext;

use super::context::Owned;
use super::{Format, Gpu, Readback, Texture};
use crate::{Error, Result};

/// A rectangle in pixels, measured from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rect {
    pub corner: [u32; 2],
    pub size: [u32; 2],
}

impl Rect {
    pub fn whole(size: [u32; 2]) -> Self {
        Self { corner: [0, 0], size }
    }

    /// The left, bottom, right and top edge in OpenGL's coordinates, where y points up.
    fn edges(self, picture_height: u32) -> [i32; 4] {
        let [x, y] = self.corner.map(|n| n as i32);
        let [width, height] = self.size.map(|n| n as i32);
        let top = picture_height as i32 - y;
        [x, top - height, x + width, top]
    }
}

pub(crate) struct Target {
    framebuffer: Owned<glow::Framebuffer>,
    /// The size of the part in use, which is at the bottom left of the images.
    size: [u32; 2],
    /// The allocated size of the images.
    capacity: [u32; 2],
    /// The attachments, in the order of their formats. Depth, if there is any, comes last.
    pub images: Vec<Texture>,
}

impl Target {
    pub fn check_size(gpu: &Gpu, [width, height]: [u32; 2]) -> Result<()> {
        let limit = gpu.device().max_texture_side;
        if width.max(height) as usize > limit || width.min(height) == 0 {
            return Err(Error::Limit(format!(
                "a resolution of {width}x{height} is past this GPU's limit; use 1 to {limit} pixels a side"
            )));
        }
        Ok(())
    }

    pub fn new(gpu: &Gpu, size: [u32; 2], formats: &[Format]) -> Result<Self> {
        Self::check_size(gpu, size)?;
        let [width, height] = size;
        let images =
            formats.iter().map(|&format| Texture::for_target(gpu, format, size)).collect::<Result<_>>()?;
        let framebuffer =
            gpu.own(|gl| unsafe { gl.create_framebuffer() }, glow::Context::delete_framebuffer)?;
        let target = Self { framebuffer, size, capacity: size, images };
        target.bind();
        let gl = gpu.gl();
        let mut colors = Vec::new();
        for (image, color) in target.images.iter().zip(glow::COLOR_ATTACHMENT0..) {
            let attachment = if image.format == Format::Depth { glow::DEPTH_ATTACHMENT } else { color };
            colors.extend((attachment == color).then_some(color));
            unsafe { gl.framebuffer_texture(glow::FRAMEBUFFER, attachment, Some(image.object.name), 0) };
        }
        unsafe {
            gl.draw_buffers(&colors);
            gl.read_buffer(colors.first().copied().unwrap_or(glow::NONE));
        }
        gpu.check()?;
        match unsafe { gl.check_framebuffer_status(glow::FRAMEBUFFER) } {
            glow::FRAMEBUFFER_COMPLETE => Ok(target),
            _ => Err(Error::Limit(format!(
                "this GPU cannot draw {width}x{height} pixels; use a lower resolution"
            ))),
        }
    }

    /// A target filled with an 8-bit picture, whose pixels are given with the top row first.
    pub fn of_pixels(gpu: &Gpu, size: [u32; 2], pixels: &[[u8; 4]]) -> Result<Self> {
        let target = Self::new(gpu, size, &[Format::Rgba8])?;
        let [width, height] = size.map(|side| side as i32);
        assert_eq!(pixels.len(), size[0] as usize * size[1] as usize);
        let bottom_up = pixels.rchunks(size[0] as usize).collect::<Vec<_>>().concat();
        let texels = glow::PixelUnpackData::Slice(Some(bottom_up.as_flattened()));
        target.images[0].bind();
        unsafe {
            gpu.gl().tex_sub_image_2d(
                glow::TEXTURE_2D,
                0,
                0,
                0,
                width,
                height,
                glow::RGBA,
                glow::UNSIGNED_BYTE,
                texels,
            )
        };
        Ok(target)
    }

    /// Returns the target in `slot`, replacing it first if its size or formats differ.
    pub fn reuse<'a>(
        slot: &'a mut Option<Self>,
        gpu: &Gpu,
        size: [u32; 2],
        formats: &[Format],
    ) -> Result<&'a Self> {
        let fits = |target: &Self| {
            target.size == size && target.images.iter().map(|image| image.format).eq(formats.iter().copied())
        };
        match slot.take().filter(fits) {
            Some(target) => Ok(slot.insert(target)),
            None => Ok(slot.insert(Self::new(gpu, size, formats)?)),
        }
    }

    /// Like [`Self::reuse`] for a depth-only target, but it is reallocated only to grow. Use it for sizes that change
    /// in every frame.
    pub fn reuse_depth<'a>(
        slot: &'a mut Option<Self>,
        gpu: &Gpu,
        size: [u32; 2],
        format: Format,
    ) -> Result<&'a Self> {
        let capacity =
            slot.as_ref().map_or(size, |target| [0, 1].map(|axis| target.capacity[axis].max(size[axis])));
        let target =
            match slot.take().filter(|target| target.capacity == capacity && target.depth().format == format)
            {
                Some(target) => target,
                None => Self::new(gpu, capacity, &[format])?,
            };
        Ok(slot.insert(Self { size, ..target }))
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The image of depths. Compute shaders cannot write a depth attachment, so theirs is a colour image of floats.
    pub fn depth(&self) -> &Texture {
        self.images.last().expect("a target has an image")
    }

    /// Binds the framebuffer, sets the viewport, and turns off any scissor test or blending left by earlier draws.
    pub(super) fn bind(&self) {
        let gl = self.framebuffer.gpu.gl();
        unsafe {
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(self.framebuffer.name));
            gl.viewport(0, 0, self.size[0] as i32, self.size[1] as i32);
            gl.disable(glow::SCISSOR_TEST);
            gl.disable(glow::BLEND);
        }
    }

    pub fn clear_depth(&self) {
        self.bind();
        unsafe { self.framebuffer.gpu.gl().clear_buffer_f32_slice(glow::DEPTH, 0, &[1.0]) };
    }

    /// Clears the first image.
    pub fn clear_color(&self, color: [f32; 4]) {
        self.bind();
        unsafe { self.framebuffer.gpu.gl().clear_buffer_f32_slice(glow::COLOR, 0, &color) };
    }

    /// Copies part of the first image to `destination`, or to the window if that is `None`, scaled to fit.
    pub fn blit(&self, from: Rect, destination: Option<&Target>, to: Rect) {
        self.copy(from, destination, to, (glow::COLOR_BUFFER_BIT, glow::LINEAR));
    }

    /// Copies the whole depth image into a rectangle of `destination`, whose one image has the same format.
    pub fn blit_depth(&self, destination: &Target, to: Rect) {
        let copy = |mask| self.copy(Rect::whole(self.size), Some(destination), to, (mask, glow::NEAREST));
        if self.depth().format == Format::Depth {
            return copy(glow::DEPTH_BUFFER_BIT);
        }
        let read_from = |image: usize| {
            self.bind();
            unsafe { self.framebuffer.gpu.gl().read_buffer(glow::COLOR_ATTACHMENT0 + image as u32) }
        };
        read_from(self.images.len() - 1);
        copy(glow::COLOR_BUFFER_BIT);
        read_from(0);
    }

    fn copy(&self, from: Rect, destination: Option<&Target>, to: Rect, (mask, filter): (u32, u32)) {
        self.bind();
        let gl = self.framebuffer.gpu.gl();
        let from = from.edges(self.size[1]);
        let to = to.edges(destination.unwrap_or(self).size[1]);
        unsafe {
            gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, destination.map(|target| target.framebuffer.name));
            gl.blit_framebuffer(from[0], from[1], from[2], from[3], to[0], to[1], to[2], to[3], mask, filter);
        }
    }

    /// Reads back one image, with the top row first. `T` is `[u8; 4]` for 8-bit formats, and made of `f32` for float
    /// formats.
    pub fn read<T: Pod>(&self, image: usize) -> Result<Vec<T>> {
        let mut readback = Readback::new(&self.framebuffer.gpu)?;
        readback.start(self, image)?;
        readback.finish()
    }
}
