//! A normalised OBJ to triangles, through `tobj`.

use std::io::{Cursor, Read};
use std::mem::take;
use std::path::Path;

use glam::{DVec3, dvec2, dvec3};

use super::normalise::Plain;
use super::polygon::Cutter;
use crate::mesh::{Soup, SoupCorner, SoupFace};
use crate::monitor::Monitor;
use crate::settings::Up;
use crate::{Error, Result};

/// Larger UVs come from uninitialised memory.
const MAX_UV: f64 = 1e9;

/// Takes the text out of `plain`, to free it early.
pub(super) fn read(path: &Path, plain: &mut Plain, up: Up, monitor: &Monitor) -> Result<Soup> {
    let mut text = Cursor::new(take(&mut plain.lists)).chain(Cursor::new(take(&mut plain.faces)));
    let options = tobj::LoadOptions { single_index: true, ..Default::default() };
    let (groups, _) = tobj::load_obj_buf(&mut text, &options, |_| Ok(Default::default()))
        .map_err(|error| Error::read(path, error))?;
    drop(text);

    let mut soup = Soup {
        corners: Vec::with_capacity(groups.iter().map(|group| group.mesh.positions.len() / 3).sum()),
        faces: Vec::with_capacity(plain.triangles),
    };
    let (mut polygons, mut cutter) = (take(&mut plain.polygons).into_iter(), Cutter::default());
    let (mut outline, mut dropped_lines) = (Vec::new(), Vec::new());
    for tobj::Model { mesh, .. } in groups {
        let first = soup.corners.len() as u32;
        soup.corners.extend((0..mesh.positions.len() / 3).map(|index| corner(&mesh, index, up)));
        // There are no arities if all faces are triangles.
        let (mut arities, mut rest) = (mesh.face_arities.iter(), &mesh.indices[..]);
        while let Some(indices) = rest.split_off(..arities.next().map_or(3, |&arity| arity as usize))
            && let Some(polygon) = polygons.next()
        {
            outline.clear();
            outline.extend(indices.iter().map(|index| soup.corners[(first + index) as usize].position));
            if !outline.iter().all(|position| position.is_finite()) {
                dropped_lines.push(polygon.line);
                continue;
            }
            soup.faces.extend(cutter.cut(&outline).iter().map(|triangle| SoupFace {
                corners: triangle.map(|corner| first + indices[corner]),
                material: polygon.material,
                smoothing_group: polygon.smoothing_group,
            }));
        }
    }
    if let Some(line) = dropped_lines.first() {
        let (file, count) = (path.display(), dropped_lines.len());
        monitor.warn(format_args!(
            "{file}, line {line}: faces with a vertex that is not finite are left out ({count} in all)"
        ));
    }
    Ok(soup)
}

fn corner(mesh: &tobj::Mesh, index: usize, up: Up) -> SoupCorner {
    let upright = |parts: &[f64]| match up {
        Up::Y => DVec3::from_slice(parts),
        Up::Z => dvec3(parts[0], parts[2], -parts[1]),
    };
    let uv =
        mesh.texcoords.get(2 * index..2 * index + 2).filter(|uv| uv.iter().all(|part| part.abs() < MAX_UV));
    let normal = mesh.normals.get(3 * index..3 * index + 3).and_then(|parts| upright(parts).try_normalize());
    SoupCorner {
        position: upright(&mesh.positions[3 * index..]),
        uv: uv.map(|uv| dvec2(uv[0], 1.0 - uv[1]).as_vec2()),
        normal: normal.map(|normal| normal.as_vec3()).filter(|normal| normal.is_normalized()),
    }
}
