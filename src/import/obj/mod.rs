//! Wavefront OBJ models and their MTL materials.

mod locate;
mod mtl;
mod normalise;
mod polygon;
mod soup;
#[cfg(test)]
mod tests;
mod text;

use std::path::{Path, PathBuf};

use super::recipe::Recipe;
use crate::scene::base::Base;
use crate::settings::Up;
use crate::settings::file::is_built_in;
use crate::{Error, Result};

/// About what the most triangles take with UVs and normals.
const MAX_BYTES: u64 = 4 << 30;

#[derive(Debug)]
pub(crate) struct Model {
    pub base: Base,
    /// Those that faces use, in the order that vertices count them. There is at least one.
    pub materials: Vec<Recipe>,
    pub facts: MeshFacts,
}

#[derive(Clone, Debug)]
pub(crate) struct MeshFacts {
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
    /// The MTL files that were read.
    pub libraries: Vec<PathBuf>,
    /// Where libraries and maps that were left out may yet turn up.
    pub missing: Vec<PathBuf>,
}

pub(crate) fn is_obj(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("obj"))
}

impl Model {
    pub fn open(path: &Path, up: Up) -> Result<Self> {
        let read = |text: &str| normalise::Plain::new(path, text);
        let mut plain = match is_built_in(path) {
            true => read(&super::builtin::mesh(path)?)?,
            false => text::with_text(path, MAX_BYTES, read)??,
        };
        let soup = soup::read(path, &mut plain, up)?;
        let mesh = soup.into_mesh().map_err(|reason| Error::read(path, reason))?;
        let names: Vec<&str> =
            mesh.materials.iter().map(|&index| &*plain.materials[index as usize]).collect();
        let mut locator = locate::Locator::default();
        let (materials, libraries) = mtl::recipes(path, &plain.libraries, &names, &mut locator);
        let facts = MeshFacts {
            triangles: plain.triangles,
            vertices: mesh.points,
            seam_edges: mesh.edges.seam,
            hard_edges: mesh.edges.hard,
            open_edges: mesh.edges.open,
            non_manifold_edges: mesh.edges.non_manifold,
            area: mesh.area,
            has_uvs: mesh.base.has_uvs,
            has_normals: mesh.has_normals,
            size: mesh.size.into(),
            libraries,
            missing: locator.missing.into_iter().collect(),
        };
        Ok(Self { base: mesh.base, materials, facts })
    }
}
