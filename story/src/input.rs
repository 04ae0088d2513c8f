use std::collections::BTreeMap;
use std::fmt::Display;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::StoryError;

/// What a front end sends to the story.
///
/// ```
/// use sideline_story::Input;
///
/// let input = Input::action("buy").with("count", 3);
/// assert_eq!(input.params.get::<u32>("count"), Ok(3));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Input {
    /// An action's id, or any name that the context knows.
    pub name: String,
    /// True for an action, which must be one that is offered, and false for an event.
    pub is_action: bool,
    /// The parameters, such as the values of a form.
    #[serde(default)]
    pub params: Params,
}

impl Input {
    /// Creates the input that takes one of the actions which the viewpoint offers.
    pub fn action(id: &str) -> Self {
        Self { is_action: true, ..Self::event(id) }
    }

    /// Creates the input for something that has happened in the game, such as the end of a
    /// cutscene.
    pub fn event(name: &str) -> Self {
        Self { name: name.into(), is_action: false, params: Params::default() }
    }

    /// Adds a parameter.
    pub fn with(self, name: &str, value: impl Display) -> Self {
        Self { params: self.params.with(name, value), ..self }
    }
}

/// Named parameters. The values are text, since that is what a form, a terminal and a console all
/// provide.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Params(pub(crate) BTreeMap<String, String>);

impl Params {
    /// Adds a parameter.
    pub fn with(mut self, name: &str, value: impl Display) -> Self {
        self.0.insert(name.into(), value.to_string());
        self
    }

    /// Returns the text of a parameter.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// Parses a parameter. It is an error if the parameter is missing.
    pub fn get<T: FromStr<Err: Display>>(&self, name: &str) -> Result<T, StoryError> {
        let text = self.text(name).ok_or_else(|| format!("the parameter `{name}` is missing"))?;
        text.parse().map_err(|error| format!("`{name}` cannot be `{text}`: {error}").into())
    }
}
