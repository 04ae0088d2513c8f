//! What a package's source files mention.

use std::fs;
use std::path::Path;

use cargo_metadata::{Package, Target};
use sideline::Syntax;
use walkdir::{DirEntry, WalkDir};

/// Whether such a target's root, or a module that may be its, has one of the words in its code.
pub fn mentions(package: &Package, is_meant: impl Fn(&Target) -> bool, words: &[&str]) -> bool {
    package.targets.iter().filter(|target| is_meant(target)).any(|target| {
        let root = target.src_path.as_std_path();
        let folder = root.parent().filter(|_| !target.is_custom_build());
        let beside = folder.into_iter().flat_map(fs::read_dir).flatten().flatten();
        let modules = beside.map(|entry| entry.path()).filter(|it| may_own(package, target, it));
        let is_source = |entry: &DirEntry| !entry.path().join("CACHEDIR.TAG").exists();
        let entries = modules.flat_map(|it| WalkDir::new(it).into_iter().filter_entry(is_source));
        let mut files = entries.flatten().map(DirEntry::into_path);
        let is_module = |file: &Path| {
            file.extension().is_some_and(|it| it == "rs")
                && package.targets.iter().all(|target| target.src_path != file)
        };
        has_word(root, words) || files.any(|file| is_module(&file) && has_word(&file, words))
    })
}

/// A file or folder beside a root is that target's, unless only another declares it.
fn may_own(package: &Package, target: &Target, module: &Path) -> bool {
    let name = module.file_stem().unwrap_or_default().to_string_lossy();
    let declares =
        |target: &Target| has_word(target.src_path.as_std_path(), &[&format!("mod {name};")]);
    declares(target) || !package.targets.iter().any(declares)
}

fn has_word(file: &Path, words: &[&str]) -> bool {
    let text = fs::read_to_string(file).unwrap_or_default();
    let pieces = sideline::scan(&text).into_iter();
    let code = pieces.filter(|(_, syntax)| !matches!(syntax, Syntax::Comment | Syntax::Text));
    let unspaced: String = code.map(|(range, _)| &text[range]).collect();
    words.iter().any(|word| unspaced.contains(&word.replace(' ', "")))
}
