//! Stops a running line from another thread.

use std::fmt;
use std::sync::Arc;

/// Stops the line that is running, from any thread, as its time limit would. It works with
/// `:timeout off` too, and also on a script, a handler or a task that hangs.
///
/// A line that is still being built is dropped, and so is the rest of a file that `:exec` runs.
#[derive(Clone)]
pub struct Interrupter(Arc<dyn Fn() + Send + Sync>);

impl Interrupter {
    pub(crate) fn new(interrupt: impl Fn() + Send + Sync + 'static) -> Self {
        Self(Arc::new(interrupt))
    }

    /// Returns at once. The line's reply has the status [`Interrupted`](sideline_common::status::Status::Interrupted).
    pub fn interrupt(&self) {
        self.0();
    }
}

/// One that stops nothing.
impl Default for Interrupter {
    fn default() -> Self {
        Self(Arc::new(|| {}))
    }
}

impl fmt::Debug for Interrupter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Interrupter")
    }
}
