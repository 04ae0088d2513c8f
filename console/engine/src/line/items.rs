//! Takes the items that are to last out of a line.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Attribute, Ident, ImplItem, Lit, Stmt, TraitItem, UseTree, Visibility};

use super::edits::{Edits, Layer};
use super::generate::Generated;
use super::macros::captured_names;
use super::tokens::{Placed, Token};
use crate::memory::{Item, Kind, Mentions};

pub fn mentions(tokens: &[Placed]) -> Mentions {
    let mut all = Mentions::default();
    for (at, placed) in tokens.iter().enumerate() {
        let before = |back: usize, wanted: fn(&Placed) -> bool| {
            at.checked_sub(back).is_some_and(|at| wanted(&tokens[at]))
        };
        match &placed.token {
            Token::Word(word)
                if before(1, |dot| dot.is_punct('.')) && !before(2, |dot| dot.is_joined('.')) =>
            {
                all.methods.insert(word.clone());
            }
            Token::Word(word) => {
                if before(1, |colon| colon.is_punct(':')) && before(2, |colon| colon.is_joined(':'))
                {
                    all.members.insert(word.clone());
                }
                let is_label = tokens.get(at + 1).is_some_and(|next| next.is_punct(':'))
                    && !tokens.get(at + 2).is_some_and(|next| next.is_punct(':'));
                if is_label { &mut all.labels } else { &mut all.names }.insert(word.clone());
            }
            Token::Literal(literal) => {
                if let Lit::Str(text) = Lit::new(literal.clone()) {
                    all.labels.extend(
                        captured_names(&text.value())
                            .filter(|name| !name.is_empty())
                            .map(str::to_owned),
                    );
                }
            }
            _ => {}
        }
    }
    all
}

/// Whether there may be an impl with an associated type or constant in it.
fn is_shaping(tokens: &[Placed]) -> bool {
    let mut after_impl = tokens.iter().filter_map(Placed::word).skip_while(|&word| word != "impl");
    after_impl.any(|word| word == "type" || word == "const")
}

fn within<'a>(tokens: &'a [Placed], range: &Range<usize>) -> &'a [Placed] {
    let from = |offset: usize| tokens.partition_point(|token| token.range.start < offset);
    &tokens[from(range.start)..from(range.end)]
}

/// A line's items, and the parts of it that they have left. Imports and macros stay in it as well.
#[derive(Default)]
pub struct Extracted {
    pub items: Vec<Item>,
    pub removed: Vec<Range<usize>>,
}

/// `None` if two have one name, which is for rustc to judge.
pub fn extract(
    source: &str,
    tokens: &[Placed],
    statements: &[Stmt],
    edits: &mut Edits,
) -> Option<Extracted> {
    let mut extractor = Extractor { source, tokens, edits, extracted: Extracted::default() };
    for statement in statements {
        if let Stmt::Item(item) = statement {
            extractor.item(item);
        }
    }
    let keys: BTreeSet<&String> = extractor.extracted.items.iter().map(|item| &item.key).collect();
    (keys.len() == extractor.extracted.items.len()).then_some(extractor.extracted)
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
        if within(self.tokens, &range).get(2).is_some_and(|word| word.word() == Some("cfg")) {
            return;
        }
        let (kind, word, name, attributes, visibility) = match item {
            Struct(it) => (Kind::Type, "struct", &it.ident, &it.attrs, &it.vis),
            Enum(it) => (Kind::Type, "enum", &it.ident, &it.attrs, &it.vis),
            Union(it) => (Kind::Type, "union", &it.ident, &it.attrs, &it.vis),
            Type(it) => (Kind::Type, "type", &it.ident, &it.attrs, &it.vis),
            Trait(it) => (Kind::Type, "trait", &it.ident, &it.attrs, &it.vis),
            Mod(it) if it.content.is_some() => (Kind::Type, "mod", &it.ident, &it.attrs, &it.vis),
            Const(it) if it.ident != "_" => {
                (Kind::Constant, "const", &it.ident, &it.attrs, &it.vis)
            }
            Static(it) => (Kind::Code, "static", &it.ident, &it.attrs, &it.vis),
            Fn(it) if it.sig.constness.is_some() => {
                (Kind::Constant, "fn", &it.sig.ident, &it.attrs, &it.vis)
            }
            Fn(it) => (Kind::Code, "fn", &it.sig.ident, &it.attrs, &it.vis),
            Impl(it) => return self.implementation(item, it, range),
            Use(it) => {
                return self.import(&it.tree, if it.leading_colon.is_some() { "::" } else { "" });
            }
            Macro(syn::ItemMacro { ident: Some(name), mac, .. }) => {
                // Without its attributes: a copy must not be exported again.
                let range = mac.path.span().byte_range().start..range.end;
                let edits = self.edits.clone().split_off(&range);
                let key = format!("{}!", name.unraw());
                let item =
                    self.make(Kind::Macro, &key, format!("macro_rules! {name}"), range, edits);
                return self.extracted.items.push(item);
            }
            _ => return,
        };
        self.publish(attributes, visibility, range.start);
        let fields: Vec<&syn::Field> = match item {
            Struct(it) => it.fields.iter().collect(),
            Union(it) => it.fields.named.iter().collect(),
            _ => Vec::new(),
        };
        fields.iter().for_each(|field| {
            self.publish(&field.attrs, &field.vis, field.span().byte_range().start)
        });
        let mut made =
            self.hoist(item, kind, &name.unraw().to_string(), format!("{word} {name}"), range);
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
        let words = |range: Range<usize>| {
            self.source[range].split_whitespace().collect::<Vec<_>>().join(" ")
        };
        let owner = words(block.self_ty.span().byte_range());
        let last = block.trait_.as_ref().and_then(|(path, _)| path.segments.last());
        let of_trait =
            last.map(|last| format!("impl {} for {owner}", words(last.span().byte_range())));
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
        let mut made = self.hoist(item, Kind::Impl, &key, key.clone(), range);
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

    /// Each name of a `use` is an item of its own.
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
        let kind = if name.is_some() { Kind::Import } else { Kind::Glob };
        let mut made = self.make(
            kind,
            name.as_ref().unwrap_or(&path),
            format!("use {path}"),
            0..0,
            Edits::default(),
        );
        made.text = format!("use {path};");
        made.mentions
            .names
            .extend(path.split([':', ' ']).next().map(|root| root.replace("r#", "")));
        self.extracted.items.push(made);
    }

    /// It will be in a module of its own, so what the line could see must be public.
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

    fn hoist(
        &mut self,
        item: &syn::Item,
        kind: Kind,
        key: &str,
        title: String,
        range: Range<usize>,
    ) -> Item {
        let mut statics = Statics(Vec::new());
        statics.visit_item(item);
        for (number, &at) in statics.0.iter().enumerate() {
            let export =
                format!("#[unsafe(export_name = ::core::concat!(__sideline_home!(), {number}))] ");
            self.edits.wrap(at..at, Layer::Body, &export, "");
        }
        let edits = self.edits.split_off(&range);
        self.extracted.removed.push(range.clone());
        Item { has_statics: !statics.0.is_empty(), ..self.make(kind, key, title, range, edits) }
    }

    fn make(
        &self,
        kind: Kind,
        key: &str,
        title: String,
        range: Range<usize>,
        edits: Edits,
    ) -> Item {
        let tokens = within(self.tokens, &range);
        let (mentions, is_shaping) = (mentions(tokens), is_shaping(tokens));
        let source = Generated::of_part(self.source, range, edits);
        Item {
            kind,
            key: key.to_owned(),
            title,
            text: source.file.clone(),
            source: Arc::new(source),
            subjects: if is_shaping && !matches!(kind, Kind::Macro | Kind::Impl) {
                mentions.names.clone()
            } else {
                BTreeSet::new()
            },
            mentions,
            members: Vec::new(),
            owner: None,
            is_shaping,
            has_statics: false,
            globs: Vec::new(),
        }
    }
}

/// Where each starts.
struct Statics(Vec<usize>);

impl Visit<'_> for Statics {
    fn visit_item_static(&mut self, item: &syn::ItemStatic) {
        self.0.push(item.span().byte_range().start);
        visit::visit_item_static(self, item);
    }
}
