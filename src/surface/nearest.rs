//! The displaced surface around a surface point: its normal, and its point nearest to a given one.

use glam::{DMat2, DVec2, DVec3, dvec2};

use super::{BaseSurface, ReliefNormals, Surface, SurfacePoint};

/// The number of Gauss-Newton steps. Every step lands on the surface, so too few can only overstate a distance.
const STEPS: usize = 5;
/// Maps are interpolated in `f32`, whose rounding would swamp the slope over a step of fewer texels than this.
const LEAST_TEXELS: f64 = 3e-3;

pub(crate) struct Nearest {
    pub distance: f64,
    pub normal: DVec3,
}

/// A surface point and two others a very short way from it, from which derivatives are found.
pub(crate) struct TangentFrame {
    pub point: SurfacePoint,
    pub beside: [SurfacePoint; 2],
    /// About how far away those are.
    pub step: f64,
    /// The point's displaced position.
    pub position: DVec3,
    /// The change of that position toward each point beside, over `step`.
    tangents: [DVec3; 2],
    base_normal: DVec3,
}

impl TangentFrame {
    /// The normal that shades the point, with a further slope such as a normal map's: the twin of `displaced_normal`
    /// in GLSL.
    pub fn normal(&self, slope: DVec3) -> DVec3 {
        let [a, b] = [0, 1].map(|k| self.tangents[k] + self.base_normal * slope.dot(self.along_base(k)));
        a.cross(b).normalize_or(self.base_normal)
    }

    /// The gradient along the base of a value that changes by this much toward each point beside.
    pub fn gradient(&self, changes: [f64; 2]) -> DVec3 {
        let [a, b] = [0, 1].map(|k| self.along_base(k));
        let products = DMat2::from_cols(dvec2(a.dot(a), a.dot(b)), dvec2(a.dot(b), b.dot(b)));
        let shares = products.inverse_or_zero() * DVec2::from(changes) / self.step;
        a * shares.x + b * shares.y
    }

    /// The gradient along the base of a function of the point, whose value at the point itself is `here`.
    pub fn gradient_of(&self, here: f64, value: impl Fn(&SurfacePoint) -> f64) -> DVec3 {
        self.gradient(self.beside.each_ref().map(|point| value(point) - here))
    }

    fn along_base(&self, k: usize) -> DVec3 {
        (self.beside[k].position - self.point.position) / self.step
    }
}

impl Surface {
    /// The normal that shades a point, without detail finer than `footprint`.
    pub fn normal(&self, point: &SurfacePoint, footprint: f64) -> DVec3 {
        self.tangent_frame(point, footprint).normal(DVec3::ZERO)
    }

    pub fn tangent_frame(&self, point: &SurfacePoint, footprint: f64) -> TangentFrame {
        let base_normal = self.base.normal(point);
        // The slope is found by a small step, which from the very edge of a triangle would leave it.
        let point = match self.base.traits().is_analytic {
            true => *point,
            false => {
                self.base.surface_point(point.triangle, point.weights.lerp(DVec3::splat(1.0 / 3.0), 1e-3))
            }
        };
        let position = self.point(&point, footprint);
        let shortest = 1e-4 * footprint / self.magnification();
        let texels = self.displacement.texels_between(&point, &self.base.moved(&point, DVec2::X * shortest));
        let step = shortest * if texels > 0.0 { (LEAST_TEXELS / texels).clamp(1.0, 1e4) } else { 1.0 };
        let beside = DVec2::AXES.map(|axis| self.base.moved(&point, axis * step));
        // The steps are tilted into the plane of the shading normal, which keeps a smooth mesh smooth.
        let tangents = beside.each_ref().map(|other| {
            let tilt = (other.position - point.position).project_onto_normalized(base_normal);
            let tilt = if self.normals == ReliefNormals::Geometric { DVec3::ZERO } else { tilt };
            (self.point(other, footprint) - position - tilt) / step
        });
        TangentFrame { point, beside, step, position, tangents, base_normal }
    }

    /// The distance to [`Self::nearest_point`], and the normal there.
    pub fn nearest(&self, target: DVec3, start: SurfacePoint, footprint: f64) -> Nearest {
        let (point, position) = self.nearest_point(target, start, footprint);
        Nearest { distance: position.distance(target), normal: self.normal(&point, footprint) }
    }

    /// Finds the point whose displaced position is nearest to `target`, and that position. It searches from `start`, on the
    /// surface without detail finer than `footprint`.
    pub fn nearest_point(&self, target: DVec3, start: SurfacePoint, footprint: f64) -> (SurfacePoint, DVec3) {
        let [mut point, mut best] = [start; 2];
        let mut position = DVec3::INFINITY;
        let mut step = DVec2::ZERO;
        for _ in 0..STEPS {
            let here = self.point(&point, footprint);
            if here.distance(target) < position.distance(target) {
                let probe = 0.01 * footprint / self.magnification();
                let [a, b] = DVec2::AXES.map(|axis| {
                    (self.point(&self.base.moved(&point, axis * probe), footprint) - here) / probe
                });
                let products = DMat2::from_cols(dvec2(a.dot(a), a.dot(b)), dvec2(a.dot(b), b.dot(b)));
                best = point;
                position = here;
                step = products.inverse_or_zero() * dvec2(a.dot(target - here), b.dot(target - here));
            } else {
                // The last step overshot.
                step *= 0.4;
            }
            point = self.base.moved(&best, step);
        }
        (best, position)
    }
}
