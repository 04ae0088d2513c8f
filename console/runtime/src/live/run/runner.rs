//! Asks the compiler to build lines, runs them, and reports their changes to the scope back to the
//! compiler.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::Receiver;

use sideline_api::runtime::literal;
use sideline_api::runtime::{Member, Services, Variables};
use sideline_common::messages::line::{LineId, Purpose, RunFailure, Text, Width};
use sideline_common::messages::scope::cannot_last;
use sideline_common::messages::{Question, ToCompiler};

use super::call::call;
use super::settings::LineSettings;
use super::variables::{ScopeEdit, ScopeTable};
use crate::live::guard::Guard;
use crate::live::link::{Built, Line, Link};
use crate::types::diagnostic::Diagnostic;
use crate::types::reply::{Reply, Status};

/// How many built lines are kept, so that they can run again without a message to the compiler.
const MOST_RECENT_LINES: usize = 1024;
const LONGEST_RECENT_LINE: usize = 4096;

pub struct Runner {
    pub settings: LineSettings,
    pub guard: Rc<Guard>,
    pub link: Link,
    /// Counts the changes to the scope. A build that uses the scope is valid until the next change.
    pub scope_version: u64,
    table: ScopeTable,
    /// The owner of the subscriptions that lines make.
    member: Rc<Member>,
    recent: HashMap<String, Arc<Line>>,
    /// The version of the scope that the recent lines were built for, and whether `unsafe` was
    /// allowed.
    recent_for: (u64, bool),
    /// The numbers of the types that later lines are known to be able to name.
    nameable: HashSet<usize>,
}

/// A pending question to the compiler, whose answer adds diagnostics to a line that has run.
pub struct FollowUp {
    answer: Receiver<Reply>,
    /// The numbers of the types that it asks about.
    types: Vec<usize>,
}

impl Runner {
    pub fn new(link: Link) -> Self {
        let settings = LineSettings::default();
        let (scope_version, table, recent, recent_for, nameable) = Default::default();
        let (guard, member) = (Rc::new(Guard::new(settings.timeout)), Member::new(None, None));
        Self { settings, guard, link, scope_version, table, member, recent, recent_for, nameable }
    }

    pub fn text(&self, source: &str, purpose: Purpose) -> Text {
        Text { source: source.into(), allows_unsafe: self.settings.allows_unsafe, purpose }
    }

    pub fn build(&self, source: &str, purpose: Purpose) -> Receiver<Built> {
        self.link.build(Question::Build(self.text(source, purpose)))
    }

    pub fn recent(&mut self, source: &str) -> Option<Arc<Line>> {
        let now = (self.scope_version, self.settings.allows_unsafe);
        if now != self.recent_for {
            (self.recent, self.recent_for) = (HashMap::new(), now);
        }
        self.recent.get(source).cloned()
    }

    /// Keeps a line for reuse. Call this before the line runs, and only if the scope has not
    /// changed since the call to [`recent`](Self::recent).
    pub fn keep_recent(&mut self, line: &Arc<Line>) {
        if line.built.is_reusable && line.built.source.len() <= LONGEST_RECENT_LINE {
            if self.recent.len() == MOST_RECENT_LINES {
                self.recent.clear();
            }
            self.recent.insert(line.built.source.clone(), line.clone());
        }
    }

    /// Runs a line and updates the scope. A line that `runs_once`, unlike a pin, has a time limit
    /// of its own, and what it draws stays visible for a while.
    pub fn run<State: 'static>(
        &mut self,
        line: &Line,
        state: &mut State,
        services: &mut Services,
        runs_once: bool,
    ) -> (Reply, Option<RunFailure>) {
        let (scheduler, built) = (services.scheduler(), &line.built);
        scheduler.refresh_handles(state);
        if built.is_task {
            scheduler.typed_text.replace(name_of_task(&built.source));
        }
        services.hub().supervisor.on_behalf_of(Some(self.member.clone()), || {
            services.begin_line(&line.literals, runs_once);
            let (mut reply, failure) = call(line, state, services, &self.guard, runs_once);
            reply.diagnostics.extend(self.after_run(line, reply.status == Status::Ok, services));
            (reply, failure)
        })
    }

    fn after_run(&mut self, line: &Line, is_ok: bool, services: &mut Services) -> Vec<Diagnostic> {
        let (built, effects) = (&line.built, &line.built.effects);
        if !line.code.has_run.swap(true, Ordering::Relaxed) {
            let widths = services.widths.iter().copied().map(width).collect();
            self.link.send(ToCompiler::LiteralWidths(built.library, widths));
        }
        let has_ended = is_ok && (services.has_reached_end || built.is_task);
        let mut warnings = self.edit_scope(Some(built.id), &mut services.variables, |edit| {
            edit.absorb(effects, has_ended)
        });
        let skipped = effects.bindings().filter(|_| is_ok && !has_ended);
        let skipped = skipped.filter(|name| !effects.lost.contains_key(*name));
        warnings.extend(skipped.map(|name| cannot_last(name, "the line has returned early")));
        warnings.iter().map(|text| Diagnostic::warning(text)).collect()
    }

    /// Drops the variables among these names. Call it once the compiler has forgotten the items
    /// among them.
    pub fn forget(&mut self, names: &[String], values: &mut Variables) {
        self.edit_scope(None, values, |edit| {
            edit.has_changed = true;
            edit.forget(names);
        });
    }

    /// Keeps the builds that use the scope from being run again.
    pub fn discard_builds(&mut self) {
        self.scope_version += 1;
    }

    pub fn reset(&mut self, values: &mut Variables) {
        self.link.send(ToCompiler::ResetItems);
        self.edit_scope(None, values, |edit| edit.reset());
    }

    fn edit_scope<T>(
        &mut self,
        cause: Option<LineId>,
        values: &mut Variables,
        change: impl FnOnce(&mut ScopeEdit<'_>) -> T,
    ) -> T {
        let mut edit = ScopeEdit::new(&mut self.table, values, &self.guard);
        let result = change(&mut edit);
        if edit.has_changed {
            self.scope_version += 1;
            self.link.send(ToCompiler::ScopeChanged { cause, scope: self.table.scope.clone() });
        }
        result
    }

    /// After a failure, asks the compiler to render it. After a success, asks whether later lines
    /// can name the types of the line's variables, which are only known once it has run.
    pub fn follow_up(&self, line: &Line, failure: Option<RunFailure>) -> Option<FollowUp> {
        if let Some(failure) = failure {
            return Some(FollowUp {
                answer: self.link.ask(Question::Render(failure)),
                types: Vec::new(),
            });
        }
        let kept = line.built.effects.kept.keys().filter(|name| !name.starts_with('_'));
        let (names, types): (Vec<String>, Vec<usize>) = kept
            .filter_map(|name| self.table.scope.variables.get_key_value(name))
            .filter(|(_, it)| it.has_value && !self.nameable.contains(&it.type_number))
            .map(|(name, variable)| (name.clone(), variable.type_number))
            .unzip();
        (!names.is_empty())
            .then(|| FollowUp { answer: self.link.ask(Question::CheckTypes(names)), types })
    }

    /// Returns the additional diagnostics, once the compiler has answered.
    pub fn finish(&mut self, follow_up: &FollowUp) -> Option<Vec<Diagnostic>> {
        let answer = follow_up.answer.try_recv().ok()?;
        self.nameable.extend(follow_up.types.iter().filter(|_| answer.status == Status::Ok));
        Some(answer.diagnostics)
    }
}

fn name_of_task(typed: &str) -> String {
    const LONGEST: usize = 34;
    let words = typed.split_whitespace().flat_map(|word| " ".chars().chain(word.chars())).skip(1);
    let name: String = words.clone().take(LONGEST).collect();
    if words.clone().nth(LONGEST).is_some() { name + "…" } else { name }
}

fn width(width: literal::Width) -> Width {
    match width {
        literal::Width::Signed(bits) => Width::Signed(bits),
        literal::Width::Unsigned(bits) => Width::Unsigned(bits),
        literal::Width::Single => Width::Single,
        literal::Width::Full => Width::Full,
    }
}
