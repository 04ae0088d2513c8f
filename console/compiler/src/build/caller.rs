//! Lets a thread have work done with the builder of another.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

use super::arrival::ReachedPoint;
use super::builder::Builder;
use crate::rustc::Deadline;

pub type Call = Box<dyn FnOnce(&mut Builder, &mut Deadline<'_>) + Send>;

pub struct Caller<'a> {
    /// Queues a call on the builder's thread.
    pub post: &'a dyn Fn(Call),
    pub point: Option<Arc<ReachedPoint>>,
}

impl Caller<'_> {
    /// The channel closes without a result if the work is cancelled.
    pub fn start<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Builder, &mut Deadline<'_>) -> Option<T> + Send + 'static,
    ) -> Receiver<T> {
        let ((sender, result), point) = (mpsc::channel(), self.point.clone());
        (self.post)(Box::new(move |builder, deadline| {
            let entered = builder.enter(point.as_deref(), deadline);
            let _ = entered.and_then(|()| work(builder, deadline)).map(|done| sender.send(done));
        }));
        result
    }

    /// Waits for the result. Returns `None` if the work was cancelled.
    pub fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Builder, &mut Deadline<'_>) -> Option<T> + Send + 'static,
    ) -> Option<T> {
        self.start(work).recv().ok()
    }
}
