//! Works out how a later line can write a variable's type. The output of `type_name` is not enough,
//! because its paths go through private modules.

use std::collections::{BTreeSet, HashMap};

use sideline_common::messages::project::SCOPE_CRATE;

use super::{Definitions, Kind, Variable};
use crate::codegen::Generated;
use crate::codegen::rustc_json::Diagnostic;

/// The source text of each type, by type number. It is `None` for a type that cannot be written.
pub type Spellings = HashMap<usize, Option<String>>;

const HOME: &str = "line::__sideline_";

/// A module that was typed at the prompt may be private to the one around it. So each has a public
/// twin, whose name starts with this prefix and which re-exports all of its contents.
pub const OPEN_PREFIX: &str = "__sideline_open_";

/// The common types that can be written without asking rustc: how their `type_name` starts, and
/// their public module.
const USUAL: [(&str, &str); 23] = [
    ("alloc::boxed::", "std::boxed"),
    ("alloc::collections::btree::map::", "std::collections::btree_map"),
    ("alloc::collections::btree::set::", "std::collections::btree_set"),
    ("alloc::collections::vec_deque::", "std::collections::vec_deque"),
    ("alloc::rc::", "std::rc"),
    ("alloc::string::", "std::string"),
    ("alloc::sync::", "std::sync"),
    ("alloc::vec::", "std::vec"),
    ("core::cell::", "std::cell"),
    ("core::iter::adapters::cycle::", "std::iter"),
    ("core::iter::sources::repeat::", "std::iter"),
    ("core::marker::", "std::marker"),
    ("core::ops::function::", "std::ops"),
    ("core::ops::range::", "std::ops"),
    ("core::option::", "std::option"),
    ("core::result::", "std::result"),
    ("core::time::", "std::time"),
    ("sideline_api::runtime::endless::", "sideline_prelude::__sideline_runtime"),
    ("std::collections::hash::map::", "std::collections::hash_map"),
    ("std::collections::hash::set::", "std::collections::hash_set"),
    ("std::path::", "std::path"),
    ("std::sync::poison::mutex::", "std::sync"),
    ("std::time::", "std::time"),
];

fn is_in_path(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | ':' | '#')
}

pub fn map_paths(text: &str, mut map: impl FnMut(&str) -> Option<String>) -> Option<String> {
    let pieces = text.split_inclusive(|c| !is_in_path(c)).map(|piece| {
        let (path, rest) = piece.split_at(piece.find(|c| !is_in_path(c)).unwrap_or(piece.len()));
        Some(if path.contains("::") { map(path)? + rest } else { piece.to_owned() })
    });
    pieces.collect()
}

/// Adds the parentheses that `&dyn A + B` needs in order to parse. Both rustc and `type_name` omit
/// them.
pub fn with_bounds_enclosed(text: &str) -> String {
    let mut text = text.to_owned();
    let is_keyword = |at: &usize| !text[..*at].ends_with(is_in_path);
    let starts: Vec<usize> =
        text.match_indices("dyn ").map(|(at, _)| at).filter(is_keyword).collect();
    for start in starts.into_iter().rev() {
        let (mut depth, mut has_several, mut end) = (0, false, text.len());
        for (at, c) in text[start..].char_indices().map(|(at, c)| (start + at, c)) {
            let closes = ")]".contains(c) || c == '>' && !text[..at].ends_with('-');
            if depth == 0 && (closes || ",;".contains(c)) {
                end = at;
                break;
            }
            depth += i32::from("([<".contains(c)) - i32::from(closes);
            has_several |= depth == 0 && c == '+';
        }
        if has_several {
            text.insert(end, ')');
            text.insert(start, '(');
        }
    }
    text
}

/// Writes a type from its `type_name` alone. Returns `None` if rustc must be asked, and
/// `Some(None)` if the type has no name.
pub fn spell_plainly(type_name: &str) -> Option<Option<String>> {
    if type_name.contains("{{") || type_name.contains("__sideline_run::") {
        return Some(None);
    }
    // `type_name` does not tell which of a signature's lifetimes are the same.
    let signature = ["Fn", "fn("].iter().filter_map(|start| type_name.find(start)).min();
    if signature.is_some_and(|start| type_name[start..].contains(['&', '\''])) {
        return None;
    }
    // `type_name` also leaves out the `r#` of a raw identifier.
    let spell = |path: &str| match path.strip_prefix(HOME) {
        Some(rest) => {
            Some(format!("crate::__sideline_{}", rest.replace("r#", "").replace("::", "::r#")))
        }
        None => USUAL.iter().find_map(|(start, module)| {
            let name = path.strip_prefix(start).filter(|name| !name.contains(':'))?;
            name.starts_with(char::is_uppercase).then(|| format!("::{module}::{name}"))
        }),
    };
    map_paths(type_name, spell).map(|spelled| Some(with_bounds_enclosed(&spelled)))
}

/// False if it takes a compilation to tell whether a later line can write the type.
pub fn is_surely_nameable(type_name: &str, definitions: &Definitions) -> bool {
    let is_sure = |path: &str| match path.strip_prefix(HOME) {
        Some(rest) => rest.split_once("::").is_some_and(|(_, name)| {
            definitions.get(name).is_some_and(|item| item.kind == Kind::Type)
        }),
        None => {
            let is_type =
                path.rsplit(':').next().is_some_and(|name| name.starts_with(char::is_uppercase));
            is_type && (path.starts_with("glam::") || spell_plainly(path).flatten().is_some())
        }
    };
    map_paths(type_name, |path| is_sure(path).then(String::new)).is_some()
}

/// Rewrites each path into a module that was typed at the prompt, so that it goes through the
/// public twins of the modules on its way.
pub fn through_open_modules(spelling: &str, definitions: &Definitions) -> String {
    let open = |path: &str| {
        let mut parts: Vec<String> = path.split("::").map(str::to_owned).collect();
        if let [_, _, outermost, modules @ .., _] = &mut parts[..]
            && path.starts_with("crate::__sideline_")
            && let Some(item) = definitions.get(outermost.trim_start_matches("r#"))
        {
            for module in modules {
                let twin = format!("{OPEN_PREFIX}{}", module.trim_start_matches("r#"));
                if item.text.contains(&format!("mod {twin} ")) {
                    *module = twin;
                }
            }
        }
        Some(parts.join("::"))
    };
    map_paths(spelling, open).unwrap_or_default()
}

/// Returns the persistent items that `type_name` mentions, each as its module and its name.
pub fn homes_in(type_name: &str) -> impl Iterator<Item = (&str, &str)> {
    let paths = type_name.split(|c| !is_in_path(c)).filter(|path| path.starts_with(HOME));
    paths.filter_map(|path| {
        let mut parts = path.split("::").skip(1);
        parts.next().zip(parts.next().map(|name| name.trim_start_matches("r#")))
    })
}

/// Returns the line that declared the variable, changed so that rustc reports the variable's type.
pub fn probe_for(name: &str, variable: &Variable) -> Generated {
    let keep = format!("__sideline.variables.keep({name:?}, ");
    with_full_paths(variable.origin.file.replace(&keep, "__sideline_tell!("), &variable.type_name)
}

/// Makes rustc print full paths. Its errors leave out the path of a name that only one item has, so
/// this declares a second item for each name in `kind`.
pub fn with_full_paths(file: String, kind: &str) -> Generated {
    let names = kind.split(|c| !is_in_path(c)).filter_map(|path| path.rsplit("::").next());
    let names: BTreeSet<&str> =
        names.filter(|name| name.starts_with(char::is_uppercase) && *name != "Self").collect();
    let twins: String = names.iter().map(|name| format!("pub struct {name};")).collect();
    Generated::of_probe(file + &format!("mod __sideline_twins {{ {twins} }}"))
}

/// Returns the type that `__sideline_tell!` has made rustc report, with paths that are valid
/// anywhere in a line.
pub fn told_type(errors: &[Diagnostic]) -> Option<String> {
    let told = errors
        .iter()
        .filter(|error| error.level == crate::codegen::rustc_json::DiagnosticLevel::Error);
    let told = told
        .filter(|error| error.code.as_ref().is_some_and(|code| code.code == "dropping_references"));
    let mut labels = told.flat_map(|error| &error.spans).filter_map(|span| span.label.as_deref());
    let text = labels.find_map(|label| label.split_once("`&")?.1.strip_suffix('`'))?;
    map_paths(&with_bounds_enclosed(text), |path| {
        // Its public path is hidden, so newer versions of rustc name the private one.
        if path.starts_with("sideline_") && path.ends_with("::Interruptible") {
            return Some("::sideline_prelude::__sideline_runtime::Interruptible".into());
        }
        Some(format!("{}{path}", if is_declared_at_prompt(path) { "crate::" } else { "" }))
    })
}

/// Returns whether a path, as rustc prints it, leads into one of the line's own modules.
pub fn is_declared_at_prompt(path: &str) -> bool {
    path.starts_with("__sideline_") && !path.starts_with(SCOPE_CRATE)
}

/// Turns a type that rustc has reported into source, or returns `None` if it has no name. rustc
/// prints a type without its lifetimes, except those that a `for` binds. The omitted ones are all
/// `'static`, which must be written out in a signature.
pub fn spell_as_told(told: &str) -> Option<String> {
    let spelled =
        told.replace("'_", "'static").replace('&', "&'static ").replace("&'static '", "&'");
    (!told.contains('{')).then_some(spelled)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_usual_type_is_spelled_without_rustc() {
        let name = "(alloc::vec::Vec<&str>, [line::__sideline_1f::m::Loot; 2])";
        let spelled = "(::std::vec::Vec<&str>, [crate::__sideline_1f::r#m::r#Loot; 2])";
        assert_eq!(spell_plainly(name), Some(Some(spelled.into())));
        assert_eq!(homes_in(name).collect::<Vec<_>>(), [("__sideline_1f", "m")]);
        assert_eq!(spell_plainly("alloc::vec::into_iter::IntoIter<u8>"), None);
        assert_eq!(spell_plainly("game::f::{{closure}}"), Some(None));
    }

    #[test]
    fn several_bounds_get_parentheses() {
        for (written, enclosed) in [
            ("(&dyn A + B, &dyn A)", "(&(dyn A + B), &dyn A)"),
            (
                "Box<dyn Fn(u8, u8) -> Box<dyn A + B> + C>",
                "Box<(dyn Fn(u8, u8) -> Box<(dyn A + B)> + C)>",
            ),
            ("[&dyn I<Item = u8> + B; 2]", "[&(dyn I<Item = u8> + B); 2]"),
        ] {
            assert_eq!(with_bounds_enclosed(written), enclosed);
        }
    }
}
