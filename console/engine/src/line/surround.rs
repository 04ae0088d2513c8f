//! All that the memory adds to a line's file, and all that the line will do to the memory.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use syn::Stmt;

use super::edits::Edits;
use super::generate::Region;
use super::items::{self, Extracted};
use super::keep::{self, Hold};
use super::reach::{Modules, Reach};
use super::rewrite::Rewritten;
use super::tokens::Placed;
use super::{Lessons, Typed, leases};
use crate::blueprint::Blueprint;
use crate::key::Key;
use crate::memory::{Definitions, Effects, Item, Kind, Mentions, Spellings, homes_in};

const BORROWS: &str = "it borrowed from the game or from its line, so it ended with that line; keep a clone, or make a closure `move`";

const OF_A_TASK: &str = "its line awaited, so it belongs to that task";

const FLEETING_STATIC: &str = "this line's items end with it, since a `static` cannot last in a game that is linked as a shared library; keep the value in a variable or in `resources`";

/// The text for each slot of the template.
#[derive(Default)]
pub struct Surround {
    pub leases: String,
    pub imports: String,
    pub takes: String,
    pub opening: String,
    pub keep: String,
    pub closing: String,
    pub put_backs: String,
    pub modules: Modules,
    /// Statements among the above, and what each is for.
    pub marked: Vec<(String, Region)>,
    pub effects: Effects,
    /// Names that the line mentions and cannot have, with the reason.
    pub missing: BTreeMap<String, String>,
    pub remarks: Vec<String>,
    pub has_own_items: bool,
}

impl Surround {
    pub fn slots(&self) -> [&str; 8] {
        [
            &self.leases,
            &self.imports,
            &self.takes,
            &self.opening,
            &self.keep,
            &self.closing,
            &self.put_backs,
            &self.modules.text,
        ]
    }

    fn mark(&mut self, text: String, region: Region) -> String {
        self.marked.push((text.clone(), region));
        text
    }
}

pub struct Parts<'a> {
    pub typed: &'a Typed,
    pub tokens: &'a [Placed],
    pub statements: &'a [Stmt],
    pub mentions: &'a Mentions,
    /// The earlier variables that it uses, or would if they were there.
    pub used: &'a [&'a str],
    pub rewritten: &'a Rewritten,
    pub lessons: &'a Lessons,
    pub spellings: &'a Spellings,
    pub blueprint: &'a Blueprint,
}

impl Parts<'_> {
    /// Unless it `lasts`, what the line declares ends with it.
    pub fn surround(&self, edits: &mut Edits, lasts: bool) -> Surround {
        let (source, memory) = (&*self.typed.source, &self.typed.memory);
        let mut surround = Surround::default();
        let mut hoisting = edits.clone();
        let extracted = lasts
            .then(|| items::extract(source, self.tokens, self.statements, &mut hoisting))
            .flatten();
        // Only a thin library can take a static from the first that was loaded with it.
        let is_kept_apart = |found: &Extracted| {
            self.blueprint.shared_library().is_some()
                && found.items.iter().any(|item| item.has_statics)
        };
        if extracted.as_ref().is_some_and(is_kept_apart) {
            surround.remarks.push(FLEETING_STATIC.into());
        }
        let extracted = extracted.filter(|found| !is_kept_apart(found));
        let Extracted { items, removed } =
            extracted.inspect(|_| *edits = hoisting).unwrap_or_default();
        removed.iter().for_each(|range| edits.replace(range.clone(), " "));
        surround.has_own_items = !removed.is_empty();

        let in_place = items
            .iter()
            .filter(|item| matches!(item.kind, Kind::Import | Kind::Glob | Kind::Macro));
        let in_place: Vec<String> = in_place.map(|item| item.key.clone()).collect();
        let hoisted: Vec<String> = items
            .iter()
            .map(|item| item.key.clone())
            .filter(|key| !in_place.contains(key))
            .collect();
        surround.effects.hidden = items
            .iter()
            .map(|item| item.key.clone())
            .filter(|key| memory.variables.contains_key(key))
            .collect();
        surround.effects.definitions = self.define(items, &mut surround);
        let definitions =
            surround.effects.definitions.clone().unwrap_or_else(|| memory.definitions.clone());

        // An impl that does not last could give a lasting type another layout in this line alone.
        let stays =
            |token: &&Placed| !removed.iter().any(|range| range.contains(&token.range.start));
        let mut words = self
            .tokens
            .iter()
            .filter(stays)
            .filter_map(Placed::word)
            .skip_while(|&word| word != "impl");
        let is_isolated = words.any(|word| word == "type" || word == "const")
            || definitions
                .named_by(self.mentions)
                .any(|item| item.kind == Kind::Macro && item.is_shaping);
        let mut reach = Reach::new(
            &definitions,
            self.lessons,
            if is_isolated { Key::default().with(source) } else { Key::default() },
        );

        let scope = reach.scope(
            self.mentions,
            &definitions.globs,
            &in_place.iter().map(String::as_str).collect(),
        );
        hoisted
            .iter()
            .filter_map(|key| definitions.get(key))
            .for_each(|item| _ = reach.home_of(item));
        surround.imports = scope.imports;
        let shared = self.take_variables(&definitions, &mut reach, &mut surround);
        if self.rewritten.has_leases {
            surround.leases = leases::template(&self.blueprint.state_path, &shared);
        }
        if self.rewritten.is_leased {
            surround.opening.insert_str(0, leases::OPENING);
        }
        surround.opening.extend(scope.macros.iter().flat_map(|item| [&*item.text, "\n"]));
        surround.modules = reach.write(&self.blueprint.prelude);
        for item in definitions.iter().filter(|item| {
            matches!(item.kind, Kind::Import | Kind::Glob) && !in_place.contains(&item.key)
        }) {
            if surround.slots().iter().any(|slot| slot.contains(&item.text)) {
                surround.mark(format!("{}\n", item.text), Region::Import(item.key.clone()));
            }
        }
        if lasts {
            self.keep_variables(&mut surround);
        }
        surround
    }

    /// `None` if the definitions stay as they are.
    fn define(&self, items: Vec<Item>, surround: &mut Surround) -> Option<Arc<Definitions>> {
        if items.is_empty() && self.lessons.broken.is_empty() {
            return None;
        }
        let (mut definitions, mut has_changed) = ((*self.typed.memory.definitions).clone(), false);
        for (key, error) in &self.lessons.broken {
            if let Some(item) = definitions.get(key) {
                let what = format!("the earlier `{}` no longer compiles ({error})", item.title);
                surround.remarks.push(format!("{what}, and is forgotten"));
                let names = item.members.iter().map(|(name, _)| name).chain([key]);
                surround
                    .missing
                    .extend(names.map(|name| (name.clone(), format!("{what}; define it again"))));
                definitions.remove(key);
                has_changed = true;
            }
        }
        let (globs, others): (Vec<Item>, Vec<Item>) =
            items.into_iter().partition(|item| item.kind == Kind::Glob);
        for mut item in globs.into_iter().chain(others) {
            if !matches!(item.kind, Kind::Glob | Kind::Import | Kind::Macro) {
                item.globs = definitions.globs.clone();
            }
            has_changed |= definitions.define(item);
        }
        has_changed.then(|| Arc::new(definitions))
    }

    /// Gives those that a task shares, each with its type or the reason that it cannot be had.
    fn take_variables<'a>(
        &self,
        definitions: &'a Definitions,
        reach: &mut Reach<'a>,
        surround: &mut Surround,
    ) -> Vec<(&str, Result<&str, &str>)> {
        let (memory, mut kinds) = (&self.typed.memory, BTreeMap::new());
        for name in self.mentions.names.iter().chain(&self.mentions.labels) {
            surround
                .missing
                .extend(memory.gone.get(name).map(|reason| (name.clone(), reason.to_string())));
        }
        for &name in self.used {
            let variable = &memory.variables[name];
            let mut homes = homes_in(variable.type_name);
            let is_current = homes.all(|(home, key)| {
                definitions.get(key).is_some_and(|item| reach.home_of(item) == home)
            });
            let spelling = self.spellings[&variable.type_id]
                .as_ref()
                .filter(|_| !self.lessons.unspeakable.contains(name));
            let Some(spelling) = spelling.filter(|_| is_current) else {
                let reason = match spelling {
                    None => {
                        "its type has no name that a later line could write; collect it, or box it as a `dyn`"
                    }
                    Some(_) => {
                        "its type has been defined anew, or this line has an impl that could change it"
                    }
                };
                surround.missing.insert(name.into(), reason.into());
                kinds.insert(name, Err(reason));
                continue;
            };
            kinds.insert(name, Ok(&**spelling));
            surround.effects.taken.push(name.into());
            if self.rewritten.is_task {
                if !self.rewritten.shared.iter().any(|shared| shared == name) {
                    let inherit =
                        surround.mark(keep::inherit(name, spelling), Region::Take(name.into()));
                    surround.takes += &inherit;
                }
                continue;
            }
            let take = surround
                .mark(keep::take(name, variable.is_mut, spelling), Region::Take(name.into()));
            let hold = Hold::of(name, self.tokens, self.lessons);
            let put_back = match hold {
                Hold::Consumed => String::new(),
                _ => surround.mark(keep::put_back(name), Region::PutBack(name.into())),
            };
            let (start, end) = match hold {
                Hold::Borrowed => (&mut surround.takes, &mut surround.put_backs),
                _ => (&mut surround.opening, &mut surround.closing),
            };
            *start += &take;
            *end += &put_back;
        }
        self.rewritten.shared.iter().map(|name| (&**name, kinds[&**name])).collect()
    }

    fn keep_variables(&self, surround: &mut Surround) {
        let exposed: BTreeSet<&str> = self.blueprint.names.iter().map(|name| name.name).collect();
        for (name, binding) in keep::bindings(&self.typed.source, self.statements) {
            match binding.ways.get(self.lessons.ways.get(&name).copied().unwrap_or(0)) {
                _ if self.rewritten.is_task => {
                    if !self.typed.memory.variables.contains_key(&name) {
                        surround.effects.lost.insert(name, OF_A_TASK);
                    }
                }
                _ if self.lessons.moved.contains(&name) => {
                    _ = surround
                        .effects
                        .lost
                        .insert(name, "its own line moved it, or gave it no value")
                }
                None => _ = surround.effects.lost.insert(name, BORROWS),
                Some(way) => {
                    let statement =
                        surround.mark(keep::keep(&name, way), Region::Keep(name.clone()));
                    surround.keep += &statement;
                    if exposed.contains(&*name) {
                        surround.remarks.push(format!(
                            "`{name}` now hides the game's; `:forget {name}` brings that back"
                        ));
                    }
                    surround.effects.kept.insert(name, binding.is_mut);
                }
            }
        }
    }
}
