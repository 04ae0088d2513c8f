//! The rows of the files in `host/game/tables`.

#![expect(missing_docs, reason = "the names say it all")]

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use sideline_story::{Table, TableFolder};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Item {
    pub name: String,
    pub price: u32,
    #[serde(default)]
    pub damage: u32,
    #[serde(default)]
    pub heals: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Enemy {
    pub name: String,
    pub health: u32,
    pub damage: u32,
    pub reward: u32,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shop {
    pub wares: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Tables {
    pub items: Table<Item>,
    pub enemies: Table<Enemy>,
    pub shops: Table<Shop>,
}

impl Tables {
    /// Returns the tables as their files were when the game was built.
    pub(crate) fn built_in() -> Self {
        let (items, enemies) = (Table::new("items.toml"), Table::new("enemies.toml"));
        let tables = Self { items, enemies, shops: Table::new("shops.toml") };
        let parsed = [
            tables.items.parse(include_str!("../../tables/items.toml")),
            tables.enemies.parse(include_str!("../../tables/enemies.toml")),
            tables.shops.parse(include_str!("../../tables/shops.toml")),
        ];
        parsed.into_iter().filter_map(Result::err).for_each(|error| log::error!("{error}"));
        tables
    }

    /// Returns a [`TableFolder`] that reads these tables from the files in `folder`.
    pub fn in_folder(&self, folder: PathBuf) -> TableFolder {
        TableFolder::new(folder).with(&self.items).with(&self.enemies).with(&self.shops)
    }
}
