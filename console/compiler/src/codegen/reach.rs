//! Writes out the persistent items that a line reaches. It writes no others, so that defining an
//! unrelated item changes neither the line's build nor its compile time.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::Adjustments;
use super::generate::fill;
use super::surround::lint_level;
use crate::codegen::memory::{Definitions, Item, Kind, Memory, Mentions, Static, homes_in};
use crate::game::GameInfo;
use crate::system::key::Key;

pub struct ItemWriter<'a> {
    definitions: &'a Definitions,
    adjustments: &'a Adjustments,
    salt: Key,
    /// The module of each item that has been reached, by the item's key.
    homes: BTreeMap<&'a str, String>,
    unwritten: Vec<&'a Arc<Item>>,
    /// When this writer is for former definitions, these are the current ones. An item that is the
    /// same in both is left to the writer of the current ones.
    current: Option<&'a Definitions>,
    /// The keys of the items that are the same in the former and the current definitions.
    shared: Vec<&'a str>,
    /// The modules of former types, by name, each with the variable that needs it.
    former: BTreeMap<String, (String, Modules)>,
}

/// The imports and macros that bring the items which a text uses into its scope.
#[derive(Default)]
pub struct Scope<'a> {
    pub imports: String,
    pub macros: Vec<&'a Arc<Item>>,
}

/// The source of the items' modules, and the position of each item in it.
#[derive(Default)]
pub struct Modules {
    pub text: String,
    pub items: Vec<(Range<usize>, Arc<Item>)>,
    pub claims: Vec<Claim>,
    /// The ranges of the modules for former types, each with the variable that has the type.
    pub former: Vec<(Range<usize>, String)>,
}

/// Something that must be the same in every library that has it.
pub struct Claim {
    /// Identifies the claim across libraries.
    pub label: String,
    pub evidence: Evidence,
    /// The key to renew in the definitions if libraries disagree. Renewing it gives the claim a new
    /// label.
    pub renewal: String,
    /// The warning to show the user if libraries disagree.
    pub warning: Option<String>,
}

pub enum Evidence {
    /// The symbol under which the library states the parts of a type.
    Layout(String),
    /// The symbol under which the library states the type of a static.
    Static(String),
    /// The content of a file that the item has read.
    File(PathBuf),
    /// A hash of a type's trait impls, which decide the methods that a vtable has.
    Impls(Key),
}

impl<'a> ItemWriter<'a> {
    pub fn new(definitions: &'a Definitions, adjustments: &'a Adjustments, salt: Key) -> Self {
        let (homes, unwritten, current, shared, former) = Default::default();
        Self { definitions, adjustments, salt, homes, unwritten, current, shared, former }
    }

    /// Returns the name of the item's module, and notes that the module must be written.
    pub fn home_of(&mut self, item: &'a Arc<Item>) -> &str {
        self.homes.entry(&item.key).or_insert_with(|| {
            let home = self.definitions.home_of(item, self.salt);
            let is_same = |now: &Definitions| {
                now.get(&item.key).is_some_and(|it| now.home_of(it, self.salt) == home)
            };
            match self.current.is_some_and(is_same) {
                true => self.shared.push(&item.key),
                false => self.unwritten.push(item),
            }
            home
        })
    }

    /// Adds the types that a variable has kept from the `former` definitions, with their impls.
    pub fn add_former(
        &mut self,
        variable: &str,
        type_name: &str,
        former: &'a Definitions,
        prelude: &str,
    ) {
        let mut reach = ItemWriter {
            current: Some(self.definitions),
            ..ItemWriter::new(former, self.adjustments, self.salt)
        };
        homes_in(type_name)
            .filter_map(|(_, name)| former.get(name))
            .for_each(|item| _ = reach.home_of(item));
        while let Some(item) = reach.unwritten.pop() {
            let mut module = Modules::default();
            reach.write_one(item, prelude, &mut module);
            self.former.entry(reach.homes[&*item.key].clone()).or_insert((variable.into(), module));
        }
        let definitions = self.definitions;
        reach
            .shared
            .iter()
            .filter_map(|key| definitions.get(key))
            .for_each(|item| _ = self.home_of(item));
    }

    /// Returns what a text with these `mentions` needs in scope. `own` are the keys of the items
    /// that the text already contains.
    pub fn scope(
        &mut self,
        mentions: &'a Mentions,
        globs: &'a [Arc<Item>],
        own: &BTreeSet<&'a str>,
    ) -> Scope<'a> {
        let (mut scope, mut seen, definitions) = (Scope::default(), own.clone(), self.definitions);
        let mut unseen: Vec<&Arc<Item>> =
            definitions.named_by(mentions).chain(globs.iter().rev()).collect();
        unseen.extend(self.adjustments.traits.iter().filter_map(|name| definitions.get(name)));
        while let Some(item) = unseen.pop() {
            if !seen.insert(&item.key) {
                continue;
            }
            match item.kind {
                Kind::Macro => scope.macros.push(item),
                Kind::Import | Kind::Glob => scope.imports += &format!("{}\n", item.text),
                _ => {
                    let home = self.home_of(item);
                    for name in item.names() {
                        let _ = writeln!(scope.imports, "use crate::{home}::r#{name};");
                    }
                    continue;
                }
            }
            unseen.extend(definitions.named_by(&item.mentions));
        }
        for (name, path) in
            self.adjustments.preferred.iter().filter(|(name, _)| !seen.contains(name.as_str()))
        {
            let _ = writeln!(scope.imports, "use {path}{name};");
        }
        scope
    }

    pub fn write(mut self, prelude: &str) -> Modules {
        let mut modules = Modules::default();
        while let Some(item) = self.unwritten.pop() {
            self.write_one(item, prelude, &mut modules);
        }
        for (variable, Modules { text, claims, .. }) in self.former.into_values() {
            // A former type cannot be renewed. If it turns out to have changed, its variable is
            // lost.
            let giving_up =
                |claim| Claim { renewal: former_type_of(&variable), warning: None, ..claim };
            modules.claims.extend(claims.into_iter().map(giving_up));
            modules.former.push((modules.text.len()..modules.text.len() + text.len(), variable));
            modules.text += &text;
        }
        modules
    }

    fn write_one(&mut self, item: &'a Arc<Item>, prelude: &str, modules: &mut Modules) {
        let definitions = self.definitions;
        definitions.attached_to(item).for_each(|attached| _ = self.home_of(attached));
        let Scope { imports, macros } =
            self.scope(&item.mentions, &item.globs, &BTreeSet::from([&*item.key]));
        let macros = macros.iter().map(|item| format!("{}\n", item.text));
        let imports = macros.fold(imports, |all, one| all + &one);
        let (home, mut symbols, mut known_mutable) =
            (&self.homes[&*item.key], String::new(), String::new());
        for (number, Static { name, .. }) in item.statics.iter().enumerate() {
            let symbol = definitions.symbol_of(item, number, self.salt);
            let _ = write!(symbols, "({number}) => {{ {:?} }}; ", symbol.name);
            let is_stateful = item.is_stateful(number);
            known_mutable.extend(is_stateful.then(|| format!("({number}, $type:ty) => {{}}; ")));
            modules.claims.push(Claim {
                label: symbol.name,
                evidence: Evidence::Static(format!("{home}_type_{number}")),
                renewal: symbol.renewal,
                warning: is_stateful.then(|| {
                    format!("the static `{name}` starts again, since its type has changed")
                }),
            });
        }
        modules.claims.extend(layout_claims(item, home, definitions));
        let slots = [
            ("home", home),
            ("prelude", &prelude.to_owned()),
            ("imports", &imports),
            ("symbols", &symbols),
            ("known_mutable", &known_mutable),
            ("inner_impls", &lint_level(item.facts.has_inner_impls).to_owned()),
            ("states_layouts", &(!item.facts.cannot_state_layouts).to_string()),
        ];
        let (head, tail) = sideline_templates::ITEM
            .split_once("{{item}}")
            .expect("the template has a slot for the item");
        modules.text += &fill(head, &slots);
        modules
            .items
            .push((modules.text.len()..modules.text.len() + item.text.len(), item.clone()));
        modules.text.extend([&*item.text, tail]);
    }
}

/// Returns the entry for `Typed::renewed` which says that the variable's former type is no longer
/// available.
pub fn former_type_of(variable: &str) -> String {
    format!("the former type of {variable}")
}

fn layout_claims(item: &Item, home: &str, definitions: &Definitions) -> Vec<Claim> {
    let claim = |label: String, evidence, cause: &str| Claim {
        label,
        evidence,
        renewal: item.key.clone(),
        warning: (item.kind == Kind::Type)
            .then(|| format!("`{}` counts as defined anew, since {cause} has changed", item.title)),
    };
    let stated = (0..item.layouts).map(|number| format!("{home}_layout_{number}"));
    let stated =
        stated.map(|symbol| claim(symbol.clone(), Evidence::Layout(symbol), "a part of it"));
    let files = item.facts.files.iter().map(|file| {
        let shown = file.display().to_string();
        claim(format!("{home} {shown}"), Evidence::File(file.clone()), &shown)
    });
    let impls = (item.kind == Kind::Type).then(|| {
        let evidence = Evidence::Impls(definitions.trait_impls_of(item));
        claim(format!("{home} impls"), evidence, "a trait object that depends on it")
    });
    files.chain(stated).chain(impls).collect()
}

/// Returns a file that exposes the item which `path` means in a line as `documented::Subject`, for
/// rustdoc to document.
pub fn documenting(path: &str, memory: &Memory, game: &GameInfo) -> String {
    let adjustments = Adjustments::default();
    let mentions =
        Mentions { names: path.split("::").map(str::to_owned).collect(), ..Mentions::default() };
    let mut reach = ItemWriter::new(&memory.definitions, &adjustments, Key::default());
    let imports = reach
        .scope(&mentions, &memory.definitions.globs, &BTreeSet::new())
        .imports
        .replace("use ", "pub use ");
    let modules = reach.write(&game.prelude).text;
    sideline_templates::DOCUMENTED
        .replace("{{prelude}}", &game.prelude.replace("use ", "pub use "))
        .replace("{{path}}", path)
        .replace("{{imports}}", &imports)
        + &modules
        + &super::at_point::root(game)
}
