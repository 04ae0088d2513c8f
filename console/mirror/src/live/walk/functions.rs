//! Adds a function to the inventory.

use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{AttrStyle, Attribute, Block, FnArg, Ident, ItemImpl, Meta, Signature};

use super::{Walk, is_exported};
use crate::live::digest::{self, Digest, Fact, Loop, hash_of};
use crate::live::guards::checks;
use crate::live::numbers::without_values;
use crate::live::statics;
use crate::live::switch::{Function, Owner, Role};
use crate::live::uses::Uses;
use crate::outline::{crate_id, real_name};
use crate::source::edits::{Cause, Edit};
use crate::source::{end, last_name, start, words};

const BUILT_IN_ATTRIBUTES: [&str; 9] =
    ["allow", "cfg", "cold", "doc", "expect", "inline", "must_use", "track_caller", "warn"];

impl Walk<'_> {
    pub(super) fn add_function(
        &mut self,
        owner: Owner<'_>,
        (of_owner, written, item_start): (&[Meta], &[Attribute], usize),
        signature: &Signature,
        body: &Block,
    ) {
        let Some(own) = self.context.cfg.apply(written) else { return };
        let attributes = [of_owner, &own].concat();
        let inner = written.iter().filter(|it| matches!(it.style, AttrStyle::Inner(_)));
        let ends =
            inner.map(|it| it.bracket_token.span.close()).chain([body.brace_token.span.open()]);
        let top = ends.map(end).max().unwrap_or_default();
        let function = Function { file: self.file, owner, attributes, top, signature, body };
        let path = self.path_of(&signature.ident);
        let mut summary = self.summarise(&function, &path);
        summary.futures = self.add_futures(&function, &path, &summary);

        let change = format!("{path} switch {:x}", summary.signature.hash);
        let (role, cause) = (self.role_of(&function), Cause::Change(change.clone()));
        let switch = function.switch(summary.signature.hash, role, self.context.cfg, &cause);
        if let Some([before, after]) = switch.filter(|_| path != "main") {
            self.inventory.edits[0].extend(before);
            self.inventory.edits[1].extend(after);
            self.inventory.switches.push((path.clone(), change));
        }
        let is_edited = self
            .context
            .originals
            .is_some_and(|it| it.get(&path).is_none_or(|it| it.0 != summary.text.hash));
        if is_edited && !summary.is_const {
            let cause = Cause::Change(format!("{path} checks {:x}", summary.text.hash));
            let checks = checks(signature, body, top).into_iter();
            self.inventory.edits[1]
                .extend(checks.map(|(at, check)| Edit::insert(self.file, at, check, &cause)));
        }
        let count = |it: &Digest| it.layouts.len() + it.functions.len();
        let known = count(&self.inventory.digest);
        self.inside(&path, |this| this.visit_block(body));
        let has_statics = self.add_macro_statics(&function, &summary);
        // rustc exports the statics of a function that other crates may inline.
        if has_statics && !summary.is_exported {
            let cause = Cause::Change(format!("{path} inline"));
            let own_hint = written.iter().find(|it| it.path().is_ident("inline"));
            let place = own_hint.map_or(item_start..item_start, |it| it.span().byte_range());
            self.inventory.edits[0].push(Edit::replace(self.file, place, "#[inline] ", &cause));
            // It is the one function that the mirror does not open.
            if path == "main" && item_start == start(signature.span()) {
                self.inventory.edits[1].push(Edit::insert(self.file, item_start, "pub ", &cause));
            }
        }
        let declares_items = has_statics || count(&self.inventory.digest) > known;
        self.inventory.digest.functions.insert(
            path,
            digest::Function { declares_items, catches: function.catches(role), ..summary },
        );
    }

    /// Returns whether a macro may declare a static in the function.
    fn add_macro_statics(&mut self, function: &Function<'_>, summary: &digest::Function) -> bool {
        let known = self.context.macro_statics.iter();
        let own = Vec::from_iter(known.filter(|path| statics::is_inside(path, &summary.name)));
        for &path in &own {
            let (attributes, signature) = (&function.attributes, function.signature);
            // The macro of an attribute is given the whole body.
            let is_built_in =
                |it: &Meta| BUILT_IN_ATTRIBUTES.iter().any(|name| it.path().is_ident(name));
            let body = match attributes.iter().all(is_built_in) && self.in_block.is_none() {
                true => statics::surroundings_in(function.body, &|name| self.is_macro_of_std(name)),
                false => function.body.to_token_stream(),
            };
            let fact = self.meaning(&quote!(#(#[#attributes])* #signature #body));
            // Several functions may have the name.
            let all = self.inventory.digest.macro_statics.entry(path.clone()).or_default();
            all.hash = hash_of((all.hash, fact.hash));
            all.words.extend(fact.words);
        }
        !own.is_empty()
    }

    /// A glob cannot hide a macro of std, since rustc calls that ambiguous.
    fn is_macro_of_std(&self, name: &str) -> bool {
        let outline = self.context.outline;
        let mut imports = outline.modules.values().flat_map(|module| &module.imports);
        outline.macro_crates.is_empty()
            && outline.all_macros.iter().all(|(own, _)| own != name)
            && imports.all(|import| import.name.as_deref() != Some(name))
    }

    fn role_of(&self, function: &Function<'_>) -> Role {
        let top = (self.file, end(function.body.brace_token.span.open()));
        let mut crates = self.context.outline.externs.values().map(|file| crate_id(file));
        if self.context.points.iter().any(|point| point.position() == top) {
            Role::Frame
        } else if matches!(function.owner, Owner::Module)
            && crates.any(|id| matches!(real_name(&id), "bevy" | "bevy_ecs"))
        {
            Role::System
        } else {
            Role::Plain
        }
    }

    fn summarise(&mut self, function: &Function<'_>, path: &str) -> digest::Function {
        let Function { signature, body, owner, .. } = *function;
        // Its own name is left out, so that it does not seem to call itself.
        let unnamed =
            Signature { ident: Ident::new("_", signature.ident.span()), ..signature.clone() };
        let attributes = &function.attributes;
        let (reader, whole) = (self.reader, quote!(#(#[#attributes])* #unnamed #body));
        let inside = start(body.brace_token.span.open())..end(body.brace_token.span.close());
        let points = self.context.points.iter().enumerate().filter(|(_, point)| {
            let (file, at) = point.position();
            file == self.file && inside.contains(&at)
        });
        let (mut loops, mut starts) = (Vec::new(), Vec::new());
        for (position, main_loop) in
            points.clone().filter_map(|(at, it)| Some((at, it.main_loop.as_ref()?)))
        {
            let around =
                reader.text(&without_values(quote!(#unnamed #body)), &[main_loop.inside.start]);
            let text = &main_loop.text;
            let body =
                reader.text(&text.parse::<proc_macro2::TokenStream>().unwrap_or_default(), &[]);
            loops.push(Loop { key: None, may_borrow: true, body, around });
            starts.push(main_loop.inside.start);
            self.inventory.loops.push((path.into(), position));
        }

        let mut uses = Uses::default();
        uses.visit_signature(signature);
        uses.visit_block(body);
        let closures = (!uses.closures.is_empty()).then(|| reader.text(&uses.closures, &[]));
        let digest = &mut self.inventory.digest;
        digest.held.extend(uses.held());
        digest.spawned.extend(words(uses.spawned.clone()));
        digest.lasting.extend(closures.iter().flat_map(|it| it.words.clone()));
        if path == "main" {
            digest.lasting.extend(reader.text(&uses.loops, &[]).words);
        }

        let text = reader.text(&whole, &[]);
        let owner_name = match owner {
            Owner::Impl(block) if let syn::Type::Path(it) = &*block.self_ty => {
                Some(last_name(&it.path))
            }
            Owner::Trait(declared) => Some(declared.ident.to_string()),
            _ => None,
        };
        let name = signature.ident.to_string();
        let is_of_trait =
            matches!(owner, Owner::Trait(_) | Owner::Impl(ItemImpl { trait_: Some(_), .. }));
        digest::Function {
            shown: owner_name.as_ref().map_or(name.clone(), |owner| format!("{owner}::{name}")),
            name,
            owner: owner_name.filter(|_| signature.receiver().is_none() && !is_of_trait),
            signature: self.signature_of(function, path),
            set_up: if starts.is_empty() { text.hash } else { reader.text(&whole, &starts).hash },
            text,
            closures,
            takers: uses.takers(),
            called: uses.called,
            futures: None,
            loops,
            trait_impl: is_of_trait.then(|| self.scope.trim_end_matches(':').into()),
            place: (self.context.tree.files[self.file].path.clone(), inside.start),
            module: self.module.path.clone(),
            is_switched: false,
            declares_items: false,
            catches: false,
            is_const: signature.constness.is_some(),
            is_generic: !function.generic_types().is_empty() || function.has_impl_trait(),
            is_exported: is_exported(&function.attributes),
            is_async: signature.asyncness.is_some(),
            is_opaque: words(signature.output.to_token_stream()).iter().any(|it| it == "impl"),
            has_loop: !uses.loops.is_empty(),
            has_for: uses.has_for,
            has_point: points.count() > 0,
        }
    }

    /// Hashes all that a caller relies on. The names of the parameters are no part of that.
    fn signature_of(&self, function: &Function<'_>, path: &str) -> Fact {
        let Signature { asyncness, safety, abi, ident, generics, inputs, output, .. } =
            function.signature;
        let types = inputs.iter().map(|parameter| match parameter {
            FnArg::Receiver(it) if matches!(it.kind, syn::ReceiverKind::Value) => quote!(Self),
            FnArg::Receiver(it) => it.to_token_stream(),
            FnArg::Typed(syn::PatType { attrs, ty, .. }) => quote!(#(#attrs)* #ty),
        });
        let (header, of_owner, place) = match function.owner {
            Owner::Impl(it @ ItemImpl { trait_: Some((implemented, _)), self_ty, .. }) => {
                // The instance tells the types apart, unless they differ only in lifetimes.
                let has_lifetime = self_ty.to_token_stream().to_string().contains('\'');
                let owner = has_lifetime.then_some(self_ty);
                (quote!(#implemented #owner), Some(&it.generics), String::new())
            }
            Owner::Trait(it) => (it.ident.to_token_stream(), Some(&it.generics), String::new()),
            Owner::Impl(it) => (it.self_ty.to_token_stream(), Some(&it.generics), String::new()),
            Owner::Module | Owner::Block => {
                (quote!(), None, format!("{} {path}", self.module.crate_id))
            }
        };
        let bounds = of_owner.into_iter().chain([generics]).map(|it| &it.where_clause);
        let code = quote!(#header #of_owner #asyncness #safety #abi #generics (#(#types),*) #output #(#bounds)*);
        let Fact { hash, words } = self.meaning(&code);
        // Two crates can each have an impl that the other cannot see.
        let home = matches!(function.owner, Owner::Impl(ItemImpl { trait_: None, .. }))
            .then_some(&self.module.crate_id);
        let scope = self.in_block.map(|_| &self.scope);
        Fact { hash: hash_of((hash, ident.to_string(), place, home, scope)), words }
    }
}
