//! Pictures in memory.

/// A grid of texels, row by row from the top left. It is never empty.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Raster<T> {
    pub width: usize,
    pub height: usize,
    pub texels: Vec<T>,
}

impl<T: Copy> Raster<T> {
    pub fn from_fn(width: usize, height: usize, texel: impl Fn(usize, usize) -> T + Sync) -> Self
    where
        T: Send,
    {
        use rayon::prelude::*;
        let texels = (0..width * height).into_par_iter().with_min_len(4096);
        Self { width, height, texels: texels.map(|index| texel(index % width, index / width)).collect() }
    }

    pub fn at(&self, x: usize, y: usize) -> T {
        self.texels[y * self.width + x]
    }

    pub fn size(&self) -> [usize; 2] {
        [self.width, self.height]
    }
}

/// Heights, white high. Integer files stay at 16 bits, which halves the memory of large maps.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Heights {
    /// 0 is height 0 and 65535 is height 1.
    Unorm(Raster<u16>),
    /// Finite, in any range.
    Float(Raster<f32>),
}

impl Heights {
    pub fn size(&self) -> [usize; 2] {
        match self {
            Self::Unorm(raster) => raster.size(),
            Self::Float(raster) => raster.size(),
        }
    }

    pub fn at(&self, x: usize, y: usize) -> f32 {
        match self {
            Self::Unorm(raster) => f32::from(raster.at(x, y)) / 65535.0,
            Self::Float(raster) => raster.at(x, y),
        }
    }
}
