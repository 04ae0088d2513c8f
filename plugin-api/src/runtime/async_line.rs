//! Runs a typed line that contains an `.await`.

use std::any::Any;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;

use crate::base::output::{self, OutputKind};
use crate::runtime::outcome::{Flow, Outcome, fail_at, take_outcome};
use crate::runtime::services::Services;
use crate::tasks::scheduler::queues::{Outer, current_task, require_task};
use crate::tasks::task::lease::{self, Leasing};

/// Turns a line into a task, and runs it up to its first wait in the same way as any other line.
#[inline(never)]
pub fn start_line(
    game: &mut dyn Any,
    services: &mut Services,
    body: Leasing<'static, Flow>,
) -> Flow {
    let (scheduler, for_the_line) = (services.scheduler(), Rc::new(Cell::new(Ok(()))));
    let line = Rc::downgrade(&for_the_line);
    let (ended, for_task) = (scheduler.line_ended.take(), Rc::downgrade(&scheduler));
    let future = Box::pin(async move {
        let flow = body.await;
        match (line.upgrade(), ended) {
            (Some(line), ended) => {
                for_task.upgrade().inspect(|scheduler| _ = scheduler.line_ended.replace(ended));
                line.set(flow);
            }
            (None, Some(ended)) => {
                let _ = ended.send(match take_outcome() {
                    Some(Outcome::Value(value)) => Ok(Some(value)),
                    Some(Outcome::Error { message, .. }) => Err(message),
                    None => Ok(None),
                });
            }
            (None, None) => print_outcome(),
        }
    });
    let (name, owner) = (scheduler.typed_text.take(), scheduler.events.0.supervisor.current());
    let task = scheduler.add((scheduler.next_id(), name), owner, None, future);
    // A task can redraw in each frame, so its drawings do not get a typed line's long lifetime.
    services.end_line();
    let _outer = Outer(current_task());
    task.enter();
    let first_poll = || {
        services
            .call(game, None, |call| lease::offer(call, || scheduler.resume(&task, 0, Vec::new())))
    };
    if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(first_poll)) {
        scheduler.kill(&task);
        let Some((at, message)) = task.failure.take() else { panic::resume_unwind(payload) };
        return Err(fail_at(at, message));
    }
    for_the_line.replace(Ok(()))
}

fn print_outcome() {
    let task = require_task();
    match take_outcome() {
        Some(Outcome::Value(value)) => {
            output::write_line(OutputKind::Print, format_args!("{task} gave {value}"))
        }
        Some(Outcome::Error { message, at }) => task.scheduler.report_error(&task, at, &message),
        None => {}
    }
}
