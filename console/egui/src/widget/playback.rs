//! The buttons that freeze, step and relaunch a game under `sideline run`.

use sideline::{Freshness, Playback};

use super::egui::{Button, RichText, Ui};
use super::palette::Ink;

pub type GameState = (Playback, Option<Freshness>);

/// Shows the buttons from right to left, and returns the command of the one that was clicked.
pub fn show(ui: &mut Ui, (playback, freshness): GameState) -> Option<&'static str> {
    let (commands, state): (&[&str], _) = match playback {
        Playback::Playing => (&[":relaunch", ":step", ":freeze"], None),
        Playback::Frozen => (&[":relaunch", ":step", ":play"], Some(("frozen", Ink::Accent))),
        Playback::Ended => (&[":relaunch"], Some(("ended", Ink::Error))),
        _ => (&[], Some(("starting", Ink::Faint))),
    };
    let mut clicked = None;
    for &command in commands {
        if ui.add(Button::new(&command[1..]).small()).clicked() {
            clicked = Some(command);
        }
    }
    let code = freshness.filter(|_| commands.len() > 1).map(|freshness| match freshness {
        Freshness::Current => ("up to date", Ink::Faint),
        Freshness::Building => ("building", Ink::Accent),
        Freshness::Broken => ("does not compile", Ink::Error),
        _ => ("needs a relaunch", Ink::Error),
    });
    for (text, ink) in state.into_iter().chain(code) {
        ui.label(RichText::new(text).color(ink.color(ui.visuals())));
    }
    clicked
}
