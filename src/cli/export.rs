//! `relievo export`: the displaced mesh.

use clap::Command;
use indicatif::HumanBytes;
use serde_json::json;

use super::{Arguments, Inputs, Report, Workbench, arguments};
use crate::asset::unit::Unit;
use crate::disk::AtomicFile;
use crate::export::{MeshFormat, save};
use crate::output::numbers::{counted, three_digits};
use crate::output::shader_check::check_shaders_for_export;
use crate::settings::{Color, Value};
use crate::{Result, resolve};

const EXAMPLES: &str = "\
Examples:
  relievo export model.obj height.png --max-error 0.001 -o displaced.glb
  relievo export N45E006.hgt N45E007.hgt --size 150 --exaggeration 1.5 --solid 3 -o print.3mf
  relievo export --subdivide 3 --level 16 -o planet.ply";

pub(super) fn command() -> Command {
    Command::new("export")
        .arg(arguments::files())
        .about("Writes the displaced mesh to a file")
        .before_help(EXAMPLES)
        .arg(arguments::output("The mesh: binary .stl, .3mf, binary .ply, .obj or .glb"))
}

pub(super) fn run(arguments: &Arguments, _: &mut Workbench) -> Result<Report> {
    let path = arguments.output();
    let format = MeshFormat::of(path)?;
    AtomicFile::check(path)?;
    let Inputs { scene, settings, .. } = arguments.load_moment()?;
    check_shaders_for_export(&scene, &settings, &arguments.monitor)?;
    let description = &resolve::mesh_file(&scene, &settings, format, &arguments.monitor)?;
    let summary = save(description, path, &arguments.guard(&scene, &[]))?;

    let mut text = format!(
        "{}: {} triangles, {} open edges, error {}{}, {}\n",
        path.display(),
        summary.triangles,
        summary.open_edges,
        three_digits(summary.error),
        if summary.is_fully_measured { "" } else { " in a sample" },
        HumanBytes(summary.bytes)
    );
    let [x, y, z] = summary.size.map(three_digits);
    let volume = summary
        .volume
        .map_or(String::new(), |volume| format!(", and its volume is {}", three_digits(volume)));
    text += &format!("It measures {x} × {y} × {z}{volume}.\n");
    if let Some((wall, [x, y, z])) = summary.thinnest_wall.zip(summary.thinnest_wall_at) {
        // The place is as exact as the size.
        let decimals = (3.0 - summary.size.into_iter().fold(0.0, f64::max).log10()).max(0.0) as usize;
        text += &format!(
            "Its thinnest wall is {}, at {x:.decimals$},{y:.decimals$},{z:.decimals$}.\n",
            three_digits(wall)
        );
    }
    if summary.kept_holes > 0 {
        text += &format!("It keeps the size of {}.\n", counted(summary.kept_holes as u64, "hole"));
    }
    let filaments: Vec<String> = summary.filaments.iter().filter_map(|&color| Color(color).text()).collect();
    if !filaments.is_empty() {
        let numbered: Vec<_> =
            (1..).zip(&filaments).map(|(number, color)| format!("{number} is {color}")).collect();
        text += &format!("Of its filaments, {}.\n", numbered.join(", "));
    }
    text.extend(description.unit.map(|unit| format!("Its unit is {unit}.\n")));
    if description.mesh.unit_factor != 1.0 {
        let factor = description.mesh.unit_factor as f32;
        text += &format!("The model's lengths are multiplied by {factor} to keep its true size.\n");
    }
    let embedded: Vec<_> = summary.embedded.iter().map(|path| path.to_string_lossy()).collect();
    if !embedded.is_empty() {
        text += &format!("It embeds {}.\n", embedded.join(", "));
    }
    if summary.crossing_triangles.is_none() {
        text += "It has too many triangles to be tested for crossings.\n";
    }
    if summary.offset != [0.0; 3] {
        text +=
            &format!("It is recentred to fit 32-bit coordinates: add {:?} to put it back.\n", summary.offset);
    }
    let exaggeration = resolve::exaggeration(&scene, &settings);
    text.extend(exaggeration.map(|factor| format!("The exaggeration is {factor:.2} times true scale.\n")));
    let json = json!({
        "output": path.to_string_lossy(),
        "renderer": "CPU",
        "triangles": summary.triangles,
        "open_edges": summary.open_edges,
        "folded_triangles": summary.folded_triangles,
        "crossing_triangles": summary.crossing_triangles,
        "size": summary.size,
        "volume": summary.volume,
        "thinnest_wall": summary.thinnest_wall,
        "thinnest_wall_at": summary.thinnest_wall_at,
        "filaments": filaments,
        "kept_holes": summary.kept_holes,
        "unit": description.unit.and_then(Unit::name),
        "embedded": embedded,
        "error": summary.error,
        "fully_measured": summary.is_fully_measured,
        "offset": summary.offset,
        "bytes": summary.bytes,
        "exaggeration": exaggeration,
    });
    Ok(Report { text, json })
}
