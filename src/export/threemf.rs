//! Writes 3MF: a single object, with its unit, its colours, and the filament of each triangle.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use foldhash::HashMap;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::filaments::Painting;
use super::files::{Spool, Writer, write_each};
use super::weld::WeldedPiece;
use super::{ExportJob, MeshSummary, Piece, Welder};
use crate::asset::unit::Unit;
use crate::disk::Encoded;

const DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8"?>"#;
const CONTENT_TYPES: &str = r#"<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/>
</Types>"#;
const RELATIONSHIPS: &str = r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Id="model" Target="/3D/3dmodel.model" Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/>
</Relationships>"#;

/// The approximate size of the XML for one triangle and its share of the vertices, before compression.
pub(super) const BYTES_PER_TRIANGLE: u64 = 100;

const MATERIALS_NAMESPACE: &str = "http://schemas.microsoft.com/3dmanufacturing/material/2015/02";
/// 3MF itself has no filaments. Slicers that descend from Slic3r keep the faces that a user has painted in this namespace.
const SLICER_NAMESPACE: &str = "http://schemas.slic3r.org/3mf/2017/06";

/// The colours must precede the mesh in the file, but are known only after it, so the mesh is spooled.
pub(super) struct ThreeMf {
    unit: &'static str,
    welder: Welder,
    vertices: Spool,
    triangles: Spool,
    /// The index of each sRGB colour in the colour group. `None` if the mesh has no colours.
    palette: Option<HashMap<[u8; 3], usize>>,
    /// The filaments' colours. It is empty if there is only one.
    filaments: Vec<[u8; 3]>,
    /// Whether a triangle has its corners' colours, as a scan's does. Otherwise it has its filament's, so that the file
    /// looks as it will print.
    blends_corners: bool,
}

/// How those slicers write a triangle's filaments. A divided one has its quarters' codes, and then the number of sides that
/// are cut.
fn paint_code(painting: &Painting) -> String {
    match painting {
        Painting::Plain(filament @ ..2) => format!("{:X}", 4 * (filament + 1)),
        Painting::Plain(filament) => format!("{:X}C", filament - 2),
        Painting::Divided(quarters) => quarters.iter().map(paint_code).collect::<String>() + "3",
    }
}

impl ThreeMf {
    pub fn start(unit: Option<Unit>, job: &ExportJob, path: &Path) -> io::Result<Self> {
        let filaments = job.filaments.map(|filaments| filaments.0.clone()).unwrap_or_default();
        Ok(Self {
            unit: unit.and_then(Unit::name).unwrap_or("millimeter"),
            // In 3MF a colour belongs to a triangle's corner. Splitting vertices by colour would open the mesh.
            welder: Welder::across_colors(),
            vertices: Spool::beside(path)?,
            triangles: Spool::beside(path)?,
            palette: job.has_colors().then(|| filaments.iter().copied().zip(0..).collect()),
            blends_corners: filaments.is_empty() || !job.surface.mesh().colors.is_empty(),
            filaments,
        })
    }
}

impl Writer for ThreeMf {
    fn add(&mut self, _: &mut File, pieces: Vec<Piece>) -> io::Result<()> {
        if let Some(palette) = self.palette.as_mut().filter(|_| self.blends_corners) {
            for vertex in pieces.iter().flat_map(|piece| &piece.vertices) {
                let next = palette.len();
                palette.entry(vertex.color).or_insert(next);
            }
        }
        let pieces: Vec<_> = pieces.into_iter().map(|piece| self.welder.add(piece)).collect();
        write_each(&mut self.vertices.0, &pieces, |piece, bytes| {
            for [x, y, z] in piece.fresh(&piece.points).map(|vertex| vertex.position.to_array()) {
                writeln!(bytes, r#"<vertex x="{x}" y="{y}" z="{z}"/>"#).expect("memory takes any text");
            }
        })?;
        write_each(&mut self.triangles.0, &pieces, |WeldedPiece { piece, points, .. }, bytes| {
            for (number, corners) in piece.triangles.iter().enumerate() {
                let filament = piece.filament_of(number);
                let [a, b, c] = corners.map(|index| points.of_vertex[index as usize]);
                let colors = self.palette.as_ref().map_or(String::new(), |palette| {
                    let of_corner = |index: u32| match self.blends_corners {
                        true => palette[&piece.vertices[index as usize].color],
                        false => filament.into(),
                    };
                    match corners.map(of_corner) {
                        [p, q, r] if p == q && q == r => format!(r#" pid="2" p1="{p}""#),
                        [p, q, r] => format!(r#" pid="2" p1="{p}" p2="{q}" p3="{r}""#),
                    }
                });
                let paint = match self.filaments.is_empty() {
                    true => String::new(),
                    false => format!(
                        r#" slic3rpe:mmu_segmentation="{}""#,
                        paint_code(piece.divided.get(&number).unwrap_or(&Painting::Plain(filament)))
                    ),
                };
                writeln!(bytes, r#"<triangle v1="{a}" v2="{b}" v3="{c}"{colors}{paint}/>"#)
                    .expect("memory takes any text");
            }
        })
    }

    fn finish(self: Box<Self>, file: &mut File, _: &MeshSummary) -> Encoded {
        let mut archive = ZipWriter::new(file);
        let options = SimpleFileOptions::default().compression_level(Some(2));
        for (name, content) in [("[Content_Types].xml", CONTENT_TYPES), ("_rels/.rels", RELATIONSHIPS)] {
            archive.start_file(name, options)?;
            writeln!(archive, "{DECLARATION}\n{content}")?;
        }
        let (namespace, color_group, object_color) = match self.palette {
            Some(palette) => (
                format!(r#" xmlns:m="{MATERIALS_NAMESPACE}" xmlns:slic3rpe="{SLICER_NAMESPACE}""#),
                color_group(palette),
                r#" pid="2" pindex="0""#,
            ),
            None => Default::default(),
        };
        archive.start_file("3D/3dmodel.model", options)?;
        writeln!(
            archive,
            r#"{DECLARATION}
<model unit="{}" xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02"{namespace}>
<metadata name="Application">Relievo</metadata>
<resources>{color_group}<object id="1" type="model"{object_color}><mesh><vertices>"#,
            self.unit
        )?;
        self.vertices.append_to(&mut archive)?;
        writeln!(archive, "</vertices><triangles>")?;
        self.triangles.append_to(&mut archive)?;
        writeln!(
            archive,
            r#"</triangles></mesh></object></resources><build><item objectid="1"/></build></model>"#
        )?;
        Ok(archive.finish().map(drop)?)
    }
}

fn color_group(palette: HashMap<[u8; 3], usize>) -> String {
    let mut colors: Vec<_> = palette.into_iter().collect();
    colors.sort_by_key(|(_, number)| *number);
    let line = |([red, green, blue], _): ([u8; 3], usize)| {
        format!("<m:color color=\"#{red:02X}{green:02X}{blue:02X}\"/>\n")
    };
    format!("<m:colorgroup id=\"2\">\n{}</m:colorgroup>", colors.into_iter().map(line).collect::<String>())
}
