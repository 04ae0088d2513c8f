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

/// A state whose size a line chooses. Each unit has 100 bytes.
#[derive(Default, sideline::Expose)]
pub struct Army {
    pub ranks: Ranks,
}

#[derive(Default)]
pub struct Ranks {
    pub units: Vec<Unit>,
    pub morale: u32,
}

#[derive(Clone, Default)]
pub struct Unit {
    pub health: f32,
    pub orders: [u32; 24],
}

impl Ranks {
    pub fn cheer(&mut self) {
        self.morale += 1;
    }

    pub fn first_health(&self) -> f32 {
        self.units[0].health
    }
}
