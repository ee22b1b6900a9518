//! The keys of a timeline, and the settings that hold at each. `output/timeline/` finds those in between.

use std::ops::Deref;
use std::sync::Arc;

use super::{Assignments, Ease, Key, Settings};
use crate::{Error, Result};

pub(crate) const MAX_KEYS: usize = 20_000;

/// The settings that describe a timeline or its video as a whole, and so cannot change within it.
pub(crate) const WHOLE_TIMELINE: [Key; 8] =
    [Key::animate, Key::ease, Key::time, Key::seconds, Key::fps, Key::resolution, Key::quality, Key::gpu];

/// What only a key can set, with the setting that holds it. Spin, drift and camera paths run by the `clock`, and
/// `period` is how long a path or a sequence takes on it. A take uses them to replay a pause.
pub(super) const CLOCK_KEYS: [(&str, Key); 2] = [("clock", Key::time), ("period", Key::seconds)];

/// A key that changes nothing but these needs no other scene, and makes no other setting apply.
const VIEWING: [Key; 4] = [Key::eye, Key::target, Key::time, Key::divider];

/// One `[[key]]` of a scene file.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Keyframe {
    /// In seconds.
    pub at: f64,
    /// How numbers glide toward this key. Without it, the `ease` setting decides.
    pub ease: Option<Ease>,
    /// For how many seconds after `at` the picture cross-fades.
    pub fade: f64,
    pub values: Assignments,
}

/// A timeline's keys. Clones share them, since settings are cloned and compared in every frame.
#[derive(Clone, Debug, Default)]
pub(crate) struct Keyframes(Arc<[Keyframe]>);

impl From<Vec<Keyframe>> for Keyframes {
    fn from(keys: Vec<Keyframe>) -> Self {
        Self(keys.into())
    }
}

impl Deref for Keyframes {
    type Target = [Keyframe];

    fn deref(&self) -> &[Keyframe] {
        &self.0
    }
}

impl PartialEq for Keyframes {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

/// The settings once a key, and all before it, have been applied.
pub(crate) struct KeyState {
    pub at: f64,
    pub ease: Ease,
    pub fade: f64,
    /// The settings that the key names or implies.
    pub named: Vec<Key>,
    /// The settings that change at this key only as a side effect, and so never glide.
    pub switched: Vec<Key>,
    pub settings: Settings,
}

impl KeyState {
    /// Whether the key changes only from where or when the scene is seen.
    pub fn only_moves_the_view(&self) -> bool {
        !self.named.is_empty() && self.named.iter().all(|key| VIEWING.contains(key))
    }
}

impl Settings {
    pub(crate) fn has_timeline(&self) -> bool {
        self.animate.is_some() || !self.keys.is_empty()
    }

    /// The settings that `--animate` or a key changes. One may be listed several times.
    pub(crate) fn animated(&self) -> impl Iterator<Item = Key> {
        let keyed = self.keys.iter().flat_map(|key| key.values.0.keys().copied());
        self.animations().iter().map(|animation| animation.setting).chain(keyed)
    }

    /// Makes these settings keep their present values through the whole timeline. The keys' clock is not affected.
    pub(crate) fn remove_from_keys(&mut self, settings: &[Key]) {
        let mut keys = self.keys.to_vec();
        for key in &mut keys {
            key.values.0.retain(|setting, _| !settings.contains(setting) || WHOLE_TIMELINE.contains(setting));
        }
        keys.retain(|key| !key.values.0.is_empty());
        self.keys = keys.into();
    }

    /// The state at the start, and then the state after each key.
    pub(crate) fn key_states(&self) -> Result<Vec<KeyState>> {
        let mut start = self.clone();
        let mut keys = self.all_keys();
        // Before its first animation, a setting waits at that animation's first value.
        let mut animations = self.animations().to_vec();
        animations.sort_by(|a, b| b.span_in(self.seconds)[0].total_cmp(&a.span_in(self.seconds)[0]));
        for animation in animations {
            start.assign(animation.setting, &animation.values[0])?;
        }
        if self.animated().any(|key| key == Key::time) {
            start.time = 0.0;
        }
        start.validate()?;
        keys.sort_by(|a, b| a.at.total_cmp(&b.at));

        let mut states = vec![KeyState {
            at: 0.0,
            ease: Ease::Cut,
            fade: 0.0,
            named: Vec::new(),
            switched: Vec::new(),
            settings: start,
        }];
        for key in keys {
            let earlier = &states[states.len() - 1].settings;
            let mut settings = earlier.clone();
            let named =
                key.values.apply(&mut settings).and_then(|named| settings.validate_key().map(|()| named));
            let named = named.map_err(|error| Error::setting(format!("the key at {}", key.at), error))?;
            // A value can also clear another setting, as `sun` clears `light`.
            let switched = settings
                .differences(earlier)
                .map(|declared| declared.key)
                .filter(|key| !named.contains(key))
                .collect();
            // Assigning a path marks it as the user's own, but a key's paths are its scene file's.
            settings.origins.clone_from(&self.origins);
            states.push(KeyState {
                at: key.at,
                ease: key.ease.unwrap_or(self.ease),
                fade: key.fade,
                named,
                switched,
                settings,
            });
        }
        Ok(states)
    }

    /// The scene file's keys, and two more for each animation. An animation overrules the file's keys for its setting.
    fn all_keys(&self) -> Vec<Keyframe> {
        let mut keys = self.keys.to_vec();
        for key in &mut keys {
            key.values.0.retain(|setting, _| self.animations().iter().all(|other| other.setting != *setting));
        }
        // All ends come before all starts, so that an animation may start at the moment when another ends.
        for (end, ease) in [(1, None), (0, Some(Ease::Cut))] {
            keys.extend(self.animations().iter().map(|animation| Keyframe {
                at: animation.span_in(self.seconds)[end],
                ease,
                fade: 0.0,
                values: Assignments([(animation.setting, animation.values[end].clone())].into()),
            }));
        }
        keys
    }

    /// Every set of settings that needs a scene of its own: each compared value, at each key of the timeline.
    pub(crate) fn situations(&self) -> Result<Vec<Self>> {
        Ok(self.timed_situations()?.into_iter().map(|(_, settings)| settings).collect())
    }

    /// The same, each with the time of its key.
    pub(crate) fn timed_situations(&self) -> Result<Vec<(f64, Self)>> {
        if !self.has_timeline() {
            return Ok(self.variants()?.into_iter().map(|variant| (0.0, variant)).collect());
        }
        let mut situations = Vec::new();
        for state in self.key_states()?.iter().filter(|state| !state.only_moves_the_view()) {
            situations.extend(state.settings.variants()?.into_iter().map(|variant| (state.at, variant)));
        }
        Ok(situations)
    }

    /// The values that give these settings their present state in a key. What one of them would imply is spelt out
    /// too, if it differs from the present state.
    #[cfg(feature = "window")]
    pub(crate) fn values_of(&self, keys: impl IntoIterator<Item = Key>) -> Assignments {
        let value = |key: Key| (key, key.declaration().flag_text(self));
        let exists = |key: &Key| self.check_has_layer(*key).is_ok();
        let mut values = Assignments(keys.into_iter().filter(exists).map(value).collect());
        let mut implied = self.clone();
        if values.apply(&mut implied).is_ok() {
            values.0.extend(implied.differences(self).map(|declared| declared.key).filter(exists).map(value));
        }
        values
    }
}
