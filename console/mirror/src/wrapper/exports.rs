//! Has the system's linker keep all of the game's code. It takes an object file out of a library only
//! if it is asked for a symbol of that file, so it is asked for one of each.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::Path;

use anyhow::{Context, ensure};
use object::ReadCache;
use object::read::archive::{ArchiveFile, ArchiveOffset};
use proc_macro2::{TokenStream, TokenTree};
use sideline_link::Format;

use super::unit::Unit;
use crate::rustc::invocation::Invocation;
use crate::rustc::messages::Diagnostic;

/// The game's `main` has these two: a function that panics, and a pointer to it.
const STAND_IN: &str = "__sideline_missing_function";
const POINTER_TO_STAND_IN: &str = "__sideline_missing_import";

/// What the linkers of GNU, LLVM and Apple write before and after a symbol that they lack.
const COMPLAINTS: [(&str, char); 4] = [
    ("undefined reference to `", '\''),
    ("undefined symbol: __declspec(dllimport) ", '\n'),
    ("undefined symbol: ", '\n'),
    ("  \"", '"'),
];

/// Returns one symbol of each of rustc's object files, in the libraries that `main` is linked with.
pub fn anchors(unit: &Unit, main: &Invocation) -> anyhow::Result<Vec<String>> {
    // rustc prints the linker's command before it finds that there is no such program.
    let listing = main
        .clone()
        .with("--print", "link-args")
        .with("-C", format!("linker={}", unit.folder.join("none").display()));
    let listed = unit.command(&listing, "main")?.output()?;
    let words: TokenStream = String::from_utf8_lossy(&listed.stdout).parse().unwrap_or_default();
    let texts = words.into_iter().filter(|word| matches!(word, TokenTree::Literal(_)));
    let texts = texts.flat_map(|word| syn::parse2::<syn::LitStr>(word.into())).map(|it| it.value());
    // Each library gets its own copy of the compiler's helper functions.
    let libraries = Vec::from_iter(
        texts.filter(|it| it.ends_with(".rlib") && !it.contains("libcompiler_builtins-")),
    );
    ensure!(
        !libraries.is_empty(),
        "rustc names no libraries: {}",
        String::from_utf8_lossy(&listed.stderr)
    );
    let each = libraries
        .iter()
        .map(|it| anchors_in(it.as_ref()).with_context(|| format!("cannot read {it}")));
    Ok(each.collect::<anyhow::Result<Vec<_>>>()?.concat())
}

fn anchors_in(library: &Path) -> anyhow::Result<Vec<String>> {
    let content = ReadCache::new(File::open(library)?);
    let (archive, mut shortest) = (ArchiveFile::parse(&content)?, BTreeMap::new());
    for symbol in archive.symbols()?.into_iter().flatten() {
        let (symbol, is_mangled) = (symbol?, |name: &[u8]| {
            [&b"_ZN"[..], b"_R", b"__ZN", b"__R"].iter().any(|it| name.starts_with(it))
        });
        // Several files may have one of the compiler's own symbols, such as the description of a panic.
        let is_own = !symbol.name().ends_with(b"__rust_panic_type_info");
        if is_own && is_mangled(symbol.name()) {
            let known = shortest.entry(symbol.offset().0).or_insert(symbol.name());
            *known = std::cmp::min_by_key(*known, symbol.name(), |name| name.len());
        }
    }
    // The others are C++ code, which is linked only as far as Rust code refers to it.
    let is_rust =
        |at| archive.member(ArchiveOffset(at)).is_ok_and(|it| it.name().ends_with(b".rcgu.o"));
    shortest.retain(|&at, _| is_rust(at));
    Ok(shortest.into_values().map(|name| String::from_utf8_lossy(name).into()).collect())
}

/// Returns the linker's arguments that keep and export all the code.
pub fn arguments(format: Format, anchors: &[String]) -> Vec<String> {
    // On Linux, a game that has a console of its own has a second copy of one of the agent's symbols. And
    // two versions of a crate may define one C symbol in files that an ordinary link leaves out.
    let (general, ask): (&[&str], _) = match format {
        Format::Elf => (&["-Wl,--export-dynamic,--allow-multiple-definition"], "-Wl,-u,"),
        Format::MachO => (&["-Wl,-export_dynamic"], "-Wl,-u,"),
        Format::Pe => {
            (&["/DEBUG", "/OPT:NOREF", "/INCREMENTAL:NO", "/FORCE:MULTIPLE"], "/INCLUDE:")
        }
    };
    let asked = anchors.iter().map(|symbol| format!("{ask}{symbol}"));
    general.iter().map(|it| it.to_string()).chain(asked).collect()
}

/// Returns the linker's arguments that make each of these symbols a function that panics.
pub fn replacements(format: Format, missing: &BTreeSet<String>) -> Vec<String> {
    let replace = |symbol: &String| match format {
        Format::Elf => format!("-Wl,--defsym={symbol}={STAND_IN}"),
        Format::MachO => format!("-Wl,-alias,_{STAND_IN},{symbol}"),
        Format::Pe if symbol.starts_with("__imp_") => {
            format!("/ALTERNATENAME:{symbol}={POINTER_TO_STAND_IN}")
        }
        Format::Pe => format!("/ALTERNATENAME:{symbol}={STAND_IN}"),
    };
    missing.iter().map(replace).collect()
}

/// Returns whether an executable has that function, by looking for its message.
pub fn has_stand_in(executable: &[u8]) -> bool {
    memchr::memmem::find(executable, b"that none of the game's libraries defines").is_some()
}

/// Returns the C symbols that the linker has not found. `report` has rustc's messages as JSON.
pub fn missing_symbols(report: &str) -> BTreeSet<String> {
    let errors = report.lines().flat_map(serde_json::from_str::<Diagnostic>);
    errors.flat_map(|error| error.children).flat_map(|note| missing_in(&note.message)).collect()
}

fn missing_in(said: &str) -> Vec<String> {
    let of_row = |row: &str| {
        let (start, rest, end) = COMPLAINTS
            .iter()
            .find_map(|&(start, end)| Some((start, row.split_once(start)?.1, end)))?;
        let name = rest.split(end).next()?;
        let is_plain = name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_');
        is_plain
            .then(|| format!("{}{name}", if start.contains("dllimport") { "__imp_" } else { "" }))
    };
    // Microsoft's linker speaks the user's language, so each word after its code counts. A replacement
    // for a word that is no missing symbol has no effect.
    let of_microsoft =
        said.lines().filter_map(|row| row.split_once("LNK2001").or(row.split_once("LNK2019")));
    let words = of_microsoft
        .flat_map(|(_, rest)| rest.split(|it: char| !it.is_ascii_alphanumeric() && it != '_'));
    said.lines()
        .filter_map(of_row)
        .chain(words.filter(|it| !it.is_empty()).map(String::from))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_linker_s_complaint_is_understood() {
        let said = "main.rs:4: undefined reference to `gnu'\n\
            rust-lld: error: undefined symbol: llvm\n\
            rust-lld: error: undefined symbol: __declspec(dllimport) imported\r\n\
            a.o : error LNK2019: Symbol \"msvc\".\n\
            Undefined symbols for architecture arm64:\n  \"_apple\", referenced from:\n\
            rust-lld: error: undefined symbol: game::play";
        assert_eq!(missing_in(said), ["gnu", "llvm", "__imp_imported", "_apple", "Symbol", "msvc"]);
    }
}
