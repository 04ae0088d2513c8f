//! Runs scripts and plugins, whether they were loaded or compiled in. It does not depend on the
//! compiler.

#![expect(missing_docs, reason = "only the crate `sideline` uses it")]

mod carry;
mod commands;
mod entry;
mod round;
mod swap;
mod tasks;

use std::any::Any;
use std::collections::BTreeSet;

use sideline_api::Definition;
use sideline_api::runtime::{Lookup, Member, Services, pause};

use self::entry::{Entry, World};
pub use self::swap::Offer;

/// Limits the rounds of one `settle`, because tasks can start tasks endlessly. What is left waits
/// for the next call.
const MOST_ROUNDS: usize = 16;

#[derive(Clone, Copy)]
pub struct ScriptCode {
    pub definition: Definition,
    /// Identifies the build.
    pub build: u128,
}

#[derive(Default)]
pub struct ScriptHost {
    pub services: Services,
    /// In running order: the plugins, each after those that it depends on, and then the scripts.
    entries: Vec<Entry>,
    disabled: BTreeSet<String>,
    /// Compiled-in scripts and plugins. They wait for the next `settle`, which provides the game's
    /// state.
    added: Vec<Vec<Offer>>,
    /// Whether something may have to be started or stopped.
    is_unsettled: bool,
    is_ready: bool,
}

impl ScriptHost {
    pub fn add(&mut self, name: &str, definition: Definition) {
        let (is_plugin, code) = (definition.is_plugin, Some(ScriptCode { definition, build: 0 }));
        self.added.push(vec![Offer {
            name: name.into(),
            is_plugin,
            file: String::new(),
            needs: Vec::new(),
            code,
        }]);
        self.added.sort_by_key(|group| !group[0].is_plugin);
    }

    pub fn set_enabled(&mut self, name: &str, is_enabled: bool) {
        self.is_unsettled = true;
        if is_enabled {
            self.disabled.remove(name);
            let named = self.entries.iter().filter(|entry| entry.unit.name == name);
            named.for_each(|entry| entry.unit.is_paused.set(false));
        } else {
            self.disabled.insert(name.to_owned());
        }
    }

    /// Performs what was requested since the last call, and delivers the events.
    pub fn settle(&mut self, game: &mut dyn Any) {
        if !self.added.is_empty() {
            let added = std::mem::take(&mut self.added);
            self.take(added, game, false);
        }
        let scheduler = self.services.scheduler();
        for _ in 0..MOST_ROUNDS {
            self.services.deliver(game);
            if self.is_unsettled || !self.services.registry.attachments.is_empty() {
                self.is_unsettled = false;
                self.seat_attachments(game);
                self.start_and_stop(game);
                self.services.deliver(game);
            }
            if !self.services.call(game, None, |call| scheduler.settle(call)) {
                break;
            }
        }
        self.services.end_calls();
    }

    /// Publishes `console/ready`. Call it once the scripts and plugins that existed at start-up
    /// have been loaded. Later calls do nothing.
    pub fn announce_ready(&mut self, game: &mut dyn Any) {
        if !std::mem::replace(&mut self.is_ready, true) {
            self.services.scheduler().expect_no_more_scripts();
            self.services.events.publish("console/ready", ());
            self.settle(game);
        }
    }

    pub fn update(&mut self, game: &mut dyn Any, dt: f32) {
        let (has, scheduler) = (self.lookup().has, self.services.scheduler());
        for entry in &mut self.entries {
            let attached = entry.seats.keys().flatten().copied();
            let gone: Vec<_> = attached.filter(|&entity| !has(game, entity)).collect();
            let world = &mut World { game, services: &mut self.services };
            if !gone.is_empty() {
                entry.vacate(&gone, world);
            }
            entry.update(world, dt);
        }
        self.services.call(game, None, |call| scheduler.advance(call, dt));
        self.settle(game);
    }

    pub fn shut_down(&mut self, game: &mut dyn Any) {
        let world = &mut World { game, services: &mut self.services };
        self.entries.iter_mut().rev().for_each(|entry| entry.stop(world));
        let scheduler = self.services.scheduler();
        self.services.call(game, None, |call| scheduler.close(Some(call)));
    }

    pub fn lookup(&self) -> Lookup {
        self.services.scheduler().lookup.get()
    }

    fn place_of(&mut self, name: &str, is_plugin: bool) -> usize {
        let is_it = |entry: &Entry| entry.unit.name == name && entry.unit.is_plugin == is_plugin;
        self.entries.iter().position(is_it).unwrap_or_else(|| {
            self.entries.push(Entry::new(name, is_plugin));
            self.entries.len() - 1
        })
    }

    fn seat_attachments(&mut self, game: &mut dyn Any) {
        for (script, entity, attaches) in std::mem::take(&mut self.services.registry.attachments) {
            let at = self.place_of(&script, false);
            match (self.lookup().name)(game, entity).filter(|_| attaches) {
                Some(name) => {
                    self.entries[at].seats.entry(Some(entity)).or_default().entity_name = name
                }
                None => self.entries[at]
                    .vacate(&[entity], &mut World { game, services: &mut self.services }),
            }
        }
    }

    fn start_and_stop(&mut self, game: &mut dyn Any) {
        for entry in
            self.entries.iter_mut().rev().filter(|entry| self.disabled.contains(&entry.unit.name))
        {
            entry.leave(&mut World { game, services: &mut self.services });
        }
        for at in 0..self.entries.len() {
            if let Err(report) = self.start(at, game) {
                pause(Some(&self.entries[at].unit), &report);
            }
        }
    }

    /// Starts an entry, unless it is disabled or paused, its files are gone, or a plugin that it
    /// needs has not started.
    fn start(&mut self, at: usize, game: &mut dyn Any) -> Result<(), String> {
        let unit = &self.entries[at].unit;
        if self.entries[at].is_away
            || self.disabled.contains(&unit.name)
            || unit.is_paused.get()
            || self.unmet_need(at).is_some()
        {
            return Ok(());
        }
        self.entries[at].start(&mut World { game, services: &mut self.services })
    }

    fn unmet_need(&self, at: usize) -> Option<&String> {
        let is_met = |need: &String| {
            self.entries
                .iter()
                .any(|other| other.unit.is_plugin && other.unit.name == *need && other.is_started())
        };
        self.entries[at].needs.iter().find(|need| !is_met(need))
    }
}

impl Drop for ScriptHost {
    // Values are dropped one at a time under the guard, because the `Drop` of each may be loaded
    // code.
    fn drop(&mut self) {
        let (hub, session) = (self.services.hub(), Member::new(None, None));
        for entry in self.entries.iter_mut().rev() {
            let members = entry.replace(None).members;
            self.services.retire(&members);
            World { game: &mut (), services: &mut self.services }.dispose(members);
        }
        self.services.scheduler().close(None);
        for (name, _) in self.services.resources.list() {
            let _ = hub.supervisor.attempt(&session, || self.services.resources.remove(&name));
        }
        for name in self.services.variables.names() {
            let _ = hub.supervisor.attempt(&session, || self.services.variables.remove(&name));
        }
        hub.close();
    }
}
