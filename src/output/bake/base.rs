//! Chooses a bake's base, writes it, and reads it back.

use glam::DAffine3;

use super::BakeRequest;
use super::files::BASE;
use crate::asset::unit::Unit;
use crate::bake::BaseModel;
use crate::disk::StagedFolder;
use crate::formats::model::upright;
use crate::formats::udim::is_numbered;
use crate::mesh::Preparation;
use crate::monitor::Monitor;
use crate::scene::Prepared;
use crate::settings::{BaseKind, Displace, Key, Up};
use crate::surface::{Base, BaseSurface, Surface};
use crate::{Error, Result, Scene, Settings, resolve};

/// The triangles of a base that is made for a curved shape or a sculpt, unless the user gives a number.
pub(crate) const DEFAULT_TRIANGLES: u32 = 2000;
/// The most triangles that are unwrapped, since the time for that grows faster than their number.
pub(crate) const MAX_UNWRAPPED: u32 = 200_000;
/// UVs that span more than this many maps, and are no UDIM tiles, are meant for a repeating pattern.
const MAX_REPEATS: f32 = 4.0;
/// The most UDIM tiles that a scene can load.
const MAX_TILES: usize = 256;

pub(super) struct WrittenBase {
    text: Vec<u8>,
    /// The base as its file gives it, without relief.
    pub scene: Scene,
    pub settings: Settings,
    pub triangles: usize,
    pub tiles: usize,
    pub has_new_uvs: bool,
}

impl WrittenBase {
    pub fn new(
        scene: &Scene,
        settings: &Settings,
        surface: &Surface,
        request: &BakeRequest,
        folder: &mut StagedFolder,
        monitor: &Monitor,
    ) -> Result<Self> {
        folder.check(BASE)?;
        let shell = scene.prepared().map(|prepared| &prepared.shell);
        let mut kind = if shell.is_some() { scene.base_kind(settings) } else { BaseKind::Flat };
        let cage = scene.cage(settings).filter(|_| kind == BaseKind::CatmullClark);
        let most = request.base_triangles.map(|most| most as usize);
        let (model, mut has_uvs) = match shell {
            Some(shell) => {
                let of_triangles = || BaseModel::of_mesh(&shell.prepare(&Preparation::default()));
                (cage.as_deref().map_or_else(of_triangles, BaseModel::of_cage), shell.stats.has_uvs)
            }
            None if surface.base.traits().is_flat => (BaseModel::of_mesh(surface.mesh()), true),
            None => (BaseModel::of_shape(&surface.base, most.unwrap_or(DEFAULT_TRIANGLES as usize)), false),
        };
        let mut model = model.placed(DAffine3::from_scale(surface.scale));
        if let Some(most) = most.filter(|&most| most < model.triangle_count()) {
            monitor.report("Simplifying", 0.0)?;
            (model, has_uvs, kind) = (model.simplified(most), false, BaseKind::Flat);
            match model.triangle_count() {
                0 => {
                    return Err(Error::setting(
                        "base-triangles",
                        "so few leave nothing of the model; give more",
                    ));
                }
                count if count > most => monitor.warn(format_args!(
                    "--base-triangles is exceeded: the model's holes and separate parts need {count}"
                )),
                _ => {}
            }
        }

        let (tiles, has_faces_across) =
            shell.filter(|_| has_uvs).map(|shell| shell.tiles()).unwrap_or_default();
        let mut tiles: Vec<_> = tiles.into_iter().map(|(_, tile)| tile).collect();
        tiles.sort_unstable();
        tiles.dedup();
        let is_udim = (2..=MAX_TILES).contains(&tiles.len())
            && !has_faces_across
            && tiles.iter().copied().all(is_numbered);
        let [low, high] = model.uv_bounds();
        if has_uvs
            && !is_udim
            && ((high - low).max_element() > MAX_REPEATS || high.abs().max_element() > 1024.0)
        {
            monitor
                .warn("the base's UVs repeat many times, so no map can be baked for them; it gets new ones");
            has_uvs = false;
        }
        if !has_uvs {
            if model.triangle_count() > MAX_UNWRAPPED as usize {
                let reason = format!(
                    "the base has no UVs, and only {MAX_UNWRAPPED} triangles can be unwrapped; give that many or fewer"
                );
                return Err(Error::setting("base-triangles", reason));
            }
            model.unwrap(request.map_size, monitor)?;
        }

        let up = if scene.file_up(settings) == Up::Z { Up::Z } else { Up::Y };
        let unit = resolve::model_unit(scene, settings);
        let comment = unit.map(|unit| format!("{}{}\n", Unit::OBJ_COMMENT, unit.metres));
        let mut text = comment.unwrap_or_default().into_bytes();
        model.write_obj(&mut text, upright(up).transpose()).expect("memory takes any text");
        let settings = Settings {
            mesh: Some(folder.write(BASE, &text)?),
            up,
            base: Some(kind),
            boundary: settings.boundary.or(cage.and_then(|cage| cage.boundary)),
            weld: settings.weld.filter(|&weld| weld == 0.0),
            displace: Displace::None,
            keep_holes: false,
            ..Settings::default().with_values_of(settings, &[Key::uv_smooth])
        };
        Ok(Self {
            text,
            scene: Scene::load(&settings)?,
            settings,
            triangles: model.triangle_count(),
            tiles: if is_udim { tiles.len() } else { 1 },
            has_new_uvs: !has_uvs,
        })
    }

    pub fn write_to(&self, folder: &mut StagedFolder) -> Result<()> {
        folder.write(BASE, &self.text).map(drop)
    }

    /// The base as it will be once it has relief of this depth, which decides how its directions turn at hard edges. If its
    /// triangles are cut for that, the second is the base with those of its file.
    pub fn for_baking(&self, depth: f64, monitor: &Monitor) -> Result<(Surface, Option<Base>)> {
        let with_tangents = |scene: &Scene| {
            let prepared = scene.prepared().expect("it is a model").clone();
            Prepared { preparation: Preparation { has_tangents: true, ..prepared.preparation }, ..prepared }
                .make(monitor)
        };
        let mut settings = Settings { amount: Some(1.0), midlevel: 0.0, ..self.settings.clone() };
        let mut displaced =
            self.scene.with_heights([2, 2], [-depth as f32, depth as f32].repeat(2), &mut settings)?;
        displaced.base = with_tangents(&displaced)?.into();
        let is_cut = displaced.base.mesh().triangles.len() != self.scene.base.mesh().triangles.len();
        Ok((
            resolve::surface(&displaced, &settings, 0.0),
            is_cut.then(|| with_tangents(&self.scene)).transpose()?,
        ))
    }
}
