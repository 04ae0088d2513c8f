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

#[cfg(feature = "runtime")]
pub mod attach;
mod console;
pub mod integration;
mod stdio;

pub use console::Console;
pub use sideline_api::runtime::Expose;
pub use sideline_api::runtime::output::{Output, OutputKind};
pub use sideline_api::{
    Color, Context, DebugDraw, Definition, Drawing, Entities, EntityId, Errand, Event, Events,
    Figure, Point, Properties, ResourceError, Resources, Subscription, Tasks, glam, tasks,
};
pub use sideline_common::status::{Build, Level, Status, Tone};
pub use sideline_common::text::syntax::{Syntax, scan};
pub use sideline_macros::Expose;
pub use sideline_runtime::types::completion::Completion;
pub use sideline_runtime::types::diagnostic::Diagnostic;
pub use sideline_runtime::types::endpoint::Endpoint;
pub use sideline_runtime::types::interrupter::Interrupter;
pub use sideline_runtime::types::logging::ConsoleLogger;
pub use sideline_runtime::types::options::Options;
pub use sideline_runtime::types::pin::{Pin, PinKind};
pub use sideline_runtime::types::reply::{Pending, Reply, Request};
#[cfg(feature = "tracing")]
pub use sideline_runtime::types::tracing_layer::ConsoleLayer;
pub use stdio::serve_stdio;

#[cfg(feature = "console")]
pub use sideline_compiler::{CompilerServer, Disconnection, is_unfinished};

/// Always false in a build without the compiler.
#[cfg(not(feature = "console"))]
pub fn is_unfinished(_source: &str) -> bool {
    false
}

const EMBEDDED_COMPILER: Option<sideline_runtime::live::StartCompiler> = cfg_select! {
    feature = "console" => Some(sideline_compiler::start),
    _ => None,
};

/// False if the cargo features `console` and `runtime` are off, so that no line can be loaded.
pub const IS_ENABLED: bool = cfg!(feature = "runtime");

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
        $crate::Console::<$state>::new(
            $crate::integration::Description($crate::__private::Description {
                record: $crate::__build_record!(),
                state: ::core::stringify!($state),
                preludes: &[$(::core::stringify!($($module)::+))?],
                fields: ::core::option::Option::Some(<$state as $crate::Expose>::NAMES),
                is_generic: false,
            }),
            ::core::option::Option::None$(.or(::core::option::Option::Some($options)))?
                .unwrap_or_default(),
        )
    }};
}

#[cfg(feature = "runtime")]
#[doc(hidden)]
#[macro_export]
macro_rules! __build_record {
    () => {
        $crate::__private::record_build!($crate::__private)
    };
}

#[cfg(not(feature = "runtime"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __build_record {
    () => {
        &$crate::__private::BuildRecord
    };
}

/// What the macros expand to.
#[doc(hidden)]
pub mod __private {
    pub use sideline_api::runtime::{Expose, Exposed};
    pub use sideline_macros::record_build;
    pub use sideline_runtime::live::recording::*;
}
