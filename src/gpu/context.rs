//! The OpenGL context, shared by every object made in it.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use glow::HasContext;
use glutin::config::Config;
use glutin::context::{ContextApi, ContextAttributesBuilder, GlProfile, NotCurrentContext};
use glutin::context::{PossiblyCurrentContext, Version};
use glutin::display::GetGlDisplay;
use glutin::prelude::*;
use raw_window_handle::RawWindowHandle;

use super::Device;
use super::window::Presenter;
use crate::{Error, Result};

thread_local! {
    /// Which context is current here, so that several renderers can share a thread.
    static CURRENT: Cell<*const Context> = const { Cell::new(std::ptr::null()) };
}

/// A handle to an OpenGL context of version 4.1 or later.
#[derive(Clone)]
pub(crate) struct Gpu(Rc<Context>);

struct Context {
    gl: Arc<glow::Context>,
    device: Device,
    vertex_array: glow::VertexArray,
    live_objects: Cell<usize>,
    context: PossiblyCurrentContext,
    presenter: Option<Presenter>,
}

pub(super) fn no_driver(cause: impl std::fmt::Display) -> Error {
    Error::Graphics(format!(
        "no OpenGL 4.1 driver was found ({cause}). Install your GPU's driver, or Mesa's software \
         driver (on Debian: apt install libegl1 libgl1 libgl1-mesa-dri)"
    ))
}

/// Asks for 4.3 core, which has compute shaders, and then for 4.1. NVIDIA's driver gives no more than it is asked for.
pub(super) fn create_context(config: &Config, window: Option<RawWindowHandle>) -> Result<NotCurrentContext> {
    let create = |minor| {
        let attributes = ContextAttributesBuilder::new()
            .with_context_api(ContextApi::OpenGl(Some(Version::new(4, minor))))
            .with_profile(GlProfile::Core)
            .build(window);
        unsafe { config.display().create_context(config, &attributes) }
    };
    create(3).or_else(|_| create(1)).map_err(no_driver)
}

impl Gpu {
    /// Takes a context that has just been made current.
    pub(super) fn from_current(
        context: PossiblyCurrentContext,
        presenter: Option<Presenter>,
    ) -> Result<Self> {
        CURRENT.set(std::ptr::null());
        let display = context.display();
        let gl = unsafe { glow::Context::from_loader_function_cstr(|name| display.get_proc_address(name)) };
        let device = Device::query(&gl);
        if device.version_number < (4, 1) {
            return Err(no_driver(format!("{} has {}", device.renderer, device.version)));
        }
        let vertex_array = unsafe { gl.create_vertex_array() }.map_err(Error::Graphics)?;
        let (gl, live_objects) = (Arc::new(gl), Cell::new(0));
        Ok(Self(Rc::new(Context { gl, device, vertex_array, live_objects, context, presenter })))
    }

    /// The function table, with this context made current.
    pub(super) fn gl(&self) -> &Arc<glow::Context> {
        if CURRENT.replace(Rc::as_ptr(&self.0)) != Rc::as_ptr(&self.0) {
            let made_current = match &self.0.presenter {
                Some(presenter) => self.0.context.make_current(&presenter.surface),
                None => super::headless::make_current(&self.0.context),
            };
            made_current.expect("the OpenGL context was lost");
        }
        &self.0.gl
    }

    pub fn device(&self) -> &Device {
        &self.0.device
    }

    pub(super) fn vertex_array(&self) -> glow::VertexArray {
        self.0.vertex_array
    }

    pub(super) fn presenter(&self) -> Option<(&Presenter, &PossiblyCurrentContext)> {
        self.gl();
        self.0.presenter.as_ref().map(|presenter| (presenter, &self.0.context))
    }

    /// Makes a GL object that `delete` frees when its owner drops.
    pub(super) fn own<T: Copy>(
        &self,
        create: impl FnOnce(&glow::Context) -> Result<T, String>,
        delete: unsafe fn(&glow::Context, T),
    ) -> Result<Owned<T>> {
        let name = create(self.gl()).map_err(Error::Graphics)?;
        self.0.live_objects.update(|count| count + 1);
        Ok(Owned { gpu: self.clone(), name, delete })
    }

    /// How many GL objects exist, for finding leaks.
    #[cfg(test)]
    pub fn live_objects(&self) -> usize {
        self.0.live_objects.get()
    }

    /// Starts the work so far, without waiting for it.
    pub fn flush(&self) {
        unsafe { self.gl().flush() }
    }

    /// Waits until all work so far is done.
    pub fn finish(&self) {
        unsafe { self.gl().finish() }
    }

    /// Reports any error that the driver has recorded since the last check.
    pub fn check(&self) -> Result<()> {
        match unsafe { self.gl().get_error() } {
            glow::NO_ERROR => Ok(()),
            glow::OUT_OF_MEMORY => {
                Err(Error::Limit("the GPU is out of memory; use a lower resolution or smaller maps".into()))
            }
            code => Err(Error::Graphics(format!("OpenGL error {code:#06x} on {}", self.device().renderer))),
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // A later context may be given this address.
        CURRENT.set(std::ptr::null());
        if self.context.is_current() {
            // The driver frees a context only once it is not current; a failure merely delays that.
            let _ = self.context.make_not_current_in_place();
        }
    }
}

/// A GL object's name, and the context that it must not outlive.
pub(super) struct Owned<T: Copy> {
    pub gpu: Gpu,
    pub name: T,
    delete: unsafe fn(&glow::Context, T),
}

impl<T: Copy> Drop for Owned<T> {
    fn drop(&mut self) {
        unsafe { (self.delete)(self.gpu.gl(), self.name) };
        self.gpu.0.live_objects.update(|count| count - 1);
    }
}
