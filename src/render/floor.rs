//! The ground under the object: where it lies, and how much of the sky the object hides from it.

use glam::DVec3;

use super::context::FrameContext;
use super::depth_map::DepthMap;
use super::patch_buffer::PatchBuffer;
use super::shaders::ProgramKey;
use super::uniforms::FrameUniforms;
use super::variant::Variant;
use crate::Result;
use crate::camera::Viewpoint;
use crate::gpu::{Draw, Format, Geometry, Gpu, Stage, Target, Texture};
use crate::resolve::Rasterisation;
use crate::surface::Surface;

/// The side of the floor's map of ambient visibility, in texels.
const VISIBILITY_MAP_SIDE: u32 = 384;

pub(super) struct Floor {
    patches: PatchBuffer,
    /// The object's depth as seen from below and from above.
    depth_maps: [DepthMap; 2],
    /// The depth of the object's lowest point in the view from below.
    depth: f32,
    /// The share of the sky that each point of the floor sees. Shaders read it as `floor_openness`.
    ambient_visibility: Option<Target>,
}

pub(super) fn program() -> ProgramKey {
    ProgramKey::new(
        &[(Stage::Vertex, "post/screen.vert"), (Stage::Fragment, "ao/floor.frag")],
        Variant::default().value("SIDE", VISIBILITY_MAP_SIDE),
    )
}

/// The y of the lowest vertex whose relief moves it only sideways. An upright card or an open tube rests on such a vertex,
/// and the view from below sees it only edge-on.
fn lowest_upright(surface: &Surface) -> f64 {
    const LARGEST_TILT: f32 = 0.02;
    if !surface.displacement.is_height_field() {
        return f64::INFINITY;
    }
    let upright = surface.mesh().vertices.iter().filter(|vertex| vertex.direction.y.abs() < LARGEST_TILT);
    upright.map(|vertex| vertex.position.y).fold(f32::INFINITY, f32::min).into()
}

impl Floor {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            patches: PatchBuffer::new(gpu)?,
            depth_maps: Default::default(),
            depth: 0.0,
            ambient_visibility: None,
        })
    }

    /// Drops the cache keys, which would otherwise keep the old scene in memory.
    pub fn clear_cache_keys(&mut self) {
        self.depth_maps.iter_mut().for_each(DepthMap::clear_cache_keys);
        self.patches.clear_cache_keys();
    }

    /// Writes the floor's position and size to `uniforms`, and returns its map of ambient visibility.
    pub fn update(
        &mut self,
        context: &mut FrameContext,
        views: &[Rasterisation; 2],
        uniforms: &mut FrameUniforms,
    ) -> Result<&Texture> {
        let mut is_new = false;
        for (map, view) in self.depth_maps.iter_mut().zip(views) {
            is_new |= map.update(context, &mut self.patches, view)?;
        }
        let [below, above] = self.depth_maps.each_ref().map(|map| &map.raster);
        let Viewpoint { eye, near, far, .. } = views[0].viewpoint;
        if is_new {
            // A triangle that is seen edge-on may leave a line of any depth, so only a whole 2×2 block counts.
            let depths: Vec<f32> = below.target().read(0)?;
            let row = below.target().size()[0] as usize;
            // Each window starts at a block's first texel, and ends at its last in the next row.
            let farthest_in_block =
                |window: &[f32]| window[0].max(window[1]).max(window[row]).max(window[row + 1]);
            let upright = (lowest_upright(&views[0].surface) - eye.y - near) / (far - near);
            self.depth =
                depths.windows(row + 2).map(farthest_in_block).fold(1.0, f32::min).min(upright as f32);
        }
        let floor_centre = eye + DVec3::Y * (near + f64::from(self.depth) * (far - near));
        uniforms.floor = (floor_centre - DVec3::from(uniforms.origin)).extend((far - near) / 2.0).as_vec4();
        uniforms.floor_depth = self.depth;
        let target = Target::reuse(
            &mut self.ambient_visibility,
            context.gpu,
            [VISIBILITY_MAP_SIDE; 2],
            &[Format::Rgba16f],
        )?;
        if is_new {
            context.set_uniforms(uniforms);
            let program = &context.program(program())?;
            let inputs = &context.inputs(&[("from_below", below.depth()), ("from_above", above.depth())]);
            context.gpu.draw(&Draw {
                program,
                inputs,
                target,
                geometry: Geometry::Triangles(1),
                cull_back_faces: false,
            })?;
        }
        Ok(&target.images[0])
    }
}
