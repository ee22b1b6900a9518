//! The base surface that settings call for: an analytic shape, or a shell prepared for the way that maps lie on it.

use std::sync::Arc;

use glam::DVec3;

use super::model::upright;
use super::shapes::shell_of;
use crate::asset::Shared;
use crate::mesh::{Fineness, Joining, Kept, Preparation, Projector, Shell};
use crate::monitor::Monitor;
use crate::settings::{Axis, Choice, Displace, Keep, Key, Lod, Mapping, Shape, Up};
use crate::surface::base::{Plane, Polygons, Sphere, Torus};
use crate::{Scene, Settings};

/// A point of `--keep-at` that is further than this many radii from the model was probably meant in other units.
const ASTRAY: f64 = 0.1;

/// The cache key of a base that is made of polygons.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Prepared {
    pub shell: Shared<Shell>,
    pub preparation: Preparation,
}

pub(super) fn joining(settings: &Settings) -> Joining {
    let size = settings.size.filter(|_| settings.weld.is_some());
    let keeps_triangles = is_base_mesh(settings) && settings.displace == Displace::None;
    Joining { weld: settings.weld, size, crease_angle: settings.crease_angle, keeps_triangles }
}

fn is_base_mesh(settings: &Settings) -> bool {
    settings.lod == Lod::Fixed && settings.level == Some(1) && settings.subdivide.unwrap_or(0) == 0
}

impl Scene {
    /// The axis that is up in the model's file.
    pub(crate) fn file_up(&self, settings: &Settings) -> Up {
        self.sources.mesh.as_ref().and_then(|mesh| mesh.facts.up).unwrap_or(settings.up)
    }

    /// The model's polygons, or those of a shape that has or needs some.
    pub(crate) fn shell(&self, settings: &Settings) -> Option<Arc<Shell>> {
        let needs_polygons = matches!(settings.shape, Shape::Cube | Shape::Cylinder)
            || matches!(settings.mapping, Mapping::Box | Mapping::Cylinder | Mapping::Planar);
        let of_model = self.sources.mesh.as_ref().map(|mesh| mesh.shell.clone());
        of_model.or_else(|| needs_polygons.then(|| shell_of(settings.shape)).flatten())
    }

    pub(crate) fn prepared_for(&self, settings: &Settings) -> Option<Prepared> {
        let shell = self.shell(settings)?;
        let (survey, from_file) = (&shell.survey, upright(self.file_up(settings)));
        let axis = settings.mapping_axis.map_or(DVec3::Y, |axis| from_file * DVec3::AXES[axis.index()]);
        let projector = match settings.mapping {
            Mapping::Box => Some(Projector::Box),
            Mapping::Cylinder => Some(Projector::Cylinder(axis)),
            Mapping::Planar => Some(Projector::Planar(axis)),
            Mapping::Triplanar | Mapping::Sphere => None,
            _ if survey.has_uvs => None,
            _ if self.sources.mesh.is_none() && settings.shape == Shape::Cylinder => {
                Some(Projector::Cylinder(axis))
            }
            // Three blended views cannot show a map once.
            Mapping::Auto | Mapping::Uv => (survey.is_part || !settings.repeat).then_some(Projector::Box),
        };
        let kept = Kept {
            bottom: matches!(settings.keep, Keep::Bottom | Keep::Ends),
            top: matches!(settings.keep, Keep::Top | Keep::Ends),
            points: settings
                .keep_at
                .iter()
                .flatten()
                .map(|&point| from_file * DVec3::from(point) - shell.offset)
                .collect(),
        };
        let is_displaced =
            settings.displace != Displace::None && settings.amount != Some(0.0) && !is_base_mesh(settings);
        let needs_evening = is_displaced && (survey.has_mitres || survey.has_slivers || !kept.is_none());
        let preparation = Preparation {
            fineness: needs_evening.then_some(
                if settings.lod == Lod::Fixed || settings.subdivide.is_some() {
                    Fineness::Coarse
                } else {
                    Fineness::Fine
                },
            ),
            is_once: projector.is_some() && !settings.repeat,
            has_tangents: !self.materials.normals.is_empty(),
            projector,
            kept,
        };
        Some(Prepared { shell: shell.into(), preparation })
    }

    pub(super) fn fit_base(&mut self, earlier: &Self, monitor: &Monitor) {
        let (settings, before, aspect) =
            (self.loaded_for.clone(), &earlier.loaded_for, self.sources.aspect());
        let prepared = self.prepared_for(&settings);
        let has_new_shape = settings.shape != before.shape
            || (settings.shape == Shape::Plane && aspect != earlier.sources.aspect());
        let is_new = prepared != earlier.sources.prepared || (prepared.is_none() && has_new_shape);
        if is_new {
            self.base = Arc::new(match (&prepared, settings.shape) {
                (Some(Prepared { shell, preparation }), _) => Polygons(shell.prepare(preparation)).into(),
                (None, Shape::Icosahedron) => Sphere::icosahedron().into(),
                (None, Shape::QuadSphere) => Sphere::quad_sphere().into(),
                (None, Shape::Plane) => Plane::new(aspect as f32).into(),
                (None, Shape::Torus) => Torus::new().into(),
                (None, Shape::Cube | Shape::Cylinder) => unreachable!("they have shells"),
            });
            Arc::make_mut(&mut self.sources).prepared = prepared;
        }
        if is_new
            || settings.differences(before).any(|declared| {
                matches!(declared.group, "Surface" | "Placing")
                    || matches!(declared.key, Key::mapping | Key::tile)
            })
        {
            self.idle_settings(&settings).into_iter().for_each(|warning| monitor.warn(warning));
        }
    }

    /// Why each setting that was given does not do what it says.
    fn idle_settings(&self, settings: &Settings) -> Vec<String> {
        let (prepared, model) = (self.sources.prepared.as_ref(), self.sources.mesh.as_ref());
        let projector = prepared.and_then(|prepared| prepared.preparation.projector);
        let is_plane = model.is_none() && settings.shape == Shape::Plane;
        let axis_is_up = matches!(
            (settings.mapping_axis, settings.up),
            (None, _) | (Some(Axis::Y), Up::Y) | (Some(Axis::Z), Up::Z)
        );
        let lacks_level_face = |wanted: fn(&Kept) -> bool, sign| {
            prepared.is_some_and(|Prepared { shell, preparation }| {
                wanted(&preparation.kept) && !shell.has_level_face(sign)
            })
        };
        let cases = [
            (settings.weld.is_some() && model.is_none(), "--weld has no effect without a model"),
            (
                settings.crease_angle.is_some() && model.is_none(),
                "--crease-angle has no effect without a model",
            ),
            (
                settings.crease_angle.is_some()
                    && model.is_some_and(|model| !model.shell.survey.is_creased_by_angle),
                "--crease-angle has no effect, since the model's normals or smoothing groups give its hard edges",
            ),
            (
                (settings.keep != Keep::None || settings.keep_at.is_some()) && prepared.is_none(),
                "--keep and --keep-at have no effect on this shape; they need a model, a cube or a cylinder",
            ),
            (
                lacks_level_face(|kept| kept.bottom, -1.0),
                "--keep finds no face that looks straight down; check --up, or use --keep-at",
            ),
            (
                lacks_level_face(|kept| kept.top, 1.0),
                "--keep finds no face that looks straight up; check --up, or use --keep-at",
            ),
            (
                is_plane && (settings.mapping == Mapping::Cylinder || !axis_is_up),
                "maps lie flat on the plane, whatever --mapping cylinder and --mapping-axis say",
            ),
            (
                !is_plane
                    && settings.mapping_axis.is_some()
                    && !matches!(projector, Some(Projector::Cylinder(_) | Projector::Planar(_))),
                "--mapping-axis has no effect without --mapping cylinder or planar",
            ),
            (settings.tile_size.is_some() && settings.tile != 1.0, "--tile has no effect beside --tile-size"),
            (
                !settings.repeat && settings.mapping == Mapping::Triplanar,
                "--repeat off has no effect with --mapping triplanar; use planar, cylinder or box",
            ),
        ];
        let mut warnings: Vec<String> =
            cases.into_iter().filter(|(is_so, _)| *is_so).map(|(_, text)| text.into()).collect();
        if let Some(Prepared { shell, preparation }) = prepared {
            for (&point, [x, y, z]) in preparation.kept.points.iter().zip(settings.keep_at.iter().flatten()) {
                let distance = shell.region_near(point).1;
                if distance > ASTRAY * shell.bounds.radius {
                    warnings.push(format!("--keep-at {x},{y},{z} is {distance:.3} from the nearest face; it is in the file's own coordinates"));
                }
            }
        }
        warnings
    }
}
