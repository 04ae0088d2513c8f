//! Extracts from a line the items that are to persist.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{Attribute, ForeignItem, Ident, ImplItem, Stmt, TraitItem, UseTree, Visibility};

use super::declarations::{Role, Text, macro_call};
use super::edits::{Edits, Layer};
use super::generate::Generated;
use super::hoist::{self, Hoister, ThreadLocal};
use super::outline::{self, has_associated_types};
use super::tokens::{Placed, within};
use crate::codegen::memory::{Item, Kind};

/// A line's items, and the ranges of the line that they were removed from.
#[derive(Default)]
pub struct Extracted {
    pub items: Vec<Item>,
    pub removed: Vec<Range<usize>>,
    /// The keys of the line's imports and macros, which also stay in the line.
    pub in_place: Vec<String>,
    /// The titles of the items that pass a `static` to a macro.
    pub hiding_statics: Vec<String>,
}

/// Extracts the items, or returns a name that two of them share as the error. With `is_hopeful`,
/// the items get the guessed checks too.
pub fn extract(text: Text<'_>, is_hopeful: bool, edits: &mut Edits) -> Result<Extracted, String> {
    let Text { source, tokens, statements, roles } = text;
    let mut extractor = Extractor { source, tokens, edits, extracted: Extracted::default() };
    for (statement, role) in statements.iter().zip(roles) {
        let range = || statement.span().byte_range();
        match (role, statement) {
            (Role::AsWritten, Stmt::Item(item)) => extractor.item(item),
            (Role::ThreadLocals(locals), _) => {
                locals.iter().for_each(|local| extractor.thread_local(local));
                extractor.remove(range());
            }
            (Role::Expands(expansion), _) => {
                let mut edits = expansion.edits(is_hopeful);
                let inner = extract(expansion.text(), is_hopeful, &mut edits)?;
                extractor.extracted.items.extend(inner.items);
                extractor.extracted.hiding_statics.extend(inner.hiding_statics);
                extractor.remove(range());
            }
            (Role::Declares { names, to_publish }, _) => {
                macro_call(statement).inspect(|(_, call)| extractor.call(call, names, to_publish));
                extractor.remove(range());
            }
            _ => {}
        }
    }
    // A later import or macro simply hides an earlier one.
    let named = extractor.extracted.items.iter().filter(|item| !is_scoped_by_text(item));
    let mut seen = BTreeSet::new();
    let twice = named.flat_map(Item::names).find(|name| !seen.insert(*name)).cloned();
    twice.map_or(Ok(extractor.extracted), Err)
}

pub fn is_scoped_by_text(item: &Item) -> bool {
    matches!(item.kind, Kind::Import | Kind::Glob | Kind::Macro)
}

struct Extractor<'a> {
    source: &'a str,
    tokens: &'a [Placed],
    edits: &'a mut Edits,
    extracted: Extracted,
}

impl Extractor<'_> {
    fn item(&mut self, item: &syn::Item) {
        use syn::Item::*;
        let range = item.span().byte_range();
        let (kind, word, name, visibility) = match item {
            Struct(it) => (Kind::Type, "struct", &it.ident, &it.vis),
            Enum(it) => (Kind::Type, "enum", &it.ident, &it.vis),
            Union(it) => (Kind::Type, "union", &it.ident, &it.vis),
            Type(it) => (Kind::Type, "type", &it.ident, &it.vis),
            Trait(it) => (Kind::Type, "trait", &it.ident, &it.vis),
            Mod(it) => (Kind::Type, "mod", &it.ident, &it.vis),
            Const(it) if it.ident == "_" => return self.unnamed_constant(item, range),
            Const(it) => (Kind::Value, "const", &it.ident, &it.vis),
            Static(it) => (Kind::Value, "static", &it.ident, &it.vis),
            Fn(it) => (Kind::Value, "fn", &it.sig.ident, &it.vis),
            Impl(it) => return self.implementation(item, it, range),
            ForeignMod(it) => return self.foreign_block(item, it, range),
            ExternCrate(it) => return self.extern_crate(it),
            Use(it) => {
                return self.import(&it.tree, if it.leading_colon.is_some() { "::" } else { "" });
            }
            Macro(syn::ItemMacro { ident: Some(name), mac, .. }) => {
                // The attributes are left out, because a copy of the macro must not be exported
                // again.
                let range = mac.path.span().byte_range().start..range.end;
                let edits = self.edits.clone().split_off(&range);
                let (key, title) = (format!("{}!", name.unraw()), format!("macro_rules! {name}"));
                let made = self.make(None, range, edits);
                return self.keep_in_place(Item { kind: Kind::Macro, key, title, ..made });
            }
            _ => return,
        };
        self.publish(hoist::attributes_of(item), visibility, range.start);
        let fields: Vec<&syn::Field> = match item {
            Struct(it) => it.fields.iter().collect(),
            Union(it) => it.fields.named.iter().collect(),
            _ => Vec::new(),
        };
        fields.iter().for_each(|field| {
            self.publish(&field.attrs, &field.vis, field.span().byte_range().start)
        });
        let mut made = self.hoist(item, format!("{word} {name}"), range);
        (made.kind, made.key) = (kind, name.unraw().to_string());
        made.is_indirect = matches!(item, Type(_) | Mod(_));
        if made.is_shaping {
            made.subjects = made.outline.mentions.names.clone();
        }
        if let Trait(declaration) = item {
            let names = declaration.items.iter().filter_map(|member| match member {
                TraitItem::Fn(function) => Some(&function.sig.ident),
                TraitItem::Const(constant) => Some(&constant.ident),
                _ => None,
            });
            made.members = names.map(|name| (name.unraw().to_string(), 0..0)).collect();
        }
        self.extracted.items.push(made);
    }

    fn implementation(&mut self, item: &syn::Item, block: &syn::ItemImpl, range: Range<usize>) {
        let header = block.impl_token.span.byte_range().start
            ..block.brace_token.span.open().byte_range().start;
        let owner = self.words(block.self_ty.span().byte_range());
        let last = block.trait_.as_ref().and_then(|(path, _)| path.segments.last());
        let of_trait =
            last.map(|last| format!("impl {} for {owner}", self.words(last.span().byte_range())));
        let mut members: Vec<(&Ident, Range<usize>)> = Vec::new();
        for member in block.items.iter().filter(|_| block.trait_.is_none()) {
            let (name, attributes, visibility) = match member {
                ImplItem::Fn(it) => (&it.sig.ident, &it.attrs, &it.vis),
                ImplItem::Const(it) => (&it.ident, &it.attrs, &it.vis),
                _ => continue,
            };
            members.push((name, member.span().byte_range()));
            self.publish(attributes, visibility, member.span().byte_range().start);
        }
        let names: Vec<String> = members.iter().map(|(name, _)| name.unraw().to_string()).collect();
        let key = of_trait.unwrap_or_else(|| format!("impl {owner} {{ {} }}", names.join(", ")));
        let mut made = self.hoist(item, key.clone(), range);
        (made.kind, made.key) = (Kind::Impl, key);
        made.subjects.extend(
            within(self.tokens, &header).iter().filter_map(Placed::word).map(str::to_owned),
        );
        made.members = names
            .into_iter()
            .zip(members)
            .map(|(name, (_, range))| (name, made.source.map.generated(range)))
            .collect();
        made.owner = block.trait_.is_none().then_some(owner);
        self.extracted.items.push(made);
    }

    /// Keeps a `const _` only if it contains an impl, since nothing else in it can affect later
    /// lines.
    fn unnamed_constant(&mut self, item: &syn::Item, range: Range<usize>) {
        if within(self.tokens, &range).iter().any(|token| token.word() == Some("impl")) {
            let (key, made) =
                (self.words(range.clone()), self.hoist(item, "const _".into(), range));
            let subjects = made.mentions.names.clone();
            self.extracted.items.push(Item { kind: Kind::Impl, key, subjects, ..made });
        }
    }

    fn foreign_block(
        &mut self,
        item: &syn::Item,
        block: &syn::ItemForeignMod,
        range: Range<usize>,
    ) {
        let mut names = Vec::new();
        for member in &block.items {
            let (name, attributes, visibility) = match member {
                ForeignItem::Fn(it) => (&it.sig.ident, &it.attrs, &it.vis),
                ForeignItem::Static(it) => (&it.ident, &it.attrs, &it.vis),
                _ => continue,
            };
            self.publish(attributes, visibility, member.span().byte_range().start);
            names.push(name.unraw().to_string());
        }
        if !names.is_empty() {
            let made = self.hoist(item, format!("extern {{ {} }}", names.join(", ")), range);
            self.extracted.items.push(Item { key: names.remove(0), other_names: names, ..made });
        }
    }

    fn thread_local(&mut self, local: &ThreadLocal) {
        self.publish(&local.attributes, &local.visibility, local.range.start);
        let mut hoister = Hoister::new(self.source, self.tokens, self.edits);
        hoister.thread_local(local, "");
        let (statics, edits) = (hoister.statics, self.edits.split_off(&local.range));
        let (key, title) = (local.name.unraw().to_string(), format!("static {}", local.name));
        let made = self.make(None, local.range.clone(), edits);
        self.extracted.items.push(Item { key, title, statics, ..made });
    }

    /// Extracts a call of another crate's macro, which declares `names`, or impls if there are
    /// none.
    fn call(&mut self, call: &syn::Macro, names: &[String], to_publish: &[usize]) {
        let (range, brackets) = (call.span().byte_range(), call.delimiter.span());
        let inside = brackets.open().byte_range().end..brackets.close().byte_range().start;
        let mut edits = self.edits.split_off(&inside);
        to_publish.iter().for_each(|&at| edits.wrap(at..at, Layer::Statement, "pub ", ""));
        let is_braced = matches!(call.delimiter, syn::MacroDelimiter::Brace(_));
        edits.wrap(range.clone(), Layer::Body, "", if is_braced { "" } else { ";" });
        let (text, path) = (self.words(range.clone()), self.words(call.path.span().byte_range()));
        let made = self.make(None, range, edits);
        let subjects = &made.mentions.names | &made.mentions.labels;
        self.extracted.items.push(match names {
            [] => Item {
                kind: Kind::Impl,
                key: text.clone(),
                title: text,
                subjects,
                is_shaping: true,
                ..made
            },
            [key, others @ ..] => Item {
                kind: Kind::Type,
                key: key.clone(),
                other_names: others.to_vec(),
                title: format!("{path}! {{ {} }}", names.join(", ")),
                subjects,
                is_shaping: true,
                ..made
            },
        });
    }

    fn extern_crate(&mut self, declaration: &syn::ItemExternCrate) {
        let name = declaration.rename.as_ref().map_or(&declaration.ident, |(_, alias)| alias);
        let alias = declaration.rename.as_ref().map(|(_, alias)| format!(" as {alias}"));
        let title = format!("extern crate {}{}", declaration.ident, alias.unwrap_or_default());
        if name != "_" {
            let (key, text) = (name.unraw().to_string(), format!("{title};"));
            let made = self.make(None, 0..0, Edits::default());
            self.keep_in_place(Item { kind: Kind::Import, key, title, text, ..made });
        }
    }

    /// Makes a separate item of each name in a `use`.
    fn import(&mut self, tree: &UseTree, before: &str) {
        let path = |name: &Ident| match name == "self" {
            true => before.trim_end_matches("::").to_owned(),
            false => format!("{before}{name}"),
        };
        let (name, path) = match tree {
            UseTree::Path(step) => {
                return self.import(&step.tree, &format!("{before}{}::", step.ident));
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|item| self.import(item, before));
            }
            UseTree::Name(leaf) => (
                path(&leaf.ident).rsplit("::").next().map(|name| name.replace("r#", "")),
                path(&leaf.ident),
            ),
            UseTree::Rename(alias) => {
                let name = Some(alias.rename.unraw().to_string()).filter(|name| name != "_");
                (name, format!("{} as {}", path(&alias.ident), alias.rename))
            }
            UseTree::Glob(_) => (None, format!("{before}*")),
        };
        let mut made = self.make(None, 0..0, Edits::default());
        made.kind = if name.is_some() { Kind::Import } else { Kind::Glob };
        (made.title, made.text) = (format!("use {path}"), format!("use {path};"));
        made.mentions
            .names
            .extend(path.split([':', ' ']).next().map(|root| root.replace("r#", "")));
        made.outline.mentions = made.mentions.clone();
        self.keep_in_place(Item { key: name.unwrap_or(path), ..made });
    }

    fn keep_in_place(&mut self, item: Item) {
        self.extracted.in_place.push(item.key.clone());
        self.extracted.items.push(item);
    }

    /// Makes a private item or member public. It moves to a module of its own, and the line must
    /// still see it.
    fn publish(&mut self, attributes: &[Attribute], visibility: &Visibility, start: usize) {
        if matches!(visibility, Visibility::Inherited) {
            let outer = attributes
                .iter()
                .rfind(|attribute| matches!(attribute.style, syn::AttrStyle::Outer));
            let after = outer.map_or(start, |last| last.span().byte_range().end);
            let at = within(self.tokens, &(after..usize::MAX))
                .first()
                .map_or(after, |next| next.range.start);
            self.edits.wrap(at..at, Layer::Statement, "pub ", "");
        }
    }

    fn hoist(&mut self, item: &syn::Item, title: String, range: Range<usize>) -> Item {
        let mut hoister = Hoister::new(self.source, self.tokens, self.edits);
        hoister.visit_item(item);
        let Hoister { statics, layouts, hides_a_static, .. } = hoister;
        self.extracted.hiding_statics.extend(hides_a_static.then(|| title.clone()));
        let edits = self.remove(range.clone());
        Item { title, statics, layouts, ..self.make(Some(item), range, edits) }
    }

    /// Marks that part of the line as removed, and returns the edits within it.
    fn remove(&mut self, range: Range<usize>) -> Edits {
        let edits = self.edits.split_off(&range);
        self.extracted.removed.push(range);
        edits
    }

    fn make(&self, item: Option<&syn::Item>, range: Range<usize>, edits: Edits) -> Item {
        let tokens = within(self.tokens, &range);
        let (outline, outlined) = outline::outline(self.source, tokens, item);
        // A macro can write impls wherever it can write items.
        let can_have_items = match item {
            Some(syn::Item::Impl(block)) => block.trait_.is_some(),
            Some(syn::Item::Const(constant)) => constant.ident == "_",
            item => matches!(item, Some(syn::Item::Mod(_))),
        };
        let is_shaping = has_associated_types(outlined.iter().copied())
            || can_have_items && outline::is_opaque(outlined);
        let source = Generated::of_part(self.source, range.clone(), edits);
        Item {
            text: source.file.clone(),
            source: Arc::new(source),
            range,
            mentions: outline::mentions(tokens),
            outline,
            is_shaping,
            is_opaque: outline::is_opaque(tokens),
            ..Item::default()
        }
    }

    fn words(&self, range: Range<usize>) -> String {
        self.source[range].split_whitespace().collect::<Vec<_>>().join(" ")
    }
}
