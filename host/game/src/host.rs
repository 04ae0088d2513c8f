//! Does what the story asks of its host.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use sideline_api::{Context, Event, Events};
use sideline_story::{HostRequest, Update};

use crate::{Game, Level, level};

/// What the story has asked for so far.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Host {
    /// The level that is loaded.
    pub level: String,
    /// How the story's panel looks.
    pub template: String,
    /// The control scheme. With `walk`, the keys move the player. Otherwise they only choose
    /// actions.
    pub controls: String,
    /// Whether the loading screen is shown.
    pub is_loading: bool,
    /// Whether the last request was to load a level.
    is_building: bool,
    waiting: VecDeque<HostRequest>,
}

impl Default for Host {
    fn default() -> Self {
        let [level, template, controls] = ["yard", "roam", "walk"].map(String::from);
        Self {
            level,
            template,
            controls,
            is_loading: false,
            is_building: false,
            waiting: VecDeque::new(),
        }
    }
}

impl Host {
    /// Whether the control scheme allows walking, and no loading screen is shown.
    pub fn lets_the_player_walk(&self) -> bool {
        self.controls == "walk" && !self.is_loading
    }

    /// Whether every request has been carried out.
    pub fn is_idle(&self) -> bool {
        self.waiting.is_empty()
    }
}

pub fn listen(events: &Events) {
    events.on("console/ready", |cx: &mut Context<'_, Game>, _: &Event<'_, ()>| {
        let (spawns, triggers) = (std::mem::take(&mut cx.game.scene), cx.game.triggers.clone());
        level::open(cx.game, Level { spawns, triggers }, cx.events);
    });
    events.on("story/update", |cx: &mut Context<'_, Game>, update: &Event<'_, Update>| {
        cx.game.host.waiting.extend(update.requests.iter().cloned());
        honour_requests(cx.game, cx.events);
    });
}

/// Carries out the requests in order. Those after a level wait until its ground has been generated.
pub fn honour_requests(game: &mut Game, events: &Events) {
    while (!game.host.is_building || game.tiles.progress() == 1.0)
        && let Some(request) = game.host.waiting.pop_front()
    {
        game.host.is_building = false;
        match request {
            HostRequest::LoadLevel(name) if name != game.host.level => {
                level::load(game, &name, events);
                game.host.is_building = true;
            }
            HostRequest::LoadTemplate(name) => game.host.template = name,
            HostRequest::LoadControls(name) => game.host.controls = name,
            HostRequest::ShowLoadingScreen => game.host.is_loading = true,
            HostRequest::HideLoadingScreen => game.host.is_loading = false,
            _ => {}
        }
    }
}
