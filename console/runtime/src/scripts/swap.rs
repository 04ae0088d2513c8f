//! Replaces running builds with new ones. A group is swapped either completely or not at all.

use std::any::Any;
use std::collections::BTreeSet;

use sideline_api::runtime::output::{self, OutputKind};
use sideline_api::runtime::{pause, short_type_name};

use super::entry::{Previous, World, report};
use super::{ScriptCode, ScriptHost};

/// The current build of a script's or plugin's files.
pub struct Offer {
    pub name: String,
    pub is_plugin: bool,
    pub file: String,
    pub needs: Vec<String>,
    /// `None` while it does not compile.
    pub code: Option<ScriptCode>,
}

impl ScriptHost {
    /// Swaps in the offered builds, and returns a notice for each one that was swapped. A group is
    /// one script, or plugins that depend on each other, in order. A build that was rolled back is
    /// tried again only if `retries` is true.
    pub fn take(
        &mut self,
        groups: Vec<Vec<Offer>>,
        game: &mut dyn Any,
        retries: bool,
    ) -> Vec<String> {
        for offer in groups.iter().flatten() {
            let at = self.place_of(&offer.name, offer.is_plugin);
            let entry = &mut self.entries[at];
            entry.unit.file.replace(offer.file.clone());
            entry.compiled_in = offer.code.filter(|_| offer.file.is_empty()).or(entry.compiled_in);
            self.entries[at..].rotate_left(1);
        }
        self.entries.sort_by_key(|entry| !entry.unit.is_plugin);
        self.is_unsettled = true;
        groups.into_iter().flat_map(|group| self.take_group(group, game, retries)).collect()
    }

    /// Unloads the scripts and plugins whose files are gone, unless a running plugin still needs
    /// them. One that is also compiled into the game goes back to that code.
    pub fn keep_only(
        &mut self,
        game: &mut dyn Any,
        is_there: impl Fn(&str, bool) -> bool,
    ) -> Vec<String> {
        let (mut notices, mut compiled_in) = (Vec::new(), Vec::new());
        for at in (0..self.entries.len()).rev() {
            let unit = self.entries[at].unit.clone();
            let is_needed = self
                .entries
                .iter()
                .any(|other| unit.is_plugin && !other.is_away && other.needs.contains(&unit.name));
            if unit.file.borrow().is_empty() || is_there(&unit.name, unit.is_plugin) || is_needed {
                continue;
            }
            let entry = &mut self.entries[at];
            if let code @ Some(_) = entry.compiled_in {
                entry.needs.clear();
                let (name, is_plugin) = (unit.name.clone(), unit.is_plugin);
                let (file, needs) = Default::default();
                compiled_in.insert(0, Offer { name, is_plugin, file, needs, code });
            } else {
                entry.leave(&mut World { game, services: &mut self.services });
                (entry.offered, entry.is_away) = (None, true);
                notices.push(format!("{unit} is unloaded"));
            }
            unit.file.take();
        }
        notices.extend(self.take_group(compiled_in, game, false));
        notices
    }

    /// Puts an optimised build in the place of the `quick` one that was offered before it.
    pub fn optimise(&mut self, quick: u128, code: ScriptCode) {
        for entry in self.entries.iter_mut().filter(|entry| entry.offered == Some(quick)) {
            entry.offered = Some(code.build);
            // The quick build may have been rolled back.
            if entry.code.is_some_and(|running| running.build == quick) {
                entry.adopt(code);
            }
        }
    }

    /// Returns whether each script and plugin runs the build that was last offered.
    pub fn is_up_to_date(&self) -> bool {
        let mut present = self.entries.iter().filter(|entry| !entry.is_away);
        present.all(|entry| entry.offered == entry.code.map(|code| code.build))
    }

    fn take_group(&mut self, group: Vec<Offer>, game: &mut dyn Any, retries: bool) -> Vec<String> {
        let (mut changes, mut is_touched, mut is_held) = (Vec::new(), retries, false);
        for Offer { name, is_plugin, needs, code, .. } in group {
            let at = self.place_of(&name, is_plugin);
            let entry = &mut self.entries[at];
            let build = code.map(|code| code.build);
            let is_new = std::mem::replace(&mut entry.offered, build) != build;
            is_touched |= is_new;
            // If a running member does not compile, the whole group is held back, because that
            // member was built against the old code of the others.
            is_held |= code.is_none() && entry.is_started();
            let returns = code.is_some() && std::mem::take(&mut entry.is_away);
            let resumes = returns || (is_new || retries) && entry.unit.is_paused.get();
            if let Some(code) =
                code.filter(|_| resumes || entry.code.map(|code| code.build) != build)
            {
                changes.push((at, code, needs));
            }
        }
        if is_held || !is_touched {
            return Vec::new();
        }
        let game_type = <dyn Any>::type_id(game);
        match changes.iter().find(|(_, code, _)| code.definition.game != game_type) {
            Some(&(at, code, _)) => self.refuse(at, code),
            None => return self.swap(changes, game),
        }
        Vec::new()
    }

    fn refuse(&self, at: usize, code: ScriptCode) {
        let (unit, wanted) =
            (&self.entries[at].unit, short_type_name((code.definition.game_name)()));
        report(&format!(
            "{unit} is written for `{wanted}`, which is not this game's state; name the game's in its `impl`"
        ));
    }

    fn swap(
        &mut self,
        changes: Vec<(usize, ScriptCode, Vec<String>)>,
        game: &mut dyn Any,
    ) -> Vec<String> {
        let places: Vec<usize> = changes.iter().map(|&(at, ..)| at).collect();
        let is_swapped = |name: &str| places.iter().any(|&at| self.entries[at].unit.name == name);
        self.services.scheduler().restart_tasks_of(is_swapped);
        self.stop_all(&places, game);
        let replaced: Vec<(Previous, Vec<String>)> = changes
            .into_iter()
            .map(|(at, code, needs)| {
                (
                    self.entries[at].replace(Some(code)),
                    std::mem::replace(&mut self.entries[at].needs, needs),
                )
            })
            .collect();
        let mut resets = Vec::new();
        let started = places.iter().zip(&replaced).try_for_each(|(&at, (previous, _))| {
            let mut own = BTreeSet::new();
            let inherited =
                self.entries[at].inherit(previous, &self.services.hub().supervisor, &mut own);
            resets
                .extend(own.into_iter().map(|reset| format!("{}: {reset}", self.entries[at].unit)));
            inherited.and_then(|()| self.start(at, game)).map_err(|failure| (at, failure))
        });
        match started {
            Err((_, failure)) if replaced.iter().any(|(previous, _)| previous.code.is_some()) => {
                report(&format!("{failure}\n  The build before it stays, with its state."));
                self.stop_all(&places, game);
                for (&at, (previous, needs)) in places.iter().zip(replaced) {
                    self.entries[at]
                        .restore(previous, &mut World { game, services: &mut self.services });
                    self.entries[at].needs = needs;
                }
                return Vec::new();
            }
            Err((at, failure)) => pause(Some(&self.entries[at].unit), &failure),
            Ok(()) => {}
        }
        resets
            .iter()
            .for_each(|reset| output::write_line(OutputKind::Warn, format_args!("{reset}")));
        let finish = |(&at, (previous, _)): (&usize, (Previous, _))| {
            World { game, services: &mut self.services }.dispose(previous.members);
            let unit = &self.entries[at].unit;
            let compiled_in = self.entries[at].compiled_in.map(|code| code.build);
            let verb = match previous.code {
                None => "loaded",
                Some(_) if unit.file.borrow().is_empty() => "the compiled-in one again",
                Some(old) if Some(old.build) == compiled_in => {
                    "loaded in place of the compiled-in one"
                }
                Some(_) => "reloaded",
            };
            match self.disabled.contains(&unit.name) {
                true => format!("{unit} is {verb}, and waits for `:enable {}`", unit.name),
                false => format!("{unit} is {verb}"),
            }
        };
        places.iter().zip(replaced).map(finish).collect()
    }

    fn stop_all(&mut self, places: &[usize], game: &mut dyn Any) {
        let world = &mut World { game, services: &mut self.services };
        places.iter().rev().for_each(|&at| self.entries[at].stop(world));
    }
}
