//! Writes one set of maps for a base, and measures what they rebuild.

use glam::Vec3;

use super::base::WrittenBase;
use super::files::{self, SCENE};
use super::{BakeSummary, NEGLIGIBLE};
use crate::bake::distance::SculptDistances;
use crate::bake::{Atlas, MapKind, Matcher, Sculpt, SurfaceMesh, TileBaker};
use crate::disk::StagedFolder;
use crate::formats::model::upright;
use crate::mesh::Tile;
use crate::monitor::Monitor;
use crate::output::numbers::three_digits;
use crate::settings::{Assignments, BaseKind};
use crate::{Error, Result, Scene, Settings, resolve};

pub(super) struct Job<'a> {
    pub sculpt: &'a Sculpt,
    pub base: &'a WrittenBase,
    /// The base without relief.
    pub bare: &'a SurfaceMesh,
    /// About the furthest that the sculpt lies from it.
    pub reach: f64,
    pub map_size: usize,
    pub monitor: &'a Monitor,
}

impl Job<'_> {
    /// Writes the maps and the scene file, and measures the result.
    pub fn bake_into(&self, folder: &mut StagedFolder, maps: &[MapKind]) -> Result<BakeSummary> {
        let &Self { sculpt, base, bare, map_size, monitor, .. } = self;
        let (surface, shaded) = base.for_baking(self.reach, monitor)?;
        let atlas = &Atlas::new(&surface.base, map_size, base.tiles > 1);
        let shaded_atlas = shaded.as_ref().map(|shaded| Atlas::new(shaded, map_size, base.tiles > 1));
        for tile in atlas.tiles() {
            maps.iter().try_for_each(|&kind| folder.check(&self.name(kind, tile)))?;
        }
        let overlapped = atlas.overlapped_share();
        let has_vectors = maps.contains(&MapKind::Vector);
        let mut summary = BakeSummary {
            maps: maps.into(),
            triangles: base.triangles,
            is_cage: base.settings.base == Some(BaseKind::CatmullClark),
            up: base.settings.up,
            has_new_uvs: base.has_new_uvs,
            tiles: base.tiles,
            has_tangent_vectors: has_vectors && overlapped > NEGLIGIBLE,
            overlapped,
            files: Vec::new(),
            heights: None,
            distances: SculptDistances::default(),
            with_heights: None,
            missed: 0.0,
        };

        // All maps follow the vectors if there are any, except for heights, which can only follow straight lines.
        let (straight, unfolded): (Vec<MapKind>, _) =
            maps.iter().partition(|&&kind| !has_vectors || kind == MapKind::Height);
        for kinds in [straight, unfolded].iter().filter(|kinds| !kinds.is_empty()) {
            let matcher = &match kinds.contains(&MapKind::Vector) {
                true => Matcher::unfolding(bare, sculpt.target(), monitor)?,
                false => Matcher::straight(bare, sculpt.target()),
            };
            let object_axes = (!summary.has_tangent_vectors).then(|| upright(base.settings.up).transpose());
            let shaded = shaded.as_ref().zip(shaded_atlas.as_ref());
            self.write_tiles(
                &TileBaker { kinds, sculpt, matcher, surface: &surface, atlas, shaded, object_axes },
                folder,
                &mut summary,
            )?;
        }

        let path = folder.write(SCENE, files::scene(base, maps, summary.has_tangent_vectors).as_bytes())?;
        let mut settings = Settings::default();
        // What these files would be warned of has been said of their sources already.
        let scene = Scene::empty().open_files(
            &[path],
            &mut settings,
            &Assignments::default(),
            &Monitor::default(),
        )?;
        let displaced =
            SurfaceMesh::new(&resolve::surface(&scene, &settings, 0.0), bare.sample_count, monitor)?;
        let distances = SculptDistances::between(&displaced, &sculpt.mesh, monitor)?;
        Ok(BakeSummary { files: folder.names(), distances, ..summary })
    }

    fn name(&self, kind: MapKind, tile: Tile) -> String {
        files::map_name(kind, Some(tile).filter(|_| self.base.tiles > 1))
    }

    /// Bakes one tile after another, and notes the range of the heights and the share of the texels that were missed.
    fn write_tiles(
        &self,
        baker: &TileBaker,
        folder: &mut StagedFolder,
        summary: &mut BakeSummary,
    ) -> Result<()> {
        let tiles = baker.atlas.tiles();
        let [mut covered, mut missed] = [0; 2];
        for (index, &tile) in tiles.iter().enumerate() {
            let baked =
                baker.bake(tile, self.monitor, |share| (index as f64 + share) / tiles.len() as f64)?;
            covered += baked.covered;
            missed += baked.missed;
            for (&kind, map) in baker.kinds.iter().zip(&baked.maps) {
                if kind == MapKind::Height {
                    let widened = |[low, high]: [f32; 2], texel: &Vec3| [low.min(texel.x), high.max(texel.x)];
                    summary.heights = Some(
                        map.texels.iter().fold(summary.heights.unwrap_or([f32::MAX, f32::MIN]), widened),
                    );
                }
                let name = self.name(kind, tile);
                folder.write(
                    &name,
                    &files::encoded(kind, map).map_err(|error| Error::write(name.as_ref(), error))?,
                )?;
            }
        }
        summary.missed = missed as f64 / covered as f64;
        match (covered, missed) {
            (0, _) => Err(Error::setting(
                "map-size",
                "the base's UVs cover no texel; use a larger size, or a base without UVs",
            )),
            _ if missed == covered => Err(self.nothing_found()),
            _ => Ok(()),
        }
    }

    fn nothing_found(&self) -> Error {
        let meshes = [self.bare, &self.sculpt.mesh];
        let [base_size, sculpt_size] = meshes.map(|mesh| three_digits(mesh.size()));
        let [a, b] = meshes.map(|mesh| mesh.bounds[0].midpoint(mesh.bounds[1]));
        Error::Limit(format!(
            "no ray from the base found the sculpt; the base is {base_size} across, the sculpt {sculpt_size}, and their \
             centres are {} apart. Export both in the same place and unit",
            three_digits(a.distance(b))
        ))
    }
}
