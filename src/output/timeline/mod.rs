//! A timeline: the settings as a function of time.
//!
//! `--animate` and a scene file's keys both become a list of [`KeyState`]s. Each setting that any of them names gets a
//! [`Track`], and a [`Moment`] reads every track at one time. Nothing depends on earlier frames, so any part of a video
//! can be drawn by itself.

mod automatic;
#[cfg(test)]
mod tests;
mod track;

use std::collections::BTreeMap;

use glam::DVec3;

use crate::monitor::Monitor;
use crate::resolve::Medium;
use crate::settings::{Key, KeyState};
use crate::{Result, Scene, Settings};
use track::{Reading, Track, swing};

/// What a timeline shows at one time.
#[derive(Clone, PartialEq)]
pub(crate) struct Moment {
    pub settings: Settings,
    /// The seconds for which spin, drift and camera paths have run.
    pub clock: f64,
    /// The cross-fades that are under way, oldest first. Each has the settings that it leaves, and how far it has come,
    /// from 0 to 1.
    pub fades: Vec<(Settings, f64)>,
}

pub(crate) struct Timeline {
    states: Vec<KeyState>,
    tracks: BTreeMap<Key, Track>,
    /// The scene of every compared value at every key. Holding them all means that no frame waits for a file.
    pub scenes: Vec<Scene>,
}

impl Timeline {
    /// Settings without animations or keys give a timeline on which only the clock runs. `at_hand` are scenes whose
    /// files need not be read again, and `size` is that of the picture that the default camera must fit.
    pub fn new(
        scene: &Scene,
        at_hand: &[Scene],
        settings: &Settings,
        medium: Medium,
        size: [u32; 2],
    ) -> Result<Self> {
        // Whoever loaded the scenes has had their warnings.
        let scenes = scene.compared_among(at_hand, settings, &Monitor::default())?;
        let mut states = settings.key_states()?;
        let scene_of =
            |settings: &Settings| scene.nearest(&scenes, settings).update(settings, &Monitor::default());
        if settings.has_timeline() {
            automatic::choose_cameras(&mut states, scene, &scenes, medium, size)?;
        }
        let tracks =
            track::tracks(&states, |settings| automatic::numbers(&scene_of(settings)?, settings, size))?;
        automatic::keep_steady(&mut states, &tracks, scene_of)?;
        Ok(Self { states, tracks, scenes })
    }

    pub fn at(&self, time: f64) -> Moment {
        let passed = self.states.partition_point(|state| state.at <= time);
        let progress = |index: usize| (time - self.states[index].at) / self.states[index].fade;
        let fading: Vec<usize> = (0..passed).filter(|&index| progress(index) < 1.0).collect();
        let fade = |first: usize| (self.settings_at(time, &fading[first..]), progress(fading[first]));
        let mut moment = Moment {
            settings: self.settings_at(time, &[]),
            clock: time,
            fades: (0..fading.len()).map(fade).collect(),
        };
        if self.tracks.contains_key(&Key::time) {
            moment.clock = moment.settings.time;
        }
        moment
    }

    /// The settings at a time, as if the keys with these indices had not switched anything yet.
    fn settings_at(&self, time: f64, held_back: &[usize]) -> Settings {
        let mut settings = self.states[0].settings.clone();
        for (&key, track) in &self.tracks {
            match track.read(time, held_back) {
                Reading::Held(state) => (key.declaration().copy)(&mut settings, &self.states[state].settings),
                Reading::Gliding { ends, share, .. } => {
                    settings.set_numbers(key, &track::between(ends, share))
                }
            }
        }
        self.swing_directions(&mut settings, time);
        if self.tracks.get(&Key::level).is_some_and(Track::glides) {
            settings.use_fractional_spacing();
        }
        // A speed that changes must add up over time, or the object would jump. A take sets its own clock instead.
        let drifts = (0..settings.layer_count()).map(|layer| Key::drift.of_layer(layer));
        for key in drifts.chain([Key::spin]).filter(|_| !self.tracks.contains_key(&Key::time)) {
            if let Some(track) = self.tracks.get(&key).filter(|_| time > 0.0) {
                settings.set_numbers(key, &[track.mean_until(time, key, &self.states)]);
            }
        }
        settings
    }

    /// The eye and the light go round their centres, since a straight line could lead through them.
    fn swing_directions(&self, settings: &mut Settings, time: f64) {
        let glide = |key: Key| match self.tracks.get(&key)?.read(time, &[]) {
            Reading::Gliding { ends, share, span } => Some((ends.map(DVec3::from_slice), share, span)),
            Reading::Held(_) => None,
        };
        if let Some(([from, to], share, _)) = glide(Key::light) {
            settings.light = Some(swing(from, to, share).into());
        }
        if let Some(([from, to], share, [start, end])) = glide(Key::eye)
            && let Some(target) = settings.target.map(DVec3::from)
        {
            let target_at = |time: f64| {
                let track = self.tracks.get(&Key::target);
                track
                    .and_then(|track| track.numbers_at(time, Key::target, &self.states))
                    .map_or(target, |numbers| DVec3::from_slice(&numbers))
            };
            // A target that is cut at the glide's end must not count yet.
            settings.eye = Some(
                (target + swing(from - target_at(start), to - target_at(end.next_down()), share)).into(),
            );
        }
    }
}

/// The scene and the plain settings at `--time`, for a command that uses one moment and shows no cross-fade.
pub(crate) fn still_moment(
    scene: &Scene,
    at_hand: &[Scene],
    settings: &Settings,
    monitor: &Monitor,
) -> Result<(Scene, Settings)> {
    if !settings.has_timeline() {
        return Ok((scene.update(settings, monitor)?, settings.clone()));
    }
    let timeline = Timeline::new(scene, at_hand, settings, Medium::Still, settings.resolution)?;
    let Moment { settings, clock, .. } = timeline.at(settings.time);
    let settings = Settings { time: clock, animate: None, keys: Default::default(), ..settings };
    Ok((scene.nearest(&timeline.scenes, &settings).update(&settings, monitor)?, settings))
}
