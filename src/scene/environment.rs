//! The stage that loads the environment.

use std::sync::{Arc, LazyLock};

use super::pictures::{ImageInfo, PictureReader};
use crate::Result;
use crate::formats::map_id::MapId;
use crate::lighting::environment::Environment;

#[derive(Debug)]
pub(super) struct LoadedEnvironment {
    pub environment: Arc<Environment>,
    /// The built-in sky has no picture.
    pub picture: Option<(MapId, ImageInfo)>,
}

/// Without a map, the environment is the built-in sky.
pub(super) fn load(map: &Option<MapId>, reader: &mut PictureReader) -> Result<Arc<LoadedEnvironment>> {
    static SKY: LazyLock<Arc<LoadedEnvironment>> = LazyLock::new(|| {
        Arc::new(LoadedEnvironment { environment: Arc::new(Environment::sky()), picture: None })
    });
    let Some(map) = map else { return Ok(SKY.clone()) };
    let (radiance, info) = reader.read_radiance(map)?;
    let environment = Arc::new(Environment::new(radiance));
    if environment.harmonics.mean_radiance().max_element() == 0.0 {
        reader.monitor.warn(format_args!("{map} is wholly black, so the environment gives no light"));
    }
    Ok(Arc::new(LoadedEnvironment { environment, picture: Some((map.clone(), info)) }))
}
