//! Where the camera is, and what that means for one frame.

mod crop;
mod flight;
mod framing;

use glam::dcamera::rh::{proj::opengl, view::look_to_mat3};
use glam::{DMat3, DMat4, DVec2, DVec3, dvec2};

use crate::math::Ball;
use crate::settings::CameraPath;
use crate::surface::{BaseSurface, Surface};
pub(crate) use crop::Crop;
pub(crate) use framing::{FramedView, Framing};

/// An eye within this many radii of the surface is on it, and is moved [`EYE_LIFT`] radii away.
const ON_SURFACE: f64 = 1e-7;
const EYE_LIFT: f64 = 1e-4;
/// A cliff beside the eye may be much nearer than the ground below it. The near plane allows for one at this share of
/// the altitude.
const NEAREST_CLIFF: f64 = 0.1;
/// No part of the surface is taken to be nearer than this many radii, which bounds the range of depths.
const MIN_DISTANCE: f64 = 1e-6;
/// The near and far planes stand back from the surface by these factors, so that rounding clips nothing.
const NEAR_MARGIN: f64 = 0.9;
const FAR_MARGIN: f64 = 1.01;
/// An orthographic eye stands at least this many radii from the object's centre.
const ORTHOGRAPHIC_RADII: f64 = 1.1;
/// For the level of detail, no part of the surface is taken to be nearer than this share of the eye's altitude.
const CLEARANCE_SHARE: f64 = 0.7;

/// A camera in world space, where the object spins and the camera does not.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Camera {
    pub eye: DVec3,
    pub target: DVec3,
    /// The vertical field of view, in degrees.
    pub fov: f64,
}

/// How far the object has spun and the camera has flown, at one time.
#[derive(Clone, Copy)]
pub(crate) struct Motion {
    /// Undoes the object's spin about the vertical axis through its centre.
    pub model_from_world: DMat3,
    pub path: CameraPath,
    /// The share of the path that the camera has flown. From 1 to 2 it flies back.
    pub progress: f64,
    /// Whether the ground neither spins nor drifts.
    pub is_still: bool,
    /// Whether the object is a planet with an atmosphere, which a descent keeps in view.
    pub has_sky: bool,
}

/// How view space is projected onto the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Lens {
    /// The tangents of half the fields of view, across and down.
    Perspective(DVec2),
    /// An orthographic projection, with half the picture's width and height in view space.
    Parallel(DVec2),
}

/// A camera in model space, with near and far planes that suit its distance from the surface. Its lengths are in the
/// model's units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Viewpoint {
    pub eye: DVec3,
    /// Applies the model's scale, and then turns. It takes points that are relative to the eye.
    pub view_from_model: DMat3,
    /// The model's scale along each axis.
    pub scale: DVec3,
    pub lens: Lens,
    pub crop: Crop,
    /// The picture's width and height, in pixels.
    pub size: [u32; 2],
    pub near: f64,
    pub far: f64,
    /// The eye's height above the surface. It is negative if the eye is below the surface.
    pub altitude: f64,
}

/// The rotation into the space of an upright view along a direction.
fn looking(forward: DVec3) -> DMat3 {
    let forward = forward.normalize_or(DVec3::NEG_Z);
    // When the view is straight down, the top of a map is put at the top of the picture.
    let up = if forward.cross(DVec3::Y).length() > 1e-9 { DVec3::Y } else { DVec3::Z * forward.y };
    look_to_mat3(forward, up)
}

/// Lifts an eye that lies on the surface itself, from where it would see the triangles edge on, as shards.
fn off_the_surface(surface: &Surface, eye: DVec3) -> DVec3 {
    let Ball { centre, radius } = surface.bounds();
    if eye.distance(centre) > FAR_MARGIN * radius || surface.altitude(eye).abs() > ON_SURFACE * radius {
        return eye;
    }
    eye + surface.base.surface_point_under(eye).direction * (EYE_LIFT * radius)
}

impl Viewpoint {
    pub fn new(
        surface: &Surface,
        Camera { eye, target, fov }: Camera,
        motion: &Motion,
        size: [u32; 2],
    ) -> Self {
        let scale = surface.scale;
        let turn = motion.model_from_world;
        let centre = surface.mesh().bounds.centre * scale;
        let unturned = |point: DVec3| centre + turn * (point - centre);
        let camera = Camera { eye: unturned(eye), target: unturned(target), fov }.flown(surface, motion);
        let eye = off_the_surface(surface, camera.eye / scale);
        let bounds = surface.bounds();
        let altitude = surface.altitude(eye);
        let half_height = (camera.fov.to_radians() / 2.0).tan();
        let half = dvec2(half_height * f64::from(size[0]) / f64::from(size[1]), half_height);
        let distance = eye.distance(bounds.centre);
        let nearest = f64::max(distance - bounds.radius, NEAREST_CLIFF * altitude.abs())
            .max(MIN_DISTANCE * bounds.radius);
        Self {
            eye,
            view_from_model: looking(turn.transpose() * (camera.target - camera.eye))
                * turn.transpose()
                * DMat3::from_diagonal(scale),
            scale,
            lens: Lens::Perspective(half),
            crop: Crop::WHOLE,
            size,
            // The corners of the near plane are further from the eye than its middle is.
            near: NEAR_MARGIN * nearest / half.extend(1.0).length(),
            far: FAR_MARGIN * (distance + bounds.radius),
            altitude,
        }
    }

    /// The same view with parallel rays, as wide as this one is at `distance`. The eye steps back until the whole surface
    /// is in front of it.
    pub fn orthographic(self, surface: &Surface, distance: f64) -> Self {
        let Ball { centre, radius } = surface.bounds();
        let back = self.view_from_model.inverse() * DVec3::Z;
        let depth = -(self.view_from_model * (centre - self.eye)).z;
        let reach = radius * self.scale.max_element();
        let retreat = (ORTHOGRAPHIC_RADII * reach - depth).max(0.0);
        Self {
            eye: self.eye + back * retreat,
            lens: Lens::Parallel(self.half_view() * distance),
            near: (depth + retreat - FAR_MARGIN * reach) / self.scale.min_element(),
            far: (depth + retreat + FAR_MARGIN * reach) / self.scale.max_element(),
            altitude: (depth + retreat - reach) / self.scale.max_element(),
            ..self
        }
    }

    /// The view of a whole ball from a distant light, in a square picture of `side` pixels.
    pub fn from_light(ball: Ball, toward_light: DVec3, side: u32) -> Self {
        Self {
            eye: ball.centre + 2.0 * ball.radius * toward_light,
            view_from_model: looking(-toward_light),
            scale: DVec3::ONE,
            lens: Lens::Parallel(DVec2::splat(ball.radius)),
            crop: Crop::WHOLE,
            size: [side; 2],
            near: ball.radius,
            far: 3.0 * ball.radius,
            altitude: ball.radius,
        }
    }

    pub fn clip_from_view(&self) -> DMat4 {
        let near = self.near * self.scale.min_element();
        let far = self.far * self.scale.max_element();
        let centred = match self.lens {
            Lens::Perspective(half) => opengl::perspective(2.0 * half.y.atan(), half.x / half.y, near, far),
            Lens::Parallel(half) => opengl::orthographic(-half.x, half.x, -half.y, half.y, near, far),
        };
        DMat4::from_translation(-self.crop.shift.extend(0.0)) * centred
    }

    /// The tangents of half the fields of view; zero without perspective.
    pub fn half_view(&self) -> DVec2 {
        if let Lens::Perspective(half) = self.lens { half } else { DVec2::ZERO }
    }

    /// Half the picture's width and height; zero with perspective.
    pub fn half_size(&self) -> DVec2 {
        if let Lens::Parallel(half) = self.lens { half } else { DVec2::ZERO }
    }

    /// The ray in view space through a place on the picture, whose coordinates run from −1 to 1. Returns its point at
    /// depth 0, and the step from there to depth 1.
    pub fn ray(&self, place: DVec2) -> (DVec3, DVec3) {
        let place = place + self.crop.shift;
        ((place * self.half_size()).extend(0.0), (place * self.half_view()).extend(-1.0))
    }

    /// Like [`Self::ray`], but in model space, and for a place that is measured from the centre in picture heights.
    pub fn ray_in_model(&self, place: DVec2) -> (DVec3, DVec3) {
        let (start, step) =
            self.ray(place * dvec2(f64::from(self.size[1]) / f64::from(self.size[0]), 1.0) * 2.0);
        (self.eye + self.view_from_model.inverse() * start, self.view_from_model.inverse() * step)
    }

    /// A pixel's width in view space.
    pub fn width_at(&self, depth: f64) -> f64 {
        2.0 * (depth * self.half_view().y + self.half_size().y) / f64::from(self.size[1])
    }

    /// The transform into view space from model coordinates that are relative to `origin`.
    pub fn view_from(&self, origin: DVec3) -> DMat4 {
        DMat4::from_mat3(self.view_from_model) * DMat4::from_translation(origin - self.eye)
    }

    /// In the model's units, a pixel is at least `x` times its distance wide, plus `y`.
    pub fn pixel_width(&self) -> DVec2 {
        // An uneven scale may bring a point nearer and make it larger at once.
        let per_row = 2.0 / f64::from(self.size[1]) * self.scale.min_element() / self.scale.max_element();
        match self.lens {
            Lens::Perspective(half) => dvec2(half.y * per_row, 0.0),
            Lens::Parallel(half) => dvec2(0.0, half.y * per_row / self.scale.min_element()),
        }
    }

    /// Whether every back face is hidden behind a front face.
    pub fn sees_only_fronts(&self, surface: &Surface) -> bool {
        let is_inverted = surface.least_radius().is_some_and(|radius| radius <= 0.0);
        let is_outside = self.altitude > 0.0 && matches!(self.lens, Lens::Perspective(_));
        surface.is_solid() && is_outside && !is_inverted
    }

    /// Whether the GPU may cull back faces. Only a sphere allows it, since a displaced mesh may fold over and show its back.
    pub fn hides_back_faces(&self, surface: &Surface) -> bool {
        surface.least_radius().is_some() && self.sees_only_fronts(surface)
    }

    /// For the level of detail, no part of the surface is taken to be nearer to the eye than this.
    pub fn clearance(&self) -> f64 {
        f64::max(CLEARANCE_SHARE * self.altitude.abs(), self.near)
    }

    /// The point of a ball that is nearest the eye. Shaders hold positions relative to it, so that `f32` is most precise
    /// where pixels are smallest.
    pub fn origin_within(&self, ball: Ball) -> DVec3 {
        // Rounded to `f32`, so that a shader that subtracts the origin from a vertex gets the same bits as Rust does.
        (ball.centre + (self.eye - ball.centre).clamp_length_max(ball.radius)).as_vec3().as_dvec3()
    }
}
