//! Binary glTF. Room for the JSON is kept at the start, and filled when the counts are known.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;

use glam::Vec3;
use serde_json::{Value, json};

use super::files::{Spool, Writer, put_floats, write_each};
use super::maps::{PLAIN, png};
use super::{ExportJob, MeshSummary, Piece, Welder};
use crate::disk::Encoded;

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;
const REPEAT: u32 = 10497;
const CLAMP_TO_EDGE: u32 = 33071;

/// The file's header and those of its two chunks.
const HEADER_BYTES: u64 = 28;
const VERTEX_BYTES: u64 = 32;

pub(super) struct Glb<'a> {
    job: &'a ExportJob<'a>,
    json_room: usize,
    welder: Welder,
    indices: Spool,
    /// Each material in turn, and its number of triangles.
    runs: Vec<(usize, u64)>,
    low: Vec3,
    high: Vec3,
}

impl<'a> Glb<'a> {
    pub fn start(file: &mut File, job: &'a ExportJob, path: &Path) -> io::Result<Self> {
        let json_room = 2048 + 1536 * job.materials.list.len();
        file.seek(SeekFrom::Start(HEADER_BYTES + json_room as u64))?;
        let (welder, indices) = (Welder::default(), Spool::beside(path)?);
        Ok(Self { job, json_room, welder, indices, runs: Vec::new(), low: Vec3::MAX, high: Vec3::MIN })
    }
}

impl Writer for Glb<'_> {
    fn add(&mut self, file: &mut File, pieces: Vec<Piece>) -> io::Result<()> {
        for piece in &pieces {
            for vertex in &piece.vertices {
                (self.low, self.high) = (self.low.min(vertex.position), self.high.max(vertex.position));
            }
            match self.runs.last_mut() {
                Some((material, count)) if *material == piece.material => {
                    *count += piece.triangles.len() as u64
                }
                _ => self.runs.push((piece.material, piece.triangles.len() as u64)),
            }
        }
        let pieces: Vec<_> = pieces.into_iter().map(|piece| self.welder.add(piece)).collect();
        write_each(file, &pieces, |piece, bytes| {
            for vertex in piece.fresh(&piece.vertices) {
                put_floats(bytes, [vertex.position.to_array(), vertex.normal.to_array()].as_flattened());
                put_floats(bytes, &vertex.uv.to_array());
            }
        })?;
        write_each(&mut self.indices.0, &pieces, |piece, bytes| {
            bytes.extend(piece.triangles().flatten().flat_map(u32::to_le_bytes))
        })
    }

    fn finish(self: Box<Self>, file: &mut File, _: &MeshSummary) -> Encoded {
        let (job, count) = (self.job, self.welder.vertex_count());
        let (vertex_bytes, index_bytes) = (VERTEX_BYTES * u64::from(count), self.indices.append_to(file)?);
        let mut views = vec![
            json!({ "buffer": 0, "byteLength": vertex_bytes, "byteStride": VERTEX_BYTES, "target": ARRAY_BUFFER }),
            json!({ "buffer": 0, "byteOffset": vertex_bytes, "byteLength": index_bytes, "target": ELEMENT_ARRAY_BUFFER }),
        ];
        let (materials, mut length) = (&job.materials, vertex_bytes + index_bytes);
        for map in materials.colors.iter().chain(&materials.normals).chain(&materials.orms) {
            let mut bytes = png(map, None)?;
            views.push(json!({ "buffer": 0, "byteOffset": length, "byteLength": bytes.len() }));
            bytes.resize(bytes.len().next_multiple_of(4), 0);
            file.write_all(&bytes)?;
            length += bytes.len() as u64;
        }

        let attribute = |offset: u32, kind: &str| json!({ "bufferView": 0, "byteOffset": offset, "componentType": FLOAT, "count": count, "type": kind });
        let mut accessors = vec![attribute(0, "VEC3"), attribute(12, "VEC3"), attribute(24, "VEC2")];
        (accessors[0]["min"], accessors[0]["max"]) =
            (json!(self.low.to_array()), json!(self.high.to_array()));
        let (mut primitives, mut offset) = (Vec::new(), 0);
        for (material, triangles) in self.runs.into_iter().filter(|(_, triangles)| *triangles > 0) {
            let attributes = json!({ "POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2 });
            primitives
                .push(json!({ "attributes": attributes, "indices": accessors.len(), "material": material }));
            accessors.push(json!({ "bufferView": 1, "byteOffset": offset, "componentType": UNSIGNED_INT, "count": 3 * triangles, "type": "SCALAR" }));
            offset += 12 * triangles;
        }
        let mut document = json!({
            "asset": { "version": "2.0", "generator": "Relievo" },
            "scene": 0,
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": primitives }],
            "materials": describe_materials(job),
            "accessors": accessors,
            "bufferViews": views,
            "buffers": [{ "byteLength": length }],
        });
        if views.len() > 2 {
            let [across, down] =
                job.surface.mapping.repeat.map(|repeats| if repeats { REPEAT } else { CLAMP_TO_EDGE });
            document["samplers"] = json!([{ "wrapS": across, "wrapT": down }]);
            document["images"] =
                (2..views.len()).map(|view| json!({ "bufferView": view, "mimeType": "image/png" })).collect();
            document["textures"] =
                (0..views.len() - 2).map(|image| json!({ "source": image, "sampler": 0 })).collect();
        }

        let total = u32::try_from(HEADER_BYTES + self.json_room as u64 + length)
            .map_err(|_| "a GLB holds at most 4 GiB; use fewer triangles")?;
        let mut text = document.to_string().into_bytes();
        assert!(text.len() <= self.json_room, "the room kept for the JSON fits any material");
        text.resize(self.json_room, b' ');
        let [version, total, json_room, length] =
            [2, total, self.json_room as u32, length as u32].map(u32::to_le_bytes);
        file.rewind()?;
        Ok(file.write_all(
            &[b"glTF".as_slice(), &version, &total, &json_room, b"JSON", &text, &length, b"BIN\0"].concat(),
        )?)
    }
}

/// Textures are numbered through the colours, the normals and then the packed ORM maps.
fn describe_materials(job: &ExportJob) -> Vec<Value> {
    let materials = &job.materials;
    let describe = |material: &crate::asset::material::Material| {
        let ([red, green, blue], [roughness, metalness]) = (
            material.color.unwrap_or(PLAIN).map(|part| part.clamp(0.0, 1.0)),
            material.factors(job.given_factors),
        );
        let mut described = json!({
            "pbrMetallicRoughness": { "baseColorFactor": [red, green, blue, 1], "roughnessFactor": roughness, "metallicFactor": metalness },
            "doubleSided": !job.surface.mesh().is_solid && job.solid.is_none(),
        });
        if let Some(layer) = material.color_layer {
            described["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": layer });
        }
        if let Some(layer) = material.normal_layer {
            described["normalTexture"] = json!({ "index": materials.colors.len() + layer });
        }
        if let Some(layer) = material.orm_layer {
            described["occlusionTexture"] =
                json!({ "index": materials.colors.len() + materials.normals.len() + layer });
            described["pbrMetallicRoughness"]["metallicRoughnessTexture"] =
                described["occlusionTexture"].clone();
        }
        described
    };
    materials.list.iter().map(describe).collect()
}
