//! Works out the code that earlier declarations add around a line, and the changes that the line
//! will make to those declarations.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use sideline_link::Format;

use super::declarations::Text;
use super::edits::Edits;
use super::generate::Region;
use super::items::{self, Extracted, is_scoped_by_text};
use super::reach::{ItemWriter, Modules};
use super::rewrite::Rewritten;
use super::sites::Sites;
use super::tokens::Placed;
use super::{Adjustments, Typed, expansion, leases, outline};
use crate::codegen::memory::{Definitions, Effects, Item, Kind, Mentions, Spellings};
use crate::game::GameInfo;
use crate::system::key::Key;

const STATIC_CANNOT_PERSIST: &str = "this line's items end with it, since a `static` cannot persist on an Intel Mac; keep the value in a variable or in `resources`";

/// The text for each slot of the template.
#[derive(Default)]
pub struct Surround {
    pub leases: String,
    pub imports: String,
    pub sites: Sites,
    pub takes: String,
    pub opening: String,
    pub keep: String,
    pub closing: String,
    pub put_backs: String,
    pub modules: Modules,
    /// Whether the line may have impls for types from outside it. If not, rustc reports any.
    pub allows_inner_impls: bool,
    /// The statements in the slots above that errors must be traced to, each with its purpose.
    pub marked: Vec<(String, Region)>,
    pub effects: Effects,
    /// The names that the line mentions but cannot use, each with the reason.
    pub missing: BTreeMap<String, String>,
    pub remarks: Vec<String>,
    /// The keys of the items that have been moved out of the line into modules of their own.
    pub hoisted: BTreeSet<String>,
    /// Whether the line has its own copies of the types that it reaches, distinct from those of
    /// other lines.
    pub is_isolated: bool,
}

impl Surround {
    pub fn slots(&self) -> [&str; 10] {
        [
            &self.leases,
            &self.imports,
            &self.sites.notes,
            &self.takes,
            &self.opening,
            &self.keep,
            &self.closing,
            &self.put_backs,
            &self.modules.text,
            lint_level(self.allows_inner_impls),
        ]
    }

    pub(super) fn mark(&mut self, text: String, region: Region) -> String {
        self.marked.push((text.clone(), region));
        text
    }
}

pub fn lint_level(allows: bool) -> &'static str {
    if allows { "allow" } else { "deny" }
}

/// Which of a line's files is being written.
#[derive(Clone, Copy, PartialEq)]
pub enum Attempt {
    /// The optimistic file, with the edits that only rustc can confirm.
    Hopeful,
    Plain,
    /// The file in which nothing that the line declares persists.
    Fleeting,
}

pub struct Parts<'a> {
    pub typed: &'a Typed,
    pub text: Text<'a>,
    pub mentions: &'a Mentions,
    /// The variables that the line assigns to as a whole.
    pub assigned: &'a BTreeSet<String>,
    /// The earlier variables that the line uses, including those that turn out to be unavailable.
    pub used: &'a [&'a str],
    pub rewritten: &'a Rewritten,
    pub adjustments: &'a Adjustments,
    pub spellings: &'a Spellings,
    pub game: &'a GameInfo,
}

impl Parts<'_> {
    pub fn surround(&self, edits: &mut Edits, attempt: Attempt) -> Surround {
        let memory = &self.typed.memory;
        let mut surround = Surround::default();
        let Extracted { items, removed, in_place, hiding_statics } = match attempt {
            Attempt::Fleeting => Extracted::default(),
            _ => self.extract(edits, attempt, &mut surround),
        };
        let hoisted = items.iter().filter(|item| !is_scoped_by_text(item));
        surround.hoisted = hoisted.map(|item| item.key.clone()).collect();
        let names = items.iter().flat_map(Item::names);
        surround.effects.hidden = names.filter(|name| memory.binds(name)).cloned().collect();
        surround.effects.definitions = self.define(items, &mut surround);
        let definitions =
            surround.effects.definitions.clone().unwrap_or_else(|| memory.definitions.clone());
        let hoisted: Vec<_> =
            surround.hoisted.iter().filter_map(|key| definitions.get(key)).collect();
        surround.remarks.extend(unshared_statics(&hoisted, hiding_statics, &definitions));

        // An impl that does not persist could give a persistent type another layout in this line
        // alone.
        let stays =
            |token: &&Placed| !removed.iter().any(|range| range.contains(&token.range.start));
        surround.allows_inner_impls = self.adjustments.has_inner_impls;
        let is_shaping_macro = |item: &Arc<Item>| {
            item.kind == Kind::Macro && item.is_shaping && !in_place.contains(&item.key)
        };
        surround.is_isolated = self.adjustments.has_foreign_impls
            || outline::has_associated_types(self.text.tokens.iter().filter(stays))
            || definitions.iter().any(is_shaping_macro)
                && definitions
                    .named_by(&outline::mentions(self.text.tokens.iter().filter(stays)))
                    .any(is_shaping_macro);
        let salt = if surround.is_isolated {
            Key::default().with(self.text.source)
        } else {
            Key::default()
        };
        let mut reach = ItemWriter::new(&definitions, self.adjustments, salt);

        let scope = reach.scope(
            self.mentions,
            &definitions.globs,
            &in_place.iter().map(String::as_str).collect(),
        );
        hoisted.iter().for_each(|item| _ = reach.home_of(item));
        surround.imports = scope.imports;
        let shared = self.take_variables(&definitions, &mut reach, &mut surround);
        if self.rewritten.has_leases {
            surround.leases = leases::template(self.game, &shared);
        }
        if self.rewritten.is_leased {
            surround.opening.insert_str(0, leases::OPENING);
        }
        surround.opening.extend(scope.macros.iter().flat_map(|item| [&*item.text, "\n"]));
        surround.modules = reach.write(&self.game.prelude);
        for item in definitions.iter().filter(|item| {
            matches!(item.kind, Kind::Import | Kind::Glob) && !in_place.contains(&item.key)
        }) {
            if surround.slots().iter().any(|slot| slot.contains(&item.text)) {
                surround.mark(format!("{}\n", item.text), Region::Import(item.key.clone()));
            }
        }
        if attempt != Attempt::Fleeting {
            self.keep_variables(&definitions, edits, &mut surround);
        }
        surround
    }

    /// Takes the items out of the line, unless they cannot persist.
    fn extract(&self, edits: &mut Edits, attempt: Attempt, surround: &mut Surround) -> Extracted {
        let mut hoisting = edits.clone();
        let remark = match items::extract(self.text, attempt == Attempt::Hopeful, &mut hoisting) {
            Ok(found)
                if !Format::shares_statics(self.game.record.target())
                    && found.items.iter().any(|item| !item.statics.is_empty()) =>
            {
                STATIC_CANNOT_PERSIST.into()
            }
            Ok(found) => {
                *edits = hoisting;
                found.removed.iter().for_each(|range| edits.replace(range.clone(), " "));
                return found;
            }
            Err(name) => format!(
                "this line's items end with it, since two of them are named `{name}`; rename one"
            ),
        };
        surround.remarks.push(remark);
        Extracted::default()
    }

    /// Returns the definitions as they will be after the line, or `None` if they stay as they are.
    fn define(&self, items: Vec<Item>, surround: &mut Surround) -> Option<Arc<Definitions>> {
        let (before, Adjustments { broken, facts, .. }) =
            (&self.typed.memory.definitions, self.adjustments);
        if items.is_empty()
            && broken.is_empty()
            && facts.is_empty()
            && self.typed.renewed.is_empty()
        {
            return None;
        }
        let (mut definitions, mut has_changed) =
            ((**before).clone(), !self.typed.renewed.is_empty());
        for (key, error) in broken {
            if let Some(item) = definitions.get(key) {
                let what = format!("the earlier `{}` no longer compiles ({error})", item.title);
                surround.remarks.push(format!("{what}, and is forgotten"));
                let names = item.members.iter().map(|(name, _)| name).chain(item.names());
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
            if !is_scoped_by_text(&item) {
                item.globs = definitions.globs.clone();
            }
            has_changed |= definitions.define(item);
        }
        facts.iter().for_each(|(key, facts)| has_changed |= definitions.learn(key, facts));
        self.typed.renewed.iter().for_each(|key| definitions.renew(key));
        has_changed.then(|| {
            definitions.settle(before);
            Arc::new(definitions)
        })
    }
}

/// A warning for each of the line's items with a static that only a macro's expansion shows.
fn unshared_statics(own: &[&Arc<Item>], mut titles: Vec<String>, all: &Definitions) -> Vec<String> {
    for item in own {
        let mut macros = all.named_by(&item.mentions).filter(|it| it.kind == Kind::Macro);
        if macros.any(|it| outline::has_static(&expansion::lex(it.as_typed())))
            && !titles.contains(&item.title)
        {
            titles.push(item.title.clone());
        }
    }
    let remark = |title| {
        format!(
            "a static that a macro declares in `{title}` starts again in each line; declare it outside the macro"
        )
    };
    titles.into_iter().map(remark).collect()
}
