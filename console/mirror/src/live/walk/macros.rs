//! Adds the definitions and the calls of macros to the inventory.

use syn::visit::{self, Visit};
use syn::{Ident, ItemMacro, Macro};

use super::Walk;
use crate::live::digest::{Function, Futures, LayoutKind, Value, Words, hash_of};
use crate::live::meaning::Reader;
use crate::live::statics::{self, Declared};
use crate::outline::resolve::Outlines;
use crate::outline::{Outline, crate_id, real_name};
use crate::source::last_name;
use crate::source::tree::SourceTree;

/// The words by which code is known to declare a type, or something that a type can depend on.
const DECLARING_WORDS: [&str; 7] = ["const", "enum", "static", "struct", "trait", "type", "union"];

const STATIC_WORDS: [&str; 3] = ["lazy_static", "static", "thread_local"];

/// Adds to the outline what each of the crate's macros may declare.
pub fn list_macros(tree: &SourceTree, below: &Outlines, outline: &mut Outline) {
    struct Rules<'a>(Reader<'a>, Vec<(String, Words)>);
    impl Visit<'_> for Rules<'_> {
        fn visit_item_macro(&mut self, item: &ItemMacro) {
            let words = || self.0.text(&item.mac.tokens, &[]).words;
            self.1.extend(item.ident.as_ref().map(|name| (name.to_string(), words())));
        }
    }
    let mut rules = Rules(Reader::new(below), Vec::new());
    let items = tree.sections.iter().flat_map(|section| &section.items);
    items.for_each(|(item, _)| visit::visit_item(&mut rules, item));
    let of_others = below.values().flat_map(|it| &it.all_macros).filter(|(_, declares)| *declares);
    let mut declaring = Words::from(DECLARING_WORDS.map(String::from));
    declaring.extend(of_others.map(|(name, _)| name.clone()));
    while let Some((name, _)) = rules
        .1
        .iter()
        .find(|(name, words)| !declaring.contains(name) && !words.is_disjoint(&declaring))
    {
        declaring.insert(name.clone());
    }
    for (name, words) in rules.1 {
        let has_static = STATIC_WORDS.iter().any(|it| words.contains(*it));
        outline.all_macros.push((name.clone(), has_static || declaring.contains(&name)));
    }
}

impl Walk<'_> {
    pub(super) fn add_rules(&mut self, name: &Ident, rules: &Macro) {
        let (path, fact) =
            (self.path_of(&format!("{name}!")), self.reader.text(&rules.tokens, &[]));
        let value = Value { name: name.to_string(), is_static: false, declared: fact.hash, fact };
        self.inventory.digest.values.insert(path, value);
    }

    /// Adds a call that stands where an item does.
    pub(super) fn add_item_macro(&mut self, call: &Macro) {
        let name = last_name(&call.path);
        if name == "include" || self.add_statics(call, &name) {
            return;
        }
        if self.declares(call).unwrap_or(true) {
            let restored = self.with_first_defaults(call, &name);
            return self.add_opaque(restored.as_ref().unwrap_or(call), &name);
        }
        // It can only declare functions, which get no switch.
        let (path, text) = (self.path_of(&format!("{name}!()")), self.reader.text(call, &[]));
        let (shown, trait_impl) = (format!("{name}!"), Some(path.clone()));
        let futures = (text.words.contains("async"))
            .then(|| Futures { fact: text.clone(), ..Futures::default() });
        let set_up = text.hash;
        let function =
            Function { name, shown, trait_impl, set_up, text, futures, ..Function::default() };
        self.inventory.digest.functions.insert(path, function);
    }

    /// Adds a call inside a function.
    pub(super) fn add_inner_macro(&mut self, call: &Macro) {
        let name = last_name(&call.path);
        if !self.add_statics(call, &name)
            && (self.declares(call) == Some(true) || name == "include")
        {
            self.add_opaque(call, &name);
        }
    }

    /// Returns `None` if that cannot be told, because the macro is another crate's.
    fn declares(&self, call: &Macro) -> Option<bool> {
        let mut known = self.context.outlines.values().flat_map(|outline| &outline.all_macros);
        let words = self.reader.text(call, &[]).words;
        if DECLARING_WORDS.iter().any(|it| words.contains(*it))
            || known.clone().any(|(name, declares)| *declares && words.contains(name))
        {
            return Some(true);
        }
        known.any(|(name, _)| *name == last_name(&call.path)).then_some(false)
    }

    fn add_opaque(&mut self, call: &Macro, name: &str) {
        let text = self.reader.text(call, &[]);
        if self.in_block.is_none() {
            // The statics that it declares are named in the call or in the rules.
            let rules = self.context.outline.macros.iter().filter(|it| it.name == name);
            let in_rules =
                rules.flat_map(|it| it.rules.split(|c: char| !c.is_alphanumeric() && c != '_'));
            for word in text.words.iter().map(String::as_str).chain(in_rules) {
                if is_upper_case(word) {
                    self.add_module_static(word, None);
                }
            }
        }
        // Only its text tells it from the other calls.
        let description = format!("what `{}{name}!` declares#{:x}", self.scope, text.hash);
        self.add_layout(description, call, LayoutKind::Opaque);
    }

    /// Returns false unless it is a call of `thread_local!` or `lazy_static!`.
    fn add_statics(&mut self, call: &Macro, name: &str) -> bool {
        let declared = matches!(name, "thread_local" | "lazy_static")
            .then(|| statics::declared_by(call.tokens.clone()));
        let Some(Ok(declared)) = declared else { return false };
        let mut externs = self.context.outline.externs.iter();
        let original = externs.find(|(_, file)| real_name(&crate_id(file)) == name).map(|it| it.0);
        let mut paths = Vec::new();
        for Declared { name, kind, value } in &declared {
            let path = self.add_value(name, (kind, value), true);
            if self.in_block.is_none() {
                self.add_module_static(&name.to_string(), Some(path.clone()));
            }
            paths.push(path);
        }
        // Two blocks of one function can each have a static of the same name.
        let repeats =
            Vec::from_iter(paths.iter().filter(|path| path[self.scope.len()..].contains('#')));
        let symbol =
            statics::symbol_start(hash_of((&self.module.crate_id, &self.scope, name, repeats)));
        let arguments = match original {
            Some(original) => format!("{symbol:?}, {original}"),
            None if name == "thread_local" && self.in_block.is_some() => format!("{symbol:?}"),
            None => return true,
        };
        self.inventory.edits[0].extend(statics::redirect(self.file, call, name, &arguments));
        let symbols = declared.iter().map(|it| format!("{symbol}{}", it.name));
        self.inventory.digest.statics.extend(symbols.zip(paths.into_iter().map(Some)));
        true
    }
}

pub(super) fn is_upper_case(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && !word.contains(char::is_lowercase)
}
