//! Height from maps laid on the base surface: the twin of `glsl/displace/texture.glsl` and `seam.glsl`.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, dvec2};

use super::Scene;
use super::base::{Base, Form, NO_SEAM, Owners};
use super::height_map::{HeightMap, smoothstep};
use super::material::Material;
use super::surface::Site;
use crate::Settings;
use crate::settings::Mapping;

/// How far a bicubic curve can overshoot its texels, as a share of their range.
const OVERSHOOT: f64 = 0.28;

/// How all maps lie on the surface.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Projection {
    /// Never `Auto`.
    pub mapping: Mapping,
    /// Repeats along u and v; for triplanar mapping, per unit of length.
    pub tile: DVec2,
    pub repeat: [bool; 2],
}

impl Projection {
    pub fn new(scene: &Scene, settings: &Settings) -> Self {
        let base = &scene.base;
        let mapping = match (settings.mapping, base.form) {
            (Mapping::Auto, Form::Sphere) if scene.is_material_set => Mapping::Triplanar,
            (Mapping::Auto | Mapping::Uv, Form::Sphere) => Mapping::Sphere,
            (Mapping::Auto | Mapping::Uv, _) if base.has_uvs => Mapping::Uv,
            (Mapping::Auto | Mapping::Uv, _) => Mapping::Triplanar,
            (chosen, _) => chosen,
        };
        let (tile, tiled) = (settings.tile, settings.tile != 1.0);
        let [width, height] = scene.height_map.size().map(|side| side as f64);
        let (tile, repeat) = match mapping {
            // Only a whole number of repeats meets itself at the date line.
            Mapping::Sphere => (dvec2(tile.round().max(1.0), tile), [true, tiled]),
            Mapping::Triplanar => {
                (dvec2(height, width) / width.max(height) * tile * 0.5 / base.bounds.radius, [true; 2])
            }
            _ => (DVec2::splat(tile), [tiled || !base.uvs_fit_once; 2]),
        };
        Self { mapping, tile, repeat }
    }
}

/// Longitude and colatitude, each in 0..1.
pub(crate) fn sphere_uv(direction: DVec3) -> DVec2 {
    let ring = (direction.x * direction.x + direction.z * direction.z).sqrt();
    dvec2(0.5 + direction.x.atan2(direction.z) / TAU, ring.atan2(direction.y) / PI)
}

/// The three side views of a point, each with its weight. They are upright seen from +X, +Y and +Z, and
/// shifted apart so that none meets its own mirror image.
pub(crate) fn triplanar_views(point: DVec3, direction: DVec3, tile: DVec2) -> [(DVec2, f64); 3] {
    let facing =
        (direction.normalize_or(DVec3::Y).abs() - 0.45).max(DVec3::ZERO).map(|part| part * part * part);
    let weights = facing / facing.element_sum();
    let places = [dvec2(-point.z, -point.y), dvec2(point.x, point.z), dvec2(point.x, -point.y)];
    [0, 1, 2].map(|axis| (places[axis] + 0.25 * axis as f64 / tile, weights[axis]))
}

#[derive(Clone)]
pub(crate) struct MappedHeight<'a> {
    pub map: &'a HeightMap,
    pub projection: Projection,
    /// The height is `gain` × texel + `bias`.
    pub gain: f64,
    pub bias: f64,
    base: &'a Base,
    materials: &'a [Material],
    /// The height of materials without a map.
    midlevel: f64,
    has_bare_material: bool,
}

impl<'a> MappedHeight<'a> {
    pub fn new(scene: &'a Scene, settings: &Settings) -> Self {
        let [low, high] = scene.height_map.range.map(f64::from);
        let (gain, bias) = if settings.stretch && high > low {
            (1.0 / (high - low), -low / (high - low))
        } else {
            (1.0, 0.0)
        };
        let (gain, bias) = if settings.invert { (-gain, 1.0 - bias) } else { (gain, bias) };
        Self {
            map: &scene.height_map,
            projection: Projection::new(scene, settings),
            gain,
            bias,
            base: &scene.base,
            materials: &scene.materials.list,
            midlevel: settings.midlevel,
            has_bare_material: scene.materials.list.iter().any(|material| material.height_layer.is_none()),
        }
    }

    /// The heights that a range of texels gives, on any material.
    pub fn heights(&self, texels: [f64; 2]) -> [f64; 2] {
        let [a, b] = texels.map(|texel| self.gain * texel + self.bias);
        let other = if self.has_bare_material { self.midlevel } else { a };
        [a.min(b).min(other), a.max(b).max(other)]
    }

    pub fn texel_range(&self) -> [f64; 2] {
        self.heights(self.map.range.map(f64::from))
    }

    /// Bounds on the curve through texels in this range, whose steps are at most `steepest`.
    pub fn curve_bounds(&self, [low, high]: [f32; 2], steepest: f32) -> [f64; 2] {
        // Coarser levels have larger steps, but their averages keep clear of the extremes.
        let margin = OVERSHOOT * f64::from((high - low).min(2.0 * steepest + 0.25 * (high - low)));
        self.heights([f64::from(low) - margin, f64::from(high) + margin])
    }

    pub fn bounds(&self) -> [f64; 2] {
        let [low, high] = self.curve_bounds(self.map.range, f32::MAX / 4.0);
        // Reconciling a seam adds one side's excess over the other to a third height.
        let excess = if self.has_seams() { high - low } else { 0.0 };
        [low - excess, high + excess]
    }

    pub fn has_seams(&self) -> bool {
        !self.base.seams.is_empty() && (self.projection.mapping == Mapping::Uv || self.materials.len() > 1)
    }

    /// Texels per unit of length, given UV units per unit of length.
    pub fn texel_density(&self, uv_density: f64) -> f64 {
        let [width, height] = self.map.size().map(|side| side as f64);
        let per_uv = (width * height * self.projection.tile.element_product()).sqrt();
        match self.projection.mapping {
            Mapping::Sphere => per_uv / (PI * 2f64.sqrt() * self.base.bounds.radius),
            Mapping::Triplanar => per_uv,
            _ => per_uv * uv_density,
        }
    }

    /// About how many texels lie between two sites of one triangle.
    pub fn texels_between(&self, a: &Site, b: &Site) -> f64 {
        let size = DVec2::from(self.map.size().map(|side| side as f64)) * self.projection.tile;
        let length = a.position.distance(b.position);
        match self.projection.mapping {
            Mapping::Sphere => {
                // Meridians crowd toward the poles.
                let [a, b] = [a, b].map(|site| site.position - self.base.bounds.centre);
                let ring =
                    a.with_y(0.0).length().min(b.with_y(0.0).length()).max(0.1 * self.base.bounds.radius);
                length * f64::max(size.x / (TAU * ring), size.y / (PI * a.length().min(b.length()).max(ring)))
            }
            Mapping::Triplanar => length * size.max_element(),
            _ => {
                // Beside a seam, the other side's part of the map shows too.
                let density = self
                    .base
                    .vertices_of(a.triangle)
                    .map(|vertex| vertex.density)
                    .into_iter()
                    .fold(0.0, f32::max);
                ((a.uv - b.uv) * size).length().max(length * self.texel_density(density.into()))
            }
        }
    }

    /// For each pole, its texel and the share of the way to the other pole over which the map
    /// fades to it. The more a pole's row varies, the more room it needs to converge without a spike.
    pub fn pole_caps(&self) -> [(f64, f64); 2] {
        let range = f64::from(self.map.range[1] - self.map.range[0]).max(f64::MIN_POSITIVE);
        let least = 1.5 / (self.map.size()[1] as f64 * self.projection.tile.y);
        self.map
            .poles
            .map(|pole| (pole.mean.into(), least.max(0.06 * f64::from(pole.spread) / range).min(0.06)))
    }

    pub fn height(&self, site: &Site, footprint: f64) -> f64 {
        let vertices = self.base.vertices_of(site.triangle);
        let density = site.weights.dot(vertices.map(|vertex| f64::from(vertex.density)).into());
        let width = footprint * self.texel_density(density);
        match self.base.owners_of(site.triangle) {
            Some(owners) if self.has_seams() => self.across_seams(site, width, owners),
            _ => self.in_chart(site, site.uv, vertices[0].material(), width),
        }
    }

    /// The height by one material's map and one set of UVs.
    fn in_chart(&self, site: &Site, uv: DVec2, material: usize, width: f64) -> f64 {
        let Some(layer) = self.materials[material].height_layer else { return self.midlevel };
        let sample =
            |uv: DVec2| self.map.sample(layer, uv * self.projection.tile, width, self.projection.repeat);
        let centred = site.position - self.base.bounds.centre;
        let texel = match self.projection.mapping {
            Mapping::Sphere => {
                let uv = sphere_uv(centred);
                let (pole, cap) = self.pole_caps()[usize::from(uv.y > 0.5)];
                pole + (sample(uv) - pole) * smoothstep(0.0, cap, uv.y.min(1.0 - uv.y))
            }
            Mapping::Triplanar => {
                let views = triplanar_views(centred, site.direction, self.projection.tile)
                    .into_iter()
                    .filter(|(_, weight)| *weight > 0.0);
                views.map(|(place, weight)| weight * sample(place)).sum()
            }
            _ => sample(uv),
        };
        self.gain * texel + self.bias
    }

    /// The triangle's own height, bent to meet the owners' at seam corners and edges. Where a map
    /// already matches across a seam, nothing changes. On the seam, both sides do the same arithmetic.
    fn across_seams(&self, site: &Site, width: f64, owners: &[Owners; 3]) -> f64 {
        let between = |[a, b]: [u32; 2], [first, second]: [f64; 2]| {
            let [a, b] = [a, b].map(|index| &self.base.vertices[index as usize]);
            self.in_chart(site, a.uv().as_dvec2() * first + b.uv().as_dvec2() * second, a.material(), width)
        };
        let at = |vertex: u32| between([vertex; 2], [1.0, 0.0]);
        let nearness = |distance: f64| 1.0 - smoothstep(0.0, self.base.seam_band.into(), distance);
        let (mut own, weights) = (self.base.triangles[site.triangle].corners, site.weights);
        if let Some(k) = (0..3).find(|&k| weights[k] == 1.0 && owners[k].corner != NO_SEAM) {
            return at(owners[k].corner);
        }
        let mut height = match (0..3).find(|&k| weights[k] == 0.0 && owners[k].edge[0] != NO_SEAM) {
            Some(k) => {
                let (i, j) = ((k + 1) % 3, (k + 2) % 3);
                [own[i], own[j]] = owners[k].edge;
                between(owners[k].edge, [weights[i], weights[j]])
            }
            None => self.in_chart(site, site.uv, self.base.vertices[own[0] as usize].material(), width),
        };
        for (k, owner) in owners.iter().enumerate() {
            let to_corner = nearness(1.0 - weights[k]);
            if owner.corner != NO_SEAM && to_corner > 0.0 {
                height += to_corner * (at(owner.corner) - at(own[k]));
            }
            let (i, j, to_edge) = ((k + 1) % 3, (k + 2) % 3, nearness(weights[k]));
            if owner.edge[0] != NO_SEAM && to_edge > 0.0 && weights.min_element() > 0.0 {
                let t = weights[j] / (weights[i] + weights[j]);
                let mismatch =
                    |t: f64| between(owner.edge, [1.0 - t, t]) - between([own[i], own[j]], [1.0 - t, t]);
                height += to_edge * (mismatch(t) - nearness(t.min(1.0 - t)) * mismatch(t.round()));
            }
        }
        height
    }
}
