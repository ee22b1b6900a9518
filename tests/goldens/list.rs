//! The name of each golden picture, and the flags that draw it.

/// The flags of every golden, unless its own override them. `--samples` is given because its default depends on the driver.
const ALL: &str = "--resolution 128x96 --samples 4";

// Subjects that fill most of the frame, so that a change to them counts.
const BALL: &str = "--noise-octaves 3 --amount 0.5 --eye 0,0.8,4";
const GLOBE: &str = "--height height.png --color-map color.png --amount 0.15 --eye 1.2,1,3.8";
const SLAB: &str = "--shape plane --height height.png --amount 0.25 --eye 0.7,2.3,2.3 --target 0,-0.1,0";
const CUBE: &str = "--mesh cube.obj --height height.png --color-map color.png --amount 0.2 --eye 3,2.6,4.6";
const PART: &str = "--height height.png --color-map color.png --amount 0.15 --eye 3,2.6,4.6";
const FLAT: &str = "--shape plane --displace none --eye 0,3.6,0.9 --target 0,0,0";

/// A low light, which casts long shadows.
const SUN: &str = "--light -2,1,0.6";
const NORMAL_MAP: &str =
    "--color-map color.png --normal-map normal.png --normal-format opengl --light -1,1,-1";

/// Above level 2 a driver may triangulate a patch in its own way, so pictures that show single triangles stay at or below it.
const GOLDENS: &[(&str, &[&str])] = &[
    ("scene-classic", &["--scene classic"]),
    ("scene-checker", &["--scene checker --resolution 256x192 --samples 2"]),
    ("scene-planet", &["--scene planet"]),
    ("scene-terrain", &["--scene terrain"]),
    ("scene-bricks", &["--scene bricks --resolution 240x128 --subdivide 6 --samples 2 --ui off"]),
    ("scene-knot", &["--scene knot --samples 2"]),
    ("scene-sculpt", &["--scene sculpt --samples 2"]),
    ("scene-layers", &["--scene layers --samples 2"]),
    ("scene-tour", &["--scene tour --time 27 --resolution 192x108 --samples 2 --caption none"]),
    ("technique-tessellation", &[SLAB, "--color-map color.png --technique tessellation"]),
    ("technique-compute", &[SLAB, "--color-map color.png --technique compute"]),
    ("technique-shell", &[SLAB, "--color-map color.png --technique shell"]),
    ("technique-vertex", &[SLAB, "--color-map color.png --technique vertex --subdivide 4"]),
    ("technique-occlusion", &[SLAB, "--color-map color.png --technique occlusion"]),
    ("technique-parallax", &[SLAB, "--color-map color.png --technique parallax"]),
    ("technique-normal", &[SLAB, "--color-map color.png --technique normal"]),
    ("technique-smooth", &[SLAB, "--color-map color.png --technique smooth"]),
    ("technique-auto", &[SLAB, "--color-map color.png --technique auto --lod-distance 3.4"]),
    ("technique-reference", &[SLAB, "--color-map color.png --technique reference --rays 32"]),
    ("view-lit", &[BALL, "--view lit --displace noise --shape icosahedron"]),
    ("view-normal", &[BALL, "--view normal"]),
    ("view-position", &[BALL, "--view position"]),
    ("view-ao", &[BALL, "--view ao --ao ssao"]),
    ("view-ambient", &[BALL, "--view ambient"]),
    ("view-height", &[BALL, "--view height"]),
    ("view-albedo", &[CUBE, "--view albedo"]),
    ("view-lod", &[BALL, "--view lod --lod screen --eye 0.5,0.5,2.2 --fov 60"]),
    ("view-steps", &[SLAB, "--view steps --technique occlusion --search cone --ui off"]),
    ("view-depth", &[BALL, "--view depth"]),
    ("view-shadow", &[BALL, SUN, "--view shadow"]),
    ("floor", &[GLOBE, SUN, "--floor on --light-size 8 --background white --eye 1.5,2.5,6"]),
    ("noise-cellular", &[BALL, "--noise cellular --noise-frequency 4 --amount 0.3"]),
    ("noise-billow", &[BALL, "--noise billow --warp 1"]),
    ("planet-ground", &["--scene planet --camera descent --time 5 --edge-pixels 6"]),
    ("material-ball", &["--maps builtin:bricks --eye 0,3,3"]),
    ("block", &[SLAB, "--solid 0.1 --projection orthographic --eye 2,2,3.4 --sun 280,30"]),
    ("material-ambient", &[SLAB, "--ramp off --material ambient"]),
    ("material-phong", &[SLAB, SUN, "--ramp off --material phong"]),
    ("material-pbr", &[SLAB, SUN, "--ramp off --material pbr"]),
    ("highlight-phong", &[GLOBE, "--material phong --roughness 0.35 --light 1,1,1"]),
    ("highlight-pbr", &[GLOBE, "--material pbr --roughness 0.35 --light 1,1,1"]),
    ("environment-diffuse", &[BALL, "--ramp off --environment sky.hdr --background environment"]),
    (
        "environment-mirror",
        &[BALL, "--displace none --environment sky.hdr --material pbr --metalness 1 --roughness 0.15"],
    ),
    (
        "orm-maps",
        &[
            GLOBE,
            "--roughness-map roughness.png --metalness-map metalness.png --occlusion-map occlusion.png --light 1,0,1",
        ],
    ),
    ("normal-map-plane", &[FLAT, NORMAL_MAP]),
    ("normal-map-mesh", &[CUBE, NORMAL_MAP, "--displace none --light -0.5,1,1"]),
    ("normal-map-triplanar", &[GLOBE, NORMAL_MAP, "--displace none --mapping triplanar --light 1,2,1"]),
    ("mapping-auto", &[GLOBE, "--mapping auto --displace texture"]),
    ("mapping-uv", &[CUBE, "--mapping uv"]),
    ("mapping-triplanar", &[GLOBE, "--mapping triplanar"]),
    ("mapping-sphere", &[CUBE, "--mapping sphere"]),
    ("displace-both", &[SLAB, "--displace both --noise-octaves 3 --amount 0.5"]),
    ("ao-gtao", &[BALL, "--view ao --ao gtao"]),
    ("ao-reference", &[BALL, "--view ao --ao reference --rays 32 --samples 1"]),
    ("ao-hemisphere", &[BALL, "--view ao --ao hemisphere"]),
    ("tone-map-agx", &[BALL, "--material pbr --tone-map agx --exposure 1"]),
    ("ao-off", &[BALL, "--ao off"]),
    ("lod-distance", &[SLAB, "--view lod --lod distance --detail 200 --eye 0.3,0.7,1.4 --fov 60"]),
    ("lod-fixed", &[BALL, "--lod fixed --level 2 --subdivide 1 --wireframe on"]),
    ("wireframe", &[BALL, "--shape quad-sphere --wireframe on --level 1 --subdivide 2"]),
    ("shape-torus", &[GLOBE, "--shape torus --amount 0.08 --eye 0.8,2.2,3"]),
    ("shape-cube", &[PART, "--shape cube"]),
    ("shape-cylinder", &[PART, "--shape cylinder --tile 4 --keep top"]),
    ("mapping-box", &[GLOBE, "--mapping box"]),
    ("mapping-cylinder", &[GLOBE, "--mapping cylinder --tile-size 1.2 --map-rotation 20"]),
    ("mapping-planar", &[PART, "--shape cube --mapping planar --mapping-axis z --repeat off --tile 1.5"]),
    ("base-catmull-clark", &[CUBE, "--base catmull-clark --eye 2,1.7,3"]),
    ("base-pn", &[PART, "--shape cylinder --base pn"]),
    ("opacity-map", &[SLAB, SUN, "--color-map color.png --opacity-map height.png"]),
    ("flat-normals", &[BALL, "--normals flat --level 1 --subdivide 2"]),
];

/// The goldens that are drawn at full size. Only a part of each is stored, of [`CROP_SIZE`] pixels.
const FULL_SIZE: &str = "--resolution 1920x1080 --samples 1";
pub const CROP_SIZE: [u32; 2] = [256, 144];

/// Each has its name, its flags, and the top left corner of the part that is stored, which holds some of the outline.
const CROPPED_GOLDENS: &[(&str, &str, [u32; 2])] = &[
    // The picture with no flags at all, whose patches come from the tree.
    ("1080p-default", "", [560, 220]),
    // A map whose texels are smaller than the triangles, with a shadow map.
    ("1080p-terrain", "--scene terrain --ao ssao", [720, 230]),
    // A mesh whose levels come from tables, and are whole numbers.
    ("1080p-knot", "--scene knot --ao ssao", [840, 40]),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    GOLDENS.iter().map(|golden| golden.0).chain(CROPPED_GOLDENS.iter().map(|golden| golden.0))
}

/// The top left corner of the part that is stored, if the golden is cropped.
pub fn crop_corner(name: &str) -> Option<[u32; 2]> {
    CROPPED_GOLDENS.iter().find(|golden| golden.0 == name).map(|golden| golden.2)
}

pub fn flags(name: &str) -> String {
    if let Some((_, flags, _)) = CROPPED_GOLDENS.iter().find(|golden| golden.0 == name) {
        return format!("{FULL_SIZE} {flags}");
    }
    let (_, parts) = GOLDENS.iter().find(|golden| golden.0 == name).expect("it is a golden's name");
    format!("{ALL} {}", parts.join(" "))
}
