//! The actions that a task can make an object perform.

use std::fmt::Display;
use std::pin::Pin;

use serde::{Deserialize, Serialize};
use sideline_api::glam::Vec2;
use sideline_api::tasks::{Actor, GameAction};
use sideline_api::{Context, EntityId};

use crate::{Game, Id};

const WALKING_SPEED: f32 = 1.6;
/// An actor whose walk would take longer than this walks faster.
const LONGEST_WALK_SECONDS: f32 = 6.0;

type Doing = Pin<Box<dyn Future<Output = ()>>>;

/// The demo's actions.
pub trait Acting {
    /// Walks to a point, or to the object of a name. It waits for any other walk to end first.
    #[track_caller]
    fn walk_to(&self, goal: impl Into<Goal>) -> Doing;

    /// Prints `name: text`, and shows it for as long as it takes to read.
    #[track_caller]
    fn say(&self, text: impl Display) -> Doing;

    /// Like [`say`](Self::say), but does not print the text.
    #[track_caller]
    fn mutter(&self, text: impl Display) -> Doing;
}

impl Acting for Actor {
    fn walk_to(&self, goal: impl Into<Goal>) -> Doing {
        walk(self, goal.into())
    }

    fn say(&self, text: impl Display) -> Doing {
        speak(self, &text, true)
    }

    fn mutter(&self, text: impl Display) -> Doing {
        speak(self, &text, false)
    }
}

// Not generic, so that a line has little to compile.
#[track_caller]
fn walk(actor: &Actor, to: Goal) -> Doing {
    Box::pin(actor.perform(Walk { to, seconds_left: None }))
}

#[track_caller]
fn speak(actor: &Actor, text: &dyn Display, prints: bool) -> Doing {
    let text = text.to_string();
    let seconds_left = (0.8 + 0.04 * text.chars().count() as f32).min(4.0);
    Box::pin(actor.perform(Say { text, seconds_left, prints }))
}

/// Where a walk ends.
#[derive(Debug, Serialize, Deserialize)]
pub enum Goal {
    /// A point.
    Point(Vec2),
    /// Wherever the object of that name is.
    Object(String),
}

impl From<Vec2> for Goal {
    fn from(point: Vec2) -> Self {
        Self::Point(point)
    }
}

macro_rules! goal_from_name {
    ($($name:ty),+) => {$(
        impl From<$name> for Goal {
            fn from(name: $name) -> Self {
                Self::Object(name.into())
            }
        }
    )+};
}

goal_from_name!(&str, &String, String);

#[derive(Debug, Serialize, Deserialize)]
struct Walk {
    to: Goal,
    /// `None` until the action has started.
    seconds_left: Option<f32>,
}

impl GameAction for Walk {
    type Game = Game;
    type Output = ();

    fn advance(&mut self, cx: &mut Context<'_, Game>, actor: EntityId, dt: f32) -> Option<()> {
        let goal = match &self.to {
            Goal::Point(point) => *point,
            Goal::Object(name) => cx.game.scene[&**name].position,
        };
        let walker = &mut cx.game.scene[Id::from(actor)];
        if self.seconds_left.is_none() && walker.heading.is_some() {
            return None;
        }
        let seconds_left = self.seconds_left.get_or_insert(LONGEST_WALK_SECONDS);
        let (way, distance) = (goal - walker.position, walker.distance_to(goal));
        let step = WALKING_SPEED.max(distance / *seconds_left) * dt;
        *seconds_left -= dt;
        if step >= distance || *seconds_left <= 0.0 {
            (walker.position, walker.heading) = (goal, None);
            return Some(());
        }
        walker.translate(way / distance * step).rotation = way.to_angle();
        walker.heading = Some(Passing::new(goal));
        None
    }

    fn halt(&mut self, cx: &mut Context<'_, Game>, actor: EntityId) {
        if self.seconds_left.take().is_some() {
            cx.game.scene[Id::from(actor)].heading = None;
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct Say {
    text: String,
    seconds_left: f32,
    /// Whether the text still has to be printed.
    prints: bool,
}

impl GameAction for Say {
    type Game = Game;
    type Output = ();

    fn advance(&mut self, cx: &mut Context<'_, Game>, actor: EntityId, dt: f32) -> Option<()> {
        if std::mem::take(&mut self.prints) {
            cx.print(format_args!("{}: {}", cx.game.scene[Id::from(actor)].name, self.text));
        }
        cx.game.scene[Id::from(actor)].speech = Some(Passing::new(self.text.clone()));
        self.seconds_left -= dt;
        (self.seconds_left <= 0.0).then_some(())
    }
}

/// A value that an action must set again in every frame, so that a script that restarts leaves no
/// stale value behind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Passing<T> {
    /// The value that the action has set.
    pub value: T,
    is_stale: bool,
}

impl<T> Passing<T> {
    fn new(value: T) -> Self {
        Self { value, is_stale: false }
    }

    pub(crate) fn age(slot: &mut Option<Self>) {
        slot.take_if(|passing| std::mem::replace(&mut passing.is_stale, true));
    }
}
