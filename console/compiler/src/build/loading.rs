//! Writes a library to a file and asks the runtime to load it.

#![expect(unsafe_code, reason = "the runtime cannot check what it loads")]

use std::collections::HashMap;
use std::env::consts::DLL_SUFFIX;
use std::path::{Path, PathBuf};
use std::{fs, io};

use sideline_common::messages::GameEnd;
use sideline_common::messages::library::{Exports, LIBRARY_PREFIX, Library};

use crate::game::GameInfo;
use crate::game::obstacle::Obstacle;
use crate::rustc::rename_imports;
use crate::system::key::Key;

/// Returns a path that no library has had. The system's loader answers a name that it knows with
/// the library that it already has, and a file in the cache could change while it is mapped.
pub fn new_file_in(folder: &Path) -> PathBuf {
    folder.join(format!("{LIBRARY_PREFIX}{}{DLL_SUFFIX}", Key::default().unique()))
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
    let aliases = game.project.as_ref().and_then(|project| project.aliases.as_deref());
    let written = fs::write(&file, content)
        .and_then(|()| aliases.map_or(Ok(()), |aliases| import_aliases(&file, aliases)))
        .map_err(Obstacle::disk(file.parent().unwrap_or(&file)));
    // SAFETY: the caller vouches for the content, and nothing else writes to the file.
    let loaded = written.and_then(|()| Ok(unsafe { runtime.load(library) }?));
    // Windows cannot remove the file until the game ends. The next start cleans it up.
    let _ = fs::remove_file(&file);
    loaded
}

/// Makes a library use the newest patch for the game's own functions.
fn import_aliases(library: &Path, aliases: &Path) -> io::Result<()> {
    let rows = fs::read_to_string(aliases)?;
    rename_imports(library, &HashMap::from_iter(rows.lines().filter_map(|row| row.split_once(' '))))
}
