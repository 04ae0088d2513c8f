//! Finds the literals that can become variables without changing the line's meaning, so that one
//! build can run with other values.
//!
//! Where a variable does not compile, as in a closure that must be `'static`, rustc says so and the
//! line is compiled as written. So all that matters here is the opposite case: rustc accepts the
//! variable where it would have rejected the literal, warned about it or given it another type.
//! rustc finds those by propagating constants through a body, and this module follows constants at
//! least as far.

use std::collections::{HashMap, HashSet};

use proc_macro2::Ident;
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, Lit, Pat, Stmt, UnOp};

use super::literal::{Literal, Value};
use super::macros::KnownMacros;
use crate::game::Name;

/// A set of a line's literals, with one bit for each. Literals beyond the last bit never become
/// parameters.
type Set = u128;

/// `None` for a value that rustc cannot know at compile time, or else the literals that it may be
/// computed from.
type Known = Option<Set>;

/// The methods that would store a closure, which then could not borrow a variable.
const STORING_METHODS: [&str; 6] = ["insert", "push", "push_back", "push_front", "set", "spawn"];

/// Returns the parameters in source order, or `None` if the line must be compiled exactly as it was
/// typed.
pub fn find(statements: &[Stmt], names: &[Name], macros: &KnownMacros) -> Option<Vec<Literal>> {
    let fields: HashSet<String> =
        names.iter().map(|name| &*name.name).chain(["self"]).map(str::to_owned).collect();
    let variables = fields.iter().map(|name| (name.clone(), None)).collect();
    let mut finder = Finder {
        macros,
        literals: Vec::new(),
        fixed: 0,
        integers: 0,
        fields,
        variables,
        gathered: 0,
        is_opaque: false,
    };
    statements.iter().for_each(|statement| finder.visit_stmt(statement));
    let numbered = finder.literals.into_iter().enumerate();
    let mut free: Vec<_> = numbered
        .filter(|(at, _)| finder.fixed >> at & 1 == 0)
        .map(|(_, literal)| literal)
        .collect();
    free.sort_by_key(|literal| literal.range.start);
    (!finder.is_opaque).then_some(free)
}

struct Finder<'a> {
    macros: &'a KnownMacros,
    literals: Vec<Literal>,
    /// The literals that must not become parameters.
    fixed: Set,
    integers: Set,
    /// The names that rustc reaches through a reference, and that no binding has shadowed.
    fields: HashSet<String>,
    /// What is known of each variable, by name and regardless of scope. A name that is missing here
    /// may be a constant.
    variables: HashMap<String, Known>,
    /// The literals that the expressions visited so far depend on, collected for the enclosing
    /// expression.
    gathered: Set,
    /// Whether the line calls a macro that may do anything with its text.
    is_opaque: bool,
}

impl Finder<'_> {
    fn follow(&mut self, expr: &Expr) -> Known {
        if let Some((literal, minus)) = as_literal(expr) {
            return Some(self.add(literal, minus));
        }
        match expr {
            Expr::Path(path) => {
                let variable = path
                    .path
                    .get_ident()
                    .and_then(|name| self.variables.get(&name.unraw().to_string()));
                variable.copied().unwrap_or(Some(0))
            }
            Expr::Paren(inner) => self.follow(&inner.expr),
            Expr::Field(field) => self.follow(&field.base),
            Expr::Binary(operation) => self.follow_binary(operation),
            Expr::Unary(operation) => {
                let operand = self.follow(&operation.expr);
                if matches!(operation.op, UnOp::Neg(_)) {
                    // `--1.0` gets a warning too.
                    self.fix(
                        operand,
                        if matches!(*operation.expr, Expr::Unary(_)) {
                            Set::MAX
                        } else {
                            self.integers
                        },
                    );
                }
                operand
            }
            Expr::Index(place) => {
                let (array, index) = (self.follow(&place.expr), self.follow(&place.index));
                // A range index is passed to a function, which rustc does not look into.
                if !matches!(*place.index, Expr::Range(_)) {
                    self.fix(index, self.integers);
                }
                array
            }
            // A cast gives a literal its type, and a reference to a literal is `'static`.
            Expr::Cast(syn::ExprCast { expr: inner, .. })
            | Expr::Reference(syn::ExprReference { expr: inner, .. })
            | Expr::RawAddr(syn::ExprRawAddr { expr: inner, .. }) => {
                let known = self.follow(inner);
                self.fix(known, Set::MAX);
                known
            }
            Expr::MethodCall(call) => {
                self.follow(&call.receiver);
                let may_store = STORING_METHODS.iter().any(|name| call.method == name);
                for argument in &call.args {
                    match argument {
                        Expr::Closure(closure) if !may_store => self.follow_closure(closure),
                        _ => _ = self.follow(argument),
                    }
                }
                None
            }
            Expr::Closure(closure) if closure.capture.is_some() => {
                self.follow_closure(closure);
                None
            }
            Expr::Closure(_) | Expr::Async(_) | Expr::Const(_) => {
                self.fixing_all(|this| visit::visit_expr(this, expr));
                Some(0)
            }
            Expr::Repeat(array) => {
                self.fixing_all(|this| this.visit_expr(&array.len));
                self.follow(&array.expr).or(Some(0))
            }
            Expr::Assign(assignment) => {
                let value = self.follow(&assignment.right);
                self.assign(&assignment.left, value);
                None
            }
            Expr::Let(condition) => {
                let value = self.follow(&condition.expr);
                self.bind(&condition.pat, value);
                Some(0)
            }
            Expr::Match(choice) => {
                let subject = self.follow(&choice.expr);
                let arms = choice.arms.iter().map(|arm| {
                    self.bind(&arm.pat, subject);
                    self.follow(&arm.body).unwrap_or(0)
                });
                Some(arms.fold(0, |all, arm| all | arm))
            }
            Expr::ForLoop(repeat) => {
                self.follow(&repeat.expr);
                self.bind(&repeat.pat, None);
                self.visit_block(&repeat.body);
                None
            }
            Expr::While(repeat) => {
                // `while true` gets a warning.
                let condition = self.follow(&repeat.cond);
                self.fix(condition, !self.integers);
                self.visit_block(&repeat.body);
                None
            }
            // The value of a `break` becomes that of the enclosing loop or block.
            Expr::Break(exit) => {
                let value = exit.expr.as_ref().and_then(|value| self.follow(value));
                self.fix(value, Set::MAX);
                None
            }
            // This covers blocks, tuples and calls, among others. A call may construct a tuple
            // struct.
            _ => {
                let outer = std::mem::take(&mut self.gathered);
                visit::visit_expr(self, expr);
                Some(std::mem::replace(&mut self.gathered, outer))
            }
        }
    }

    fn follow_binary(&mut self, operation: &syn::ExprBinary) -> Known {
        use BinOp::*;
        let (left, right) = (self.follow(&operation.left), self.follow(&operation.right));
        let both = left.zip(right).map(|(left, right)| left | right);
        let written = |side: &Expr| {
            as_literal(without_parentheses(side))
                .and_then(|(literal, minus)| Literal::read(literal, minus))
        };
        match operation.op {
            Div(_) | Rem(_) | DivAssign(_) | RemAssign(_) => {
                // Dividing by a positive number never fails. A line with any other divisor has
                // another shape.
                let is_safe = matches!(
                    written(&operation.right),
                    Some(Literal {
                        value: Value::Integer { is_negative: false, magnitude: 1.. },
                        ..
                    })
                );
                self.fix(both.or(right).filter(|_| !is_safe), self.integers);
            }
            Shl(_) | Shr(_) | ShlAssign(_) | ShrAssign(_) => self.fix(right, self.integers),
            Add(_) | Sub(_) | Mul(_) | AddAssign(_) | SubAssign(_) | MulAssign(_) => {
                self.fix(both, self.integers)
            }
            // `count >= 0` gets a warning.
            Lt(_) | Le(_) | Gt(_) | Ge(_) => {
                for (side, known) in [(&operation.left, left), (&operation.right, right)] {
                    self.fix(
                        known.filter(|_| written(side).is_some_and(|literal| literal.is_a_limit())),
                        Set::MAX,
                    );
                }
            }
            _ => {}
        }
        if matches!(
            operation.op,
            DivAssign(_)
                | RemAssign(_)
                | ShlAssign(_)
                | ShrAssign(_)
                | BitAndAssign(_)
                | BitOrAssign(_)
                | BitXorAssign(_)
        ) {
            self.note_assigned(&operation.left, both);
        }
        both
    }

    fn follow_closure(&mut self, closure: &syn::ExprClosure) {
        closure.inputs.iter().for_each(|input| self.bind(input, None));
        self.follow(&closure.body);
    }

    fn add(&mut self, literal: &Lit, minus: Option<usize>) -> Set {
        let (Some(bit), Some(literal)) =
            (Set::checked_shl(1, self.literals.len() as u32), Literal::read(literal, minus))
        else {
            return 0;
        };
        self.integers |= if matches!(literal.value, Value::Integer { .. }) { bit } else { 0 };
        self.literals.push(literal);
        bit
    }

    fn fix(&mut self, known: Known, among: Set) {
        self.fixed |= known.unwrap_or(0) & among;
    }

    /// Keeps every literal that `visit` finds from becoming a parameter. The code is still visited,
    /// to find its macros and what it does with the enclosing variables.
    fn fixing_all(&mut self, visit: impl FnOnce(&mut Self)) {
        let from = |count: usize| Set::MAX.checked_shl(count as u32).unwrap_or(0);
        let first = self.literals.len();
        visit(self);
        self.fixed |= from(first) & !from(self.literals.len());
    }

    fn note(&mut self, name: &Ident, value: Known) {
        let entry = self.variables.entry(name.unraw().to_string()).or_default();
        *entry = value.map(|set| set | entry.unwrap_or(0)).or(*entry);
    }

    fn bind(&mut self, pattern: &Pat, value: Known) {
        let mut mentions = Mentions::default();
        mentions.visit_pat(pattern);
        for name in mentions.names {
            // A capital letter may name a constant, which the pattern then compares with.
            let is_constant = name.to_string().starts_with(char::is_uppercase);
            self.fields.remove(&name.unraw().to_string());
            self.note(name, value.or(is_constant.then_some(0)));
        }
        mentions.guards.into_iter().for_each(|guard| _ = self.follow(guard));
        self.is_opaque |= mentions.has_macro;
    }

    fn assign(&mut self, place: &Expr, value: Known) {
        self.follow(place);
        self.note_assigned(place, value);
    }

    fn note_assigned(&mut self, place: &Expr, value: Known) {
        let mut mentions = Mentions::default();
        mentions.visit_expr(place);
        for name in mentions.names {
            if !self.fields.contains(&name.unraw().to_string()) {
                self.note(name, value.or(Some(0)));
            }
        }
    }
}

impl Visit<'_> for Finder<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        self.gathered |= self.follow(expr).unwrap_or(0);
    }

    fn visit_stmt(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Local(local) => {
                let value = local.init.as_ref().and_then(|init| self.follow(&init.expr));
                local
                    .init
                    .iter()
                    .flat_map(|init| &init.diverge)
                    .for_each(|(_, otherwise)| self.visit_expr(otherwise));
                self.bind(&local.pat, value);
            }
            Stmt::Item(item) => self.fixing_all(|this| this.visit_item(item)),
            // As a statement, a bare name gets a warning that a literal does not.
            Stmt::Expr(expr, Some(_)) if as_literal(without_parentheses(expr)).is_some() => {}
            Stmt::Expr(expr, Some(_)) => _ = self.follow(expr),
            _ => visit::visit_stmt(self, statement),
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let Some(known) = self.macros.parse(call).filter(|known| !known.quotes_its_text()) else {
            self.is_opaque = true;
            return;
        };
        for (at, value) in known.values.iter().enumerate() {
            // A literal is copied into a panic's format string, which changes the payload's type.
            let is_text = known
                .format_at
                .is_some_and(|format| at == format || at > format && known.shows_inlining());
            if is_text {
                self.fixing_all(|this| this.visit_expr(value));
                continue;
            }
            let value = self.follow(value);
            if let Some((pattern, guard)) = &known.pattern {
                self.bind(pattern, value);
                guard.iter().for_each(|guard| self.visit_expr(guard));
            }
        }
    }

    fn visit_pat(&mut self, pattern: &Pat) {
        self.bind(pattern, None);
    }

    fn visit_type(&mut self, kind: &syn::Type) {
        self.fixing_all(|this| visit::visit_type(this, kind));
    }

    fn visit_generic_argument(&mut self, argument: &syn::GenericArgument) {
        self.fixing_all(|this| visit::visit_generic_argument(this, argument));
    }
}

/// What a pattern binds, or what the left side of an assignment names.
#[derive(Default)]
struct Mentions<'a> {
    names: Vec<&'a Ident>,
    guards: Vec<&'a Expr>,
    has_macro: bool,
}

impl<'a> Visit<'a> for Mentions<'a> {
    fn visit_pat_ident(&mut self, pattern: &'a syn::PatIdent) {
        self.names.push(&pattern.ident);
        visit::visit_pat_ident(self, pattern);
    }

    fn visit_pat_guard(&mut self, pattern: &'a syn::PatGuard) {
        self.visit_pat(&pattern.pat);
        self.guards.push(&pattern.guard);
    }

    fn visit_expr_path(&mut self, path: &'a syn::ExprPath) {
        self.names.extend(path.path.get_ident());
    }

    // rustc does not track what is assigned through a call or a reference.
    fn visit_expr_method_call(&mut self, _: &'a syn::ExprMethodCall) {}
    fn visit_expr_unary(&mut self, _: &'a syn::ExprUnary) {}

    fn visit_macro(&mut self, _: &'a syn::Macro) {
        self.has_macro = true;
    }
}

/// If the expression is a literal, returns it and the position of a leading minus.
fn as_literal(expr: &Expr) -> Option<(&Lit, Option<usize>)> {
    match expr {
        Expr::Lit(literal) => Some((&literal.lit, None)),
        Expr::Unary(syn::ExprUnary { op: UnOp::Neg(minus), expr, .. }) => match &**expr {
            Expr::Lit(literal) => Some((&literal.lit, Some(minus.span.byte_range().start))),
            _ => None,
        },
        _ => None,
    }
}

fn without_parentheses(expr: &Expr) -> &Expr {
    if let Expr::Paren(inner) = expr { without_parentheses(&inner.expr) } else { expr }
}
