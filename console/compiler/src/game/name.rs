//! The names that a line can use without declaring them, and the place that each stands for.

use sideline_common::messages::game::{ExposedName, NameKind};

/// A value larger than this is not copied to the stack. Where it would be lent, its name is a
/// reference to it instead.
const LARGEST_LENT_VALUE: usize = 128 * 1024;

#[derive(Clone, Debug)]
pub struct Name {
    pub name: String,
    pub summary: &'static str,
    pub type_name: String,
    pub size: usize,
    pub is_mutable: bool,
    pub home: Home,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Home {
    /// A field of `self`.
    Field,
    /// The state itself, if its fields are not exposed.
    Whole,
    /// One of the console's own names, such as `resources`.
    Console,
    Local(LentLocal),
}

/// A local of the game at a frame point.
#[derive(Clone, Debug, PartialEq)]
pub struct LentLocal {
    /// Its position among the point's locals.
    pub number: usize,
    /// Its type, with `'_` for each lifetime that is not known to be `'static`.
    pub spelled: String,
    /// The variant of `Access` with which the game lends it.
    pub access: &'static str,
    pub in_task: InTask,
}

/// How a task can have a local. A task's code cannot be made generic over the local's lifetimes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InTask {
    /// Its type has none.
    Itself,
    /// It is a reference to such a type, and the task gets a shorter one.
    Reborrowed,
    Never,
}

impl Name {
    pub fn exposed(ExposedName { name, summary, type_name, size, kind }: ExposedName) -> Self {
        let home = match kind {
            NameKind::Field => Home::Field,
            NameKind::Whole => Home::Whole,
            NameKind::BuiltIn => Home::Console,
        };
        Self {
            name: name.into(),
            summary,
            type_name: type_name.into(),
            size,
            is_mutable: true,
            home,
        }
    }

    /// Returns the place that the name stands for. `written` is the name, perhaps with `r#`.
    pub fn place(&self, written: &str) -> String {
        match &self.home {
            Home::Field => format!("self.{written}"),
            Home::Whole => format!("__sideline_whole.{written}"),
            Home::Console => format!("__sideline.{written}"),
            Home::Local(local) => format!("(*{})", local.parameter()),
        }
    }

    pub fn is_lent_by_reference(&self) -> bool {
        self.size > LARGEST_LENT_VALUE || !self.is_mutable
    }
}

impl LentLocal {
    /// Returns the name of the parameter that refers to it.
    pub fn parameter(&self) -> String {
        format!("__sideline_local_{}_", self.number)
    }

    pub fn place_in_task(&self) -> String {
        let star = if self.in_task == InTask::Reborrowed { "" } else { "*" };
        format!("({star}__sideline_held.5.{})", self.number)
    }
}
