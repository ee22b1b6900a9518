//! A coordinate system in well-known text, as `.prj` files and ESRI's GeoTIFFs give it.

use super::grid::{Ellipsoid, Space};

/// Codes from here on stand for a system's name, and are not EPSG's.
pub(super) const FIRST_NAMED: u16 = 1 << 15;

pub(super) struct System {
    pub space: Space,
    pub code: u16,
    /// The metres in a unit of elevation.
    pub unit: Option<f64>,
}

/// The number at a place among those that follow the last such keyword's name.
fn number_after(text: &str, keyword: &str, place: usize) -> Option<f64> {
    text.rsplit_once(keyword)?.1.split_once("\",")?.1.split([',', ']']).nth(place)?.trim().parse().ok()
}

pub(super) fn read(text: &str) -> Option<System> {
    let text = text.to_lowercase();
    let start = text.find("projcs[").or_else(|| text.find("geogcs["))?;
    let (level, upright) = text[start..].split_at(
        ["vertcs[", "vert_cs["]
            .iter()
            .find_map(|word| text[start..].find(word))
            .unwrap_or(text.len() - start),
    );
    let body = number_after(level, "spheroid[", 0).map_or(Ellipsoid::WGS84, |radius| {
        let flattening =
            number_after(level, "spheroid[", 1).filter(|&inverse| inverse > 1.0).map_or(0.0, f64::recip);
        Ellipsoid(radius, flattening * (2.0 - flattening))
    });
    let parameter = |name| number_after(level, &format!("parameter[\"{name}"), 0);
    let (parallel, false_northing) =
        (parameter("standard_parallel_1"), parameter("false_northing").unwrap_or(0.0));
    let method = level.split_once("projection[\"").map(|(_, method)| method);
    let space = match method {
        None => Space::Degrees(body),
        Some(method) if method.starts_with("mercator") => {
            let scale = parameter("scale_factor").unwrap_or(body.parallel_at(parallel.unwrap_or(0.0)));
            Space::Mercator {
                body,
                scale,
                false_northing,
                is_web: level.contains("auxiliary_sphere") || level.contains("pseudo"),
            }
        }
        Some(method)
            if ["equirect", "equidistant_cyl", "plate_carree"]
                .iter()
                .any(|name| method.starts_with(name)) =>
        {
            Space::Equirectangular {
                body,
                cosine: parallel.unwrap_or(0.0).to_radians().cos(),
                false_northing,
            }
        }
        Some(method) => Space::Lengths(number_after(method, "unit[", 0).unwrap_or(1.0)),
    };
    let name = level
        .split('"')
        .nth(1)?
        .bytes()
        .fold(0u16, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
    Some(System {
        space,
        code: name | FIRST_NAMED,
        unit: number_after(upright, "unit[", 0).filter(|&metres| metres > 0.0),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ground_and_the_elevations_each_have_their_own_unit() {
        let globe =
            r#"GEOGCS["Mars",DATUM["D",SPHEROID["S",3396190.0,0.0]],UNIT["Degree",0.0174532925199433]]"#;
        assert_eq!(read(globe).unwrap().space, Space::Degrees(Ellipsoid(3_396_190.0, 0.0)));
        let compound = format!(
            r#"PROJCS["P",{globe},PROJECTION["Transverse_Mercator"],UNIT["Kilometer",1000.0]],VERTCS["V",UNIT["Foot",0.3048]]"#
        );
        let system = read(&compound).unwrap();
        assert_eq!((system.space, system.unit), (Space::Lengths(1000.0), Some(0.3048)));
        let mercator = format!(
            r#"PROJCS["P",{globe},PROJECTION["Mercator"],PARAMETER["Standard_Parallel_1",60.0],UNIT["Meter",1.0]]"#
        );
        assert!(matches!(read(&mercator).unwrap().space, Space::Mercator { scale: 0.499..0.501, .. }));
    }
}
