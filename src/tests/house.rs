//! The order of the folders, as `docs/architecture.md` gives it.

use std::path::{Path, PathBuf};

/// Each uses only those before it.
const ORDER: [&str; 30] = [
    "advice",
    "error",
    "monitor",
    "math",
    "formula",
    "settings",
    "disk",
    "trust",
    "asset",
    "mesh",
    "surface",
    "camera",
    "lod",
    "trace",
    "simplify",
    "lighting",
    "formats",
    "detect",
    "builtin",
    "scene",
    "resolve",
    "gpu",
    "reference",
    "render",
    "export",
    "bake",
    "output",
    "signals",
    "viewer",
    "cli",
];

/// What `lib.rs` exports, by its home.
const EXPORTED: [(&str, &str); 9] = [
    ("Error", "error"),
    ("Result", "error"),
    ("Warning", "monitor"),
    ("Settings", "settings"),
    ("Scene", "scene"),
    ("MeshSummary", "export"),
    ("Mesh", "output"),
    ("Picture", "output"),
    ("Renderer", "output"),
];

fn files_in(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| files_in(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.with_extension("rs")],
    }
}

fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(name)
}

/// Each file of a folder, without its comments and tests.
fn code_of(folder: &str) -> impl Iterator<Item = (PathBuf, String)> {
    let is_tests = |path: &PathBuf| {
        path.strip_prefix(source("")).unwrap().with_extension("").iter().any(|part| part == "tests")
    };
    files_in(&source(folder)).into_iter().filter(move |path| !is_tests(path)).map(|path| {
        let text = std::fs::read_to_string(&path).unwrap();
        let lines = text.lines().take_while(|line| *line != "mod tests {");
        (path, lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n"))
    })
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

/// The folders that some code names through `crate::`.
fn folders_used_by(code: &str) -> impl Iterator<Item = &str> {
    let names = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => words(list.split('}').next().unwrap()).collect(),
        None => Vec::from_iter(words(rest).next()),
    });
    names.map(|name| EXPORTED.iter().find(|(exported, _)| *exported == name).map_or(name, |(_, home)| home))
}

#[test]
fn file_readers_and_guesses_never_see_settings() {
    // The order of the folders already keeps `Scene` out of them. The word itself is also a type of the FBX crate.
    for (path, code) in ["formats", "detect", "builtin"].into_iter().flat_map(code_of) {
        assert!(words(&code).all(|word| word != "Settings"), "{}", path.display());
    }
}

#[test]
fn each_folder_uses_only_those_before_it() {
    let entries = source("").read_dir().unwrap().map(|entry| entry.unwrap().path());
    for name in entries.map(|path| path.file_stem().unwrap().to_string_lossy().into_owned()) {
        let is_known = ORDER.iter().chain(&["lib", "main", "testing", "tests"]).any(|known| *known == name);
        assert!(is_known, "{name} has no place in the order");
    }
    for (place, folder) in ORDER.iter().enumerate() {
        for (path, code) in code_of(folder) {
            let later = folders_used_by(&code).find(|used| !ORDER[..=place].contains(used));
            assert_eq!(later, None, "{} uses what comes after it", path.display());
        }
    }
}

#[test]
fn what_draws_traces_and_exports_sees_descriptions_and_never_settings() {
    let folders = [
        "asset",
        "mesh",
        "surface",
        "camera",
        "lod",
        "trace",
        "simplify",
        "lighting",
        "gpu",
        "reference",
        "render",
        "export",
        "bake",
    ];
    for (path, code) in folders.into_iter().flat_map(code_of) {
        let found = words(&code).find(|word| ["Settings", "Scene"].contains(word));
        assert_eq!(found, None, "{}", path.display());
    }
}

/// The variants of an enum in `surface/`.
fn kinds_of(name: &str, file: &str) -> Vec<String> {
    let code = std::fs::read_to_string(source(file)).unwrap();
    let (_, rest) = code.split_once(&format!("enum {name} {{")).unwrap();
    words(rest.split_once('}').unwrap().0).map(str::to_owned).collect()
}

#[test]
fn no_code_outside_surface_asks_which_base_or_projection_it_has() {
    let enums = [("Base", "surface/base/mod.rs"), ("Projection", "surface/projection/mod.rs")];
    let variants: Vec<String> = enums
        .into_iter()
        .flat_map(|(name, file)| kinds_of(name, file).into_iter().map(move |kind| format!("{name}::{kind}")))
        .collect();
    assert!(variants.contains(&"Base::Plane".into()) && variants.contains(&"Projection::Triplanar".into()));
    for folder in ORDER.into_iter().filter(|folder| *folder != "surface") {
        for (path, code) in code_of(folder) {
            let variant = variants.iter().find(|variant| code.contains(*variant));
            assert_eq!(variant, None, "{}", path.display());
            // The kinds' own types are exported only by these two modules, for the code that constructs one.
            let imports_kinds = code.contains("surface::base::") || code.contains("surface::projection::");
            assert!(
                !imports_kinds || ["builtin", "scene", "resolve"].contains(&folder),
                "{}",
                path.display()
            );
            let compares = |line: &&str| {
                let is_test = ["==", "!=", "matches!"].iter().any(|test| line.contains(test));
                is_test
                    && ["glsl_file", "_projection()", "mapping.projection ", "projector.name"]
                        .iter()
                        .any(|kind| line.contains(kind))
            };
            assert_eq!(code.lines().find(compares), None, "{}", path.display());
        }
    }
}
