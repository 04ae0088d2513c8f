//! Decides how a line gets the variables of earlier lines, and how it stores its own.

use std::collections::BTreeMap;

use super::Typed;
use super::edits::{Edits, Layer};
use super::generate::Region;
use super::keep::{self, Binding, Hold};
use super::places::{self, Places};
use super::reach::{ItemWriter, former_type_of};
use super::surround::{Parts, Surround};
use crate::codegen::memory::{
    Definitions, NAMELESS, NEVER_SET, Standing, cannot_last, homes_in, through_open_modules,
};

const BORROWS: &str = "it borrows from the game or from its line; keep a clone, make a closure `move`, or reach its place without a call";
const IS_BORROWED: &str =
    "another variable borrows it until the end of its line; put that one in a block";
const OF_A_TASK: &str = "its line awaits, so it belongs to that task";
const REDEFINED: &str =
    "its type has been defined anew, or this line has an impl that could change it";

impl<'a> Parts<'a> {
    /// Adds the code that fetches the earlier variables. Returns those that a task shares, each
    /// with its type or the reason why it is unavailable.
    pub(super) fn take_variables<'r>(
        &'r self,
        definitions: &'r Definitions,
        reach: &mut ItemWriter<'r>,
        surround: &mut Surround,
    ) -> Vec<(&'a str, Result<String, &'static str>)> {
        let (memory, mut kinds) = (&self.typed.memory, BTreeMap::new());
        for name in self.mentions.names.iter().chain(&self.mentions.labels) {
            surround
                .missing
                .extend(memory.gone.get(name).map(|reason| (name.clone(), reason.to_string())));
        }
        for &name in self.used {
            let variable = &memory.variables[name];
            let is_current = homes_in(&variable.type_name).all(|(home, key)| {
                definitions.get(key).is_some_and(|item| reach.home_of(item) == home)
            });
            let former = (!is_current && !surround.is_isolated)
                .then(|| self.former_definitions(name, definitions))
                .flatten();
            if let Some(former) = former {
                reach.add_former(name, &variable.type_name, former, &self.game.prelude);
                surround.remarks.push(format!(
                    "`{name}` still has the type from before a constant behind it changed; declare it again to get the new one"
                ));
            }
            let spelling = match &self.spellings[&variable.type_number] {
                Some(_) if !is_current && former.is_none() => Err(REDEFINED),
                Some(spelling) if !self.adjustments.unspeakable.contains(name) => {
                    Ok(through_open_modules(spelling, definitions))
                }
                _ => Err(NAMELESS),
            };
            match &spelling {
                Ok(spelling) => self.take(name, spelling, surround),
                Err(reason) => _ = surround.missing.insert(name.into(), reason.to_string()),
            }
            kinds.insert(name, spelling);
        }
        self.rewritten.shared.iter().map(|name| (&**name, kinds[&**name].clone())).collect()
    }

    /// Returns the former definitions that declare the variable's type, if the variable may keep
    /// that type.
    fn former_definitions(&self, name: &str, now: &Definitions) -> Option<&'a Definitions> {
        let (Typed { memory, renewed, .. }, adjustments) = (self.typed, self.adjustments);
        let is_given_up =
            adjustments.outdated.contains(name) || renewed.contains(&former_type_of(name));
        match memory.variables[name].standing(&memory.definitions, now) {
            Standing::Former(former) if !is_given_up => Some(former),
            _ => None,
        }
    }

    fn take(&self, name: &str, spelling: &str, surround: &mut Surround) {
        let variable = &self.typed.memory.variables[name];
        surround.effects.taken.push(name.into());
        if self.rewritten.is_task {
            if !self.rewritten.shared.iter().any(|shared| shared == name) {
                let inherit =
                    surround.mark(keep::inherit(name, spelling), Region::Take(name.into()));
                surround.takes += &inherit;
            }
            return;
        }
        let take = surround.mark(keep::take(name, variable, spelling), Region::Take(name.into()));
        let hold = Hold::of(name, variable, self.assigned, self.adjustments);
        let put_back = match hold {
            Hold::Consumed => String::new(),
            _ => surround.mark(keep::put_back(name), Region::PutBack(name.into())),
        };
        let (start, end) = match hold {
            Hold::Borrowed => (&mut surround.takes, &mut surround.put_backs),
            _ => (&mut surround.opening, &mut surround.closing),
        };
        *start += &take;
        *end += &put_back;
    }

    pub(super) fn keep_variables(
        &self,
        definitions: &Definitions,
        edits: &mut Edits,
        surround: &mut Surround,
    ) {
        let (memory, names) = (&self.typed.memory, &self.game.names);
        let Places { mut named, keys } = match self.rewritten.is_task {
            true => Places::default(),
            false => places::find(self.text, names, memory, !self.adjustments.cannot_copy_keys),
        };
        for (range, key) in keys {
            let after = format!(", &mut {key})");
            edits.wrap(range, Layer::Operator, "__sideline_runtime::note_key(&", &after);
            surround.opening += &format!("let mut {key} = ::core::option::Option::None;\n");
            surround.keep += &keep::keep(&key, &format!("{key}.unwrap()"));
            surround.effects.kept.insert(key, false);
        }
        for (name, binding) in keep::bindings(self.text, definitions) {
            let outcome = match named.remove(&name) {
                Some(place) => Ok(_ = surround.effects.places.insert(name.clone(), place)),
                None => self.statement_for(&name, &binding).map(|statement| {
                    let statement = surround.mark(statement, Region::Keep(name.clone()));
                    surround.keep += &statement;
                    surround.effects.kept.insert(name.clone(), binding.is_mut);
                }),
            };
            match outcome {
                Ok(())
                    if names.iter().any(|it| it.name == name)
                        && !self.adjustments.moved.contains(&name) =>
                {
                    let remark =
                        format!("`{name}` now hides the game's; `:forget {name}` brings that back");
                    surround.remarks.push(remark);
                }
                Ok(()) => {}
                Err(reason) => {
                    // Two cases need no warning: a move ends a variable in plain Rust too, and a
                    // leading `_` says that the variable is not meant to be used.
                    if reason != NEVER_SET && !name.starts_with('_') {
                        surround.remarks.push(cannot_last(&name, reason));
                    }
                    // A task's variable hides an earlier one only within that task.
                    if reason != OF_A_TASK || !memory.binds(&name) {
                        surround.effects.lost.insert(name, reason);
                    }
                }
            }
        }
        if surround.effects.for_runtime().bindings().next().is_some() && !self.rewritten.is_task {
            surround.keep += "__sideline.has_reached_end = true;\n";
        }
    }

    /// Returns the statement that stores the variable, or the reason why it cannot be stored.
    fn statement_for(&self, name: &str, binding: &Binding) -> Result<String, &'static str> {
        let failed = self.adjustments.ways.get(name).copied().unwrap_or(0);
        match binding.ways.get(failed) {
            _ if self.rewritten.is_task => Err(OF_A_TASK),
            _ if self.adjustments.borrowed.contains(name) => Err(IS_BORROWED),
            _ if self.adjustments.moved.contains(name) => match binding.can_be_set && failed == 0 {
                true => Ok(keep::keep_unset(name)),
                false => Err(NEVER_SET),
            },
            Some(way) => Ok(keep::keep(name, way)),
            None => Err(BORROWS),
        }
    }
}
