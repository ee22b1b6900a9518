//! FBX, binary and text, through ufbx.

use std::collections::HashMap;

use glam::{DAffine2, DAffine3, DVec3, dvec2, dvec3};
use ufbx::{AllocatorOpts, CoordinateAxes, CoordinateAxis, ErrorType, LoadOpts, MaterialMap, Texture};

use super::file::{Reading, UNITS};
use super::polygon::Cutter;
use super::{fbx_cage, instances, limits};
use crate::import::fault::Fault;
use crate::import::map_id::MapId;
use crate::import::recipe::Recipe;
use crate::mesh::{BY_ANGLE, Soup, SoupCorner, WHITE};
use crate::settings::Up;

pub(super) fn read(reading: &mut Reading, bytes: &[u8]) -> Result<(), Fault> {
    let scene = load(bytes)?;
    let (up, to_axes) = axes(&scene.settings.axes);
    let mut objects = Vec::new();
    for node in &scene.nodes {
        match &node.mesh {
            Some(mesh) if node.visible => objects.push((node, mesh)),
            Some(_) => reading.leave_out("hidden objects"),
            None => {}
        }
    }
    limits::check_instances(objects.len())?;
    instances::check_sizes(objects.iter().map(|(_, mesh)| [mesh.num_triangles, mesh.num_indices]))?;
    let extras = [
        (
            scene
                .anim_stacks
                .iter()
                .any(|stack| stack.layers.iter().any(|layer| !layer.anim_values.is_empty())),
            "animations",
        ),
        (!scene.cameras.is_empty(), "cameras"),
        (!scene.lights.is_empty(), "lights"),
        (!scene.skin_deformers.is_empty(), "the poses of skins"),
        (!scene.blend_deformers.is_empty(), "morph targets"),
        (!scene.nurbs_surfaces.is_empty(), "NURBS surfaces"),
        (!scene.line_curves.is_empty() || !scene.nurbs_curves.is_empty(), "curves"),
    ];
    extras.into_iter().filter(|(is_there, _)| *is_there).for_each(|(_, kind)| reading.leave_out(kind));

    let mut materials = Materials::default();
    // The first material is for faces that name none.
    reading.file.materials.push(Recipe::default());
    for (node, mesh) in objects {
        let slots: Vec<_> = node.materials.iter().map(|material| materials.get(reading, material)).collect();
        let soup = polygons(reading, mesh, &slots)?;
        let transform = to_axes * affine(&node.geometry_to_world);
        reading.file.soup.place(&soup, transform);
        let material_of = |face: usize| slot_of(mesh, &slots, face).map_or(0, |slot| slot.material);
        fbx_cage::add(&mut reading.file.cage, &scene, mesh, (&soup, transform), material_of);
    }
    let is_its_unit = |(_, metres): &(&str, f64)| (scene.settings.unit_meters / metres - 1.0).abs() < 1e-4;
    (reading.file.up, reading.file.unit) =
        (Some(up), UNITS.into_iter().find(is_its_unit).map(|(name, _)| name));
    Ok(())
}

fn load(bytes: &[u8]) -> Result<ufbx::SceneRoot, Fault> {
    // Deflate packs at most 1032 to 1, so a small file that asks for more is damaged.
    let memory_limit = (4096 * bytes.len() as u64 + (64 << 20)).min(limits::FILE_BYTES) as usize;
    let options = LoadOpts {
        temp_allocator: AllocatorOpts { memory_limit, ..Default::default() },
        result_allocator: AllocatorOpts { memory_limit, ..Default::default() },
        node_depth_limit: limits::NESTING as u32,
        index_error_handling: ufbx::IndexErrorHandling::AbortLoading,
        file_format: ufbx::FileFormat::Fbx,
        ignore_animation: true,
        skip_skin_vertices: true,
        skip_mesh_parts: true,
        use_blender_pbr_material: true,
        ..Default::default()
    };
    ufbx::load_memory(bytes, options).map_err(|error| {
        let past_a_limit = match error.type_ {
            ErrorType::MemoryLimit if memory_limit as u64 == limits::FILE_BYTES => {
                limits::check_unpacked(u64::MAX)
            }
            ErrorType::NodeDepthLimit => limits::check_nesting(usize::MAX),
            _ => Ok(()),
        };
        past_a_limit.err().unwrap_or_else(|| Fault::damaged(error.description.to_lowercase()))
    })
}

/// The file's up, and the transform to right-handed coordinates with that up. For most files it changes nothing.
fn axes(declared: &CoordinateAxes) -> (Up, DAffine3) {
    let direction = |axis| match axis {
        CoordinateAxis::PositiveX => DVec3::X,
        CoordinateAxis::NegativeX => DVec3::NEG_X,
        CoordinateAxis::PositiveY => DVec3::Y,
        CoordinateAxis::NegativeY => DVec3::NEG_Y,
        CoordinateAxis::PositiveZ => DVec3::Z,
        CoordinateAxis::NegativeZ => DVec3::NEG_Z,
        CoordinateAxis::Unknown => DVec3::ZERO,
    };
    let [right, up, front] = [declared.right, declared.up, declared.front].map(direction);
    let from_y_up = glam::DMat3::from_cols(right, up, front);
    let own = if up == DVec3::Z { Up::Z } else { Up::Y };
    match from_y_up.determinant() {
        0.0 => (Up::Y, DAffine3::IDENTITY),
        _ => (own, DAffine3::from_mat3(super::upright(own).transpose() * from_y_up.transpose())),
    }
}

fn affine(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[
        m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23,
    ])
}

/// A material's place in the model's list, and where its maps are read.
#[derive(Clone, Default)]
struct Slot {
    material: u32,
    uv_set: String,
    uv_transform: DAffine2,
    has_color_map: bool,
}

fn slot_of<'a>(mesh: &ufbx::Mesh, slots: &'a [Slot], face: usize) -> Option<&'a Slot> {
    slots.get(mesh.face_material.get(face).map_or(0, |&slot| slot as usize))
}

/// It has one corner for each of the mesh's, in order.
fn polygons(reading: &mut Reading, mesh: &ufbx::Mesh, slots: &[Slot]) -> Result<Soup, Fault> {
    let (mut soup, mut cutter, mut outline) = (Soup::default(), Cutter::default(), Vec::new());
    soup.corners.reserve(mesh.num_indices);
    let (plain, vector) = (Slot::default(), |at: ufbx::Vec3| dvec3(at.x, at.y, at.z));
    for (place, face) in mesh.faces.iter().enumerate() {
        reading.monitor.check()?;
        let slot = slot_of(mesh, slots, place).unwrap_or(&plain);
        let named = mesh.uv_sets.iter().find(|set| *set.name == *slot.uv_set);
        let uvs = named.map_or(&mesh.vertex_uv, |set| &set.vertex_uv);
        // Under a colour map they are nearly always a shader's masks.
        let has_colors = mesh.vertex_color.exists && !slot.has_color_map;
        if mesh.vertex_color.exists && slot.has_color_map {
            reading.leave_out("vertex colours under a colour map");
        }
        outline.clear();
        for index in (face.index_begin..face.index_begin + face.num_indices).map(|index| index as usize) {
            outline.push(soup.corners.len() as u32);
            let uv =
                uvs.exists.then(|| slot.uv_transform.transform_point2(dvec2(uvs[index].x, uvs[index].y)));
            let color = has_colors.then(|| mesh.vertex_color[index]);
            soup.corners.push(SoupCorner {
                position: vector(mesh.vertex_position[index]),
                uv: uv.and_then(SoupCorner::from_bottom),
                normal: mesh
                    .vertex_normal
                    .exists
                    .then(|| SoupCorner::unit(vector(mesh.vertex_normal[index])))
                    .flatten(),
                color: color.map_or(WHITE, |color| {
                    [color.x, color.y, color.z].map(|part| (255.0 * part + 0.5) as u8)
                }),
            });
        }
        cutter.add(&mut soup, &outline, slot.material, BY_ANGLE)?;
    }
    Ok(soup)
}

#[derive(Default)]
struct Materials {
    slots: HashMap<u32, Slot>,
    pictures: HashMap<u32, Option<MapId>>,
}

impl Materials {
    fn get(&mut self, reading: &mut Reading, material: &ufbx::Material) -> Slot {
        if let Some(slot) = self.slots.get(&material.element.typed_id) {
            return slot.clone();
        }
        let (pbr, mut first) = (&material.pbr, None);
        let mut map = |map: &MaterialMap| {
            let texture = map.texture.as_ref()?.file_textures.first()?;
            let m = &texture.uv_to_texture;
            let uvs = (
                texture.uv_set.to_string(),
                DAffine2::from_cols_array(&[m.m00, m.m10, m.m01, m.m11, m.m03, m.m13]),
            );
            if first.get_or_insert_with(|| uvs.clone()).1 != uvs.1 {
                reading.leave_out("maps whose UVs differ from those of their material's first map");
                return None;
            }
            self.pictures.entry(texture.file_index).or_insert_with(|| picture(reading, texture)).clone()
        };
        let share = |value: f64| value.clamp(0.0, 1.0) as f32;
        let scalar = |map: &MaterialMap| map.has_value.then(|| share(map.value_vec4.x));
        let (color, brightness) = (pbr.base_color.value_vec4, scalar(&pbr.base_factor).unwrap_or(1.0));
        let recipe = Recipe {
            name: material.element.name.to_string(),
            color: pbr
                .base_color
                .has_value
                .then(|| [color.x, color.y, color.z].map(|part| share(part) * brightness)),
            roughness: scalar(&pbr.roughness),
            metalness: scalar(&pbr.metalness),
            color_map: map(&pbr.base_color),
            height_map: map(&pbr.displacement_map).or_else(|| map(&material.fbx.displacement)),
            // ufbx gives a bump map as the normal map too, and only its content tells.
            bump_map: map(&pbr.normal_map).or_else(|| map(&material.fbx.bump)),
            roughness_map: map(&pbr.roughness),
            metalness_map: map(&pbr.metalness),
            occlusion_map: map(&pbr.ambient_occlusion),
            opacity_map: map(&pbr.opacity)
                .or_else(|| map(&material.fbx.transparency_color))
                .or_else(|| map(&material.fbx.transparency_factor)),
            ..Recipe::default()
        };
        for texture in material.textures.iter().flat_map(|used| &used.texture.file_textures) {
            if !self.pictures.contains_key(&texture.file_index) {
                reading.leave_out(format!("the map {}", super::text::quoted(&texture.relative_filename)));
            }
        }
        let (uv_set, uv_transform) = first.unwrap_or_default();
        let slot = Slot {
            material: reading.file.materials.len() as u32,
            uv_set,
            uv_transform,
            has_color_map: recipe.color_map.is_some(),
        };
        reading.file.materials.push(recipe);
        self.slots.entry(material.element.typed_id).or_insert(slot).clone()
    }
}

fn picture(reading: &mut Reading, texture: &Texture) -> Option<MapId> {
    let names = [&*texture.relative_filename, &*texture.absolute_filename];
    let name = names.into_iter().find(|name| !name.is_empty()).unwrap_or_default();
    match texture.content.is_empty() {
        true => reading.find_map(name).map(MapId::from),
        false => Some(MapId::embedded(reading.path, name, texture.content.to_vec())),
    }
}
