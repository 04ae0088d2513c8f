//! Searches the tokens of a package's source files.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use cargo_metadata::{Package, Target};
use sideline::Syntax;
use walkdir::{DirEntry, WalkDir};

/// Returns whether one of the words occurs in the code of a target that `is_meant` accepts: in its
/// root file, or in a module that may belong to it.
pub fn mentions(package: &Package, is_meant: impl Fn(&Target) -> bool, words: &[&str]) -> bool {
    let mut codes = files_of(package, is_meant).into_iter().map(|file| tokens_of(&file).concat());
    codes.any(|code| words.iter().any(|word| code.contains(word)))
}

/// Returns the name of each struct that derives `Expose` and has a lifetime parameter.
pub fn states_with_lifetimes(package: &Package, is_meant: fn(&Target) -> bool) -> Vec<String> {
    let mut states = Vec::new();
    for tokens in files_of(package, is_meant).iter().map(|file| tokens_of(file)) {
        let mut is_exposed = false;
        for (at, token) in tokens.iter().enumerate() {
            match (&**token, &tokens[at + 1..]) {
                ("Expose", _) => is_exposed = true,
                ("struct", [name, open, first, ..]) if is_exposed => {
                    states.extend((open == "<" && first.starts_with('\'')).then(|| name.clone()));
                }
                // Either `Expose` was part of an import, or the struct's header has ended.
                (";" | "{", _) => is_exposed = false,
                _ => {}
            }
        }
    }
    states
}

fn files_of(package: &Package, is_meant: impl Fn(&Target) -> bool) -> BTreeSet<PathBuf> {
    let roots: HashSet<&Path> = package.targets.iter().map(root_of).collect();
    let declared_by_any: HashSet<String> = roots.iter().flat_map(|it| modules_of(it)).collect();
    let mut files = BTreeSet::new();
    for target in package.targets.iter().filter(|target| is_meant(target)) {
        let (root, declared) = (root_of(target), modules_of(root_of(target)));
        // A file or folder beside a target's root is taken to belong to that target, unless only
        // another target declares it.
        let may_own = |module: &PathBuf| {
            let name = module.file_stem().unwrap_or_default().to_string_lossy();
            declared.contains(&*name) || !declared_by_any.contains(&*name)
        };
        let folder = root.parent().filter(|_| !target.is_custom_build());
        let beside = folder.into_iter().flat_map(fs::read_dir).flatten().flatten();
        let modules = beside.map(|entry| entry.path()).filter(may_own).flat_map(sources_in);
        files.extend(modules.filter(|file| !roots.contains(&**file)).chain([root.into()]));
    }
    files
}

fn root_of(target: &Target) -> &Path {
    target.src_path.as_std_path()
}

fn sources_in(module: PathBuf) -> impl Iterator<Item = PathBuf> {
    let is_source = |entry: &DirEntry| !entry.path().join("CACHEDIR.TAG").exists();
    let entries = WalkDir::new(module).into_iter().filter_entry(is_source).flatten();
    entries.map(DirEntry::into_path).filter(|file| file.extension().is_some_and(|it| it == "rs"))
}

/// Returns the name in each `mod NAME;` of the file.
fn modules_of(root: &Path) -> HashSet<String> {
    let tokens = tokens_of(root);
    let declarations = tokens.windows(3).filter(|it| it[0] == "mod" && it[2] == ";");
    declarations.map(|it| it[1].clone()).collect()
}

/// Returns the file's tokens, without comments and string literals.
fn tokens_of(file: &Path) -> Vec<String> {
    let text = fs::read_to_string(file).unwrap_or_default();
    let pieces = sideline::scan(&text).into_iter();
    let code = pieces.filter(|(_, syntax)| !matches!(syntax, Syntax::Comment | Syntax::Text));
    code.map(|(range, _)| text[range].into()).collect()
}
