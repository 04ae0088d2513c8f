//! Forwards the `log` crate's records to the console.

use log::{Level, LevelFilter, Log, Metadata, Record, SetLoggerError};
use sideline_api::runtime::output::{self, OutputKind};

/// A logger that shows every record in the console.
///
/// If the game has set no logger by the console's first update, the console installs this one. A
/// game with a logger of its own calls [`ConsoleLogger::install_beside`], or forwards records to
/// this one.
///
/// ```
/// # use sideline_runtime::types::logging::ConsoleLogger;
/// # use sideline_api::runtime::output::take as take_output;
/// log::set_logger(&ConsoleLogger).unwrap();
/// log::set_max_level(log::LevelFilter::Debug);
///
/// log::debug!(target: "ai", "no path found");
/// # let output = take_output();
/// // `output` is what `Console::take_output` returns.
/// assert_eq!(output[0].text, "[DEBUG ai] no path found\n");
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct ConsoleLogger;

impl ConsoleLogger {
    /// Sets the process's logger, so that records up to `level` go to both `logger` and the
    /// console. Fails if a logger has already been set.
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
        // A typed line's module is named after its hash, which means nothing to the user.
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
