//! Height from maps laid on the base surface: the twin of `glsl/source/map.glsl`.

mod estimate;

use std::f64::consts::{PI, TAU};

use glam::DVec2;

use super::{Estimator, Extents, ReliefSource, Sample};
use crate::asset::Shared;
use crate::asset::height_map::HeightMap;
use crate::asset::material::Materials;
use crate::math::smoothstep;
use crate::mesh::BaseMesh;
use crate::surface::mapping::{sphere_uv, triplanar_views};
use crate::surface::seam::{Chart, across_seams};
use crate::surface::{Base, BaseSurface, Projection, Site, TextureMapping};

/// How far a bicubic curve can overshoot its texels, as a share of their range.
const OVERSHOOT: f64 = 0.28;

#[derive(Clone, PartialEq)]
pub(crate) struct MapSource {
    pub map: Shared<HeightMap>,
    /// The height is `gain` × texel + `bias`.
    pub gain: f64,
    pub bias: f64,
    mapping: TextureMapping,
    base: Shared<Base>,
    materials: Shared<Materials>,
    /// The height of materials without a map.
    midlevel: f64,
    has_bare_material: bool,
}

impl MapSource {
    pub fn new(
        map: Shared<HeightMap>,
        [gain, bias]: [f64; 2],
        mapping: TextureMapping,
        base: Shared<Base>,
        materials: Shared<Materials>,
        midlevel: f64,
    ) -> Self {
        let has_bare_material = materials.list.iter().any(|material| material.height_layer.is_none());
        Self { map, gain, bias, mapping, base, materials, midlevel, has_bare_material }
    }

    fn mesh(&self) -> &BaseMesh {
        self.base.mesh()
    }

    /// Whether every material reads the first layer of the map.
    pub fn has_one_layer(&self) -> bool {
        self.materials.list.iter().all(|material| material.height_layer == Some(0))
    }

    /// The heights that a range of texels gives, on any material.
    fn heights(&self, texels: [f64; 2]) -> [f64; 2] {
        let [a, b] = texels.map(|texel| self.gain * texel + self.bias);
        let other = if self.has_bare_material { self.midlevel } else { a };
        [a.min(b).min(other), a.max(b).max(other)]
    }

    fn texel_range(&self) -> [f64; 2] {
        self.heights(self.map.range.map(f64::from))
    }

    /// Bounds on the curve through texels in this range, whose steps are at most `steepest`.
    fn curve_bounds(&self, [low, high]: [f32; 2], steepest: f32) -> [f64; 2] {
        // Coarser levels have larger steps, but their averages keep clear of the extremes.
        let margin = OVERSHOOT * f64::from((high - low).min(2.0 * steepest + 0.25 * (high - low)));
        self.heights([f64::from(low) - margin, f64::from(high) + margin])
    }

    fn bounds(&self) -> [f64; 2] {
        let [low, high] = self.curve_bounds(self.map.range, f32::MAX / 4.0);
        // Reconciling a seam adds one side's excess over the other to a third height.
        let excess = if self.has_seams() { high - low } else { 0.0 };
        [low - excess, high + excess]
    }

    pub fn has_seams(&self) -> bool {
        !self.mesh().seams.is_empty()
            && (self.mapping.projection == Projection::Uv || self.materials.list.len() > 1)
    }

    /// Texels per unit of length, given UV units per unit of length.
    pub fn texel_density(&self, uv_density: f64) -> f64 {
        let [width, height] = self.map.size().map(|side| side as f64);
        let per_uv = (width * height * self.mapping.tile.element_product()).sqrt();
        match self.mapping.projection {
            Projection::Equirectangular => per_uv / (PI * 2f64.sqrt() * self.mesh().bounds.radius),
            Projection::Triplanar => per_uv,
            Projection::Uv => per_uv * uv_density,
        }
    }

    /// For each pole, its texel and the share of the way to the other pole over which the map
    /// fades to it. The more a pole's row varies, the more room it needs to converge without a spike.
    pub fn pole_caps(&self) -> [(f64, f64); 2] {
        let range = f64::from(self.map.range[1] - self.map.range[0]).max(f64::MIN_POSITIVE);
        let least = 1.5 / (self.map.size()[1] as f64 * self.mapping.tile.y);
        self.map
            .poles
            .map(|pole| (pole.mean.into(), least.max(0.06 * f64::from(pole.spread) / range).min(0.06)))
    }

    /// The height by one material's map and one set of UVs.
    fn in_chart(&self, site: &Site, Chart { uv, material }: Chart, width: f64) -> f64 {
        let Some(layer) = self.materials.list[material].height_layer else { return self.midlevel };
        let sample = |uv: DVec2| self.map.sample(layer, uv * self.mapping.tile, width, self.mapping.repeat);
        let centred = site.position - self.mesh().bounds.centre;
        let texel = match self.mapping.projection {
            Projection::Equirectangular => {
                let uv = sphere_uv(centred);
                let (pole, cap) = self.pole_caps()[usize::from(uv.y > 0.5)];
                pole + (sample(uv) - pole) * smoothstep(0.0, cap, uv.y.min(1.0 - uv.y))
            }
            Projection::Triplanar => {
                let views = triplanar_views(centred, site.direction, self.mapping.tile)
                    .into_iter()
                    .filter(|(_, weight)| *weight > 0.0);
                views.map(|(place, weight)| weight * sample(place)).sum()
            }
            Projection::Uv => sample(uv),
        };
        self.gain * texel + self.bias
    }
}

impl ReliefSource for MapSource {
    fn name(&self) -> &'static str {
        "map"
    }

    fn sample(&self, site: &Site, footprint: f64) -> Sample {
        let vertices = self.mesh().vertices_of(site.triangle);
        let density = site.weights.dot(vertices.map(|vertex| f64::from(vertex.density)).into());
        let width = footprint * self.texel_density(density);
        let read = |chart| self.in_chart(site, chart, width);
        Sample::of_height(match self.has_seams() {
            true => across_seams(self.mesh(), site, read),
            false => read(Chart { uv: site.uv, material: vertices[0].material() }),
        })
    }

    fn extents(&self) -> Extents {
        Extents {
            usual: self.texel_range(),
            marched: self.texel_range(),
            bounds: self.bounds(),
            sideways: 0.0,
        }
    }

    fn estimator(&self, scale: f64) -> Estimator<'_> {
        let pyramid = self.map.error_pyramid();
        Box::new(move |around| estimate::local_relief(self, pyramid, scale, around))
    }

    fn simplify(&mut self, _: f64) -> f64 {
        0.0
    }

    fn smooth_spacing(&self, _: f64, widest: f64) -> f64 {
        widest
    }

    fn texels_between(&self, a: &Site, b: &Site) -> f64 {
        let size = DVec2::from(self.map.size().map(|side| side as f64)) * self.mapping.tile;
        let length = a.position.distance(b.position);
        match self.mapping.projection {
            Projection::Equirectangular => {
                // Meridians crowd toward the poles.
                let [a, b] = [a, b].map(|site| site.position - self.mesh().bounds.centre);
                let ring =
                    a.with_y(0.0).length().min(b.with_y(0.0).length()).max(0.1 * self.mesh().bounds.radius);
                length * f64::max(size.x / (TAU * ring), size.y / (PI * a.length().min(b.length()).max(ring)))
            }
            Projection::Triplanar => length * size.max_element(),
            Projection::Uv => {
                // Beside a seam, the other side's part of the map shows too.
                let density = self
                    .mesh()
                    .vertices_of(a.triangle)
                    .map(|vertex| vertex.density)
                    .into_iter()
                    .fold(0.0, f32::max);
                ((a.uv - b.uv) * size).length().max(length * self.texel_density(density.into()))
            }
        }
    }
}
