//! Draws every panel of a comparison onto one picture, with its insets and its text.

use std::collections::BTreeMap;

use super::captions::{Captions, CellLettering, Lettering};
use super::difference::{Pixels, difference};
use super::framing::{FrameShape, frame_variants, object_span};
use super::insets::{PlacedInset, place_insets};
use super::labels;
use super::layout::{Arrangement, LayoutCell, Panel, panels};
use super::legend::Legend;
use super::text_metrics::has_labels;
use crate::gpu::{Format, Gpu, Rect, Target};
use crate::monitor::Monitor;
use crate::render::Stats;
use crate::resolve::Shot;
use crate::settings::{Background, Difference, View};
use crate::{Renderer, Result, Scene, Settings, resolve};

pub(super) struct Composer {
    gpu: Gpu,
    /// Scenes whose files need not be read again.
    at_hand: Vec<Scene>,
    /// Each value's scene in the last picture.
    scenes: Vec<Scene>,
    /// Whether each value has been drawn before.
    is_warm: Vec<bool>,
    canvas: Option<Target>,
    /// Created on first use, since that compiles a shader.
    captions: Option<Captions>,
}

pub(crate) struct Composed<'a> {
    pub picture: &'a Target,
    /// The statistics of each value that was drawn, by its index.
    pub stats: BTreeMap<usize, Stats>,
    /// The mean of each difference that is shown, by the index of its value.
    pub differences: BTreeMap<usize, f64>,
}

/// Warns if the surface covers no pixel in some frame. This waits for the GPU to finish those frames.
pub(crate) fn warn_if_empty<'a>(mut stats: impl Iterator<Item = &'a Stats>, monitor: &Monitor) {
    if stats.any(|variant| !variant.counts.covers_a_pixel()) {
        monitor.warn(
            "a picture is empty, since the surface covers no pixel; check --eye, --target and --amount",
        );
    }
}

/// What one picture consists of.
struct Plan {
    /// The settings, without what a linear picture cannot show.
    settings: Settings,
    variants: Vec<Settings>,
    cells: Vec<PlannedCell>,
}

struct PlannedCell {
    layout: LayoutCell,
    panel: Panel,
    insets: Vec<PlacedInset>,
}

impl PlannedCell {
    /// Where a panel's pictures go: its frame as number 0, and then its insets. Each has the part to show too.
    fn place(&self, number: usize) -> (Rect, Rect) {
        match number.checked_sub(1).map(|inset| self.insets[inset].place) {
            None => (self.layout.from, self.layout.to),
            Some(place) => (Rect::whole(place.size), place),
        }
    }
}

impl Plan {
    /// The values that are shown, or whose difference is.
    fn needed_variants(&self) -> impl Iterator<Item = usize> {
        let is_needed = |&variant: &usize| {
            self.cells.iter().any(|cell| cell.panel.variant == variant || cell.panel.against == Some(variant))
        };
        (0..self.variants.len()).filter(is_needed)
    }

    /// The size of each of a panel's pictures: its frame, and then its insets.
    fn sizes(&self) -> Vec<[u32; 2]> {
        let cell = &self.cells[0];
        std::iter::once(cell.layout.frame_size)
            .chain(cell.insets.iter().map(|inset| inset.place.size))
            .collect()
    }

    /// When resolutions are compared, the highest fills its cell pixel for pixel. The others are drawn smaller, at
    /// these sizes, and are magnified to match.
    fn reduced(&self, variant: usize, pixels: [u32; 2]) -> [u32; 2] {
        let highest = self.variants.iter().map(|variant| variant.resolution[1]).max().unwrap_or(1);
        pixels.map(|count| count * self.variants[variant].resolution[1] / highest)
    }

    /// The shot for one of a value's pictures.
    fn shot(&self, whole: &Shot, variant: usize, number: usize) -> Shot {
        let size = |number: usize| self.reduced(variant, self.sizes()[number]).map(|side| side.max(1));
        let inset = number.checked_sub(1).map(|inset| (self.cells[0].insets[inset].inset, size(number)[0]));
        Shot { size: size(0), inset, timed: whole.timed || self.settings.stats, ..whole.clone() }
    }
}

impl Composer {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            at_hand: Vec::new(),
            scenes: Vec::new(),
            is_warm: Vec::new(),
            canvas: None,
            captions: None,
        }
    }

    /// Supplies scenes in which the files of the values and keys are already loaded.
    pub fn start_from(&mut self, scenes: &[Scene]) {
        self.at_hand = scenes.to_vec();
        self.scenes.clear();
    }

    /// Starts compiling the programs that a picture needs, and returns whether each is ready.
    pub fn prepare(
        &mut self,
        renderer: &mut Renderer,
        scene: &Scene,
        settings: &Settings,
        shot: &Shot,
        arrangement: Arrangement,
    ) -> Result<Vec<bool>> {
        let plan = self.plan(scene, settings, shot, arrangement)?;
        let mut programs = Vec::new();
        for variant in plan.needed_variants() {
            programs.extend(renderer.prepare(
                &self.scenes[variant],
                &plan.variants[variant],
                &plan.shot(shot, variant, 0),
            )?);
        }
        Ok(programs)
    }

    /// Draws the picture. Without a comparison, insets or text, that is just the plain frame.
    pub fn draw<'a>(
        &'a mut self,
        renderer: &'a mut Renderer,
        scene: &Scene,
        settings: &Settings,
        shot: &Shot,
        arrangement: Arrangement,
    ) -> Result<Composed<'a>> {
        if self.is_warm.is_empty() {
            // Queue all programs before the first draw, so that the driver compiles them in parallel.
            self.prepare(renderer, scene, settings, shot, arrangement)?;
        }
        let plan = &self.plan(scene, settings, shot, arrangement)?;
        let settings = &plan.settings;
        self.is_warm.resize(plan.variants.len(), false);
        renderer.views.truncate(plan.variants.len() * plan.sizes().len());
        let has_legend = settings.ui && settings.view.has_legend();
        let is_painted =
            settings.caption.is_some() || settings.inset.is_some() || has_legend || has_labels(settings);
        if settings.compare.is_none() && !is_painted {
            let frame = renderer.draw(&self.scenes[0], &plan.variants[0], shot)?;
            return Ok(Composed {
                picture: frame.picture,
                stats: [(0, frame.stats)].into(),
                differences: BTreeMap::new(),
            });
        }
        let format = if shot.linear { Format::Rgba32f } else { Format::Rgba8 };
        let canvas = Target::reuse(&mut self.canvas, &self.gpu, shot.size, &[format])?;
        let is_transparent = shot.has_alpha && settings.background == Background::Transparent;
        canvas.clear_color([0.0, 0.0, 0.0, if shot.linear || is_transparent { 0.0 } else { 1.0 }]);
        for variant in plan.needed_variants().filter(|_| settings.stats && settings.compare.is_some()) {
            if !std::mem::replace(&mut self.is_warm[variant], true) {
                // Draw an untimed frame first, or the time shown would include compiling the shaders.
                renderer.draw_view(
                    variant,
                    &self.scenes[variant],
                    &plan.variants[variant],
                    &plan.shot(shot, variant, 0),
                )?;
            }
        }
        // The frames come before all insets, since in a wipe an inset may lie over another value's band.
        let (stats, differences) = draw_panels(renderer, &self.scenes, plan, shot, 0, canvas)?;
        for inset in 1..plan.sizes().len() {
            draw_panels(renderer, &self.scenes, plan, shot, inset, canvas)?;
        }
        if is_painted {
            let lettering = |cell: &PlannedCell| {
                let Panel { variant, against } = cell.panel;
                let surface = || resolve::surface(&self.scenes[variant], &plan.variants[variant], shot.time);
                let has_legend = settings.ui && against.is_none() && plan.variants[variant].view.has_legend();
                let has_stats =
                    settings.stats && settings.ui && settings.compare.is_some() && against.is_none();
                CellLettering {
                    cell: cell.layout,
                    label: labels::of_panel(settings, cell.panel, differences.get(&variant).copied()),
                    stats: stats.get(&variant).filter(|_| has_stats),
                    legend: has_legend.then(|| match plan.variants[variant].view {
                        View::Steps => Legend::of_steps(),
                        _ => Legend::of_lod(surface().fallback_chain().fades),
                    }),
                    insets: cell.insets.clone(),
                }
            };
            let cells = plan.cells.iter().map(lettering).collect();
            let lettering =
                Lettering { settings, arrangement, cells, has_handles: shot.is_interactive, raised: 0 };
            let captions = self.captions.take().map_or_else(|| Captions::new(&self.gpu), Ok)?;
            self.captions.insert(captions).paint(canvas, &lettering, &renderer.monitor)?;
        }
        Ok(Composed { picture: canvas, stats, differences })
    }

    /// This also brings each value's scene up to date.
    fn plan(
        &mut self,
        scene: &Scene,
        settings: &Settings,
        shot: &Shot,
        arrangement: Arrangement,
    ) -> Result<Plan> {
        let settings = match shot.linear {
            // A linear picture holds only its values.
            true => Settings {
                caption: None,
                labels: None,
                inset: None,
                ui: false,
                difference: Difference::Off,
                ..settings.clone()
            },
            false => settings.clone(),
        };
        let mut variants = settings.variants()?;
        if settings.compare.is_none() && !settings.has_timeline() {
            self.scenes = vec![scene.clone()];
        } else {
            self.scenes.resize(variants.len(), scene.clone());
            for (own, variant) in self.scenes.iter_mut().zip(&variants) {
                *own = own.nearest(&self.at_hand, variant).update(variant, &Monitor::default())?;
            }
        }
        let frame = FrameShape::new(&settings, arrangement, shot.size);
        frame_variants(&self.scenes, &mut variants, &settings, shot.time, frame);
        let object = match arrangement {
            Arrangement::Wipe(_) => object_span(&self.scenes[0], &variants[0], shot.time, frame.size),
            _ => [0.0, 1.0],
        };
        let panels = panels(&settings);
        let layout = arrangement.cells(&settings, shot.size, object);
        let cell = |cell: &LayoutCell| PlannedCell {
            layout: *cell,
            panel: panels[cell.panel],
            insets: place_insets(&settings, cell, &layout, shot.size),
        };
        Ok(Plan { cells: layout.iter().map(cell).collect(), settings, variants })
    }
}

/// Draws one picture of every panel onto the canvas: the frames if `number` is 0, and otherwise that inset. Returns the
/// statistics and the mean differences, by value.
fn draw_panels(
    renderer: &mut Renderer,
    scenes: &[Scene],
    plan: &Plan,
    whole: &Shot,
    number: usize,
    canvas: &Target,
) -> Result<(BTreeMap<usize, Stats>, BTreeMap<usize, f64>)> {
    let gpu = &renderer.gpu().clone();
    let size = plan.sizes()[number];
    let mut stats = BTreeMap::new();
    let mut pixels = BTreeMap::new();
    for variant in plan.needed_variants() {
        let view = number * plan.variants.len() + variant;
        let frame = renderer.draw_view(
            view,
            &scenes[variant],
            &plan.variants[variant],
            &plan.shot(whole, variant, number),
        )?;
        // An inset's frame has a guard band round the part that is wanted.
        let wanted = plan.reduced(variant, size).map(|side| side.max(1));
        let in_frame = |part: Rect| Rect {
            corner: [0, 1].map(|axis| {
                (frame.picture.size()[axis] - wanted[axis]) / 2 + plan.reduced(variant, part.corner)[axis]
            }),
            size: plan.reduced(variant, part.size).map(|side| side.max(1)),
        };
        for cell in plan.cells.iter().filter(|cell| cell.panel == Panel { variant, against: None }) {
            let (from, to) = cell.place(number);
            frame.picture.blit(in_frame(from), Some(canvas), to);
        }
        if plan.cells.iter().any(|cell| cell.panel.against.is_some()) {
            let copy = Target::new(gpu, size, &[Format::Rgba8])?;
            frame.picture.blit(in_frame(Rect::whole(size)), Some(&copy), Rect::whole(size));
            pixels.insert(variant, Pixels { size, rgba: copy.read(0)? });
        }
        stats.insert(variant, frame.stats);
    }
    let mut means = BTreeMap::new();
    for cell in &plan.cells {
        let Panel { variant, against: Some(against) } = cell.panel else { continue };
        let (picture, mean) = difference(plan.settings.difference, &pixels[&variant], &pixels[&against])?;
        let (from, to) = cell.place(number);
        Target::of_pixels(gpu, size, &picture.rgba)?.blit(from, Some(canvas), to);
        means.insert(variant, mean);
    }
    Ok((stats, means))
}
