use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::{Params, StoryError};

/// Asks for the parameters of an action. The story checks them before any handler sees them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Form {
    /// The id of the action that submits it.
    pub action: String,
    /// In the order in which they are shown.
    pub fields: Vec<Field>,
}

/// One parameter of a [`Form`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Field {
    /// The parameter's.
    pub name: String,
    /// What to show beside it.
    pub label: String,
    /// What it can be.
    pub kind: FieldKind,
}

/// What a [`Field`] can be.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FieldKind {
    /// One of these values, each with its label.
    Choice(Vec<(String, String)>),
    /// A whole number. It is the lowest unless it is given.
    Number(RangeInclusive<i64>),
    /// Any text. It is empty unless it is given.
    Text,
}

impl Form {
    /// Without fields so far.
    pub fn new(action: &str) -> Self {
        Self { action: action.into(), fields: Vec::new() }
    }

    /// Adds one.
    pub fn field(mut self, name: &str, label: &str, kind: FieldKind) -> Self {
        self.fields.push(Field { name: name.into(), label: label.into(), kind });
        self
    }

    /// Also fills in what may be left out.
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
