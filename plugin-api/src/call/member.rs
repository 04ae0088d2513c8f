//! Whose code is running, and what becomes of it when it fails.

use std::cell::{Cell, OnceCell, RefCell};
use std::fmt;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::base::output::{self, OutputKind};
use crate::call::instance::Instance;
use crate::limits::frame_time::FrameTime;
use crate::values::entity::EntityId;

/// A script or a plugin, through all its builds.
pub struct Unit {
    /// What commands call it.
    pub name: String,
    /// If not, it is a script.
    pub is_plugin: bool,
    /// Its file, as reports show it. Empty if it is compiled into the game.
    pub file: RefCell<String>,
    /// It has failed, and is not called until it is mended.
    pub is_paused: Cell<bool>,
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} `{}`", if self.is_plugin { "plugin" } else { "script" }, self.name)
    }
}

/// One running copy of a script or plugin, or the prompt. It owns what it registers.
pub struct Member {
    /// Never 0.
    pub id: u64,
    /// `None` for the prompt.
    pub unit: Option<Rc<Unit>>,
    pub(crate) attached_to: Option<(EntityId, String)>,
    /// Borrowed while it runs.
    pub instance: RefCell<Option<Box<dyn Instance>>>,
}

impl Member {
    /// Without an instance so far.
    pub fn new(unit: Option<Rc<Unit>>, attached_to: Option<(EntityId, String)>) -> Rc<Self> {
        static LAST_ID: AtomicU64 = AtomicU64::new(0);
        let id = LAST_ID.fetch_add(1, Ordering::Relaxed) + 1;
        Rc::new(Self { id, unit, attached_to, instance: RefCell::new(None) })
    }

    /// The one that it is attached to.
    pub fn entity(&self) -> Option<EntityId> {
        self.attached_to.as_ref().map(|(entity, _)| *entity)
    }

    /// Whether its script or plugin is.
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

/// Runs code so that the game outlives it. The error reads like `panicked at a.rs:7: why`.
pub type Guard = Box<dyn Fn(&mut dyn FnMut()) -> Result<(), String>>;

/// The one way into the code of a [`Member`].
#[derive(Default)]
pub struct Supervisor {
    /// The engine sets it.
    pub guard: OnceCell<Guard>,
    /// The engine's guard keeps it up to date.
    pub frame: Rc<FrameTime>,
    current: RefCell<Option<Rc<Member>>>,
}

impl Supervisor {
    /// `None` while the game's own code runs.
    pub fn current(&self) -> Option<Rc<Member>> {
        self.current.borrow().clone()
    }

    /// Whatever `body` subscribes or publishes is the member's. It is not guarded.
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

    /// Within [`on_behalf_of`](Self::on_behalf_of), goes on for another.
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

    /// Runs a member's code. The error is a report that names it.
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

    /// As [`attempt`](Self::attempt), but a failure pauses it. The game's own code is not guarded.
    pub fn run<T>(&self, member: Option<&Rc<Member>>, body: impl FnOnce() -> T) -> Option<T> {
        let Some(member) = member else { return Some(self.on_behalf_of(None, body)) };
        self.attempt(member, body).map_err(|report| pause(member.unit.as_deref(), &report)).ok()
    }
}

/// Says why, unless it is paused already.
pub fn pause(unit: Option<&Unit>, report: &str) {
    match unit {
        Some(unit) if unit.is_paused.replace(true) => {}
        Some(Unit { name, .. }) => output::write_row(
            OutputKind::Error,
            format_args!("{report}\n  It is paused until its next good save, or `:enable {name}`."),
        ),
        None => output::write_row(OutputKind::Error, format_args!("{report}")),
    }
}
