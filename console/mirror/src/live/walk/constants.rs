//! Gives constants the values that the user has tuned, as an edit of their source would.

use std::ops::Range;

use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Expr, Type};

use super::Inventory;
use crate::live::digest::hash_of;
use crate::live::probe::Probe;
use crate::source::FileId;
use crate::source::edits::{Cause, Edit};

pub(super) struct Constant {
    path: String,
    file: FileId,
    kind: String,
    value: Range<usize>,
}

impl Constant {
    pub(super) fn new(path: &str, file: FileId, kind: &Type, value: &Expr) -> Self {
        Self {
            path: path.into(),
            file,
            kind: kind.to_token_stream().to_string(),
            value: value.span().byte_range(),
        }
    }
}

impl Inventory {
    /// Returns the edits, each with the id of its probe.
    pub(super) fn tune_constants(&mut self, probes: &[Probe]) -> Vec<(u64, Edit)> {
        let mut edits = Vec::new();
        for probe in probes {
            let meant = Vec::from_iter(self.constants.iter().filter(|it| probe.is_for(&it.path)));
            let shortest = meant.iter().find(|it| !it.path.contains("::"));
            let Some(Constant { path, file, kind, value }) =
                shortest.or(meant.first().filter(|_| meant.len() == 1))
            else {
                let paths = Vec::from_iter(meant.iter().map(|it| format!("`{}`", it.path)));
                let error = format!("write the path of one of these: {}", paths.join(", "));
                self.digest.probes.extend((!meant.is_empty()).then(|| (probe.id, vec![error])));
                continue;
            };
            // Everything that depends on the constant must be judged as edited.
            if let Some(known) = self.digest.values.get_mut(path) {
                known.fact.hash = hash_of((known.fact.hash, &probe.statement));
            }
            let cause = &Cause::Change(probe.change());
            let opening = format!("{{ let mut __sideline_it: {kind} = ");
            let closing = format!("; {} __sideline_it }}", probe.statement);
            edits.push((probe.id, Edit::insert(*file, value.start, opening, cause)));
            edits.push((probe.id, Edit::insert(*file, value.end, closing, cause)));
            self.digest.probes.insert(probe.id, Vec::new());
        }
        edits
    }
}
