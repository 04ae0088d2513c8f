//! Scenes, and how they are connected.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sideline_api::Subscription;

use crate::error::unknown;
use crate::keys::sorted;
use crate::{Action, Story, StoryError};

/// A place or a moment in the story.
///
/// ```
/// use sideline_story::Scene;
/// # let events = sideline_api::Events::default();
/// # let story = sideline_story::Story::new(&events, "roam");
/// # story.add_scene(sideline_story::Scene::new("square", "The square"))?;
///
/// let forge = Scene::new("forge", "The forge").description("It is hot.");
/// story.add_scene(forge.connect_as("square", "Leave"))?;
///
/// let update = story.jump_to("forge")?;
/// assert_eq!(update.description, "It is hot.");
/// assert_eq!(update.actions().next().unwrap().label, "Leave");
/// # Ok::<(), sideline_story::StoryError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Scene {
    /// The unique name by which the scene is found.
    pub id: String,
    /// Its heading.
    pub title: String,
    /// What the player reads there.
    pub description: String,
    /// Selects the hook `scene/enter/TEMPLATE`, which a visit calls. The default is `plain`.
    pub template: String,
    /// The connections to other scenes. A connection is not offered while its target is missing.
    pub connections: Vec<Connection>,
    /// The module that installed the scene. While that module is not running, the scene counts as
    /// missing.
    pub module: Option<String>,
}

/// A one-way link from one scene to another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Connection {
    /// The other scene's id.
    pub to: String,
    /// The text to show. If it is `None`, the other scene's title is shown.
    pub label: Option<String>,
}

impl Scene {
    /// Creates a scene without a description or connections.
    pub fn new(id: &str, title: &str) -> Self {
        let (description, connections, module) = Default::default();
        Self {
            id: id.into(),
            title: title.into(),
            description,
            template: "plain".into(),
            connections,
            module,
        }
    }

    /// Sets the description.
    pub fn description(self, text: &str) -> Self {
        Self { description: text.into(), ..self }
    }

    /// Sets the template.
    pub fn template(self, name: &str) -> Self {
        Self { template: name.into(), ..self }
    }

    /// Adds a connection.
    pub fn connect(mut self, to: &str) -> Self {
        self.link(to, None);
        self
    }

    /// Adds a connection with a label of its own.
    pub fn connect_as(mut self, to: &str, label: &str) -> Self {
        self.link(to, Some(label));
        self
    }

    pub(crate) fn link(&mut self, to: &str, label: Option<&str>) {
        let label = label.map(str::to_owned);
        match self.connections.iter_mut().find(|known| known.to == to) {
            Some(known) => known.label = label.or(known.label.take()),
            None => self.connections.push(Connection { to: to.into(), label }),
        }
    }

    pub(crate) fn check(&self) -> Result<(), StoryError> {
        let Self { id, template, .. } = self;
        if id.trim().is_empty() || id == Action::BACK {
            return Err(format!("a scene cannot have the id `{id}`; choose another").into());
        } else if template.is_empty() || template.contains(['/', '*']) {
            let rule = "it is one part of a hook's name, so give it a word without `/` and `*`";
            return Err(format!("`{id}` cannot have the template `{template}`: {rule}").into());
        }
        Ok(())
    }
}

/// These methods edit the scenes. A change takes effect at the next visit to the scene.
impl Story {
    /// Returns a copy of the scene with that id.
    pub fn scene(&self, id: &str) -> Result<Scene, StoryError> {
        self.shared_scene(id).map(|scene| Scene::clone(&scene))
    }

    /// Returns the ids of all scenes, sorted.
    pub fn scenes(&self) -> Vec<String> {
        sorted(self.state().scenes.all().keys())
    }

    /// Returns the number of scenes.
    pub fn scene_count(&self) -> usize {
        self.state().scenes.all().len()
    }

    /// Adds a scene. It is an error if its id is taken.
    pub fn add_scene(&self, scene: Scene) -> Result<(), StoryError> {
        if self.has_scene(&scene.id) {
            let advice = "choose another id, or change that one with `edit_scene`";
            return Err(format!("there is a scene `{}` already; {advice}", scene.id).into());
        }
        self.put_scene(scene)
    }

    /// Adds a copy of a scene under a new id. It belongs to no module.
    pub fn copy_scene(&self, id: &str, new_id: &str) -> Result<(), StoryError> {
        self.add_scene(Scene { id: new_id.into(), module: None, ..self.scene(id)? })
    }

    /// Calls `edit` to modify a scene. It may change anything except the id.
    pub fn edit_scene(&self, id: &str, edit: impl FnOnce(&mut Scene)) -> Result<(), StoryError> {
        let mut scene = self.scene(id)?;
        edit(&mut scene);
        if scene.id != id {
            return Err("a scene's id cannot change; copy it, and remove the old one".into());
        }
        self.put_scene(scene)
    }

    /// Removes a scene. If the player is there, the current visit continues.
    pub fn remove_scene(&self, id: &str) -> Result<(), StoryError> {
        self.shared_scene(id).map(|_| self.state_mut().scenes.put(id, None))
    }

    /// Connects one scene to another. The action to go back is offered automatically.
    pub fn connect(&self, from: &str, to: &str) -> Result<(), StoryError> {
        self.shared_scene(to)?;
        self.edit_scene(from, |scene| scene.link(to, None))
    }

    /// Removes the connection from one scene to another.
    pub fn disconnect(&self, from: &str, to: &str) -> Result<(), StoryError> {
        if self.shared_scene(from)?.connections.iter().all(|connection| connection.to != to) {
            return Err(format!("`{from}` does not lead to `{to}`; the map shows what does").into());
        }
        self.edit_scene(from, |scene| scene.connections.retain(|connection| connection.to != to))
    }

    pub(crate) fn has_scene(&self, id: &str) -> bool {
        self.state().scenes.all().contains_key(id)
    }

    /// The scene, if it can be visited.
    pub(crate) fn open_scene(&self, id: &str) -> Option<Arc<Scene>> {
        let scene = self.state().scenes.all().get(id).cloned()?;
        let is_running =
            |module| self.0.modules.borrow().get(module).is_some_and(Subscription::is_active);
        scene.module.as_ref().is_none_or(is_running).then_some(scene)
    }

    pub(crate) fn shared_scene(&self, id: &str) -> Result<Arc<Scene>, StoryError> {
        let state = self.state();
        let missing = || unknown("scene", id, state.scenes.all().keys(), "`scenes` lists them");
        state.scenes.all().get(id).cloned().ok_or_else(missing)
    }

    pub(crate) fn put_scene(&self, scene: Scene) -> Result<(), StoryError> {
        scene.check()?;
        self.state_mut().scenes.put(&scene.id.clone(), Some(scene.into()));
        Ok(())
    }
}
