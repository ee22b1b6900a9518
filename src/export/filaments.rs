//! Gives each triangle of a 3MF one of a few colours, which a slicer prints with separate filaments.

use glam::{DVec3, Vec3};

use super::paint::Palette;
use super::{ExportJob, attributes};
use crate::asset::color::{bytes_from_linear, linear_from_bytes};
use crate::monitor::Monitor;
use crate::resolve::ExportDescription;
use crate::surface::SurfacePoint;

/// Few printers hold more.
const MAX_FILAMENTS: usize = 8;
/// A vertex colour within this distance of a filament's, in sRGB's 0 to 255, is only a shade of it.
const SHADE_DISTANCE: f64 = 60.0;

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

    /// The index of the filament at a point.
    pub(super) fn at(&self, job: &ExportJob, point: &SurfacePoint) -> u8 {
        let [red, green, blue, _] = attributes::color(job, point);
        self.nearest([red, green, blue]) as u8
    }
}
