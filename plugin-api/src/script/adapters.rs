//! Adapts the traits `Script` and `Plugin` to the type-erased [`Instance`].

use std::any::Any;
use std::marker::PhantomData;

use crate::base::field::Visitor;
use crate::call::context::{Call, Context};
use crate::call::instance::{Instance, Step};
use crate::script::fields::Persistent;
use crate::script::life_cycle::{Plugin, Script};

macro_rules! adapter {
    ($adapter:ident, $trait:ident, |$state:ident, $cx:ident| { $($arms:tt)* }) => {
        #[doc = concat!("Makes a [`", stringify!($trait), "`] an [`Instance`].")]
        pub struct $adapter<State, Game>(State, PhantomData<fn(Game)>);

        impl<State: $trait<Game> + Persistent, Game: 'static> $adapter<State, Game> {
            pub(crate) fn create() -> Box<dyn Instance> {
                Box::new(Self(State::default(), PhantomData))
            }

            pub(crate) fn adopt(instance: Box<dyn Instance>) -> Box<dyn Instance> {
                if !(&*instance as &dyn Any).is::<Self>() {
                    return instance;
                }
                (instance as Box<dyn Any>).downcast::<Self>().expect("it has just been checked")
            }
        }

        impl<State: $trait<Game> + Persistent, Game: 'static> Instance for $adapter<State, Game> {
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
                Persistent::__sideline_visit(&mut self.0, visit);
            }
        }
    };
}

adapter!(AsScript, Script, |state, cx| { Step::Register | Step::Unregister => {} });
adapter!(AsPlugin, Plugin, |state, cx| {
    Step::Register => state.on_register(cx),
    Step::Unregister => state.on_unregister(cx),
});
