//! Opens items, fields and the members of impls.

use proc_macro2::Span;
use sideline_common::messages::project::USE_MARKER;
use syn::spanned::Spanned;
use syn::{Field, ForeignItem, Ident, ImplItem, Item, Meta, Signature, Visibility};

use super::{Opener, key_of};
use crate::outline::{Declared, Import, Kind, imports_of, reach};
use crate::source::{last_name, start, words};

/// What a visibility is written on.
pub(super) struct Subject<'a> {
    pub name: String,
    pub visibility: &'a Visibility,
    /// The token before which a missing visibility goes.
    pub first: Span,
    pub attributes: &'a [Meta],
}

impl Opener<'_> {
    pub(super) fn open_item(&mut self, item: &Item, attributes: &[Meta]) {
        let (visibility, first, name, kind) = match item {
            Item::Const(it) => (&it.vis, it.const_token.span, &it.ident, Kind::Value),
            Item::Static(it) => (&it.vis, it.static_token.span, &it.ident, Kind::Value),
            Item::Fn(it) => (&it.vis, first_token(&it.sig), &it.sig.ident, Kind::Value),
            Item::Type(it) => (&it.vis, it.type_token.span, &it.ident, Kind::Type),
            Item::Mod(it) => (&it.vis, it.mod_token.span, &it.ident, Kind::Module),
            Item::Trait(it) => {
                let first = it.unsafety.map_or(it.trait_token.span, |word| word.span);
                (&it.vis, first, &it.ident, Kind::Container)
            }
            Item::Struct(it) => {
                self.note_ecs_type(&it.ident, &it.generics, attributes);
                self.open_fields(&it.ident, it.fields.iter(), attributes);
                (&it.vis, it.struct_token.span, &it.ident, Kind::Type)
            }
            Item::Union(it) => {
                self.open_fields(&it.ident, it.fields.named.iter(), attributes);
                (&it.vis, it.union_token.span, &it.ident, Kind::Type)
            }
            Item::Enum(it) => {
                self.note_ecs_type(&it.ident, &it.generics, attributes);
                (&it.vis, it.enum_token.span, &it.ident, Kind::Container)
            }
            Item::Impl(block) if block.trait_.is_none() => return self.open_impl(block),
            Item::ForeignMod(block) => return self.open_foreign(block),
            Item::Macro(call) => return self.open_macro(call, attributes),
            Item::Use(_) | Item::ExternCrate(_) => return self.note_import(item, attributes),
            _ => return,
        };
        // A test exists only in some builds, and an attribute such as an engine's may rename `main`.
        let is_main = self.section.module.is_empty() && name == "main";
        if name == "_" || is_main || has(attributes, "test") || has(attributes, "bench") {
            return;
        }
        self.declare(Subject { name: name.to_string(), visibility, first, attributes }, kind);
        if self.within_macro.is_none() {
            self.add_debug(item, attributes);
        }
        for exhaustive in attributes.iter().filter(|it| it.path().is_ident("non_exhaustive")) {
            let key = self.key(&format!("{name}#non_exhaustive"));
            self.edit(exhaustive.span().byte_range(), "allow()", &key);
        }
    }

    /// Opens an item of the module, and adds it to the outline.
    pub(super) fn declare(&mut self, subject: Subject<'_>, kind: Kind) {
        // No view can hide what a macro declares, because its name is not known.
        let is_marked = self.within_macro.is_some() && kind != Kind::Module;
        if self.within_macro.is_none() {
            let reach = reach(subject.visibility, self.section.module.len());
            let declared = Declared { name: subject.name.clone(), kind, reach };
            self.outline.module_mut(&self.section.module).items.push(declared);
        }
        self.make_public(subject, is_marked);
    }

    fn make_public(&mut self, subject: Subject<'_>, is_marked: bool) {
        let (key, module) = (self.key(&subject.name), &self.section.module);
        let written = match subject.visibility {
            Visibility::Inherited => start(subject.first)..start(subject.first),
            written => written.span().byte_range(),
        };
        let is_variable = self.tree.files[self.section.file].text[written.clone()].starts_with('$');
        let visibility = if is_variable { &Visibility::Inherited } else { subject.visibility };
        // A `$vis` that a call may fill is left to that call, since its uses could not be judged.
        let is_unknown =
            is_variable && self.within_macro.as_ref().is_some_and(|it| it.is_given_pub);
        if is_unknown || reach(visibility, module.len()).is_none() {
            return;
        }
        let mut text = String::from("pub ");
        if is_marked && !has(subject.attributes, "deprecated") {
            let note = format!("{USE_MARKER} {} {key}", self.outline.id);
            text = format!("#[deprecated(note = {note:?})] pub ");
            let homes =
                self.within_macro.as_ref().map_or(std::slice::from_ref(module), |it| &it.callers);
            let within = homes.iter().map(|home| {
                home.iter().take(reach(visibility, home.len()).unwrap_or(0)).cloned().collect()
            });
            self.openings.marked.entry(key.clone()).or_default().extend(within);
        }
        self.edit(written, text, &key);
    }

    fn note_ecs_type(&mut self, name: &Ident, generics: &syn::Generics, attributes: &[Meta]) {
        let is_of_ecs = derived(attributes).iter().any(|it| it == "Component" || it == "Resource");
        if is_of_ecs && generics.params.is_empty() && self.within_macro.is_none() {
            self.outline.ecs_types.push(key_of(&self.section.module, &name.to_string()));
        }
    }

    fn open_fields<'f>(
        &mut self,
        owner: &Ident,
        fields: impl Iterator<Item = &'f Field>,
        attributes: &[Meta],
    ) {
        let derives_deref = derived(attributes).iter().any(|name| name.contains("Deref"));
        let may_deref = derives_deref
            || self.within_macro.is_some()
            || self.impls.deref.contains(&owner.to_string());
        let cfg = self.cfg;
        let active = fields.filter_map(|field| Some((field, cfg.apply(&field.attrs)?)));
        let mut named = Vec::new();
        for (at, (field, attributes)) in active.enumerate() {
            let name = field.ident.as_ref().map_or(at.to_string(), Ident::to_string);
            let first = field.ident.as_ref().map_or_else(|| field.ty.span(), Ident::span);
            if field.ident.is_some() && self.within_macro.is_none() {
                named.push((name.clone(), self.tree.text(self.section.file, &field.ty).into()));
            }
            let (name, visibility) = (format!("{owner}.{name}"), &field.vis);
            self.make_public(
                Subject { name, visibility, first, attributes: &attributes },
                may_deref,
            );
        }
        if !named.is_empty() {
            self.outline.fields.insert(key_of(&self.section.module, &owner.to_string()), named);
        }
    }

    fn open_impl(&mut self, block: &syn::ItemImpl) {
        let owner = match &*block.self_ty {
            syn::Type::Path(owner) => last_name(&owner.path),
            _ => "impl".into(),
        };
        for member in &block.items {
            let (attributes, visibility, first, name) = match member {
                ImplItem::Fn(it) => (&it.attrs, &it.vis, first_token(&it.sig), &it.sig.ident),
                ImplItem::Const(it) => (&it.attrs, &it.vis, it.const_token.span, &it.ident),
                _ => continue,
            };
            if let Some(attributes) = &self.cfg.apply(attributes) {
                let name = format!("{owner}::{name}");
                self.make_public(Subject { name, visibility, first, attributes }, true);
            }
        }
    }

    fn open_foreign(&mut self, block: &syn::ItemForeignMod) {
        for item in &block.items {
            let (attributes, visibility, first, name) = match item {
                ForeignItem::Fn(it) => (&it.attrs, &it.vis, first_token(&it.sig), &it.sig.ident),
                ForeignItem::Static(it) => (&it.attrs, &it.vis, it.static_token.span, &it.ident),
                _ => continue,
            };
            if let Some(attributes) = &self.cfg.apply(attributes) {
                let name = name.to_string();
                self.declare(Subject { name, visibility, first, attributes }, Kind::Value);
            }
        }
    }

    fn note_import(&mut self, item: &Item, attributes: &[Meta]) {
        let module = &self.section.module;
        let imports = match item {
            _ if self.within_macro.is_some() => return,
            Item::Use(import) => {
                imports_of(import, module.len()).into_iter().map(|(it, _)| it).collect()
            }
            Item::ExternCrate(it) => {
                let name = it.rename.as_ref().map_or(&it.ident, |(_, name)| name).to_string();
                let (real, reach) = (it.ident.to_string(), reach(&it.vis, module.len()));
                self.outline
                    .macro_crates
                    .extend(has(attributes, "macro_use").then(|| real.clone()));
                let path = if real == "self" { "crate".into() } else { format!("::{real}") };
                let path = path.split("::").map(str::to_owned).collect();
                // At the root, it also gives the crate that name in every module.
                if let Some(file) = self.outline.externs.get(&real).filter(|_| module.is_empty()) {
                    self.outline.externs.insert(name.clone(), file.clone());
                }
                vec![Import { name: Some(name), path, reach }]
            }
            _ => Vec::new(),
        };
        self.outline.module_mut(module).imports.extend(imports);
    }
}

pub(super) fn has(attributes: &[Meta], name: &str) -> bool {
    attributes.iter().any(|meta| last_name(meta.path()) == name)
}

/// Returns the words in the arguments of the attributes with this name.
pub(super) fn arguments(attributes: &[Meta], name: &str) -> Vec<String> {
    let lists = attributes.iter().filter_map(|meta| meta.require_list().ok());
    lists.filter(|it| it.path.is_ident(name)).flat_map(|it| words(it.tokens.clone())).collect()
}

pub(super) fn derived(attributes: &[Meta]) -> Vec<String> {
    arguments(attributes, "derive")
}

fn first_token(signature: &Signature) -> Span {
    let safety = match &signature.safety {
        syn::Safety::Default => None,
        written => Some(written.span()),
    };
    (signature.constness.map(|word| word.span))
        .or(signature.asyncness.map(|word| word.span))
        .or(safety)
        .or(signature.abi.as_ref().map(|abi| abi.extern_token.span))
        .unwrap_or(signature.fn_token.span)
}
