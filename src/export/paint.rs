//! Bakes the colours of the height ramp and of the layers into an export.
//!
//! The renderer evaluates them for each pixel, which a file cannot do. If a single height map gives all the relief, the
//! ramp is baked into a colour map. Otherwise it goes into the vertex colours, as the layers' colours always do.

use std::sync::Arc;

use glam::{DVec2, Vec3, dvec2, vec3};

use super::MeshFormat;
use super::losses::has_material_colors;
use super::maps::PLAIN;
use crate::asset::color::{bytes_from_linear, linear_from_bytes, linear_from_srgb};
use crate::asset::material::{Material, Materials};
use crate::asset::raster::Raster;
use crate::lighting::ramp::ColorRamp;
use crate::monitor::Monitor;
use crate::resolve::{Appearance, ExportDescription, MeshFileDescription, VertexPaint};
use crate::settings::Ramp;
use crate::surface::source::MapSource;
use crate::surface::{BaseSurface, Displacement};

/// The range of texels along the longer side of a baked colour map. A larger overlay raises the size to its own.
const BAKED_SIDE: [usize; 2] = [256, 2048];

/// The colour of a solid's walls and base. It must match `show_wall` in `glsl/gbuffer/gbuffer.glsl`.
const WALL_COLOR: [f32; 3] = [0.42, 0.39, 0.35];

/// The ground's colour at each height.
pub(super) struct Palette<'a> {
    ramp: &'a ColorRamp,
    displacement: &'a Displacement,
}

impl<'a> Palette<'a> {
    pub fn new(ramp: &'a ColorRamp, displacement: &'a Displacement) -> Self {
        Self { ramp, displacement }
    }

    /// The linear colours of the stops from the lowest up, and then that of any sea.
    pub fn main_colors(&self) -> Vec<Vec3> {
        let sea = self.displacement.has_sea().then(|| under_water(Vec3::ZERO, 0.0));
        self.ramp.stops.iter().map(|stop| stop.truncate().map(linear_from_srgb)).chain(sea).collect()
    }

    /// The linear colour at a height, including the sea above it.
    pub fn color(&self, height: f64) -> Vec3 {
        let Displacement { amount, midlevel, sea, .. } = *self.displacement;
        let [low, high] = self.displacement.usual_heights();
        let range = (high - low).max(1e-20);
        let ground = self.ramp.color(((height - low) / range) as f32);
        let depth = (sea - amount * (height - midlevel)) / (amount * range).abs();
        if depth > 0.0 { under_water(ground, depth as f32) } else { ground }
    }
}

/// The CPU version of `under_water` in `glsl/gbuffer/sea.glsl`. `depth` is a fraction of the relief's whole range.
fn under_water(ground: Vec3, depth: f32) -> Vec3 {
    // Elevation models record the sea as flat, at depth zero. The renderer shows that as open water.
    let depth = if depth < 1e-4 { 0.08 } else { depth };
    let scattered = vec3(0.002, 0.014, 0.05).lerp(vec3(0.004, 0.075, 0.13), (-9.0 * depth).exp());
    let transmitted = (-depth * vec3(260.0, 70.0, 55.0)).exp();
    scattered + (ground * vec3(0.45, 0.72, 0.75) - scattered) * transmitted
}

/// Returns the export with its colours baked into the materials or the vertices, as far as the format can hold them.
pub(super) fn painted(file: &MeshFileDescription, monitor: &Monitor) -> ExportDescription {
    let Appearance { ramp, ramp_wins, has_overlay, .. } = &file.appearance;
    let format = file.format;
    let mut mesh = file.mesh.clone();
    let has_layer_colors = mesh.surface.displacement.has_colors();
    let can_be_a_map =
        format.holds_maps() && (*has_overlay || (only_map(&mesh).is_some() && !has_layer_colors));
    // A ramp that the user has not asked for must not cost a print six changes of filament.
    let holds_ramp = can_be_a_map || format == MeshFormat::Glb || (*ramp_wins && format != MeshFormat::Stl);
    let shows_ramp = |material: &Material| {
        let is_uncovered = material.color_layer.is_none() && (*ramp_wins || material.color.is_none());
        holds_ramp && is_uncovered && (can_be_a_map || ramp.name != Some(Ramp::Off))
    };
    let is_shown: Vec<bool> = mesh.materials.list.iter().map(shows_ramp).collect();
    let has_ramp = ramp.name != Some(Ramp::Off) && is_shown.contains(&true);
    let bakes_map = can_be_a_map && (has_ramp || *has_overlay);
    // These formats are written without materials, so the vertices carry the materials' colours.
    let carries_materials = matches!(format, MeshFormat::Ply | MeshFormat::ThreeMf)
        && (has_material_colors(&mesh.materials) || !mesh.surface.mesh().colors.is_empty());
    let paints_vertices = (has_ramp && !bakes_map) || has_layer_colors || carries_materials;
    if format == MeshFormat::Stl && (*ramp_wins || has_layer_colors) {
        let flag = if *ramp_wins { "--ramp" } else { "--color" };
        monitor
            .warn(format_args!("this format leaves out the colours of {flag}; a .3mf or a .glb keeps them"));
    }
    if format == MeshFormat::Stl || !(bakes_map || paints_vertices) {
        return mesh;
    }
    let mut ramp = ramp.clone();
    if has_ramp && ramp.name == Some(Ramp::Biomes) {
        monitor.warn(
            "the biomes are worked out for each pixel of a picture, so the export has the terrain ramp",
        );
        ramp = ColorRamp::named(Ramp::Terrain);
    }
    let Materials { list, colors, normals, orms, .. } = &**mesh.materials;
    let mut materials = Materials::new(list.clone(), [colors, normals, orms].map(Vec::clone));
    if bakes_map {
        let overlay = colors.first().filter(|_| *has_overlay);
        materials.colors = vec![baked(&mesh, &ramp, overlay, monitor)];
        materials.list.iter_mut().for_each(|material| material.color_layer = Some(0));
    }
    if has_layer_colors && format.holds_maps() && !materials.colors.is_empty() {
        monitor.warn("a layer's --color can only tint the colour map in this format");
    }
    // A material's colour multiplies the map or the vertex colours. So where those hold it, it becomes white.
    let is_tinted = mesh.surface.mesh().colors.is_empty() || has_material_colors(&mesh.materials);
    let mut grounds = Vec::new();
    for (material, is_shown) in materials.list.iter_mut().zip(is_shown) {
        let has_map = format.holds_maps() && material.color_layer.is_some();
        let own = if has_map || !is_tinted { [1.0; 3] } else { material.color.unwrap_or(PLAIN) };
        grounds.push((has_map || !is_shown).then_some(own.into()));
        if is_shown || (paints_vertices && !has_map) {
            material.color = Some([1.0; 3]);
        }
    }
    mesh.paint = paints_vertices.then_some(VertexPaint { ramp, grounds });
    if mesh.solid.is_some() {
        mesh.wall_material = materials.list.len();
        materials.list.push(Material { name: "base".into(), color: Some(WALL_COLOR), ..Material::default() });
    }
    ExportDescription { materials: Arc::new(materials).into(), ..mesh }
}

/// The height map, if it is the only source of relief and its texels alone decide the colour. On a model they do not,
/// because kept faces and seams alter the height.
fn only_map(mesh: &ExportDescription) -> Option<&MapSource> {
    mesh.surface.displacement.sole_map().filter(|_| mesh.surface.base.traits().has_map_scale)
}

/// Bakes the ramp into a colour map that is aligned with the height map, and composites a premultiplied overlay over
/// it.
fn baked(
    mesh: &ExportDescription,
    ramp: &ColorRamp,
    overlay: Option<&Raster<[u8; 4]>>,
    monitor: &Monitor,
) -> Raster<[u8; 4]> {
    let displacement = &mesh.surface.displacement;
    let heights = only_map(mesh);
    if heights.is_none() && ramp.name != Some(Ramp::Off) && !displacement.is_zero() {
        monitor.warn(
            "the ramp under the colour map does not follow a map, so the export has its middle colour there",
        );
    }
    let [low, high] = displacement.usual_heights();
    let height_at = |uv: DVec2| {
        heights.map_or(low.midpoint(high), |source| {
            source.gain * source.map.sample(0, uv, 0.0, mesh.surface.mapping.repeat) + source.bias
        })
    };
    let ramp_size = heights.map_or([1; 2], |source| {
        let size = source.map.size();
        let longer = size[0].max(size[1]);
        size.map(|side| (side * longer.clamp(BAKED_SIDE[0], BAKED_SIDE[1]) / longer).max(1))
    });
    let size = [0, 1].map(|axis| ramp_size[axis].max(overlay.map_or(1, |overlay| overlay.size()[axis])));
    let palette = Palette::new(ramp, displacement);
    let overlay = overlay.map(|overlay| overlay.resized(size));
    Raster::from_fn(size[0], size[1], |x, y| {
        let uv = (dvec2(x as f64, y as f64) + 0.5) / dvec2(size[0] as f64, size[1] as f64);
        let [red, green, blue, cover] = overlay.as_ref().map_or([0; 4], |overlay| overlay.at(x, y));
        let uncovered = 1.0 - f32::from(cover) / 255.0;
        let color =
            Vec3::from(linear_from_bytes([red, green, blue])) + uncovered * palette.color(height_at(uv));
        let [red, green, blue] = bytes_from_linear(color.into());
        [red, green, blue, u8::MAX]
    })
}
