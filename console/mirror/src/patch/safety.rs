//! Refuses an edit after which new code could read the game's memory in another way than old code.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use sideline_common::messages::edit::Patch;

use super::version::{Version, is_held, shown};
use crate::live::digest::{ANY_TRAIT, Fact, LayoutKind, Loop, Words};

/// The words by which code recovers a value from its `TypeId`.
const DOWNCASTS: [&str; 4] = ["TypeId", "downcast", "downcast_mut", "downcast_ref"];

const MOST_NAMED: usize = 4;

/// What all versions so far have had. The game may hold values from any of them.
#[derive(Default)]
pub struct History {
    layouts: BTreeMap<String, u64>,
    /// The hash of each static's first value, or `None` if it has had several.
    values: BTreeMap<String, Option<u64>>,
    pub trait_objects: Words,
    pub held: Words,
    functions_of_loops: BTreeMap<u64, String>,
}

impl History {
    pub fn add(&mut self, version: &Version) {
        self.layouts.extend(layouts_of(version));
        for key in self.changed_values(version) {
            self.values.insert(key, None);
        }
        for (key, fact) in version.first_values() {
            self.values.entry(key.clone()).or_insert_with(|| Some(version.full_hash(fact)));
        }
        self.held.extend(version.digest.held.iter().cloned());
        self.trait_objects.extend(version.digest.trait_objects.iter().cloned());
        // A vtable has the methods of the supertraits too.
        let bounds = version.digest.layouts.values().filter_map(|layout| match &layout.kind {
            LayoutKind::Trait(name, bounds) => Some((name, bounds)),
            _ => None,
        });
        while let Some((_, more)) = (bounds.clone()).find(|(name, bounds)| {
            self.trait_objects.contains(*name) && !bounds.is_subset(&self.trait_objects)
        }) {
            self.trait_objects.extend(more.iter().cloned());
        }
        for function in version.digest.functions.values() {
            let keys = function.loops.iter().filter_map(|it| it.key);
            self.functions_of_loops.extend(keys.map(|key| (key, function.shown.clone())));
        }
    }

    pub fn function_of_loop(&self, key: u64) -> &str {
        self.functions_of_loops.get(&key).map_or("main", String::as_str)
    }

    /// Returns the keys of the statics whose first value has not always been this version's.
    pub fn changed_values(&self, version: &Version) -> BTreeSet<String> {
        let changed = version.first_values().filter(|(key, fact)| {
            self.values.get(*key).is_some_and(|known| *known != Some(version.full_hash(fact)))
        });
        changed.map(|(key, _)| key.clone()).collect()
    }

    pub fn check(&self, old: &Version, new: &Version) -> Result<(), String> {
        if old.surroundings != new.surroundings {
            return Err("a dependency or an option of the build has changed".into());
        }
        let mut changed = self.changed_layouts(old, new);
        changed.dedup();
        if changed.len() > MOST_NAMED {
            let more = changed.split_off(MOST_NAMED - 1).len();
            changed.push(format!("{more} more"));
        }
        match &changed[..] {
            [] => self.check_functions(old, new),
            [one] => {
                Err(format!("{one} has changed, and the game may hold values that rely on it"))
            }
            [first @ .., last] => Err(format!(
                "{} and {last} have changed, and the game may hold values that rely on them",
                first.join(", ")
            )),
        }
    }

    fn changed_layouts<'a>(&self, old: &'a Version, new: &'a Version) -> Vec<String> {
        let (layouts, kind) =
            (layouts_of(new), |key: &String| new.digest.layouts.get(key).map(|it| &it.kind));
        let matters = |key: &String| match kind(key) {
            Some(LayoutKind::Trait(name, _)) => {
                self.trait_objects.contains(name) || self.trait_objects.contains(ANY_TRAIT)
            }
            _ => true,
        };
        let differs = layouts
            .iter()
            .filter(|(key, hash)| self.layouts.get(*key).is_some_and(|it| it != *hash));
        let mut changed = Vec::from_iter(differs.map(|(key, _)| key).filter(|key| matters(key)));
        // A new call of a macro may declare a type that has gone, with other fields.
        let has_new_call = (layouts.keys())
            .any(|key| kind(key) == Some(&LayoutKind::Opaque) && !self.layouts.contains_key(key));
        let is_gone = |key: &&String| !layouts.contains_key(*key) && !key.contains(SIGNATURE);
        let was_opaque = |key: &String| {
            old.digest.layouts.get(key).is_some_and(|it| it.kind == LayoutKind::Opaque)
        };
        changed.extend(
            self.layouts.keys().filter(is_gone).filter(|key| has_new_call || was_opaque(key)),
        );
        changed.into_iter().map(|key| shown(key).to_owned()).collect()
    }

    fn check_functions(&self, old: &Version, new: &Version) -> Result<(), String> {
        let generics = new.digest.generics();
        let has_downcast = |fact: &Fact| DOWNCASTS.iter().any(|word| fact.words.contains(*word));
        for (key, function) in &new.digest.functions {
            let Some(earlier) = old.digest.functions.get(key) else { continue };
            let name = &function.shown;
            if earlier.signature.hash != function.signature.hash
                && (function.is_exported || is_held(function, &self.held))
            {
                return Err(format!(
                    "the signature of `{name}` has changed, and the game may hold a pointer to it"
                ));
            }
            // The `TypeId` of a closure has the types of its captures in it, but not which is which.
            let [before, after] = [(earlier, old), (function, new)]
                .map(|(it, version)| it.closures.as_ref().map(|it| version.full_hash(it)));
            let takers = function.takers.as_ref().unwrap_or(&function.text.words);
            if before.zip(after).is_some_and(|(before, after)| before != after)
                && (has_downcast(&function.text) && function.is_generic
                    || generics.reach(takers).any(has_downcast))
            {
                return Err(format!(
                    "the closures of `{name}` may capture other things now, and the game may downcast to their types"
                ));
            }
        }
        Ok(())
    }
}

/// Refuses a future whose state may have changed while its `TypeId` has not.
pub fn check_futures(old: &Version, new: &Version) -> Result<(), String> {
    let graphs = LazyCell::new(|| [old, new].map(|it| it.digest.inference(true)));
    for (key, function) in &new.digest.functions {
        let Some(earlier) = old.digest.functions.get(key) else { continue };
        let facts = match (&earlier.futures, &function.futures) {
            // The futures of a macro get no mark.
            _ if new.constants.reach(&function.text.words).any(|it| it.words.contains("async")) => {
                [&earlier.text, &function.text]
            }
            (Some(before), Some(after)) if !after.is_tracked && before.mark == after.mark => {
                [&before.fact, &after.fact]
            }
            _ => continue,
        };
        if !graphs[0].hashes(facts[0]).is_subset(&graphs[1].hashes(facts[1])) {
            return Err(format!(
                "the state of the future that `{}` makes may have changed, and the game may hold one",
                function.shown
            ));
        }
    }
    Ok(())
}

const SIGNATURE: &str = "a constant in the signature of";

fn layouts_of(version: &Version) -> BTreeMap<String, u64> {
    let written =
        version.digest.layouts.iter().map(|(key, it)| (key.clone(), version.full_hash(&it.fact)));
    // The key of a switch has the names of constants in it, and not their values.
    let signatures = version.digest.functions.values().map(|function| {
        let key = format!(" {SIGNATURE} `{}`#{:x}", function.shown, function.signature.hash);
        (key, version.full_hash(&function.signature))
    });
    written.chain(signatures).collect()
}

/// Returns the patch, with what the agent must know about the main loops. A loop may have started
/// in any version, and each since then has been judged against the one before.
pub fn judge_loops(first: &Version, old: &Version, new: &Version, library: PathBuf) -> Patch {
    let introduction = Some(library.with_file_name("introduction"));
    let mut patch = Patch { library, introduction, ..Patch::default() };
    let [before, after] =
        [old, new].map(|it| [false, true].map(|with_values| it.digest.inference(with_values)));
    let (first_loops, old_loops) = (loops_of(first), loops_of(old));
    for (key, main_loop) in loops_of(new) {
        let Some(earlier) = old_loops.get(&key) else { continue };
        let is_alike = |at: usize| {
            before[at].hashes(&earlier.around).is_subset(&after[at].hashes(&main_loop.around))
        };
        if (earlier.may_borrow || main_loop.may_borrow) && !is_alike(0) {
            patch.unsafe_loops.push(key);
        }
        // The body too may have put a closure or a future into a local.
        let makers = Fact { hash: 0, words: old.opaque_in(&earlier.body) };
        if is_alike(1) && before[1].hashes(&makers).is_subset(&after[1].hashes(&makers)) {
            patch.loops_set_up_alike.push(key);
        }
        if first_loops.get(&key).is_some_and(|it| it.body.hash == main_loop.body.hash) {
            patch.unchanged_loops.push(key);
        }
    }
    patch
}

fn loops_of(version: &Version) -> BTreeMap<u64, &Loop> {
    let all = version.digest.functions.values().flat_map(|function| &function.loops);
    all.filter_map(|it| Some((it.key?, it))).collect()
}
