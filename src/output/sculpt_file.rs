//! The dense model of `--sculpt`, placed round the base that it is compared with.

use std::path::Path;

use glam::{DAffine3, DMat3};

use crate::bake::{Sculpt, SurfaceMesh};
use crate::formats::model::{is_model, upright};
use crate::math::doubled_area;
use crate::monitor::Monitor;
use crate::settings::{Assignments, Up};
use crate::surface::{BaseSurface, Surface};
use crate::{Error, Result, Scene, Settings, resolve};

/// The factors between metres, centimetres, millimetres and inches. One applies if it makes the sizes agree to within the
/// next, which is small enough to tell 25.4 from 39.4.
const UNIT_FACTORS: [f64; 5] = [10.0, 100.0, 1000.0, 25.4, 1000.0 / 25.4];
const SAME_SIZE: f64 = 1.24;
/// Each turn is tried on this many points of the base, whose gaps count up to this share of its size.
const TRIAL_POINTS: usize = 200;
const REACH: f64 = 0.1;
/// The sculpt is turned only if that leaves less than this share of the mean gap, with a margin in shares of the size.
const CLEARLY_BETTER: f64 = 0.6;
const FITS: f64 = 0.002;

pub(crate) struct SculptFile {
    pub scene: Scene,
    pub settings: Settings,
}

impl SculptFile {
    pub fn check_name(path: &Path) -> Result<()> {
        let reason =
            format!("'{}' is not a model; give an OBJ, STL, PLY, 3MF, glTF, GLB or FBX", path.display());
        if is_model(path) { Ok(()) } else { Err(Error::setting("sculpt", reason)) }
    }

    /// `settings` may name maps for it.
    pub fn open(path: &Path, mut settings: Settings, monitor: &Monitor) -> Result<Self> {
        Self::check_name(path)?;
        let scene =
            Scene::empty().open_files(&[path.into()], &mut settings, &Assignments::default(), monitor)?;
        Ok(Self { scene, settings })
    }

    /// The sculpt with the scale of `base`. Programs differ on a file's unit and on which of its axes is up, even among their
    /// own formats. So if the sculpt fits the base much better in another unit or after a quarter turn, it is given that.
    pub fn placed_round(&self, base: &Surface, sample_count: usize, monitor: &Monitor) -> Result<Sculpt> {
        let surface = resolve::surface(&self.scene, &self.settings, 0.0);
        let appearance = resolve::appearance(&surface, &self.scene, &self.settings);
        let ratio = base.base.size().length() / surface.base.size().length();
        let mut factors = UNIT_FACTORS.into_iter().flat_map(|factor| [factor, factor.recip()]);
        let factor = factors.find(|factor| (ratio / factor).ln().abs() < SAME_SIZE.ln());
        if let Some(factor) = factor {
            monitor.warn(format_args!(
                "the sculpt and the base differ in their units, so the sculpt is scaled by {} to fit",
                factor as f32
            ));
        }
        let scale = DMat3::from_diagonal(base.scale * factor.unwrap_or(1.0));
        let placed = |turn: DMat3| {
            Sculpt::new(&surface, &appearance, DAffine3::from_mat3(scale * turn), sample_count, monitor)
        };
        let sculpt = placed(DMat3::IDENTITY)?;
        let base = SurfaceMesh::new(&base.bare(), TRIAL_POINTS, monitor)?;
        let [straight, turns @ ..] = [DMat3::IDENTITY, upright(Up::Z), upright(Up::Z).transpose()]
            .map(|turn| (mean_gap(&base, &sculpt.mesh, scale * turn.transpose() * scale.inverse()), turn));
        let (gap, turn) = if turns[0].0 <= turns[1].0 { turns[0] } else { turns[1] };
        if gap + FITS * base.size() >= CLEARLY_BETTER * straight.0 {
            return Ok(sculpt);
        }
        monitor.warn("the sculpt and the base differ on which axis is up, so the sculpt is turned to fit");
        drop(sculpt);
        placed(turn)
    }
}

/// The mean distance from the base, once it is transformed, to the parts of the sculpt that face the same way.
fn mean_gap(base: &SurfaceMesh, sculpt: &SurfaceMesh, transform: DMat3) -> f64 {
    let reach = REACH * base.size();
    let gaps = base.samples(TRIAL_POINTS).into_iter().map(|sample| {
        let normal = transform * doubled_area(base.corners(sample.triangle));
        let faces_alike = |triangle| doubled_area(sculpt.corners(triangle)).dot(normal) > 0.0;
        sculpt.nearest(transform * base.position(sample), reach, faces_alike).map_or(reach, |(_, gap)| gap)
    });
    gaps.sum::<f64>() / TRIAL_POINTS as f64
}
