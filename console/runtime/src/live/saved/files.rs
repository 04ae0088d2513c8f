//! Reads and writes one versioned JSON file of the data folder.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sideline_common::system::disk;

const VERSION: u64 = 1;

/// How long to wait for the lock. The game that holds it may be paused in a debugger.
const LOCK_PATIENCE: Duration = Duration::from_secs(3);

/// The field `version` of each file.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Version(u64);

impl Default for Version {
    fn default() -> Self {
        Self(VERSION)
    }
}

/// Why a file cannot be used.
pub enum Fault {
    Io(io::Error),
    Damaged(String),
    Newer,
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(error) => error.fmt(f),
            Self::Damaged(damage) => write!(f, "it is damaged: {damage}"),
            Self::Newer => f.write_str("a newer Sideline wrote it"),
        }
    }
}

/// Reads a file. One that is missing or empty yields the default.
pub fn read<T: DeserializeOwned + Default>(file: &Path) -> Result<T, Fault> {
    let text = match fs::read_to_string(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(T::default()),
        Err(error) if error.kind() == io::ErrorKind::InvalidData => {
            return Err(Fault::Damaged("it is not UTF-8".into()));
        }
        text => text?,
    };
    let text = text.trim_start_matches('\u{feff}');
    if text.trim().is_empty() {
        return Ok(T::default());
    }
    let damaged = |error: serde_json::Error| Fault::Damaged(error.to_string());
    let fields: Map<String, Value> = serde_json::from_str(text).map_err(damaged)?;
    let Some(version) = fields.get("version") else {
        return Err(Fault::Damaged(format!("it lacks the field `\"version\": {VERSION}`")));
    };
    match version.as_u64() {
        // Parsing the text again gives an error its line number, and detects duplicate fields.
        Some(VERSION) => serde_json::from_str(text).map_err(damaged),
        Some(later) if later > VERSION => Err(Fault::Newer),
        _ => Err(Fault::Damaged(format!("`version` must be the number {VERSION}, not {version}"))),
    }
}

/// Replaces the file atomically, and keeps its permissions. The path must contain no symbolic
/// links.
pub fn write(file: &Path, content: &impl Serialize) -> io::Result<()> {
    let mut new = disk::temporary_in(folder_of(file))?;
    writeln!(new.as_file_mut(), "{}", serde_json::to_string_pretty(content)?)?;
    if let Ok(old) = fs::metadata(file) {
        // Not every file system has permissions.
        let _ = new.as_file().set_permissions(old.permissions());
    }
    new.as_file().sync_all()?;
    Ok(new.persist(file).map(drop)?)
}

/// Keeps other games from changing the file until the result is dropped. The lock is on the folder,
/// because saving replaces the file. The path must contain no symbolic links.
pub fn lock(file: &Path) -> io::Result<File> {
    let folder = folder_of(file);
    sideline_common::system::create_private_folder(folder)?;
    // Windows cannot open a folder, so a lock file is used there.
    let lock = File::open(folder).or_else(|_| File::create(folder.join("sideline.lock")))?;
    let deadline = Instant::now() + LOCK_PATIENCE;
    // Any other error means a file system without locks, where saving must still work.
    while let Err(TryLockError::WouldBlock) = lock.try_lock() {
        if Instant::now() > deadline {
            return Err(io::Error::other("another program keeps its folder locked"));
        }
        thread::sleep(Duration::from_millis(2));
    }
    Ok(lock)
}

/// Renames a damaged file, and returns its new name. The path must contain no symbolic links.
pub fn set_aside(file: &Path) -> io::Result<PathBuf> {
    let mut names = (1..).map(|number| file.with_added_extension(format!("damaged-{number}")));
    let aside = names.find(|name| !name.exists()).unwrap_or_default();
    fs::rename(file, &aside).map(|()| aside)
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}
