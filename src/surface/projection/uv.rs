//! The mesh's own UVs: those of its file, or those that a box, cylinder or planar projection was baked into.

use glam::{DVec2, DVec3, dvec2};

use super::{MapLookup, MapProjection, ProjectedPoint, ProjectionTraits, RepeatSize, TilingOrigin};
use crate::asset::error_pyramid::Profile;
use crate::mesh::{BaseMesh, Projector};
use crate::surface::mapping::PlacedMap;
use crate::surface::source::ProfileSearch;
use crate::surface::{Base, BaseSurface, SurfacePoint, TextureMapping};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Uv {
    /// The projection that was baked into the UVs. Without one, they are the file's own.
    pub baked: Option<Projector>,
}

impl Uv {
    /// Reads whatever UVs the mesh has.
    pub fn of(mesh: &BaseMesh) -> Self {
        Self { baked: mesh.layout.map(|layout| layout.projector) }
    }

    fn closes_round(&self) -> bool {
        self.baked.is_some_and(|projector| projector.closes_round)
    }
}

impl MapProjection for Uv {
    fn traits(&self) -> ProjectionTraits {
        ProjectionTraits {
            glsl_file: "projection/uv.glsl",
            reads_uvs: true,
            reads_direction: false,
            can_lie_once: true,
            closes_round: self.closes_round(),
            has_poles: false,
            origin: if self.closes_round() { TilingOrigin::Middle } else { TilingOrigin::Corner },
        }
    }

    fn span(&self, base: &Base) -> DVec2 {
        base.mesh().layout.map_or_else(|| base.uv_span(), |layout| DVec2::splat(layout.span))
    }

    fn whole_repeat(&self, base: &Base, aspect: f64) -> RepeatSize {
        let span = self.span(base);
        match self.baked {
            None => RepeatSize { sides: span, keeps_aspect: false },
            Some(_) if self.closes_round() => {
                RepeatSize { sides: dvec2(span.x, span.x / aspect), keeps_aspect: true }
            }
            Some(_) => RepeatSize::within_square(span.x, aspect),
        }
    }

    fn repeats(&self, mesh: &BaseMesh, stays_on_map: [bool; 2]) -> [bool; 2] {
        [!(mesh.uvs_fit_once && stays_on_map == [true; 2]); 2]
    }

    fn sole_uv(&self, point: ProjectedPoint) -> Option<DVec2> {
        Some(point.uv)
    }

    #[inline]
    fn blend<Read: Fn(MapLookup) -> f64>(
        &self,
        mapping: &TextureMapping,
        point: ProjectedPoint,
        read: Read,
    ) -> f64 {
        read(mapping.place(point.uv).into())
    }

    fn unbroken_place(&self, mapping: &TextureMapping, point: ProjectedPoint, _: ProjectedPoint) -> DVec2 {
        mapping.place(point.uv)
    }

    fn tangents(&self, base: &Base, point: &SurfacePoint) -> [DVec3; 2] {
        base.tangents(point)
    }

    fn texel_density(&self, map: &PlacedMap, uv_density: f64) -> f64 {
        map.texels_per_uv * uv_density
    }

    fn texels_between(&self, map: &PlacedMap, a: &SurfacePoint, b: &SurfacePoint) -> f64 {
        // Beside a seam, the other side's part of the map shows too, so the triangle's highest density counts.
        let densities = map.mesh().vertices_of(a.triangle).map(|vertex| vertex.density);
        let densest = self.texel_density(map, densities.into_iter().fold(0.0, f32::max).into());
        map.texels_along(a.uv - b.uv).max(a.position.distance(b.position) * densest)
    }

    fn profile_around(
        &self,
        search: &mut ProfileSearch,
        [a, b]: [&SurfacePoint; 2],
        reach: f64,
    ) -> (Profile, f64) {
        let map = search.map();
        let length = a.position.distance(b.position).max(f64::MIN_POSITIVE);
        // A disc on the surface is round in baked UVs. A file's UVs are taken to make it round in texels.
        let aspect = if self.baked.is_some() { DVec2::ONE } else { map.size };
        let disc = ((b.uv - a.uv) * aspect).length() / length * reach / aspect;
        (search.around(map.mapping.place((a.uv + b.uv) * 0.5), disc), map.texels_along(b.uv - a.uv) / length)
    }
}
