use log::{Level, LevelFilter, Log, Metadata, Record, SetLoggerError};
use sideline::ConsoleLogger;

/// The window's libraries, which log in every frame and warn of what a player cannot mend.
const CHATTY: [&str; 9] =
    ["arboard", "calloop", "eframe", "egui", "epaint", "glutin", "sctk", "wayland", "winit"];

/// Shows every record in the console, but only the errors of the window's libraries.
struct Logger;

pub fn install() -> Result<(), SetLoggerError> {
    log::set_logger(&Logger).map(|()| log::set_max_level(LevelFilter::Trace))
}

impl Log for Logger {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.level() == Level::Error
            || !CHATTY.iter().any(|name| metadata.target().starts_with(name))
    }

    fn log(&self, record: &Record<'_>) {
        if self.enabled(record.metadata()) {
            ConsoleLogger.log(record);
        }
    }

    fn flush(&self) {}
}
