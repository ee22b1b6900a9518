//! Textures: the images of render targets, and array textures with mip levels for maps.

use bytemuck::Pod;
use glow::HasContext;

use super::Gpu;
use super::context::Owned;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    R16,
    R32f,
    Rg32f,
    Rgba8,
    Srgba8,
    Rgba16f,
    Rgba32f,
    R32ui,
    Rg32ui,
    Rgba32ui,
    Depth,
}

impl Format {
    /// The internal format, and the format and type of the texels in memory.
    pub(super) fn layout(self) -> (u32, u32, u32) {
        match self {
            Self::R16 => (glow::R16, glow::RED, glow::UNSIGNED_SHORT),
            Self::R32f => (glow::R32F, glow::RED, glow::FLOAT),
            Self::Rg32f => (glow::RG32F, glow::RG, glow::FLOAT),
            Self::Rgba8 => (glow::RGBA8, glow::RGBA, glow::UNSIGNED_BYTE),
            Self::Srgba8 => (glow::SRGB8_ALPHA8, glow::RGBA, glow::UNSIGNED_BYTE),
            Self::Rgba16f => (glow::RGBA16F, glow::RGBA, glow::FLOAT),
            Self::Rgba32f => (glow::RGBA32F, glow::RGBA, glow::FLOAT),
            Self::R32ui => (glow::R32UI, glow::RED_INTEGER, glow::UNSIGNED_INT),
            Self::Rg32ui => (glow::RG32UI, glow::RG_INTEGER, glow::UNSIGNED_INT),
            Self::Rgba32ui => (glow::RGBA32UI, glow::RGBA_INTEGER, glow::UNSIGNED_INT),
            Self::Depth => (glow::DEPTH_COMPONENT32F, glow::DEPTH_COMPONENT, glow::FLOAT),
        }
    }

    /// The size of a texel in CPU memory, where half floats are held as `f32`.
    pub(super) fn texel_bytes(self) -> usize {
        match self {
            Self::R16 => 2,
            Self::R32f | Self::R32ui | Self::Rgba8 | Self::Srgba8 | Self::Depth => 4,
            Self::Rg32f | Self::Rg32ui => 8,
            Self::Rgba16f | Self::Rgba32f | Self::Rgba32ui => 16,
        }
    }

    /// The name in a GLSL layout qualifier.
    pub fn glsl_name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    fn is_integer(self) -> bool {
        self.layout().2 == glow::UNSIGNED_INT
    }
}

/// What a texture returns outside 0..1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SamplerWrap {
    Clamp,
    Repeat,
}

pub(crate) struct Texture {
    pub(super) object: Owned<glow::Texture>,
    pub format: Format,
    kind: u32,
}

impl Texture {
    fn bound(gpu: &Gpu, kind: u32, format: Format) -> Result<Self> {
        let object = gpu.own(|gl| unsafe { gl.create_texture() }, glow::Context::delete_texture)?;
        let texture = Self { object, format, kind };
        texture.bind();
        Ok(texture)
    }

    pub(super) fn for_table(gpu: &Gpu, format: Format) -> Result<Self> {
        Self::bound(gpu, glow::TEXTURE_BUFFER, format)
    }

    /// An image to draw into.
    pub(super) fn for_target(gpu: &Gpu, format: Format, [width, height]: [u32; 2]) -> Result<Self> {
        let texture = Self::bound(gpu, glow::TEXTURE_2D, format)?;
        let (internal, channels, scalar) = format.layout();
        let [width, height] = [width as i32, height as i32];
        let nothing = glow::PixelUnpackData::Slice(None);
        unsafe {
            gpu.gl().tex_image_2d(
                texture.kind,
                0,
                internal as i32,
                width,
                height,
                0,
                channels,
                scalar,
                nothing,
            )
        };
        let filter = if format.is_integer() { glow::NEAREST } else { glow::LINEAR };
        texture.set(glow::TEXTURE_MIN_FILTER, filter);
        texture.set(glow::TEXTURE_MAG_FILTER, filter);
        texture.set_wrap([SamplerWrap::Clamp; 2]);
        Ok(texture)
    }

    /// An array texture with trilinear filtering. Its levels are allocated, but not yet filled.
    pub fn layered(
        gpu: &Gpu,
        format: Format,
        size: [usize; 2],
        layers: usize,
        levels: usize,
    ) -> Result<Self> {
        let side = gpu.device().max_texture_side;
        let depth = gpu.device().max_texture_layers;
        if size[0].max(size[1]) > side || layers > depth {
            return Err(Error::Limit(format!(
                "this GPU holds {depth} maps of a kind, of {side} pixels a side; use fewer or smaller maps"
            )));
        }
        if size[0] * size[1] * layers > 1 << 30 {
            return Err(Error::Limit(format!(
                "{layers} maps at the size of the largest are too many texels; shrink that one"
            )));
        }
        let texture = Self::bound(gpu, glow::TEXTURE_2D_ARRAY, format)?;
        texture.set(glow::TEXTURE_MAX_LEVEL, levels as u32 - 1);
        texture.set(glow::TEXTURE_MIN_FILTER, glow::LINEAR_MIPMAP_LINEAR);
        let (internal, channels, scalar) = format.layout();
        for level in 0..levels as i32 {
            let [width, height] = size.map(|side| (side as i32 >> level).max(1));
            let nothing = glow::PixelUnpackData::Slice(None);
            unsafe {
                gpu.gl().tex_image_3d(
                    texture.kind,
                    level,
                    internal as i32,
                    width,
                    height,
                    layers as i32,
                    0,
                    channels,
                    scalar,
                    nothing,
                );
            }
        }
        gpu.check().map(|()| texture)
    }

    /// Fills one level of one layer. The first row is at v = 0.
    pub fn write<T: Pod>(&self, layer: usize, level: usize, size: [usize; 2], texels: &[T]) {
        assert_eq!(size_of_val(texels), size[0] * size[1] * self.format.texel_bytes());
        let (_, channels, scalar) = self.format.layout();
        let [width, height, layer, level] = [size[0], size[1], layer, level].map(|number| number as i32);
        let texels = glow::PixelUnpackData::Slice(Some(bytemuck::cast_slice(texels)));
        self.bind();
        let gl = self.object.gpu.gl();
        unsafe {
            gl.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
            gl.tex_sub_image_3d(self.kind, level, 0, 0, layer, width, height, 1, channels, scalar, texels);
        }
    }

    /// Generates the other mip levels from level 0, and turns on anisotropic filtering where it is available.
    pub fn generate_mip_levels(&self) {
        self.bind();
        let gpu = &self.object.gpu;
        unsafe { gpu.gl().generate_mipmap(self.kind) };
        // On a software driver, anisotropic filtering costs more than the rest of the frame.
        if !gpu.device().is_software
            && gpu.gl().supported_extensions().contains("GL_EXT_texture_filter_anisotropic")
        {
            self.set(glow::TEXTURE_MAX_ANISOTROPY, 16);
        }
    }

    pub fn set_wrap(&self, wrap: [SamplerWrap; 2]) {
        self.bind();
        for (axis, wrap) in [glow::TEXTURE_WRAP_S, glow::TEXTURE_WRAP_T].into_iter().zip(wrap) {
            self.set(axis, if wrap == SamplerWrap::Repeat { glow::REPEAT } else { glow::CLAMP_TO_EDGE });
        }
    }

    pub(super) fn bind(&self) {
        unsafe { self.object.gpu.gl().bind_texture(self.kind, Some(self.object.name)) };
    }

    fn set(&self, parameter: u32, value: u32) {
        unsafe { self.object.gpu.gl().tex_parameter_i32(self.kind, parameter, value as i32) };
    }
}
