//! Values that change smoothly.

use std::panic::Location;

use glam::{IVec2, IVec3, Quat, UVec2, UVec3, Vec2, Vec3, Vec3A, Vec4};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::call::context::{Call, Context};
use crate::tasks::ops::future::Wait;
use crate::tasks::record::log::{from_bytes, to_bytes};
use crate::tasks::task::actor::Actor;
use crate::tasks::task::job::{Job, Work};
use crate::tasks::task::slot::CallSite;
use crate::values::color::Color;
use crate::values::entity::EntityId;

/// A number, a vector or a colour.
pub trait Tweenable: Copy + Serialize + DeserializeOwned + 'static {
    /// The value that is `part` of the way. An easing that overshoots goes outside 0 to 1.
    fn between(from: Self, to: Self, part: f32) -> Self;
}

macro_rules! tweenable {
    ($($type:ty),+ => |$from:ident, $to:ident, $part:ident| $between:expr) => {$(
        impl Tweenable for $type {
            fn between($from: Self, $to: Self, $part: f32) -> Self {
                $between
            }
        }
    )+};
}

tweenable!(f32, Vec2, Vec3, Vec3A, Vec4 => |from, to, part| from + (to - from) * part);
tweenable!(f64 => |from, to, part| from + (to - from) * f64::from(part));
tweenable!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize => |from, to, part| {
    f64::between(from as f64, to as f64, part).round() as Self
});
tweenable!(IVec2, IVec3, UVec2, UVec3 => |from, to, part| {
    Tweenable::between(from.to_array(), to.to_array(), part).into()
});
tweenable!(Quat => |from, to, part| from.slerp(to, part));
tweenable!(Color => |from, to, part| {
    let parts = |color: Color| Vec4::new(color.r, color.g, color.b, color.a);
    let [r, g, b, a] = Vec4::between(parts(from), parts(to), part).clamp(Vec4::ZERO, Vec4::ONE).into();
    Self { r, g, b, a }
});

impl<T: Tweenable, const N: usize> Tweenable for [T; N]
where
    Self: Serialize + DeserializeOwned,
{
    fn between(from: Self, to: Self, part: f32) -> Self {
        std::array::from_fn(|at| T::between(from[at], to[at], part))
    }
}

/// Takes a place in the game to a value, over so many seconds, when it is awaited.
///
/// ```text
/// tween(|game: &mut Game| &mut game.render.zoom, 2.0, 0.5).ease(easing::back_out).await;
/// ```
#[track_caller]
pub fn tween<Game: 'static, T: Tweenable>(
    place: impl Fn(&mut Game) -> &mut T + 'static,
    to: T,
    seconds: f32,
) -> Tween<T> {
    let swap = move |call: Call<'_>, value: Option<T>| {
        let place = place(Context::new(call).game);
        value.inspect(|&value| *place = value);
        *place
    };
    let timing = Timing { seconds, delay: 0.0, times: Some(1), reflects: false, elapsed: 0.0 };
    let (ease, at) = (simple_easing::linear, Location::caller());
    Tween { place: Box::new(swap), from: None, to, timing, ease, actor: None, at }
}

/// Sets a place if there is a value, and reads it.
type Access<T> = Box<dyn Fn(Call<'_>, Option<T>) -> T>;

/// What [`tween`] gives.
#[must_use = "it does nothing unless it is awaited"]
pub struct Tween<T> {
    place: Access<T>,
    from: Option<T>,
    to: T,
    timing: Timing,
    ease: fn(f32) -> f32,
    actor: Option<Actor>,
    at: CallSite,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Timing {
    seconds: f32,
    delay: f32,
    /// `None` for ever.
    times: Option<u32>,
    reflects: bool,
    elapsed: f64,
}

impl<T> Tween<T> {
    /// Starts there, and not at the value that the place has after the delay.
    pub fn from(self, value: T) -> Self {
        Self { from: Some(value), ..self }
    }

    /// Such as a function of [`easing`](super::easing). It is linear unless this is set.
    pub fn ease(self, ease: fn(f32) -> f32) -> Self {
        Self { ease, ..self }
    }

    /// Leaves the place alone for so many seconds first.
    pub fn delay(mut self, seconds: f32) -> Self {
        self.timing.delay = seconds;
        self
    }

    /// Plays so many times in all.
    pub fn repeat(mut self, times: u32) -> Self {
        self.timing.times = Some(times);
        self
    }

    /// Plays until it is dropped.
    pub fn repeat_forever(mut self) -> Self {
        self.timing.times = None;
        self
    }

    /// Each play goes there and back, and so takes twice as long.
    pub fn reflect(mut self) -> Self {
        self.timing.reflects = true;
        self
    }

    /// Makes it an action of that actor, which a lock suspends.
    pub fn on(self, actor: &Actor) -> Self {
        Self { actor: Some(actor.clone()), ..self }
    }
}

enum Phase {
    Delayed,
    At(f32),
    /// With whether it ends at its goal.
    Over(bool),
}

impl Timing {
    fn phase(&self) -> Phase {
        let played = self.elapsed - f64::from(self.delay.max(0.0));
        let legs = if self.reflects { 2.0 } else { 1.0 };
        let plays = played / f64::from(self.seconds.max(f32::MIN_POSITIVE)) / legs;
        match self.times {
            _ if played < 0.0 => Phase::Delayed,
            Some(times) if plays >= f64::from(times) => Phase::Over(!self.reflects),
            _ => Phase::At((1.0 - (1.0 - plays.fract() * legs).abs()) as f32),
        }
    }
}

impl<T: Tweenable> Work for Tween<T> {
    fn advance(&mut self, mut call: Call<'_>, _: Option<EntityId>, dt: f32) -> Option<Vec<u8>> {
        self.timing.elapsed += f64::from(dt);
        let phase = self.timing.phase();
        let mut from = || *self.from.get_or_insert_with(|| (self.place)(call.reborrow(), None));
        let value = match phase {
            Phase::Delayed => return None,
            _ if self.timing.times == Some(0) => return Some(Vec::new()),
            Phase::At(part) => T::between(from(), self.to, (self.ease)(part)),
            Phase::Over(true) => self.to,
            Phase::Over(false) => from(),
        };
        (self.place)(call, Some(value));
        matches!(phase, Phase::Over(_)).then(Vec::new)
    }

    fn describe(&self) -> String {
        format!("a tween, {:.1} s in", self.timing.elapsed)
    }

    fn save(&self) -> Vec<u8> {
        to_bytes(&(self.from, self.to, self.timing))
    }

    fn restore(&mut self, saved: &[u8]) -> Result<(), String> {
        from_bytes(saved).map(|saved| (self.from, self.to, self.timing) = saved)
    }
}

impl<T: Tweenable> IntoFuture for Tween<T> {
    type Output = ();
    type IntoFuture = Wait;

    fn into_future(mut self) -> Wait {
        let (actor, at) = (self.actor.take(), self.at);
        Job::wait(actor, Box::new(self), at)
    }
}
