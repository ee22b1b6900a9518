use glam::Vec3;

use super::{BOX, FACES, TETRAHEDRON, assert_refused, open};
use crate::testing::Solid;

pub(super) fn binary() -> Vec<u8> {
    Solid(FACES.map(|face| face.map(|index| Vec3::from(TETRAHEDRON[index as usize]).into())).into()).stl()
}

/// Its normals are wrong.
pub(super) fn text() -> String {
    let vertex = |index: u32| {
        format!("vertex {}\n", TETRAHEDRON[index as usize].map(|part| format!("{part:e}")).join(" "))
    };
    let facet = |face: [u32; 3]| {
        format!("facet normal 0 0 1\nouter loop\n{}endloop\nendfacet\n", face.map(vertex).concat())
    };
    format!("solid a vertex\n{}endsolid a vertex\n", FACES.map(facet).concat())
}

#[test]
fn every_form_gives_the_clean_result() {
    let (text, binary) = (text(), binary());
    let forms = [
        binary.clone(),
        [b"solid facet ", &binary[12..]].concat(),
        [&binary[..80], &[0; 4], &binary[84..]].concat(),
        text.clone().into(),
        text.to_uppercase().replace(' ', "\t").replace('\n', "\r\n").into(),
        text.replace('\n', " ").into(),
        format!("\u{feff}solid\nendsolid\n{}", text.replacen("endfacet", "endfacet\nendsolid\nsolid b", 1))
            .into(),
    ];
    for form in forms {
        let model = open("a.STL", form).unwrap();
        model.assert_is_solid(1.0, BOX);
        assert_eq!((model.facts.triangles, model.warnings.as_str()), (4, ""));
    }
}

#[test]
fn what_is_missing_or_unused_is_named() {
    let (text, binary) = (text(), binary());
    assert_refused("a.stl", "", "empty");
    assert_refused("a.stl", "solid a\nendsolid a\n", "no faces");
    assert_refused("a.stl", &binary[..200], "claims 4 triangles and holds 2");
    assert_refused("a.stl", [&binary[..80], &[255; 4], &binary[84..]].concat(), "claims 4294967295");
    assert_refused("a.stl", &text[..text.rfind("endloop").unwrap()], "ends inside a facet");
    assert_refused("a.stl", text.replace("3e0", "three"), "needs three numbers");
    assert!(open("a.stl", text.replace("endsolid a vertex", "")).unwrap().warnings.contains("cut short"));
    assert!(open("a.stl", [&binary[..], b"extra"].concat()).unwrap().warnings.contains("5 bytes"));
}
