//! Opens the items that macros declare: in the input of a call, and in the rules of the
//! workspace's own `macro_rules!`.

use std::collections::BTreeMap;

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::{Item, ItemMacro, Meta, Token, Visibility};

use super::items::{Subject, has};
use super::{Definition, Opener};
use crate::outline::{Kind, Macro};
use crate::source::tree::attributes;
use crate::source::{last_name, words};

/// The words that start an item, with the kind of what they declare.
const KEYWORDS: [(&str, Kind); 5] = [
    ("static", Kind::Value),
    ("const", Kind::Value),
    ("fn", Kind::Value),
    ("struct", Kind::Type),
    ("enum", Kind::Container),
];

/// The macros of other crates that are known to take a visibility as nothing but a visibility.
const KNOWN_MACROS: [&str; 5] =
    ["thread_local", "lazy_static", "bitflags", "new_key_type", "cfg_if"];

/// The kinds of fragment that can hold a visibility or an attribute.
const EDITED_FRAGMENTS: [&str; 5] = ["item", "meta", "stmt", "tt", "vis"];

/// The fragment specifier of each of a rule's variables.
type Fragments = BTreeMap<String, String>;

impl Opener<'_> {
    pub(super) fn open_macro(&mut self, call: &ItemMacro, attributes: &[Meta]) {
        let Some(name) = call.ident.as_ref().map(Ident::to_string) else {
            if self.passes_items_on(&last_name(&call.mac.path), &mut Vec::new()) {
                self.open_tokens(call.mac.tokens.clone());
            }
            return;
        };
        if self.within_macro.is_some() {
            return;
        }
        if !has(attributes, "macro_export") {
            let (module, rules) = (self.section.module.clone(), call.mac.tokens.to_string());
            self.outline.macros.push(Macro { name: name.clone(), module, rules });
        }
        let calls = self.tree.sections.iter().flat_map(|section| {
            section.items.iter().filter_map(|(item, _)| match item {
                Item::Macro(it) if last_name(&it.mac.path) == name => {
                    Some((&section.module, &it.mac))
                }
                _ => None,
            })
        });
        let is_given_pub =
            calls.clone().any(|(_, it)| words(it.tokens.clone()).contains(&"pub".into()));
        let callers: Vec<_> = calls.map(|(module, _)| module.clone()).collect();
        // A macro that is only called in functions or impls declares nothing that a line can name.
        if callers.is_empty() {
            return;
        }
        self.within_macro = Some(Definition { name, callers, is_given_pub });
        let groups = call.mac.tokens.clone().into_iter().filter_map(|token| match token {
            TokenTree::Group(group) => Some(group.stream()),
            _ => None,
        });
        for [pattern, body] in groups.collect::<Vec<_>>().as_chunks().0 {
            let mut fragments = Fragments::new();
            add_fragments(pattern.clone(), &mut fragments);
            self.open_tokens(with_placeholders(body.clone(), &fragments));
        }
        self.within_macro = None;
    }

    /// Returns whether the macro cannot tell that its input was edited, as it could by turning the
    /// input into text.
    fn passes_items_on(&self, name: &str, seen: &mut Vec<String>) -> bool {
        if KNOWN_MACROS.contains(&name) || seen.iter().any(|it| it == name) {
            return true;
        }
        seen.push(name.into());
        let items = self.tree.sections.iter().flat_map(|section| &section.items);
        let definitions = Vec::from_iter(items.filter_map(|(item, _)| match item {
            Item::Macro(it) if it.ident.as_ref().is_some_and(|it| it == name) => Some(&it.mac),
            _ => None,
        }));
        !definitions.is_empty()
            && definitions.iter().all(|rules| {
                let (mut fragments, mut calls) = (Fragments::new(), Vec::new());
                add_fragments(rules.tokens.clone(), &mut fragments);
                add_calls(rules.tokens.clone(), &mut calls);
                let is_edited = |word: &String| {
                    fragments.get(word).is_some_and(|it| EDITED_FRAGMENTS.contains(&&**it))
                };
                calls.iter().all(|(callee, input)| {
                    !input.iter().any(is_edited) || self.passes_items_on(callee, seen)
                })
            })
    }

    /// Opens whatever looks like an item in the tokens.
    fn open_tokens(&mut self, tokens: TokenStream) {
        let each_item = |input: ParseStream<'_>| {
            while !input.is_empty() {
                let ahead = input.fork();
                match ahead.parse::<Item>() {
                    Ok(item) if !matches!(item, Item::Verbatim(_)) => {
                        input.advance_to(&ahead);
                        if let Some(applied) = self.cfg.apply(attributes(&item)) {
                            self.open_item_in_macro(&item, &applied);
                        }
                    }
                    _ => self.open_lookalike(input)?,
                }
            }
            Ok(())
        };
        // What could not be read stays private.
        let _ = each_item.parse2(tokens);
    }

    fn open_item_in_macro(&mut self, item: &Item, applied: &[Meta]) {
        let debug_impls = self.openings.edits.len();
        self.open_item(item, applied);
        // The macro may give a type other fields than it was handed, or a `Debug` of its own.
        let added = self.openings.edits.split_off(debug_impls).into_iter();
        self.openings.edits.extend(added.filter(|edit| !edit.text.contains(super::DEBUG_MARKER)));
    }

    /// Opens something that only starts like an item, such as `static ref NAME: …;`, and skips it.
    fn open_lookalike(&mut self, input: ParseStream<'_>) -> syn::Result<()> {
        let (written, visibility) = (syn::Attribute::parse_outer(input)?, input.parse()?);
        let visibility: &Visibility = &visibility;
        let ahead = input.fork();
        if let Ok(TokenTree::Ident(keyword)) = ahead.parse()
            && let Some((_, kind)) = KEYWORDS.iter().find(|(word, _)| keyword == word)
            && ahead.parse::<Option<Token![ref]>>().is_ok()
            && let Ok(name) = ahead.parse::<Ident>()
            && let Some(attributes) = &self.cfg.apply(&written)
        {
            let (name, first) = (name.to_string(), keyword.span());
            self.declare(Subject { name, visibility, first, attributes }, *kind);
        }
        loop {
            match input.parse()? {
                TokenTree::Punct(mark) if mark.as_char() == ';' => return Ok(()),
                TokenTree::Group(body) if body.delimiter() == Delimiter::Brace => return Ok(()),
                _ => {}
            }
        }
    }
}

fn add_fragments(pattern: TokenStream, fragments: &mut Fragments) {
    let tokens = Vec::from_iter(pattern);
    for (at, token) in tokens.iter().enumerate() {
        match (token, &tokens[at + 1..]) {
            (TokenTree::Group(group), _) => add_fragments(group.stream(), fragments),
            (
                TokenTree::Punct(dollar),
                [name, TokenTree::Punct(colon), TokenTree::Ident(kind), ..],
            ) if dollar.as_char() == '$' && colon.as_char() == ':' => {
                fragments.entry(name.to_string()).or_insert(kind.to_string());
            }
            _ => {}
        }
    }
}

/// Adds the name of each macro that the tokens call, with the words of its input.
fn add_calls(tokens: TokenStream, calls: &mut Vec<(String, Vec<String>)>) {
    let tokens = Vec::from_iter(tokens);
    for (at, token) in tokens.iter().enumerate() {
        let TokenTree::Group(input) = token else { continue };
        if let [.., TokenTree::Ident(name), TokenTree::Punct(mark)] = &tokens[..at]
            && mark.as_char() == '!'
        {
            calls.push((name.to_string(), words(input.stream())));
        }
        add_calls(input.stream(), calls);
    }
}

/// Makes a rule's body parse as Rust. Each variable becomes a token of its kind that has the
/// variable's span, and each repetition is written once.
fn with_placeholders(body: TokenStream, fragments: &Fragments) -> TokenStream {
    let (mut all, mut tokens) = (TokenStream::new(), body.into_iter());
    let group = |delimiter, inside, span: Span| {
        let mut group = Group::new(delimiter, inside);
        group.set_span(span);
        TokenTree::Group(group)
    };
    while let Some(token) = tokens.next() {
        let dollar = match token {
            TokenTree::Punct(dollar) if dollar.as_char() == '$' => dollar.span(),
            TokenTree::Group(it) => {
                let inside = with_placeholders(it.stream(), fragments);
                all.extend([group(it.delimiter(), inside, it.span())]);
                continue;
            }
            other => {
                all.extend([other]);
                continue;
            }
        };
        match tokens.next() {
            Some(TokenTree::Group(repeated)) => {
                all.extend(with_placeholders(repeated.stream(), fragments));
                tokens.find(|it| matches!(&*it.to_string(), "*" | "+" | "?"));
            }
            Some(TokenTree::Ident(name)) => {
                let span = dollar.join(name.span()).unwrap_or(dollar);
                let word = |word: &str| TokenTree::Ident(Ident::new(word, span));
                all.extend(match fragments.get(&name.to_string()).map(String::as_str) {
                    Some("vis") => vec![word("pub")],
                    Some("block") => vec![group(Delimiter::Brace, TokenStream::new(), span)],
                    Some("item" | "stmt") => Vec::new(),
                    Some("lifetime") => {
                        let quote = proc_macro2::Punct::new('\'', proc_macro2::Spacing::Joint);
                        vec![quote.into(), word("a")]
                    }
                    _ => vec![word(&format!("_{}", name.to_string().replace("r#", "")))],
                });
            }
            _ => {}
        }
    }
    all
}
