//! Follows paths through modules, imports and crates. It assumes that the code compiles, and so is
//! less strict about privacy than rustc.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::crates::{Crate, Crates};
use super::summary::{Content, Import, Item, Module, Summary};

/// Where the names that need no import come from, apart from the primitive types.
const STD_PRELUDE: &str = "borrow::ToOwned boxed::Box clone::Clone cmp::Ord convert::AsMut \
    convert::AsRef convert::From default::Default iter::DoubleEndedIterator \
    iter::ExactSizeIterator iter::Extend iter::FromIterator iter::IntoIterator iter::Iterator \
    option::Option result::Result string::String string::ToString vec::Vec";

const PRIMITIVES: &str =
    "array bool char f32 f64 i8 i16 i32 i64 i128 isize slice str u8 u16 u32 u64 u128 usize";

/// A module that has been reached, by its position in the resolver.
pub type ScopeId = usize;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Target {
    Module(ScopeId),
    /// The item at this position in its module.
    Item(ScopeId, usize),
    /// A path into the standard library, or a primitive type.
    Std(String),
}

#[derive(Clone)]
pub struct Scope {
    /// It is `None` for the text that resolving has started from.
    pub owner: Option<Arc<Crate>>,
    summary: Arc<Option<Summary>>,
    position: usize,
    parent: Option<ScopeId>,
    file: PathBuf,
    /// The folder with the files of the modules inside it.
    folder: PathBuf,
}

impl Scope {
    pub fn module(&self) -> &Module {
        &(*self.summary).as_ref().expect("a scope is only made of a parsed file")[self.position]
    }

    pub fn item(&self, at: usize) -> &Item {
        &self.module().items[at]
    }
}

pub struct Resolver<'a> {
    pub crates: &'a Crates,
    /// Tells whether the standard library has an item with this path.
    is_in_std: &'a dyn Fn(&str) -> bool,
    scopes: Vec<Scope>,
    roots: HashMap<String, Option<ScopeId>>,
    children: HashMap<(ScopeId, usize), Option<ScopeId>>,
    /// What each import has led to, by its module and position. It is `None` while it is being followed.
    imported: HashMap<(ScopeId, usize), Option<Rc<[Target]>>>,
    /// Whether something may have been missed that the game's own macros declare, or that has no source.
    pub has_doubt: bool,
}

impl<'a> Resolver<'a> {
    /// The first scope is the root of `start`.
    pub fn new(crates: &'a Crates, start: Summary, is_in_std: &'a dyn Fn(&str) -> bool) -> Self {
        let (summary, file, folder) = (Arc::new(Some(start)), PathBuf::new(), PathBuf::new());
        let scopes = vec![Scope { owner: None, summary, position: 0, parent: None, file, folder }];
        let (roots, children, imported) = Default::default();
        Self { crates, is_in_std, scopes, roots, children, imported, has_doubt: false }
    }

    pub fn scope(&self, id: ScopeId) -> Scope {
        self.scopes[id].clone()
    }

    /// Returns what the path means in the module. A type and a function may have the same name.
    pub fn resolve(&mut self, from: ScopeId, path: &[String]) -> Vec<Target> {
        let (mut found, rest) = match path {
            [] => return Vec::new(),
            [empty, first, rest @ ..] if empty.is_empty() => (self.external(from, first), rest),
            [first, rest @ ..] => (self.first_of_path(from, first, !rest.is_empty()), rest),
        };
        for name in rest {
            found = Vec::from_iter(found.into_iter().flat_map(|target| match target {
                Target::Module(id) if name == "super" => self.first_of_path(id, name, true),
                Target::Module(id) => self.look_up(id, name),
                Target::Std(path) => vec![Target::Std(format!("{path}::{name}"))],
                Target::Item(..) => Vec::new(),
            }));
        }
        found
    }

    fn first_of_path(&mut self, from: ScopeId, name: &str, has_more: bool) -> Vec<Target> {
        let around = std::iter::successors(Some(from), |id| self.scopes[*id].parent);
        let (parent, root) = (self.scopes[from].parent, around.last().unwrap_or(from));
        match name {
            "crate" => return vec![Target::Module(root)],
            "self" => return vec![Target::Module(from)],
            "super" => return Vec::from_iter(parent.map(Target::Module)),
            _ => {}
        }
        let mut found = self.named(from, name, false);
        found.retain(|target| !has_more || !matches!(target, Target::Item(..)));
        if found.is_empty() {
            found = self.external(from, name);
        }
        if found.is_empty() {
            found = self.in_globs(from, name);
        }
        // A module that is named like a primitive type, as glam has, does not hide that type.
        let is_primitive = PRIMITIVES.split(' ').any(|it| it == name);
        found.retain(|target| has_more || !is_primitive || !matches!(target, Target::Module(_)));
        if found.is_empty() {
            let of_std =
                STD_PRELUDE.split_whitespace().find(|it| it.ends_with(&format!("::{name}")));
            let primitive = is_primitive.then(|| name.into());
            found.extend(of_std.map(|it| format!("std::{it}")).or(primitive).map(Target::Std));
        }
        // The root has what `extern crate` declares, and in the 2015 edition all paths start there.
        if found.is_empty() && has_more {
            found = self.named(root, name, false);
        }
        found
    }

    fn external(&mut self, from: ScopeId, name: &str) -> Vec<Target> {
        if ["alloc", "core", "std"].contains(&name) {
            return vec![Target::Std("std".into())];
        }
        let user = self.scopes[from].owner.clone();
        let Some(id) = self.crates.id_of(name, user.as_deref()) else { return Vec::new() };
        let root = self.root_of(&id);
        self.has_doubt |= root.is_none() && user.is_none_or(|it| it.is_own);
        Vec::from_iter(root.map(Target::Module))
    }

    pub fn root_of(&mut self, id: &str) -> Option<ScopeId> {
        if !self.roots.contains_key(id) {
            let root = self.crates.get(id).and_then(|owner| {
                let file = owner.root.clone();
                self.add_file(owner, &file, true, None)
            });
            self.roots.insert(id.into(), root);
        }
        self.roots[id]
    }

    /// Returns what has this name in the module, also through its globs.
    fn look_up(&mut self, id: ScopeId, name: &str) -> Vec<Target> {
        let (found, scope) = (self.named(id, name, false), self.scope(id));
        // An import that is still being followed may be of another kind of item with the same name.
        let mut imports = scope.module().imports.iter().enumerate();
        let is_followed = |at: usize| self.imported.get(&(id, at)).is_some_and(Option::is_some);
        if !found.is_empty()
            || imports.any(|(at, it)| it.name.as_deref() == Some(name) && is_followed(at))
        {
            return found;
        }
        self.in_globs(id, name)
    }

    fn in_globs(&mut self, id: ScopeId, name: &str) -> Vec<Target> {
        let public = self.through_globs(id, name, true, &mut HashSet::new());
        if public.is_empty() {
            self.through_globs(id, name, false, &mut HashSet::new())
        } else {
            public
        }
    }

    /// A later glob wins, since that is how the game's prelude hides the console's.
    fn through_globs(
        &mut self,
        id: ScopeId,
        name: &str,
        must_be_public: bool,
        seen: &mut HashSet<ScopeId>,
    ) -> Vec<Target> {
        let scope = self.scope(id);
        let is_own = scope.owner.as_ref().is_none_or(|it| it.is_own);
        self.has_doubt |= is_own && !scope.module().macro_words.is_empty();
        let globs = scope.module().imports.iter().enumerate().filter(|(_, it)| it.name.is_none());
        for (at, _) in globs.filter(|(_, it)| it.is_public || !must_be_public).rev() {
            for source in self.follow(id, at).iter() {
                let found = match source {
                    Target::Module(inner) if seen.insert(*inner) => {
                        let owner_of =
                            |id: ScopeId| self.scopes[id].owner.as_ref().map(|it| &it.id);
                        let must_be_public = must_be_public || owner_of(*inner) != owner_of(id);
                        match self.named(*inner, name, must_be_public) {
                            none if none.is_empty() => {
                                self.through_globs(*inner, name, must_be_public, seen)
                            }
                            found => found,
                        }
                    }
                    Target::Std(path) => {
                        let path =
                            Some(format!("{path}::{name}")).filter(|it| (self.is_in_std)(it));
                        Vec::from_iter(path.map(Target::Std))
                    }
                    _ => continue,
                };
                if !found.is_empty() {
                    return found;
                }
            }
        }
        Vec::new()
    }

    /// Returns what the module declares or imports under this very name.
    fn named(&mut self, id: ScopeId, name: &str, must_be_public: bool) -> Vec<Target> {
        let (scope, mut found) = (self.scope(id), Vec::new());
        for (at, item) in scope.module().items.iter().enumerate() {
            if item.entry.label == name && (item.is_public || !must_be_public) {
                found.extend(self.target_of(id, at));
            }
        }
        for (at, import) in scope.module().imports.iter().enumerate() {
            if import.name.as_deref() == Some(name) && (import.is_public || !must_be_public) {
                found.extend(self.follow(id, at).iter().cloned());
            }
        }
        found
    }

    /// Returns what the import at this position leads to.
    pub fn follow(&mut self, id: ScopeId, at: usize) -> Rc<[Target]> {
        if let Some(known) = self.imported.get(&(id, at)) {
            return known.clone().unwrap_or_default();
        }
        self.imported.insert((id, at), None);
        let scope = self.scope(id);
        let Import { path, .. } = &scope.module().imports[at];
        let found: Rc<[Target]> = self.resolve(id, path).into();
        self.imported.insert((id, at), Some(found.clone()));
        found
    }

    fn target_of(&mut self, id: ScopeId, at: usize) -> Vec<Target> {
        match &self.scope(id).item(at).content {
            Content::Inline(_) | Content::File(_) => {
                Vec::from_iter(self.child(id, at).map(Target::Module))
            }
            Content::Crate(name) if name == "self" => self.first_of_path(id, "crate", true),
            Content::Crate(name) => self.external(id, name),
            _ => vec![Target::Item(id, at)],
        }
    }

    /// Returns the module that the item at this position declares.
    pub fn child(&mut self, id: ScopeId, at: usize) -> Option<ScopeId> {
        if let Some(known) = self.children.get(&(id, at)) {
            return *known;
        }
        let parent = self.scope(id);
        let (name, content) = (&parent.item(at).entry.label, &parent.item(at).content);
        let child = match (content, &parent.owner) {
            (&Content::Inline(position), _) => {
                let folder = parent.folder.join(name);
                self.scopes.push(Scope { position, folder, parent: Some(id), ..parent.clone() });
                Some(self.scopes.len() - 1)
            }
            (Content::File(Some(path)), Some(owner)) => {
                let start =
                    if parent.position == 0 { parent.file.parent()? } else { &parent.folder };
                let file = Some(start.join(path)).filter(|file| owner.files.contains(file))?;
                self.add_file(owner.clone(), &file, true, Some(id))
            }
            (Content::File(None), Some(owner)) => {
                let files = [format!("{name}.rs"), format!("{name}/mod.rs")];
                let mut files = files.iter().map(|it| parent.folder.join(it));
                // rustc has not read the file of a module that is configured out.
                let file = files.find(|file| owner.files.contains(file))?;
                self.add_file(owner.clone(), &file, file.ends_with("mod.rs"), Some(id))
            }
            _ => None,
        };
        *self.children.entry((id, at)).or_insert(child)
    }

    /// `owns_folder` tells whether the modules inside it are beside it.
    fn add_file(
        &mut self,
        owner: Arc<Crate>,
        file: &Path,
        owns_folder: bool,
        parent: Option<ScopeId>,
    ) -> Option<ScopeId> {
        // A condition that is not known can leave a module inside itself.
        let mut around = std::iter::successors(parent, |id| self.scopes[*id].parent);
        around.all(|id| self.scopes[id].file != file).then_some(())?;
        let summary = self.crates.summary(&owner, file);
        self.has_doubt |= summary.is_none() && owner.is_own;
        (*summary).as_ref()?;
        let folder = if owns_folder { file.parent()?.into() } else { file.with_extension("") };
        let (owner, file) = (Some(owner), file.into());
        self.scopes.push(Scope { owner, summary, position: 0, parent, file, folder });
        Some(self.scopes.len() - 1)
    }

    /// Returns the modules that are written in one of the crate's files.
    pub fn modules_in(&mut self, owner: &Arc<Crate>, file: &Path) -> Vec<ScopeId> {
        let Some(root) = self.root_of(&owner.id) else { return Vec::new() };
        let (mut waiting, mut found) = (vec![root], Vec::new());
        while let Some(id) = waiting.pop() {
            let scope = self.scope(id);
            found.extend((scope.file == file).then_some(id));
            for (at, item) in scope.module().items.iter().enumerate() {
                let folder = || scope.folder.join(&item.entry.label);
                let may_lead_there = match &item.content {
                    Content::Inline(_) | Content::File(Some(_)) => true,
                    Content::File(None) => file.with_extension("").starts_with(folder()),
                    _ => false,
                };
                if may_lead_there {
                    waiting.extend(self.child(id, at));
                }
            }
        }
        found
    }

    /// Returns the module and those that are written inside it, at any depth.
    pub fn with_inner_modules(&mut self, id: ScopeId) -> Vec<ScopeId> {
        let (scope, mut found) = (self.scope(id), vec![id]);
        for (at, item) in scope.module().items.iter().enumerate() {
            if matches!(item.content, Content::Inline(_))
                && let Some(inner) = self.child(id, at)
            {
                found.extend(self.with_inner_modules(inner));
            }
        }
        found
    }
}
