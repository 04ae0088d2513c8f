//! The state of a script or plugin, with its type and the game's erased.

use std::any::Any;
use std::marker::PhantomData;
use std::rc::Rc;

use super::{Desk, Lasting, Member, Variables, Visitor};
use crate::{Context, DebugDraw, Events, Plugin, Resources, Script, Tasks};

/// What a [`Context`] is made from.
#[expect(missing_docs, reason = "they are those of a `Context`")]
pub struct Call<'a> {
    pub game: &'a mut dyn Any,
    pub resources: &'a mut Resources,
    pub draw: &'a mut DebugDraw,
    pub events: &'a Events,
    pub tasks: &'a Tasks,
    pub variables: &'a mut Variables,
    pub(crate) desk: &'a mut Desk,
    pub(crate) member: Option<&'a Rc<Member>>,
}

impl Call<'_> {
    /// The same, for a shorter time.
    pub(crate) fn again(&mut self) -> Call<'_> {
        let Self { game, resources, draw, events, tasks, variables, desk, member } = self;
        Call { game: &mut **game, resources, draw, events, tasks, variables, desk, member: *member }
    }
}

/// A method of [`Script`] or [`Plugin`].
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "they are the methods' names")]
pub enum Step {
    Register,
    Init,
    Update(f32),
    Destroy,
    Unregister,
}

/// What the engine does with a script's or a plugin's state.
pub trait Instance {
    /// Calls one of its methods.
    fn run(&mut self, step: Step, call: Call<'_>);
    /// For its handlers.
    fn state(&mut self) -> &mut dyn Any;
    /// See [`Lasting`].
    fn visit_fields(&mut self, visit: &mut Visitor<'_>);
}

macro_rules! adapter {
    ($adapter:ident, $trait:ident, |$state:ident, $cx:ident| { $($arms:tt)* }) => {
        #[doc = concat!("Makes a [`", stringify!($trait), "`] an [`Instance`].")]
        pub struct $adapter<State, Game>(State, PhantomData<fn(Game)>);

        impl<State: $trait<Game> + Lasting, Game: 'static> $adapter<State, Game> {
            pub(crate) fn create() -> Box<dyn Instance> {
                Box::new(Self(State::default(), PhantomData))
            }
        }

        impl<State: $trait<Game> + Lasting, Game: 'static> Instance for $adapter<State, Game> {
            fn run(&mut self, step: Step, call: Call<'_>) {
                let ($state, $cx) = (&mut self.0, &mut Context::new(call));
                match step {
                    Step::Init => $state.init($cx),
                    Step::Update(dt) => $state.update($cx, dt),
                    Step::Destroy => $state.destroy($cx),
                    $($arms)*
                }
            }

            fn state(&mut self) -> &mut dyn Any {
                &mut self.0
            }

            fn visit_fields(&mut self, visit: &mut Visitor<'_>) {
                Lasting::__sideline_visit(&mut self.0, visit);
            }
        }
    };
}

adapter!(AsScript, Script, |state, cx| { Step::Register | Step::Unregister => {} });
adapter!(AsPlugin, Plugin, |state, cx| {
    Step::Register => state.on_register(cx),
    Step::Unregister => state.on_unregister(cx),
});
