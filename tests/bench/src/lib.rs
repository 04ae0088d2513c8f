//! A state crate with a large graph behind it: the demo's fields, and eframe.

#![expect(missing_docs, reason = "only the benchmark uses it")]

use sideline_demo_game::{Inventory, Perf, Render, Scene, TileCache, Time};

#[derive(sideline::Expose)]
pub struct Game {
    pub scene: Scene,
    pub render: Render,
    pub time: Time,
    pub inventory: Inventory,
    pub perf: Perf,
    pub tiles: TileCache,
    pub window: eframe::NativeOptions,
}

impl Default for Game {
    fn default() -> Self {
        let sideline_demo_game::Game { scene, render, time, inventory, perf, tiles, .. } =
            Default::default();
        Self { scene, render, time, inventory, perf, tiles, window: Default::default() }
    }
}

pub use sideline_demo_game::prelude;
