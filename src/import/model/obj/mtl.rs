//! MTL libraries to recipes. Nothing here is an error: a model can be drawn without its materials.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::import::map_id::MapId;
use crate::import::model::locate::Locator;
use crate::import::model::text::{first_word, number, quoted, statements, uncommented, with_text};
use crate::import::recipe::Recipe;
use crate::monitor::Monitor;

const MAX_BYTES: u64 = 64 << 20;

/// Each map option, with the most values it takes. All but the first of them are numbers.
const OPTIONS: [(&str, usize); 14] = [
    ("-blendu", 1),
    ("-blendv", 1),
    ("-bm", 1),
    ("-boost", 1),
    ("-cc", 1),
    ("-clamp", 1),
    ("-colorspace", 1),
    ("-imfchan", 1),
    ("-mm", 2),
    ("-o", 3),
    ("-s", 3),
    ("-t", 3),
    ("-texres", 1),
    ("-type", 1),
];

/// A recipe for each name, and the libraries that were read. `statements` are those of `mtllib`.
pub(super) fn recipes(
    model: &Path,
    statements: &[String],
    names: &[&str],
    locator: &mut Locator,
    monitor: &Monitor,
) -> (Vec<Recipe>, Vec<PathBuf>) {
    let (mut libraries, mut materials) = (Vec::new(), Vec::new());
    for library in find_libraries(model, statements, locator, monitor) {
        match read(&library, monitor) {
            Ok(found) => {
                materials.extend(found.into_iter().map(|material| (material, libraries.len())));
                libraries.push(library);
            }
            Err(error) => {
                monitor.warn(format_args!("{error}; its materials are left out"));
                locator.missing.insert(library);
            }
        }
    }
    // 3ds Max has names such as `Material #25`, so a `#` starts a comment only if that finds nothing.
    let mut by_name = HashMap::new();
    by_name.extend(materials.iter().rev().map(|entry| (uncommented(&entry.0.name), entry)));
    by_name.extend(materials.iter().rev().map(|entry| (entry.0.name.as_str(), entry)));
    let recipes = names.iter().map(|&name| {
        let Some((material, library)) =
            by_name.get(name).or(by_name.get(uncommented(name))).filter(|_| !name.is_empty())
        else {
            // Blender writes the last two for faces without a material.
            if !libraries.is_empty() && !["", "None", "(null)"].contains(&name) {
                monitor.warn(format_args!(
                    "{}: no library has the material {}",
                    model.display(),
                    quoted(name)
                ));
            }
            return Recipe { name: name.to_owned(), ..Recipe::default() };
        };
        recipe(material, |statement| {
            find_map(&libraries[*library], model, statement, locator, monitor).map(MapId::from)
        })
    });
    (recipes.collect(), libraries)
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// A statement names one file, perhaps with spaces, or several.
fn find_libraries(
    model: &Path,
    statements: &[String],
    locator: &mut Locator,
    monitor: &Monitor,
) -> Vec<PathBuf> {
    let (mut libraries, mut seen) = (Vec::new(), HashSet::new());
    for statement in statements.iter().filter(|statement| seen.insert(*statement)) {
        let mut find = |name: &str| locator.find(folder_of(model), name);
        let names = uncommented(statement);
        let mut found: Vec<_> = find(statement).or_else(|| find(names)).into_iter().collect();
        if found.is_empty() {
            let separator = if names.contains('"') { &['"'][..] } else { &[' ', '\t'] };
            found.extend(names.split(separator).filter_map(|name| find(name.trim())));
        }
        // Renaming a model and its library leaves the old name inside.
        if found.is_empty() {
            found.extend(model.with_extension("mtl").file_name().and_then(|name| find(name.to_str()?)));
            let outcome = found.first().map_or("its materials are left out".to_owned(), |other| {
                format!("using {} instead", other.display())
            });
            monitor.warn(format_args!(
                "{}: cannot find the library {}; {outcome}",
                model.display(),
                quoted(names)
            ));
        }
        libraries.extend(found);
    }
    let mut seen = HashSet::new();
    libraries.retain(|library| seen.insert(library.canonicalize().ok()));
    libraries
}

fn read(library: &Path, monitor: &Monitor) -> crate::Result<Vec<tobj::Material>> {
    let plain = with_text(library, MAX_BYTES, |text| normalise(library, text, monitor))?;
    Ok(tobj::load_mtl_buf(&mut plain.as_bytes()).map_err(|error| crate::Error::read(library, error))?.0)
}

/// Only the statements that are used, in one spelling each, and in forms that `tobj` accepts.
fn normalise(library: &Path, text: &str, monitor: &Monitor) -> String {
    let mut plain = String::new();
    for (line, statement) in statements(text) {
        let (written, rest) = first_word(&statement);
        let numbers = |count: usize| {
            let values: Option<Vec<f64>> =
                uncommented(rest).split_whitespace().take(count).map(number).collect();
            let values = values.filter(|all| !all.is_empty() && all.iter().all(|value| value.is_finite()));
            if values.is_none() {
                monitor.warn(format_args!(
                    "{}, line {line}: ignoring {}, which needs numbers",
                    library.display(),
                    quoted(&statement)
                ));
            }
            // One value of a colour stands for all three.
            let values = values?;
            Some((0..count).map(|index| format!("{:e} ", values.get(index).unwrap_or(&values[0]))).collect())
        };
        let name = || Some(rest.to_owned()).filter(|name| !name.is_empty());
        let (keyword, value): (&str, Option<String>) = match written.to_ascii_lowercase().as_str() {
            "newmtl" => ("newmtl", name().or(Some("#".to_owned()))),
            "kd" => ("Kd", numbers(3)),
            "ns" => ("Ns", numbers(1)),
            "pr" => ("Pr", numbers(1)),
            "pm" => ("Pm", numbers(1)),
            "map_kd" => ("map_Kd", name()),
            "map_ns" => ("map_Ns", name()),
            "map_pr" => ("map_Pr", name()),
            "map_pm" => ("map_Pm", name()),
            "map_d" => ("map_d", name()),
            "map_ao" => ("map_ao", name()),
            "map_bump" => ("map_Bump", name()),
            // `tobj` would let it replace `map_Bump`.
            "bump" => ("plain_bump", name()),
            "disp" | "map_disp" => ("disp", name()),
            "norm" | "map_norm" | "map_kn" | "map_normal" => ("norm", name()),
            _ => continue,
        };
        if let Some(value) = value {
            plain.extend([keyword, " ", &value, "\n"]);
        }
    }
    plain
}

fn recipe(material: &tobj::Material, mut find: impl FnMut(&str) -> Option<MapId>) -> Recipe {
    let extra = |keyword: &str| material.unknown_param.get(keyword);
    let share = |value: f64| value.clamp(0.0, 1.0) as f32;
    let scalar = |keyword: &str| extra(keyword).and_then(|value| number(value.trim())).map(share);
    let mut map = |statement: Option<&String>| find(statement?);
    let color_map = map(material.diffuse_texture.as_ref());
    let (bump, map_bump) = (map(extra("plain_bump")), map(material.normal_texture.as_ref()));
    // Where the two differ, `bump` has the heights and `map_Bump` the normals.
    let second_bump = map_bump.clone().filter(|other| bump.as_ref().is_some_and(|bump| bump != other));
    // Blender writes Ns = 1000 (1 − roughness)².
    let from_shininess = material.shininess.map(|exponent| 1.0 - share(exponent / 1000.0).sqrt());
    Recipe {
        // Exporters write an arbitrary grey beside a map.
        color: material.diffuse.filter(|_| color_map.is_none()).map(|color| color.map(share)),
        roughness: scalar("Pr").or(from_shininess),
        metalness: scalar("Pm"),
        height_map: map(extra("disp")),
        bump_map: bump.or(map_bump),
        color_map,
        normal_map: map(extra("norm")).or(second_bump),
        roughness_map: map(extra("map_Pr")).or_else(|| map(material.shininess_texture.as_ref())),
        metalness_map: map(extra("map_Pm")),
        occlusion_map: map(extra("map_ao")),
        opacity_map: map(material.dissolve_texture.as_ref()),
        name: material.name.clone(),
        ..Recipe::default()
    }
}

fn find_map(
    library: &Path,
    model: &Path,
    statement: &str,
    locator: &mut Locator,
    monitor: &Monitor,
) -> Option<PathBuf> {
    let (name, is_moved) = without_options(uncommented(statement));
    let mut find =
        |name: &str| [library, model].into_iter().find_map(|file| locator.find(folder_of(file), name));
    let found = find(&without_options(statement).0).or_else(|| find(&name));
    if found.is_none() && !name.is_empty() {
        monitor.warn(format_args!(
            "{}: cannot find the map {}; it is left out",
            library.display(),
            quoted(&name)
        ));
    } else if is_moved {
        monitor.warn(format_args!(
            "{}: ignoring the -s and -o of {}; --tile repeats all maps",
            library.display(),
            quoted(&name)
        ));
    }
    found
}

/// The file's name, and whether options before or after it scale or shift the map.
fn without_options(statement: &str) -> (String, bool) {
    let (mut name, mut is_moved) = (String::new(), false);
    // Spaces are kept, because a name may have several in a row.
    let mut pieces = statement.split_inclusive(char::is_whitespace).peekable();
    while let Some(piece) = pieces.next() {
        let Some(&(option, most)) =
            OPTIONS.iter().find(|(option, _)| option.eq_ignore_ascii_case(piece.trim()))
        else {
            name.push_str(piece);
            continue;
        };
        for place in 0..most {
            while pieces.next_if(|piece| piece.trim().is_empty()).is_some() {}
            let value = pieces.next_if(|piece| place == 0 || number(piece.trim()).is_some());
            let value = value.and_then(|piece| number(piece.trim())).filter(|_| place < 2);
            is_moved |= value
                .is_some_and(|value| (option == "-s" && value != 1.0) || (option == "-o" && value != 0.0));
        }
    }
    (name.trim().to_owned(), is_moved)
}
