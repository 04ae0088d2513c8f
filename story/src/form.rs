use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::{Params, StoryError};

/// Asks the player for the parameters of an action. The story validates them before any handler
/// sees them.
///
/// ```
/// use sideline_api::Event;
/// use sideline_story::{Action, FieldKind, Form, Visit};
/// # let events = sideline_api::Events::default();
/// # let story = sideline_story::Story::new(&events, "roam");
/// # story.add_scene(sideline_story::Scene::new("square", "The square"))?;
///
/// events.on_hook("scene/enter/plain", |visit: &mut Event<Visit>| {
///     visit.viewpoint.offer(Action::new("rest", "Rest").leads_to("square"));
///     let form = Form::new("rest").field("hours", "How long?", FieldKind::Number(1..=8));
///     visit.viewpoint.attach_form(form);
/// });
///
/// story.jump_to("square")?;
/// assert!(story.take_with("rest", &[("hours", "8")]).is_ok());
/// assert!(story.take_with("rest", &[("hours", "9")]).is_err());
/// # Ok::<(), sideline_story::StoryError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Form {
    /// The id of the action that submits it.
    pub action: String,
    /// The fields, in the order in which they are shown.
    pub fields: Vec<Field>,
}

/// One parameter of a [`Form`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Field {
    /// The name of the parameter.
    pub name: String,
    /// The text to show beside the field.
    pub label: String,
    /// The values that the field accepts.
    pub kind: FieldKind,
}

/// The values that a [`Field`] accepts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FieldKind {
    /// One of these values, each with its label.
    Choice(Vec<(String, String)>),
    /// A whole number in this range. The default is the lowest.
    Number(RangeInclusive<i64>),
    /// Any text. The default is empty.
    Text,
}

impl Form {
    /// Creates an empty form for the action with that id.
    pub fn new(action: &str) -> Self {
        Self { action: action.into(), fields: Vec::new() }
    }

    /// Adds a field.
    pub fn field(mut self, name: &str, label: &str, kind: FieldKind) -> Self {
        self.fields.push(Field { name: name.into(), label: label.into(), kind });
        self
    }

    /// Validates the parameters, and fills in the defaults of those that are missing.
    pub(crate) fn check(&self, params: &mut Params) -> Result<(), StoryError> {
        let is_known = |name: &&String| self.fields.iter().any(|field| field.name == **name);
        if let Some(stray) = params.0.keys().find(|name| !is_known(name)) {
            let names: Vec<&str> = self.fields.iter().map(|field| &*field.name).collect();
            let names = names.join("`, `");
            return Err(format!("`{}` takes no `{stray}`, only `{names}`", self.action).into());
        }
        for Field { name, kind, .. } in &self.fields {
            let given = params.0.entry(name.clone()).or_insert_with(|| match kind {
                FieldKind::Number(range) => range.start().to_string(),
                _ => String::new(),
            });
            let wanted = match kind {
                FieldKind::Choice(options) if options.iter().all(|(value, _)| value != given) => {
                    let values: Vec<&str> = options.iter().map(|(value, _)| &**value).collect();
                    format!("one of `{}`", values.join("`, `"))
                }
                FieldKind::Number(range) if !given.parse().is_ok_and(|n| range.contains(&n)) => {
                    format!("a whole number from {} to {}", range.start(), range.end())
                }
                _ => continue,
            };
            let instead = if given.is_empty() { String::new() } else { format!(", not `{given}`") };
            return Err(format!("`{}` needs `{name}` to be {wanted}{instead}", self.action).into());
        }
        Ok(())
    }
}
