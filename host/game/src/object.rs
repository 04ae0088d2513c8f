use serde::{Deserialize, Serialize};
use sideline_api::glam::Vec2;
use sideline_api::{Color, EntityId};

use crate::Passing;

/// An object's id. Ids are never reused, unless loading a save has set the counter back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Id(pub u32);

impl From<Id> for EntityId {
    fn from(id: Id) -> Self {
        Self(id.0.into())
    }
}

/// No object has the id 0.
impl From<EntityId> for Id {
    fn from(entity: EntityId) -> Self {
        Self(entity.0.try_into().unwrap_or(0))
    }
}

/// What an object is, which decides how it looks and behaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Kind {
    /// The way out. Nothing bumps into it.
    Gate,
    /// Picked up for a point and a rocket.
    Coin,
    /// An obstacle, until a blast destroys it.
    Crate,
    /// Goes off when a blast reaches it.
    Bomb,
    /// Someone who lives here.
    Villager,
    /// Walks a patrol route.
    Guard,
    /// Waits in the arena.
    Ogre,
    /// You.
    Player,
    /// Flies about, and is worth ten points.
    Drone,
    /// Goes off on the first thing that it hits.
    Rocket,
    /// Fires the way that it faces.
    Turret,
    /// What a turret fires. It does no harm.
    Bolt,
}

impl Kind {
    /// Whether people and drones bump into it.
    pub fn is_solid(self) -> bool {
        matches!(
            self,
            Self::Crate | Self::Bomb | Self::Villager | Self::Guard | Self::Ogre | Self::Turret
        )
    }

    fn radius_and_color(self) -> (f32, u32) {
        match self {
            Self::Gate => (0.8, 0xb08a5a),
            Self::Coin => (0.16, 0xffd04d),
            Self::Crate => (0.42, 0xc2915a),
            Self::Bomb => (0.3, 0x2b303b),
            Self::Villager => (0.32, 0xf08bb4),
            Self::Guard => (0.34, 0xe5533d),
            Self::Ogre => (0.7, 0x7a9a3c),
            Self::Player => (0.32, 0x4fb3ff),
            Self::Drone => (0.26, 0xb99cff),
            Self::Rocket => (0.12, 0xfff1d0),
            Self::Turret => (0.36, 0x6f7b8c),
            Self::Bolt => (0.08, 0xffffff),
        }
    }
}

/// A thing in the yard. Lengths are in metres, and `y` points up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Object {
    /// The id that the scene has assigned.
    pub id: Id,
    /// The name by which the scene finds it.
    pub name: String,
    /// What it is.
    pub kind: Kind,
    /// Its centre.
    pub position: Vec2,
    /// In radians, anticlockwise from the `x` axis.
    pub rotation: f32,
    /// In metres a second.
    pub velocity: Vec2,
    /// Its size, for drawing and for collisions.
    pub radius: f32,
    /// Its main colour.
    pub color: Color,
    /// Points that it walks to in turn, for ever. The first is the next.
    pub path: Vec<Vec2>,
    /// Seconds until it explodes, once it is lit.
    pub fuse: Option<f32>,
    /// Seconds until a turret fires.
    pub cooldown: f32,
    /// The turret that fired a bolt.
    pub owner: Option<Id>,
    /// The script or task that a level starts on it.
    pub script: Option<String>,
    /// The point that a task is making it walk to.
    pub heading: Option<Passing<Vec2>>,
    /// The text that a task is making it say.
    pub speech: Option<Passing<String>>,
}

impl Object {
    pub(crate) fn new(id: Id, name: String, kind: Kind, position: Vec2) -> Self {
        let (radius, color) = kind.radius_and_color();
        Self {
            id,
            name,
            kind,
            position,
            rotation: 0.0,
            velocity: Vec2::ZERO,
            radius,
            color: Color::hex(color),
            path: Vec::new(),
            fuse: None,
            cooldown: 0.0,
            owner: None,
            script: None,
            heading: None,
            speech: None,
        }
    }

    /// Moves it by `offset`.
    pub fn translate(&mut self, offset: Vec2) -> &mut Self {
        self.position += offset;
        self
    }

    /// Turns it anticlockwise.
    pub fn rotate(&mut self, radians: f32) -> &mut Self {
        self.rotation += radians;
        self
    }

    /// Multiplies its size.
    pub fn scale(&mut self, factor: f32) -> &mut Self {
        self.radius *= factor;
        self
    }

    /// Gives it another colour.
    pub fn paint(&mut self, color: Color) -> &mut Self {
        self.color = color;
        self
    }

    /// Adds to its velocity.
    pub fn push(&mut self, velocity: Vec2) -> &mut Self {
        self.velocity += velocity;
        self
    }

    /// Makes it explode after `seconds`.
    pub fn light(&mut self, seconds: f32) -> &mut Self {
        self.fuse = Some(seconds);
        self
    }

    /// How far its centre is from `point`.
    pub fn distance_to(&self, point: Vec2) -> f32 {
        self.position.distance(point)
    }
}
