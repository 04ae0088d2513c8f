//! The command line of the rustc that is expanding a macro.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::{env, fs};

/// The rustc options that take a value and matter here, each with its alternative spelling.
const OPTIONS: [(&str, &str); 10] = [
    ("-C", "--codegen"),
    ("-L", "-L"),
    ("-Z", "-Z"),
    ("--cfg", "--cfg"),
    ("--crate-name", "--crate-name"),
    ("--edition", "--edition"),
    ("--emit", "--emit"),
    ("--extern", "--extern"),
    ("--sysroot", "--sysroot"),
    ("--target", "--target"),
];

/// rustc's options, in the order given. There are none under rust-analyzer, which expands macros in
/// its own process.
pub struct Invocation {
    pub options: Vec<(&'static str, String)>,
}

impl Invocation {
    pub fn current() -> Self {
        let arguments = env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
        Self::parse(arguments.flat_map(expand_argument_file))
    }

    fn parse(mut arguments: impl Iterator<Item = String>) -> Self {
        let mut options = Vec::new();
        while let Some(argument) = arguments.next() {
            for (option, alias) in OPTIONS {
                let value = if argument == option || argument == alias {
                    arguments.next()
                } else {
                    attached_value(&argument, option).or_else(|| attached_value(&argument, alias))
                };
                if let Some(value) = value {
                    options.push((option, value));
                    break;
                }
            }
        }
        Self { options }
    }

    pub fn values(&self, wanted: &str) -> impl Iterator<Item = &str> {
        self.options.iter().filter(move |(option, _)| *option == wanted).map(|(_, value)| &**value)
    }

    /// Whether this run makes machine code, unlike `cargo check`, clippy and rustdoc.
    pub fn builds(&self) -> bool {
        self.values("--emit").flat_map(|kinds| kinds.split(',')).any(|kind| kind == "link")
    }

    /// Returns the direct dependencies, keyed by the name that the crate uses for them. A
    /// dependency has several files if its metadata is not embedded in its library, or if it has
    /// several crate types.
    pub fn externs(&self) -> BTreeMap<String, Vec<PathBuf>> {
        let mut externs = BTreeMap::<_, Vec<_>>::new();
        for (name, file) in self.values("--extern").filter_map(|value| value.split_once('=')) {
            // Modifiers come before the name, as in `priv:log`.
            let name = name.rsplit(':').next().unwrap_or(name);
            externs.entry(name.to_owned()).or_default().push(absolute(file));
        }
        externs
    }

    /// Returns the folders that hold the dependencies. Newer versions of cargo pass no `-L` for a
    /// direct dependency.
    pub fn dependency_folders(&self) -> BTreeSet<PathBuf> {
        let searched = self.values("-L").filter_map(|value| value.strip_prefix("dependency="));
        let direct = self.externs().into_values().flatten();
        searched.map(absolute).chain(direct.filter_map(|it| Some(it.parent()?.into()))).collect()
    }
}

fn attached_value(argument: &str, option: &str) -> Option<String> {
    let rest = argument.strip_prefix(option)?;
    let value = if option.starts_with("--") { rest.strip_prefix('=')? } else { rest };
    Some(value.to_owned())
}

/// cargo moves a command line that is too long into a file, with one argument on each line.
fn expand_argument_file(argument: String) -> Vec<String> {
    match argument.strip_prefix('@').map(fs::read_to_string) {
        Some(Ok(text)) => text.lines().map(str::to_owned).collect(),
        _ => vec![argument],
    }
}

fn absolute(path: &str) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_an_option_is_read() {
        let line = "src/main.rs -Clto -C panic=abort --codegen=a --codegen b --edition=2021 \
                    --extern priv:log=/d/liblog-1.rlib --extern proc_macro --emit=dep-info,link \
                    -L dependency=/d -Lnative=/n --target-dir x";
        let invocation = Invocation::parse(line.split_whitespace().map(str::to_owned));
        assert_eq!(invocation.values("-C").collect::<Vec<_>>(), ["lto", "panic=abort", "a", "b"]);
        assert_eq!(invocation.values("--edition").collect::<Vec<_>>(), ["2021"]);
        assert_eq!(invocation.values("--target").count(), 0);
        assert_eq!(invocation.externs(), [("log".into(), vec!["/d/liblog-1.rlib".into()])].into());
        assert_eq!(invocation.dependency_folders(), ["/d".into()].into());
        assert!(invocation.builds());
    }

    #[test]
    fn a_crate_keeps_both_its_files_and_their_folder_is_searched() {
        let line = "--extern a=/a/liba.so --extern a=/a/liba.rmeta -L dependency=/b";
        let invocation = Invocation::parse(line.split_whitespace().map(str::to_owned));
        assert_eq!(invocation.externs()["a"], ["/a/liba.so", "/a/liba.rmeta"].map(PathBuf::from));
        assert_eq!(invocation.dependency_folders(), ["/a".into(), "/b".into()].into());
    }
}
