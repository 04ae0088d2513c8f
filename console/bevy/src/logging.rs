//! Bevy has one subscriber for the process, and takes layers for it only while it makes it.

use bevy::log::{BoxedLayer, LogPlugin};
use bevy::prelude::*;
use sideline::ConsoleLayer;

#[derive(Resource)]
struct LogsReachConsole;

/// Bevy's usual `LogPlugin`, with its records in the console too. Give it to `DefaultPlugins.set`.
pub fn log_plugin() -> LogPlugin {
    LogPlugin { custom_layer: log_layer, ..default() }
}

/// The `custom_layer` for a `LogPlugin` that the game sets up itself.
pub fn log_layer(app: &mut App) -> Option<BoxedLayer> {
    app.insert_resource(LogsReachConsole);
    sideline::IS_ENABLED.then(|| Box::new(ConsoleLayer) as _)
}

pub fn check(app: &App) {
    let is_missed =
        app.is_plugin_added::<LogPlugin>() && !app.world().contains_resource::<LogsReachConsole>();
    if is_missed && sideline::IS_ENABLED {
        warn!("to see logs in the console, use `DefaultPlugins.set(sideline_bevy::log_plugin())`");
    }
}
