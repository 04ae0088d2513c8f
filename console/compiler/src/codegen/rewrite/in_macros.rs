//! Rewrites the names in a macro's arguments and in its format string.

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use sideline_common::text::position::Position;
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{Expr, Lit};

use super::Rewriter;
use super::named_places::Form;
use crate::codegen::edits::Layer;
use crate::codegen::macros::{KnownCall, captured_names};
use crate::codegen::tokens::{Token, flatten};

impl Rewriter<'_> {
    pub(super) fn visit_macro_call(&mut self, call: &syn::Macro) {
        let mut captured = BTreeMap::new();
        let Some(known) = self.macros.parse(call) else {
            self.lend_every_mention(call.tokens.clone(), &mut captured);
            return self.bind_around(call, &captured);
        };
        self.keep_as_typed(call, &known);
        if let Some(Expr::Lit(format)) = known.format_at.and_then(|at| known.values.get(at)) {
            self.lend_captures(&format.lit, &mut captured);
            self.bind_around(call, &captured);
        }
        for (at, value) in known.values.iter().enumerate() {
            let is_formatted = known.format_at.is_some_and(|format| at > format);
            self.visit_as(value, if is_formatted { Form::Shared } else { Form::Value });
        }
        if let Some((pattern, guard)) = &known.pattern {
            self.scoped(|this| {
                this.visit_pat(pattern);
                guard.iter().for_each(|guard| this.visit_expr(guard));
            });
        }
    }

    /// Lends the names that a format string captures. A name that stands for a place is added to
    /// `captured` instead.
    fn lend_captures(&mut self, literal: &Lit, captured: &mut BTreeMap<String, String>) {
        if let Lit::Str(text) = literal {
            for word in captured_names(&text.value()) {
                match self.replacement(word, Form::Place) {
                    Some(place) => _ = captured.insert(word.into(), format!("&{place}")),
                    None => self.lend(word),
                }
            }
        }
    }

    fn lend_every_mention(&mut self, tokens: TokenStream, captured: &mut BTreeMap<String, String>) {
        let (tokens, mut dots) = (flatten(tokens), 0);
        for (at, placed) in tokens.iter().enumerate() {
            // A word after one dot is a field, and a word after two dots is the end of a range.
            if let Some(word) = placed.word().filter(|_| dots != 1) {
                let is_label = tokens.get(at + 1).is_some_and(|next| next.is_punct(':'));
                match (!is_label).then(|| self.replacement(word, Form::Value)).flatten() {
                    Some(place) => self.edits.replace(placed.range.clone(), &place),
                    None => self.lend(word),
                }
                let root =
                    self.named_place(word).filter(|it| it.is_mut).map_or(word, |it| &it.root);
                self.in_macros.extend(self.visible(root));
            }
            dots = if placed.is_punct('.') { dots + 1 } else { 0 };
            if let Token::Literal(literal) = &placed.token {
                self.lend_captures(&Lit::new(literal.clone()), captured);
            }
        }
    }

    /// Keeps the rewriting out of what a macro prints about its own call.
    fn keep_as_typed(&mut self, call: &syn::Macro, known: &KnownCall) {
        let position = || Position::of(self.source, call.path.span().byte_range().start);
        let typed = |value: &Expr| &self.source[value.span().byte_range()];
        let whole = || call.span().byte_range();
        match (&*known.name, &known.values[..]) {
            ("assert" | "debug_assert", [condition]) => {
                let message =
                    format!(", \"{{}}\", {:?}", format!("assertion failed: {}", typed(condition)));
                // This layer puts the message outside every other edit of the condition.
                self.edits.wrap(condition.span().byte_range(), Layer::Statement, "", &message);
            }
            ("dbg", [first, ..]) => {
                let position = position();
                let label = |value| format!("{:?}", format!("[line:{position}] {}", typed(value)));
                let labels: Vec<String> = known.values.iter().map(label).collect();
                let labels = format!("@[{}] ", labels.join(", "));
                self.edits.wrap(first.span().byte_range(), Layer::Statement, &labels, "");
            }
            ("line", []) => {
                return self
                    .edits
                    .replace(whole(), &format!("__sideline_same!({}u32)", position().line));
            }
            ("column", []) => {
                return self
                    .edits
                    .replace(whole(), &format!("__sideline_same!({}u32)", position().column));
            }
            ("file", []) => return self.edits.replace(whole(), "__sideline_same!(\"line\")"),
            _ => {}
        }
        // `std::println!` would bypass the template's macro of that name.
        if matches!(&*known.name, "print" | "println" | "eprint" | "eprintln" | "dbg")
            && call.path.segments.len() > 1
        {
            self.edits.replace(call.path.span().byte_range(), &known.name);
        }
    }
}
