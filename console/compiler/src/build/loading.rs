//! Writes a library to a file and asks the runtime to load it.

#![expect(unsafe_code, reason = "the runtime cannot check what it loads")]

use std::fs;
use std::path::{Path, PathBuf};

use sideline_common::messages::GameEnd;
use sideline_common::messages::library::{Exports, LIBRARY_PREFIX, Library};

use crate::game::GameInfo;
use crate::game::obstacle::Obstacle;
use crate::system::key::Key;

/// Returns a path that no library has had. The system's loader answers a name that it knows with
/// the library that it already has, and a file in the cache could change while it is mapped.
pub fn new_file_in(folder: &Path) -> PathBuf {
    folder.join(format!("{LIBRARY_PREFIX}{}", Key::default().unique()))
}

/// Writes `content` to the library's file, which must be in a private folder, and has it loaded.
///
/// # Safety
/// `content` must have been compiled from the templates against this very game.
pub unsafe fn load(
    (game, runtime): (&GameInfo, &dyn GameEnd),
    library: Library,
    content: &[u8],
) -> Result<Exports, Obstacle> {
    let file = library.file.clone();
    let written = fs::write(&file, content).map_err(Obstacle::disk(file.parent().unwrap_or(&file)));
    // SAFETY: the caller vouches for the content, and nothing else writes to the file.
    let load = |()| unsafe { runtime.load(library) }.map_err(|error| game.load_obstacle(error));
    let loaded = written.and_then(load);
    // The runtime has mapped it, or on Windows has written a DLL of its own beside it.
    let _ = fs::remove_file(&file);
    loaded
}
