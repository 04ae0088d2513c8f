//! Follows the names in a piece of code to all that it may depend on.

use std::collections::{BTreeMap, BTreeSet};

use super::digest::{Digest, Fact, Words, hash_of};

pub const INCLUDING_MACROS: [&str; 3] = ["include", "include_bytes", "include_str"];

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

impl Digest {
    /// Returns the constants, macros and `const fn`s.
    pub fn constants(&self) -> Graph {
        let mut graph = Graph::default();
        for (key, value) in &self.values {
            graph.add((key, &value.name), value.fact.clone());
        }
        for (key, function) in self.functions.iter().filter(|(_, function)| function.is_const) {
            graph.add((key, &function.name), function.text.clone());
        }
        graph.add_included(self);
        graph
    }

    /// Returns what the types of locals, and so the states of futures, are inferred from. What a
    /// local borrows depends only on signatures, so that can do without the values and the bodies.
    pub fn inference(&self, with_values: bool) -> Graph {
        let mut graph = Graph::default();
        for (key, value) in &self.values {
            let hash = if with_values { value.fact.hash } else { value.declared };
            graph.add((key, &value.name), Fact { hash, words: value.fact.words.clone() });
        }
        for (key, function) in &self.functions {
            graph.add(
                (key, &function.name),
                Fact { hash: function.signature.hash, words: Words::new() },
            );
            if with_values && (function.is_opaque || function.is_async || function.is_const) {
                graph.add((key, &function.name), function.text.clone());
            }
        }
        if with_values {
            graph.add_included(self);
        }
        graph
    }

    /// Returns the generic functions, through which a value of any type can travel.
    pub fn generics(&self) -> Graph {
        let mut graph = Graph::default();
        let generic = self.functions.iter().filter(|(_, function)| function.is_generic);
        generic.for_each(|(key, function)| graph.add((key, &function.name), function.text.clone()));
        graph
    }
}
