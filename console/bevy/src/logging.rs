//! Sends Bevy's log records to the console. Bevy has one subscriber for the whole process, and
//! accepts layers for it only while creating it.

use bevy::log::{BoxedLayer, LogPlugin};
use bevy::prelude::*;
use sideline::ConsoleLayer;

#[derive(Resource)]
struct LogsReachConsole;

/// Returns Bevy's default `LogPlugin`, set up to send its records to the console too. Pass it to
/// `DefaultPlugins.set`.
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
