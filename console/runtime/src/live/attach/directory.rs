//! The list of this user's games that can be attached to. Each has a folder that it keeps locked.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::{env, process};

use serde::{Deserialize, Serialize};
use sideline_common::messages::build_record::BuildRecord;
use sideline_common::system::scratch::Scratch;
use sideline_common::system::{Listener, listen_in, sockets_folder};

use super::AttachError;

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

pub fn list(record: &BuildRecord) -> io::Result<(Listener, Listing)> {
    let (listener, address, folder) = listen_in(&sockets_folder()?)?;
    let game = RunningGame {
        version: 1,
        name: env::current_exe()?.file_stem().unwrap_or_default().to_string_lossy().into(),
        arguments: env::args_os().skip(1).map(|it| it.to_string_lossy().into()).collect(),
        process: process::id(),
        package: record.manifest_folder.unwrap_or_default().into(),
        address: address.clone(),
    };
    let mut card = File::create(folder.path().join(CARD))?;
    card.write_all(&serde_json::to_vec(&game)?)?;
    card.lock_shared()?;
    Ok((listener, Listing { address, _card: card, _folder: folder }))
}

/// Lists this user's games that allow attaching, in the order of their process ids.
pub fn running_games() -> Result<Vec<RunningGame>, AttachError> {
    let read = |folder: PathBuf| serde_json::from_slice(&fs::read(folder.join(CARD)).ok()?).ok();
    let folders =
        sockets_folder().and_then(|it| Scratch::in_use(&it)).map_err(AttachError::Listing)?;
    let mut games: Vec<RunningGame> = folders.filter_map(read).collect();
    games.sort_by_key(|game| game.process);
    Ok(games)
}
