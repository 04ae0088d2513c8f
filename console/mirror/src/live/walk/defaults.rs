//! Holds back new default values in the call of a macro that may declare types.
//!
//! `:keep` writes such values. The macro could make a layout from them, so the edit would be refused,
//! and so would every later one. The running game is built with the values that it started with instead.

use std::collections::BTreeMap;
use std::ops::Range;

use proc_macro2::{TokenStream, TokenTree};
use syn::Macro;
use syn::spanned::Spanned;

use super::Walk;
use super::macros::is_upper_case;
use crate::live::digest::hash_of;
use crate::live::numbers::is_mark;
use crate::source::edits::{Cause, Edit};

/// In a call with one of these, a value is more than the start of a field.
const OTHER_WORDS: [&str; 5] = ["const", "enum", "fn", "static", "type"];

/// The values in each call, by a key that does not depend on them.
pub type Defaults = BTreeMap<String, Vec<String>>;

impl Walk<'_> {
    /// Returns the call as it is compiled.
    pub(super) fn with_first_defaults(&mut self, call: &Macro, name: &str) -> Option<Macro> {
        let (mut rest, mut places) = (Vec::new(), Vec::new());
        split(call.tokens.clone(), &mut rest, &mut places);
        (!rest.iter().any(|word| OTHER_WORDS.contains(&&**word))).then_some(())?;
        let source = &self.context.tree.files[self.file].text;
        let values = Vec::from_iter(places.iter().map(|it| source[it.clone()].to_owned()));
        let key = self.path_of(&format!("{name}! {:x}", hash_of(rest)));
        self.inventory.defaults.insert(key.clone(), values.clone());
        let first = self.context.first_defaults.get(&key).filter(|first| **first != values)?;
        // No row may move.
        (!first.iter().chain(&values).any(|it| it.contains('\n'))).then_some(())?;

        let whole = call.span().byte_range();
        let mut text = source[whole.clone()].to_owned();
        for (place, value) in places.iter().zip(first).rev() {
            text.replace_range(place.start - whole.start..place.end - whole.start, value);
        }
        let restored = syn::parse_str(&text).ok()?;
        let edit = |(place, value)| Edit::replace(self.file, place, value, &Cause::Required);
        self.inventory.edits[0].extend(places.into_iter().zip(first).map(edit));
        self.inventory.digest.held_back.insert(hash_of((key, values)), format!("{name}!"));
        Some(restored)
    }
}

/// Finds the place of each literal or variant that follows a `=` or a `:`, and lists the other tokens.
fn split(tokens: TokenStream, rest: &mut Vec<String>, places: &mut Vec<Range<usize>>) {
    let tokens = Vec::from_iter(tokens);
    for entry in tokens.split_inclusive(|it| is_mark(it, ",;")) {
        let (entry, ending) = entry
            .split_at(entry.len() - usize::from(entry.last().is_some_and(|it| is_mark(it, ",;"))));
        let length = match entry {
            [.., before, minus, TokenTree::Literal(_)]
                if is_mark(before, "=:") && is_mark(minus, "-") =>
            {
                2
            }
            [.., before, TokenTree::Literal(_)] if is_mark(before, "=:") => 1,
            [.., before, TokenTree::Ident(word)]
                if is_mark(before, "=:") && (word == "true" || word == "false") =>
            {
                1
            }
            // A variant, or a constant such as `f64::INFINITY`.
            [.., before, TokenTree::Ident(_), one, two, TokenTree::Ident(_)]
                if is_mark(before, "=") && is_mark(one, ":") && is_mark(two, ":") =>
            {
                4
            }
            _ => 0,
        };
        let names_constant = entry[..entry.len() - length]
            .iter()
            .any(|it| matches!(it, TokenTree::Ident(word) if is_upper_case(&word.to_string())));
        let (others, value) = entry.split_at(entry.len() - if names_constant { 0 } else { length });
        for token in others.iter().chain(ending) {
            match token {
                // An attribute, which may be a doc comment, has no default in it.
                TokenTree::Group(group) if group.delimiter() != proc_macro2::Delimiter::Bracket => {
                    rest.push(format!("{:?}", group.delimiter()));
                    split(group.stream(), rest, places);
                    rest.push(String::new());
                }
                _ => rest.push(token.to_string()),
            }
        }
        if let Some((first, last)) = value.first().zip(value.last()) {
            rest.push("=value".into());
            places.push(first.span().byte_range().start..last.span().byte_range().end);
        }
    }
}
