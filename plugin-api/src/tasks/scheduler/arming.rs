//! Registers a wait with whatever will end it.

use std::rc::Rc;

use crate::events::event::Delivery;
use crate::tasks::scheduler::queues::{Scheduler, Task};
use crate::tasks::task::slot::{EventWait, Kind, Slot};

impl Scheduler {
    /// Puts a wait into the queue, timer or subscription that will end it.
    pub(crate) fn arm(&self, task: &Rc<Task>, &Slot { serial, ref kind, .. }: &Slot) {
        match kind {
            Kind::Frame => self.arm_for_frame(task, serial),
            Kind::Time { until, .. } => {
                self.timers.borrow_mut().insert((until.to_bits(), task.id, serial), task.clone());
            }
            Kind::Work(job) => {
                if job.entity().is_some_and(|entity| self.locks.holder(entity, task).is_some()) {
                    self.locks.has_changed.set(true);
                }
                self.arm_for_frame(task, serial);
            }
            Kind::Event(event_wait) => event_wait.open(task, serial),
            Kind::Lock(request) => self.locks.join_queue(task, request, serial),
            Kind::Sequence(_) => {}
        }
    }
}

impl EventWait {
    /// Subscribes to the event. The task resumes during the delivery, so that it can wait again
    /// before the next event is delivered.
    pub fn open(self: &Rc<Self>, task: &Rc<Task>, serial: u64) {
        let (event_wait, listener) = (self.clone(), task.clone());
        let handler = Box::new(move |mut delivery: Delivery<'_>| {
            let (call, scheduler) = (delivery.take_call(), &listener.scheduler);
            scheduler.run_one(call, &listener, || {
                if let Some(value) = listener.state.unrecorded(|| (event_wait.extract)(delivery)) {
                    scheduler.resume(&listener, serial, value);
                }
            });
        });
        // The subscription belongs to the game, so that a failure ends only the task and does not
        // pause its script. Tasks get an event after other subscribers, the oldest task first.
        let events = &task.scheduler.events;
        let subscribe = || events.subscribe(&self.pattern, self.kind, handler);
        let subscription = events.0.supervisor.on_behalf_of(None, subscribe).with_alias(task);
        let priority = i32::try_from(task.id).map_or(i32::MIN, |id| -id);
        self.subscription.set(Some(subscription.priority(priority)));
    }
}
