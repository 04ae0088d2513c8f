use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Action, Attachment, Form, Group};

/// What a front end is to show. It displays as JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Update {
    /// The active one.
    pub context: String,
    /// Its id.
    pub scene: String,
    /// The viewpoint's.
    pub title: String,
    /// The viewpoint's.
    pub description: String,
    /// The scene's.
    pub template: String,
    /// Without the hidden one, and without empty ones.
    pub groups: Vec<Group>,
    /// The viewpoint's.
    pub attachments: Vec<Attachment>,
    /// What the last event had to say.
    pub messages: Vec<String>,
    /// What the last event asked of the host, in order.
    pub requests: Vec<HostRequest>,
}

impl Update {
    /// Those of every group that is shown.
    pub fn actions(&self) -> impl Iterator<Item = &Action> {
        self.groups.iter().flat_map(|group| &group.actions)
    }

    /// The form that asks for the parameters of that action.
    pub fn form_of(&self, action: &str) -> Option<&Form> {
        Attachment::form_among(&self.attachments, action)
    }
}

impl fmt::Display for Update {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let write =
            if f.alternate() { serde_json::to_string_pretty } else { serde_json::to_string };
        f.write_str(&write(self).map_err(|_| fmt::Error)?)
    }
}

/// What only the host can do. The names mean what the game wants them to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it all")]
pub enum HostRequest {
    LoadLevel(String),
    LoadTemplate(String),
    LoadControls(String),
    ShowLoadingScreen,
    HideLoadingScreen,
}
