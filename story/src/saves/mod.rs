//! The game's interface to saves. The game's thread only copies and swaps state, and another thread
//! does the rest.

mod checksum;
mod file;
mod rows;

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sideline_api::runtime::nearest;
use sideline_api::{Context, Errand};

use self::rows::{Contents, Parts};
use crate::story::State;
use crate::{Story, StoryError};

const EXTENSION: &str = "save";
/// SQLite's temporary file beside a save that is being written.
const JOURNAL_EXTENSION: &str = "save-journal";
const LONGEST_NAME: usize = 100;

/// A game that has a story.
pub trait StoryGame: 'static {
    /// The part of the game, besides the story, that a save holds. Its fields are stored by name,
    /// so a field that is added later needs `#[serde(default)]`.
    type Saved: Serialize + DeserializeOwned + Send;

    /// Returns the game's story.
    fn story(&self) -> &Story;

    /// Copies the state to save, apart from the story.
    fn to_saved(&self) -> Self::Saved;

    /// Replaces the game's state, apart from the story, with saved state.
    fn restore(&mut self, saved: Self::Saved);
}

/// A folder of saves. Saving, loading and listing each start an [`Errand`], which is what
/// `Console::add_errand` expects.
///
/// ```
/// use sideline_api::Context;
/// use sideline_story::{Saves, Story, StoryGame};
///
/// struct Game {
///     story: Story,
///     health: u32,
/// }
///
/// impl StoryGame for Game {
///     type Saved = u32;
///
///     fn story(&self) -> &Story {
///         &self.story
///     }
///
///     fn to_saved(&self) -> u32 {
///         self.health
///     }
///
///     fn restore(&mut self, health: u32) {
///         self.health = health;
///     }
/// }
/// # let mut services = sideline_api::runtime::Services::default();
/// # let mut game = Game { story: Story::new(&services.events, "roam"), health: 0 };
/// # let cx = &mut services.call(&mut game, None, Context::<Game>::new);
/// # let folder = tempfile::tempdir()?;
///
/// let saves = Saves::new(folder.path());
/// cx.game.health = 80;
/// saves.save(cx, "camp")?.finish(cx)?;
///
/// cx.game.health = 5;
/// saves.load::<Game>("camp")?.finish(cx)?;
/// assert_eq!(cx.game.health, 80);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Saves {
    folder: PathBuf,
}

impl Saves {
    /// Uses `folder` for saves. The first save creates the folder.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        // The game may change its working folder later.
        let folder = folder.into();
        Self { folder: std::path::absolute(&folder).unwrap_or(folder) }
    }

    /// Saves the current state of the game. The file is written completely or not at all.
    pub fn save<Game: StoryGame>(
        &self,
        cx: &mut Context<'_, Game>,
        name: &str,
    ) -> Result<Errand, String> {
        let (path, name, this) = (self.path_of(name)?, name.to_owned(), self.clone());
        let (story, game) = (cx.game.story(), cx.game.to_saved());
        check_idle(story)?;
        let mut contents = Contents::of(&story.state());
        let (properties, (tasks, remarks)) = (cx.save_properties(), cx.save_tasks()?);
        let write = move || {
            let game = rmp_serde::to_vec_named(&game)
                .map_err(|error| format!("the game's state cannot be written: {error}"))?;
            contents.sort();
            this.sweep();
            file::write(&path, &contents, &Parts { properties, game, tasks })
        };
        Ok(Errand::start(write, move |_: &mut Context<'_, Game>, written| match written {
            Ok(()) => Ok(with_remarks(format!("Saved `{name}`."), remarks)),
            Err(reason) => Err(format!("`{name}` was not saved: {reason}")),
        }))
    }

    /// Replaces the game with a save, and publishes the event `story/loaded`. On an error nothing
    /// changes.
    pub fn load<Game: StoryGame>(&self, name: &str) -> Result<Errand, String> {
        let (path, name, this) = (self.path_of(name)?, name.to_owned(), self.clone());
        let wanted = name.clone();
        let read = move || {
            this.sweep();
            let (state, parts) = file::read(&path)?.ok_or_else(|| this.explain_missing(&wanted))?;
            let game = rmp_serde::from_slice(&parts.game).map_err(|error| {
                format!("its state does not fit this game ({error}); load it with the game that saved it")
            })?;
            Ok((state, parts, game))
        };
        Ok(Errand::start(read, move |cx: &mut Context<'_, Game>, read: Result<_, String>| {
            read.and_then(|(state, parts, game)| apply_save(cx, state, &parts, game))
                .map(|remarks| with_remarks(format!("Loaded `{name}`."), remarks))
                .map_err(|reason| format!("`{name}` was not loaded: {reason}"))
        }))
    }

    /// Lists the saves by name, each with its time and its scene.
    pub fn list<Game: 'static>(&self) -> Errand {
        let this = self.clone();
        let describe = move || {
            this.sweep();
            let names = this.names()?;
            let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
            let rows = names.iter().filter_map(|name| {
                let summary = file::summary(&this.path_of(name).ok()?).unwrap_or_else(Some)?;
                Some(format!("  {name:width$}  {summary}\n"))
            });
            Ok(Some(rows.collect::<String>())
                .filter(|rows| !rows.is_empty())
                .unwrap_or_else(|| format!("There are no saves in {}.", this.folder.display())))
        };
        Errand::start(describe, |_: &mut Context<'_, Game>, text| text)
    }

    /// Returns the names of the saves, sorted. This reads the folder on the calling thread.
    pub fn names(&self) -> Result<Vec<String>, String> {
        // An interrupted first save leaves an empty file.
        let is_empty = |file: &PathBuf| fs::metadata(file).is_ok_and(|facts| facts.len() == 0);
        let saves = self.files_ending_in(EXTENSION)?.into_iter().filter(|file| !is_empty(file));
        let mut names: Vec<String> =
            saves.filter_map(|file| Some(file.file_stem()?.to_str()?.to_owned())).collect();
        names.sort();
        Ok(names)
    }

    fn files_ending_in(&self, ending: &str) -> Result<Vec<PathBuf>, String> {
        let entries = match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(|error| format!("{}: {error}", self.folder.display()))?,
        };
        let files = entries.filter_map(|entry| Some(entry.ok()?.path()));
        Ok(files.filter(|file| file.extension().is_some_and(|it| it == ending)).collect())
    }

    /// Cleans up after games that were killed while they were saving.
    fn sweep(&self) {
        for journal in self.files_ending_in(JOURNAL_EXTENSION).unwrap_or_default() {
            // What is wrong with that save is reported when it is used.
            let _ = file::recover(&journal.with_extension(EXTENSION), &journal);
        }
    }

    fn explain_missing(&self, name: &str) -> String {
        let names = self.names().unwrap_or_default();
        match nearest(name, names.iter().map(String::as_str).filter(|other| *other != name)) {
            Some(near) => format!("there is no such save; did you mean `{near}`?"),
            None => format!("there is no such save in {}", self.folder.display()),
        }
    }

    /// Returns the path of a save. It rejects the characters and names that Windows forbids, so
    /// that saves can be copied to Windows.
    fn path_of(&self, name: &str) -> Result<PathBuf, String> {
        let is_forbidden = |c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c);
        if name.trim().is_empty() {
            Err("give the save a name".into())
        } else if name.len() > LONGEST_NAME {
            Err(format!("a save's name has at most {LONGEST_NAME} bytes; choose a shorter one"))
        } else if name.starts_with('.') || name.contains(is_forbidden) {
            Err(format!(
                r#"`{name}` cannot be a save's name, which is no path: leave out a first dot, control characters, and / \ : * ? " < > |"#
            ))
        } else if is_device(name) {
            Err(format!("`{name}` is the name of a device on Windows; choose another"))
        } else {
            Ok(self.folder.join(format!("{name}.{EXTENSION}")))
        }
    }
}

/// Returns whether Windows treats the name as a device, which it does whatever the extension is.
fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_uppercase();
    let port = stem.strip_suffix(|c: char| c.is_ascii_digit() || "¹²³".contains(c));
    matches!(&*stem, "CON" | "CONIN$" | "CONOUT$" | "PRN" | "AUX" | "NUL")
        || matches!(port, Some("COM" | "LPT"))
}

fn check_idle(story: &Story) -> Result<(), String> {
    if story.0.is_busy.get() { Err(StoryError::Busy.to_string()) } else { Ok(()) }
}

fn apply_save<Game: StoryGame>(
    cx: &mut Context<'_, Game>,
    state: State,
    parts: &Parts,
    game: Game::Saved,
) -> Result<Vec<String>, String> {
    let story = cx.game.story().clone();
    check_idle(&story)?;
    story.handler_of(&state.place.context).map_err(|error| error.to_string())?;
    let properties = cx.save_properties();
    cx.load_properties(&parts.properties)?;
    let loaded = cx.load_tasks(&parts.tasks, |cx| {
        *story.state_mut() = state;
        cx.game.restore(game);
        cx.events.publish("story/loaded", ());
    });
    loaded.or_else(|reason| cx.load_properties(&properties).and(Err(reason)))
}

fn with_remarks(text: String, remarks: Vec<String>) -> String {
    remarks.iter().fold(text, |text, remark| format!("{text}\n{remark}"))
}
