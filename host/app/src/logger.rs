use log::{Level, LevelFilter, Log, Metadata, Record, SetLoggerError};
use sideline::ConsoleLogger;

/// Shows everything that lines and the game log. For the windowing libraries it shows only errors,
/// because they log in every frame and warn about things that a player cannot fix.
struct Logger;

pub fn install() -> Result<(), SetLoggerError> {
    log::set_logger(&Logger).map(|()| log::set_max_level(LevelFilter::Trace))
}

impl Log for Logger {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &Record<'_>) {
        let module = record.module_path().unwrap_or_default();
        if record.level() == Level::Error || module.contains("sideline") {
            ConsoleLogger.log(record);
        }
    }

    fn flush(&self) {}
}
