//! Cuts the base triangles along a map's breaklines, so that the mesh has its walls from the start.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use glam::{DVec2, DVec3, IVec3};
use rayon::prelude::*;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

use super::insert::rounded;
use super::topology::{TinFace, TinMesh, TinVertex, WHOLE};
use super::walls::Walls;
use crate::math::{MapTriangle, blend, doubled_area};
use crate::mesh::search::AabbTree;
use crate::simplify::breaklines::{Breaklines, Plateau, TOLERANCE};
use crate::surface::source::MapSource;

/// Breaklines are used where the allowed error is within this range, in texels. Under it they would miss the surface, and
/// over it thinning would take nearly all their vertices out again.
const USEFUL_ERRORS: std::ops::Range<f64> = 1.08 * TOLERANCE..24.0;
/// A wall that is lower than this many times the allowed error needs no breaklines.
const MIN_WALL_HEIGHT: f64 = 4.0;
/// The most segments over the whole surface.
const MAX_SEGMENTS: f64 = 2e6;
/// A vertex that is within this many texels of a base edge, or of another vertex on it, is moved there.
const SNAP: f64 = 0.04;
/// A base triangle's plane may be continued across an edge if the cosine of the bend there is over this.
const SMOOTH_COSINE: f64 = 0.97;

/// The part of a segment that lies in one base triangle.
struct Cut {
    places: [IVec3; 2],
    plateau: Plateau,
}

/// A base triangle as it lies in the map.
struct MappedTriangle {
    texels: MapTriangle,
    /// The length in the world of a texel's longer side.
    texel_length: f64,
}

impl MappedTriangle {
    fn new(mesh: &TinMesh, map: &MapSource, triangle: usize) -> Option<Self> {
        let base = mesh.surface.mesh();
        let in_texels = |uv| map.placed.mapping.place(uv) * map.placed.size;
        let texels =
            MapTriangle::new(base.vertices_of(triangle).map(|vertex| in_texels(vertex.uv().as_dvec2())))?;
        let positions = base.positions_of(triangle).map(|position| position * mesh.surface.scale);
        let length = |step| blend(positions, texels.step(step)).length();
        Some(Self { texel_length: length(DVec2::X).max(length(DVec2::Y)), texels })
    }

    /// The parts of the breaklines that lie in this triangle, and within `bounds` of the map.
    fn cuts(&self, lines: &Breaklines, tree: &AabbTree, bounds: [DVec2; 2]) -> Vec<Cut> {
        let [low, high] = self.texels.bounds();
        let [low, high] = [low.max(bounds[0]), high.min(bounds[1])];
        let [first, last] = [low, high].map(|corner| (corner / lines.period).floor().as_ivec2());
        let mut cuts = Vec::new();
        for (x, y) in (first.y - 1..=last.y + 1).flat_map(|y| (first.x - 1..=last.x + 1).map(move |x| (x, y)))
        {
            let shift = lines.period * DVec2::new(x.into(), y.into());
            tree.any(
                [low - shift - 1.0, high - shift + 1.0].map(|corner| corner.as_vec2().extend(0.0)),
                |index| {
                    let segment = lines.segments[index];
                    let places = self.clipped(segment.ends.map(|end| end + shift), bounds);
                    cuts.extend(places.map(|places| Cut { places, plateau: segment.plateau }));
                    false
                },
            );
        }
        cuts
    }

    /// Clips a segment by the method of Liang and Barsky.
    fn clipped(&self, ends: [DVec2; 2], [low, high]: [DVec2; 2]) -> Option<[IVec3; 2]> {
        let [from, to] = ends.map(|end| {
            let (weights, after, before) = (self.texels.weights(end), end - low, high - end);
            [weights.x, weights.y, weights.z, after.x, after.y, before.x, before.y]
        });
        let [mut start, mut end] = [0.0_f64, 1.0];
        for (from, to) in from.into_iter().zip(to) {
            match (from < 0.0, to < 0.0) {
                (true, true) => return None,
                (true, false) => start = start.max(from / (from - to)),
                (false, true) => end = end.min(from / (from - to)),
                (false, false) => {}
            }
        }
        let altitudes = self.texels.altitudes();
        let place = |share: f64| {
            let weights = self.texels.weights(ends[0] * (1.0 - share) + ends[1] * share);
            let is_near_edge =
                (weights * altitudes).cmplt(DVec3::splat(SNAP)) & weights.cmplt(DVec3::splat(0.25));
            let weights = DVec3::select(is_near_edge, DVec3::ZERO, weights);
            rounded(weights * (f64::from(WHOLE) / weights.element_sum()))
        };
        (start <= end).then(|| [start, end].map(place))
    }
}

/// The vertices on base edges, by the edge's two points and the weight of the second.
type EdgePoints = BTreeMap<([u32; 2], i32), u32>;

/// The corners at the ends of a face's side, with the lower point first.
fn ordered_ends(face: &TinFace, side: usize) -> [usize; 2] {
    let [i, j] = [(side + 1) % 3, (side + 2) % 3];
    if face.points[i] < face.points[j] { [i, j] } else { [j, i] }
}

/// The vertices and the breaklines within one base triangle.
#[derive(Default)]
struct Interior {
    points: Vec<(u32, IVec3)>,
    lines: Vec<[u32; 2]>,
}

impl TinMesh<'_> {
    /// The mesh must still have one face for each base triangle. It stays so unless the relief is a black-and-white map.
    pub fn cut_along_breaklines(&mut self, error: f64) {
        let surface = self.surface;
        let Some(map) = surface.map_on_flat_base() else { return };
        let [low, high] = surface.displacement.usual_offsets();
        if !map.map.stats.has_steps || (high - low) * surface.displacement_scale() < MIN_WALL_HEIGHT * error {
            return;
        }
        let is_kept = |face: &TinFace| {
            (0..3).all(|corner| surface.displacement.share_at(&face.surface_point(surface, corner)) == 0.0)
        };
        let useful = |face: &TinFace| {
            let mapped = MappedTriangle::new(self, map, face.triangle as usize)?;
            (USEFUL_ERRORS.contains(&(error / mapped.texel_length)) && !is_kept(face)).then_some(mapped)
        };
        let mapped: Vec<Option<MappedTriangle>> = self.faces.par_iter().map(useful).collect();
        let texels: f64 = mapped.iter().flatten().map(|each| 0.5 * each.texels.doubled_area()).sum();
        let repeat = map.placed.mapping.repeat;
        let repeats = if repeat == [false; 2] { 1.0 } else { texels / map.placed.size.element_product() };
        let lines = (texels > 0.0).then(|| Breaklines::of(&map.map, repeat)).flatten();
        let Some(lines) = lines
            .filter(|lines| (1.0..MAX_SEGMENTS).contains(&(lines.segments.len() as f64 * repeats.max(1.0))))
        else {
            return;
        };

        let boxes = lines.segments.iter().map(|segment| {
            let [a, b] = segment.ends.map(|end| end.as_vec2().extend(0.0));
            [a.min(b), a.max(b)]
        });
        let tree = AabbTree::new(boxes);
        let beyond = DVec2::from(repeat.map(|repeats| if repeats { f64::INFINITY } else { 0.0 }));
        let bounds = [-beyond, map.placed.size + beyond];
        let cuts = |mapped: &Option<MappedTriangle>| {
            mapped.as_ref().map(|mapped| mapped.cuts(&lines, &tree, bounds))
        };
        let cuts: Vec<Option<Vec<Cut>>> = mapped.par_iter().map(cuts).collect();
        self.walls = Some(Walls {
            texel_lengths: mapped
                .iter()
                .map(|each| each.as_ref().map_or(0.0, |each| each.texel_length))
                .collect(),
            is_smooth: (0..self.faces.len())
                .map(|face| [0, 1, 2].map(|k| self.is_smooth(3 * face + k)))
                .collect(),
        });

        let mut on_edges = EdgePoints::new();
        let mut interiors: Vec<Interior> = Vec::new();
        for (triangle, (mapped, cuts)) in mapped.iter().zip(cuts).enumerate() {
            let interior = |(mapped, cuts)| self.add_vertices(triangle, mapped, cuts, &mut on_edges);
            interiors.push(mapped.as_ref().zip(cuts).map(interior).unwrap_or_default());
        }
        let split = self
            .faces
            .par_iter()
            .zip(interiors)
            .map(|(face, interior)| triangulated(face, interior, &on_edges));
        let (faces, fixed): (Vec<Vec<TinFace>>, Vec<Vec<[u32; 2]>>) = split.unzip();
        self.set_faces(faces.concat());
        let fixed: HashSet<[u32; 2]> = fixed.into_iter().flatten().collect();
        self.flip_all(|[a, b]| fixed.contains(&[a, b]) || fixed.contains(&[b, a]));
    }

    /// Whether the base goes on across a side of one of its triangles with hardly a bend.
    fn is_smooth(&self, side: usize) -> bool {
        let normal =
            |side: usize| doubled_area(self.surface.mesh().positions_of(side / 3)).normalize_or_zero();
        self.next(side) != side && normal(side).dot(normal(self.next(side))) > SMOOTH_COSINE
    }

    fn add_vertices(
        &mut self,
        triangle: usize,
        mapped: &MappedTriangle,
        cuts: Vec<Cut>,
        on_edges: &mut EdgePoints,
    ) -> Interior {
        let face = self.faces[triangle];
        let mut interior = Interior::default();
        let mut known = HashMap::default();
        for Cut { places, plateau } in cuts {
            let mut add = |place| {
                self.points.push(TinVertex::on_plateau(self.surface, face.triangle, place, plateau));
                self.points.len() as u32 - 1
            };
            let line = places.map(|place| match (place.max_element(), place.min_element()) {
                (WHOLE, _) => face.points[place.max_position()],
                (_, 0) => {
                    let ends = ordered_ends(&face, place.min_position());
                    let (edge, weight) = (ends.map(|corner| face.points[corner]), place[ends[1]]);
                    let snap = (f64::from(WHOLE)
                        * (SNAP / mapped.texels.sides()[place.min_position()]).min(1.0))
                        as i32;
                    let near = on_edges.range((edge, weight - snap)..=(edge, weight + snap)).next();
                    let near = near.map(|(_, &point)| point);
                    near.unwrap_or_else(|| *on_edges.entry((edge, weight)).or_insert(add(place)))
                }
                _ => *known.entry(place).or_insert_with(|| {
                    let point = add(place);
                    interior.points.push((point, place));
                    point
                }),
            });
            interior.lines.extend((line[0] != line[1]).then_some(line));
        }
        interior
    }
}

/// Cuts a base triangle into faces that use all the vertices in it and on its edges. Also returns the edges that follow
/// breaklines. Of two breaklines that cross, one is left out.
fn triangulated(face: &TinFace, interior: Interior, on_edges: &EdgePoints) -> (Vec<TinFace>, Vec<[u32; 2]>) {
    let Interior { mut points, lines } = interior;
    for side in 0..3 {
        let [i, j] = ordered_ends(face, side);
        let edge = [face.points[i], face.points[j]];
        let on_edge = on_edges.range((edge, 0)..(edge, WHOLE));
        points.extend(on_edge.map(|(&(_, weight), &point)| {
            (point, IVec3::AXES[i] * (WHOLE - weight) + IVec3::AXES[j] * weight)
        }));
    }
    if points.is_empty() {
        return (vec![*face], Vec::new());
    }
    points.extend(face.points.into_iter().zip(face.places));
    let numbers: HashMap<u32, usize> =
        points.iter().enumerate().map(|(number, &(point, _))| (point, number)).collect();
    // In the plane of two weights, the points on an edge are exactly in line. Flips mend the shapes afterwards.
    let triangulation = ConstrainedDelaunayTriangulation::<Point2<f64>>::try_bulk_load_cdt(
        points.iter().map(|(_, place)| Point2::new(place.x.into(), place.y.into())).collect(),
        lines.iter().map(|line| line.map(|point| numbers[&point])).collect(),
        |_| {},
    )
    .expect("whole numbers are valid coordinates");
    let faces = triangulation.inner_faces().map(|inner| {
        let corners = inner.vertices().map(|vertex| points[vertex.fix().index()]);
        TinFace { points: corners.map(|(point, _)| point), places: corners.map(|(_, place)| place), ..*face }
    });
    let fixed = triangulation.undirected_edges().filter(|edge| edge.is_constraint_edge());
    (
        faces.collect(),
        fixed.map(|edge| edge.vertices().map(|vertex| points[vertex.fix().index()].0)).collect(),
    )
}
