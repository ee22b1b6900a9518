//! Guesses what a picture is for, where neither a flag nor a model says.

use std::path::Path;

use super::Guess;
use super::content::{is_grey, is_logo, looks_like_normals, looks_like_vectors};
use super::globe::covers_a_sphere;
use super::naming::{FileName, MapLabel};
use super::terrain::{is_placed_artwork, is_terrain};
use crate::formats::picture::DecodedImage;
use crate::formats::role::Role;
use crate::settings::Key;

/// What a picture is used as, and why. A packed map has several roles.
#[derive(Clone, Copy)]
pub(crate) struct RoleGuess {
    pub roles: &'static [Role],
    pub evidence: &'static str,
}

impl RoleGuess {
    pub const PACKED_ELEVATIONS: Self = Self::new(&[Role::Height], "its colours pack elevations");

    const fn new(roles: &'static [Role], evidence: &'static str) -> Self {
        Self { roles, evidence }
    }

    /// Whether the picture displaces the surface.
    pub fn gives_relief(self) -> bool {
        matches!(self.roles, [Role::Height | Role::Vector])
    }

    /// The record of this guess, for one of its roles.
    pub fn for_role(self, role: Role, path: &Path) -> Guess {
        Guess::new(role.setting(), path.to_string_lossy(), self.evidence)
    }
}

/// What a picture's own name or pixels tell. `is_in_named_set` says whether any of the pictures that came with it has
/// a role in its name. The result is `None` for an ordinary colour picture, which needs [`by_company`].
pub(crate) fn by_itself(path: &Path, picture: &DecodedImage, is_in_named_set: bool) -> Option<RoleGuess> {
    let is_grey = is_grey(picture);
    let is_normals = looks_like_normals(picture);
    let name = FileName::of(path);
    // By itself, an "alpha" is what sculptors call a brush's height map.
    let label = name.closing_label().or((is_in_named_set && name.ends_in_alpha()).then_some(MapLabel::Alpha));
    Some(match label {
        _ if looks_like_vectors(picture) => {
            RoleGuess::new(&[Role::Vector], "it holds floats in colour that are often negative")
        }
        _ if picture.can_hold_radiance() && covers_a_sphere(picture) && !is_grey && !is_normals => {
            RoleGuess::new(&[Role::Environment], "it is an HDR picture in colour, twice as wide as high")
        }
        // A place may have a name such as "col", and a difference of two surveys is called "diff".
        _ if is_grey && picture.is_elevation() && is_terrain(picture) => {
            RoleGuess::new(&[Role::Height], "it holds elevations, and says where it lies")
        }
        // Normal maps are often called bump maps, so here the pixels overrule the name.
        Some(label) if !(is_normals && label.roles() == [Role::Height]) => {
            RoleGuess::new(label.roles(), "its name says so")
        }
        _ if is_normals => {
            RoleGuess::new(&[Role::Normal], "it holds unit vectors that on the whole point straight out")
        }
        _ if is_grey => RoleGuess::new(&[Role::Height], "it is grey"),
        _ => return None,
    })
}

/// What else the scene has, beside a colour picture without a role.
#[derive(Clone, Copy)]
pub(crate) struct Company {
    pub has_heights: bool,
    pub has_model: bool,
    pub has_height_channel: bool,
    /// Whether the model is for printing, or maps lie on it only once. A logo is then meant to be embossed.
    pub suits_a_stamp: bool,
}

/// The role of an ordinary colour picture.
pub(crate) fn by_company(picture: &DecodedImage, company: Company) -> RoleGuess {
    if company.has_heights {
        RoleGuess::new(&[Role::Color], "it is in colour, and another file gives the heights")
    } else if !company.has_model {
        RoleGuess::new(&[Role::Height], "no other file gives the heights")
    } else if company.has_height_channel {
        RoleGuess::new(&[Role::Height], "--height-channel is given")
    } else if company.suits_a_stamp && is_logo(picture) {
        RoleGuess::new(&[Role::Height], "it is a logo on a clear ground")
    } else {
        RoleGuess::new(&[Role::Color], "it is in colour, and comes with a model")
    }
}

/// Beside a terrain, any partly clear picture is an overlay, even one that holds only a black line. `by_itself` is the
/// role that it has so far.
pub(crate) fn beside_terrain(picture: &DecodedImage, by_itself: Option<RoleGuess>) -> Option<RoleGuess> {
    // Within a crop, a route may be all clear and a photograph all snow.
    let is_cropped = picture.uncropped().size() != picture.size();
    let may_only_seem_grey = is_cropped
        && by_itself.is_some_and(RoleGuess::gives_relief)
        && (picture.has_rgb() || picture.has_alpha());
    let evidence = if is_terrain(picture) {
        return by_itself;
    } else if may_only_seem_grey {
        "it has colour or alpha channels, and comes with a terrain"
    } else if !picture.has_varying_alpha() {
        return by_itself;
    } else if is_placed_artwork(picture) {
        "it says where it lies, but is 8-bit grey with alpha, so it is artwork rather than a tile of terrain"
    } else {
        "it is partly clear, and comes with a terrain"
    };
    Some(RoleGuess::new(&[Role::Color], evidence))
}

/// The record of joining several grey, georeferenced pictures into one terrain. `tiles` is the value of the setting.
pub(crate) fn further_tiles(tiles: String) -> Guess {
    let evidence = "they are grey and say where they lie, so they are further tiles of the terrain";
    Guess::new(Key::height_tiles, tiles, evidence)
}

/// The role of a picture that a model calls its bump map.
pub(crate) fn of_bump_map(picture: &DecodedImage) -> Role {
    if looks_like_normals(picture) { Role::Normal } else { Role::Height }
}

/// How a map came by its role, when no flag named it and it was not given by itself.
#[derive(Clone, Copy)]
pub(crate) enum FoundMap {
    InFolder,
    BesideModelsMaps,
    AsBumpMap,
}

impl FoundMap {
    pub fn guess(self, role: Role, path: &Path) -> Guess {
        let evidence = match (self, role) {
            (Self::InFolder, _) => "its name says so",
            (Self::BesideModelsMaps, _) => {
                "it lies beside the model's other maps, and is named as their displacement"
            }
            (Self::AsBumpMap, Role::Normal) => "the model calls it a bump map, and it holds unit vectors",
            (Self::AsBumpMap, _) => "the model calls it a bump map, and it holds no unit vectors",
        };
        Guess::new(role.setting(), path.to_string_lossy(), evidence)
    }
}
