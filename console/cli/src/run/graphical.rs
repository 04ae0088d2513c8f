//! Shows the console in the game's window or in one of its own. After a crash it is always in its
//! own, with the same scrollback.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant};

use sideline::attach::{Remote, RunningGame};
use sideline::{Endpoint, Playback};
use sideline_common::channel;
use sideline_common::system::Stream;
use sideline_egui::ConsoleView;
use sideline_overlay::Overlay;

use super::supervisor::ScreenEvent;
use crate::window::{self, Attached};

/// The console is drawn at most this often.
const SHORTEST_FRAME: Duration = Duration::from_millis(12);

pub struct Graphical {
    attached: Attached,
    events: Receiver<ScreenEvent>,
    is_in_game: bool,
    /// The connection to the game's agent, which the pictures go to.
    game: Option<Arc<Stream>>,
}

impl Graphical {
    /// Connects to the console, before the game can have printed anything.
    pub fn connect(
        listing: RunningGame,
        (wake, events): (Sender<ScreenEvent>, Receiver<ScreenEvent>),
        is_in_game: bool,
    ) -> anyhow::Result<Self> {
        let attached = Attached::new(listing, move || _ = wake.send(ScreenEvent::Woken))?;
        Ok(Self { attached, events, is_in_game, game: None })
    }

    /// Returns when the user has closed the console of a game that has ended.
    pub fn show(mut self) -> anyhow::Result<()> {
        let mut overlay = Overlay::default();
        window::set_style(overlay.context());
        // Each blink would have the picture painted again, and the game upload it.
        overlay.context().all_styles_mut(|style| style.visuals.text_cursor.blink = false);
        let mut needs_window = !self.is_in_game;
        loop {
            if needs_window {
                let is_in_game = self.is_in_game;
                let is_done =
                    |remote: &Remote| is_in_game && remote.playback() == Some(Playback::Playing);
                self.attached.show_in_window(is_done)?;
                match self.attached.remote.playback() {
                    Some(Playback::Ended) => return Ok(()),
                    _ if is_in_game => self.attached.view.share_window(),
                    _ => {
                        self.attached.remote.run(":play");
                        eprintln!(
                            "sideline: the game plays on; `sideline attach --window` opens the console again"
                        );
                    }
                }
            }
            self.follow_game(&mut overlay);
            needs_window = true;
        }
    }

    /// Draws the console over the game, if it is to be there, until the game has crashed.
    fn follow_game(&mut self, overlay: &mut Overlay) {
        let (mut due, mut last_sent) = (Instant::now(), None);
        while self.attached.remote.playback() != Some(Playback::Ended) {
            let first = self.events.recv_timeout(due.saturating_duration_since(Instant::now()));
            for event in first.into_iter().chain(self.events.try_iter()) {
                match event {
                    ScreenEvent::Connected(stream) => {
                        (self.game, last_sent) = (Some(stream), None);
                        overlay.change_game();
                    }
                    ScreenEvent::Input(input) => overlay.take(input),
                    ScreenEvent::Woken => {}
                }
            }
            let (began, until_poll) = (Instant::now(), self.attached.keep_up());
            let Attached { view, remote, .. } = &mut self.attached;
            let drawn = overlay.draw(|ui| show(view, ui, remote));
            due = began + drawn.as_ref().map_or(until_poll, |(_, delay)| until_poll.min(*delay));
            if let Some((update, _)) = drawn {
                let state = Some((update.is_visible, update.has_focus, update.inputs_seen));
                if std::mem::replace(&mut last_sent, state) != state || !update.pixels.is_empty() {
                    // If this fails, the game has ended, which the supervisor reports.
                    let send = |game: &Arc<Stream>| channel::write_update(&mut &**game, &update);
                    let _: Option<io::Result<()>> = self.game.as_ref().map(send);
                }
                std::thread::sleep(SHORTEST_FRAME.saturating_sub(began.elapsed()));
            }
        }
    }
}

fn show(view: &mut ConsoleView, ui: &mut eframe::egui::Ui, remote: &mut Remote) -> bool {
    view.show(ui, remote);
    view.has_focus()
}
