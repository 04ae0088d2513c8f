//! How a task was started, which is enough to start it again.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::values::entity::EntityId;

/// The routine that is started when only a script's name is given.
pub const RUN: &str = "run";

/// How a task was started.
#[derive(Clone, Serialize, Deserialize)]
pub struct Start {
    pub(crate) unit: String,
    pub(crate) routine: String,
    pub(crate) entity: Option<EntityId>,
    pub(crate) argument: Vec<u8>,
    /// Whether the script's `init` started the task. The next `init` then starts it again, so a
    /// reload does not have to.
    pub(crate) is_from_init: bool,
}

impl Start {
    /// `name` is `SCRIPT` or `SCRIPT/TASK`.
    pub(crate) fn named(name: &str, entity: Option<EntityId>) -> Self {
        let (unit, routine) = name.split_once('/').unwrap_or((name, RUN));
        Self {
            unit: unit.into(),
            routine: routine.into(),
            entity,
            argument: Vec::new(),
            is_from_init: false,
        }
    }

    pub(crate) fn script_key(&self) -> ScriptKey {
        (self.unit.clone(), self.entity)
    }
}

/// A script or plugin, and the entity that it is attached to.
pub type ScriptKey = (String, Option<EntityId>);

impl fmt::Display for Start {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.routine {
            RUN => f.write_str(&self.unit),
            routine => write!(f, "{}/{routine}", self.unit),
        }
    }
}
