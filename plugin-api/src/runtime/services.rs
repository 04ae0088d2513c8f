use std::any::Any;
use std::collections::HashSet;
use std::rc::Rc;

use crate::call::context::Call;
use crate::call::member::Member;
use crate::call::registry::Registry;
use crate::events::handle::Events;
use crate::events::hub::Hub;
use crate::runtime::outcome::Flow;
use crate::tasks::scheduler::handle::Tasks;
use crate::tasks::scheduler::queues::Scheduler;
use crate::values::draw::DebugDraw;
use crate::values::literal::{Value, Width};
use crate::values::resources::Resources;
use crate::values::variables::Variables;

/// The version of the interface to loaded code. Increase it whenever [`Entry`], [`Body`] or the
/// templates change what they expect of each other.
pub const API_STAMP: u64 = u64::from_be_bytes(*b"sidelin\x06");

/// How long a typed line's drawings are shown. One frame would be too short to see.
const TYPED_DRAWING_SECONDS: f32 = 10.0;

/// The exported value that the engine looks up in a loaded library.
#[repr(C)]
pub struct Entry {
    /// The library's [`API_STAMP`]. It comes first, so that it can be read even if the rest of the
    /// layout has changed.
    pub stamp: u64,
    /// A `Definition` or a [`Body`]. A successful downcast proves that it was compiled for this
    /// game.
    pub body: &'static (dyn Any + Sync),
}

/// A compiled line.
pub type Body<State> = fn(&mut State, &mut Services) -> Flow;

/// Everything that loaded code can use besides the game's state.
pub struct Services {
    /// `resources` at the prompt.
    pub resources: Resources,
    /// `draw` at the prompt.
    pub draw: DebugDraw,
    /// `events` at the prompt.
    pub events: Events,
    /// `tasks` at the prompt.
    pub tasks: Tasks,
    /// The commands, properties and attachments that scripts and plugins have registered.
    pub registry: Registry,
    /// The variables that persist from line to line.
    pub variables: Variables,
    /// The index of the running statement. It locates a panic that comes from the game's code.
    pub statement: usize,
    /// Whether a line that declares variables has run to its end, where they are stored.
    pub has_reached_end: bool,
    /// The values of the line's parameters.
    pub literals: Vec<Value>,
    /// The types of the parameters that the line has read so far.
    pub widths: Vec<Width>,
}

impl Default for Services {
    fn default() -> Self {
        let (resources, draw, events, registry, variables, statement, literals, widths) =
            Default::default();
        let tasks = Tasks::new(&events);
        Self {
            resources,
            draw,
            events,
            tasks,
            registry,
            variables,
            statement,
            has_reached_end: false,
            literals,
            widths,
        }
    }
}

impl Services {
    /// Resets the time limit that scripts, handlers and tasks share.
    pub fn begin_frame(&self) {
        self.events.0.supervisor.frame.reset();
    }

    /// Ages the drawings by `dt` seconds.
    pub fn advance(&mut self, dt: f32) {
        self.draw.advance(dt);
    }

    /// Returns the hub behind [`Self::events`].
    pub fn hub(&self) -> Rc<Hub> {
        self.events.0.clone()
    }

    /// Returns the scheduler behind [`Self::tasks`].
    pub fn scheduler(&self) -> Rc<Scheduler> {
        self.tasks.0.clone()
    }

    /// Runs the handlers of the events that have been published.
    pub fn deliver(&mut self, game: &mut dyn Any) {
        if self.events.0.has_queued() {
            let Self { resources, draw, events, tasks, variables, registry, .. } = self;
            events.0.deliver(Call {
                game,
                resources,
                draw,
                events,
                tasks,
                variables,
                registry,
                member: None,
            });
        }
    }

    /// Lends the game and the services to the code of a member, or to the game's own code.
    pub fn call<'a, T>(
        &'a mut self,
        game: &'a mut dyn Any,
        member: Option<&'a Rc<Member>>,
        body: impl FnOnce(Call<'a>) -> T,
    ) -> T {
        self.draw.set_owner(member.map_or(0, |member| member.id));
        let Self { resources, draw, events, tasks, variables, registry, .. } = self;
        body(Call { game, resources, draw, events, tasks, variables, registry, member })
    }

    /// Stops attributing drawings to a member. Call it before the game or a line can draw again.
    pub fn end_calls(&mut self) {
        self.draw.set_owner(0);
    }

    /// Removes the members' tasks, subscriptions, commands and drawings.
    pub fn retire(&mut self, members: &[Rc<Member>]) {
        let ids: HashSet<u64> = members.iter().map(|member| member.id).collect();
        self.tasks.0.remove_scripts(members, |id| ids.contains(&id));
        let hub = &self.events.0;
        members.iter().for_each(|member| hub.cancel_all_of(member));
        for command in
            self.registry.commands.extract_if(.., |command| ids.contains(&command.owner.id))
        {
            hub.supervisor.run(Some(&command.owner.clone()), || drop(command));
        }
        self.draw.remove_by(|owner| ids.contains(&owner));
    }

    /// Call before a typed line runs.
    pub fn begin_line(&mut self, literals: &[Value], runs_once: bool) {
        (self.statement, self.has_reached_end) = (0, false);
        self.end_calls();
        literals.clone_into(&mut self.literals);
        self.widths.clear();
        self.draw.set_default_seconds(if runs_once { TYPED_DRAWING_SECONDS } else { 0.0 });
    }

    /// Call after a typed line has run, however it ended.
    pub fn end_line(&mut self) {
        self.draw.set_default_seconds(0.0);
    }
}
