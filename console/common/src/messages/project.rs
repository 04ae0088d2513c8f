//! What the compiler knows about a game that `sideline run` has built from its mirror.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// The crate through which lines reach the game's items, imports and macros.
pub const SCOPE_CRATE: &str = "__sideline_scope";

/// The module of that crate which re-exports every crate that the game is linked with.
pub const ALL_CRATES: &str = "__sideline_crates";

/// Starts the note of the `#[deprecated]` with which the mirror has rustc report an item's uses.
pub const USE_MARKER: &str = "__sideline_use";

pub const BEVY_WORLD: &str = "bevy_ecs::world::World";

pub type PointId = u64;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Project {
    /// The names in [`ALL_CRATES`] of the crates with each real name. The likeliest comes first.
    pub crates: BTreeMap<String, Vec<String>>,
    /// The stem of the files of each crate in [`ALL_CRATES`], by its name there.
    pub crate_ids: BTreeMap<String, String>,
    /// The names of the workspace's own crates.
    pub members: Vec<String>,
    /// The module of [`SCOPE_CRATE`] that stands for the root of the binary's crate.
    pub root: String,
    pub points: Vec<FramePoint>,
    /// The name and the written type of each field, by the `type_name` of the workspace's struct.
    pub fields: BTreeMap<String, Vec<(String, String)>>,
    /// The `type_name` of each type of the workspace that derives Bevy's `Component` or `Resource`.
    pub ecs_types: Vec<String>,
    /// The source files of the workspace's crates.
    pub sources: Vec<PathBuf>,
    /// After an edit, a file with a row for each symbol of the newest patch: its name, a space, and an
    /// alias of the same length. Loaded code imports the alias, or it would get the oldest version.
    pub aliases: Option<PathBuf>,
    /// Whether libraries are linked without the toolchain's lld.
    pub is_portable: bool,
    /// On Windows, the file with the address of each of the executable's symbols.
    pub symbols: Option<PathBuf>,
}

/// A place in the game's source at which lines run.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct FramePoint {
    pub id: PointId,
    /// Its `FILE:ROW`.
    pub place: String,
    /// The path of its module within its crate.
    pub module: Vec<String>,
    /// The modules of [`SCOPE_CRATE`] that hold what is in scope at the root of the point's crate,
    /// what is in scope at the point, and what would also be there if nothing were private.
    pub root: String,
    pub scope: String,
    pub lifted: String,
    /// The crates whose macros the point's crate imports with `#[macro_use]`.
    pub macro_crates: Vec<String>,
    /// The names in scope that the game declares, and which therefore hide the console's.
    pub declared: Vec<String>,
    /// The types in scope that a function declares, each after the name of that function.
    pub inner_types: Vec<(String, String)>,
    /// The names in scope that lines cannot use, each with the reason.
    pub left_out: BTreeMap<String, String>,
}

/// The game has reached a frame point, and later lines are for that point.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Arrival {
    pub point: PointId,
    pub locals: Vec<Local>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Local {
    pub name: String,
    pub type_name: String,
    pub size: usize,
    pub is_mutable: bool,
    /// Whether rustc has shown that the type is `'static`.
    pub is_static: bool,
}

/// Returns the type that a local refers to, if it is a thin reference. That is what the console looks at.
pub fn referent<'a>(name: &str, type_name: &'a str, size: usize) -> Option<&'a str> {
    let target = type_name.strip_prefix("&mut ").or(type_name.strip_prefix('&'));
    target.filter(|_| size == size_of::<usize>() && name != "self")
}
