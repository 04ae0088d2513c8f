//! The state and rules of Sideline's demo: a yard with a player, a guard, a turret, drones and bombs.
//!
//! It knows no window. Given the same input, it always plays the same.

mod inventory;
mod level;
mod object;
mod overlay;
mod rules;
mod scene;
mod settings;
mod tiles;
mod turret;

use sideline_api::glam::Vec2;
use sideline_api::{DebugDraw, Entities, EntityId, Events, Expose};

pub use inventory::{Inventory, Launcher};
pub use level::YARD;
pub use object::{Id, Kind, Object};
pub use overlay::CHANNELS;
pub use rules::{BLAST_SECONDS, Blast, Input};
pub use scene::Scene;
pub use settings::{Perf, Render, Time};
pub use tiles::{Tile, TileCache};
pub use turret::{Hit, Shot, Volley};

/// What every line imports, and what scripts and plugins do.
pub mod prelude {
    pub use crate::{Game, Hit, Id, Kind, Object, Shot, Volley};
}

/// The whole game. Each public field is a name at the prompt.
#[derive(Debug, Expose)]
pub struct Game {
    /// Every object, by name or id: scene["Bomb37"].
    pub scene: Scene,
    /// Exposure, clear colour, zoom and wireframe.
    pub render: Render,
    /// Points for coins and drones.
    pub score: u32,
    /// The game's clock, which can be paused and scaled.
    pub time: Time,
    /// What the player carries.
    pub inventory: Inventory,
    /// Counters of the last frame.
    pub perf: Perf,
    /// The ground, generated a few tiles a frame and then cached.
    pub tiles: TileCache,
    /// Explosions that are still fading.
    #[expose(skip)]
    pub blasts: Vec<Blast>,
    chance: fastrand::Rng,
}

impl Default for Game {
    fn default() -> Self {
        Self {
            scene: level::yard(),
            render: Render::default(),
            score: 0,
            time: Time::default(),
            inventory: Inventory::default(),
            perf: Perf::default(),
            tiles: TileCache::full(),
            blasts: Vec::new(),
            chance: fastrand::Rng::with_seed(37),
        }
    }
}

impl Game {
    /// Plays one frame that took `real_dt` seconds, and gives the game time that passed.
    pub fn update(
        &mut self,
        real_dt: f32,
        input: Input,
        draw: &mut DebugDraw,
        events: &Events,
    ) -> f32 {
        let dt = self.time.advance(real_dt);
        self.perf.collision_checks = 0;
        if dt > 0.0 {
            rules::play(self, input, dt, events);
        }
        self.perf.tiles_built = self.tiles.refill();
        overlay::draw(&self.scene, draw);
        self.perf.frames += 1;
        self.perf.objects = self.scene.len();
        dt
    }

    /// Puts all back as it was at the start. No new object gets the id of an old one.
    pub fn restart(&mut self) {
        let last_id = self.scene.last_id;
        *self = Self::default();
        self.scene.last_id = self.scene.last_id.max(last_id);
    }

    /// Sets off an explosion, as a bomb does.
    pub fn explode(&mut self, center: Vec2, radius: f32) {
        rules::explode(self, center, radius);
    }
}

impl Entities for Game {
    fn find_entity(&self, name: &str) -> Option<EntityId> {
        Some(self.scene.get(name)?.id.into())
    }

    fn entity_name(&self, entity: EntityId) -> Option<String> {
        Some(self.scene.iter().find(|object| object.id == entity.into())?.name.clone())
    }
}
