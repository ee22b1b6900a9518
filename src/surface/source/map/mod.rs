//! Height from a map that is laid on the base surface: the twin of `glsl/source/map.glsl`.

pub(super) mod estimate;
mod lanes;
mod seams;

use glam::{DVec2, DVec3};

use super::{Extents, LocalEstimator, ReliefSource, Sample};
use crate::asset::Shared;
use crate::asset::height_map::{HeightMap, Pole};
use crate::asset::material::{Materials, Wrap};
use crate::math::smoothstep;
use crate::surface::mapping::{PlacedMap, without_mirrors};
use crate::surface::margins::{self, Fade};
use crate::surface::projection::{MapLookup, MapProjection, ProjectedPoint};
use crate::surface::seam::{MapCoordinates, across_seams};
use crate::surface::{Base, Projection, SurfacePoint, TextureMapping};

/// How far a bicubic curve can overshoot its texels, as a share of their range.
pub(super) const OVERSHOOT: f64 = 0.28;
/// A map fades to its pole's height over at least this many rows, and over at most this share of the way to the other
/// pole.
const NARROWEST_CAP_ROWS: f64 = 1.5;
const WIDEST_CAP: f64 = 0.06;

/// Reads a texel, given the number of a picture in the map, a place, and whether each axis repeats.
trait TexelReader: Fn(usize, DVec2, [bool; 2]) -> f64 {}

impl<F: Fn(usize, DVec2, [bool; 2]) -> f64> TexelReader for F {}

/// A map, and how its texels become heights.
pub(crate) struct MapTexels {
    pub map: Shared<HeightMap>,
    /// The height is `gain` × texel + `bias`.
    pub gain: f64,
    pub bias: f64,
    /// The materials that say which of the map's pictures each triangle shows, and how it wraps. Without them, the
    /// first picture covers the whole surface.
    pub materials: Option<Shared<Materials>>,
}

/// Near a pole, all longitudes must meet at one height.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct PoleCap {
    pub texel: f64,
    /// The share of the way to the other pole over which the map fades to that texel.
    pub width: f64,
}

#[derive(Clone, PartialEq)]
pub(crate) struct MapSource {
    /// These four are those of [`MapTexels`].
    pub map: Shared<HeightMap>,
    pub gain: f64,
    pub bias: f64,
    pub materials: Option<Shared<Materials>>,
    pub placed: PlacedMap,
    /// The height of the materials that have no map.
    pub midlevel: f64,
    has_bare_material: bool,
    /// Each pair of wrap modes that some material reads its heights with. It is empty if all follow the mapping.
    wrap_modes: Vec<[Wrap; 2]>,
    /// If there is a fade, both sides of a seam fade to one height.
    pub seam_fade: Option<Fade>,
    /// Whether one side of a seam is bent to meet the other. That is needless under a fade, and where both sides read
    /// the same texels.
    pub bends_at_seams: bool,
    /// North, then south.
    pub pole_caps: [PoleCap; 2],
}

impl MapSource {
    /// `amount` and `midlevel` are those of the layer that it belongs to.
    pub fn new(
        texels: MapTexels,
        mapping: TextureMapping,
        base: Shared<Base>,
        amount: f64,
        midlevel: f64,
    ) -> Self {
        let MapTexels { map, gain, bias, materials } = texels;
        let placed = PlacedMap::new(base, mapping, map.size());
        let mut all_materials = materials.iter().flat_map(|materials| &materials.list);
        let source = Self {
            has_bare_material: all_materials.any(|material| material.height_layer.is_none()),
            wrap_modes: materials.as_ref().map_or(Vec::new(), |materials| wrap_modes(materials, &mapping)),
            pole_caps: pole_caps(&map, &placed),
            map,
            gain,
            bias,
            materials,
            placed,
            midlevel,
            seam_fade: None,
            bends_at_seams: false,
        };
        let seam_fade = source.fade_for_seams(amount);
        let bends_at_seams = seam_fade.is_none() && source.has_seams() && !source.repeats_across_seams();
        Self { seam_fade, bends_at_seams, ..source }
    }

    /// The number of the picture that a material shows, if it shows any.
    #[inline]
    pub(super) fn picture_of(&self, material: usize) -> Option<usize> {
        self.materials.as_ref().map_or(Some(0), |materials| materials.list[material].height_layer)
    }

    /// Whether every material shows the map's first picture.
    pub fn has_one_picture(&self) -> bool {
        self.materials
            .iter()
            .flat_map(|materials| &materials.list)
            .all(|material| material.height_layer == Some(0))
    }

    /// Whether some material clamps or mirrors its heights where the mapping would repeat them.
    pub fn has_wrap_modes(&self) -> bool {
        !self.wrap_modes.is_empty()
    }

    /// Whether two triangles may read different texels along their common edge.
    pub fn has_seams(&self) -> bool {
        let varies_by_material = || self.materials.as_ref().is_some_and(|materials| materials.list.len() > 1);
        !self.placed.mesh().seams.is_empty() && (self.placed.mapping.reads_uvs() || varies_by_material())
    }

    /// Whether the height is that of the map's first picture at a point's UV, with nothing to fade or blend.
    pub fn is_plain(&self) -> bool {
        self.placed.mapping.reads_uvs() && self.is_seamless()
    }

    fn is_seamless(&self) -> bool {
        !self.placed.mapping.is_once && !self.has_seams() && self.has_one_picture() && !self.has_wrap_modes()
    }

    /// The range of heights that a range of texels gives, on any material.
    fn heights(&self, texels: [f64; 2]) -> [f64; 2] {
        let [a, b] = texels.map(|texel| self.gain * texel + self.bias);
        let other = if self.has_bare_material { self.midlevel } else { a };
        [a.min(b).min(other), a.max(b).max(other)]
    }

    /// The range of heights at the texels' centres.
    fn texel_range(&self) -> [f64; 2] {
        self.heights(self.map.range.map(f64::from))
    }

    /// Bounds on the height of the curve through texels in this range, whose steps are at most `steepest`.
    fn curve_bounds(&self, [low, high]: [f32; 2], steepest: f32) -> [f64; 2] {
        let overshoot = if self.map.stats.has_steps { 0.0 } else { OVERSHOOT };
        // Coarser mip levels have larger steps, but their averages keep clear of the extremes.
        let margin = overshoot * f64::from((high - low).min(2.0 * steepest + 0.25 * (high - low)));
        self.heights([f64::from(low) - margin, f64::from(high) + margin])
    }

    fn bounds(&self) -> [f64; 2] {
        let [low, high] = self.curve_bounds(self.map.range, f32::MAX / 4.0);
        // Bending at a seam adds the difference of two heights to a third.
        let excess = if self.has_seams() && self.seam_fade.is_none() { high - low } else { 0.0 };
        [low - excess, high + excess]
    }

    /// UV units per unit of length.
    fn uv_density(&self, point: &SurfacePoint) -> f64 {
        let [a, b, c] = self.placed.mesh().vertices_of(point.triangle);
        point.weights.dot(DVec3::new(a.density.into(), b.density.into(), c.density.into()))
    }

    /// The height at a point if it had this UV and this material.
    fn height_at(&self, point: &SurfacePoint, at: MapCoordinates, read: &impl TexelReader) -> f64 {
        let Some(picture) = self.picture_of(at.material) else { return self.midlevel };
        let mapping = &self.placed.mapping;
        let texel_at = |MapLookup { place, colatitude }| {
            let (folded, repeat) = match &self.materials {
                Some(materials) if self.has_wrap_modes() => {
                    without_mirrors(place, materials.list[at.material].samplers.height.wrap)
                }
                _ => (place, mapping.repeat),
            };
            let texel = self.within_border(read(picture, folded, repeat), place);
            colatitude.map_or(texel, |colatitude| self.capped(texel, colatitude))
        };
        let projected = ProjectedPoint { uv: at.uv, ..ProjectedPoint::new(self.placed.mesh(), point) };
        self.gain * mapping.projection.blend(mapping, projected, texel_at) + self.bias
    }

    /// Past the border of a map that lies once, replaces a texel by that of the border.
    #[inline(always)]
    pub(in crate::surface) fn within_border(&self, texel: f64, place: DVec2) -> f64 {
        if !self.placed.mapping.is_once {
            return texel;
        }
        let border = f64::from(self.map.stats.border);
        border + (texel - border) * self.placed.coverage(place)
    }

    /// The height that a point would have if the map held this texel there.
    pub(in crate::surface) fn height_of_texel(&self, point: &SurfacePoint, texel: f64) -> f64 {
        self.height(point, &|_, _, _| texel)
    }

    /// Fades a texel toward that of the nearer pole. The colatitude is in 0..1.
    #[inline(always)]
    fn capped(&self, texel: f64, colatitude: f64) -> f64 {
        let cap = self.pole_caps[usize::from(colatitude > 0.5)];
        match colatitude.min(1.0 - colatitude) {
            distance if distance < cap.width => {
                cap.texel + (texel - cap.texel) * smoothstep(0.0, cap.width, distance)
            }
            _ => texel,
        }
    }

    /// Reads the map without detail finer than `width` texels.
    fn filtered(&self, width: f64) -> impl TexelReader {
        move |picture, place, repeat| self.map.sample(picture, place, width, repeat)
    }

    /// The height at a point, which is the same in all triangles that share the point.
    fn height(&self, point: &SurfacePoint, read: &impl TexelReader) -> f64 {
        let mesh = self.placed.mesh();
        let height_at = |coordinates| self.height_at(point, coordinates, read);
        match self.seam_fade {
            Some(fade) => fade
                .apply(height_at(MapCoordinates::of_owner(mesh, point)), margins::distances(mesh, point).y),
            None if self.bends_at_seams => across_seams(mesh, point, height_at),
            None if self.has_seams() => height_at(MapCoordinates::of_owner(mesh, point)),
            None => height_at(MapCoordinates::of(mesh, point)),
        }
    }
}

fn wrap_modes(materials: &Materials, mapping: &TextureMapping) -> Vec<[Wrap; 2]> {
    let mut modes = Vec::new();
    for material in materials.list.iter().filter(|material| material.height_layer.is_some()) {
        if mapping.keeps_wrap_modes && !modes.contains(&material.samplers.height.wrap) {
            modes.push(material.samplers.height.wrap);
        }
    }
    if modes == [[Wrap::Repeat; 2]] { Vec::new() } else { modes }
}

/// The more a pole's row varies, the wider its cap must be for the row to converge without a spike.
fn pole_caps(map: &HeightMap, placed: &PlacedMap) -> [PoleCap; 2] {
    let range = f64::from(map.range[1] - map.range[0]).max(f64::MIN_POSITIVE);
    let narrowest = NARROWEST_CAP_ROWS / placed.texels_per_axis.y;
    let mut poles = map.poles;
    let [top, bottom] = [0.0, 1.0].map(|v| placed.mapping.place(DVec2::new(0.5, v)).y);
    if top > bottom {
        poles.reverse();
    }
    let misses_poles = placed.mapping.is_once && (top - bottom).abs() > 1.0 + 1e-9;
    if misses_poles {
        poles = [Pole { mean: map.stats.border, spread: 0.0 }; 2];
    }
    poles.map(|pole| PoleCap {
        texel: pole.mean.into(),
        width: narrowest.max(WIDEST_CAP * f64::from(pole.spread) / range).min(WIDEST_CAP),
    })
}

impl ReliefSource for MapSource {
    fn name(&self) -> &'static str {
        "map"
    }

    fn sample(&self, point: &SurfacePoint, footprint: f64) -> Sample {
        let width = footprint * self.placed.texel_density(self.uv_density(point));
        Sample::of_height(self.height(point, &self.filtered(width)))
    }

    fn add_samples(&self, points: &[SurfacePoint], sums: &mut [Sample]) {
        if matches!(self.placed.mapping.projection, Projection::Equirectangular(_)) && self.is_seamless() {
            return lanes::add_globe_samples(self, points, sums);
        }
        let read = |picture, place, repeat| self.map.sample_quickly(picture, place, repeat);
        points.iter().zip(sums).for_each(|(point, sum)| sum.height += self.height(point, &read));
    }

    fn extents(&self) -> Extents {
        Extents::of_heights(self.texel_range(), self.texel_range(), self.bounds())
    }

    fn estimator(&self, scale: f64) -> LocalEstimator<'_> {
        let pyramid = self.map.error_pyramid();
        Box::new(move |around| estimate::local_relief(self, pyramid, scale, around))
    }

    fn texels_between(&self, a: &SurfacePoint, b: &SurfacePoint) -> f64 {
        self.placed.mapping.projection.texels_between(&self.placed, a, b)
    }
}
