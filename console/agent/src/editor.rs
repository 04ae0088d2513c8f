//! Takes the command's edits of the game's code, and answers the calls of that code.

use std::fs::File;
use std::io;
use std::panic::Location;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError, RwLock};

use sideline_common::channel;
use sideline_common::messages::edit::{Patch, Rejection, ToAgent};
use sideline_common::messages::game::Introduction;
use sideline_common::messages::launch::FromAgent;
use sideline_common::messages::project::PointId;
use sideline_hooks::{Instance, Switch};

use crate::faults::{self, Faults};
use crate::probes::Probes;
use crate::supervisor::Supervisor;
use crate::switches::{Loaded, Switches};

/// A whole patch comes with the new introduction, and the file that has it.
type Waiting = (Loaded, Option<(Introduction, PathBuf)>);

pub struct Editor {
    supervisor: &'static Supervisor,
    switches: Switches,
    pub faults: Faults,
    pub probes: Probes,
    /// The game as it is after the last edit.
    game: RwLock<Introduction>,
    /// The edit that waits for a frame point.
    waiting: Mutex<Option<Waiting>>,
    is_freeze_wanted: AtomicBool,
}

impl Editor {
    pub fn new(supervisor: &'static Supervisor, game: Introduction) -> Self {
        let (switches, faults, probes, waiting, is_freeze_wanted) = Default::default();
        Self { supervisor, switches, faults, probes, game: game.into(), waiting, is_freeze_wanted }
    }

    pub fn game(&self) -> Introduction {
        self.game.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Returns whether lines are to run at this point.
    pub fn knows(&self, point: PointId) -> bool {
        self.read_place(point, |_| ()).is_some()
    }

    pub fn place_of(&self, point: PointId) -> String {
        self.read_place(point, str::to_owned).unwrap_or_default()
    }

    fn read_place<T>(&self, point: PointId, read: impl FnOnce(&str) -> T) -> Option<T> {
        let game = self.game.read().unwrap_or_else(PoisonError::into_inner);
        Some(read(&game.project.as_ref()?.points.iter().find(|it| it.id == point)?.place))
    }

    /// It is called on a thread of the agent's, so that no frame waits for the loader.
    pub fn hear(&self, message: ToAgent) {
        match message {
            ToAgent::Apply(patch) => match self.load(patch) {
                Ok(()) => self.supervisor.wake_console(),
                Err(rejection) => self.supervisor.send(&FromAgent::Edited(Err(rejection))),
            },
            ToAgent::Interrupt => self.faults.interrupt(),
        }
    }

    #[expect(unsafe_code, reason = "it loads what the command sends")]
    fn load(&self, patch: Patch) -> Result<(), Rejection> {
        let read = |file: PathBuf| Ok((channel::read_introduction(&mut File::open(&file)?)?, file));
        let game = patch.introduction.clone().map(read).transpose();
        let game = game.map_err(|error: io::Error| Rejection::Unloadable(error.to_string()))?;
        // SAFETY: only the command that has built and started the game has this connection.
        let loaded = unsafe { Loaded::load(&patch) }?;
        let mut waiting = self.waiting.lock().unwrap_or_else(PoisonError::into_inner);
        *waiting = Some((loaded, game));
        Ok(())
    }

    /// Applies the edit that is waiting. If that brings a new introduction, it calls `on_edit` with
    /// its file before the command is told.
    pub fn apply(&self, on_edit: impl FnOnce(PathBuf)) {
        let waiting = self.waiting.lock().unwrap_or_else(PoisonError::into_inner).take();
        let Some((loaded, game)) = waiting else { return };
        let switched = self.switches.switch_to(loaded).inspect(|()| self.faults.note_edit());
        if let (Ok(()), Some((game, file))) = (&switched, game) {
            *self.game.write().unwrap_or_else(PoisonError::into_inner) = game;
            on_edit(file);
        }
        self.supervisor.send(&FromAgent::Edited(switched));
    }

    /// Returns whether a probe has asked for `:freeze` since the last call.
    pub fn take_freeze_request(&self) -> bool {
        self.is_freeze_wanted.swap(false, Ordering::Relaxed)
    }
}

impl sideline_hooks::Edits for Editor {
    fn successor(&self, switch: &'static Switch) -> Option<*const ()> {
        self.switches.successor(switch)
    }

    fn note_loop(&self, key: u64, instance: Instance, is_running: bool) {
        self.switches.note_loop(key, instance, is_running);
    }

    fn run_frame(&self, work: &mut dyn FnMut()) {
        self.faults.run_frame(work);
    }

    fn is_unguarded(&self) -> bool {
        self.faults.is_unguarded()
    }

    fn has_panicked(&self) -> bool {
        self.faults.has_fault()
    }

    fn check_time(&self, place: &'static Location<'static>) {
        self.faults.check_time(place);
    }

    fn check_depth(&self, place: &'static Location<'static>) {
        faults::check_depth(place);
    }

    fn run_probe(&self, id: u64, line: &mut dyn FnMut() -> String) {
        self.probes.run(id, line);
    }

    fn freeze(&self) {
        self.is_freeze_wanted.store(true, Ordering::Relaxed);
    }
}
