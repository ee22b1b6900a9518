//! What each technique does with the relief: the twin of `glsl/surface/technique.glsl`.

use crate::settings::Technique;

/// `auto` has left tessellation when the relief is this many pixels high. The later steps of its fallback chain follow
/// from that in the GLSL.
pub(crate) const FLAT_PIXELS: f64 = 8.0;
/// The share of a step in the fallback chain over which one technique blends into the next.
pub(crate) const BLEND: f64 = 0.5;

/// The ways of showing relief that a technique uses, from the truest to the cheapest. Each builds on those after it.
#[derive(Clone, Copy)]
pub(crate) struct FallbackChain {
    pub moves_vertices: bool,
    pub marches_rays: bool,
    pub shifts_lookups: bool,
    pub tilts_normals: bool,
    /// Whether they fade out one by one with distance.
    pub fades: bool,
    /// Whether rays through prisms take the place of moved vertices.
    pub is_in_prisms: bool,
}

impl FallbackChain {
    pub fn of(technique: Technique) -> Self {
        let [moves_vertices, marches_rays, shifts_lookups, tilts_normals] = match technique {
            Technique::Tessellation | Technique::Compute | Technique::Vertex => [true; 4],
            // A shell's rays leave the same depths and places as moved vertices would.
            Technique::Shell | Technique::Auto | Technique::Reference => [true; 4],
            Technique::Occlusion => [false, true, true, true],
            Technique::Parallax => [false, false, true, true],
            Technique::Normal => [false, false, false, true],
            Technique::Smooth => [false; 4],
        };
        Self {
            moves_vertices,
            marches_rays,
            shifts_lookups,
            tilts_normals,
            fades: technique == Technique::Auto,
            is_in_prisms: technique == Technique::Shell,
        }
    }

    /// Whether every vertex is moved by its whole displacement.
    pub fn moves_fully(self) -> bool {
        self.moves_vertices && !self.fades
    }

    /// Whether pixels look for relief that the polygons lack, which works only on a height field.
    pub fn casts_rays(self) -> bool {
        self.is_in_prisms || (self.shifts_lookups && !self.moves_fully())
    }
}
