use std::any::{Any, type_name};
use std::rc::Rc;

use crate::events::{Delivery, Kind};
use crate::runtime::{Call, Desk, Member};
use crate::{DebugDraw, EntityId, Event, Events, Properties, Resources, Subscription};

/// All that a script, a plugin or an event's handler can reach.
pub struct Context<'a, Game> {
    /// The game's state.
    pub game: &'a mut Game,
    /// Values by name, shared with the game and the prompt.
    pub resources: &'a mut Resources,
    /// Debug drawings. Those of a script or plugin go when it unloads.
    pub draw: &'a mut DebugDraw,
    /// For publishing. Its handlers do not get the state of a script; those of [`on`](Self::on) do.
    pub events: &'a Events,
    desk: &'a mut Desk,
    member: Option<&'a Rc<Member>>,
}

impl<'a, Game: 'static> Context<'a, Game> {
    #[doc(hidden)]
    pub fn new(Call { game, resources, draw, events, desk, member }: Call<'a>) -> Self {
        let Some(game) = game.downcast_mut() else { wrong_type("the game", type_name::<Game>()) };
        Self { game, resources, draw, events, desk, member }
    }

    /// The same again, with the game's type erased.
    pub(crate) fn call(&mut self) -> Call<'_> {
        let Self { game, resources, draw, events, desk, member } = self;
        Call { game: &mut **game, resources, draw, events, desk, member: *member }
    }

    /// The entity that this script is attached to. `None` where it runs for the whole game.
    pub fn entity(&self) -> Option<EntityId> {
        self.member?.entity()
    }

    /// Those of this plugin or script. All entities of a script share them.
    pub fn properties(&mut self) -> &mut Properties {
        self.desk.properties_of(self.member)
    }

    /// The properties of every plugin and script, to go into a save.
    pub fn save_properties(&self) -> Vec<u8> {
        self.desk.save_properties()
    }

    /// Replaces all properties with saved ones, or says why not and changes nothing.
    pub fn load_properties(&mut self, saved: &[u8]) -> Result<(), String> {
        self.desk.load_properties(saved)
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
            let (state, call) = (own(delivery.state.take()), delivery.take_call());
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
            handler(own(delivery.state.take()), &mut delivery.into_event());
        });
        self.events.subscribe(pattern, Kind::hook::<T>(), handler).entity(self.entity())
    }

    /// Adds `:name` to the console until this script or plugin unloads. `run` gets the text after
    /// the name, and gives the text to show or the reason that it failed.
    ///
    /// # Panics
    /// In a handler of the game or of a typed line, and for the name of a command that manages
    /// scripts, such as `enable`.
    #[track_caller]
    pub fn add_command<State: 'static>(
        &mut self,
        name: &str,
        help: &str,
        mut run: impl FnMut(&mut State, &mut Context<'_, Game>, &str) -> Result<String, String>
        + 'static,
    ) {
        let run = move |state: Option<&mut dyn Any>, call: Call<'_>, arguments: &str| {
            run(own(state), &mut Context::new(call), arguments)
        };
        self.desk.add_command(self.member, name, help, Box::new(run));
    }

    /// Starts a script on an entity before the next update of scripts.
    pub fn attach(&mut self, script: &str, entity: EntityId) {
        self.desk.ask(script, entity, true);
    }

    /// Stops a script on an entity before the next update of scripts, and drops its state there.
    pub fn detach(&mut self, script: &str, entity: EntityId) {
        self.desk.ask(script, entity, false);
    }
}

fn own<State: 'static>(state: Option<&mut dyn Any>) -> &mut State {
    let Some(state) = state else { wrong_type("the subscriber's state", type_name::<State>()) };
    let Some(state) = state.downcast_mut() else {
        wrong_type("the subscriber's state", type_name::<State>())
    };
    state
}

fn wrong_type(what: &str, wanted: &str) -> ! {
    panic!("a handler takes a `{}`, which is not {what}", crate::names::short_type_name(wanted))
}
