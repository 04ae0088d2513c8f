//! How state crosses a reload: each field as bytes, by name. No build sees another's memory.
//!
//! serde's code for a field is compiled at each save, and was half of that time. So the format is
//! behind `dyn`, and the code for the usual types is compiled here, once.

use glam::{IVec2, Quat, Vec2, Vec3};

use crate::base::field::{Field, Visitor};
use crate::values::color::Color;
use crate::values::entity::EntityId;

/// What deriving `ScriptState` or `PluginState` implements.
pub trait Persistent: Default + 'static {
    /// Visits all but those marked `#[state(skip)]`.
    fn __sideline_visit(&mut self, visit: &mut Visitor<'_>);
}

/// A type whose [`Field`] is compiled already.
pub trait Precompiled {
    /// Itself.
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

/// Method look-up finds `__sideline_field` here, or else in [`WithSerde`] or [`WithoutSerde`].
pub struct Probe<'a, T>(pub &'a mut T);

impl<'a, T: Precompiled> Probe<'a, T> {
    /// The field.
    pub fn __sideline_field(self) -> Option<&'a mut dyn Field> {
        Some(self.0.as_field())
    }
}

/// A field of any other type that serde can handle.
pub trait WithSerde<'a> {
    /// The field.
    fn __sideline_field(self) -> Option<&'a mut dyn Field>;
}

impl<'a, T: Field> WithSerde<'a> for Probe<'a, T> {
    fn __sideline_field(self) -> Option<&'a mut dyn Field> {
        Some(self.0)
    }
}

/// A field that cannot be carried over.
pub trait WithoutSerde: Sized {
    /// `None`.
    fn __sideline_field<'a>(self) -> Option<&'a mut dyn Field> {
        None
    }
}

impl<T> WithoutSerde for &Probe<'_, T> {}
