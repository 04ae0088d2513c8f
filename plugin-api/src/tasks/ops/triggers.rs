//! Calls a script's function when something happens in the game's world.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::base::names::nearest;
use crate::tasks::scheduler::handle::Tasks;
use crate::tasks::scheduler::routines::warn;
use crate::values::draw::Point;
use crate::values::entity::EntityId;
use crate::values::identity::Identity;

/// A level's triggers, by name. Keep them in the game's state, so that they are saved with it.
///
/// ```
/// use sideline_api::tasks::{Cause, Triggers};
/// use sideline_api::{EntityId, Tasks};
///
/// let (lever, player) = (EntityId(1), EntityId(0));
/// # let tasks = Tasks::default();
/// let mut triggers = Triggers::default();
/// triggers.add("gate", Cause::Used(lever), "open_gate");
/// assert!(triggers.fire(Cause::Used(lever), player, &tasks));
///
/// triggers.switch("gate", false);
/// assert!(!triggers.fire(Cause::Used(lever), player, &tasks));
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Triggers(BTreeMap<String, Trigger>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Trigger {
    cause: Cause,
    function: String,
    is_on: bool,
    inside: BTreeSet<EntityId>,
}

/// What fires a trigger.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Cause {
    Entered { center: Vec3, size: Vec3 },
    LookedAt(EntityId),
    Used(EntityId),
    TalkedTo(EntityId),
}

impl Cause {
    /// Creates the cause of an entity entering an axis-aligned box.
    pub fn entered<const N: usize>(
        center: impl Identity<Type: Point<N, impl Sized>>,
        size: impl Identity<Type: Point<N, impl Sized>>,
    ) -> Self {
        Self::Entered { center: center.value().to_vec3(), size: size.value().to_vec3() }
    }

    /// Returns the entity that is looked at, used or talked to.
    pub fn object(&self) -> Option<EntityId> {
        match *self {
            Self::LookedAt(object) | Self::Used(object) | Self::TalkedTo(object) => Some(object),
            Self::Entered { .. } => None,
        }
    }
}

/// The argument of a trigger's function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fired {
    /// The trigger's name.
    pub trigger: String,
    /// What has happened.
    pub cause: Cause,
    /// The entity that caused it.
    pub by: EntityId,
}

impl Triggers {
    /// Adds an enabled trigger, replacing any with the same name. `function` names a function that
    /// a script has [added](crate::Context::add_function), or else a script to run.
    pub fn add(&mut self, name: &str, cause: Cause, function: &str) {
        let trigger =
            Trigger { cause, function: function.into(), is_on: true, inside: BTreeSet::new() };
        self.0.insert(name.into(), trigger);
    }

    /// Enables or disables a trigger.
    ///
    /// # Panics
    /// Panics if no trigger has that name.
    #[track_caller]
    pub fn switch(&mut self, name: &str, is_on: bool) {
        match self.0.get_mut(name) {
            Some(trigger) => trigger.is_on = is_on,
            None => match nearest(name, self.0.keys().map(String::as_str)) {
                Some(near) => panic!("no trigger is named `{name}`; did you mean `{near}`?"),
                None => panic!("no trigger is named `{name}`; add it first"),
            },
        }
    }

    /// Reports an entity's position, and fires the triggers whose areas it has just entered. Call
    /// this in each frame.
    pub fn observe<const N: usize>(
        &mut self,
        who: EntityId,
        position: impl Identity<Type: Point<N, impl Sized>>,
        tasks: &Tasks,
    ) {
        let position = position.value().to_vec3();
        for (name, trigger) in &mut self.0 {
            let Cause::Entered { center, size } = trigger.cause else { continue };
            if !((position - center).abs() * 2.0).cmple(size).all() {
                trigger.inside.remove(&who);
            } else if trigger.inside.insert(who) && trigger.is_on {
                trigger.call(name, who, tasks);
            }
        }
    }

    /// Reports that an object is looked at, used or talked to. Returns whether that fired any
    /// trigger.
    pub fn fire(&self, cause: Cause, by: EntityId, tasks: &Tasks) -> bool {
        let due = self.0.iter().filter(|(_, trigger)| trigger.is_on && trigger.cause == cause);
        due.map(|(name, trigger)| trigger.call(name, by, tasks)).count() > 0
    }
}

impl Trigger {
    fn call(&self, name: &str, by: EntityId, tasks: &Tasks) {
        let (function, events) = (&self.function, &tasks.0.events);
        let event = format!("function/{function}");
        if events.0.has_subscriber(&event) {
            events.publish(&event, Fired { trigger: name.into(), cause: self.cause, by });
        } else if tasks.can_run(function) {
            tasks.run(function);
        } else {
            warn(&format!(
                "the trigger `{name}` calls `{function}`, which no running script has added with \
                 `add_function`, and which is no global script with a `run`"
            ));
        }
    }
}
