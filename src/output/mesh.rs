//! The library's interface for building and exporting the displaced mesh.

use std::path::Path;

use super::shader_check::check_shaders_for_export;
use super::timeline::still_moment;
use crate::disk::Guard;
use crate::export::{ExportJob, MeshFormat, MeshSummary, Plan, WallGauge, Welder, save, stream};
use crate::monitor::Monitor;
use crate::{Result, Scene, Settings, resolve};

/// The displaced surface as indexed triangles. Making one needs no GPU.
///
/// Its detail comes from `max_error`, from `level` and `subdivide`, or from the camera under
/// `Lod::Distance` and `as_seen`. With none of these, the error is a thousandth of the model's size, or less
/// for shallow relief or a small logo.
///
/// ```
/// use relievo::{Mesh, Scene, Settings};
///
/// let mut settings = Settings::default();
/// settings.max_error = Some(0.05);
/// let scene = Scene::load(&settings)?;
/// let mesh = Mesh::new(&scene, &settings)?;
/// assert_eq!(mesh.summary.open_edges, 0);
/// # let folder = tempfile::tempdir().unwrap();
/// # std::env::set_current_dir(&folder).unwrap();
/// let written = Mesh::export(&scene, &settings, "planet.glb")?;
/// assert_eq!(written.triangles, mesh.triangles.len() as u64);
/// # Ok::<(), relievo::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Mesh {
    /// The position of each vertex. Vertices on a UV seam or a hard edge are repeated, at exactly the same position.
    pub positions: Vec<[f32; 3]>,
    /// The unit normal of each vertex.
    pub normals: Vec<[f32; 3]>,
    /// The texture coordinates of each vertex, with v = 0 at a map's top row.
    pub uvs: Vec<[f32; 2]>,
    /// The vertex indices of each triangle, counter-clockwise as seen from outside.
    pub triangles: Vec<[u32; 3]>,
    /// The mesh's error, size and defects.
    pub summary: MeshSummary,
}

impl Mesh {
    /// Makes the mesh in memory.
    pub fn new(scene: &Scene, settings: &Settings) -> Result<Self> {
        let monitor = &Monitor::logging();
        let (scene, settings) = &at_its_time(scene, settings, monitor)?;
        Self::described_by(&resolve::export(scene, settings)?, monitor)
    }

    pub(crate) fn described_by(description: &resolve::ExportDescription, monitor: &Monitor) -> Result<Self> {
        let gauge = WallGauge::of(description);
        let job =
            &ExportJob { has_attributes: true, ..ExportJob::bare(description, gauge.as_ref(), monitor) };
        let mut mesh = Self::default();
        let mut welder = Welder::default();
        mesh.summary = stream(job, &Plan::new(job)?, |pieces| {
            for piece in pieces.into_iter().map(|piece| welder.add(piece)) {
                for vertex in piece.fresh(&piece.vertices) {
                    mesh.positions.push(vertex.position.into());
                    mesh.normals.push(vertex.normal.into());
                    mesh.uvs.push(vertex.uv.into());
                }
                mesh.triangles.extend(piece.triangles());
            }
            Ok(())
        })?;
        mesh.summary.warnings = monitor.take_warnings();
        Ok(mesh)
    }

    /// Writes the mesh as `.stl`, `.3mf`, `.ply`, `.obj` or `.glb`, without holding all of it in memory.
    ///
    /// It never replaces one of the scene's files, nor an MTL or a map that it did not itself write for this path. If
    /// it fails, an existing file is left unchanged. A model with a known unit keeps its true size, so the file's
    /// coordinates may be a multiple of those that [`Mesh::new`] gives.
    pub fn export(scene: &Scene, settings: &Settings, path: impl AsRef<Path>) -> Result<MeshSummary> {
        let format = MeshFormat::of(path.as_ref())?;
        let monitor = &Monitor::logging();
        let (scene, settings) = &at_its_time(scene, settings, monitor)?;
        let description = &resolve::mesh_file(scene, settings, format, monitor)?;
        let summary = save(description, path.as_ref(), &Guard::new(scene.inputs(&[]), monitor))?;
        Ok(MeshSummary { warnings: monitor.take_warnings(), ..summary })
    }
}

/// The scene and the settings at `settings.time`, after any warnings about those.
fn at_its_time(scene: &Scene, settings: &Settings, monitor: &Monitor) -> Result<(Scene, Settings)> {
    let scene = &scene.update(settings, monitor)?;
    resolve::warn_of_mesh_settings(scene, settings, monitor);
    let (scene, settings) = still_moment(scene, &[], settings, monitor)?;
    check_shaders_for_export(&scene, &settings, monitor)?;
    Ok((scene, settings))
}
