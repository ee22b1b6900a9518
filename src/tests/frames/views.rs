//! Each cell of a comparison keeps its own state.

use super::Lab;
use crate::render::ViewState;
use crate::testing::settings;

#[test]
fn each_cell_draws_its_shadow_map_once_whatever_the_exposure_and_the_camera() {
    let mut lab = Lab::new();
    let mut maps_after = |line: &str| {
        lab.picture(&settings(&format!("material=pbr resolution=96x48 compare=amount=0.1,0.2,0.3 {line}")));
        lab.renderer.views.iter().map(ViewState::shadow_maps_drawn).collect::<Vec<_>>()
    };
    for line in ["", "", "exposure=2", "eye=1,2,5", "ao=off roughness=0.2 background=black"] {
        assert_eq!(maps_after(line), [1; 3], "{line}");
    }
    assert_eq!(maps_after("light=1,0,0"), [2; 3]);
    assert_eq!(maps_after("light=1,0,0 seed=4"), [3; 3]);
}
