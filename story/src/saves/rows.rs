//! Converts the story to and from the database rows of the newest format.

use std::collections::HashMap;
use std::sync::Arc;

use rusqlite::{Connection as Database, Row, params};

use super::file::Fault;
use crate::story::{Place, State};
use crate::{Connection, Scene};

/// A copy of the story that another thread can write.
pub struct Contents {
    scenes: Vec<Arc<Scene>>,
    flags: Vec<String>,
    keys: Vec<(String, Vec<u8>)>,
    place: Place,
}

/// The parts of a save that the story stores as opaque bytes.
pub struct Parts {
    pub properties: Vec<u8>,
    pub game: Vec<u8>,
    pub tasks: Vec<u8>,
}

impl Contents {
    pub fn of(state: &State) -> Self {
        Self {
            scenes: state.scenes.all().values().cloned().collect(),
            flags: state.flags.all().keys().cloned().collect(),
            keys: state.keys.all().clone().into_iter().collect(),
            place: state.place.clone(),
        }
    }

    /// Sorts the contents, so that the same state always produces the same rows.
    pub fn sort(&mut self) {
        self.scenes.sort_unstable_by(|one, other| one.id.cmp(&other.id));
        self.flags.sort_unstable();
        self.keys.sort_unstable();
    }
}

pub fn write(database: &Database, contents: &Contents, parts: &Parts) -> rusqlite::Result<()> {
    let mut scenes = database.prepare("INSERT INTO scenes VALUES (?, ?, ?, ?, ?)")?;
    let mut connections = database.prepare("INSERT INTO connections VALUES (?, ?, ?)")?;
    for scene in &contents.scenes {
        scenes.execute(params![
            scene.id,
            scene.title,
            scene.description,
            scene.template,
            scene.module
        ])?;
        for way in &scene.connections {
            connections.execute(params![scene.id, way.to, way.label])?;
        }
    }
    let mut flags = database.prepare("INSERT INTO flags VALUES (?)")?;
    contents.flags.iter().try_for_each(|name| flags.execute([name]).map(drop))?;
    let mut keys = database.prepare("INSERT INTO keys VALUES (?, ?)")?;
    contents
        .keys
        .iter()
        .try_for_each(|(name, value)| keys.execute(params![name, value]).map(drop))?;
    let place = serde_json::to_string(&contents.place).expect("it has only text for keys");
    let state = params![place, parts.properties, parts.game, parts.tasks];
    database.execute("INSERT INTO state VALUES (datetime('now'), ?, ?, ?, ?)", state).map(drop)
}

pub fn read(database: &Database) -> Result<(State, Parts), Fault> {
    let mut ways: HashMap<String, Vec<Connection>> = HashMap::new();
    all::<_, ()>(database, "connections", |row| {
        let way = Connection { to: row.get("target")?, label: row.get("label")? };
        ways.entry(row.get("scene")?).or_default().push(way);
        Ok(())
    })?;
    let scenes = all(database, "scenes", |row| {
        let id: String = row.get(0)?;
        let (title, description, template) = (row.get(1)?, row.get(2)?, row.get(3)?);
        let (connections, module) = (ways.remove(&id).unwrap_or_default(), row.get("module")?);
        Ok((id.clone(), Arc::new(Scene { id, title, description, template, connections, module })))
    })?;
    let flags = all(database, "flags", |row| Ok((row.get("name")?, ())))?;
    let keys = all(database, "keys", |row| Ok((row.get("name")?, row.get("value")?)))?;
    let (place, parts): (String, _) = database.query_row("SELECT * FROM state", [], |row| {
        Ok((
            row.get("place")?,
            Parts {
                properties: row.get("properties")?,
                game: row.get("game")?,
                tasks: row.get("tasks")?,
            },
        ))
    })?;
    let place = serde_json::from_str(&place).map_err(|error| Fault::Damaged(error.to_string()))?;
    Ok((State { scenes, flags, keys, place }, parts))
}

/// Describes a save for a list. This must work on every format, since listing does not migrate.
pub fn summary(database: &Database) -> rusqlite::Result<String> {
    let query = "SELECT datetime(saved_at, 'localtime') || '  ' || (place ->> '$.viewpoint.title') FROM state";
    database.query_row(query, [], |row| row.get(0))
}

fn all<T, All: FromIterator<T>>(
    database: &Database,
    table: &str,
    read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
) -> rusqlite::Result<All> {
    database
        .prepare(&format!("SELECT * FROM {table} ORDER BY rowid"))?
        .query_map([], read)?
        .collect()
}
