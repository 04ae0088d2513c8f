//! Computes a checksum over the rows of a save in any format. SQLite detects damage to its own
//! structure, but not to a stored value.

use rusqlite::types::ValueRef;
use rusqlite::{Connection, Result};
use xxhash_rust::xxh3::Xxh3;

/// Returns the names of the tables, quoted for SQL.
pub fn tables(database: &Connection) -> Result<Vec<String>> {
    let query =
        r#"SELECT format('"%w"', name) FROM sqlite_schema WHERE type = 'table' ORDER BY name"#;
    database.prepare(query)?.query_map([], |row| row.get(0))?.collect()
}

pub fn write(database: &Connection) -> Result<()> {
    database.execute("INSERT INTO checksum VALUES (?)", [compute(database)?]).map(drop)
}

pub fn matches(database: &Connection) -> Result<bool> {
    let stored: i64 = database.query_row("SELECT value FROM checksum", [], |row| row.get(0))?;
    Ok(stored == compute(database)?)
}

fn compute(database: &Connection) -> Result<i64> {
    let mut hash = Xxh3::new();
    let mut add = |kind: u8, bytes: &[u8]| {
        hash.update(&[kind]);
        hash.update(&(bytes.len() as u64).to_le_bytes());
        hash.update(bytes);
    };
    for table in tables(database)?.iter().filter(|table| *table != r#""checksum""#) {
        add(0, table.as_bytes());
        let mut query = database.prepare(&format!("SELECT * FROM {table} ORDER BY rowid"))?;
        let (columns, mut rows) = (query.column_count(), query.query([])?);
        while let Some(row) = rows.next()? {
            for column in 0..columns {
                match row.get_ref(column)? {
                    ValueRef::Null => add(1, &[]),
                    ValueRef::Integer(number) => add(2, &number.to_le_bytes()),
                    ValueRef::Real(number) => add(3, &number.to_le_bytes()),
                    ValueRef::Text(text) => add(4, text),
                    ValueRef::Blob(bytes) => add(5, bytes),
                }
            }
        }
    }
    Ok(hash.digest().cast_signed())
}
