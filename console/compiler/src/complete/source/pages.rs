//! Puts together the page of a module, a type or a trait.

use std::collections::HashSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sideline_common::messages::reply::Completion;

use super::crates::Crates;
use super::resolve::{Resolver, ScopeId, Target};
use super::summary::{Content, Impl, Summariser, guessed_entry};
use crate::complete::page::{Page, USEFUL_TRAITS};
use crate::complete::standard::StandardDocs;

/// Where the template has the item that is asked for.
const SUBJECT: [&str; 2] = ["documented", "Subject"];

#[derive(Serialize, Deserialize)]
pub enum Reading {
    Page(Page),
    /// There is no such item.
    Nothing,
    /// The source does not tell.
    Unknown,
}

pub struct Reader<'a> {
    resolver: Resolver<'a>,
    standard: &'a StandardDocs,
    page: Page,
    /// What has been added to the page already.
    seen: HashSet<Target>,
}

impl Reader<'_> {
    /// `file` is the template around a path. If `unique_name` is given, the type of that name in the game's
    /// own crates counts too, wherever it is.
    pub fn read(
        (crates, standard): (&Crates, &StandardDocs),
        file: &str,
        unique_name: Option<&str>,
    ) -> Reading {
        let start = Summariser { text: file, features: None, is_open: true }.summarise();
        let Some(start) = start else { return Reading::Nothing };
        let is_in_std = |path: &str| standard.has(path);
        let resolver = Resolver::new(crates, start, &is_in_std);
        let mut this = Reader { resolver, standard, page: Page::default(), seen: HashSet::new() };
        let mut found = this.resolver.resolve(0, &SUBJECT.map(String::from));
        if let Some(name) = unique_name.filter(|_| found.is_empty()) {
            found = this.own_types(name);
        }
        // Of a function and a module with one name, the module has members.
        found.sort_by_key(|target| this.entry_of(target).is_some_and(|it| it.kind != "type"));
        let Some(target) = found.first() else {
            return if this.resolver.has_doubt { Reading::Unknown } else { Reading::Nothing };
        };
        this.resolver.has_doubt = false;
        let is_known = match target {
            &Target::Module(id) => {
                this.page.doc = this.resolver.scope(id).module().doc.clone();
                this.add_names(id);
                !(this.page.members.is_empty() && this.resolver.has_doubt)
            }
            &Target::Item(id, _) => {
                this.page.is_own = this.resolver.scope(id).owner.is_some_and(|it| it.is_own);
                this.add_members(target)
            }
            Target::Std(_) => this.add_members(target),
        };
        let mut named = HashSet::new();
        this.page.members.retain(|it| named.insert((it.label.clone(), it.kind.clone())));
        if is_known { Reading::Page(this.page) } else { Reading::Unknown }
    }

    fn own_types(&mut self, name: &str) -> Vec<Target> {
        let (crates, mut found) = (self.resolver.crates, Vec::new());
        for owner in crates.own() {
            for file in crates.mentions(&owner).get(name).into_iter().flatten() {
                for id in self.resolver.modules_in(&owner, file) {
                    let scope = self.resolver.scope(id);
                    let at = scope.module().items.iter().position(|it| it.entry.label == name);
                    found.extend(at.map(|at| Target::Item(id, at)));
                }
            }
        }
        // Private types do not count for rustc when it shortens a name.
        if found.len() == 1 { found } else { Vec::new() }
    }

    fn entry_of(&self, target: &Target) -> Option<Completion> {
        let &Target::Item(id, at) = target else { return None };
        Some(self.resolver.scope(id).item(at).entry.clone())
    }

    /// Adds what a glob import of the module would bring.
    fn add_names(&mut self, id: ScopeId) {
        if !self.seen.insert(Target::Module(id)) {
            return;
        }
        let scope = self.resolver.scope(id);
        for (at, item) in scope.module().items.iter().enumerate() {
            if item.is_public && item.is_offered {
                self.add_name(&item.entry.label, &Target::Item(id, at));
            }
        }
        let mut imports = Vec::from_iter(scope.module().imports.iter().enumerate().rev());
        imports.sort_by_key(|(_, import)| import.name.is_none());
        for (at, import) in imports.into_iter().filter(|(_, import)| import.is_public) {
            let targets = self.resolver.follow(id, at);
            match &import.name {
                // What cannot be found is most often a macro, whose path is not where it is written.
                Some(name) if targets.is_empty() => {
                    self.page.members.push(guessed_entry(name, "macro"))
                }
                Some(name) => targets.iter().for_each(|target| self.add_name(name, target)),
                None => targets.iter().for_each(|target| self.add_glob(target)),
            }
        }
        self.page.members.retain(|it| it.label != "_");
    }

    fn add_glob(&mut self, source: &Target) {
        match source {
            &Target::Module(id) => self.add_names(id),
            Target::Std(path) => self.add_from_std(path),
            &Target::Item(id, at) => {
                if let Content::Type { members, .. } = &self.resolver.scope(id).item(at).content {
                    self.page.members.extend(members.iter().cloned());
                }
            }
        }
    }

    fn add_name(&mut self, name: &str, target: &Target) {
        let entry = match *target {
            Target::Module(_) => Completion::new(name, "module", format!("mod {name}"), ""),
            Target::Std(_) => guessed_entry(name, "function"),
            Target::Item(id, at) => {
                let scope = self.resolver.scope(id);
                let item = scope.item(at);
                if !item.is_offered {
                    return;
                } else if let Content::Trait(members) = &item.content {
                    // A trait that extends a type of another crate is written beside its impl.
                    let is_its_own = |it: &&Impl| it.of_trait.last() == Some(&item.entry.label);
                    let subjects = scope.module().impls.iter().filter(is_its_own);
                    let subjects = subjects.filter_map(|it| it.subject.last().cloned());
                    self.page.extensions.extend(subjects.map(|it| (it, members.clone())));
                }
                Completion { label: name.into(), ..item.entry.clone() }
            }
        };
        self.page.members.push(entry);
    }

    /// Adds the members of a type or a trait, and returns whether they are known.
    fn add_members(&mut self, target: &Target) -> bool {
        if !self.seen.insert(target.clone()) {
            return true;
        }
        let (id, at) = match target {
            &Target::Item(id, at) => (id, at),
            Target::Std(path) => {
                let Some(page) = &*self.standard.page(path) else { return false };
                self.set_doc(&page.doc);
                self.page.members.extend(page.members.iter().cloned());
                return true;
            }
            Target::Module(_) => return false,
        };
        let scope = self.resolver.scope(id);
        let item = scope.item(at);
        self.set_doc(&item.entry.doc);
        match &item.content {
            Content::Type { members, derives, deref } => {
                self.page.members.extend(members.iter().cloned());
                let derefs = self.add_impls(target, id, &item.entry.label);
                derives.iter().for_each(|name| self.add_trait(0, std::slice::from_ref(name), true));
                for inner in derefs.into_iter().chain(self.resolver.resolve(id, deref)) {
                    self.add_deref(&inner);
                }
            }
            Content::Trait(members) => self.page.members.extend(members.iter().cloned()),
            Content::Alias(path) => {
                self.add_impls(target, id, &item.entry.label);
                let meant = self.resolver.resolve(id, path);
                return path.is_empty() || meant.first().is_some_and(|it| self.add_members(it));
            }
            Content::Unexpanded => return false,
            _ => {}
        }
        true
    }

    fn set_doc(&mut self, doc: &str) {
        if self.page.doc.is_empty() && self.page.members.is_empty() {
            self.page.doc = doc.into();
        }
    }

    /// Returns the types that the impls let the subject dereference to.
    fn add_impls(&mut self, subject: &Target, home: ScopeId, name: &str) -> Vec<Target> {
        let modules = match self.resolver.scope(home).owner {
            Some(owner) => {
                let mentions = self.resolver.crates.mentions(&owner);
                let files = mentions.get(name).into_iter().flatten();
                files.flat_map(|file| self.resolver.modules_in(&owner, file)).collect()
            }
            None => self.resolver.with_inner_modules(0),
        };
        let (mut derefs, mut traits) = (Vec::new(), Vec::new());
        let others = modules.into_iter().filter(|id| *id != home);
        for id in [home].into_iter().chain(others) {
            let scope = self.resolver.scope(id);
            self.page.is_partial |= scope.module().macro_words.iter().any(|word| word == name);
            for block in &scope.module().impls {
                if block.subject.last().is_none_or(|last| last != name) {
                    continue;
                }
                let meant = self.resolver.resolve(id, &block.subject);
                if !meant.is_empty() && !meant.contains(subject) {
                    continue;
                }
                match block.of_trait.last().map(String::as_str) {
                    None => self.page.members.extend(block.members.iter().cloned()),
                    Some("Deref") => derefs.extend(self.resolver.resolve(id, &block.deref)),
                    Some(_) => traits.push((id, block.of_trait.clone())),
                }
            }
        }
        traits.iter().for_each(|(id, path)| self.add_trait(*id, path, false));
        derefs
    }

    /// A derive is a macro, and may have nothing to do with a trait of its name, unless that is std's.
    fn add_trait(&mut self, from: ScopeId, path: &[String], is_derived: bool) {
        let is_useful =
            USEFUL_TRAITS.split_whitespace().any(|it| path.last().is_some_and(|last| last == it));
        for target in self.resolver.resolve(from, path) {
            match &target {
                Target::Std(path) if is_useful && self.seen.insert(target.clone()) => {
                    self.add_from_std(path);
                }
                &Target::Item(id, at)
                    if !is_derived && self.resolver.scope(id).item(at).is_public =>
                {
                    self.add_members(&target);
                }
                _ => {}
            }
        }
    }

    /// Only what follows a dot is reached through `Deref`.
    fn add_deref(&mut self, target: &Target) {
        let known = self.page.members.len();
        self.add_members(target);
        let added = self.page.members.split_off(known).into_iter();
        self.page.members.extend(added.filter(|it| ["field", "method"].contains(&&*it.kind)));
    }

    fn add_from_std(&mut self, path: &str) {
        let page: Arc<Option<Page>> = self.standard.page(path);
        self.page.members.extend(page.iter().flat_map(|page| &page.members).cloned());
    }
}
