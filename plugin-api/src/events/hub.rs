//! Delivers each event to its subscribers. No borrow of the hub is held while a handler runs.

use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt::Debug;
use std::rc::Rc;

use crate::base::bounded::format_bounded;
use crate::base::output::{self, OutputKind};
use crate::call::context::Call;
use crate::call::member::{Member, Supervisor, pause};
use crate::events::event::{Delivery, Kind};
use crate::events::pattern;
use crate::events::subscribers::{Handler, Subscriber, Subscribers};
use crate::limits::frame_time::Pace;
use crate::values::entity::EntityId;

/// The most events that one publisher can publish before the queue has been emptied.
const MOST_EVENTS: usize = 100_000;
const MOST_NAMES: usize = 1000;
const LONGEST_TRACED_PAYLOAD: usize = 200;

pub trait Payload: Any + Debug {}
impl<T: Any + Debug> Payload for T {}

struct Queued {
    name: String,
    entity: Option<EntityId>,
    kind: Kind,
    payload: Box<dyn Payload>,
    publisher: Option<Rc<Member>>,
    causes: Causes,
}

/// The subscribers whose handlers have led to an event, each once.
type Causes = Rc<[u64]>;

/// The result of calling one subscriber.
#[derive(Clone, Copy, PartialEq)]
enum HandlerOutcome {
    Completed,
    Failed,
    /// The subscriber is cancelled or paused.
    Absent,
    /// The handler, or its script or plugin, is running already.
    Busy,
}

/// The shared state behind [`Events`](crate::Events).
#[derive(Default)]
pub struct Hub {
    /// Runs the handlers that are not the game's own.
    pub supervisor: Supervisor,
    subscribers: RefCell<Subscribers>,
    last_id: Cell<u64>,
    queue: RefCell<VecDeque<Queued>>,
    /// The number of events that each publisher has published since the queue was last empty. The
    /// key is the address of the script or plugin, 1 for the prompt, or 0 for the game.
    published: RefCell<BTreeMap<usize, usize>>,
    /// The causes of the event that is being delivered.
    causes: RefCell<Causes>,
    /// The subscriber that is handling that event.
    running_subscriber: Cell<Option<u64>>,
    traced: RefCell<Option<String>>,
    /// The names that have been published, for completion.
    names: RefCell<BTreeSet<String>>,
}

impl Hub {
    /// Runs the handlers of all queued events, and of the events that those handlers publish. If
    /// the frame runs out of time, the remaining events wait for the next frame.
    pub(crate) fn deliver(&self, mut call: Call<'_>) {
        let has_time = |_: &mut Queued| self.supervisor.frame.pace() != Pace::OutOfTime;
        let next = || self.queue.borrow_mut().pop_front_if(has_time);
        while let Some(mut event) = next() {
            self.causes.replace(event.causes);
            let (call, payload) = (Some(call.reborrow()), &mut *event.payload);
            let dispatch = || self.dispatch(&event.name, event.entity, event.kind, payload, call);
            self.supervisor.on_behalf_of(event.publisher.clone(), dispatch);
            self.supervisor.run(event.publisher.as_ref(), || drop(event.payload));
        }
        self.causes.take();
        if !self.has_queued() {
            self.published.take();
        }
    }

    /// Returns whether any event is waiting to be delivered.
    pub fn has_queued(&self) -> bool {
        !self.queue.borrow().is_empty()
    }

    /// Prints each event and hook that matches the pattern from now on.
    pub fn trace(&self, pattern: Option<&str>) -> Result<(), String> {
        pattern.map_or(Ok(()), pattern::check)?;
        self.traced.replace(pattern.map(str::to_owned));
        Ok(())
    }

    /// Returns each subscriber's number, pattern and description, in the order in which they run.
    pub fn list(&self) -> Vec<(u64, String, String)> {
        let describe = |one: Rc<Subscriber>| {
            let mut facts = format!("{}, {}", one.kind, one.owner_name());
            if one.priority.get() != 0 {
                facts += &format!(", priority {}", one.priority.get());
            }
            if one.owner.as_ref().is_some_and(|owner| owner.is_paused()) {
                facts += ", paused";
            }
            (one.id, one.pattern.clone(), facts)
        };
        self.subscribers.borrow().all().into_iter().map(describe).collect()
    }

    /// Returns the names that have been published and the patterns that have subscribers.
    pub fn names(&self) -> Vec<String> {
        let patterns = self.subscribers.borrow().all().into_iter().map(|one| one.pattern.clone());
        BTreeSet::from_iter(patterns.chain(self.names.borrow().iter().cloned()))
            .into_iter()
            .collect()
    }

    /// Removes the subscriber with that number, and returns whether there was one.
    pub fn cancel(&self, id: u64) -> bool {
        let found = self.subscribers.borrow().all().into_iter().find(|one| one.id == id);
        found.inspect(|subscriber| self.discard(subscriber)).is_some()
    }

    /// Drops every handler and event. This is needed because a handler may hold a handle that keeps
    /// the hub alive.
    pub fn close(&self) {
        let all = self.subscribers.borrow().all();
        all.iter().for_each(|subscriber| self.discard(subscriber));
        for event in self.queue.take() {
            self.supervisor.run(event.publisher.as_ref(), || drop(event.payload));
        }
    }

    /// Returns whether some subscriber's pattern is exactly this name.
    pub(crate) fn has_subscriber(&self, name: &str) -> bool {
        self.subscribers.borrow().of_name(name, None).iter().any(|one| one.pattern == name)
    }

    pub(crate) fn cancel_all_of(&self, owner: &Member) {
        let own = self.subscribers.borrow().of_owner(owner.id);
        own.iter().for_each(|subscriber| self.discard(subscriber));
    }

    pub(super) fn subscribe(&self, pattern: &str, kind: Kind, handler: Handler) -> Rc<Subscriber> {
        self.last_id.update(|id| id + 1);
        let subscriber = Rc::new(Subscriber {
            id: self.last_id.get(),
            pattern: pattern.to_owned(),
            kind,
            entity: Cell::new(None),
            priority: Cell::new(0),
            owner: self.supervisor.current(),
            alias: OnceCell::new(),
            handler: RefCell::new(Some(handler)),
            is_cancelled: Cell::new(false),
            was_told_of_mismatch: Cell::new(false),
        });
        self.subscribers.borrow_mut().insert(&subscriber);
        subscriber
    }

    pub(super) fn narrow(&self, subscriber: &Rc<Subscriber>, entity: Option<EntityId>) {
        if !subscriber.is_cancelled.get() && subscriber.entity.get() != entity {
            let mut subscribers = self.subscribers.borrow_mut();
            subscribers.remove(subscriber);
            subscriber.entity.set(entity);
            subscribers.insert(subscriber);
        }
    }

    pub(super) fn discard(&self, subscriber: &Subscriber) {
        subscriber.is_cancelled.set(true);
        self.subscribers.borrow_mut().remove(subscriber);
        // A running handler cannot be dropped here. `dispatch` discards it again once it returns.
        if let Ok(Some(handler)) = subscriber.handler.try_borrow_mut().map(|mut slot| slot.take()) {
            self.supervisor.run(subscriber.owner.as_ref(), || drop(handler));
        }
    }

    #[track_caller]
    pub(super) fn publish(
        &self,
        name: &str,
        entity: Option<EntityId>,
        kind: Kind,
        payload: Box<dyn Payload>,
    ) {
        let publisher = self.supervisor.current();
        let who = publisher
            .as_ref()
            .map_or(0, |member| member.unit.as_ref().map_or(1, |unit| Rc::as_ptr(unit).addr()));
        let count =
            *self.published.borrow_mut().entry(who).and_modify(|count| *count += 1).or_insert(1);
        if count <= MOST_EVENTS {
            let (name, mut causes) = (name.to_owned(), self.causes.borrow().clone());
            if let Some(running_subscriber) = self
                .running_subscriber
                .get()
                .filter(|running_subscriber| !causes.contains(running_subscriber))
            {
                causes = causes.iter().copied().chain([running_subscriber]).collect();
            }
            return self.queue.borrow_mut().push_back(Queued {
                name,
                entity,
                kind,
                payload,
                publisher,
                causes,
            });
        }
        let reason = format_args!(
            "more than {MOST_EVENTS} events were published in one go; look for a handler that \
             answers `{name}` with another event for ever"
        );
        assert!(publisher.is_none(), "{reason}");
        if count == MOST_EVENTS + 1 {
            output::write_line(OutputKind::Error, format_args!("{reason}. The rest are dropped."));
        }
    }

    /// Calls the matching subscribers. Returns a message about the first one that failed, or that
    /// could not be called because it is running.
    pub(super) fn dispatch(
        &self,
        name: &str,
        entity: Option<EntityId>,
        kind: Kind,
        payload: &mut dyn Payload,
        mut call: Option<Call<'_>>,
    ) -> Option<String> {
        let subscribers = self.subscribers.borrow().of_name(name, entity);
        if self.names.borrow().len() < MOST_NAMES && !self.names.borrow().contains(name) {
            self.names.borrow_mut().insert(name.to_owned());
        }
        let (mut heard, mut failure) = (0, None);
        for subscriber in subscribers {
            if !subscriber.kind.fits(kind) {
                report_mismatch(&subscriber, name, kind);
                continue;
            }
            let call = call.as_mut().map(Call::reborrow);
            let outcome = self.call(&subscriber, name, entity, payload, call);
            heard +=
                usize::from(matches!(outcome, HandlerOutcome::Completed | HandlerOutcome::Failed));
            let who = || subscriber.owner_name();
            failure = failure.or_else(|| match outcome {
                HandlerOutcome::Completed | HandlerOutcome::Absent => None,
                HandlerOutcome::Failed => Some(format!("{} failed in its handler of `{name}`", who())),
                HandlerOutcome::Busy => Some(format!(
                    "{} must hear `{name}`, and cannot while it is running; do this from a task or another script",
                    who()
                )),
            });
            if subscriber.is_cancelled.get() {
                self.discard(&subscriber);
            }
        }
        if self.traced.borrow().as_ref().is_some_and(|traced| pattern::matches(traced, name)) {
            self.supervisor.run(self.supervisor.current().as_ref(), || {
                let shown = format_bounded(format_args!("{payload:?}"), LONGEST_TRACED_PAYLOAD);
                let on = entity.map_or(String::new(), |entity| format!(" on {}", entity.0));
                let row = format_args!("[{name}{on}] {kind}, heard by {heard}: {shown}");
                output::write_line(OutputKind::Debug, row);
            });
        }
        failure
    }

    fn call(
        &self,
        subscriber: &Subscriber,
        name: &str,
        entity: Option<EntityId>,
        payload: &mut dyn Any,
        call: Option<Call<'_>>,
    ) -> HandlerOutcome {
        let owner = subscriber.owner.as_ref();
        if !subscriber.is_active() {
            return HandlerOutcome::Absent;
        }
        let instance = owner.map(|owner| owner.instance.try_borrow_mut()).transpose();
        let (Ok(mut handler), Ok(mut instance)) = (subscriber.handler.try_borrow_mut(), instance)
        else {
            return HandlerOutcome::Busy;
        };
        let Some(handler) = handler.as_mut() else { return HandlerOutcome::Absent };
        let state = instance.as_mut().and_then(|slot| Some(slot.as_mut()?.state()));
        // A handler can loop by triggering itself through events. Each of its calls may be quick,
        // so the time checks inside it would never stop the loop.
        let is_in_a_loop = call.is_some()
            && self.supervisor.frame.pace() != Pace::InTime
            && self.causes.borrow().contains(&subscriber.id);
        let outer = self.running_subscriber.get();
        self.running_subscriber.set(if call.is_some() { Some(subscriber.id) } else { outer });
        let hear = || {
            let delivery = Delivery { name, entity, payload, state, call: None };
            match call {
                Some(mut call) => {
                    handler(Delivery { call: Some(call.for_member(owner)), ..delivery })
                }
                None => handler(delivery),
            }
        };
        let ended = match owner.filter(|_| is_in_a_loop) {
            Some(owner) => {
                let report = format!(
                    "{owner} was interrupted: its handler of `{name}` was still answering its own \
                     events when the frame's time was up; `:timeout` sets the limit"
                );
                pause(owner.unit.as_deref(), &report);
                None
            }
            None => self.supervisor.run(owner, hear),
        };
        self.running_subscriber.set(outer);
        if ended.is_none() && owner.is_some_and(|owner| owner.unit.is_none()) {
            subscriber.is_cancelled.set(true);
            let row = format_args!("  Its subscription to `{}` is cancelled.", subscriber.pattern);
            output::write_line(OutputKind::Error, row);
        }
        if ended.is_some() { HandlerOutcome::Completed } else { HandlerOutcome::Failed }
    }
}

/// Warns once if a subscriber to this exact name takes another type, which is a mistake. A pattern
/// with wildcards gets no warning, since it may well match events of several types.
fn report_mismatch(subscriber: &Subscriber, name: &str, published: Kind) {
    if subscriber.pattern == name && !subscriber.was_told_of_mismatch.replace(true) {
        let (who, wanted, published) =
            (subscriber.owner_name(), subscriber.kind.to_string(), published.to_string());
        let hint = match wanted == published {
            true => {
                ", another type of that name; declare it once where both can import it, and see that both build"
            }
            false => "",
        };
        let row = format_args!(
            "{who} does not hear `{name}`: it takes \"{wanted}\", and this is \"{published}\"{hint}"
        );
        output::write_line(OutputKind::Warn, row);
    }
}
