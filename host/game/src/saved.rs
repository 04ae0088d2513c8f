//! What a save holds of the game besides its story.

use std::path::PathBuf;

use etcetera::BaseStrategy;
use etcetera::base_strategy::choose_native_strategy;
use serde::{Deserialize, Serialize};
use sideline_api::tasks::Triggers;
use sideline_story::{Saves, Story, StoryGame};

use crate::{Game, Host, Inventory, Render, Scene, TileCache, Time};

/// The game's part of a save.
#[derive(Serialize, Deserialize)]
pub struct Saved {
    scene: Scene,
    render: Render,
    score: u32,
    time: Time,
    inventory: Inventory,
    host: Host,
    #[serde(default)]
    triggers: Triggers,
    tile_seed: u64,
    tile_count: usize,
    chance: u64,
}

/// Returns the saves in `data_folder`, or else in the console's default data folder.
pub fn saves_in(data_folder: Option<PathBuf>) -> Saves {
    let usual = || Some(choose_native_strategy().ok()?.data_dir().join("sideline/sideline-demo"));
    Saves::new(data_folder.or_else(usual).unwrap_or_default().join("saves"))
}

impl StoryGame for Game {
    type Saved = Saved;

    fn story(&self) -> &Story {
        &self.story
    }

    fn to_saved(&self) -> Saved {
        Saved {
            scene: self.scene.clone(),
            render: self.render.clone(),
            score: self.score,
            time: self.time.clone(),
            inventory: self.inventory.clone(),
            host: self.host.clone(),
            triggers: self.triggers.clone(),
            tile_seed: self.tiles.seed,
            tile_count: self.tiles.cached().len(),
            chance: self.chance.get_seed(),
        }
    }

    fn restore(&mut self, saved: Saved) {
        (self.scene, self.render, self.score) = (saved.scene, saved.render, saved.score);
        (self.time, self.inventory) = (saved.time, saved.inventory);
        (self.host, self.triggers) = (saved.host, saved.triggers);
        self.tiles = TileCache::up_to(saved.tile_count, saved.tile_seed);
        self.chance.seed(saved.chance);
        self.blasts.clear();
    }
}
