//! Rewrites the names inside the futures of a task.

use std::collections::BTreeMap;

use syn::spanned::Spanned;

use super::{Rewriter, Within};
use crate::codegen::leases::{self, Frame};

impl Rewriter<'_> {
    /// Returns the place in the lease that replaces `word`, or `None` if the word is to stay as it
    /// is.
    pub(super) fn leased_place(&mut self, word: &str) -> Option<String> {
        let frame = self.within.frame?;
        let place = match self.visible(word) {
            Some(name) if name < self.names.len() => leases::place_of_name(&self.names[name]),
            Some(variable) if self.mutable.contains(&word) => {
                if !self.shared.iter().any(|shared| shared == word) {
                    self.shared.push(word.into());
                    self.lent.insert(variable);
                }
                leases::place_of_variable(self.shared.iter().position(|shared| shared == word)?)
            }
            None if word == "self" => leases::WHOLE_GAME.into(),
            _ => return None,
        };
        (self.frames[frame].uses_game, self.has_leases) = (true, true);
        if self.within.move_body && word != "self" {
            self.copies.insert(word.into(), place);
            return None;
        }
        Some(place)
    }

    pub(super) fn in_frame(&mut self, visit: impl FnOnce(&mut Self)) -> Frame {
        let (frame, outer_copies) = (Some(self.frames.len()), std::mem::take(&mut self.copies));
        self.frames.push(Frame::default());
        self.scoped(|this| {
            this.within = Within { own_body: true, move_body: false, frame, ..this.within };
            visit(this);
        });
        self.copies = outer_copies;
        self.frames.pop().expect("it was pushed")
    }

    pub(super) fn bind_around(
        &mut self,
        node: &impl Spanned,
        variables: &BTreeMap<String, String>,
    ) {
        if !variables.is_empty() {
            leases::bind_around(node.span().byte_range(), variables, self.edits);
        }
    }
}
