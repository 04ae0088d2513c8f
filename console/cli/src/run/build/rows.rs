//! Reads the rows of `--at`, and explains a game that has no frame point.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, bail};
use sideline_common::system::{canonicalize, shown};
use sideline_mirror::{BuiltGame, Row};
use similar::{Algorithm, capture_diff_slices};

const MOST_CANDIDATES: usize = 40;

/// The file's path starts at the working folder, or else at the workspace's root. `word` is the
/// option or the command that has named the row.
pub fn parse(text: &str, workspace: &Path, word: &str) -> anyhow::Result<Row> {
    let parts = text.rsplit_once(':').and_then(|(file, row)| Some((file, row.parse().ok()?)));
    let (file, row) = parts.with_context(|| {
        format!("`{word} {text}` names no row; write it as in `{word} src/main.rs:40`")
    })?;
    let in_workspace = || canonicalize(workspace.join(file));
    let file = (canonicalize(file).or_else(|_| in_workspace()))
        .with_context(|| format!("cannot find {file}, which `{word}` names"))?;
    Ok(Row { file, row })
}

/// Returns the text of the row's file.
pub fn source_of(row: &Row) -> String {
    std::fs::read_to_string(&row.file).unwrap_or_default()
}

/// Moves the row to where edits have taken it. `source` is its file as it was, and is updated too.
pub fn follow(row: &mut Row, source: &mut String) {
    // The file is empty or missing in the middle of a save.
    if let Some(saved) = Some(source_of(row)).filter(|saved| !saved.is_empty()) {
        row.row = row_after_edit(row.row, &std::mem::replace(source, saved), source);
    }
}

fn row_after_edit(row: usize, old: &str, new: &str) -> usize {
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.lines().map(str::trim)));
    let (steps, at) = (capture_diff_slices(Algorithm::Patience, &old, &new), row.saturating_sub(1));
    let Some(step) = steps.iter().find(|step| step.old_range().contains(&at)) else { return row };
    let (offset, replacement) = (at - step.old_range().start, step.new_range());
    replacement.start + offset.min(replacement.len().saturating_sub(1)) + 1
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_that_is_edited_does_not_jump_to_its_twin() {
        let old = "loop {\ndraw();\n}\nfn wait() {\ndraw();\n}";
        for (new, row) in [
            ("loop {\ndraw(); more();\n}\nfn wait() {\ndraw();\n}", 2),
            ("// a\n// b\nloop {\n    draw();\n}\nfn wait() {\ndraw();\n}", 4),
            ("loop {\nfirst();\ndraw();\n}\nfn wait() {\n}", 3),
        ] {
            assert_eq!(row_after_edit(2, old, new), row, "{new}");
        }
    }
}
