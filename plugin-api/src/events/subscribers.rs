//! The subscribers, indexed so that ten thousand entities can each have a subscription.

use std::cell::{Cell, OnceCell, RefCell};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use crate::call::member::Member;
use crate::events::event::{Delivery, Kind};
use crate::events::pattern;
use crate::values::entity::EntityId;

pub type Handler = Box<dyn FnMut(Delivery<'_>)>;

pub struct Subscriber {
    pub id: u64,
    pub pattern: String,
    pub kind: Kind,
    pub entity: Cell<Option<EntityId>>,
    pub priority: Cell<i32>,
    /// The member that subscribed, or `None` for the game.
    pub owner: Option<Rc<Member>>,
    /// The name to show instead of the owner's.
    pub alias: OnceCell<String>,
    pub handler: RefCell<Option<Handler>>,
    pub is_cancelled: Cell<bool>,
    pub was_told_of_mismatch: Cell<bool>,
}

impl Subscriber {
    pub fn owner_name(&self) -> String {
        let owner = || self.owner.as_ref().map_or("the game".into(), |owner| owner.to_string());
        self.alias.get().cloned().unwrap_or_else(owner)
    }

    pub fn is_active(&self) -> bool {
        !self.is_cancelled.get() && !self.owner.as_ref().is_some_and(|owner| owner.is_paused())
    }

    fn owner_id(&self) -> u64 {
        self.owner.as_ref().map_or(0, |owner| owner.id)
    }
}

#[derive(Default)]
pub struct Subscribers {
    by_entity: BTreeMap<(Option<EntityId>, u64), Rc<Subscriber>>,
    by_owner: BTreeMap<(u64, u64), Rc<Subscriber>>,
}

impl Subscribers {
    pub fn insert(&mut self, subscriber: &Rc<Subscriber>) {
        self.by_entity.insert((subscriber.entity.get(), subscriber.id), subscriber.clone());
        self.by_owner.insert((subscriber.owner_id(), subscriber.id), subscriber.clone());
    }

    pub fn remove(&mut self, subscriber: &Subscriber) {
        self.by_entity.remove(&(subscriber.entity.get(), subscriber.id));
        self.by_owner.remove(&(subscriber.owner_id(), subscriber.id));
    }

    pub fn of_owner(&self, owner: u64) -> Vec<Rc<Subscriber>> {
        self.by_owner.range((owner, 0)..=(owner, u64::MAX)).map(|(_, one)| one.clone()).collect()
    }

    pub fn all(&self) -> Vec<Rc<Subscriber>> {
        in_order(self.by_entity.values())
    }

    pub fn of_name(&self, name: &str, entity: Option<EntityId>) -> Vec<Rc<Subscriber>> {
        let listens = |one: &&Rc<Subscriber>| pattern::matches(&one.pattern, name);
        let on =
            |entity| self.by_entity.range((entity, 0)..=(entity, u64::MAX)).map(|(_, one)| one);
        match entity {
            Some(_) => in_order(on(None).chain(on(entity)).filter(listens)),
            None => in_order(self.by_entity.values().filter(listens)),
        }
    }
}

fn in_order<'a>(subscribers: impl Iterator<Item = &'a Rc<Subscriber>>) -> Vec<Rc<Subscriber>> {
    let mut sorted: Vec<_> = subscribers.cloned().collect();
    sorted.sort_by_key(|one| (Reverse(one.priority.get()), one.id));
    sorted
}
