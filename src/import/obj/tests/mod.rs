mod corpus;
mod damage;
mod forms;
mod materials;
mod surface;

use std::collections::HashMap;

use crate::Result;
use crate::import::model::Model;
use crate::mesh::{NO_SEAM, Vertex};
use crate::settings::Up;

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nvn 0 0 1\nf 1/1/1 2/2/1 3/3/1 4/4/1\n";

/// Two units a side. Each face has its own normal and the whole of the map.
const CUBE: &str = "v -1 -1 -1\nv 1 -1 -1\nv 1 1 -1\nv -1 1 -1\nv -1 -1 1\nv 1 -1 1\nv 1 1 1\nv -1 1 1
vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nvn 0 0 1\nvn 0 0 -1\nvn 1 0 0\nvn -1 0 0\nvn 0 1 0\nvn 0 -1 0
f 5/1/1 6/2/1 7/3/1 8/4/1\nf 2/1/2 1/2/2 4/3/2 3/4/2\nf 6/1/3 2/2/3 3/3/3 7/4/3
f 1/1/4 5/2/4 8/3/4 4/4/4\nf 8/1/5 7/2/5 3/3/5 4/4/5\nf 1/1/6 2/2/6 6/3/6 5/4/6\n";

/// Opens the first of some files, which are written to a new folder.
fn open_among(files: &[(&str, &[u8])], up: Up) -> Result<Model> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    Model::open(&folder.path().join(files[0].0), up, &Default::default()).inspect(assert_sound)
}

fn open(file: impl AsRef<[u8]>) -> Result<Model> {
    open_among(&[("a.obj", file.as_ref())], Up::Y)
}

/// What shaders rely on: finite values, and one direction and source of height wherever triangles meet.
fn assert_sound(Model { base, materials, .. }: &Model) {
    let place = |vertex: &Vertex| vertex.position.to_array().map(f32::to_bits);
    let chart = |index: u32| {
        let vertex = &base.vertices[index as usize];
        (place(vertex), vertex.uv(), vertex.material())
    };
    let (mut at_points, mut along_edges) = (HashMap::new(), HashMap::new());
    for (index, triangle) in base.triangles.iter().enumerate() {
        let (vertices, owners) = (base.vertices_of(index), base.owners_of(index));
        for (k, vertex) in vertices.into_iter().enumerate() {
            assert!(
                bytemuck::cast::<_, [f32; 16]>(*vertex).iter().all(|part| part.is_finite()),
                "{vertex:?}"
            );
            assert!(vertex.direction.is_normalized() && vertex.normal.is_normalized(), "{vertex:?}");
            assert!(vertex.material() < materials.len());
            assert!(vertex.position.as_dvec3().distance(base.bounds.centre) <= base.bounds.radius * 1.000001);

            let owner = owners.map(|owners| owners[k].corner).filter(|owner| *owner != NO_SEAM);
            let at_point =
                (vertex.direction, vertex.density, owner, chart(owner.unwrap_or(triangle.corners[k])));
            assert_eq!(at_point.3.0, place(vertex));
            assert_eq!(*at_points.entry(place(vertex)).or_insert(at_point), at_point);

            let ends = [(k + 1) % 3, (k + 2) % 3];
            let seam = owners.filter(|owners| owners[k].edge[0] != NO_SEAM);
            assert!(seam.is_none_or(|owners| ends.iter().all(|&end| owners[end].corner != NO_SEAM)));
            let mut along =
                seam.map_or(ends.map(|end| triangle.corners[end]), |owners| owners[k].edge).map(chart);
            assert_eq!(along.map(|end| end.0), ends.map(|end| place(vertices[end])));
            along.sort_by_key(|end| end.0);
            assert_eq!(*along_edges.entry(along.map(|end| end.0)).or_insert(along), along);
        }
    }
}
