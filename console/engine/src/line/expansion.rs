//! The items that a call of a typed macro declares.
//!
//! An item lasts in a module of its own, where it must be made public, so its text is needed. rustc
//! supplies that: it is given a copy of the macro whose rules print their result in an error.

use std::collections::BTreeSet;
use std::ops::Range;

use proc_macro2::TokenStream;
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{Item, Stmt};

use super::declarations::{Classifier, Question, Role, Text};
use super::edits::{Edits, Layer};
use super::macros::KnownMacros;
use super::rewrite::{Earlier, rewrite};
use super::tokens::{Placed, Token, flatten, within};
use super::{checks, endless, keep, limits, outline, parse};

/// rustc's default limit on the recursion of macros.
const DEEPEST: usize = 128;

/// Starts the error that holds an expansion.
const MARK: &str = "it expands to ";

/// Printing loses the invisible brackets around an `$x:expr`, so it is put in a call of this.
const GROUP: &str = "__sideline_group";

const DECLARING_WORDS: [&str; 12] = [
    "const", "enum", "extern", "fn", "impl", "mod", "static", "struct", "trait", "type", "union",
    "use",
];

pub struct Expansion {
    source: String,
    tokens: Vec<Placed>,
    statements: Vec<Stmt>,
    roles: Vec<Role>,
    edits: Edits,
    guesses: Edits,
}

impl Expansion {
    pub fn text(&self) -> Text<'_> {
        let Self { source, tokens, statements, roles, .. } = self;
        Text { source, tokens, statements, roles }
    }

    pub fn edits(&self, is_hopeful: bool) -> Edits {
        let mut edits = if is_hopeful { self.guesses.clone() } else { Edits::default() };
        edits.extend(&self.edits);
        edits
    }

    /// Whether a hopeful attempt would differ.
    pub fn has_guesses(roles: &[Role]) -> bool {
        roles.iter().any(|role| {
            matches!(role, Role::Expands(it) if !it.guesses.is_empty() || Self::has_guesses(&it.roles))
        })
    }
}

impl Classifier<'_> {
    pub(super) fn typed_call(
        &mut self,
        source: &str,
        tokens: &[Placed],
        name: &str,
        call: &syn::Macro,
    ) -> Result<Role, Question> {
        let brackets = call.delimiter.span().join().byte_range();
        let (arguments, rules) =
            (within(tokens, &brackets), self.macro_named(name).unwrap_or_default());
        let own = lex(rules);
        if self.depth == DEEPEST || !self.may_declare(name, arguments) {
            return Ok(Role::AsWritten);
        }
        let inside = &source[brackets.start + 1..brackets.end - 1];
        let errors = self.ask(format!("{}\nr#{name}! {{ {inside}\n}}", printing(rules, &own)))?;
        // Without an answer the call is wrong, and the line's own errors will say how.
        let printed = errors.iter().find_map(|error| error.message.strip_prefix(MARK));
        let Some(mut expansion) = printed.and_then(|text| read(restored(text))) else {
            return Ok(Role::AsWritten);
        };
        self.depth += 1;
        expansion.roles =
            self.roles(&expansion.source, &expansion.tokens, &expansion.statements)?;
        self.depth -= 1;

        let given = outline::mentions(arguments);
        let is_given = |name: &String| given.names.contains(name) || given.labels.contains(name);
        let is_item = |(statement, role): &(&Stmt, &Role)| match role {
            Role::AsWritten => matches!(statement, Stmt::Item(_)),
            role => !matches!(role, Role::Binds(_)),
        };
        let (items, others): (Vec<_>, Vec<_>) =
            expansion.statements.iter().zip(&expansion.roles).partition(is_item);
        let cannot_last = |reason: &str| {
            format!("the items that `{name}!` declares end with this line, since {reason}")
        };
        if !others.is_empty() {
            if items.iter().any(|(it, _)| !matches!(it, Stmt::Item(Item::Use(_)))) {
                self.remarks
                    .push(cannot_last("it writes statements too; give them a macro of their own"));
            }
            let bindings = keep::bindings(expansion.text(), &self.memory.definitions).into_iter();
            let bindings = bindings.filter(|(name, _)| is_given(name));
            return Ok(Role::Binds(bindings.map(|(name, it)| (name, it.is_mut)).collect()));
        }
        // As text, the macro's own variable and the caller's of the same name would be one.
        let mut locals = Locals::default();
        expansion.statements.iter().for_each(|statement| locals.visit_stmt(statement));
        let is_own = |local: &String| {
            own.array_windows()
                .any(|[before, it]| !before.is_punct('$') && it.word() == Some(local))
        };
        if let Some(both) = locals.0.iter().find(|local| is_own(local) && is_given(local)) {
            let reason = format!("both the macro and its call use the name `{both}`; rename one");
            self.remarks.push(cannot_last(&reason));
            return Ok(Role::AsWritten);
        }
        Ok(Role::Expands(Box::new(expansion)))
    }

    /// False if neither the macro, nor any that it calls, has a word that could declare something.
    fn may_declare(&self, name: &str, arguments: &[Placed]) -> bool {
        let has_a_word = |tokens: &[Placed]| {
            let is_declaring = |word| DECLARING_WORDS.contains(&word) || word == "thread_local";
            let binds = |[first, second, third]: &[Placed; 3]| {
                first.word() == Some("let") && (second.word().is_none() || third.is_punct('$'))
            };
            let defines = tokens.iter().skip(1).any(|it| it.word() == Some("macro_rules"));
            defines
                || tokens.iter().filter_map(Placed::word).any(is_declaring)
                || tokens.array_windows().any(binds)
        };
        let (mut seen, mut unseen) = (BTreeSet::new(), vec![name.to_owned()]);
        while let Some(next) = unseen.pop() {
            let Some(tokens) = self.macro_named(&next).map(lex) else { return true };
            if has_a_word(&tokens) {
                return true;
            }
            seen.insert(next);
            let called = outline::macros_called(&tokens).into_iter().map(str::to_owned);
            unseen.extend(called.filter(|called| !seen.contains(called)));
        }
        has_a_word(arguments)
    }
}

/// Unlike [`parse::lex`], this keeps the positions of the line's own tokens valid.
pub fn lex(text: &str) -> Vec<Placed> {
    flatten(text.parse().unwrap_or_default())
}

/// The macro with rules that print their result.
fn printing(rules: &str, tokens: &[Placed]) -> String {
    let (mut edits, mut depth, mut is_matcher) = (Edits::default(), 0, true);
    let mut expressions = BTreeSet::new();
    for (at, placed) in tokens.iter().enumerate() {
        match (&placed.token, &tokens[at..]) {
            (Token::Open(_), _) => {
                depth += 1;
                if depth == 2 && !is_matcher {
                    let start = format!(
                        "{{ ::core::compile_error! {{ ::core::concat!({MARK:?}, ::core::stringify! {{"
                    );
                    edits.replace(placed.range.clone(), &start);
                } else if depth == 2 {
                    expressions.clear();
                }
            }
            (Token::Close(_), _) => {
                if depth == 2 && !is_matcher {
                    edits.replace(placed.range.clone(), "}) } }");
                }
                is_matcher ^= depth == 2;
                depth -= 1;
            }
            (_, [dollar, name, _, kind, ..]) if is_matcher && dollar.is_punct('$') => {
                let is_expression = matches!(kind.word(), Some("expr" | "expr_2021" | "literal"));
                expressions.extend(name.word().filter(|_| is_expression));
            }
            (_, [dollar, name, ..])
                if dollar.is_punct('$')
                    && name.word().is_some_and(|it| expressions.contains(it)) =>
            {
                let range = dollar.range.start..name.range.end;
                edits.wrap(range, Layer::Operator, &format!(" {GROUP}("), ")");
            }
            _ => {}
        }
    }
    let mut file = String::new();
    edits.apply(rules, &mut file);
    file
}

/// The printed text as Rust, with parentheses only where an expression needs them.
fn restored(printed: &str) -> String {
    let (tokens, mut edits) = (lex(printed), Edits::default());
    let mut open: Vec<usize> = Vec::new();
    for (at, placed) in tokens.iter().enumerate() {
        let next = tokens.get(at + 1);
        match placed.token {
            Token::Punct(_)
                if placed.is_punct('$') && next.and_then(Placed::word) == Some("crate") =>
            {
                edits.replace(placed.range.clone(), "");
            }
            Token::Open(_) => open.push(at),
            Token::Close(_) => {
                let name = open.pop().and_then(|opening| opening.checked_sub(1));
                let Some(name) = name.filter(|&name| tokens[name].word() == Some(GROUP)) else {
                    continue;
                };
                let is_after_a_break = name.checked_sub(1).is_none_or(|before| {
                    let is_in_operator = before > 0
                        && tokens[before - 1].range.end == tokens[before].range.start
                        && matches!(tokens[before - 1].token, Token::Punct(_));
                    is_a_break(&tokens[before], ",;:")
                        || tokens[before].is_punct('=') && !is_in_operator
                });
                let is_bare = at == name + 3
                    || is_after_a_break
                        && next.is_none_or(|it| {
                            is_a_break(it, ",;") && !matches!(it.token, Token::Open(_))
                        });
                let start: Range<usize> = tokens[name].range.start..tokens[name + 1].range.end;
                edits.replace(start, if is_bare { "" } else { "(" });
                edits.replace(placed.range.clone(), if is_bare { "" } else { ")" });
            }
            _ => {}
        }
    }
    let mut text = String::new();
    edits.apply(printed, &mut text);
    text
}

fn is_a_break(placed: &Placed, marks: &str) -> bool {
    matches!(placed.token, Token::Open(_) | Token::Close(_))
        || marks.chars().any(|mark| placed.is_punct(mark))
}

/// `None` if it is past a limit, or the parser does not take it.
fn read(source: String) -> Option<Expansion> {
    limits::check_size(&source).ok()?;
    let stream: TokenStream = source.parse().ok()?;
    let tokens = flatten(stream.clone());
    limits::check_tokens(&tokens).ok()?;
    let statements = parse::statements(stream).ok()?;
    let macros = KnownMacros::new(&tokens, std::iter::empty());
    limits::check_tree(&statements, &macros).ok()?;
    let (mut edits, mut guesses) = (Edits::default(), Edits::default());
    rewrite(&source, &statements, &[], &Earlier::default(), &macros, &mut edits);
    checks::insert(&statements, &macros, None, &mut edits, &mut guesses);
    endless::insert(&statements, &tokens, &[], &macros, &mut guesses);
    Some(Expansion { source, tokens, statements, roles: Vec::new(), edits, guesses })
}

#[derive(Default)]
struct Locals(BTreeSet<String>);

impl Visit<'_> for Locals {
    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        let name = pattern.ident.unraw().to_string();
        self.0.extend(Some(name).filter(|name| !name.starts_with(char::is_uppercase)));
        visit::visit_pat_ident(self, pattern);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_expression_keeps_its_precedence_and_gets_no_needless_parentheses() {
        for (printed, expected) in [
            ("G(1 + 2) * G(3)", "(1 + 2) * 3"),
            (
                "const A: u8 = G(1 + 2); f(G(-1), a == G(b || c))",
                "const A: u8 = 1 + 2; f(-1, a == (b || c))",
            ),
            ("[G(|a| a)(1), $crate::b]", "[(|a| a)(1), crate::b]"),
        ] {
            assert_eq!(restored(&printed.replace('G', GROUP)), expected);
        }
    }
}
