//! The source that surrounds a typed line or a script, as plain files in `files/`.
//!
//! The engine fills in each `{{slot}}`. If typed code can see a name that a template declares, that
//! name starts with `__sideline`, a prefix that typed code may not use.

/// The root of every line's crate. rustc reads it ahead of time, and waits at its end for a line.
pub const CRATE_ROOT: &str = include_str!("../files/crate_root.rs");

/// The file that holds one line.
pub const LINE: &str = include_str!("../files/line.rs");

/// Takes the place of the macro that prints a line's value, in a line that is compiled for its types.
pub const SCHEMA: &str = include_str!("../files/schema.rs");

/// What a line needs to use the game's names between awaits.
pub const LEASES: &str = include_str!("../files/leases.rs");

/// Wraps text that syn could not parse, so that rustc can report the syntax error.
pub const SYNTAX_CHECK: &str = include_str!("../files/syntax_check.rs");

/// Compiled once, and linked into each line so that it allocates as the game does.
pub const ALLOCATOR: &str = include_str!("../files/allocator.rs");

/// Follows [`ALLOCATOR`] in the object that is linked into each patch.
pub const PATCH_SUPPORT: &str = include_str!("../files/patch_support.rs");

/// The printing macros, which fill the `{{printing}}` slot of both crate roots.
pub const PRINTING: &str = include_str!("../files/printing.rs");

/// The crate root of a script, and also of the scripts' shared module.
pub const SCRIPT_ROOT: &str = include_str!("../files/script_root.rs");

/// What `:new script` writes.
pub const NEW_SCRIPT: &str = include_str!("../files/new_script.rs");

/// The `src/lib.rs` that `:new plugin` writes.
pub const NEW_PLUGIN: &str = include_str!("../files/new_plugin.rs");

/// The `Cargo.toml` that `:new plugin` writes.
pub const NEW_PLUGIN_MANIFEST: &str = include_str!("../files/new_plugin.toml");

/// The module for one item that persists between lines. A line's file ends with the modules of the
/// items that the line uses.
pub const ITEM: &str = include_str!("../files/item.rs");

/// Takes the place of a line when rustdoc is to list the members of a type or a module.
pub const DOCUMENTED: &str = include_str!("../files/documented.rs");

/// The `Cargo.toml` that `sideline new` writes.
pub const STARTER_MANIFEST: &str = include_str!("../files/starter.toml");

/// The `build.rs` that `sideline new` writes.
pub const STARTER_BUILD_SCRIPT: &str = include_str!("../files/starter_build.rs");

/// The `src/lib.rs` that `sideline new` writes.
pub const STARTER_LIBRARY: &str = include_str!("../files/starter_lib.rs");

/// The `src/main.rs` that `sideline new` writes.
pub const STARTER_MAIN: &str = include_str!("../files/starter_main.rs");

/// The starter's root manifest for Windows and macOS.
pub const PORTABLE_MANIFEST: &str = include_str!("../files/portable.toml");

/// The manifest of the portable starter's binary.
pub const PORTABLE_APP_MANIFEST: &str = include_str!("../files/portable_app.toml");

/// The manifest of the portable starter's `dylib`.
pub const PORTABLE_SHARED_MANIFEST: &str = include_str!("../files/portable_shared.toml");

/// The source of the portable starter's `dylib`.
pub const PORTABLE_SHARED_LIBRARY: &str = include_str!("../files/portable_shared.rs");

/// The module that `sideline run` adds to a macroquad game, to show the console in its window.
pub const OVERLAY_MACROQUAD: &str = include_str!("../files/overlay_macroquad.rs");

/// The same for an eframe game.
pub const OVERLAY_EFRAME: &str = include_str!("../files/overlay_eframe.rs");

/// The same for a Bevy game.
pub const OVERLAY_BEVY: &str = include_str!("../files/overlay_bevy.rs");

/// The `main` that `sideline run` puts in front of the game's.
pub const GAME_MAIN: &str = include_str!("../files/game_main.rs");
