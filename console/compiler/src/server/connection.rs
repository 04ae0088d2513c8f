//! Serves the connection to one game in another process.

#![expect(unsafe_code, reason = "it passes the precondition of loading on")]

use std::collections::HashMap;
use std::io::{self, BufReader};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, MutexGuard};
use std::{env, fs};

use sideline_api::runtime::API_STAMP;
use sideline_common::channel::{self, CompilerFrame, GameFrame};
use sideline_common::messages::game::Folders;
use sideline_common::messages::library::{Exports, Library, LoadError};
use sideline_common::messages::{CompilerEnd, GameEnd, ToGame};
use sideline_common::system::{self, Stream};

use super::Disconnection;
use crate::codegen::memory::Definitions;
use crate::game::GameInfo;
use crate::service::Service;
use crate::system::key::Key;
use crate::system::locked;

type Loads = HashMap<u64, Sender<Result<Exports, LoadError>>>;

/// The items that lines have declared under `sideline run`. They outlast the game.
pub type KeptItems = Mutex<Arc<Definitions>>;

struct Connection {
    stream: Arc<Stream>,
    /// Held while writing, so that the frames of several threads do not interleave.
    writing: Mutex<()>,
    /// The load requests that the game has yet to answer, or `None` once the game has ended.
    loads: Mutex<Option<Loads>>,
    next_load: AtomicU64,
}

/// Serves a game. Returns when the game has gone, and its tools and temporary files have been
/// cleaned up.
pub fn serve(stream: Arc<Stream>, kept: &KeptItems) -> Disconnection {
    let (writing, next_load) = Default::default();
    let loads = Mutex::new(Some(Loads::new()));
    let connection = Arc::new(Connection { stream, writing, loads, next_load });
    converse(&connection, kept).unwrap_or_else(Disconnection::Failed)
}

fn converse(connection: &Arc<Connection>, kept: &KeptItems) -> io::Result<Disconnection> {
    let mut input = BufReader::new(&*connection.stream);
    let theirs = channel::exchange_versions(API_STAMP, &mut input, &mut &*connection.stream)?;
    if theirs != channel::version(API_STAMP) {
        return Ok(Disconnection::OtherVersion { game: theirs });
    }
    let mut game = channel::read_introduction(&mut input)?;
    if cfg!(unix) {
        let Folders { cache, scripts, plugins, .. } = &mut game.folders;
        [cache, scripts, plugins, &mut game.api_file].into_iter().flatten().for_each(leave_wine);
    }
    let (process, kept) = (game.process, game.project.is_some().then_some(kept));
    let service = Service::new(GameInfo::new(game, own_identity()), connection.clone());
    let kept = || kept.map(locked);
    kept().inspect(|kept| service.inherit(Arc::clone(kept)));
    let error = loop {
        match GameFrame::read(&mut input) {
            Ok(GameFrame::Message(message)) => {
                service.send(message);
                kept().iter_mut().for_each(|kept| **kept = service.definitions());
            }
            Ok(GameFrame::Loaded(number, loaded)) => {
                let waiting = connection.loads().as_mut().and_then(|loads| loads.remove(&number));
                let _ = waiting.map(|waiting| waiting.send(loaded));
            }
            Err(error) => break error,
        }
    };
    // Dropping the service waits for its threads, which must not be waiting for the game.
    connection.loads().take();
    system::hang_up(&connection.stream);
    match error.kind() {
        io::ErrorKind::Other => Err(error),
        _ => Ok(Disconnection::GameEnded { process }),
    }
}

/// Translates a path of a game under Wine, whose prefix has a link for each drive.
fn leave_wine(path: &mut PathBuf) {
    let prefix = env::var_os("WINEPREFIX")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".wine")));
    if let Some((drive, below)) = path.to_str().and_then(|it| it.split_once(r":\"))
        && let Some(link) =
            prefix.map(|it| it.join(format!("dosdevices/{}:", drive.to_lowercase())))
        && let Ok(root) = link.canonicalize()
    {
        *path = root.join(below.replace('\\', "/"));
    }
}

/// Identifies this build of the compiler. The templates are in this program and not in the game, so
/// the cache must tell builds of this program apart.
fn own_identity() -> Key {
    let facts = env::current_exe().and_then(fs::metadata);
    let stamp = facts.and_then(|facts| Ok((facts.len(), facts.modified()?)));
    stamp.map_or_else(|_| Key::fresh(), |stamp| Key::default().with(format!("{stamp:?}")))
}

impl Connection {
    fn loads(&self) -> MutexGuard<'_, Option<Loads>> {
        locked(&self.loads)
    }

    fn write(&self, frame: &CompilerFrame) {
        let _turn = locked(&self.writing);
        if frame.write(&mut &*self.stream).is_err() {
            // Hanging up makes the reading thread report the end of the connection.
            system::hang_up(&self.stream);
        }
    }
}

impl GameEnd for Connection {
    fn send(&self, message: ToGame) {
        self.write(&CompilerFrame::Message(message));
    }

    unsafe fn load(&self, library: Library) -> Result<Exports, LoadError> {
        let ((done, loaded), number) =
            (mpsc::channel(), self.next_load.fetch_add(1, Ordering::Relaxed));
        self.loads().as_mut().ok_or(LoadError::GameHasEnded)?.insert(number, done);
        self.write(&CompilerFrame::Load(number, Box::new(library)));
        loaded.recv().unwrap_or(Err(LoadError::GameHasEnded))
    }
}
