//! `relievo measure --sculpt`: how far the displaced surface is from the sculpt that its maps were baked from.

use std::path::Path;

use serde_json::{Value, json};

use super::files::{OutputKind, save_figures};
use crate::cli::bake::add_distances;
use crate::cli::console::table;
use crate::cli::{Arguments, Inputs, Report, Workbench};
use crate::math::decimals_for;
use crate::output::measure::heat_map::{HeatMap, draw_heat_map};
use crate::output::measure::sculpt::{SculptErrors, measure_sculpt};
use crate::output::sculpt_file::SculptFile;
use crate::output::still::{save_linear, save_picture};
use crate::{Error, Result, Scene, Settings};

/// The top of the heat map's colours, in percent of the sculpt's size.
const SCALE_TOP: f64 = 0.2;
/// The table shows distances to this share of that size.
const PRECISION: f64 = 2e-6;

pub(super) fn run(
    arguments: &Arguments,
    workbench: &mut Workbench,
    sculpt: &Path,
    output: Option<(&Path, OutputKind)>,
) -> Result<Report> {
    if matches!(output, Some((_, OutputKind::Page))) {
        return Err(Error::setting(
            "output",
            "with --sculpt there is no frame time to plot; end it in .png, .jpg, .exr or .csv",
        ));
    }
    let monitor = &arguments.monitor;
    let Inputs { scene, compared, settings } = arguments.load_moment()?;
    let sculpt =
        SculptFile::open(sculpt, Settings { trust: settings.trust.clone(), ..Settings::default() }, monitor)?;
    let others: Vec<Scene> = compared.iter().chain([&sculpt.scene]).cloned().collect();
    let guard = &arguments.guard(&scene, &others);
    output.map_or(Ok(()), |(path, _)| guard.check(path))?;
    let (scenes, variants) = super::framed_variants(scene, compared, &settings)?;

    let wants_map = matches!(output, Some((_, OutputKind::HeatMap | OutputKind::Values)));
    let measured = scenes
        .iter()
        .zip(&variants)
        .map(|(scene, variant)| measure_sculpt(scene, variant, &sculpt, wants_map, monitor));
    let found: Vec<SculptErrors> = measured.collect::<Result<_>>()?;
    let figures = |errors: &SculptErrors| {
        let [amount, midlevel] = [0, 1].map(|part| errors.best_fit.map(|fit| fit[part]));
        let mut row = json!({ "best_amount": amount, "best_midlevel": midlevel });
        add_distances(&mut row, &errors.distances);
        row
    };
    let rows: Vec<Value> = found.iter().map(figures).collect();

    let maps: Vec<_> =
        found.iter().zip(&variants).map(|(errors, variant)| (&errors.map, variant.resolution)).collect();
    let scale_top = arguments.matches.get_one("error-scale").copied().or(Some(SCALE_TOP));
    let heat_map = HeatMap { maps: &maps, title: "distance from the sculpt, in % of its size", scale_top };
    match output {
        Some((path, OutputKind::HeatMap)) => {
            let gpu = workbench.renderer(&settings, monitor)?.gpu();
            save_picture(path, guard, &draw_heat_map(gpu, &settings, &heat_map, monitor)?, None)?;
        }
        Some((path, OutputKind::Values)) => {
            let (size, pixels) = heat_map.values(&settings);
            save_linear(path, guard, size, &pixels)?;
        }
        Some((path, _)) => save_figures(path, guard, &settings, &rows)?,
        None => {}
    }

    let decimals = decimals_for(PRECISION * found[0].distances.size);
    let wanted = [
        ("to sculpt: mean", "to_sculpt_mean"),
        ("99%", "to_sculpt_p99"),
        ("max", "to_sculpt_max"),
        ("from sculpt: mean", "from_sculpt_mean"),
        ("99%", "from_sculpt_p99"),
        ("max", "from_sculpt_max"),
        ("its size", "sculpt_size"),
    ];
    let mut text =
        table(&super::columns(&settings, &rows, &wanted.map(|(heading, key)| (heading, key, decimals))));
    if let [SculptErrors { best_fit: Some([amount, midlevel]), .. }, ..] = found[..] {
        let decimals = decimals_for(1e-4 * amount.abs());
        text += &format!(
            "The height map fits the sculpt best with --amount {amount:.decimals$} --midlevel {midlevel:.4}.\n"
        );
    }
    Ok(Report { text, json: rows[0].clone() }.with_compared(&settings, rows))
}
