//! The example without a window and without a console, for `sideline run`.

use sideline_bevy::prelude::*;
#[expect(unused_imports, reason = "lines use them")]
use sideline_bevy_example::{Orbit, Rules};

fn main() {
    App::new().add_plugins((MinimalPlugins, sideline_bevy_example::plugin)).run();
}
