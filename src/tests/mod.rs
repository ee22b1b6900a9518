//! Tests that go through the public fronts, from settings to frames and meshes.

mod bake;
mod export;
mod frames;
mod house;
mod layers;
mod library;
mod models;
mod stacks;
mod terrain;
