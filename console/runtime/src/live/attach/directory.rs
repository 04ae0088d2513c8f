//! Lists the current user's games that allow attaching. Each game has a folder that it keeps locked
//! while it runs.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::{env, process};

use serde::{Deserialize, Serialize};
use sideline_common::messages::build_record::BuildRecord;
use sideline_common::system::scratch::Scratch;
use sideline_common::system::{Listener, Transport, listen, sockets_folder};

use super::AttachError;

const CARD: &str = "game.json";

/// A running game that allows attaching, as it describes itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunningGame {
    /// The version of the format of `game.json`.
    version: u32,
    /// The name of its executable.
    pub name: String,
    /// Its command-line arguments. This is empty for a game whose Sideline is too old to list them.
    #[serde(default)]
    pub arguments: Vec<String>,
    /// Its process id.
    pub process: u32,
    /// The folder of the package that it was built from.
    pub package: PathBuf,
    /// The address of its socket or named pipe.
    pub address: PathBuf,
}

/// What a game says about itself in the list.
pub struct Card {
    pub executable: PathBuf,
    pub arguments: Vec<OsString>,
    pub package: PathBuf,
}

impl Card {
    pub fn of_this_process(record: &BuildRecord) -> io::Result<Self> {
        let package = record.manifest_folder.unwrap_or_default().into();
        Ok(Self {
            executable: env::current_exe()?,
            arguments: env::args_os().skip(1).collect(),
            package,
        })
    }
}

/// Keeps the socket, and the game's entry in the list, until it is dropped.
pub struct Listing {
    pub address: PathBuf,
    /// The lock on the file keeps the system from cleaning it up as an old temporary file.
    pub game: Option<(RunningGame, File)>,
    _folder: Scratch,
}

/// Opens a socket, and lists it if there is a card.
pub fn list(card: Option<Card>, transport: Transport) -> io::Result<(Listener, Listing)> {
    let (listener, address, folder) = listen(transport)?;
    let write = |Card { executable, arguments, package }| {
        let game = RunningGame {
            version: 1,
            name: executable.file_stem().unwrap_or_default().to_string_lossy().into(),
            arguments: arguments.iter().map(|it| it.to_string_lossy().into()).collect(),
            process: process::id(),
            package,
            address: address.clone(),
        };
        let mut file = File::create(folder.path().join(CARD))?;
        file.write_all(&serde_json::to_vec(&game)?)?;
        file.lock_shared().map(|()| (game, file))
    };
    let game = card.map(write).transpose()?;
    Ok((listener, Listing { address, game, _folder: folder }))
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
