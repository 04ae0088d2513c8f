use std::any::Any;
use std::fmt::Display;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::output::{self, OutputKind};
use crate::call::context::{Call, Context, downcast_state};
use crate::events::event::{Delivery, Event, Kind};
use crate::events::handle::Subscription;
use crate::tasks::ops::triggers::Fired;
use crate::tasks::record::log::to_bytes;
use crate::tasks::scheduler::queues::Scheduler;
use crate::tasks::scheduler::routines::routine_of;
use crate::values::entity::EntityId;
use crate::values::properties::Properties;

impl<Game: 'static> Context<'_, Game> {
    /// Returns the entity that this script is attached to, or `None` if it runs for the whole game.
    pub fn entity(&self) -> Option<EntityId> {
        self.member?.entity()
    }

    /// Returns the properties of this plugin or script. A script has one set, which is shared by
    /// all the entities that it is attached to.
    pub fn properties(&mut self) -> &mut Properties {
        self.registry.properties_of(self.member)
    }

    /// Serialises the properties of every plugin and script, for a save.
    pub fn save_properties(&self) -> Vec<u8> {
        self.registry.save_properties()
    }

    /// Replaces all properties with saved ones. On an error nothing changes.
    pub fn load_properties(&mut self, saved: &[u8]) -> Result<(), String> {
        self.registry.load_properties(saved)
    }

    /// Like [`Events::on`](crate::Events::on), but the handler's first argument is the state of
    /// this script or plugin. An attached script receives global events and the events on its own
    /// entity.
    #[track_caller]
    pub fn on<State: 'static, T: 'static>(
        &mut self,
        pattern: &str,
        mut handler: impl FnMut(&mut State, &mut Context<'_, Game>, &Event<'_, T>) + 'static,
    ) -> Subscription {
        let handler = Box::new(move |mut delivery: Delivery<'_>| {
            let (state, call) = (downcast_state(delivery.state.take()), delivery.take_call());
            handler(state, &mut Context::new(call), &delivery.into_event());
        });
        self.events.subscribe(pattern, Kind::event::<T>(), handler).entity(self.entity())
    }

    /// Like [`Events::on_hook`](crate::Events::on_hook), but the handler's first argument is the
    /// state of this script or plugin.
    #[track_caller]
    pub fn on_hook<State: 'static, T: 'static>(
        &mut self,
        pattern: &str,
        mut handler: impl FnMut(&mut State, &mut Event<'_, T>) + 'static,
    ) -> Subscription {
        let handler = Box::new(move |mut delivery: Delivery<'_>| {
            handler(downcast_state(delivery.state.take()), &mut delivery.into_event());
        });
        self.events.subscribe(pattern, Kind::hook::<T>(), handler).entity(self.entity())
    }

    /// Adds the command `:name` to the console until this script or plugin unloads. `run` gets the
    /// text after the name, and returns the text to show or the reason for its failure.
    ///
    /// A name must start with a letter, have no spaces, and differ from the built-in commands. An
    /// invalid name is reported, and the command is not added.
    ///
    /// # Panics
    /// Panics if it is called from a handler that belongs to the game or to a typed line.
    #[track_caller]
    pub fn add_command<State: 'static>(
        &mut self,
        name: &str,
        help: &str,
        mut run: impl FnMut(&mut State, &mut Context<'_, Game>, &str) -> Result<String, String>
        + 'static,
    ) {
        let run = move |state: Option<&mut dyn Any>, call: Call<'_>, arguments: &str| {
            run(downcast_state(state), &mut Context::new(call), arguments)
        };
        self.registry.add_command(self.member, name, help, Box::new(run));
    }

    /// Registers an async function under a name. [`start_task`](Self::start_task) can then start
    /// it, and so can [`Tasks::run`](crate::Tasks::run) as `SCRIPT/NAME`. Call this in `init`.
    #[track_caller]
    pub fn add_task<Argument: DeserializeOwned + 'static>(
        &mut self,
        name: &str,
        task: impl AsyncFn(Argument) + Copy + 'static,
    ) {
        self.tasks.0.add_routine(self.member, name, routine_of(task));
    }

    /// Starts a task that this script or plugin has added, and returns its number. Like a script's
    /// `run`, the task is included in saves, and a reload restarts it.
    #[track_caller]
    pub fn start_task(&mut self, name: &str, argument: impl Serialize) -> u64 {
        self.tasks.0.start_own(self.member, name, to_bytes(&argument))
    }

    /// Registers a function under a name, for [triggers](crate::tasks::Triggers) to call.
    #[track_caller]
    pub fn add_function<State: 'static>(
        &mut self,
        name: &str,
        mut function: impl FnMut(&mut State, &mut Context<'_, Game>, &Fired) + 'static,
    ) {
        let handler =
            move |state: &mut State, cx: &mut Context<'_, Game>, fired: &Event<'_, Fired>| {
                function(state, cx, fired);
            };
        self.on(&format!("function/{name}"), handler);
    }

    /// Serialises the progress of the scripts' tasks, for a save. Also returns messages about the
    /// tasks that a load will not continue.
    pub fn save_tasks(&self) -> Result<(Vec<u8>, Vec<String>), String> {
        self.tasks.0.save()
    }

    /// Ends the current tasks, calls `restore` to put the saved game in place, and continues the
    /// saved tasks from there. Returns messages about the tasks that have ended permanently. On an
    /// error nothing changes.
    pub fn load_tasks(
        &mut self,
        saved: &[u8],
        restore: impl FnOnce(&mut Self),
    ) -> Result<Vec<String>, String> {
        let (saved, tasks) = (Scheduler::read(saved)?, self.tasks);
        let remarks = tasks.0.load(self.call(), saved);
        restore(self);
        Ok(remarks.into_iter().collect())
    }

    /// Prints a line to the console, as `println!` does in a typed line or a script.
    pub fn print(&self, row: impl Display) {
        output::write_line(OutputKind::Print, format_args!("{row}"));
    }

    /// Starts a script on an entity before the next update of scripts.
    pub fn attach(&mut self, script: &str, entity: EntityId) {
        self.registry.ask(script, entity, true);
    }

    /// Stops a script on an entity before the next update of scripts, and drops its state there.
    pub fn detach(&mut self, script: &str, entity: EntityId) {
        self.registry.ask(script, entity, false);
    }
}
