//! Where the camera is, and what that means for one frame.

use std::f64::consts::TAU;

use glam::dcamera::rh::{proj::opengl, view::look_to_mat3};
use glam::{DMat3, DMat4, DVec2, DVec3, dvec2, dvec3};

use super::base::{Ball, Form};
use super::surface::Surface;
use crate::Settings;

/// The share of the picture that the default camera fills.
const FILL: f64 = 0.91;

/// In world space, where the object spins and the camera does not.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Camera {
    pub eye: DVec3,
    pub target: DVec3,
    /// Vertical, in degrees.
    pub fov: f64,
}

impl Camera {
    /// The settings' camera, with what they leave open chosen so that the object fills most of the frame.
    pub fn new(surface: &Surface, settings: &Settings, [width, height]: [u32; 2]) -> Self {
        let toward_eye = match surface.base.form {
            Form::Sphere => DVec3::Z,
            Form::Plane => dvec3(0.0, 0.64, 0.77).normalize(),
            Form::Mesh => dvec3(0.52, 0.26, 0.8).normalize(),
        };
        let half_height = FILL * (settings.fov.to_radians() / 2.0).tan();
        let half = dvec2(half_height * f64::from(width) / f64::from(height.max(1)), half_height);
        let shell = surface.offsets(surface.usual_heights());
        let ball = surface.in_world(surface.ball_with(shell));
        let (lift, distance) = match surface.base.form {
            Form::Sphere => (0.0, ball.radius / half.min_element().atan().sin()),
            _ => frame(
                outline(surface, shell, ball.centre, settings.spin.is_some_and(|spin| spin != 0.0)),
                toward_eye,
                half,
            ),
        };
        let from_file = |point: [f64; 3]| DVec3::from(point) - surface.world_offset();
        let target = settings.target.map_or(ball.centre + DVec3::Y * lift, from_file);
        let framing = target + toward_eye * distance.max(1.2 * ball.radius);
        Self { eye: settings.eye.map_or(framing, from_file), target, fov: settings.fov }
    }
}

/// Points that span the object, counted from its centre: at every angle, if it spins.
fn outline(surface: &Surface, shell: [f64; 2], centre: DVec3, spins: bool) -> Vec<DVec3> {
    const TURNS: u32 = 24;
    let vertices = &surface.base.vertices;
    let some = vertices.iter().step_by(vertices.len() / 500 + 1);
    let points = some.flat_map(|vertex| {
        shell.map(|offset| {
            (vertex.position.as_dvec3() + vertex.direction.as_dvec3() * offset) * surface.scale - centre
        })
    });
    let turned = |point: DVec3| {
        (0..if spins { TURNS } else { 1 })
            .map(move |turn| point.rotate_y(TAU * f64::from(turn) / f64::from(TURNS)))
    };
    points.flat_map(turned).collect()
}

/// How far to raise the target, and how far from it to stand, for the points to fill a view.
fn frame(points: Vec<DVec3>, toward_eye: DVec3, half: DVec2) -> (f64, f64) {
    let view_from_world = looking(-toward_eye);
    let (mut lift, mut distance) = (0.0, 0.0);
    // Each depends a little on the other.
    for _ in 0..4 {
        let seen = || points.iter().map(|&point| view_from_world * (point - DVec3::Y * lift));
        distance =
            seen().map(|point| point.z + (point.truncate().abs() / half).max_element()).fold(0.0, f64::max);
        let rows = seen().map(|point| point.y / (distance - point.z).max(f64::MIN_POSITIVE));
        let (low, high) = rows.fold((half.y, -half.y), |(low, high), row| (low.min(row), high.max(row)));
        lift += 0.5 * (low + high) * distance;
    }
    (lift, distance)
}

/// How the object has turned about the vertical axis through its centre.
pub(crate) fn model_from_world(settings: &Settings, time: f64) -> DMat3 {
    DMat3::from_rotation_y(-(settings.spin.unwrap_or(0.0) * time % 360.0).to_radians())
}

/// How a picture is taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Lens {
    /// The tangents of half the fields of view, across and down.
    Perspective(DVec2),
    /// Half the picture's side.
    Parallel(f64),
}

/// A camera in model space, with planes that suit its distance from the surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Viewpoint {
    pub eye: DVec3,
    /// A rotation after the model's scale.
    pub view_from_model: DMat3,
    pub scale: DVec3,
    pub lens: Lens,
    pub size: [u32; 2],
    /// In the model's units, as all lengths here are.
    pub near: f64,
    pub far: f64,
    /// The eye's distance above the surface under it, negative below.
    pub altitude: f64,
}

fn looking(forward: DVec3) -> DMat3 {
    let forward = forward.normalize_or(DVec3::NEG_Z);
    // Straight down, the top of a map is at the top of the picture.
    let up = if forward.cross(DVec3::Y).length() > 1e-9 { DVec3::Y } else { DVec3::Z * forward.y };
    look_to_mat3(forward, up)
}

impl Viewpoint {
    pub fn new(surface: &Surface, settings: &Settings, time: f64, size: [u32; 2]) -> Self {
        let Camera { eye, target, fov } = Camera::new(surface, settings, size);
        let (scale, turn) = (surface.scale, model_from_world(settings, time));
        let unturned = |point: DVec3| {
            surface.base.bounds.centre * scale + turn * (point - surface.base.bounds.centre * scale)
        };
        let camera = Camera { eye: unturned(eye), target: unturned(target), fov }.flown(
            settings.camera,
            surface,
            time / settings.seconds,
            settings.spin.unwrap_or(0.0) == 0.0 && settings.drift == 0.0,
        );
        let eye = camera.eye / scale;
        let (bounds, altitude) = (surface.bounds(), surface.altitude(eye));
        let half_height = (camera.fov.to_radians() / 2.0).tan();
        let half = dvec2(half_height * f64::from(size[0]) / f64::from(size[1]), half_height);
        let distance = eye.distance(bounds.centre);
        // A wall beside the eye may be much nearer than the ground, and the picture's corners are
        // further from the eye than the near plane is.
        let nearest = f64::max(distance - bounds.radius, 0.1 * altitude.abs()).max(1e-6 * bounds.radius);
        Self {
            eye,
            view_from_model: looking(turn.transpose() * (camera.target - camera.eye))
                * turn.transpose()
                * DMat3::from_diagonal(scale),
            scale,
            lens: Lens::Perspective(half),
            size,
            near: 0.9 * nearest / half.extend(1.0).length(),
            far: 1.01 * (distance + bounds.radius),
            altitude,
        }
    }

    /// The view of a whole ball from a distant light.
    pub fn from_light(ball: Ball, toward_light: DVec3, side: u32) -> Self {
        Self {
            eye: ball.centre + 2.0 * ball.radius * toward_light,
            view_from_model: looking(-toward_light),
            scale: DVec3::ONE,
            lens: Lens::Parallel(ball.radius),
            size: [side; 2],
            near: ball.radius,
            far: 3.0 * ball.radius,
            altitude: ball.radius,
        }
    }

    pub fn clip_from_view(&self) -> DMat4 {
        let (near, far) = (self.near * self.scale.min_element(), self.far * self.scale.max_element());
        match self.lens {
            Lens::Perspective(half) => opengl::perspective(2.0 * half.y.atan(), half.x / half.y, near, far),
            Lens::Parallel(half) => opengl::orthographic(-half, half, -half, half, near, far),
        }
    }

    /// The tangents of half the fields of view; zero without perspective.
    pub fn half_view(&self) -> DVec2 {
        if let Lens::Perspective(half) = self.lens { half } else { DVec2::ZERO }
    }

    /// View space from coordinates that count from `origin`.
    pub fn view_from(&self, origin: DVec3) -> DMat4 {
        DMat4::from_mat3(self.view_from_model) * DMat4::from_translation(origin - self.eye)
    }

    /// A pixel's width is `x` times its distance, plus `y`.
    pub fn pixel_width(&self) -> DVec2 {
        // An uneven scale may bring a point nearer and make it larger at once.
        let per_row = 2.0 / f64::from(self.size[1]) * self.scale.min_element() / self.scale.max_element();
        match self.lens {
            Lens::Perspective(half) => dvec2(half.y * per_row, 0.0),
            Lens::Parallel(half) => dvec2(0.0, half * per_row),
        }
    }

    /// Whether every back face is hidden behind a front face.
    pub fn sees_only_fronts(&self, surface: &Surface) -> bool {
        // An offset past the centre turns a sphere inside out.
        let is_inverted = surface.base.form == Form::Sphere && surface.offset_bounds()[0] <= -1.0;
        let is_outside = self.altitude > 0.0 && matches!(self.lens, Lens::Perspective(_));
        surface.base.is_solid && is_outside && !is_inverted
    }

    /// Whether back faces can be dropped one by one. A mesh may fold over and show its own back.
    pub fn hides_back_faces(&self, surface: &Surface) -> bool {
        surface.base.form == Form::Sphere && self.sees_only_fronts(surface)
    }

    /// No part of the surface is taken to be nearer than this.
    pub fn clearance(&self) -> f64 {
        f64::max(0.7 * self.altitude.abs(), self.near)
    }

    /// The point of a ball that is nearest the eye. Shaders count from it, so that `f32` is most
    /// precise where pixels are smallest.
    pub fn origin_within(&self, ball: Ball) -> DVec3 {
        ball.centre + (self.eye - ball.centre).clamp_length_max(ball.radius)
    }
}
