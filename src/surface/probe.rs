//! Evaluates many points of the surface at once, for exports. The positions are in world space, and about as exact as
//! a mesh's `f32` can hold them.

use glam::{DMat3, DVec3, dvec2};
use multiversion::multiversion;

use super::source::{MapSource, Noise, Source};
use super::{BaseSurface, Surface, SurfacePoint};
use crate::math::{LANES, blend};

pub(crate) struct Probe {
    pub surface: Surface,
    shortcut: Option<Shortcut>,
}

/// The commonest surfaces have loops of their own, which need not build a [`SurfacePoint`] for each sample.
enum Shortcut {
    /// A level plane under one map.
    Terrain(MapSource),
    /// The unit sphere under noise.
    Planet(Noise),
    /// Flat triangles under one map, as a part has.
    Part(MapSource),
}

impl Probe {
    pub fn new(surface: Surface) -> Self {
        let Surface { base, displacement, .. } = &surface;
        let is_level = base.level_up() == Some(DVec3::Y) && displacement.borders().is_none();
        let shortcut = match displacement.sole_source() {
            Some(Source::Map(map)) if is_level && map.is_plain() => Some(Shortcut::Terrain(map.clone())),
            Some(Source::Noise(noise)) if base.planet_radius() == Some(1.0) => {
                Some(Shortcut::Planet(noise.clone()))
            }
            _ => surface.map_on_flat_base().cloned().map(Shortcut::Part),
        };
        Self { surface, shortcut }
    }

    /// How many texels lie between two surface points, if that is quick to tell.
    #[inline]
    pub fn terrain_texels(&self, a: &SurfacePoint, b: &SurfacePoint) -> Option<f64> {
        let Some(Shortcut::Terrain(map)) = &self.shortcut else { return None };
        Some(map.placed.texels_along(a.uv - b.uv))
    }

    /// Fills `points` with the displaced positions at barycentric places between three corners. Under
    /// [`Surface::map_on_flat_base`], a place may lie a little past the base triangle, whose plane is then continued.
    pub fn points(&self, corners: &[SurfacePoint; 3], places: &[DVec3], points: &mut [DVec3]) {
        match &self.shortcut {
            Some(Shortcut::Terrain(map)) => of_terrain(&self.surface, map, corners, places, points),
            Some(Shortcut::Planet(noise)) => of_planet(&self.surface, noise, corners, places, points),
            Some(Shortcut::Part(map)) => of_part(&self.surface, map, corners, places, points),
            None => self.of_surface_points(corners, places, points),
        }
    }

    fn of_surface_points(&self, corners: &[SurfacePoint; 3], places: &[DVec3], points: &mut [DVec3]) {
        let Surface { base, displacement, scale, .. } = &self.surface;
        let mut lanes = [corners[0]; LANES];
        for (places, points) in places.chunks(LANES).zip(points.chunks_mut(LANES)) {
            lanes
                .iter_mut()
                .zip(places)
                .for_each(|(lane, &at)| *lane = base.lift(SurfacePoint::between(corners, at)));
            displacement.displace(&mut lanes[..places.len()]);
            points.iter_mut().zip(&lanes).for_each(|(point, lane)| *point = lane.position * *scale);
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn of_terrain(
    surface: &Surface,
    source: &MapSource,
    corners: &[SurfacePoint; 3],
    places: &[DVec3],
    points: &mut [DVec3],
) {
    let Surface { displacement, scale, .. } = surface;
    let mapping = &source.placed.mapping;
    let [a, b, c] = corners;
    let positions = [a.position * *scale, b.position * *scale, c.position * *scale];
    let [a, b, c] = [mapping.place(a.uv), mapping.place(b.uv), mapping.place(c.uv)];
    for (places, points) in places.chunks(LANES).zip(points.chunks_mut(LANES)) {
        let [mut u, mut v] = [[0.0; LANES]; 2];
        // Spare lanes repeat the last place, since a loop over all lanes compiles to vector instructions.
        for lane in 0..LANES {
            let at = places[lane.min(places.len() - 1)];
            [u[lane], v[lane]] = (a * at.x + b * at.y + c * at.z).to_array();
        }
        let texels = source.map.sample_lanes([&u, &v], places.len(), mapping.repeat);
        for ((&at, point), texel) in places.iter().zip(points).zip(texels) {
            *point =
                blend(positions, at).with_y(scale.y * displacement.offset(source.gain * texel + source.bias));
        }
    }
}

/// Everything that the displacement reads is linear over a flat triangle, so it is looked up only at the corners.
#[multiversion(targets("x86_64+avx2"))]
fn of_part(
    surface: &Surface,
    source: &MapSource,
    corners: &[SurfacePoint; 3],
    places: &[DVec3],
    points: &mut [DVec3],
) {
    let Surface { displacement, scale, .. } = surface;
    let mesh = surface.mesh();
    let mapping = &source.placed.mapping;
    let [a, b, c] = corners;
    let positions = DMat3::from_cols(a.position, b.position, c.position);
    let directions = DMat3::from_cols(a.direction, b.direction, c.direction);
    let weights = DMat3::from_cols(a.weights, b.weights, c.weights);
    let [normals, distances] = mesh.margins.as_ref().map_or([DMat3::ZERO; 2], |margins| {
        let [i, j, k] = mesh.triangles[a.triangle].corners;
        let [i, j, k] =
            [&margins.of_vertex[i as usize], &margins.of_vertex[j as usize], &margins.of_vertex[k as usize]];
        [
            DMat3::from_cols(i.face_normal.into(), j.face_normal.into(), k.face_normal.into()) * weights,
            DMat3::from_cols(i.distances.into(), j.distances.into(), k.distances.into()) * weights,
        ]
    });
    let (mitre_band, kept) =
        displacement.borders().map_or((None, None), |borders| (borders.mitre_band, borders.kept));
    let in_map = DMat3::from_cols(
        mapping.place(a.uv).extend(0.0),
        mapping.place(b.uv).extend(0.0),
        mapping.place(c.uv).extend(0.0),
    );
    for (places, points) in places.chunks(LANES).zip(points.chunks_mut(LANES)) {
        let mut at = [[0.0; LANES]; 3];
        for lane in 0..LANES {
            [at[0][lane], at[1][lane], at[2][lane]] = places[lane.min(places.len() - 1)].to_array();
        }
        let [u, v, _] = transformed(&in_map, &at);
        let mut heights = source.map.sample_lanes([&u, &v], places.len(), mapping.repeat);
        let [to_hard_edge, to_seam, to_kept] = transformed(&distances, &at);
        for lane in 0..LANES {
            heights[lane] =
                source.gain * source.within_border(heights[lane], dvec2(u[lane], v[lane])) + source.bias;
        }
        for (fade, distances) in [(source.seam_fade, &to_seam), (kept, &to_kept)] {
            if let Some(fade) = fade {
                for lane in 0..LANES {
                    heights[lane] = fade.apply(heights[lane], distances[lane]);
                }
            }
        }
        let mitres = transformed(&directions, &at);
        let mut headings = normalised(if mitre_band.is_some() { transformed(&normals, &at) } else { mitres });
        if let Some(band) = mitre_band {
            for (heading, mitre) in headings.iter_mut().zip(&mitres) {
                for lane in 0..LANES {
                    heading[lane] +=
                        (mitre[lane] - heading[lane]) * (1.0 - to_hard_edge[lane] * band.recip()).max(0.0);
                }
            }
        }
        let mut moved = transformed(&positions, &at);
        for axis in 0..3 {
            for lane in 0..LANES {
                moved[axis][lane] = (moved[axis][lane]
                    + headings[axis][lane] * displacement.offset(heights[lane]))
                    * scale[axis];
            }
        }
        for (lane, point) in points.iter_mut().take(places.len()).enumerate() {
            *point = DVec3::new(moved[0][lane], moved[1][lane], moved[2][lane]);
        }
    }
}

/// The x, y and z of a vector in each lane.
type Vectors = [[f64; LANES]; 3];

#[inline(always)]
fn transformed(matrix: &DMat3, [x, y, z]: &Vectors) -> Vectors {
    let mut product = [[0.0; LANES]; 3];
    for (axis, lanes) in product.iter_mut().enumerate() {
        let row = matrix.row(axis);
        for lane in 0..LANES {
            lanes[lane] = row.x * x[lane] + row.y * y[lane] + row.z * z[lane];
        }
    }
    product
}

#[inline(always)]
fn normalised([mut x, mut y, mut z]: Vectors) -> Vectors {
    for lane in 0..LANES {
        let squared = x[lane] * x[lane] + y[lane] * y[lane] + z[lane] * z[lane];
        let factor = f64::from((squared as f32 + f32::MIN_POSITIVE).sqrt().recip());
        [x[lane], y[lane], z[lane]] = [x[lane] * factor, y[lane] * factor, z[lane] * factor];
    }
    [x, y, z]
}

#[multiversion(targets("x86_64+avx2"))]
fn of_planet(
    surface: &Surface,
    noise: &Noise,
    corners: &[SurfacePoint; 3],
    places: &[DVec3],
    points: &mut [DVec3],
) {
    let Surface { displacement, scale, .. } = surface;
    let [a, b, c] = corners;
    for (places, points) in places.chunks(LANES).zip(points.chunks_mut(LANES)) {
        for (&at, point) in places.iter().zip(&mut *points) {
            *point = blend([a.position, b.position, c.position], at).normalize();
        }
        let heights = noise.heights(points[..places.len()].iter().copied());
        for (point, height) in points[..places.len()].iter_mut().zip(heights) {
            *point *= *scale * (1.0 + displacement.offset(height.into()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Files, Seeded, settings};
    use crate::{Scene, resolve};

    #[test]
    fn a_probe_agrees_with_the_exact_surface() {
        let files = Files::new();
        let mut seeded = Seeded::new();
        let wavy = files.heights("wavy.png", 24, |u, v| 0.5 + 0.5 * (40.0 * u * v).sin());
        let steps = files.heights("steps.png", 24, |u, v| f64::from(u * v > 0.2));
        for line in [
            "noise=fbm time=500 drift=1".into(),
            "noise=ridged warp=1 sea-level=0.4".into(),
            format!("noise=billow mesh={} keep=top height={wavy} displace=both", files.cube()),
            format!("shape=plane height={wavy} tile=2.5 scale=1,2,3"),
            format!("shape=plane height={steps} map-rotation=30"),
            format!("height={steps}"),
            format!("height={steps} mesh={} keep=top tile=3 amount=0.3", files.cube()),
            format!("height={wavy} shape=cylinder repeat=off tile=2 scale=1,2,3"),
            format!("height={wavy} tile=2 map-rotation=20"),
            format!("height={wavy} mesh={} mapping=sphere", files.cube()),
        ] {
            let settings = settings(&line);
            let surface = resolve::surface(&Scene::load(&settings).unwrap(), &settings, settings.time);
            let probe = Probe::new(surface.clone());
            for triangle in 0..surface.mesh().triangles.len().min(20) {
                let places: Vec<DVec3> = (0..203).map(|_| seeded.direction().powf(2.0)).collect();
                let mut points = places.clone();
                let corners = DVec3::AXES.map(|at| SurfacePoint::in_triangle(surface.mesh(), triangle, at));
                probe.points(&corners, &places, &mut points);
                for (&at, point) in places.iter().zip(points) {
                    let exact = surface.point(&surface.base.surface_point(triangle, at), 0.0) * surface.scale;
                    assert!(point.distance(exact) < 2e-6, "{line}: {point} for {exact}");
                }
            }
        }
    }
}
