//! Says what a library is to be made of, whichever linker makes it.

use std::collections::{BTreeSet, HashMap};

/// The symbols for the start and the end of a patch's constants that have pointers in them. Apple's
/// linker has names of its own for these.
pub const CONSTANTS_BOUNDS: [&str; 2] = ["__sideline_constants", "__sideline_constants_end"];

/// The symbols that the runtime looks up start with this.
pub(crate) const RUNTIME_PREFIX: &str = "__sideline_";

/// Symbols have the names that they have in Rust, without the underscore that macOS adds.
#[derive(Default)]
pub struct Plan {
    /// The paths of the object files, from the linker's working folder.
    pub objects: Vec<String>,
    /// The symbols of which the oldest definition in the process is used, even by this library.
    pub shared: BTreeSet<String>,
    /// A second name for each symbol that the game has too, by which later libraries can ask for this
    /// one's.
    pub aliases: HashMap<String, String>,
    /// Whether it has code of the game's own crates, whose constructors have run already.
    pub is_patch: bool,
}
