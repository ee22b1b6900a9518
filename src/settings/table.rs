//! Every setting, declared once.
//!
//! A row has the setting's help as its doc comment, then its name, type and default, then the range of its numbers
//! after `in`, and last its [`Usage`] after `=>`: which commands use it, and what it needs in order to have an effect.
//! The first sentence of the doc comment is the short help, so it must stand by itself.

use std::path::PathBuf;

use super::animation::Animations;
use super::choices::*;
use super::commands::*;
use super::comparison::{Comparison, Labels};
use super::declare::{Declaration, settings};
use super::formulas::{Color, FormulaText};
use super::insets::Insets;
use super::level::Level;
use super::lists::{PicturePlace, TileSize};
use super::needs::Need::*;
use super::occlusion::{AoBlur, AoStrength, CLASSIC_AO_STRENGTH, DEFAULT_AO_BLUR};
use super::ramp::RampChoice;
use super::terrain::{Crop, NoData, Paths, Sun};
use super::usage::SliderSpan::*;
use super::usage::*;
use super::value::Value;

/// A setting that shapes the relief.
const RELIEF: Usage = used_by(SHAPING).pins_camera();
/// A setting that shapes the relief, and changes what `inspect` reports of the files too.
const INSPECTED_RELIEF: Usage = used_by(EVERY_COMMAND).pins_camera();
/// A map of the material, and one that a bake has no use for.
const MATERIAL_MAP: Usage = used_by(EVERY_COMMAND).reloads();
const UNBAKED_MAP: Usage = used_by(EVERY_COMMAND.except(BAKE)).reloads();
/// A setting of the camera. An export has a camera only if its triangles are chosen for a view.
const CAMERA: Usage = used_by(GEOMETRY).needs(&[ViewDependentMesh]);
/// A setting that changes the lit picture but not its cost, so that `measure` uses it only for `--show lit`.
const LOOK: Usage = used_by(PICTURES.and(MEASURE));
/// A setting of the screen-space methods of ambient occlusion.
const SCREEN_SPACE_AO: Usage = used_by(DRAWING).needs(&[ScreenSpaceAo, AoView, Rasterised]);
const NOISE: Usage = RELIEF.needs(&[NoiseRelief]);

settings! {
    /// Everything that decides a picture. A field has the name of its flag, and `None` leaves the
    /// choice to the program.
    ///
    /// ```
    /// let mut settings = relievo::Settings::default();
    /// settings.amount = Some(0.2);
    /// settings.set("level", "8")?;
    /// assert_eq!(settings.lod, relievo::settings::Lod::Fixed);
    /// // Naming a further layer adds it.
    /// settings.set("layer2.formula", "param k = 9; sin(k * x)")?;
    /// settings.set("param.k", "20")?;
    /// # Ok::<(), relievo::Error>(())
    /// ```
    pub struct Settings {
        "Surface" {
            /// The built-in shape that is displaced.
            shape: Shape = Shape::Icosahedron
                => used_by(EVERY_COMMAND).needs(&[BuiltInShape, InspectedFile]);
            /// A model to displace instead of the shape: OBJ, STL, PLY, 3MF, glTF, GLB or FBX.
            /// An STL or 3MF model implies `--up z`.
            mesh: Option<PathBuf> = None
                => used_by(EVERY_COMMAND).reloads();
            /// The axis that points up in the mesh files that are read and written. Pictures always have +Y up.
            /// So does glTF, and an FBX file names its own axis.
            up: Up = Up::Auto
                => used_by(EVERY_COMMAND).needs(&[OpenUpAxis]);
            /// Whether a model's polygons are used as they are, or smoothed first. The default is `flat`, or
            /// `catmull-clark` for an FBX file that is marked as a subdivision cage.
            base: Option<BaseKind> = None
                => used_by(EVERY_COMMAND).needs(&[PolygonBase, InspectedFile]).reloads();
            /// What stays sharp at the open border of a subdivision cage. The default is the file's own rule, or
            /// `edges` if it has none.
            boundary: Option<Boundary> = None
                => used_by(SHAPING).needs(&[SubdivisionCage, OpenCage]).reloads();
            /// How a subdivision cage's UVs are smoothed. Use the rule that the maps were baked with.
            uv_smooth: UvSmooth = UvSmooth::Borders
                => used_by(SHAPING).needs(&[SubdivisionCage]).reloads().label("UV smooth");
            /// Says that the maps were baked against this very model, and so make up for its facets. The relief is then
            /// shaded by the normal map alone, or without one by its own true slopes.
            baked: bool = false
                => used_by(SHAPING).needs(&[Model, AnyRelief]);
            /// Resizes the base so that its longest side has this length. All other lengths are then measured on
            /// the resized base.
            size: Option<f64> = None, in 1e-6..=1e9
                => used_by(EVERY_COMMAND).needs(&[GivenLength, InspectedTrueScale]).slider(Between(1.0, 300.0));
            /// Scales the model after it is displaced, along the axes of its file. A single number scales all three.
            /// The height of a shape or a terrain is along Y, or along Z with `--up z`.
            scale: [f64; 3] = [1.0; 3], in 1e-6..=1e6
                => used_by(EVERY_COMMAND).needs(&[VisibleScale, InspectedTrueScale]);
            /// Edges that bend by more than this many degrees are hard. The default is 40 for a CAD part, and a
            /// scan has no hard edges by default.
            crease_angle: Option<f64> = None, in 0..=180
                => used_by(EVERY_COMMAND).needs(&[Model, NoSubdivisionCage, NoNormalsInFile]);
            /// Joins a model's open edges where they are at most this far apart. 0 turns all repair off.
            /// The default is four millionths of the model's size.
            weld: Option<f64> = None, in 0..=1e9
                => used_by(EVERY_COMMAND).needs(&[Model]).slider(Radii(1e-6, 0.01));
        }
        "Relief" {
            /// The height map, in which white is high. Implies `--displace texture`.
            height: Option<PathBuf> = None
                => INSPECTED_RELIEF.needs(&[NoVectorMap, MapRelief]).reloads().label("Height map");
            /// A folder of maps, named the way that ambientCG, Poly Haven, Substance or Quixel name them.
            /// Implies `--displace texture`.
            maps: Option<PathBuf> = None
                => INSPECTED_RELIEF.reloads().label("Map folder");
            /// A vector displacement map to use instead of a height map. Implies `--displace texture`. With it, the
            /// default amount is 1, and the midlevel does not apply.
            vector_map: Option<PathBuf> = None
                => INSPECTED_RELIEF.needs(&[MapRelief]).reloads();
            /// A height function to use instead of a height map, or a .formula file that holds one. It is written as in GLSL,
            /// and reads the point `p`, the normal `n`, `uv`, the time `t` and the offset `h` of the layers under it.
            /// Implies `--displace texture`.
            formula: Option<FormulaText> = None
                => RELIEF.needs(&[TextureRelief]).reloads();
            /// The coordinate system of the vector map's vectors.
            vector_space: VectorSpace = VectorSpace::Auto
                => INSPECTED_RELIEF.needs(&[VectorMap, MapRelief]);
            /// The order of the channels in a tangent-space vector map.
            vector_order: VectorOrder = VectorOrder::Auto
                => INSPECTED_RELIEF.needs(&[VectorMap, MapRelief, TangentVectors]);
            /// The axis that points up in an object-space vector map.
            vector_up: VectorUp = VectorUp::Auto
                => INSPECTED_RELIEF.needs(&[VectorMap, MapRelief, ObjectVectors]);
            /// The channel of the height map that holds the heights.
            height_channel: HeightChannel = HeightChannel::Auto
                => INSPECTED_RELIEF.needs(&[HeightFile, MapRelief]).reloads();
            /// How heights are interpolated between the height map's texels.
            interpolation: Interpolation = Interpolation::Auto
                => INSPECTED_RELIEF.needs(&[NoVectorMap, MapRelief]).reloads();
            /// The source of the relief. A model that has no height map gets no relief by default, unless you give
            /// `--amount` or a setting of the noise.
            displace: Displace = Displace::Noise
                => INSPECTED_RELIEF.needs(&[InspectedFile]);
            /// The depth of the relief, in the model's units. A point moves along its normal by
            /// amount × (height − midlevel). The default suits the model's size and the source of the relief.
            amount: Option<f64> = None, in -1e9..=1e9
                => INSPECTED_RELIEF.needs(&[AnyRelief, InspectedTrueScale]).slider(Relief);
            /// The height that leaves a point where it is. Greater heights raise it, and lesser ones lower it.
            midlevel: f64 = 0.5, in -1e6..=1e6
                => RELIEF.needs(&[HeightRelief]).slider(Between(0.0, 1.0));
            /// How many times the maps repeat across the surface.
            tile: f64 = 1.0, in 0.01..=1024
                => INSPECTED_RELIEF.needs(&[MapOrUvs, AutoTileSize, InspectedTrueScale]).slider(Between(1.0, 64.0));
            /// How the maps are projected onto the surface.
            mapping: Mapping = Mapping::Auto
                => INSPECTED_RELIEF.needs(&[MapOrUvs, InspectedVectorMap]);
            /// Makes black high and white low.
            invert: bool = false
                => RELIEF.needs(&[NoVectorMap, MapRelief]);
            /// Stretches the height map's values, so that its lowest texel is 0 and its highest is 1.
            stretch: bool = false
                => RELIEF.needs(&[NoVectorMap, MapRelief, UnstretchedMap]);
            /// Smooths the height map with a Gaussian blur of this standard deviation, in texels.
            blur: f64 = 0.0, in 0..=1024
                => RELIEF.needs(&[MapRelief]).slider(Between(0.0, 16.0)).reloads();
            /// Covers all ground below this level with flat water. The level is an elevation on a terrain whose
            /// map has units, and a height from 0 to 1 elsewhere.
            sea_level: Option<f64> = None, in -1e9..=1e9
                => RELIEF.needs(&[StackOfHeights]).slider(Elevations);
        }
        "Layers" {
            /// How a layer's offset joins the offset of the layers under it, which is 0 under the first.
            blend: Blend = Blend::Add
                => RELIEF.needs(&[AnyRelief]);
            /// A formula for how much of a layer applies, from 0 to 1, or a .formula file that holds one.
            mask: Option<FormulaText> = None
                => RELIEF.needs(&[AnyRelief]).reloads();
            /// A picture of how much of a layer applies, in which white is all of it. It is placed as the layer's map is.
            mask_map: Option<PathBuf> = None
                => RELIEF.needs(&[AnyRelief]).reloads();
            /// A layer's colour where its height is above its midlevel, as #rrggbb.
            color: Option<Color> = None
                => used_by(SHAPING).needs(&[AnyRelief, SomeAmount, ColorView]);
            /// Whether a layer counts. A hidden one keeps its settings.
            visible: bool = true
                => RELIEF.needs(&[AnyRelief]).not_in_panel();
        }
        "Terrain" {
            /// More elevation tiles to join to the height map, separated by `|`. Giving several tiles as files
            /// sets this for you.
            height_tiles: Option<Paths> = None
                => used_by(EVERY_COMMAND).needs(&[NamedHeightFile, MapRelief]).reloads();
            /// Uses only this part of the height map. The numbers are in the map's own coordinates or in degrees, or in
            /// pixels from the top left if it has no coordinates.
            crop: Option<Crop> = None, in -1e12..=1e12
                => used_by(EVERY_COMMAND).needs(&[HeightFile, MapRelief]).reloads();
            /// The depth of the relief as a multiple of true scale, instead of `--amount`.
            exaggeration: Option<f64> = None, in 1e-6..=1e6
                => used_by(EVERY_COMMAND).needs(&[MapRelief, AutoAmount, KnownCellSize, InspectedTrueScale])
                    .slider(Between(0.1, 10.0));
            /// The width of one texel on the ground, in metres, for a map that does not say. A second number gives
            /// its depth.
            cell_size: Option<TileSize> = None, in 1e-9..=1e9
                => used_by(EVERY_COMMAND).needs(&[HeightFile, MapRelief]).reloads();
            /// The unit of the height map's elevations.
            elevation_unit: ElevationUnit = ElevationUnit::Auto
                => used_by(EVERY_COMMAND).needs(&[HeightFile, MapRelief, CellsWithOwnUnit]);
            /// What to do with cells that have no data: `fill`, `hole`, or an elevation to give them. By default
            /// they are filled from their neighbours, with a warning if there are many. `hole` also cuts a picture
            /// out along its alpha.
            no_data: Option<NoData> = None
                => used_by(EVERY_COMMAND).needs(&[MissingCells]).reloads();
        }
        "Placing" {
            /// The axis of a cylindrical or planar mapping, in the model's file. The default is the up axis, but a
            /// cylinder follows a model that is round about another.
            mapping_axis: Option<Axis> = None
                => RELIEF.needs(&[MapOrUvs, NotPlaneBase, AxialMapping]).label("Axis");
            /// The width of one repeat of the maps in the model's units, instead of `--tile`. A second number gives
            /// its height.
            tile_size: Option<TileSize> = None, in 1e-9..=1e12
                => INSPECTED_RELIEF.needs(&[MapOrUvs, InspectedTrueScale]);
            /// Turns the maps counter-clockwise by this many degrees.
            map_rotation: f64 = 0.0, in -360..=360
                => RELIEF.needs(&[MapOrUvs]).slider(Between(-180.0, 180.0));
            /// Moves the maps to the right and up, where 1 is a whole repeat.
            map_offset: [f64; 2] = [0.0; 2], in -1024..=1024
                => RELIEF.needs(&[MapOrUvs]);
            /// Whether the maps repeat. Turn it off to apply them once, as for a logo. The rest of the surface then
            /// takes the height of the map's border.
            repeat: bool = true
                => RELIEF.needs(&[AnyMap, NotTriplanar]);
            /// Turns the maps upside down, for a model whose v coordinate runs the other way. Each UDIM tile is
            /// flipped in its own place.
            flip_v: bool = false
                => INSPECTED_RELIEF.needs(&[MapOrUvs, InspectedVectorMap]);
        }
        "Faces" {
            /// Which flat faces of a model are left undisplaced.
            keep: Keep = Keep::None
                => RELIEF.needs(&[AnyRelief, PolygonBase]);
            /// Leaves the face nearest to each of these points undisplaced. The points are in the coordinates of the
            /// model's file.
            keep_at: Option<Vec<[f64; 3]>> = None, in -1e12..=1e12
                => RELIEF.needs(&[AnyRelief, PolygonBase]);
            /// Displaces only these faces of a model, and those of `--only-at`.
            only: Only = Only::All
                => RELIEF.needs(&[AnyRelief, PolygonBase]);
            /// Displaces only the face nearest to each of these points, and those of `--only`. The points are in the
            /// coordinates of the model's file.
            only_at: Option<Vec<[f64; 3]>> = None, in -1e12..=1e12
                => RELIEF.needs(&[AnyRelief, PolygonBase]);
            /// A face that a point names ends at hard edges, and where a fillet has turned it by this many degrees.
            face_angle: f64 = 40.0, in 0..=360
                => RELIEF.needs(&[NamedPoints]).slider(Between(0.0, 180.0));
            /// Whether a part's bores, counterbores, nut traps and slots stay as they are, under every layer.
            keep_holes: bool = true
                => RELIEF.needs(&[PartWithHoles]);
        }
        "Material" {
            /// The colour (albedo) map.
            color_map: Option<PathBuf> = None
                => MATERIAL_MAP.needs(&[ColorView]);
            /// The tangent-space normal map.
            normal_map: Option<PathBuf> = None
                => MATERIAL_MAP;
            /// Whether the normal map's green channel points up or down.
            normal_format: NormalFormat = NormalFormat::Auto
                => MATERIAL_MAP.needs(&[NormalMap]);
            /// The roughness map.
            roughness_map: Option<PathBuf> = None
                => UNBAKED_MAP.needs(&[LitView, DirectLight]);
            /// The metalness map.
            metalness_map: Option<PathBuf> = None
                => UNBAKED_MAP.needs(&[LitView, PbrMaterial]);
            /// A map of baked ambient occlusion.
            occlusion_map: Option<PathBuf> = None
                => UNBAKED_MAP.needs(&[LitView]);
            /// A map that cuts holes in the surface. The holes are where it is transparent or, if it has no alpha,
            /// where it is dark.
            opacity_map: Option<PathBuf> = None
                => UNBAKED_MAP;
            /// How the surface reflects light. The default is `ambient`, or `pbr` if there are material maps,
            /// `--light`, `--sun`, `--light-size`, a sea or an atmosphere.
            material: Option<Shading> = None
                => used_by(DRAWING).needs(&[LitView]);
            /// The material's roughness. If there is a roughness map, this multiplies it.
            roughness: Option<f64> = None, in 0..=1
                => used_by(GEOMETRY.except(BENCH)).needs(&[LitView, DirectLight, FormatWithMaterials, MeasuredLight]);
            /// The material's metalness. If there is a metalness map, this multiplies it.
            metalness: Option<f64> = None, in 0..=1
                => used_by(GEOMETRY.except(BENCH)).needs(&[LitView, PbrMaterial, FormatWithMaterials, MeasuredLight]);
            /// Colours the surface by its height. It takes a name, or your own colours from the lowest up, each with an optional
            /// elevation or height: `'#274b3a@400,#d9c9a0,#ffffff@3000'`. The default suits the base and the source of the
            /// relief, and is `off` with flat normals.
            ramp: Option<Ramp> = None, as RampChoice
                => used_by(SHAPING).needs(&[NoColorMap, ColorView]);
            /// Draws a line at every multiple of this elevation, and a bolder one at every fifth. On relief without units it is a
            /// step of the height, which runs from 0 to 1.
            contours: Option<f64> = None, in 1e-9..=1e9
                => used_by(DRAWING).needs(&[StackOfHeights, ColorView, NoTracedLight]).slider(Between(0.01, 1000.0));
            /// Whether the surface is shaded smoothly, or as flat triangles.
            normals: Normals = Normals::Smooth
                => used_by(DRAWING);
        }
        "Noise" {
            /// The kind of noise.
            noise: NoiseKind = NoiseKind::Fbm
                => NOISE;
            /// Bends the noise into swirls (domain warping). 1 is strong.
            warp: f64 = 0.0, in 0..=2
                => NOISE;
            /// The frequency of the noise's first octave, in cells per unit of length. The default suits the
            /// model's size.
            noise_frequency: Option<f64> = None, in 1e-9..=1e6
                => NOISE.slider(PerRadius(0.2, 100.0)).label("Frequency");
            /// How many octaves of noise are summed. Each has twice the frequency of the one before. The default is as many
            /// as show, or 1 for cellular noise.
            noise_octaves: Option<u32> = None, in 1..=20
                => NOISE.label("Octaves");
            /// The noise's random seed.
            seed: u32 = 0
                => NOISE.slider(Between(0.0, 50.0));
            /// How fast the noise changes over time, in cells per second.
            drift: f64 = 0.0, in -100..=100
                => RELIEF.needs(&[NoiseRelief, LaterMoment]).slider(Between(0.0, 1.0));
        }
        "Technique" {
            /// The technique that draws the relief.
            technique: Technique = Technique::Tessellation
                => used_by(DRAWING);
            /// The steps that a ray takes in parallax occlusion or shell mapping. This is the count for a ray that meets
            /// the surface head on; a grazing ray takes more.
            steps: u32 = 16, in 1..=256
                => used_by(DRAWING).needs(&[RayMarching, StackOfHeights]);
            /// How parallax occlusion or shell mapping looks for the relief. Cone steps need a single height map.
            search: Search = Search::Linear
                => used_by(DRAWING).needs(&[RayMarching, StackOfHeights]);
            /// How parallax occlusion or shell mapping locates the hit between a ray's last two steps.
            refine: Refine = Refine::Linear
                => used_by(DRAWING).needs(&[RayMarching, StackOfHeights]);
            /// The distance at which `--technique auto` stops tessellating. At twice that distance it gives up the
            /// next technique, and so on. By default it goes only by the relief's size on screen.
            lod_distance: Option<f64> = None, in 1e-9..=1e12
                => used_by(DRAWING).needs(&[AutoTechnique]).slider(Radii(0.1, 100.0)).label("LOD distance");
        }
        "Detail" {
            /// One tessellation level for every patch, where 1 is the base mesh. A whole number has equal spacing, and a
            /// fraction such as 4.5 has fractional odd spacing. Implies `--lod fixed`, whose default level is 32.
            level: Option<u32> = None, in 1..=64 as Level
                => used_by(GEOMETRY).needs(&[Patches, NoMaxError, FixedLod]);
            /// How the level of detail is chosen.
            lod: Lod = Lod::Screen
                => used_by(GEOMETRY).needs(&[Patches, NoMaxError]).label("LOD");
            /// How many times each base triangle is split in four before it is tessellated. With
            /// `--technique vertex`, the default gives about a million triangles.
            subdivide: Option<u32> = None, in 0..=12
                => used_by(GEOMETRY).needs(&[NoMaxError, NoTracedLight]).slider(Between(0.0, 8.0));
            /// The length to aim for in the triangles' edges, in pixels. Edges are made shorter where the surface
            /// bends, and longer where it is flat.
            edge_pixels: f64 = 10.0, in 1..=512
                => used_by(GEOMETRY).needs(&[Patches, ScreenLod, ViewDependentMesh]).slider(Between(2.0, 128.0));
            /// How finely `--lod distance` tessellates. It is the level given to an edge whose length equals its
            /// distance from the eye.
            detail: f64 = 200.0, in 1..=10000
                => used_by(GEOMETRY).needs(&[Patches, DistanceLod, NoMaxError]).slider(Between(4.0, 2000.0));
            /// The most triangles to make. Detail is lowered evenly to stay within it. With `--lod screen` the
            /// default is 1.45 million, and more above 1080p. An export has no limit by default.
            max_triangles: Option<u32> = None, in 1..=1000000000
                => used_by(GEOMETRY).needs(&[NoTracedLight]).slider(Between(1e3, 1e7));
            /// Skips the patches that the camera cannot see.
            cull: bool = true
                => used_by(DRAWING).needs(&[CulledPatches]);
        }
        "Light" {
            /// An equirectangular picture that lights the scene. The default is a generated sky.
            environment: Option<PathBuf> = None
                => used_by(DRAWING.and(INSPECT)).needs(&[EnvironmentView]).reloads();
            /// Turns the environment about the vertical axis by this many degrees.
            environment_rotation: f64 = 0.0, in -360..=360
                => used_by(DRAWING).needs(&[EnvironmentView]).label("Rotation");
            /// Brightens the picture by this many stops. At 0, every environment gives the same average brightness.
            /// The default is 0, or up to 1.25 for a dark colour map.
            exposure: Option<f64> = None, in -16..=16
                => LOOK.needs(&[ExposedView, MeasuredLight]).slider(Between(-4.0, 4.0));
            /// How light is brought into the range of a display.
            tone_map: ToneMap = ToneMap::Neutral
                => LOOK.needs(&[ExposedView, DisplayedPicture, MeasuredLight]);
            /// What is drawn behind the object.
            background: Background = Background::Studio
                => used_by(DRAWING);
            /// The direction toward a light of your own. It is added to the environment and turns with it, and takes the
            /// place of the built-in sky's sun. Without it, `phong` is lit from the environment's brightest part.
            light: Option<[f64; 3]> = None, in -1e12..=1e12
                => used_by(DRAWING).needs(&[NoSun, LightView, AllowedLight]);
            /// The light's direction as two angles, instead of `--light`. They are the degrees clockwise from north,
            /// which is −Z, and the degrees above the horizon.
            sun: Option<Sun> = None, in -360..=360
                => used_by(DRAWING).needs(&[LightView, AllowedLight]);
            /// The strength of that light, relative to the environment's.
            light_strength: f64 = 1.0, in 0..=100
                => used_by(DRAWING).needs(&[LitView, DirectLight, AddedLight]).slider(Between(0.0, 4.0));
            /// The light's angular diameter, in degrees. A larger light casts softer shadows. With no light of your own,
            /// a size above 0 replaces that of the environment's brightest lamp.
            light_size: f64 = 0.0, in 0..=45
                => used_by(DRAWING).needs(&[LightView, AllowedLight, AnyLight, ShadowsOn]);
            /// Whether the lights cast shadows.
            shadows: bool = true
                => used_by(DRAWING).needs(&[LightView, VisibleLight, AnyLight]);
            /// Traces rays across the screen, for the light that bounces off the surface and its reflections of itself.
            /// Without them that light is estimated from the ambient occlusion, as it is while the window's view moves.
            bounce: bool = true
                => used_by(DRAWING).needs(&[LitView, PbrMaterial, AoMethod, NoAir, SeveralSamples, Rasterised]);
            /// Adds a floor under the object, which receives its shadow and its ambient occlusion.
            floor: bool = false
                => used_by(DRAWING).needs(&[LitView]);
            /// The thickness of the air round a planet, in the model's units. 0 is no air.
            atmosphere: f64 = 0.0, in 0..=1e9
                => used_by(DRAWING).needs(&[SphereBase, VisibleAir]).slider(Radii(0.0, 0.3));
        }
        "Ambient occlusion" {
            /// The method of ambient occlusion.
            ao: Ao = Ao::Ssao
                => used_by(DRAWING).needs(&[AoView, Rasterised]).label("Method");
            /// How far ambient occlusion looks for occluders, in the model's units. The default suits the
            /// model's size.
            ao_radius: Option<f64> = None, in 1e-9..=1e9
                => used_by(DRAWING).needs(&[AoMethod, AoView, NoTracedLight]).slider(Radii(0.01, 1.0)).label("Radius");
            /// How strongly ambient occlusion darkens the picture. It is an exponent: 1 is physically correct, and
            /// more deepens the creases. The default is 1 with `pbr`, and otherwise 2.
            ao_strength: f64 = CLASSIC_AO_STRENGTH, in 0..=8 as AoStrength
                => LOOK.needs(&[AoMethod, LitView, Rasterised, MeasuredLight]).label("Strength");
            /// How much work ambient occlusion does.
            ao_quality: AoQuality = AoQuality::Medium
                => used_by(DRAWING).needs(&[ScreenSpaceAo, AoView, Rasterised, OpenAoQuality]).label("Quality");
            /// How many samples ambient occlusion takes for each pixel. By default the method and its quality decide.
            ao_samples: Option<u32> = None, in 1..=256
                => SCREEN_SPACE_AO.label("Samples");
            /// How far above the surface an occluder must be, so that a surface does not shade itself. It is the sine of
            /// an angle for `ssao` and `gtao`, and a share of the radius for `hemisphere`. The default suits the method.
            ao_bias: Option<f64> = None, in 0..=1
                => SCREEN_SPACE_AO.slider(Between(0.0, 0.5)).label("Bias");
            /// The radius in pixels of the blur that follows ambient occlusion. 0 or `off` shows the noise.
            ao_blur: u32 = DEFAULT_AO_BLUR, in 0..=8 as AoBlur
                => SCREEN_SPACE_AO.label("Blur");
            /// Draws what one pixel sampled: its ambient occlusion's radius and samples, or its parallax ray. X and Y are
            /// shares of the width and height, from the top left. In the window, Alt+click sets it.
            probe: Option<PicturePlace> = None, in 0..=1
                => used_by(PICTURES).needs(&[ProbedPass, DisplayedPicture]);
            /// The rays per pixel of the references: `--technique reference`, `--ao reference` and `measure`.
            rays: u32 = 256, in 1..=65536
                => used_by(DRAWING).needs(&[TracedRays, AoView]).slider(Between(16.0, 4096.0));
        }
        "Camera" {
            /// The camera's position. By default it stands where the object fills most of the picture.
            eye: Option<[f64; 3]> = None, in -1e12..=1e12
                => CAMERA;
            /// The point that the camera looks at. The default is the object's centre.
            target: Option<[f64; 3]> = None, in -1e12..=1e12
                => CAMERA;
            /// The camera's projection. Both kinds show the same width at the target's distance.
            projection: Projection = Projection::Perspective
                => CAMERA;
            /// The vertical field of view, in degrees.
            fov: f64 = 30.0, in 0.1..=170
                => CAMERA.slider(Between(5.0, 120.0)).pins_camera().label("Field of view");
            /// How fast the object turns, in degrees per second. The default is 10 in the window, one whole
            /// turn over the length of a video, and 0 in a timeline.
            spin: Option<f64> = None, in -3600..=3600
                => used_by(GEOMETRY).needs(&[ViewDependentMesh, LaterMoment]).slider(Between(-90.0, 90.0));
            /// The path that the camera follows during a video.
            camera: CameraPath = CameraPath::Turntable
                => CAMERA;
        }
        "Picture" {
            /// What the picture shows: the lit surface, or one of the buffers behind it.
            view: View = View::Lit
                => used_by(DRAWING);
            /// Draws the triangles' edges over the picture.
            wireframe: bool = false
                => used_by(DRAWING);
            /// Draws a smoothed model's original polygons over the picture.
            cage: bool = false
                => used_by(DRAWING).needs(&[SmoothBase]);
            /// Colours the back of the surface green.
            backfaces: bool = false
                => used_by(DRAWING).needs(&[OpenSurface]);
            /// The picture's size in pixels.
            resolution: [u32; 2] = [1280, 720], in 1..=32768
                => CAMERA.not_in_panel();
            /// The samples per pixel for anti-aliasing, where 1 is none. The default is 8 in a still and in the
            /// window at rest, 4 in a video, and 1 in a benchmark. On a software driver it is 1 in the window, and
            /// fewer than 8 for a still of over 750,000 triangles.
            samples: Option<u32> = None, in 1..=256
                => used_by(DRAWING).needs(&[NoTracedLight]).slider(Between(1.0, 16.0));
            /// The kind of shader that runs the screen-space passes. It changes only the speed.
            passes: Passes = Passes::Auto
                => used_by(DRAWING).needs(&[HardwareRasteriser]);
            /// A folder of shaders to use instead of the built-in ones. `relievo shaders DIR` writes one to
            /// start from. `export` only checks that they draw the surface that it writes.
            shaders: Option<PathBuf> = None
                => used_by(DRAWING.and(EXPORT));
            /// The device to draw on, by its number or by a part of its name. `relievo inspect` lists the devices.
            /// The default is the fastest.
            gpu: Option<String> = None
                => used_by(DRAWING.and(INSPECT)).needs(&[InspectedDevice]).not_in_panel();
            /// Shows the window's panel and overlays, a comparison's labels, and the legend of the LOD view.
            ui: bool = true
                => used_by(PICTURES).needs(&[LabelsOrLegend]).not_in_panel();
            /// Magnifies a place of the picture, by drawing it again with the same triangles. X and Y are shares of the
            /// width and height, from the top left. The zoom is 4 by default. It may be given up to four times.
            inset: Option<Insets> = None
                => used_by(PICTURES).needs(&[DisplayedPicture]);
            /// Text to write on the picture.
            caption: Option<String> = None
                => used_by(PICTURES.and(MEASURE)).needs(&[HeatMap, DisplayedPicture]);
            /// Where the caption goes.
            caption_place: Place = Place::Bottom
                => used_by(PICTURES.and(MEASURE)).needs(&[HeatMap, DisplayedPicture, Caption]);
            /// The size of captions and labels, as a multiple of the size that suits the picture.
            text_size: f64 = 1.0, in 0.25..=4
                => used_by(PICTURES.and(MEASURE)).needs(&[HeatMap, DisplayedPicture, AnyText]);
            /// The quality of a video or a JPEG, where more makes a larger file. The default is 80 for a video, and 93
            /// for a JPEG.
            quality: Option<u32> = None, in 1..=100
                => used_by(PICTURES).needs(&[LossyFormat]);
        }
        "Export" {
            /// How far the exported mesh may lie from the true surface. It is in the model's units, after `--size`
            /// and `--scale`. The default is a thousandth of the model's size, or less for small relief, unless
            /// `--level`, `--subdivide` or `--lod` chooses the triangles.
            max_error: Option<f64> = None, in 1e-15..=1e12
                => used_by(EXPORT.and(WINDOW)).slider(Radii(1e-4, 0.1));
            /// Warns if the relief leaves a wall of a closed model thinner than this. It is in the units of `--max-error`.
            /// The default is 0.8 mm in an STL or a 3MF.
            min_wall: Option<f64> = None, in 0..=1e12
                => used_by(EXPORT.and(WINDOW)).needs(&[ClosedModel]).slider(Radii(0.0, 0.2));
            /// Exports the triangles that the camera would draw. `relievo export --lod screen` implies it.
            as_seen: bool = false
                => used_by(EXPORT.and(WINDOW)).needs(&[ScreenLod, NoMaxError]);
            /// Makes the plane a solid block, with walls and a flat base. The value is the block's thickness under
            /// its lowest point. Pictures show the block too.
            solid: Option<f64> = None, in 1e-9..=1e12
                => used_by(GEOMETRY).needs(&[PlaneBase]).slider(Radii(0.005, 0.5));
        }
        "Comparison" {
            /// Shows one setting at two or more values, as in `ao=off,ssao`. A second `--compare` gives the rows of
            /// a grid.
            compare: Option<Comparison> = None
                => used_by(DRAWING).reloads();
            /// The rows of a grid whose columns are `--compare`. A second `--compare` sets this for you.
            compare_rows: Option<Comparison> = None
                => used_by(DRAWING).needs(&[ComparedColumns]).reloads().label("Rows");
            /// How the values of a comparison share the picture. The default is `side` in a still, a grid or a
            /// timeline, `sequence` in any other video, and `wipe` in the window.
            layout: Option<Layout> = None
                => used_by(PICTURES).needs(&[Comparing, OnePicture]);
            /// Where a wipe's divider stands, from 0 at the left to 1 at the right. By default it is in the middle, and
            /// sweeps to and fro in a video that has no timeline.
            divider: Option<f64> = None, in 0..=1
                => used_by(PICTURES).needs(&[Comparing, OnePicture, WipeLayout]);
            /// Adds a picture of each value's difference from the last value, with its mean in the label.
            difference: Difference = Difference::Off
                => used_by(PICTURES).needs(&[Comparing, DisplayedPicture]);
            /// Replaces the labels of the compared values, as in `Before,After`. In a grid, list the columns and then
            /// the rows. Put a label that has a comma in double quotes.
            labels: Option<Labels> = None
                => used_by(PICTURES.and(MEASURE)).needs(&[HeatMap, Comparing, DisplayedPicture]);
            /// Where each value's label goes. In a wipe, the labels follow the dividers along that edge.
            label_place: Place = Place::TopLeft
                => used_by(PICTURES.and(MEASURE)).needs(&[HeatMap, Comparing, DisplayedPicture, ShownLabels]);
            /// Adds each value's triangles, memory and frame time to a comparison's labels.
            stats: bool = false
                => used_by(PICTURES).needs(&[Comparing, LabelsOn]);
        }
        "Time" {
            /// Takes a number or a vector from one value to another over the video, as in `amount=0..0.4`.
            /// `amount=0..0.4@2..5` does so from second 2 to second 5. It may be repeated.
            animate: Option<Animations> = None
                => used_by(SHAPING.except(BENCH)).reloads();
            /// How animated numbers speed up and slow down. A key of a scene file may have its own.
            ease: Ease = Ease::Smooth
                => used_by(SHAPING.except(BENCH)).needs(&[Timeline, LaterMoment]);
            /// The moment of the animation to show, in seconds. To record a part of a video, use `--frames`.
            time: f64 = 0.0, in 0..=86400
                => used_by(STILLS.and(WINDOW)).needs(&[Motion]).not_in_panel();
            /// The length of a video, a timeline or a camera path, in seconds. A video has seconds × fps frames.
            seconds: f64 = 8.0, in 0.001..=86400
                => used_by(SHAPING)
                    .needs(&[TimedMesh, CameraPathInStill, LaterMoment, MovingObject, TimedLoop])
                    .slider(Between(1.0, 60.0));
            /// A video's frames per second.
            fps: f64 = 30.0, in 0.1..=240
                => used_by(RECORD.and(WINDOW)).slider(Between(10.0, 60.0)).label("Frame rate");
        }
    }
}
