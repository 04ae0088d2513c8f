//! The formats of `history.json` and `settings.json`. Released versions of Sideline reject unknown
//! fields, so adding a field requires a new format version.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::files::Version;
use crate::live::run::pins::PinChange;
use crate::types::pin::PinKind;

const MOST_HISTORY: usize = 1000;
const LONGEST_IN_HISTORY: usize = 16 * 1024;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct History {
    version: Version,
    /// Oldest first.
    pub lines: Vec<String>,
}

impl History {
    /// Adds a line unless it is blank, too long, or the same as the last one. Returns whether it
    /// was added.
    pub fn add(&mut self, line: &str) -> bool {
        let is_kept = !line.trim().is_empty()
            && line.len() <= LONGEST_IN_HISTORY
            && self.lines.last().is_none_or(|last| last != line);
        if is_kept {
            self.lines.drain(..self.lines.len().saturating_sub(MOST_HISTORY - 1));
            self.lines.push(line.to_owned());
        }
        is_kept
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    version: Version,
    #[serde(deserialize_with = "without_duplicates")]
    pub binds: BTreeMap<String, String>,
    #[serde(deserialize_with = "without_duplicates")]
    pub aliases: BTreeMap<String, String>,
    pub watches: Vec<Watch>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Watch {
    pub kind: PinKind,
    pub source: String,
    #[serde(default)]
    pub paused: bool,
}

impl Settings {
    /// Sets or removes a bind. `key` is in its canonical spelling, but the file may spell it
    /// differently.
    pub fn set_bind(&mut self, key: &str, line: Option<&str>) {
        self.binds.retain(|other, _| super::binds::spell(other).as_deref() != Ok(key));
        self.binds.extend(line.map(|line| (key.into(), line.into())));
    }

    pub fn set_alias(&mut self, name: &str, line: Option<&str>) {
        self.aliases.remove(name);
        self.aliases.extend(line.map(|line| (name.into(), line.into())));
    }

    /// Applies a change to a pin. Pausing or resuming a watch does not bring it back if someone
    /// else has removed it.
    pub fn change_watch(&mut self, kind: PinKind, source: &str, change: PinChange) {
        let is_it = |watch: &Watch| watch.kind == kind && watch.source == source;
        match change {
            PinChange::Removed => self.watches.retain(|watch| !is_it(watch)),
            PinChange::Added if !self.watches.iter().any(is_it) => {
                self.watches.push(Watch { kind, source: source.into(), paused: false });
            }
            _ => {
                let same = self.watches.iter_mut().filter(|watch| is_it(watch));
                same.for_each(|watch| watch.paused = change == PinChange::Paused);
            }
        }
    }
}

/// Rejects duplicate keys. By default serde keeps the last of two entries with one name, and the
/// next save would then drop the other.
fn without_duplicates<'de, D: Deserializer<'de>>(
    from: D,
) -> Result<BTreeMap<String, String>, D::Error> {
    struct Entries;

    impl<'de> Visitor<'de> for Entries {
        type Value = BTreeMap<String, String>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a map of names to lines")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
            let mut all = BTreeMap::new();
            while let Some((name, line)) = entries.next_entry::<String, String>()? {
                if all.insert(name.clone(), line).is_some() {
                    return Err(A::Error::custom(format!("`{name}` comes twice")));
                }
            }
            Ok(all)
        }
    }

    from.deserialize_map(Entries)
}
