//! Shows the full console in a window of its own, for `sideline attach --window` and `sideline run`.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::anyhow;
use eframe::egui::{Context, FontId, Panel, TextStyle, Ui, ViewportBuilder, ViewportCommand};
use sideline::Endpoint;
use sideline::attach::{AttachError, Remote, RunningGame, running_games};
use sideline_egui::ConsoleView;

const POLL_FOR_PINS: Duration = Duration::from_millis(15);
const POLL_FOR_OUTPUT: Duration = Duration::from_millis(100);
const LOOK_FOR_RESTART: Duration = Duration::from_millis(500);

/// The console of a game in another process.
pub struct Attached {
    game: RunningGame,
    pub remote: Remote,
    pub view: ConsoleView,
    /// Why the connection has ended, if it has.
    ending: Option<AttachError>,
    /// The process ids of the games that were running at the start. None of them can be a restart of
    /// the attached game.
    rivals: Vec<u32>,
    asked: Instant,
    /// The window that is repainted when the game has sent something.
    window: Arc<Mutex<Option<Context>>>,
}

struct Window<'a, F> {
    attached: &'a mut Attached,
    is_done: F,
}

pub fn set_style(context: &Context) {
    context.all_styles_mut(|style| {
        style.text_styles.insert(TextStyle::Monospace, FontId::monospace(14.0));
    });
}

impl Attached {
    /// `wake` is called when the game has sent something while no window is open.
    pub fn new(game: RunningGame, wake: impl Fn() + Send + 'static) -> anyhow::Result<Self> {
        let window = Arc::default();
        let remote = connect(&game, &window, wake)?;
        let rivals = running_games()?.iter().map(|other| other.process).collect();
        let (view, asked) = (ConsoleView::default(), Instant::now());
        Ok(Self { game, remote, view, ending: None, rivals, asked, window })
    }

    /// Shows the console until the user closes the window, or `is_done` returns true.
    pub fn show_in_window(&mut self, is_done: impl Fn(&Remote) -> bool) -> anyhow::Result<()> {
        let (title, window) = (format!("Sideline: {}", self.game.name), self.window.clone());
        let set_window = |context| *window.lock().unwrap_or_else(PoisonError::into_inner) = context;
        let viewport = ViewportBuilder::default()
            .with_inner_size([1000.0, 640.0])
            .with_min_inner_size([420.0, 240.0]);
        let options = eframe::NativeOptions { viewport, ..Default::default() };
        self.view.fill_window();
        let create: eframe::AppCreator<'_> = Box::new(|creation| {
            set_style(&creation.egui_ctx);
            set_window(Some(creation.egui_ctx.clone()));
            Ok(Box::new(Window { attached: self, is_done }))
        });
        let shown = eframe::run_native(&title, options, create);
        set_window(None);
        shown.map_err(|error| {
            anyhow!("cannot open a window ({error}); `sideline attach` needs none")
        })
    }

    /// Takes what the game has sent, and asks it for more. Returns when this is next due.
    pub fn keep_up(&mut self) -> Duration {
        self.ending = self.remote.receive().err();
        let pause = match &self.ending {
            Some(_) => LOOK_FOR_RESTART,
            None if self.remote.pins().is_empty() => POLL_FOR_OUTPUT,
            None => POLL_FOR_PINS,
        };
        if self.asked.elapsed() >= pause {
            self.asked = Instant::now();
            if self.ending.is_some() { self.follow_restart() } else { self.remote.poll() }
        }
        pause.saturating_sub(self.asked.elapsed())
    }

    fn follow_restart(&mut self) {
        let is_restart = |game: &RunningGame| {
            (&game.name, &game.package) == (&self.game.name, &self.game.package)
                && !self.rivals.contains(&game.process)
        };
        if let Some(game) = running_games().unwrap_or_default().into_iter().find(is_restart)
            && let Ok(remote) = connect(&game, &self.window, || {})
        {
            (self.game, self.remote) = (game, remote);
        }
    }
}

fn connect(
    game: &RunningGame,
    window: &Arc<Mutex<Option<Context>>>,
    wake: impl Fn() + Send + 'static,
) -> Result<Remote, AttachError> {
    let window = window.clone();
    Remote::connect(game, move || match &*window.lock().unwrap_or_else(PoisonError::into_inner) {
        Some(context) => context.request_repaint(),
        None => wake(),
    })
}

impl<F: Fn(&Remote) -> bool> eframe::App for Window<'_, F> {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        ui.ctx().request_repaint_after(self.attached.keep_up());
        let Attached { game, remote, view, ending, .. } = &mut *self.attached;
        if let Some(ending) = ending {
            Panel::top("ending").show(ui, |ui| {
                let text =
                    format!("Not attached: {ending}. Waiting for {} to start again.", game.name);
                ui.colored_label(ui.visuals().warn_fg_color, text);
            });
        }
        view.show(ui, remote);
        if (self.is_done)(remote) {
            ui.ctx().send_viewport_cmd(ViewportCommand::Close);
        }
    }
}
