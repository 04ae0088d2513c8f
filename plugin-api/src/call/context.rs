//! What loaded code is given.

use std::any::{Any, type_name};
use std::rc::Rc;

use crate::base::names::short_type_name;
use crate::call::member::Member;
use crate::call::registry::Registry;
use crate::events::handle::Events;
use crate::tasks::scheduler::handle::Tasks;
use crate::values::draw::DebugDraw;
use crate::values::resources::Resources;
use crate::values::variables::Variables;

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
    /// To start and end tasks.
    pub tasks: &'a Tasks,
    pub(crate) variables: &'a mut Variables,
    pub(crate) registry: &'a mut Registry,
    pub(crate) member: Option<&'a Rc<Member>>,
}

impl<'a, Game: 'static> Context<'a, Game> {
    #[doc(hidden)]
    pub fn new(
        Call { game, resources, draw, events, tasks, variables, registry, member }: Call<'a>,
    ) -> Self {
        let Some(game) = game.downcast_mut() else { wrong_type("the game", type_name::<Game>()) };
        Self { game, resources, draw, events, tasks, variables, registry, member }
    }

    /// The same again, with the game's type erased.
    pub(crate) fn call(&mut self) -> Call<'_> {
        let Self { game, resources, draw, events, tasks, variables, registry, member } = self;
        Call {
            game: &mut **game,
            resources,
            draw,
            events,
            tasks,
            variables,
            registry,
            member: *member,
        }
    }
}

/// What a [`Context`] is made from.
#[expect(missing_docs, reason = "they are those of a `Context`")]
pub struct Call<'a> {
    pub game: &'a mut dyn Any,
    pub resources: &'a mut Resources,
    pub draw: &'a mut DebugDraw,
    pub events: &'a Events,
    pub tasks: &'a Tasks,
    pub variables: &'a mut Variables,
    pub(crate) registry: &'a mut Registry,
    pub(crate) member: Option<&'a Rc<Member>>,
}

impl Call<'_> {
    /// Reborrows it for the code of `member`, or of the game, which then owns what is drawn.
    #[inline]
    pub(crate) fn for_member<'a>(&'a mut self, member: Option<&'a Rc<Member>>) -> Call<'a> {
        self.draw.set_owner(member.map_or(0, |member| member.id));
        Call { member, ..self.reborrow() }
    }

    /// The same, for a shorter time.
    pub(crate) fn reborrow(&mut self) -> Call<'_> {
        let Self { game, resources, draw, events, tasks, variables, registry, member } = self;
        Call {
            game: &mut **game,
            resources,
            draw,
            events,
            tasks,
            variables,
            registry,
            member: *member,
        }
    }
}

pub fn downcast_state<State: 'static>(state: Option<&mut dyn Any>) -> &mut State {
    let Some(state) = state else { wrong_type("the subscriber's state", type_name::<State>()) };
    let Some(state) = state.downcast_mut() else {
        wrong_type("the subscriber's state", type_name::<State>())
    };
    state
}

fn wrong_type(what: &str, wanted: &str) -> ! {
    panic!("a handler takes a `{}`, which is not {what}", short_type_name(wanted))
}
