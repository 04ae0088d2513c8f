//! The session's part in inspecting the game, undoing lines, and keeping values in the source.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::mpsc::Receiver;
use std::task::Poll;

use sideline_api::runtime::{Locals, places};
use sideline_common::messages::Question;
use sideline_common::messages::game::{ExposedName, NameKind};
use sideline_common::messages::line::RunFailure;

use super::Session;
use crate::live::guard::NO_LINE;
use crate::live::inspect::{self, Game, Known, PromptNames};
use crate::live::link::Line;
use crate::live::reflect::Value;
use crate::live::run::reflection::{Reflection, roots_of};
use crate::live::saved::Tuned;
use crate::live::undo::{Direction, Recorder};
use crate::scripts::ScriptHost;
use crate::types::inspection::Query;
use crate::types::reply::{Reply, Status};

struct Prompt<'a> {
    fields: Vec<&'a str>,
    /// The names that each root can be indexed with.
    elements: BTreeMap<&'a str, Vec<String>>,
    tuned: &'a Tuned,
    can_edit: bool,
}

impl Known for Prompt<'_> {
    fn is_field(&self, name: &str) -> bool {
        self.fields.contains(&name)
    }

    fn has_element(&self, root: &str, name: &str) -> bool {
        self.elements.get(root).is_some_and(|names| names.iter().any(|it| it == name))
    }

    fn is_tuned(&self, place: &str) -> bool {
        self.tuned.has(place)
    }

    fn can_edit(&self) -> bool {
        self.can_edit
    }
}

impl<'a> Prompt<'a> {
    fn new<State: 'static>(
        (names, own_fields): (&'a [ExposedName], &'a [String]),
        sources: &'a BTreeMap<String, super::completion::NameSource<State>>,
        tuned: &'a Tuned,
        state: &mut State,
    ) -> Self {
        let locals = Vec::from_iter(roots_of(state).into_iter().map(|root| root.name));
        let exposed = names.iter().filter(|it| it.kind == NameKind::Field).map(|it| it.name);
        let fields = exposed
            .chain(own_fields.iter().map(String::as_str))
            .filter(|name| !locals.contains(name))
            .collect();
        // The source for a whole state would list all of an ECS.
        let sources = sources.iter().filter(|(root, _)| {
            names.iter().any(|it| it.name == *root && it.kind == NameKind::Field)
        });
        Self {
            fields,
            elements: sources.map(|(root, source)| (&**root, source(state))).collect(),
            tuned,
            can_edit: TypeId::of::<State>() == TypeId::of::<Locals>(),
        }
    }
}

impl<State: 'static> Session<State> {
    /// Runs a typed line, and remembers what it has changed.
    pub(super) fn run_recorded(
        &mut self,
        line: &Line,
        state: &mut State,
        scripts: &mut ScriptHost,
    ) -> (Reply, Option<RunFailure>) {
        let (runner, services) = (&mut self.runner, &mut scripts.services);
        let roots = (!line.built.sites.is_empty()).then(|| self.reflection.roots(state, runner));
        let Some(Poll::Ready(roots)) = roots else {
            return runner.run(line, state, services, true);
        };
        let failure = self.reflection.take_failure();
        let prompt = Prompt::new(
            (&self.names, &self.own_fields),
            &self.name_sources,
            &self.user.tuned,
            state,
        );
        let names = PromptNames(&self.reflection, &prompt);
        let mut recorder = Recorder::new(line, runner.scope_version, &roots, &names);
        let ran = places::observe(&mut |report| recorder.observe(report), || {
            runner.run(line, state, services, true)
        });
        if let Ok(mut record) = runner.guard.run(NO_LINE, || recorder.finish()) {
            record
                .lost
                .extend(failure.map(|reason| format!("the game's types are not known ({reason})")));
            let tunings = self.history.add(&line.built.source, record);
            self.user.tuned.note(tunings);
        }
        ran
    }

    /// Returns `None` while it has to wait for the compiler.
    pub(super) fn undo(
        &mut self,
        direction: Direction,
        state: &mut State,
        scripts: &mut ScriptHost,
    ) -> Option<Result<String, String>> {
        let game = (state, &mut scripts.services, &mut self.runner);
        let Poll::Ready(done) = self.history.step(direction, &mut self.reflection, game) else {
            return None;
        };
        Some(done.map(|(text, tunings)| {
            self.user.tuned.note(tunings);
            self.user.journal.note(if direction == Direction::Undo { ":undo" } else { ":redo" });
            text
        }))
    }

    /// Returns the compiler's answer to come, or `None` while the place's type is not known.
    pub(super) fn begin_keeping(
        &mut self,
        place: &str,
        state: &mut State,
        scripts: &mut ScriptHost,
    ) -> Option<Result<Receiver<Reply>, String>> {
        let prompt = Prompt::new(
            (&self.names, &self.own_fields),
            &self.name_sources,
            &self.user.tuned,
            state,
        );
        let (base, fields) = inspect::split_fields(place, &prompt);
        let mut keeping = Err(String::new());
        let read = &mut |_: &Reflection, value: Value<'_>, _| {
            keeping = inspect::keeping_of(place, (base, &fields), value)
        };
        let Poll::Ready(read) = self.reflection.read(
            (base, base),
            (state, &mut scripts.services, &mut self.runner),
            read,
        ) else {
            return None;
        };
        Some(read.and(keeping).map(|keeping| self.runner.link.ask(Question::Keep(keeping))))
    }

    pub(super) fn inspect(
        &mut self,
        query: &Query,
        state: &mut State,
        scripts: &mut ScriptHost,
    ) -> Reply {
        let known = &Prompt::new(
            (&self.names, &self.own_fields),
            &self.name_sources,
            &self.user.tuned,
            state,
        );
        let Self { runner, reflection, inspector, .. } = self;
        let guard = runner.guard.clone();
        let game = &mut Game { state, services: &mut scripts.services, runner, reflection, known };
        match guard
            .run(NO_LINE, || inspector.list(query, game))
            .map_err(|error| error.reason)
            .flatten()
        {
            Ok(listing) => Reply { listing: Some(listing.into()), ..Reply::default() },
            Err(reason) => Reply::failed(Status::Error, reason),
        }
    }
}
