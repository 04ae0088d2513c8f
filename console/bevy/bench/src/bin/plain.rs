//! The example without a console, for `sideline run`. It has a window only with the argument `window`.

use sideline_bevy::prelude::*;
#[expect(unused_imports, reason = "lines use them")]
use sideline_bevy_example::{Orbit, Rules};

fn main() {
    let mut app = App::new();
    match std::env::args().nth(1) {
        Some(_) => _ = app.add_plugins(DefaultPlugins).world_mut().spawn((Camera2d, Msaa::Off)),
        None => _ = app.add_plugins(MinimalPlugins),
    }
    app.add_plugins(sideline_bevy_example::plugin).run();
}
