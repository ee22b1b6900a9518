//! The mesh of the `vertex` technique: every patch cut into a regular grid, built once and kept on the GPU.

use std::rc::{Rc, Weak};

use crate::Result;
use crate::gpu::{Buffer, Format, Gpu, Table, Texture};

/// Patches, and segments along a patch's edge.
type Shape = (usize, u32);

/// The meshes that views hold, so that a camera and its light, or two cells, share one.
#[derive(Default)]
pub(super) struct DenseMeshes(Vec<Weak<DenseMesh>>);

impl DenseMeshes {
    /// `earlier` is the caller's last, which is freed before another is built.
    pub fn of(&mut self, gpu: &Gpu, shape: Shape, earlier: Option<Rc<DenseMesh>>) -> Result<Rc<DenseMesh>> {
        if let Some(held) = self.0.iter().filter_map(Weak::upgrade).find(|mesh| mesh.shape == shape) {
            return Ok(held);
        }
        drop(earlier);
        let mesh = Rc::new(DenseMesh::new(gpu, shape)?);
        self.0.retain(|mesh| mesh.strong_count() > 0);
        self.0.push(Rc::downgrade(&mesh));
        Ok(mesh)
    }
}

pub(super) struct DenseMesh {
    shape: Shape,
    /// For each vertex, its place in its patch and the patch.
    vertices: Table,
    pub indices: Buffer,
    pub bytes: usize,
}

impl DenseMesh {
    fn new(gpu: &Gpu, (patches, side): Shape) -> Result<Self> {
        let cells =
            |side: u32| (0..=side).flat_map(move |row| (0..=side - row).map(move |column| (row, column)));
        let index = |row: u32, column: u32| row * (2 * side + 3 - row) / 2 + column;
        let mut grid = Vec::new();
        for (row, column) in cells(side - 1) {
            grid.extend([index(row, column), index(row, column + 1), index(row + 1, column)]);
            if row + column + 1 < side {
                grid.extend([index(row, column + 1), index(row + 1, column + 1), index(row + 1, column)]);
            }
        }
        // The side is a power of two, so these are exact and neighbours agree.
        let place = |steps: u32| steps as f32 / side as f32;
        let vertices_of = |patch: usize| {
            cells(side).map(move |(row, column)| [place(column), place(row), patch as f32, 0.0])
        };
        let vertices: Vec<[f32; 4]> = (0..patches).flat_map(vertices_of).collect();
        let per_patch = index(side, 0) + 1;
        let indices: Vec<u32> = (0..patches as u32)
            .flat_map(|patch| grid.iter().map(move |index| patch * per_patch + index))
            .collect();
        let buffer = Buffer::new(gpu)?;
        buffer.write(&indices);
        let bytes = size_of_val(vertices.as_slice()) + size_of_val(indices.as_slice());
        Ok(Self {
            shape: (patches, side),
            vertices: Table::new(gpu, Format::Rgba32f, &vertices)?,
            indices: buffer,
            bytes,
        })
    }

    pub fn input(&self) -> (&'static str, &Texture) {
        ("dense_vertices", &self.vertices.texture)
    }

    pub fn triangles(&self) -> usize {
        self.shape.0 * self.shape.1.pow(2) as usize
    }
}
