//! Has lines built for the memory as it is now, runs them, and takes in what they leave.

use std::any::TypeId;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::Receiver;

use sideline_api::runtime::{Member, Services};

use crate::builder::Built;
use crate::code::{Line, warning};
use crate::diagnostics::{Diagnostic, Level};
use crate::guard::Guard;
use crate::line::{Purpose, Typed};
use crate::memory::{self, Memory, NAMELESS};
use crate::reply::{Reply, Status};
use crate::settings::Settings;
use crate::worker::Worker;

/// How many texts can run again without a word to the building thread.
const MOST_RECENT_LINES: usize = 1024;
const LONGEST_RECENT_LINE: usize = 4096;

pub struct Runner {
    pub settings: Settings,
    pub memory: Arc<Memory>,
    pub guard: Rc<Guard>,
    pub worker: Worker,
    /// Owns what lines subscribe to.
    member: Rc<Member>,
    recent: HashMap<String, Arc<Line>>,
    /// All but the text of what the recent lines were built for.
    recent_for: Typed,
    /// The types that a compilation has shown later lines can write.
    nameable: HashSet<TypeId>,
}

impl Runner {
    pub fn new(worker: Worker) -> Self {
        let settings = Settings::default();
        let (memory, recent, recent_for, nameable) = Default::default();
        let (guard, member) = (Rc::new(Guard::new(settings.timeout)), Member::new(None, None));
        Self { settings, memory, guard, worker, member, recent, recent_for, nameable }
    }

    pub fn typed(&self, source: &str, purpose: Purpose) -> Typed {
        Typed {
            source: source.into(),
            allows_unsafe: self.settings.allows_unsafe,
            purpose,
            memory: self.memory.clone(),
            renewed: Vec::new(),
        }
    }

    pub fn build_pinned(&self, source: &str) -> Receiver<Built> {
        self.worker.build(self.typed(source, Purpose::Pin))
    }

    pub fn recent(&mut self, source: &str) -> Option<Arc<Line>> {
        let now = self.typed("", Purpose::Line);
        if now != self.recent_for {
            (self.recent, self.recent_for) = (HashMap::new(), now);
        }
        self.recent.get(source).cloned()
    }

    /// Call before it runs, and with no change of the memory since [`recent`](Self::recent).
    pub fn keep_recent(&mut self, line: &Arc<Line>) {
        let generated = &line.generated;
        if generated.is_reusable && generated.typed.len() <= LONGEST_RECENT_LINE {
            if self.recent.len() == MOST_RECENT_LINES {
                self.recent.clear();
            }
            self.recent.insert(generated.typed.clone(), line.clone());
        }
    }

    /// A line that `runs_once` has a time limit of its own, and what it draws stays for a while.
    pub fn run<State: 'static>(
        &mut self,
        line: &Line,
        state: &mut State,
        services: &mut Services,
        runs_once: bool,
    ) -> Reply {
        let scheduler = services.scheduler();
        scheduler.refresh_handles(state);
        if line.generated.is_task {
            scheduler.typed_text.replace(name_of_task(&line.generated.typed));
        }
        services.hub().supervisor.on_behalf_of(Some(self.member.clone()), || {
            services.begin_line(&line.literals, runs_once);
            let mut reply = crate::run::run(line, state, services, &self.guard, runs_once);
            let (is_ok, generated) = (reply.status == Status::Ok, &line.generated);
            let has_ended = is_ok && (services.has_reached_end || generated.is_task);
            let values = &mut services.variables;
            let mut warnings =
                Memory::absorb(&mut self.memory, generated, has_ended, values, &self.guard);
            let skipped = generated.effects.bindings().filter(|_| is_ok && !has_ended);
            let skipped = skipped.filter(|name| !generated.effects.lost.contains_key(*name));
            warnings.extend(
                skipped.map(|name| memory::cannot_last(name, "the line has returned early")),
            );
            reply.diagnostics.extend(warnings.iter().map(|text| warning(text)));
            reply
        })
    }

    /// Only a run tells a variable's type. This warns of the line's variables whose types have no
    /// name, and asks the compiler about those that may have none.
    pub fn check_names(&self, line: &Line, reply: &mut Reply) -> Option<NameCheck> {
        let mut doubtful = Vec::new();
        let stored = line.generated.effects.kept.keys().filter(|name| !name.starts_with('_'));
        for (name, variable) in stored.filter_map(|name| self.memory.variables.get_key_value(name))
        {
            if reply.status != Status::Ok
                || !variable.has_value
                || self.nameable.contains(&variable.type_id)
            {
                continue;
            } else if memory::spell_plainly(variable.type_name) == Some(None) {
                reply.diagnostics.push(warning(&memory::cannot_last(name, NAMELESS)));
            } else if !memory::is_surely_nameable(variable.type_name, &self.memory.definitions) {
                doubtful.push((name.clone(), variable.type_id));
            }
        }
        let uses: String = doubtful.iter().map(|(name, _)| format!("&r#{name}, ")).collect();
        let ask = || self.worker.build(self.typed(&format!("({uses})"), Purpose::Type));
        (!doubtful.is_empty()).then(ask).map(|answer| NameCheck { doubtful, answer })
    }

    /// The warnings, once the compiler has answered.
    pub fn finish_check(&mut self, check: &NameCheck) -> Option<Vec<Diagnostic>> {
        let Built { reply, .. } = check.answer.try_recv().ok()?;
        let mut warnings = Vec::new();
        for (name, type_id) in &check.doubtful {
            let is_about_it = |it: &Diagnostic| {
                it.level == Level::Error && it.message.contains(&format!("`{name}`"))
            };
            if reply.diagnostics.iter().any(is_about_it) {
                warnings.push(warning(&memory::cannot_last(name, NAMELESS)));
            } else if reply.status == Status::Ok {
                self.nameable.insert(*type_id);
            }
        }
        Some(warnings)
    }
}

/// A question to the compiler: whether later lines can use these variables.
pub struct NameCheck {
    doubtful: Vec<(String, TypeId)>,
    answer: Receiver<Built>,
}

fn name_of_task(typed: &str) -> String {
    const LONGEST: usize = 34;
    let words = typed.split_whitespace().flat_map(|word| " ".chars().chain(word.chars())).skip(1);
    let name: String = words.clone().take(LONGEST).collect();
    if words.clone().nth(LONGEST).is_some() { name + "…" } else { name }
}
