//! The code that stores a line's variables, and that brings back those of earlier lines.

use std::collections::BTreeMap;

use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, Pat, Stmt};

use super::Lessons;
use super::tokens::Placed;

/// A variable that is in scope at the end of the line.
pub struct Binding {
    pub is_mut: bool,
    /// The expressions that may store it, best first.
    pub ways: Vec<String>,
}

pub fn bindings(source: &str, statements: &[Stmt]) -> BTreeMap<String, Binding> {
    let mut all = Bindings(BTreeMap::new());
    for statement in statements {
        let Stmt::Local(local) = statement else { continue };
        all.visit_pat(&local.pat);
        if let (Pat::Ident(pattern), Some(Expr::Closure(closure))) =
            (&local.pat, local.init.as_ref().map(|init| &*init.expr))
            && let Some(binding) = all.0.get_mut(&pattern.ident.unraw().to_string())
        {
            binding.ways = ways_of_closure(source, closure, &binding.ways[0], binding.is_mut);
        }
    }
    all.0
}

/// A closure's type has no name, so it is kept as something that has.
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

struct Bindings(BTreeMap<String, Binding>);

impl Visit<'_> for Bindings {
    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        let name = pattern.ident.unraw().to_string();
        // With a capital letter it is far more likely a constant or a variant.
        if !name.starts_with(char::is_uppercase) {
            let is_mut = pattern.mutability.is_some() && pattern.by_ref.is_none();
            self.0.insert(name.clone(), Binding { is_mut, ways: vec![format!("r#{name}")] });
        }
        visit::visit_pat_ident(self, pattern);
    }

    fn visit_type(&mut self, _: &syn::Type) {}
}

pub fn keep(name: &str, way: &str) -> String {
    format!("__sideline.variables.keep({name:?}, {way});\n")
}

/// How a line gets an earlier variable.
#[derive(PartialEq)]
pub enum Hold {
    /// It cannot be moved, and so survives a panic.
    Borrowed,
    /// It is put back if the line runs to its end.
    Owned,
    Consumed,
}

impl Hold {
    /// The first that rustc has not refused.
    pub fn of(name: &str, tokens: &[Placed], lessons: &Lessons) -> Self {
        let assigns = |[word, equals]: &[Placed; 2]| {
            word.word() == Some(name) && equals.is_punct('=') && !equals.is_joined('=')
        };
        match lessons.holds.get(name) {
            None => Self::Borrowed,
            Some(1) if tokens.array_windows().any(assigns) => Self::Owned,
            Some(_) => Self::Consumed,
        }
    }
}

pub fn take(name: &str, is_mut: bool, spelling: &str) -> String {
    format!(
        "let {}r#{name} = __sideline.variables.take::<{spelling}>({name:?});\n",
        if is_mut { "mut " } else { "" }
    )
}

pub fn put_back(name: &str) -> String {
    format!("__sideline.variables.put_back({name:?}, r#{name});\n")
}

/// A copy for a task, or else the value itself.
pub fn inherit(name: &str, spelling: &str) -> String {
    format!(
        "let r#{name} = {{ use __sideline_runtime::{{ByCloning as _, ByMoving as _}}; \
         __sideline_runtime::Inherited::<{spelling}>(::core::marker::PhantomData)\
         .__sideline_inherit(&mut __sideline.variables, {name:?}) }};\n"
    )
}
