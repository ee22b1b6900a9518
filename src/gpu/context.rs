//! The OpenGL context, and ownership of the objects made in it.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::{Arc, Once};

use glow::HasContext;

use super::Device;
use super::host::{Host, no_driver};
#[cfg(feature = "window")]
use super::window::Presenter;
use crate::{Error, Result};

thread_local! {
    /// The context that is current on this thread. Tracking it lets several renderers share a thread.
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
    /// `glGetGraphicsResetStatus`, which glow lacks.
    reset_status: Option<unsafe extern "system" fn() -> u32>,
    host: Box<dyn Host>,
}

impl Gpu {
    pub(super) fn new(host: impl Host + 'static) -> Result<Self> {
        CURRENT.set(std::ptr::null());
        host.make_current()?;
        let gl = unsafe { glow::Context::from_loader_function_cstr(|name| host.address(name)) };
        let device = Device::query(&gl);
        if device.version_number < (4, 1) {
            return Err(no_driver(format!("{} has {}", device.renderer, device.version)));
        }
        if device.compiles_in_background {
            // Only NVIDIA's driver needs this call. Its compiler threads serve the whole process, and must not be set
            // up twice.
            static THREADS: Once = Once::new();
            THREADS.call_once(|| unsafe { gl.max_shader_compiler_threads(u32::MAX) });
        }
        let reset_status = match gl.supported_extensions().contains("GL_ARB_robustness") {
            // The extension specifies this signature, and a null pointer becomes `None`.
            true => unsafe {
                std::mem::transmute::<*const std::ffi::c_void, Option<unsafe extern "system" fn() -> u32>>(
                    host.address(c"glGetGraphicsResetStatusARB"),
                )
            },
            false => None,
        };
        let vertex_array = unsafe { gl.create_vertex_array() }.map_err(Error::Graphics)?;
        Ok(Self(Rc::new(Context {
            gl: Arc::new(gl),
            device,
            vertex_array,
            live_objects: Cell::new(0),
            reset_status,
            host: Box::new(host),
        })))
    }

    /// Makes this context current, and returns its OpenGL functions.
    pub(super) fn gl(&self) -> &Arc<glow::Context> {
        if CURRENT.replace(Rc::as_ptr(&self.0)) != Rc::as_ptr(&self.0) {
            self.0.host.make_current().expect("the OpenGL context was lost");
        }
        &self.0.gl
    }

    pub fn device(&self) -> &Device {
        &self.0.device
    }

    pub(super) fn vertex_array(&self) -> glow::VertexArray {
        self.0.vertex_array
    }

    #[cfg(feature = "window")]
    pub(super) fn presenter(&self) -> Option<&Presenter> {
        self.gl();
        self.0.host.presenter()
    }

    /// Creates an OpenGL object that is freed with `delete` when the returned owner is dropped.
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

    /// Submits the commands issued so far, without waiting for them.
    pub fn flush(&self) {
        unsafe { self.gl().flush() }
    }

    /// Waits until all work so far is done.
    pub fn finish(&self) {
        unsafe { self.gl().finish() }
    }

    /// Returns any error that the driver has recorded since the last check. Some glow and egui functions read the error
    /// flag and discard it, so call this before them.
    pub fn check(&self) -> Result<()> {
        let code = unsafe { self.gl().get_error() };
        let was_reset = self.0.reset_status.is_some_and(|status| unsafe { status() } != glow::NO_ERROR);
        match if was_reset { glow::CONTEXT_LOST } else { code } {
            glow::NO_ERROR => Ok(()),
            glow::OUT_OF_MEMORY => {
                Err(Error::Limit("the GPU is out of memory; use a lower resolution or smaller maps".into()))
            }
            glow::CONTEXT_LOST => Err(Error::Graphics(
                "the system has reset the GPU; start again, with a lower resolution or --ao-quality".into(),
            )),
            code => Err(Error::Graphics(format!("OpenGL error {code:#06x} on {}", self.device().renderer))),
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // A later context may be allocated at this address, and must not be mistaken for the current one.
        CURRENT.set(std::ptr::null());
    }
}

/// Owns an OpenGL object, and keeps its context alive until the object is deleted.
pub(crate) struct Owned<T: Copy> {
    pub(super) gpu: Gpu,
    pub(super) name: T,
    delete: unsafe fn(&glow::Context, T),
}

impl<T: Copy> Drop for Owned<T> {
    fn drop(&mut self) {
        unsafe { (self.delete)(self.gpu.gl(), self.name) };
        self.gpu.0.live_objects.update(|count| count - 1);
    }
}
