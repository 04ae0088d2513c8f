//! The levels, as they are when they are loaded.

use sideline_api::Events;
use sideline_api::glam::{Vec2, vec2};
use sideline_api::tasks::{Cause, Triggers};

use crate::{Game, Kind, Scene};

/// The top right corner of the yard, whose middle is the origin.
pub const YARD: Vec2 = vec2(9.0, 3.5);

/// The context of the hook `level/spawn/NAME`, for a level's script to alter.
#[derive(Debug)]
pub struct Level {
    /// The objects that the scene will start with.
    pub spawns: Scene,
    /// The triggers that the game will start with.
    pub triggers: Triggers,
}

/// Replaces the scene, and makes the ground regenerate.
pub fn load(game: &mut Game, name: &str, events: &Events) {
    let mut empty = Scene::default();
    empty.last_id = game.scene.last_id;
    let (level, seed) = match name {
        "yard" => (yard(empty), 0),
        "arena" => (arena(empty), 4),
        _ => return log::error!("there is no level `{name}`, only `yard` and `arena`"),
    };
    for task in game.tasks.named(&game.host.level) {
        game.tasks.kill(task);
    }
    (game.host.level, game.tiles.seed) = (name.into(), seed);
    game.tiles.clear();
    game.blasts.clear();
    open(game, level, events);
}

/// Starts the script that is named after the level, if there is one, and those of its objects.
pub fn open(game: &mut Game, mut level: Level, events: &Events) {
    let name = &game.host.level;
    events.hook(&format!("level/spawn/{name}"), &mut level);
    if game.tasks.can_run(name) {
        game.tasks.run(name);
    }
    (game.scene, game.triggers) = (level.spawns, level.triggers);
    for object in &game.scene {
        object.script.iter().for_each(|script| _ = game.tasks.run_on(script, object.id.into()));
    }
    events.publish("level/loaded", ());
}

fn arena(mut scene: Scene) -> Level {
    scene.spawn("player", Kind::Player, vec2(-3.5, -0.3));
    scene.spawn("ogre", Kind::Ogre, vec2(3.5, -0.3)).rotate(std::f32::consts::PI).script =
        Some("boss".into());
    scene.spawn("gate", Kind::Gate, vec2(-8.6, -0.75));
    for (x, y) in [(-6.0, 2.4), (-6.0, -2.6), (6.0, 2.4), (6.0, -2.6)] {
        scene.add(Kind::Crate, vec2(x, y)).rotate(x * y);
    }
    Level { spawns: scene, triggers: Triggers::default() }
}

pub fn yard(mut scene: Scene) -> Level {
    scene.spawn("player", Kind::Player, vec2(-4.0, -1.0));
    scene.spawn("jane", Kind::Villager, vec2(-6.5, 1.5)).rotate(-0.6);
    scene.spawn("guard", Kind::Guard, vec2(-2.0, 2.0));
    scene.spawn("gate", Kind::Gate, vec2(8.6, -0.75));
    for (name, x, y) in [
        ("Bomb35", -7.0, -2.2),
        ("Bomb36", 6.2, -2.3),
        ("Bomb37", 3.5, 0.75),
        ("Bomb38", -0.25, 0.9),
    ] {
        scene.spawn(name, Kind::Bomb, vec2(x, y));
    }
    for (x, y, turn) in [
        (-7.9, -2.6, 0.0),
        (-7.8, -1.7, 0.15),
        (7.2, 2.5, 0.0),
        (8.1, 2.4, -0.2),
        (5.2, -2.6, 0.3),
        (-4.2, 2.6, 0.1),
    ] {
        scene.add(Kind::Crate, vec2(x, y)).rotate(turn);
    }
    for (x, y) in [(-5.5, -2.6), (-3.2, 0.9), (-0.25, -0.9), (2.8, -2.6), (4.6, 2.6), (7.2, 1.2)] {
        scene.add(Kind::Coin, vec2(x, y));
    }
    for (position, velocity) in [
        (vec2(4.0, -1.2), vec2(1.1, 0.5)),
        (vec2(-5.0, 0.5), vec2(0.7, 1.0)),
        (vec2(2.6, 2.6), vec2(-1.2, 0.4)),
    ] {
        scene.add(Kind::Drone, position).push(velocity);
    }
    scene.spawn("turret", Kind::Turret, vec2(3.4, -1.5)).rotate(std::f32::consts::PI).cooldown =
        1.0;

    let (mut triggers, id) = (Triggers::default(), |name: &str| scene[name].id.into());
    triggers.add("jane", Cause::TalkedTo(id("jane")), "open_scene");
    triggers.add("guard", Cause::TalkedTo(id("guard")), "open_scene");
    triggers.add("lair", Cause::Used(id("gate")), "open_scene");
    triggers.add("turret", Cause::LookedAt(id("turret")), "remark");
    triggers.add("snoring", Cause::entered(vec2(8.0, -0.75), vec2(2.0, 2.5)), "remark");
    Level { spawns: scene, triggers }
}
