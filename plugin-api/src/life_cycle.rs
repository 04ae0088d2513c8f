//! What a script and a plugin implement.

#![expect(unused_variables, reason = "the names document the default methods")]

use std::any::{TypeId, type_name};

use crate::Context;
use crate::runtime::{AsPlugin, AsScript, Instance, Lasting, NoRun};
use crate::tasks::Run;

/// Behaviour in one file. The type is its state, and derives `Default` and `ScriptState`.
///
/// Each reload calls [`destroy`](Self::destroy) on the old build, carries the fields over by name,
/// and calls [`init`](Self::init) on the new.
pub trait Script<Game> {
    /// Whether it runs once for the whole game. If not, it runs only where it is attached.
    const GLOBAL: bool = true;

    /// It starts, or starts again. This is the place to subscribe and to add commands.
    fn init(&mut self, cx: &mut Context<'_, Game>) {}

    /// A frame of `dt` seconds has passed. While the game is paused, `dt` may be 0.
    fn update(&mut self, cx: &mut Context<'_, Game>, dt: f32) {}

    /// It stops. Its entity may be gone already.
    fn destroy(&mut self, cx: &mut Context<'_, Game>) {}

    /// Becomes a [task](crate::tasks) each time that it is asked for. Write it as `async fn run()`.
    fn run() -> impl Future<Output = ()> + 'static {
        std::future::ready(())
    }
}

/// Behaviour in a cargo package. The type is its state, and derives `Default` and `PluginState`.
pub trait Plugin<Game> {
    /// It joins the game: before its first `init`, and not again at a reload.
    fn on_register(&mut self, cx: &mut Context<'_, Game>) {}

    /// As [`Script::init`].
    fn init(&mut self, cx: &mut Context<'_, Game>) {}

    /// As [`Script::update`].
    fn update(&mut self, cx: &mut Context<'_, Game>, dt: f32) {}

    /// As [`Script::destroy`].
    fn destroy(&mut self, cx: &mut Context<'_, Game>) {}

    /// It leaves the game, because it was disabled or deleted: after its last `destroy`.
    fn on_unregister(&mut self, cx: &mut Context<'_, Game>) {}
}

/// A compiled script or plugin. Deriving its state's trait makes the constant `DEFINITION`.
#[derive(Clone, Copy, Debug)]
pub struct Definition {
    #[doc(hidden)]
    pub create: fn() -> Box<dyn Instance>,
    #[doc(hidden)]
    pub game: TypeId,
    #[doc(hidden)]
    pub game_name: fn() -> &'static str,
    #[doc(hidden)]
    pub is_plugin: bool,
    #[doc(hidden)]
    pub is_global: bool,
    /// `None` if it has no `run`.
    #[doc(hidden)]
    pub run: fn() -> Option<Run>,
}

impl Definition {
    #[doc(hidden)]
    pub const fn of_script<State: Script<Game> + Lasting, Game: 'static>() -> Self {
        let plain = Self::new::<Game>(AsScript::<State, Game>::create, false, State::GLOBAL);
        Self { run: || is_written(State::run).then_some(|| Box::pin(State::run())), ..plain }
    }

    #[doc(hidden)]
    pub const fn of_plugin<State: Plugin<Game> + Lasting, Game: 'static>() -> Self {
        Self::new::<Game>(AsPlugin::<State, Game>::create, true, true)
    }

    const fn new<Game: 'static>(
        create: fn() -> Box<dyn Instance>,
        is_plugin: bool,
        is_global: bool,
    ) -> Self {
        Self {
            create,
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
