//! Implements `:scripts`, `:plugins`, `:attach`, `:detach`, `:enable` and `:disable`, and runs the
//! commands that plugins add.

use std::any::Any;

use sideline_api::runtime::{nearest, pause};
use sideline_common::text::command::table;

use super::{Entry, ScriptHost};

/// How many of a script's entities are named in a list.
const MOST_NAMED: usize = 5;

impl Entry {
    fn has_no_file(&self) -> bool {
        self.unit.file.borrow().is_empty() && (self.is_away || self.code.is_none())
    }

    fn is_listed(&self) -> bool {
        !self.has_no_file() || self.seats.keys().any(Option::is_some)
    }
}

impl ScriptHost {
    pub fn list(&self, is_plugin: bool) -> String {
        let listed = self
            .entries
            .iter()
            .enumerate()
            .filter(|(_, entry)| entry.unit.is_plugin == is_plugin && entry.is_listed());
        let rows: Vec<_> =
            listed.map(|(at, entry)| (entry.unit.name.clone(), self.describe(at))).collect();
        match (rows.is_empty(), is_plugin) {
            (true, true) => "There are none. `:new plugin NAME` makes one.".into(),
            (true, false) => "There are none. `:new script NAME` makes one.".into(),
            (false, _) => table(rows),
        }
    }

    pub fn names(&self) -> Vec<String> {
        self.entries
            .iter()
            .filter(|entry| entry.is_listed())
            .map(|entry| entry.unit.name.clone())
            .collect()
    }

    /// Rejects a name for `:new` whose files would replace, or clash with, an existing script or
    /// plugin.
    pub fn check_new_name(&self, name: &str, is_plugin: bool) -> Result<(), String> {
        for entry in self.entries.iter().filter(|entry| entry.unit.name == name) {
            let unit = &entry.unit;
            if entry.compiled_in.is_some() {
                return Err(format!("{unit} is compiled into the game; choose another name"));
            } else if unit.is_plugin != is_plugin && !entry.has_no_file() {
                return Err(format!("{unit} has that name; choose another"));
            }
        }
        Ok(())
    }

    pub fn attach_command(
        &mut self,
        arguments: &str,
        game: &mut dyn Any,
        attaches: bool,
    ) -> Result<String, String> {
        let verb = if attaches { "attach" } else { "detach" };
        // Both names may contain spaces, so the script's name is found by trying the known ones.
        let scripts = self.entries.iter().filter(|entry| !entry.unit.is_plugin);
        let splits = scripts.filter_map(|entry| {
            Some((entry, arguments.strip_prefix(&entry.unit.name)?.strip_prefix(' ')?))
        });
        let Some((entry, name)) = splits.min_by_key(|(_, rest)| rest.len()) else {
            return Err(match arguments.split_once(' ') {
                Some((script, _)) => self.unknown(script, "script"),
                None => format!("write `:{verb} SCRIPT ENTITY`"),
            });
        };
        let (unit, name) = (entry.unit.clone(), name.trim().trim_matches('"'));
        let entity = (self.lookup().find)(game, name)
            .ok_or_else(|| format!("the game has no entity `{name}`"))?;
        if entry.seats.contains_key(&Some(entity)) == attaches {
            return Err(format!(
                "{unit} is {} attached to `{name}`",
                if attaches { "already" } else { "not" }
            ));
        }
        self.services.registry.ask(&unit.name, entity, attaches);
        Ok(match attaches && self.disabled.contains(&unit.name) {
            true => format!("It waits for `:enable {}`.", unit.name),
            false => String::new(),
        })
    }

    pub fn enable_command(&mut self, name: &str, enables: bool) -> Result<String, String> {
        if name.is_empty() {
            return Err("name a script or a plugin; `:scripts` and `:plugins` list them".into());
        }
        let at = self.entries.iter().position(|entry| entry.unit.name == name);
        let at = at.ok_or_else(|| self.unknown(name, "script or plugin"))?;
        let depends =
            |other: &&Entry| other.is_started() && other.needs.iter().any(|need| need == name);
        match (enables, self.unmet_need(at), self.entries.iter().find(depends)) {
            (true, Some(need), _) => {
                Err(format!("`{name}` needs the plugin `{need}`; enable that first"))
            }
            (false, _, Some(other)) => {
                Err(format!("{} needs `{name}`; disable that first", other.unit))
            }
            _ => {
                self.set_enabled(name, enables);
                Ok(String::new())
            }
        }
    }

    /// Runs a command that a script or plugin has added. Returns `None` if there is no such
    /// command.
    pub fn run_added(
        &mut self,
        name: &str,
        arguments: &str,
        game: &mut dyn Any,
    ) -> Option<Result<String, String>> {
        let command =
            self.services.registry.commands.iter().rfind(|command| command.name == name)?.clone();
        let owner = &command.owner;
        if !owner.is_paused() {
            let mut instance = owner.instance.borrow_mut();
            let state = instance.as_mut().map(|instance| instance.state());
            match self.services.hub().supervisor.attempt(owner, || {
                self.services.call(game, Some(owner), |call| {
                    command.handler.borrow_mut()(state, call, arguments)
                })
            }) {
                Ok(answer) => return Some(answer),
                Err(report) => pause(owner.unit.as_deref(), &report),
            }
        }
        Some(Err(format!("{owner} is paused; save a fix, or `:enable` it")))
    }

    pub(super) fn unknown(&self, name: &str, what: &str) -> String {
        match nearest(name, self.entries.iter().map(|entry| &*entry.unit.name))
            .filter(|near| *near != name)
        {
            Some(near) => format!("no {what} is named `{name}`; did you mean `{near}`?"),
            None => format!("no {what} is named `{name}`; `:scripts` and `:plugins` list them"),
        }
    }

    fn describe(&self, at: usize) -> String {
        let entry = &self.entries[at];
        let file = entry.unit.file.borrow();
        let mut words = match (entry.code, self.unmet_need(at)) {
            _ if entry.has_no_file() => "has no file".into(),
            _ if entry.is_away => "not loaded".into(),
            (None, _) => "not loaded".into(),
            _ if self.disabled.contains(&entry.unit.name) => "disabled".into(),
            _ if entry.unit.is_paused.get() => "paused".into(),
            (_, Some(need)) => format!("waits for `{need}`"),
            _ if entry.seats.is_empty() => "waits for `:attach`".into(),
            _ => "running".to_owned(),
        };
        let attached: Vec<&str> = entry
            .seats
            .range(Some(sideline_api::EntityId(0))..)
            .map(|(_, seat)| &*seat.entity_name)
            .collect();
        if !attached.is_empty() {
            words += &format!(", on {}", attached[..attached.len().min(MOST_NAMED)].join(", "));
        }
        if attached.len() > MOST_NAMED {
            words += &format!(" and {} more", attached.len() - MOST_NAMED);
        }
        if !entry.needs.is_empty() {
            words += &format!(", after {}", entry.needs.join(", "));
        }
        match entry.offered {
            _ if entry.has_no_file() => words,
            _ if file.is_empty() => words + " (compiled in)",
            None => words + &format!("; {file} does not build"),
            offered if offered != entry.code.map(|code| code.build) => {
                words + &format!("; the last save of {file} is not in")
            }
            Some(_) => words + &format!(" ({file})"),
        }
    }
}
