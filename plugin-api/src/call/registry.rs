//! What scripts and plugins register with the engine: commands, properties and attachments.

use std::any::Any;
use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::base::output::{self, OutputKind};
use crate::call::context::Call;
use crate::call::member::Member;
use crate::values::entity::EntityId;
use crate::values::properties::Properties;

const PROPERTIES_FORMAT: u32 = 1;

type NameCheck = fn(&str) -> Result<(), String>;
type Handler = Box<dyn FnMut(Option<&mut dyn Any>, Call<'_>, &str) -> Result<String, String>>;

/// A command that a script or plugin has added.
#[expect(missing_docs, reason = "the names say it all")]
pub struct Command {
    pub name: String,
    pub help: String,
    pub owner: Rc<Member>,
    pub handler: RefCell<Handler>,
}

/// The services that loaded code can reach only through the methods of a `Context`.
#[derive(Default)]
pub struct Registry {
    /// The added commands. If two have the same name, the later one is used.
    pub commands: Vec<Rc<Command>>,
    /// Returns an error if a command may not have a name. An engine that has a prompt sets this.
    pub check_command_name: OnceCell<NameCheck>,
    /// The pending requests: a script, an entity, and `true` to attach or `false` to detach.
    pub attachments: Vec<(String, EntityId, bool)>,
    properties: BTreeMap<String, Properties>,
}

#[derive(Serialize, Deserialize)]
struct Saved<T> {
    version: u32,
    properties: T,
}

impl Registry {
    /// Asks the engine to attach or to detach a script.
    pub fn ask(&mut self, script: &str, entity: EntityId, attaches: bool) {
        self.attachments.push((script.to_owned(), entity, attaches));
    }

    /// Serialises the properties of every plugin and script.
    pub fn save_properties(&self) -> Vec<u8> {
        let all = self.properties.iter().map(|(unit, properties)| (unit, &properties.encoded));
        let saved = Saved { version: PROPERTIES_FORMAT, properties: BTreeMap::from_iter(all) };
        rmp_serde::to_vec_named(&saved).expect("names and bytes can always be written")
    }

    /// Replaces all properties with saved ones. On an error nothing changes.
    pub fn load_properties(&mut self, bytes: &[u8]) -> Result<(), String> {
        let damaged =
            |error| format!("the saved properties are damaged ({error}); load another save");
        let Saved { version, properties: IgnoredAny } =
            rmp_serde::from_slice(bytes).map_err(damaged)?;
        if version != PROPERTIES_FORMAT {
            return Err(format!(
                "the properties were saved in format {version}; update the game to read them"
            ));
        }
        let saved: Saved<BTreeMap<_, _>> = rmp_serde::from_slice(bytes).map_err(damaged)?;
        let all = saved.properties.into_iter();
        self.properties =
            all.map(|(unit, encoded)| (unit, Properties::from_encoded(encoded))).collect();
        Ok(())
    }

    pub(crate) fn properties_of(&mut self, member: Option<&Rc<Member>>) -> &mut Properties {
        let unit = member.and_then(|member| member.unit.as_ref());
        self.properties.entry(unit.map_or(String::new(), |unit| unit.name.clone())).or_default()
    }

    #[track_caller]
    pub(crate) fn add_command(
        &mut self,
        owner: Option<&Rc<Member>>,
        name: &str,
        help: &str,
        handler: Handler,
    ) {
        let (owner, unit) = owner
            .and_then(|owner| Some((owner, owner.unit.as_ref()?)))
            .expect("only a script or a plugin can add a command here");
        let name = name.trim_start_matches(':');
        if let Some(Err(reason)) = self.check_command_name.get().map(|check| check(name)) {
            let report = format_args!("A command of {unit} is not added: {reason}.");
            return output::write_line(OutputKind::Error, report);
        }
        self.commands.push(Rc::new(Command {
            name: name.to_owned(),
            help: help.to_owned(),
            owner: owner.clone(),
            handler: RefCell::new(handler),
        }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Format 1, with the value 7 under `n`.
    const SAVED: &[u8] = b"\x82\xa7version\x01\xaaproperties\x81\xa0\x81\xa1n\x91\x07";

    #[test]
    fn saved_properties_are_read_whole_or_not_at_all() {
        let mut registry = Registry::default();
        registry.load_properties(SAVED).unwrap();
        assert_eq!(registry.save_properties(), SAVED);
        for length in 0..SAVED.len() {
            assert!(registry.load_properties(&SAVED[..length]).unwrap_err().contains("damaged"));
        }
        let newer = [&SAVED[..9], &[2], &SAVED[10..]].concat();
        assert!(registry.load_properties(&newer).unwrap_err().contains("format 2"));
        assert_eq!(registry.properties_of(None).get::<u64>("n"), Some(7));
        assert_eq!(registry.properties_of(None).get::<String>("n"), None);
    }
}
