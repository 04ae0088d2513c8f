//! The references that loaded code is given, with and without the game's type. Most methods of
//! [`Context`] are in `script/context.rs`, because they use events and tasks.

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

/// Gives a script, a plugin or an event handler access to the game and to the console's services.
///
/// ```
/// use sideline_api::Context;
///
/// struct Game {
///     gold: u32,
/// }
///
/// fn reward(cx: &mut Context<Game>) {
///     cx.game.gold += 10;
///     cx.resources.insert("last reward", 10u32);
///     cx.events.publish("gold/changed", cx.game.gold);
/// }
/// # let (mut game, mut services) = (Game { gold: 0 }, sideline_api::runtime::Services::default());
/// # services.call(&mut game, None, |call| {
/// # let cx = &mut Context::<Game>::new(call);
///
/// reward(cx);
/// assert_eq!(cx.game.gold, 10);
/// assert_eq!(cx.resources.get::<u32>("last reward"), Ok(&10));
/// # });
/// ```
pub struct Context<'a, Game> {
    /// The game's state.
    pub game: &'a mut Game,
    /// Named values that are shared with the game and the prompt.
    pub resources: &'a mut Resources,
    /// Debug drawings. The drawings of a script or plugin are removed when it unloads.
    pub draw: &'a mut DebugDraw,
    /// Publishes events. A handler that is subscribed through this field does not get the script's
    /// state; use [`on`](Self::on) for that.
    pub events: &'a Events,
    /// Starts and ends tasks.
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

    /// Reborrows the context with the game's type erased.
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

/// A [`Context`] with the game's type erased.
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
    /// Reborrows the call for the code of `member`, which then owns what is drawn. `None` stands
    /// for the game.
    #[inline]
    pub(crate) fn for_member<'a>(&'a mut self, member: Option<&'a Rc<Member>>) -> Call<'a> {
        self.draw.set_owner(member.map_or(0, |member| member.id));
        Call { member, ..self.reborrow() }
    }

    /// Reborrows the call for a shorter lifetime.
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
