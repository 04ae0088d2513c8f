//! Keeps scripts and plugins up to date with their files. This is the game's side of it: all
//! reading and building happens on a thread of its own, so that it holds up no frame and no line.

mod crates;
mod manifests;
mod package;
mod plugins;
mod scaffold;
mod scan;
mod scripts;
mod thread;
mod watch;

use std::any::Any;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use sideline_api::runtime::output::{self, OutputKind};

use self::thread::Thread;
use crate::blueprint::Blueprint;
use crate::compile::SCRIPT_ROOT;
use crate::diagnostics::Diagnostic;
use crate::options::Options;
use crate::reply::{Reply, Status};
use crate::stage::{Offer, Stage};
use crate::worker::Waker;

/// A panic names the copy of a script that was compiled, and the report must name the original.
static SCRIPTS_FOLDER: OnceLock<PathBuf> = OnceLock::new();

/// What someone has asked for.
#[derive(Clone)]
pub enum Order {
    Scan { is_command: bool },
    New { is_plugin: bool, name: String },
}

/// Why there is a [`Batch`].
#[derive(Clone)]
enum Cause {
    /// A game that does not watch starts with its plugins alone.
    Start {
        watches: bool,
    },
    Saved,
    Asked(Order),
}

/// What keeps a script or plugin from being built.
#[derive(Clone, PartialEq)]
struct Problem {
    status: Status,
    message: String,
    diagnostics: Vec<Diagnostic>,
}

/// All scripts and plugins, as their files are now.
#[derive(Default)]
struct Batch {
    groups: Vec<Vec<Offer>>,
    /// False if only the plugins were looked at.
    has_scripts: bool,
    problems: Vec<Problem>,
    /// Of what was built for this batch.
    warnings: Vec<Diagnostic>,
    /// The console's own words.
    remarks: Vec<String>,
    elapsed: Duration,
}

pub struct Reloader {
    /// `None` for a game that has neither folder.
    thread: Option<Thread>,
    has_begun: bool,
    is_starting: bool,
    reply: Option<Reply>,
    /// A save that changes nothing about them does not repeat them.
    known_problems: Vec<Problem>,
}

impl Reloader {
    pub fn start(blueprint: Arc<Blueprint>, options: Options, waker: Waker) -> Self {
        let is_needed = options.scripts_dir.is_some() || options.plugins_dir.is_some();
        let thread = is_needed.then(|| Thread::start(blueprint, options, waker)).flatten();
        Self {
            thread,
            has_begun: false,
            is_starting: false,
            reply: None,
            known_problems: Vec::new(),
        }
    }

    /// Only the first call counts.
    pub fn begin(&mut self, watches: bool) {
        if let (Some(thread), false) = (&self.thread, std::mem::replace(&mut self.has_begun, true))
        {
            self.is_starting = true;
            thread.send(Cause::Start { watches });
        }
    }

    /// Whether what was there at the start is still being built.
    pub fn is_starting(&self) -> bool {
        self.is_starting
    }

    /// One at a time: the next must wait for [`take_reply`](Self::take_reply).
    pub fn ask(&mut self, order: Order) {
        match (&self.thread, order) {
            (Some(thread), order) => thread.send(Cause::Asked(order)),
            (None, Order::Scan { .. }) => self.reply = Some(Reply::default()),
            (None, Order::New { is_plugin, .. }) => {
                self.reply = Some(Reply::failed(Status::Error, scaffold::no_folder(is_plugin)))
            }
        }
    }

    pub fn take_reply(&mut self) -> Option<Reply> {
        self.reply.take()
    }

    /// Swaps in what has been built.
    pub fn poll(&mut self, game: &mut dyn Any, stage: &mut Stage) {
        while let Some((cause, batch)) = self.thread.as_ref().and_then(Thread::try_receive) {
            match batch {
                Ok(batch) => self.apply(&cause, batch, game, stage),
                Err(reason) if matches!(cause, Cause::Asked(_)) => {
                    self.reply = Some(Reply::failed(Status::Error, reason))
                }
                Err(reason) => say(OutputKind::Error, &reason),
            }
            self.is_starting &= !matches!(cause, Cause::Start { .. });
        }
    }

    fn apply(&mut self, cause: &Cause, batch: Batch, game: &mut dyn Any, stage: &mut Stage) {
        let Batch { groups, has_scripts, problems, warnings, remarks, elapsed } = batch;
        remarks.iter().for_each(|remark| say(OutputKind::Info, remark));
        let mut notices = stage.keep_only(game, |name, is_plugin| {
            !is_plugin && !has_scripts
                || groups
                    .iter()
                    .flatten()
                    .any(|offer| offer.name == name && offer.is_plugin == is_plugin)
        });
        let is_command = matches!(cause, Cause::Asked(Order::Scan { is_command: true }));
        notices.extend(stage.take(groups, game, is_command));
        stage.settle(game);

        let new_problems = problems.iter().filter(|problem| !self.known_problems.contains(problem));
        match cause {
            Cause::Asked(order) => {
                // The watcher may have swapped the build in a moment ago, so this tells the state.
                if is_command && notices.is_empty() && problems.is_empty() && stage.is_up_to_date()
                {
                    notices.push("Scripts and plugins are up to date.".into());
                }
                if !matches!(order, Order::Scan { is_command: false }) {
                    notices.iter().for_each(|notice| say(OutputKind::Print, notice));
                }
                self.reply = Some(reply(&problems, warnings));
            }
            Cause::Start { .. } => new_problems.for_each(show),
            Cause::Saved => {
                new_problems.for_each(show);
                warnings.iter().for_each(|warning| say(OutputKind::Warn, &warning.rendered));
                let mended =
                    !self.known_problems.is_empty() && problems.is_empty() && notices.is_empty();
                notices.extend(mended.then(|| "every file builds again".into()));
                notices.iter().for_each(|notice| {
                    say(OutputKind::Debug, &format!("{notice} ({} ms)", elapsed.as_millis()))
                });
            }
        }
        self.known_problems = problems;
    }
}

fn reply(problems: &[Problem], warnings: Vec<Diagnostic>) -> Reply {
    let mut diagnostics: Vec<_> =
        problems.iter().flat_map(|problem| problem.diagnostics.clone()).chain(warnings).collect();
    diagnostics.sort_by_key(|diagnostic| diagnostic.level != crate::Level::Error);
    let messages: Vec<&str> = problems.iter().map(|problem| &*problem.message).collect();
    let status = problems.first().map_or(Status::Ok, |first| first.status);
    Reply {
        status,
        message: (!problems.is_empty()).then(|| messages.join("\n")),
        diagnostics,
        ..Reply::default()
    }
}

fn show(problem: &Problem) {
    if problem.diagnostics.is_empty() {
        say(OutputKind::Error, &problem.message);
    }
    for diagnostic in &problem.diagnostics {
        let is_error = diagnostic.level == crate::Level::Error;
        say(if is_error { OutputKind::Error } else { OutputKind::Warn }, &diagnostic.rendered);
    }
}

fn say(kind: OutputKind, text: &str) {
    output::write_row(kind, format_args!("{text}"));
}

/// A path as messages show it: from the working folder, if it is below that.
pub fn shown(path: &Path) -> String {
    let copied = Path::new(SCRIPT_ROOT).parent().and_then(|copies| path.strip_prefix(copies).ok());
    let original = SCRIPTS_FOLDER.get().zip(copied).map(|(folder, file)| folder.join(file));
    let path = original.as_deref().unwrap_or(path);
    let below = std::env::current_dir().ok().filter(|here| here.parent().is_some());
    below.and_then(|here| path.strip_prefix(here).ok()).unwrap_or(path).display().to_string()
}

impl Problem {
    /// One that is about a whole file.
    fn in_file(file: &Path, reason: impl std::fmt::Display) -> Self {
        let (file, reason) = (shown(file), reason.to_string());
        let report = crate::diagnostics::Report::new(crate::Level::Error, &reason, 0..0);
        let diagnostics = vec![report.render_without_source(&file)];
        Self { status: Status::CompileError, message: format!("{file}: {reason}"), diagnostics }
    }

    fn from_diagnostics(diagnostics: Vec<Diagnostic>) -> Self {
        let message = diagnostics.first().map_or("it does not compile".into(), |first| {
            format!(
                "{}:{}: {}",
                first.file.as_deref().unwrap_or_default(),
                first.line,
                first.message
            )
        });
        Self { status: Status::CompileError, message, diagnostics }
    }
}
