//! Loads a library into the game, for good.

#![expect(unsafe_code, reason = "loading code cannot be checked by the compiler")]

use std::any::Any;
use std::env::consts::DLL_SUFFIX;
use std::error::Error;
use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use libloading::Library;
use sideline_api::runtime::{API_STAMP, Entry, Layout};

use crate::claims::Stated;
use crate::key::Key;
use crate::obstacle::Obstacle;
use crate::platform;

/// Is in the file name of every loaded library.
pub const LIBRARY_PREFIX: &str = "sideline-loaded-";

static IS_ANY_LOADED: AtomicBool = AtomicBool::new(false);

type Body = &'static (dyn Any + Sync);

pub fn is_any_loaded() -> bool {
    IS_ANY_LOADED.load(Ordering::Relaxed)
}

/// Gives the body of its entry, if it has one. `library` must have been compiled against the
/// running game. If it `is_shared`, libraries that are loaded later can call it, and may know it
/// by a file `name` that no other library has.
pub fn load(
    library: &[u8],
    name: Option<&str>,
    folder: &Path,
    is_shared: bool,
) -> Result<Option<Body>, Obstacle> {
    body_of(open(library, name, folder, is_shared)?)
}

/// As [`load`] for a line. Also gives what it states under each of the `symbols`.
pub fn load_line<'a>(
    library: &[u8],
    folder: &Path,
    is_shared: bool,
    symbols: impl Iterator<Item = &'a String>,
) -> Result<(Body, Stated), Obstacle> {
    let library = open(library, None, folder, is_shared)?;
    let body = body_of(library)?.ok_or(Obstacle::ApiMismatch)?;
    let stated = symbols.filter_map(|symbol| {
        // SAFETY: the template defines each such symbol as a `Layout`, of the version whose stamp
        // has just been checked, and the library stays.
        let layout = unsafe { &**library.get::<*const Layout>(symbol.as_str()).ok()? };
        Some((symbol.clone(), Key::default().with(format!("{layout:?}"))))
    });
    Ok((body, stated.collect()))
}

fn open(
    library: &[u8],
    name: Option<&str>,
    folder: &Path,
    is_shared: bool,
) -> Result<&'static Library, Obstacle> {
    IS_ANY_LOADED.store(true, Ordering::Relaxed);
    // A file of its own: the loader answers a name that it knows with the library that it has, and
    // a cache file could be changed while it is mapped.
    let unique = format!("{LIBRARY_PREFIX}{}{DLL_SUFFIX}", Key::default().unique());
    let path = folder.join(name.unwrap_or(&unique));
    let opened = fs::write(&path, library).map_err(Obstacle::disk(folder)).and_then(|()| {
        // SAFETY: safe code cannot declare an initialiser.
        unsafe { platform::open_library(&path, is_shared) }
            .map_err(|error| unloadable(&error, &path))
    });
    // Windows keeps it until the game ends. The next start sweeps it away.
    let _ = fs::remove_file(&path);
    // Never unloaded: the game may come to hold its vtables, closures and text.
    Ok(Box::leak(Box::new(opened?)))
}

fn body_of(library: &'static Library) -> Result<Option<Body>, Obstacle> {
    // SAFETY: the symbol is a static, so its address is a pointer.
    let entry = unsafe { library.get::<*const Entry>(c"__sideline_entry") }.map(|symbol| *symbol);
    // SAFETY: the template defines the symbol as an `Entry`, and the library stays.
    entry.ok().map(|entry| unsafe { checked_body(entry) }).transpose()
}

/// # Safety
/// `entry` must point, for ever, to the [`Entry`] of some version of the API.
unsafe fn checked_body(entry: *const Entry) -> Result<Body, Obstacle> {
    // SAFETY: every version starts with the stamp.
    if unsafe { entry.cast::<u64>().read() } != API_STAMP {
        return Err(Obstacle::ApiMismatch);
    }
    // SAFETY: the stamp shows that it is this version.
    Ok(unsafe { (*entry).body })
}

fn unloadable(error: &libloading::Error, path: &Path) -> Obstacle {
    let cause = error.source().map_or_else(|| error.to_string(), ToString::to_string);
    Obstacle::Unloadable(cause.replace(&format!("{}: ", path.display()), ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_of_another_version_is_refused() {
        static OURS: Entry = Entry { stamp: API_STAMP, body: &7u8 };
        static OTHER: Entry = Entry { stamp: API_STAMP + 1, body: &7u8 };
        // SAFETY: both are statics of the right type.
        let (ours, other) = unsafe { (checked_body(&OURS), checked_body(&OTHER)) };
        assert!(ours.is_ok_and(|body| (body as &dyn Any).is::<u8>()));
        assert!(matches!(other, Err(Obstacle::ApiMismatch)));
    }
}
