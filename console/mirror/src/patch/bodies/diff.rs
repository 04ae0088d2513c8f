//! Finds the functions of a file whose bodies are all that differs between two texts.

use std::ops::Range;

use syn::{Block, ImplItem, Item, ItemImpl, Signature};

use crate::source::tree::without_preamble;
use crate::source::{end, start};

/// A file, taken apart at the bodies of its functions and methods.
pub struct Split<'a> {
    text: &'a str,
    parsed: syn::File,
}

#[derive(Clone, Copy)]
pub struct Changed<'a> {
    pub owner: Option<&'a ItemImpl>,
    pub signature: &'a Signature,
    pub body: &'a Block,
}

impl Changed<'_> {
    pub fn range(&self) -> Range<usize> {
        let braces = self.body.brace_token.span;
        start(braces.open())..end(braces.close())
    }
}

impl<'a> Split<'a> {
    pub fn of(text: &'a str) -> Option<Self> {
        Some(Self { text, parsed: syn::parse_str(&without_preamble(text)).ok()? })
    }

    /// Returns the offset of the body at this position.
    pub fn start_of(&self, position: usize) -> Option<usize> {
        Some(self.functions().get(position)?.range().start)
    }

    /// Returns the functions that differ, each with its position, or `None` if anything else does.
    pub fn changes_from(&self, old: &Split<'_>) -> Option<Vec<(usize, Changed<'_>)>> {
        let (functions, earlier) = (self.functions(), old.functions());
        let (mut changes, mut ends) = (Vec::new(), (0, 0));
        for (position, (function, earlier)) in functions.iter().zip(&earlier).enumerate() {
            let (body, old_body) = (function.range(), earlier.range());
            (self.text[ends.0..body.start] == old.text[ends.1..old_body.start]).then_some(())?;
            ends = (body.end, old_body.end);
            if self.text[body] != old.text[old_body] {
                changes.push((position, *function));
            }
        }
        (self.text[ends.0..] == old.text[ends.1..]).then_some(changes)
    }

    fn functions(&self) -> Vec<Changed<'_>> {
        let (mut found, mut open) = (Vec::new(), Vec::from_iter(self.parsed.items.iter().rev()));
        while let Some(item) = open.pop() {
            match item {
                Item::Fn(it) => {
                    found.push(Changed { owner: None, signature: &it.sig, body: &it.block })
                }
                Item::Impl(block) => {
                    found.extend(block.items.iter().filter_map(|member| match member {
                        ImplItem::Fn(it) => Some(Changed {
                            owner: Some(block),
                            signature: &it.sig,
                            body: &it.block,
                        }),
                        _ => None,
                    }))
                }
                Item::Mod(it) => {
                    open.extend(it.content.iter().flat_map(|(_, items)| items.iter().rev()))
                }
                _ => {}
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_change_inside_bodies_counts() {
        let old = "const A: u8 = 1; fn a() { 1 } mod m { impl B { fn b() { 2 } } }";
        for (from, to, changed) in [
            ("{ 2 }", "{\n 20 }", Some(vec![1])),
            ("{ 1 }", "{ 1 } fn c() {}", None),
            ("u8 = 1", "u8 = 2", None),
            ("} } }", "} } } struct C;", None),
        ] {
            let new = old.replace(from, to);
            let (new, old) = (Split::of(&new).unwrap(), Split::of(old).unwrap());
            let positions = new.changes_from(&old).map(|all| all.iter().map(|it| it.0).collect());
            assert_eq!(positions, changed, "{to}");
        }
    }
}
