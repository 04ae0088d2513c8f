//! Lists the names that a module's code can use, by following its imports through the workspace.

use std::collections::BTreeSet;

use crate::open::views::VIEW;
use crate::outline::Import;
use crate::outline::resolve::{Resolver, Target};

#[derive(Default)]
pub struct Names {
    /// A name can come twice, for two namespaces. A trait that is imported as `_` has that name.
    pub named: BTreeSet<(String, Target)>,
    /// The modules and enums whose names are not known here, and are imported by globs.
    pub globs: BTreeSet<Target>,
    /// The imports that start with an unknown name: the path, and the text that follows it.
    pub unresolved: BTreeSet<(String, String)>,
    /// The module itself, and each module of the workspace that its globs lead to.
    pub modules: BTreeSet<Target>,
}

impl Names {
    /// `inner` are the imports of the blocks around a frame point. They hide the module's names.
    pub fn of(resolver: &Resolver<'_>, module: &Target, inner: &[Import]) -> Self {
        let mut names = Self::default();
        let mut sources = names.add_imports(resolver, module, inner.iter(), &BTreeSet::new());
        sources.insert(0, module.clone());
        // Breadth first, because a name that is declared nearer hides one that a glob brings in.
        while !sources.is_empty() {
            let hidden = names.named.iter().map(|(name, _)| name.clone()).collect();
            let (level, mut next) = (std::mem::take(&mut sources), Vec::new());
            for source in level {
                next.extend(names.add_module(resolver, (&source, module), &hidden));
            }
            sources = next;
        }
        names
    }

    /// Adds the names of `owner` that `viewer` can see, and returns where its globs lead.
    fn add_module(
        &mut self,
        resolver: &Resolver<'_>,
        (owner, viewer): (&Target, &Target),
        hidden: &BTreeSet<String>,
    ) -> Vec<Target> {
        let Some(module) = resolver.module(owner) else {
            self.globs.insert(owner.clone());
            return Vec::new();
        };
        if !self.modules.insert(owner.clone()) {
            return Vec::new();
        }
        // This adds what macros have declared there.
        self.globs.insert(if module.has_view { owner.join(VIEW) } else { owner.clone() });
        let items = module.items.iter().filter(|it| viewer.sees(owner, it.reach));
        let items = items.filter(|it| !hidden.contains(&it.name));
        self.named.extend(items.map(|it| (it.name.clone(), owner.join(&it.name))));
        let imports = module.imports.iter().filter(|it| viewer.sees(owner, it.reach));
        self.add_imports(resolver, owner, imports, hidden)
    }

    fn add_imports<'a>(
        &mut self,
        resolver: &Resolver<'_>,
        owner: &Target,
        imports: impl Iterator<Item = &'a Import>,
        hidden: &BTreeSet<String>,
    ) -> Vec<Target> {
        let mut sources = Vec::new();
        for import in imports {
            let (found, binding): (Vec<_>, _) = match &import.name {
                Some(name) if name != "_" && hidden.contains(name) => continue,
                Some(name) => (resolver.resolve(owner, &import.path), format!(" as {name}")),
                None => (resolver.glob_source(owner, import).into_iter().collect(), "::*".into()),
            };
            match &import.name {
                _ if found.is_empty() => {
                    _ = self.unresolved.insert((import.path.join("::"), binding))
                }
                Some(name) => self.named.extend(found.into_iter().map(|it| (name.clone(), it))),
                None => sources.extend(found),
            }
        }
        sources
    }
}
