//! What a line does to the memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use sideline_api::runtime::Variables;

use super::{Definitions, Memory, Place, Variable, cannot_last, guarded, is_key};
use crate::guard::Guard;
use crate::line::Generated;

const HOLDS_A_LOCK: &str =
    "it holds a lock, which ends with its line so that the game is not kept waiting";
const MOVED: &str = "an earlier line moved it";
pub const NEVER_SET: &str = "its own line moved it, or gave it no value";

#[derive(Default)]
pub struct Effects {
    /// `None` if they stay as they are.
    pub definitions: Option<Arc<Definitions>>,
    /// The variables that it declares to last, and whether each is `mut`.
    pub kept: BTreeMap<String, bool>,
    /// Its names for places in the game.
    pub places: BTreeMap<String, Place>,
    /// The variables that cannot last, and why.
    pub lost: BTreeMap<String, &'static str>,
    /// The earlier ones that it uses.
    pub taken: Vec<String>,
    /// Those whose names it gives to items.
    pub hidden: Vec<String>,
}

impl Effects {
    /// The names that it binds.
    pub fn bindings(&self) -> impl Iterator<Item = &String> {
        let all = self.kept.keys().chain(self.places.keys()).chain(self.lost.keys());
        all.filter(|name| !is_key(name))
    }
}

impl Memory {
    /// Takes in what a line has left, and gives a warning for each variable that turns out not to
    /// last. Its bindings count only if it `has_ended`.
    pub fn absorb(
        memory: &mut Arc<Self>,
        line: &Arc<Generated>,
        has_ended: bool,
        values: &mut Variables,
        guard: &Guard,
    ) -> Vec<String> {
        let (effects, mut warnings) = (&line.effects, Vec::new());
        if let Some(definitions) = &effects.definitions {
            Arc::make_mut(memory).set_definitions(definitions.clone());
        }
        for name in &effects.taken {
            let Some(known) = memory.variables.get(name).cloned() else { continue };
            match values.has_value(name) {
                false if !known.is_mut && known.has_value => {
                    Self::lose(memory, name, Some(MOVED), values, guard)
                }
                has_value => Self::store(memory, name, Variable { has_value, ..known }, MOVED),
            }
        }
        for name in &effects.hidden {
            Self::lose(memory, name, None, values, guard);
        }
        for (name, reason) in effects.lost.iter().filter(|_| has_ended) {
            Self::lose(memory, name, Some(reason), values, guard);
        }
        while let Some(name) = values.next_declared() {
            guarded(guard, name, || values.settle_next());
            let Some((type_id, type_name)) = values.type_of(name) else { continue };
            let (is_mut, has_value) =
                (effects.kept.get(name) == Some(&true), values.has_value(name));
            if has_value && holds_a_lock(type_name) {
                warnings.push(cannot_last(name, HOLDS_A_LOCK));
                Self::lose(memory, name, Some(HOLDS_A_LOCK), values, guard);
            } else {
                let variable = Variable {
                    type_id,
                    type_name,
                    is_mut,
                    has_value,
                    origin: line.clone(),
                    former: None,
                };
                Self::store(memory, name, variable, NEVER_SET);
            }
        }
        for (name, place) in effects.places.iter().filter(|_| has_ended) {
            if memory.places.get(name) != Some(place) {
                Self::lose(memory, name, None, values, guard);
                Arc::make_mut(memory).places.insert(name.clone(), place.clone());
            }
        }
        Self::tidy_keys(memory, values, guard);
        warnings
    }

    /// `if_unset` is why a variable without a value cannot be read.
    fn store(memory: &mut Arc<Self>, name: &str, variable: Variable, if_unset: &'static str) {
        let facts = |it: &Variable| (it.type_id, it.is_mut, it.has_value);
        if memory.variables.get(name).is_none_or(|known| facts(known) != facts(&variable)) {
            let memory = Arc::make_mut(memory);
            memory.explain(name, (!variable.has_value).then_some(if_unset));
            memory.places.remove(name);
            memory.variables.insert(name.into(), variable);
        }
    }

    /// Drops the places whose indices are gone, and the indices that no place has.
    pub(super) fn tidy_keys(memory: &mut Arc<Self>, values: &mut Variables, guard: &Guard) {
        let lacks_one =
            |place: &Place| place.keys.iter().any(|key| !memory.variables.contains_key(key));
        let broken = memory.places.iter().filter(|(_, place)| lacks_one(place));
        for name in broken.map(|(name, _)| name.clone()).collect::<Vec<_>>() {
            Self::lose(memory, &name, Some("an earlier line moved its index"), values, guard);
        }
        let is_unused = |name: &&String| {
            is_key(name) && !memory.places.values().any(|place| place.keys.contains(name))
        };
        for key in memory.variables.keys().filter(is_unused).cloned().collect::<Vec<_>>() {
            Self::lose(memory, &key, None, values, guard);
        }
    }
}

fn holds_a_lock(type_name: &str) -> bool {
    let locks = [
        "Guard<",
        "core::cell::Ref<",
        "core::cell::RefMut<",
        "StdoutLock",
        "StderrLock",
        "StdinLock",
    ];
    locks.iter().any(|lock| type_name.contains(lock))
}
