//! The list of this user's games that can be attached to. Each has a folder that it keeps locked.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::{env, process};

use serde::{Deserialize, Serialize};

use crate::platform::{self, Listener};
use crate::recipe::Recipe;
use crate::scratch::Scratch;

const FOLDER_VARIABLE: &str = "SIDELINE_SOCKETS";
const CARD: &str = "game.json";

/// What a game says of itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunningGame {
    /// Of this file's format.
    version: u32,
    /// That of its executable.
    pub name: String,
    /// Those that it was started with. The file of an older game has none.
    #[serde(default)]
    pub arguments: Vec<String>,
    /// Its process id.
    pub process: u32,
    /// The folder of the package that it was built from.
    pub package: PathBuf,
    /// Of its socket or pipe.
    pub address: PathBuf,
}

/// The game is listed for as long as this lasts.
pub struct Listing {
    pub address: PathBuf,
    /// Locked, which keeps the system from clearing it away as old.
    _card: File,
    _folder: Scratch,
}

pub fn list(recipe: &Recipe) -> io::Result<(Listener, Listing)> {
    let folder = Scratch::create(&private_folder()?)?;
    let (listener, address) = Listener::bind(folder.path()).map_err(|error| {
        io::Error::other(format!(
            "cannot make a socket in {} ({error}); name a folder with a short path in {FOLDER_VARIABLE}",
            folder.path().display()
        ))
    })?;
    let game = RunningGame {
        version: 1,
        name: env::current_exe()?.file_stem().unwrap_or_default().to_string_lossy().into(),
        arguments: env::args_os().skip(1).map(|it| it.to_string_lossy().into()).collect(),
        process: process::id(),
        package: recipe.manifest_folder.unwrap_or_default().into(),
        address: address.clone(),
    };
    let mut card = File::create(folder.path().join(CARD))?;
    card.write_all(&serde_json::to_vec(&game)?)?;
    card.lock_shared()?;
    Ok((listener, Listing { address, _card: card, _folder: folder }))
}

/// By process id.
pub fn running_games() -> io::Result<Vec<RunningGame>> {
    let read = |folder: PathBuf| serde_json::from_slice(&fs::read(folder.join(CARD)).ok()?).ok();
    let mut games: Vec<RunningGame> =
        Scratch::in_use(&private_folder()?)?.filter_map(read).collect();
    games.sort_by_key(|game| game.process);
    Ok(games)
}

fn private_folder() -> io::Result<PathBuf> {
    let chosen = env::var_os(FOLDER_VARIABLE).filter(|folder| !folder.is_empty());
    let folder = chosen.map_or_else(|| Ok(platform::sockets_folder()), std::path::absolute)?;
    let facts =
        platform::create_private_folder(&folder).and_then(|()| fs::symlink_metadata(&folder));
    let reason = match facts {
        Ok(facts) if facts.is_dir() && platform::is_private(&facts) => return Ok(folder),
        Ok(_) => "it is not a folder that only this user can write to".into(),
        Err(error) => error.to_string(),
    };
    Err(io::Error::other(format!(
        "cannot keep sockets in {} ({reason}); make it private, or name another in {FOLDER_VARIABLE}",
        folder.display()
    )))
}
