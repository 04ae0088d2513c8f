//! The example, which keeps its files in the given folder. It serves the protocol, or opens a window if
//! the second argument is `window`.

use bevy::prelude::*;
use sideline_bevy::Console;
use sideline_bevy::sideline::{self, Options};

fn main() -> std::io::Result<()> {
    let folder = std::env::args().nth(1).expect("a folder is given");
    let options = Options::default().cache_dir(&folder).data_dir(&folder);
    let mut app = App::new();
    let console = sideline_bevy::plugin!(sideline_bevy_example).options(options);
    if std::env::args().nth(2).is_some() {
        app.add_plugins((DefaultPlugins, console.allow_attaching(), sideline_bevy_example::plugin));
        app.world_mut().spawn((Camera2d, Msaa::Off));
        app.run();
        return Ok(());
    }
    app.add_plugins((MinimalPlugins, console, sideline_bevy_example::plugin)).update();
    let world = app.world_mut();
    let mut console = world.remove_non_send::<Console>().expect("the plugin has added it");
    sideline::serve_stdio(&mut console, world, |console, world| console.update(world, 1.0 / 60.0))
}
