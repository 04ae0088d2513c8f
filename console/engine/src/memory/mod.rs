//! What lasts from line to line, as far as building a line must know it. The values themselves
//! are in the API's `Variables`.

mod commands;
mod definitions;
mod spelling;

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::Arc;

use sideline_api::runtime::Variables;
use sideline_api::runtime::output::{self, OutputKind};

pub use self::definitions::{Definitions, Item, Kind, Mentions};
pub use self::spelling::{
    Spellings, homes_in, probe_for, spell_plainly, told_type, with_full_paths,
};
use crate::guard::{Guard, NO_LINE};
use crate::line::Generated;

/// How many variables that are gone can still be explained.
const MOST_GONE: usize = 256;

/// It is replaced when it changes, so a build can be told to be up to date by its address.
#[derive(Clone, Default)]
pub struct Memory {
    pub definitions: Arc<Definitions>,
    pub variables: BTreeMap<String, Variable>,
    /// With the reason.
    pub gone: BTreeMap<String, &'static str>,
}

#[derive(Clone)]
pub struct Variable {
    pub type_id: TypeId,
    pub type_name: &'static str,
    pub is_mut: bool,
    /// Compiling it again can tell how the type is spelled.
    pub origin: Arc<Generated>,
}

/// What a line does to the memory.
#[derive(Default)]
pub struct Effects {
    /// `None` if they stay as they are.
    pub definitions: Option<Arc<Definitions>>,
    /// The variables that it declares to last, and whether each is `mut`.
    pub kept: BTreeMap<String, bool>,
    /// Those that cannot, and why.
    pub lost: BTreeMap<String, &'static str>,
    /// The earlier ones that it uses.
    pub taken: Vec<String>,
    /// Those whose names it gives to items.
    pub hidden: Vec<String>,
}

impl Memory {
    /// Takes in what a line has left, whether or not it ran to its end.
    pub fn absorb(
        memory: &mut Arc<Self>,
        line: &Arc<Generated>,
        has_ended: bool,
        values: &mut Variables,
        guard: &Guard,
    ) {
        let effects = &line.effects;
        if let Some(definitions) = &effects.definitions {
            Arc::make_mut(memory).definitions = definitions.clone();
        }
        for name in
            effects.taken.iter().filter(|name| values.type_of(name).is_none()).collect::<Vec<_>>()
        {
            Self::lose(memory, name, Some("an earlier line moved it"), values, guard);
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
            let is_mut = effects.kept.get(name) == Some(&true);
            if holds_a_lock(type_name) {
                let reason =
                    "it held a lock, which ends with its line so that the game is not kept waiting";
                Self::lose(memory, name, Some(reason), values, guard);
            } else if memory
                .variables
                .get(name)
                .is_none_or(|known| (known.type_id, known.is_mut) != (type_id, is_mut))
            {
                let memory = Arc::make_mut(memory);
                memory.gone.remove(name);
                memory.variables.insert(
                    name.into(),
                    Variable { type_id, type_name, is_mut, origin: line.clone() },
                );
            }
        }
    }

    fn lose(
        memory: &mut Arc<Self>,
        name: &str,
        reason: Option<&'static str>,
        values: &mut Variables,
        guard: &Guard,
    ) {
        guarded(guard, name, || values.remove(name));
        if memory.variables.contains_key(name) || memory.gone.get(name).copied() != reason {
            let memory = Arc::make_mut(memory);
            memory.variables.remove(name);
            memory.gone.remove(name);
            if memory.gone.len() == MOST_GONE {
                memory.gone.pop_first();
            }
            memory.gone.extend(reason.map(|reason| (name.to_owned(), reason)));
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

fn guarded(guard: &Guard, name: &str, drop_it: impl FnOnce()) {
    if let Err(mishap) = guard.run(NO_LINE, drop_it) {
        output::write_row(
            OutputKind::Error,
            format_args!("the `Drop` of `{name}` {}", mishap.report()),
        );
    }
}
