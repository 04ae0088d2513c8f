//! Resolves the paths of imports within the workspace. It knows no names of other crates, and none
//! that a macro declares.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::{CrateId, Import, Kind, Module, Outline, Reach, crate_id};

const SYSROOT_CRATES: [&str; 3] = ["std", "core", "alloc"];

/// The outlines of a crate and of the workspace's crates that it depends on.
pub type Outlines = BTreeMap<CrateId, Outline>;

/// An item, by the crate that has it and a path from that crate's root.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    pub crate_id: CrateId,
    pub path: Vec<String>,
}

impl Target {
    pub fn join(&self, name: &str) -> Self {
        Self { path: [&self.path, &[name.to_owned()][..]].concat(), ..self.clone() }
    }

    pub fn ancestor(&self, depth: usize) -> Self {
        Self { path: self.path.iter().take(depth).cloned().collect(), ..self.clone() }
    }

    /// Returns whether this module can see something in `owner` that has this reach.
    pub fn sees(&self, owner: &Self, reach: Reach) -> bool {
        reach.is_none_or(|depth| self.ancestor(depth) == owner.ancestor(depth))
    }
}

pub struct Resolver<'a> {
    outlines: &'a Outlines,
    /// The lookups that are under way. Imports can form cycles.
    open: RefCell<Vec<(Target, String)>>,
    /// The module that each glob leads to, by the module that has the glob and its position there.
    globs: RefCell<BTreeMap<(Target, usize), Option<Target>>>,
}

impl<'a> Resolver<'a> {
    pub fn new(outlines: &'a Outlines) -> Self {
        Self { outlines, open: RefCell::default(), globs: RefCell::default() }
    }

    /// Returns the module at `target`, if it is one of the workspace's.
    pub fn module(&self, target: &Target) -> Option<&'a Module> {
        self.outlines.get(&target.crate_id)?.module(&target.path)
    }

    /// Returns what the path of a `use` in `module` names. That is several items if they are in
    /// different namespaces, and none if the path starts with a name that is unknown here.
    pub fn resolve(&self, module: &Target, path: &[String]) -> Vec<Target> {
        let Some((first, rest)) = path.split_first() else { return vec![module.ancestor(0)] };
        let outline = &self.outlines[&module.crate_id];
        let (start, rest) = match &**first {
            "crate" => (vec![module.ancestor(0)], rest),
            "self" | "super" => (vec![module.clone()], path),
            "" if outline.imports_from_root => return self.resolve(module, rest),
            "" => match rest.split_first() {
                Some((name, rest)) => (Vec::from_iter(self.external(module, name)), rest),
                None => return Vec::new(),
            },
            name if outline.imports_from_root => (self.in_scope(&module.ancestor(0), name), rest),
            name => (self.in_scope(module, name), rest),
        };
        rest.iter().fold(start, |found, name| {
            let Some(parent) = self.container(found) else { return Vec::new() };
            match &**name {
                "self" => vec![parent],
                "super" => vec![parent.ancestor(parent.path.len().saturating_sub(1))],
                name => Some(self.member(&parent, name, module))
                    .filter(|found| !found.is_empty())
                    .unwrap_or_else(|| vec![parent.join(name)]),
            }
        })
    }

    /// Returns the module or enum whose names a glob imports.
    pub fn glob_source(&self, module: &Target, glob: &Import) -> Option<Target> {
        self.container(self.resolve(module, &glob.path))
    }

    fn container(&self, mut found: Vec<Target>) -> Option<Target> {
        found.sort_by_key(|target| self.module(target).is_none());
        found.into_iter().next()
    }

    fn external(&self, module: &Target, name: &str) -> Option<Target> {
        let outline = &self.outlines[&module.crate_id];
        let id = outline.externs.get(name).map(|file| crate_id(file));
        let id = id.or(SYSROOT_CRATES.contains(&name).then(|| name.to_owned()))?;
        Some(Target { crate_id: id, path: Vec::new() })
    }

    /// Resolves the first name of a path.
    fn in_scope(&self, module: &Target, name: &str) -> Vec<Target> {
        let mut items = self.module(module).into_iter().flat_map(|it| &it.items);
        // Only a module or a type hides a crate. A function of the same name does not.
        let is_own = items.any(|item| item.name == name && item.kind != Kind::Value);
        match self.external(module, name).filter(|_| !is_own) {
            Some(external) => vec![external],
            None => self.member(module, name, module),
        }
    }

    /// Returns what `owner::name` is, for code in `viewer`.
    fn member(&self, owner: &Target, name: &str, viewer: &Target) -> Vec<Target> {
        let (Some(module), lookup) = (self.module(owner), (owner.clone(), name.to_owned())) else {
            return Vec::new();
        };
        let mut found = Vec::new();
        if module.items.iter().any(|it| it.name == name && viewer.sees(owner, it.reach)) {
            found.push(owner.join(name));
        }
        if self.open.borrow().contains(&lookup) {
            return found;
        }
        let outermost = self.open.borrow().len();
        self.open.borrow_mut().push(lookup);
        let imports = || module.imports.iter().enumerate();
        for (_, import) in imports().filter(|(_, it)| it.name.as_deref() == Some(name)) {
            if viewer.sees(owner, import.reach) {
                found.extend(self.resolve_afresh(owner, &import.path, outermost));
            }
        }
        for (at, glob) in imports().filter(|(_, it)| it.name.is_none()) {
            if found.is_empty() && viewer.sees(owner, glob.reach) {
                let source = self.remembered_source(owner, at, glob);
                found.extend(source.iter().flat_map(|source| self.member(source, name, viewer)));
            }
        }
        // A failed lookup stays listed until the outermost one ends, so that a web of globs is
        // searched only once.
        if outermost == 0 || !found.is_empty() {
            self.open.borrow_mut().truncate(outermost);
        }
        found
    }

    fn resolve_afresh(&self, module: &Target, path: &[String], kept: usize) -> Vec<Target> {
        let found = self.resolve(module, path);
        self.open.borrow_mut().truncate(kept + 1);
        found
    }

    fn remembered_source(&self, owner: &Target, at: usize, glob: &Import) -> Option<Target> {
        let key = (owner.clone(), at);
        if let Some(known) = self.globs.borrow().get(&key) {
            return known.clone();
        }
        // While its own path is resolved, the glob leads nowhere.
        self.globs.borrow_mut().insert(key.clone(), None);
        let open = self.open.take();
        let source = self.glob_source(owner, glob);
        self.open.replace(open);
        self.globs.borrow_mut().insert(key, source.clone());
        source
    }
}
