//! A context that draws into a window.

use std::num::NonZeroU32;
use std::sync::Arc;

use glutin::config::{Config, ConfigTemplateBuilder};
use glutin::display::GetGlDisplay;
use glutin::prelude::*;
use glutin::surface::{Surface, SwapInterval, WindowSurface};
use glutin_winit::{DisplayBuilder, GlWindow};
use raw_window_handle::HasWindowHandle;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowAttributes};

use super::context::{create_context, no_driver};
use super::{Gpu, Rect, Target};
use crate::{Error, Result};

pub(super) struct Presenter {
    pub surface: Surface<WindowSurface>,
    /// Declared last, so that it outlives its surface.
    _window: Arc<Window>,
}

/// Frames arrive finished, so the window needs neither depth nor multisampling.
fn template() -> ConfigTemplateBuilder {
    ConfigTemplateBuilder::new().with_alpha_size(0).with_depth_size(0).with_stencil_size(0)
}

fn plainest(configs: Box<dyn Iterator<Item = Config> + '_>) -> Config {
    configs.min_by_key(GlConfig::num_samples).expect("glutin offers at least one configuration")
}

impl Gpu {
    /// Opens a window with vertical sync.
    pub fn with_window(
        events: &ActiveEventLoop,
        attributes: WindowAttributes,
    ) -> Result<(Self, Arc<Window>)> {
        let builder = DisplayBuilder::new().with_window_attributes(Some(attributes));
        Self::in_window(builder.build(events, template(), plainest).map_err(no_driver)?)
    }

    pub(super) fn with_hidden_window() -> Result<Self> {
        let events = EventLoop::new().map_err(no_driver)?;
        let hidden = Window::default_attributes().with_visible(false);
        let builder = DisplayBuilder::new().with_window_attributes(Some(hidden));
        Ok(Self::in_window(builder.build(&events, template(), plainest).map_err(no_driver)?)?.0)
    }

    fn in_window((window, config): (Option<Window>, Config)) -> Result<(Self, Arc<Window>)> {
        let window = Arc::new(window.ok_or_else(|| no_driver("no window was made"))?);
        let context = create_context(&config, Some(window.window_handle().map_err(no_driver)?.as_raw()))?;
        let attributes = window.build_surface_attributes(Default::default()).map_err(no_driver)?;
        let surface =
            unsafe { config.display().create_window_surface(&config, &attributes) }.map_err(no_driver)?;
        let context = context.make_current(&surface).map_err(no_driver)?;
        if let Err(error) = surface.set_swap_interval(&context, SwapInterval::Wait(NonZeroU32::MIN)) {
            log::debug!("no vertical sync: {error}");
        }
        Ok((Self::from_current(context, Some(Presenter { surface, _window: window.clone() }))?, window))
    }

    /// Tells the driver the window's new size in pixels.
    pub fn resize_window(&self, [width, height]: [NonZeroU32; 2]) {
        if let Some((presenter, context)) = self.presenter() {
            presenter.surface.resize(context, width, height);
        }
    }

    /// Shows a picture of the window's size.
    pub fn present(&self, picture: &Target) -> Result<()> {
        let Some((presenter, context)) = self.presenter() else { return Ok(()) };
        picture.blit(Rect::whole(picture.size()), None, Rect::whole(picture.size()));
        let swapped = presenter.surface.swap_buffers(context);
        swapped.map_err(|error| Error::Graphics(format!("the window cannot be drawn: {error}")))
    }
}
