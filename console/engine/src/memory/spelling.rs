//! How a later line can write a variable's type. `type_name` goes through private modules.

use std::any::TypeId;
use std::collections::{BTreeSet, HashMap};

use super::Variable;
use crate::compile::messages::Diagnostic;
use crate::line::Generated;

/// `None` for a type that cannot be written.
pub type Spellings = HashMap<TypeId, Option<String>>;

const HOME: &str = "line::__sideline_";

/// Those that need no question to rustc, by how their `type_name` starts.
const USUAL: [(&str, &str); 12] = [
    ("alloc::boxed::", "boxed"),
    ("alloc::rc::", "rc"),
    ("alloc::string::", "string"),
    ("alloc::sync::", "sync"),
    ("alloc::vec::", "vec"),
    ("core::cell::", "cell"),
    ("core::ops::range::", "ops"),
    ("core::option::", "option"),
    ("core::result::", "result"),
    ("core::time::", "time"),
    ("std::collections::hash::map::", "collections::hash_map"),
    ("std::collections::hash::set::", "collections::hash_set"),
];

fn is_in_path(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == ':'
}

fn map_paths(text: &str, mut map: impl FnMut(&str) -> Option<String>) -> Option<String> {
    let pieces = text.split_inclusive(|c| !is_in_path(c)).map(|piece| {
        let (path, rest) = piece.split_at(piece.find(|c| !is_in_path(c)).unwrap_or(piece.len()));
        Some(if path.contains("::") { map(path)? + rest } else { piece.to_owned() })
    });
    pieces.collect()
}

/// `None` if rustc must be asked.
pub fn spell_plainly(type_name: &str) -> Option<Option<String>> {
    if type_name.contains("{{") || type_name.contains("__sideline_run") {
        return Some(None);
    }
    let spell = |path: &str| match path.starts_with(HOME) {
        true => Some(path.replacen("line", "crate", 1)),
        false => USUAL.iter().find_map(|(start, module)| {
            let name = path.strip_prefix(start).filter(|name| !name.contains(':'))?;
            Some(format!("::std::{module}::{name}"))
        }),
    };
    map_paths(type_name, spell).map(Some)
}

/// The lasting items that it names: each one's module, and its name.
pub fn homes_in(type_name: &str) -> impl Iterator<Item = (&str, &str)> {
    let paths = type_name.split(|c| !is_in_path(c)).filter(|path| path.starts_with(HOME));
    paths.filter_map(|path| {
        let mut parts = path.split("::").skip(1);
        parts.next().zip(parts.next())
    })
}

/// The line that declared it, changed so that rustc tells the type.
pub fn probe_for(name: &str, variable: &Variable) -> Generated {
    let keep = format!("__sideline.variables.keep({name:?}, ");
    with_full_paths(variable.origin.file.replace(&keep, "__sideline_tell!("), variable.type_name)
}

/// rustc's errors leave out the path of a name that only one item has. So each in `kind` gets a twin.
pub fn with_full_paths(file: String, kind: &str) -> Generated {
    let names = kind.split(|c| !is_in_path(c)).filter_map(|path| path.rsplit("::").next());
    let names: BTreeSet<&str> =
        names.filter(|name| name.starts_with(char::is_uppercase) && *name != "Self").collect();
    let twins: String = names.iter().map(|name| format!("pub struct {name};")).collect();
    Generated::of_probe(file + &format!("mod __sideline_twins {{ {twins} }}"))
}

/// What `__sideline_tell!` has had rustc say, with paths that hold anywhere in a line.
pub fn told_type(errors: &[Diagnostic]) -> Option<String> {
    let told = errors
        .iter()
        .filter(|error| error.level == crate::compile::messages::DiagnosticLevel::Error);
    let told = told
        .filter(|error| error.code.as_ref().is_some_and(|code| code.code == "dropping_references"));
    let mut labels = told.flat_map(|error| &error.spans).filter_map(|span| span.label.as_deref());
    let text = labels.find_map(|label| label.split_once("`&")?.1.strip_suffix('`'))?;
    map_paths(text, |path| {
        Some(format!("{}{path}", if path.starts_with("__sideline_") { "crate::" } else { "" }))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_usual_type_is_spelled_without_rustc() {
        let name = "(alloc::vec::Vec<&str>, [line::__sideline_1f::m::Loot; 2])";
        let spelled = "(::std::vec::Vec<&str>, [crate::__sideline_1f::m::Loot; 2])";
        assert_eq!(spell_plainly(name), Some(Some(spelled.into())));
        assert_eq!(homes_in(name).collect::<Vec<_>>(), [("__sideline_1f", "m")]);
        assert_eq!(spell_plainly("alloc::vec::into_iter::IntoIter<u8>"), None);
        assert_eq!(spell_plainly("game::f::{{closure}}"), Some(None));
    }
}
