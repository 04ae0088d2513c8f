//! Loads patches, and knows the newest version of each function.

#![expect(unsafe_code, reason = "loading code cannot be checked by the compiler")]

use std::any::TypeId;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError, RwLock};

use sideline_common::messages::edit::{PARTS_SYMBOL, Patch, Rejection, SWITCHES_SYMBOL};
use sideline_hooks::{FLAGS, IS_STALE, Instance, SWITCH_MARK, Switch};
use sideline_runtime::live::open_library;

/// A function's key, and its instance if it is generic.
type Identity = (u64, Option<TypeId>);

/// A patch that is loaded, and not yet in use.
pub struct Loaded {
    /// The address of each function, sorted by identity.
    functions: Vec<(Identity, usize)>,
    /// `None` unless it has all the code of the workspace.
    flags: Option<&'static [AtomicBool; FLAGS]>,
    frames: Vec<u64>,
    unchanged_loops: Vec<u64>,
}

pub struct Switches {
    newest: RwLock<Loaded>,
    /// A loop without an instance is one whose body can never be replaced.
    running_loops: Mutex<Vec<Identity>>,
}

impl Loaded {
    /// # Safety
    ///
    /// The command must have built the patch for this game, and checked that no type has changed.
    pub unsafe fn load(patch: &Patch) -> Result<Self, Rejection> {
        // SAFETY: a patch's initialisers are left out, or on macOS are refused.
        let library =
            unsafe { open_library(&patch.library, true) }.map_err(Rejection::Unloadable)?;
        // It is never unloaded, because the game may come to hold its vtables and strings.
        let library = &*Box::leak(Box::new(library));
        let is_whole = patch.introduction.is_some();
        // SAFETY: the address of any symbol is a pointer.
        let symbol = unsafe {
            library.get::<*const u64>(if is_whole { PARTS_SYMBOL } else { SWITCHES_SYMBOL })
        };
        let symbol = *symbol.map_err(|error| Rejection::Unloadable(error.to_string()))?;
        let ([start, end], flags) = if is_whole {
            // SAFETY: the patch defines the symbol as these three addresses.
            let [start, end, flags] = unsafe { symbol.cast::<[*const u64; 3]>().read() };
            ([start, end], Some(flags))
        } else {
            ([symbol, symbol.wrapping_byte_add(patch.bodies * size_of::<Switch>())], None)
        };
        let words = (end.addr() - start.addr()) / size_of::<u64>();
        // SAFETY: the range is aligned and mapped from a file, and nothing writes to it.
        let marks = (0..words)
            .map(|at| unsafe { start.add(at) })
            .filter(|it| unsafe { **it } == SWITCH_MARK);
        // SAFETY: only a `Switch` starts with the mark.
        let switches = marks.map(|mark| unsafe { &*mark.cast::<Switch>() });
        let mut functions: Vec<_> = switches
            .filter(|switch| is_callable(switch, patch))
            .map(|switch| (identity(switch), switch.2.expose_provenance()))
            .collect();
        functions.sort_unstable();
        // SAFETY: the patch defines it as that many bytes, which are only used atomically.
        let flags = flags.map(|flags| unsafe { &*flags.cast() });
        let Patch { frames, unchanged_loops, .. } = patch.clone();
        Ok(Self { functions, flags, frames, unchanged_loops })
    }

    /// Gives a patch that has only some functions the others, and the flags, of the code before it.
    fn complete_from(&mut self, old: &Self) {
        let kept = old.functions.iter().filter(|(identity, _)| self.find(*identity).is_none());
        self.functions.extend(Vec::from_iter(kept));
        self.functions.sort_unstable();
        self.flags = old.flags;
    }

    fn find(&self, wanted: Identity) -> Option<usize> {
        let at = self.functions.binary_search_by_key(&wanted, |(identity, _)| *identity).ok()?;
        Some(self.functions[at].1)
    }
}

/// Returns whether old code may call this version. A closure's type keeps its `TypeId` when its
/// captures change, so an instance that has one is left out unless the command vouches for it.
fn is_callable(&Switch(_, key, _, instance): &Switch, patch: &Patch) -> bool {
    let is_known = |Instance { type_name, .. }| {
        !type_name.is_empty()
            && (!type_name.contains("{{") || patch.loops_set_up_alike.contains(&key))
    };
    instance.is_none_or(|instance| is_known(instance())) && !patch.unsafe_loops.contains(&key)
}

fn identity(&Switch(_, key, _, instance): &Switch) -> Identity {
    (key, instance.map(|instance| instance().id))
}

impl Default for Switches {
    fn default() -> Self {
        let (functions, frames, unchanged_loops) = Default::default();
        let executable = Loaded { functions, flags: Some(&IS_STALE), frames, unchanged_loops };
        Self { newest: executable.into(), running_loops: Mutex::default() }
    }
}

impl Switches {
    /// Makes every later call run the patch's code.
    pub fn switch_to(&self, mut patch: Loaded) -> Result<(), Rejection> {
        let running = self.running_loops.lock().unwrap_or_else(PoisonError::into_inner);
        let may_run_on = |&&(key, instance): &&Identity| match instance {
            Some(_) => patch.find((key, instance)).is_some(),
            None => patch.unchanged_loops.contains(&key),
        };
        let old = self.newest.read().unwrap_or_else(PoisonError::into_inner);
        let mut stale = Vec::from_iter(0..FLAGS);
        if patch.flags.is_none() {
            let keys = patch.functions.iter().map(|((key, _), _)| key).chain(&patch.frames);
            stale = keys.map(|key| *key as usize % FLAGS).collect();
            patch.complete_from(&old);
        } else if let Some((key, _)) = running.iter().find(|it| !may_run_on(it)) {
            return Err(Rejection::Loop(*key));
        }
        drop(old);
        // Nothing is allocated or freed under this lock, since the game's allocator has switches too.
        std::mem::swap(
            &mut *self.newest.write().unwrap_or_else(PoisonError::into_inner),
            &mut patch,
        );
        for flags in patch.flags.iter() {
            stale.iter().for_each(|&at| flags[at].store(true, Ordering::Relaxed));
        }
        Ok(())
    }

    pub fn successor(&self, switch: &Switch) -> Option<*const ()> {
        let found =
            self.newest.read().unwrap_or_else(PoisonError::into_inner).find(identity(switch));
        found.map(std::ptr::with_exposed_provenance).filter(|address| *address != switch.2)
    }

    pub fn note_loop(&self, key: u64, instance: Instance, is_running: bool) {
        let mut running = self.running_loops.lock().unwrap_or_else(PoisonError::into_inner);
        let identity = (key, Some(instance.id).filter(|_| !instance.type_name.is_empty()));
        match running.iter().rposition(|it| *it == identity) {
            _ if is_running => running.push(identity),
            at => at.into_iter().for_each(|at| _ = running.remove(at)),
        }
    }
}
