//! A developer console for games in which the language is Rust itself.
//!
//! A typed line is compiled by rustc against the running game, loaded, and run on the live state.
//! The goals, in order: never harm the game; a line means what it means in plain Rust; feel
//! instant; cost ten lines to adopt.
//!
//! The game's library derives [`Expose`] for its state, its `build.rs` calls
//! `sideline_build::export_symbols()`, and its binary makes a [`Console`] with [`console!`].
//!
//! ```no_run
//! # mod my_game {
//! #[derive(Default, sideline::Expose)]
//! pub struct Game {
//!     pub score: u32,
//! }
//! # }
//!
//! let mut game = my_game::Game::default();
//! let mut console = sideline::console!(my_game::Game);
//! let pending = console.submit(sideline::Request::Eval("score += 1; score".into()));
//! loop {
//!     console.update(&mut game, 1.0 / 60.0);
//!     if let Some(reply) = pending.try_take() {
//!         assert_eq!(reply.value.as_deref(), Some("1"));
//!         break;
//!     }
//! }
//! ```
//!
//! This crate knows no UI. `sideline-egui` draws the console, and [`serve_stdio`] offers it to
//! editors and scripts.

mod blueprint;
mod builder;
mod cache;
mod code;
mod commands;
mod compile;
mod console;
mod diagnostics;
mod guard;
mod key;
mod line;
mod load;
mod logging;
mod mappings;
mod obstacle;
mod options;
mod origin;
mod platform;
mod position;
mod protocol;
mod recipe;
mod reply;
mod run;
mod scratch;
mod settings;
mod store;
mod watchdog;
mod worker;
mod workshop;

pub use console::Console;
pub use diagnostics::{Diagnostic, Level, Tone};
pub use line::is_unfinished;
pub use logging::ConsoleLogger;
pub use options::Options;
pub use protocol::serve_stdio;
pub use reply::{Build, Pending, Reply, Request, Status};
pub use sideline_api::runtime::Expose;
pub use sideline_api::runtime::output::{Output, OutputKind};
pub use sideline_api::{Color, DebugDraw, Drawing, Figure, Point, ResourceError, Resources, glam};
pub use sideline_macros::Expose;
// Nothing here uses it, but every line does, so the game must link it.
use sideline_prelude as _;

/// Makes the [`Console`] for a game. Call it in the game's binary crate, where it records how
/// that crate is compiled.
///
/// The state is a public type of a library, given by its full path. `prelude` names a module
/// whose items every line imports, and `options` takes [`Options`]; both can be left out.
///
/// ```text
/// let console = sideline::console!(my_game::Game, prelude = my_game::prelude, options = options);
/// ```
#[macro_export]
macro_rules! console {
    ($state:ty $(, prelude = $($module:ident)::+)? $(, options = $options:expr)? $(,)?) => {{
        $(#[allow(unused_imports)] { use ::$($module)::+::*; })?
        $crate::Console::<$state>::__new(
            $crate::__private::recipe!($crate::__private),
            ::core::stringify!($state),
            ::core::option::Option::None$(.or(::core::option::Option::Some(::core::stringify!($($module)::+))))?,
            ::core::option::Option::None$(.or(::core::option::Option::Some($options)))?,
        )
    }};
}

#[doc(hidden)]
pub mod __private {
    pub use sideline_api::runtime::{Expose, Exposed};
    pub use sideline_macros::recipe;

    pub use crate::recipe::{Recipe, StampedCrate};
}
