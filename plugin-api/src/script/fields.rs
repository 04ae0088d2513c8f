//! Carries a state across a reload, by serialising each field under its name. No build reads the
//! memory of another.
//!
//! serde's code for a field is compiled each time that a script is saved, and used to take half of
//! that time. So the format is behind `dyn`, and the code for common types is compiled once, here.

use glam::{IVec2, Quat, Vec2, Vec3};

use crate::base::field::{Field, Visitor};
use crate::values::color::Color;
use crate::values::entity::EntityId;

/// A state whose fields persist across reloads. Deriving `ScriptState` or `PluginState` implements
/// this.
pub trait Persistent: Default + 'static {
    /// Visits every field that is not marked `#[state(skip)]`.
    fn __sideline_visit(&mut self, visit: &mut Visitor<'_>);
}

/// A type whose implementation of [`Field`] is compiled into this crate.
pub trait Precompiled {
    /// Returns the value as a trait object.
    fn as_field(&mut self) -> &mut dyn Field;
}

macro_rules! precompiled {
    ($($type:ty),+) => {$(
        impl Precompiled for $type {
            #[inline(never)]
            fn as_field(&mut self) -> &mut dyn Field {
                self
            }
        }
    )+};
}

precompiled!(bool, i32, u32, u64, usize, f32, f64, String, Vec2, Vec3, IVec2, Quat, Color);
precompiled!(Option<f32>, Option<Vec2>, Option<EntityId>, Vec<f32>, Vec<Vec2>, Vec<String>);

/// Wraps a field. `__sideline_field` resolves to the inherent method for a precompiled type, and
/// otherwise to the method of [`WithSerde`] or [`WithoutSerde`].
pub struct Probe<'a, T>(pub &'a mut T);

impl<'a, T: Precompiled> Probe<'a, T> {
    /// Returns the field.
    pub fn __sideline_field(self) -> Option<&'a mut dyn Field> {
        Some(self.0.as_field())
    }
}

/// A field of any other type that serde can handle.
pub trait WithSerde<'a> {
    /// Returns the field.
    fn __sideline_field(self) -> Option<&'a mut dyn Field>;
}

impl<'a, T: Field> WithSerde<'a> for Probe<'a, T> {
    fn __sideline_field(self) -> Option<&'a mut dyn Field> {
        Some(self.0)
    }
}

/// A field that serde cannot handle, and that therefore does not persist.
pub trait WithoutSerde: Sized {
    /// Returns `None`.
    fn __sideline_field<'a>(self) -> Option<&'a mut dyn Field> {
        None
    }
}

impl<T> WithoutSerde for &Probe<'_, T> {}
