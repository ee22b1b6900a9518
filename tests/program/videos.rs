//! Tests `record` by decoding the videos that it writes.

use serde_json::json;

use super::*;

#[test]
fn an_mp4_has_every_frame_and_occlusion_in_its_second_half_only() {
    let folder = Folder::new();
    let flags = "--view ao --amount 0.5 --level 24 --spin 0 --ui off --resolution 160x120";
    let report =
        folder.json(&format!("record {flags} --compare ao=off,ssao --seconds 0.4 --fps 25 -o a.mp4"));
    let frames = folder.frames("a.mp4");
    assert_eq!((frames.len(), &report["frames"]), (10, &json!(10)));
    let [off, on] = ["off", "ssao"].map(|ao| folder.render(&format!("{flags} --ao {ao}")));
    let has_occlusion = frames.iter().map(|frame| difference(frame, &on) < difference(frame, &off));
    assert_eq!(has_occlusion.collect::<Vec<_>>(), [[false; 5], [true; 5]].concat());
}

#[test]
fn videos_are_even_sized_and_tagged_and_keep_their_colours() {
    let folder = Folder::new();
    let flags = "--view normal --displace none --eye 0,0,2.5 --resolution 95x63";
    let still = folder.render(flags);
    let path = std::env::var("PATH").unwrap();
    for (name, codec, path) in
        [("a.mp4", "h264", &*path), ("a.webm", "vp9", &path), ("built-in.mp4", "h264", "")]
    {
        succeed(
            folder
                .command(&format!("record {flags} --spin 0 --seconds 1 --fps 3 -o {name}"))
                .env("PATH", path),
        );
        let description = folder.describe(name);
        for tag in [&format!("Video: {codec} "), "yuv420p(tv, bt709/bt709/iec61966-2-1"] {
            assert!(description.contains(tag), "{description}");
        }
        let frames = folder.frames(name);
        assert_eq!((frames.len(), frames[0].dimensions()), (3, (96, 64)));
        let error = difference(&image::imageops::crop_imm(&frames[0], 0, 0, 95, 63).to_image(), &still);
        assert!(error < 2.0, "{name} is {error} levels off");
    }
    let mp4 = std::fs::read(folder.path("a.mp4")).unwrap();
    let place = |name: &[u8]| mp4.windows(4).position(|bytes| bytes == name).unwrap();
    assert!(place(b"moov") < place(b"mdat"), "it cannot play before it has loaded");
}

#[cfg(unix)]
#[test]
fn an_ffmpeg_without_h264_still_gives_an_mp4() {
    let folder = Folder::new();
    let programs = Folder::new();
    let script = "#!/bin/sh\ncase \"$*\" in *264*) exit 8;; esac\nPATH=${PATH#*:} exec ffmpeg \"$@\"\n";
    succeed(
        Command::new("sh")
            .args(["-c", "printf %s \"$0\" > ffmpeg && chmod +x ffmpeg", script])
            .current_dir(&programs.0),
    );
    let path = format!("{}:{}", programs.path("").display(), std::env::var("PATH").unwrap());
    let said =
        succeed(folder.command("record --spin 0 --seconds 1 --fps 3 -o a.mp4").env("PATH", path)).stderr;
    assert!(said.is_empty() && folder.describe("a.mp4").contains("Video: h264"));
    let frames = folder.frames("a.mp4");
    assert!(frames.len() == 3 && difference(&frames[2], &folder.render("")) < 6.0);
}

/// The peak signal-to-noise ratio of the luma of a video's worst frame, in decibels. `frames` is a folder of PNGs.
fn least_psnr(folder: &Folder, video: &str, frames: &str) -> f64 {
    let luma = |pixel: &image::Rgb<u8>| {
        [0.2126, 0.7152, 0.0722].iter().zip(pixel.0).map(|(share, part)| share * f64::from(part)).sum::<f64>()
    };
    let decoded = folder.frames(video);
    assert_eq!(decoded.len(), folder.names(frames).len());
    let psnr = |(frame, name): (&RgbImage, String)| {
        let exact = folder.picture(&format!("{frames}/{name}"));
        let squares = frame.pixels().zip(exact.pixels()).map(|(a, b)| (luma(a) - luma(b)).powi(2));
        10.0 * (255f64.powi(2) * exact.pixels().len() as f64 / squares.sum::<f64>()).log10()
    };
    decoded.iter().zip(folder.names(frames)).map(psnr).fold(f64::MAX, f64::min)
}

#[test]
fn the_built_in_encoder_keeps_every_frame_within_40_decibels() {
    let folder = Folder::new();
    // It is long enough for several runs, each of which has an encoder of its own.
    let record = "record --compare ao=off,ssao --level 24 --resolution 320x180 --frames 100..145";
    folder.run(&format!("{record} -o frames/{{frame}}.png"));
    let [default, low] = ["", "--quality 20"].map(|quality| {
        succeed(folder.command(&format!("{record} {quality} -o a.mp4")).env("PATH", ""));
        (least_psnr(&folder, "a.mp4", "frames"), folder.path("a.mp4").metadata().unwrap().len())
    });
    assert!(default.0 > 40.0 && low.0 < default.0 && 2 * low.1 < default.1, "{default:?} and {low:?}");
}

#[test]
fn the_default_background_shows_no_rings() {
    let folder = Folder::new();
    for path in [std::env::var("PATH").unwrap(), String::new()] {
        let record = "record --eye 0,0,5 --target 0,0,9 --resolution 1280x720 --frames 0..3 -o a.mp4";
        succeed(folder.command(record).env("PATH", &path));
        let frame = folder.frames("a.mp4").pop().unwrap();
        let blocks: Vec<_> =
            (0..80 * 45).map(|index| part(&frame, [index % 80 * 16, index / 80 * 16], [16, 16])).collect();
        // A ring of brightness is an area of one flat value, and a ring of colour is a step in the tint.
        let flat = blocks.iter().filter(|block| block.pixels().all(|pixel| *pixel == block[(0, 0)])).count();
        let tint = |block: &RgbImage| {
            block.pixels().map(|pixel| f64::from(pixel[2]) - f64::from(pixel[0])).sum::<f64>() / 256.0
        };
        let [least, most] = [f64::min, f64::max].map(|pick| blocks.iter().map(tint).reduce(pick).unwrap());
        assert!(flat < 20 && most - least < 1.5, "{flat} flat blocks, and tints from {least} to {most}");
    }
}

#[test]
fn a_path_may_have_spaces_and_any_letters() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("Höhe 地図")).unwrap();
    folder.render("").save(folder.path("Höhe 地図/é é.png")).unwrap();
    succeed(folder.command("record --seconds 1 --fps 2 --height").args([
        "Höhe 地図/é é.png",
        "-o",
        "Höhe 地図/ü 山.mp4",
    ]));
    assert_eq!(folder.frames("Höhe 地図/ü 山.mp4").len(), 2);
}

#[test]
fn a_gif_needs_no_ffmpeg_and_keeps_its_length() {
    let folder = Folder::new();
    succeed(folder.command("record --seconds 0.2 --fps 30 -o a.gif").env("PATH", ""));
    let frames = folder.frames("a.gif");
    assert!(frames.len() == 6 && folder.describe("a.gif").contains("Duration: 00:00:00.20"));
    assert!(difference(&frames[0], &folder.render("")) < 4.0);
}

#[test]
fn numbered_frames_start_unturned_and_make_one_turn() {
    let folder = Folder::new();
    succeed(folder.command("record --seconds 2 --fps 2 -o new/{frame}.png").env("PATH", ""));
    assert_eq!(folder.names("."), ["new"]);
    assert_eq!(folder.names("new"), ["00000.png", "00001.png", "00002.png", "00003.png"]);
    assert!(folder.picture("new/00000.png") == folder.render(""));
    folder.run("record --seconds 2 --fps 1 --spin 270 -o new/spun-{frame}.png");
    assert!(folder.picture("new/00003.png") == folder.picture("new/spun-00001.png"));
    assert!(folder.picture("new/00003.png") != folder.picture("new/00000.png"));
}

#[cfg(unix)]
#[test]
fn ffmpeg_takes_a_file_name_literally() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("pipe:%d")).unwrap();
    for name in ["-x.mp4", "a:b.mp4", "%d.mp4", "pipe:%d/$(a);'.mp4"] {
        folder.run(&format!("record --seconds 1 --fps 2 -o {name}"));
        assert_eq!(folder.frames(name).len(), 2, "{name}");
    }
    assert_eq!(folder.names("."), ["%d.mp4", "-x.mp4", "a:b.mp4", "pipe:%d"]);
}

#[cfg(unix)]
#[test]
fn a_signal_to_the_process_group_leaves_the_folder_as_it_was() {
    use std::os::unix::process::CommandExt;
    for (signal, name) in [("INT", "old.mp4"), ("TERM", "a.gif"), ("INT", "new/{frame}.png")] {
        let folder = Folder::new();
        std::fs::write(folder.path("old.mp4"), "old").unwrap();
        let mut command = folder.command(&format!("record --seconds 3600 -o {name}"));
        let mut child = command.process_group(0).stderr(std::process::Stdio::piped()).spawn().unwrap();
        let has_content = |name: &String| match folder.path(name).read_dir() {
            Ok(mut entries) => entries.next().is_some(),
            Err(_) => name != "old.mp4" && folder.path(name).metadata().is_ok_and(|file| file.len() > 0),
        };
        while !folder.names(".").iter().any(has_content) && child.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        succeed(Command::new("kill").args(["-s", signal, "--", &format!("-{}", child.id())]));
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(1), &b"error: interrupted\n"[..]));
        assert_eq!(folder.names("."), ["old.mp4"]);
        assert_eq!(std::fs::read(folder.path("old.mp4")).unwrap(), b"old");
    }
}

#[test]
fn a_part_of_a_video_has_the_same_frames_and_numbers() {
    let folder = Folder::new();
    let video = "record --camera dolly --drift 0.3 --seconds 1 --fps 6";
    folder.run(&format!("{video} -o whole/{{frame}}.png"));
    folder.run(&format!("{video} --frames 3..5 -o part/{{frame}}.png"));
    assert_eq!(folder.names("part"), ["00003.png", "00004.png"]);
    assert!(folder.picture("part/00004.png") == folder.picture("whole/00004.png"));
    assert!(folder.picture("part/00003.png") != folder.picture("whole/00004.png"));
    let past_the_end =
        folder.command(&format!("{video} --frames 3..7 -o part/{{frame}}.png")).output().unwrap();
    assert_eq!(past_the_end.status.code(), Some(2));
}

#[test]
fn frames_keep_their_order_at_any_length_on_one_thread() {
    let folder = Folder::new();
    let flags = "--camera dolly --seconds 5 --samples 1";
    let stills: Vec<_> = (0..5).map(|time| folder.render(&format!("{flags} --time {time}"))).collect();
    assert!(stills.windows(2).all(|pair| pair[0] != pair[1]));
    // These lengths are below, at and above the number of frames in flight. The last one reuses a readback buffer.
    for length in [1, 2, 3, 5] {
        let line = format!("record {flags} --fps 1 --frames 0..{length} -o {length}/{{frame}}.png");
        succeed(folder.command(&line).env("RAYON_NUM_THREADS", "1"));
        let names = folder.names(&length.to_string());
        let frames: Vec<_> = names.iter().map(|name| folder.picture(&format!("{length}/{name}"))).collect();
        assert!(frames == stills[..length], "{length} frames");
    }
}

#[test]
fn a_frame_never_has_the_shadow_of_the_one_before() {
    // Only the time changes between these frames, and no setting does.
    for motion in ["--drift 0.5 --spin 0", "--spin 30"] {
        let folder = Folder::new();
        let flags = format!("--material phong --light -2,0.7,0.5 --amount 0.5 --ao off {motion}");
        folder.run(&format!("record {flags} --seconds 2 --fps 1 -o {{frame}}.png"));
        let [first, second] = ["00000.png", "00001.png"].map(|name| folder.picture(name));
        assert!(first != second && second == folder.render(&format!("{flags} --time 1")), "{motion}");
    }
}

#[cfg(unix)]
#[test]
fn a_video_that_does_not_fit_the_disk_leaves_the_old_one() {
    // Beyond a limit on file size, a write fails as on a full disk if SIGXFSZ is ignored. Otherwise the signal kills
    // the writer.
    for trap in ["trap '' XFSZ;", ""] {
        for name in ["old.mp4", "old.webm", "old.gif", "old{frame}.png"] {
            let folder = Folder::new();
            let old = name.replace("{frame}", "00000");
            std::fs::write(folder.path(&old), "old").unwrap();
            let record = folder.command(&format!("record --seconds 0.5 -o {name}"));
            let mut limited = Command::new("sh");
            limited.args(["-c", &format!("{trap} ulimit -f 2; exec \"$@\""), "sh"]);
            limited
                .arg(record.get_program())
                .args(record.get_args())
                .env("MESA_SHADER_CACHE_DISABLE", "true");
            let output = limited.current_dir(&folder.0).output().unwrap();
            let message = String::from_utf8_lossy(&output.stderr);
            assert_eq!(output.status.code(), Some(1), "{trap} {name}: {message}");
            assert!(message.starts_with(&format!("error: cannot write {name}")), "{message}");
            assert_eq!(std::fs::read(folder.path(&old)).unwrap(), b"old");
            assert_eq!(folder.names("."), [old]);
        }
    }
}
