//! The displaced surface around a site: its normal, and its point nearest to a given one.

use glam::{DMat2, DVec2, DVec3, dvec2};

use super::base::Form;
use super::surface::{Site, Surface};

/// Each step can only bring the answer nearer, so the distance found is never too small.
const STEPS: usize = 5;

pub(crate) struct Nearest {
    pub distance: f64,
    pub normal: DVec3,
}

impl Surface<'_> {
    /// The normal that shades a site, without detail finer than `footprint`: the twin of `displaced_normal` in GLSL.
    pub fn normal(&self, site: &Site, footprint: f64) -> DVec3 {
        let base_normal = self.base_normal(site);
        // A probe from the very edge of a triangle would leave it.
        let inside = if self.base.form == Form::Mesh {
            self.site(site.triangle, site.weights.lerp(DVec3::splat(1.0 / 3.0), 1e-3))
        } else {
            *site
        };
        let (here, probe) = (self.point(&inside, footprint), 1e-4 * footprint);
        let [a, b] = DVec2::AXES.map(|axis| {
            let beside = self.moved(&inside, axis * probe);
            (self.point(&beside, footprint)
                - here
                - (beside.position - inside.position).project_onto_normalized(base_normal))
                / probe
        });
        a.cross(b).normalize_or(base_normal)
    }

    /// The base surface's shading normal.
    pub fn base_normal(&self, site: &Site) -> DVec3 {
        if self.base.form == Form::Sphere {
            return site.direction;
        }
        let [a, b, c] = self.base.vertices_of(site.triangle).map(|vertex| vertex.normal.as_dvec3());
        (a * site.weights.x + b * site.weights.y + c * site.weights.z).normalize_or(a)
    }

    /// Searches from `start`, by Gauss-Newton steps, on the surface without detail finer than `footprint`.
    pub fn nearest(&self, point: DVec3, start: Site, footprint: f64) -> Nearest {
        let (mut site, mut best, mut distance, mut step) = (start, start, f64::INFINITY, DVec2::ZERO);
        for _ in 0..STEPS {
            let here = self.point(&site, footprint);
            if here.distance(point) < distance {
                let probe = 0.01 * footprint;
                let [a, b] = DVec2::AXES
                    .map(|axis| (self.point(&self.moved(&site, axis * probe), footprint) - here) / probe);
                let products = DMat2::from_cols(dvec2(a.dot(a), a.dot(b)), dvec2(a.dot(b), b.dot(b)));
                (best, distance) = (site, here.distance(point));
                step = products.inverse_or_zero() * dvec2(a.dot(point - here), b.dot(point - here));
            } else {
                step *= 0.4;
            }
            site = self.moved(&best, step);
        }
        Nearest { distance, normal: self.normal(&best, footprint) }
    }

    /// A site some lengths away along two tangents. On a mesh it stays in its triangle.
    pub(super) fn moved(&self, site: &Site, by: DVec2) -> Site {
        let along = |normal: DVec3| {
            let (across, down) = normal.any_orthonormal_pair();
            across * by.x + down * by.y
        };
        if self.base.form == Form::Sphere {
            return self.onto_base(Site { position: site.position + along(site.position), ..*site });
        }
        let [a, b, c] = self.base.vertices_of(site.triangle).map(|vertex| vertex.position.as_dvec3());
        let doubled_area = (b - a).cross(c - a);
        let turned = along(doubled_area.normalize_or(DVec3::Y)).cross(doubled_area)
            / doubled_area.length_squared().max(f64::MIN_POSITIVE);
        let weights = site.weights + DVec3::new(turned.dot(c - b), turned.dot(a - c), turned.dot(b - a));
        let weights = if self.base.form == Form::Mesh { weights.max(DVec3::splat(-0.01)) } else { weights };
        self.site(site.triangle, weights / weights.element_sum())
    }
}
