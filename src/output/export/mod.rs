//! The displaced surface as a mesh file. It is tessellated on the CPU, a batch of patches at a time.

use std::io::{Seek, Write};
use std::path::Path;

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::atomic::AtomicFile;
use super::interrupt;
use crate::scene::camera::Viewpoint;
use crate::scene::patches::{Patch, Patches, Pattern};
use crate::scene::surface::Surface;
use crate::settings::{Technique, Up};
use crate::{Error, Result, Scene, Settings};

pub(crate) fn check_name(path: &Path) -> Result<()> {
    match super::extension(path).as_str() {
        "stl" => Ok(()),
        _ => Err(Error::setting(
            "output",
            format!("'{}' is not the name of a mesh; end it in .stl", path.display()),
        )),
    }
}

/// Returns the number of triangles written.
pub(crate) fn export(scene: &Scene, settings: &Settings, path: &Path) -> Result<u32> {
    let settings = &Settings { technique: Technique::Tessellation, ..settings.clone() };
    let surface = &Surface::new(scene, settings, settings.time);
    let viewpoint = Viewpoint::new(surface, settings, settings.time, settings.resolution);
    let patches = Patches::choose(surface, &Settings { cull: false, ..settings.clone() }, &viewpoint)?;
    let records = |patch: &Patch| {
        let pattern = Pattern::new(patch.levels.map(|level| level.ceil() as u32));
        let point = |&place: &DVec3| {
            let site = patch.site(surface, place);
            let point = (surface.point(&site, patches.detail.footprint(&site)) * surface.scale).as_vec3();
            if settings.up == Up::Z { Vec3::new(point.x, -point.z, point.y) } else { point }
        };
        let points: Vec<Vec3> = pattern.places.iter().map(point).collect();
        let mut bytes = Vec::new();
        for [a, b, c] in pattern.triangles.iter().map(|corners| corners.map(|index| points[index as usize])) {
            bytes.extend_from_slice(bytemuck::bytes_of(&[(b - a).cross(c - a).normalize_or_zero(), a, b, c]));
            bytes.extend([0, 0]);
        }
        bytes
    };
    let mut triangles = 0u32;
    AtomicFile::write(path, |file| {
        file.write_all(&[0; 84])?;
        for batch in patches.list.chunks(256) {
            interrupt::check()?;
            for bytes in batch.par_iter().map(records).collect::<Vec<_>>() {
                triangles += (bytes.len() / 50) as u32;
                file.write_all(&bytes)?;
            }
        }
        file.rewind()?;
        write!(file, "{:80}", "Relievo")?;
        Ok(file.write_all(&triangles.to_le_bytes())?)
    })?;
    Ok(triangles)
}
