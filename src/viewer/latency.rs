//! How promptly the window answers each key, which `--json` reports.

use std::collections::BTreeMap;
use std::time::Instant;

use serde_json::{Value, json};

/// The worst over all presses of a key.
#[derive(Default)]
struct Worst {
    /// For a frame that was due, from the press until the next one.
    wait_ms: f64,
    /// Up to the first that shows the key's effect.
    frames: u32,
    effect_ms: f64,
}

#[derive(Default)]
pub(super) struct Latency {
    keys: BTreeMap<String, Worst>,
    last_key: Option<String>,
    /// When it was pressed, and the frames since, until one shows its effect.
    unanswered: Option<(Instant, u32)>,
    frame_due: Option<Instant>,
}

fn milliseconds_since(time: Instant) -> f64 {
    1e3 * time.elapsed().as_secs_f64()
}

impl Latency {
    pub fn note_key(&mut self, label: String) {
        let now = Instant::now();
        (self.last_key, self.unanswered) = (Some(label), Some((now, 0)));
        self.frame_due = Some(self.frame_due.map_or(now, |due| due.min(now)));
    }

    /// `is_current` says that nothing is left to load or to compile.
    pub fn note_frame(&mut self, is_current: bool, next_due: Option<Instant>) {
        let due = std::mem::replace(&mut self.frame_due, next_due);
        let Some(key) = &self.last_key else { return };
        let worst = self.keys.entry(key.clone()).or_default();
        worst.wait_ms = worst.wait_ms.max(due.map_or(0.0, milliseconds_since));
        if let Some((pressed, frames)) = self.unanswered.take() {
            (worst.frames, worst.effect_ms) =
                (worst.frames.max(frames + 1), worst.effect_ms.max(milliseconds_since(pressed)));
            self.unanswered = (!is_current).then_some((pressed, frames + 1));
        }
    }

    pub fn report(&self) -> Value {
        let figures = |(key, worst): (&String, &Worst)| {
            (
                key.clone(),
                json!({ "longest_wait_ms": worst.wait_ms, "frames_to_effect": worst.frames, "effect_ms": worst.effect_ms }),
            )
        };
        Value::Object(self.keys.iter().map(figures).collect())
    }
}
