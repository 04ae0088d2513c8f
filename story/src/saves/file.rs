//! One save on disk: an SQLite database that is rewritten in one transaction.

use std::fs;
use std::path::Path;
use std::time::Duration;

use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior, ffi};

use super::checksum;
use super::rows::{self, Contents, Parts};
use crate::story::State;

/// The bytes `Sidl`, which distinguish a save from any other database.
const APPLICATION_ID: i32 = 0x5369_646c;

/// How long to wait for another program that is using the file.
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

/// Each migration converts one format into the next. Never change one that has been released.
const MIGRATIONS: [&str; 2] = [
    "
    CREATE TABLE scenes (
        id TEXT NOT NULL, title TEXT NOT NULL, description TEXT NOT NULL, template TEXT NOT NULL
    ) STRICT;
    CREATE TABLE connections (scene TEXT NOT NULL, target TEXT NOT NULL, label TEXT) STRICT;
    CREATE TABLE flags (name TEXT NOT NULL) STRICT;
    CREATE TABLE keys (name TEXT NOT NULL, value BLOB NOT NULL) STRICT;
    CREATE TABLE state (
        saved_at TEXT NOT NULL, place TEXT NOT NULL, properties BLOB NOT NULL, game BLOB NOT NULL
    ) STRICT;
    CREATE TABLE checksum (value INTEGER NOT NULL) STRICT;
",
    "
    ALTER TABLE scenes ADD COLUMN module TEXT;
    ALTER TABLE state ADD COLUMN tasks BLOB NOT NULL DEFAULT x'';
",
];

pub enum Fault {
    Database(rusqlite::Error),
    Damaged(String),
    Newer(usize),
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        Self::Database(error)
    }
}

impl Fault {
    fn explain(self, path: &Path) -> String {
        let file = path.display();
        let reason = match self {
            Self::Newer(format) => {
                let known = MIGRATIONS.len();
                return format!(
                    "{file} is from a newer version of the game (format {format}, and this reads up to {known}); update the game, or choose another save"
                );
            }
            Self::Database(error) => match advice_for(&error) {
                Some(advice) => return format!("{file}: {error}; {advice}"),
                None => error.to_string(),
            },
            Self::Damaged(reason) => reason,
        };
        format!("{file} is damaged ({reason}); choose another save, or delete that file")
    }
}

/// Returns advice for an error, or `None` if the file's content is at fault. Only in that case is
/// the player told to delete the file.
fn advice_for(error: &rusqlite::Error) -> Option<&'static str> {
    use ErrorCode::*;
    match error.sqlite_error_code()? {
        // `Unknown` is an error in a statement, as when a table is missing.
        DatabaseCorrupt | NotADatabase | TypeMismatch | ConstraintViolation | Unknown => None,
        DatabaseBusy | DatabaseLocked | FileLockingProtocolFailed => {
            Some("close the other program that is using it, and try again")
        }
        OutOfMemory => Some("free some memory, and try again"),
        TooBig => Some("a save cannot hold that much"),
        _ => Some("check the disk's free space and the permissions, and try again"),
    }
}

pub fn write(path: &Path, contents: &Contents, parts: &Parts) -> Result<(), String> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    }
    let rewrite = || {
        let mut database = open(path, OpenFlags::SQLITE_OPEN_CREATE)?;
        let database = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
        format_of(&database)?;
        for table in checksum::tables(&database)? {
            database.execute_batch(&format!("DROP TABLE {table}"))?;
        }
        migrate(&database, 0)?;
        rows::write(&database, contents, parts)?;
        checksum::write(&database)?;
        Ok(database.commit()?)
    };
    rewrite().map_err(|fault: Fault| fault.explain(path))
}

/// Reads a save. An older format is migrated in memory, so the file is not changed.
pub fn read(path: &Path) -> Result<Option<(State, Parts)>, String> {
    inspect(path, |file| {
        let database = copy_to_memory(file)?;
        if !checksum::matches(&database)? {
            return Err(Fault::Damaged("its checksum does not match".into()));
        }
        migrate(&database, format_of(&database)?)?;
        rows::read(&database)
    })
}

/// SQLite itself waits for a busy file, as long as the connection's timeout allows.
fn copy_to_memory(file: &Connection) -> rusqlite::Result<Connection> {
    const ALL_PAGES: i32 = -1;
    let mut copy = Connection::open_in_memory()?;
    let step = Backup::new(file, &mut copy)?.step(ALL_PAGES)?;
    match step {
        StepResult::Done => Ok(copy),
        _ => Err(failure(ffi::SQLITE_BUSY, "database is locked")),
    }
}

fn failure(code: i32, message: &str) -> rusqlite::Error {
    rusqlite::Error::SqliteFailure(ffi::Error::new(code), Some(message.into()))
}

/// Removes the journal that a killed game has left beside a save, unless another game is writing
/// that save now.
pub fn recover(path: &Path, journal: &Path) -> Result<(), Fault> {
    if matches!(path.try_exists(), Ok(false)) {
        let _ = fs::remove_file(journal);
        return Ok(());
    }
    let mut database = open(path, OpenFlags::empty())?;
    database.busy_timeout(Duration::ZERO)?;
    // Taking the lock rolls back a journal that holds part of the old save.
    let locked = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
    format_of(&locked)?;
    // A journal that still exists is empty, and SQLite would leave it until the next save.
    let _ = fs::remove_file(journal);
    Ok(())
}

pub fn summary(path: &Path) -> Result<Option<String>, String> {
    inspect(path, |file| Ok(rows::summary(file)?))
}

/// Returns `None` if there is no such save. That includes the empty file that an interrupted first
/// save leaves.
fn inspect<T>(
    path: &Path,
    look: impl FnOnce(&Connection) -> Result<T, Fault>,
) -> Result<Option<T>, String> {
    if !path.exists() {
        return Ok(None);
    }
    let found = open(path, OpenFlags::empty()).and_then(|file| match format_of(&file)? {
        0 => Ok(None),
        _ => look(&file).map(Some),
    });
    found.map_err(|fault| fault.explain(path))
}

/// Opens the file for writing if that is allowed, since SQLite may have to roll back an interrupted
/// save.
fn open(path: &Path, flags: OpenFlags) -> Result<Connection, Fault> {
    let database = Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    database.busy_timeout(BUSY_TIMEOUT)?;
    Ok(database)
}

/// Returns the format's version, which is 0 for an empty database.
fn format_of(database: &Connection) -> Result<usize, Fault> {
    let number = |name| database.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
    // SQLite also treats a file of one byte as empty.
    let is_empty = || {
        database.path().is_some_and(|file| fs::metadata(file).is_ok_and(|facts| facts.len() == 0))
    };
    match (number("application_id")?, number("user_version")?.try_into().unwrap_or(0)) {
        (0, 0) if is_empty() => Ok(0),
        (APPLICATION_ID, format) if format > MIGRATIONS.len() => Err(Fault::Newer(format)),
        (APPLICATION_ID, format @ 1..) => Ok(format),
        _ => Err(Fault::Damaged("it is no save".into())),
    }
}

fn migrate(database: &Connection, from: usize) -> rusqlite::Result<()> {
    MIGRATIONS[from..].iter().try_for_each(|migration| database.execute_batch(migration))?;
    database.pragma_update(None, "application_id", APPLICATION_ID)?;
    database.pragma_update(None, "user_version", MIGRATIONS.len() as i64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_stays_locked_is_given_up_on() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.save");
        let [reader, other] = [(); 2].map(|()| Connection::open(&path).unwrap());
        other.execute_batch("CREATE TABLE t (x); BEGIN EXCLUSIVE").unwrap();
        reader.busy_timeout(Duration::ZERO).unwrap();
        let said = Fault::from(copy_to_memory(&reader).unwrap_err()).explain(&path);
        assert!(said.contains("close the other program"), "{said}");
    }

    #[test]
    fn only_a_fault_of_the_content_is_called_damage() {
        let is_damage =
            |code| Fault::from(failure(code, "why")).explain(Path::new("a")).contains("damaged");
        let of_the_system =
            [ffi::SQLITE_NOMEM, ffi::SQLITE_LOCKED, ffi::SQLITE_PROTOCOL, ffi::SQLITE_INTERRUPT];
        assert_eq!(of_the_system.map(is_damage), [false; 4]);
        assert_eq!([ffi::SQLITE_CORRUPT, ffi::SQLITE_NOTADB].map(is_damage), [true; 2]);
    }
}
