//! `sideline doctor`: checks a project's setup by reading it, without building anything.

mod flags;
mod packages;
mod settings;
mod sources;
mod toolchain;

use std::io::{self, Write};

use crate::project;

/// The result of one check.
pub enum Finding {
    Fine(String),
    /// The console works, but with a limitation.
    Note(String),
    Problem {
        what: String,
        cure: String,
    },
}

impl Finding {
    fn problem(what: impl Into<String>, cure: impl Into<String>) -> Self {
        Self::Problem { what: what.into(), cure: cure.into() }
    }
}

/// Runs all checks and prints the findings. Returns true if there is no problem.
pub fn examine(profile: &str, is_portable: bool) -> anyhow::Result<bool> {
    let workspace = project::read()?;
    let mut findings = toolchain::examine(is_portable);
    findings.extend(packages::examine(&workspace, is_portable));
    findings.extend(settings::examine(
        workspace.workspace_root.as_std_path(),
        profile,
        is_portable,
    )?);

    let (mut out, mut problems) = (io::stdout().lock(), 0);
    for finding in findings {
        match finding {
            Finding::Fine(what) => writeln!(out, "ok    {what}")?,
            Finding::Note(what) => writeln!(out, "note  {what}")?,
            Finding::Problem { what, cure } => {
                writeln!(out, "FIX   {what}\n        {}", cure.replace('\n', "\n        "))?;
                problems += 1;
            }
        }
    }
    match problems {
        0 => writeln!(out, "\nNothing to fix.")?,
        _ => writeln!(out, "\n{problems} to fix.")?,
    }
    Ok(problems == 0)
}
