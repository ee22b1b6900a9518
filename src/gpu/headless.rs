//! A context that needs no display: an EGL device where there are any, otherwise a hidden window.

pub(super) use platform::make_current;

use super::Gpu;
use crate::Result;

impl Gpu {
    pub fn headless() -> Result<Self> {
        if cfg!(any(windows, target_os = "macos")) {
            Self::with_hidden_window()
        } else {
            platform::open_best_device()
        }
    }
}

#[cfg(not(any(windows, target_os = "macos")))]
mod platform {
    use glutin::api::egl::{device::Device, display::Display};
    use glutin::config::{Api, ConfigSurfaceTypes, ConfigTemplateBuilder};
    use glutin::context::PossiblyCurrentContext;
    use glutin::prelude::*;

    use super::super::context::{create_context, no_driver};
    use super::{Gpu, Result};

    /// The first device that works, hardware before software.
    pub fn open_best_device() -> Result<Gpu> {
        let mut devices: Vec<Device> = Device::query_devices().map_err(no_driver)?.collect();
        devices.sort_by_key(|device| device.extensions().contains("EGL_MESA_device_software"));
        let mut outcome = Err(no_driver("EGL lists no device"));
        for device in &devices {
            outcome = open(device);
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }

    fn open(device: &Device) -> Result<Gpu> {
        let display = unsafe { Display::with_device(device, None) }.map_err(no_driver)?;
        let template =
            ConfigTemplateBuilder::new().with_api(Api::OPENGL).with_surface_type(ConfigSurfaceTypes::empty());
        let mut configs = unsafe { display.find_configs(template.build()) }.map_err(no_driver)?;
        let config = configs.next().ok_or_else(|| no_driver("the device has no OpenGL configuration"))?;
        let context = create_context(&glutin::config::Config::Egl(config), None)?.treat_as_possibly_current();
        make_current(&context).map_err(no_driver)?;
        Gpu::from_current(context, None)
    }

    pub fn make_current(context: &PossiblyCurrentContext) -> glutin::error::Result<()> {
        match context {
            PossiblyCurrentContext::Egl(context) => context.make_current_surfaceless(),
            _ => unreachable!("only EGL contexts are made without a window"),
        }
    }
}

#[cfg(any(windows, target_os = "macos"))]
mod platform {
    pub fn open_best_device() -> crate::Result<super::Gpu> {
        unreachable!("this platform has no EGL devices")
    }

    pub fn make_current(_: &glutin::context::PossiblyCurrentContext) -> glutin::error::Result<()> {
        unreachable!("every context has a window on this platform")
    }
}
