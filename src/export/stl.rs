//! Binary STL.

use std::fs::File;
use std::io::{self, Seek, Write};

use super::files::{Writer, write_each};
use super::{MeshSummary, Piece};
use crate::disk::Encoded;

pub(super) struct Stl;

fn write_header(file: &mut File, triangles: u32) -> io::Result<()> {
    file.rewind()?;
    file.write_all(format!("{:80}", "Relievo").as_bytes())?;
    file.write_all(&triangles.to_le_bytes())
}

impl Stl {
    pub fn start(file: &mut File) -> io::Result<Self> {
        write_header(file, 0).map(|()| Self)
    }
}

impl Writer for Stl {
    fn add(&mut self, file: &mut File, pieces: Vec<Piece>) -> io::Result<()> {
        write_each(file, &pieces, |piece, bytes| {
            let start = bytes.len();
            bytes.resize(start + 50 * piece.triangles.len(), 0);
            for (triangle, record) in piece.triangles.iter().zip(bytes[start..].as_chunks_mut::<50>().0) {
                let [a, b, c] = piece.corners(triangle);
                let normal = (b - a).as_dvec3().cross((c - a).as_dvec3()).normalize_or_zero().as_vec3();
                let floats: [f32; 12] = bytemuck::cast([normal, a, b, c]);
                record
                    .as_chunks_mut()
                    .0
                    .iter_mut()
                    .zip(floats)
                    .for_each(|(four, float)| *four = float.to_le_bytes());
            }
        })
    }

    fn finish(self: Box<Self>, file: &mut File, summary: &MeshSummary) -> Encoded {
        Ok(write_header(file, summary.triangles.try_into()?)?)
    }
}
