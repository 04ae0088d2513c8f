//! The turret, and the event and hook through which scripts observe and change it.

use sideline_api::glam::Vec2;
use sideline_api::{Color, Events};

use crate::{Game, Id, Kind, YARD};

const RELOAD_SECONDS: f32 = 1.5;

/// One bolt that a turret is about to fire.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Shot {
    /// In radians, from the way that the turret faces.
    pub angle: f32,
    /// In metres a second.
    pub speed: f32,
    /// The bolt's colour.
    pub color: Color,
}

/// The context of the hook `weapon/fire`, which is called on the turret. The turret fires the shots
/// that remain after the hook.
#[derive(Clone, Debug, PartialEq)]
pub struct Volley {
    /// The bolts to fire. There is one until a subscriber changes that.
    pub shots: Vec<Shot>,
}

/// The payload of the event `weapon/hit`, which is published on the turret that fired the bolt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The object that the bolt hit. It takes no damage.
    pub target: Id,
    /// Where the bolt hit.
    pub position: Vec2,
}

pub fn fire(game: &mut Game, dt: f32, events: &Events) {
    let mut due = Vec::new();
    for turret in game.scene.of_kind(Kind::Turret) {
        turret.cooldown -= dt;
        if turret.cooldown <= 0.0 {
            turret.cooldown = RELOAD_SECONDS;
            due.push((turret.id, turret.position, turret.rotation, turret.radius));
        }
    }
    for (id, position, rotation, radius) in due {
        let mut volley =
            Volley { shots: vec![Shot { angle: 0.0, speed: 4.0, color: Color::WHITE }] };
        events.hook_on(id.into(), "weapon/fire", &mut volley);
        for shot in volley.shots {
            let direction = Vec2::from_angle(rotation + shot.angle);
            let bolt = game.scene.add(Kind::Bolt, position + direction * radius * 1.6);
            bolt.rotate(rotation + shot.angle)
                .push(direction * shot.speed)
                .paint(shot.color)
                .owner = Some(id);
        }
    }
}

/// A bolt ends at the wall, or at the first thing that it touches.
pub fn land_bolts(game: &mut Game, events: &Events) {
    let targets =
        game.scene.iter().filter(|other| other.kind.is_solid() || other.kind == Kind::Player);
    let targets: Vec<_> = targets.map(|other| (other.id, other.position, other.radius)).collect();
    game.scene.retain(|bolt| {
        if bolt.kind != Kind::Bolt {
            return true;
        }
        let hit = targets
            .iter()
            .find(|&&(_, center, radius)| bolt.distance_to(center) < radius + bolt.radius);
        if let (Some(&(target, ..)), Some(owner)) = (hit, bolt.owner) {
            events.publish_on(owner.into(), "weapon/hit", Hit { target, position: bolt.position });
        }
        hit.is_none() && bolt.position.abs().cmplt(YARD - bolt.radius).all()
    });
}
