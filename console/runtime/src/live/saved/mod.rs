//! The user's data that persists between runs: history, key binds, aliases and watches.

mod binds;
mod files;
mod formats;
mod marker;
mod script;
mod store;
mod tuned;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use sideline_api::runtime::output::{self, OutputKind};
use sideline_common::messages::launch::SavedPins;

use self::formats::{History, Settings, Watch};
use self::marker::Marker;
pub use self::script::{Journal, read_script, split_requests, write_script};
use self::store::Store;
pub use self::tuned::{Order as TunedOrder, Tuned};
use crate::live::command_text::{self, table};
use crate::live::run::pins::Pins;
use crate::types::pin::PinKind;

const HISTORY: &str = "history.json";
const SETTINGS: &str = "settings.json";
const CHANGES: &str = "changes.json";
const STARTUP: &str = "startup.txt";

pub struct UserData {
    pub binds: BTreeMap<String, String>,
    pub aliases: BTreeMap<String, String>,
    pub pins: Pins,
    pub tuned: Tuned,
    pub journal: Journal,
    pub startup_file: Option<PathBuf>,
    history: History,
    history_store: Store<History>,
    settings_store: Store<Settings>,
    marker: Option<Marker>,
}

impl UserData {
    pub fn load(folder: Option<&Path>) -> Self {
        // The markers must be read first. Another game removes them only after it has saved the
        // watches as paused, so this game sees either the markers or the paused watches.
        let abandoned = folder.map(Marker::abandoned_in).unwrap_or_default();
        let mut data = Self::read(folder, abandoned, SavedPins::Watches);
        // A folder that cannot be written is reported when there is something to save.
        data.marker = folder.and_then(|folder| Marker::create(folder).ok());
        data
    }

    /// Loads the data of a game that leaves no marker, because `sideline run` sees how it ends.
    pub fn load_supervised(folder: Option<&Path>, running: SavedPins) -> Self {
        Self::read(folder, Vec::new(), running)
    }

    fn read(folder: Option<&Path>, abandoned: Vec<PathBuf>, running: SavedPins) -> Self {
        let file = |name| folder.map(|folder| folder.join(name));
        let (history_store, history) = Store::open(file(HISTORY));
        let (settings_store, mut settings) = Store::<Settings>::open(file(SETTINGS));
        if !abandoned.is_empty() {
            pause_after_unclean_exit(&mut settings, &settings_store, abandoned);
        }
        let mut pins = Pins::default();
        for Watch { kind, source, paused } in settings.watches {
            let runs = match running {
                SavedPins::None => false,
                SavedPins::Watches => kind != PinKind::Each,
                SavedPins::All => true,
            };
            pins.add(kind, source, paused || !runs);
        }
        let settings_file = file(SETTINGS).unwrap_or_default();
        let alias_name = |name: &str| command_text::check_free_name(name).map(|()| name.to_owned());
        Self {
            binds: usable(settings.binds, binds::spell, "A bind", &settings_file),
            aliases: usable(settings.aliases, alias_name, "An alias", &settings_file),
            pins,
            tuned: Tuned::open(file(CHANGES)),
            journal: Journal::default(),
            // A dangling symbolic link counts as a file, so that it is reported when it is read.
            startup_file: file(STARTUP).filter(|file| file.symlink_metadata().is_ok()),
            history,
            history_store,
            settings_store,
            marker: None,
        }
    }

    /// Waits until everything is saved, and marks the exit as clean.
    pub fn shut_down(&mut self) {
        self.save_if_changed();
        self.history_store.flush();
        self.settings_store.flush();
        self.tuned.flush();
        self.marker = None;
    }

    pub fn history(&self) -> &[String] {
        &self.history.lines
    }

    pub fn remember(&mut self, line: &str) {
        if self.history.add(line) {
            let line = line.to_owned();
            self.history_store.change(move |history| _ = history.add(&line));
        }
    }

    /// Saves the changes to the pins.
    pub fn save_if_changed(&mut self) {
        // A probe belongs to one state of the source, so it is not kept.
        let changes = self.pins.take_changes().into_iter().filter(|it| it.0 != PinKind::At);
        for (kind, source, change) in changes {
            self.settings_store.change(move |saved| saved.change_watch(kind, &source, change));
        }
    }

    pub fn bind_command(&mut self, arguments: &str) -> Result<String, String> {
        let (key, line) = first_word(arguments);
        let key = if key.is_empty() { String::new() } else { binds::spell(key)? };
        if line.is_empty() {
            return show(&self.binds, &key, "`:bind KEY LINE`");
        }
        self.binds.insert(key.clone(), line.into());
        self.save(Settings::set_bind, key, Some(line))
    }

    pub fn unbind_command(&mut self, typed: &str) -> Result<String, String> {
        let key = binds::spell(typed)?;
        self.binds.remove(&key).ok_or(format!("`{typed}` is not bound; `:bind` lists the keys"))?;
        self.save(Settings::set_bind, key, None)
    }

    pub fn alias_command(
        &mut self,
        arguments: &str,
        is_command: impl Fn(&str) -> bool,
    ) -> Result<String, String> {
        let (name, line) = first_word(arguments);
        let name = name.trim_start_matches(':');
        if is_command(name) && !self.aliases.contains_key(name) {
            return Err(format!("`:{name}` is a command already; choose another name"));
        } else if !arguments.is_empty() {
            command_text::check_name(name)?;
        }
        if line.is_empty() {
            return show(&self.aliases, name, "`:alias NAME LINE`");
        }
        self.aliases.insert(name.into(), line.into());
        self.save(Settings::set_alias, name.into(), Some(line))
    }

    pub fn unalias_command(&mut self, name: &str) -> Result<String, String> {
        let removed = self.aliases.remove_entry(name.trim_start_matches(':'));
        let (name, _) =
            removed.ok_or(format!("there is no alias `{name}`; `:alias` lists them"))?;
        self.save(Settings::set_alias, name, None)
    }

    /// Saves an entry that a command has set or removed, and returns that command's answer.
    fn save(
        &self,
        set: fn(&mut Settings, &str, Option<&str>),
        name: String,
        line: Option<&str>,
    ) -> Result<String, String> {
        let line = line.map(str::to_owned);
        self.settings_store.change(move |saved| set(saved, &name, line.as_deref()));
        Ok(String::new())
    }
}

impl Drop for UserData {
    fn drop(&mut self) {
        self.shut_down();
    }
}

/// Pauses all watches and saves that. Otherwise a watch that aborts the game would do so at every
/// second start.
fn pause_after_unclean_exit(
    settings: &mut Settings,
    store: &Store<Settings>,
    markers: Vec<PathBuf>,
) {
    if settings.watches.iter().any(|watch| !watch.paused && watch.kind != PinKind::Each) {
        warn(
            "An earlier run did not end cleanly, so the watches are paused in case one was the \
             cause. `:watch` lists them, and `:resume NUMBER` or `:resume all` runs them again.",
        );
    }
    let pause = |all: &mut Settings| all.watches.iter_mut().for_each(|watch| watch.paused = true);
    pause(settings);
    store.change_then(pause, move || markers.iter().for_each(|file| _ = fs::remove_file(file)));
}

/// Returns the entries whose names `spell` accepts. The others are reported, and stay in the file.
fn usable(
    entries: BTreeMap<String, String>,
    spell: impl Fn(&str) -> Result<String, String>,
    what: &str,
    file: &Path,
) -> BTreeMap<String, String> {
    let mut usable = BTreeMap::new();
    for (written, line) in entries {
        let reason = match spell(&written) {
            Ok(name) if usable.contains_key(&name) => {
                format!("`{written}` is `{name}`, which comes twice; remove one of them")
            }
            Ok(name) => {
                usable.insert(name, line);
                continue;
            }
            Err(reason) => reason,
        };
        warn(&format!("{what} in {} is ignored: {reason}.", file.display()));
    }
    usable
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

/// Shows the entry with that name, or all entries if the name is empty.
fn show(lines: &BTreeMap<String, String>, name: &str, usage: &str) -> Result<String, String> {
    let rows: Vec<_> = lines
        .iter()
        .filter(|(other, _)| name.is_empty() || *other == name)
        .map(|(name, line)| (name.clone(), line))
        .collect();
    match rows.is_empty() {
        true if name.is_empty() => Ok(format!("There are none. {usage} adds one.")),
        true => Err(format!("there is none for `{name}`; write {usage}")),
        false => Ok(table(rows)),
    }
}

fn warn(text: &str) {
    output::write_line(OutputKind::Warn, format_args!("{text}"));
}
