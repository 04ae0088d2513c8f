//! The Sideline console as a Bevy plugin. A typed line gets `world: &mut World`, and can name the
//! game's own components and resources.
//!
//! ```no_run
//! use bevy::prelude::*;
//!
//! App::new()
//!     .add_plugins(DefaultPlugins.set(sideline_bevy::log_plugin()))
//!     .add_plugins(sideline_bevy::plugin!())
//!     .run();
//! ```
//!
//! The game's `build.rs` calls `sideline_build::export_symbols()`. Its systems reach the console as
//! `NonSendMut<sideline_bevy::Console>`.

#[cfg(feature = "gizmos")]
mod gizmos;
#[cfg(any(feature = "egui", test))]
mod input;
mod logging;
mod names;
#[cfg(any(feature = "egui", test))]
mod picking;
mod plugin;
#[cfg(feature = "egui")]
mod window;

pub use logging::{log_layer, log_plugin};
pub use names::ByName;
pub use plugin::SidelinePlugin;
pub use sideline;
#[cfg(feature = "egui")]
pub use sideline_egui::v0_36::ConsoleView;

/// The console of a Bevy game.
pub type Console = sideline::Console<prelude::World>;

/// What every line imports, in addition to the game's own library.
pub mod prelude {
    pub use bevy::prelude::*;
    /// The colour of a debug drawing. `Color` is Bevy's.
    pub use sideline::Color as DrawColor;

    pub use crate::ByName;
}

/// Creates the [`SidelinePlugin`]. Call it in the game's binary crate, because it records how the
/// calling crate is compiled.
///
/// By default, lines import everything from Bevy's prelude and from the package's own library. To
/// import other modules instead of that library, list them: `plugin!(my_game::prelude, physics)`.
#[macro_export]
macro_rules! plugin {
    () => {
        $crate::plugin!(@importing ::core::env!("CARGO_PKG_NAME"))
    };
    (@importing $($module:expr),+) => {
        $crate::SidelinePlugin::__new(|| $crate::sideline::describe!(
            state = "sideline_bevy::prelude::World",
            preludes = ["sideline_bevy::prelude", $($module),+],
        ))
    };
    ($($($module:ident)::+),+ $(,)?) => {{
        $(#[allow(unused_imports)] { use ::$($module)::+::*; })+
        $crate::plugin!(@importing $(::core::stringify!($($module)::+)),+)
    }};
}
