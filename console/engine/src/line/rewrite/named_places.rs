//! The names that earlier lines have given to places in the game.

use syn::Expr;
use syn::ext::IdentExt;
use syn::visit::Visit;

use super::Rewriter;
use crate::line::leases;
use crate::memory::Place;

/// How the name of a place is used.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// As the reference that it was declared as.
    Value,
    /// Only to reach what it refers to, which borrows no more of the game than that needs.
    Place,
}

impl<'a> Rewriter<'a> {
    /// What stands for a named place, or for a name in a task. `None` if the word is to stay.
    pub(super) fn replacement(&mut self, word: &str, form: Form) -> Option<String> {
        let Some(place) = self.named_place(word) else { return self.leased_place(word) };
        let root = self.names.iter().position(|name| name.name == place.root);
        let root = match (self.within.frame, root) {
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
        Some(if form == Form::Place && place.is_mut { format!("({whole})") } else { reference })
    }

    /// For what a field or an index is taken of.
    pub(super) fn visit_base(&mut self, base: &Expr) {
        if let Expr::Path(path) = base
            && let Some(ident) = path.path.get_ident()
            && let word = ident.unraw().to_string()
            && self.named_place(&word).is_some()
            && let Some(place) = self.replacement(&word, Form::Place)
        {
            return self.edits.replace(ident.span().byte_range(), &place);
        }
        self.visit_expr(base);
    }

    fn named_place(&self, word: &str) -> Option<&'a Place> {
        let at = self.visible(word)?.checked_sub(self.names.len() + self.variables.len())?;
        Some(self.places[at].1)
    }
}
