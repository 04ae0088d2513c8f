//! Reads the rows of `--at`, and explains a game that has no frame point.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, bail};
use sideline_common::system::shown;
use sideline_mirror::{BuiltGame, Row};

const MOST_CANDIDATES: usize = 40;

/// The file's path starts at the working folder, or else at the workspace's root. `word` is the
/// option or the command that has named the row.
pub fn parse(text: &str, workspace: &Path, word: &str) -> anyhow::Result<Row> {
    let parts = text.rsplit_once(':').and_then(|(file, row)| Some((file, row.parse().ok()?)));
    let (file, row) = parts.with_context(|| {
        format!("`{word} {text}` names no row; write it as in `{word} src/main.rs:40`")
    })?;
    let in_workspace = || workspace.join(file).canonicalize();
    let file = (Path::new(file).canonicalize().or_else(|_| in_workspace()))
        .with_context(|| format!("cannot find {file}, which `{word}` names"))?;
    Ok(Row { file, row })
}

pub fn text_of(row: &Row) -> String {
    let source = std::fs::read_to_string(&row.file).unwrap_or_default();
    source.lines().nth(row.row.saturating_sub(1)).unwrap_or_default().trim().into()
}

/// Moves the row to the nearest one that has this text. If none has, it keeps its number.
pub fn follow(row: &mut Row, text: &str) {
    let source = std::fs::read_to_string(&row.file).unwrap_or_default();
    let same = (1_usize..).zip(source.lines()).filter(|(_, it)| it.trim() == text);
    let nearest = same.map(|(number, _)| number).min_by_key(|number| number.abs_diff(row.row));
    row.row = nearest.unwrap_or(row.row);
}

pub fn check(game: &BuiltGame, rows: &[Row]) -> anyhow::Result<()> {
    let missed = rows.iter().enumerate().find(|(at, _)| !game.survey.rows_found.contains(at));
    let mut problem = match missed {
        Some((_, Row { file, row })) => format!(
            "lines cannot run at {}:{row}. It must be a row inside a function that this game is \
             built with, outside any macro call, and not in a `const fn`",
            shown(file)
        ),
        None if game.project.points.is_empty() => "cannot tell where this game's frames turn. \
             Name a row that it passes in every frame, with `--at FILE:ROW`"
            .into(),
        None => return Ok(()),
    };
    let candidates = &game.survey.candidates;
    problem += if candidates.is_empty() { "" } else { ". These rows are the first in a loop:" };
    for candidate in candidates.iter().take(MOST_CANDIDATES) {
        write!(problem, "\n  --at {}", candidate.replace('\t', "    "))?;
    }
    if candidates.len() > MOST_CANDIDATES {
        write!(problem, "\n  and {} more", candidates.len() - MOST_CANDIDATES)?;
    }
    bail!(problem)
}
