//! Generates the code that stores a line's variables, and the code that fetches those of earlier
//! lines.

use std::collections::{BTreeMap, BTreeSet};

use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, Pat, Stmt};

use super::Adjustments;
use super::declarations::{Role, Text};
use crate::codegen::memory::{Definitions, Variable};

/// A variable that is in scope at the end of the line.
pub struct Binding {
    pub is_mut: bool,
    /// Whether a later line may assign to the variable if it has no value.
    pub can_be_set: bool,
    /// The expressions that may be able to store the variable, best first.
    pub ways: Vec<String>,
}

impl Binding {
    fn new(name: &str, is_mut: bool) -> Self {
        Self { is_mut, can_be_set: is_mut, ways: vec![format!("r#{name}")] }
    }
}

pub fn bindings(text: Text<'_>, definitions: &Definitions) -> BTreeMap<String, Binding> {
    let mut all = BTreeMap::new();
    for (statement, role) in text.statements.iter().zip(text.roles) {
        let local = match (statement, role) {
            (Stmt::Local(local), Role::AsWritten) => local,
            (_, Role::Binds(bound)) => {
                all.extend(
                    bound.iter().map(|(name, is_mut)| (name.clone(), Binding::new(name, *is_mut))),
                );
                continue;
            }
            _ => continue,
        };
        // A capitalised name is taken for a constant or a variant wherever it can be one.
        let can_fail = local.init.as_ref().is_some_and(|init| init.diverge.is_some());
        let is_variable = |name: &str| {
            !name.starts_with(char::is_uppercase) || !can_fail && definitions.get(name).is_none()
        };
        for (name, is_mut) in
            idents_in(&local.pat).into_iter().filter(|(name, _)| is_variable(name))
        {
            let mut binding = Binding::new(&name, is_mut);
            binding.can_be_set |= local.init.is_none();
            if let (Pat::Ident(_), Some(Expr::Closure(closure))) =
                (&local.pat, local.init.as_ref().map(|init| &*init.expr))
            {
                binding.ways = ways_of_closure(text.source, closure, &binding.ways[0], is_mut);
                binding.can_be_set = false;
            }
            all.insert(name, binding);
        }
    }
    all
}

/// The names that a pattern may bind.
pub fn names_in(pattern: &Pat) -> impl Iterator<Item = String> + use<> {
    idents_in(pattern).into_iter().map(|(name, _)| name)
}

/// Returns the identifiers in a pattern, each with whether it is `mut`.
fn idents_in(pattern: &Pat) -> Vec<(String, bool)> {
    struct Idents(Vec<(String, bool)>);
    impl Visit<'_> for Idents {
        fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
            let is_mut = pattern.mutability.is_some() && pattern.by_ref.is_none();
            self.0.push((pattern.ident.unraw().to_string(), is_mut));
            visit::visit_pat_ident(self, pattern);
        }

        fn visit_type(&mut self, _: &syn::Type) {}
    }
    let mut idents = Idents(Vec::new());
    idents.visit_pat(pattern);
    idents.0
}

/// The variables that are given a whole new value, as in `a = 1` and `(a, b) = (1, 2)`.
pub fn assigned(statements: &[Stmt]) -> BTreeSet<String> {
    struct Assigned(BTreeSet<String>);
    impl Assigned {
        fn note(&mut self, left: &Expr) {
            match left {
                Expr::Path(it) => {
                    self.0.extend(it.path.get_ident().map(|name| name.unraw().to_string()))
                }
                Expr::Paren(it) => self.note(&it.expr),
                Expr::Tuple(syn::ExprTuple { elems, .. })
                | Expr::Array(syn::ExprArray { elems, .. })
                | Expr::Call(syn::ExprCall { args: elems, .. }) => {
                    elems.iter().for_each(|it| self.note(it))
                }
                Expr::Struct(it) => it.fields.iter().for_each(|field| self.note(&field.expr)),
                _ => {}
            }
        }
    }
    impl Visit<'_> for Assigned {
        fn visit_expr_assign(&mut self, assignment: &syn::ExprAssign) {
            self.note(&assignment.left);
            visit::visit_expr_assign(self, assignment);
        }

        fn visit_item(&mut self, _: &syn::Item) {}
    }
    let mut assigned = Assigned(BTreeSet::new());
    statements.iter().for_each(|statement| assigned.visit_stmt(statement));
    assigned.0
}

/// Returns the ways to store a closure. Its own type has no name, so it is converted to a type that
/// has one.
fn ways_of_closure(
    source: &str,
    closure: &syn::ExprClosure,
    name: &str,
    is_mut: bool,
) -> Vec<String> {
    let input = |pattern: &Pat| match pattern {
        Pat::Type(typed) => &source[typed.ty.span().byte_range()],
        _ => "_",
    };
    let output = match &closure.output {
        syn::ReturnType::Type(_, kind) => &source[kind.span().byte_range()],
        syn::ReturnType::Default => "_",
    };
    let signature = format!(
        "({}) -> {output}",
        closure.inputs.iter().map(input).collect::<Vec<_>>().join(", ")
    );
    let boxed = |kind: &str| {
        (
            format!("::std::boxed::Box<dyn {kind}{signature}>"),
            format!("::std::boxed::Box::new({name})"),
        )
    };
    let pointer = closure.capture.is_none().then(|| (format!("fn{signature}"), name.to_owned()));
    let shared = (!is_mut)
        .then(|| (format!("&dyn Fn{signature}"), format!("__sideline_runtime::share({name})")));
    let ways = pointer
        .into_iter()
        .chain(shared)
        .chain([boxed(if is_mut { "FnMut" } else { "Fn" }), boxed("FnOnce")]);
    ways.map(|(kind, value)| {
        format!("{{ let __sideline_kept: {kind} = {value}; __sideline_kept }}")
    })
    .collect()
}

pub fn keep(name: &str, way: &str) -> String {
    format!("__sideline.variables.keep({name:?}, {way});\n")
}

/// Returns code that stores only the type of a variable without a value. The assignment in it makes
/// rustc infer that type.
pub fn keep_unset(name: &str) -> String {
    format!(
        "{{ let __sideline_unset = __sideline_runtime::Unset(::core::marker::PhantomData); \
         if false {{ r#{name} = __sideline_unset.value(); {} }} \
         __sideline.variables.keep_unset({name:?}, __sideline_unset); }}\n",
        keep(name, &format!("r#{name}")).trim_end()
    )
}

/// How a line holds an earlier variable.
#[derive(PartialEq)]
pub enum Hold {
    /// The line cannot move the value, which therefore survives a panic.
    Borrowed,
    /// The line owns the value, and puts it back if it runs to its end.
    Owned,
    Consumed,
}

impl Hold {
    /// Returns the first way of holding the variable that rustc has not refused.
    pub fn of(
        name: &str,
        variable: &Variable,
        assigned: &BTreeSet<String>,
        adjustments: &Adjustments,
    ) -> Self {
        // A variable without a value cannot be borrowed.
        match adjustments.holds.get(name).copied().unwrap_or(0) + usize::from(!variable.has_value) {
            0 => Self::Borrowed,
            1 if assigned.contains(name) => Self::Owned,
            _ => Self::Consumed,
        }
    }
}

pub fn take(name: &str, variable: &Variable, spelling: &str) -> String {
    let binding = format!("let {}r#{name}", if variable.is_mut { "mut " } else { "" });
    match variable.has_value {
        true => format!("{binding} = __sideline.variables.take::<{spelling}>({name:?});\n"),
        false => format!("{binding}: {spelling};\n"),
    }
}

pub fn put_back(name: &str) -> String {
    format!("__sideline.variables.put_back({name:?}, r#{name});\n")
}

/// Returns code that gives a task a clone of the variable, or the value itself if it cannot be
/// cloned.
pub fn inherit(name: &str, spelling: &str) -> String {
    format!(
        "let r#{name} = {{ use __sideline_runtime::{{ByCloning as _, ByMoving as _}}; \
         __sideline_runtime::Inherited::<{spelling}>(::core::marker::PhantomData)\
         .__sideline_inherit(&mut __sideline.variables, {name:?}) }};\n"
    )
}
