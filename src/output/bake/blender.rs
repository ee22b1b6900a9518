//! The steps that rebuild a baked sculpt in Blender.

use super::BakeSummary;
use crate::bake::MapKind;
use crate::settings::Choice;

pub(crate) fn blender_steps(summary: &BakeSummary) -> Vec<String> {
    let has = |kind| summary.maps.contains(&kind);
    let up = summary.up.name().to_uppercase();
    let forward = if up == "Z" { "Y" } else { "-Z" };
    let mut steps = vec![format!(
        "Import base.obj with Up {up} and Forward {forward}, and set every map but the colour to Non-Color."
    )];
    if summary.tiles > 1 {
        steps.push("Open each map by its first tile, with Detect UDIMs.".into());
    }
    let is_displaced = has(MapKind::Height) || has(MapKind::Vector);
    let subdivision = match summary.is_cage {
        true => Some("Catmull-Clark. Five levels or more show all the detail"),
        false => is_displaced.then_some("Simple, with Use Custom Normals and about five levels"),
    };
    steps.extend(subdivision.map(|kind| format!("Add a Subdivision Surface modifier of the type {kind}.")));
    if is_displaced {
        steps.push(displacement(summary));
    }
    if has(MapKind::Normal) {
        steps.push(
            "Without displacement, give the normal map to a Normal Map node: Tangent Space, Strength 1."
                .into(),
        );
    }
    steps
}

/// A modifier gives a real mesh, but reads neither UDIM tiles nor vectors in tangent space. Those need a shader node.
fn displacement(summary: &BakeSummary) -> String {
    let node = |wiring: &str, space: &str| {
        format!(
            "Give the {wiring} node: {space} Space, Midlevel 0, Scale 1. Set the material's Displacement to Displacement Only."
        )
    };
    let modifier = |direction: &str| {
        format!(
            "Add a Displace modifier: Coordinates UV, Direction {direction}, Strength 1, Midlevel 0, and no Clamp on its texture."
        )
    };
    match (summary.maps.contains(&MapKind::Vector), summary.tiles > 1) {
        (true, _) if summary.has_tangent_vectors => node("vdm to a Vector Displacement", "Tangent"),
        (true, true) => node("vdm to a Vector Displacement", "Object"),
        (true, false) => modifier("RGB to XYZ, Space Local"),
        (false, true) => node("height to a Displacement", "Object"),
        (false, false) => modifier(if summary.is_cage { "Normal" } else { "Custom Normal" }),
    }
}
