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
pub use sideline_common::text::syntax::Syntax;
pub use sideline_macros::Expose;
pub use sideline_runtime::types::completion::Completion;
pub use sideline_runtime::types::diagnostic::Diagnostic;
pub use sideline_runtime::types::logging::ConsoleLogger;
pub use sideline_runtime::types::pin::{Pin, PinKind};
pub use sideline_runtime::types::playback::Playback;
#[cfg(feature = "tracing")]
pub use sideline_runtime::types::tracing_layer::ConsoleLayer;
pub use stdio::serve_stdio;

#[cfg(feature = "console")]
pub use sideline_compiler::Disconnection;

/// The folders and limits of a console, to pass to [`console!`].
///
/// ```
/// # #[derive(Default, sideline::Expose)]
/// # pub struct Game { pub score: u32 }
/// # let folder = tempfile::tempdir().unwrap();
/// let options = sideline::Options::default()
///     .cache_dir(folder.path().join("cache"))
///     .cache_limit(32 << 20)
///     .data_dir(folder.path().join("data"));
/// let mut console = sideline::console!(Game, options = options);
///
/// console.remember("score");
/// console.shut_down(&mut Game::default());
/// assert!(folder.path().join("data/history.json").exists());
/// ```
///
#[doc(inline)]
pub use sideline_runtime::types::options::Options;

/// Something for the console to do. Pass it to [`Console::submit`].
///
/// ```
/// # #[derive(Default, sideline::Expose)]
/// # pub struct Game { pub score: u32 }
/// # let (folder, mut game) = (tempfile::tempdir().unwrap(), Game::default());
/// # let options = sideline::Options::default().cache_dir(folder.path()).data_dir(folder.path());
/// # let mut console = sideline::console!(Game, options = options);
/// let pending = console.submit(sideline::Request::Complete(":hel".into()));
/// console.update(&mut game, 1.0 / 60.0);
/// assert_eq!(pending.try_take().unwrap().items.unwrap()[0].label, "help");
/// ```
///
#[doc(inline)]
pub use sideline_runtime::types::reply::Request;

/// The console's answer to a [`Request`].
///
/// ```
/// use sideline::{Request, Status};
///
/// # #[derive(Default, sideline::Expose)]
/// # pub struct Game { pub score: u32 }
/// # let (folder, mut game) = (tempfile::tempdir().unwrap(), Game::default());
/// # let options = sideline::Options::default().cache_dir(folder.path()).data_dir(folder.path());
/// # let mut console = sideline::console!(Game, options = options);
/// console.add_command("save", "Saves the game.", |_, _| Err("the disk is full".into()));
/// let pending = console.submit(Request::Eval(":save".into()));
/// console.update(&mut game, 1.0 / 60.0);
///
/// let reply = pending.try_take().unwrap();
/// assert_eq!(reply.status, Status::Error);
/// assert_eq!(reply.message.as_deref(), Some("the disk is full"));
/// ```
///
#[doc(inline)]
pub use sideline_runtime::types::reply::Reply;

/// A handle to a [`Reply`] that may not have arrived yet. Check it once a frame.
///
/// ```
/// # #[derive(Default, sideline::Expose)]
/// # pub struct Game { pub score: u32 }
/// # let (folder, mut game) = (tempfile::tempdir().unwrap(), Game::default());
/// # let options = sideline::Options::default().cache_dir(folder.path()).data_dir(folder.path());
/// # let mut console = sideline::console!(Game, options = options);
/// let pending = console.submit(sideline::Request::Eval(":help".into()));
/// assert!(pending.try_take().is_none());
///
/// console.update(&mut game, 1.0 / 60.0);
/// assert!(pending.try_take().is_some());
/// ```
///
#[doc(inline)]
pub use sideline_runtime::types::reply::Pending;

/// What a front end talks to, so that the same code serves a local and a remote game.
///
/// ```
/// use sideline::{Endpoint, Pending, Request};
///
/// fn on_enter(endpoint: &mut dyn Endpoint, line: &str) -> Pending {
///     endpoint.remember(line);
///     endpoint.submit(Request::Eval(line.into()))
/// }
///
/// # #[derive(Default, sideline::Expose)]
/// # pub struct Game { pub score: u32 }
/// # let (folder, mut game) = (tempfile::tempdir().unwrap(), Game::default());
/// # let options = sideline::Options::default().cache_dir(folder.path()).data_dir(folder.path());
/// # let mut console = sideline::console!(Game, options = options);
/// let pending = on_enter(&mut console, ":help");
/// console.update(&mut game, 1.0 / 60.0);
/// assert!(pending.try_take().is_some());
/// assert_eq!(console.history(), [":help"]);
/// ```
///
#[doc(inline)]
pub use sideline_runtime::types::endpoint::Endpoint;

/// Stops the running line from any thread. Get one from [`Console::interrupter`].
///
/// ```
/// use sideline::{Request, Status};
///
/// # #[derive(Default, sideline::Expose)]
/// # pub struct Game { pub score: u32 }
/// # let (folder, mut game) = (tempfile::tempdir().unwrap(), Game::default());
/// # let options = sideline::Options::default().cache_dir(folder.path()).data_dir(folder.path());
/// # let mut console = sideline::console!(Game, options = options);
/// let pending = console.submit(Request::Eval("loop {}".into()));
///
/// let interrupter = console.interrupter();
/// std::thread::spawn(move || interrupter.interrupt()).join().unwrap();
///
/// console.update(&mut game, 1.0 / 60.0);
/// assert_eq!(pending.try_take().unwrap().status, Status::Interrupted);
/// ```
///
#[doc(inline)]
pub use sideline_runtime::types::freshness::Freshness;
#[doc(hidden)]
pub use sideline_runtime::types::inspection;
pub use sideline_runtime::types::interrupter::Interrupter;

/// Splits typed text into tokens, for syntax highlighting.
///
/// ```
/// use sideline::{Syntax, scan};
///
/// assert_eq!(scan("if a > 1"), [
///     (0..2, Syntax::Keyword),
///     (3..4, Syntax::Name),
///     (5..6, Syntax::Mark),
///     (7..8, Syntax::Number),
/// ]);
/// ```
///
#[doc(inline)]
pub use sideline_common::text::syntax::scan;

/// Tells a prompt whether Enter should continue the text or run it.
///
/// ```
/// assert!(sideline::is_unfinished("for enemy in enemies {"));
/// assert!(!sideline::is_unfinished("for enemy in enemies {}"));
/// ```
///
#[cfg(feature = "console")]
#[doc(inline)]
pub use sideline_compiler::is_unfinished;

/// The server behind `sideline serve`, for tools that start a game themselves.
///
/// ```
/// let server = sideline::CompilerServer::start(|reason| eprintln!("{reason}"))?;
///
/// let mut game = std::process::Command::new("my-game");
/// server.offer_to(&mut game);
/// assert!(game.get_envs().any(|(_, value)| value == Some(server.address().as_os_str())));
/// // `game.status()` would now run the game, with this process as its compiler.
/// # Ok::<(), std::io::Error>(())
/// ```
///
#[cfg(feature = "console")]
#[doc(inline)]
pub use sideline_compiler::CompilerServer;

/// Always returns false, because this build has no compiler to read the text.
#[cfg(not(feature = "console"))]
pub fn is_unfinished(_source: &str) -> bool {
    false
}

const EMBEDDED_COMPILER: Option<sideline_runtime::live::StartCompiler> = cfg_select! {
    feature = "console" => Some(sideline_compiler::start),
    _ => None,
};

/// Whether this build can load lines. It is false if the cargo features `console` and `runtime` are
/// both off.
pub const IS_ENABLED: bool = cfg!(feature = "runtime");

/// Creates the [`Console`] for a game. Call it in the game's binary crate, because it records how
/// the calling crate is compiled.
///
/// The first argument is the full path of the state, which must be a public type of a library. Two
/// optional arguments can follow, in this order. `prelude = my_game::prelude` names a module whose
/// items every line imports, in place of the items at that library's root. `options = …` takes
/// [`Options`].
///
/// ```
/// # mod my_game {
/// #     #[derive(Default, sideline::Expose)]
/// #     pub struct Game { pub score: u32 }
/// # }
/// # let folder = tempfile::tempdir().unwrap();
/// let options = sideline::Options::default().cache_dir(folder.path()).data_dir(folder.path());
/// let mut console = sideline::console!(my_game::Game, options = options);
///
/// // Each exposed field is a name at the prompt.
/// let pending = console.submit(sideline::Request::Eval(":help".into()));
/// console.update(&mut my_game::Game::default(), 1.0 / 60.0);
/// let help = pending.try_take().unwrap().output;
/// assert!(help.iter().any(|piece| piece.text.contains("score: u32")));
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

/// The items that the macros' expansions refer to. They are not part of the public API.
#[doc(hidden)]
pub mod __private {
    pub use sideline_api::runtime::{Expose, Exposed};
    pub use sideline_macros::record_build;
    pub use sideline_runtime::live::recording::*;
}
