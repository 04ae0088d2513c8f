//! Finds a short path by which a typed line can name a type, given the path of its definition.

use std::collections::BTreeSet;

use sideline_common::messages::project::{ALL_CRATES, SCOPE_CRATE};

use super::public_paths::{WITNESS, failed_rows};
use super::rustc_json::Diagnostic;
use super::{Generated, at_point};
use crate::game::GameInfo;

pub struct TypePaths<'a> {
    /// Each of its first rows has an error unless a candidate names the type.
    pub probe: Generated,
    candidates: Vec<(&'a str, String)>,
}

impl<'a> TypePaths<'a> {
    pub fn new(paths: impl Iterator<Item = &'a str>, game: &GameInfo) -> Self {
        let (mut rows, mut definitions, mut candidates) =
            (String::new(), String::new(), Vec::new());
        let is_path = |path: &&str| syn::parse_str::<syn::Path>(path).is_ok();
        for (number, path) in paths.filter(is_path).enumerate() {
            let Some((home, rest)) = path.split_once("::") else { continue };
            let alias = game.project.as_ref().and_then(|it| it.crates.get(home)?.first());
            let start = alias
                .map_or(format!("::{home}"), |it| format!("::{SCOPE_CRATE}::{ALL_CRATES}::r#{it}"));
            definitions += &format!("use {start}::{rest} as __Defined{number};\n");
            for candidate in candidates_for(home, rest) {
                let row = candidates.len();
                rows += &format!(
                    "fn __try_{row}() {{ [{candidate}::__sideline_witness(), __Defined{number}::__sideline_witness()]; }}\n"
                );
                candidates.push((path, candidate));
            }
        }
        let lifted = game.point.as_ref().map_or("", |point| &point.lifted);
        let (root, prelude) = (at_point::root(game), game.prelude.replace('\n', " "));
        // The last error comes late enough for all the others, and keeps rustc from making a library.
        let file = format!(
            "{root} mod __paths {{ {lifted} use ::sideline_prelude::*; mod __inner {{ {prelude} {rows}{definitions}{WITNESS} fn __end() -> u8 {{}} \
             use super::*; }} }}"
        );
        Self {
            probe: Generated { needs_all_errors: true, ..Generated::of_probe(file) },
            candidates,
        }
    }

    /// Returns each path that has a spelling, with the shortest one.
    pub fn found(self, errors: &[Diagnostic]) -> impl Iterator<Item = (&'a str, String)> {
        let (failed, mut seen) = (failed_rows(errors), BTreeSet::new());
        let is_answered =
            errors.iter().any(|it| it.code.as_ref().is_some_and(|it| it.code == "E0308"));
        let rows = self.candidates.into_iter().enumerate();
        let fine = Vec::from_iter(rows.filter(|(row, _)| is_answered && !failed.contains_key(row)));
        fine.into_iter().map(|(_, found)| found).filter(move |(path, _)| seen.insert(*path))
    }
}

/// A crate such as `bevy_ecs` is often reached as `bevy::ecs`.
fn candidates_for(home: &str, rest: &str) -> Vec<String> {
    let (modules, name) = rest.rsplit_once("::").unwrap_or(("", rest));
    let modules = Vec::from_iter(modules.split("::").filter(|it| !it.is_empty()));
    let starts =
        ["crate".into(), home.into(), home.replacen('_', "::", 1), format!("{home}::prelude")];
    let mut all = vec![name.to_owned()];
    for kept in 0..=modules.len() {
        let path = |start: &String| [&[&**start], &modules[..kept], &[name]].concat().join("::");
        all.extend(starts[..if kept == 0 { 4 } else { 3 }].iter().map(path));
    }
    all.dedup();
    all
}
