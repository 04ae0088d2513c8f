//! Decides which variables are in scope after a line, and drops the values of the others.

use std::any::TypeId;
use std::collections::HashMap;

use sideline_api::runtime::Variables;
use sideline_api::runtime::output::{self, OutputKind};
use sideline_common::messages::scope::{
    Effects, NEVER_SET, Place, Scope, Variable, cannot_last, is_key,
};

use crate::live::guard::{Guard, NO_LINE};

/// For this many variables that are no longer in scope, the reason is remembered.
const MOST_GONE: usize = 256;

const HOLDS_A_LOCK: &str =
    "it holds a lock, which ends with its line so that the game is not kept waiting";
const MOVED: &str = "an earlier line moved it";

#[derive(Default)]
pub struct ScopeTable {
    pub scope: Scope,
    type_numbers: HashMap<TypeId, usize>,
}

/// One edit of the scope, which keeps the variables' values in step with it.
pub struct ScopeEdit<'a> {
    table: &'a mut ScopeTable,
    values: &'a mut Variables,
    guard: &'a Guard,
    /// Whether the edit has changed anything that affects how a line is built.
    pub has_changed: bool,
}

impl<'a> ScopeEdit<'a> {
    pub fn new(table: &'a mut ScopeTable, values: &'a mut Variables, guard: &'a Guard) -> Self {
        Self { table, values, guard, has_changed: false }
    }

    /// Applies the effects of a line that has run, and returns a warning for each variable that
    /// turns out not to persist. Its bindings count only if it `has_ended`.
    pub fn absorb(&mut self, effects: &Effects, has_ended: bool) -> Vec<String> {
        self.has_changed |= effects.changes_items;
        for name in &effects.taken {
            let Some(known) = self.table.scope.variables.get(name) else { continue };
            match self.values.has_value(name) {
                has_value if has_value == known.has_value => {}
                false if !known.is_mut => self.lose(name, Some(MOVED)),
                has_value => self.store(name, Variable { has_value, ..known.clone() }, MOVED),
            }
        }
        effects.hidden.iter().for_each(|name| self.lose(name, None));
        for (name, reason) in effects.lost.iter().filter(|_| has_ended) {
            self.lose(name, Some(reason));
        }
        let warnings = self.store_declared(effects);
        for (name, place) in effects.places.iter().filter(|_| has_ended) {
            if self.table.scope.places.get(name) != Some(place) {
                self.lose(name, None);
                self.change().places.insert(name.clone(), place.clone());
            }
        }
        self.tidy_keys();
        warnings
    }

    pub fn forget(&mut self, names: &[String]) {
        names.iter().for_each(|name| self.lose(name, None));
        self.tidy_keys();
    }

    pub fn reset(&mut self) {
        for name in self.values.names() {
            guarded(self.guard, &name, || self.values.remove(&name));
        }
        *self.change() = Scope::default();
    }

    fn store_declared(&mut self, effects: &Effects) -> Vec<String> {
        let mut warnings = Vec::new();
        while let Some(name) = self.values.next_declared() {
            guarded(self.guard, name, || self.values.commit_next());
            let Some((type_id, type_name)) = self.values.type_of(name) else { continue };
            let (is_mut, has_value) =
                (effects.kept.get(name) == Some(&true), self.values.has_value(name));
            if has_value && holds_a_lock(type_name) {
                warnings.push(cannot_last(name, HOLDS_A_LOCK));
                self.lose(name, Some(HOLDS_A_LOCK));
            } else {
                let unused = self.table.type_numbers.len();
                let type_number = *self.table.type_numbers.entry(type_id).or_insert(unused);
                let variable =
                    Variable { type_number, type_name: type_name.into(), is_mut, has_value };
                self.store(name, variable, NEVER_SET);
            }
        }
        warnings
    }

    /// Records a variable. If it has no value, `if_unset` is the reason why it cannot be read.
    fn store(&mut self, name: &str, variable: Variable, if_unset: &str) {
        if self.table.scope.variables.get(name) != Some(&variable) {
            self.explain(name, (!variable.has_value).then_some(if_unset));
            self.change().places.remove(name);
            self.change().variables.insert(name.into(), variable);
        }
    }

    fn lose(&mut self, name: &str, reason: Option<&str>) {
        guarded(self.guard, name, || self.values.remove(name));
        let scope = &mut self.table.scope;
        let was_bound =
            scope.variables.remove(name).is_some() | scope.places.remove(name).is_some();
        if was_bound || scope.gone.get(name).map(String::as_str) != reason {
            self.explain(name, reason);
        }
    }

    fn explain(&mut self, name: &str, reason: Option<&str>) {
        let gone = &mut self.change().gone;
        gone.remove(name);
        if gone.len() == MOST_GONE {
            gone.pop_first();
        }
        gone.extend(reason.map(|reason| (name.to_owned(), reason.to_owned())));
    }

    /// Drops the places whose index variables are gone, and the index variables that no place uses.
    fn tidy_keys(&mut self) {
        let scope = &self.table.scope;
        let lacks_one =
            |place: &Place| place.keys.iter().any(|key| !scope.variables.contains_key(key));
        let broken = scope.places.iter().filter(|(_, place)| lacks_one(place));
        for name in broken.map(|(name, _)| name.clone()).collect::<Vec<_>>() {
            self.lose(&name, Some("an earlier line moved its index"));
        }
        let scope = &self.table.scope;
        let is_unused = |name: &&String| {
            is_key(name) && !scope.places.values().any(|place| place.keys.contains(name))
        };
        for key in scope.variables.keys().filter(is_unused).cloned().collect::<Vec<_>>() {
            self.lose(&key, None);
        }
    }

    fn change(&mut self) -> &mut Scope {
        self.has_changed = true;
        &mut self.table.scope
    }
}

fn guarded(guard: &Guard, name: &str, drop_it: impl FnOnce()) {
    if let Err(error) = guard.run(NO_LINE, drop_it) {
        output::write_line(
            OutputKind::Error,
            format_args!("the `Drop` of `{name}` {}", error.report()),
        );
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
