//! What a game and the code loaded into it share: [`Resources`] and [`DebugDraw`].
//!
//! This crate knows neither the compiler nor any UI. A library that only holds a game's state can
//! depend on it in place of `sideline`, which keeps that library's build, and every line's, short.
//!
//! ```
//! use sideline_api::{Color, DebugDraw, Resources, glam::Vec2};
//!
//! let mut resources = Resources::default();
//! resources.insert("spawn", Vec2::new(3.0, 1.0));
//!
//! let mut draw = DebugDraw::default();
//! draw.circle(*resources.get::<Vec2>("spawn")?, 0.5).color(Color::RED).seconds(2.0);
//! assert_eq!(draw.drain().len(), 1);
//! # Ok::<(), sideline_api::ResourceError>(())
//! ```

mod color;
mod draw;
mod expose;
mod names;
mod resources;

#[doc(hidden)]
pub mod runtime;

pub use color::Color;
pub use draw::{DebugDraw, Drawing, Figure, Point};
pub use expose::Expose;
pub use glam;
pub use resources::{ResourceError, Resources};
pub use sideline_macros::ExposeThroughApi as Expose;
