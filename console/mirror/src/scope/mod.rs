//! Writes the scope crate, which has a module with all that is in scope at each frame point.
//!
//! Imports and macros are private to their modules, and opening them would change the game. They
//! are repeated here instead, with every path resolved. The crate has no code, and an entry that
//! rustc refuses is simply left out.

mod names;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use sideline_common::messages::project::{ALL_CRATES, FramePoint, Project};

pub use self::names::Names;
use crate::open::INNER_TYPES;
use crate::outline::resolve::{Outlines, Resolver, Target};
use crate::outline::{
    CrateId, InnerType, Kind, Macro, Outline, Site, crate_id, is_extern_name, real_name,
};

/// A line has these macros from the console, and a second one would make the name ambiguous.
const PRINTING_MACROS: [&str; 5] = ["print", "println", "eprint", "eprintln", "dbg"];

/// Another module's private `Result` must not take the place of the one that the point has.
const STD_NAMES: &str = "Box, Clone, Default, Err, From, Into, Iterator, None, Ok, Option, Result, \
    Some, String, ToString, Vec, drop";

pub struct ScopeCrate {
    /// The pieces of the source. The flag is true for one that can be left out.
    pub entries: Vec<(String, bool)>,
    /// The file of each crate that the game is linked with, by its name in the scope crate.
    pub externs: BTreeMap<String, PathBuf>,
    pub project: Project,
}

struct Writer<'a> {
    outlines: &'a Outlines,
    resolver: Resolver<'a>,
    aliases: BTreeMap<CrateId, String>,
    entries: Vec<(String, bool)>,
}

impl ScopeCrate {
    /// `crates` are the files of all the game's crates, from the binary's on. Of two with the same name, the one that a
    /// type more likely comes from is first.
    pub fn new(outlines: &Outlines, crates: &[PathBuf]) -> Self {
        let (mut project, mut externs) = (Project::default(), BTreeMap::new());
        let (resolver, aliases, entries) = (Resolver::new(outlines), BTreeMap::new(), Vec::new());
        let mut writer = Writer { outlines, resolver, aliases, entries };
        // Before it prints a type, rustc goes through all items that are not hidden, to see if its name
        // is unique.
        writer.frame(format!("#[doc(hidden)] pub mod {ALL_CRATES} {{"));
        for name in ["std", "core", "alloc"] {
            writer.aliases.insert(name.into(), name.into());
            project.crates.insert(name.into(), vec![name.into()]);
            writer.entry(format!("pub extern crate {name};"));
        }
        project.members = outlines.values().map(|outline| outline.name.clone()).collect();
        for file in crates {
            let id = crate_id(file);
            let namesakes = project.crates.entry(real_name(&id).into()).or_default();
            let name = Some(real_name(&id)).filter(|name| is_extern_name(name)).unwrap_or("game");
            let mut aliases =
                (0..).map(|at| if at == 0 { name.into() } else { format!("{name}__{at}") });
            let alias = aliases
                .find(|it| writer.aliases.values().all(|taken| taken != it))
                .unwrap_or_default();
            writer.entry(format!("pub extern crate r#{alias};"));
            namesakes.push(alias.clone());
            externs.insert(alias.clone(), file.clone());
            project.crate_ids.insert(alias.clone(), id.clone());
            writer.aliases.insert(id, alias);
        }
        writer.frame("}".into());
        // The nesting makes these paths the longer ones, which rustc then avoids in its messages.
        writer.frame("pub mod of { pub mod the { pub mod game {".into());
        let needs_fallback = outlines
            .values()
            .flat_map(|it| &it.sites)
            .all(|site| site.is_fallback || site.is_after_panic);
        for outline in outlines.values() {
            let qualified = |(path, fields): (&String, &Vec<_>)| {
                (format!("{}::{path}", outline.name).replace("r#", ""), fields.clone())
            };
            project.fields.extend(outline.fields.iter().map(qualified));
            let types = outline.ecs_types.iter();
            project
                .ecs_types
                .extend(types.map(|path| format!("{}::{path}", outline.name).replace("r#", "")));
            project.sources.extend(outline.files.iter().cloned());
            writer.add_root(outline);
            if crates.first().is_some_and(|file| crate_id(file) == outline.id) {
                project.root = format!("of::the::game::{}", writer.root_of(outline));
            }
            for site in outline.sites.iter().filter(|site| !site.is_fallback || needs_fallback) {
                project.points.push(writer.add_point(outline, site, project.points.len()));
            }
        }
        writer.frame("} } }".into());
        Self { entries: writer.entries, externs, project }
    }
}

impl Writer<'_> {
    fn frame(&mut self, text: String) {
        self.entries.push((text, false));
    }

    fn entry(&mut self, text: String) {
        self.entries.push((text, true));
    }

    fn root_of(&self, outline: &Outline) -> String {
        format!("root_{}", self.aliases.get(&outline.id).unwrap_or(&outline.name))
    }

    /// Writes what `crate::` leads to in a line, and the crate's macros.
    fn add_root(&mut self, outline: &Outline) {
        let root = self.root_of(outline);
        self.frame(format!("pub mod {root} {{"));
        let module = Target { crate_id: outline.id.clone(), path: Vec::new() };
        self.add_names(&Names::of(&self.resolver, &module, &[]), &BTreeSet::new());
        self.add_glob(&module);
        for (at, declared) in outline.macros.iter().enumerate() {
            self.define_macro(declared, &format!("{root}_{at}"), &root);
        }
        self.frame("}".into());
    }

    fn add_point(&mut self, outline: &Outline, site: &Site, number: usize) -> FramePoint {
        let module = Target { crate_id: outline.id.clone(), path: site.module.clone() };
        let (names, root) =
            (Names::of(&self.resolver, &module, &site.imports), self.root_of(outline));
        self.frame(format!("pub mod scope_{number} {{"));
        site.constants.iter().for_each(|(_, text)| self.entry(format!("pub {text}")));
        let exporter = self.path_of(&module.ancestor(0).join(INNER_TYPES)).unwrap_or_default();
        for InnerType { name, id, .. } in &site.types {
            self.entry(format!("pub type {name} = <() as {exporter}<{id}>>::Type;"));
        }
        let inner =
            site.constants.iter().map(|(name, _)| name).chain(site.types.iter().map(|it| &it.name));
        self.add_names(&names, &inner.map(String::as_str).collect());

        // Of several macros with one name, the nearest is inserted last and stays.
        let mut macros: Vec<_> = (self.outlines.values())
            .flat_map(|owner| owner.macros.iter().enumerate().map(move |it| (owner, it)))
            .collect();
        macros.sort_by_key(|(owner, (_, declared))| {
            (owner.id == outline.id, site.module.starts_with(&declared.module))
        });
        let mut chosen: BTreeMap<_, _> = (macros.into_iter())
            .map(|(owner, (at, it))| (&it.name, format!("{}_{at}", self.root_of(owner))))
            .collect();
        for (at, declared) in site.macros.iter().enumerate() {
            self.define_macro(declared, &format!("{number}_{at}"), &root);
            chosen.insert(&declared.name, format!("{number}_{at}"));
        }
        for (name, label) in chosen.iter().filter(|it| !PRINTING_MACROS.contains(&it.0.as_str())) {
            self.entry(format!("pub use crate::__sideline_macro_{label} as {name};"));
        }
        self.frame(format!("}} pub mod lifted_{number} {{"));
        names.modules.iter().for_each(|module| self.add_glob(module));
        self.entry(format!("pub use std::prelude::v1::{{{STD_NAMES}}};"));
        self.frame("}".into());

        let is_value = |target: &Target| {
            let parent = target.ancestor(target.path.len().saturating_sub(1));
            let mut items = self.resolver.module(&parent).into_iter().flat_map(|it| &it.items);
            items.any(|it| Some(&it.name) == target.path.last() && it.kind == Kind::Value)
        };
        let declared = names.named.iter().filter(|(_, target)| is_value(target));
        FramePoint {
            id: site.id,
            place: site.place.clone(),
            module: site.module.clone(),
            root: format!("of::the::game::{root}"),
            scope: format!("of::the::game::scope_{number}"),
            lifted: format!("of::the::game::lifted_{number}"),
            macro_crates: outline.macro_crates.clone(),
            declared: declared.map(|(name, _)| name.clone()).collect(),
            inner_types: site
                .types
                .iter()
                .map(|it| (it.function.clone(), it.name.clone()))
                .collect(),
            left_out: site.left_out.clone(),
        }
    }

    fn add_names(&mut self, names: &Names, hidden: &BTreeSet<&str>) {
        for (name, target) in names.named.iter().filter(|(name, _)| !hidden.contains(&**name)) {
            self.path_of(target).inspect(|path| self.entry(format!("pub use {path} as {name};")));
        }
        names.globs.iter().for_each(|source| self.add_glob(source));
        // The first name of such a path may come from one of the globs.
        for (path, binding) in &names.unresolved {
            self.entry(format!("pub use self::{path}{binding};"));
        }
    }

    fn add_glob(&mut self, source: &Target) {
        self.path_of(source).inspect(|path| self.entry(format!("pub use {path}::*;")));
    }

    fn define_macro(&mut self, declared: &Macro, label: &str, root: &str) {
        let home = format!("$crate::of::the::game::{root}");
        let rules = declared.rules.replace("$ crate", "$crate").replace("$crate", &home);
        let name = format!("__sideline_macro_{label}");
        self.entry(format!("#[macro_export] macro_rules! {name} {{ {rules} }}"));
    }

    fn path_of(&self, target: &Target) -> Option<String> {
        let start = format!("crate::{ALL_CRATES}::r#{}", self.aliases.get(&target.crate_id)?);
        Some(target.path.iter().fold(start, |path, name| format!("{path}::{name}")))
    }
}
