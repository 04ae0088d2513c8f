//! The values that have been tuned, which `:changes` lists. They are kept in `changes.json`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use sideline_common::text::command::is_constant;
use sideline_common::text::syntax::scan;

use super::files::Version;
use super::store::Store;
use crate::live::command_text::table;
use crate::live::undo::Tuning;

const MOST_CHANGES: usize = 200;

/// Starts the place of a constant, so that its change is made by that command.
const CONSTANT: &str = ":const ";

/// Stands for the value that the source gives a constant.
const AS_WRITTEN: &str = "_";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Changes {
    version: Version,
    changes: Vec<Change>,
}

/// The values are expressions.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Change {
    place: String,
    old: String,
    new: String,
}

pub struct Tuned {
    list: Changes,
    /// The places that have been tuned since the game was started.
    applied: BTreeSet<String>,
    store: Store<Changes>,
}

/// What `:changes` has to say, or the lines that it has to run.
pub enum Order {
    Say(String),
    Run(Vec<String>),
}

impl Changes {
    /// Removes the change if `new` is `None`.
    fn set(&mut self, place: &str, new: Option<&Change>) {
        match (self.changes.iter().position(|it| it.place == place), new) {
            (Some(at), Some(new)) => self.changes[at] = new.clone(),
            (Some(at), None) => _ = self.changes.remove(at),
            (None, new) => self.changes.extend(new.cloned()),
        }
        self.changes.drain(..self.changes.len().saturating_sub(MOST_CHANGES));
    }
}

impl Tuned {
    pub fn open(file: Option<PathBuf>) -> Self {
        let (store, list) = Store::open(file);
        Self { list, applied: BTreeSet::new(), store }
    }

    pub fn flush(&self) {
        self.store.flush();
    }

    /// Returns whether the place or one of its fields has been tuned in this run.
    pub fn has(&self, place: &str) -> bool {
        self.applied.iter().any(|it| is_within(it, place))
    }

    /// Returns the assignment for each constant that has been given another value.
    pub fn constants(&self) -> impl Iterator<Item = String> {
        let applied = self.list.changes.iter().filter(|it| self.applied.contains(&it.place));
        applied.filter_map(|it| Some(format!("{} = {}", it.place.strip_prefix(CONSTANT)?, it.new)))
    }

    fn applied_to(&self, place: &str) -> Option<&Change> {
        self.list.changes.iter().find(|it| it.place == place && self.applied.contains(place))
    }

    /// Reads the assignments of a `:const`.
    pub fn of_constants(&self, text: &str) -> Result<Vec<Tuning>, String> {
        let ends = scan(text)
            .into_iter()
            .filter(|(range, _)| &text[range.clone()] == ";")
            .map(|it| it.0.start);
        let mut start = 0;
        let statements = ends
            .chain([text.len()])
            .map(|end| text[std::mem::replace(&mut start, end + 1)..end].trim());
        let tuning = |statement: &str| {
            let (name, new) = statement.split_once('=')?;
            let (place, new) = (format!("{CONSTANT}{}", name.trim()), new.trim());
            let known = self.applied_to(&place);
            let old = known.map_or(AS_WRITTEN, |it| &it.new).into();
            (!new.is_empty() && is_constant(name.trim())).then(|| (place, [old, new.into()]))
        };
        let tunings =
            statements.filter(|it| !it.is_empty()).map(tuning).collect::<Option<Vec<_>>>();
        tunings
            .filter(|it| !it.is_empty())
            .ok_or("write `:const NAME = VALUE`, as in `:const SPEED = 2.5`".into())
    }

    pub fn note(&mut self, tunings: Vec<Tuning>) {
        for (place, [before, new]) in tunings {
            let known = self.applied_to(&place);
            let old = known.map_or(before, |it| it.old.clone());
            self.set(place.clone(), (old != new).then_some(Change { place, old, new }));
        }
    }

    /// Takes a place off the list, since the source now has its value.
    pub fn forget(&mut self, place: &str) {
        let within = self.list.changes.iter().filter(|it| is_within(&it.place, place));
        Vec::from_iter(within.map(|it| it.place.clone()))
            .into_iter()
            .for_each(|it| self.set(it, None));
    }

    fn set(&mut self, place: String, new: Option<Change>) {
        _ = if new.is_some() {
            self.applied.insert(place.clone())
        } else {
            self.applied.remove(&place)
        };
        self.list.set(&place, new.as_ref());
        self.store.change(move |saved| saved.set(&place, new.as_ref()));
    }

    pub fn command(&mut self, arguments: &str) -> Result<Order, String> {
        let (verb, which) = arguments.split_once(char::is_whitespace).unwrap_or((arguments, "all"));
        let which = which.trim();
        let is_meant = |(number, it): &(usize, &Change)| {
            which == "all" || which.parse() == Ok(*number) || is_within(&it.place, which)
        };
        let meant = Vec::from_iter(
            (1..).zip(&self.list.changes).filter(is_meant).map(|(number, it)| (number, it.clone())),
        );
        let (applied, waiting): (Vec<_>, Vec<_>) =
            meant.iter().map(|it| &it.1).partition(|it| self.applied.contains(&it.place));
        match verb {
            "" | "apply" | "reset" if self.list.changes.is_empty() => {
                Ok(Order::Say("Nothing has been tuned.".into()))
            }
            "" => {
                let row = |(number, Change { place, old, new }): &(usize, Change)| {
                    let state =
                        if self.applied.contains(place) { "" } else { "  (from an earlier run)" };
                    (format!("{number:>2}  {place}"), format!("{old} → {new}{state}"))
                };
                let hint = if waiting.is_empty() {
                    ""
                } else {
                    "`:changes apply` makes those of earlier runs again."
                };
                Ok(Order::Say(table(meant.iter().map(row).collect()) + hint))
            }
            "apply" | "reset" if meant.is_empty() => {
                Err(format!("`{which}` has not been tuned; `:changes` lists what has"))
            }
            "apply" => Ok(Order::Run(
                waiting.iter().map(|it| format!("{} = {};", it.place, it.new)).collect(),
            )),
            "reset" => {
                let lines =
                    applied.iter().map(|it| format!("{} = {};", it.place, it.old)).collect();
                waiting.into_iter().for_each(|it| self.set(it.place.clone(), None));
                Ok(Order::Run(lines))
            }
            _ => {
                Err("write `:changes`, `:changes apply [NUMBER]` or `:changes reset [NUMBER]`"
                    .into())
            }
        }
    }
}

fn is_within(part: &str, whole: &str) -> bool {
    let [part, whole] = [part, whole].map(|it| it.trim_start_matches(CONSTANT));
    part.strip_prefix(whole).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}
