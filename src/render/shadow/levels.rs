//! Which parts of the light's view need smaller texels than the map of the whole object has.
//!
//! Each level halves the texel. A level's texels and triangles are fixed in the light's view, and only its window follows
//! the camera, so shadows neither crawl nor pop.

use glam::{DVec2, DVec3, dvec2};

use crate::camera::{Lens, Viewpoint};
use crate::resolve::{FrameDescription, Rasterisation, ShadowView};
use crate::settings::Lod;

/// The next finer level sets in where a texel is this many pixels wide. That holds for triangles with edges of up to
/// `USUAL_EDGE` pixels, and coarser triangles get coarser shadows.
const COARSEST: f64 = 1.5;
const USUAL_EDGE: f64 = 10.0;
/// The share of a level over which it fades in.
pub(crate) const BLEND: f64 = 0.3;
/// The number of finer levels. Still finer texels would be lost in the rounding of `f32`.
pub(crate) const LEVELS: usize = 11;

/// The camera's depth is read back at this many samples along the picture's longer side.
const PROBE_SIDE: u32 = 96;
/// The ground between two samples may be this many times nearer or further than they are.
const DEPTH_SLACK: f64 = 1.08;
/// Windows end on multiples of this many texels, so that small moves leave them as they are.
const SNAP: f64 = 64.0;
const LARGEST_SIDE: f64 = 4096.0;

/// A box in one level's texels: across the light's view, and along it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Window {
    pub level: usize,
    low: DVec3,
    high: DVec3,
}

impl Window {
    pub fn holds(&self, other: &Self) -> bool {
        self.low.truncate().cmple(other.low.truncate()).all() && self.high.cmpge(other.high).all()
    }

    /// The window with a margin, so that the camera can move a little before it is drawn again.
    pub fn widened(self) -> Self {
        let room = SNAP * (0.1 * (self.high - self.low) / SNAP).ceil();
        Self { low: self.low - room, high: self.high + room, ..self }.limited()
    }

    /// Crops the window to the largest map, about its middle.
    fn limited(self) -> Self {
        let excess =
            SNAP * (0.5 * (self.high - self.low - LARGEST_SIDE) / SNAP).ceil().max(DVec3::ZERO).with_z(0.0);
        Self { low: self.low + excess, high: self.high - excess, ..self }
    }

    /// The part of the light's view that the window covers.
    pub fn within(&self, light: &Viewpoint) -> Viewpoint {
        let texel = texel_at(light, self.level);
        let size = (self.high - self.low).truncate();
        let middle = self.low.midpoint(self.high).with_z(0.0) * texel;
        Viewpoint {
            eye: light.eye + light.view_from_model.transpose() * middle,
            lens: Lens::Parallel(size * (0.5 * texel)),
            size: size.as_uvec2().into(),
            far: self.high.z * texel,
            ..*light
        }
    }
}

fn texel_at(light: &Viewpoint, level: usize) -> f64 {
    light.pixel_width().y / f64::from(1 << level)
}

/// The width of a texel, in pixels, at which the next level sets in. A moving picture makes do with one level less.
pub(super) fn coarsest(frame: &FrameDescription, shadow: &ShadowView) -> f64 {
    let haste = if frame.film.reuses_frames { 2.0 } else { 1.0 };
    let detail = &frame.camera.detail;
    let edge = if detail.lod == Lod::Screen { detail.edge_pixels } else { USUAL_EDGE };
    COARSEST * haste * shadow.coarsening * (edge / USUAL_EDGE).clamp(1.0, 2.0)
}

/// The level that a depth asks for, as a real number. At 0 and below the whole map will do.
fn level_at(depth: f64, frame: &FrameDescription, light: &Viewpoint, coarsest: f64) -> f64 {
    let Rasterisation { viewpoint: camera, surface, .. } = &frame.camera;
    (texel_at(light, 0) * surface.mean_scale() / (coarsest * camera.width_at(depth))).log2()
}

/// The size of the depth picture that [`windows`] takes, unless the surface is too far away to need any.
pub(super) fn probe_size(frame: &FrameDescription, light: &Viewpoint, coarsest: f64) -> Option<[u32; 2]> {
    let camera = &frame.camera.viewpoint;
    let ball = frame.camera.surface.usual_bounds();
    let nearest = f64::max(camera.eye.distance(ball.centre) - ball.radius, 0.3 * camera.altitude.abs());
    let longer = camera.size[0].max(camera.size[1]);
    (level_at(nearest * camera.scale.min_element(), frame, light, coarsest) > 0.0)
        .then(|| camera.size.map(|side| (side * PROBE_SIDE).div_ceil(longer).min(side)))
}

/// The windows that cover what the camera sees, the coarsest first. `depths` is the camera's depth buffer at `size`,
/// top row first.
pub(super) fn windows(
    frame: &FrameDescription,
    light: &Viewpoint,
    coarsest: f64,
    size: [u32; 2],
    depths: &[f32],
) -> Vec<Window> {
    let camera = &frame.camera.viewpoint;
    let view_from_clip = camera.clip_from_view().inverse();
    let light_from_view = light.view_from(camera.eye) * camera.view_from(camera.eye).inverse();
    let cell = dvec2(2.0, -2.0) / DVec2::from(size.map(f64::from));
    let mut boxes = [(DVec3::INFINITY, DVec3::NEG_INFINITY); LEVELS + 1];
    for (index, &depth) in (0..).zip(depths).filter(|(_, depth)| **depth < 1.0) {
        let place =
            (dvec2((index % size[0]).into(), (index / size[0]).into()) + 0.5) * cell - dvec2(1.0, -1.0);
        let point = view_from_clip.project_point3(place.extend(2.0 * f64::from(depth) - 1.0));
        let asked = level_at(-point.z, frame, light, coarsest);
        let slack = DEPTH_SLACK.log2();
        let [first, last] =
            [asked - slack - BLEND, asked + slack].map(|level| (level.ceil() as usize).min(LEVELS));
        let [near, far] = match camera.lens {
            Lens::Perspective(_) => [point / DEPTH_SLACK, point * DEPTH_SLACK],
            Lens::Parallel(half) => [0.2, -0.2].map(|share| point + DVec3::Z * (share * half.y)),
        }
        .map(|end| light_from_view.transform_point3(end) * DVec3::new(1.0, 1.0, -1.0));
        for (low, high) in &mut boxes[first..=last] {
            *low = low.min(near.min(far));
            *high = high.max(near.max(far));
        }
    }
    // In texels. It leaves room for the shadow's filter, and for what lies between two samples of the depth.
    let margin = 16.0 + 2.0 * f64::from(camera.size[0] / size[0]);
    let window = |level: usize| {
        let (low, high) = boxes[level];
        let texel = texel_at(light, level);
        let low = ((low / texel - margin) / SNAP).floor() * SNAP;
        let high = ((high / texel + margin) / SNAP).ceil() * SNAP;
        low.is_finite().then(|| Window { level, low, high }.limited())
    };
    (1..=LEVELS).filter_map(window).collect()
}
