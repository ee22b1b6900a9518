//! What a surface point is made of, by its material's maps: the twin of `glsl/gbuffer/material.glsl`.
//!
//! Maps are read at their finest mip level, since the many paths of a pixel filter them.

mod biomes;
mod sea;

use glam::{DVec2, DVec3, DVec4, Vec3, dvec3};

use crate::asset::material::Material;
use crate::resolve::Appearance;
use crate::settings::Ramp;
use crate::surface::{BaseSurface, ReliefNormals, Surface, TangentFrame};

/// The material at one point, with all its maps applied.
#[derive(Clone, Copy)]
pub(crate) struct Finish {
    pub color: DVec3,
    pub roughness: f64,
    pub metalness: f64,
    /// What the normal map adds to the displacement's slope.
    pub slope: DVec3,
    /// How much of the colour comes from a picture that is draped over the ramp.
    overlaid: f64,
}

impl Finish {
    /// A block's walls and underside.
    pub const WALL: Self = Self::plain(dvec3(0.42, 0.39, 0.35), 0.9);
    /// The back of the surface, under `--backfaces`.
    const MARKED_BACK: Self = Self::plain(dvec3(0.03, 0.6, 0.06), 1.0);

    const fn plain(color: DVec3, roughness: f64) -> Self {
        Self { color, roughness, metalness: 0.0, slope: DVec3::ZERO, overlaid: 0.0 }
    }
}

pub(crate) struct Finisher {
    surface: Surface,
    appearance: Appearance,
    /// The object's radius in model space, by which the biomes' and the sea's patterns are scaled.
    radius: f64,
}

/// A point of the surface, and the length under which its detail is left out.
#[derive(Clone, Copy)]
struct Spot<'a> {
    frame: &'a TangentFrame,
    footprint: f64,
}

impl Finisher {
    pub fn new(surface: &Surface, appearance: &Appearance) -> Self {
        Self {
            surface: surface.clone(),
            appearance: appearance.clone(),
            radius: surface.in_world(surface.usual_bounds()).radius / surface.mean_scale(),
        }
    }

    pub fn on_back(&self, front: Finish) -> Finish {
        if self.appearance.marks_back_faces { Finish::MARKED_BACK } else { front }
    }

    pub fn finish_at(&self, frame: &TangentFrame, footprint: f64) -> Finish {
        let spot = Spot { frame, footprint };
        let Appearance { materials, ramp_wins, has_overlay, given_factors, .. } = &self.appearance;
        let mesh = self.surface.mesh();
        let mapping = &self.surface.mapping;
        let material = &materials.list[mesh.material_of(frame.point.triangle)];
        let places = self.surface.weighted_places(&frame.point);
        let on_map = |layer: Option<usize>| layer.filter(|_| !mapping.misses_map(places[0].0));
        let blended = |read: &dyn Fn(DVec2) -> DVec4| -> DVec4 {
            places
                .iter()
                .filter(|(_, weight)| *weight > 0.0)
                .map(|&(place, weight)| weight * read(place))
                .sum()
        };

        let own_color = material.color.map(|color| Vec3::from(color).as_dvec3());
        let mut overlaid = 0.0;
        let mut color = match on_map(material.color_layer) {
            Some(layer) => {
                let map = &materials.colors[layer];
                let painted = blended(&|place| mapping.read_color(map, material.samplers.color, place));
                let color = painted.truncate() * own_color.unwrap_or(DVec3::ONE);
                overlaid = if *has_overlay { painted.w } else { 0.0 };
                if *has_overlay { color + (1.0 - overlaid) * self.ramp_color(spot) } else { color }
            }
            None => own_color
                .filter(|_| !ramp_wins && material.color_layer.is_none())
                .unwrap_or_else(|| self.ramp_color(spot)),
        };
        if !ramp_wins || on_map(material.color_layer).is_some() {
            color *= mesh.color_at(frame.point.triangle, frame.point.weights).truncate().as_dvec3();
        }

        let color = self.surface.displacement.painted(color, &frame.point, footprint);

        let [mut roughness, mut metalness] = material.factors(*given_factors).map(f64::from);
        if let Some(layer) = on_map(material.orm_layer) {
            let read = |sampler| blended(&|place| mapping.read_data(&materials.orms[layer], sampler, place));
            roughness *= read(material.samplers.roughness).y;
            metalness *= read(material.samplers.metalness).z;
        }
        let slope = on_map(material.normal_layer)
            .map_or(DVec3::ZERO, |layer| self.mapped_slope(spot, material, layer));
        self.under_water(spot, Finish { color, roughness, metalness, slope, overlaid })
    }

    fn height(&self, Spot { frame, footprint }: Spot) -> f64 {
        self.surface.displacement.sample(&frame.point, footprint).height
    }

    fn height_gradient(&self, Spot { frame, footprint }: Spot, height: f64) -> DVec3 {
        frame.gradient_of(height, |point| self.surface.displacement.sample(point, footprint).height)
    }

    /// The point's place on the base, in the object's radii from its centre.
    fn place(&self, spot: Spot) -> DVec3 {
        (spot.frame.point.position - self.surface.mesh().bounds.centre) / self.radius
    }

    fn ramp_color(&self, spot: Spot) -> DVec3 {
        let height = self.height(spot);
        if self.appearance.ramp.name == Some(Ramp::Biomes) {
            return self.biome_color(spot, height);
        }
        let [low, high] = self.surface.displacement.usual_heights();
        self.appearance.ramp.color(((height - low) / (high - low).max(1e-20)) as f32).as_dvec3()
    }

    /// The slope that the normal map shows, less what the displacement shows of it already.
    fn mapped_slope(&self, Spot { frame, footprint }: Spot, material: &Material, layer: usize) -> DVec3 {
        let surface = &self.surface;
        let displacement = &surface.displacement;
        let moved = displacement.materials_map().map_or(0.0, |(_, depth)| depth);
        let texel_at = |point: &_| displacement.materials_texel(point, footprint);
        let texel_gradient =
            frame.gradient_of(texel_at(&frame.point), texel_at) * displacement.share_at(&frame.point);
        let beside = frame.beside.each_ref().map(|point| surface.weighted_places(point));
        let slope_in_view = |(view, (place, weight)): (usize, (DVec2, f64))| {
            // A step across the seam at the back of a globe jumps by whole repeats.
            let changes = beside.map(|places| places[view].0 - place).map(|change| change - change.round());
            let [along_u, along_v] = [0, 1].map(|axis| frame.gradient(changes.map(|change| change[axis])));
            let [right, up] =
                self.tangents_of_map(frame).unwrap_or([along_u, -along_v].map(DVec3::normalize_or_zero));
            let map = &self.appearance.materials.normals[layer];
            let normal =
                (255.0 * surface.mapping.read_data(map, material.samplers.normal, place) - 128.0) / 127.0;
            let slope = (right * normal.x + up * normal.y) / -normal.z.max(0.1);
            let mapped = f64::from(material.relief_in_normal_map) / along_u.length().max(1e-20);
            let shows_all = surface.normals == ReliefNormals::FromNormalMap;
            let shown_twice = if shows_all || (mapped * moved >= 0.0 && moved.abs() < mapped.abs()) {
                moved
            } else {
                mapped
            };
            weight * (f64::from(material.normal_scale) * slope - shown_twice * texel_gradient)
        };
        let views = surface.weighted_places(&frame.point).into_iter().enumerate();
        views.filter(|(_, (_, weight))| *weight > 0.0).map(slope_in_view).sum()
    }

    /// The directions to the right in the maps and up them, if the mesh's own tangents give those.
    fn tangents_of_map(&self, frame: &TangentFrame) -> Option<[DVec3; 2]> {
        let mapping = &self.surface.mapping;
        let [right, up] = mapping.reads_uvs().then(|| self.surface.base.tangents(&frame.point))?;
        let along = |row: usize| {
            let in_uvs = mapping.transform.matrix2.row(row).normalize();
            right * in_uvs.x - up * in_uvs.y
        };
        (right != DVec3::ZERO).then(|| [along(0), -along(1)])
    }
}
