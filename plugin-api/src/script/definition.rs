//! Describes a compiled script or plugin to the engine.

use std::any::{TypeId, type_name};

use crate::call::instance::Instance;
use crate::script::adapters::{AsPlugin, AsScript};
use crate::script::fields::Persistent;
use crate::script::life_cycle::{Plugin, Script};
use crate::tasks::scheduler::routines::{NoRun, Run};

/// A compiled script or plugin. Deriving `ScriptState` or `PluginState` declares one, as the
/// constant `DEFINITION`.
#[derive(Clone, Copy, Debug)]
pub struct Definition {
    #[doc(hidden)]
    pub create: fn() -> Box<dyn Instance>,
    /// Gives this build's methods to a state that another build of the very same source has created.
    #[doc(hidden)]
    pub adopt: fn(Box<dyn Instance>) -> Box<dyn Instance>,
    #[doc(hidden)]
    pub game: TypeId,
    #[doc(hidden)]
    pub game_name: fn() -> &'static str,
    #[doc(hidden)]
    pub is_plugin: bool,
    #[doc(hidden)]
    pub is_global: bool,
    /// Returns the script's `run`, or `None` if it does not define one.
    #[doc(hidden)]
    pub run: fn() -> Option<Run>,
}

impl Definition {
    #[doc(hidden)]
    pub const fn of_script<State: Script<Game> + Persistent, Game: 'static>() -> Self {
        let plain = Self::new::<Game>(AsScript::<State, Game>::create, false, State::GLOBAL);
        Self {
            adopt: AsScript::<State, Game>::adopt,
            run: || is_written(State::run).then_some(|| Box::pin(State::run())),
            ..plain
        }
    }

    #[doc(hidden)]
    pub const fn of_plugin<State: Plugin<Game> + Persistent, Game: 'static>() -> Self {
        let plain = Self::new::<Game>(AsPlugin::<State, Game>::create, true, true);
        Self { adopt: AsPlugin::<State, Game>::adopt, ..plain }
    }

    const fn new<Game: 'static>(
        create: fn() -> Box<dyn Instance>,
        is_plugin: bool,
        is_global: bool,
    ) -> Self {
        Self {
            create,
            adopt: |instance| instance,
            game: TypeId::of::<Game>(),
            game_name: type_name::<Game>,
            is_plugin,
            is_global,
            run: || None,
        }
    }
}

fn is_written<Run: 'static>(_: fn() -> Run) -> bool {
    TypeId::of::<Run>() != TypeId::of::<NoRun>()
}
