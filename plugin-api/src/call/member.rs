//! Tracks which script or plugin is running, and pauses it when it fails.

use std::cell::{Cell, OnceCell, RefCell};
use std::fmt;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::base::output::{self, OutputKind};
use crate::call::instance::Instance;
use crate::limits::frame_time::FrameTime;
use crate::values::entity::EntityId;

/// A script or a plugin. It keeps its identity across reloads.
pub struct Unit {
    /// The name that commands use for it.
    pub name: String,
    /// True for a plugin, and false for a script.
    pub is_plugin: bool,
    /// Its source file as reports show it, or an empty string if it is compiled into the game.
    pub file: RefCell<String>,
    /// Whether it has failed. A paused unit is not called until it is fixed.
    pub is_paused: Cell<bool>,
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} `{}`", if self.is_plugin { "plugin" } else { "script" }, self.name)
    }
}

/// One running instance of a script or plugin, or the prompt. A member owns the subscriptions,
/// commands, tasks and drawings that it creates.
pub struct Member {
    /// A unique number, which is never 0.
    pub id: u64,
    /// The script or plugin, or `None` for the prompt.
    pub unit: Option<Rc<Unit>>,
    pub(crate) attached_to: Option<(EntityId, String)>,
    /// The member's state, which is borrowed while its code runs.
    pub instance: RefCell<Option<Box<dyn Instance>>>,
}

impl Member {
    /// Creates a member that has no state yet.
    pub fn new(unit: Option<Rc<Unit>>, attached_to: Option<(EntityId, String)>) -> Rc<Self> {
        static LAST_ID: AtomicU64 = AtomicU64::new(0);
        let id = LAST_ID.fetch_add(1, Ordering::Relaxed) + 1;
        Rc::new(Self { id, unit, attached_to, instance: RefCell::new(None) })
    }

    /// Returns the entity that the member is attached to.
    pub fn entity(&self) -> Option<EntityId> {
        self.attached_to.as_ref().map(|(entity, _)| *entity)
    }

    /// Returns whether the member's script or plugin is paused.
    pub fn is_paused(&self) -> bool {
        self.unit.as_ref().is_some_and(|unit| unit.is_paused.get())
    }
}

impl fmt::Display for Member {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.unit, &self.attached_to) {
            (None, _) => f.write_str("a typed line"),
            (Some(unit), None) => write!(f, "{unit}"),
            (Some(unit), Some((_, entity))) => write!(f, "{unit} on `{entity}`"),
        }
    }
}

/// Runs code in such a way that the game survives its failure. The error reads like
/// `panicked at a.rs:7: why`.
pub type Guard = Box<dyn Fn(&mut dyn FnMut()) -> Result<(), String>>;

/// The only entry point into the code of a [`Member`].
#[derive(Default)]
pub struct Supervisor {
    /// The guard for loaded code, which the engine sets.
    pub guard: OnceCell<Guard>,
    /// The time used in this frame, which the engine's guard keeps up to date.
    pub frame: Rc<FrameTime>,
    current: RefCell<Option<Rc<Member>>>,
}

impl Supervisor {
    /// Returns the member whose code is running, or `None` while the game's own code runs.
    pub fn current(&self) -> Option<Rc<Member>> {
        self.current.borrow().clone()
    }

    /// Runs `body` without a guard. Whatever it subscribes or publishes belongs to `member`.
    pub fn on_behalf_of<T>(&self, member: Option<Rc<Member>>, body: impl FnOnce() -> T) -> T {
        struct Restore<'a>(&'a Supervisor, Option<Rc<Member>>);
        impl Drop for Restore<'_> {
            fn drop(&mut self) {
                self.0.current.replace(self.1.take());
            }
        }
        let _restore = Restore(self, self.current.replace(member));
        body()
    }

    /// Changes the current member. Call it only inside [`on_behalf_of`](Self::on_behalf_of), which
    /// restores the previous one.
    #[inline]
    pub(crate) fn switch_to(&self, member: Option<&Rc<Member>>) {
        let mut current = self.current.borrow_mut();
        if current.as_ref().map(Rc::as_ptr) != member.map(Rc::as_ptr) {
            *current = member.cloned();
        }
    }

    pub(crate) fn guarded(&self, body: &mut dyn FnMut()) -> Result<(), String> {
        let Some(guard) = self.guard.get() else {
            body();
            return Ok(());
        };
        guard(body)
    }

    /// Runs a member's code under the guard. The error is a report that names the member.
    pub fn attempt<T>(&self, member: &Rc<Member>, body: impl FnOnce() -> T) -> Result<T, String> {
        let (mut body, mut value) = (Some(body), None);
        let mut once = || value = body.take().map(|body| body());
        let ended = self.on_behalf_of(Some(member.clone()), || self.guarded(&mut once));
        ended.map(|()| value.expect("it ran to its end")).map_err(|failure| {
            let file = member.unit.as_ref().map(|unit| unit.file.borrow().clone());
            match file.filter(|file| !failure.contains(file)) {
                Some(file) => format!("{member} ({file}) {failure}"),
                None => format!("{member} {failure}"),
            }
        })
    }

    /// Like [`attempt`](Self::attempt), but a failure pauses the member. The game's own code, for
    /// which `member` is `None`, is not guarded.
    pub fn run<T>(&self, member: Option<&Rc<Member>>, body: impl FnOnce() -> T) -> Option<T> {
        let Some(member) = member else { return Some(self.on_behalf_of(None, body)) };
        self.attempt(member, body).map_err(|report| pause(member.unit.as_deref(), &report)).ok()
    }
}

/// Pauses a unit and prints the report, unless the unit is paused already.
pub fn pause(unit: Option<&Unit>, report: &str) {
    match unit {
        Some(unit) if unit.is_paused.replace(true) => {}
        Some(Unit { name, .. }) => output::write_line(
            OutputKind::Error,
            format_args!("{report}\n  It is paused until its next good save, or `:enable {name}`."),
        ),
        None => output::write_line(OutputKind::Error, format_args!("{report}")),
    }
}
