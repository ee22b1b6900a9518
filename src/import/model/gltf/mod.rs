//! glTF 2 and GLB, with quantization, meshopt and Draco.

mod accessor;
mod buffers;
mod document;
mod materials;
mod meshopt;
mod nodes;
mod primitive;

use std::collections::{BTreeMap, HashMap};

use glam::DAffine3;
use gltf_json::{Index, Mesh};

use super::file::Reading;
use super::{instances, limits};
use crate::import::fault::Fault;
use crate::settings::Up;
use buffers::Buffers;
use document::Document;

pub(super) fn read(reading: &mut Reading, bytes: &[u8]) -> Result<(), Fault> {
    let (document, binary) = Document::read(reading, bytes)?;
    let mut buffers = Buffers::new(&document, binary);
    let placed = nodes::placed(&document, reading)?;

    // The places of each mesh, with the skin that poses it.
    let (mut uses, mut count) = (BTreeMap::<_, Vec<DAffine3>>::new(), 0);
    for &(id, place) in &placed {
        let node = document.get(id)?;
        let Some(mesh) = node.mesh else { continue };
        // The joints alone place a skinned mesh.
        let place = if node.skin.is_some() { DAffine3::IDENTITY } else { place };
        let copies = nodes::copies(&mut buffers, reading, node)?;
        count += copies.len();
        limits::check_instances(count)?;
        let key = (mesh.value(), node.skin.map(|skin| skin.value()));
        uses.entry(key).or_default().extend(copies.into_iter().map(|copy| place * copy));
    }
    let mut sizes = Vec::new();
    for (&(mesh, _), places) in &uses {
        for part in &document.get(Index::<Mesh>::new(mesh as u32))?.primitives {
            sizes.push(primitive::size(&document, part)?.map(|count| count.saturating_mul(places.len())));
        }
    }
    let [triangles, _] = instances::check_sizes(sizes)?;
    reading.file.soup.faces.reserve(triangles);

    let nodes: HashMap<_, _> = placed.into_iter().map(|(id, place)| (id.value(), place)).collect();
    let mut materials = materials::Materials::default();
    for ((mesh, skin), places) in uses {
        let joints = skin.map(|skin| nodes::joints(&mut buffers, reading, Index::new(skin as u32), &nodes));
        let joints = joints.transpose()?.unwrap_or_default();
        for part in &document.root.meshes[mesh].primitives {
            if part.targets.is_some() {
                reading.leave_out("morph targets");
            }
            if primitive::size(&document, part)?[0] == 0 {
                reading.leave_out("points and lines");
                continue;
            }
            let material = materials.get(&mut buffers, reading, part.material)?;
            let soup = primitive::read(&mut buffers, reading, part, material, &joints)?;
            places.iter().for_each(|&place| reading.file.soup.place(&soup, place));
        }
    }
    (reading.file.up, reading.file.unit) = (Some(Up::Y), Some("meter"));
    Ok(())
}
