//! Stops a running line from another thread.

use std::fmt;
use std::sync::Arc;

/// An interrupt has the same effect on a running line as its time limit. It also works with
/// `:timeout off`, and on a script, an event handler or a task that hangs.
///
/// A line that is still being built is dropped, and so is the rest of a file that `:exec` is
/// running.
#[derive(Clone)]
pub struct Interrupter(Arc<dyn Fn() + Send + Sync>);

impl Interrupter {
    pub(crate) fn new(interrupt: impl Fn() + Send + Sync + 'static) -> Self {
        Self(Arc::new(interrupt))
    }

    /// Asks the running code to stop, and returns at once. The line's reply will have the status
    /// [`Interrupted`](sideline_common::status::Status::Interrupted).
    pub fn interrupt(&self) {
        self.0();
    }
}

/// The default interrupter does nothing.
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
