//! `relievo bake`: a light mesh, and the maps that take it to a sculpt or to Relievo's own relief.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use serde_json::{Value, json};

use super::{Arguments, Inputs, Report, Workbench, arguments};
use crate::bake::MapKind;
use crate::bake::distance::{Distances, SculptDistances};
use crate::formats::model::is_model;
use crate::output::bake::{
    BakeRequest, DEFAULT_TRIANGLES, MAP_SIZES, MAX_UNWRAPPED, SCENE, bake, blender_steps,
};
use crate::output::numbers::{counted, three_digits};
use crate::output::sculpt_file::SculptFile;
use crate::output::still::StillFormat;
use crate::resolve::MAPS_OF_SCULPT;
use crate::settings::Key;
use crate::settings::file::is_scene_file;
use crate::{Error, Result, Settings};

const EXAMPLES: &str = "\
Examples:
  relievo bake --sculpt scan.ply --base-triangles 2000 -o baked
  relievo bake cage.obj --base catmull-clark --sculpt sculpt.obj -o baked
  relievo bake rock.obj --noise ridged --bake-maps normal,occlusion -o baked";

pub(super) fn command() -> Command {
    let triangles = Arg::new("base-triangles")
        .long("base-triangles")
        .value_name("N")
        .value_parser(value_parser!(u32).range(4..=i64::from(MAX_UNWRAPPED)))
        .help(format!("Simplifies the base to at most this many triangles. With only a sculpt, the default is {DEFAULT_TRIANGLES}"));
    let size = Arg::new("map-size")
        .long("map-size")
        .value_name("N")
        .value_parser(value_parser!(u32).range(MAP_SIZES))
        .default_value("2048")
        .help(format!("The side of each map in texels, from {} to {}", MAP_SIZES.start(), MAP_SIZES.end()));
    let kind = |name: String| {
        MapKind::ALL.into_iter().find(|kind| kind.name() == name).expect("clap allows no other")
    };
    let maps = Arg::new("bake-maps")
        .long("bake-maps")
        .value_name("LIST")
        .value_delimiter(',')
        .action(ArgAction::Set)
        .value_parser(PossibleValuesParser::new(MapKind::ALL.map(MapKind::name)).map(kind))
        .help("The maps to bake. The default is height, or vector if heights cannot reach the sculpt; normal; and color if there is any");
    Command::new("bake")
        .arg(arguments::files())
        .about("Bakes a sculpt, or Relievo's own relief, into maps for a light mesh")
        .before_help(EXAMPLES)
        .arg(arguments::output("The folder for the base, its maps and a scene file"))
        .args([
            sculpt_flag(
                "The dense model to bake. Without it, the relief that the settings describe is baked",
            ),
            triangles,
            size,
            maps,
        ])
}

pub(super) fn sculpt_flag(help: &'static str) -> Arg {
    Arg::new("sculpt").long("sculpt").value_name("FILE").value_parser(value_parser!(PathBuf)).help(help)
}

pub(super) fn sculpt_path(matches: &ArgMatches) -> Option<&PathBuf> {
    matches.try_get_one("sculpt").ok()?
}

/// Whether the command line has a base of its own. If not, the sculpt is the scene's model, and its base is made from it.
pub(super) fn names_base(matches: &ArgMatches, files: &[PathBuf]) -> bool {
    files.iter().any(|path| is_model(path) || is_scene_file(path))
        || [Key::mesh, Key::shape].iter().any(|key| matches.contains_id(key.declaration().field))
}

pub(super) fn run(arguments: &Arguments, _: &mut Workbench) -> Result<Report> {
    let matches = arguments.matches;
    let sculpt = sculpt_path(matches);
    sculpt.map_or(Ok(()), |path| SculptFile::check_name(path))?;
    let path = arguments.output();
    if !path.is_dir() && (is_model(path) || is_scene_file(path) || StillFormat::of(path).is_ok()) {
        let reason = format!(
            "'{}' is the name of a file, and a bake writes a folder; leave out its ending",
            path.display()
        );
        return Err(Error::setting("output", reason));
    }
    if arguments.files.iter().filter(|file| is_model(file)).count() > 1 {
        return Err(Error::setting(
            "sculpt",
            "give only the base as a file, and the dense model with --sculpt",
        ));
    }
    let Inputs { scene, settings, .. } = arguments.load_moment()?;
    let with_maps = Settings {
        trust: settings.trust.clone(),
        ..Settings::default().with_values_of(&settings, &MAPS_OF_SCULPT)
    };
    let separate = sculpt.filter(|_| arguments.has_separate_sculpt);
    let separate = separate.map(|path| SculptFile::open(path, with_maps, &arguments.monitor)).transpose()?;
    let made_base = (sculpt.is_some() && separate.is_none()).then_some(DEFAULT_TRIANGLES);
    let request = BakeRequest {
        base_triangles: matches.get_one("base-triangles").copied().or(made_base),
        map_size: *matches.get_one("map-size").expect("it has a default"),
        maps: matches.get_many("bake-maps").map(|kinds| {
            let given: Vec<&MapKind> = kinds.collect();
            MapKind::ALL.into_iter().filter(|kind| given.contains(&kind)).collect()
        }),
    };
    let is_asked_for = sculpt.is_some() || request.base_triangles.is_some() || request.maps.is_some();
    if !is_asked_for && !settings.layers().any(Settings::has_relief) {
        let reason =
            "the model has no relief to bake; name a dense model, or simplify this one with --base-triangles";
        return Err(Error::setting("sculpt", reason));
    }
    let guard =
        arguments.guard(&scene, &Vec::from_iter(separate.as_ref().map(|sculpt| sculpt.scene.clone())));
    let summary = bake((&scene, &settings), separate.as_ref(), &request, path, &guard)?;

    let mut text = format!("{}: {}\n", path.display(), summary.files.join(", "));
    let uvs = match summary.tiles {
        _ if summary.has_new_uvs => "new UVs".into(),
        1 => "its own UVs".into(),
        tiles => counted(tiles as u64, "UDIM tile"),
    };
    text += &format!("The base has {} and {uvs}.\n", counted(summary.triangles as u64, "triangle"));
    if let Some(heights) = summary.with_heights {
        let worst = three_digits(heights.larger().max);
        text += &format!(
            "Heights would miss the sculpt by up to {worst}, as they do under an overhang. So it has a vector map.\n"
        );
    }
    let is_displaced = summary.maps.iter().any(|kind| matches!(kind, MapKind::Height | MapKind::Vector));
    let (base, other) = (
        if is_displaced { "displaced base" } else { "bare base" },
        if sculpt.is_some() { "sculpt" } else { "surface" },
    );
    text += &format!("Distances between the {base} and the {other}, with their shares of its size:\n");
    text += &distances_in_words(&summary.distances);
    let blender = blender_steps(&summary);
    text += &format!("In Blender:\n{}", blender.iter().map(|step| format!("  {step}\n")).collect::<String>());
    text += &format!("To see it, open {} with relievo.\n", path.join(SCENE).display());
    let mut json = json!({
        "output": path.to_string_lossy(),
        "files": summary.files,
        "maps": summary.maps.iter().map(|kind| kind.name()).collect::<Vec<_>>(),
        "triangles": summary.triangles,
        "new_uvs": summary.has_new_uvs,
        "tiles": summary.tiles,
        "height_range": summary.heights,
        "overlapped_percent": 100.0 * summary.overlapped,
        "missed_percent": 100.0 * summary.missed,
        "blender": blender,
    });
    add_distances(&mut json, &summary.distances);
    Ok(Report { text, json })
}

pub(super) fn add_distances(json: &mut Value, distances: &SculptDistances) {
    let larger = distances.larger();
    for (way, Distances { mean, p99, max }) in
        [("", larger), ("to_", distances.to_sculpt), ("from_", distances.from_sculpt)]
    {
        for (name, length) in [("mean", mean), ("p99", p99), ("max", max)] {
            json[format!("{way}sculpt_{name}")] = length.into();
        }
    }
    json["sculpt_size"] = distances.size.into();
}

fn distances_in_words(distances: &SculptDistances) -> String {
    let line = |way: &str, Distances { mean, p99, max }| {
        let [mean, p99, max] = [mean, p99, max].map(|length| {
            format!("{} ({}%)", three_digits(length), three_digits(100.0 * length / distances.size))
        });
        format!("  {way} mean {mean}, 99% within {p99}, at most {max}\n")
    };
    line("To it:  ", distances.to_sculpt) + &line("From it:", distances.from_sculpt)
}
