//! The state of a script or plugin, with its type erased.

use std::any::Any;

use crate::base::field::Visitor;
use crate::call::context::Call;

/// Selects a method of [`Script`](crate::Script) or [`Plugin`](crate::Plugin).
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "they are the methods' names")]
pub enum Step {
    Register,
    Init,
    Update(f32),
    Destroy,
    Unregister,
}

/// The engine's interface to the state of a script or plugin.
pub trait Instance: Any {
    /// Calls the method that `step` selects.
    fn run(&mut self, step: Step, call: Call<'_>);
    /// Returns the state, to be passed to its handlers.
    fn state(&mut self) -> &mut dyn Any;
    /// Visits the fields that persist across a reload.
    fn visit_fields(&mut self, visit: &mut Visitor<'_>);
}
