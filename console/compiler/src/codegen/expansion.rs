//! Finds the items that are declared by calling a macro which was defined at the prompt.
//!
//! A persistent item lives in a module of its own, where it must be made public, so its text is
//! needed. rustc supplies that text: it is given a copy of the macro whose rules print their result
//! in an error.

use std::collections::{BTreeMap, BTreeSet};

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

/// The start of the error message that holds an expansion.
const MARK: &str = "it expands to ";

/// Printing loses the invisible brackets around an `$x:expr`, so the fragment is wrapped in a call
/// of this name.
const GROUP: &str = "__sideline_group";

/// Like [`GROUP`], but for a `$x:ty`.
const TYPE_GROUP: &str = "__sideline_type";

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

    /// Whether any expansion has guessed edits, which would make an optimistic attempt differ from
    /// the plain one.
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
        // If no expansion was printed, the call is wrong, and the line's own errors will say how.
        let Some(printed) = errors.iter().find_map(|error| error.message.strip_prefix(MARK)) else {
            return Ok(Role::AsWritten);
        };
        let cannot_last = |reason: &str| {
            format!("the items that `{name}!` declares end with this line, since {reason}")
        };
        let rules_of = |name: &str| self.macro_named(name).map(lex);
        let Some(mut expansion) = read(restored(printed, &rules_of)) else {
            self.remarks.push(cannot_last("its expansion cannot be written out as text"));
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
        if !others.is_empty() {
            if items.iter().any(|(it, _)| !matches!(it, Stmt::Item(Item::Use(_)))) {
                self.remarks
                    .push(cannot_last("it writes statements too; give them a macro of their own"));
            }
            let bindings = keep::bindings(expansion.text(), &self.memory.definitions).into_iter();
            let bindings = bindings.filter(|(name, _)| is_given(name));
            return Ok(Role::Binds(bindings.map(|(name, it)| (name, it.is_mut)).collect()));
        }
        // Text has no hygiene, so the macro's own variable and a caller's variable of the same name
        // would become one.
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

    /// Returns false if neither the macro nor any macro that it calls has a word that could declare
    /// something.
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

/// Splits text into tokens. Unlike [`parse::lex`], this keeps the positions of the line's own
/// tokens valid.
pub fn lex(text: &str) -> Vec<Placed> {
    flatten(text.parse().unwrap_or_default())
}

/// Returns a copy of the macro whose rules print their result.
fn printing(rules: &str, tokens: &[Placed]) -> String {
    let (mut edits, mut depth, mut is_matcher) = (Edits::default(), 0, true);
    let mut groups = BTreeMap::new();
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
                    groups.clear();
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
                let group = match kind.word() {
                    Some("expr" | "expr_2021" | "literal") => Some(GROUP),
                    Some("ty") => Some(TYPE_GROUP),
                    _ => None,
                };
                groups.extend(name.word().zip(group));
            }
            (_, [dollar, name, ..]) if dollar.is_punct('$') => {
                if let Some(group) = name.word().and_then(|name| groups.get(name)) {
                    let range = dollar.range.start..name.range.end;
                    edits.wrap(range, Layer::Operator, &format!(" {group}("), ")");
                }
            }
            _ => {}
        }
    }
    let mut file = String::new();
    edits.apply(rules, &mut file);
    file
}

/// Turns a printed expansion back into Rust, with parentheses only where an expression needs them.
/// `rules_of` gives the tokens of a macro that was defined at the prompt.
fn restored(printed: &str, rules_of: &dyn Fn(&str) -> Option<Vec<Placed>>) -> String {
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
                let Some(name) = name else { continue };
                let called = |&opening: &usize| match &tokens[..opening] {
                    [.., name, bang] if bang.is_punct('!') => name.word(),
                    _ => None,
                };
                let macros: Vec<&str> = open.iter().filter_map(called).collect();
                let (before, inside) = (&tokens[..name], &tokens[name + 2..at]);
                let (opening, closing) = match tokens[name].word() {
                    Some(GROUP | TYPE_GROUP) if macros.contains(&"stringify") => ("", ""),
                    Some(GROUP | TYPE_GROUP)
                        if macros.iter().filter_map(|name| rules_of(name)).any(|rules| {
                            inside.first().is_some_and(|first| could_match_raw(&rules, first))
                        }) =>
                    {
                        ("(", ")")
                    }
                    Some(GROUP) => around_expression(before, inside, next, &macros),
                    Some(TYPE_GROUP) => around_type(before, inside, &tokens[at + 1..]),
                    _ => continue,
                };
                edits.replace(tokens[name].range.start..tokens[name + 1].range.end, opening);
                edits.replace(placed.range.clone(), closing);
            }
            _ => {}
        }
    }
    let mut text = String::new();
    edits.apply(printed, &mut text);
    text
}

/// Whether a macro could choose its rule by `first`, the first token of a fragment. rustc does not
/// let it see inside a fragment, so the text must not either.
fn could_match_raw(rules: &[Placed], first: &Placed) -> bool {
    let (mut depth, mut brackets, mut found_in) = (0, 0, None);
    for (at, placed) in rules.iter().enumerate() {
        match &placed.token {
            Token::Open(_) => depth += 1,
            Token::Close(_) => {
                brackets += usize::from(depth == 2);
                depth -= 1;
            }
            // Matchers and transcribers alternate.
            token if depth >= 2 && brackets % 2 == 0 => {
                let is_kind = at >= 3 && rules[at - 3].is_punct('$') && rules[at - 1].is_punct(':');
                let is_match = match (token, &first.token) {
                    (Token::Word(kind), Token::Word(_)) if is_kind => kind == "ident",
                    (Token::Word(own), Token::Word(given)) => {
                        own == given && !rules[at - 1].is_punct('$')
                    }
                    (Token::Literal(own), Token::Literal(given)) => {
                        own.to_string() == given.to_string()
                    }
                    _ => false,
                };
                found_in = found_in.or(is_match.then_some(brackets / 2));
            }
            _ => {}
        }
    }
    // The last rule can take no call away from another.
    found_in.is_some_and(|rule| rule + 1 < brackets / 2)
}

/// Returns the text to put before and after an `$x:expr` fragment. `macros` are the calls that
/// enclose it.
fn around_expression(
    before: &[Placed],
    inside: &[Placed],
    next: Option<&Placed>,
    macros: &[&str],
) -> (&'static str, &'static str) {
    let is_after_a_break = match before {
        [] => true,
        [.., first, last] if last.is_punct('=') => {
            first.range.end != last.range.start || !matches!(first.token, Token::Punct(_))
        }
        [.., last] => is_a_break(last, ",;:="),
    };
    let is_before_a_break =
        next.is_none_or(|it| is_a_break(it, ",;") && !matches!(it.token, Token::Open(_)));
    // Another macro may take the expression as tokens and put an operator beside them.
    let is_negative_literal =
        matches!(inside, [sign, Placed { token: Token::Literal(_), .. }] if sign.is_punct('-'));
    let may_be_split = !is_negative_literal
        && !macros.iter().all(|name| outline::is_plain_macro(name))
        && inside.iter().any(|it| match &it.token {
            Token::Punct(mark) => !":!".contains(mark.as_char()),
            _ => it.word() == Some("as"),
        });
    let is_bare = inside.len() == 1 || is_after_a_break && is_before_a_break && !may_be_split;
    if is_bare { ("", "") } else { ("(", ")") }
}

fn around_type(
    before: &[Placed],
    inside: &[Placed],
    after: &[Placed],
) -> (&'static str, &'static str) {
    let is_plain_path = inside.iter().all(|it| it.word().is_some() || it.is_punct(':'));
    let starts_a_path =
        matches!(after, [first, second, ..] if first.is_joined(':') && second.is_punct(':'));
    let is_pointed_to = match before {
        [.., quote, _] if quote.is_punct('\'') => true,
        [.., last] => last.is_punct('&') || matches!(last.word(), Some("mut" | "const")),
        [] => false,
    };
    if starts_a_path && !is_plain_path {
        ("<", ">")
    } else if is_pointed_to && inside.iter().any(|it| it.is_punct('+')) {
        ("(", ")")
    } else {
        ("", "")
    }
}

fn is_a_break(placed: &Placed, marks: &str) -> bool {
    matches!(placed.token, Token::Open(_) | Token::Close(_))
        || marks.chars().any(|mark| placed.is_punct(mark))
}

/// Parses an expansion. Returns `None` if it exceeds a limit or does not parse.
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
    endless::insert(
        &statements,
        &tokens,
        Default::default(),
        &Default::default(),
        &macros,
        &mut guesses,
    );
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
            ("m!(G(1 + 2), G(-1)); vec![G(1 + 2)]", "m!((1 + 2), -1); vec![1 + 2]"),
            ("stringify!(G(1 + 2) * 3)", "stringify!(1 + 2 * 3)"),
            ("Y(Vec<u8>)::new(); Y(a::B)::C", "<Vec<u8>>::new(); a::B::C"),
            ("(&Y(dyn A + B), Box<Y(dyn A + B)>)", "(&(dyn A + B), Box<dyn A + B>)"),
        ] {
            let printed = printed.replace('G', GROUP).replace('Y', TYPE_GROUP);
            assert_eq!(restored(&printed, &|_| None), expected);
        }
    }
}
