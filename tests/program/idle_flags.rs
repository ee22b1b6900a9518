//! A flag that was typed and has no effect gets a warning.

use super::*;

#[test]
fn a_typed_flag_without_an_effect_says_what_it_needs() {
    let folder = Folder::new();
    for (line, flag, need) in [
        ("render -o a.png --material ambient", "--light -1,1,1", "--material phong or pbr"),
        ("render -o a.png --displace texture", "--seed 3", "--displace noise"),
        ("render -o a.png --shape plane", "--atmosphere 0.1", "a sphere"),
        ("render -o a.png --view normal", "--ao-strength 1", "--view lit"),
        ("render -o a.png", "--steps 8", "--technique occlusion"),
        ("render -o a.png", "--max-error 0.1", "`export`"),
        ("render -o a.png --amount 0", "--color ff0000", "an --amount other than 0"),
        ("export -o a.stl", "--ao gtao", "`render`"),
    ] {
        let said = folder.warnings(&format!("{line} --level 2 {flag}"));
        let name = flag.split(' ').next().unwrap();
        assert!(said.contains(&format!("{name} has no effect; it needs {need}")), "{flag}: {said}");
        assert_eq!(said.matches(&format!("{name} ")).count(), 1, "{said}");
    }
}

#[test]
fn saved_scenes_and_flags_that_one_compared_value_uses_stay_quiet() {
    let folder = Folder::new();
    folder.run("inspect --level 2 --steps 8 --save-scene a.toml");
    for line in ["a.toml", "--level 2 --steps 8 --compare technique=smooth,occlusion"] {
        assert!(!folder.warnings(&format!("render {line} -o a.png")).contains("no effect"), "{line}");
    }
}
