//! Writes the type of one of the game's locals, from its `type_name`.
//!
//! That name has the path at which each type is defined, which often leads through private modules.
//! So likely public paths are tried in a probe. rustc reports one that is private or missing, and
//! one that names another type.

use std::collections::{BTreeMap, BTreeSet};

use sideline_common::messages::project::{ALL_CRATES, FramePoint, Local, Project, SCOPE_CRATE};

use super::Generated;
use super::memory::{map_paths, spell_plainly, with_bounds_enclosed};
use super::rustc_json::{Diagnostic, DiagnosticLevel};

/// The errors that a probe gets for a right path too, since it leaves generic arguments out.
const ABOUT_ARGUMENTS: [&str; 6] = ["E0107", "E0277", "E0282", "E0283", "E0284", "E0790"];

/// Gives every type a function whose result has that type in it.
pub(super) const WITNESS: &str = "trait Witness { fn __sideline_witness() -> *const Self { loop {} } } \
    impl<T: ?Sized> Witness for T {}\n";

/// The public path for each path in a `type_name`.
pub type PublicPaths = BTreeMap<String, String>;

/// The paths that have no public path yet, each with the places where it may be defined.
pub struct PathSearch {
    open: BTreeMap<String, Vec<String>>,
    pub found: PublicPaths,
    /// All the types' names, which show whether a path is a trait's.
    type_names: String,
    /// What each row of the last probe asks: the path, and the candidate for it.
    rows: Vec<(String, String)>,
}

impl PathSearch {
    pub fn new(locals: &[Local], project: &Project) -> Self {
        let (mut open, mut found) = (BTreeMap::new(), PublicPaths::new());
        for local in locals.iter().filter(|local| !local.type_name.contains('{')) {
            map_paths(&local.type_name, |path| {
                let (name, rest) = path.split_once("::")?;
                if name == SCOPE_CRATE {
                    open.insert(path.to_owned(), vec![format!("::{path}")]);
                    return Some(String::new());
                }
                let aliases = project.crates.get(name).into_iter().flatten();
                let rest = rest.replace("r#", "").replace("::", "::r#");
                let homes =
                    aliases.map(|it| format!("::{SCOPE_CRATE}::{ALL_CRATES}::r#{it}::r#{rest}"));
                match spell_plainly(path).flatten() {
                    Some(plain) => _ = found.insert(path.into(), plain),
                    // A name in small letters is a function's, which no type can be written for.
                    None if path.rsplit(':').next()?.starts_with(char::is_lowercase) => {}
                    None => _ = open.insert(path.to_owned(), homes.collect()),
                }
                Some(String::new())
            });
        }
        let type_names = locals.iter().map(|local| format!("{} ", local.type_name)).collect();
        Self { open, found, type_names, rows: Vec::new() }
    }

    /// Returns the probe that tries each path as it is. That is quick, and often enough.
    pub fn probe_as_defined(&mut self) -> Option<Generated> {
        let all = self
            .open
            .iter()
            .flat_map(|(path, homes)| homes.iter().map(|it| (path.clone(), it.clone())));
        self.rows = all.collect();
        let rows = self.rows.iter().map(|(_, home)| format!("use {home} as _;\n"));
        probe(rows.collect(), self.rows.len())
    }

    /// Returns the probe that tries other paths for those that are private.
    pub fn probe_shorter_paths(&mut self) -> Option<Generated> {
        let (mut rows, mut definitions) = (String::new(), String::new());
        self.rows.clear();
        for (path, home) in
            self.open.iter().filter_map(|(path, homes)| Some((path, homes.first()?)))
        {
            let number = self.rows.len();
            let is_trait =
                ["dyn ", "+ "].iter().any(|it| self.type_names.contains(&format!("{it}{path}")));
            definitions += &format!("use {home} as Defined{number};\n");
            for candidate in shorter_paths(home) {
                let row = self.rows.len();
                rows += &match is_trait {
                    // The parentheses keep rustc from objecting to the plain form of `Fn`.
                    true if path.contains("::function::") => {
                        format!("fn try_{row}<T: {candidate}()>() {{}}\n")
                    }
                    true => format!("fn try_{row}<T: {candidate}>() {{}}\n"),
                    false => format!(
                        "fn try_{row}() {{ [{candidate}::__sideline_witness(), Defined{number}::__sideline_witness()]; }}\n"
                    ),
                };
                self.rows.push((path.clone(), candidate));
            }
        }
        probe(rows + &definitions + WITNESS, self.rows.len())
    }

    /// Takes the first candidate of each path that has no error.
    pub fn learn(&mut self, errors: &[Diagnostic]) {
        let failed = failed_rows(errors);
        for (row, (path, candidate)) in self.rows.iter().enumerate() {
            match failed.get(&row) {
                None if self.open.remove(path).is_some() => {
                    _ = self.found.insert(path.clone(), candidate.clone())
                }
                // The crate of that name does not define it there, so no other path leads to it.
                Some(&"E0432" | &"E0433") => {
                    self.open
                        .get_mut(path)
                        .into_iter()
                        .for_each(|homes| homes.retain(|it| it != candidate));
                }
                _ => {}
            }
        }
    }
}

/// Returns the code of an error in each row of a probe that has one.
pub(super) fn failed_rows(errors: &[Diagnostic]) -> BTreeMap<usize, &str> {
    let errors = errors.iter().filter(|error| error.level == DiagnosticLevel::Error);
    errors
        .flat_map(|error| {
            let code = error.code.as_ref().map_or("", |it| &*it.code);
            error.spans.iter().filter(|it| it.is_primary).map(move |it| (it.line_start - 1, code))
        })
        .filter(|(_, code)| !ABOUT_ARGUMENTS.contains(code))
        .collect()
}

fn probe(file: String, rows: usize) -> Option<Generated> {
    // This error comes late enough for all the others, and keeps rustc from making a library.
    let file = file + "fn end() -> u8 {}";
    (rows > 0).then(|| Generated { needs_all_errors: true, ..Generated::of_probe(file) })
}

/// Returns the paths under which a crate may export what it defines at `home`, shortest first.
fn shorter_paths(home: &str) -> Vec<String> {
    let parts: Vec<&str> = home.split("::").collect();
    let (root, [modules @ .., name]) = parts.split_at(4) else { return Vec::new() };
    let mut ways: Vec<Vec<String>> = Vec::new();
    for kept in 0..modules.len() {
        let start = Vec::from_iter(modules[..kept].iter().map(|it| it.to_string()));
        let joined = modules.get(kept + 1).map(|next| format!("{}_{}", modules[kept], &next[2..]));
        let skipping = modules[kept + 1..].iter().map(|it| it.to_string());
        let endings =
            joined.into_iter().chain(skipping).chain((kept == 0).then(|| "prelude".into()));
        ways.extend(endings.map(|last| [&start[..], &[last]].concat()).chain([start.clone()]));
    }
    let ways = BTreeSet::from_iter(ways.into_iter().map(|way| (way.len(), way)));
    let path = |(_, way): (_, Vec<String>)| {
        [root.join("::")]
            .into_iter()
            .chain(way)
            .chain([name.to_string()])
            .collect::<Vec<_>>()
            .join("::")
    };
    ways.into_iter().map(path).collect()
}

/// Returns the local with a path into the scope crate for each type that a function declares. No
/// other path leads to such a type.
pub fn with_inner_types(local: &Local, point: &FramePoint) -> Local {
    let is_in_path = |c: char| c.is_alphanumeric() || "_:#{}".contains(c);
    let pieces = local.type_name.split_inclusive(|c| !is_in_path(c)).map(|piece| {
        let (path, rest) = piece.split_at(piece.find(|c| !is_in_path(c)).unwrap_or(piece.len()));
        let outside = path.replace("::{{closure}}", "");
        let mut inner = point.inner_types.iter();
        match inner.find(|(function, name)| outside.ends_with(&format!("::{function}::{name}"))) {
            Some((_, name)) => format!("{SCOPE_CRATE}::{}::{name}{rest}", point.scope),
            None => piece.to_owned(),
        }
    });
    Local { type_name: pieces.collect(), ..local.clone() }
}

/// Returns the local's type for a parameter, or `None` if it has no name.
pub fn spell(Local { type_name, is_static, .. }: &Local, paths: &PublicPaths) -> Option<String> {
    if type_name.contains('{') || type_name.contains(">::") {
        return None;
    }
    // A signature's own lifetimes must stay as they are.
    let signature =
        ["Fn(", "FnMut(", "FnOnce(", "fn("].iter().filter_map(|it| type_name.find(it)).min();
    let (before, rest) = type_name.split_at(signature.unwrap_or(type_name.len()));
    let written = match is_static {
        true => {
            before
                .replace("'_", "'static")
                .replace('&', "&'static ")
                .replace("dyn ", "dyn 'static + ")
                + rest
        }
        false => before.replace("dyn ", "dyn '_ + ") + rest,
    };
    map_paths(&written, |path| paths.get(path).cloned())
        .map(|spelled| with_bounds_enclosed(&spelled))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_exports_are_among_the_candidates() {
        let all = shorter_paths("::s::c::r#std::r#collections::r#hash::r#map::r#Iter");
        let all = Vec::from_iter(all.iter().map(|it| it.replace("r#", "").replace("::s::c::", "")));
        assert_eq!(all[0], "std::Iter");
        for path in
            ["std::collections::hash_map::Iter", "std::prelude::Iter", "std::collections::Iter"]
        {
            assert!(all.iter().any(|it| it == path), "{path} in {all:?}");
        }
    }

    #[test]
    fn only_a_static_local_gets_static_lifetimes() {
        let paths = PublicPaths::from([("a::T".into(), "T".into()), ("a::Fn".into(), "Fn".into())]);
        for (type_name, is_static, spelled) in [
            ("&mut a::T<'_>", false, Some("&mut T<'_>")),
            ("&dyn a::T", false, Some("&(dyn '_ + T)")),
            (
                "(&str, &dyn a::Fn(&'_ u8))",
                true,
                Some("(&'static str, &'static (dyn 'static + Fn(&'_ u8)))"),
            ),
            ("a::main::{{closure}}", true, None),
            ("a::Other", true, None),
        ] {
            let (name, type_name) = (String::new(), type_name.to_owned());
            let local = Local { name, type_name, size: 0, is_mutable: true, is_static };
            assert_eq!(spell(&local, &paths).as_deref(), spelled);
        }
    }
}
