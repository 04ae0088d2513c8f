//! Finds what a piece of code hands out that may outlive an edit: closures, and functions as values.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Expr, Item, PatIdent, Token};

use super::digest::Words;
use crate::source::last_name;

/// The methods of std whose closures are gone long before the next frame. If an iterator is kept, its
/// type has the closure in it, which the agent sees.
const ADAPTERS: &str = "all and_modify and_then any binary_search_by binary_search_by_key dedup_by_key \
    filter filter_map find find_map flat_map fold for_each get_or_insert_with inspect is_none_or \
    is_ok_and is_some_and map map_err map_or map_or_else map_while max_by max_by_key min_by min_by_key \
    ok_or_else or_else or_insert_with partition position reduce resize_with retain retain_mut \
    skip_while sort_by sort_by_key sort_unstable_by sort_unstable_by_key take_while then try_fold \
    try_for_each unwrap_or_else with with_borrow with_borrow_mut";

/// The schedules of Bevy that have run before the first edit.
const START_UP: [&str; 3] = ["PreStartup", "Startup", "PostStartup"];

#[derive(Default)]
pub struct Uses {
    pub closures: TokenStream,
    /// The conditions and bodies of each `loop` and `while`.
    pub loops: TokenStream,
    pub has_for: bool,
    /// The arguments of each `spawn`.
    pub spawned: TokenStream,
    /// The functions that are given a closure in an argument, and those whose result is not awaited.
    takers: Words,
    pub called: Words,
    /// The variables that hold closures, and whether a closure goes anywhere else.
    closure_variables: Words,
    has_loose_closure: bool,
    /// The functions whose arguments are being visited.
    callees: Vec<String>,
    paths: Words,
    variables: Words,
    is_in_closure: bool,
    is_in_loop: bool,
}

impl Uses {
    /// Returns the names that may be functions which are used as values.
    pub fn held(&self) -> impl Iterator<Item = String> {
        self.paths.difference(&self.variables).cloned()
    }

    /// Returns the functions that get the closures, or `None` if that cannot be told.
    pub fn takers(&self) -> Option<Words> {
        (!self.has_loose_closure && self.closure_variables.is_disjoint(&self.paths))
            .then(|| self.takers.clone())
    }

    fn visit_call<'e>(&mut self, callee: String, arguments: impl Iterator<Item = &'e Expr>) {
        let is_spawn = callee.starts_with("spawn");
        self.callees.push(callee);
        for argument in arguments {
            // Bevy spawns entities too, but those are no closures or paths.
            if is_spawn && matches!(argument, Expr::Closure(_) | Expr::Async(_) | Expr::Path(_)) {
                argument.to_tokens(&mut self.spawned);
            }
            self.visit_expr(argument);
        }
        self.callees.pop();
    }

    fn visit_argument(&mut self, argument: &Expr) {
        match argument {
            Expr::Closure(closure) => visit::visit_expr_closure(self, closure),
            Expr::Path(_) => {}
            _ => self.visit_expr(argument),
        }
    }
}

impl Visit<'_> for Uses {
    fn visit_expr(&mut self, expr: &Expr) {
        let outer = (self.is_in_closure, self.is_in_loop);
        self.has_for |= matches!(expr, Expr::ForLoop(_));
        match expr {
            Expr::Closure(_) | Expr::Async(_) if !self.is_in_closure => {
                expr.to_tokens(&mut self.closures);
                self.takers.extend(self.callees.iter().cloned());
                self.has_loose_closure |= self.callees.is_empty();
                self.is_in_closure = true;
            }
            Expr::Loop(_) | Expr::While(_) if !self.is_in_loop => {
                expr.to_tokens(&mut self.loops);
                self.is_in_loop = true;
            }
            Expr::Path(it) => {
                let start =
                    if it.path.segments.len() > 1 || it.qself.is_some() { "::" } else { "" };
                self.paths.insert(format!("{start}{}", last_name(&it.path)));
            }
            Expr::Await(it)
                if let Expr::Call(call) = &*it.base
                    && let Expr::Path(callee) = &*call.func =>
            {
                return self.visit_call(last_name(&callee.path), call.args.iter());
            }
            Expr::Await(it) if let Expr::MethodCall(call) = &*it.base => {
                self.visit_expr(&call.receiver);
                return self.visit_call(call.method.to_string(), call.args.iter());
            }
            Expr::Call(call) if let Expr::Path(callee) = &*call.func => {
                self.called.insert(last_name(&callee.path));
                return self.visit_call(last_name(&callee.path), call.args.iter());
            }
            Expr::MethodCall(call) if ADAPTERS.split_whitespace().any(|it| call.method == it) => {
                self.visit_expr(&call.receiver);
                return call.args.iter().for_each(|argument| self.visit_argument(argument));
            }
            Expr::MethodCall(call)
                if let Some(Expr::Path(first)) = call.args.first()
                    && START_UP.contains(&&*last_name(&first.path)) =>
            {
                return self.visit_expr(&call.receiver);
            }
            Expr::MethodCall(call) => {
                self.called.insert(call.method.to_string());
                self.visit_expr(&call.receiver);
                return self.visit_call(call.method.to_string(), call.args.iter());
            }
            _ => {}
        }
        visit::visit_expr(self, expr);
        (self.is_in_closure, self.is_in_loop) = outer;
    }

    fn visit_local(&mut self, local: &syn::Local) {
        let is_closure = local.init.as_ref().is_some_and(|it| matches!(*it.expr, Expr::Closure(_)));
        let was_loose = self.has_loose_closure;
        visit::visit_local(self, local);
        if let (syn::Pat::Ident(variable), true) = (&local.pat, is_closure) {
            self.closure_variables.insert(variable.ident.to_string());
            self.has_loose_closure = was_loose;
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let arguments = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        arguments.iter().flatten().for_each(|argument| self.visit_expr(argument));
    }

    fn visit_pat_ident(&mut self, pattern: &PatIdent) {
        self.variables.insert(pattern.ident.to_string());
        visit::visit_pat_ident(self, pattern);
    }

    fn visit_item(&mut self, _: &Item) {}
}
