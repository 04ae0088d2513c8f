//! Describes what a line will do to the scope if it runs.

use std::collections::BTreeMap;
use std::sync::Arc;

use sideline_common::messages::scope;

use super::{Definitions, Place};

#[derive(Default)]
pub struct Effects {
    /// The definitions after the line, or `None` if they stay as they are.
    pub definitions: Option<Arc<Definitions>>,
    /// The line's variables that will persist, and whether each is `mut`.
    pub kept: BTreeMap<String, bool>,
    /// The names that the line gives to places in the game.
    pub places: BTreeMap<String, Place>,
    /// The line's variables that cannot persist, each with the reason.
    pub lost: BTreeMap<String, &'static str>,
    /// The earlier variables that the line uses.
    pub taken: Vec<String>,
    /// The earlier variables and places whose names the line gives to items.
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
