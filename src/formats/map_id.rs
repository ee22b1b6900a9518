//! The identity of a map: where its pixels come from, and how they are read.

use std::fmt::{self, Debug, Display};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::picture::DecodedImage;
use crate::asset::Shared;
use crate::settings::file::is_built_in;
use crate::settings::{Crop, HeightChannel};

/// Where a map's pixels come from. Content in memory is compared by its address.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum MapContent {
    /// The map's name is the path of a file, or of a built-in picture.
    Named,
    /// The bytes of a picture file that lies inside a model file.
    Embedded(Shared<[u8]>),
    /// Pixels that a program has given to the library.
    Given(Shared<DecodedImage>),
}

/// What the values of a displacement map stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum ReliefKind {
    Heights,
    /// Heights on a model, where a float TIFF is more likely a baked map than an elevation model.
    HeightsOnMesh,
    Vectors,
}

/// Names a map together with everything that affects how it is decoded. Equal IDs give equal texels in the same role,
/// so an ID serves as a cache key.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct MapId {
    name: PathBuf,
    pub content: MapContent,
    pub height_channel: HeightChannel,
    pub relief: ReliefKind,
    /// Whether occlusion, roughness, metalness and opacity each lie in a channel of their own, whatever the name says.
    pub is_packed: bool,
    /// The further tiles that are joined to this one to make one terrain.
    pub neighbours: Vec<PathBuf>,
    /// The files of the terrain that this map has been resampled to. Only a georeferenced map has any.
    draped_on: Vec<PathBuf>,
    /// The part of a height map that is used. A draped map has that of its terrain.
    pub crop: Option<Crop>,
    /// Whether a height map's alpha gives the plane its outline.
    pub is_cut_along_alpha: bool,
    /// The value of `--no-data`, as text because a float cannot be part of a key.
    pub no_data: Option<String>,
    /// Whether the map's alpha blends its colours over those of the ramp.
    pub is_overlay: bool,
}

impl MapId {
    pub fn given(name: &str, image: DecodedImage) -> Self {
        Self { content: MapContent::Given(Arc::new(image).into()), ..PathBuf::from(name).into() }
    }

    /// A picture file inside a model file. Messages call it by the model's path, followed by `name`.
    pub fn embedded(model: &Path, name: &str, bytes: impl Into<Arc<[u8]>>) -> Self {
        const LONGEST_NAME: usize = 120;
        let printable: String =
            name.chars().filter(|letter| !letter.is_control()).take(LONGEST_NAME).collect();
        let name = model.join(printable.replace(['/', '\\', ':'], "_"));
        Self { content: MapContent::Embedded(bytes.into().into()), ..name.into() }
    }

    pub fn of_vectors(path: PathBuf) -> Self {
        Self { relief: ReliefKind::Vectors, ..path.into() }
    }

    pub fn of_tiles(first: PathBuf, neighbours: Vec<PathBuf>) -> Self {
        Self { neighbours, ..first.into() }
    }

    /// The same map, resampled to cover the height map `ground`.
    pub fn draped_on(&self, ground: &Self) -> Self {
        let files = [&ground.name].into_iter().chain(&ground.neighbours);
        Self { draped_on: files.cloned().collect(), crop: ground.crop, ..self.clone() }
    }

    /// Another file, read in the same way.
    pub fn renamed(&self, name: PathBuf) -> Self {
        Self { name, ..self.clone() }
    }

    pub fn packed(self) -> Self {
        Self { is_packed: true, ..self }
    }

    /// The name in messages, whose words may also suggest a role. It need not be the path of a file.
    pub fn name(&self) -> &Path {
        &self.name
    }

    /// The file on disk, if there is one. The window watches it, and no output may replace it.
    pub fn file(&self) -> Option<&Path> {
        (self.content == MapContent::Named && !is_built_in(&self.name)).then_some(&self.name)
    }
}

impl From<PathBuf> for MapId {
    fn from(name: PathBuf) -> Self {
        Self {
            name,
            content: MapContent::Named,
            height_channel: HeightChannel::Auto,
            relief: ReliefKind::Heights,
            is_packed: false,
            neighbours: Vec::new(),
            draped_on: Vec::new(),
            crop: None,
            is_cut_along_alpha: false,
            no_data: None,
            is_overlay: false,
        }
    }
}

impl Display for MapId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        Display::fmt(&self.name.display(), formatter)
    }
}

impl Debug for MapId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        Debug::fmt(&self.name, formatter)
    }
}
