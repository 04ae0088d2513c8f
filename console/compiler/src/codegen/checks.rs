//! Inserts a check of the time limit and the stack into each loop, closure and function, so that
//! running code can be stopped.

use proc_macro2::{Delimiter, TokenStream};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{AttrStyle, Attribute, Block, Expr, ImplItem, Signature, Stmt};

use super::edits::{Edits, Layer};
use super::extent;
use super::macros::KnownMacros;
use super::script::Thrift;
use super::tokens::{Token, flatten};

const CHECK: &str = " __sideline_check!(); ";

/// The check for a `fmt` method. Nothing can unwind while a panic's message is being formatted, but
/// `fmt` can still return an error.
const FORMATTING_CHECK: &str = " __sideline_check!(); if crate::__sideline_runtime::watch::must_give_up() { return ::core::result::Result::Err(::core::fmt::Error); } ";

/// Adds the checks to `edits`. Those inside unknown macros go to `guesses` instead, because only
/// rustc can tell whether they compile there.
pub fn insert(
    statements: &[Stmt],
    macros: &KnownMacros,
    thrift: Option<&Thrift<'_>>,
    edits: &mut Edits,
    guesses: &mut Edits,
) {
    let mut inserter = Inserter {
        macros,
        thrift,
        edits,
        guesses,
        can_unwind: true,
        is_in_condition: false,
        is_formatting: false,
    };
    statements.iter().for_each(|statement| inserter.visit_stmt(statement));
}

struct Inserter<'a> {
    macros: &'a KnownMacros,
    /// Present for a script, which runs in every frame and so omits the checks that it does not
    /// need.
    thrift: Option<&'a Thrift<'a>>,
    edits: &'a mut Edits,
    guesses: &'a mut Edits,
    /// False in a constant, which cannot call the check, and in an `extern` function, which aborts.
    can_unwind: bool,
    /// True in the condition of a `while`, where a `continue` repeats the loop without entering its
    /// body.
    is_in_condition: bool,
    /// True in the body of a `Debug` or `Display` impl, but not in a closure there.
    is_formatting: bool,
}

impl Inserter<'_> {
    fn within(&mut self, can_unwind: bool, visit: impl FnOnce(&mut Self)) {
        let outer = (self.can_unwind, self.is_formatting);
        (self.can_unwind, self.is_formatting) = (can_unwind, false);
        visit(self);
        (self.can_unwind, self.is_formatting) = outer;
    }

    /// Wraps what lies between a block's inner attributes and its closing brace.
    fn wrap_inside(&mut self, block: &Block, attributes: &[Attribute], before: &str, after: &str) {
        let inner =
            attributes.iter().rfind(|attribute| matches!(attribute.style, AttrStyle::Inner(_)));
        let opening =
            inner.map_or(block.brace_token.span.open(), |last| last.bracket_token.span.close());
        // The range includes the brace, since an edit needs some text to wrap and the block may be
        // empty.
        let range = opening.byte_range().end..block.brace_token.span.close().byte_range().end;
        self.edits.wrap(range, Layer::Body, before, after);
    }

    fn check_in(&mut self, block: &Block, attributes: &[Attribute]) {
        if self.can_unwind {
            let check = if self.is_formatting { FORMATTING_CHECK } else { CHECK };
            self.wrap_inside(block, attributes, check, "");
        }
    }

    /// Adds the check to a function. A trait's method gets it even in a script, because it can be
    /// called without being named.
    fn function(
        &mut self,
        signature: &Signature,
        attributes: &[Attribute],
        body: &Block,
        of_trait: Option<&str>,
    ) {
        self.within(signature.constness.is_none() && signature.abi.is_none(), |this| {
            this.is_formatting =
                matches!(of_trait, Some("Debug" | "Display")) && signature.ident == "fmt";
            if of_trait.is_some()
                || !this.thrift.is_some_and(|thrift| thrift.is_leaf(signature, body))
            {
                this.check_in(body, attributes);
            }
            this.visit_block(body);
        });
    }

    /// Makes a `for` loop check when it starts, and after that only as often as the template finds
    /// necessary.
    fn check_if_long(&mut self, repeat: &syn::ExprForLoop) {
        let start =
            repeat.label.as_ref().map_or(repeat.for_token.span, |label| label.name.apostrophe);
        let whole = start.byte_range().start..repeat.body.brace_token.span.close().byte_range().end;
        self.edits.wrap(
            whole,
            Layer::Operator,
            &format!("{{{CHECK}let mut __sideline_long = true; let mut __sideline_rounds = 0u64; "),
            "}",
        );
        let items = extent::start(&repeat.expr)..extent::end(&repeat.expr);
        self.edits.wrap(
            items,
            Layer::Value,
            " crate::__sideline_runtime::watch::measure(",
            ", &mut __sideline_long)",
        );
        self.wrap_inside(
            &repeat.body,
            &repeat.attrs,
            " __sideline_round!(__sideline_long, __sideline_rounds); ",
            "",
        );
    }

    /// Adds checks to tokens that cannot be parsed, by assuming that the first braces after a
    /// keyword are its body.
    fn guess(&mut self, tokens: TokenStream) {
        let mut awaits_body = vec![false];
        let tokens = flatten(tokens);
        for (at, placed) in tokens.iter().enumerate() {
            let depth = awaits_body.len() - 1;
            // A `$body` metavariable counts as the body if nothing follows it.
            let is_last = |at: usize| {
                tokens
                    .get(at)
                    .is_none_or(|next| next.is_punct(';') || matches!(next.token, Token::Close(_)))
            };
            match &placed.token {
                Token::Punct(_)
                    if placed.is_punct('$') && awaits_body[depth] && is_last(at + 2) =>
                {
                    let range = placed.range.start..tokens.get(at + 1).unwrap_or(placed).range.end;
                    if tokens.get(at + 1).is_some_and(|name| name.word().is_some()) {
                        self.guesses.wrap(range, Layer::Operator, &format!("{{{CHECK}"), " }");
                    }
                }
                Token::Word(word) if ["fn", "in", "loop", "while"].contains(&&**word) => {
                    awaits_body[depth] = true
                }
                Token::Punct(_) if placed.is_punct(';') => awaits_body[depth] = false,
                Token::Open(delimiter) => {
                    if *delimiter == Delimiter::Brace && std::mem::take(&mut awaits_body[depth]) {
                        self.guesses.wrap(placed.range.clone(), Layer::Operator, "", CHECK);
                    }
                    awaits_body.push(false);
                }
                Token::Close(_) => drop(awaits_body.pop()),
                _ => {}
            }
        }
    }
}

impl Visit<'_> for Inserter<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Loop(repeat) => self.check_in(&repeat.body, &repeat.attrs),
            Expr::ForLoop(repeat) if self.thrift.is_some() && self.can_unwind => {
                self.check_if_long(repeat)
            }
            Expr::ForLoop(repeat) => self.check_in(&repeat.body, &repeat.attrs),
            Expr::While(repeat) => {
                self.check_in(&repeat.body, &repeat.attrs);
                let outer = std::mem::replace(&mut self.is_in_condition, true);
                self.visit_expr(&repeat.cond);
                self.is_in_condition = outer;
                return self.visit_block(&repeat.body);
            }
            Expr::Continue(jump) if self.is_in_condition && self.can_unwind => {
                self.edits.wrap(
                    jump.span().byte_range(),
                    Layer::Operator,
                    &format!("({{{CHECK}"),
                    "})",
                );
            }
            // A closure's body runs later, even if the closure is written in a constant.
            Expr::Closure(closure) => {
                return self.within(true, |this| {
                    match &*closure.body {
                        Expr::Block(body) if body.label.is_none() => {
                            this.check_in(&body.block, &body.attrs)
                        }
                        body => {
                            let range = extent::start(body)..extent::end(body);
                            this.edits.wrap(range, Layer::Body, &format!(" {{{CHECK}("), ") }");
                        }
                    }
                    this.visit_expr(&closure.body);
                });
            }
            Expr::Async(later) => {
                return self.within(self.can_unwind, |this| this.visit_block(&later.block));
            }
            Expr::Const(constant) => {
                return self.within(false, |this| this.visit_block(&constant.block));
            }
            Expr::Repeat(array) => return self.visit_expr(&array.expr),
            _ => {}
        }
        visit::visit_expr(self, expr);
    }

    fn visit_item(&mut self, item: &syn::Item) {
        self.within(false, |this| visit::visit_item(this, item));
    }

    fn visit_item_fn(&mut self, function: &syn::ItemFn) {
        self.function(&function.sig, &function.attrs, &function.block, None);
    }

    fn visit_trait_item_fn(&mut self, function: &syn::TraitItemFn) {
        function
            .default
            .iter()
            .for_each(|body| self.function(&function.sig, &function.attrs, body, Some("")));
    }

    fn visit_item_impl(&mut self, block: &syn::ItemImpl) {
        let name = block
            .trait_
            .as_ref()
            .and_then(|(path, _)| Some(path.segments.last()?.ident.to_string()));
        let is_drop = name.as_deref() == Some("Drop");
        for item in &block.items {
            let ImplItem::Fn(function) = item else {
                self.visit_impl_item(item);
                continue;
            };
            if is_drop {
                self.wrap_inside(
                    &function.block,
                    &function.attrs,
                    " crate::__sideline_runtime::watch::shield(|| {",
                    ") }",
                );
            }
            self.function(&function.sig, &function.attrs, &function.block, name.as_deref());
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        match self.macros.parse(call) {
            Some(known) => known.expressions().for_each(|value| self.visit_expr(value)),
            None if !self.macros.keep_no_text() => {}
            None => {
                match call.parse_body_with(Punctuated::<Expr, syn::Token![,]>::parse_terminated) {
                    Ok(values) => {
                        let (mut sure, mut unsure) = (Edits::default(), Edits::default());
                        let mut inside =
                            Inserter { edits: &mut sure, guesses: &mut unsure, ..*self };
                        values.iter().for_each(|value| inside.visit_expr(value));
                        self.guesses.extend(&sure);
                        self.guesses.extend(&unsure);
                    }
                    Err(_) => self.guess(call.tokens.clone()),
                }
            }
        }
    }

    // An expression inside any of these is a constant, which cannot call the check.
    fn visit_type(&mut self, _: &syn::Type) {}
    fn visit_generic_argument(&mut self, _: &syn::GenericArgument) {}
    fn visit_attribute(&mut self, _: &Attribute) {}
}
