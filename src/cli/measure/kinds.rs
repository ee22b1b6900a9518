//! The errors that `measure` can show, and the columns of its table.

use crate::output::measure::{ErrorMap, Errors};

/// An error that a heat map can show.
#[derive(Clone, Copy)]
pub(super) struct ErrorKind {
    /// The value of `--show`.
    pub name: &'static str,
    pub errors: fn(&Errors) -> &ErrorMap,
    pub title: &'static str,
    /// The error at the top of the colour scale. The outline's map has three colours and no scale.
    pub scale_top: Option<f64>,
    /// The JSON key of the figure that sums it up in a plot, and that figure's name there.
    pub figure: [&'static str; 2],
}

pub(super) const ERROR_KINDS: [ErrorKind; 6] = [
    ErrorKind {
        name: "ao",
        errors: |all| &all.ao,
        title: "error of ambient occlusion",
        scale_top: Some(0.3),
        figure: ["ao_rmse", "RMSE of ambient occlusion"],
    },
    ErrorKind {
        name: "position",
        errors: |all| &all.position,
        title: "pixels from the true surface",
        scale_top: Some(4.0),
        figure: ["position_error_px", "position error, in pixels"],
    },
    ErrorKind {
        name: "normal",
        errors: |all| &all.normal,
        title: "error of the normal, in degrees",
        scale_top: Some(30.0),
        figure: ["normal_error_degrees", "mean error of the normal, in degrees"],
    },
    ErrorKind {
        name: "shadow",
        errors: |all| &all.shadow,
        title: "error of the share of the light",
        scale_top: Some(1.0),
        figure: ["wrong_shadow_percent", "wrongly shadowed pixels, in percent"],
    },
    ErrorKind {
        name: "silhouette",
        errors: |all| &all.silhouette,
        title: "the outline",
        scale_top: None,
        figure: ["silhouette_error_percent", "missing and extra pixels, in percent"],
    },
    ErrorKind {
        name: "lit",
        errors: |all| &all.light,
        title: "FLIP against the path-traced picture",
        scale_top: Some(1.0),
        figure: ["flip", "mean FLIP"],
    },
];

/// Each column's heading, its JSON key and its number of decimals.
pub(super) const COLUMNS: [(&str, &str, usize); 11] = [
    ("FLIP", "flip", 3),
    ("AO RMSE", "ao_rmse", 4),
    ("position px", "position_error_px", 2),
    ("mean px", "mean_position_error_px", 2),
    ("normal deg", "normal_error_degrees", 2),
    ("outline %", "silhouette_error_percent", 2),
    ("shadow %", "wrong_shadow_percent", 2),
    ("leaked", "leaked_pixels", 0),
    ("steps", "mean_steps", 1),
    ("triangles", "triangles", 0),
    ("frame ms", "frame_ms", 2),
];
