use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::{Form, Params};

/// A scene as one visit sees it. Hooks alter it while it is built, and then it stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Viewpoint {
    /// The scene's id. Empty until the story has started.
    pub scene: String,
    /// At first the scene's.
    pub title: String,
    /// At first the scene's.
    pub description: String,
    /// The scene's.
    pub template: String,
    /// What the visit was given.
    pub params: Params,
    /// The default group, the hidden one, and any others.
    pub groups: Vec<Group>,
    /// What else there is to show.
    pub attachments: Vec<Attachment>,
}

/// Actions that belong together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Group {
    /// [`Group::DEFAULT`], [`Group::HIDDEN`], or a heading.
    pub name: String,
    /// In the order in which they are shown.
    pub actions: Vec<Action>,
}

impl Group {
    /// It starts with the scene's connections and the way back.
    pub const DEFAULT: &str = "default";
    /// Its actions can be taken, and are left out of the [`Update`](crate::Update).
    pub const HIDDEN: &str = "hidden";
}

/// Something that the player can do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Action {
    /// What it is taken by. That of a connection is its scene's id.
    pub id: String,
    /// What to show.
    pub label: String,
    /// Those that are shown and have none get the free digits from 1 to 9.
    pub hotkey: Option<char>,
    /// The scene that [`Turn::follow`](crate::Turn::follow) visits.
    pub leads_to: Option<String>,
    /// They win over those of the input.
    pub params: Params,
}

impl Action {
    /// The id of the way back.
    pub const BACK: &str = "back";

    /// One that the context, or a hook, must give a meaning.
    pub fn new(id: &str, label: &str) -> Self {
        let (hotkey, leads_to, params) = Default::default();
        Self { id: id.into(), label: label.into(), hotkey, leads_to, params }
    }

    /// Sets the key.
    pub fn hotkey(self, key: char) -> Self {
        Self { hotkey: Some(key), ..self }
    }

    /// Sets the scene.
    pub fn leads_to(self, scene: &str) -> Self {
        Self { leads_to: Some(scene.into()), ..self }
    }

    /// Fixes a parameter.
    pub fn with(self, name: &str, value: impl std::fmt::Display) -> Self {
        Self { params: self.params.with(name, value), ..self }
    }
}

/// Something to show besides text and actions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Attachment {
    /// It asks for an action's parameters.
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
    /// Those of every group, the hidden one too.
    pub fn actions(&self) -> impl Iterator<Item = &Action> {
        self.groups.iter().flat_map(|group| &group.actions)
    }

    /// The one with that id.
    pub fn action(&self, id: &str) -> Option<&Action> {
        self.actions().find(|action| action.id == id)
    }

    /// Adds an action to the default group, before the way back and in place of any that has its id.
    pub fn offer(&mut self, action: Action) {
        self.offer_in(Group::DEFAULT, action);
    }

    /// The same for another group, which is made if need be.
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

    /// Takes an action off offer.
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

    /// Of two with one key, the earlier keeps it.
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
