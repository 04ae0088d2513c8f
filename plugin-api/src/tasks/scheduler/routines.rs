//! Routines are async functions that have a name in a script or plugin. A reload or a load can
//! therefore start their tasks again.

use std::rc::Rc;

use serde::de::DeserializeOwned;

use crate::base::output::{self, OutputKind};
use crate::call::member::Member;
use crate::tasks::record::log::from_bytes;
use crate::tasks::record::progress::Progress;
use crate::tasks::record::start::{RUN, ScriptKey, Start};
use crate::tasks::scheduler::queues::{Due, Scheduler, Task};
use crate::tasks::scheduler::scripts::{Factory, RunningScript};
use crate::tasks::task::raw::BoxFuture;
use crate::values::entity::EntityId;

/// A script's `run`.
pub type Run = fn() -> BoxFuture;

/// The future of a script that has no `run`.
pub type NoRun = std::future::Ready<()>;

/// Makes a factory from an async function. The function must be `Copy`, so that it has no `Drop`
/// that would need a guard.
pub fn routine_of<Argument: DeserializeOwned + 'static>(
    body: impl AsyncFn(Argument) + Copy + 'static,
) -> Factory {
    Rc::new(move |argument| {
        Box::pin(async move {
            body(from_bytes(&argument).unwrap_or_else(|error| mismatch(&argument, &error))).await
        })
    })
}

fn mismatch(argument: &[u8], error: &str) -> ! {
    std::panic::resume_unwind(Box::new(match argument {
        [] => "it takes an argument, which only its script's `cx.start_task` can pass".to_owned(),
        _ => format!("its argument does not fit its function: {error}"),
    }))
}

fn key_of(member: &Member) -> Option<ScriptKey> {
    Some((member.unit.as_ref()?.name.clone(), member.entity()))
}

impl Scheduler {
    /// Registers a script or plugin as running, and calls its `init`.
    pub fn seat<T>(&self, member: &Rc<Member>, run: Option<Run>, init: impl FnOnce() -> T) -> T {
        let factory = |run: Run| -> (String, Factory) {
            (RUN.into(), Rc::new(move |_| Box::pin(async move { run().await })))
        };
        let seat = RunningScript {
            member: member.clone(),
            factories: run.map(factory).into_iter().collect(),
        };
        self.routines.scripts.borrow_mut().extend(key_of(member).map(|key| (key, seat)));
        self.routines.needs_review.set(true);
        self.routines.initialising.set(Some(member.id));
        let result = init();
        self.routines.initialising.set(None);
        key_of(member).inspect(|key| _ = self.routines.reserved.borrow_mut().remove(key));
        result
    }

    /// Unregisters the members, and ends their tasks.
    pub(crate) fn remove_scripts(
        &self,
        members: &[Rc<Member>],
        is_among_them: impl Fn(u64) -> bool,
    ) {
        for key in members.iter().filter_map(|member| key_of(member)) {
            self.routines.scripts.borrow_mut().remove(&key);
        }
        self.kill_if(|task| task.owner.as_ref().is_some_and(|owner| is_among_them(owner.id)));
    }

    /// Call this once the scripts that existed at start-up have been loaded. From then on, a task
    /// that waits for a missing script is reported.
    pub fn expect_no_more_scripts(&self) {
        self.routines.is_ready.set(true);
        self.routines.needs_review.set(true);
    }

    /// Queues a restart of the tasks of the scripts that are being reloaded. Call it before the
    /// reload ends them. They start when the console next settles, in whichever build is running
    /// then.
    pub fn restart_tasks_of(&self, is_reloaded: impl Fn(&str) -> bool) {
        for start in self.tasks.borrow().values().filter_map(|task| task.start.as_deref()) {
            if !start.is_from_init && is_reloaded(&start.unit) {
                self.routines.queue(self.new_id(), start.clone(), Progress::New);
            }
        }
    }

    /// Returns the entities on which the script is running and has that routine. `None` stands for
    /// its global instance.
    pub fn entities_running(&self, name: &str) -> Vec<Option<EntityId>> {
        let (start, scripts) = (Start::named(name, None), self.routines.scripts.borrow());
        let own = scripts
            .range((start.unit.clone(), None)..)
            .take_while(|((unit, _), _)| *unit == start.unit);
        own.filter(|(_, seat)| seat.factories.contains_key(&start.routine))
            .map(|(key, _)| key.1)
            .collect()
    }

    #[track_caller]
    pub(crate) fn add_routine(&self, member: Option<&Rc<Member>>, name: &str, factory: Factory) {
        let mut scripts = self.routines.scripts.borrow_mut();
        let Some(seat) = member.and_then(|member| scripts.get_mut(&key_of(member)?)) else {
            panic!("only a script or a plugin can add a task, from its `init` on")
        };
        seat.factories.insert(name.into(), factory);
    }

    #[track_caller]
    pub(crate) fn start_own(
        self: &Rc<Self>,
        member: Option<&Rc<Member>>,
        name: &str,
        argument: Vec<u8>,
    ) -> u64 {
        let start = member.and_then(|member| key_of(member)).map(|(unit, entity)| Start {
            argument,
            routine: name.into(),
            ..Start::named(&unit, entity)
        });
        match start.filter(|start| matches!(self.routines.find(start), Some((_, Some(_))))) {
            Some(start) => self.start(start),
            None => {
                panic!("this script or plugin has no task `{name}`; call `add_task` in its `init`")
            }
        }
    }

    #[track_caller]
    pub(crate) fn start(self: &Rc<Self>, start: Start) -> u64 {
        let id = self.next_id();
        match self.routines.find(&start) {
            Some((member, Some(factory))) => {
                let is_from_init = self.routines.initialising.get() == Some(member.id);
                if !is_from_init || !self.routines.reserved.borrow().contains(&start.script_key()) {
                    self.launch(id, Start { is_from_init, ..start }, member, &factory);
                }
            }
            _ => self.routines.queue(id, start, Progress::New),
        }
        id
    }

    pub(crate) fn launch(
        self: &Rc<Self>,
        id: u64,
        start: Start,
        member: Rc<Member>,
        factory: &Factory,
    ) {
        let task = self.create(id, start, member, factory);
        self.ready.borrow_mut().push(Due::new(&task, 0));
    }

    pub(crate) fn create(
        self: &Rc<Self>,
        id: u64,
        start: Start,
        member: Rc<Member>,
        factory: &Factory,
    ) -> Rc<Task> {
        let name = match &member.attached_to {
            Some((_, entity)) => format!("{start} on {entity}"),
            None => start.to_string(),
        };
        let future = factory(start.argument.clone());
        self.add((id, name), Some(member), Some(start), future)
    }
}

pub fn warn(text: &str) {
    output::write_line(OutputKind::Warn, format_args!("{text}"));
}
