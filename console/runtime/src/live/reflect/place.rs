//! Writes the expressions by which a line reaches a part of a value.

use sideline_common::messages::schema::{Guard, Kind, Owner};
use sideline_common::text::syntax::{Syntax, scan};

use super::value::{Label, Value};

/// What is known about the names at the prompt.
pub trait Names {
    /// Returns the path by which a line names a type, once that has been found.
    fn spell(&self, path: &str) -> Option<String>;
    /// Returns whether a field of `self` is a name by itself.
    fn is_field(&self, name: &str) -> bool;
    /// Returns whether `root["name"]` is known to be an element.
    fn has_element(&self, root: &str, name: &str) -> bool;
}

#[derive(Clone, Default)]
pub struct Place {
    /// The path as the user is shown it, also through private fields.
    pub shown: String,
    /// These are `None` if a line cannot read the place, or cannot assign to it.
    pub read: Option<String>,
    pub write: Option<String>,
    /// The last place on the way that a line can write.
    owner: Option<String>,
}

impl Place {
    pub fn new(shown: &str, read: &str, write: Option<&str>) -> Self {
        let operand = |text: &str| {
            if text.starts_with(['*', '&']) { format!("({text})") } else { text.into() }
        };
        Self {
            shown: shown.into(),
            read: Some(operand(read)),
            write: write.map(operand),
            owner: None,
        }
    }

    /// Returns the place of the part at this position.
    pub fn part(
        &self,
        whole: Value<'_>,
        at: usize,
        (label, part): (Label<'_>, Value<'_>),
        names: &dyn Names,
    ) -> Self {
        // A field or an index needs no `*` before a name or a call that gives a reference.
        let (read, write) = (self.read.as_deref().map(bare), self.write.as_deref().map(bare));
        let (read, write) = match (label, whole.variant(), &whole.kind.kind) {
            (Label::Inner, _, Kind::Pointer { .. }) | (_, Some(_), _) => {
                (self.read.as_deref(), self.write.as_deref())
            }
            _ => (read, write),
        };
        let after = |ending: &str| {
            (read.map(|it| format!("{it}{ending}")), write.map(|it| format!("{it}{ending}")))
        };
        let behind = |start: Option<&str>, call: &str| start.map(|it| format!("(*{it}{call})"));
        let name = part.identity().filter(|_| matches!(label, Label::Index)).and_then(Value::text);
        let step = match (label, name) {
            (Label::Field(field), _) => format!(".{}", field.name),
            (Label::Index, Some(name)) => format!("[{name:?}]"),
            (Label::Index, None) => format!("[{at}]"),
            (Label::Key(key), _) => format!("[{}]", key.summary()),
            (Label::Inner, _) => String::new(),
        };
        let (read, write) = match (label, whole.variant(), &whole.kind.kind) {
            (Label::Field(field), None, _)
                if read == Some("self") && names.is_field(&field.name) =>
            {
                return Self::new(
                    &field.name,
                    &raw(&field.name),
                    write.map(|_| raw(&field.name)).as_deref(),
                );
            }
            (Label::Field(field), None, _) if field.is_public => {
                after(&format!(".{}", raw(&field.name)))
            }
            (Label::Field(_), Some(_), _) if whole.kind.path() == "core::option::Option" => {
                (behind(read, ".as_ref().unwrap()"), behind(write, ".as_mut().unwrap()"))
            }
            (Label::Field(field), Some(variant), _)
                if let Some(path) = read.and_then(|_| names.spell(whole.kind.path())) =>
            {
                let arms = format!(
                    "{path}::{} {{ {}: it, .. }} => it, _ => panic!(\"it is another variant\")",
                    variant.name,
                    raw(&field.name)
                );
                let matching = |borrow, start: Option<&str>| {
                    start.map(|it| format!("(*match {borrow}{it} {{ {arms} }})"))
                };
                (matching("&", read), matching("&mut ", write))
            }
            (Label::Index, ..)
                if let Some((root, name)) = self.owner.as_ref().zip(name)
                    && names.has_element(root, name) =>
            {
                let place = format!("{root}{step}");
                return Self::new(&place, &place, Some(&place));
            }
            (Label::Index, _, Kind::Slice { owner: Owner::Shared, .. }) => {
                (after(&format!("[{at}]")).0, None)
            }
            (Label::Index, ..) => after(&format!("[{at}]")),
            (Label::Key(_), ..) if part.kind.size == 0 => {
                (behind(read, &format!(".iter().nth({at}).unwrap()")), None)
            }
            (Label::Key(key), ..) => match key_of(key, names) {
                Some(key) => (
                    after(&format!("[{key}]")).0,
                    behind(write, &format!(".get_mut({key}).unwrap()")),
                ),
                None => (
                    behind(read, &format!(".values().nth({at}).unwrap()")),
                    behind(write, &format!(".values_mut().nth({at}).unwrap()")),
                ),
            },
            (Label::Inner, _, Kind::Pointer { owner, .. }) => (
                behind(read, ""),
                behind(write.filter(|_| matches!(owner, Owner::Boxed | Owner::Exclusive)), ""),
            ),
            (Label::Inner, _, Kind::Cell { guard, .. }) => match guard {
                Guard::None => {
                    (after(".get()").0.filter(|_| part.kind.is_plain), behind(write, ".get_mut()"))
                }
                Guard::Borrows(_) => (behind(read, ".borrow()"), behind(read, ".borrow_mut()")),
                Guard::Mutex => {
                    (behind(read, ".lock().unwrap()"), behind(read, ".lock().unwrap()"))
                }
                Guard::RwLock => {
                    (behind(read, ".read().unwrap()"), behind(read, ".write().unwrap()"))
                }
            },
            _ => (None, None),
        };
        let owner = self.write.clone().or_else(|| self.owner.clone()).filter(|_| read.is_none());
        Self { shown: format!("{}{step}", self.shown), read, write, owner }
    }
}

/// Removes a `(*…)` from around a chain of fields and calls.
fn bare(place: &str) -> &str {
    let inside = place.strip_prefix("(*").and_then(|it| it.strip_suffix(')'));
    let is_chain = |text: &&str| {
        let mut depth = 0;
        scan(text).into_iter().all(|(range, _)| {
            let token = &text[range];
            depth +=
                i32::from(["(", "["].contains(&token)) - i32::from([")", "]"].contains(&token));
            depth > 0 || depth == 0 && !["match", "*", "&"].contains(&token)
        })
    };
    inside.filter(is_chain).unwrap_or(place)
}

/// Returns what a map is indexed with.
fn key_of(key: Value<'_>, names: &dyn Names) -> Option<String> {
    let literal = |value: Value<'_>| value.literal(&|path| names.spell(path));
    match (key.text(), key.fields()) {
        (Some(text), _) => Some(format!("{text:?}")),
        (_, fields @ [_, _, ..]) if key.kind.name.starts_with('(') => {
            let parts =
                fields.iter().map(|field| literal(key.field(field))).collect::<Option<Vec<_>>>()?;
            Some(format!("&({})", parts.join(", ")))
        }
        _ => Some(format!("&{}", literal(key)?)),
    }
}

fn raw(name: &str) -> String {
    let is_keyword = scan(name).first().is_some_and(|(_, syntax)| *syntax == Syntax::Keyword);
    if is_keyword && name != "self" { format!("r#{name}") } else { name.into() }
}
