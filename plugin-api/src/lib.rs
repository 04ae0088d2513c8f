//! The types that a game shares with the code that is loaded into it: [`Resources`], [`DebugDraw`],
//! [`Events`] and [`tasks`], and the traits [`Script`] and [`Plugin`].
//!
//! This crate depends on neither the compiler nor any UI. A library that only holds a game's state
//! can depend on it instead of `sideline`, which shortens the build of that library and of every
//! typed line.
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

// Layers, lowest first: base, limits, values, call, events, tasks, script, runtime.
// Each imports by the path of the file that defines the item. `call` explains the one exception.
mod base;
mod call;
mod events;
mod limits;
#[doc(hidden)]
pub mod runtime;
mod script;
pub mod tasks;
mod values;

pub use glam;
pub use sideline_macros::{ExposeThroughApi as Expose, PluginState, ScriptState};

pub use crate::call::context::Context;
pub use crate::events::event::Event;
pub use crate::events::handle::{Events, Subscription};
pub use crate::script::definition::Definition;
pub use crate::script::errand::Errand;
pub use crate::script::life_cycle::{Plugin, Script};
pub use crate::tasks::scheduler::handle::Tasks;
pub use crate::values::color::Color;
pub use crate::values::draw::{DebugDraw, Drawing, Figure, Point};
pub use crate::values::entity::{Entities, EntityId};
pub use crate::values::expose::Expose;
pub use crate::values::locals::Locals;
pub use crate::values::properties::Properties;
pub use crate::values::resources::{ResourceError, Resources};
