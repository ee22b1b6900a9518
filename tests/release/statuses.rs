//! The exit status: 0 when done, 1 on a failure and 2 on wrong usage.

use crate::support::{Folder, assert_no_faults};

const CASES: [(i32, &str); 30] = [
    (0, "--help"),
    (0, "inspect height.png"),
    (0, "render -o a.png --resolution 8x8 --level 1 --compare ao=off,ssao --layout sequence"),
    (0, "export -o a.ply --level 1"),
    (1, "missing.png"),
    (1, "render missing.png -o a.png"),
    (1, "render -o nowhere/a.png"),
    (1, "render -o a.png --subdivide 12"),
    (1, "record -o nowhere/a.gif"),
    (1, "record -o nowhere/a.mp4"),
    (1, "record -o nowhere/a.webm"),
    (1, "export -o nowhere/a.stl"),
    (1, "measure missing.obj"),
    (1, "bench --environment missing.hdr"),
    (1, "inspect damaged.png"),
    (1, "inspect unknown-key.toml"),
    (1, "inspect later.toml"),
    (2, "--no-such-flag"),
    (2, "render"),
    (2, "render -o a.unknown"),
    (2, "render -o a.png --fov -1"),
    (2, "render -o a.png --view no-such-view"),
    (2, "render -o a.png --scene no-such-scene"),
    (2, "render -o a.png --eye 1,1,1 --target 1,1,1"),
    (2, "record -o a.unknown"),
    (2, "record -o a.gif --seconds 1 --frames 0..31"),
    (2, "export -o a.unknown"),
    (2, "measure -o a.unknown"),
    (2, "bench --frames 0"),
    (2, "completions no-such-shell"),
];

#[test]
fn each_outcome_keeps_its_status() {
    let folder = Folder::new();
    for (name, text) in [
        ("damaged.png", "not a picture"),
        ("unknown-key.toml", "version = 1\nno-such-setting = 1"),
        ("later.toml", "version = 1000"),
    ] {
        std::fs::write(folder.path(name), text).unwrap();
    }
    assert_no_faults(CASES.iter().filter_map(|&(status, line)| {
        let output = folder.attempt(&format!("{line} --json"));
        let is_reported = match status {
            0 => !output.stdout.is_empty(),
            _ => output.stdout.is_empty() && !output.stderr.is_empty(),
        };
        (output.status.code() != Some(status) || !is_reported).then(|| format!("{line}: {output:?}"))
    }));
}
