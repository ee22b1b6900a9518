//! Gives each triangle of a 3MF one of a few colours, which a slicer prints with separate filaments.

use glam::{DVec3, Vec3};

use super::paint::Palette;
use super::{ExportJob, attributes};
use crate::asset::color::{bytes_from_linear, linear_from_bytes};
use crate::math::{blend, doubled_area};
use crate::monitor::Monitor;
use crate::resolve::ExportDescription;
use crate::surface::{BaseSurface, SurfacePoint};

/// Few printers hold more.
const MAX_FILAMENTS: usize = 8;
/// A vertex colour within this distance of a filament's, in sRGB's 0 to 255, is only a shade of it.
const SHADE_DISTANCE: f64 = 60.0;

/// A triangle on a border between filaments is divided at most this many times, down to so many times the usual error.
const MAX_DIVISIONS: u32 = 6;
const SMALLEST_PART: f64 = 3.0;
/// A triangle with over this many times the area of its part of the base is a wall, at which a layer's colour ends sharply already.
const WALL_STRETCH: f64 = 4.0;

/// The filaments within one triangle.
#[derive(Clone, PartialEq)]
pub(super) enum Painting {
    Plain(u8),
    /// Cut at the middles of its sides, into the parts that [`quarters`] gives.
    Divided(Box<[Painting; 4]>),
}

/// A triangle's quarters, in the order and with the corners that slicers give them.
fn quarters([a, b, c]: [DVec3; 3]) -> [[DVec3; 3]; 4] {
    let [ab, bc, ca] = [a.midpoint(b), b.midpoint(c), c.midpoint(a)];
    [[a, ab, ca], [ab, b, bc], [bc, c, ca], [ab, bc, ca]]
}

/// Divides the part of a triangle between some barycentric corners, for as long as it has more than one filament.
fn painting(corners: [DVec3; 3], divisions: u32, filament_at: &impl Fn(DVec3) -> u8) -> Painting {
    let centre = blend(corners, DVec3::splat(1.0 / 3.0));
    let own = filament_at(centre);
    let parts = quarters(corners);
    // The samples keep clear of the sides, along which a border often runs already.
    let is_plain =
        || corners.iter().chain(&parts[3]).all(|point| filament_at(point.lerp(centre, 0.1)) == own);
    if divisions == 0 || is_plain() {
        return Painting::Plain(own);
    }
    let parts = parts.map(|part| painting(part, divisions - 1, filament_at));
    if parts.iter().all(|part| *part == Painting::Plain(own)) {
        Painting::Plain(own)
    } else {
        Painting::Divided(parts.into())
    }
}

/// The filaments' colours in sRGB. The first is that of the model's body, or of a terrain's lowest ground.
#[derive(Clone)]
pub(crate) struct Filaments(pub Vec<[u8; 3]>);

fn distance(a: [u8; 3], b: [u8; 3]) -> f64 {
    DVec3::from(a.map(f64::from)).distance(b.map(f64::from).into())
}

impl Filaments {
    /// There are none if the export has one colour.
    pub fn of(export: &ExportDescription, monitor: &Monitor) -> Option<Self> {
        let mesh = export.surface.mesh();
        let displacement = &export.surface.displacement;
        let paint = export.paint.as_ref()?;
        let has_ramp = paint.grounds.contains(&None);
        let mut named =
            if has_ramp { Palette::new(&paint.ramp, displacement).main_colors() } else { Vec::new() };
        let mut of_vertices = Vec::new();
        for (index, triangle) in mesh.triangles.iter().enumerate() {
            let Some(own) = paint.grounds[mesh.material_of(index)] else { continue };
            if mesh.colors.is_empty() {
                named.extend((named.last() != Some(&own)).then_some(own));
            } else {
                let [red, green, blue, _] = mesh.colors[triangle.corners[0] as usize];
                of_vertices.push(bytes_from_linear(
                    (own * Vec3::from(linear_from_bytes([red, green, blue]))).into(),
                ));
            }
        }
        let of_layers = displacement.layers().iter().filter_map(|weighted| weighted.layer.color);
        let named: Vec<_> = named
            .into_iter()
            .chain(of_layers.map(|color| color.as_vec3()))
            .map(|color| bytes_from_linear(color.into()))
            .collect();

        let mut filaments = Self(Vec::new());
        filaments.0.extend(of_vertices.first());
        for &color in &named {
            if !filaments.0.contains(&color) && filaments.0.len() < MAX_FILAMENTS {
                filaments.0.push(color);
            }
        }
        if !named.iter().all(|color| filaments.0.contains(color)) {
            monitor.warn(format_args!(
                "a 3MF gets at most {MAX_FILAMENTS} filaments, so the other colours take the nearest"
            ));
        }
        filaments.add_furthest(&of_vertices);
        (filaments.0.len() > 1).then_some(filaments)
    }

    /// Adds the colour that is furthest from all filaments so far, again and again (Gonzalez 1985).
    fn add_furthest(&mut self, colors: &[[u8; 3]]) {
        while self.0.len() < MAX_FILAMENTS {
            let gaps = colors.iter().map(|&color| (distance(color, self.0[self.nearest(color)]), color));
            match gaps.max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((gap, color)) if gap > SHADE_DISTANCE => self.0.push(color),
                _ => break,
            }
        }
    }

    fn nearest(&self, color: [u8; 3]) -> usize {
        let gap = |&index: &usize| distance(self.0[index], color);
        (0..self.0.len()).min_by(|a, b| gap(a).total_cmp(&gap(b))).expect("there is a filament")
    }

    /// The filaments within a triangle, if a border between them crosses it. `displaced` is in the file's coordinates.
    pub(super) fn divided(
        &self,
        job: &ExportJob,
        corners: [SurfacePoint; 3],
        displaced @ [a, b, c]: [DVec3; 3],
    ) -> Option<Painting> {
        let on_base = doubled_area(corners.map(|corner| job.to_file(corner.position))).length();
        let is_wall = doubled_area(displaced).length() > WALL_STRETCH * on_base
            && job.surface.displacement.has_colors();
        if is_wall || corners.iter().any(|corner| corner.triangle != corners[0].triangle) {
            return None;
        }
        let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
        let divisions =
            ((longest / (SMALLEST_PART * job.usual_error)).log2().ceil() as u32).min(MAX_DIVISIONS);
        let filament_at = |at| self.at(job, &job.surface.base.lift(SurfacePoint::between(&corners, at)));
        Some(painting(DVec3::AXES, divisions, &filament_at))
            .filter(|painting| matches!(painting, Painting::Divided(_)))
    }

    /// The index of the filament at a point.
    pub(super) fn at(&self, job: &ExportJob, point: &SurfacePoint) -> u8 {
        let [red, green, blue, _] = attributes::color(job, point);
        self.nearest([red, green, blue]) as u8
    }
}
