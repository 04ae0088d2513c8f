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
    /// The entity that this script is attached to. `None` where it runs for the whole game.
    pub fn entity(&self) -> Option<EntityId> {
        self.member?.entity()
    }

    /// Those of this plugin or script. All entities of a script share them.
    pub fn properties(&mut self) -> &mut Properties {
        self.registry.properties_of(self.member)
    }

    /// The properties of every plugin and script, to go into a save.
    pub fn save_properties(&self) -> Vec<u8> {
        self.registry.save_properties()
    }

    /// Replaces all properties with saved ones, or says why not and changes nothing.
    pub fn load_properties(&mut self, saved: &[u8]) -> Result<(), String> {
        self.registry.load_properties(saved)
    }

    /// As [`Events::on`], with the state of this script or plugin as the first argument. An
    /// attached script hears global events and those on its own entity.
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

    /// As [`Events::on_hook`], with the state of this script or plugin as the first argument.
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

    /// Adds `:name` to the console until this script or plugin unloads. `run` gets the text after
    /// the name, and gives the text to show or the reason that it failed.
    ///
    /// A name starts with a letter, has no spaces, and is not that of a built-in command. Any other
    /// is reported, and not added.
    ///
    /// # Panics
    /// In a handler of the game or of a typed line.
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

    /// Names an async function, for [`start_task`](Self::start_task) and as `SCRIPT/NAME` for
    /// [`Tasks::run`]. Call it in `init`.
    #[track_caller]
    pub fn add_task<Argument: DeserializeOwned + 'static>(
        &mut self,
        name: &str,
        task: impl AsyncFn(Argument) + Copy + 'static,
    ) {
        self.tasks.0.add_routine(self.member, name, routine_of(task));
    }

    /// Starts a task that this script or plugin has added, and gives its number. Like a script's
    /// `run`, it is saved, and a reload restarts it.
    #[track_caller]
    pub fn start_task(&mut self, name: &str, argument: impl Serialize) -> u64 {
        self.tasks.0.start_own(self.member, name, to_bytes(&argument))
    }

    /// Names a function for [triggers](crate::tasks::Triggers) to call.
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

    /// The place of each script's task, to go into a save, and sentences on what is not in it.
    pub fn save_tasks(&self) -> Result<(Vec<u8>, Vec<String>), String> {
        self.tasks.0.save()
    }

    /// Ends the tasks, lets `restore` put the saved game in, and has the saved tasks go on from there.
    /// Gives sentences on what has ended for good. After an error, nothing has changed.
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

    /// Prints a row to the console, as `println!` does in a line or a script.
    pub fn print(&self, row: impl Display) {
        output::write_row(OutputKind::Print, format_args!("{row}"));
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
