//! The state and rules of Sideline's demo: a yard with a player, a guard, a turret, drones and bombs.
//!
//! This crate does not depend on any window. Given the same input, it always behaves the same way.

mod acting;
mod host;
mod inventory;
mod level;
mod object;
mod overlay;
mod patrol;
pub mod quest;
mod rules;
mod saved;
mod scene;
mod settings;
mod tiles;
mod turret;

use sideline_api::glam::Vec2;
use sideline_api::tasks::Triggers;
use sideline_api::{DebugDraw, Definition, Entities, EntityId, Events, Expose, Tasks};
use sideline_story::{Story, StoryError};

pub use acting::{Acting, Goal, Passing};
pub use host::Host;
pub use inventory::{Inventory, Launcher};
pub use level::{Level, YARD};
pub use object::{Id, Kind, Object};
pub use overlay::CHANNELS;
pub use rules::{BLAST_SECONDS, Blast, Input};
pub use saved::{Saved, saves_in};
pub use scene::Scene;
pub use settings::{Perf, Render, Time};
pub use tiles::{Tile, TileCache};
pub use turret::{Hit, Shot, Volley};

/// What every line imports. Scripts and plugins import it too.
pub mod prelude {
    pub use sideline_story::{
        Action, FieldKind, Form, Group, HostRequest, Input, Key, Module, Params, Scene, StoryError,
        Turn, Update, Visit,
    };

    pub use crate::quest::{DAY, GOLD, HEALTH, PACK};
    pub use crate::{Acting, Game, Hit, Id, Kind, Level, Object, Shot, Volley};
}

/// The scripts that are part of the game itself.
pub const SCRIPTS: &[(&str, Definition)] = &[("patrol", patrol::DEFINITION)];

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
    /// Dialogue, shops and the quest: story.take("forge").
    pub story: Story,
    /// Items, enemies and shops, from the files in host/game/tables.
    pub tables: quest::Tables,
    /// The level, the panel's template and the controls that the story has asked for.
    pub host: Host,
    /// The level's: triggers.switch("snoring", false).
    pub triggers: Triggers,
    /// Explosions that are still fading.
    #[expose(skip)]
    pub blasts: Vec<Blast>,
    chance: fastrand::Rng,
    tasks: Tasks,
}

/// Creates a game that is not connected to a console, and whose story therefore never starts.
impl Default for Game {
    fn default() -> Self {
        Self::new(&Events::default(), Tasks::default())
    }
}

impl Game {
    /// Creates a game. Its level and story start once the console that owns `events` has loaded the
    /// scripts and plugins.
    pub fn new(events: &Events, tasks: Tasks) -> Self {
        let tables = quest::Tables::built_in();
        host::listen(events);
        Self::around(quest::story(events, &tables), tables, tasks)
    }

    fn around(story: Story, tables: quest::Tables, tasks: Tasks) -> Self {
        let Level { spawns: scene, triggers } = level::yard(Scene::default());
        Self {
            story,
            tables,
            host: Host::default(),
            scene,
            triggers,
            tasks,
            render: Render::default(),
            score: 0,
            time: Time::default(),
            inventory: Inventory::default(),
            perf: Perf::default(),
            tiles: TileCache::full(0),
            blasts: Vec::new(),
            chance: fastrand::Rng::with_seed(37),
        }
    }

    /// Runs one frame that took `real_dt` seconds, and returns the game time that passed.
    pub fn update(
        &mut self,
        real_dt: f32,
        input: Input,
        draw: &mut DebugDraw,
        events: &Events,
    ) -> f32 {
        let dt = self.time.advance(real_dt);
        self.perf.collision_checks = 0;
        host::honour_requests(self, events);
        let input = if self.host.lets_the_player_walk() { input } else { Input::default() };
        if dt > 0.0 {
            rules::play(self, input, dt, events);
        }
        self.perf.tiles_built = self.tiles.refill(self.host.is_loading);
        overlay::draw(&self.scene, draw);
        self.perf.frames += 1;
        self.perf.objects = self.scene.len();
        dt
    }

    /// Puts the yard back as it was at the start, and the story in its starting scene. No new
    /// object gets the id of an old one.
    pub fn restart(&mut self, events: &Events) -> Result<(), StoryError> {
        self.story.unlock();
        self.story.start()?;
        let last_id = self.scene.last_id;
        *self = Self::around(self.story.clone(), self.tables.clone(), self.tasks.clone());
        self.scene.last_id = last_id;
        level::load(self, "yard", events);
        Ok(())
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
