//! Opens the types that a function declares around a frame point. No path leads into a function, so
//! each is exported as the associated type of an impl that is put beside it.

use syn::Item;
use syn::spanned::Spanned;
use xxhash_rust::xxh3::xxh3_64;

use super::{Impls, Opener, Openings};
use crate::outline::{InnerType, Outline};
use crate::source::FileId;
use crate::source::cfg::Cfg;
use crate::source::edits::{Cause, Edit};
use crate::source::tree::{ModulePath, Section, SourceTree, attributes};

/// The trait at the crate's root that has those impls.
pub const INNER_TYPES: &str = "__sideline_Inner";

pub struct InnerItem {
    item: Item,
    module: ModulePath,
    pub file: FileId,
    /// The offset just after it.
    pub end: usize,
    /// `None` for an impl.
    pub declared: Option<InnerType>,
}

impl InnerItem {
    /// Returns `None` unless it is an impl, or a type without parameters.
    pub fn new(item: &Item, section: &Section, function: &str) -> Option<Self> {
        let name = match item {
            Item::Struct(it) if it.generics.params.is_empty() => Some(&it.ident),
            Item::Enum(it) if it.generics.params.is_empty() => Some(&it.ident),
            Item::Impl(_) => None,
            _ => return None,
        };
        let (file, end) = (section.file, item.span().byte_range().end);
        let declared = name.map(|name| InnerType {
            name: name.to_string(),
            function: function.rsplit(':').next().unwrap_or(function).into(),
            id: xxh3_64(format!("{function} {name}").as_bytes()),
        });
        Some(Self { item: item.clone(), module: section.module.clone(), file, end, declared })
    }
}

pub fn open_inner(
    tree: &SourceTree,
    cfg: &Cfg,
    items: &[&InnerItem],
    id: &str,
    openings: &mut Openings,
) {
    // They are no items of their module, so the outline that they are added to is thrown away.
    let (outline, impls) =
        (&mut Outline { id: id.into(), ..Outline::default() }, &Impls::default());
    for &InnerItem { item, module, file, end, declared } in items {
        let (module, file, end) = (module.clone(), *file, *end);
        let section =
            &Section { module, file, items: Vec::new(), rows: 0..0, end, is_whole_module: false };
        let mut opener =
            Opener { tree, section, cfg, impls, outline, openings, within_macro: None };
        opener.open_item(item, &cfg.apply(attributes(item)).unwrap_or_default());
        if let Some(InnerType { name, id, .. }) = declared {
            let text = format!(" impl crate::{INNER_TYPES}<{id}> for () {{ type Type = {name}; }}");
            opener.edit(end..end, text, &opener.key(name));
        }
    }
    if let Some(root) = tree.sections.first().filter(|_| !items.is_empty()) {
        let text =
            format!("\n#[doc(hidden)] pub trait {INNER_TYPES}<const ID: u64> {{ type Type; }}");
        openings.edits.push(Edit::insert(root.file, root.end, text, &Cause::Required));
    }
}
