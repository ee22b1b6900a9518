//! Draws a moment of a timeline, with its cross-fades. Stills, videos and the window all draw through here.

use super::compose::{Composed, Composer};
use super::layout::Arrangement;
use super::timeline::Moment;
use crate::gpu::Gpu;
use crate::render::FadePass;
use crate::resolve::Medium;
use crate::resolve::Shot;
use crate::{Renderer, Result, Scene, Settings};

/// How the panels of a moment are arranged.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Staging {
    /// By `--layout`, or else as suits the medium. The number is the share of the video that has passed.
    Layout(Medium, f64),
    /// Only the panel with this index is shown, without the labels that the program writes.
    Panel(usize),
}

impl Staging {
    /// For a moment whose place in its loop follows from its clock.
    pub fn by_clock(medium: Medium, moment: &Moment) -> Self {
        Self::Layout(medium, moment.clock / moment.settings.seconds)
    }

    fn apply(self, settings: &Settings) -> (Settings, Arrangement) {
        match self {
            Self::Layout(medium, progress) => {
                (settings.clone(), Arrangement::new(settings, medium, progress))
            }
            Self::Panel(index) => (
                Settings { ui: settings.ui && settings.compare.is_none(), ..settings.clone() },
                Arrangement::Only(index),
            ),
        }
    }
}

pub(crate) struct MomentPainter {
    gpu: Gpu,
    composer: Composer,
    /// Created on first use, since that compiles a shader.
    fade: Option<FadePass>,
}

impl MomentPainter {
    /// `at_hand` are scenes in which the files of the compared values and of the keys are already loaded.
    pub fn new(gpu: &Gpu, at_hand: &[Scene]) -> Self {
        let mut painter = Self { gpu: gpu.clone(), composer: Composer::new(gpu), fade: None };
        painter.start_from(at_hand);
        painter
    }

    pub fn start_from(&mut self, at_hand: &[Scene]) {
        self.composer.start_from(at_hand);
    }

    /// Starts compiling the programs that a moment needs, and returns whether each is ready.
    pub fn prepare(
        &mut self,
        renderer: &mut Renderer,
        scene: &Scene,
        moment: &Moment,
        shot: &Shot,
        staging: Staging,
    ) -> Result<Vec<bool>> {
        let (settings, arrangement) = staging.apply(&moment.settings);
        self.composer.prepare(renderer, scene, &settings, shot, arrangement)
    }

    /// The shot's time must be the moment's clock. A linear picture holds values, so it shows no cross-fade.
    pub fn draw<'a>(
        &'a mut self,
        renderer: &'a mut Renderer,
        scene: &Scene,
        moment: &Moment,
        shot: &Shot,
        staging: Staging,
    ) -> Result<Composed<'a>> {
        let fading = (!moment.fades.is_empty()).then(|| with_one_caption(moment));
        let moment = fading.as_ref().unwrap_or(moment);
        let (settings, arrangement) = staging.apply(&moment.settings);
        if moment.fades.is_empty() || shot.linear {
            return self.composer.draw(renderer, scene, &settings, shot, arrangement);
        }
        let fade = self.fade.take().map_or_else(|| FadePass::new(&self.gpu), Ok)?;
        let fade = self.fade.insert(fade);
        // Each picture is blended in by the progress of the fade that leads to it.
        let mut progress = None;
        for (earlier, own_progress) in &moment.fades {
            let (earlier, arrangement) = staging.apply(earlier);
            let picture = self.composer.draw(renderer, scene, &earlier, shot, arrangement)?.picture;
            match progress.replace(*own_progress) {
                None => fade.start(picture)?,
                Some(share) => _ = fade.add(picture, share)?,
            }
        }
        let composed = self.composer.draw(renderer, scene, &settings, shot, arrangement)?;
        Ok(Composed { picture: fade.add(composed.picture, progress.unwrap_or(1.0))?, ..composed })
    }
}

/// Two captions that fade into each other cannot be read, so one replaces the other halfway through the fade.
fn with_one_caption(moment: &Moment) -> Moment {
    let still_leading = moment.fades.iter().find(|(_, progress)| *progress < 0.5);
    let leading = still_leading.map_or(&moment.settings, |(earlier, _)| earlier);
    let mut moment = moment.clone();
    let pictures = moment.fades.iter_mut().map(|(earlier, _)| earlier).chain([&mut moment.settings]);
    for settings in pictures.filter(|settings| settings.caption.is_some() && leading.caption.is_some()) {
        settings.caption.clone_from(&leading.caption);
    }
    moment
}
