//! Knows what is in scope at the code that the search is visiting.

use std::ops::Range;
use std::rc::Rc;

use syn::Item;
use xxhash_rust::xxh3::xxh3_64;

use super::bindings::Binding;
use super::lending::{Local, Verdict};
use crate::open::InnerItem;
use crate::outline::{Macro, Site, imports_of};
use crate::source::tree::Section;
use crate::source::{end, mentions, start};

#[derive(Clone, Default)]
pub struct Within {
    pub function: String,
    pub body: Range<usize>,
    pub is_async: bool,
    /// The type that a `return` takes. It is `None` in a closure or an `async` block.
    pub output: Option<String>,
    /// The outermost loop, and the innermost closure or `async` block.
    pub repeated: Option<Range<usize>>,
    pub capturing: Option<Range<usize>>,
    pub bindings: Vec<Binding>,
    /// What the blocks declare.
    pub site: Site,
    pub inner_items: Vec<Rc<InnerItem>>,
}

impl Within {
    /// Returns the locals at this offset of the file's text, for the point with this key.
    pub fn locals_at(&self, text: &str, at: usize, point: &str) -> Vec<Local> {
        let Self { bindings, body, repeated, capturing, .. } = self;
        let is_visible = |(position, binding): &(usize, &Binding)| {
            bindings[position + 1..].iter().all(|later| later.name != binding.name)
        };
        let local = |(_, binding): (usize, &Binding)| {
            let Binding { name, declared_at, scope_end, .. } = binding;
            let is_outside = |range: &&Range<usize>| !range.contains(declared_at);
            let used_from = repeated.as_ref().filter(is_outside).map_or(at, |range| range.start);
            let rows = text[body.clone()].lines().filter(|row| mentions(row, name));
            // Lending it would make the closure capture it, and so change when it is dropped.
            let is_uncaptured = (capturing.as_ref().filter(is_outside))
                .is_some_and(|closure| !mentions(&text[closure.clone()], name));
            Local {
                name: name.clone(),
                key: format!("{point} {name}"),
                evidence: xxh3_64(rows.collect::<String>().as_bytes()),
                first_choice: match (is_uncaptured, binding.is_reference) {
                    (true, _) => Verdict::LeftOut("the closure does not capture it".into()),
                    (_, true) => Verdict::Borrowing,
                    _ => Verdict::Owned,
                },
                is_receiver: binding.is_receiver,
                is_live: text.get(used_from..*scope_end).is_some_and(|rest| mentions(rest, name)),
                made_mutable: binding.made_mutable.clone(),
            }
        };
        bindings.iter().enumerate().filter(is_visible).map(local).collect()
    }

    /// Notes an item of a block. Its functions, statics and generic types are out of a line's reach.
    pub fn note_item(&mut self, item: &Item, section: &Section, text: &str) {
        let (site, module) = (&mut self.site, section.module.clone());
        let name = match item {
            Item::Use(it) => {
                return site.imports.extend(imports_of(it, 0).into_iter().map(|it| it.0));
            }
            Item::Macro(it) => {
                let (name, rules) = (it.ident.as_ref(), it.mac.tokens.to_string());
                let declared = name.map(|name| Macro { name: name.to_string(), module, rules });
                return site.macros.extend(declared);
            }
            Item::Const(it) => {
                let range = start(it.const_token.span)..end(it.semi_token.span);
                let text = text[range].to_owned();
                return site.constants.push((it.ident.to_string(), text));
            }
            _ if let Some(inner) = InnerItem::new(item, section, &self.function) => {
                site.types.extend(inner.declared.clone());
                return self.inner_items.push(inner.into());
            }
            Item::Fn(it) => &it.sig.ident,
            Item::Static(it) => &it.ident,
            Item::Struct(it) => &it.ident,
            Item::Enum(it) => &it.ident,
            _ => return,
        };
        let reason = format!("it is declared inside `{}`; move it out", self.function);
        site.left_out.insert(name.to_string(), reason);
    }
}
