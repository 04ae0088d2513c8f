//! Swaps in the scripts and plugins that the compiler has built, and reports on them.

use std::any::Any;

use sideline_api::runtime::output::{self, OutputKind};
use sideline_common::messages::ToCompiler;
use sideline_common::messages::reload::{Batch, Cause, Order, Problem, Unit, no_folder};
use sideline_common::messages::reply::{Diagnostic, Level, Reply, Status};

use crate::live::link::Link;
use crate::scripts::{Offer, ScriptCode, ScriptHost};

/// The reply to an interrupted command that the compiler has already been sent.
pub const MAY_YET_HAPPEN: &str =
    "it was interrupted while it waited for the compiler, which may still carry it out";

#[derive(Default)]
pub struct Reloader {
    /// False for a game that has no folder of scripts or of plugins.
    has_folder: bool,
    is_asked: bool,
    /// How many orders have been interrupted and are still with the compiler.
    abandoned: usize,
    has_begun: bool,
    is_starting: bool,
    reply: Option<Reply>,
    /// The problems that were last reported. A save that does not change them does not repeat them.
    known_problems: Vec<Problem>,
}

impl Reloader {
    pub fn new(has_folder: bool) -> Self {
        Self { has_folder, ..Self::default() }
    }

    /// Starts the first scan. Later calls do nothing.
    pub fn begin(&mut self, watches: bool, link: &Link) {
        if self.has_folder && !std::mem::replace(&mut self.has_begun, true) {
            self.is_starting = true;
            link.send(ToCompiler::Scan(Cause::Start { watches }));
        }
    }

    /// Returns whether the scripts and plugins that existed at start-up are still being built.
    pub fn is_starting(&self) -> bool {
        self.is_starting
    }

    /// Passes a user's request on. Do not call it again until [`take_reply`](Self::take_reply) has
    /// returned the reply.
    pub fn ask(&mut self, order: Order, link: &Link) {
        match order {
            order if self.has_folder => {
                self.is_asked = true;
                link.send(ToCompiler::Scan(Cause::Asked(order)));
                self.give_up_if_closed(link);
            }
            Order::Scan { .. } => self.reply = Some(Reply::default()),
            Order::New { is_plugin, .. } => {
                self.reply = Some(Reply::failed(Status::Error, no_folder(is_plugin)))
            }
        }
    }

    /// Stops waiting for the first scan, and for the order under way. Their builds are still
    /// swapped in if they arrive.
    pub fn stop_waiting(&mut self) {
        self.is_starting = false;
        if std::mem::take(&mut self.is_asked) {
            self.abandoned += 1;
            self.reply = Some(Reply::failed(Status::Interrupted, MAY_YET_HAPPEN));
        }
    }

    pub fn take_reply(&mut self) -> Option<Reply> {
        self.reply.take()
    }

    /// Swaps in what has been built.
    pub fn poll(&mut self, game: &mut dyn Any, scripts: &mut ScriptHost, link: &Link) {
        if !self.has_folder {
            return;
        }
        link.report_core();
        while let Some((cause, batch)) = link.inbox.next_scan() {
            if let Cause::Optimised { quick, optimised: build } = cause {
                let definition = link.inbox.libraries.definition(build);
                definition.inspect(|&definition| {
                    scripts.optimise(quick, ScriptCode { definition, build })
                });
                continue;
            }
            let is_abandoned = matches!(cause, Cause::Asked(_)) && self.abandoned > 0;
            self.abandoned -= usize::from(is_abandoned);
            let cause = if is_abandoned { Cause::Saved } else { cause };
            match batch {
                Ok(batch) => self.apply(&cause, batch, game, scripts, link),
                Err(reason) if matches!(cause, Cause::Asked(_)) => {
                    self.reply = Some(Reply::failed(Status::Error, reason))
                }
                Err(reason) => say(OutputKind::Error, &reason),
            }
            self.is_starting &= !matches!(cause, Cause::Start { .. });
            self.is_asked &= !matches!(cause, Cause::Asked(_));
        }
        self.give_up_if_closed(link);
    }

    fn give_up_if_closed(&mut self, link: &Link) {
        if let Some(reason) =
            (self.is_starting || self.is_asked).then(|| link.inbox.ending()).flatten()
        {
            self.is_starting = false;
            if std::mem::take(&mut self.is_asked) {
                self.reply = Some(Reply::failed(Status::Refused, reason));
            }
        }
    }

    fn apply(
        &mut self,
        cause: &Cause,
        batch: Batch,
        game: &mut dyn Any,
        scripts: &mut ScriptHost,
        link: &Link,
    ) {
        let Batch { groups, has_scripts, problems, warnings, remarks, elapsed } = batch;
        remarks.iter().for_each(|remark| say(OutputKind::Info, remark));
        let mut notices = scripts.keep_only(game, |name, is_plugin| {
            !is_plugin && !has_scripts
                || groups
                    .iter()
                    .flatten()
                    .any(|offer| offer.name == name && offer.is_plugin == is_plugin)
        });
        let is_command = matches!(cause, Cause::Asked(Order::Scan { is_command: true }));
        let offer = |Unit { name, is_plugin, file, needs, library }| {
            let code = |build| {
                Some(ScriptCode { definition: link.inbox.libraries.definition(build)?, build })
            };
            Offer { name, is_plugin, file, needs, code: library.and_then(code) }
        };
        let groups = groups.into_iter().map(|group| group.into_iter().map(offer).collect());
        notices.extend(scripts.take(groups.collect(), game, is_command));
        scripts.settle(game);

        let new_problems = problems.iter().filter(|problem| !self.known_problems.contains(problem));
        match cause {
            Cause::Asked(order) => {
                // The file watcher may have swapped the build in a moment ago, so the message
                // reports the state rather than a change.
                if is_command
                    && notices.is_empty()
                    && problems.is_empty()
                    && scripts.is_up_to_date()
                {
                    notices.push("Scripts and plugins are up to date.".into());
                }
                if !matches!(order, Order::Scan { is_command: false }) {
                    notices.iter().for_each(|notice| say(OutputKind::Print, notice));
                }
                self.reply = Some(reply(&problems, warnings));
            }
            Cause::Start { .. } => new_problems.for_each(show),
            Cause::Saved | Cause::Optimised { .. } => {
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
    diagnostics.sort_by_key(|diagnostic| diagnostic.level != Level::Error);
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
        let is_error = diagnostic.level == Level::Error;
        say(if is_error { OutputKind::Error } else { OutputKind::Warn }, &diagnostic.rendered);
    }
}

fn say(kind: OutputKind, text: &str) {
    output::write_line(kind, format_args!("{text}"));
}
