//! Measures the walls of a closed model, since a printer cannot make one that the relief has cut too thin.
//!
//! From each vertex's place on the base, a ray runs straight through the material to the other side. The wall is the
//! distance between those two points once both are displaced. Rays from the displaced mesh itself would measure the
//! widths of the pattern's ridges instead.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};

use super::ExportJob;
use super::flaws::cell_of;
use crate::math::{blend, doubled_area};
use crate::mesh::search::RayCaster;
use crate::resolve::ExportDescription;
use crate::surface::{BaseSurface, SurfacePoint};

/// Two faces are the sides of a wall if they look away from each other to within 30°. Otherwise they only form an edge.
const OPPOSED_COSINE: f64 = 0.866;
/// A ray starts this share of the way toward the middle of its triangle, so that it does not graze the next face.
const INSET: f64 = 1e-3;
/// The relief has thinned a wall if less than this share of it is left.
const THINNED_SHARE: f64 = 0.97;
/// A wall under this share of the model's radius is a sliver that a Boolean operation has left, and gets no warning.
const SLIVER: f64 = 2e-4;

/// Lengths and the place are in the file's coordinates.
#[derive(Clone, Copy)]
pub(super) struct Wall {
    /// It is 0 where the relief cuts right through.
    pub thickness: f64,
    pub undisplaced: f64,
    pub place: DVec3,
}

#[derive(Clone, Default)]
pub(super) struct ThinnestWalls {
    pub of_all: Option<Wall>,
    /// Of those that the relief has thinned to under the least that is allowed, the thinnest in each cell.
    pub too_thin: BTreeMap<[i32; 3], Wall>,
}

/// The first wins a tie, so the result does not depend on the number of threads.
fn thinner(pair: [Option<Wall>; 2]) -> Option<Wall> {
    pair.into_iter().flatten().min_by(|a, b| a.thickness.total_cmp(&b.thickness))
}

impl ThinnestWalls {
    pub fn add(&mut self, other: &Self) {
        self.of_all = thinner([self.of_all, other.of_all]);
        other.too_thin.iter().for_each(|(&cell, &wall)| self.add_too_thin(cell, wall));
    }

    fn add_too_thin(&mut self, cell: [i32; 3], wall: Wall) {
        let known = self.too_thin.entry(cell).or_insert(wall);
        if wall.thickness < known.thickness {
            *known = wall;
        }
    }
}

pub(crate) struct WallGauge(RayCaster);

impl WallGauge {
    /// There is none for an export whose walls are not measured.
    pub fn of(export: &ExportDescription) -> Option<Self> {
        export.has_walls.then(|| Self(RayCaster::of(export.surface.mesh())))
    }

    /// The thinnest walls behind some points of the base, each of which lies at a vertex of the file.
    pub(super) fn behind(
        job: &ExportJob,
        points: impl Iterator<Item = (SurfacePoint, Vec3)>,
    ) -> ThinnestWalls {
        let Some(gauge) = job.wall_gauge else { return ThinnestWalls::default() };
        let sliver = SLIVER * job.surface.mesh().bounds.radius * job.surface.scale.max_element();
        let mut walls = ThinnestWalls::default();
        for wall in points.filter_map(|(near, displaced)| gauge.wall(job, &near, displaced.into())) {
            walls.of_all = thinner([walls.of_all, Some(wall)]);
            let is_thinned = |least: f64| wall.thickness < least.min(THINNED_SHARE * wall.undisplaced);
            if wall.undisplaced > sliver && job.min_wall.is_some_and(is_thinned) {
                walls.add_too_thin(cell_of(job, wall.place), wall);
            }
        }
        walls
    }

    fn wall(&self, job: &ExportJob, near: &SurfacePoint, displaced: DVec3) -> Option<Wall> {
        let surface = &job.surface;
        let normal_of = |triangle| doubled_area(self.0.corners(triangle)).try_normalize();
        let normal = normal_of(near.triangle)?;
        let start = blend(self.0.corners(near.triangle), near.weights.lerp(DVec3::splat(1.0 / 3.0), INSET));
        let hit = self.0.through_material(start, -normal)?;
        normal_of(hit.triangle).filter(|other| other.dot(normal) < -OPPOSED_COSINE)?;
        let far = surface.base.lift(SurfacePoint::in_triangle(surface.mesh(), hit.triangle, hit.weights));
        let outward = job.turned(normal / surface.scale).normalize();
        Some(Wall {
            thickness: outward.dot(displaced - job.to_file(surface.point(&far, 0.0))).max(0.0),
            undisplaced: outward.dot(job.to_file(near.position - far.position)),
            place: displaced,
        })
    }
}
