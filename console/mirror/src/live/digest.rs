//! What one build of a crate has, in a form that can be compared with another build.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

pub type Words = BTreeSet<String>;

/// The hash of some code, and the names in it. Through these it may depend on other code.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Fact {
    pub hash: u64,
    pub words: Words,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Digest {
    /// What decides how memory is read, by a description such as "the struct `world::Tree`".
    pub layouts: BTreeMap<String, Layout>,
    /// These two are by path.
    pub values: BTreeMap<String, Value>,
    pub functions: BTreeMap<String, Function>,
    /// The names that follow a `dyn`. If [`ANY_TRAIT`] is among them, they are not all known.
    pub trait_objects: Words,
    /// The functions that are used as values. One that is named by a path starts with `::`.
    pub held: Words,
    /// The names in code that may go on running as it was: closures, futures, and loops of `main`.
    pub lasting: Words,
    /// The names in what is handed to a `spawn`.
    pub spawned: Words,
    /// The paths below which a symbol is a static of a module, each with the key of its value, if it
    /// has one.
    pub statics: BTreeMap<String, Option<String>>,
    /// The statics that macros declare inside functions, by path, with the calls that may declare each.
    pub macro_statics: BTreeMap<String, Fact>,
    /// Each file that rustc has read, with its [`hash_of_file`].
    pub inputs: BTreeMap<PathBuf, u64>,
    /// The folder in which rustc has run.
    pub workspace: PathBuf,
    /// The modules in which each marked member was visible, by the key of its change.
    pub marked: BTreeMap<String, Vec<Vec<String>>>,
    /// The names of the members that have stayed private.
    pub unopened: Words,
    /// rustc's errors for each probe in this crate, by its id. They are empty if it has compiled.
    pub probes: BTreeMap<u64, Vec<String>>,
    /// The macros whose new default values have been left out, by a hash of those.
    pub held_back: BTreeMap<u64, String>,
}

impl Digest {
    /// Returns the entry of [`statics`](Self::statics) that a symbol with this path belongs to.
    pub fn static_around(&self, path: &str) -> Option<&Option<String>> {
        let mut around = path.match_indices("::").map(|(at, _)| &path[..at]).chain([path]);
        around.find_map(|path| self.statics.get(path))
    }
}

pub const ANY_TRAIT: &str = "$";

#[derive(Serialize, Deserialize)]
pub struct Layout {
    pub fact: Fact,
    pub kind: LayoutKind,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub enum LayoutKind {
    Written,
    /// A trait with this name and these words in its bounds. It matters only if it has vtables.
    Trait(String, Words),
    /// It is not known what this declares, so it must not go away either.
    Opaque,
}

/// A constant, a static or a macro.
#[derive(Serialize, Deserialize)]
pub struct Value {
    pub name: String,
    pub is_static: bool,
    /// The hash of its type, or of a macro's rules.
    pub declared: u64,
    pub fact: Fact,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    /// The type that a call must name, if it is an associated function without `self`.
    pub owner: Option<String>,
    /// How messages name it.
    pub shown: String,
    /// Its file and the offset of its body, and its module.
    pub place: (PathBuf, usize),
    pub module: Vec<String>,
    /// Its hash is the key of the switch.
    pub signature: Fact,
    pub text: Fact,
    /// The hash of its text without the bodies of its main loops.
    pub set_up: u64,
    /// The closures and `async` blocks in it that the game may keep.
    pub closures: Option<Fact>,
    /// The functions that get those, if that is known, and the ones whose result is not awaited.
    pub takers: Option<Words>,
    pub called: Words,
    pub futures: Option<Futures>,
    pub loops: Vec<Loop>,
    /// The `impl` of a trait that it is in.
    pub trait_impl: Option<String>,
    pub is_switched: bool,
    pub declares_items: bool,
    pub is_const: bool,
    pub is_generic: bool,
    pub is_exported: bool,
    pub is_async: bool,
    /// Whether the type of its result depends on its body.
    pub is_opaque: bool,
    /// Whether it catches the panics of edited code.
    pub catches: bool,
    /// Whether it has a `loop` or a `while`, and whether it has a `for`.
    pub has_loop: bool,
    pub has_for: bool,
    pub has_point: bool,
}

/// The futures that a function makes.
#[derive(Default, Serialize, Deserialize)]
pub struct Futures {
    pub fact: Fact,
    /// The number in their types. They have none as long as they are as the game was started with.
    pub mark: Option<u64>,
    /// Whether the mark changes with all that their states depend on.
    pub is_tracked: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Loop {
    /// `None` if its body cannot be replaced.
    pub key: Option<u64>,
    pub may_borrow: bool,
    pub body: Fact,
    /// The rest of its function.
    pub around: Fact,
}

pub fn hash_of(parts: impl std::fmt::Debug) -> u64 {
    xxh3_64(format!("{parts:?}").as_bytes())
}

/// Hashes the content of a source or a manifest. Other files may be large, and go by size and time.
pub fn hash_of_file(file: &Path) -> io::Result<u64> {
    if file.extension().is_some_and(|it| it == "rs" || it == "toml" || it == "lock") {
        return Ok(xxh3_64(&fs::read(file)?));
    }
    let facts = fs::metadata(file)?;
    Ok(hash_of((facts.len(), facts.modified()?)))
}
