//! A mask that fades one layer out toward the faces that it keeps: the twin of `glsl/source/kept.glsl`.
//!
//! The faces that every layer keeps need no mask, since the whole displacement fades toward them.

use super::{Extents, LocalEstimator, LocalRelief, ReliefSource, Sample};
use crate::asset::Shared;
use crate::surface::margins::{self, Fade};
use crate::surface::{Base, BaseSurface, SurfacePoint};

#[derive(Clone, PartialEq)]
pub(crate) struct KeptMask {
    pub base: Shared<Base>,
    /// Which of the mesh's `to_kept_by_layer` it reads.
    pub list: usize,
    pub fade: Fade,
}

impl KeptMask {
    /// The mask of the layer with this number, unless it keeps no more than all layers do. `reach` is how far that
    /// layer usually moves a point.
    pub fn of_layer(base: &Shared<Base>, layer: usize, reach: f64) -> Option<Self> {
        let mesh = base.mesh();
        let list = mesh.margins.as_ref()?.to_kept_by_layer.iter().position(|(owner, _)| *owner == layer)?;
        Some(Self {
            base: base.clone(),
            list,
            fade: Fade { band: margins::band(mesh, reach), border_height: 0.0 },
        })
    }

    #[inline]
    fn distance(&self, point: &SurfacePoint) -> f64 {
        let mesh = self.base.mesh();
        let (_, distances) =
            &mesh.margins.as_ref().expect("it was made for them").to_kept_by_layer[self.list];
        let corners = mesh.triangles[point.triangle].corners;
        point.weights.dot(corners.map(|vertex| f64::from(distances[vertex as usize])).into())
    }
}

impl ReliefSource for KeptMask {
    fn name(&self) -> &'static str {
        "kept"
    }

    fn sample(&self, point: &SurfacePoint, _: f64) -> Sample {
        Sample::of_height(self.fade.weight(self.distance(point)))
    }

    fn extents(&self) -> Extents {
        Extents::of_heights([0.0, 1.0], [0.0, 1.0], [0.0, 1.0])
    }

    fn estimator(&self, scale: f64) -> LocalEstimator<'_> {
        Box::new(move |around| {
            let [from, to] = around.ends.map(|end| self.distance(end));
            let mut relief = LocalRelief::level(f64::from(from.min(to) >= 0.0));
            self.fade.widen(&mut relief, [from, to], around.length, scale);
            if from.max(to) < -around.length { LocalRelief::level(0.0) } else { relief }
        })
    }
}
