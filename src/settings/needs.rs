//! The conditions under which settings have an effect. `resolve/applicability.rs` tests them against a scene.

use super::commands::*;

macro_rules! needs {
    ($($(#[$comment:meta])* $name:ident in $commands:expr => $words:literal;)+) => {
        /// A condition that a setting needs in order to have an effect.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Need {
            $($(#[$comment])* $name,)+
        }

        impl Need {
            /// The commands in which the condition matters. In the others it counts as met.
            pub fn commands(self) -> CommandSet {
                match self {
                    $(Self::$name => $commands,)+
                }
            }

            /// The words that complete "it needs …".
            pub fn words(self) -> &'static str {
                match self {
                    $(Self::$name => $words,)+
                }
            }
        }
    };
}

needs! {
    // The base surface.
    BuiltInShape in EVERY_COMMAND => "--mesh none";
    Model in EVERY_COMMAND => "a model";
    /// In a picture, the up axis also orients `--scale`, `--mapping-axis` and `--keep-at` on a built-in shape.
    OpenUpAxis in EVERY_COMMAND => "a model or an export whose format does not fix the up axis";
    PolygonBase in EVERY_COMMAND => "a model, a cube or a cylinder";
    ClosedModel in EVERY_COMMAND => "a closed model, without a vector map";
    /// These two count the relief of any layer.
    PartWithHoles in EVERY_COMMAND => "relief on a closed CAD part that has holes";
    NamedPoints in EVERY_COMMAND.except(WINDOW) => "--keep-at or --only-at, on a model with relief";
    SubdivisionCage in EVERY_COMMAND => "--base catmull-clark";
    NoSubdivisionCage in EVERY_COMMAND => "--base flat or pn, since a cage's creases come only from its file";
    OpenCage in EVERY_COMMAND => "a cage with an open border";
    SmoothBase in EVERY_COMMAND => "--base catmull-clark or pn";
    NoNormalsInFile in EVERY_COMMAND => "a model without smooth normals or smoothing groups";
    OpenSurface in EVERY_COMMAND => "a surface that is not closed";
    SphereBase in EVERY_COMMAND => "a sphere";
    /// An export refuses other bases with an error of its own.
    PlaneBase in DRAWING => "--shape plane";
    NotPlaneBase in EVERY_COMMAND => "a base other than the plane, where maps always lie flat";
    /// The default camera and the default lengths grow with the object, so its size alone does not show.
    GivenLength in EVERY_COMMAND.except(EXPORT).except(BAKE).except(WINDOW) => "a length to compare it with, such as --amount";
    VisibleScale in DRAWING.except(WINDOW) => "unequal numbers or --eye, since the default camera fits any size";

    // The relief.
    AnyRelief in EVERY_COMMAND => "a height map, or --displace noise or texture";
    NoiseRelief in EVERY_COMMAND => "--displace noise or both";
    TextureRelief in EVERY_COMMAND => "--displace texture or both";
    MapRelief in EVERY_COMMAND => "--displace texture or both, and no --formula";
    OwnRelief in BAKE => "a bake without --sculpt, or without a base";
    VisibleLayer in EVERY_COMMAND => "--visible on";
    DeclaredParameter in EVERY_COMMAND => "a formula that declares it with `param`";
    /// Of any layer.
    StackOfHeights in EVERY_COMMAND => "noise or a height map";
    HeightRelief in EVERY_COMMAND => "noise or a height map";
    HeightFile in EVERY_COMMAND => "a height map";
    NamedHeightFile in EVERY_COMMAND => "--height";
    NoVectorMap in EVERY_COMMAND => "--vector-map none";
    UnstretchedMap in EVERY_COMMAND => "a height map that does not span 0 to 1 already, as a terrain always does";
    VectorMap in EVERY_COMMAND => "--vector-map";
    TangentVectors in EVERY_COMMAND => "--vector-space tangent";
    ObjectVectors in EVERY_COMMAND => "--vector-space object";
    SomeAmount in EVERY_COMMAND => "an --amount other than 0, or a second layer";
    AutoAmount in EVERY_COMMAND => "--amount auto";
    KnownCellSize in SHAPING => "--cell-size, or a map that gives its own";
    /// Cells whose unit is unknown are taken to have that of the elevations, so the terrain's proportions stay the same.
    CellsWithOwnUnit in SHAPING => "--cell-size, since this map's cells would change their unit too";
    MissingCells in EVERY_COMMAND => "a height map that has cells without data, or for `hole` one with alpha";

    // How maps lie on the surface.
    AnyMap in EVERY_COMMAND => "a map";
    /// An export can hold texture coordinates for maps that it does not have.
    MapOrUvs in EVERY_COMMAND => "a map";
    NormalMap in EVERY_COMMAND => "a normal map";
    AutoTileSize in EVERY_COMMAND => "--tile-size auto";
    AxialMapping in EVERY_COMMAND => "--mapping cylinder or planar";
    NotTriplanar in EVERY_COMMAND => "a --mapping other than triplanar, such as planar, cylinder or box";

    // Material and light. `measure` draws the views that it needs, whatever `--view` says.
    LitView in DRAWING => "--view lit";
    ColorView in DRAWING => "--view lit or albedo";
    ExposedView in DRAWING => "--view lit or ambient";
    EnvironmentView in DRAWING.except(MEASURE) => "--view lit, ambient or shadow";
    LightView in DRAWING.except(MEASURE) => "--view lit or shadow";
    AoView in DRAWING.except(MEASURE) => "--view lit or ao";
    DirectLight in DRAWING => "--material phong or pbr";
    PbrMaterial in DRAWING => "--material pbr";
    /// The shadow view shows the light under any material.
    VisibleLight in DRAWING.except(MEASURE) => "--material phong or pbr";
    /// For a setting that switches the default material to `pbr`, so that only a chosen `ambient` hides the light.
    AllowedLight in DRAWING.except(MEASURE) => "--material phong or pbr";
    AddedLight in DRAWING => "--light or --sun, since with pbr the environment's own lamps are the light";
    AnyLight in DRAWING.except(MEASURE) => "--light, --sun, or an environment that has a lamp";
    NoAir in EVERY_COMMAND => "--atmosphere 0";
    SeveralSamples in EVERY_COMMAND => "--samples 2 or more";
    MeasuredPicture in MEASURE => "a measurement without --sculpt";
    MeasuredLight in MEASURE => "--show lit";
    NoSun in EVERY_COMMAND => "--sun none";
    ShadowsOn in EVERY_COMMAND => "--shadows on";
    /// The descent's path depends on the atmosphere too, so it counts in any view.
    VisibleAir in DRAWING => "--view lit, with --material phong or pbr";
    NoColorMap in EVERY_COMMAND => "a surface without a colour map";
    AoMethod in DRAWING.except(MEASURE) => "an --ao method";
    ScreenSpaceAo in EVERY_COMMAND => "--ao ssao, gtao or hemisphere";
    OpenAoQuality in EVERY_COMMAND => "--ao-samples auto, or --ao gtao";
    ProbedPass in EVERY_COMMAND => "--ao ssao, gtao or hemisphere in --view lit or ao, or --technique occlusion, shell or parallax";
    TracedRays in DRAWING.except(MEASURE) => "--ao reference or --technique reference";

    // Technique and level of detail.
    RayMarching in EVERY_COMMAND => "--technique occlusion, shell or auto";
    AutoTechnique in EVERY_COMMAND => "--technique auto";
    Patches in DRAWING => "a --technique other than vertex, shell or reference";
    CulledPatches in DRAWING => "a --technique other than vertex or reference";
    HardwareRasteriser in DRAWING => "a --technique other than compute";
    Rasterised in DRAWING => "a --technique other than reference";
    /// For a setting that the reference's other views still use.
    NoTracedLight in DRAWING.except(MEASURE) => "a --technique other than reference";
    FixedLod in EVERY_COMMAND => "--lod fixed";
    ScreenLod in EVERY_COMMAND => "--lod screen";
    DistanceLod in EVERY_COMMAND => "--lod distance";

    // Time.
    LaterMoment in STILLS => "a --time other than 0";
    Motion in STILLS => "something that moves: --animate, --spin, --drift, a formula with t, or a --camera path";
    Timeline in EVERY_COMMAND => "--animate, or a scene with keys";
    CameraPathInStill in STILLS => "--animate, or a --camera path";
    TimedMesh in EXPORT.and(BAKE) => "--animate, or a mesh that the camera chooses";
    /// A benchmark always covers the whole of a camera path, however long that takes.
    MovingObject in BENCH => "--spin or --drift";
    TimedLoop in WINDOW => "a timeline, a --camera path, or --layout sequence";

    // Comparisons and labels. In the window, a key starts a comparison at any time.
    Comparing in RENDER.and(RECORD).and(MEASURE) => "--compare";
    ComparedColumns in EVERY_COMMAND => "--compare";
    OnePicture in RENDER.and(RECORD) => "an output that puts all values in one picture";
    WipeLayout in EVERY_COMMAND => "--layout wipe";
    Caption in EVERY_COMMAND => "--caption";
    AnyText in EVERY_COMMAND.except(WINDOW) => "--caption, or the labels of a comparison";
    ShownLabels in RENDER.and(RECORD) => "labels on the picture, from --ui on or --labels";
    DisplayedPicture in RENDER => "a picture to look at, since an EXR holds only values";
    LossyFormat in RENDER.and(RECORD) => "a .jpg, .mp4 or .webm";
    LabelsOrLegend in RENDER.and(RECORD) => "--compare, or --view lod";
    LabelsOn in RENDER.and(RECORD) => "--ui on";
    HeatMap in MEASURE => "a heat map from -o: a .png, a .jpg or an .html";

    // Exports.
    NoMaxError in EXPORT => "--max-error auto, since a given error chooses the triangles by itself";
    ViewDependentMesh in EXPORT => "a mesh that the camera chooses, with --lod screen or distance";
    FormatWithMaterials in EXPORT => "a format that holds materials: .glb or .obj";

    // What `inspect` reports.
    InspectedFile in INSPECT => "a file to inspect";
    InspectedDevice in INSPECT => "no file to inspect, since only then is the device described";
    InspectedVectorMap in INSPECT => "--vector-map";
    InspectedTrueScale in INSPECT => "a terrain whose cell size is known";
}
