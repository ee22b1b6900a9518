//! Fills a polygon, which may have holes and several parts, with a constrained Delaunay triangulation.

use std::collections::HashSet;

use glam::DVec2;
use spade::{AngleLimit, ConstrainedDelaunayTriangulation, Point2, RefinementParameters, Triangulation};

/// Even triangles have no angle under this many degrees, except at a sharper corner of the polygon.
const MIN_ANGLE: f64 = 20.0;

pub(crate) struct Polygon(ConstrainedDelaunayTriangulation<Point2<f64>>);

impl Polygon {
    /// The sides are pairs of indices, and must form loops that do not cross.
    pub fn new(points: &[DVec2], sides: Vec<[usize; 2]>) -> Self {
        let points = points.iter().map(|point| spade::mitigate_underflow(Point2::new(point.x, point.y)));
        Self(
            ConstrainedDelaunayTriangulation::try_bulk_load_cdt(points.collect(), sides, |_| {})
                .unwrap_or_default(),
        )
    }

    pub(super) fn of_loops(loops: &[Vec<DVec2>]) -> Self {
        let mut sides = Vec::new();
        for length in loops.iter().map(Vec::len) {
            let first = sides.len();
            sides.extend((0..length).map(|k| [first + k, first + (k + 1) % length]));
        }
        Self::new(&loops.concat(), sides)
    }

    /// The fewest triangles, which use only the polygon's own points. They run counter-clockwise, with y up.
    pub fn into_triangles(self) -> (Vec<DVec2>, Vec<[u32; 3]>) {
        self.refined(RefinementParameters::new().with_max_additional_vertices(0))
    }

    /// Adds points so that no triangle is a sliver, which tessellation would spend many triangles on.
    pub(super) fn into_even_triangles(self) -> (Vec<DVec2>, Vec<[u32; 3]>) {
        self.refined(RefinementParameters::new().with_angle_limit(AngleLimit::from_deg(MIN_ANGLE)))
    }

    fn refined(mut self, parameters: RefinementParameters<f64>) -> (Vec<DVec2>, Vec<[u32; 3]>) {
        let outside: HashSet<_> =
            self.0.refine(parameters.exclude_outer_faces(true)).excluded_faces.into_iter().collect();
        let inside = self.0.inner_faces().filter(|face| !outside.contains(&face.fix()));
        let mut points = Vec::new();
        // Refinement may have added points outside, which no triangle uses.
        let mut numbers = vec![None; self.0.num_vertices()];
        let mut number = |vertex: usize, Point2 { x, y }| {
            *numbers[vertex].get_or_insert_with(|| {
                points.push(DVec2::new(x, y));
                points.len() as u32 - 1
            })
        };
        let triangles = inside
            .map(|face| face.vertices().map(|vertex| number(vertex.fix().index(), vertex.position())))
            .collect();
        (points, triangles)
    }
}
