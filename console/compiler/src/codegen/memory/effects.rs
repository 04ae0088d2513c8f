//! What a line will do to the scope if it runs.

use std::collections::BTreeMap;
use std::sync::Arc;

use sideline_common::messages::scope;

use super::{Definitions, Place};

#[derive(Default)]
pub struct Effects {
    /// `None` if they stay as they are.
    pub definitions: Option<Arc<Definitions>>,
    /// The variables that it declares to last, and whether each is `mut`.
    pub kept: BTreeMap<String, bool>,
    /// Its names for places in the game.
    pub places: BTreeMap<String, Place>,
    /// The variables that cannot last, and why.
    pub lost: BTreeMap<String, &'static str>,
    /// The earlier ones that it uses.
    pub taken: Vec<String>,
    /// Those whose names it gives to items.
    pub hidden: Vec<String>,
}

impl Effects {
    /// The part that the runtime carries out.
    pub fn for_runtime(&self) -> scope::Effects {
        scope::Effects {
            changes_items: self.definitions.is_some(),
            kept: self.kept.clone(),
            places: self.places.clone(),
            lost: self.lost.iter().map(|(name, &reason)| (name.clone(), reason.into())).collect(),
            taken: self.taken.clone(),
            hidden: self.hidden.clone(),
        }
    }
}
