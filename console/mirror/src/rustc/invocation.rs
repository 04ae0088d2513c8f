//! rustc's command line, as options that can be read and replaced.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};

/// The options that take a value, apart from those of one letter.
const LONG_OPTIONS: &str = "allow cap-lints cfg check-cfg codegen color crate-name crate-type deny \
    diagnostic-width edition emit error-format explain extern forbid force-warn json out-dir print \
    remap-path-prefix remap-path-scope sysroot target warn";
const SHORT_OPTIONS: &str = "ACDFLWZlo";

#[derive(Clone, Serialize, Deserialize)]
pub struct Invocation {
    pub rustc: PathBuf,
    /// Each option with its value, if it takes one. The input file is the value of an empty option.
    options: Vec<(String, Option<String>)>,
}

impl Invocation {
    pub fn parse(rustc: PathBuf, arguments: impl Iterator<Item = String>) -> Self {
        // cargo moves a command line that is too long into a file.
        let mut arguments =
            arguments.flat_map(|it| match it.strip_prefix('@').map(fs::read_to_string) {
                Some(Ok(text)) => text.lines().map(str::to_owned).collect(),
                _ => vec![it],
            });
        let mut options = Vec::new();
        while let Some(argument) = arguments.next() {
            let (option, attached) = match (argument.strip_prefix("--"), argument.strip_prefix('-'))
            {
                (Some(long), _) => match long.split_once('=') {
                    Some((name, value)) => (format!("--{name}"), Some(value)),
                    None => (argument.clone(), None),
                },
                (_, Some(short)) if short.starts_with(|c| SHORT_OPTIONS.contains(c)) => {
                    (argument[..2].to_owned(), Some(&short[1..]).filter(|it| !it.is_empty()))
                }
                (_, Some(_)) => (argument.clone(), None),
                _ => (String::new(), Some(&*argument)),
            };
            let name = option.trim_start_matches('-');
            let takes_value = LONG_OPTIONS.split_whitespace().any(|known| known == name)
                || name.len() == 1 && SHORT_OPTIONS.contains(name);
            let value =
                attached.map(str::to_owned).or_else(|| takes_value.then(|| arguments.next())?);
            options.push((if option == "--codegen" { "-C".into() } else { option }, value));
        }
        Self { rustc, options }
    }

    pub fn options(&self) -> impl Iterator<Item = (&str, &str)> {
        self.options.iter().map(|(option, value)| (&**option, value.as_deref().unwrap_or_default()))
    }

    pub fn values<'a>(&'a self, wanted: &'a str) -> impl Iterator<Item = &'a str> {
        self.options().filter(move |(option, _)| *option == wanted).map(|(_, value)| value)
    }

    pub fn value<'a>(&'a self, wanted: &'a str) -> Option<&'a str> {
        self.values(wanted).last()
    }

    pub fn input(&self) -> Option<&Path> {
        self.value("").map(Path::new)
    }

    pub fn out_folder(&self) -> &Path {
        Path::new(self.value("--out-dir").unwrap_or("."))
    }

    /// Returns what follows the crate's name in the names of its files.
    pub fn file_suffix(&self) -> &str {
        self.values("-C").filter_map(|it| it.strip_prefix("extra-filename=")).last().unwrap_or("")
    }

    /// Returns the file of each direct dependency, by the name that the crate uses for it.
    pub fn externs(&self) -> BTreeMap<String, PathBuf> {
        let named = self.values("--extern").filter_map(|value| value.split_once('='));
        // Modifiers come before the name, as in `priv:log`.
        named
            .map(|(name, file)| (name.rsplit(':').next().unwrap_or(name).into(), file.into()))
            .collect()
    }

    pub fn dependency_folders(&self) -> Vec<PathBuf> {
        let searched = self.values("-L").filter_map(|it| it.strip_prefix("dependency="));
        let direct = self.externs().into_values().map(|file| file.with_file_name(""));
        let mut all: Vec<_> = searched.map(PathBuf::from).chain(direct).collect();
        all.sort();
        all.dedup();
        all
    }

    pub fn with(mut self, option: &str, value: impl ToString) -> Self {
        self.options.push((option.into(), Some(value.to_string())));
        self
    }

    /// Adds a dependency. Its metadata is named too, as a library need not contain that.
    pub fn with_crate(self, name: &str, file: &Path) -> Self {
        let files = ["rlib", "rmeta"].map(|ending| file.with_extension(ending)).into_iter();
        files
            .filter(|file| file.exists())
            .fold(self, |all, file| all.with("--extern", format!("{name}={}", file.display())))
    }

    /// Removes the options with this name whose value starts with `start`.
    pub fn without(mut self, option: &str, start: &str) -> Self {
        let is_meant = |value: &Option<String>| value.as_deref().unwrap_or("").starts_with(start);
        self.options.retain(|(name, value)| name != option || !is_meant(value));
        self
    }

    pub fn replacing(self, option: &str, value: impl ToString) -> Self {
        self.without(option, "").with(option, value)
    }

    /// Returns the command. Its arguments are written to `file`, as there may be too many to pass.
    pub fn command(&self, file: &Path) -> std::io::Result<Command> {
        let rows = self.options.iter().map(|(option, value)| match (&**option, value) {
            ("", Some(input)) => format!("{input}\n"),
            (_, Some(value)) => format!("{option}\n{value}\n"),
            (_, None) => format!("{option}\n"),
        });
        fs::write(file, rows.collect::<String>())?;
        let mut command = Command::new(&self.rustc);
        command.arg(format!("@{}", file.display()));
        Ok(command)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_an_option_is_read() {
        let line = "--crate-name game --edition=2021 src/main.rs -Cpanic=abort -C extra-filename=-1 \
                    --codegen lto --test -g --extern priv:log=/d/liblog-2.rlib -L dependency=/e -lm";
        let parsed = Invocation::parse("rustc".into(), line.split_whitespace().map(str::to_owned));
        assert_eq!(
            Vec::from_iter(parsed.values("-C")),
            ["panic=abort", "extra-filename=-1", "lto"]
        );
        assert_eq!((parsed.input(), parsed.file_suffix()), (Some("src/main.rs".as_ref()), "-1"));
        assert_eq!((parsed.value("--test"), parsed.value("-l")), (Some(""), Some("m")));
        assert_eq!(parsed.externs(), [("log".into(), "/d/liblog-2.rlib".into())].into());
        assert_eq!(parsed.dependency_folders(), [Path::new("/d"), Path::new("/e")]);
        assert_eq!(parsed.without("-C", "panic").values("-C").count(), 2);
    }
}
