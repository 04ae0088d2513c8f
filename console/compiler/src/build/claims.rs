//! Checks that a line's library agrees with every earlier one about the declared types and statics.
//!
//! The identity of a declared type is a hash of the text that decides its layout. That cannot cover
//! what a macro computes or reads. So each library also states how rustc resolved each type, and a
//! library that contradicts an earlier statement is never run.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;
use std::time::SystemTime;

use crate::codegen::{Claim, Evidence};
use crate::system::key::Key;

/// What a library states about its types, by the symbol of each statement. A statement can be
/// missing because of a `cfg`.
pub type Stated = BTreeMap<String, String>;

/// What the libraries that have been allowed to run have stated, by label.
#[derive(Default)]
pub struct Claims(HashMap<String, Key>);

impl Claims {
    /// Returns the claims that contradict an earlier library. `started` is when this library's
    /// build began.
    pub fn check<'a>(
        &mut self,
        claims: &'a [Claim],
        stated: &Stated,
        has_empty_slot: bool,
        started: SystemTime,
    ) -> Vec<&'a Claim> {
        let value = |claim: &Claim| match &claim.evidence {
            Evidence::Layout(symbol) | Evidence::Static(symbol) => {
                stated.get(symbol).map(|it| Key::default().with(it))
            }
            Evidence::File(file) => Some(digest(file, started)),
            Evidence::Impls(digest) => Some(*digest),
        };
        let all: Vec<_> = claims.iter().filter_map(|it| Some((it, value(it)?))).collect();
        let differs = |(claim, value): &&(&Claim, Key)| {
            self.0.get(&claim.label).is_some_and(|earlier| earlier != value)
        };
        let mut broken: Vec<&Claim> = all.iter().filter(differs).map(|(claim, _)| *claim).collect();
        broken.dedup_by_key(|claim| &claim.renewal);
        for (claim, value) in all {
            // A type may gain impls, unless one could fill a slot that this library has left empty.
            if matches!(claim.evidence, Evidence::Impls(_)) && !has_empty_slot {
                continue;
            }
            // A library that never runs still supplies its new statics to later ones. Their types
            // may be exactly the ones that it got wrong, so they get a value that no later library
            // can match.
            let is_static = matches!(claim.evidence, Evidence::Static(_));
            let value = if broken.is_empty() { Some(value) } else { is_static.then(Key::fresh) };
            value.inspect(|&value| _ = self.0.entry(claim.label.clone()).or_insert(value));
        }
        broken
    }
}

/// Hashes a file. If it was saved while rustc ran, the content that rustc saw is unknown, so the
/// result matches nothing.
fn digest(file: &Path, started: SystemTime) -> Key {
    let content = fs::read(file);
    let modified = fs::metadata(file).and_then(|facts| facts.modified());
    match (content, modified) {
        (Ok(content), Ok(time)) if !(started..=SystemTime::now()).contains(&time) => {
            Key::default().with(content)
        }
        _ => Key::fresh(),
    }
}

/// Returns a warning if a module's file has statics. Lines can share a static only if it was typed
/// at the prompt.
pub fn warn_of_statics(file: &Path) -> Option<String> {
    let text = fs::read_to_string(file).ok().filter(|_| file.extension() == Some("rs".as_ref()))?;
    let has_one = sideline_common::text::syntax::scan(&text)
        .into_iter()
        .any(|(range, _)| &text[range] == "static");
    has_one.then(|| {
        format!(
            "the statics in {} start again in each line; declare them at the prompt, or use `:exec`",
            file.display()
        )
    })
}
