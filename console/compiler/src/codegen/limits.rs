//! Limits a line's size and nesting depth, because the parser and rustc both recurse.

use proc_macro2::Delimiter;
use sideline_common::text::limits::{DEEPEST, Refusal, too_deep};
pub use sideline_common::text::limits::{LONGEST_SOURCE, check_size};
use syn::visit::{self, Visit};
use syn::{Expr, Pat, Stmt, Type, UseTree};

use super::macros::KnownMacros;
use super::tokens::{Placed, Token};

/// The longest run of nesting tokens, which the building thread's stack is sized for. See
/// [`check_tokens`].
const LONGEST_RUN: usize = 4096;

/// The keywords that start or continue something that nests without brackets.
const NESTING_WORDS: [&str; 16] = [
    "as", "become", "box", "break", "dyn", "else", "fn", "for", "if", "impl", "in", "let", "match",
    "return", "while", "yield",
];

/// Limits the depth of text that cannot be lexed because its brackets do not match. rustc would
/// still recurse into those brackets.
pub fn check_brackets(source: &str) -> Result<(), Refusal> {
    let mut depths = source.bytes().scan(0usize, |depth, byte| {
        *depth = (*depth + usize::from(b"([{".contains(&byte)))
            .saturating_sub(usize::from(b")]}".contains(&byte)));
        Some(*depth)
    });
    depths.position(|depth| depth > DEEPEST).map_or(Ok(()), |at| Err(too_deep(Some(at..at + 1))))
}

/// The tokens between one pair of brackets, as far as they have been read.
#[derive(Default)]
struct Level {
    /// How many tokens that can nest have been read, here and in the enclosing brackets, since the
    /// last point at which the parser must have returned.
    run: usize,
    at_start: usize,
    /// The value of `run` at each `<` and `|` that may still be open. A comma resets `run` no
    /// further than that.
    floors: Vec<(char, usize)>,
}

/// Bounds the parser's recursion before it starts. Brackets are counted exactly. For other nesting
/// it counts a run of tokens, which is never less than the real depth.
pub fn check_tokens(tokens: &[Placed]) -> Result<(), Refusal> {
    let (mut level, mut outer) = (Level::default(), Vec::new());
    for (at, placed) in tokens.iter().enumerate() {
        let before = at.checked_sub(1).map(|before| &tokens[before]);
        let is_arrow = placed.is_punct('>')
            && before.is_some_and(|before| before.is_joined('-') || before.is_joined('='));
        let is_fat_arrow = is_arrow && before.is_some_and(|before| before.is_punct('='));
        if placed.is_punct(';')
            || is_fat_arrow
            || before.is_some_and(|before| starts_anew(before, placed))
        {
            level.run = level.at_start;
            level.floors.clear();
        }
        match &placed.token {
            Token::Open(_) => {
                level.run += 1;
                let inner = Level { run: level.run, at_start: level.run, floors: Vec::new() };
                outer.push(std::mem::replace(&mut level, inner));
            }
            Token::Close(_) => level = outer.pop().unwrap_or_default(),
            Token::Punct(punct) => {
                level.run += 1;
                match punct.as_char() {
                    ',' => level.run = level.floors.last().map_or(level.at_start, |&(_, run)| run),
                    // After a number it is an operator, as in `1 << 2`.
                    '<' | '|'
                        if tokens[..at]
                            .iter()
                            .rev()
                            .take(2)
                            .find(|other| !other.is_joined('<'))
                            .is_some_and(|other| matches!(other.token, Token::Literal(_))) => {}
                    opener @ ('<' | '|') => level.floors.push((opener, level.run)),
                    '>' if !is_arrow => drop(level.floors.pop_if(|(opener, _)| *opener == '<')),
                    _ => {}
                }
            }
            Token::Word(word) => level.run += usize::from(NESTING_WORDS.contains(&&**word)),
            Token::Literal(_) => {}
        }
        if outer.len() > DEEPEST || level.run > LONGEST_RUN {
            return Err(too_deep(Some(placed.range.clone())));
        }
    }
    Ok(())
}

/// Whether a statement or an item has ended at the closing brace `before`.
fn starts_anew(before: &Placed, next: &Placed) -> bool {
    matches!(before.token, Token::Close(Delimiter::Brace))
        && (next.is_punct('#')
            || next.word().is_some_and(|word| !["as", "else", "in"].contains(&word)))
}

/// Measures what nests without brackets: operators, closures, `else if` and method chains.
pub fn check_tree(statements: &[Stmt], macros: &KnownMacros) -> Result<(), Refusal> {
    let mut gauge = Gauge { macros, depth: 0, is_too_deep: false };
    statements.iter().for_each(|statement| gauge.visit_stmt(statement));
    if gauge.is_too_deep { Err(too_deep(None)) } else { Ok(()) }
}

struct Gauge<'a> {
    macros: &'a KnownMacros,
    /// The depth since the nearest enclosing bracket.
    depth: usize,
    is_too_deep: bool,
}

impl Gauge<'_> {
    fn at_depth(&mut self, depth: usize, visit: impl FnOnce(&mut Self)) {
        self.is_too_deep |= depth > DEEPEST;
        if !self.is_too_deep {
            let outer = std::mem::replace(&mut self.depth, depth);
            visit(self);
            self.depth = outer;
        }
    }

    fn link<'e>(&mut self, before: &Expr, bracketed: impl IntoIterator<Item = &'e Expr>) {
        self.at_depth(self.depth + 1, |this| this.visit_expr(before));
        self.at_depth(0, |this| bracketed.into_iter().for_each(|inner| this.visit_expr(inner)));
    }
}

impl Visit<'_> for Gauge<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        let depth = match expr {
            Expr::Call(call) => return self.link(&call.func, &call.args),
            Expr::MethodCall(call) => {
                call.turbofish.iter().for_each(|types| {
                    self.at_depth(0, |this| this.visit_angle_bracketed_generic_arguments(types))
                });
                return self.link(&call.receiver, &call.args);
            }
            Expr::Index(index) => return self.link(&index.expr, [&*index.index]),
            // `.next()?` counts as one link of a chain.
            Expr::Try(attempt) if !matches!(*attempt.expr, Expr::Try(_)) => self.depth,
            Expr::Array(_)
            | Expr::Block(_)
            | Expr::Lit(_)
            | Expr::Macro(_)
            | Expr::Paren(_)
            | Expr::Path(_)
            | Expr::Repeat(_)
            | Expr::Struct(_)
            | Expr::Tuple(_) => 0,
            _ => self.depth + 1,
        };
        self.at_depth(depth, |this| visit::visit_expr(this, expr));
    }

    fn visit_type(&mut self, kind: &Type) {
        let depth = match kind {
            Type::Array(_) | Type::Infer(_) | Type::Paren(_) | Type::Slice(_) | Type::Tuple(_) => 0,
            Type::Path(path)
                if path.qself.is_none()
                    && path.path.segments.iter().all(|part| part.arguments.is_none()) =>
            {
                0
            }
            _ => self.depth + 1,
        };
        self.at_depth(depth, |this| visit::visit_type(this, kind));
    }

    fn visit_pat(&mut self, pattern: &Pat) {
        let depth = match pattern {
            Pat::Reference(_) => self.depth + 1,
            Pat::Ident(binding) if binding.subpat.is_some() => self.depth + 1,
            _ => 0,
        };
        self.at_depth(depth, |this| visit::visit_pat(this, pattern));
    }

    fn visit_use_tree(&mut self, tree: &UseTree) {
        let depth = if matches!(tree, UseTree::Path(_)) { self.depth + 1 } else { 0 };
        self.at_depth(depth, |this| visit::visit_use_tree(this, tree));
    }

    fn visit_block(&mut self, block: &syn::Block) {
        self.at_depth(0, |this| visit::visit_block(this, block));
    }

    fn visit_arm(&mut self, arm: &syn::Arm) {
        self.at_depth(0, |this| visit::visit_arm(this, arm));
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        if let Some(known) = self.macros.parse(call) {
            known.expressions().for_each(|value| self.visit_expr(value));
        }
    }
}
