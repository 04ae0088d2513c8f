//! Starts the agent, and takes the calls from the game's frame points.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fmt, process, thread};

use log::{Log, Record};
use sideline_api::runtime::short_type_name;
use sideline_hooks::{Edits, Local, Overlay};
use sideline_runtime::types::logging::ConsoleLogger;

use crate::console::Console;
use crate::editor::Editor;
use crate::overlay::Screen;
use crate::supervisor::Supervisor;

thread_local! {
    // It is never dropped, because loaded code must not run while the game's thread ends.
    static CONSOLE: RefCell<Option<ManuallyDrop<Console>>> = const { RefCell::new(None) };
    static OWNERSHIP: Ownership = const { Ownership };
}

/// Whether a thread that is still running has the console.
static IS_OWNED: AtomicBool = AtomicBool::new(false);

/// Lets another thread have a console when the one that has it ends.
struct Ownership;

impl Drop for Ownership {
    fn drop(&mut self) {
        IS_OWNED.store(false, Ordering::Release);
    }
}

struct Agent {
    supervisor: &'static Supervisor,
    editor: &'static Editor,
    screen: Option<Screen>,
}

/// Runs the game's `main`. Unless `sideline run` has started the game, it does nothing else.
pub fn run<T>(main: impl FnOnce() -> T) -> T {
    if let Err(error) = start() {
        eprintln!("sideline: the game runs without the console, which cannot be reached: {error}");
    }
    main()
}

/// Returns whether `sideline run` has started the game.
pub fn is_supervised() -> bool {
    sideline_hooks::agent().is_some()
}

/// Shows a record of the game's own `log`, which is not the one that the runtime has.
pub fn log(level: &str, target: &str, text: &fmt::Arguments<'_>) {
    if let Ok(level) = level.parse() {
        ConsoleLogger.log(&Record::builder().level(level).target(target).args(*text).build());
    }
}

fn start() -> std::io::Result<()> {
    let Some((supervisor, game)) = Supervisor::connect()? else { return Ok(()) };
    let editor: &Editor = Box::leak(Box::new(Editor::new(supervisor, game)));
    let screen = supervisor.launch.has_overlay.then(|| Screen::new(supervisor));
    let agent: &Agent = Box::leak(Box::new(Agent { supervisor, editor, screen }));
    sideline_hooks::install(agent);
    let listen = move || {
        supervisor
            .listen(|update| agent.screen.as_ref().into_iter().for_each(|it| it.update(&update)));
        // The command has ended, however that happened, and the game ends with it.
        process::exit(1)
    };
    let take_edits = move || supervisor.listen_for_edits(|message| editor.hear(message));
    thread::Builder::new().name("sideline-edits".into()).spawn(take_edits)?;
    thread::Builder::new().name("sideline-agent".into()).spawn(listen).map(drop)
}

impl sideline_hooks::Agent for Agent {
    /// The console belongs to the first thread that reaches a frame point, until that thread ends.
    /// It does nothing on any other, or at a point that a line has led to.
    fn turn(&self, point: u64, locals: &[Local<'_>], may_block: bool) -> bool {
        if !self.editor.knows(point) {
            return false;
        }
        CONSOLE.with(|console| {
            let Ok(mut console) = console.try_borrow_mut() else { return false };
            if console.is_none() && !IS_OWNED.swap(true, Ordering::Acquire) {
                let _ = OWNERSHIP.try_with(|_| ());
                *console = Some(ManuallyDrop::new(Console::start(self.supervisor, self.editor)));
            }
            let Some(console) = console.as_deref_mut() else { return false };
            loop {
                let is_frozen = console.turn(point, locals, self.screen.as_ref());
                if !may_block || !is_frozen && !console.should_linger() {
                    return is_frozen;
                }
                console.wait();
            }
        })
    }

    fn set_waker(&self, wake: Box<dyn Fn() + Send + Sync>) {
        self.supervisor.engine_waker.get_or_init(|| wake);
    }

    fn overlay(&self) -> Option<&dyn Overlay> {
        self.screen.as_ref().map(|screen| screen as _)
    }

    fn short_type_name(&self, type_name: &str) -> String {
        short_type_name(type_name)
    }

    fn edits(&self) -> &dyn Edits {
        self.editor
    }
}
