//! Computes an exported vertex's normal, UV, tangent and colour.

use glam::{DVec2, DVec3, Vec4};

use super::ExportJob;
use super::paint::Palette;
use crate::asset::color::rgba_from_linear;
use crate::math::blend;
use crate::surface::{BaseSurface, Surface, SurfacePoint};

/// The displaced normal in the file's coordinates, filtered to leave out relief that triangles of size `spacing` cannot
/// show.
pub(super) fn normal(job: &ExportJob, surface_point: &SurfacePoint, spacing: f64) -> DVec3 {
    let surface = &job.surface;
    let mut normal = surface.normal(surface_point, 0.25 * spacing);
    if let Some(&share) = job.slopes_in_normal_maps.get(surface.mesh().material_of(surface_point.triangle)) {
        // The normal map already shows this fraction of the slope, so remove it from the tangential part.
        let base = surface.base.normal(surface_point);
        normal = (normal - share * normal.reject_from_normalized(base)).normalize_or(base);
    }
    job.turned(normal / surface.scale).normalize()
}

/// A surface point's UV, kept continuous across the patch whose centre is `middle`.
pub(super) fn uv(surface: &Surface, surface_point: &SurfacePoint, middle: &SurfacePoint) -> DVec2 {
    surface.unbroken_place(surface_point, middle)
}

/// The tangent in the file's coordinates, made perpendicular to `normal`, with the bitangent's sign in w.
pub(super) fn tangent(
    job: &ExportJob,
    surface_point: &SurfacePoint,
    middle: &SurfacePoint,
    normal: DVec3,
) -> Vec4 {
    let [right, up] = map_axes(&job.surface, surface_point, middle).map(|axis| job.to_file(axis));
    let base_normal = job.turned(job.surface.base.normal(surface_point) / job.surface.scale);
    let tangent = right
        .reject_from_normalized(normal)
        .try_normalize()
        .unwrap_or_else(|| normal.any_orthonormal_vector());
    tangent.as_vec3().extend(if base_normal.cross(right).dot(up) < 0.0 { -1.0 } else { 1.0 })
}

/// The directions on the base surface in which the map's right and up point.
fn map_axes(surface: &Surface, surface_point: &SurfacePoint, middle: &SurfacePoint) -> [DVec3; 2] {
    let vertices = surface.mesh().vertices_of(surface_point.triangle);
    let own = blend(vertices.map(|vertex| vertex.tangent.into()), surface_point.weights);
    if surface.mapping.reads_uvs() && own != DVec3::ZERO {
        // Use the mesh's own tangent frame, which is the one that its normal map was baked with.
        let down =
            own.cross(surface.base.normal(surface_point)) * f64::from(vertices[0].signed_material.signum());
        let rows = surface.mapping.transform.matrix2.transpose();
        return [rows.x_axis, -rows.y_axis].map(|row| own * row.x + down * row.y);
    }
    // Take finite differences slightly inside the patch. At its very edge, or at a pole, a step could land in another
    // part of the map.
    let inside = surface.base.lift(surface_point.toward(middle, 0.01));
    let length =
        1e-3 * surface_point.position.distance(middle.position).max(1e-6 * surface.mesh().bounds.radius);
    let [(a, from_a), (b, from_b)] = DVec2::AXES.map(|axis| {
        let beside = surface.base.moved(&inside, axis * length);
        let step = uv(surface, &beside, middle) - uv(surface, &inside, middle);
        (beside.position - inside.position, step)
    });
    let sign = from_a.perp_dot(from_b).signum();
    [(a * from_b.y - b * from_a.y) * sign, (a * from_b.x - b * from_a.x) * sign].map(DVec3::normalize_or_zero)
}

/// The vertex colour, sRGB-encoded and with alpha.
pub(super) fn color(job: &ExportJob, surface_point: &SurfacePoint) -> [u8; 4] {
    let mesh = job.surface.mesh();
    let displacement = &job.surface.displacement;
    let own = mesh.color_at(surface_point.triangle, surface_point.weights);
    let Some(paint) = &job.paint else {
        return if mesh.colors.is_empty() { [u8::MAX; 4] } else { rgba_from_linear(own) };
    };
    let ground = match paint.grounds[mesh.material_of(surface_point.triangle)] {
        Some(color) => color * own.truncate(),
        None => Palette::new(&paint.ramp, displacement).color(displacement.sample(surface_point, 0.0).height),
    };
    rgba_from_linear(displacement.painted(ground.into(), surface_point, 0.0).as_vec3().extend(own.w))
}
