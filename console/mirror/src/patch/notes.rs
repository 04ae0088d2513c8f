//! Names the parts of an edit that do not take effect at once.

use std::collections::{BTreeMap, BTreeSet};

use super::safety::History;
use super::version::{Version, is_held, shown};
use crate::live::digest::{Digest, Function, Words};
use crate::live::graph::INCLUDING_MACROS;

/// The methods of traits that only set a game up.
const SET_UP_METHODS: [&str; 2] = ["build", "default"];

pub fn between(old: &Version, new: &Version, history: &History) -> Vec<String> {
    let (in_use, mut notes) = (in_use(new), Vec::new());
    let running = running(old);
    let had_type = |method: &Function| {
        let ending = format!("{}`", method.shown.split("::").next().unwrap_or_default());
        old.digest.layouts.keys().any(|description| description.ends_with(&ending))
    };
    let old_impls =
        BTreeSet::from_iter(old.digest.functions.values().flat_map(|it| &it.trait_impl));
    let old_signatures =
        BTreeSet::from_iter(old.digest.functions.values().map(|it| it.signature.hash));
    for (key, function) in &new.digest.functions {
        let is_known_impl = function.trait_impl.as_ref().is_some_and(|it| old_impls.contains(it));
        let reason = match old.digest.functions.get(key) {
            Some(earlier) if old.full_hash(&earlier.text) == new.full_hash(&function.text) => None,
            Some(earlier) => reason([earlier, function], [old, new], in_use.contains(key), history)
                .or(running
                    .contains(key)
                    .then_some("may be running its loop, which then keeps the old code")),
            None if is_known_impl && !old_signatures.contains(&function.signature.hash) => {
                Some("is new, so what was made before keeps the trait's default")
            }
            None if function.name == "drop"
                && function.trait_impl.is_some()
                && had_type(function) =>
            {
                Some("is new, so the trait objects that exist do not call it")
            }
            None => None,
        };
        notes.extend(
            reason.map(|reason| format!("`{}` {reason} until `:relaunch`.", function.shown)),
        );
    }
    let has_gone = |name: &str| {
        old.digest
            .values
            .iter()
            .any(|(key, it)| it.name == name && !new.digest.values.contains_key(key))
    };
    for (key, value) in &new.digest.values {
        let reason = match old.digest.values.get(key) {
            Some(earlier) if old.full_hash(&earlier.fact) == new.full_hash(&value.fact) => continue,
            Some(_) if new.writable.contains(key) => "is a static, and keeps its value",
            Some(earlier) if !in_use.contains(key) && earlier.fact.hash != value.fact.hash => {
                "is not used once the game is set up, so it has no effect"
            }
            None if new.writable.contains(key) && has_gone(&value.name) => {
                notes.push(format!("`{}` has another path now, and so starts again.", shown(key)));
                continue;
            }
            _ => continue,
        };
        notes.push(format!("`{}` {reason} until `:relaunch`.", shown(key)));
    }
    let held_back =
        new.digest.held_back.iter().filter(|it| !old.digest.held_back.contains_key(it.0));
    notes.extend(held_back.map(|(_, name)| {
        format!("`{name}` makes new values with its old defaults until `:relaunch`.")
    }));
    notes
}

fn reason(
    [old, new]: [&Function; 2],
    [before, after]: [&Version; 2],
    is_in_use: bool,
    history: &History,
) -> Option<&'static str> {
    let reads_files = INCLUDING_MACROS.iter().any(|name| new.text.words.contains(*name));
    let is_called_by_old_code = new.trait_impl.is_some()
        || is_held(new, &history.held)
        || before.digest.lasting.contains(&new.name) && is_called_by_closure(new, before);
    let mut loops = old.loops.iter().zip(&new.loops);
    let closures = |function: &Function, version: &Version| {
        function.closures.as_ref().map(|it| version.full_hash(it))
    };
    if loops.any(|(old, new)| {
        old.key.is_none() && before.full_hash(&old.body) != after.full_hash(&new.body)
    }) {
        Some("has a loop whose body cannot be replaced while it runs, so that stays as it is")
    } else if new.shown == "main" && old.set_up != new.set_up {
        Some("has already set the game up, so the change outside its loop's body has no effect")
    } else if !new.loops.is_empty() && old.set_up != new.set_up {
        Some("may be running, and then keeps its old code outside its loop's body")
    } else if !is_in_use && (old.text.hash != new.text.hash || reads_files) {
        Some("is not used once the game is set up, so it has no effect")
    } else if old.closures.is_some() && closures(old, before) != closures(new, after) {
        Some("may have made closures or futures, which keep their old code")
    } else if !new.loops.is_empty() || !is_in_use || new.shown == "main" {
        None
    } else if old.is_async && old.text.words.contains("await") {
        Some("may have futures under way, which keep their old code")
    } else if is_called_by_old_code
        && (!old.is_switched || !new.is_switched || old.signature.hash != new.signature.hash)
    {
        Some("keeps its old code for the closures, pointers and trait objects that exist")
    } else {
        None
    }
}

/// Returns whether it is named in a closure, or in a loop that cannot be replaced.
fn is_called_by_closure(callee: &Function, version: &Version) -> bool {
    version.digest.functions.values().any(|function| {
        let stuck = function.loops.iter().filter(|it| it.key.is_none()).map(|it| &it.body);
        function.closures.iter().chain(stuck).any(|code| code.words.contains(&callee.name))
    })
}

/// Returns the keys of the functions that may be in a loop which cannot be replaced, either on a thread
/// or on the way to a frame point.
pub fn running(version: &Version) -> BTreeSet<&String> {
    let Digest { functions, spawned, .. } = &version.digest;
    let first = functions.values().filter(|function| spawned.contains(&function.name));
    let second = Words::from_iter(first.flat_map(|function| function.called.iter().cloned()));
    // The engine calls a function that catches, so the way to its point leads through no other.
    let with_point = functions.values().filter(|function| function.has_point && !function.catches);
    let mut leads_to_point = Words::from_iter(with_point.map(|function| function.name.clone()));
    while let Some(caller) = (functions.values()).find(|it| {
        !leads_to_point.contains(&it.name) && !it.text.words.is_disjoint(&leads_to_point)
    }) {
        leads_to_point.insert(caller.name.clone());
    }
    let is_running = |it: &Function| {
        spawned.contains(&it.name) && (it.has_loop || it.has_for)
            || it.has_loop && second.contains(&it.name)
            || it.has_loop
                && it.loops.is_empty()
                && !it.has_point
                && leads_to_point.contains(&it.name)
    };
    functions.iter().filter(|(_, function)| is_running(function)).map(|(key, _)| key).collect()
}

/// Returns the keys of the functions and values that may be used after the game has been set up.
pub fn in_use(version: &Version) -> BTreeSet<&String> {
    let digest = &version.digest;
    // The key, the type that a call must name, and the words of each piece of code, by its name.
    let mut by_name: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    let (mut open, mut found): (Vec<&Words>, _) = (vec![&digest.lasting], BTreeSet::new());
    for (key, value) in &digest.values {
        by_name.entry(&value.name).or_default().push((key, None, &value.fact.words));
    }
    for (key, function) in &digest.functions {
        let entry = (key, function.owner.as_ref(), &function.text.words);
        by_name.entry(&function.name).or_default().push(entry);
        open.extend(function.loops.iter().map(|it| &it.body.words));
        let is_called_from_outside = function.is_exported
            || function.trait_impl.is_some() && !SET_UP_METHODS.contains(&&*function.name)
            || is_held(function, &digest.held);
        if is_called_from_outside || function.has_point || function.shown == "main" {
            found.insert(key);
            open.extend(
                Some(entry.2).filter(|_| function.loops.is_empty() && function.shown != "main"),
            );
        }
    }
    while let Some(words) = open.pop() {
        for &(key, owner, more) in words.iter().flat_map(|word| by_name.get(&**word)).flatten() {
            let is_meant =
                owner.is_none_or(|owner| words.contains(owner) || words.contains("Self"));
            if is_meant && found.insert(key) {
                open.push(more);
            }
        }
    }
    found
}
