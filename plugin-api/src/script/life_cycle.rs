//! The traits that scripts and plugins implement.

#![expect(unused_variables, reason = "the names document the default methods")]

use crate::call::context::Context;

/// Game behaviour in a single source file, which is reloaded when the file is saved. Implement this
/// for the script's state, which must derive `Default` and `ScriptState`.
///
/// A reload calls [`destroy`](Self::destroy) on the old build, carries the fields over by name, and
/// calls [`init`](Self::init) on the new build.
///
/// ```standalone_crate
/// # extern crate self as sideline_prelude;
/// # pub use sideline_api::{Context, Script, ScriptState, runtime as __sideline_runtime};
/// struct Game {
///     health: f32,
/// }
///
/// #[derive(Default, ScriptState)]
/// struct Regeneration {
///     healed: f32,
/// }
///
/// impl Script<Game> for Regeneration {
///     fn update(&mut self, cx: &mut Context<Game>, dt: f32) {
///         cx.game.health += 2.0 * dt;
///         self.healed += 2.0 * dt;
///     }
/// }
///
/// # fn main() {
/// let mut game = Game { health: 10.0 };
/// // The console runs the script for a frame of half a second.
/// # let (mut script, step) = ((DEFINITION.create)(), __sideline_runtime::Step::Update(0.5));
/// # __sideline_runtime::Services::default().call(&mut game, None, |call| script.run(step, call));
/// assert_eq!(game.health, 11.0);
/// # }
/// ```
pub trait Script<Game> {
    /// Whether one instance of the script runs for the whole game. If this is false, the script
    /// runs only on the entities that it is attached to.
    const GLOBAL: bool = true;

    /// Called when the script starts, and again after each reload. Subscribe to events and add
    /// commands here.
    fn init(&mut self, cx: &mut Context<'_, Game>) {}

    /// Called in each frame with the seconds that have passed. While the game is paused, `dt` may
    /// be 0.
    fn update(&mut self, cx: &mut Context<'_, Game>, dt: f32) {}

    /// Called when the script stops. Its entity may be gone already.
    fn destroy(&mut self, cx: &mut Context<'_, Game>) {}

    /// The body of a [task](crate::tasks) that starts each time the script is run, as by
    /// [`Tasks::run`](crate::Tasks::run). Write it as `async fn run()`.
    fn run() -> impl Future<Output = ()> + 'static {
        std::future::ready(())
    }
}

/// Game behaviour in a cargo package. Implement this for the plugin's state, which must derive
/// `Default` and `PluginState`.
///
/// ```standalone_crate
/// # extern crate self as sideline_prelude;
/// # pub use sideline_api::{Context, Plugin, PluginState, runtime as __sideline_runtime};
/// struct Game {
///     shops: Vec<&'static str>,
/// }
///
/// #[derive(Default, PluginState)]
/// struct Smithy;
///
/// impl Plugin<Game> for Smithy {
///     fn on_register(&mut self, cx: &mut Context<Game>) {
///         cx.game.shops.push("smithy");
///     }
///
///     fn on_unregister(&mut self, cx: &mut Context<Game>) {
///         cx.game.shops.retain(|shop| *shop != "smithy");
///     }
/// }
///
/// # fn main() {
/// let mut game = Game { shops: Vec::new() };
/// // The console loads the plugin.
/// # let (mut plugin, step) = ((DEFINITION.create)(), __sideline_runtime::Step::Register);
/// # __sideline_runtime::Services::default().call(&mut game, None, |call| plugin.run(step, call));
/// assert_eq!(game.shops, ["smithy"]);
/// # }
/// ```
pub trait Plugin<Game> {
    /// Called when the plugin joins the game, before its first `init`. A reload does not call it
    /// again.
    fn on_register(&mut self, cx: &mut Context<'_, Game>) {}

    /// Called when the plugin starts and after each reload, like [`Script::init`].
    fn init(&mut self, cx: &mut Context<'_, Game>) {}

    /// Called in each frame, like [`Script::update`].
    fn update(&mut self, cx: &mut Context<'_, Game>, dt: f32) {}

    /// Called when the plugin stops, like [`Script::destroy`].
    fn destroy(&mut self, cx: &mut Context<'_, Game>) {}

    /// Called after the last `destroy`, when the plugin leaves the game because it was disabled or
    /// deleted.
    fn on_unregister(&mut self, cx: &mut Context<'_, Game>) {}
}
