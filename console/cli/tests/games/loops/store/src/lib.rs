use std::any::Any;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

/// Polls the future of this type that is under way, or else the new one.
pub fn poll<F: Future + 'static>(slots: &mut Vec<Box<dyn Any>>, new: F) -> Poll<F::Output> {
    let known = slots.iter().position(|it| it.is::<Pin<Box<F>>>());
    let mut future = known.map_or(Box::pin(new), |at| *slots.remove(at).downcast().unwrap());
    let result = future.as_mut().poll(&mut Context::from_waker(Waker::noop()));
    if result.is_pending() {
        slots.push(Box::new(future));
    }
    result
}
