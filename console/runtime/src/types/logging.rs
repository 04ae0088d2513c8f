//! Brings the `log` crate's records to the console.

use log::{Level, LevelFilter, Log, Metadata, Record, SetLoggerError};
use sideline_api::runtime::output::{self, OutputKind};

/// A logger that shows every record in the console.
///
/// If the game has set no logger by the console's first update, this one is set. A game with a
/// logger of its own calls [`ConsoleLogger::install_beside`], or passes records on to this one.
#[derive(Clone, Copy, Debug, Default)]
pub struct ConsoleLogger;

impl ConsoleLogger {
    /// Sets the process's logger: records up to `level` go to both `logger` and the console.
    pub fn install_beside(
        logger: impl Log + 'static,
        level: LevelFilter,
    ) -> Result<(), SetLoggerError> {
        log::set_boxed_logger(Box::new(Beside(logger))).map(|()| log::set_max_level(level))
    }
}

pub(crate) fn install_if_there_is_none() {
    if log::set_logger(&ConsoleLogger).is_ok() {
        log::set_max_level(LevelFilter::Info);
    }
}

impl Log for ConsoleLogger {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &Record<'_>) {
        let kind = match record.level() {
            Level::Error => OutputKind::Error,
            Level::Warn => OutputKind::Warn,
            Level::Info => OutputKind::Info,
            Level::Debug | Level::Trace => OutputKind::Debug,
        };
        // A line's module is named by its hash.
        let is_typed = record.target().starts_with("line::__sideline");
        let target = if is_typed { "line" } else { record.target() };
        output::write_line(kind, format_args!("[{} {target}] {}", record.level(), record.args()));
    }

    fn flush(&self) {}
}

struct Beside<L>(L);

impl<L: Log> Log for Beside<L> {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &Record<'_>) {
        self.0.log(record);
        ConsoleLogger.log(record);
    }

    fn flush(&self) {
        self.0.flush();
    }
}
