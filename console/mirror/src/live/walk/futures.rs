//! Adds the futures of a function to the inventory, and decides which of them get marks.

use std::collections::BTreeSet;

use quote::ToTokens;
use syn::ItemImpl;

use super::{Context, Inventory, Walk};
use crate::live::digest::{self, Futures, hash_of};
use crate::live::futures::MARK;
use crate::live::switch::{Function, Owner};
use crate::source::edits::{Cause, Edit};
use crate::source::words;

/// The edits that mark the futures of one function, and the key of that change.
pub(super) struct Marks {
    path: String,
    change: String,
    edits: [Vec<Edit>; 2],
}

impl Walk<'_> {
    pub(super) fn add_futures(
        &mut self,
        function: &Function<'_>,
        path: &str,
        summary: &digest::Function,
    ) -> Option<Futures> {
        let has_blocks = || words(function.body.to_token_stream()).contains(&"async".into());
        let makes_any = summary.text.words.contains("async");
        (makes_any && (function.gives_own_future() || has_blocks())).then_some(())?;
        // An edit of a main loop's body must not change the type of a future in its locals.
        let around = summary.loops.first().filter(|outermost| {
            !function.gives_own_future() && !outermost.body.words.contains("async")
        });
        let fact = around.map_or(&summary.text, |it| &it.around).clone();
        // Generic code of another crate may await it, and the futures of that code get no mark.
        let is_foreign = matches!(function.owner, Owner::Impl(ItemImpl { trait_: Some((it, _)), .. })
            if !self.reader.is_in_workspace(&self.module, it));
        let is_hidden = is_foreign && (function.gives_own_future() || summary.is_opaque);
        let change = format!("{path} marks {:x}", summary.text.hash);
        let edits = function.marks(self.context.cfg, &Cause::Change(change.clone()));
        let edits = edits.filter(|_| !is_hidden);
        // A generic future may await code of a crate that this one does not know.
        let is_generic = summary.is_generic || matches!(function.owner, Owner::Trait(_));
        let is_tracked = edits.is_some() && !is_generic;
        self.inventory.marks.extend(edits.map(|edits| Marks { path: path.into(), change, edits }));
        Some(Futures { fact, mark: None, is_tracked })
    }
}

impl Inventory {
    /// Adds the marks of the futures that may differ from those with which the game was started.
    pub(super) fn mark_futures(&mut self, context: &Context<'_>) {
        let functions = self.digest.functions.iter();
        self.hashes = functions.map(|(path, it)| (path.clone(), (it.text.hash, None))).collect();
        self.digest.inputs.clone_from(&context.changed_files);
        let graph = (!self.marks.is_empty()).then(|| self.digest.inference(true));
        let below = context.outlines.values().filter(|it| it.id != context.outline.id);
        let below = Vec::from_iter(below.map(|it| it.source_hash));
        for (Marks { path, edits, .. }, graph) in self.marks.iter().zip(graph.iter().cycle()) {
            let function = self.digest.functions.get_mut(path);
            let Some(futures) = function.and_then(|it| it.futures.as_mut()) else { continue };
            let hash = hash_of((graph.hashes(&futures.fact), &below));
            self.hashes.entry(path.clone()).and_modify(|it| it.1 = Some(hash));
            if context.originals.is_some_and(|it| it.get(path).is_none_or(|it| it.1 != Some(hash)))
            {
                futures.mark = Some(hash);
                let fill = |it: &Edit| Edit {
                    text: it.text.replace(MARK, &hash.to_string()),
                    ..it.clone()
                };
                self.edits[0].extend(edits[0].iter().map(fill));
                self.edits[1].extend(edits[1].iter().map(fill));
            }
        }
    }

    pub(super) fn settle_marks(&mut self, left_out: &BTreeSet<String>) {
        for Marks { path, .. } in self.marks.iter().filter(|it| left_out.contains(&it.change)) {
            let function = self.digest.functions.get_mut(path);
            if let Some(futures) = function.and_then(|it| it.futures.as_mut()) {
                (futures.mark, futures.is_tracked) = (None, false);
            }
        }
    }
}
