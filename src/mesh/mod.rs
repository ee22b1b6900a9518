//! Turns loose triangles into a base mesh that stays closed when it is displaced.
//!
//! A model goes through three forms. A [`Soup`] holds the triangles as the file has them. A [`Shell`] is that soup
//! welded and repaired, with its connectivity and hard edges known. A [`BaseMesh`] is a shell prepared for one choice
//! of UVs and kept faces, in the layout that the shaders read.
//!
//! Three words are used throughout. A *point* is a distinct position after welding. A *corner* is one triangle's use of
//! a point. A *wedge* is the set of attributes (UV, normal, colour, material) that some of a point's corners share, so
//! a point on a UV seam has two wedges.

mod base_mesh;
mod even;
mod facets;
mod features;
mod labels;
mod links;
mod outline;
mod points;
mod prepare;
mod repair;
pub(crate) mod search;
mod sets;
mod shell;
mod soup;
mod stats;
mod subdivision;
mod uv;
mod vertices;
mod wedges;
pub(crate) mod work;

pub(crate) use base_mesh::{BaseMesh, NO_SEAM, Owners, Triangle, Vertex};
pub(crate) use even::Fineness;
#[cfg(feature = "window")]
pub(crate) use features::faces::FaceFinder;
pub(crate) use features::keep::{Kept, Selection};
pub(crate) use features::margins::Margins;
pub(crate) use labels::PlaceLabel;
pub(crate) use outline::{Outline, Polygon};
pub(crate) use prepare::Preparation;
pub(crate) use repair::{Mended, United};
pub(crate) use shell::{Joining, Shell, Unusable};
pub(crate) use soup::{BY_ANGLE, FLAT, Soup, SoupCorner, SoupFace, WHITE};
pub(crate) use stats::ShellStats;
pub(crate) use subdivision::{Cage, CageRules, Curved, Jet, MAX_CAGE_CORNERS};
pub(crate) use uv::layout::{Layout, ProjectedFace, Projector, front_of, view_along};
pub(crate) use uv::tangents::FileTangent;
pub(crate) use uv::tiles::{TILE_GRID, Tile, TileSource, tile_origin};
