//! What a script and a plugin implement.

#![expect(unused_variables, reason = "the names document the default methods")]

use crate::call::context::Context;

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
