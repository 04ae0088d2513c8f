//! Lists the variables that a pattern binds, and finds the edit that makes each of them mutable.

use syn::visit::{self, Visit};
use syn::{Expr, Pat, PatIdent, Type};

use crate::source::edits::{Cause, Edit};
use crate::source::{FileId, end, start};

#[derive(Clone)]
pub struct Binding {
    pub name: String,
    /// The offset of the declaration, and the one at which its scope ends.
    pub declared_at: usize,
    pub scope_end: usize,
    /// `None` if it is mutable as it is written, or cannot be made so.
    pub made_mutable: Option<Edit>,
    /// Whether the source shows that it is a reference. That saves asking rustc.
    pub is_reference: bool,
    /// Whether it is `self`, taken by reference. What it refers to is then lent in its place.
    pub is_receiver: bool,
}

/// Where a pattern's variables are in scope.
#[derive(Clone, Copy)]
pub struct Extent {
    pub file: FileId,
    /// The first offset at which a statement can be added, if there is one.
    pub first_statement: Option<usize>,
    pub end: usize,
}

impl Extent {
    pub fn of_block(file: FileId, block: &syn::Block) -> Self {
        let braces = block.brace_token.span;
        Self { file, first_statement: Some(end(braces.open())), end: end(braces.close()) }
    }

    pub fn of_body(file: FileId, body: &Expr) -> Self {
        match body {
            Expr::Block(body) => Self::of_block(file, &body.block),
            _ => Self { file, first_statement: None, end: end(syn::spanned::Spanned::span(body)) },
        }
    }
}

/// `kind` and `value` are the pattern's type and initial value, as far as they are written.
pub fn of_pattern(
    pattern: &Pat,
    (kind, value): (Option<&Type>, Option<&Expr>),
    extent: Extent,
    function: &str,
) -> Vec<Binding> {
    if let Pat::Type(typed) = pattern {
        return of_pattern(&typed.pat, (Some(&typed.ty), value), extent, function);
    }
    let mut names = Names(Vec::new());
    names.visit_pat(pattern);
    let all = names.0.iter().map(|it| it.ident.to_string()).collect::<Vec<_>>();
    let cause = Cause::Change(format!("{function} mut {}", all.join(" ")));
    let is_simple = matches!(pattern, Pat::Ident(it) if it.by_ref.is_none());
    // Inside a larger pattern, `mut` could change how the value is bound. So all of its variables
    // are declared again, in their order, which keeps the order in which they are dropped.
    let again: String = all.iter().map(|name| format!(" let mut {name} = {name};")).collect();
    let is_reference = matches!(kind, Some(Type::Reference(it)) if it.lifetime.as_ref().is_none_or(|it| it.ident != "static"))
        || matches!(value, Some(Expr::Reference(_)));
    let binding = |found: &PatIdent| Binding {
        name: found.ident.to_string(),
        declared_at: start(found.ident.span()),
        scope_end: extent.end,
        made_mutable: match (found.mutability, found.by_ref) {
            (Some(_), None) => None,
            _ if is_simple => {
                Some(Edit::insert(extent.file, start(found.ident.span()), "mut ", &cause))
            }
            _ => extent.first_statement.map(|at| Edit::insert(extent.file, at, &again, &cause)),
        },
        is_reference: is_reference || found.by_ref.is_some(),
        is_receiver: false,
    };
    names.0.into_iter().map(binding).collect()
}

pub fn of_receiver(receiver: &syn::Receiver, extent: Extent, function: &str) -> Binding {
    let at = start(receiver.self_token.span);
    let is_value = matches!(receiver.kind, syn::ReceiverKind::Value);
    let cause = Cause::Change(format!("{function} mut self"));
    Binding {
        name: "self".into(),
        declared_at: at,
        scope_end: extent.end,
        made_mutable: (is_value && receiver.mutability.is_none())
            .then(|| Edit::insert(extent.file, at, "mut ", &cause)),
        is_reference: false,
        is_receiver: !is_value,
    }
}

struct Names<'a>(Vec<&'a PatIdent>);

impl<'a> Visit<'a> for Names<'a> {
    fn visit_pat_ident(&mut self, found: &'a PatIdent) {
        // A name with a capital is taken for a constant or a variant.
        let is_variable = !found.ident.to_string().starts_with(char::is_uppercase);
        if is_variable && self.0.iter().all(|known| known.ident != found.ident) {
            self.0.push(found);
        }
        visit::visit_pat_ident(self, found);
    }

    fn visit_expr(&mut self, _: &Expr) {}
}
