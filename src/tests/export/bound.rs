//! Checks the error bound in both directions. The check has its own sampling, distance and search code, and takes
//! nothing from the exporter but the finished triangles.

use glam::{DVec3, dvec3};
use obvhs::BvhBuildParams;
use obvhs::aabb::Aabb;
use obvhs::bvh2::{Bvh2, builder::build_bvh2};
use rayon::prelude::*;

use super::{mesh, ribs, rough_map, triangles_of};
use crate::settings::Up;
use crate::surface::Surface;
use crate::testing::{Files, Solid, open_edges, settings};
use crate::{Mesh, Scene, resolve};

/// Triangles, with a bounding volume hierarchy over them.
struct TriangleTree(Vec<[DVec3; 3]>, Bvh2);

fn mix([a, b, c]: [DVec3; 3], weights: DVec3) -> DVec3 {
    a * weights.x + b * weights.y + c * weights.z
}

/// The barycentric weights of the point of a triangle that is nearest to `point`.
fn nearest_weights(point: DVec3, corners @ [a, b, c]: [DVec3; 3]) -> DVec3 {
    let normal = (b - a).cross(c - a);
    let areas =
        DVec3::from([(b, c), (c, a), (a, b)].map(|(from, to)| (from - point).cross(to - point).dot(normal)));
    if areas.min_element() > 0.0 {
        return areas / areas.element_sum();
    }
    let on_side = |k: usize| {
        let from = corners[k];
        let along = corners[(k + 1) % 3] - from;
        let share = ((point - from).dot(along) / (along.length_squared() + 1e-300)).clamp(0.0, 1.0);
        DVec3::AXES[k].lerp(DVec3::AXES[(k + 1) % 3], share)
    };
    let distance = |weights: &DVec3| mix(corners, *weights).distance(point);
    (0..3).map(on_side).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap()
}

impl TriangleTree {
    fn new(triangles: Vec<[DVec3; 3]>) -> Self {
        let bounds =
            |&[a, b, c]: &[DVec3; 3]| Aabb::new(a.min(b).min(c).as_vec3a(), a.max(b).max(c).as_vec3a());
        let boxes: Vec<Aabb> = triangles.iter().map(bounds).collect();
        Self(triangles, build_bvh2(&boxes, BvhBuildParams::fastest_build(), &mut Default::default()))
    }

    /// The triangles within roughly `reach` of a point, nearest first, as `(distance, index, weights of the nearest
    /// point)`.
    fn near(&self, point: DVec3, reach: f64) -> Vec<(f64, usize, DVec3)> {
        let mut found = Vec::new();
        self.1.aabb_traverse(
            Aabb::new((point - reach).as_vec3a(), (point + reach).as_vec3a()),
            |tree, node| {
                let node = &tree.nodes[node as usize];
                for &index in &tree.primitive_indices[node.first_index as usize..][..node.prim_count as usize]
                {
                    let corners = self.0[index as usize];
                    let weights = nearest_weights(point, corners);
                    found.push((mix(corners, weights).distance(point), index as usize, weights));
                }
                true
            },
        );
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        found
    }
}

/// Spreads `count` points evenly over the triangles' area with a low-discrepancy sequence, as `(triangle, weights)`.
fn spread(triangles: &[[DVec3; 3]], count: usize) -> impl ParallelIterator<Item = (usize, DVec3)> + use<> {
    let areas = triangles.iter().map(|&[a, b, c]| (b - a).cross(c - a).length());
    let sums: Vec<f64> =
        areas.scan(0.0, |sum, area| Some(std::mem::replace(sum, *sum + area) + area)).collect();
    (0..count).into_par_iter().map(move |index| {
        let [u, v] =
            [0.754_877_666_246_693, 0.569_840_290_998_053].map(|step: f64| (step * index as f64).fract());
        let wanted = (index as f64 + 0.5) / count as f64 * sums[sums.len() - 1];
        let weights =
            if u + v < 1.0 { dvec3(u, v, 1.0 - u - v) } else { dvec3(1.0 - u, 1.0 - v, u + v - 1.0) };
        (sums.partition_point(|&sum| sum < wanted), weights)
    })
}

fn point_at(surface: &Surface, triangle: usize, weights: DVec3) -> DVec3 {
    surface.point(&surface.base.surface_point(triangle, weights), 0.0) * surface.scale
}

/// Samples the true surface as a uniform grid of about `count` triangles. Also returns each one's base triangle, and
/// its corners' weights there.
fn grid(surface: &Surface, count: usize) -> (TriangleTree, Vec<(usize, [DVec3; 3])>) {
    let bases = surface.mesh().triangles.len();
    let side = (count / bases).isqrt().max(2);
    let place = |i: usize, j: usize| dvec3(i as f64, j as f64, (side - i - j) as f64) / side as f64;
    let mut cells = Vec::new();
    for (i, j) in (0..side).flat_map(|i| (0..side - i).map(move |j| (i, j))) {
        cells.push([place(i, j), place(i + 1, j), place(i, j + 1)]);
        cells.extend((i + j + 1 < side).then(|| [place(i + 1, j), place(i + 1, j + 1), place(i, j + 1)]));
    }
    let origins: Vec<_> = (0..bases).flat_map(|base| cells.iter().map(move |&cell| (base, cell))).collect();
    let triangles =
        origins.par_iter().map(|&(base, cell)| cell.map(|weights| point_at(surface, base, weights)));
    (TriangleTree::new(triangles.collect()), origins)
}

/// Searches the true surface locally for its nearest point to `point`, and returns the distance. It stops once that is
/// at most `enough`.
fn descend(
    surface: &Surface,
    (base, cell): (usize, [DVec3; 3]),
    start: DVec3,
    point: DVec3,
    enough: f64,
) -> f64 {
    let distance = |weights: DVec3| (point_at(surface, base, weights).distance(point), weights);
    let mut best = distance(mix(cell, start));
    let mut step = 0.5 * cell[0].distance(cell[1]);
    for turn in 0..60 {
        if best.0 <= enough {
            break;
        }
        let beside = |sixth: u32| {
            let angle = f64::from(turn) + f64::from(sixth) * std::f64::consts::FRAC_PI_3;
            let weights = (best.1 + step * dvec3(angle.cos(), angle.sin(), -angle.cos() - angle.sin()))
                .max(DVec3::ZERO);
            distance(weights / weights.element_sum())
        };
        match (0..6).map(beside).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap() {
            nearer if nearer.0 < best.0 => best = nearer,
            _ => step *= 0.7,
        }
    }
    best.0
}

/// The greatest sampled distance from the surface to the mesh, and from the mesh to the surface, as fractions of
/// `error`. The second is only an upper bound when it is below 0.9.
fn distances(line: &str, mesh: &Mesh, error: f64, samples: usize) -> [f64; 2] {
    let settings = settings(line);
    let surface = &resolve::surface(&Scene::load(&settings).unwrap(), &settings, 0.0);
    distances_between(surface, settings.up, mesh, error, samples)
}

/// The distances between a given surface and a mesh that was exported with this axis up.
pub(super) fn distances_between(
    surface: &Surface,
    up: Up,
    mesh: &Mesh,
    error: f64,
    samples: usize,
) -> [f64; 2] {
    let upright = crate::formats::model::upright(up);
    let exported = TriangleTree::new(
        triangles_of(mesh).iter().map(|corners| corners.map(|corner| upright * corner.as_dvec3())).collect(),
    );
    let (grid, origins) = grid(surface, samples);
    let to_mesh = |(cell, weights): (usize, DVec3)| {
        let point = point_at(surface, origins[cell].0, mix(origins[cell].1, weights));
        exported.near(point, 1.5 * error).first().map_or(f64::INFINITY, |nearest| nearest.0)
    };
    let to_surface = |(triangle, weights): (usize, DVec3)| {
        let point = mix(exported.0[triangle], weights);
        let mut near = [1.5, 4.0, 16.0]
            .into_iter()
            .flat_map(|reach| grid.near(point, reach * error).into_iter().take(12));
        let mut nearest = f64::INFINITY;
        while let Some((_, cell, start)) = (nearest > 0.9 * error).then(|| near.next()).flatten() {
            nearest = nearest.min(descend(surface, origins[cell], start, point, 0.9 * error));
        }
        // On a wall the search can stop in the wrong local minimum, so an apparent miss is retried from many more
        // starts.
        if nearest > error {
            let starts: Vec<DVec3> = (0..7)
                .flat_map(|i| (0..7 - i).map(move |j| dvec3(i.into(), j.into(), (6 - i - j).into()) / 6.0))
                .collect();
            for (_, cell, _) in grid.near(point, 3.0 * error).into_iter().take(40) {
                let each =
                    starts.iter().map(|&start| descend(surface, origins[cell], start, point, 0.9 * error));
                nearest = each.fold(nearest, f64::min);
            }
        }
        nearest
    };
    let forward = spread(&grid.0, samples).map(to_mesh).reduce(|| 0.0, f64::max);
    [forward / error, spread(&exported.0, samples / 2).map(to_surface).reduce(|| 0.0, f64::max) / error]
}

#[track_caller]
pub(super) fn assert_bound(line: &str, samples: usize) -> Mesh {
    let mesh = mesh(line);
    let error = settings(line).max_error.unwrap();
    let shares @ [to_mesh, to_surface] = distances(line, &mesh, error, samples);
    println!("{line}: {} triangles, {shares:.3?} of the error", mesh.triangles.len());
    assert!(
        (0.7..=1.0).contains(&to_mesh) && (0.8..=1.0).contains(&to_mesh.max(to_surface)),
        "{line}: {shares:?} of the error"
    );
    assert!(mesh.summary.error <= error * (1.0 + 1e-6), "{line}: {:?}", mesh.summary);
    assert_eq!(open_edges(&triangles_of(&mesh)) as u64, mesh.summary.open_edges, "{line}");
    mesh
}

#[track_caller]
fn assert_open_only_at_its_rim(mesh: &Mesh) {
    let [width, _, depth] = mesh.summary.size.map(|side| (side / 2.0) as f32);
    let rim: std::collections::HashSet<_> = mesh
        .positions
        .iter()
        .filter(|[x, _, z]| x.abs() == width || z.abs() == depth)
        .map(|at| at.map(f32::to_bits))
        .collect();
    assert_eq!(rim.len() as u64, mesh.summary.open_edges);
}

#[test]
fn the_error_bound_holds_on_planes() {
    let files = Files::new();
    let hash = |u: f64, v: f64| ((u * 127.1 + v * 311.7).sin() * 43_758.545).rem_euclid(1.0);
    let rough = rough_map(&files);
    let white = files.heights("white.png", 32, hash);
    let spike = files
        .heights("spike.png", 512, |u, v| 0.2 * u * v + 0.3 * f64::from((u - 0.4).hypot(v - 0.7) < 0.0012));
    for line in [
        format!("shape=plane height={rough} tile=2 scale=2 max-error=0.01"),
        format!("shape=plane height={white} amount=0.02 max-error=0.002"),
        format!("shape=plane height={white} amount=0.5 max-error=0.01"),
        format!("shape=plane height={spike} amount=0.1 max-error=0.001"),
        ribs(&files, [4.0, 2.0], 1e-6),
        "shape=plane noise=ridged sea-level=0.45 max-error=0.004".into(),
    ] {
        assert_open_only_at_its_rim(&assert_bound(&line, 100_000));
    }
}

#[test]
fn the_error_bound_holds_on_closed_surfaces() {
    let files = Files::new();
    let map = rough_map(&files);
    let cube = files.cube();
    let knob = files.bytes("knob.stl", &Solid::knob().stl());
    // This map tiles and is in object space, so the vectors never jump. The check does not model the wall at such a
    // jump.
    let wave = |turns: f64| (std::f64::consts::TAU * turns).sin();
    let waves =
        files.vectors("waves.exr", 64, |u, v| 0.1 * dvec3(wave(3.0 * u), wave(2.0 * v), wave(u + 3.0 * v)));
    for line in [
        "amount=0.3 max-error=0.01".into(),
        format!("height={map} max-error=0.01"),
        format!("shape=torus vector-map={waves} vector-space=object max-error=0.005"),
        format!("mesh={cube} height={map} amount=0.1 max-error=0.01"),
        format!("mesh={knob} up=z height={map} amount=1 tile-size=20 keep=ends max-error=0.08"),
    ] {
        assert_eq!(assert_bound(&line, 100_000).summary.open_edges, 0, "{line}");
    }
}

/// A cylinder whose wall has the whole map, and whose ends each have one point of it.
fn can() -> String {
    const SIDES: u32 = 24;
    let mut text = String::new();
    for (index, y) in (0..=SIDES).flat_map(|index| [(index, 0), (index, 1)]) {
        let (sine, cosine) = (std::f64::consts::TAU * f64::from(index % SIDES) / f64::from(SIDES)).sin_cos();
        text += &format!("v {sine} {y} {cosine}\nvt {} {y}\n", f64::from(index) / f64::from(SIDES));
    }
    for [a, b, c, d] in (0..SIDES).map(|side| [1, 3, 4, 2].map(|corner| 2 * side + corner)) {
        text += &format!("f {a}/{a} {b}/{b} {c}/{c} {d}/{d}\n");
    }
    let top: String = (0..SIDES).map(|side| format!(" {}/13", 2 * side + 2)).collect();
    let bottom: String = (0..SIDES).rev().map(|side| format!(" {}/14", 2 * side + 1)).collect();
    format!("{text}f{top}\nf{bottom}\n")
}

#[test]
fn a_step_in_the_surface_becomes_a_wall() {
    let files = Files::new();
    let ramp = files.heights("ramp.png", 32, |u, v| u * (0.5 + 0.5 * v));
    let can = files.text("can.obj", &can());
    // In the first case the step crosses base triangles, and in the second it runs along their edges.
    for line in ["repeat=off map-offset=0.25,0".into(), format!("mesh={can} tile=0.5")] {
        // Try with a budget first, so that the test fails quickly if refinement subdivides the step without end.
        let line = format!("{line} height={ramp} amount=0.2 max-error=0.01");
        let limited = mesh(&format!("{line} max-triangles=8000")).summary;
        assert!(limited.error <= 0.010_001, "{line}: {limited:?}");
        let mesh = mesh(&line);
        assert!(mesh.triangles.len() < 4000 && mesh.summary.open_edges == 0, "{line}: {:?}", mesh.summary);
        assert!(mesh.summary.error <= 0.010_001 && distances(&line, &mesh, 0.01, 10_000)[0] <= 1.0, "{line}");
    }
}

#[test]
fn a_budget_holds_and_its_error_is_reported() {
    let line = "displace=texture max-error=0.00001 max-triangles=5000";
    let mesh = mesh(line);
    assert!(
        (4990..=5000).contains(&mesh.summary.triangles) && mesh.summary.open_edges == 0,
        "{:?}",
        mesh.summary
    );
    let [to_mesh, to_surface] = distances(line, &mesh, mesh.summary.error, 100_000);
    // On walls the exporter's search may miss the nearest point, so it can report up to twice the true error.
    assert!((0.5..=1.0).contains(&to_mesh.max(to_surface)), "{to_mesh}, {to_surface} of {:?}", mesh.summary);
}

#[test]
#[ignore = "needs RELIEVO_CORPUS"]
fn the_error_bound_holds_on_real_files() {
    for map in [
        "alps-montblanc.png amount=0.02 max-error=0.0001",
        "alps-montblanc.png amount=0.3 max-error=0.002",
        "bumpy.png amount=0.02 max-error=0.0001",
    ] {
        assert_open_only_at_its_rim(&assert_bound(
            &format!("shape=plane height=corpus/heightmaps/{map}"),
            1_000_000,
        ));
    }
    for line in [
        "max-error=0.002",
        "mesh=corpus/faults/knob.obj height=corpus/faults/knurl.png up=z amount=0.5 tile=6 mapping=triplanar max-error=0.05",
        "mesh=corpus/models/stl/featuretype.STL up=z maps=builtin:bricks max-error=0.005",
        "mesh=corpus/sculpts/horns/cage.obj base=catmull-clark vector-map=corpus/sculpts/horns/vdm_tangent.1001.exr max-error=0.003",
    ] {
        assert_eq!(assert_bound(line, 500_000).summary.open_edges, 0, "{line}");
    }
}
