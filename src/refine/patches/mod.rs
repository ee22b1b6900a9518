//! The patches that go to the tessellator, and the level of each of their edges.
//!
//! Whether an edge is split, and its level if it is not, depend on that edge alone, never on the
//! triangle that asks. So two neighbours always agree, however deep each is, with no record of who
//! neighbours whom and none of earlier frames. A triangle with one, two or three split edges
//! becomes two, three or four.

mod cull;
mod detail;
mod even;
mod horizon;
mod metric;
mod pattern;
mod relief;
mod tree;

use glam::{DVec3, Vec3};

use crate::camera::{Lens, Viewpoint};
use crate::math::blend;
use crate::settings::Lod;
use crate::surface::{BaseSurface, Site, Surface};
use crate::{Error, Result};

pub(crate) use detail::{Detail, DetailRule, MAX_ODD_LEVEL, triangle_count};
pub(crate) use pattern::Pattern;
use relief::ReliefEstimator;

/// Shaders hold a patch's index in an `f32`.
pub(crate) const MAX_PATCHES: u64 = 1 << 24;

/// Up to this multiple of the triangle budget we scale the levels down; past it we choose the patches again.
const THINNABLE: u64 = 6;

/// More than a GPU draws in a few seconds.
const MAX_TRIANGLES: u64 = 1 << 30;
/// The budget that a picture gets: so many triangles a pixel, and no fewer than 1080p comes to. More would not
/// bring a descent's error further under a pixel.
const TRIANGLES_PER_PIXEL: f64 = 0.7;
const LEAST_BUDGET: f64 = 1.45e6;
/// Base patches past these add to that budget, or a dense mesh would have none left for its relief.
const FREE_PATCHES: u64 = 50_000;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Patch {
    pub triangle: u32,
    /// On the base surface.
    pub positions: [DVec3; 3],
    pub weights: [[f32; 3]; 3],
    /// Edge `k` lies opposite corner `k`.
    pub levels: [f32; 3],
}

impl Patch {
    /// The site at a place in the patch. Two patches give the same bits along the edge that they share.
    pub fn site(&self, surface: &Surface, place: DVec3) -> Site {
        let weights = blend(self.weights.map(|corner| Vec3::from(corner).into()), place);
        let site = Site::in_triangle(surface.mesh(), self.triangle as usize, weights);
        surface.base.lift(Site { position: blend(self.positions, place), ..site })
    }
}

/// The patches for one view, and the detail that they were chosen with.
pub(crate) struct Patches {
    pub list: Vec<Patch>,
    pub detail: Detail,
    pub triangles: u64,
}

impl Patches {
    /// The patches that a rule asks for from a viewpoint, coarsened evenly if they pass the budget.
    pub fn choose(surface: &Surface, rule: &DetailRule, viewpoint: &Viewpoint) -> Result<Self> {
        let surface = &surface.geometry();
        let detail = Detail::new(surface, rule, viewpoint);
        let base_patches = (surface.mesh().triangles.len() as u64) << (2 * detail.subdivide);
        if base_patches > MAX_PATCHES {
            return Err(Error::Limit(format!(
                "--subdivide {} makes {base_patches} patches and the limit is {MAX_PATCHES}; use a lower one",
                detail.subdivide
            )));
        }
        if rule.lod == Lod::Fixed && base_patches * triangle_count([detail.level; 3], false) > MAX_TRIANGLES {
            return Err(Error::Limit(format!(
                "that is over {MAX_TRIANGLES} triangles; use a lower --level or --subdivide"
            )));
        }
        let relief = &ReliefEstimator::new(surface, rule.lod);
        let within = |budget, detail, cull| Self::within(budget, relief, detail, viewpoint, cull);
        if let Some(budget) = rule.max_triangles {
            return Ok(within(budget.into(), detail, rule.cull));
        }
        if rule.lod != Lod::Screen {
            return Ok(within(MAX_TRIANGLES, detail, rule.cull));
        }
        // The default budget counts only what can be seen, so that culling never changes the picture.
        let pixels = viewpoint.size.map(f64::from).iter().product::<f64>();
        let budget = (TRIANGLES_PER_PIXEL * pixels * detail.density()).max(LEAST_BUDGET) as u64
            + base_patches.saturating_sub(FREE_PATCHES);
        let visible = within(budget, detail, true);
        let is_whole = matches!(viewpoint.lens, Lens::Parallel(_));
        Ok(if rule.cull || is_whole { visible } else { within(32 * budget, visible.detail, false) })
    }

    fn within(
        budget: u64,
        relief: &ReliefEstimator,
        mut detail: Detail,
        viewpoint: &Viewpoint,
        cull: bool,
    ) -> Self {
        // The base patches themselves cannot be merged.
        let budget = budget.max((relief.surface.mesh().triangles.len() as u64) << (2 * detail.subdivide));
        let (wanted, mut factor, mut too_fine, mut retries) = (detail.clone(), 1.0, 1.0, 3);
        loop {
            let (list, triangles) = tree::grow(relief, &detail, viewpoint, cull, THINNABLE * budget);
            let mut patches = Self { list, detail, triangles };
            let excess = |patches: &Self| (patches.triangles as f64 / budget as f64).sqrt();
            // Lowering the levels is much quicker than choosing the patches again.
            let can_thin = patches.detail.lod == Lod::Screen
                && triangles < THINNABLE * budget
                && 16 * (patches.list.len() as u64) < budget;
            if can_thin && triangles > budget {
                let whole: Vec<_> = patches.list.iter().map(|patch| patch.levels).collect();
                while patches.triangles > budget {
                    patches.detail.thinning *= (0.985 / excess(&patches)) as f32;
                    patches.thin(&whole);
                }
            }
            if patches.triangles > budget {
                (too_fine, factor) = (factor, factor * 1.01 * excess(&patches).powf(0.8));
            } else if 2 * patches.triangles < budget && factor > 1.0 && retries > 0 {
                (factor, retries) = (f64::sqrt(too_fine * factor), retries - 1);
            } else {
                return patches;
            }
            detail = wanted.coarsened(factor);
        }
    }

    fn thin(&mut self, whole_levels: &[[f32; 3]]) {
        for (patch, levels) in self.list.iter_mut().zip(whole_levels) {
            patch.levels = levels.map(|level| self.detail.thinned(level));
        }
        self.triangles = self.list.iter().map(|patch| triangle_count(patch.levels, true)).sum();
    }
}
