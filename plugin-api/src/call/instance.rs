//! The state of a script or plugin, with its type erased.

use std::any::Any;

use crate::base::field::Visitor;
use crate::call::context::Call;

/// A method of [`Script`] or [`Plugin`].
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "they are the methods' names")]
pub enum Step {
    Register,
    Init,
    Update(f32),
    Destroy,
    Unregister,
}

/// What the engine does with a script's or a plugin's state.
pub trait Instance {
    /// Calls one of its methods.
    fn run(&mut self, step: Step, call: Call<'_>);
    /// For its handlers.
    fn state(&mut self) -> &mut dyn Any;
    /// See [`Persistent`].
    fn visit_fields(&mut self, visit: &mut Visitor<'_>);
}
