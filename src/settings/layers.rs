//! The layers of relief. The first layer's settings are ordinary ones, and each further layer has them again, under names
//! such as `layer2.amount`.

use std::borrow::Cow;
use std::sync::LazyLock;

use super::commands::EVERY_COMMAND;
use super::usage::used_by;
use super::value::Value;
use super::{Assignments, Declaration, Displace, Key, Kind, Settings};
use crate::{Error, Result};

/// Every layer is a copy of its source's code in each shader, so more would compile and run slowly.
pub(crate) const MAX_LAYERS: usize = 8;

/// The settings that each layer has for itself, in the order of the table.
pub(crate) const LAYER_KEYS: [Key; 34] = [
    Key::height,
    Key::maps,
    Key::formula,
    Key::height_channel,
    Key::interpolation,
    Key::displace,
    Key::amount,
    Key::midlevel,
    Key::tile,
    Key::mapping,
    Key::invert,
    Key::stretch,
    Key::blur,
    Key::blend,
    Key::mask,
    Key::mask_map,
    Key::color,
    Key::visible,
    Key::mapping_axis,
    Key::tile_size,
    Key::map_rotation,
    Key::map_offset,
    Key::repeat,
    Key::flip_v,
    Key::keep,
    Key::keep_at,
    Key::only,
    Key::only_at,
    Key::noise,
    Key::warp,
    Key::noise_frequency,
    Key::noise_octaves,
    Key::seed,
    Key::drift,
];

/// The settings of a source that only the first layer can have.
pub(crate) const FIRST_LAYER_ONLY: [Key; 5] =
    [Key::vector_map, Key::height_tiles, Key::crop, Key::exaggeration, Key::cell_size];

/// What a further layer starts from, and what one that does not exist is read as.
static NEW_LAYER: LazyLock<Settings> = LazyLock::new(Settings::default);

/// The number of layers. It has no flag, but lets a key of a timeline or a step of the undo history add and remove them.
pub(super) static LAYER_COUNT: Declaration = Declaration {
    key: Key::LayerCount,
    field: "layers",
    group: "Layers",
    doc_lines: &["The number of layers."],
    kind: Kind::Integer,
    range: Some(1.0..=MAX_LAYERS as f64),
    usage: used_by(EVERY_COMMAND).pins_camera(),
    text: &|settings| Some(settings.layer_count().to_string()),
    is_equal: &|a, b| a.layer_count() == b.layer_count(),
    copy: &|to, from| to.further_layers.resize(from.further_layers.len(), NEW_LAYER.clone()),
    numbers: &|settings| vec![settings.layer_count() as f64],
    parse_into: &|settings, text| match u32::parse(text)? as usize {
        count @ 1..=MAX_LAYERS => {
            settings.further_layers.resize(count - 1, NEW_LAYER.clone());
            Ok(())
        }
        count => Err(format!("a surface has 1 to {MAX_LAYERS} layers, not {count}")),
    },
};

/// The declarations of the further layers' settings, from the second layer up. Each passes on to the table's own.
static OF_FURTHER_LAYERS: LazyLock<Vec<[Declaration; LAYER_KEYS.len()]>> = LazyLock::new(|| {
    let of_layer = |layer: usize, own: &'static Declaration| Declaration {
        key: own.key.of_layer(layer),
        field: format!("layer{}.{}", layer + 1, own.field).leak(),
        text: Box::leak(Box::new(move |settings: &Settings| (own.text)(settings.layer(layer)))),
        is_equal: Box::leak(Box::new(move |a: &Settings, b: &Settings| {
            (own.is_equal)(a.layer(layer), b.layer(layer))
        })),
        copy: Box::leak(Box::new(move |to: &mut Settings, from: &Settings| {
            if let Some(to) = to.further_layers.get_mut(layer - 1) {
                (own.copy)(to, from.layer(layer));
            }
        })),
        numbers: Box::leak(Box::new(move |settings: &Settings| (own.numbers)(settings.layer(layer)))),
        parse_into: Box::leak(Box::new(move |settings: &mut Settings, text: &str| {
            (own.parse_into)(settings.layer_mut(layer), text)
        })),
        range: own.range.clone(),
        ..*own
    };
    (1..MAX_LAYERS).map(|layer| LAYER_KEYS.map(|key| of_layer(layer, key.declaration()))).collect()
});

pub(super) fn declaration(layer: usize, key: Key) -> &'static Declaration {
    &OF_FURTHER_LAYERS[layer - 1][LAYER_KEYS.binary_search(&key).expect("it is a setting of a layer")]
}

impl Key {
    /// The same setting in the layer with this index. A setting that is no layer's stays as it is.
    pub fn of_layer(self, layer: usize) -> Self {
        match self.plain() {
            plain if layer > 0 && LAYER_KEYS.contains(&plain) => {
                Self::OfLayer(layer, &plain.declaration().key)
            }
            plain => plain,
        }
    }

    /// The row of the table that it has or shares.
    pub fn plain(self) -> Self {
        if let Self::OfLayer(_, plain) = self { *plain } else { self }
    }

    /// The index of the layer that it belongs to, if it belongs to one.
    pub fn layer(self) -> Option<usize> {
        if let Self::OfLayer(layer, _) = self { Some(layer) } else { LAYER_KEYS.contains(&self).then_some(0) }
    }
}

impl Assignments {
    /// The same values for a stack that already has this many further layers, on top of which theirs go.
    pub fn stacked_on(&self, below: usize) -> Result<Self> {
        let Some(count) = self.0.get(&Key::LayerCount) else { return Ok(self.clone()) };
        let count = below + count.parse::<usize>().unwrap_or(usize::MAX - below);
        Settings::default().assign(Key::LayerCount, &count.to_string())?;
        let lifted =
            |key: Key| if let Key::OfLayer(layer, _) = key { key.of_layer(layer + below) } else { key };
        let values = self.0.iter().map(|(&key, text)| (lifted(key), text.clone()));
        Ok(Self(values.chain([(Key::LayerCount, count.to_string())]).collect()))
    }
}

impl Settings {
    pub(crate) fn layer_count(&self) -> usize {
        1 + self.further_layers.len()
    }

    /// The settings that hold a layer's own values. Only their [`LAYER_KEYS`] mean anything.
    pub(crate) fn layer(&self, index: usize) -> &Self {
        index.checked_sub(1).map_or(self, |further| self.further_layers.get(further).unwrap_or(&NEW_LAYER))
    }

    /// Like [`Self::layer`], but it adds the layer if there is none yet.
    pub(crate) fn layer_mut(&mut self, index: usize) -> &mut Self {
        let Some(further) = index.checked_sub(1) else { return self };
        self.further_layers.resize(self.further_layers.len().max(index), NEW_LAYER.clone());
        &mut self.further_layers[further]
    }

    pub(crate) fn layers(&self) -> impl Iterator<Item = &Self> + Clone {
        std::iter::once(self).chain(&self.further_layers)
    }

    /// The whole settings with one layer in the place of the first, so that code for one layer serves them all.
    pub(crate) fn as_layer(&self, index: usize) -> Cow<'_, Self> {
        if index == 0 {
            return Cow::Borrowed(self);
        }
        let mut settings = self.clone();
        settings.further_layers.clear();
        for key in LAYER_KEYS.into_iter().chain(FIRST_LAYER_ONLY) {
            (key.declaration().copy)(&mut settings, self.layer(index));
        }
        Cow::Owned(settings)
    }

    /// Whether this layer moves the surface.
    pub(crate) fn has_relief(&self) -> bool {
        self.visible && self.displace != Displace::None
    }

    /// Whether this layer's relief comes from a map. A formula takes a map's place.
    pub(crate) fn uses_map(&self) -> bool {
        self.visible && self.displace.has_texture() && self.formula.is_none()
    }

    /// The declarations of the count of layers, and of the further layers among the lowest `count`.
    pub(super) fn declarations_of_layers(count: usize) -> impl Iterator<Item = &'static Declaration> {
        std::iter::once(&LAYER_COUNT).chain((1..count).flat_map(|layer| &OF_FURTHER_LAYERS[layer - 1]))
    }

    /// Refuses a comparison or an animation of a layer that is not there.
    pub(super) fn check_named_layers(&self) -> Result<()> {
        let compared = self.comparisons().map(|comparison| comparison.setting);
        let mut named = compared.chain(self.animations().iter().map(|animation| animation.setting));
        named.try_for_each(|key| self.check_has_layer(key))
    }

    pub(super) fn check_has_layer(&self, key: Key) -> Result<()> {
        match key.layer().filter(|&layer| layer >= self.layer_count()) {
            Some(layer) => Err(Error::setting(
                key,
                format!(
                    "there is no layer {}; add one with --layer, or with [[layer]] in a scene file",
                    layer + 1
                ),
            )),
            None => Ok(()),
        }
    }

    /// Keeps only the layers with these indices, in this order. Comparisons and timelines follow their layers.
    #[cfg(feature = "window")]
    pub(crate) fn rearrange_layers(&mut self, order: &[usize]) -> Result<()> {
        let special = FIRST_LAYER_ONLY.into_iter().find(|&key| self.text(key).is_some());
        if let Some(key) = special.filter(|_| order[1..].contains(&0)) {
            return Err(Error::setting(
                key,
                "only the first layer can have it, so that layer must stay first",
            ));
        }
        let earlier = self.clone();
        let layer = |&index: &usize| NEW_LAYER.with_values_of(earlier.layer(index), &LAYER_KEYS);
        *self = self.with_values_of(earlier.layer(order[0]), &[&LAYER_KEYS[..], &FIRST_LAYER_ONLY].concat());
        self.further_layers = order[1..].iter().map(layer).collect();

        let moved = |key: Key| match key.layer() {
            Some(layer) => Some(key.of_layer(order.iter().position(|&index| index == layer)?)),
            None => Some(key),
        };
        for comparison in [&mut self.compare, &mut self.compare_rows] {
            *comparison = comparison
                .take()
                .and_then(|old| Some(super::Comparison { setting: moved(old.setting)?, ..old }));
        }
        if let Some(animations) = &mut self.animate {
            animations.0.retain_mut(|animation| {
                moved(animation.setting).map(|key| animation.setting = key).is_some()
            });
        }
        self.animate.take_if(|animations| animations.0.is_empty());
        let mut keys = self.keys.to_vec();
        for key in &mut keys {
            let values = std::mem::take(&mut key.values.0).into_iter();
            key.values.0.extend(values.filter_map(|(setting, text)| Some((moved(setting)?, text))));
        }
        keys.retain(|key| !key.values.0.is_empty());
        self.keys = keys.into();
        Ok(())
    }
}
