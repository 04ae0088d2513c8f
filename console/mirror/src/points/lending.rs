//! Decides how each local is lent. It is first lent in the most useful way, and rustc's errors then
//! show which locals must be lent less freely, or left out.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::source::edits::Edit;

const UNSET: &str = "it may have no value yet";
const MOVED: &str = "it was moved";

pub struct Local {
    pub name: String,
    pub key: String,
    /// A hash of the rows that mention the local. A verdict lasts until one of them changes.
    pub evidence: u64,
    pub first_choice: Verdict,
    pub is_receiver: bool,
    /// Whether the game's own code may use it after the point.
    pub is_live: bool,
    pub made_mutable: Option<Edit>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Verdict {
    Owned,
    Borrowing,
    Shared,
    /// Left out so that the local with this key, which it borrows from, can be lent more freely.
    Yields(String),
    LeftOut(String),
}

#[derive(Default, Serialize, Deserialize)]
pub struct Verdicts {
    /// The evidence and the verdict for each local that is not lent by its first choice.
    lending: BTreeMap<String, (u64, Verdict)>,
    /// The locals whose values a main loop moves out and back, each after the name of that loop.
    pub moved: BTreeSet<(String, String)>,
}

/// An error of rustc's that involves the lending of locals.
pub struct Objection<'a> {
    pub code: &'a str,
    pub message: &'a str,
    pub is_about_static: bool,
    /// The local that the error is at, and the others that it points to.
    pub primary: Option<&'a Local>,
    pub others: Vec<&'a Local>,
    /// The row of the game's own code that it points to.
    pub row: Option<usize>,
}

impl Local {
    /// Returns the expression that lends the local and the edit that it needs, or else the reason
    /// why the local is left out.
    pub fn lend(&self, verdicts: &Verdicts) -> Result<(String, Option<&Edit>), String> {
        let (way, borrow, needs) = match verdicts.of(self) {
            Verdict::Owned => ("owned", "&mut ", self.made_mutable.as_ref()),
            Verdict::Borrowing => ("borrowing", "&mut ", self.made_mutable.as_ref()),
            Verdict::Shared => ("shared", "&", None),
            Verdict::Yields(owner) => {
                let owner = owner.rsplit(' ').next().unwrap_or_default();
                return Err(format!("it borrows from `{owner}`; use that"));
            }
            Verdict::LeftOut(reason) => return Err(reason.clone()),
        };
        let (name, star) = (&self.name, if self.is_receiver { "*" } else { "" });
        let bare = name.trim_start_matches("r#");
        Ok((format!("__sideline::Local::{way}({bare:?}, {borrow}{star}{name}), "), needs))
    }

    /// Returns whether the code after the point uses it, but only once it has given it a value.
    pub fn is_set_later(&self, verdicts: &Verdicts) -> bool {
        self.is_live && matches!(verdicts.of(self), Verdict::LeftOut(reason) if reason == UNSET)
    }

    pub fn was_moved(&self, verdicts: &Verdicts) -> bool {
        matches!(verdicts.of(self), Verdict::LeftOut(reason) if reason.starts_with(MOVED))
    }

    /// Returns statements with which a closure borrows the whole local as freely as it is lent.
    pub fn capture(&self, verdicts: &Verdicts) -> Option<String> {
        let name = &self.name;
        match verdicts.of(self) {
            Verdict::Yields(_) | Verdict::LeftOut(_) => None,
            Verdict::Shared => Some(format!("let _ = &{name}; ")),
            _ if self.is_receiver => Some(format!("let _ = &{name}; let _ = &mut *{name}; ")),
            _ => Some(format!("let _ = &mut {name}; ")),
        }
    }
}

impl Verdicts {
    pub fn of<'a>(&'a self, local: &'a Local) -> &'a Verdict {
        let known =
            self.lending.get(&local.key).filter(|(evidence, _)| *evidence == local.evidence);
        known.map_or(&local.first_choice, |(_, verdict)| verdict)
    }

    /// Returns whether that changes anything.
    pub fn set(&mut self, local: &Local, verdict: Verdict) -> bool {
        let is_new = !matches!(self.of(local), Verdict::LeftOut(_)) && *self.of(local) != verdict;
        if is_new {
            self.lending.insert(local.key.clone(), (local.evidence, verdict));
        }
        is_new
    }

    /// Lends less wherever rustc has objected, and returns whether that changes anything.
    pub fn learn(&mut self, objections: &[Objection<'_>], locals: &[&Local]) -> bool {
        let is_owned = |local: &&Local| *self.of(local) == Verdict::Owned;
        let not_static: Vec<&Local> = (objections.iter().filter(|it| it.is_about_static))
            .flat_map(|it| it.primary.iter().chain(&it.others).copied().filter(is_owned))
            .collect();
        // A borrow that must last forever conflicts with much else, so it is dealt with first.
        let sure = objections.iter().filter(|it| not_static.is_empty() || it.is_about_a_value());
        let mut changes: Vec<_> = sure.filter_map(|objection| self.judge(objection)).collect();
        changes.extend(not_static.into_iter().map(|local| (local, Verdict::Borrowing)));
        // If an owner is restricted even so, as by a guard's `drop`, its borrowers gave way in vain.
        let restricted: Vec<Verdict> = (changes.iter())
            .filter(|(owner, verdict)| {
                matches!(verdict, Verdict::Shared | Verdict::LeftOut(_))
                    && !matches!(self.of(owner), Verdict::LeftOut(_))
                    && self.of(owner) != verdict
            })
            .map(|(owner, _)| Verdict::Yields(owner.key.clone()))
            .collect();
        let revived = locals.iter().filter(|local| restricted.contains(self.of(local)));
        changes.extend(revived.map(|&local| (local, Verdict::Borrowing)));
        changes.into_iter().fold(false, |any, (local, verdict)| self.set(local, verdict) | any)
    }

    fn judge<'a>(&self, objection: &Objection<'a>) -> Option<(&'a Local, Verdict)> {
        let at = objection.row.map(|row| format!(" at row {row}")).unwrap_or_default();
        let is_mutable = |local: &Local| *self.of(local) != Verdict::Shared;
        let borrower = objection.others.last().copied();
        let (local, reason) = match (objection.code, objection.primary, borrower) {
            ("E0382", Some(local), _) => (local, format!("{MOVED}{at}")),
            ("E0381", Some(local), _) => (local, UNSET.into()),
            ("E0596" | "E0594" | "E0525", Some(local), _) | ("E0525", None, Some(local))
                if is_mutable(local) =>
            {
                return Some((local, Verdict::Shared));
            }
            // If only the point keeps a borrow alive, the owner matters more than the borrower.
            ("E0499" | "E0502", Some(owner), _)
                if is_mutable(owner) && borrower.is_none_or(|it| it.is_live) =>
            {
                return Some((owner, Verdict::Shared));
            }
            ("E0499" | "E0502", Some(owner), Some(local)) if owner.key != local.key => {
                return Some((local, Verdict::Yields(owner.key.clone())));
            }
            ("E0499" | "E0502" | "E0503" | "E0505" | "E0506", _, Some(local)) => {
                (local, "it borrows from something else that is used there".into())
            }
            ("E0499" | "E0502", Some(local), None) => (local, format!("it is still borrowed{at}")),
            (_, Some(local), _) | (_, None, Some(local)) => {
                (local, format!("rustc does not allow its use there ({})", objection.message))
            }
            (_, None, None) => return None,
        };
        Some((local, Verdict::LeftOut(reason)))
    }
}

impl Objection<'_> {
    fn is_about_a_value(&self) -> bool {
        matches!(self.code, "E0381" | "E0382")
    }
}
