//! Lists what each module of a crate declares and imports, with the visibility as it was written.
//! The outline is saved beside the crate's library, for the crates that depend on it.

pub mod resolve;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use syn::{UseTree, Visibility};

use crate::source::tree::ModulePath;

/// A crate's file name without `lib` and the extension. It tells two builds of a crate apart.
pub type CrateId = String;

/// How far an item is visible: within the enclosing module whose path has this length, or
/// everywhere if it is `None`.
pub type Reach = Option<usize>;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Outline {
    pub id: CrateId,
    pub name: String,
    pub source_hash: u64,
    /// Whether a `use` starts at the crate's root, as in the 2015 edition.
    pub imports_from_root: bool,
    /// The file of each direct dependency, by the name that this crate knows it by.
    pub externs: BTreeMap<String, PathBuf>,
    /// The keys are paths with `::` between the names.
    pub modules: BTreeMap<String, Module>,
    pub macros: Vec<Macro>,
    /// The name of every `macro_rules!`, with whether it may declare a type or a static.
    pub all_macros: Vec<(String, bool)>,
    /// The dependencies that have `#[macro_use]`.
    pub macro_crates: Vec<String>,
    /// The name and the written type of each field, by the path of its struct.
    pub fields: BTreeMap<String, Vec<(String, String)>>,
    /// The paths of the types without parameters that derive `Component` or `Resource`.
    pub ecs_types: Vec<String>,
    pub files: Vec<PathBuf>,
    /// Whether the source mentions a function that sets the logger of `log`.
    pub sets_logger: bool,
    pub sites: Vec<Site>,
    pub survey: Survey,
}

/// What the command needs to know about the game's source.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Survey {
    /// The rows that `--at` could name, each with a description.
    pub candidates: Vec<String>,
    /// Whether the source mentions standard input.
    pub reads_input: bool,
    /// Whether the console can be drawn in the game's own window.
    pub has_overlay: bool,
    /// The positions of the `--at` rows that have become frame points.
    pub rows_found: BTreeSet<usize>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Module {
    pub items: Vec<Declared>,
    pub imports: Vec<Import>,
    /// Whether it has a child that shows its names as they were before they were opened.
    pub has_view: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Declared {
    pub name: String,
    pub kind: Kind,
    pub reach: Reach,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Module,
    /// An enum or a trait, whose members can be imported.
    Container,
    Type,
    Value,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Import {
    /// The name that it binds, or `None` for a glob.
    pub name: Option<String>,
    /// The first part is empty if the path starts with `::`.
    pub path: Vec<String>,
    pub reach: Reach,
}

/// A `macro_rules!` without `#[macro_export]`.
#[derive(Clone, Serialize, Deserialize)]
pub struct Macro {
    pub name: String,
    pub module: ModulePath,
    pub rules: String,
}

/// A frame point, as its crate's mirror has it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Site {
    pub id: u64,
    pub place: String,
    pub module: ModulePath,
    /// What the blocks around the point declare.
    pub imports: Vec<Import>,
    pub macros: Vec<Macro>,
    /// The name and the text of each constant.
    pub constants: Vec<(String, String)>,
    pub types: Vec<InnerType>,
    pub left_out: BTreeMap<String, String>,
    /// Whether it is only used if the game has no other point. A workspace may contain an engine,
    /// whose own use of winit is not where the game's frames turn.
    pub is_fallback: bool,
    /// Whether the game is only held there after a panic.
    pub is_after_panic: bool,
}

/// A type that a function declares.
#[derive(Clone, Serialize, Deserialize)]
pub struct InnerType {
    pub name: String,
    /// The function's own name.
    pub function: String,
    /// The number by which the mirror exports it.
    pub id: u64,
}

impl Outline {
    pub fn module(&self, path: &[String]) -> Option<&Module> {
        self.modules.get(&path.join("::"))
    }

    pub fn module_mut(&mut self, path: &[String]) -> &mut Module {
        self.modules.entry(path.join("::")).or_default()
    }
}

pub fn crate_id(file: &std::path::Path) -> CrateId {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    stem.strip_prefix("lib").unwrap_or(&stem).to_owned()
}

pub fn real_name(id: &str) -> &str {
    id.split('-').next().unwrap_or(id)
}

/// A binary's crate can have a name that no dependency could, such as `05_asteroids`.
pub fn is_extern_name(name: &str) -> bool {
    name.is_ascii() && !name.starts_with(|c: char| c.is_ascii_digit())
}

/// Returns how far something in a module at this depth is visible.
pub fn reach(visibility: &Visibility, depth: usize) -> Reach {
    match visibility {
        Visibility::Public(_) => None,
        Visibility::Inherited => Some(depth),
        Visibility::Restricted(within) => {
            let mut parts = within.path.segments.iter().map(|it| it.ident.to_string()).peekable();
            let is_relative = parts.peek().is_some_and(|it| it == "self" || it == "super");
            Some(parts.fold(if is_relative { depth } else { 0 }, |depth, part| match &*part {
                "crate" | "self" => depth,
                "super" => depth.saturating_sub(1),
                _ => depth + 1,
            }))
        }
    }
}

/// Returns the imports of a `use`. A glob comes with the offset of its `*`.
pub fn imports_of(item: &syn::ItemUse, depth: usize) -> Vec<(Import, Option<usize>)> {
    let root = Vec::from_iter(item.leading_colon.map(|_| String::new()));
    let (mut found, mut open, reach) =
        (Vec::new(), vec![(&item.tree, root)], reach(&item.vis, depth));
    while let Some((tree, mut path)) = open.pop() {
        let (leaf, alias) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                open.push((&step.tree, path));
                continue;
            }
            UseTree::Group(group) => {
                open.extend(group.items.iter().rev().map(|tree| (tree, path.clone())));
                continue;
            }
            UseTree::Glob(glob) => {
                let star = crate::source::start(glob.star_token.span);
                found.push((Import { name: None, path, reach }, Some(star)));
                continue;
            }
            UseTree::Name(leaf) => (&leaf.ident, None),
            UseTree::Rename(leaf) => (&leaf.ident, Some(leaf.rename.to_string())),
        };
        path.extend((leaf != "self" || path.is_empty()).then(|| leaf.to_string()));
        found.push((Import { name: alias.or_else(|| path.last().cloned()), path, reach }, None));
    }
    found
}
