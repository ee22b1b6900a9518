//! How each point of the base moves: the twin of `glsl/surface/displacement.glsl`.
//!
//! A stack of layers gives a height and perhaps a sideways vector. This file turns those into a movement, and adds what
//! holds for the whole stack: the sea, the mitres at hard edges, and the fade toward kept faces.

use glam::{DVec3, DVec4};

use super::layer::{Layer, LayerStack, WeightedLayer};
use super::margins::{self, Fade};
use super::source::{
    Extents, LocalEstimator, MapSource, Neighbourhood, ReliefSource, Sample, Source, VectorSource,
};
use super::{Base, BaseSurface, SurfacePoint};
use crate::asset::Shared;
use crate::formula::Input;
use crate::math::LANES;

#[derive(Clone, PartialEq)]
pub(crate) struct Displacement {
    stack: LayerStack,
    /// The length that a height of 1 comes to. With one layer it is that layer's amount.
    pub amount: f64,
    /// The height that stays on the base surface.
    pub midlevel: f64,
    /// The offset of the water's surface, which nothing lies below. Without water it is −∞.
    pub sea: f64,
    /// How many times larger a length on the base looks once it is displaced.
    pub(super) magnification: f64,
    /// Bounds of the stack's height, used for framing and culling.
    extents: Extents,
    borders: Option<Borders>,
    /// The base, if points on its edges must be moved into their owning triangle before they are sampled.
    base_with_owners: Option<Shared<Base>>,
}

/// How the relief changes near the hard edges and the kept faces of a base that has some.
#[derive(Clone, PartialEq)]
pub(crate) struct Borders {
    base: Shared<Base>,
    /// Within this distance of a hard edge, points turn toward its mitre.
    pub mitre_band: Option<f64>,
    pub kept: Option<Fade>,
    /// How far that turn can take a point from the line of its direction.
    lean: f64,
}

impl Displacement {
    /// The layers go from the bottom up. They are not checked, so they must be ones that the base was prepared for.
    /// `midlevel` is the first layer's, if there is one.
    pub fn new(layers: Vec<Layer>, midlevel: f64) -> Self {
        let stack = LayerStack::new(layers, midlevel);
        Self {
            amount: stack.amount,
            extents: stack.extents(),
            stack,
            midlevel,
            sea: f64::NEG_INFINITY,
            magnification: 1.0,
            borders: None,
            base_with_owners: None,
        }
    }

    /// Adds water up to a height of the first layer, so that further layers do not move it. Only a height field can hold any.
    pub fn flooded(self, level: Option<f64>) -> Self {
        let level = level.filter(|_| self.is_height_field() && !self.is_zero());
        Self {
            sea: level.map_or(self.sea, |height| self.layers()[0].layer.amount * (height - self.midlevel)),
            ..self
        }
    }

    pub fn has_sea(&self) -> bool {
        self.sea.is_finite()
    }

    /// Takes account of a base's owning triangles, hard edges and kept faces.
    pub(super) fn fit_to(&mut self, base: &Shared<Base>) {
        let mesh = base.mesh();
        self.base_with_owners =
            (!mesh.owning_triangles.is_empty() && !self.layers().is_empty()).then(|| base.clone());
        let Some(margins) = mesh.margins.as_ref().filter(|margins| margins.has_mitres || margins.has_kept)
        else {
            return;
        };
        if margins.has_kept {
            for range in [&mut self.extents.marched, &mut self.extents.bounds] {
                *range = [range[0].min(self.midlevel), range[1].max(self.midlevel)];
            }
        }
        let furthest = |[low, high]: [f64; 2]| low.abs().max(high.abs());
        let reach = furthest(self.usual_offsets());
        self.borders = Some(Borders {
            base: base.clone(),
            // In a square hollow the mitre leans in by the offset. A band twice that wide is squeezed to half its
            // width, and so never folds.
            mitre_band: margins.has_mitres.then(|| margins::band(mesh, 2.0 * reach)),
            kept: margins
                .has_kept
                .then(|| Fade { band: margins::band(mesh, reach), border_height: self.midlevel }),
            lean: margins.lean * furthest(self.offset_bounds()),
        });
    }

    pub fn borders(&self) -> Option<&Borders> {
        self.borders.as_ref()
    }

    /// The fade toward kept faces, and a point's distance from them.
    pub fn near_kept(&self, point: &SurfacePoint) -> Option<(Fade, f64)> {
        let borders = self.borders.as_ref()?;
        Some((borders.kept?, margins::distances(borders.base.mesh(), point).z))
    }

    /// Whether a point moves along its face's normal alone.
    pub fn moves_straight(&self, point: &SurfacePoint) -> bool {
        let is_past_mitres = |borders: &Borders| {
            borders.mitre_band.is_none_or(|band| margins::distances(borders.base.mesh(), point).x >= band)
        };
        self.is_height_field() && self.borders.as_ref().is_none_or(is_past_mitres)
    }

    /// The vector by which an offset of 1 moves a point. It is longer than 1 in a mitre.
    #[inline]
    pub fn heading(&self, point: &SurfacePoint) -> DVec3 {
        match &self.borders {
            Some(Borders { base, mitre_band: Some(band), .. }) => margins::heading(base, point, *band),
            _ => point.direction.normalize_or_zero(),
        }
    }

    /// From the bottom up.
    pub fn layers(&self) -> &[WeightedLayer] {
        &self.stack.layers
    }

    /// Every source and every mask.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.stack.sources()
    }

    pub fn has_formula(&self) -> bool {
        self.sources().any(|source| source.formula().is_some())
    }

    pub fn has_colors(&self) -> bool {
        self.layers().iter().any(|weighted| weighted.layer.color.is_some())
    }

    /// A colour with the layers' own colours laid over it.
    pub fn painted(&self, color: DVec3, point: &SurfacePoint, footprint: f64) -> DVec3 {
        if !self.has_colors() {
            return color;
        }
        let turned = &SurfacePoint { direction: self.heading(point), ..*point };
        let paint: DVec4 = self.stack.paint(turned, footprint / self.magnification) * self.share_at(point);
        paint.truncate() + (1.0 - paint.w) * color
    }

    /// The one source whose value is the whole height, if there is such a one.
    pub fn sole_source(&self) -> Option<&Source> {
        self.stack.sole_source()
    }

    /// The result of [`Self::sole_source`], if it is a height map.
    pub fn sole_map(&self) -> Option<&MapSource> {
        match self.sole_source()? {
            Source::Map(map) => Some(map),
            _ => None,
        }
    }

    /// The result of [`Self::sole_source`], if it is a vector map.
    pub fn sole_vector_map(&self) -> Option<&VectorSource> {
        match self.sole_source()? {
            Source::Vector(vectors) => Some(vectors),
            _ => None,
        }
    }

    /// The materials' own height map, and the length that a texel of 1 in it comes to. Their normal map may show the same
    /// slopes.
    pub fn materials_map(&self) -> Option<(&MapSource, f64)> {
        self.layers().iter().find_map(|WeightedLayer { layer, .. }| match &layer.source {
            Source::Map(map) if map.materials.is_some() => {
                Some((map, layer.amount * map.gain / layer.own_sources().count() as f64))
            }
            _ => None,
        })
    }

    /// The texel of that map at a point as it is stored, but for a constant. It is 0 if there is no such map.
    pub fn materials_texel(&self, point: &SurfacePoint, footprint: f64) -> f64 {
        let Some((map, _)) = self.materials_map() else { return 0.0 };
        let point = &SurfacePoint { direction: self.heading(point), ..*point };
        map.sample(point, footprint / self.magnification).height / map.gain
    }

    /// How much of the relief a point gets, which is less than 1 near a kept face.
    pub fn share_at(&self, point: &SurfacePoint) -> f64 {
        self.near_kept(point).map_or(1.0, |(fade, distance)| fade.weight(distance))
    }

    pub fn is_zero(&self) -> bool {
        self.amount == 0.0
    }

    /// Whether every point moves along its direction alone, so that a ray can look for it above its place on the base.
    pub fn is_height_field(&self) -> bool {
        self.extents.sideways == 0.0
    }

    /// The height and the sideways vector at a point, without detail finer than `footprint`, a length. At 0 they have
    /// all their detail.
    #[inline]
    pub fn sample(&self, point: &SurfacePoint, footprint: f64) -> Sample {
        let footprint = footprint / self.magnification;
        match &self.base_with_owners {
            Some(base) => self.sample_with_borders(&base.shared(point), footprint),
            None => self.sample_with_borders(point, footprint),
        }
    }

    #[inline]
    fn sample_with_borders(&self, point: &SurfacePoint, footprint: f64) -> Sample {
        if self.borders.is_none() {
            return self.stack.sample(point, footprint);
        }
        self.faded(point, || {
            self.stack.sample(&SurfacePoint { direction: self.heading(point), ..*point }, footprint)
        })
    }

    /// Fades a sample toward kept faces. On a kept face, the sample is never taken.
    #[inline]
    fn faded(&self, point: &SurfacePoint, sample: impl FnOnce() -> Sample) -> Sample {
        match self.near_kept(point) {
            Some((_, ..=0.0)) => Sample::of_height(self.midlevel),
            Some((fade, distance)) => {
                let Sample { height, sideways } = sample();
                Sample { height: fade.apply(height, distance), sideways: sideways * fade.weight(distance) }
            }
            None => sample(),
        }
    }

    /// The vector from a point of the base to its displaced position.
    #[inline]
    pub fn vector(&self, point: &SurfacePoint, footprint: f64) -> DVec3 {
        let Sample { height, sideways } = self.sample(point, footprint);
        self.heading(point) * self.offset(height) + sideways * self.amount
    }

    /// The vector that a point would have if [`Self::sole_map`] held this texel there.
    pub fn vector_for_texel(&self, point: &SurfacePoint, texel: f64) -> DVec3 {
        let height = || self.sole_map().map_or(self.midlevel, |map| map.height_of_texel(point, texel));
        self.heading(point) * self.offset(self.faded(point, || Sample::of_height(height())).height)
    }

    /// Moves up to [`LANES`] points by their vectors, as exactly as an `f32`. Only the positions are valid afterwards:
    /// the other fields are overwritten.
    pub(super) fn displace(&self, points: &mut [SurfacePoint]) {
        if self.is_zero() {
            return;
        }
        let mut headings = [DVec3::ZERO; LANES];
        for (point, heading) in points.iter_mut().zip(&mut headings) {
            if let Some(base) = &self.base_with_owners {
                *point = base.shared(point);
            }
            *heading = self.heading(point);
            if self.borders.is_some() {
                point.direction = *heading;
            }
        }
        let samples = self.stack.samples(points);
        for ((point, heading), sample) in points.iter_mut().zip(headings).zip(samples) {
            let Sample { height, sideways } = self.faded(point, || sample);
            point.position += heading * self.offset(height) + sideways * self.amount;
        }
    }

    /// How far a point moves along its direction.
    #[inline]
    pub fn offset_at(&self, point: &SurfacePoint, footprint: f64) -> f64 {
        self.offset(self.sample(point, footprint).height)
    }

    #[inline]
    pub(super) fn offset(&self, height: f64) -> f64 {
        self.ground_offset(height).max(self.sea)
    }

    /// The offset of the ground at a height, even where it lies under the sea.
    #[inline]
    pub fn ground_offset(&self, height: f64) -> f64 {
        self.amount * (height - self.midlevel)
    }

    /// The lowest and the highest offset for a range of heights.
    pub fn offsets(&self, heights: [f64; 2]) -> [f64; 2] {
        let [a, b] = heights.map(|height| self.offset(height));
        [a.min(b), a.max(b)]
    }

    /// The heights between which nearly all of the surface lies, for framing and colouring it.
    pub fn usual_heights(&self) -> [f64; 2] {
        self.extents.usual
    }

    pub fn usual_offsets(&self) -> [f64; 2] {
        self.offsets(self.extents.usual)
    }

    /// The offsets between which parallax rays look for the surface.
    pub fn marched_offsets(&self) -> [f64; 2] {
        self.offsets(self.extents.marched)
    }

    /// No offset lies outside these.
    pub fn offset_bounds(&self) -> [f64; 2] {
        self.offsets(self.extents.bounds)
    }

    /// No point leaves the line of its direction by more than this length.
    pub fn sideways_reach(&self) -> f64 {
        self.amount.abs() * self.extents.sideways + self.borders.as_ref().map_or(0.0, |borders| borders.lean)
    }

    /// A second bound on how far a point moves, which only vector maps make finite.
    pub(super) fn furthest(&self) -> f64 {
        self.amount.abs() * self.extents.longest + self.borders.as_ref().map_or(0.0, |borders| borders.lean)
    }

    /// Tells what the layers do round any edge, before the fade toward kept faces. `scale` is the length that a height
    /// of 1 comes to.
    pub fn estimator(&self, scale: f64) -> LocalEstimator<'_> {
        let estimate = self.stack.estimator(scale);
        if self.borders.is_none() || !self.stack.reads(&Input::NORMAL) {
            return estimate;
        }
        // Beside a hard edge, the normal that a formula reads is not the blend of the vertices' directions.
        Box::new(move |around| {
            let ends = around.ends.map(|end| SurfacePoint { direction: self.heading(end), ..*end });
            estimate(&Neighbourhood { ends: ends.each_ref(), tangents: [None; 2], ..*around })
        })
    }

    /// Drops from each layer the detail that could add no more than `allowed` to the height, and returns what all of
    /// that could have added.
    pub fn simplify(&mut self, allowed: f64) -> f64 {
        self.stack.simplify(allowed)
    }

    /// A spacing of samples, `widest` or less, between which each layer seldom moves the height by more than `allowed`.
    pub fn smooth_spacing(&self, allowed: f64, widest: f64) -> f64 {
        self.stack.smooth_spacing(allowed, widest)
    }

    /// About how many texels of the finest map lie between two points of one triangle.
    #[inline]
    pub fn texels_between(&self, a: &SurfacePoint, b: &SurfacePoint) -> f64 {
        self.stack.texels_between(a, b)
    }
}
