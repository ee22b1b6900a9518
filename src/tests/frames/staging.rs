//! The floor, transparency, the material ball, and an eye on the surface.

use glam::{DVec3, Vec3};

use super::{Lab, differing};
use crate::asset::color::{bytes_from_linear, linear_from_bytes};
use crate::resolve;
use crate::settings::View;
use crate::testing::{Files, settings};

#[test]
fn a_transparent_picture_on_black_or_white_is_the_picture_drawn_there() {
    let mut lab = Lab::new();
    for line in ["", "floor=on light=-1,1,0.3 light-size=10", "amount=0.1 atmosphere=0.2"] {
        let mut draw = |background| {
            lab.picture(&settings(&format!(
                "{line} level=8 resolution=120x90 samples=8 background={background}"
            )))
        };
        let clear = draw("transparent");
        assert!(
            clear[0][3] == 0 && clear.iter().filter(|pixel| (1..255).contains(&pixel[3])).count() > 100,
            "{line}"
        );
        for (background, level) in [("black", 0.0), ("white", 1.0)] {
            let laid_over = |&[red, green, blue, alpha]: &[u8; 4]| {
                let color = Vec3::splat(level)
                    .lerp(linear_from_bytes([red, green, blue]).into(), f32::from(alpha) / 255.0);
                let [red, green, blue] = bytes_from_linear(color.into());
                [red, green, blue, 255]
            };
            let laid: Vec<_> = clear.iter().map(laid_over).collect();
            // An alpha of 8 bits now and then rounds a faint pixel a little further.
            assert!(differing(&laid, &draw(background), 2) <= 2, "{line} on {background}");
        }
    }
}

#[test]
fn the_floor_touches_the_object_and_takes_its_shadow_and_occlusion() {
    let mut lab = Lab::new();
    // From straight above, a pixel is 0.05 wide on the floor.
    let view = "displace=none floor=on background=transparent eye=0,99,0 target=0,0,0 fov=4.582 resolution=160x160 samples=1";
    let mut darkness = |line: &str| {
        let pixels = lab.raw(&settings(&format!("{view} {line}")), View::Lit);
        move |x: f64| f64::from(pixels[80 * 160 + (80.0 + x / 0.05) as usize].w)
    };
    // A light at 45° throws a unit ball's shadow from −0.41 to 2.41.
    let shadow = darkness("light=-1,1,0 ao=off");
    assert!(shadow(2.3) > 0.3 && shadow(2.5) == 0.0 && shadow(-1.3) == 0.0);
    // At a distance x from where it rests, the ball hides (1 + x²)^−1.5 of the sky.
    let occlusion = darkness("ao-strength=1.25");
    for x in [-1.6, 1.2, 2.0f64] {
        let expected = 0.94 * ((1.0 + x * x).powf(-1.5) - 0.03);
        assert!((occlusion(x) - expected).abs() < 0.025, "{x}: {} for {expected}", occlusion(x));
    }
}

#[test]
fn an_upright_card_stands_on_the_floor() {
    let (mut lab, files) = (Lab::new(), Files::new());
    let card = files.text("card.obj", "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n");
    let line = format!("mesh={card} floor=on background=transparent light=1,2,-1 ao=off resolution=96x96");
    let [drawn, traced] = ["", "technique=reference rays=16"].map(|way| {
        let pixels = lab.raw(&settings(&format!("{line} {way}")), View::Lit);
        pixels.iter().filter(|pixel| (0.35..0.99).contains(&pixel.w)).count() as f64
    });
    assert!(traced > 200.0 && (drawn / traced - 1.0).abs() < 0.3, "{drawn} pixels of shadow for {traced}");
}

#[test]
fn the_floor_is_the_same_under_any_strength_of_sky_and_clear_under_none() {
    let line = "displace=none material=pbr floor=on background=transparent resolution=64x64 samples=1";
    let [none, usual, huge] = [0.0, 1.0, 1e30].map(|strength| {
        let pixels =
            Lab::under(|toward| DVec3::splat(strength * (1.0 + toward.y))).raw(&settings(line), View::Lit);
        pixels.iter().map(|pixel| pixel.w.fract()).sum::<f32>()
    });
    assert!(none == 0.0 && usual > 10.0 && (huge / usual - 1.0).abs() < 0.01, "{none}, {usual}, {huge}");
}

#[test]
fn a_set_on_the_sphere_shows_one_pattern_that_keeps_its_shape() {
    let (mut lab, files) = (Lab::new(), Files::new());
    std::fs::create_dir(files.path("set")).unwrap();
    files.heights("set/dots_height.png", 8, |_, _| 0.5);
    files.colors("set/dots_color.png", 256, |u, v| {
        DVec3::splat(f64::from((u * 4.0).fract() < 0.5) * f64::from((v * 4.0).fract() < 0.5))
    });
    for eye in ["0,5,0.01", "3,3,3", "-2,-4,-2"] {
        let line = format!(
            "maps={} eye={eye} target=0,0,0 resolution=600x600 samples=1 background=black",
            files.path("set")
        );
        let (seen, colors) = (lab.seen(&settings(&line)), lab.raw(&settings(&line), View::Albedo));
        let toward_eye = DVec3::from(settings(&line).eye.unwrap());
        let facing: Vec<f32> = seen
            .iter()
            .filter(|seen| seen.position.angle_between(toward_eye) < 0.9)
            .map(|seen| colors[seen.pixel].x)
            .collect();
        let share = |range: std::ops::Range<f32>| {
            facing.iter().filter(|color| range.contains(color)).count() as f64 / facing.len() as f64
        };
        assert!(
            share(0.2..0.8) < 0.06 && (0.2..0.3).contains(&share(0.5..2.0)),
            "from {eye}: {} blended",
            share(0.2..0.8)
        );
    }
}

#[test]
fn the_default_amount_follows_a_sets_own_relief() {
    let mut lab = Lab::new();
    for relief in [0.0004, 0.004, 0.04] {
        let (files, waves) = (Files::new(), 16.0 * std::f64::consts::TAU);
        std::fs::create_dir(files.path("set")).unwrap();
        files.heights("set/metal_height.png", 512, |u, _| 0.5 + 0.5 * (waves * u).sin());
        let normal = |u: f64, _| {
            0.5 + 0.5 * DVec3::new(-0.5 * relief * waves * (waves * u).cos(), 0.0, 1.0).normalize()
        };
        files.colors("set/metal_normal.png", 512, normal);
        let settings = settings(&format!("maps={}", files.path("set")));
        lab.load(&settings);
        let amount = resolve::amount(&lab.scene, &settings);
        assert!((0.7..1.3).contains(&(amount / (2.0 * relief))), "{amount} for {relief}");
    }
}

#[test]
fn an_eye_on_the_surface_sees_it_whole() {
    let mut lab = Lab::new();
    for line in ["eye=0,0,1", "eye=0.6,0.8,0", "shape=plane eye=0.2,0,0.1 target=0.2,-1,0"] {
        let normals = lab.raw(&settings(&format!("displace=none resolution=80x60 {line}")), View::Normal);
        assert!(normals.iter().all(|normal| normal.w == 1.0 && normal.z > 0.9), "{line}");
    }
}
