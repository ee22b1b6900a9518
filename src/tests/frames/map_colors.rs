//! The user's own ramp and the contour lines lie at the elevations that they name.

use super::Lab;
use crate::testing::{Files, settings};

/// The middle row of the albedo of a slope that rises from 1,000 m at the picture's left to 2,000 m at its right.
fn across_a_slope(line: &str) -> Vec<[u8; 4]> {
    let files = Files::new();
    let row: Vec<String> = (0..=100).map(|column| (1000 + 10 * column).to_string()).collect();
    let header = "ncols 101\nnrows 101\nxllcorner 0\nyllcorner 0\ncellsize 50\n";
    let map = files.text("slope.asc", &(header.to_owned() + &(row.join(" ") + "\n").repeat(101)));
    let view = "projection=orthographic eye=0,3.732,0 target=0,0,0 resolution=202x202 view=albedo samples=1";
    Lab::new().picture(&settings(&format!("shape=plane height={map} {view} {line}")))[101 * 202..][..202]
        .to_vec()
}

#[test]
fn a_ramp_changes_colour_at_its_elevations() {
    for further in ["", "invert=on", "layer2.formula=0.5"] {
        let row = across_a_slope(&format!("ramp=0000ff@1300,ff0000@1300 {further}"));
        let first_red = row.iter().position(|&[red, _, blue, _]| red > blue).unwrap();
        assert!((60..=62).contains(&first_red) && row[200][0] > 250, "{further}: {first_red}");
    }
}

#[test]
fn contours_lie_at_multiples_of_their_step_and_every_fifth_is_bolder() {
    let row = across_a_slope("ramp=ffffff,ffffff contours=150");
    let darkness = |elevation: usize| {
        let column = 1 + (elevation - 1000) / 5;
        row[column - 2..column + 2].iter().map(|pixel| 255 - u32::from(pixel[1])).sum::<u32>()
    };
    for elevation in (1050..2000).step_by(150) {
        assert!(darkness(elevation) > 20 && darkness(elevation - 30) == 0, "{elevation}");
    }
    assert!(darkness(1500) > 2 * darkness(1350));
}

#[test]
fn a_bad_ramp_says_what_would_do() {
    for (text, advice) in [
        ("terain", "terrain"),
        ("#274b3a", "two or more colours"),
        ("green,white", "'#d9a441'"),
        ("000000@high,ffffff", "'#ffffff@3000'"),
        ("000000@9,ffffff@2", "from the lowest"),
    ] {
        let error = settings("").set("ramp", text).unwrap_err().to_string();
        assert!(error.contains(advice), "{error}");
    }
    let own = "#274b3a@400,#d9c9a0,#ffffff@3000";
    assert_eq!(settings(&format!("ramp={own}")).get("ramp").unwrap().unwrap(), own);
}
