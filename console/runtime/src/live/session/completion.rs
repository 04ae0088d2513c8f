//! Finds the completions that only the game's thread knows: commands, and names inside strings.

use std::collections::{BTreeMap, BTreeSet};

use sideline_common::messages::reply::{Completion, Reply};
use sideline_common::text::cursor::{Cursor, cursor_at_end};

use super::commands::Commands;
use crate::live::saved::UserData;
use crate::scripts::ScriptHost;

pub type NameSource<State> = Box<dyn Fn(&State) -> Vec<String>>;

pub struct LiveNames<'a, State> {
    pub state: &'a State,
    /// The game's sources of names, keyed by the name at the prompt whose strings they complete.
    pub sources: &'a BTreeMap<String, NameSource<State>>,
    pub commands: &'a Commands<State>,
    pub scripts: &'a ScriptHost,
    pub user: &'a UserData,
}

impl<State: 'static> LiveNames<'_, State> {
    /// Completes `text`, which ends at the cursor. Returns `None` if the compiler is needed.
    pub fn complete(&self, text: &str) -> Option<Reply> {
        let (place, begun) = cursor_at_end(text);
        let services = &self.scripts.services;
        let named = |name: String| Completion::new(name, "name", "", "");
        let of_game = |root: &str| -> Vec<String> {
            let is_meant = |name: &str| name == root || !self.sources.contains_key(root);
            self.sources
                .iter()
                .filter(|(name, _)| is_meant(name))
                .flat_map(|(_, source)| source(self.state))
                .collect()
        };
        let names = match place {
            Cursor::Command => {
                let all = self.commands.all(services).into_iter();
                let all =
                    all.chain(self.user.aliases.iter().map(|(name, line)| (&**name, "", &**line)));
                let all = all.map(|(name, arguments, help)| {
                    Completion::new(
                        name,
                        "command",
                        format!(":{name} {arguments}").trim_end(),
                        help,
                    )
                });
                return Some(Reply::offering(all.collect(), text, begun));
            }
            Cursor::Text { root: "resources" } => {
                let all = services
                    .resources
                    .list()
                    .into_iter()
                    .map(|(name, kind)| Completion::new(name, "name", kind, ""));
                return Some(Reply::offering(all.collect(), text, begun));
            }
            Cursor::Text { root: "events" } | Cursor::Argument { command: "events" } => {
                services.hub().names()
            }
            Cursor::Text { root: "draw" } | Cursor::Argument { command: "draw" } => {
                services.draw.channels().into_iter().map(|(name, _)| name).collect()
            }
            Cursor::Text { root } if root != "tasks" => of_game(root),
            Cursor::Argument { command: "forget" } => return None,
            Cursor::Argument { command: "kill" } => {
                let names = services.scheduler().names().into_iter().map(|(_, name)| name);
                Vec::from_iter(BTreeSet::from_iter(names))
            }
            Cursor::Argument { command: "attach" | "detach" | "run" }
                if text[..begun.start].split_whitespace().count() > 1 =>
            {
                of_game("")
            }
            Cursor::Argument { command: "attach" | "detach" | "enable" | "disable" | "run" }
            | Cursor::Text { .. } => self.scripts.names(),
            Cursor::Argument { .. } | Cursor::Nowhere => Vec::new(),
            Cursor::Member { .. } | Cursor::Path(_) | Cursor::Name { .. } => return None,
        };
        Some(Reply::offering(names.into_iter().map(named).collect(), text, begun))
    }
}
