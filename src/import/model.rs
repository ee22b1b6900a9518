//! Model files of any format to base meshes. A format is one reader, and one row of [`FORMATS`].

use std::path::{Path, PathBuf};

use super::obj;
use super::recipe::Recipe;
use crate::disk::extension;
use crate::mesh::{BaseMesh, Soup, Unusable};
use crate::monitor::Monitor;
use crate::settings::Up;
use crate::{Error, Result};

struct ModelFormat {
    name: &'static str,
    extensions: &'static [&'static str],
    read: fn(&Path, Up, &Monitor) -> Result<ModelFile>,
}

/// The first also reads a `--mesh` whose name gives no format.
const FORMATS: &[ModelFormat] = &[ModelFormat { name: "OBJ", extensions: &["obj"], read: obj::read }];

fn format_of(path: &Path) -> Option<&'static ModelFormat> {
    FORMATS.iter().find(|format| format.extensions.contains(&extension(path).as_str()))
}

pub(crate) fn is_model(path: &Path) -> bool {
    format_of(path).is_some()
}

/// What a reader gives. Welding, repair and the maps are the same for every format.
#[derive(Default)]
pub(super) struct ModelFile {
    /// With +Y up.
    pub soup: Soup,
    /// As the soup's faces count them. A face whose material is not here gets a plain one.
    pub materials: Vec<Recipe>,
    pub triangles: usize,
    pub libraries: Vec<PathBuf>,
    pub missing: Vec<PathBuf>,
}

#[derive(Debug)]
pub(crate) struct Model {
    pub base: BaseMesh,
    /// Those that faces use, in the order that vertices count them. There is at least one.
    pub materials: Vec<Recipe>,
    pub facts: MeshFacts,
}

#[derive(Clone, Debug)]
pub(crate) struct MeshFacts {
    pub format: &'static str,
    /// In the file, with those that cannot be drawn.
    pub triangles: usize,
    /// Distinct points.
    pub vertices: usize,
    /// Where UVs or materials differ.
    pub seam_edges: usize,
    pub hard_edges: usize,
    pub open_edges: usize,
    pub non_manifold_edges: usize,
    pub area: f64,
    pub has_uvs: bool,
    pub has_normals: bool,
    pub size: [f64; 3],
    /// The other files that were read, such as an OBJ's MTL.
    pub libraries: Vec<PathBuf>,
    /// Where libraries and maps that were left out may yet turn up.
    pub missing: Vec<PathBuf>,
}

impl Model {
    pub fn open(path: &Path, up: Up, monitor: &Monitor) -> Result<Self> {
        let format = format_of(path).unwrap_or(&FORMATS[0]);
        let file = (format.read)(path, up, monitor)?;
        monitor.check()?;
        Self::weld(file, format.name).map_err(|reason| Error::read(path, reason))
    }

    pub(super) fn weld(file: ModelFile, format: &'static str) -> Result<Self, Unusable> {
        let mesh = file.soup.weld()?;
        let recipe = |&index: &u32| file.materials.get(index as usize).cloned().unwrap_or_default();
        let facts = MeshFacts {
            format,
            triangles: file.triangles,
            vertices: mesh.points,
            seam_edges: mesh.edges.seam,
            hard_edges: mesh.edges.hard,
            open_edges: mesh.edges.open,
            non_manifold_edges: mesh.edges.non_manifold,
            area: mesh.area,
            has_uvs: mesh.base.has_uvs,
            has_normals: mesh.has_normals,
            size: mesh.size.into(),
            libraries: file.libraries,
            missing: file.missing,
        };
        Ok(Self { materials: mesh.materials.iter().map(recipe).collect(), base: mesh.base, facts })
    }
}
