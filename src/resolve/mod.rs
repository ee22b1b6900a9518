//! Turns settings and a scene into the description of a frame or an export. Every automatic default is chosen here,
//! except for those that decide what is loaded, which are in `scene/defaults.rs`.
//!
//! A description is a few small structs with no `auto` left in them. The folders that draw, trace and export see
//! only those, and use them as cache keys: what a struct leaves out cannot invalidate what was made from it.

mod applicability;
mod camera;
mod chosen;
mod description;
mod detail;
mod export;
mod faces;
mod frame;
mod layers;
mod light;
mod look;
mod mapping;
mod medium;
mod mesh_file;
mod occlusion;
mod setting_warnings;
mod shadow;
mod surface;
mod terrain;
mod traced;
mod video;

pub(crate) use applicability::{Applicability, MAPS_OF_SCULPT, Obstacle};
pub(crate) use camera::{camera, model_from_world, viewpoint};
pub(crate) use chosen::with_chosen_values;
pub(crate) use description::*;
pub(crate) use detail::{DEFAULT_LEVEL, dense_splits, detail_rule};
pub(crate) use export::export;
pub(crate) use frame::{Driver, Pace, Shot, frame, frame_of};
pub(crate) use layers::relief_moves;
pub(crate) use light::lighting;
pub(crate) use look::{appearance, exposure, given_factors, ramp, shading};
pub(crate) use medium::{DEFAULT_DIVIDER, Medium};
pub(crate) use mesh_file::{check_copied_files, mesh_file, model_unit};
pub(crate) use occlusion::ao_radius;
pub(crate) use setting_warnings::{warn_of_mesh_settings, warn_of_picture_settings};
pub(crate) use surface::{amount, default_amount, noise_frequency, size_factor, surface};
#[cfg(any(test, feature = "cli"))]
pub(crate) use terrain::exaggeration;
#[cfg(feature = "window")]
pub(crate) use terrain::{elevations, true_amount};
#[cfg(any(test, feature = "cli"))]
pub(crate) use traced::{trace, traces_light};
pub(crate) use video::{DEFAULT_JPEG_QUALITY, DEFAULT_VIDEO_QUALITY, frame_count, video_settings};
