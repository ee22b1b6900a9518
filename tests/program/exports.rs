//! The summary of `export`, and what it leaves behind when it fails. The meshes themselves are tested in the library.

#[cfg(unix)]
use std::fs;

use super::*;

#[test]
fn the_summary_gives_triangles_open_edges_error_and_bytes() {
    let folder = Folder::new();
    let summary = folder.json("export --shape plane --level 2 -o plane.stl");
    assert_eq!([&summary["triangles"], &summary["open_edges"], &summary["bytes"]], [12, 8, 84 + 12 * 50]);
    assert!(summary["error"].as_f64().unwrap() > 0.01);
    assert!(summary["size"][0] == 2.0 && summary["volume"].is_null() && summary["crossing_triangles"] == 0);
    let print = folder.json("export --shape plane --displace none --size 10 --solid 2 -o print.3mf");
    assert!(
        (print["volume"].as_f64().unwrap() - 200.0).abs() < 1e-9 && print["unit"] == "millimeter",
        "{print}"
    );
}

#[cfg(unix)]
#[test]
fn a_full_disk_or_an_interrupt_leaves_the_earlier_file_whole() {
    let folder = Folder::new();
    fs::write(folder.path("mesh.ply"), "earlier").unwrap();
    let export = "export --displace texture --subdivide 5 --level 64 -o mesh.ply";

    // A limit on file size makes a write fail as it would on a full disk.
    let mut limited = Command::new("sh");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 100; exec \"$@\"", "sh", env!("CARGO_BIN_EXE_relievo")]);
    let output = limited.args(export.split(' ')).current_dir(&folder.0).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write mesh.ply"));

    let mut running = folder.command(export).spawn().unwrap();
    let is_under_way = |name: &String| fs::metadata(folder.path(name)).is_ok_and(|file| file.len() > 100);
    while !folder.names("").iter().any(is_under_way) {
        assert!(running.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    succeed(Command::new("kill").args(["-INT", &running.id().to_string()]));
    assert_eq!(running.wait().unwrap().code(), Some(1));
    assert_eq!(folder.names(""), ["mesh.ply"]);
    assert_eq!(fs::read(folder.path("mesh.ply")).unwrap(), b"earlier");
}
