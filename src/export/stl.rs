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
            bytes.reserve(50 * piece.triangles.len());
            for [a, b, c] in piece
                .triangles
                .iter()
                .map(|corners| corners.map(|index| piece.vertices[index as usize].position))
            {
                let normal = (b - a).as_dvec3().cross((c - a).as_dvec3()).normalize_or_zero().as_vec3();
                let floats: [f32; 12] = bytemuck::cast([normal, a, b, c]);
                bytes.extend_from_slice(floats.map(f32::to_le_bytes).as_flattened());
                bytes.extend([0, 0]);
            }
        })
    }

    fn finish(self: Box<Self>, file: &mut File, summary: &MeshSummary) -> Encoded {
        Ok(write_header(file, summary.triangles.try_into()?)?)
    }
}
