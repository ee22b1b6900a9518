//! The descriptions of a frame and of an export: all that they depend on, with every `auto` resolved.

use std::path::PathBuf;

use glam::{DVec2, Vec3};

use crate::asset::Shared;
use crate::asset::material::Materials;
use crate::asset::mesh_format::MeshFormat;
use crate::asset::unit::Unit;
use crate::camera::Viewpoint;
use crate::lighting::light::Lighting;
use crate::lighting::ramp::ColorRamp;
use crate::lod::DetailRule;
use crate::settings::{Ao, AoQuality, Background, Normals, PicturePlace, Refine, Shading, ToneMap, Up, View};
use crate::surface::Surface;

pub(crate) struct FrameDescription {
    pub camera: Rasterisation,
    /// One for each light that casts a shadow. Those lights are the first of [`Lighting::lights`].
    pub shadows: Vec<ShadowView>,
    /// The surface from below and from above, if it stands on a floor.
    pub floor: Option<[Rasterisation; 2]>,
    pub appearance: Appearance,
    pub lighting: Lighting,
    pub occlusion: Occlusion,
    /// Whether rays across the screen look for the light that bounces off the surface.
    pub traces_bounce: bool,
    /// If the picture is path-traced, all the rest is drawn only until the paths have been traced.
    pub paths: Option<PathDescription>,
    pub probe: Option<(ProbedPass, PicturePlace)>,
    pub film: Film,
    pub execution: Execution,
}

/// The surface as a light sees it.
pub(crate) struct ShadowView {
    pub view: Rasterisation,
    /// How many times wider its texels may be than those of a hard shadow.
    pub coarsening: f64,
}

/// The pass whose samples `--probe` draws.
#[derive(Clone, Copy)]
pub(crate) enum ProbedPass {
    Occlusion,
    /// The ray of a technique that casts one.
    Ray,
}

/// What turns a view's patches into pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Rasteriser {
    Tessellator,
    Compute,
    /// A dense mesh, with this many segments along a patch's edge.
    Grid(u32),
    /// Rays through the prism over each patch.
    Prisms,
}

/// The inputs that determine one view's triangles and where they fall on screen. Serves as a depth map's cache key.
#[derive(Clone, PartialEq)]
pub(crate) struct Rasterisation {
    pub surface: Surface,
    pub detail: DetailRule,
    pub rasteriser: Rasteriser,
    /// The viewpoint that the level of detail is chosen for.
    pub chooser: Viewpoint,
    pub viewpoint: Viewpoint,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Appearance {
    pub materials: Shared<Materials>,
    pub shading: Shading,
    /// Roughness and metalness in place of the materials' own.
    pub given_factors: [Option<f32>; 2],
    pub ramp: ColorRamp,
    /// The number of contour lines under a height is x times that height, plus y.
    pub contours: Option<DVec2>,
    /// Whether the ramp replaces the materials' plain colours.
    pub ramp_wins: bool,
    /// Whether the colour map lies over the ramp's colours.
    pub has_overlay: bool,
    pub normals: Normals,
    pub marks_back_faces: bool,
    pub marks_kept_faces: bool,
    pub shows_normal_maps: bool,
    /// The number of steps along a ray that meets the relief head on.
    pub steps: u32,
    pub uses_cones: bool,
    pub refine: Refine,
}

pub(crate) struct Occlusion {
    /// The screen-space method. If `traced` is set, it is used only until the rays have been traced.
    pub method: Ao,
    pub traced: Option<TraceDescription>,
    pub quality: AoQuality,
    /// About how many places each pixel samples.
    pub samples: u32,
    pub bias: f64,
    /// The blur's radius, in pixels.
    pub blur: u32,
    /// A length in view space.
    pub radius: f64,
    pub strength: f64,
}

/// The inputs that determine a path-traced picture, before its exposure and its background.
#[derive(Clone, PartialEq)]
pub(crate) struct PathDescription {
    pub surface: Surface,
    pub viewpoint: Viewpoint,
    pub appearance: Appearance,
    pub lighting: Lighting,
    pub has_floor: bool,
    pub rays: u32,
}

/// The inputs that determine the true geometry and occlusion of a view.
#[derive(Clone, PartialEq)]
pub(crate) struct TraceDescription {
    pub surface: Surface,
    pub viewpoint: Viewpoint,
    /// The radius of occlusion, in view space.
    pub radius: f64,
    pub rays: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Encoding {
    /// 8 bits, after tone mapping.
    Srgb,
    /// 32-bit floats, as an EXR holds them.
    Linear,
    /// Floats that are measurements, taken once at each pixel's centre.
    Raw,
}

/// How the G-buffer becomes a picture.
pub(crate) struct Film {
    pub view: View,
    pub encoding: Encoding,
    pub background: Background,
    /// The exposure, in stops.
    pub exposure: f64,
    pub tone_map: ToneMap,
    pub wireframe: bool,
    /// Whether the polygons that a smooth base stands for are drawn over it.
    pub cage: bool,
    pub samples: u32,
    /// Whether the frame may take one sample, and blend it with the view's earlier frames.
    pub reuses_frames: bool,
    /// Fewer samples are taken if they would come to more triangles than this in all.
    pub sample_budget: u64,
}

/// How the frame is drawn, which does not change what it shows.
pub(crate) struct Execution {
    /// A folder to read the shaders from, in place of the built-in ones.
    pub shader_folder: Option<PathBuf>,
    /// Whether the screen-space passes are compute shaders.
    pub uses_compute: bool,
    /// The most 64-bit words that the driver's atomic operations can reach. It is 0 if it has only 32-bit ones.
    pub wide_atomic_words: usize,
    /// Whether to time the passes.
    pub is_timed: bool,
    /// Whether slow work may be left for later frames.
    pub is_progressive: bool,
}

#[derive(Clone)]
pub(crate) struct ExportDescription {
    pub surface: Surface,
    pub detail: ExportDetail,
    /// The number by which the user knows each of the surface's layers.
    pub layer_numbers: Vec<usize>,
    /// An error that suits the model's size.
    pub usual_error: f64,
    /// The most triangles that the file may have, including those of the walls and the base.
    pub max_triangles: Option<u32>,
    /// The thickness of a base under a terrain.
    pub solid: Option<f64>,
    /// Whether the thickness of its walls is measured.
    pub has_walls: bool,
    /// A wall that the relief makes thinner than this gets a warning.
    pub min_wall: Option<f64>,
    /// The number of holes that the relief leaves alone.
    pub kept_holes: usize,
    pub up: Up,
    /// The length of the model's unit in the file's: 1000 from a glTF to an STL. Pieces are multiplied by it as they
    /// are written.
    pub unit_factor: f64,
    /// For each material, the share of the relief's slopes that a normal map in the file shows already, and that the
    /// vertices' normals therefore leave out. It is empty if the file has no maps.
    pub slopes_in_normal_maps: Vec<f64>,
    /// What gives the vertices their colours, if the model's own vertex colours are not all.
    pub paint: Option<VertexPaint>,
    /// The material of a solid's walls and base.
    pub wall_material: usize,
    pub materials: Shared<Materials>,
    /// Roughness and metalness in place of the materials' own.
    pub given_factors: [Option<f32>; 2],
}

#[derive(Clone)]
pub(crate) struct VertexPaint {
    pub ramp: ColorRamp,
    /// For each material, the linear colour under the layers' own. It is `None` where the ramp shows.
    pub grounds: Vec<Option<Vec3>>,
}

/// An export in one format.
pub(crate) struct MeshFileDescription {
    pub mesh: ExportDescription,
    pub format: MeshFormat,
    /// The unit of the file's coordinates, where that is known.
    pub unit: Option<Unit>,
    /// How the picture colours the surface.
    pub appearance: Appearance,
    /// The pictures that are copied into the file or beside it.
    pub embedded: Vec<PathBuf>,
}

#[derive(Clone)]
pub(crate) enum ExportDetail {
    WithinError {
        error: f64,
        /// Whether the user is warned if the error is exceeded. If only a budget was given, the error is just an aim.
        is_promised: bool,
        budget: Option<u32>,
    },
    Levels(DetailRule, Box<Viewpoint>),
}
