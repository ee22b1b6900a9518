//! The settings whose value is one of a few names.

use super::value::{Choice, Kind, Value, parse_choice};

macro_rules! choices {
    ($(
        #[doc = $doc:literal]
        $name:ident { $(#[doc = $variant_doc:literal] $variant:ident = $text:literal,)+ }
    )+) => {$(
        #[doc = $doc]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = $variant_doc] $variant,)+
        }

        impl Choice for $name {
            const ALL: &'static [Self] = &[$(Self::$variant),+];
            const NAMES: &'static [(&'static str, &'static str)] =
                &[$(($text, $variant_doc.trim_ascii())),+];

            fn index(self) -> usize {
                self as usize
            }
        }

        impl Value for $name {
            const KIND: Kind = Kind::Choice(Self::NAMES);

            fn parse(text: &str) -> Result<Self, String> {
                parse_choice(text)
            }

            fn text(&self) -> Option<String> {
                Some(self.name().to_owned())
            }
        }
    )+};
}

choices! {
    /// A built-in base surface.
    Shape {
        /// A sphere of radius 1, made of 20 patches.
        Icosahedron = "icosahedron",
        /// A sphere of radius 1, made from a cube with evenly spaced cells.
        QuadSphere = "quad-sphere",
        /// A rectangle with the map's proportions. Its longer side spans −1..1.
        Plane = "plane",
        /// A ring that lies flat. A map repeats twice round it.
        Torus = "torus",
        /// A cube that spans −1..1.
        Cube = "cube",
        /// An upright cylinder of radius 1 and height 2, with flat ends.
        Cylinder = "cylinder",
    }

    /// Whether a model's polygons are used as they are, or smoothed first.
    BaseKind {
        /// The polygons are used as they are.
        Flat = "flat",
        /// The polygons are a Catmull-Clark subdivision cage, and its limit surface is used.
        CatmullClark = "catmull-clark",
        /// Each triangle is curved to fit its vertex normals (PN triangles).
        Pn = "pn",
    }

    /// What stays sharp on an open cage.
    Boundary {
        /// The border's edges, as in Blender.
        Edges = "edges",
        /// The border's edges and its corners, as in USD and Maya.
        Corners = "corners",
        /// Nothing. Faces that touch the border are not drawn, as in OpenSubdiv.
        None = "none",
    }

    /// How a cage's UVs are subdivided.
    UvSmooth {
        /// Smoothed, except that the borders of UV islands stay straight, as in Blender.
        Borders = "borders",
        /// Smoothed, except that the corners of UV islands stay in place.
        Corners = "corners",
        /// Not smoothed.
        Linear = "linear",
    }

    /// The coordinate system of a vector map.
    VectorSpace {
        /// The choice under which the vectors line up best with the base's normals.
        Auto = "auto",
        /// Axes that follow the surface: the map's right, the map's up, and the normal.
        Tangent = "tangent",
        /// Fixed axes, the same all over the model.
        Object = "object",
    }

    /// What red, green and blue hold in a tangent-space vector map.
    VectorOrder {
        /// The choice under which the vectors line up best with the base's normals.
        Auto = "auto",
        /// Tangent, normal and bitangent, as Blender, Maya and Mudbox write them.
        Tnb = "tnb",
        /// Tangent, bitangent and normal.
        Tbn = "tbn",
    }

    /// The axis that is up in an object-space vector map.
    VectorUp {
        /// The choice under which the vectors line up best with the base's normals.
        Auto = "auto",
        /// Y is up, as Maya and Mudbox bake it.
        Y = "y",
        /// Z is up, as Blender bakes it, even when it exports the model with Y up.
        Z = "z",
    }

    /// How heights are interpolated between a height map's texels.
    Interpolation {
        /// `monotone` for a map with flat areas and sharp steps, such as a logo, and otherwise `smooth`.
        Auto = "auto",
        /// Catmull-Rom, which keeps peaks round but overshoots at a step.
        Smooth = "smooth",
        /// Catmull-Rom, clamped to the neighbouring texels so that it never overshoots.
        Monotone = "monotone",
    }

    /// The axis that is up in a mesh file.
    Up {
        /// Y, except that a built-in shape or a terrain is exported to STL with Z up.
        Auto = "auto",
        /// Y is up, as is usual in OBJ and required in glTF.
        Y = "y",
        /// Z is up, as in CAD programs and slicers.
        Z = "z",
    }

    /// An axis of a model's file.
    Axis {
        /// The file's X axis.
        X = "x",
        /// The file's Y axis.
        Y = "y",
        /// The file's Z axis.
        Z = "z",
    }

    /// Which flat faces are left undisplaced.
    Keep {
        /// Every face is displaced.
        None = "none",
        /// The faces that point straight down.
        Bottom = "bottom",
        /// The faces that point straight up.
        Top = "top",
        /// The faces that point straight up or straight down.
        Ends = "ends",
    }

    /// Which faces are the only ones to be displaced.
    Only {
        /// No face is left out.
        All = "all",
        /// The faces that point straight down.
        Bottom = "bottom",
        /// The faces that point straight up.
        Top = "top",
        /// The faces that point straight up or straight down.
        Ends = "ends",
        /// The faces that point any other way.
        Walls = "walls",
    }

    /// The channel of a picture that holds the heights.
    HeightChannel {
        /// Grey or red, unless the picture looks like a logo on a transparent ground, or like packed elevations.
        Auto = "auto",
        /// The red channel.
        Red = "red",
        /// The green channel.
        Green = "green",
        /// The blue channel.
        Blue = "blue",
        /// The alpha channel, in which opaque is high.
        Alpha = "alpha",
        /// The brightness of the colour, with the weights of Rec. 709.
        Luminance = "luminance",
        /// Elevations in metres, packed into the colour in Mapbox's encoding.
        TerrainRgb = "terrain-rgb",
        /// Elevations in metres, packed into the colour in Mapzen's encoding.
        Terrarium = "terrarium",
    }

    /// Which way a normal map's green points.
    NormalFormat {
        /// Found by comparing it with the height map's slopes, or else from the file's name.
        Auto = "auto",
        /// Green points up the map.
        OpenGl = "opengl",
        /// Green points down the map.
        DirectX = "directx",
    }

    /// How the surface reflects light.
    Shading {
        /// Only the environment's diffuse light, from spherical harmonics.
        Ambient = "ambient",
        /// Ambient, diffuse and specular terms, with one light.
        Phong = "phong",
        /// Physically based (GGX), lit by the environment, whose lamps cast shadows.
        Pbr = "pbr",
    }

    /// How maps are projected onto the surface.
    Mapping {
        /// `uv` if there are UVs, `sphere` for a height map on a sphere, `cylinder` or `box` for a CAD part, and otherwise `triplanar`.
        Auto = "auto",
        /// The mesh's texture coordinates.
        Uv = "uv",
        /// Projected along the three axes and blended.
        Triplanar = "triplanar",
        /// Equirectangular about the object's centre.
        Sphere = "sphere",
        /// Each face gets one flat projection, which is never mirrored when seen from outside.
        Box = "box",
        /// Wrapped round an axis a whole number of times, and projected flat onto the ends.
        Cylinder = "cylinder",
        /// Projected along an axis.
        Planar = "planar",
    }

    /// A colour ramp, which colours the surface by its height.
    Ramp {
        /// Plain light grey.
        Off = "off",
        /// Teal hollows through cream to rust peaks.
        Agate = "agate",
        /// Valley green through rock to snow.
        Terrain = "terrain",
        /// Sea at the lowest height, then land.
        Planet = "planet",
        /// Beach, forest, desert, rock and ice, by height, slope and latitude.
        Biomes = "biomes",
    }

    /// The unit of a map's elevations.
    ElevationUnit {
        /// The unit that the file names for elevations, or else for its coordinates, or else metres.
        Auto = "auto",
        /// Metres.
        Metres = "metres",
        /// International feet.
        Feet = "feet",
    }

    /// How the camera projects.
    Projection {
        /// Nearer things are larger.
        Perspective = "perspective",
        /// Sizes do not change with distance, as on a map.
        Orthographic = "orthographic",
    }

    /// How octaves of simplex noise are shaped.
    NoiseKind {
        /// Plain fractal noise, like rolling hills.
        Fbm = "fbm",
        /// Sharp crests, rough near the peaks and smooth in the valleys.
        Ridged = "ridged",
        /// Round lumps with creases between them.
        Billow = "billow",
        /// Cobbles or scales: a dome round each of many scattered points.
        Cellular = "cellular",
    }

    /// How a layer's offset joins the offset of the layers under it.
    Blend {
        /// Their sum.
        Add = "add",
        /// The higher of the two.
        Max = "max",
        /// The lower of the two.
        Min = "min",
        /// The layer's own.
        Replace = "replace",
    }

    /// The source of the relief.
    Displace {
        /// Octaves of 3D simplex noise.
        Noise = "noise",
        /// The formula, the height map or the vector map. Without one, a built-in checker.
        Texture = "texture",
        /// The mean of noise and texture.
        Both = "both",
        /// No relief.
        None = "none",
    }

    /// A technique for drawing relief.
    Technique {
        /// Tessellation shaders refine the surface and displace it.
        Tessellation = "tessellation",
        /// Compute shaders make the same triangles and rasterise them. It needs OpenGL 4.3.
        Compute = "compute",
        /// The vertex shader displaces a dense mesh that was built beforehand.
        Vertex = "vertex",
        /// Shell mapping: each pixel marches a ray through the prisms over the base's triangles, so the outline is true.
        Shell = "shell",
        /// Parallax occlusion mapping: each pixel of the base marches a ray through the height field.
        Occlusion = "occlusion",
        /// Parallax mapping: each pixel of the base shifts its texture coordinates once.
        Parallax = "parallax",
        /// Normal mapping: the height only tilts the normals.
        Normal = "normal",
        /// The base surface, with no relief.
        Smooth = "smooth",
        /// Steps down from tessellation to smooth as the relief shrinks on screen.
        Auto = "auto",
        /// The right answer: the true surface and its light, path-traced on the CPU.
        Reference = "reference",
    }

    /// How a ray looks for the relief.
    Search {
        /// By steps of equal length.
        Linear = "linear",
        /// By cone steps, which skip the space that a height map leaves empty.
        Cone = "cone",
    }

    /// How a ray's hit is placed between its last two steps.
    Refine {
        /// By linear interpolation between the two steps.
        Linear = "linear",
        /// By binary search.
        Binary = "binary",
        /// The last step is taken as the hit, so the relief looks sliced.
        None = "none",
    }

    /// How the camera moves in a video.
    CameraPath {
        /// The camera stands still while the object turns.
        Turntable = "turntable",
        /// The camera moves straight in, from far away to close up.
        Dolly = "dolly",
        /// The camera sinks from 5 radii above the surface to 0.001, and tilts toward the horizon.
        Descent = "descent",
    }

    /// How tessellation levels are chosen.
    Lod {
        /// By each edge's size on screen and how much the surface bends there. Zooming in keeps adding detail.
        Screen = "screen",
        /// By each edge's distance from the eye.
        Distance = "distance",
        /// One level for every patch.
        Fixed = "fixed",
    }

    /// Where normals come from.
    Normals {
        /// One normal per pixel, from the gradient of the height.
        Smooth = "smooth",
        /// One normal per triangle.
        Flat = "flat",
    }

    /// A method of ambient occlusion.
    Ao {
        /// Screen-space ambient occlusion: nearby pixels occlude by their angle and their distance.
        Ssao = "ssao",
        /// Ground-truth ambient occlusion: finds horizons on screen, and uses the height field for what is hidden.
        Gtao = "gtao",
        /// The textbook SSAO: random points in the hemisphere round the normal are tested against the depth.
        Hemisphere = "hemisphere",
        /// Ray-traced against the whole displaced surface, on the CPU.
        Reference = "reference",
        /// No ambient occlusion.
        Off = "off",
    }

    /// How light is brought into the range of a display.
    ToneMap {
        /// Khronos PBR Neutral, which keeps colours as they are and rolls only highlights off to white.
        Neutral = "neutral",
        /// AgX, which shows a wide range of light, and fades bright colours to white as film does.
        Agx = "agx",
        /// None: whatever is brighter than white is clipped.
        None = "none",
    }

    /// How many samples ambient occlusion takes.
    AoQuality {
        /// A balance of speed and smoothness.
        Medium = "medium",
        /// The fewest samples.
        Low = "low",
        /// The most samples.
        High = "high",
    }

    /// What the picture shows.
    View {
        /// The finished picture.
        Lit = "lit",
        /// View-space normals.
        Normal = "normal",
        /// View-space positions.
        Position = "position",
        /// Ambient occlusion, white where open.
        Ao = "ao",
        /// The environment's diffuse light, before colour and ambient occlusion are applied.
        Ambient = "ambient",
        /// The height of the relief.
        Height = "height",
        /// The surface's colour, unlit.
        Albedo = "albedo",
        /// Each patch's border and level of detail or, with `--technique auto`, the technique in use.
        Lod = "lod",
        /// The depth from the camera, white where near.
        Depth = "depth",
        /// Shadows, white where the light arrives in full.
        Shadow = "shadow",
        /// How many heights each pixel's ray has sampled.
        Steps = "steps",
    }

    /// What lies behind the object.
    Background {
        /// A soft dark gradient.
        Studio = "studio",
        /// Black.
        Black = "black",
        /// White.
        White = "white",
        /// The environment.
        Environment = "environment",
        /// Transparent in a PNG or an EXR, and white in other formats.
        Transparent = "transparent",
    }

    /// The shader stage that runs the screen-space passes.
    Passes {
        /// Compute shaders on a GPU with OpenGL 4.3, and otherwise fragment shaders.
        Auto = "auto",
        /// Fragment shaders, which need only OpenGL 4.1.
        Fragment = "fragment",
        /// Compute shaders, which need OpenGL 4.3.
        Compute = "compute",
    }

    /// How the values of a comparison share the picture.
    Layout {
        /// One after another.
        Sequence = "sequence",
        /// In bands of one picture, with a moving divider between them.
        Wipe = "wipe",
        /// Next to each other.
        Side = "side",
    }

    /// How the values of a comparison are compared with the last one.
    Difference {
        /// They are only shown.
        Off = "off",
        /// FLIP, the difference that a viewer sees on flipping between two pictures.
        Flip = "flip",
        /// The absolute difference in each of red, green and blue.
        Absolute = "absolute",
    }

    /// Where text goes in a picture.
    Place {
        /// In the top left corner.
        TopLeft = "top-left",
        /// In the middle of the top edge.
        Top = "top",
        /// In the top right corner.
        TopRight = "top-right",
        /// In the bottom left corner.
        BottomLeft = "bottom-left",
        /// In the middle of the bottom edge.
        Bottom = "bottom",
        /// In the bottom right corner.
        BottomRight = "bottom-right",
    }

    /// How a number goes from one value to the next in a timeline.
    Ease {
        /// It starts and stops gently.
        Smooth = "smooth",
        /// It moves at a steady speed.
        Linear = "linear",
        /// It waits, and then jumps.
        Cut = "cut",
    }
}

impl Displace {
    pub(crate) fn has_texture(self) -> bool {
        matches!(self, Self::Texture | Self::Both)
    }

    pub(crate) fn has_noise(self) -> bool {
        matches!(self, Self::Noise | Self::Both)
    }
}

impl Place {
    pub(crate) fn is_at_top(self) -> bool {
        matches!(self, Self::TopLeft | Self::Top | Self::TopRight)
    }
}

impl View {
    /// Whether its colours need a legend to be read.
    pub(crate) fn has_legend(self) -> bool {
        matches!(self, Self::Lod | Self::Steps)
    }
}
