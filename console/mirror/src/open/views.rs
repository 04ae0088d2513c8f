//! Keeps glob imports from bringing in the names that were opened.
//!
//! A module's view re-exports all of the module, and then imports each opened name again with its
//! old visibility. That hides the name from whoever could not see it before.

use syn::visit::Visit;

use super::key_of;
use crate::outline::resolve::{Outlines, Resolver, Target};
use crate::outline::{Declared, Import, Kind, Module, Outline, imports_of};
use crate::source::edits::{Cause, Edit};
use crate::source::tree::SourceTree;

pub const VIEW: &str = "__sideline_view";

/// Adds a view to each module that has opened items.
pub fn add_views(tree: &SourceTree, outline: &mut Outline) -> Vec<Edit> {
    let mut edits = Vec::new();
    for section in tree.sections.iter().filter(|section| section.is_whole_module) {
        let (module, depth) = (outline.module_mut(&section.module), section.module.len());
        let hidden = module.items.iter().filter_map(|item| {
            let cause = Cause::Change(key_of(&section.module, &item.name));
            Some((hiding(item, module, depth)?, cause))
        });
        let hidden: Vec<_> = hidden.collect();
        module.has_view = !hidden.is_empty();
        if module.has_view {
            let is_at_end = section.end == tree.files[section.file].text.len();
            let gap = if is_at_end { "\n" } else { " " };
            let start = format!("{gap}#[doc(hidden)] pub mod {VIEW} {{ pub use super::*; ");
            let pieces = [(start, Cause::Required)].into_iter().chain(hidden);
            let pieces = pieces.chain([("}".into(), Cause::Required)]);
            let insert = |(text, cause)| Edit::insert(section.file, section.end, text, &cause);
            edits.extend(pieces.map(insert));
        }
    }
    edits
}

/// Returns the import that gives an item of a module at this depth its old visibility in the view.
fn hiding(item: &Declared, module: &Module, depth: usize) -> Option<String> {
    let (name, ups) = (&item.name, vec!["super"; depth + 1 - item.reach?.min(depth)].join("::"));
    let others = module.items.iter().filter(|other| other.name == *name).count() - 1
        + module.imports.iter().filter(|it| it.name.as_ref() == Some(name)).count();
    match item.kind {
        // This form leaves a function of the same name alone.
        Kind::Module | Kind::Container => {
            Some(format!("pub(in {ups}) use super::{name}::{{self}}; "))
        }
        _ => (others == 0).then(|| format!("pub(in {ups}) use super::{name}; ")),
    }
}

/// Makes each glob that imports from an opened module import from its view instead. Returns the
/// edits for this crate's modules, and those for the modules of others.
pub fn redirect_globs(tree: &SourceTree, own: &str, outlines: &Outlines) -> [Vec<Edit>; 2] {
    let (resolver, mut edits) = (Resolver::new(outlines), [Vec::new(), Vec::new()]);
    for section in &tree.sections {
        let mut imports = Imports(Vec::new());
        section.items.iter().for_each(|(item, _)| imports.visit_item(item));
        let module = Target { crate_id: own.into(), path: section.module.clone() };
        for (glob, star) in imports.0.iter().filter_map(|(it, star)| Some((it, (*star)?))) {
            let source = resolver.glob_source(&module, glob);
            if let Some(source) =
                source.filter(|it| resolver.module(it).is_some_and(|it| it.has_view))
            {
                let key = key_of(&section.module, &format!("{}::*", glob.path.join("::")));
                let cause = Cause::Change(key);
                edits[usize::from(source.crate_id != own)].push(Edit::insert(
                    section.file,
                    star,
                    format!("{VIEW}::"),
                    &cause,
                ));
            }
        }
    }
    edits
}

/// Collects the imports of an item, also those inside its functions.
struct Imports(Vec<(Import, Option<usize>)>);

impl Visit<'_> for Imports {
    fn visit_item_use(&mut self, import: &syn::ItemUse) {
        self.0.extend(imports_of(import, 0));
    }

    // A module's items are a section of their own, unless the module is inside a function.
    fn visit_item_mod(&mut self, _: &syn::ItemMod) {}
}
