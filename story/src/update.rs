use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Action, Attachment, Form, Group};

/// What a front end should show. `Display` formats it as JSON.
///
/// ```
/// # let events = sideline_api::Events::default();
/// # let story = sideline_story::Story::new(&events, "roam");
/// # story.add_scene(sideline_story::Scene::new("square", "The square"))?;
/// let update = story.jump_to("square")?;
/// assert_eq!(update.title, "The square");
/// assert!(update.to_string().contains(r#""scene":"square""#));
/// # Ok::<(), sideline_story::StoryError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Update {
    /// The name of the active context.
    pub context: String,
    /// The id of the current scene.
    pub scene: String,
    /// The viewpoint's title.
    pub title: String,
    /// The viewpoint's description.
    pub description: String,
    /// The scene's template.
    pub template: String,
    /// The groups of actions, without the hidden group and without empty groups.
    pub groups: Vec<Group>,
    /// The viewpoint's attachments.
    pub attachments: Vec<Attachment>,
    /// The messages that handling the last input produced.
    pub messages: Vec<String>,
    /// The requests to the host that handling the last input produced, in order.
    pub requests: Vec<HostRequest>,
}

impl Update {
    /// Returns the actions of every group that is shown.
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

/// A request for something that only the host can do. The game decides what the names mean.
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
