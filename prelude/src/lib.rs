//! The names that are in scope in every typed line: Sideline's own, and glam's vectors. A script or
//! a plugin imports them with `use sideline_prelude::*;`.
//!
//! A game adds its own names with `console!(my_game::Game, prelude = my_game::prelude)`. If both
//! preludes have the same name, the game's is used.
//!
//! ```
//! use sideline_prelude::*;
//!
//! let mut draw = DebugDraw::default();
//! draw.line(Vec2::ZERO, vec2(3.0, 4.0)).color(Color::GREEN);
//! assert_eq!(draw.drain().len(), 1);
//! ```

#[doc(hidden)]
pub use sideline_api::runtime as __sideline_runtime;

pub use sideline_api::glam::{
    Affine2, Affine3A, EulerRot, FloatExt, IVec2, IVec3, Mat2, Mat3, Mat4, Quat, UVec2, UVec3,
    Vec2, Vec2Swizzles, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles, ivec2, ivec3, uvec2, uvec3, vec2,
    vec3, vec4,
};
pub use sideline_api::tasks::{
    Actor, ActorLock, Cause, Fired, GameAction, Join, Race, Sequence, Triggers, actor, easing,
    forever, game_time, lock_all, next_event, next_event_with, next_frame, random, repeat_while,
    this_actor, timeout, tween, until, wait, with_context, with_game, with_state,
};
pub use sideline_api::{
    Color, Context, DebugDraw, Definition, EntityId, Event, Events, Plugin, PluginState,
    Properties, Resources, Script, ScriptState, Subscription, Tasks, glam,
};
