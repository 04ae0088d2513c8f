//! x
use bevy::prelude::*;
use sideline_bevy as _;
fn main() { App::new().add_plugins(DefaultPlugins).run(); }
