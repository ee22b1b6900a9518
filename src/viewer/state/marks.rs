//! Checks the surface as an export for printing would, and places marks on what would spoil the print.

use glam::DVec2;

use super::State;
use crate::export::{self, FlawKind, MeshFormat, MeshSummary};
use crate::mesh::search::RayCaster;
use crate::output::numbers::three_digits;
use crate::surface::Surface;
use crate::viewer::task::Task;
use crate::{Settings, resolve};

pub(in crate::viewer) struct PrintCheck {
    /// The surface that was checked. The marks show only while that is the one in the window.
    surface: Surface,
    summary: MeshSummary,
    /// The base's triangles, to tell which marks lie behind it.
    base: RayCaster,
}

#[derive(Debug)]
pub(in crate::viewer) struct Mark {
    pub kind: FlawKind,
    /// In window pixels.
    pub place: DVec2,
    /// Whether it is on the far side of the model.
    pub is_hidden: bool,
}

impl PrintCheck {
    pub fn verdict(&self) -> String {
        let MeshSummary { flaws, thinnest_wall, .. } = &self.summary;
        let found = if flaws.is_empty() {
            "No thinned wall, fold or crossing"
        } else {
            "Marked what would spoil a print"
        };
        thinnest_wall
            .map_or(found.into(), |wall| format!("{found}. The thinnest wall is {}", three_digits(wall)))
    }
}

impl State {
    pub fn start_print_check(&self) -> Task<PrintCheck> {
        let scene = self.contents.scene.clone();
        let settings = Settings { compare: None, ..self.as_shown() };
        let surface = self.surface();
        Task::start("Checking the print", move |monitor| {
            let description = resolve::mesh_file(&scene, &settings, MeshFormat::Stl, monitor)?;
            let summary = export::check(&description.mesh, monitor)?;
            Ok(PrintCheck { base: RayCaster::of(surface.mesh()), surface, summary })
        })
    }

    /// The marks of the last check that are in front of the eye. The worst of each kind comes first.
    pub fn marks(&self) -> Vec<Mark> {
        let is_current = |check: &&PrintCheck| self.variant_count() == 1 && check.surface == self.surface();
        let Some(PrintCheck { surface, summary, base }) = self.print_check.as_ref().filter(is_current) else {
            return Vec::new();
        };
        let window = self.picture_in_window();
        let [low, high] = surface.displacement.offset_bounds();
        let depth_of_relief = 2.0 * high.abs().max(low.abs());
        let marks = summary.flaws.iter().filter_map(|flaw| {
            let place = window.project(flaw.place)?;
            let (start, ray) = window.ray_through(place)?;
            let heading = ray.normalize();
            let reach = (flaw.place - start).dot(heading) - depth_of_relief;
            let is_hidden = base.through_air(start, heading).is_some_and(|hit| hit.distance < reach);
            Some(Mark { kind: flaw.kind, place, is_hidden })
        });
        marks.collect()
    }
}
