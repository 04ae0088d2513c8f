//! Reads what rustc prints while it runs.

use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, Stdio};

pub use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};

#[derive(Default)]
pub struct Outcome {
    pub is_success: bool,
    pub errors: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    /// What would tell cargo and the user about a failure.
    pub report: String,
}

/// Runs rustc to its end. `on_artifact` gets each announcement of a finished file, with the
/// warnings so far. If it returns false, rustc is stopped.
pub fn run(
    command: &mut Command,
    on_artifact: impl FnMut(&str, &[Diagnostic]) -> bool,
) -> io::Result<Outcome> {
    let mut rustc = command.stderr(Stdio::piped()).spawn()?;
    let outcome = read(&mut rustc, on_artifact)?;
    Ok(Outcome { is_success: rustc.wait()?.success(), ..outcome })
}

/// Does the same for a rustc that has been started, but does not wait for its exit.
pub fn read(
    rustc: &mut Child,
    mut on_artifact: impl FnMut(&str, &[Diagnostic]) -> bool,
) -> io::Result<Outcome> {
    let mut outcome = Outcome::default();
    for row in BufReader::new(rustc.stderr.take().expect("it is piped")).split(b'\n') {
        let row = String::from_utf8_lossy(&row?).into_owned();
        if row.starts_with(r#"{"$message_type":"artifact""#) {
            if !on_artifact(&row, &outcome.warnings) {
                rustc.kill()?;
                break;
            }
            continue;
        }
        match serde_json::from_str::<Diagnostic>(&row) {
            Ok(warning)
                if warning.level == DiagnosticLevel::Warning && is_deprecation(&warning) =>
            {
                outcome.warnings.push(warning);
                continue;
            }
            Ok(error) if error.level == DiagnosticLevel::Error && !error.spans.is_empty() => {
                outcome.errors.push(error);
            }
            _ => {}
        }
        outcome.report += &(row + "\n");
    }
    Ok(outcome)
}

fn is_deprecation(warning: &Diagnostic) -> bool {
    code_of(warning) == "deprecated"
}

pub fn code_of(diagnostic: &Diagnostic) -> &str {
    diagnostic.code.as_ref().map_or("", |code| &code.code)
}

/// Returns the span, and then the calls of the macros that it comes from, innermost first.
pub fn with_callers(span: &DiagnosticSpan) -> impl Iterator<Item = &DiagnosticSpan> {
    std::iter::successors(Some(span), |span| span.expansion.as_ref().map(|call| &call.span))
}
