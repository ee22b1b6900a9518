//! The uniforms that every shader can read, as `frame`. Those of the surface's layers are in `layers.rs`.

use std::f64::consts::TAU;

use glam::{DMat4, DVec2, DVec3, Mat3, Mat4, Vec2, Vec3, Vec4, dvec2};

use super::assets::first_color_texel;
use super::shadow::MAX_MAPS;
use crate::camera::Viewpoint;
use crate::gpu::uniform_block;
use crate::lighting::light::{Light, MAX_LIGHTS};
use crate::lod::Detail;
use crate::resolve::FrameDescription;
use crate::settings::MAX_RAMP_STOPS;
use crate::settings::PicturePlace;
use crate::surface::BaseSurface;

/// A wide lamp is shaded as this many parts, which give it about its shape and its colours. They share one shadow.
pub(super) const LAMP_PARTS: usize = 4;
/// A lamp is one part if the tangent of its angular radius is under this.
const SMALL_SPREAD: f64 = 0.08;

uniform_block! {
    /// Positions are relative to `origin`, a point of model space near the eye.
    FrameUniforms as frame {
        /// The point of model space that positions are relative to.
        origin: Vec3,
        /// The origin's squared length less 1, computed in `f64`, for the sphere.
        origin_excess: f32,
        /// The centre of the base, in model space.
        centre: Vec3,
        /// Whatever the base's own file needs.
        base_parameters: Vec4,
        /// The number of base triangles. In their table, the owning triangles start there.
        triangle_count: i32,
        /// Where the vertices' colours start in that table.
        first_color_texel: i32,
        /// The number of patches in `patch_corners`. Those after them are whole base triangles.
        listed_patches: i32,
        /// Whether the eye is outside a solid, so that no back face can be seen.
        hides_back_faces: bool,
        /// For a block: the numbers of the first patch of its walls and of its underside, and the underside's y.
        first_wall: i32,
        first_of_underside: i32,
        underside: f32,
        /// Transforms, named by the spaces that they go to and from. In view space the eye looks along -z.
        view_from_origin: Mat4,
        clip_from_view: Mat4,
        model_from_view: Mat3,
        /// What a length of 1 in model space comes to in view space, on average.
        mean_scale: f32,
        /// The picture's size in pixels.
        size: Vec2,
        /// With perspective, the tangents of half the fields of view. Otherwise it is zero.
        half_view: Vec2,
        /// Without perspective, half the view's width and height. Otherwise it is zero.
        half_size: Vec2,
        /// The two parts of a `Crop`, which says what an inset shows of the whole picture.
        crop_share: Vec2,
        crop_shift: Vec2,
        /// The object's centre in view space, and its radius.
        view_bounds: Vec4,

        /// This anti-aliasing sample: its offset in pixels, its weight in the running mean, and its
        /// change to the pattern of ambient occlusion.
        jitter: Vec2,
        sample_share: f32,
        pattern_turn: Vec2,
        pattern_shift: f32,
        /// Takes a point to where it was in the last frame, without that frame's jitter.
        earlier_clip_from_view: Mat4,
        /// This frame's weight in the blend with the earlier ones.
        frame_share: f32,

        /// The eye that the level of detail is chosen for, and the least distance from it that is counted.
        detail_eye: Vec3,
        clearance: f32,
        /// The lowest and the highest usual offset.
        shell: Vec2,
        /// A vertex's footprint is x times its distance from that eye, plus y.
        vertex_filter: Vec2,
        /// `--detail`.
        distance_detail: f32,
        /// The reciprocals of the distances at which `auto` has left tessellation: by the relief's size on screen, and
        /// by `--lod-distance`.
        fallback_rates: Vec2,
        /// The offsets between which parallax rays search, and their number of steps.
        marched_offsets: Vec2,
        steps: f32,

        /// The length that a height of 1 comes to.
        amount: f32,
        /// One over the surface's magnification.
        footprint_scale: f32,
        /// The height that leaves a point where it is.
        midlevel: f32,
        /// The offset of the sea, which nothing lies below.
        sea: f32,
        /// Nearly all of the surface lies between these heights.
        usual_heights: Vec2,
        /// The length that a texel of 1 in the materials' own height map comes to.
        texel_depth: f32,
        /// How far into a triangle heights are bent to meet a seam's owner, as a barycentric weight.
        seam_band: f32,
        /// The widths of the turn toward a mitre and of the fade toward kept faces.
        mitre_band: f32,
        kept_band: f32,
        /// Always 0. A compiler cannot know that, so adding it to a loop's count keeps the loop rolled.
        zero: i32,

        /// The radius of ambient occlusion in view space, then `--ao-strength` and `--ao-bias`.
        ao_radius: f32,
        ao_strength: f32,
        ao_bias: f32,
        /// The place of `--probe`, in pixels from the bottom left.
        probe: Vec2,
        /// The height ramp's stops: an sRGB colour, and its height in w.
        ramp: [Vec4; MAX_RAMP_STOPS],
        /// The number of contour lines under a height is x times that height, plus y.
        contours: Vec2,
        /// Turns a direction of view space into the environment's own.
        environment_from_view: Mat3,
        /// The environment's diffuse light, without the lamps that are among `lights`. See `lib/harmonics.glsl`.
        harmonics: [Vec3; 9],
        /// Brings the environment to a standard brightness.
        light_gain: f32,
        /// The factor that `--exposure` multiplies light by.
        exposure: f32,
        /// The counterpart of `light_gain` for the environment's textures, which are normalised already.
        reflection_gain: f32,
        /// The number of lights. Those from `first_lamp` on are the environment's, and one before them is added to it.
        light_count: i32,
        first_lamp: i32,
        /// The direction toward each light in view space, and in w the tangent of half its width.
        lights: [Vec4; MAX_LIGHTS],
        /// What a white matte surface reflects when it faces each light, and in w the number of that light's parts.
        light_colors: [Vec4; MAX_LIGHTS],
        /// The parts, `LAMP_PARTS` places for each light, in the form of `lights`.
        light_parts: [Vec4; MAX_LIGHTS * LAMP_PARTS],
        /// Each part's share of its light's red, green and blue.
        part_shares: [Vec3; MAX_LIGHTS * LAMP_PARTS],
        /// The number of the light whose shadow maps are bound. It is 0, the key light, except in `post/fill_shadow.glsl`.
        shadow_light: i32,
        /// That light's direction in view space, and the tangent of half its width.
        light_direction: Vec3,
        light_spread: f32,
        /// The number of its maps.
        shadow_maps: i32,
        /// By how many texels the shadow maps' triangles may miss the relief.
        shadow_slack: f32,
        /// The width of a texel, in pixels, at which a finer map sets in.
        shadow_coarsest: f32,
        /// For each shadow map, the transform to its texels and its depth.
        shadow_from_origin: [Mat4; MAX_MAPS],
        /// Each map's corner and size in the atlas.
        shadow_tiles: [Vec4; MAX_MAPS],
        /// The lengths that one texel of each map and its whole range of depth stand for.
        shadow_scales: [Vec2; MAX_MAPS],
        /// The floor's point under the object's centre, and the object's radius.
        floor: Vec4,
        /// The floor's depth in the view from below.
        floor_depth: f32,
        /// The radius of the planet's ground, and the thickness of its atmosphere.
        atmosphere: Vec2,
        /// Roughness and metalness as the user gave them, or else negative.
        given_factors: Vec2,
    }
}

fn pair(values: [f64; 2]) -> Vec2 {
    DVec2::from(values).as_vec2()
}

/// A place of the whole picture in the pixels of a viewpoint, which may show only a part of it.
fn in_pixels(PicturePlace { x, y }: PicturePlace, Viewpoint { crop, size, .. }: &Viewpoint) -> Vec2 {
    let in_crop = dvec2(2.0 * x - 1.0, 1.0 - 2.0 * y) / crop.share - crop.shift;
    (0.5 + 0.5 * in_crop.as_vec2()) * pair(size.map(f64::from))
}

impl FrameUniforms {
    pub(super) fn new(
        frame: &FrameDescription,
        viewpoint: &Viewpoint,
        detail: &Detail,
        origin: DVec3,
    ) -> Self {
        let FrameDescription { lighting: light, appearance, .. } = frame;
        let surface = &frame.camera.surface;
        let displacement = &surface.displacement;
        let view_from_environment = light.view_from_environment(viewpoint);
        let bounds = surface.usual_bounds();
        let mut uniforms = Self {
            origin: origin.as_vec3(),
            origin_excess: (origin.length_squared() - 1.0) as f32,
            centre: surface.mesh().bounds.centre.as_vec3(),
            base_parameters: surface.base.shader_parameters(),
            triangle_count: surface.mesh().triangles.len() as i32,
            first_color_texel: first_color_texel(surface.mesh()) as i32,
            underside: (surface.underside.unwrap_or(0.0) - origin.y) as f32,
            view_from_origin: viewpoint.view_from(origin).as_mat4(),
            clip_from_view: viewpoint.clip_from_view().as_mat4(),
            model_from_view: viewpoint.view_from_model.inverse().as_mat3(),
            mean_scale: surface.mean_scale() as f32,
            size: pair(viewpoint.size.map(f64::from)),
            half_view: viewpoint.half_view().as_vec2(),
            half_size: viewpoint.half_size().as_vec2(),
            crop_share: viewpoint.crop.share.as_vec2(),
            crop_shift: viewpoint.crop.shift.as_vec2(),
            view_bounds: (viewpoint.view_from_model * (bounds.centre - viewpoint.eye))
                .extend(surface.in_world(bounds).radius)
                .as_vec4(),
            jitter: Vec2::ZERO,
            sample_share: 1.0,
            frame_share: 1.0,
            pattern_turn: Vec2::X,
            pattern_shift: 0.0,
            detail_eye: (detail.eye - origin).as_vec3(),
            clearance: detail.clearance as f32,
            shell: pair(detail.shell),
            vertex_filter: detail.vertex_filter().as_vec2(),
            distance_detail: detail.distance_detail as f32,
            fallback_rates: pair(detail.ladder.map(|distance| distance.recip().clamp(1e-18, 1e18))),
            marched_offsets: pair(displacement.marched_offsets()),
            steps: appearance.steps as f32,
            amount: displacement.amount as f32,
            footprint_scale: surface.magnification().recip() as f32,
            midlevel: displacement.midlevel as f32,
            sea: displacement.sea.max(f32::MIN.into()) as f32,
            usual_heights: pair(displacement.usual_heights()),
            mitre_band: displacement.borders().and_then(|borders| borders.mitre_band).unwrap_or_default()
                as f32,
            kept_band: displacement
                .borders()
                .and_then(|borders| borders.kept)
                .map_or(0.0, |fade| fade.band as f32),
            texel_depth: displacement.materials_map().map_or(0.0, |(_, depth)| depth as f32),
            seam_band: surface.mesh().seam_band,
            ao_radius: frame.occlusion.radius as f32,
            ao_strength: frame.occlusion.strength as f32,
            ao_bias: frame.occlusion.bias as f32,
            probe: frame.probe.map_or(Vec2::ZERO, |(_, place)| in_pixels(place, viewpoint)),
            ramp: std::array::from_fn(|stop| appearance.ramp.stops.get(stop).copied().unwrap_or_default()),
            contours: appearance.contours.unwrap_or_default().as_vec2(),
            environment_from_view: view_from_environment.transpose().as_mat3(),
            harmonics: light.harmonics().ambient_factors().map(|factor| factor.as_vec3()),
            light_gain: light.environment_gain as f32,
            reflection_gain: (light.environment_gain / light.environment.normalising_gain()) as f32,
            light_count: light.lights().count() as i32,
            first_lamp: light.added.is_some().into(),
            atmosphere: pair(light.atmosphere.unwrap_or_default()),
            given_factors: appearance.given_factors.map(|given| given.unwrap_or(-1.0)).into(),
            exposure: frame.film.exposure.exp2() as f32,
            ..Self::default()
        };
        uniforms.lights[0] = uniforms.in_view(&light.key_light());
        for (index, light) in light.lights().enumerate() {
            let count = if light.is_lamp() && light.spread > SMALL_SPREAD { LAMP_PARTS } else { 1 };
            uniforms.lights[index] = uniforms.in_view(light);
            uniforms.light_colors[index] = light.color.as_vec3().extend(count as f32);
            for (slot, (part, share)) in (LAMP_PARTS * index..).zip(light.parts(count)) {
                uniforms.light_parts[slot] = uniforms.in_view(&part);
                uniforms.part_shares[slot] = share.as_vec3();
            }
        }
        uniforms.choose_shadow_light(0);
        uniforms
    }

    /// A light in the form of [`Self::lights`].
    fn in_view(&self, light: &Light) -> Vec4 {
        (self.environment_from_view.transpose() * light.direction.as_vec3()).extend(light.spread as f32)
    }

    pub(super) fn choose_shadow_light(&mut self, index: usize) {
        self.shadow_light = index as i32;
        self.light_direction = self.lights[index].truncate();
        self.light_spread = self.lights[index].w;
    }

    /// The uniforms for one of `count` anti-aliasing samples, which lie on a lattice centred on the pixel.
    pub(super) fn for_sample(&self, index: u32, count: u32) -> Self {
        const GOLDEN: f64 = 0.618_033_988_749_895;
        // Each sample has a row and a column of its own when the stride shares no factor with the count.
        let is_coprime = |stride: &u32| (2..=*stride).all(|factor| stride % factor + count % factor != 0);
        let stride = ((f64::from(count) * (1.0 - GOLDEN)) as u32..).find(is_coprime).unwrap_or(1);
        let cell = if count == 4 { [1, 3, 0, 2][index as usize] } else { index * stride % count };
        let jitter = (dvec2(index.into(), cell.into()) + 0.5) / f64::from(count) - 0.5;
        let shift = DMat4::from_translation((2.0 * jitter / self.size.as_dvec2()).extend(0.0));
        Self {
            clip_from_view: shift.as_mat4() * self.clip_from_view,
            jitter: jitter.as_vec2(),
            sample_share: 1.0 / (index + 1) as f32,
            pattern_turn: DVec2::from_angle(TAU * GOLDEN * f64::from(index)).as_vec2(),
            pattern_shift: index as f32 / count as f32,
            ..self.clone()
        }
    }
}
