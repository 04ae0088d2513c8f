//! Keeps scripts and plugins up to date with their files. It reads and builds them on a thread of
//! its own, so that it delays no line.

mod crates;
mod manifests;
mod package;
mod plugins;
mod scaffold;
mod scan;
mod scripts;
mod thread;
mod watch;

use std::path::Path;

use sideline_common::messages::reload::{Batch, Cause, Order, Problem};
use sideline_common::messages::reply::{Diagnostic, Level, Status};
use sideline_common::system::shown;

pub use self::thread::Thread;
use crate::rustc::diagnostics::Report;

fn problem_in(file: &Path, reason: impl std::fmt::Display) -> Problem {
    let (file, reason) = (shown(file), reason.to_string());
    let report = Report::new(Level::Error, &reason, 0..0);
    let diagnostics = vec![report.render_without_source(&file)];
    Problem { status: Status::CompileError, message: format!("{file}: {reason}"), diagnostics }
}

fn problem_of(diagnostics: Vec<Diagnostic>) -> Problem {
    let message = diagnostics.first().map_or("it does not compile".into(), |first| {
        format!("{}:{}: {}", first.file.as_deref().unwrap_or_default(), first.line, first.message)
    });
    Problem { status: Status::CompileError, message, diagnostics }
}
