//! Loads a library into the game. Libraries are never unloaded.

#![expect(unsafe_code, reason = "loading code cannot be checked by the compiler")]

use std::any::Any;
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use sideline_api::Definition;
use sideline_api::runtime::{API_STAMP, Entry, Layout};
use sideline_common::messages::library::{Exports, Library, LibraryId, LoadError, SourceMap};

use super::mappings::Mappings;
use super::origin;
use crate::live::system;

static IS_ANY_LOADED: AtomicBool = AtomicBool::new(false);

type Body = &'static (dyn Any + Sync);

pub fn is_any_loaded() -> bool {
    IS_ANY_LOADED.load(Ordering::Relaxed)
}

/// The loaded library of a line.
pub struct LineCode {
    pub body: Body,
    pub check_id: u64,
    pub source_map: Arc<SourceMap>,
    /// Set when the library first runs.
    pub has_run: AtomicBool,
}

/// The libraries that have been loaded. The maps are not locked while the system's loader runs, so
/// the game's thread never waits on them for a load.
#[derive(Default)]
pub struct Libraries {
    lines: Mutex<HashMap<LibraryId, Arc<LineCode>>>,
    definitions: Mutex<HashMap<LibraryId, Definition>>,
    mappings: Mutex<Mappings>,
}

impl Libraries {
    pub fn line(&self, id: LibraryId) -> Option<Arc<LineCode>> {
        lock(&self.lines).get(&id).cloned()
    }

    /// Returns the script or plugin in that library.
    pub fn definition(&self, id: LibraryId) -> Option<Definition> {
        lock(&self.definitions).get(&id).copied()
    }

    /// Loads a library, checks its API version, and records what it exports.
    ///
    /// # Safety
    ///
    /// The file must have been compiled from Sideline's templates, against exactly the crates of
    /// this game, and must not change during this call.
    pub unsafe fn load(&self, library: Library) -> Result<Exports, LoadError> {
        lock(&self.mappings).reserve()?;
        IS_ANY_LOADED.store(true, Ordering::Relaxed);
        // SAFETY: the templates have no initialiser, and safe code cannot declare one.
        let opened = unsafe { system::open_library(&library.file, library.is_shared) };
        // It is never unloaded, because the game may come to hold its vtables, closures and
        // strings.
        let opened = Box::leak(Box::new(opened.map_err(rejected)?));
        // SAFETY: the symbol is a static, so its address is a pointer.
        let entry =
            unsafe { opened.get::<*const Entry>(c"__sideline_entry") }.map(|symbol| *symbol);
        // SAFETY: the templates define the symbol as an `Entry`, and the library stays loaded.
        let body = entry.ok().map(|entry| unsafe { checked_body(entry) }).transpose()?;

        let Some(line) = library.line else {
            let definition: Option<Definition> =
                body.and_then(|body| (body as &dyn Any).downcast_ref().copied());
            lock(&self.definitions).extend(definition.map(|it| (library.id, it)));
            return Ok(Exports {
                is_plugin: definition.map(|it| it.is_plugin),
                ..Exports::default()
            });
        };
        let (body, source_map) = (body.ok_or(LoadError::ApiMismatch)?, Arc::new(line.source_map));
        let layouts = line.layout_symbols.into_iter().filter_map(|symbol| {
            // SAFETY: the template defines each such symbol as a `Layout`, of the version whose
            // stamp has just been checked, and the library stays loaded.
            let layout = unsafe { &**opened.get::<*const Layout>(symbol.as_str()).ok()? };
            Some((symbol, format!("{layout:?}")))
        });
        origin::register(&source_map);
        let code = LineCode { body, check_id: line.check_id, source_map, has_run: false.into() };
        lock(&self.lines).insert(library.id, Arc::new(code));
        Ok(Exports { layouts: layouts.collect(), is_plugin: None })
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Returns the entry's body if it is of this version of the API.
///
/// # Safety
///
/// `entry` must point to the [`Entry`] of some version of the API, and stay valid forever.
unsafe fn checked_body(entry: *const Entry) -> Result<Body, LoadError> {
    // SAFETY: every version starts with the stamp.
    if unsafe { entry.cast::<u64>().read() } != API_STAMP {
        return Err(LoadError::ApiMismatch);
    }
    // SAFETY: the stamp shows that it is this version.
    Ok(unsafe { (*entry).body })
}

fn rejected(cause: String) -> LoadError {
    LoadError::Rejected { cause, advice: system::LOAD_ADVICE.into() }
}

/// The linker script of `sideline-build` puts this in place of each C symbol that only the game's
/// unused code refers to and that no library defines. Only loaded code can reach it.
#[cfg(target_os = "linux")]
// SAFETY: no other symbol has this name.
#[unsafe(no_mangle)]
extern "C-unwind" fn __sideline_missing_symbol() -> ! {
    panic!("this code calls a C function that none of the game's libraries defines");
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
        assert!(matches!(other, Err(LoadError::ApiMismatch)));
    }
}
