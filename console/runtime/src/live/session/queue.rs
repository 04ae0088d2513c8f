//! Works through the queued requests in order, and stops at the first that has to wait.

use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::time::{Duration, Instant};

use super::reloader::MAY_YET_HAPPEN;
use sideline_api::runtime::output::{self, OutputKind};
use sideline_common::messages::Question;
use sideline_common::messages::line::Purpose;

use super::Session;
use super::commands::{CommandContext, Done};
use super::work::{Lines, Work};
use crate::live::command_text;
use crate::live::guard::{NO_LINE, RunError};
use crate::live::link::Built;
use crate::live::run::pins::line_of;
use crate::live::saved::write_script;
use crate::scripts::ScriptHost;
use crate::types::diagnostic::Diagnostic;
use crate::types::pin::PinKind;
use crate::types::reply::{Build, Reply, Status};

/// How deeply aliases and `:exec` files can be nested.
const DEEPEST: usize = 16;

/// How long a failed line waits for its marked source. Its message is complete without that.
const LONGEST_RENDERING: Duration = Duration::from_secs(2);

const LONG_WAIT: Duration = Duration::from_secs(10);

pub struct Queued {
    work: Work,
    /// The stack of files and aliases that the request has entered, each with its lines in reverse
    /// order. The last line of each is the one in progress.
    open: Vec<Lines>,
    asked_at: Instant,
    has_mentioned_wait: bool,
    asker: Asker,
}

/// Gets the value or the error of a line that has awaited.
pub type TaskEnding = Receiver<Result<Option<String>, String>>;

/// The recipient of a request's reply.
pub enum Asker {
    /// Nobody is waiting for the reply, so it is printed.
    Nobody,
    /// The game's own front end, whose reply includes the pending output.
    Local(Sender<Reply>),
    /// A client of the protocol, which collects the output separately.
    Client(Sender<Reply>),
}

impl Queued {
    pub fn new(work: Work, asker: Asker) -> Self {
        Self { work, open: Vec::new(), asked_at: Instant::now(), has_mentioned_wait: false, asker }
    }

    /// A stalled compiler would otherwise hold up every later request without a word.
    fn mention_long_wait(&mut self) {
        // The protocol's output carries none of the console's own notices.
        let is_shown = !matches!(self.asker, Asker::Client(_));
        if is_shown
            && !self.has_mentioned_wait
            && self.work.can_be_dropped()
            && self.asked_at.elapsed() > LONG_WAIT
        {
            self.has_mentioned_wait = true;
            output::write_line(
                OutputKind::Debug,
                format_args!(
                    "Still waiting for the compiler. An interrupt, such as Ctrl+C, cancels the request."
                ),
            );
        }
    }

    fn next_line(&mut self) -> Option<Work> {
        loop {
            let lines = self.open.last_mut()?;
            lines.pop();
            match lines.last() {
                Some((_, line)) => return Some(Work::of_text(line)),
                None => _ = self.open.pop(),
            }
        }
    }

    fn answer(self, mut reply: Reply) {
        let place = self.open.last().and_then(|lines| lines.last()).map(|(place, _)| place);
        if let (Some(place), Some(message)) = (place, &mut reply.message) {
            message.insert_str(0, &format!("{place}: "));
            if !reply.diagnostics.is_empty() {
                output::write_line(OutputKind::Error, format_args!("It stopped at {place}."));
            }
        }
        reply.elapsed = self.asked_at.elapsed();
        match self.asker {
            Asker::Nobody => print(&reply),
            Asker::Local(reply_to) => _ = reply_to.send(Reply { output: output::take(), ..reply }),
            Asker::Client(reply_to) => _ = reply_to.send(reply),
        }
    }
}

fn print(reply: &Reply) {
    for piece in reply.as_output() {
        output::write(piece.kind, format_args!("{}", piece.text));
    }
}

/// The result of advancing a request by one step.
enum Step {
    Done(Reply),
    Then(Work),
    Enter(Lines),
}

impl<State: 'static> Session<State> {
    pub(super) fn enqueue(&mut self, work: Work, asker: Asker) {
        let work = match work {
            Work::Line(source) if self.queue.is_empty() => self.start_line(&source),
            work => work,
        };
        self.queue.push_back(Queued::new(work, asker));
    }

    pub(super) fn answer_in_turn(&mut self, state: &mut State, scripts: &mut ScriptHost) {
        while let Some(mut first) = self.queue.pop_front() {
            let is_dropped = first.work.can_be_dropped()
                && self.runner.guard.watchdog.was_interrupted_since(first.asked_at);
            let step = match (&first.work, is_dropped) {
                (Work::Forgetting(..), true) => {
                    // The compiler may yet forget the items.
                    self.runner.discard_builds();
                    Some(Step::Done(Reply::failed(Status::Interrupted, MAY_YET_HAPPEN)))
                }
                (_, true) => Some(Step::Done(Reply::failed(
                    Status::Interrupted,
                    "it was interrupted before it ran",
                ))),
                (_, false) => self.step(&mut first.work, state, scripts),
            };
            let Some(step) = step else {
                first.mention_long_wait();
                return self.queue.push_front(first);
            };
            let reply = match step {
                Step::Done(reply) => reply,
                Step::Enter(_) if first.open.len() == DEEPEST => Reply::failed(
                    Status::Error,
                    format!("aliases and files lead into each other more than {DEEPEST} deep"),
                ),
                Step::Enter(mut lines) => {
                    // `next_line` first pops the line that has just finished, so it needs a
                    // placeholder.
                    lines.insert(0, Default::default());
                    first.open.push(lines.into_iter().rev().collect());
                    Reply::default()
                }
                Step::Then(work) => {
                    self.queue.push_front(Queued { work, ..first });
                    continue;
                }
            };
            // The sender is still there unless the line has started a task that waits.
            let has_task = scripts.services.scheduler().line_ended.take().is_none();
            if let Some(outcome) =
                self.awaited.take().filter(|_| has_task && reply.status == Status::Ok)
            {
                self.tasks.push((first, outcome));
                continue;
            }
            scripts.settle(state);
            match (reply.status == Status::Ok).then(|| first.next_line()).flatten() {
                Some(work) => {
                    print(&reply);
                    self.queue.push_front(Queued { work, ..first });
                }
                None => first.answer(reply),
            }
        }
    }

    /// Answers each `:await` whose task has ended. No other request waits for those.
    pub(super) fn answer_awaited(&mut self) {
        for (asked, outcome) in std::mem::take(&mut self.tasks) {
            match outcome.try_recv() {
                Ok(Ok(value)) => asked.answer(Reply { value, ..Reply::default() }),
                Ok(Err(reason)) => asked.answer(failed(reason)),
                Err(TryRecvError::Disconnected) => {
                    asked.answer(failed("its task has panicked, or has been ended".into()))
                }
                Err(TryRecvError::Empty)
                    if self.runner.guard.watchdog.was_interrupted_since(asked.asked_at) =>
                {
                    asked.answer(Reply::failed(
                        Status::Interrupted,
                        "it is no longer waited for; `:kill` ends its task",
                    ));
                }
                Err(TryRecvError::Empty) => self.tasks.push((asked, outcome)),
            }
        }
    }

    fn start_line(&mut self, source: &str) -> Work {
        match self.runner.recent(source) {
            Some(line) => Work::Recent(line),
            None => Work::Building(self.runner.build(source, Purpose::Line)),
        }
    }

    /// Advances the work by one step. Returns `None` if it has to wait.
    fn step(
        &mut self,
        work: &mut Work,
        state: &mut State,
        scripts: &mut ScriptHost,
    ) -> Option<Step> {
        Some(Step::Done(match work {
            Work::Line(source) => return Some(Step::Then(self.start_line(source))),
            Work::Recent(line) => {
                let reply = Reply {
                    build: Build::Cached,
                    diagnostics: line.built.warnings.iter().cloned().map(Diagnostic::of).collect(),
                    ..Reply::default()
                };
                let built = Built { reply, line: Some(line.clone()), schema: None };
                return Some(Step::Then(Work::Built(Some(built.into()))));
            }
            Work::Building(building) => {
                return Some(Step::Then(Work::Built(Some(building.try_recv().ok()?.into()))));
            }
            Work::Built(built) => {
                let writes =
                    built.as_ref()?.line.as_ref().is_some_and(|it| !it.built.sites.is_empty());
                let built = built.take_if(|_| {
                    !writes || self.reflection.prepare_roots(&self.runner).is_ready()
                })?;
                return Some(self.run_built(*built, None, state, scripts));
            }
            Work::Pin(kind, source, building) => {
                let built = building.try_recv().ok()?;
                return Some(self.run_built(built, Some((*kind, source)), state, scripts));
            }
            Work::Undoing(direction) => {
                self.undo(*direction, state, scripts)?.map_or_else(failed, said)
            }
            Work::Keeping(place) => match self.begin_keeping(place, state, scripts)? {
                Ok(reply) => return Some(Step::Then(Work::Kept(std::mem::take(place), reply))),
                Err(reason) => failed(reason),
            },
            Work::Kept(place, reply) => {
                let reply = reply.try_recv().ok()?;
                (reply.status == Status::Ok).then(|| self.user.tuned.forget(place));
                as_command(reply)
            }
            Work::Ran(reply, follow_up, since) => {
                let is_late = reply.status != Status::Ok && since.elapsed() > LONGEST_RENDERING;
                let is_interrupted = self.runner.guard.watchdog.was_interrupted_since(*since);
                let given_up = (is_late || is_interrupted).then(Vec::new);
                // Errors must come first. The new diagnostics are either one error or only
                // warnings.
                let more = self.runner.finish(follow_up).or(given_up)?;
                let at = if reply.status == Status::Ok { reply.diagnostics.len() } else { 0 };
                reply.diagnostics.splice(at..at, more);
                std::mem::take(reply)
            }
            // Commands wait for the first scan, because one may refer to a script or be added by a
            // plugin.
            Work::Command(_) if self.reloader.is_starting() => return None,
            Work::Command(source) => return Some(self.run_command(source, state, scripts)),
            Work::Asked(reply) | Work::Text(reply) => as_command(reply.try_recv().ok()?),
            Work::Forgetting(names, reply) => {
                let reply = reply.try_recv().ok()?;
                if reply.status == Status::Ok {
                    self.runner.forget(names, &mut scripts.services.variables);
                    self.user.journal.note(&format!(":forget {}", names.join(" ")));
                }
                reply
            }
            Work::Errand(ending) => {
                let ending = ending.try_recv().ok()?;
                let end = || scripts.services.call(state, None, ending);
                answer_of(self.runner.guard.run(NO_LINE, end)).map_or_else(|failed| *failed, said)
            }
            Work::Reading(lines) => match lines.try_recv().ok()? {
                Ok(lines) => return Some(Step::Enter(lines)),
                Err(reason) => Reply::failed(Status::Error, reason),
            },
            Work::Reload(order) => {
                order
                    .take()
                    .into_iter()
                    .for_each(|order| self.reloader.ask(order, &self.runner.link));
                let reply = Reply::of(self.reloader.take_reply()?);
                scripts.services.events.publish("console/reloaded", ());
                reply
            }
        }))
    }

    fn run_built(
        &mut self,
        Built { reply: built, line, .. }: Built,
        pin: Option<(PinKind, &String)>,
        state: &mut State,
        scripts: &mut ScriptHost,
    ) -> Step {
        let Some(line) = line else { return Step::Done(built) };
        if pin.is_none() {
            self.runner.keep_recent(&line);
        }
        let scope_version = self.runner.scope_version;
        let (mut reply, failure) = match pin {
            Some(_) => self.runner.run(&line, state, &mut scripts.services, false),
            None => self.run_recorded(&line, state, scripts),
        };
        match pin.filter(|_| reply.status == Status::Ok) {
            Some(kind) => {
                let id = self.user.pins.add_built(
                    kind,
                    line.clone(),
                    reply.value.clone(),
                    scope_version,
                );
                self.user.save_if_changed();
                let value = reply.value.take().map(|value| format!(", now {value}"));
                output::write_line(
                    OutputKind::Print,
                    format_args!("It is number {id}{}.", value.unwrap_or_default()),
                );
            }
            None if reply.status == Status::Ok => self.user.journal.note(&line.built.source),
            None => {}
        }
        reply.diagnostics.extend(built.diagnostics);
        reply.build = built.build;
        match self.runner.follow_up(&line, failure) {
            Some(follow_up) => Step::Then(Work::Ran(reply.into(), follow_up, Instant::now())),
            None => Step::Done(reply),
        }
    }

    fn run_command(&mut self, source: &str, state: &mut State, scripts: &mut ScriptHost) -> Step {
        let (command, guard) =
            (command_text::split(source).unwrap_or_default(), self.runner.guard.clone());
        let ended = guard.run(NO_LINE, || {
            let Self { runner, user, names, .. } = self;
            self.commands.run(command, state, CommandContext { scripts, runner, user, names })
        });
        guard.timeout.set(self.runner.settings.timeout);
        self.user.save_if_changed();
        let done = match answer_of(ended) {
            Ok(done) => done,
            Err(failed) => return Step::Done(*failed),
        };
        Step::Then(match done {
            Done::Said(text) => {
                if self.commands.is_replayed(command, &scripts.services) {
                    self.user.journal.note(source);
                }
                return Step::Done(said(text));
            }
            Done::Begun(errand) => Work::of_errand(errand, &self.waker),
            Done::Means(line) => return Step::Enter(vec![(format!("`:{}`", command.0), line)]),
            Done::Ordered(order) => Work::Reload(Some(order)),
            Done::Asked(question) => Work::Asked(self.runner.link.ask(question)),
            Done::Forgetting(names) => {
                let reply = self.runner.link.ask(Question::Forget(names.clone()));
                Work::Forgetting(names, reply)
            }
            Done::Pinned(kind, source) => {
                let building = self.runner.build(line_of(kind, &source), Purpose::Pin);
                Work::Pin(kind, source, building)
            }
            Done::Awaited(line) => {
                let (ended, outcome) = mpsc::channel();
                scripts.services.scheduler().line_ended.replace(Some(ended));
                self.awaited = Some(outcome);
                Work::Line(line)
            }
            Done::Tuned(tunings) => {
                self.user.tuned.note(self.history.add_constants(source, tunings));
                return Step::Done(Reply::default());
            }
            Done::Undoing(direction) => Work::Undoing(direction),
            Done::Keeping(place) => Work::Keeping(place),
            Done::Lines(lines) => {
                return Step::Enter(lines.into_iter().map(|it| (format!("`{it}`"), it)).collect());
            }
            Done::Read(file) => Work::read(file, &self.waker),
            Done::Written(file) => {
                let journal = self.user.journal.clone();
                Work::say(move || write_script(&file, &journal), &self.waker)
            }
        })
    }
}

fn answer_of<T>(ended: Result<Result<T, String>, RunError>) -> Result<T, Box<Reply>> {
    let (status, reason) = match ended {
        Ok(Ok(answer)) => return Ok(answer),
        Ok(Err(reason)) => (Status::Error, reason),
        Err(error) => (error.status, format!("the command {}: {}", error.verb(), error.reason)),
    };
    Err(Reply::failed(status, reason).into())
}

fn failed(reason: String) -> Reply {
    Reply::failed(Status::Error, reason)
}

fn said(text: String) -> Reply {
    let value = Some(text.trim_end().to_owned()).filter(|text| !text.is_empty());
    as_command(Reply { value, ..Reply::default() })
}

/// Moves a command's text from the reply's value to the output.
fn as_command(mut reply: Reply) -> Reply {
    reply
        .value
        .take()
        .inspect(|text| output::write_line(OutputKind::Print, format_args!("{text}")));
    reply
}
