//! The displaced surface as the light sees it: one map of all of it, and finer ones of what the camera is near.

mod levels;
mod lights;

use glam::{DMat4, DVec3, Vec2, Vec4};

use super::context::FrameContext;
use super::depth_map::DepthMap;
use super::patch_buffer::PatchBuffer;
use super::uniforms::FrameUniforms;
use crate::Result;
use crate::camera::Viewpoint;
use crate::gpu::{Gpu, Rect, Target, Texture};
use crate::resolve::Rasterisation;
use crate::settings::Lod;
pub(super) use levels::BLEND;
use levels::Window;
pub(super) use lights::{FillShadowPass, LightShadows, fill_pass};

pub(super) const MAX_MAPS: usize = 1 + levels::LEVELS;

/// The shadows' bias in texels. It covers the filter's reach, and how far fine triangles usually miss the relief.
const SLACK: f32 = 1.25;
/// [`SLACK`] is enough for triangles with edges of up to this many texels. Longer ones get more slack.
const SLACK_EDGE_PIXELS: f64 = 8.0;

/// In a moving picture, the most levels that follow the camera in one frame. Until its turn comes, the pixels of
/// another level fall back on a coarser one.
const MOVES_PER_FRAME: usize = 1;

/// This holds three of the largest maps side by side, and is within the texture size that OpenGL 4.1 promises.
const ATLAS_WIDTH: u32 = 3 * 4096;
/// A map's slot in the atlas is a multiple of this wide and high, so that a small change does not move the others.
const SLOT_STEP: u32 = 512;

/// One of the finer maps.
struct FinerMap {
    window: Window,
    map: DepthMap,
    /// The number of frames for which the window has lagged behind the camera.
    lag: u32,
}

/// The maps of one light.
struct Shadows {
    /// The patches for the current detail and for the one before. The viewer switches between a moving and a resting
    /// detail, and a mesh's tables are slow to make again.
    patches: [PatchBuffer; 2],
    whole: DepthMap,
    /// The coarsest first.
    levels: Vec<FinerMap>,
    spare: Vec<DepthMap>,
    probe: Option<Target>,
    /// All the maps in one texture, since a shader has no samplers to spare.
    atlas: Option<Target>,
    /// Each map's level, and where the map lies in the atlas.
    tiles: Vec<(usize, Rect)>,
    coarsest: f64,
    pub times_drawn: usize,
}

impl Shadows {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            patches: [PatchBuffer::new(gpu)?, PatchBuffer::new(gpu)?],
            whole: DepthMap::default(),
            levels: Vec::new(),
            spare: Vec::new(),
            probe: None,
            atlas: None,
            tiles: Vec::new(),
            coarsest: 1.0,
            times_drawn: 0,
        })
    }

    /// Drops the cache keys, which would otherwise keep the old scene in memory.
    pub fn clear_cache_keys(&mut self) {
        self.whole.clear_cache_keys();
        self.patches.iter_mut().for_each(PatchBuffer::clear_cache_keys);
        (self.levels, self.spare, self.atlas, self.tiles) = Default::default();
    }

    /// Draws whichever maps are out of date. `seen` holds the camera's depth, which tells where finer ones are needed.
    pub fn update(
        &mut self,
        context: &mut FrameContext,
        light: &Rasterisation,
        coarsest: f64,
        seen: &Target,
    ) -> Result<()> {
        if self.whole.shows().is_some_and(|shown| shown.detail != light.detail) {
            self.patches.swap(0, 1);
        }
        let is_unlike = |shown: &Rasterisation| {
            shown.surface.base != light.surface.base || shown.rasteriser != light.rasteriser
        };
        if self.whole.shows().is_some_and(is_unlike) {
            self.clear_cache_keys();
        }
        let is_new = self.whole.update(context, &mut self.patches[0], light)?;
        self.times_drawn += usize::from(is_new);
        self.coarsest = coarsest;
        let Some(size) = levels::probe_size(context.frame, &light.viewpoint, coarsest) else {
            self.move_levels(&[], false);
            self.tiles.clear();
            return Ok(());
        };
        let probe = Target::reuse(&mut self.probe, context.gpu, size, &[seen.depth().format])?;
        seen.blit_depth(probe, Rect::whole(size));
        let needed = levels::windows(context.frame, &light.viewpoint, coarsest, size, &probe.read(0)?);
        self.move_levels(&needed, context.frame.film.reuses_frames && !is_new);
        let mut drawn = vec![is_new];
        for FinerMap { window, map, .. } in &mut self.levels {
            let viewpoint = window.within(&light.viewpoint);
            let chooser = if light.detail.lod == Lod::Distance { light.chooser } else { viewpoint };
            drawn.push(map.update(
                context,
                &mut self.patches[0],
                &Rasterisation { viewpoint, chooser, ..light.clone() },
            )?);
        }
        self.pack(context.gpu, &drawn)
    }

    /// Gives the finer maps the windows that are needed. If they `may_lag`, a map keeps its old window for as long as
    /// that covers the need, and only a few maps move in each frame.
    fn move_levels(&mut self, needed: &[Window], may_lag: bool) {
        let is_needed = |window: &Window| needed.iter().any(|other| other.level == window.level);
        for FinerMap { mut map, .. } in self.levels.extract_if(.., |level| !is_needed(&level.window)) {
            map.clear_cache_keys();
            self.spare.push(map);
        }
        let held = |window: &Window| self.levels.iter().find(|level| level.window.level == window.level);
        let mut due: Vec<(u32, Window)> = needed
            .iter()
            .filter(|window| !may_lag || held(window).is_none_or(|level| !level.window.holds(window)))
            .map(|window| (held(window).map_or(u32::MAX, |level| level.lag), *window))
            .collect();
        due.sort_by_key(|(lag, _)| std::cmp::Reverse(*lag));
        for (turn, (_, window)) in due.into_iter().enumerate() {
            let is_put_off = may_lag && turn >= MOVES_PER_FRAME;
            let window = if may_lag { window.widened() } else { window };
            match self.levels.binary_search_by_key(&window.level, |level| level.window.level) {
                Ok(index) if is_put_off => self.levels[index].lag += 1,
                Ok(index) => {
                    self.levels[index].window = window;
                    self.levels[index].lag = 0;
                }
                Err(_) if is_put_off => {}
                Err(index) => self
                    .levels
                    .insert(index, FinerMap { window, map: self.spare.pop().unwrap_or_default(), lag: 0 }),
            }
        }
    }

    fn maps(&self) -> impl Iterator<Item = &DepthMap> {
        std::iter::once(&self.whole).chain(self.levels.iter().map(|level| &level.map))
    }

    /// Lays the maps out in rows, and copies those that were `drawn` or have moved. The finest are left out if there is
    /// no room.
    fn pack(&mut self, gpu: &Gpu, drawn: &[bool]) -> Result<()> {
        let mut corner = [0, 0];
        let mut extent = [0, 0];
        let mut tiles = Vec::new();
        let numbers = std::iter::once(0).chain(self.levels.iter().map(|level| level.window.level));
        for (level, size) in numbers.zip(self.maps().map(|map| map.raster.target().size())) {
            let slot = size.map(|side| side.next_multiple_of(SLOT_STEP));
            if corner[0] + slot[0] > ATLAS_WIDTH {
                corner = [0, extent[1]];
            }
            if (corner[1] + slot[1]) as usize > gpu.device().max_texture_side {
                break;
            }
            tiles.push((level, Rect { corner, size }));
            extent = [0, 1].map(|axis| extent[axis].max(corner[axis] + slot[axis]));
            corner[0] += slot[0];
        }
        if tiles.len() == 1 {
            self.tiles.clear();
            return Ok(());
        }
        let format = self.whole.raster.depth().format;
        let fits = |atlas: &Target| {
            atlas.depth().format == format && (0..2).all(|axis| atlas.size()[axis] >= extent[axis])
        };
        if !self.atlas.as_ref().is_some_and(fits) {
            let held = self.atlas.take().map_or([0, 0], |atlas| atlas.size());
            // Making a large texture takes milliseconds, so it grows by much at a time.
            let side = tiles[0].1.size[0];
            let size = [
                held[0].max(extent[0]).max(6 * side).min(ATLAS_WIDTH),
                held[1].max(extent[1]).max(side + 2 * SLOT_STEP),
            ];
            self.atlas = Some(Target::new(gpu, size, &[format])?);
            self.tiles.clear();
        }
        let atlas = self.atlas.as_ref().expect("it has just been made");
        for ((map, tile), &is_new) in self.maps().zip(&tiles).zip(drawn) {
            if is_new || !self.tiles.contains(tile) {
                map.raster.target().blit_depth(atlas, tile.1);
            }
        }
        self.tiles = tiles;
        Ok(())
    }

    /// Returns the texture for `glsl/lib/shadow.glsl`, and writes into the uniforms where each map lies in it.
    pub fn texture(&self, uniforms: &mut FrameUniforms) -> &Texture {
        let atlas = self.atlas.as_ref().filter(|_| self.tiles.len() > 1);
        let count = if atlas.is_some() { self.tiles.len() } else { 1 };
        uniforms.shadow_maps = count as i32;
        uniforms.shadow_coarsest = self.coarsest as f32;
        for (index, view) in self.maps().filter_map(DepthMap::shows).take(count).enumerate() {
            let Viewpoint { size: [width, height], near, far, .. } = view.viewpoint;
            let half = DVec3::new(width.into(), height.into(), 1.0) / 2.0;
            let texels_from_clip = DMat4::from_translation(half) * DMat4::from_scale(half);
            let clip_from_origin =
                view.viewpoint.clip_from_view() * view.viewpoint.view_from(uniforms.origin.into());
            // A `Rect` has y = 0 at the top, and a texture at the bottom.
            let [x, y] = atlas.map_or([0, 0], |atlas| {
                let [x, y] = self.tiles[index].1.corner;
                [x, atlas.size()[1] - y - height]
            });
            uniforms.shadow_slack =
                SLACK * (view.detail.edge_pixels / SLACK_EDGE_PIXELS).max(1.0).powf(1.5) as f32;
            uniforms.shadow_from_origin[index] = (texels_from_clip * clip_from_origin).as_mat4();
            uniforms.shadow_tiles[index] = Vec4::from([x, y, width, height].map(|texels| texels as f32));
            uniforms.shadow_scales[index] =
                Vec2::new(view.viewpoint.pixel_width().y as f32, (far - near) as f32);
        }
        atlas.map_or(self.whole.raster.depth(), |atlas| &atlas.images[0])
    }
}
