//! The breaklines of a black-and-white map: straight segments along the top and the foot of each of its walls.
//!
//! A slanted wall is a staircase of texels. A mesh whose vertices lie on the surface must follow every stair, unless its
//! error is well over a texel. A line through the middle of the stairs misses none of them by more than [`TOLERANCE`].

use glam::{DVec2, IVec2, dvec2, ivec2};

use crate::asset::height_map::HeightMap;
use crate::asset::raster::Raster;

/// How far a breakline may pass from the edge of its plateau, in texels.
pub(super) const TOLERANCE: f64 = 0.66;
/// A texel that is within this share of the range from black or white counts as that.
const NOISE: f32 = 0.1;
/// A plateau's edge is traced at this level, where 1 is the plateau and 0 the other one.
const EDGE_LEVEL: f64 = 0.97;
/// A map has walls only if they have at most this many grey texels across them, as anti-aliasing leaves.
const MAX_WALL_WIDTH: usize = 2;
/// Along an axis on which the map does not repeat, it is padded by this many texels, so that it can be traced as if it did.
const PADDING: i32 = 6;
/// Vertices are rounded to this share of a texel, so that moving one by whole repeats is exact.
const PRECISION: f64 = 1.0 / 256.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Plateau {
    Black,
    White,
}

#[derive(Clone, Copy)]
pub(super) struct Segment {
    /// In texels from the map's top left corner. The first lies within one period.
    pub ends: [DVec2; 2],
    pub plateau: Plateau,
}

pub(super) struct Breaklines {
    pub segments: Vec<Segment>,
    /// The segments repeat after this many texels. None is longer than that.
    pub period: DVec2,
}

impl Plateau {
    pub fn texel(self, map: &HeightMap) -> f64 {
        map.range[self as usize].into()
    }
}

impl Breaklines {
    /// Returns `None` unless the map consists of two plateaus with steep walls between them.
    pub fn of(map: &HeightMap, repeat: [bool; 2]) -> Option<Self> {
        let [low, high] = map.range;
        let size = IVec2::from(map.stats.has_steps.then(|| map.size())?.map(|side| side as i32));
        let period = size + IVec2::from(repeat.map(|repeats| if repeats { 0 } else { PADDING }));
        let whiteness = Raster::from_fn(period.x as usize, period.y as usize, |x, y| {
            let texel = ivec2(x as i32, y as i32);
            // The second half of the padding comes before the map's first texel.
            let texel = IVec2::select(texel.cmplt(size + PADDING / 2), texel.min(size - 1), IVec2::ZERO);
            let share = (map.layers[0][0].at(texel.x as usize, texel.y as usize) - low) / (high - low);
            (255.0 * (share - NOISE) / (1.0 - 2.0 * NOISE)).round() as u8
        });
        let [feet, tops] = [Plateau::Black, Plateau::White].map(|plateau| edges(&whiteness, plateau));
        let [foot_length, top_length] = [&feet, &tops].map(|edges| edges.iter().map(Vec::len).sum::<usize>());
        let greys = whiteness.texels.iter().filter(|texel| (1..u8::MAX).contains(texel)).count();
        if greys > MAX_WALL_WIDTH * foot_length.min(top_length) {
            return None;
        }
        let period = period.as_dvec2();
        let mut segments = Vec::new();
        for (edges, plateau) in [(feet, Plateau::Black), (tops, Plateau::White)] {
            for line in edges.iter().map(|edge| straightened(edge, period.min_element())) {
                let in_first_period =
                    |&[a, b]: &[DVec2; 2]| [a, b].map(|end| end - (a / period).floor() * period);
                segments
                    .extend(line.array_windows().map(in_first_period).map(|ends| Segment { ends, plateau }));
            }
        }
        Some(Self { segments, period })
    }
}

/// Follows each edge of a plateau until it comes back to its start, or to a repeat of that.
fn edges(whiteness: &Raster<u8>, plateau: Plateau) -> Vec<Vec<DVec2>> {
    let period = ivec2(whiteness.width as i32, whiteness.height as i32);
    let index = |texel: IVec2| {
        let is_within = texel.cmpge(IVec2::ZERO).all() && texel.cmplt(period).all();
        let texel = if is_within { texel } else { texel.rem_euclid(period) };
        texel.y as usize * whiteness.width + texel.x as usize
    };
    let flip = if plateau == Plateau::White { 0 } else { u8::MAX };
    let level = |texel: IVec2| f64::from(whiteness.texels[index(texel)] ^ flip) * (1.0 / 255.0);
    let is_on = |texel: IVec2| level(texel) >= EDGE_LEVEL;
    let share = |on: IVec2, off: IVec2| (level(on) - EDGE_LEVEL) / (level(on) - level(off));
    let between = |on: IVec2, off: IVec2, share: f64| on.as_dvec2().lerp(off.as_dvec2(), share) + 0.5;

    let sides = [IVec2::NEG_Y, IVec2::X, IVec2::Y, IVec2::NEG_X];
    // For each texel, a bit for each of its sides that has been followed.
    let mut followed = vec![0_u8; whiteness.texels.len()];
    let mut edges = Vec::new();
    for start in
        (0..period.y).flat_map(|y| (0..period.x).map(move |x| ivec2(x, y))).filter(|&texel| is_on(texel))
    {
        for first_side in (0..4).filter(|&side| !is_on(start + sides[side])) {
            let (mut texel, mut side) = (start, first_side);
            let mut points = Vec::new();
            loop {
                let off = texel + sides[side];
                points.push(between(texel, off, share(texel, off)));
                if followed[index(texel)] & 1 << side != 0 {
                    break;
                }
                followed[index(texel)] |= 1 << side;
                let ahead = texel + sides[(side + 1) % 4];
                (texel, side) = if !is_on(ahead) {
                    (texel, (side + 1) % 4)
                } else if is_on(ahead + sides[side]) {
                    // In the inner corner of a stair, the surface falls with the square of the way along the diagonal.
                    points.push(between(ahead, off, share(ahead, off).sqrt()));
                    (ahead + sides[side], (side + 3) % 4)
                } else {
                    (ahead, side)
                };
            }
            edges.extend((points.len() > 1).then_some(points));
        }
    }
    edges
}

/// The directions from a vertex that pass near enough to every point up to one of them (Zhao and Saalfeld 1997).
#[derive(Clone, Copy)]
struct Sector {
    axis: DVec2,
    /// From the axis, in radians.
    angles: DVec2,
}

/// For each of the points in turn, the sector from `vertex`. It is `None` while all are so near that any direction will
/// do. The list ends when no direction is left, or the points turn back.
fn sectors(vertex: DVec2, points: &[DVec2], longest: f64) -> impl Iterator<Item = Option<Sector>> {
    points.iter().scan((None, 0.0_f64), move |(sector, furthest), &point| {
        let (direction, length) = (point - vertex).normalize_and_length();
        *furthest = furthest.max(length);
        if length > TOLERANCE {
            let Sector { axis, angles } =
                sector.get_or_insert(Sector { axis: direction, angles: dvec2(-4.0, 4.0) });
            let (middle, half) =
                (axis.perp_dot(direction).atan2(axis.dot(direction)), (TOLERANCE / length).asin());
            *angles = dvec2(angles.x.max(middle - half), angles.y.min(middle + half));
        }
        let is_open = sector.is_none_or(|sector: Sector| sector.angles.x <= sector.angles.y);
        (is_open && length >= *furthest - 0.5 * TOLERANCE && length < longest).then_some(*sector)
    })
}

/// A line of few segments, none longer than `longest`, that starts and ends with the points and stays near them all.
fn straightened(points: &[DVec2], longest: f64) -> Vec<DVec2> {
    let rounded = |point: DVec2| (point / PRECISION).round() * PRECISION;
    let last = points.len() - 1;
    let mut line = vec![rounded(points[0])];
    let mut passed = 0;
    while passed < last {
        let vertex = line[line.len() - 1];
        let reached: Vec<Option<Sector>> = sectors(vertex, &points[passed + 1..], longest).collect();
        let is_closing = |sector: Sector| {
            let angle = sector.axis.angle_to(points[last] - vertex);
            (sector.angles.x..=sector.angles.y).contains(&angle)
        };
        if passed + reached.len() == last && reached[reached.len() - 1].is_none_or(is_closing) {
            break;
        }
        // The next vertex is the one from which the segment after it gets furthest.
        let ends = reached.iter().enumerate().rev().take(4).flat_map(|(steps, sector)| {
            let index = passed + 1 + steps;
            [0.5, 0.25, 0.75, 0.02, 0.98].map(|share| {
                let along = sector.map(|Sector { axis, angles }| {
                    axis.rotate_angle(angles.x + share * (angles.y - angles.x))
                });
                (
                    index,
                    along.map_or(points[index], |along| vertex + along * along.dot(points[index] - vertex)),
                )
            })
        });
        let best = ends.min_by_key(|&(index, end)| {
            std::cmp::Reverse(index + sectors(end, &points[index + 1..], longest).count())
        });
        let (index, end) = best.unwrap_or((passed + 1, points[passed + 1]));
        line.push(rounded(end));
        passed = index;
    }
    line.push(rounded(points[last]));
    line
}
