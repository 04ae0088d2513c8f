use std::collections::BTreeMap;
use std::fmt::Display;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::StoryError;

/// What a front end sends to the story.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Input {
    /// An action's id, or any name that the context knows.
    pub name: String,
    /// An action must be on offer.
    pub is_action: bool,
    /// Such as the values of a form.
    #[serde(default)]
    pub params: Params,
}

impl Input {
    /// Takes one of the actions that the viewpoint offers.
    pub fn action(id: &str) -> Self {
        Self { is_action: true, ..Self::event(id) }
    }

    /// Something that has happened in the game, such as the end of a cutscene.
    pub fn event(name: &str) -> Self {
        Self { name: name.into(), is_action: false, params: Params::default() }
    }

    /// Adds a parameter.
    pub fn with(self, name: &str, value: impl Display) -> Self {
        Self { params: self.params.with(name, value), ..self }
    }
}

/// Values by name. They are text, as a form, a terminal and a console all have them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Params(pub(crate) BTreeMap<String, String>);

impl Params {
    /// Adds one.
    pub fn with(mut self, name: &str, value: impl Display) -> Self {
        self.0.insert(name.into(), value.to_string());
        self
    }

    /// The one of that name, as it was given.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// The one of that name, parsed.
    pub fn get<T: FromStr<Err: Display>>(&self, name: &str) -> Result<T, StoryError> {
        let text = self.text(name).ok_or_else(|| format!("the parameter `{name}` is missing"))?;
        text.parse().map_err(|error| format!("`{name}` cannot be `{text}`: {error}").into())
    }
}
