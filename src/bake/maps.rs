//! Bakes the texels of one tile.
//!
//! Each texel is sampled at its centre. One that is not the mean of its neighbours holds finer detail, and is supersampled.

use std::sync::atomic::{AtomicUsize, Ordering};

use glam::{DMat3, DVec2, DVec3, IVec2, Vec3, dvec2, ivec2};
use rayon::prelude::*;

use super::atlas::{Atlas, BLOCK, Cover};
use super::fill::fill;
use super::matching::Matcher;
use super::sculpt::Sculpt;
use crate::Result;
use crate::asset::raster::Raster;
use crate::math::blend;
use crate::mesh::Tile;
use crate::monitor::Monitor;
use crate::surface::{Base, BaseSurface, Surface, SurfacePoint};

/// So many blocks are baked at once, which bounds the memory that their results take.
const BATCH: usize = 1024;
/// The further samples of a texel, on a rotated grid.
const SUBSAMPLES: [DVec2; 4] =
    [dvec2(0.125, 0.375), dvec2(0.375, -0.125), dvec2(-0.125, -0.375), dvec2(-0.375, 0.125)];
/// A texel is supersampled if it differs from its neighbours' mean by more than this. The first is for a colour or a
/// normal, where it is about a degree. The second is for a height or a vector, in widths of a texel.
const ROUGH: [f32; 2] = [0.02, 0.1];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum MapKind {
    Height,
    Vector,
    Normal,
    Occlusion,
    Color,
}

impl MapKind {
    pub const ALL: [Self; 5] = [Self::Height, Self::Vector, Self::Normal, Self::Occlusion, Self::Color];

    pub fn name(self) -> &'static str {
        ["height", "vector", "normal", "occlusion", "color"][self as usize]
    }

    /// What a map holds if no ray has found anything.
    fn neutral(self) -> Vec3 {
        [Vec3::ZERO, Vec3::ZERO, Vec3::Z, Vec3::ONE, Vec3::splat(0.5)][self as usize]
    }
}

pub(crate) struct TileBaker<'a> {
    pub kinds: &'a [MapKind],
    pub sculpt: &'a Sculpt,
    pub matcher: &'a Matcher<'a>,
    /// The base as it will be displaced. Its triangles may be cut finer than those of its file.
    pub surface: &'a Surface,
    pub atlas: &'a Atlas<'a>,
    /// If they are, the base as an engine will shade it, which the normal map must follow.
    pub shaded: Option<(&'a Base, &'a Atlas<'a>)>,
    /// Turns a vector of the world into a texel of an object-space map. Without it, vectors are in tangent space.
    pub object_axes: Option<DMat3>,
}

#[derive(Default)]
pub(crate) struct BakedTile {
    /// One for each kind. A height or an occlusion is in all three channels, and colours are linear.
    pub maps: Vec<Raster<Vec3>>,
    /// The texels that lie in an island, and those among them whose rays found nothing.
    pub covered: usize,
    pub missed: usize,
}

/// What one ray finds.
#[derive(Clone, Copy)]
struct Sample {
    /// One for each of the baker's kinds.
    values: [Vec3; MapKind::ALL.len()],
    texel_length: f32,
}

#[derive(Clone, Copy)]
struct Texel {
    is_covered: bool,
    sample: Option<Sample>,
}

impl TileBaker<'_> {
    /// `progress` is told the share of the tile that is done.
    pub fn bake(
        &self,
        tile: Tile,
        monitor: &Monitor,
        progress: impl Fn(f64) -> f64 + Sync,
    ) -> Result<BakedTile> {
        let size = self.atlas.size;
        let blank = Raster { width: size, height: size, texels: vec![Vec3::NAN; size * size] };
        let mut baked = BakedTile { maps: vec![blank; self.kinds.len()], ..BakedTile::default() };
        let blocks = self.atlas.blocks(tile);
        let done = AtomicUsize::new(0);
        let bake_block = |&block: &IVec2| {
            monitor.report(
                "Baking",
                progress(done.fetch_add(1, Ordering::Relaxed) as f64 / blocks.len() as f64),
            )?;
            Ok(self.block(tile, block))
        };
        for batch in blocks.chunks(BATCH) {
            let results: Vec<Vec<Texel>> = batch.par_iter().map(bake_block).collect::<Result<_>>()?;
            for (block, texels) in batch.iter().zip(results) {
                let places =
                    (0..).map(|index| (block * BLOCK + ivec2(index % BLOCK, index / BLOCK)).as_usizevec2());
                for (place, texel) in places.zip(texels).filter(|(place, _)| place.max_element() < size) {
                    baked.covered += usize::from(texel.is_covered);
                    baked.missed += usize::from(texel.is_covered && texel.sample.is_none());
                    for (map, value) in
                        baked.maps.iter_mut().zip(texel.sample.iter().flat_map(|sample| sample.values))
                    {
                        map.texels[place.y * size + place.x] = value;
                    }
                }
            }
        }
        baked.maps.iter_mut().zip(self.kinds).for_each(|(map, kind)| fill(map, kind.neutral()));
        Ok(baked)
    }

    fn block(&self, tile: Tile, block: IVec2) -> Vec<Texel> {
        let covers = self.atlas.covers(tile, block);
        let shaded_covers = self.shaded.map(|(_, atlas)| atlas.covers(tile, block));
        let mut likely = 0.0;
        let mut sample = |index: usize, offset: DVec2| {
            let shaded = shaded_covers.as_ref().and_then(|covers| covers[index]);
            let seed = (block.y << 20 | block.x << 10) as u32 + index as u32;
            self.sample((covers[index].as_ref()?, shaded), offset, seed, &mut likely)
        };
        let centres: Vec<Option<Sample>> =
            (0..covers.len()).map(|index| sample(index, DVec2::ZERO)).collect();
        let texel = |(index, cover): (usize, &Option<Cover>)| {
            let mut found = centres[index];
            if cover.is_some() && self.is_rough(&centres, index) {
                let mut count = f32::from(u8::from(found.is_some()));
                for further in SUBSAMPLES.into_iter().filter_map(|offset| sample(index, offset)) {
                    count += 1.0;
                    let means = found.get_or_insert(further).values.iter_mut().zip(further.values);
                    means
                        .filter(|(_, value)| !value.is_nan())
                        .for_each(|(mean, value)| *mean = mean.lerp(value, count.recip()));
                }
            }
            Texel { is_covered: cover.is_some_and(|cover| cover.is_inside()), sample: found }
        };
        covers.iter().enumerate().map(texel).collect()
    }

    /// Whether a texel of a block differs from the line through its neighbours, in its row or in its column.
    fn is_rough(&self, centres: &[Option<Sample>], index: usize) -> bool {
        const SIDE: usize = BLOCK as usize;
        let Some(own) = &centres[index] else { return true };
        let (x, y) = (index % SIDE, index / SIDE);
        // At a block's border, the three texels nearest to it are used.
        [(y * SIDE + x.clamp(1, SIDE - 2), 1), (y.clamp(1, SIDE - 2) * SIDE + x, SIDE)].into_iter().any(
            |(middle, step)| {
                let (Some(a), Some(b), Some(c)) =
                    (&centres[middle - step], &centres[middle], &centres[middle + step])
                else {
                    return false;
                };
                self.kinds.iter().enumerate().any(|(map, kind)| {
                    let bend = a.values[map].midpoint(c.values[map]).distance(b.values[map]);
                    match kind {
                        MapKind::Height | MapKind::Vector => bend > ROUGH[1] * own.texel_length,
                        MapKind::Normal | MapKind::Color => bend > ROUGH[0],
                        MapKind::Occlusion => false,
                    }
                })
            },
        )
    }

    /// Samples a texel at an offset from its centre. The occlusion is slow and smooth, so away from the centre it is NaN.
    fn sample(
        &self,
        (cover, shaded_cover): (&Cover, Option<Cover>),
        offset: DVec2,
        seed: u32,
        likely: &mut f64,
    ) -> Option<Sample> {
        let Surface { base, displacement, .. } = self.surface;
        let (point, texel_length) = self.atlas.point(cover, offset);
        let position = point.position + base.mesh().offset;
        let heading = displacement.heading(&point);
        let direction = heading.try_normalize()?;
        let found = self.matcher.find(position, direction, likely)?;
        let found = self.sculpt.at(found, 0.5 * texel_length, self.kinds.contains(&MapKind::Color));
        let vector = found.position - position;
        let mut values = [Vec3::ZERO; MapKind::ALL.len()];
        for (slot, kind) in values.iter_mut().zip(self.kinds) {
            let value = match kind {
                MapKind::Height => DVec3::splat(vector.dot(heading) / heading.length_squared()),
                MapKind::Vector => {
                    let tangent_axes = || {
                        let [right, up] = base.tangents(&SurfacePoint { direction, ..point });
                        DMat3::from_cols(right, heading, up).inverse_or_zero()
                    };
                    self.object_axes.unwrap_or_else(tangent_axes) * vector
                }
                MapKind::Normal => {
                    let frame = match self.shaded.zip(shaded_cover) {
                        Some(((base, atlas), cover)) => shading_frame(base, &atlas.point(&cover, offset).0),
                        None => shading_frame(base, &point),
                    };
                    let normal = frame.inverse_or_zero() * found.normal;
                    // No engine can shade with a normal that points into the base.
                    normal.with_z(normal.z.max(0.0)).normalize_or(DVec3::Z)
                }
                MapKind::Occlusion if offset != DVec2::ZERO => DVec3::NAN,
                MapKind::Occlusion => DVec3::splat(self.sculpt.openness(&found, seed)),
                MapKind::Color => found.color,
            };
            *slot = value.as_vec3();
        }
        Some(Sample { values, texel_length: texel_length as f32 })
    }
}

/// The tangent, the bitangent and the normal with which a shader reads a normal map. MikkTSpace has it use the blends of
/// the vertices' tangents and normals as they are, without making them square or of unit length.
fn shading_frame(base: &Base, point: &SurfacePoint) -> DMat3 {
    if !base.traits().is_flat {
        let [right, up] = base.tangents(point);
        return DMat3::from_cols(right, up, base.normal(point));
    }
    let [a, b, c] = base.mesh().vertices_of(point.triangle);
    let tangent = blend([a.tangent.into(), b.tangent.into(), c.tangent.into()], point.weights);
    let normal = blend([a.normal.into(), b.normal.into(), c.normal.into()], point.weights);
    DMat3::from_cols(tangent, normal.cross(tangent) * f64::from(a.signed_material.signum()), normal)
}
