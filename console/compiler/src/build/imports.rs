//! Suggests the import of one of the game's items. Stable rustc suggests only those of std.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::builder::{Builder, LineFailure};
use crate::codegen::{Purpose, Typed};
use crate::game::GameInfo;
use crate::rustc::{Deadline, Urgency};

const KEYWORDS: [&str; 7] = ["const", "enum", "static", "struct", "trait", "type", "union"];

/// rustc reports no more errors than a few times this.
const MOST_CANDIDATES: usize = 12;

/// The files that seem to declare each capitalised name.
pub(super) type Declarations = HashMap<String, Vec<PathBuf>>;

impl Builder {
    pub(super) fn suggest_import(
        &mut self,
        mut failure: LineFailure,
        typed: &Typed,
        urgency: Urgency,
        deadline: &mut Deadline<'_>,
    ) -> LineFailure {
        if let LineFailure::Errors(errors) = &mut failure
            && let Some(error) =
                errors.first_mut().filter(|it| it.message.starts_with("cannot find"))
            && let Some(name) = typed.source.get(error.span.clone())
            && let Some(path) = self.path_of(name, urgency, deadline)
        {
            error.rendered += &format!("\n  = help: the game has this item:\n        use {path};");
            error.mended = Some(format!("use {path}; {}", typed.source));
        }
        failure
    }

    /// Has rustc try the likely paths, each in a row of one line.
    fn path_of(
        &mut self,
        name: &str,
        urgency: Urgency,
        deadline: &mut Deadline<'_>,
    ) -> Option<String> {
        name.starts_with(char::is_uppercase).then_some(())?;
        let files =
            self.declarations.get_or_insert_with(|| declarations_in(&self.game)).get(name)?;
        let paths = Vec::from_iter(
            files.iter().flat_map(|file| paths_in(file, name)).take(MOST_CANDIDATES),
        );
        let source = paths.iter().map(|path| format!("{{ use {path}; }}\n")).collect();
        let failed = match self.find(
            &Typed { source, purpose: Purpose::Type, ..Typed::default() },
            urgency,
            deadline,
        ) {
            Err(LineFailure::Told(_)) => Vec::new(),
            Err(LineFailure::Errors(errors)) => Vec::from_iter(errors.iter().map(|it| it.line)),
            _ => return None,
        };
        (1..).zip(paths).find(|(row, _)| !failed.contains(row)).map(|(_, path)| path)
    }
}

fn declarations_in(game: &GameInfo) -> Declarations {
    let mut all = Declarations::new();
    for file in game.sources().1 {
        for row in fs::read_to_string(&file).unwrap_or_default().lines() {
            let words = row.split(|c: char| !c.is_alphanumeric() && c != '_');
            let mut words = words.skip_while(|word| ["", "pub", "crate", "super"].contains(word));
            if let Some((keyword, name)) = words.next().zip(words.next())
                && KEYWORDS.contains(&keyword)
            {
                all.entry(name.into()).or_default().push(file.clone());
            }
        }
    }
    // A workspace may have other packages, which the game does not use.
    let own = game.state_crate();
    all.values_mut().filter(|files| files.len() > 1).for_each(|files| {
        files.sort_by_cached_key(|file| package_of(file).is_none_or(|(name, _)| name != own))
    });
    all
}

/// Returns the name of the package's crate, and its folder.
fn package_of(file: &Path) -> Option<(String, &Path)> {
    file.ancestors().find_map(|folder| {
        let manifest = fs::read_to_string(folder.join("Cargo.toml")).ok()?;
        let row = manifest.lines().find(|row| row.starts_with("name"))?;
        Some((row.split(['"', '\'']).nth(1)?.replace('-', "_"), folder))
    })
}

/// The item is in the file's module, and may be re-exported by any module around that.
fn paths_in(file: &Path, name: &str) -> Vec<String> {
    let Some((package, folder)) = package_of(file) else { return Vec::new() };
    let below = file.strip_prefix(folder).unwrap_or(file).with_extension("");
    let modules = below.iter().skip(1).filter_map(|it| it.to_str());
    let modules = Vec::from_iter(
        modules.filter(|it| !["lib", "main", "mod"].contains(it) && !it.contains(['-', ' '])),
    );
    let paths = (0..=modules.len()).flat_map(|kept| {
        ["crate", &package].map(|start| [&[start], &modules[..kept], &[name]].concat().join("::"))
    });
    paths.collect()
}
