//! Writes out the lasting items that a line reaches, and no others, so that defining something
//! else changes neither its build nor the time that takes.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;

use super::Lessons;
use crate::blueprint::Blueprint;
use crate::key::Key;
use crate::memory::{Definitions, Item, Kind, Memory, Mentions};

pub struct Reach<'a> {
    definitions: &'a Definitions,
    lessons: &'a Lessons,
    salt: Key,
    /// By key, the modules of the items that have been reached.
    homes: BTreeMap<&'a str, String>,
    unwritten: Vec<&'a Arc<Item>>,
}

/// What brings a text's items into its scope.
#[derive(Default)]
pub struct Scope<'a> {
    pub imports: String,
    pub macros: Vec<&'a Arc<Item>>,
}

/// The modules, and where each item lies in them.
#[derive(Default)]
pub struct Modules {
    pub text: String,
    pub items: Vec<(Range<usize>, Arc<Item>)>,
}

impl<'a> Reach<'a> {
    pub fn new(definitions: &'a Definitions, lessons: &'a Lessons, salt: Key) -> Self {
        Self { definitions, lessons, salt, homes: BTreeMap::new(), unwritten: Vec::new() }
    }

    /// Also notes that it is needed.
    pub fn home_of(&mut self, item: &'a Arc<Item>) -> &str {
        self.homes.entry(&item.key).or_insert_with(|| {
            self.unwritten.push(item);
            self.definitions.home_of(item, self.salt)
        })
    }

    /// `own` are the keys of what the text has in it already.
    pub fn scope(
        &mut self,
        mentions: &'a Mentions,
        globs: &'a [Arc<Item>],
        own: &BTreeSet<&'a str>,
    ) -> Scope<'a> {
        let (mut scope, mut seen, definitions) = (Scope::default(), own.clone(), self.definitions);
        let mut unseen: Vec<&Arc<Item>> =
            definitions.named_by(mentions).chain(globs.iter().rev()).collect();
        unseen.extend(self.lessons.traits.iter().filter_map(|name| definitions.get(name)));
        while let Some(item) = unseen.pop() {
            if !seen.insert(&item.key) {
                continue;
            }
            match item.kind {
                Kind::Macro => scope.macros.push(item),
                Kind::Import | Kind::Glob => scope.imports += &format!("{}\n", item.text),
                _ => {
                    let _ = writeln!(
                        scope.imports,
                        "use crate::{}::r#{};",
                        self.home_of(item),
                        item.key
                    );
                    continue;
                }
            }
            unseen.extend(definitions.named_by(&item.mentions));
        }
        for (name, path) in
            self.lessons.preferred.iter().filter(|(name, _)| !seen.contains(name.as_str()))
        {
            let _ = writeln!(scope.imports, "use {path}{name};");
        }
        scope
    }

    pub fn write(mut self, prelude: &str) -> Modules {
        let (mut modules, definitions) = (Modules::default(), self.definitions);
        while let Some(item) = self.unwritten.pop() {
            definitions.attached_to(item).for_each(|attached| _ = self.home_of(attached));
            let Scope { imports, macros } =
                self.scope(&item.mentions, &item.globs, &BTreeSet::from([&*item.key]));
            let macros = macros.iter().map(|item| format!("{}\n", item.text));
            let template = sideline_templates::ITEM
                .replace("{{home}}", &self.homes[&*item.key])
                .replace("{{prelude}}", prelude);
            let (head, tail) =
                template.split_once("{{item}}").expect("the template has a slot for the item");
            modules.text +=
                &head.replace("{{imports}}", &macros.fold(imports, |all, one| all + &one));
            modules
                .items
                .push((modules.text.len()..modules.text.len() + item.text.len(), item.clone()));
            modules.text.extend([&*item.text, tail]);
        }
        modules
    }
}

/// A file in which rustdoc finds the item that `path` means in a line, as `documented::Subject`.
pub fn documenting(path: &str, memory: &Memory, blueprint: &Blueprint) -> String {
    let lessons = Lessons::default();
    let mentions =
        Mentions { names: path.split("::").map(str::to_owned).collect(), ..Mentions::default() };
    let mut reach = Reach::new(&memory.definitions, &lessons, Key::default());
    let imports = reach
        .scope(&mentions, &memory.definitions.globs, &BTreeSet::new())
        .imports
        .replace("use ", "pub use ");
    let modules = reach.write(&blueprint.prelude).text;
    sideline_templates::DOCUMENTED
        .replace("{{prelude}}", &blueprint.prelude.replace("use ", "pub use "))
        .replace("{{path}}", path)
        .replace("{{imports}}", &imports)
        + &modules
}
