//! The stage that makes the base surface: an analytic shape, or polygons that are prepared for their maps.

use std::sync::Arc;

use crate::asset::Shared;
use crate::mesh::{Cage, CageRules, Outline, Preparation, Shell};
use crate::monitor::Monitor;
use crate::settings::Shape;
use crate::surface::base::{Base, Bicubic, Plane, Polygons, Sphere, Torus};
use crate::{Error, Result};

#[derive(Debug, PartialEq)]
pub(super) enum BaseKey {
    Polygons(Prepared),
    /// `aspect` is the width over the depth. The plane is cut to the `outline` of a map's data, if there is one.
    Plane {
        aspect: f64,
        outline: Option<Shared<Outline>>,
    },
    /// A sphere or the torus.
    Analytic(Shape),
}

/// Everything that a base of polygons is made from.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Prepared {
    pub shell: Shared<Shell>,
    pub smoothing: Option<Smoothing>,
    pub preparation: Preparation,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Smoothing {
    /// If there is no cage, the shell's triangles serve as one.
    CatmullClark(Option<Shared<Cage>>, CageRules),
    Pn,
}

impl BaseKey {
    pub fn polygons(&self) -> Option<&Prepared> {
        match self {
            Self::Polygons(prepared) => Some(prepared),
            _ => None,
        }
    }

    /// Whether making the base can take too long to do between two frames. The built-in shapes are small, unless they
    /// are smoothed or cut.
    pub fn is_slow(&self, has_model: bool) -> bool {
        match self {
            Self::Polygons(prepared) => has_model || prepared.smoothing.is_some(),
            Self::Plane { outline, .. } => outline.is_some(),
            Self::Analytic(_) => false,
        }
    }

    pub fn make(&self, monitor: &Monitor) -> Result<Base> {
        Ok(match self {
            Self::Polygons(prepared) => prepared.make(monitor)?,
            Self::Plane { aspect, outline } => {
                Plane::cut(*aspect as f32, outline.as_deref().map(Arc::as_ref)).into()
            }
            Self::Analytic(Shape::Icosahedron) => Sphere::icosahedron().into(),
            Self::Analytic(Shape::QuadSphere) => Sphere::quad_sphere().into(),
            Self::Analytic(Shape::Torus) => Torus::new().into(),
            Self::Analytic(Shape::Plane | Shape::Cube | Shape::Cylinder) => {
                unreachable!("these shapes have keys of the other kinds")
            }
        })
    }
}

impl Prepared {
    pub fn make(&self, monitor: &Monitor) -> Result<Base> {
        let Self { shell, smoothing, preparation } = self;
        let smooth = match smoothing {
            None => return Ok(Polygons(shell.prepare(preparation)).into()),
            Some(Smoothing::CatmullClark(Some(cage), rules)) => cage.limit(shell, *rules, monitor),
            Some(Smoothing::CatmullClark(None, rules)) => {
                Cage::of_triangles(shell).limit(shell, *rules, monitor)
            }
            Some(Smoothing::Pn) => shell.rounded(),
        };
        let smooth = smooth.map_err(|reason| Error::Limit(reason.to_string()))?;
        Ok(Bicubic(smooth.prepare(preparation)).into())
    }
}
