//! Forwards the `tracing` crate's events to the console.

use std::fmt::{Debug, Write};

use log::Log;
use tracing_core::field::Field;
use tracing_core::{Event, Level, Subscriber};
use tracing_subscriber::layer::{Context, Layer};

/// A `tracing` layer that shows every event in the console, alongside the game's other layers.
///
/// ```
/// # use sideline_runtime::types::tracing_layer as sideline;
/// use tracing_subscriber::layer::SubscriberExt;
///
/// let subscriber = tracing_subscriber::registry().with(sideline::ConsoleLayer);
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct ConsoleLayer;

impl<S: Subscriber> Layer<S> for ConsoleLayer {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let (mut message, mut fields) = (String::new(), String::new());
        event.record(&mut |field: &Field, value: &dyn Debug| {
            let _ = match field.name() {
                "message" => write!(message, "{value:?}"),
                // `tracing-log` adds these fields to the records that it takes from `log`.
                name if name.starts_with("log.") => Ok(()),
                name => write!(fields, " {name}={value:?}"),
            };
        });
        let level = match *event.metadata().level() {
            Level::ERROR => log::Level::Error,
            Level::WARN => log::Level::Warn,
            Level::INFO => log::Level::Info,
            Level::DEBUG => log::Level::Debug,
            _ => log::Level::Trace,
        };
        let mut record = log::Record::builder();
        crate::types::logging::ConsoleLogger.log(
            &record
                .level(level)
                .target(event.metadata().target())
                .args(format_args!("{message}{fields}"))
                .build(),
        );
    }
}

#[cfg(test)]
mod tests {
    use tracing_subscriber::layer::SubscriberExt;

    #[test]
    fn an_event_is_output_with_its_fields() {
        // Other tests of this process write output too.
        let output = sideline_api::runtime::output::Tap::open();
        let subscriber = tracing_subscriber::registry().with(super::ConsoleLayer);
        tracing::subscriber::with_default(
            subscriber,
            || tracing::warn!(target: "ai", id = 7, "stuck"),
        );
        let text: String = output.take().into_iter().map(|piece| piece.text).collect();
        assert!(text.split_inclusive('\n').any(|row| row == "[WARN ai] stuck id=7\n"), "{text}");
    }
}
