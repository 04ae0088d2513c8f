//! The console in the game: a session whose state is the locals of a frame point.

use std::any::TypeId;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use sideline_api::runtime::output::{self, OutputKind};
use sideline_api::runtime::{Access, Lent, Locals};
use sideline_api::{Context, Errand};
use sideline_common::messages::launch::FromAgent;
use sideline_common::messages::project::{self, Arrival, PointId};
use sideline_common::system::Transport;
use sideline_hooks::{self as hooks, Local};
use sideline_runtime::live::Session;
use sideline_runtime::scripts::ScriptHost;
use sideline_runtime::types::pin::PinKind;
use sideline_runtime::types::playback::Playback as Shown;

use crate::editor::Editor;
use crate::overlay::Screen;
use crate::playback::Playback;
use crate::supervisor::Supervisor;

/// The length of a frame when a script drives the game.
const SCRIPTED_FRAME: f32 = 1.0 / 60.0;

/// How often the watches of a frozen game are brought up to date.
const WATCH_INTERVAL: Duration = Duration::from_millis(30);

/// A game whose frame has taken this long is waiting for its player, and may not come back soon.
/// A line that is still being built is then worth holding the game for, up to a limit.
const IDLE_FRAME: Duration = Duration::from_secs(1);
const LONGEST_LINGERING: Duration = Duration::from_secs(3);

type LentAs = (&'static str, TypeId, hooks::Access);

pub struct Console {
    supervisor: &'static Supervisor,
    editor: &'static Editor,
    /// The texts of the probes that the command knows of.
    probes: Vec<String>,
    session: Session<Locals>,
    scripts: ScriptHost,
    locals: Locals,
    playback: Rc<RefCell<Playback>>,
    /// The point that lines are built for, with its locals. One point can have several sets of them,
    /// in a generic function and after an edit.
    point: Option<(PointId, Vec<LentAs>)>,
    /// The other points that the game has passed since it was last at that one.
    passed: Vec<PointId>,
    /// When the frame began that the game is in. It is `None` while the game is held.
    frame_began: Option<Instant>,
    /// When the game came back from its last frame, if that was an idle one.
    idle_ended: Option<Instant>,
    wakes: Receiver<()>,
}

impl Console {
    pub fn start(supervisor: &'static Supervisor, editor: &'static Editor) -> Self {
        supervisor.watch_panics();
        let (launch, scripts) = (&supervisor.launch, ScriptHost::default());
        let mut session = Session::launched(editor.game(), launch, &scripts);
        let (wake, wakes) = mpsc::sync_channel(1);
        let wake = move || {
            let _ = wake.try_send(());
            supervisor.wake_engine();
        };
        supervisor.set_console_waker(Box::new(wake.clone()));
        session.set_waker(Box::new(wake));
        let playback = if launch.is_scripted { Playback::Frozen } else { Playback::Playing };
        let playback = Rc::new(RefCell::new(playback));
        add_commands(&mut session, &playback, supervisor);
        let shown = playback.clone();
        let ask = move || if shown.borrow().is_frozen() { Shown::Frozen } else { Shown::Playing };
        session.report_playback(Box::new(ask));
        match session.serve_privately(Transport::of(&launch.compiler)) {
            Ok(address) => supervisor.send(&FromAgent::Serving(address)),
            Err(error) => eprintln!("sideline: the console cannot be reached: {error}"),
        }
        let (locals, point, passed, frame_began, idle_ended) = Default::default();
        Self {
            supervisor,
            editor,
            probes: Vec::new(),
            session,
            scripts,
            locals,
            playback,
            point,
            passed,
            frame_began,
            idle_ended,
            wakes,
        }
    }

    /// Does the console's work at a frame point, and returns whether the game is frozen.
    #[expect(unsafe_code, reason = "it lends the locals")]
    pub fn turn(&mut self, point: PointId, locals: &[Local<'_>], screen: Option<&Screen>) -> bool {
        let began = self.frame_began.take();
        if let Some(began) = began {
            self.playback.borrow_mut().end_frame();
            self.idle_ended = (began.elapsed() > IDLE_FRAME).then(Instant::now);
            if self.session.was_interrupted_since(began) {
                self.playback.borrow_mut().cancel_step();
            }
        }
        self.heed_edits();
        if self.follow(point, locals) {
            // SAFETY: each `Local` describes what it borrows, and they are taken back below. Nothing
            // in between unwinds, since the session guards all code that is not its own.
            unsafe { self.locals.lend(locals.iter().map(lent)) };
            self.work(began);
            // SAFETY: an empty list promises nothing.
            unsafe { self.locals.lend(std::iter::empty()) };
            let drawings = self.scripts.services.draw.drain();
            if let Some(screen) = screen {
                screen.set_drawings(drawings);
            }
            // The command has its own copy of the output.
            output::take();
            self.frame_began = Some(Instant::now());
        } else {
            self.frame_began = began;
        }
        let playback = self.playback.borrow();
        if playback.is_frozen() {
            self.frame_began = None;
        } else if matches!(*playback, Playback::Stepping(..))
            || self.session.has_pins_or_tasks(&self.scripts)
        {
            self.supervisor.wake_engine();
        }
        playback.is_frozen()
    }

    /// Returns whether a game that is not frozen should wait at its point for a line.
    pub fn should_linger(&mut self) -> bool {
        let is_idle = self.idle_ended.is_some_and(|it| it.elapsed() < LONGEST_LINGERING);
        let lingers = is_idle
            && matches!(*self.playback.borrow(), Playback::Playing)
            && self.session.is_busy();
        if lingers {
            self.frame_began = None;
        }
        lingers
    }

    /// Blocks until the console of a game that is held has something to do.
    pub fn wait(&self) {
        let is_watching = !self.supervisor.launch.is_scripted && !self.session.pins().is_empty();
        let is_brief = is_watching || !self.playback.borrow().is_frozen();
        let _ = self.wakes.recv_timeout(if is_brief { WATCH_INTERVAL } else { Duration::MAX });
    }

    /// Freezes the game if the last frame calls for that, and applies an edit that is waiting.
    fn heed_edits(&mut self) {
        let fault = self.editor.faults.next_frame();
        if let Some(fault) = &fault {
            let cure = "The game is frozen. Fix the code and save it, and `:play` goes on.";
            output::write_line(OutputKind::Error, format_args!("The frame {fault}\n  {cure}"));
        }
        if self.editor.take_freeze_request() || fault.is_some() {
            self.playback.replace(Playback::Frozen);
        }
        self.editor.apply(|introduction| {
            self.session.follow_edit(introduction);
            self.point = None;
        });
    }

    /// Lets the game's code and the command know which probes there are.
    fn publish_probes(&mut self) {
        let pins = self.session.pins().iter().filter(|pin| pin.kind == PinKind::At);
        self.editor.probes.enable(pins.clone().filter(|it| !it.is_paused).map(|it| &*it.source));
        if !pins.clone().map(|pin| &pin.source).eq(&self.probes) {
            self.probes = pins.map(|pin| pin.source.clone()).collect();
            self.supervisor.send(&FromAgent::Probes(self.probes.clone()));
        }
    }

    /// Returns whether lines are to run at this point. While a playing game passes several points in
    /// each frame, the console stays with one. It moves on when another comes twice without it.
    fn follow(&mut self, point: PointId, locals: &[Local<'_>]) -> bool {
        let types =
            || locals.iter().map(Local::description).map(|it| (it.name, it.type_id, it.access));
        let is_same = |(id, known): &(PointId, Vec<LentAs>)| {
            *id == point && types().eq(known.iter().copied())
        };
        if !self.point.as_ref().is_some_and(is_same) {
            let is_playing = matches!(*self.playback.borrow(), Playback::Playing);
            if self.point.is_some() && is_playing && !self.passed.contains(&point) {
                self.passed.push(point);
                return false;
            }
            self.point = Some((point, types().collect()));
            let arrival = Arrival { point, locals: locals.iter().map(describe).collect() };
            self.session.arrive(&self.editor.place_of(point), arrival);
        }
        self.passed.clear();
        true
    }

    fn work(&mut self, frame_began: Option<Instant>) {
        let Self { session, scripts, locals, supervisor, editor, .. } = self;
        session.update_probes(&|source| editor.probes.take(source));
        let is_scripted = supervisor.launch.is_scripted;
        let dt = frame_began
            .map(|it| if is_scripted { SCRIPTED_FRAME } else { it.elapsed().as_secs_f32() });
        scripts.services.begin_frame();
        // The frame's own work comes first, so that the reply to a `:step` has all of its output.
        if let Some(dt) = dt {
            scripts.services.advance(dt);
            scripts.settle(locals);
            scripts.update(locals, dt);
            session.run_pins(locals, scripts);
        } else if !is_scripted {
            session.run_watches(locals, scripts);
        }
        scripts.settle(locals);
        session.poll(locals, scripts);
        self.publish_probes();
    }
}

fn lent(local: &Local<'_>) -> Lent {
    let hooks::Description { name, address, type_id, type_name, size, access } =
        *local.description();
    let access = match access {
        hooks::Access::Owned => Access::Owned,
        hooks::Access::Borrowing => Access::Borrowing,
        hooks::Access::Shared => Access::Shared,
    };
    Lent { name, address, type_id, type_name, size, access }
}

fn describe(local: &Local<'_>) -> project::Local {
    let lent = lent(local);
    project::Local {
        name: lent.name.into(),
        type_name: lent.type_name.into(),
        size: lent.size,
        is_mutable: lent.access != Access::Shared,
        is_static: lent.access == Access::Owned,
    }
}

fn add_commands(
    session: &mut Session<Locals>,
    playback: &Rc<RefCell<Playback>>,
    supervisor: &'static Supervisor,
) {
    let mut add = |name: &'static str, help, act: Box<dyn Fn()>| {
        let run = move |_: &mut Locals, arguments: &str| match arguments {
            "" => {
                act();
                Ok(String::new())
            }
            _ => Err(format!("write `:{name}` alone")),
        };
        session.add_command(name, help, Box::new(run));
    };
    let [for_freeze, for_play, for_step] = [(); 3].map(|()| playback.clone());
    let freeze = move || _ = for_freeze.replace(Playback::Frozen);
    add("freeze", "Holds the game at its frame point.", Box::new(freeze));
    add("play", "Lets it go on.", Box::new(move || _ = for_play.replace(Playback::Playing)));
    let relaunch = || supervisor.send(&FromAgent::Relaunch);
    add("relaunch", "Builds the game and starts it anew.", Box::new(relaunch));
    let step = move |_: &mut Context<'_, Locals>, arguments: &str| {
        let done = for_step.borrow_mut().step(arguments)?;
        Ok(Errand::start(move || done.recv(), |_: &mut Context<'_, Locals>, _| Ok(String::new())))
    };
    session.add_errand("step", "Lets one frame pass, or that many, and freezes.", Box::new(step));
}
