//! OBJ. Its MTL and maps are the [`Library`](super::library::Library)'s.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use super::files::{Writer, write_each};
use super::library::{SIGNATURE, stem};
use super::{MeshSummary, Piece, Welder};
use crate::disk::Encoded;

pub(super) struct Obj {
    welder: Welder,
    material: Option<usize>,
}

impl Obj {
    pub fn start(file: &mut File, path: &Path) -> io::Result<Self> {
        writeln!(file, "{SIGNATURE}mtllib {}.mtl", stem(path))?;
        Ok(Self { welder: Welder::default(), material: None })
    }
}

impl Writer for Obj {
    fn add(&mut self, file: &mut File, pieces: Vec<Piece>) -> io::Result<()> {
        let with_change = |piece: Piece| {
            (self.material.replace(piece.material) != Some(piece.material), self.welder.add(piece))
        };
        let pieces: Vec<_> = pieces.into_iter().map(with_change).collect();
        write_each(file, &pieces, |(has_new_material, piece), bytes| {
            let mut line =
                |text: std::fmt::Arguments| writeln!(bytes, "{text}").expect("memory takes any text");
            for position in piece.fresh(&piece.points).map(|vertex| vertex.position) {
                line(format_args!("v {} {} {}", position.x, position.y, position.z));
            }
            for vertex in piece.fresh(&piece.vertices) {
                let [x, y, z] = ((vertex.normal * 1e4).round() / 1e4).to_array();
                line(format_args!("vt {} {}\nvn {x} {y} {z}", vertex.uv.x, 1.0 - vertex.uv.y));
            }
            if *has_new_material {
                line(format_args!("usemtl material{}", piece.piece.material));
            }
            for corners in &piece.piece.triangles {
                let [[a, b, c], [i, j, k]] = [&piece.points, &piece.vertices]
                    .map(|numbers| corners.map(|index| numbers.of_vertex[index as usize] + 1));
                line(format_args!("f {a}/{i}/{i} {b}/{j}/{j} {c}/{k}/{k}"));
            }
        })
    }

    fn finish(self: Box<Self>, _: &mut File, _: &MeshSummary) -> Encoded {
        Ok(())
    }
}
