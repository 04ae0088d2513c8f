//! The buttons that the console has under `sideline run`.

use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use sideline::{Console, Endpoint, Options, Output, Pending, Pin, Playback, Request};
use sideline_demo_game::Game;
use sideline_egui::ConsoleView;

/// A console that claims a playback state, and notes the commands that it is given.
struct Supervised {
    console: Console<Game>,
    playback: Option<Playback>,
    commands: Vec<String>,
}

impl Endpoint for Supervised {
    fn submit(&mut self, request: Request) -> Pending {
        self.console.submit(request)
    }

    fn run(&mut self, line: &str) {
        self.commands.push(line.into());
    }

    fn take_output(&mut self) -> Vec<Output> {
        Vec::new()
    }

    fn history(&self) -> &[String] {
        &[]
    }

    fn remember(&mut self, _: &str) {}

    fn bound_to(&self, _: &str) -> Option<&str> {
        None
    }

    fn pins(&self) -> &[Pin] {
        &[]
    }

    fn playback(&self) -> Option<Playback> {
        self.playback
    }
}

#[test]
fn each_state_has_the_buttons_that_apply_to_it() {
    let folder = tempfile::tempdir().unwrap();
    let options = Options::default().cache_dir(folder.path()).data_dir(folder.path());
    let console = sideline::console!(Game, options = options);
    let mut view = ConsoleView::default();
    view.set_open(true);
    let mut window = Harness::builder().allow_missing_glyphs().build_ui_state(
        move |ui, endpoint: &mut Supervised| view.show(ui, endpoint),
        Supervised { console, playback: None, commands: Vec::new() },
    );
    for (playback, wanted) in [
        (None, ""),
        (Some(Playback::Playing), ":freeze :step :relaunch"),
        (Some(Playback::Frozen), ":play :step :relaunch"),
        (Some(Playback::Ended), ":relaunch"),
    ] {
        window.state_mut().playback = playback;
        window.run_steps(2);
        for label in ["freeze", "play", "step", "relaunch"] {
            window.query_by_label(label).inspect(|button| button.click());
            window.run_steps(2);
        }
        assert_eq!(std::mem::take(&mut window.state_mut().commands).join(" "), wanted);
    }
}
