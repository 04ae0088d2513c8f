//! Writes a crate that has some functions of a file in their rows, inside copies of their modules
//! that import what the originals have. A method becomes one of an extension trait.

use std::fmt::Write;

use quote::{ToTokens, quote};
use sideline_common::messages::edit::SWITCHES_SYMBOL;
use syn::spanned::Spanned;
use syn::{FnArg, Signature};

use super::diff::Changed;
use crate::live::digest::Words;
use crate::live::{Reader, checks};
use crate::outline::resolve::{Outlines, Resolver, Target};
use crate::outline::{CrateId, Kind, Outline};
use crate::points;
use crate::scope::Names;
use crate::source::edits::{Cause, Edit, Edited};
use crate::source::start;

pub struct Skeleton {
    pub source: String,
    pub functions: usize,
}

struct Imports<'a> {
    outlines: &'a Outlines,
    resolver: Resolver<'a>,
    /// Only these names are imported, apart from what may be a trait.
    words: Words,
    macros: Words,
}

impl Skeleton {
    /// Each function comes with the key of its switch.
    pub fn new(
        outlines: &Outlines,
        module: &Target,
        text: &str,
        functions: &[(Changed<'_>, u64)],
    ) -> Option<Self> {
        let outline = outlines.get(&module.crate_id).filter(|it| !it.imports_from_root)?;
        let (reader, mut words) = (Reader::new(outlines), Words::new());
        let (mut edits, mut copied, mut switches) = (Vec::new(), 0, String::new());
        for (number, (function, key)) in functions.iter().enumerate() {
            let Changed { owner, signature, body } = function;
            let header = owner.map(|it| {
                [
                    it.generics.to_token_stream(),
                    it.generics.where_clause.to_token_stream(),
                    it.self_ty.to_token_stream(),
                ]
            });
            let header = header.iter().flatten();
            words.extend(reader.text(&quote!(#(#header)* #signature #body), &[]).words);
            let (opening, closing) = surround(function, number, *key);
            let name = format!("__sideline_{number}_{}", signature.ident).replace("r#", "");
            let (whole, ident) =
                (start(signature.span())..function.range().end, signature.ident.span());
            let replace = |range, text: &str| Edit::replace(0, range, text, &Cause::Required);
            // The gap keeps its line breaks, and the opening must come after them.
            edits.extend([
                replace(copied..whole.start, ""),
                replace(whole.start..whole.start, &opening.replace("{name}", &name)),
            ]);
            edits.extend([
                replace(ident.byte_range(), &name),
                replace(whole.end..whole.end, &closing.replace("{name}", &name)),
            ]);
            let checks = checks(signature, body, function.range().start + 1);
            edits.extend(checks.into_iter().map(|(at, check)| replace(at..at, check)));
            edits.extend(points::hide_input_in(body.to_token_stream(), outline));
            let _ = write!(switches, "__sideline_switch_{number}(), ");
            copied = whole.end;
        }
        edits.push(Edit::replace(0, copied..text.len(), "", &Cause::Required));
        let functions_text = Edited::new(text, edits.iter().collect()).text;

        let (resolver, macros) = (Resolver::new(outlines), Words::new());
        let mut imports = Imports { outlines, resolver, words, macros };
        let mut source = imports.macros_of(module, &reader)?;
        for depth in 0..=module.path.len() {
            let child = module.path.get(depth);
            source += &imports.of(&module.ancestor(depth), child);
            source.extend(child.map(|child| format!("pub mod {child} {{ ")));
        }
        (!source.contains('\n')).then_some(())?;
        let count = functions.len();
        let _ = write!(
            source,
            "{functions_text}\n#[unsafe(no_mangle)] static mut {SWITCHES_SYMBOL}: [__sideline::Switch; {count}] = [{switches}]; {}",
            "}".repeat(module.path.len())
        );
        Some(Self { source, functions: count })
    }
}

/// Returns what comes before every skeleton of the crate.
pub fn preamble(outline: &Outline) -> String {
    let others =
        outline.macro_crates.iter().map(|it| format!("#[macro_use] extern crate {it} as _; "));
    format!("#[macro_use] extern crate {}; {}", crate_name(&outline.id), String::from_iter(others))
}

/// Returns the name by which a skeleton knows a crate.
pub fn crate_name(id: &CrateId) -> String {
    match &**id {
        "std" | "core" | "alloc" => id.replace("alloc", "std"),
        _ => format!("__sideline_{}", id.replace('-', "_")),
    }
}

fn path_of(target: &Target) -> String {
    let start = format!("::{}", crate_name(&target.crate_id));
    target.path.iter().fold(start, |path, name| format!("{path}::{name}"))
}

/// Returns the text before and after a function. `{name}` stands for the name that it gets.
fn surround(
    Changed { owner, signature, .. }: &Changed<'_>,
    number: usize,
    key: u64,
) -> (String, String) {
    let switch = |generics: &str, bounds: &str, path: &str, instance: &str| {
        format!(
            " const fn __sideline_switch_{number}{generics}() -> __sideline::Switch {bounds} {{ \
             __sideline::Switch(__sideline::SWITCH_MARK, {key}, {path} as *const (), {instance}) }} "
        )
    };
    let Some(block) = owner else {
        return (String::new(), switch("", "", "{name}", "__sideline::None"));
    };
    let (declared, used, bounds) = block.generics.split_for_impl();
    let [declared, used, bounds, kind] =
        [&declared as &dyn ToTokens, &used, &bounds, &block.self_ty]
            .map(|it| it.to_token_stream().to_string());
    let extension = format!("__sideline_Extension{number}");
    let instance = match block.trait_ {
        Some(_) => format!("__sideline::Some(__sideline::Instance::of::<(*const {kind},)>)"),
        None => "__sideline::None".into(),
    };
    let opening = format!(
        " trait {extension}{declared}: ::core::marker::Sized {bounds} {{ {}; }} \
         impl{declared} {extension}{used} for {kind} {bounds} {{ ",
        declaration(signature)
    );
    let path = format!("<{kind} as {extension}{used}>::{{name}}");
    (opening, " }".to_owned() + &switch(&declared, &bounds, &path, &instance))
}

/// Returns the signature without patterns, which only a function with a body may have.
fn declaration(signature: &Signature) -> String {
    let Signature { safety, abi, generics, inputs, output, .. } = signature;
    let inputs = inputs.iter().map(|parameter| match parameter {
        FnArg::Receiver(it) if matches!(it.kind, syn::ReceiverKind::Value) => quote!(self),
        FnArg::Receiver(it) => it.to_token_stream(),
        FnArg::Typed(syn::PatType { attrs, ty, .. }) => quote!(#(#attrs)* _: #ty),
    });
    let bounds = &generics.where_clause;
    format!(
        "{} fn {{name}}{}",
        quote!(#safety #abi),
        quote!(#generics (#(#inputs),*) #output #bounds)
    )
}

impl Imports<'_> {
    /// Repeats the crate's private macros that the code uses. Which of two namesakes is meant would
    /// depend on the order of the modules.
    fn macros_of(&mut self, module: &Target, reader: &Reader<'_>) -> Option<String> {
        let (outline, mut text) = (&self.outlines[&module.crate_id], String::new());
        while let Some(used) = (outline.macros.iter())
            .find(|it| self.words.contains(&it.name) && !self.macros.contains(&it.name))
        {
            (outline.all_macros.iter().filter(|(name, _)| *name == used.name).count() == 1)
                .then_some(())?;
            let rules = used.rules.replace("$ crate", "$crate");
            self.words
                .extend(reader.text(&rules.parse::<proc_macro2::TokenStream>().ok()?, &[]).words);
            self.macros.insert(used.name.clone());
            let _ = write!(text, "macro_rules! {} {{ {rules} }} ", used.name);
        }
        Some(text)
    }

    /// Returns the imports of a module. `child` is the module that the skeleton has inside it.
    fn of(&self, module: &Target, child: Option<&String>) -> String {
        let Names { named, globs, unresolved, .. } = Names::of(&self.resolver, module, &[]);
        let mut text = String::new();
        let is_reached =
            child.is_none() || ["crate", "super"].iter().any(|it| self.words.contains(*it));
        for (name, target) in named.iter().filter(|(name, _)| is_reached && Some(name) != child) {
            let parent =
                self.resolver.module(&target.ancestor(target.path.len().saturating_sub(1)));
            let declared = parent
                .and_then(|it| it.items.iter().find(|it| Some(&it.name) == target.path.last()));
            let may_be_trait =
                child.is_none() && declared.is_none_or(|it| it.kind == Kind::Container);
            let is_private_macro = parent.is_some()
                && declared.is_none()
                && self.outlines[&module.crate_id].macros.iter().any(|it| it.name == *name);
            if (self.words.contains(name) || may_be_trait) && !is_private_macro {
                let _ = write!(text, "pub use {} as {name}; ", path_of(target));
            }
        }
        for source in globs.iter().filter(|_| is_reached) {
            let _ = write!(text, "pub use {}::*; ", path_of(source));
        }
        for (path, binding) in unresolved.iter().filter(|_| is_reached) {
            if self.outlines[&module.crate_id].macros.iter().all(|it| it.name != *path) {
                let _ = write!(text, "pub use self::{path}{binding}; ");
            }
        }
        text
    }
}
