//! 3MF: one object, with its unit.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::files::{Spool, Writer, write_each};
use super::{ExportJob, MeshSummary, Piece, Welder};
use crate::disk::Encoded;

const DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8"?>"#;
const CONTENT_TYPES: &str = r#"<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/>
</Types>"#;
const RELATIONSHIPS: &str = r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Id="model" Target="/3D/3dmodel.model" Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/>
</Relationships>"#;

/// About what a triangle and its share of the vertices take before they are compressed.
pub(super) const BYTES_PER_TRIANGLE: u64 = 100;

pub(super) struct ThreeMf {
    archive: ZipWriter<File>,
    welder: Welder,
    triangles: Spool,
}

impl ThreeMf {
    pub fn start(file: &File, job: &ExportJob, path: &Path) -> io::Result<Self> {
        let (mut archive, options) =
            (ZipWriter::new(file.try_clone()?), SimpleFileOptions::default().compression_level(Some(2)));
        for (name, content) in [("[Content_Types].xml", CONTENT_TYPES), ("_rels/.rels", RELATIONSHIPS)] {
            archive.start_file(name, options)?;
            writeln!(archive, "{DECLARATION}\n{content}")?;
        }
        archive.start_file("3D/3dmodel.model", options)?;
        writeln!(
            archive,
            r#"{DECLARATION}
<model unit="{}" xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02">
<metadata name="Application">Relievo</metadata>
<resources><object id="1" type="model"><mesh><vertices>"#,
            job.unit
        )?;
        Ok(Self { archive, welder: Welder::default(), triangles: Spool::beside(path)? })
    }
}

impl Writer for ThreeMf {
    fn add(&mut self, _: &mut File, pieces: Vec<Piece>) -> io::Result<()> {
        let pieces: Vec<_> = pieces.into_iter().map(|piece| self.welder.add(piece)).collect();
        write_each(&mut self.archive, &pieces, |piece, bytes| {
            for [x, y, z] in piece.fresh(&piece.points).map(|vertex| vertex.position.to_array()) {
                writeln!(bytes, r#"<vertex x="{x}" y="{y}" z="{z}"/>"#).expect("memory takes any text");
            }
        })?;
        write_each(&mut self.triangles.0, &pieces, |piece, bytes| {
            for corners in &piece.piece.triangles {
                let [a, b, c] = corners.map(|index| piece.points.of_vertex[index as usize]);
                writeln!(bytes, r#"<triangle v1="{a}" v2="{b}" v3="{c}"/>"#).expect("memory takes any text");
            }
        })
    }

    fn finish(mut self: Box<Self>, _: &mut File, _: &MeshSummary) -> Encoded {
        writeln!(self.archive, "</vertices><triangles>")?;
        self.triangles.append_to(&mut self.archive)?;
        writeln!(
            self.archive,
            r#"</triangles></mesh></object></resources><build><item objectid="1"/></build></model>"#
        )?;
        Ok(self.archive.finish().map(drop)?)
    }
}
