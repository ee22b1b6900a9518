//! What is drawn, with no OpenGL: shapes, height, light, camera and patches.

pub(crate) mod raster;
