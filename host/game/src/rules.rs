//! What happens in a frame. A line may have moved or removed anything, so nothing is assumed.

use sideline_api::Events;
use sideline_api::glam::{Vec2, vec2};
use sideline_api::tasks::Cause;

use crate::{Game, Kind, Object, Passing, YARD, turret};

/// How long a [`Blast`] can be seen.
pub const BLAST_SECONDS: f32 = 0.45;

const PLAYER_SPEED: f32 = 4.0;
const REACH: f32 = 1.5;
const WALKING_SPEED: f32 = 1.3;
const DRONE_SPEED: f32 = 1.2;
const BOMB_BLAST_RADIUS: f32 = 1.6;

/// What the player is doing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Input {
    /// The direction to walk in.
    pub walk: Vec2,
    /// The point to face.
    pub aim: Option<Vec2>,
    /// Whether the trigger is held.
    pub fire: bool,
    /// Talks to, or uses, what is within reach.
    pub act: bool,
    /// Looks at what is within reach.
    pub look: bool,
}

/// An explosion that is fading.
#[derive(Clone, Copy, Debug)]
pub struct Blast {
    /// Where it went off.
    pub center: Vec2,
    /// How far it reached.
    pub radius: f32,
    /// Seconds since then.
    pub age: f32,
}

pub fn play(game: &mut Game, input: Input, dt: f32, events: &Events) {
    control_player(game, input, dt);
    set_off_triggers(game, input);
    turret::fire(game, dt, events);
    for object in &mut game.scene {
        Passing::age(&mut object.heading);
        Passing::age(&mut object.speech);
        follow_path(object, dt);
        travel(object, dt);
    }
    turret::land_bolts(game, events);
    collide(game);
    collect_coins(game);
    burn_fuses(game, dt);
    game.blasts.retain_mut(|blast| {
        blast.age += dt;
        blast.age < BLAST_SECONDS
    });
}

fn control_player(game: &mut Game, input: Input, dt: f32) {
    let Some(player) = game.scene.of_kind(Kind::Player).next() else { return };
    player.velocity = input.walk.normalize_or_zero() * PLAYER_SPEED;
    let facing = input.aim.map_or(input.walk, |aim| aim - player.position);
    if facing != Vec2::ZERO {
        player.rotation = facing.to_angle();
    }
    let launcher = &mut game.inventory.launcher;
    if launcher.update(input.fire, dt) {
        let (angle, direction) = (player.rotation, Vec2::from_angle(player.rotation));
        let muzzle = player.position + direction * (player.radius + 0.25);
        game.scene
            .add(Kind::Rocket, muzzle)
            .rotate(angle)
            .push(direction * launcher.speed)
            .light(3.0);
    }
}

fn set_off_triggers(Game { scene, triggers, tasks, .. }: &mut Game, input: Input) {
    let Some(player) = scene.iter().find(|object| object.kind == Kind::Player) else { return };
    triggers.observe(player.id.into(), player.position, tasks);
    let near =
        scene.iter().filter(|object| object.distance_to(player.position) < object.radius + REACH);
    let mut causes = near.map(|object| object.id.into()).flat_map(|id| {
        [
            (input.act, Cause::TalkedTo(id)),
            (input.act, Cause::Used(id)),
            (input.look, Cause::LookedAt(id)),
        ]
    });
    causes.any(|(is_wanted, cause)| is_wanted && triggers.fire(cause, player.id.into(), tasks));
}

fn follow_path(object: &mut Object, dt: f32) {
    let Some(&goal) = object.path.first() else { return };
    object.velocity = ((goal - object.position) / dt).clamp_length_max(WALKING_SPEED);
    if object.distance_to(goal) < 0.01 {
        object.path.rotate_left(1);
    } else {
        object.rotation = object.velocity.to_angle();
    }
}

fn travel(object: &mut Object, dt: f32) {
    // An object at rest stays where a line put it, even outside the yard.
    if object.velocity == Vec2::ZERO {
        return;
    }
    let room = (YARD - object.radius).max(Vec2::ZERO);
    let wanted = object.position + object.velocity * dt;
    object.position = wanted.max(-room).min(room);
    let blocked = object.position.cmpne(wanted);
    object.velocity = Vec2::select(blocked, -object.velocity, object.velocity);
    match object.kind {
        Kind::Rocket if blocked.any() => object.fuse = Some(0.0),
        Kind::Rocket | Kind::Bolt | Kind::Player => {}
        Kind::Drone => object.rotation += dt * 2.0,
        _ if !object.path.is_empty() => {}
        _ => object.velocity = object.velocity.move_towards(Vec2::ZERO, dt * 4.0),
    }
}

/// Resolves collisions. Only moving objects give way, so an object at rest is never pushed.
fn collide(game: &mut Game) {
    let in_the_way =
        game.scene.iter().filter(|other| other.kind.is_solid() || other.kind == Kind::Drone);
    let in_the_way: Vec<_> =
        in_the_way.map(|other| (other.id, other.position, other.radius)).collect();
    for object in game.scene.iter_mut().filter(|object| {
        object.velocity != Vec2::ZERO && object.path.is_empty() && object.kind != Kind::Bolt
    }) {
        game.perf.collision_checks += in_the_way.len();
        for &(id, position, radius) in &in_the_way {
            let depth = object.radius + radius - object.distance_to(position);
            if id == object.id || depth <= 0.0 || depth.is_nan() {
                continue;
            }
            let away = (object.position - position).normalize_or(Vec2::X);
            object.position += away * depth;
            if object.kind == Kind::Rocket {
                object.fuse = Some(0.0);
            } else if object.velocity.dot(away) < 0.0 {
                object.velocity = object.velocity.reflect(away);
            }
        }
    }
}

fn collect_coins(game: &mut Game) {
    let Some(player) = game.scene.of_kind(Kind::Player).next() else { return };
    let (hand, reach) = (player.position, player.radius);
    let count = game.scene.len();
    game.scene
        .retain(|coin| !(coin.kind == Kind::Coin && coin.distance_to(hand) < reach + coin.radius));
    for _ in game.scene.len()..count {
        game.score = game.score.saturating_add(1);
        game.inventory.coins = game.inventory.coins.saturating_add(1);
        game.inventory.launcher.ammo = game.inventory.launcher.ammo.saturating_add(3);
        let place = anywhere(game);
        game.scene.add(Kind::Coin, place);
    }
}

fn burn_fuses(game: &mut Game, dt: f32) {
    let is_due = |object: &Object| object.fuse.is_some_and(|seconds| seconds <= 0.0);
    let mut due = Vec::new();
    for object in &mut game.scene {
        object.fuse = object.fuse.map(|seconds| seconds - dt);
        if is_due(object) {
            let is_rocket = object.kind == Kind::Rocket;
            due.push((
                object.position,
                if is_rocket { game.inventory.launcher.blast_radius } else { BOMB_BLAST_RADIUS },
            ));
        }
    }
    game.scene.retain(|object| !is_due(object));
    for (center, radius) in due {
        explode(game, center, radius);
    }
}

pub fn explode(game: &mut Game, center: Vec2, radius: f32) {
    game.blasts.push(Blast { center, radius, age: 0.0 });
    let is_hit = |object: &Object| object.distance_to(center) < radius + object.radius;
    let mut drones = 0;
    for object in game.scene.iter_mut().filter(|object| is_hit(object)) {
        match object.kind {
            Kind::Bomb => object.fuse = object.fuse.or(Some(0.5)),
            Kind::Drone => drones += 1,
            _ => {}
        }
    }
    game.scene
        .retain(|object| !(matches!(object.kind, Kind::Crate | Kind::Drone) && is_hit(object)));
    for _ in 0..drones {
        game.score = game.score.saturating_add(10);
        let (place, heading) = (anywhere(game), game.chance.f32() * std::f32::consts::TAU);
        let drone =
            game.scene.add(Kind::Drone, place).push(Vec2::from_angle(heading) * DRONE_SPEED);
        log::info!("a drone is down; here comes {}", drone.name);
    }
}

fn anywhere(game: &mut Game) -> Vec2 {
    (vec2(game.chance.f32(), game.chance.f32()) * 2.0 - 1.0) * (YARD - 0.6)
}

#[cfg(test)]
mod tests {
    use sideline_api::DebugDraw;

    use super::*;

    fn run(game: &mut Game, input: Input, frames: usize) {
        let mut draw = DebugDraw::default();
        for _ in 0..frames {
            game.update(1.0 / 60.0, input, &mut draw, &Events::default());
            draw.clear();
        }
    }

    #[test]
    fn left_alone_the_bomb_rests_and_a_path_is_walked() {
        let mut game = Game::default();
        game.scene["guard"].path = vec![Vec2::X, Vec2::Y];
        let guard = game.scene["guard"].position;
        run(&mut game, Input::default(), 3600);
        assert_eq!((game.scene["Bomb37"].position, game.score), (vec2(3.5, 0.75), 0));
        assert_ne!(game.scene["guard"].position, guard);
    }

    #[test]
    fn a_rocket_sets_off_a_bomb_which_takes_a_crate() {
        let mut game = Game::default();
        game.scene.retain(|object| object.kind != Kind::Drone);
        let crates = game.scene.of_kind(Kind::Crate).count();
        let aim = Some(game.scene["Bomb35"].position);
        run(&mut game, Input { aim, fire: true, ..Input::default() }, 1);
        run(&mut game, Input::default(), 120);
        assert_eq!(game.inventory.launcher.ammo, 11);
        assert!(game.scene.get("Bomb35").is_none());
        assert!(game.scene.of_kind(Kind::Crate).count() < crates);
    }

    #[test]
    fn no_value_that_a_line_sets_stops_the_game() {
        for odd in [f32::NAN, f32::INFINITY, -1e30, 0.0] {
            let mut game = Game { score: u32::MAX, ..Game::default() };
            for (at, object) in game.scene.iter_mut().enumerate() {
                match at % 3 {
                    0 => object.position.x = odd,
                    1 => object.velocity.y = odd,
                    _ => object.radius = odd,
                }
            }
            run(&mut game, Input { walk: Vec2::X, fire: true, act: true, ..Input::default() }, 60);
            game.time.scale = odd;
            game.scene.retain(|_| false);
            run(&mut game, Input::default(), 2);
            assert_eq!(game.perf.frames, 62);
        }
    }
}
