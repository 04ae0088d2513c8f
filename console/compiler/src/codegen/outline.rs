//! Collects the words that a text mentions, and the part of an item that a layout can depend on.

use std::ops::Range;

use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Block, Lit, ReturnType, Signature};

use super::macros::captured_names;
use super::tokens::{Placed, Token, within};
use crate::codegen::memory::{Mentions, Outline};
use crate::system::key::Key;

/// The standard macros that declare nothing and read nothing.
const PLAIN_MACROS: &str = "assert assert_eq assert_ne cfg column concat dbg debug_assert \
    debug_assert_eq debug_assert_ne eprint eprintln file format format_args line macro_rules matches \
    module_path panic pin print println stringify thread_local todo unimplemented unreachable vec \
    write writeln";

pub fn mentions<'a>(tokens: impl IntoIterator<Item = &'a Placed>) -> Mentions {
    let (tokens, mut all) = (Vec::from_iter(tokens), Mentions::default());
    for (at, placed) in tokens.iter().enumerate() {
        let before = |back: usize, wanted: fn(&Placed) -> bool| {
            at.checked_sub(back).is_some_and(|at| wanted(tokens[at]))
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
                // The name of a method does not refer to a function of that name.
                let is_method = before(1, |keyword| keyword.word() == Some("fn"));
                if is_label || is_method { &mut all.labels } else { &mut all.names }
                    .insert(word.clone());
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

/// Whether the tokens may contain an impl with an associated type.
pub fn has_associated_types<'a>(tokens: impl IntoIterator<Item = &'a Placed>) -> bool {
    let words = tokens.into_iter().filter_map(Placed::word);
    words.skip_while(|&word| word != "impl").any(|word| word == "type")
}

/// Returns the names of the macros that the tokens call, except for the plain standard ones.
pub fn macros_called<'a>(tokens: impl IntoIterator<Item = &'a Placed>) -> Vec<&'a str> {
    let called = |[name, bang, open]: &[&'a Placed; 3]| {
        let is_call = bang.is_punct('!') && matches!(open.token, Token::Open(_));
        name.word().filter(|name| is_call && !is_plain_macro(name))
    };
    let is_keyword =
        |word: &&str| sideline_common::text::syntax::keywords().any(|keyword| keyword == *word);
    let tokens = Vec::from_iter(tokens);
    tokens.array_windows().filter_map(called).filter(|name| !is_keyword(name)).collect()
}

pub fn is_plain_macro(name: &str) -> bool {
    PLAIN_MACROS.split_whitespace().any(|plain| plain == name)
}

/// Whether rustc may see more than these tokens show, through a macro call or a module's file.
pub fn is_opaque<'a>(tokens: impl IntoIterator<Item = &'a Placed>) -> bool {
    let tokens = Vec::from_iter(tokens);
    let is_file = |[word, _, end]: &[&Placed; 3]| word.word() == Some("mod") && end.is_punct(';');
    tokens.array_windows().any(is_file) || !macros_called(tokens).is_empty()
}

/// Whether the tokens contain the keyword `static`. The lifetime `'static` does not count.
pub fn has_static(tokens: &[Placed]) -> bool {
    let is_lifetime = |at: usize| at > 0 && tokens[at - 1].is_punct('\'');
    (0..tokens.len()).any(|at| tokens[at].word() == Some("static") && !is_lifetime(at))
}

/// Returns the item's outline, and the tokens that belong to the outline. `tokens` are those of the
/// whole item.
pub fn outline<'a>(
    source: &str,
    tokens: &'a [Placed],
    item: Option<&syn::Item>,
) -> (Outline, Vec<&'a Placed>) {
    let mut search = Search { tokens, bodies: Vec::new(), outline: Outline::default() };
    item.inspect(|item| search.visit_item(item));
    let Search { bodies, mut outline, .. } = search;
    let is_kept = |token: &&Placed| {
        let next = bodies.partition_point(|body| body.end <= token.range.start);
        !bodies.get(next).is_some_and(|body| body.contains(&token.range.start))
    };
    let kept: Vec<&Placed> = tokens.iter().filter(is_kept).collect();
    let text: Vec<&str> = kept.iter().map(|token| &source[token.range.clone()]).collect();
    outline.digest = Key::default().with(text.join(" "));
    outline.mentions = mentions(kept.iter().copied());
    (outline, kept)
}

struct Search<'a> {
    tokens: &'a [Placed],
    /// The ranges of the function bodies to leave out, in source order.
    bodies: Vec<Range<usize>>,
    outline: Outline,
}

impl Search<'_> {
    fn function(&mut self, signature: &Signature, body: &Block) {
        let braces = body.brace_token.span.join().byte_range();
        // The body decides the type behind an `impl Trait` or an `async`.
        let hides_a_type = signature.asyncness.is_some()
            || matches!(&signature.output, ReturnType::Type(_, output)
                if within(self.tokens, &output.span().byte_range()).iter().any(|it| it.word() == Some("impl")));
        if signature.constness.is_some() {
            self.outline.constants.insert(signature.ident.unraw().to_string());
        } else if !hides_a_type && !has_associated_types(within(self.tokens, &braces)) {
            self.bodies.push(braces);
        }
    }
}

impl Visit<'_> for Search<'_> {
    fn visit_item_fn(&mut self, function: &syn::ItemFn) {
        self.function(&function.sig, &function.block);
    }

    fn visit_impl_item_fn(&mut self, function: &syn::ImplItemFn) {
        self.function(&function.sig, &function.block);
    }

    fn visit_trait_item_fn(&mut self, function: &syn::TraitItemFn) {
        let generics = &function.sig.generics;
        let needs_sized = |clause: &syn::WhereClause| {
            let words = within(self.tokens, &clause.span().byte_range()).iter();
            let words: Vec<&str> = words.filter_map(Placed::word).collect();
            words.starts_with(&["where", "Self", "Sized"])
        };
        self.outline.has_conditional_methods |= generics.type_params().next().is_none()
            && generics.where_clause.as_ref().is_some_and(|clause| !needs_sized(clause));
        function.default.iter().for_each(|body| self.function(&function.sig, body));
    }

    fn visit_impl_item_const(&mut self, constant: &syn::ImplItemConst) {
        self.outline.constants.insert(constant.ident.unraw().to_string());
        visit::visit_impl_item_const(self, constant);
    }
}
