use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::{Form, Params};

/// What the player sees during one visit to a scene. Hooks can modify it while it is being built,
/// and after that it is fixed.
///
/// ```
/// use sideline_api::Event;
/// use sideline_story::{Action, Visit};
/// # let events = sideline_api::Events::default();
/// # let story = sideline_story::Story::new(&events, "roam");
/// # story.add_scene(sideline_story::Scene::new("square", "The square"))?;
///
/// events.on_hook("scene/enter/plain", |visit: &mut Event<Visit>| {
///     visit.viewpoint.offer(Action::new("rest", "Rest a while").hotkey('r'));
/// });
///
/// story.jump_to("square")?;
/// assert_eq!(story.viewpoint().action("rest").unwrap().hotkey, Some('r'));
/// # Ok::<(), sideline_story::StoryError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Viewpoint {
    /// The scene's id. Empty until the story has started.
    pub scene: String,
    /// The title, which starts as the scene's.
    pub title: String,
    /// The description, which starts as the scene's.
    pub description: String,
    /// The scene's template.
    pub template: String,
    /// The parameters of the visit.
    pub params: Params,
    /// The default group, the hidden one, and any others.
    pub groups: Vec<Group>,
    /// The forms and data to show besides the text and the actions.
    pub attachments: Vec<Attachment>,
}

/// Actions that belong together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Group {
    /// [`Group::DEFAULT`], [`Group::HIDDEN`], or a heading.
    pub name: String,
    /// The actions, in the order in which they are shown.
    pub actions: Vec<Action>,
}

impl Group {
    /// The group that initially holds the scene's connections and the action to go back.
    pub const DEFAULT: &str = "default";
    /// The group whose actions can be taken, but are omitted from the [`Update`](crate::Update).
    pub const HIDDEN: &str = "hidden";
}

/// Something that the player can do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Action {
    /// The id by which the action is taken. For a connection, this is the id of the target scene.
    pub id: String,
    /// The text to show.
    pub label: String,
    /// The action's key. Visible actions that have none are assigned the unused digits from 1 to 9.
    pub hotkey: Option<char>,
    /// The scene that [`Turn::follow`](crate::Turn::follow) visits.
    pub leads_to: Option<String>,
    /// Fixed parameters, which override those of the input.
    pub params: Params,
}

impl Action {
    /// The id of the action that returns to the previous scene.
    pub const BACK: &str = "back";

    /// Creates an action that leads nowhere, so the context or a hook must handle it.
    pub fn new(id: &str, label: &str) -> Self {
        let (hotkey, leads_to, params) = Default::default();
        Self { id: id.into(), label: label.into(), hotkey, leads_to, params }
    }

    /// Sets the hotkey.
    pub fn hotkey(self, key: char) -> Self {
        Self { hotkey: Some(key), ..self }
    }

    /// Sets the scene that the action leads to.
    pub fn leads_to(self, scene: &str) -> Self {
        Self { leads_to: Some(scene.into()), ..self }
    }

    /// Adds a fixed parameter.
    pub fn with(self, name: &str, value: impl std::fmt::Display) -> Self {
        Self { params: self.params.with(name, value), ..self }
    }
}

/// Something to show besides text and actions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Attachment {
    /// A form that asks for an action's parameters.
    Form(Form),
    /// Anything that the game and its front ends agree on.
    #[expect(missing_docs, reason = "the names say it all")]
    Data { name: String, value: serde_json::Value },
}

impl Attachment {
    pub(crate) fn form_among<'a>(attachments: &'a [Self], action: &str) -> Option<&'a Form> {
        attachments.iter().find_map(|attachment| match attachment {
            Self::Form(form) if form.action == action => Some(form),
            _ => None,
        })
    }
}

impl Viewpoint {
    /// Returns the actions of every group, including the hidden one.
    pub fn actions(&self) -> impl Iterator<Item = &Action> {
        self.groups.iter().flat_map(|group| &group.actions)
    }

    /// Returns the action with that id.
    pub fn action(&self, id: &str) -> Option<&Action> {
        self.actions().find(|action| action.id == id)
    }

    /// Adds an action to the default group, before the action to go back. It replaces any action
    /// with the same id.
    pub fn offer(&mut self, action: Action) {
        self.offer_in(Group::DEFAULT, action);
    }

    /// Like [`offer`](Self::offer), but adds to another group, which is created if necessary.
    pub fn offer_in(&mut self, group: &str, action: Action) {
        self.withdraw(&action.id);
        match self.groups.iter_mut().find(|known| known.name == group) {
            Some(Group { actions, .. }) => {
                let way_back = actions.iter().position(|known| known.id == Action::BACK);
                actions.insert(way_back.unwrap_or(actions.len()), action);
            }
            None => self.groups.push(Group { name: group.into(), actions: vec![action] }),
        }
    }

    /// Removes an action, so that it is no longer offered.
    pub fn withdraw(&mut self, id: &str) {
        self.groups.iter_mut().for_each(|group| group.actions.retain(|action| action.id != id));
    }

    /// Attaches a form. Its action must be offered too.
    pub fn attach_form(&mut self, form: Form) {
        self.attachments.push(Attachment::Form(form));
    }

    /// Attaches data.
    pub fn attach(&mut self, name: &str, value: impl Into<serde_json::Value>) {
        self.attachments.push(Attachment::Data { name: name.into(), value: value.into() });
    }

    /// Assigns digits to the visible actions that have no key. If two actions have the same key,
    /// the earlier one keeps it.
    pub(crate) fn assign_hotkeys(&mut self) {
        let mut taken = HashSet::new();
        for action in self.groups.iter_mut().flat_map(|group| &mut group.actions) {
            action.hotkey.take_if(|key| !taken.insert(*key));
        }
        let shown = self.groups.iter_mut().filter(|group| group.name != Group::HIDDEN);
        let keyless =
            shown.flat_map(|group| &mut group.actions).filter(|action| action.hotkey.is_none());
        for (action, key) in keyless.zip(('1'..='9').filter(|key| !taken.contains(key))) {
            action.hotkey = Some(key);
        }
    }
}
