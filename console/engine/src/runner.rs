//! Has lines built for the memory as it is now, runs them, and takes in what they leave.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::Receiver;

use sideline_api::runtime::{Member, Services};

use crate::builder::Built;
use crate::code::Line;
use crate::guard::Guard;
use crate::line::{Purpose, Typed};
use crate::memory::Memory;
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
}

impl Runner {
    pub fn new(worker: Worker) -> Self {
        let settings = Settings::default();
        let (memory, recent, recent_for) = Default::default();
        let (guard, member) = (Rc::new(Guard::new(settings.timeout)), Member::new(None, None));
        Self { settings, memory, guard, worker, member, recent, recent_for }
    }

    pub fn typed(&self, source: &str, purpose: Purpose) -> Typed {
        Typed {
            source: source.into(),
            allows_unsafe: self.settings.allows_unsafe,
            purpose,
            memory: self.memory.clone(),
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
        if generated.is_reusable
            && generated.remarks.is_empty()
            && generated.typed.len() <= LONGEST_RECENT_LINE
        {
            if self.recent.len() == MOST_RECENT_LINES {
                self.recent.clear();
            }
            self.recent.insert(generated.typed.clone(), line.clone());
        }
    }

    /// What a line that `runs_once` draws stays for a while.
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
            let reply = crate::run::run(line, state, services, &self.guard);
            let (has_ended, values) = (reply.status == Status::Ok, &mut services.variables);
            Memory::absorb(&mut self.memory, &line.generated, has_ended, values, &self.guard);
            reply
        })
    }
}

fn name_of_task(typed: &str) -> String {
    const LONGEST: usize = 34;
    let words = typed.split_whitespace().flat_map(|word| " ".chars().chain(word.chars())).skip(1);
    let name: String = words.clone().take(LONGEST).collect();
    if words.clone().nth(LONGEST).is_some() { name + "…" } else { name }
}
