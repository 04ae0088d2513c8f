//! One build of the whole workspace, and what each piece of its code depends on.

use std::collections::{BTreeMap, BTreeSet};

use crate::live::digest::{Digest, Fact, Function, Words, hash_of, hash_of_file};
use crate::wrapper::BuiltGame;

pub const INCLUDING_MACROS: [&str; 3] = ["include", "include_bytes", "include_str"];

pub struct Version {
    /// The digests of all crates. Each key starts with its crate's id and a space.
    pub digest: Digest,
    /// A hash of the crates outside the workspace, and of the options.
    pub surroundings: u64,
    /// The keys of the statics that are not read-only. It is only known for a patch.
    pub writable: BTreeSet<String>,
    /// The constants, macros and `const fn`s.
    constants: Graph,
}

/// Code by its name. Names are not resolved, so a name stands for everything that has it.
#[derive(Default)]
pub struct Graph(BTreeMap<String, Vec<Fact>>);

impl Graph {
    /// The key becomes part of the hash, so that two namesakes cannot stand in for each other.
    fn add(&mut self, (key, name): (&str, &str), Fact { hash, words }: Fact) {
        self.0.entry(name.into()).or_default().push(Fact { hash: hash_of((key, hash)), words });
    }

    /// Which file a macro reads is not known, so each stands for all that are not source.
    fn add_included(&mut self, digest: &Digest) {
        let files =
            digest.inputs.iter().filter(|(file, _)| file.extension().is_none_or(|it| it != "rs"));
        let hash = hash_of(Vec::from_iter(files));
        INCLUDING_MACROS
            .iter()
            .for_each(|name| self.add(("", name), Fact { hash, ..Fact::default() }));
    }

    /// Returns all that can be reached from these words.
    pub fn reach<'a>(&'a self, words: &'a Words) -> impl Iterator<Item = &'a Fact> {
        let (mut open, mut seen, mut found) = (Vec::from_iter(words), BTreeSet::new(), Vec::new());
        while let Some(word) = open.pop() {
            for fact in self.0.get(word).filter(|_| seen.insert(word)).into_iter().flatten() {
                open.extend(&fact.words);
                found.push(fact);
            }
        }
        found.into_iter()
    }

    pub fn hashes(&self, fact: &Fact) -> BTreeSet<u64> {
        self.reach(&fact.words).chain([fact]).map(|it| it.hash).collect()
    }
}

/// Returns a key of [`Version::digest`] as messages show it.
pub fn shown(key: &str) -> &str {
    let key = key.split_once(' ').map_or(key, |(_, rest)| rest);
    key.rsplit_once('#').filter(|(_, end)| !end.contains('`')).map_or(key, |(start, _)| start)
}

impl Version {
    pub fn of(game: &BuiltGame) -> anyhow::Result<Self> {
        let (mut all, mut constants) = (Digest::default(), Graph::default());
        for (id, digest) in game.digests()? {
            let own = |key: String| format!("{id} {key}");
            all.layouts.extend(digest.layouts.into_iter().map(|(key, it)| (own(key), it)));
            all.values.extend(digest.values.into_iter().map(|(key, it)| (own(key), it)));
            all.functions.extend(digest.functions.into_iter().map(|(key, it)| (own(key), it)));
            all.statics.extend(digest.statics.into_iter().map(|(path, key)| (path, key.map(own))));
            all.trait_objects.extend(digest.trait_objects);
            all.held.extend(digest.held);
            all.lasting.extend(digest.lasting);
            all.spawned.extend(digest.spawned);
            all.inputs.extend(digest.inputs);
            all.probes.extend(digest.probes);
            all.marked.extend(digest.marked.into_iter().map(|(key, it)| (own(key), it)));
            all.unopened.extend(digest.unopened);
            all.workspace = digest.workspace;
        }
        for (key, value) in &all.values {
            constants.add((key, &value.name), value.fact.clone());
        }
        for (key, function) in all.functions.iter().filter(|(_, function)| function.is_const) {
            constants.add((key, &function.name), function.text.clone());
        }
        constants.add_included(&all);
        Ok(Self {
            digest: all,
            surroundings: game.surroundings,
            writable: BTreeSet::new(),
            constants,
        })
    }

    pub fn is_saved(&self) -> bool {
        self.digest.inputs.iter().all(|(file, hash)| hash_of_file(file).is_ok_and(|it| it == *hash))
    }

    /// Returns a hash that also changes with the constants and macros that the code uses.
    pub fn full_hash(&self, fact: &Fact) -> u64 {
        hash_of((fact.hash, self.constants.hashes(fact)))
    }

    /// Returns what the types of locals, and so the captures of closures, are inferred from. What a
    /// local borrows depends only on signatures, so that can do without the values and the bodies.
    pub fn inference(&self, with_values: bool) -> Graph {
        let mut graph = Graph::default();
        for (key, value) in &self.digest.values {
            let hash = if with_values { value.fact.hash } else { value.declared };
            graph.add((key, &value.name), Fact { hash, words: value.fact.words.clone() });
        }
        for (key, function) in &self.digest.functions {
            graph.add(
                (key, &function.name),
                Fact { hash: function.signature.hash, words: Words::new() },
            );
            if with_values && (function.is_opaque || function.is_async || function.is_const) {
                graph.add((key, &function.name), function.text.clone());
            }
        }
        if with_values {
            graph.add_included(&self.digest);
        }
        graph
    }

    /// Returns the functions among those that the code calls whose results may be closures or futures.
    pub fn opaque_in(&self, code: &Fact) -> Words {
        let facts = Vec::from_iter(self.constants.reach(&code.words).chain([code]));
        let opaque = self.digest.functions.values().filter(|it| it.is_opaque || it.is_async);
        let named =
            opaque.filter(|function| facts.iter().any(|it| it.words.contains(&function.name)));
        named.map(|function| function.name.clone()).collect()
    }

    /// Returns the generic functions, through which a value of any type can travel.
    pub fn generics(&self) -> Graph {
        let mut graph = Graph::default();
        let generic = self.digest.functions.iter().filter(|(_, function)| function.is_generic);
        generic.for_each(|(key, function)| graph.add((key, &function.name), function.text.clone()));
        graph
    }
}

/// Returns whether the function may be among those that are used as values.
pub fn is_held(function: &Function, held: &Words) -> bool {
    held.contains(&format!("::{}", function.name))
        || function.shown == function.name && held.contains(&function.name)
}
