//! The stack of layers: each one's sources, masks and colour.

use std::sync::Arc;

use glam::{DMat3, DVec3, Vec3};

use super::mapping;
use super::{amount, noise_frequency, size_factor};
use crate::asset::color::linear_from_bytes;
use crate::detect::vector_axes::VectorAxes;
use crate::formats::model::upright;
use crate::formula::Input;
use crate::settings::{Color, Lod, NoiseKind, VectorOrder};
use crate::surface::source::formula::{FormulaContext, SurveyedFormula};
use crate::surface::source::noise::{MAX_OCTAVES, Warp};
use crate::surface::source::{FormulaSource, KeptMask, MapSource, MapTexels, Noise, Source, VectorSource};
use crate::surface::{BaseSurface, Displacement, Layer, TextureMapping};
use crate::{Scene, Settings};

/// The default number of octaves under `--lod fixed`, which has no footprint to end their sum.
const FIXED_LEVEL_OCTAVES: usize = 6;
/// Cellular noise is slow, and more octaves would only hide its cells.
const CELLULAR_OCTAVES: usize = 1;
/// A formula may move a point by at most this many of the base's radii. Past a pole it would otherwise have no end.
const FORMULA_REACH: f64 = 4.0;

pub(super) fn displacement(scene: &Scene, settings: &Settings, time: f64) -> Displacement {
    let mut layers = Vec::new();
    for (scene, settings) in scene.layers_with_relief(settings) {
        layers.push(LayerMaker::new(scene, &settings, time, &layers).layer());
    }
    stacked(layers, settings.midlevel)
}

fn stacked(layers: Vec<Layer>, midlevel_without_layers: f64) -> Displacement {
    let midlevel = layers.first().map_or(midlevel_without_layers, |first| first.midlevel);
    Displacement::new(layers, midlevel)
}

/// Whether the relief changes with time.
pub(crate) fn relief_moves(scene: &Scene, settings: &Settings) -> bool {
    let drifts = |layer: &Settings| layer.visible && layer.displace.has_noise() && layer.drift != 0.0;
    settings.layers().any(drifts)
        || scene.formulas(settings).any(|formula| formula.tape.reads(&[Input::Time]))
}

/// Makes one layer from its own scene and settings.
struct LayerMaker<'a> {
    scene: &'a Scene,
    settings: &'a Settings,
    time: f64,
    under: &'a [Layer],
    mapping: TextureMapping,
    /// In the base's units.
    amount: f64,
}

impl<'a> LayerMaker<'a> {
    fn new(scene: &'a Scene, settings: &'a Settings, time: f64, under: &'a [Layer]) -> Self {
        let amount = amount(scene, settings) / size_factor(scene, settings);
        Self { scene, settings, time, under, mapping: mapping::of_layer(scene, settings), amount }
    }

    fn layer(&self) -> Layer {
        let &Self { scene, settings, amount, .. } = self;
        let assets = scene.layer_assets();
        let texture = settings.displace.has_texture().then(|| match assets.formula() {
            Some(formula) => {
                let reach = (FORMULA_REACH * scene.base.mesh().bounds.radius / amount.abs()).min(1e9);
                self.formula(
                    formula,
                    settings.midlevel,
                    [settings.midlevel - reach, settings.midlevel + reach],
                )
            }
            None => self.map(),
        });
        let mut sources = texture.into_iter().chain(settings.displace.has_noise().then(|| self.noise()));
        // Such as a route that lies outside the crop. Its top would be everywhere.
        let [low, high] = scene.height_map.range;
        let is_blank = settings.uses_map()
            && !settings.displace.has_noise()
            && low == high
            && f64::from(high) <= settings.midlevel;
        let mut layer = Layer {
            blend: settings.blend,
            color: settings
                .color
                .filter(|_| !is_blank)
                .map(|Color(bytes)| Vec3::from(linear_from_bytes(bytes)).into()),
            ..Layer::new(
                sources.next().expect("the layer has relief"),
                self.mapping,
                amount,
                settings.midlevel,
            )
        };
        layer.second = sources.next();

        let reach = layer.extents().usual.map(|height| (amount * (height - settings.midlevel)).abs());
        let kept = KeptMask::of_layer(&scene.base.clone().into(), self.under.len(), reach[0].max(reach[1]));
        layer.masks.extend(kept.map(Source::from));
        layer.masks.extend(assets.mask().map(|formula| self.formula(formula, 0.0, [0.0, 1.0])));
        layer.masks.extend(assets.mask_heights().map(|heights| {
            let texels = MapTexels { map: heights.clone().into(), gain: 1.0, bias: 0.0, materials: None };
            Source::from(MapSource::new(texels, self.mapping, scene.base.clone().into(), amount, 0.0))
        }));
        layer
    }

    fn formula(&self, formula: &Arc<SurveyedFormula>, midlevel: f64, allowed: [f64; 2]) -> Source {
        let &Self { scene, settings, .. } = self;
        let under = stacked(self.under.to_vec(), 0.0);
        let parameters = formula.formula.parameters.iter();
        let context = FormulaContext {
            base: scene.base.clone().into(),
            mapping: self.mapping,
            file_axes: upright(scene.file_up(settings)).transpose(),
            length_unit: size_factor(scene, settings),
            parameters: parameters
                .map(|own| settings.parameters.get(&*own.name).copied().unwrap_or(own.default))
                .collect(),
            time: self.time,
            midlevel,
            under: [under.usual_offsets(), under.offset_bounds()],
        };
        FormulaSource::new(formula.clone().into(), context, allowed).into()
    }

    fn map(&self) -> Source {
        let &Self { scene, settings, amount, .. } = self;
        let texels = MapSource::new(
            map_texels(scene, settings),
            self.mapping,
            scene.base.clone().into(),
            amount,
            settings.midlevel,
        );
        match scene.has_vectors() {
            true => {
                let space = scene.vector_axes(settings).space();
                VectorSource { texels, space, basis: vector_basis(scene, settings) }.into()
            }
            false => texels.into(),
        }
    }

    fn noise(&self) -> Source {
        let &Self { scene, settings, .. } = self;
        let enough = match settings.noise {
            NoiseKind::Cellular => CELLULAR_OCTAVES,
            _ if settings.lod == Lod::Fixed => FIXED_LEVEL_OCTAVES,
            _ => MAX_OCTAVES,
        };
        let octaves = settings.noise_octaves.map_or(enough, |octaves| octaves as usize);
        let frequency = noise_frequency(scene, settings) * size_factor(scene, settings);
        let mut noise =
            Noise::new(settings.noise, frequency, octaves, settings.seed, settings.drift * self.time);
        noise.warp = Warp::new(settings.warp, frequency, settings.seed);
        noise.into()
    }
}

/// The scene's map, stretched to 0..1 and inverted as the settings say. Vectors are always used as they are stored.
fn map_texels(scene: &Scene, settings: &Settings) -> MapTexels {
    let map = scene.height_map.clone().into();
    // Only the first layer's map goes by the model's materials.
    let materials = (!scene.is_further_layer()).then(|| scene.materials.clone().into());
    let mut texels = MapTexels { map, gain: 1.0, bias: 0.0, materials };
    if scene.has_vectors() {
        return texels;
    }
    let [low, high] = scene.height_map.range.map(f64::from);
    if scene.sources.is_stretched(settings) && high > low {
        texels.gain = 1.0 / (high - low);
        texels.bias = -low / (high - low);
    }
    if settings.invert {
        texels.gain = -texels.gain;
        texels.bias = 1.0 - texels.bias;
    }
    texels
}

/// Turns a vector map's texels into tangent space or model space. Tangent-space vectors turn with the map.
fn vector_basis(scene: &Scene, settings: &Settings) -> DMat3 {
    let turn = DMat3::from_rotation_z(settings.map_rotation.to_radians());
    match scene.vector_axes(settings) {
        VectorAxes::Object(up) => upright(up),
        VectorAxes::Tangent(VectorOrder::Tbn) => turn,
        VectorAxes::Tangent(_) => turn * DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::Y),
    }
}
