//! Rewrites the names that earlier lines have given to places in the game.

use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{Expr, UnOp};

use super::Rewriter;
use crate::codegen::leases;
use crate::codegen::memory::Place;

/// How the name of a place is used.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// It is used as the reference that it was declared as.
    Value,
    /// It is used only to reach what it refers to, which borrows no more of the game than
    /// necessary.
    Place,
    /// It is only formatted.
    Shared,
}

impl<'a> Rewriter<'a> {
    /// Returns the source that replaces a named place, or a name in a task. Returns `None` if the
    /// word is to stay.
    pub(super) fn replacement(&mut self, word: &str, form: Form) -> Option<String> {
        let Some(place) = self.named_place(word) else { return self.leased_place(word) };
        let root = self.names.iter().position(|name| name.name == place.root);
        let root = match (self.within.frame, root) {
            (_, None) if place.root != "self" => {
                let reason =
                    format!("`{word}` is part of `{}`, which is not in scope here", place.root);
                return Some(format!("::core::compile_error!({reason:?})"));
            }
            (Some(frame), root) => {
                (self.frames[frame].uses_game, self.has_leases) = (true, true);
                root.map_or(leases::WHOLE_GAME.into(), |at| leases::place_of_name(&self.names[at]))
            }
            (None, Some(at)) => {
                self.roots.insert(at);
                format!("__sideline_root_{at}!()")
            }
            (None, None) => "(*self)".into(),
        };
        self.lent
            .extend(place.keys.iter().filter_map(|key| self.index_of(key)).collect::<Vec<_>>());
        let whole = format!("{}{root}{}", place.before, place.after);
        let reference = format!("(&{}{whole})", if place.is_mut { "mut " } else { "" });
        if self.within.move_body {
            self.copies.insert(word.into(), reference);
            return None;
        }
        // A macro groups the expression as parentheses would, and rustc never warns that it is
        // unnecessary.
        Some(match form {
            // The temporary is immutable, since a change to it would silently be lost.
            _ if !place.is_mut => format!("__sideline_same!(*&&{whole})"),
            Form::Value => format!("__sideline_same!(&mut {whole})"),
            Form::Place => format!("__sideline_same!({whole})"),
            Form::Shared => format!("__sideline_same!(&{whole})"),
        })
    }

    /// Visits an expression whose value is used in that form.
    pub(super) fn visit_as(&mut self, expr: &Expr, form: Form) {
        if let Some((word, _)) = self.place_in(expr)
            && let Some(place) = self.replacement(&word, form)
        {
            return self.edits.replace(expr.span().byte_range(), &place);
        }
        self.visit_expr(expr);
    }

    /// Visits the operand of a unary operator. `*name` becomes the place itself, so reading it
    /// borrows nothing mutably.
    pub(super) fn visit_operand(&mut self, unary: &syn::ExprUnary) {
        match (&unary.op, self.place_in(&unary.expr)) {
            (UnOp::Deref(star), Some((_, place))) if place.is_mut && !self.within.move_body => {
                self.edits.replace(star.span.byte_range(), " ");
                self.visit_as(&unary.expr, Form::Place);
            }
            _ => self.visit_expr(&unary.expr),
        }
    }

    /// Visits what is assigned to or mutably borrowed. The name of a place can be neither.
    pub(super) fn visit_changed(&mut self, expr: &Expr) {
        let Some((word, _)) = self.place_in(expr) else { return self.visit_expr(expr) };
        let reason = format!(
            "`{word}` names a place, and cannot be pointed at another; write `*{word}` for what is there, or declare it again with `let`"
        );
        self.edits
            .replace(expr.span().byte_range(), &format!("::core::compile_error!({reason:?})"));
    }

    fn place_in(&self, expr: &Expr) -> Option<(String, &'a Place)> {
        let Expr::Path(path) = expr else { return None };
        let word = path.path.get_ident()?.unraw().to_string();
        self.named_place(&word).map(|place| (word, place))
    }

    pub(super) fn named_place(&self, word: &str) -> Option<&'a Place> {
        let at = self.visible(word)?.checked_sub(self.names.len() + self.variables.len())?;
        Some(self.places[at].1)
    }
}
