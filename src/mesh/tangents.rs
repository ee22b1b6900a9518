//! MikkTSpace tangents, the ones that normal maps are baked against.

use std::collections::HashMap;

use bevy_mikktspace::{Geometry, TangentSpace};
use glam::{Vec3, Vec4};

use super::{BaseMesh, Vertex};

impl BaseMesh {
    /// A vertex whose triangles disagree on its tangent
    /// gets copies at the end of the list, so the owners of seams stay valid.
    pub(crate) fn add_tangents(&mut self) {
        if !self.has_uvs {
            return;
        }
        let mut corners = Corners { base: self, tangents: vec![[Vec4::W; 3]; self.triangles.len()] };
        bevy_mikktspace::generate_tangents(&mut corners).expect("its error type has no values");
        let tangents = corners.tangents;

        let (mut is_set, mut copies) = (vec![false; self.vertices.len()], HashMap::new());
        let indices = self.triangles.iter_mut().flat_map(|triangle| &mut triangle.corners);
        for (index, given) in indices.zip(tangents.as_flattened()) {
            let old = self.vertices[*index as usize];
            let tangent =
                Vec3::try_normalize(given.truncate()).unwrap_or(old.normal.any_orthonormal_vector());
            let new = Vertex { tangent, signed_material: old.signed_material.copysign(given.w), ..old };
            if !std::mem::replace(&mut is_set[*index as usize], true) {
                self.vertices[*index as usize] = new;
            } else if (old.tangent, old.signed_material) != (new.tangent, new.signed_material) {
                let key = (*index, tangent.extend(given.w).to_array().map(f32::to_bits));
                *index = *copies.entry(key).or_insert_with(|| {
                    self.vertices.push(new);
                    self.colors.extend(self.colors.get(key.0 as usize).copied());
                    if let Some(margins) = &mut self.margins {
                        margins.of_vertex.push(margins.of_vertex[key.0 as usize]);
                    }
                    self.vertices.len() as u32 - 1
                });
            }
        }
    }
}

struct Corners<'a> {
    base: &'a BaseMesh,
    /// With the bitangent's sign in w.
    tangents: Vec<[Vec4; 3]>,
}

impl Corners<'_> {
    fn vertex(&self, face: usize, corner: usize) -> &Vertex {
        &self.base.vertices[self.base.triangles[face].corners[corner] as usize]
    }
}

impl Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.tangents.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.vertex(face, corner).position.into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.vertex(face, corner).normal.into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let vertex = self.vertex(face, corner);
        [vertex.u, 1.0 - vertex.v]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        if let Some(space) = space {
            self.tangents[face][corner] = space.tangent_encoded().into();
        }
    }
}
