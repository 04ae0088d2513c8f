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

mod completion;
mod console;
mod description;
mod diagnostics;
mod endpoint;
mod interrupter;
mod logging;
mod options;
mod pin;
mod reply;
#[cfg(not(feature = "console"))]
mod shipped;
mod stage;
mod syntax;
#[cfg(feature = "tracing")]
mod tracing_layer;

#[cfg(feature = "console")]
mod attach;
#[cfg(feature = "console")]
mod blueprint;
#[cfg(feature = "console")]
mod builder;
#[cfg(feature = "console")]
mod cache;
#[cfg(feature = "console")]
mod claims;
#[cfg(feature = "console")]
mod code;
#[cfg(feature = "console")]
mod commands;
#[cfg(feature = "console")]
mod compile;
#[cfg(feature = "console")]
mod complete;
#[cfg(feature = "console")]
mod disk;
#[cfg(feature = "console")]
mod guard;
#[cfg(feature = "console")]
mod key;
#[cfg(feature = "console")]
mod line;
#[cfg(feature = "console")]
mod linking;
#[cfg(feature = "console")]
mod load;
#[cfg(feature = "console")]
mod mappings;
#[cfg(feature = "console")]
mod memory;
#[cfg(feature = "console")]
mod obstacle;
#[cfg(feature = "console")]
mod origin;
#[cfg(feature = "console")]
mod pins;
#[cfg(feature = "console")]
mod platform;
#[cfg(feature = "console")]
mod position;
#[cfg(feature = "console")]
mod prompt;
#[cfg(feature = "console")]
mod protocol;
#[cfg(feature = "console")]
mod recipe;
#[cfg(feature = "console")]
mod reload;
#[cfg(feature = "console")]
mod run;
#[cfg(feature = "console")]
mod runner;
#[cfg(feature = "console")]
mod scratch;
#[cfg(feature = "console")]
mod settings;
#[cfg(feature = "console")]
mod store;
#[cfg(feature = "console")]
mod toolchain;
#[cfg(feature = "console")]
mod user;
#[cfg(feature = "console")]
mod watchdog;
#[cfg(feature = "console")]
mod worker;
#[cfg(feature = "console")]
mod workshop;

pub use completion::Completion;
pub use console::Console;
pub use diagnostics::{Diagnostic, Level, Tone};
pub use endpoint::Endpoint;
pub use interrupter::Interrupter;
pub use logging::ConsoleLogger;
pub use options::Options;
pub use pin::{Pin, PinKind};
pub use reply::{Build, Pending, Reply, Request, Status};
#[cfg(not(feature = "console"))]
pub use shipped::{is_unfinished, serve_stdio};
pub use sideline_api::runtime::Expose;
pub use sideline_api::runtime::output::{Output, OutputKind};
pub use sideline_api::{
    Color, Context, DebugDraw, Definition, Drawing, Entities, EntityId, Errand, Event, Events,
    Figure, Point, ResourceError, Resources, Subscription, Tasks, glam, tasks,
};
pub use sideline_macros::Expose;
pub use syntax::{Syntax, scan};
#[cfg(feature = "tracing")]
pub use tracing_layer::ConsoleLayer;
#[cfg(feature = "console")]
pub use {line::is_unfinished, protocol::serve_stdio};

/// False if the cargo feature `console` is off, so that no line can be compiled or loaded.
pub const IS_ENABLED: bool = cfg!(feature = "console");

/// Makes the [`Console`] for a game. Call it in the game's binary crate, where it records how
/// that crate is compiled.
///
/// The state is a public type of a library, given by its full path. `prelude` names a module
/// whose items every line imports, in place of those at that library's root. `options` takes
/// [`Options`]. Both can be left out.
///
/// ```text
/// let console = sideline::console!(my_game::Game, prelude = my_game::prelude, options = options);
/// ```
#[macro_export]
macro_rules! console {
    ($state:ty $(, prelude = $($module:ident)::+)? $(, options = $options:expr)? $(,)?) => {{
        $(#[allow(unused_imports)] { use ::$($module)::+::*; })?
        $crate::Console::<$state>::__new(
            $crate::__private::Description {
                recipe: $crate::__recipe!(),
                state: ::core::stringify!($state),
                preludes: &[$(::core::stringify!($($module)::+))?],
                fields: ::core::option::Option::Some(<$state as $crate::Expose>::NAMES),
                is_generic: false,
            },
            ::core::option::Option::None$(.or(::core::option::Option::Some($options)))?,
        )
    }};
}

#[cfg(feature = "console")]
#[doc(hidden)]
#[macro_export]
macro_rules! __recipe {
    () => {
        $crate::__private::recipe!($crate::__private)
    };
}

#[doc(hidden)]
pub mod __private {
    pub use sideline_api::runtime::{Expose, Exposed, Lookup, nearest, short_type_name};
    pub use sideline_macros::recipe;

    #[cfg(feature = "console")]
    pub use crate::attach::{Remote, RunningGame, running_games};
    pub use crate::description::Description;
    #[cfg(feature = "console")]
    pub use crate::recipe::{Recipe, StampedCrate, StampedFile};
    #[cfg(not(feature = "console"))]
    pub use crate::shipped::Recipe;
    #[cfg(feature = "console")]
    pub use crate::user::commands_apart;
}
