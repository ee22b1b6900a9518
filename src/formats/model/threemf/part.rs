//! One `.model` part: its objects, their colours and textures, and its build.

use std::collections::HashMap;

use glam::{DAffine3, DVec3, Vec2, dvec2};

use super::extensions;
use super::package::part_name;
use super::xml::XmlElement;
use crate::asset::color::linear_from_bytes;
use crate::asset::material::{Sampler, Samplers, Wrap};
use crate::formats::fault::Fault;
use crate::formats::material::MaterialDescription;
use crate::formats::model::file::Reading;
use crate::formats::model::instances::Instance;
use crate::formats::model::limits;
use crate::formats::model::text::{number, quoted};
use crate::mesh::{Soup, SoupCorner, SoupFace};

/// The name of a part, and the id of an object in it.
pub(super) type ObjectId = (String, u32);

#[derive(Default)]
pub(super) struct Object {
    pub soup: Soup,
    pub components: Vec<Instance<ObjectId>>,
    pub is_support: bool,
}

/// The property group that a triangle's `pid` names. Its `p1`, `p2` and `p3` index the group's entries.
enum PropertyGroup {
    Materials(Vec<u32>),
    Colors(Vec<[u8; 3]>),
    /// The material of a texture, and UVs on it.
    Uvs(u32, Vec<Option<Vec2>>),
}

#[derive(Default)]
pub(super) struct ModelPart {
    pub name: String,
    pub unit: String,
    pub objects: HashMap<u32, Object>,
    pub build: Vec<Instance<ObjectId>>,
    /// By the id of each texture: the material that it colours, and the name of the part that holds its picture.
    pub textures: HashMap<u32, (u32, String)>,
    groups: HashMap<u32, PropertyGroup>,
    /// The id of the resource that is being read.
    current: u32,
    object: Object,
    is_in_object: bool,
    /// The depth of the unread element that is being passed over, with all that it holds.
    skipped_depth: Option<usize>,
    vertices: usize,
    /// The current object's `pid` and `pindex`.
    default: [Option<u32>; 2],
}

impl ModelPart {
    pub fn new(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    pub fn add(&mut self, reading: &mut Reading, element: &XmlElement) -> Result<(), Fault> {
        if self.skipped_depth.is_some_and(|depth| element.depth > depth) {
            return Ok(());
        }
        self.skipped_depth = None;
        match element.name {
            "vertex" => {
                let [x, y, z] =
                    ["x", "y", "z"].map(|axis| element.text(axis).map(str::trim).and_then(number));
                let (Some(x), Some(y), Some(z)) = (x, y, z) else {
                    return Err(Fault::damaged("a vertex needs three numbers"));
                };
                self.object.soup.corners.push(SoupCorner::at(DVec3::new(x, y, z)));
                self.vertices = self.object.soup.corners.len();
                limits::check_vertices(self.vertices)?;
            }
            "triangle" => self.add_triangle(reading, element)?,
            "model" => {
                extensions::check_required(element)?;
                self.unit = element.text("unit").unwrap_or("millimeter").to_owned();
            }
            "object" => {
                self.start(element)?;
                self.is_in_object = true;
                self.default = [element.optional("pid")?, element.optional("pindex")?];
                self.object.is_support = element.text("type").is_some_and(|kind| kind.ends_with("support"));
            }
            "component" => {
                let component = self.instance(element)?;
                self.object.components.push(component);
                limits::check_instances(self.object.components.len())?;
            }
            "item" if element.text("printable") == Some("0") => {
                reading.leave_out("objects that are marked as not to be printed");
            }
            "item" => {
                self.build.push(self.instance(element)?);
                limits::check_instances(self.build.len())?;
            }
            "resources" | "mesh" | "vertices" | "triangles" | "components" | "build" => {}
            "displacementmesh" => reading.leave_out("its own displacement"),
            _ => self.add_property(reading, element)?,
        }
        Ok(())
    }

    /// Ends the object that is being read, if there is one.
    pub fn finish(&mut self) {
        self.objects.entry(self.current).or_insert(std::mem::take(&mut self.object));
        self.vertices = 0;
        self.is_in_object = false;
    }

    fn start(&mut self, resource: &XmlElement) -> Result<(), Fault> {
        if self.is_in_object {
            self.finish();
        }
        self.current = resource.required("id")?;
        Ok(())
    }

    fn add_property(&mut self, reading: &mut Reading, element: &XmlElement) -> Result<(), Fault> {
        let materials = &mut reading.file.materials;
        let group = match (element.name, self.groups.get_mut(&self.current)) {
            ("basematerials", _) => PropertyGroup::Materials(Vec::new()),
            ("colorgroup", _) => PropertyGroup::Colors(Vec::new()),
            ("texture2dgroup", _) => {
                let picture = self.textures.get(&element.required("texid")?);
                PropertyGroup::Uvs(picture.map_or(0, |(material, _)| *material), Vec::new())
            }
            ("texture2d", _) => {
                let picture = part_name(element.text("path").unwrap_or_default());
                self.textures.insert(element.required("id")?, (materials.len() as u32, picture));
                let samplers = Samplers { color: sampler(element), ..Samplers::default() };
                materials.push(MaterialDescription { samplers, ..MaterialDescription::default() });
                let has_style_none = TILE_STYLES.iter().any(|style| element.text(style) == Some("none"));
                reading.leave_out_any([(has_style_none, "the tile style `none`, which clamps instead")]);
                return Ok(());
            }
            ("base", Some(PropertyGroup::Materials(list))) => {
                let color = Some(linear_from_bytes(color(element, "displaycolor")?));
                list.push(materials.len() as u32);
                materials.push(MaterialDescription {
                    name: element.text("name").unwrap_or_default().into(),
                    color,
                    ..MaterialDescription::default()
                });
                return limits::check_instances(materials.len());
            }
            ("color", Some(PropertyGroup::Colors(list))) => {
                list.push(color(element, "color")?);
                return Ok(());
            }
            ("tex2coord", Some(PropertyGroup::Uvs(_, list))) => {
                list.push(SoupCorner::from_bottom(dvec2(element.required("u")?, element.required("v")?)));
                return Ok(());
            }
            (unread, _) => {
                // A slice's `vertex` is no vertex of a mesh, so nothing inside may be read either.
                self.skipped_depth = Some(element.depth);
                reading.file.unused.extend(extensions::describe_unread(unread));
                return Ok(());
            }
        };
        self.start(element)?;
        self.groups.insert(self.current, group);
        Ok(())
    }

    fn add_triangle(&mut self, reading: &mut Reading, element: &XmlElement) -> Result<(), Fault> {
        reading.monitor.check()?;
        let soup = &mut self.object.soup;
        limits::check_triangles(soup.faces.len() + 1)?;
        let mut face =
            SoupFace::plain([element.required("v1")?, element.required("v2")?, element.required("v3")?]);
        if let Some(vertex) = face.corners.iter().find(|&&vertex| vertex as usize >= self.vertices) {
            return Err(Fault::damaged(format_args!("a triangle uses vertex {vertex} of {}", self.vertices)));
        }
        // A triangle that has a colour of its own, as in Relievo's exports, loses nothing with its paint.
        if element.text("paint_color").or(element.text("mmu_segmentation")).is_some()
            && element.text("p1").is_none()
        {
            reading.leave_out("the slicer's painted filaments");
        }
        if let Some(group) = element.optional("pid")?.or(self.default[0]) {
            let first = element.optional("p1")?.or(self.default[1]).unwrap_or(0);
            let entries =
                [first, element.optional("p2")?.unwrap_or(first), element.optional("p3")?.unwrap_or(first)];
            if self.groups.get(&group).and_then(|group| group.apply(entries, &mut face, soup)).is_none() {
                reading.leave_out("materials that are mixed, layered or missing");
            }
        }
        soup.faces.push(face);
        Ok(())
    }

    fn instance(&self, element: &XmlElement) -> Result<Instance<ObjectId>, Fault> {
        let part = element.text("path").map_or_else(|| self.name.clone(), part_name);
        let mut transform = DAffine3::IDENTITY;
        if let Some(text) = element.text("transform") {
            let numbers: Option<Vec<f64>> = text.split_whitespace().map(number).collect();
            let numbers = numbers.and_then(|numbers| <[f64; 12]>::try_from(numbers).ok());
            let fault =
                || Fault::damaged(format_args!("the transform {} needs twelve numbers", quoted(text)));
            transform = DAffine3::from_cols_array(&numbers.ok_or_else(fault)?);
        }
        Ok(((part, element.required("objectid")?), transform))
    }
}

impl PropertyGroup {
    /// Gives a face the properties that `entries` index. It returns `None` if one of them is missing.
    fn apply(&self, entries: [u32; 3], face: &mut SoupFace, soup: &mut Soup) -> Option<()> {
        for (corner, entry) in face.corners.iter_mut().zip(entries) {
            let shared = soup.corners[*corner as usize];
            let own = match self {
                Self::Materials(list) => {
                    return list.get(entry as usize).map(|&material| face.material = material);
                }
                Self::Colors(list) => SoupCorner { color: *list.get(entry as usize)?, ..shared },
                Self::Uvs(material, list) => {
                    face.material = *material;
                    SoupCorner { uv: *list.get(entry as usize)?, ..shared }
                }
            };
            *corner = soup.corners.len() as u32;
            soup.corners.push(own);
        }
        Some(())
    }
}

const TILE_STYLES: [&str; 2] = ["tilestyleu", "tilestylev"];

fn sampler(texture: &XmlElement) -> Sampler {
    let wrap = TILE_STYLES.map(|style| match texture.text(style) {
        Some("clamp" | "none") => Wrap::Clamp,
        Some("mirror") => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    Sampler { wrap, is_nearest: texture.text("filter") == Some("nearest") }
}

/// Reads `#RRGGBB` in sRGB. An alpha after it is ignored, since solid parts often have an alpha of 0.
fn color(element: &XmlElement, name: &str) -> Result<[u8; 3], Fault> {
    let text = element.text(name).unwrap_or_default();
    let value = text.get(1..7).and_then(|digits| u32::from_str_radix(digits, 16).ok());
    let [_, red, green, blue] =
        value.ok_or_else(|| Fault::damaged(format_args!("{} is not a colour", quoted(text))))?.to_be_bytes();
    Ok([red, green, blue])
}
