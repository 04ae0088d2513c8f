//! Keeps the story's tables up to date with their files.

use std::path::{Path, PathBuf};

use sideline::{Context, Event, Events};
use sideline_demo_game::Game;

/// Reads the tables from their files. If `watches` is true, the files are watched until the result
/// is dropped. Otherwise they are read again on each reload.
pub fn follow(
    game: &Game,
    folder: Option<PathBuf>,
    events: &Events,
    watches: bool,
) -> Option<impl Sized + use<>> {
    let usual = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("game").join("tables");
    // An installed demo has no sources, and plays with the tables that it was built with.
    let tables = game.tables.in_folder(folder.or(Some(usual).filter(|usual| usual.is_dir()))?);
    let watcher = watches.then(|| tables.watch().inspect_err(|error| log::error!("{error}")).ok());
    let read = move || tables.read().iter().for_each(|error| log::error!("{error}"));
    read();
    if !watches {
        events.on("console/reloaded", move |_: &mut Context<Game>, _: &Event<()>| read());
    }
    watcher
}
