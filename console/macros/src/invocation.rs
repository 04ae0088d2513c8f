//! The command line of the rustc that is expanding a macro.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{env, fs};

/// rustc's options that have a value and matter here, each with its other spelling.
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

/// Options in the order given. Empty under rust-analyzer, which expands macros in its own process.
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

    /// The direct dependencies, by the name that the crate knows them by.
    pub fn externs(&self) -> BTreeMap<String, PathBuf> {
        let named_files = self.values("--extern").filter_map(|value| value.split_once('='));
        named_files
            // Modifiers come before the name, as in `priv:log`.
            .map(|(name, file)| {
                (name.rsplit(':').next().unwrap_or(name).to_owned(), absolute(file))
            })
            .collect()
    }

    /// The folders that hold the indirect dependencies.
    pub fn dependency_folders(&self) -> Vec<PathBuf> {
        self.values("-L")
            .filter_map(|value| value.strip_prefix("dependency="))
            .map(absolute)
            .collect()
    }
}

fn attached_value(argument: &str, option: &str) -> Option<String> {
    let rest = argument.strip_prefix(option)?;
    let value = if option.starts_with("--") { rest.strip_prefix('=')? } else { rest };
    Some(value.to_owned())
}

/// cargo moves a command line that is too long into a file, one argument a row.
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
        assert_eq!(invocation.externs(), [("log".into(), "/d/liblog-1.rlib".into())].into());
        assert_eq!(invocation.dependency_folders(), [PathBuf::from("/d")]);
        assert!(invocation.builds());
    }
}
