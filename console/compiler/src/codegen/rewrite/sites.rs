//! Finds the places in the game that a line may change.

use sideline_common::messages::line::Write;
use sideline_common::text::command::is_constant;
use syn::ext::IdentExt;
use syn::{Expr, UnOp};

use super::Rewriter;
use crate::codegen::extent;
use crate::codegen::sites::{Candidate, Root, Use};
use crate::game::Home;

/// The methods that lead to a place without changing anything, besides those whose names end in `_mut`.
const ACCESSORS: &str =
    "as_ref component expect find first get last next nth query query_filtered single unwrap";

/// The methods that lead into a cell or a lock.
const UNLOCKERS: &str = "borrow_mut lock write";

/// The methods that may change something through a shared reference.
const INTERIOR_WRITERS: &str =
    "borrow_mut fetch_add fetch_sub lock replace set store swap take update write";

const APPENDERS: &str = "append extend extend_from_slice push";

/// Guessing that these change their receivers saves a compilation. So it does for `set_…` and `…_mut`.
const WRITERS: &str = "clear dedup drain entry fill insert pop push_back push_front push_str remove \
    retain reverse sort sort_by sort_by_key swap_remove truncate";

fn has(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|it| it == name)
}

impl Rewriter<'_> {
    pub(super) fn add_receiver(&mut self, call: &syn::ExprMethodCall) {
        let name = call.method.to_string();
        let is_appender = has(APPENDERS, &name);
        let is_likely = is_appender
            || has(WRITERS, &name)
            || name.starts_with("set_")
            || name.ends_with("_mut");
        let write = if is_appender { Write::Appending } else { Write::Any };
        self.add_site(
            &call.receiver,
            Use::Doubtful { is_likely, is_interior: has(INTERIOR_WRITERS, &name) },
            write,
        );
    }

    pub(super) fn add_assignment(&mut self, left: &Expr, right: &Expr) {
        let whole = extent::start(left)..extent::end(right);
        let mut open = vec![left];
        while let Some(target) = open.pop() {
            match target {
                Expr::Tuple(it) => open.extend(&it.elems),
                Expr::Array(it) => open.extend(&it.elems),
                Expr::Call(it) => open.extend(&it.args),
                Expr::Struct(it) => open.extend(
                    it.fields.iter().filter(|it| it.colon_token.is_some()).map(|it| &it.expr),
                ),
                _ if std::ptr::eq(target, left) => {
                    self.add_site(left, Use::Assigned(whole.clone()), Write::Assignment)
                }
                _ => self.add_site(target, Use::Borrowed, Write::Assignment),
            }
        }
    }

    /// Adds an expression that is borrowed mutably only if its type or a pattern says so.
    pub(super) fn add_operand(&mut self, expr: &Expr) {
        self.add_site(expr, Use::Doubtful { is_likely: false, is_interior: false }, Write::Any);
    }

    /// Does nothing unless the expression is a place in the game.
    pub(super) fn add_site(&mut self, expr: &Expr, usage: Use, write: Write) {
        if self.within.item || self.within.move_body || self.within.frame.is_some() {
            return;
        }
        let (mut inner, mut calls, mut spine) = (expr, Vec::new(), Vec::new());
        let mut keys = Vec::new();
        let start = loop {
            inner = match inner {
                Expr::Field(it) => &it.base,
                Expr::Index(it) => {
                    keys.push(&*it.index);
                    &it.expr
                }
                Expr::Paren(it) => &it.expr,
                Expr::Unary(it) if matches!(it.op, UnOp::Deref(_)) => &it.expr,
                // The result of a call is no place, but it may lead to one.
                Expr::Try(it) if !std::ptr::eq(inner, expr) => &it.expr,
                Expr::MethodCall(it) if !std::ptr::eq(inner, expr) => {
                    calls.push(it.method.to_string());
                    keys.extend(&it.args);
                    spine.extend(it.args.iter().chain([&*it.receiver]).map(range_of));
                    &it.receiver
                }
                Expr::Path(it) if it.qself.is_none() => break &it.path,
                _ => return,
            };
        };
        let (Some(root), range) = (self.root_of(start), range_of(expr)) else { return };
        let is_outside = matches!(root, Root::Outside);
        let is_accessor = |name: &String| match has(UNLOCKERS, name) {
            // What is inside a local's lock can be copied only before the line has taken that lock.
            true => is_outside,
            false => name.ends_with("_mut") || has(ACCESSORS, name),
        };
        if calls.iter().all(is_accessor)
            && (!is_outside || matches!(usage, Use::Assigned(_)))
            && !self.spines.contains(&range)
        {
            self.spines.extend(spine);
            let is_stable = keys.iter().all(|key| self.is_stable(key, start));
            self.sites.push(Candidate {
                range,
                root,
                usage,
                write,
                has_calls: !calls.is_empty(),
                is_stable,
            });
        }
    }

    /// Returns whether an index or an argument can be evaluated again later, and then gives the same.
    fn is_stable(&self, key: &Expr, root: &syn::Path) -> bool {
        match key {
            Expr::Lit(_) => true,
            Expr::Paren(it) => self.is_stable(&it.expr, root),
            Expr::Reference(it) => self.is_stable(&it.expr, root),
            Expr::Unary(it) => self.is_stable(&it.expr, root),
            Expr::Path(it) => {
                it.path.get_ident().is_some_and(|name| root.is_ident(name))
                    || self.root_of(&it.path).is_none()
            }
            // Such as `Id(3)` or `Entity::from_bits(3)`.
            Expr::Call(call) if let Expr::Path(callee) = &*call.func => {
                let name =
                    callee.path.segments.last().map_or(String::new(), |it| it.ident.to_string());
                (name.starts_with(char::is_uppercase) || name.starts_with("from"))
                    && call.args.iter().all(|it| self.is_stable(it, root))
            }
            _ => false,
        }
    }

    fn root_of(&self, path: &syn::Path) -> Option<Root> {
        let word = path.segments.last()?.ident.unraw().to_string();
        let Some(at) = self.visible(&word).filter(|_| path.get_ident().is_some()) else {
            return if word == "self" {
                Some(Root::Receiver)
            } else {
                is_constant(&word).then_some(Root::Outside)
            };
        };
        match (self.names.get(at), self.named_place(&word)) {
            (Some(name), _) if name.home == Home::Console => Some(Root::Outside),
            (Some(_), _) => Some(Root::Name(at)),
            (_, Some(place)) if !place.is_mut => None,
            (_, Some(place)) if place.root == "self" => Some(Root::Receiver),
            (_, place) => {
                let at =
                    self.names.iter().position(|it| Some(&it.name) == place.map(|it| &it.root))?;
                Some(if self.names[at].home == Home::Console {
                    Root::Outside
                } else {
                    Root::Name(at)
                })
            }
        }
    }
}

fn range_of(expr: &Expr) -> std::ops::Range<usize> {
    extent::start(expr)..extent::end(expr)
}
