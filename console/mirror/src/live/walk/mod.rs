//! Visits every item of a crate, also inside functions, and collects its edits and its digest.

mod constants;
mod defaults;
mod functions;
mod futures;
mod macros;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{
    Expr, ImplItem, Item, ItemImpl, ItemTrait, Meta, Signature, TraitItem, Type, Visibility,
};

use self::constants::Constant;
use self::defaults::Defaults;
use self::futures::Marks;
pub use self::macros::list_macros;
use super::digest::{Digest, Fact, Layout, LayoutKind, Value, Words, hash_of};
use super::meaning::Reader;
use super::probe::Probe;
use super::statics;
use super::switch::Owner;
use super::uses::Uses;
use crate::open::key_of;
use crate::outline::Outline;
use crate::outline::resolve::{Outlines, Target};
use crate::points::Point;
use crate::points::lending::Verdicts;
use crate::source::cfg::Cfg;
use crate::source::edits::Edit;
use crate::source::tree::{SourceTree, attributes};
use crate::source::{FileId, last_name, start};

#[derive(Default)]
pub struct Inventory {
    /// The edits that go before those of the frame points, and those that go after them.
    pub edits: [Vec<Edit>; 2],
    /// The edits that give constants other values, each with the id of its probe.
    pub probes: Vec<(u64, Edit)>,
    pub digest: Digest,
    /// The path of each function that has a switch, with the key of that change.
    switches: Vec<(String, String)>,
    /// The path of the function of each main loop, with the position of its point.
    loops: Vec<(String, usize)>,
    marks: Vec<Marks>,
    constants: Vec<Constant>,
    /// The hash of each function's text, and of what its futures depend on.
    pub hashes: Hashes,
    pub defaults: Defaults,
}

pub type Hashes = BTreeMap<String, (u64, Option<u64>)>;

/// What is the same for all items of a crate.
pub struct Context<'a> {
    pub tree: &'a SourceTree,
    pub cfg: &'a Cfg,
    pub outlines: &'a Outlines,
    pub outline: &'a Outline,
    pub points: &'a [Point],
    pub probes: &'a [Probe],
    /// The paths of the statics that earlier builds have found inside functions, and not in the source.
    pub macro_statics: &'a Words,
    /// Those of the functions as the running game was started with them, if this is an edit.
    pub originals: Option<&'a Hashes>,
    pub first_defaults: Defaults,
    /// The included files that have changed since then, each with its hash.
    pub changed_files: BTreeMap<PathBuf, u64>,
}

struct Walk<'a> {
    context: &'a Context<'a>,
    reader: &'a Reader<'a>,
    inventory: &'a mut Inventory,
    file: FileId,
    module: Target,
    /// The path of the module, function or constant that is being visited.
    scope: String,
    /// A hash of the imports and types of the blocks around. It is `None` outside any block.
    in_block: Option<u64>,
    /// How often each path has been given out.
    taken: &'a mut BTreeMap<String, usize>,
}

impl Inventory {
    pub fn of(context: &Context<'_>, is_dyn_optional: bool) -> Self {
        let (mut inventory, mut taken) = (Self::default(), BTreeMap::new());
        let (tree, reader) = (context.tree, &Reader::new(context.outlines));
        for section in &tree.sections {
            let module =
                Target { crate_id: context.outline.id.clone(), path: section.module.clone() };
            let (inventory, taken, scope) =
                (&mut inventory, &mut taken, key_of(&section.module, ""));
            let file = section.file;
            let mut walk =
                Walk { context, reader, inventory, file, module, scope, in_block: None, taken };
            section.items.iter().for_each(|(item, _)| walk.visit_item(item));
        }
        let digest = &mut inventory.digest;
        digest.trait_objects.extend(reader.trait_objects.take());
        if is_dyn_optional {
            let of_functions = digest.functions.values().map(|it| &it.text);
            let facts = of_functions.chain(digest.layouts.values().map(|it| &it.fact));
            let facts = facts.chain(digest.values.values().map(|it| &it.fact));
            digest.trait_objects.extend(facts.flat_map(|fact| fact.words.clone()));
        }
        // A trait object may be written with the name that an import has given the trait.
        let imports = context.outline.modules.values().flat_map(|module| &module.imports);
        let renamed = imports.filter(|it| {
            it.name.as_ref().is_some_and(|name| name != "_" && Some(name) != it.path.last())
        });
        digest.trait_objects.extend(renamed.filter_map(|import| import.path.last().cloned()));
        inventory.probes = inventory.tune_constants(context.probes);
        inventory.mark_futures(context);
        inventory
    }

    /// Completes the digest with what has been taken back.
    pub fn settle(&mut self, points: &[Point], left_out: &BTreeSet<String>, verdicts: &Verdicts) {
        for (path, change) in &self.switches {
            let function = self.digest.functions.entry(path.clone());
            function.and_modify(|function| function.is_switched = !left_out.contains(change));
        }
        self.settle_marks(left_out);
        for (path, function) in &mut self.digest.functions {
            let own =
                self.loops.iter().filter(|(owner, _)| owner == path).map(|(_, at)| &points[*at]);
            for (summary, point) in function.loops.iter_mut().zip(own) {
                let Some(main_loop) = point.switched_loop(left_out) else { continue };
                summary.key = Some(main_loop.key(&point.locals, verdicts));
                summary.may_borrow = main_loop.may_borrow(&point.locals, verdicts);
            }
        }
    }
}

impl Walk<'_> {
    /// Returns a path in the present scope that nothing else has.
    fn path_of(&mut self, name: &dyn std::fmt::Display) -> String {
        let path = format!("{}{name}", self.scope);
        let earlier = self.taken.entry(path.clone()).and_modify(|count| *count += 1).or_default();
        if *earlier == 0 { path } else { format!("{path}#{earlier}") }
    }

    fn meaning(&self, code: &dyn ToTokens) -> Fact {
        let Fact { hash, words } = self.reader.meaning(&self.module, code);
        Fact { hash: self.in_block.map_or(hash, |around| hash_of((hash, around))), words }
    }

    fn add_layout(&mut self, description: String, code: &dyn ToTokens, kind: LayoutKind) {
        let fact = self.meaning(code);
        self.inventory.digest.layouts.insert(description, Layout { fact, kind });
    }

    fn add_type(&mut self, word: &str, name: &dyn std::fmt::Display, code: &dyn ToTokens) {
        let description = format!("the {word} `{}`", self.path_of(name));
        self.add_layout(description, code, LayoutKind::Written);
    }

    /// Adds a constant or a static, and returns its path.
    fn add_value(
        &mut self,
        name: &syn::Ident,
        (kind, value): (&Type, &Expr),
        is_static: bool,
    ) -> String {
        let path = self.path_of(name);
        let (declared, fact) = (self.meaning(kind).hash, self.meaning(&quote!(#kind #value)));
        if is_static {
            self.add_layout(format!("the type of `{path}`"), kind, LayoutKind::Written);
        }
        if !is_static {
            self.inventory.constants.push(Constant::new(&path, self.file, kind, value));
        }
        let mut uses = Uses::default();
        uses.visit_expr(value);
        self.inventory.digest.held.extend(uses.held());
        let summary = Value { name: name.to_string(), is_static, declared, fact };
        self.inventory.digest.values.insert(path.clone(), summary);
        self.inside(&path, |this| this.visit_expr(value));
        path
    }

    /// Notes a static that rustc names after its module.
    fn add_module_static(&mut self, name: &str, value: Option<String>) {
        let path = format!("{}::{}{name}", self.context.outline.name, self.scope).replace("r#", "");
        self.inventory.digest.statics.insert(path, value);
    }

    fn add_static(&mut self, item: &syn::ItemStatic, applied: &[Meta]) {
        let path = self.add_value(&item.ident, (&item.ty, &item.expr), true);
        let (mutability, kind) = (&item.mutability, &item.ty);
        // Only a `mut` may put the same type into memory that can be written.
        self.add_layout(
            format!("the type of `{path}`"),
            &quote!(#mutability #kind),
            LayoutKind::Written,
        );
        if is_exported(applied) {
            self.inventory.digest.statics.insert(item.ident.to_string(), Some(path));
        } else if self.in_block.is_some() {
            let symbol = statics::symbol_start(hash_of((&self.module.crate_id, &path)))
                + &item.ident.to_string();
            self.inventory.edits[0].push(statics::export(self.file, item, &symbol));
            self.inventory.digest.statics.insert(symbol, Some(path));
        } else {
            self.add_module_static(&item.ident.to_string(), Some(path));
        }
    }

    fn inside(&mut self, path: &str, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.scope, format!("{path}::"));
        visit(self);
        self.scope = outer;
    }

    fn add_impl(&mut self, block: &ItemImpl, applied: &[Meta]) {
        let (owner, implemented) = (&block.self_ty, block.trait_.as_ref().map(|(path, _)| path));
        let header = implemented.map_or(quote!(#owner), |path| quote!(<#owner as #path>));
        let path = self.scope.clone() + &compact(&header);
        let is_foreign =
            implemented.is_some_and(|it| !self.reader.is_in_workspace(&self.module, it));
        self.inside(&path, |this| {
            for member in &block.items {
                match member {
                    ImplItem::Fn(it) => this.add_function(
                        Owner::Impl(block),
                        (applied, &it.attrs, start_of(&it.vis, &it.sig)),
                        &it.sig,
                        &it.block,
                    ),
                    ImplItem::Type(it) => this.add_type("type", &it.ident, it),
                    // Another crate may have laid its memory out by this constant.
                    ImplItem::Const(it) if is_foreign => this.add_type("constant", &it.ident, it),
                    ImplItem::Const(it) => _ = this.add_value(&it.ident, (&it.ty, &it.expr), false),
                    ImplItem::Macro(it) => this.add_item_macro(&it.mac),
                    _ => {}
                }
            }
        });
    }

    fn add_trait(&mut self, declared: &ItemTrait, applied: &[Meta]) {
        let ItemTrait { ident, generics, supertraits, .. } = declared;
        let bounds = &generics.where_clause;
        let mut code = quote!(#generics #supertraits #bounds);
        let kind = LayoutKind::Trait(ident.to_string(), self.reader.text(&code, &[]).words);
        let path = self.path_of(ident);
        self.inside(&path, |this| {
            for member in &declared.items {
                match member {
                    TraitItem::Fn(it) => {
                        code.extend(it.attrs.iter().map(ToTokens::to_token_stream));
                        it.sig.to_tokens(&mut code);
                        if let Some(body) = &it.default {
                            this.add_function(
                                Owner::Trait(declared),
                                (applied, &it.attrs, start_of(&Visibility::Inherited, &it.sig)),
                                &it.sig,
                                body,
                            );
                        }
                    }
                    TraitItem::Const(it) if let Some((_, value)) = &it.default => {
                        this.add_value(&it.ident, (&it.ty, value), false);
                    }
                    other => other.to_tokens(&mut code),
                }
            }
        });
        // An attribute macro may make trait objects of it.
        let is_plain =
            |it: &Meta| super::meaning::INERT_ATTRIBUTES.contains(&&*last_name(it.path()));
        let kind = if applied.iter().all(is_plain) { kind } else { LayoutKind::Written };
        self.add_layout(format!("the trait `{path}`"), &code, kind);
    }
}

impl Visit<'_> for Walk<'_> {
    fn visit_item(&mut self, item: &Item) {
        let Some(applied) = &self.context.cfg.apply(attributes(item)) else { return };
        match item {
            Item::Struct(it) => self.add_type("struct", &it.ident, it),
            Item::Enum(it) => self.add_type("enum", &it.ident, it),
            Item::Union(it) => self.add_type("union", &it.ident, it),
            Item::Type(it) => self.add_type("type", &it.ident, it),
            Item::Const(it) => _ = self.add_value(&it.ident, (&it.ty, &it.expr), false),
            Item::Static(it) => self.add_static(it, applied),
            Item::Trait(it) => self.add_trait(it, applied),
            Item::Impl(it) => self.add_impl(it, applied),
            Item::Fn(it) => {
                let owner = if self.in_block.is_some() { Owner::Block } else { Owner::Module };
                self.add_function(
                    owner,
                    (&[], &it.attrs, start_of(&it.vis, &it.sig)),
                    &it.sig,
                    &it.block,
                );
            }
            Item::Macro(it) => match &it.ident {
                Some(name) => self.add_rules(name, &it.mac),
                None => self.add_item_macro(&it.mac),
            },
            // The items of any other module are a section of their own.
            Item::Mod(it) if self.in_block.is_some() => {
                let path = self.path_of(&it.ident);
                self.inside(&path, |this| visit::visit_item_mod(this, it));
            }
            _ => {}
        }
    }

    fn visit_block(&mut self, block: &syn::Block) {
        let outer = self.in_block;
        let declared = block.stmts.iter().filter_map(|statement| match statement {
            syn::Stmt::Item(Item::Use(it)) => Some(self.meaning(it).hash),
            syn::Stmt::Item(Item::Struct(it)) => Some(hash_of(it.ident.to_string())),
            syn::Stmt::Item(Item::Enum(it)) => Some(hash_of(it.ident.to_string())),
            syn::Stmt::Item(Item::Type(it)) => Some(hash_of(it.ident.to_string())),
            _ => None,
        });
        self.in_block =
            Some(declared.fold(outer.unwrap_or_default(), |all, one| hash_of((all, one))));
        visit::visit_block(self, block);
        self.in_block = outer;
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.add_inner_macro(call);
    }
}

/// Returns the offset of a function, after its attributes.
fn start_of(visibility: &Visibility, signature: &Signature) -> usize {
    start(if matches!(visibility, Visibility::Inherited) {
        signature.span()
    } else {
        visibility.span()
    })
}

/// Returns whether the attributes give an item's symbol its name.
fn is_exported(attributes: &[Meta]) -> bool {
    let words = crate::source::words(attributes.iter().map(Meta::to_token_stream).collect());
    words.iter().any(|word| word == "no_mangle" || word == "export_name")
}

/// Prints tokens with spaces only between words.
fn compact(code: &dyn ToTokens) -> String {
    let text = code.to_token_stream().to_string();
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    text.split(' ').fold(String::new(), |all, piece| {
        let is_apart = all.ends_with(is_word) && piece.starts_with(is_word) || piece == "as";
        all + if is_apart { " " } else { "" } + piece
    })
}
