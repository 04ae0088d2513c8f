//! Folders are layers that import only downwards.
//!
//! A module states the order of its children in a comment. This test holds every import to that.

use std::fs;
use std::path::{Path, PathBuf};

use syn::visit::{self, Visit};
use walkdir::WalkDir;

const DECLARATION: &str = "// Layers, lowest first: ";

/// Each with the path of its module within its crate.
const LAYERED: [(&str, &[&str]); 10] = [
    ("console/agent/src/lib.rs", &[]),
    ("console/common/src/lib.rs", &[]),
    ("console/compiler/src/lib.rs", &[]),
    ("console/hooks/src/lib.rs", &[]),
    ("console/link/src/lib.rs", &[]),
    ("console/mirror/src/lib.rs", &[]),
    ("console/runtime/src/lib.rs", &[]),
    ("console/runtime/src/live/mod.rs", &["live"]),
    ("plugin-api/src/lib.rs", &[]),
    ("plugin-api/src/tasks/mod.rs", &["tasks"]),
];

/// `Context` has public fields of these layers, and their callbacks are given a `Context`.
const EXCEPTIONS: [&str; 2] = [
    "plugin-api/src/call/context.rs imports events",
    "plugin-api/src/call/context.rs imports tasks",
];

/// The paths in a file that lead into its own crate, each from the crate's root. Tests are skipped.
struct Imports {
    module: Vec<String>,
    found: Vec<Vec<String>>,
}

impl Imports {
    fn of(source: &str, module: Vec<String>) -> Vec<Vec<String>> {
        let mut imports = Self { module, found: Vec::new() };
        imports.visit_file(&syn::parse_file(source).unwrap());
        imports.found
    }

    fn add(&mut self, path: &[String]) {
        let supers = path.iter().take_while(|part| *part == "super").count();
        if path[0] == "crate" {
            self.found.push(path[1..].to_vec());
        } else if supers > 0 {
            self.found.push([&self.module[..self.module.len() - supers], &path[supers..]].concat());
        }
    }

    fn add_tree(&mut self, tree: &syn::UseTree, before: &[String]) {
        let joined = |name: &syn::Ident| [before, &[name.to_string()]].concat();
        match tree {
            syn::UseTree::Path(step) => self.add_tree(&step.tree, &joined(&step.ident)),
            syn::UseTree::Group(group) => {
                group.items.iter().for_each(|it| self.add_tree(it, before))
            }
            syn::UseTree::Name(leaf) => self.add(&joined(&leaf.ident)),
            syn::UseTree::Rename(leaf) => self.add(&joined(&leaf.ident)),
            syn::UseTree::Glob(_) => self.add(before),
        }
    }
}

impl Visit<'_> for Imports {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_tree(&item.tree, &[]);
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        self.add(&Vec::from_iter(path.segments.iter().map(|part| part.ident.to_string())));
        visit::visit_path(self, path);
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        if item.ident != "tests" {
            self.module.push(item.ident.to_string());
            visit::visit_item_mod(self, item);
            self.module.pop();
        }
    }
}

/// The siblings that a file imports and that are not below it. A re-export counts as above all.
fn upward_imports(source: &str, parent: &[&str], own: &[String], layers: &[&str]) -> Vec<String> {
    let rank = |name: &str| layers.iter().position(|layer| *layer == name);
    let own_rank = rank(&own[0]).unwrap_or_else(|| panic!("`{}` is not among {layers:?}", own[0]));
    let module = parent.iter().map(|part| part.to_string()).chain(own.iter().cloned()).collect();
    let inside = Imports::of(source, module).into_iter().filter_map(|path| {
        path.iter().take(parent.len()).eq(parent).then(|| path.get(parent.len()).cloned())?
    });
    inside.filter(|sibling| rank(sibling).is_none_or(|rank| rank > own_rank)).collect()
}

fn faults_below(checkout: &Path, root: &str, parent: &[&str]) -> Vec<String> {
    let (root, mut faults) = (checkout.join(root), Vec::new());
    let source = fs::read_to_string(&root).unwrap();
    let order = source.split_once(DECLARATION).unwrap().1.split_once('.').unwrap().0;
    let (layers, folder) = (Vec::from_iter(order.split(", ")), root.parent().unwrap());
    let files = WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    // `fuzz.rs` is a test.
    for file in files.filter(|it| {
        it.extension().is_some_and(|it| it == "rs") && *it != root && !it.ends_with("fuzz.rs")
    }) {
        let below: PathBuf = file.strip_prefix(folder).unwrap().with_extension("");
        let own = below.iter().map(|part| part.to_str().unwrap().to_owned());
        let own: Vec<String> = own.filter(|part| part != "mod").collect();
        let name = file.strip_prefix(checkout).unwrap().display().to_string().replace('\\', "/");
        let upward = upward_imports(&fs::read_to_string(&file).unwrap(), parent, &own, &layers);
        faults.extend(upward.iter().map(|sibling| format!("{name} imports {sibling}")));
    }
    faults
}

#[test]
fn every_folder_imports_only_from_those_below_it() {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap();
    let faults = LAYERED.iter().flat_map(|(root, parent)| faults_below(checkout, root, parent));
    assert_eq!(Vec::from_iter(faults), EXCEPTIONS);
}

#[test]
fn an_upward_import_is_found_however_it_is_written() {
    let own = ["middle".to_owned(), "file".to_owned()];
    for (source, expected) in [
        ("use crate::top::{low::A, middle::B}; use crate::other::high; use super::C;", &[][..]),
        ("use crate::top::{low, high::{A, B}};", &["high", "high"]),
        ("fn f() { super::super::high::g() }", &["high"]),
        ("use crate::top::Reexported;", &["Reexported"]),
        ("mod tests { use crate::top::high; }", &[]),
    ] {
        assert_eq!(upward_imports(source, &["top"], &own, &["low", "middle", "high"]), expected);
    }
}
