use bevy::app::MainScheduleOrder;
use bevy::ecs::schedule::ScheduleLabel;
use bevy::prelude::*;
use sideline::Options;
use sideline::integration::Description;

use crate::{Console, logging, names};

/// A schedule that runs after `Last`. Closing the window requests the exit in `Last`, as any other
/// system there may do, and no further frame runs after that.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct AfterLast;

/// The plugin that adds the console. Create it with [`plugin!`](crate::plugin), and add it after
/// `DefaultPlugins` and any `EguiPlugin`.
pub struct SidelinePlugin {
    describe: fn() -> Description,
    options: Options,
    allows_attaching: bool,
}

impl SidelinePlugin {
    #[doc(hidden)]
    pub fn __new(describe: fn() -> Description) -> Self {
        Self { describe, options: Options::default(), allows_attaching: false }
    }

    /// Sets the console's options, such as the folder that scripts are loaded from.
    pub fn options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// Lets `sideline eval` and `sideline attach` reach the game.
    pub fn allow_attaching(self) -> Self {
        Self { allows_attaching: true, ..self }
    }
}

impl Plugin for SidelinePlugin {
    fn build(&self, app: &mut App) {
        let mut console = Console::new((self.describe)(), self.options.clone());
        console.use_lookup(names::LOOKUP);
        console.add_names("world", names::all);
        console.add_example("world.names()");
        console.add_example(r#"world.component::<Transform>("Name").translation.x += 50.0;"#);
        console.add_example("world.resource_mut::<Time<Virtual>>().set_relative_speed(0.2);");
        if self.allows_attaching
            && let Err(error) = console.allow_attaching()
        {
            error!("nobody can attach to the console: {error}");
        }
        logging::check(app);
        app.insert_non_send(console)
            .add_systems(PostUpdate, update.before(TransformSystems::Propagate))
            .add_systems(AfterLast, shut_down.run_if(on_message::<AppExit>));
        app.world_mut().resource_mut::<MainScheduleOrder>().insert_after(Last, AfterLast);
        #[cfg(feature = "gizmos")]
        app.add_systems(
            PostUpdate,
            crate::gizmos::draw.after(update).run_if(resource_exists::<GizmoConfigStore>),
        );
        #[cfg(feature = "egui")]
        crate::window::add_to(app);
    }
}

/// Runs after the game's own systems, so that what a line changes is drawn in the same frame.
fn update(world: &mut World) {
    let dt = world.get_resource::<Time>().map_or(0.0, Time::delta_secs);
    with_console(world, |console, world| console.update(world, dt));
}

fn shut_down(world: &mut World) {
    with_console(world, Console::shut_down);
}

fn with_console(world: &mut World, run: impl FnOnce(&mut Console, &mut World)) {
    if let Some(mut console) = world.remove_non_send::<Console>() {
        run(&mut console, world);
        world.flush();
        world.insert_non_send(console);
    }
}
