//! Puts the edited text into its template.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::ops::Range;

use super::edits::Edits;
use super::rewrite::Rewritten;
use super::shape::Shape;
use super::span_map::SpanMap;
use crate::blueprint::Blueprint;
use crate::key::Key;

/// A larger field is not copied to the stack. Where it would be lent, its name is a `&mut` to it.
const LARGEST_LENT_FIELD: usize = 128 * 1024;

/// A file for rustc, and the way back from it to the typed text.
#[derive(Debug)]
pub struct Generated {
    pub key: Key,
    pub typed: String,
    pub file: String,
    pub map: SpanMap,
    /// The top-level statements, by the number that each stores when it starts.
    pub statements: Vec<Range<usize>>,
    /// Whether some exposed name is a variable for the length of the line.
    pub lends: bool,
    /// False if the compiler reads more than the text, so that a build may be stale next time.
    pub is_reusable: bool,
    /// `None` if its build can serve no other text.
    pub shape: Option<Shape>,
    /// `None` for a typed line.
    pub names: Option<FileNames>,
}

/// What the file of a script or plugin is called.
#[derive(Clone, Debug)]
pub struct FileNames {
    pub by_rustc: String,
    pub by_the_user: String,
}

impl Generated {
    /// The file's name without `.rs`. Diagnostics and panics name it.
    pub fn stem(&self) -> String {
        format!("line-{}", self.key)
    }

    /// A file of a plugin, which is compiled as it is written.
    pub fn of_file(text: &str, names: FileNames) -> Self {
        Self::of_edited_file(text, names, Edits::default())
    }

    pub(super) fn of_edited_file(text: &str, names: FileNames, edits: Edits) -> Self {
        let mut file = String::new();
        let map = edits.apply(text, &mut file);
        Self {
            file,
            map,
            typed: text.to_owned(),
            names: Some(names),
            ..Self::unedited("", Key::default(), "{{line}}")
        }
    }

    pub(super) fn unedited(source: &str, key: Key, template: &str) -> Self {
        let (head, tail) = split_at_line(template);
        let mut file = head.to_owned();
        let mut map = Edits::default().apply(source, &mut file);
        // An error at the closing brace is an error at the end of the text.
        map.substitute(&mut file, tail, source.len()..source.len());
        let typed = source.to_owned();
        Self {
            key,
            typed,
            file,
            map,
            statements: Vec::new(),
            lends: false,
            is_reusable: true,
            shape: None,
            names: None,
        }
    }
}

/// What all the files of one text have in common.
pub struct Plan<'a> {
    pub source: &'a str,
    pub blueprint: &'a Blueprint,
    pub rewritten: &'a Rewritten,
    pub is_reusable: bool,
}

impl Plan<'_> {
    pub fn generate(&self, key: Key, mut edits: Edits, shape: Option<Shape>) -> Generated {
        let Self { source, blueprint, rewritten, is_reusable } = *self;
        let mut parameters = String::new();
        for (at, literal) in shape.iter().flat_map(|shape| &shape.parameters).enumerate() {
            let text = &source[literal.range.clone()];
            let _ = writeln!(
                parameters,
                "let __sideline_{at} = __sideline_runtime::Literal::next({text}, __sideline);"
            );
            // As in `return-1`. Any other space would get into rustc's suggestions.
            let is_glued =
                source[..literal.range.start].ends_with(|c: char| c.is_alphanumeric() || c == '_');
            let space = if is_glued { " " } else { "" };
            edits.replace(literal.range.clone(), &format!("{space}__sideline_{at}"));
        }
        let (before, after) = lending(&rewritten.lent, blueprint);
        let fill = |template: &str| {
            template
                .replace("{{hash}}", &key.to_string())
                .replace("{{id}}", &key.short().to_string())
                .replace("{{state}}", &blueprint.state_path)
                .replace("{{prelude}}", &blueprint.prelude)
                .replace("{{before}}", &before)
                .replace("{{after}}", after)
                // Last, since it holds typed text.
                .replace("{{parameters}}", &parameters)
        };
        let (head, tail) = split_at_line(sideline_templates::LINE);
        let mut file = fill(head);
        let map = edits.apply(source, &mut file);
        file.push_str(&fill(tail));
        let (statements, lends) = (rewritten.statements.clone(), !rewritten.lent.is_empty());
        Generated {
            key,
            typed: source.to_owned(),
            file,
            map,
            statements,
            lends,
            is_reusable,
            shape,
            names: None,
        }
    }
}

fn split_at_line(template: &str) -> (&str, &str) {
    template.split_once("{{line}}").expect("the template has a slot for the line")
}

/// What goes before and after the line's block to make the `lent` names variables.
fn lending(lent: &BTreeSet<usize>, blueprint: &Blueprint) -> (String, &'static str) {
    if lent.is_empty() {
        return (String::new(), "");
    }
    let (mut references, mut variables) = (String::new(), String::new());
    for name in lent.iter().map(|&index| &blueprint.names[index]) {
        let (owner, field) = (name.owner, name.name);
        if name.size > LARGEST_LENT_FIELD {
            references += &format!("let r#{field} = &mut {owner}.r#{field}; ");
        } else {
            variables += &format!("r#{field} = {owner}.r#{field}; ");
        }
    }
    (format!("{references}__sideline_runtime::resume(__sideline_lend!([{variables}]"), "))")
}
