//! OBJ, with its MTL beside it and the maps in a folder of their own.

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::files::{Writer, write_each};
use super::maps::{PLAIN, png};
use super::{Job, MeshSummary, Piece, Welder};
use crate::output::atomic::{AtomicFile, Encoded, folder_of};

const SIGNATURE: &str = "# Relievo\n";

pub(super) struct Obj<'a> {
    job: &'a Job<'a>,
    folder: PathBuf,
    /// Starts the side files' names. It has nothing that readers would split a line at.
    stem: String,
    welder: Welder,
    material: Option<usize>,
}

impl<'a> Obj<'a> {
    pub fn start(file: &mut File, job: &'a Job, path: &Path) -> io::Result<Self> {
        let stem = path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .replace(|letter: char| letter.is_whitespace() || letter == '#', "_");
        // The user named only the OBJ, so an MTL is replaced only if it is an earlier export's and not in use.
        let library = folder_of(path).join(format!("{stem}.mtl"));
        if library.exists() && (job.reads(&library) || !fs::read(&library)?.starts_with(SIGNATURE.as_bytes()))
        {
            return Err(io::Error::other(format!(
                "it would replace {}; choose another name",
                library.display()
            )));
        }
        writeln!(file, "{SIGNATURE}mtllib {stem}.mtl")?;
        Ok(Self { job, folder: folder_of(path).into(), stem, welder: Welder::default(), material: None })
    }
}

impl Writer for Obj<'_> {
    fn add(&mut self, file: &mut File, pieces: Vec<Piece>) -> io::Result<()> {
        let with_change = |piece: Piece| {
            (self.material.replace(piece.material) != Some(piece.material), self.welder.add(piece))
        };
        let pieces: Vec<_> = pieces.into_iter().map(with_change).collect();
        write_each(file, &pieces, |(has_new_material, piece), bytes| {
            let mut line =
                |text: std::fmt::Arguments| writeln!(bytes, "{text}").expect("memory takes any text");
            for position in piece.fresh(&piece.points).map(|vertex| vertex.position) {
                line(format_args!("v {} {} {}", position.x, position.y, position.z));
            }
            for vertex in piece.fresh(&piece.vertices) {
                let [x, y, z] = ((vertex.normal * 1e4).round() / 1e4).to_array();
                line(format_args!("vt {} {}\nvn {x} {y} {z}", vertex.uv.x, 1.0 - vertex.uv.y));
            }
            if *has_new_material {
                line(format_args!("usemtl material{}", piece.piece.material));
            }
            for corners in &piece.piece.triangles {
                let [[a, b, c], [i, j, k]] = [&piece.points, &piece.vertices]
                    .map(|numbers| corners.map(|index| numbers.of_vertex[index as usize] + 1));
                line(format_args!("f {a}/{i}/{i} {b}/{j}/{j} {c}/{k}/{k}"));
            }
        })
    }

    /// The side files appear only once all of them are complete.
    fn finish(self: Box<Self>, _: &mut File, _: &MeshSummary) -> Encoded {
        let (materials, settings) = (&self.job.scene.materials, &self.job.settings);
        let (mut text, mut names, mut files) = (String::from(SIGNATURE), BTreeSet::new(), Vec::new());
        let mut stage = |name: &str, bytes: &[u8]| -> Encoded {
            let path = self.folder.join(name);
            if self.job.reads(&path) {
                return Err(format!("it would replace {}; choose another name", path.display()).into());
            }
            fs::create_dir_all(folder_of(&path))?;
            files.push(AtomicFile::create(&path)?);
            Ok(files[files.len() - 1].file().write_all(bytes)?)
        };
        for (index, material) in materials.list.iter().enumerate() {
            let ([red, green, blue], [roughness, metalness]) =
                (material.color.unwrap_or(PLAIN), material.finish(settings));
            writeln!(
                text,
                "\nnewmtl material{index}\nKd {red} {green} {blue}\nPr {roughness}\nPm {metalness}"
            )?;
            for (key, role, layers, layer, channel) in [
                ("map_Kd", "color", &materials.colors, material.color_layer, None),
                ("map_Bump", "normal", &materials.normals, material.normal_layer, None),
                ("map_Pr", "roughness", &materials.finishes, material.finish_layer, Some(1)),
                ("map_Pm", "metalness", &materials.finishes, material.finish_layer, Some(2)),
            ] {
                // A finish holds 255 where it has no map.
                let is_used = |layer: &usize| {
                    channel
                        .is_none_or(|channel| layers[*layer].texels.iter().any(|texel| texel[channel] < 255))
                };
                let Some(layer) = layer.filter(is_used) else { continue };
                let name = format!("{}_maps/{role}{layer}.png", self.stem);
                writeln!(text, "{key} {name}")?;
                if names.insert(name.clone()) {
                    stage(&name, &png(&layers[layer], channel)?)?;
                }
            }
        }
        stage(&format!("{}.mtl", self.stem), text.as_bytes())?;
        Ok(files.into_iter().try_for_each(AtomicFile::commit)?)
    }
}
