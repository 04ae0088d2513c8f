//! One build of the whole workspace, and what each piece of its code depends on.

use std::collections::BTreeSet;

use crate::live::digest::{Digest, Fact, Function, Words, hash_of, hash_of_file};
use crate::live::graph::Graph;
use crate::wrapper::BuiltGame;

pub struct Version {
    /// The digests of all crates. Each key starts with its crate's id and a space.
    pub digest: Digest,
    /// A hash of the crates outside the workspace, and of the options.
    pub surroundings: u64,
    /// The keys of the statics that are not read-only. It is only known for a patch.
    pub writable: BTreeSet<String>,
    pub constants: Graph,
}

/// Returns a key of [`Version::digest`] as messages show it.
pub fn shown(key: &str) -> &str {
    let key = key.split_once(' ').map_or(key, |(_, rest)| rest);
    key.rsplit_once('#').filter(|(_, end)| !end.contains('`')).map_or(key, |(start, _)| start)
}

impl Version {
    pub fn of(game: &BuiltGame) -> anyhow::Result<Self> {
        let mut all = Digest::default();
        for (id, digest) in game.digests()? {
            let own = |key: String| format!("{id} {key}");
            all.layouts.extend(digest.layouts.into_iter().map(|(key, it)| (own(key), it)));
            all.values.extend(digest.values.into_iter().map(|(key, it)| (own(key), it)));
            all.functions.extend(digest.functions.into_iter().map(|(key, it)| (own(key), it)));
            all.statics.extend(digest.statics.into_iter().map(|(path, key)| (path, key.map(own))));
            all.macro_statics.extend(digest.macro_statics);
            all.trait_objects.extend(digest.trait_objects);
            all.held.extend(digest.held);
            all.lasting.extend(digest.lasting);
            all.spawned.extend(digest.spawned);
            all.inputs.extend(digest.inputs);
            all.held_back.extend(digest.held_back);
            all.probes.extend(digest.probes);
            all.marked.extend(digest.marked.into_iter().map(|(key, it)| (own(key), it)));
            all.unopened.extend(digest.unopened);
            all.workspace = digest.workspace;
        }
        Ok(Self {
            constants: all.constants(),
            digest: all,
            surroundings: game.surroundings,
            writable: BTreeSet::new(),
        })
    }

    pub fn is_saved(&self) -> bool {
        self.digest.inputs.iter().all(|(file, hash)| hash_of_file(file).is_ok_and(|it| it == *hash))
    }

    /// Returns the key of each static, with what its first value is made from.
    pub fn first_values(&self) -> impl Iterator<Item = (&String, &Fact)> {
        let written = self.digest.values.iter().filter(|(_, value)| value.is_static);
        written.map(|(key, value)| (key, &value.fact)).chain(&self.digest.macro_statics)
    }

    /// Returns a hash that also changes with the constants and macros that the code uses.
    pub fn full_hash(&self, fact: &Fact) -> u64 {
        hash_of((fact.hash, self.constants.hashes(fact)))
    }

    /// Returns the functions among those that the code calls whose results may be closures or futures.
    pub fn opaque_in(&self, code: &Fact) -> Words {
        let facts = Vec::from_iter(self.constants.reach(&code.words).chain([code]));
        let opaque = self.digest.functions.values().filter(|it| it.is_opaque || it.is_async);
        let named =
            opaque.filter(|function| facts.iter().any(|it| it.words.contains(&function.name)));
        named.map(|function| function.name.clone()).collect()
    }
}

/// Returns whether the function may be among those that are used as values.
pub fn is_held(function: &Function, held: &Words) -> bool {
    held.contains(&format!("::{}", function.name))
        || function.shown == function.name && held.contains(&function.name)
}
