//! What is the user's own and outlasts a run: history, binds, aliases and watches.

mod binds;
mod files;
mod script;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use self::files::Files;
pub use self::script::{Journal, commands_apart, read_script, write_script};
use crate::commands::table;
use crate::pin::PinKind;
use crate::pins::Pins;

const HISTORY: &str = "history.json";
const SETTINGS: &str = "settings.json";
const STARTUP: &str = "startup.txt";

const MOST_HISTORY: usize = 1000;
const LONGEST_IN_HISTORY: usize = 16 * 1024;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct History {
    /// Oldest first.
    lines: Vec<String>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    binds: BTreeMap<String, String>,
    aliases: BTreeMap<String, String>,
    watches: Vec<Watch>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Watch {
    kind: PinKind,
    source: String,
    #[serde(default)]
    paused: bool,
}

pub struct User {
    pub binds: BTreeMap<String, String>,
    pub aliases: BTreeMap<String, String>,
    pub pins: Pins,
    pub journal: Journal,
    pub startup_file: Option<PathBuf>,
    history: History,
    saved: Settings,
    files: Files,
}

impl User {
    pub fn load(folder: Option<&Path>) -> Self {
        let mut files = Files::new(folder);
        let (history, settings): (History, Settings) = (files.read(HISTORY), files.read(SETTINGS));
        let mut pins = Pins::default();
        for Watch { kind, source, paused } in settings.watches {
            // It may change the game, which nobody expects of a start.
            pins.add(kind, source, paused || kind == PinKind::Each);
        }
        let binds =
            settings.binds.into_iter().map(|(key, line)| (binds::spell(&key).unwrap_or(key), line));
        let startup_file = folder.map(|folder| folder.join(STARTUP)).filter(|file| file.exists());
        let (journal, saved) = Default::default();
        let mut user = Self {
            binds: binds.collect(),
            aliases: settings.aliases,
            pins,
            journal,
            startup_file,
            history,
            saved,
            files,
        };
        user.saved = user.settings();
        user
    }

    pub fn history(&self) -> &[String] {
        &self.history.lines
    }

    pub fn remember(&mut self, line: &str) {
        let lines = &mut self.history.lines;
        if !line.trim().is_empty()
            && line.len() <= LONGEST_IN_HISTORY
            && lines.last().is_none_or(|last| last != line)
        {
            lines.drain(..lines.len().saturating_sub(MOST_HISTORY - 1));
            lines.push(line.to_owned());
            self.files.write(HISTORY, self.history.clone());
        }
    }

    pub fn save_if_changed(&mut self) {
        let settings = self.settings();
        if settings != self.saved {
            self.files.write(SETTINGS, settings.clone());
            self.saved = settings;
        }
    }

    pub fn bind_command(&mut self, arguments: &str) -> Result<String, String> {
        let (key, line) = first_word(arguments);
        let key = if key.is_empty() { String::new() } else { binds::spell(key)? };
        define(&mut self.binds, key, line, "`:bind KEY LINE`")
    }

    pub fn unbind_command(&mut self, key: &str) -> Result<String, String> {
        let removed = self.binds.remove(key).or(self.binds.remove(&binds::spell(key)?));
        removed
            .map(|_| String::new())
            .ok_or(format!("`{key}` is not bound; `:bind` lists the keys"))
    }

    pub fn alias_command(
        &mut self,
        arguments: &str,
        is_command: impl Fn(&str) -> bool,
    ) -> Result<String, String> {
        let (name, line) = first_word(arguments);
        let name = name.trim_start_matches(':');
        if !arguments.is_empty() && !name.starts_with(char::is_alphabetic) {
            return Err("an alias's name starts with a letter".into());
        } else if is_command(name) && !self.aliases.contains_key(name) {
            return Err(format!("`:{name}` is a command already; choose another name"));
        }
        define(&mut self.aliases, name.into(), line, "`:alias NAME LINE`")
    }

    pub fn unalias_command(&mut self, name: &str) -> Result<String, String> {
        let removed = self.aliases.remove(name.trim_start_matches(':'));
        removed
            .map(|_| String::new())
            .ok_or(format!("there is no alias `{name}`; `:alias` lists them"))
    }

    fn settings(&self) -> Settings {
        let watches = self.pins.shown.iter().map(|pin| Watch {
            kind: pin.kind,
            source: pin.source.clone(),
            paused: pin.is_paused,
        });
        Settings {
            binds: self.binds.clone(),
            aliases: self.aliases.clone(),
            watches: watches.collect(),
        }
    }
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

/// With no name it lists them all, and with no line it shows that one.
fn define(
    lines: &mut BTreeMap<String, String>,
    name: String,
    line: &str,
    usage: &str,
) -> Result<String, String> {
    if !line.is_empty() {
        lines.insert(name, line.to_owned());
        return Ok(String::new());
    }
    let rows: Vec<_> = lines
        .iter()
        .filter(|(other, _)| name.is_empty() || **other == name)
        .map(|(name, line)| (name.clone(), line))
        .collect();
    match rows.is_empty() {
        true if name.is_empty() => Ok(format!("There are none. {usage} adds one.")),
        true => Err(format!("there is none for `{name}`; write {usage}")),
        false => Ok(table(rows)),
    }
}
