//! What a game and the code loaded into it share: [`Resources`], [`DebugDraw`], [`Events`] and
//! [`tasks`], and the traits [`Script`] and [`Plugin`].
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
mod context;
mod draw;
mod entity;
mod errand;
mod events;
mod expose;
mod life_cycle;
mod names;
mod properties;
mod resources;
pub mod tasks;

#[doc(hidden)]
pub mod runtime;

pub use color::Color;
pub use context::Context;
pub use draw::{DebugDraw, Drawing, Figure, Point};
pub use entity::{Entities, EntityId};
pub use errand::Errand;
pub use events::{Event, Events, Subscription};
pub use expose::Expose;
pub use glam;
pub use life_cycle::{Definition, Plugin, Script};
pub use properties::Properties;
pub use resources::{ResourceError, Resources};
pub use sideline_macros::{ExposeThroughApi as Expose, PluginState, ScriptState};
pub use tasks::Tasks;
