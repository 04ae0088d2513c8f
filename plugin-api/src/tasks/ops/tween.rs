//! Animates values over time.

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

/// A value that can be interpolated, such as a number, a vector or a colour.
pub trait Tweenable: Copy + Serialize + DeserializeOwned + 'static {
    /// Interpolates between two values. `part` is usually from 0 to 1, but an easing that
    /// overshoots goes outside that range.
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

/// Animates a value in the game to `to` over `seconds` of game time. It starts when it is awaited.
///
/// ```
/// use sideline_api::tasks::{easing, tween};
///
/// struct Game {
///     zoom: f32,
/// }
///
/// let mut game = Game { zoom: 1.0 };
/// # let mut services = sideline_api::runtime::Services::default();
/// # let (tasks, scheduler) = (services.tasks.clone(), services.scheduler());
/// # let mut play = |game: &mut Game, dt| {
/// #     services.call(game, None, |call| scheduler.settle(call));
/// #     services.call(game, None, |call| scheduler.advance(call, dt));
/// # };
/// tasks.spawn("zoom", tween(|game: &mut Game| &mut game.zoom, 2.0, 0.5).ease(easing::back_out));
///
/// play(&mut game, 0.5); // The console plays a frame of half a second.
/// assert_eq!(game.zoom, 2.0);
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

/// Writes the animated value if one is given, and returns its current value.
type Access<T> = Box<dyn Fn(Call<'_>, Option<T>) -> T>;

/// The animation that [`tween`] returns. Configure it with these methods, and then await it.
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
    /// The number of plays, or `None` to repeat endlessly.
    times: Option<u32>,
    reflects: bool,
    elapsed: f64,
}

impl<T> Tween<T> {
    /// Starts at `value`, instead of at the value that the game has when the delay ends.
    pub fn from(self, value: T) -> Self {
        Self { from: Some(value), ..self }
    }

    /// Sets the easing function, such as one from [`easing`](crate::tasks::easing). The default is
    /// linear.
    pub fn ease(self, ease: fn(f32) -> f32) -> Self {
        Self { ease, ..self }
    }

    /// Waits for `seconds` before it changes the value.
    pub fn delay(mut self, seconds: f32) -> Self {
        self.timing.delay = seconds;
        self
    }

    /// Plays `times` times in total.
    pub fn repeat(mut self, times: u32) -> Self {
        self.timing.times = Some(times);
        self
    }

    /// Plays until it is dropped.
    pub fn repeat_forever(mut self) -> Self {
        self.timing.times = None;
        self
    }

    /// Makes each play go to the target and back, so that it takes twice as long.
    pub fn reflect(mut self) -> Self {
        self.timing.reflects = true;
        self
    }

    /// Makes the tween an action of `actor`, so that another task's lock on that actor suspends it.
    pub fn on(self, actor: &Actor) -> Self {
        Self { actor: Some(actor.clone()), ..self }
    }
}

enum Phase {
    Delayed,
    At(f32),
    /// The tween has finished. The flag is true if it ends at its target.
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
