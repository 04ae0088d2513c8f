//! `sideline attach --window`: shows the full console in a window of its own.

use std::time::{Duration, Instant};

use anyhow::anyhow;
use eframe::egui::{Context, FontId, Panel, TextStyle, Ui, ViewportBuilder};
use sideline::Endpoint;
use sideline::attach::{Remote, RunningGame, running_games};
use sideline_egui::ConsoleView;

const POLL_FOR_PINS: Duration = Duration::from_millis(15);
const POLL_FOR_OUTPUT: Duration = Duration::from_millis(100);
const LOOK_FOR_RESTART: Duration = Duration::from_millis(500);

pub fn show(game: RunningGame) -> anyhow::Result<()> {
    let title = format!("Sideline: {}", game.name);
    let viewport = ViewportBuilder::default()
        .with_inner_size([1000.0, 640.0])
        .with_min_inner_size([420.0, 240.0]);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    let create: eframe::AppCreator<'_> = Box::new(move |creation| {
        creation.egui_ctx.all_styles_mut(|style| {
            style.text_styles.insert(TextStyle::Monospace, FontId::monospace(14.0));
        });
        let mut view = ConsoleView::default();
        view.fill_window();
        let remote = connect_window(&game, &creation.egui_ctx)?;
        let rivals = running_games()?.iter().map(|other| other.process).collect();
        Ok(Box::new(Window { game, remote, view, rivals, asked: Instant::now() }))
    });
    eframe::run_native(&title, options, create)
        .map_err(|error| anyhow!("cannot open a window ({error}); `sideline attach` needs none"))
}

fn connect_window(game: &RunningGame, context: &Context) -> anyhow::Result<Remote> {
    let context = context.clone();
    Ok(Remote::connect(game, move || context.request_repaint())?)
}

struct Window {
    game: RunningGame,
    remote: Remote,
    view: ConsoleView,
    /// The process ids of the games that were running when the window opened. None of them can be a
    /// restart of the attached game.
    rivals: Vec<u32>,
    asked: Instant,
}

impl Window {
    fn follow_restart(&mut self, context: &Context) {
        let is_restart = |game: &RunningGame| {
            (&game.name, &game.package) == (&self.game.name, &self.game.package)
                && !self.rivals.contains(&game.process)
        };
        if let Some(game) = running_games().unwrap_or_default().into_iter().find(is_restart)
            && let Ok(remote) = connect_window(&game, context)
        {
            (self.game, self.remote) = (game, remote);
        }
    }
}

impl eframe::App for Window {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let ending = self.remote.receive().err();
        let pause = match &ending {
            Some(_) => LOOK_FOR_RESTART,
            None if self.remote.pins().is_empty() => POLL_FOR_OUTPUT,
            None => POLL_FOR_PINS,
        };
        if self.asked.elapsed() >= pause {
            self.asked = Instant::now();
            if ending.is_some() { self.follow_restart(ui.ctx()) } else { self.remote.poll() }
        }
        ui.ctx().request_repaint_after(pause);
        if let Some(ending) = ending {
            Panel::top("ending").show(ui, |ui| {
                let text = format!(
                    "Not attached: {ending}. Waiting for {} to start again.",
                    self.game.name
                );
                ui.colored_label(ui.visuals().warn_fg_color, text);
            });
        }
        self.view.show(ui, &mut self.remote);
    }
}
