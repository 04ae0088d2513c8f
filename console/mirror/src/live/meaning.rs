//! Hashes code by its tokens, so that spacing, comments, visibility, lints and the `mut` of a `let`
//! make no difference.

use std::cell::RefCell;
use std::collections::BTreeMap;

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use xxhash_rust::xxh3::Xxh3;

use super::digest::{ANY_TRAIT, Fact, Words, hash_of};
use super::numbers::is_mark;
use crate::outline::resolve::{Outlines, Resolver, Target};
use crate::scope::Names;
use crate::source::{end, words};

/// The attributes that change neither a layout nor what a function does.
pub const INERT_ATTRIBUTES: [&str; 14] = [
    "allow",
    "clippy",
    "cold",
    "default",
    "deny",
    "deprecated",
    "derive",
    "doc",
    "expect",
    "forbid",
    "inline",
    "must_use",
    "rustfmt",
    "warn",
];

/// The words whose meaning no import is taken to change.
const FIXED_WORDS: &str = "Self _ as async bool char const crate dyn enum extern f32 f64 fn for i128 \
    i16 i32 i64 i8 impl isize mut ref self static str struct trait type u128 u16 u32 u64 u8 union \
    unsafe usize where";

pub struct Reader<'a> {
    outlines: &'a Outlines,
    resolver: Resolver<'a>,
    /// For each module, a hash of the imports that may bring in names from outside the workspace.
    foreign_imports: RefCell<BTreeMap<Target, u64>>,
    pub trait_objects: RefCell<Words>,
}

struct Pass<'a> {
    reader: &'a Reader<'a>,
    /// The module in which names are resolved. Without one, they are only text.
    module: Option<&'a Target>,
    /// The offsets just inside the blocks that are skipped.
    skipped: &'a [usize],
    hash: Xxh3,
    words: Words,
}

impl<'a> Reader<'a> {
    pub fn new(outlines: &'a Outlines) -> Self {
        let (foreign_imports, trait_objects) = Default::default();
        Self { outlines, resolver: Resolver::new(outlines), foreign_imports, trait_objects }
    }

    /// The hash changes if the code does, or if one of its names comes to mean another item.
    pub fn meaning(&self, module: &Target, code: &dyn ToTokens) -> Fact {
        self.read(Some(module), &[], code)
    }

    /// Leaves out the blocks that start at the `skipped` offsets.
    pub fn text(&self, code: &dyn ToTokens, skipped: &[usize]) -> Fact {
        self.read(None, skipped, code)
    }

    pub fn is_in_workspace(&self, module: &Target, path: &syn::Path) -> bool {
        let path = Vec::from_iter(path.segments.iter().map(|it| it.ident.to_string()));
        self.resolve(module, &path).iter().any(|it| self.outlines.contains_key(&it.crate_id))
    }

    fn read(&self, module: Option<&Target>, skipped: &[usize], code: &dyn ToTokens) -> Fact {
        let mut pass =
            Pass { reader: self, module, skipped, hash: Xxh3::new(), words: Words::new() };
        pass.add(code.to_token_stream(), false);
        Fact { hash: pass.hash.digest(), words: pass.words }
    }

    fn resolve(&self, module: &Target, path: &[String]) -> Vec<Target> {
        let mut found = self.resolver.resolve(module, path);
        // In the 2015 edition, only the path of a `use` starts at the root.
        if self.outlines[&module.crate_id].imports_from_root {
            found.extend(self.resolver.resolve(module, &[&["self".into()], path].concat()));
        }
        found
    }

    /// Hashes what a path has been resolved to. If that is nothing, any foreign import may have it.
    fn hash_of_targets(&self, module: &Target, found: &[Target]) -> u64 {
        if !found.is_empty() {
            return hash_of(found);
        }
        *self.foreign_imports.borrow_mut().entry(module.clone()).or_insert_with(|| {
            let Names { mut globs, unresolved, .. } = Names::of(&self.resolver, module, &[]);
            globs.retain(|source| !self.outlines.contains_key(&source.crate_id));
            hash_of((globs, unresolved))
        })
    }
}

impl Pass<'_> {
    fn add(&mut self, tokens: TokenStream, is_in_braces: bool) {
        let tokens = Vec::from_iter(tokens);
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            let (before, after) = (&tokens[..at], &tokens[at + 1..]);
            at += 1;
            match (token, after) {
                (TokenTree::Punct(mark), [TokenTree::Group(attribute), ..])
                    if mark.as_char() == '#' && is_inert(attribute.stream()) =>
                {
                    at += 1
                }
                (TokenTree::Punct(mark), []) if mark.as_char() == ',' && is_in_braces => {}
                (TokenTree::Punct(mark), _) => self.hash.update(&[mark.as_char() as u8]),
                (TokenTree::Literal(it), _) => self.hash.update(format!("{it} ").as_bytes()),
                (TokenTree::Group(group), _) => {
                    let is_block = group.delimiter() == Delimiter::Brace;
                    self.hash.update(&[1, group.delimiter() as u8]);
                    if !is_block
                        || self.skipped.is_empty()
                        || !self.skipped.contains(&end(group.span_open()))
                    {
                        self.add(group.stream(), is_block);
                    }
                    self.hash.update(&[2]);
                }
                (TokenTree::Ident(word), _)
                    if word == "mut"
                        && matches!(before.last(), Some(TokenTree::Ident(it)) if it == "let") => {}
                (TokenTree::Ident(word), _) if word == "pub" => {
                    at += usize::from(after.first().is_some_and(is_restriction));
                }
                (TokenTree::Ident(word), _) => self.add_word(word.to_string(), before, after),
            }
        }
    }

    fn add_word(&mut self, word: String, before: &[TokenTree], after: &[TokenTree]) {
        self.hash.update(word.as_bytes());
        self.hash.update(b" ");
        if word == "dyn" {
            let tokens = after.iter().take_while(|token| !is_mark(token, ";")).take(32);
            let tokens = tokens
                .enumerate()
                .take_while(|(at, it)| *at == 0 || !matches!(it, TokenTree::Group(_)));
            let text = TokenStream::from_iter(tokens.map(|(_, token)| token.clone()));
            let unknown = text.to_string().contains('$').then(|| ANY_TRAIT.into());
            let names = words(text).into_iter().chain(unknown);
            self.reader.trait_objects.borrow_mut().extend(names);
        }
        let is_lifetime = before.last().is_some_and(|it| is_mark(it, "'"));
        let is_label =
            after.first().is_some_and(|it| is_mark(it, ":")) && !starts_with_colons(after);
        // As a word, `const` stands for the declaration of a constant.
        let is_other_const = word == "const"
            && (before.last().is_some_and(|it| is_mark(it, "*"))
                || after
                    .first()
                    .is_none_or(|it| matches!(it, TokenTree::Group(_)) || it.to_string() == "fn"));
        if is_lifetime || is_other_const || is_label && self.module.is_some() {
            return;
        }
        let continues_path = matches!(before, [.., TokenTree::Ident(_), _, _] if starts_with_colons(&before[before.len() - 2..]));
        if let Some(module) = self.module.filter(|_| !continues_path) {
            let steps = after.chunks(3).map_while(|step| match step {
                [_, _, TokenTree::Ident(name)] if starts_with_colons(step) => {
                    Some(name.to_string())
                }
                _ => None,
            });
            let path = Vec::from_iter([word.clone()].into_iter().chain(steps));
            let is_fixed = FIXED_WORDS.split_whitespace().any(|fixed| fixed == word);
            if !is_fixed || path.len() > 1 {
                let found = self.reader.resolve(module, &path);
                self.hash.update(&self.reader.hash_of_targets(module, &found).to_le_bytes());
                // An import may have given a constant another name.
                self.words.extend(found.into_iter().filter_map(|mut target| target.path.pop()));
            }
        }
        self.words.insert(word);
    }
}

fn starts_with_colons(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [first @ TokenTree::Punct(joint), second, ..]
        if joint.spacing() == Spacing::Joint && is_mark(first, ":") && is_mark(second, ":"))
}

fn is_inert(attribute: TokenStream) -> bool {
    attribute.into_iter().next().is_some_and(|name| INERT_ATTRIBUTES.contains(&&*name.to_string()))
}

/// Returns whether the token is the `(crate)` of a visibility, and not the type of a field.
fn is_restriction(token: &TokenTree) -> bool {
    let TokenTree::Group(group) = token else { return false };
    let inside = group.stream().to_string();
    matches!(&*inside, "crate" | "self" | "super") || inside.starts_with("in ")
}
