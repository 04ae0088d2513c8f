//! Lets unit tests enter a series of lines without a game and without rustc.

use std::sync::Arc;

use super::memory::{Memory, spell_plainly};
use super::{Generated, Knowledge, Prepared, Typed, prepare};
use crate::game::GameInfo;

/// Returns the files that would be compiled for `source`, in the order in which they are tried.
pub fn attempts(memory: &Memory, source: &str) -> Vec<Arc<Generated>> {
    let typed = Typed { source: source.into(), memory: memory.clone().into(), ..Typed::default() };
    let variables = memory.variables.values();
    let spellings =
        &variables.map(|it| (it.type_number, spell_plainly(&it.type_name).flatten())).collect();
    let (game, (adjustments, answers)) = (&GameInfo::for_tests(), &Default::default());
    match prepare(&typed, Knowledge { game, adjustments, spellings, answers }) {
        Prepared::Code(attempts) => attempts,
        _ => panic!("`{source}` is not code"),
    }
}

/// Defines the items of `source`, as if the line had compiled and run.
pub fn define(memory: &mut Memory, source: &str) {
    if let Some(definitions) = &attempts(memory, source)[0].effects.definitions {
        memory.definitions = definitions.clone();
    }
}
