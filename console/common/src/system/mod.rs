//! Access to the operating system that both halves need: private folders, safe writes and local
//! sockets.

pub mod disk;
pub mod scratch;
mod socket;

#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod os;
#[cfg(not(any(unix, windows)))]
compile_error!("the console needs Linux, macOS or Windows; turn off the feature `console` here");

use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::{env, fs, io};

pub use os::files::{create_private_folder, is_private};
#[cfg(windows)]
pub use os::job::Job;
pub use socket::{Listener, Stream, Transport, connect, hang_up, is_own_address};

/// Resolves a path's links. On Windows it avoids the prefix `\\?\`, which cargo and rustc do not use.
pub use dunce::canonicalize;

/// The environment variable that overrides the folder for sockets.
pub const SOCKETS_VARIABLE: &str = "SIDELINE_SOCKETS";

/// Returns the folder in which this user's games and compilers keep their sockets. Creates it if
/// necessary, and fails unless it is private.
pub fn sockets_folder() -> io::Result<PathBuf> {
    let chosen = env::var_os(SOCKETS_VARIABLE).filter(|folder| !folder.is_empty());
    let folder = chosen.map_or_else(|| Ok(os::files::sockets_folder()), std::path::absolute)?;
    let facts = create_private_folder(&folder).and_then(|()| fs::symlink_metadata(&folder));
    let reason = match facts {
        Ok(facts) if facts.is_dir() && is_private(&facts) => return Ok(folder),
        Ok(_) => "it is not a folder that only this user can write to".into(),
        Err(error) => error.to_string(),
    };
    Err(io::Error::other(format!(
        "cannot keep sockets in {} ({reason}); make it private, or name another in {SOCKETS_VARIABLE}",
        folder.display()
    )))
}

/// Listens on a socket that has a new folder in the [`sockets_folder`]. That folder is removed when
/// the [`Scratch`](scratch::Scratch) is dropped.
pub fn listen(transport: Transport) -> io::Result<(Listener, PathBuf, scratch::Scratch)> {
    let folder = scratch::Scratch::create(&sockets_folder()?)?;
    let (listener, address) = Listener::bind(transport, folder.path()).map_err(|error| {
        io::Error::other(format!(
            "cannot make a socket in {} ({error}); name a folder with a short path in {SOCKETS_VARIABLE}",
            folder.path().display()
        ))
    })?;
    Ok((listener, address, folder))
}

/// Formats a path for a message: relative to the working folder if it is below that, and with slashes
/// on every system.
pub fn shown(path: &Path) -> String {
    let below = env::current_dir().ok().filter(|here| here.parent().is_some());
    // On Windows, this adds the drive to a path from a compiler on another system.
    let whole = path.has_root().then(|| std::path::absolute(path).ok()).flatten();
    let rest = below.zip(whole.as_ref()).and_then(|(here, whole)| whole.strip_prefix(here).ok());
    rest.unwrap_or(path).display().to_string().replace(MAIN_SEPARATOR, "/")
}
