//! Writes the statement with which a function hands over to its newest version.

use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{
    Block, FnArg, GenericParam, Generics, ItemImpl, ItemTrait, Meta, Pat, ReturnType, Signature,
};

use super::meaning::INERT_ATTRIBUTES;
use crate::points::PARAMETER;
use crate::source::cfg::Cfg;
use crate::source::edits::{Cause, Edit};
use crate::source::{FileId, last_name, words};

/// The attributes of rustc's own, besides the inert ones, that leave a function's signature alone.
const PLAIN_ATTRIBUTES: [&str; 5] =
    ["automatically_derived", "export_name", "no_mangle", "track_caller", "unsafe"];

#[derive(Clone, Copy)]
pub enum Owner<'a> {
    Module,
    Block,
    Impl(&'a ItemImpl),
    Trait(&'a ItemTrait),
}

pub struct Function<'a> {
    pub file: FileId,
    pub owner: Owner<'a>,
    /// Its own attributes, and those of its owner.
    pub attributes: Vec<Meta>,
    /// The offset of its first statement, after any inner attributes.
    pub top: usize,
    pub signature: &'a Signature,
    pub body: &'a Block,
}

/// A function's parameters, each with a plain name in place of its pattern.
pub struct Parameters {
    pub edits: Vec<Edit>,
    pub names: Vec<String>,
    /// The statements that bind the patterns.
    pub rebindings: String,
}

/// What a function is to the engine.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Plain,
    /// It may be a system, so that a panic in it must not unwind into the engine.
    System,
    /// It is a whole frame, and starts with a frame point.
    Frame,
}

impl Function<'_> {
    /// Returns the parameters of its owner and its own, sorted by name, as a list of types.
    pub fn generic_types(&self) -> Vec<String> {
        let of_owner = match self.owner {
            Owner::Impl(block) => Some(&block.generics),
            Owner::Trait(declared) => Some(&declared.generics),
            Owner::Module | Owner::Block => None,
        };
        let all = of_owner.into_iter().chain([&self.signature.generics]).flat_map(|it| &it.params);
        let mut types = Vec::from_iter(all.filter_map(|parameter| match parameter {
            GenericParam::Type(it) => Some(format!("*const {}", it.ident)),
            GenericParam::Const(it) => Some(format!("[(); {}]", it.ident)),
            GenericParam::Lifetime(_) => None,
        }));
        types.sort();
        types
    }

    pub fn has_impl_trait(&self) -> bool {
        words(self.signature.to_token_stream()).iter().any(|word| word == "impl")
    }

    /// Returns the edits that go before a frame point at the function's top, and those that go after
    /// it. Returns `None` for a function that only its new callers can reach.
    pub fn switch(&self, key: u64, role: Role, cfg: &Cfg, cause: &Cause) -> Option<[Vec<Edit>; 2]> {
        let Self { file, signature, .. } = *self;
        let is_plain = |attribute: &Meta| {
            let first = attribute.path().segments.first().map(|it| it.ident.to_string());
            first.is_some_and(|it| {
                INERT_ATTRIBUTES.iter().chain(&PLAIN_ATTRIBUTES).any(|known| it == *known)
            })
        };
        if signature.constness.is_some()
            || signature.asyncness.is_some()
            || self.has_impl_trait()
            || !self.attributes.iter().all(is_plain)
        {
            return None;
        }
        let Parameters { mut edits, names, rebindings } = self.parameters(false, cfg, cause);
        let (at, path) = (self.top, self.path(&names)?);
        let flag = key % sideline_hooks::FLAGS as u64;
        let lookup = if self.catches(role) { "frame_successor" } else { "successor" };
        let statement = |first: &str| {
            let (call, instance) = (self.call(&names, role), self.instance());
            format!(
                " __sideline::if_stale!({flag} {{ if let __sideline::Some(__sideline_new) = __sideline::{lookup}(\
                 &__sideline::Switch(__sideline::SWITCH_MARK, {key}, {path} as *const (), {instance})) \
                 {{ {first}return {call}; }} }}); "
            )
        };
        edits.push(Edit::insert(file, at, statement("") + &rebindings, cause));
        // An edit that arrives at the point must hold for the rest of this very frame.
        let again = (role == Role::Frame && rebindings.is_empty())
            .then(|| Edit::insert(file, at, statement("__sideline::skip_turn(); "), cause));
        Some([edits, Vec::from_iter(again)])
    }

    /// If it `takes_all`, the statements move every parameter into a variable.
    pub fn parameters(&self, takes_all: bool, cfg: &Cfg, cause: &Cause) -> Parameters {
        let (mut edits, mut names, mut rebindings) = (Vec::new(), Vec::new(), String::new());
        for parameter in &self.signature.inputs {
            let FnArg::Typed(parameter) = parameter else {
                names.push("self".into());
                continue;
            };
            let name = match &*parameter.pat {
                _ if !cfg.keeps(&parameter.attrs) => continue,
                Pat::Ident(it) if it.by_ref.is_none() && it.subpat.is_none() => {
                    // It is bound again so that it is still dropped before the parameters to its left.
                    if takes_all || !rebindings.is_empty() {
                        rebindings += &format!("let mut {0} = {0}; ", it.ident);
                    }
                    it.ident.to_string()
                }
                pattern => {
                    let earlier = names.iter().filter(|name| *name != "self").count();
                    let name = format!("{PARAMETER}{}", "_".repeat(earlier));
                    edits.push(Edit::replace(self.file, pattern.span().byte_range(), &name, cause));
                    if takes_all {
                        rebindings += &format!("let mut {name} = {name}; ");
                    }
                    if !matches!(pattern, Pat::Wild(_)) {
                        rebindings += &format!("let {} = {name}; ", pattern.to_token_stream());
                    }
                    name
                }
            };
            names.push(name);
        }
        Parameters { edits, names, rebindings }
    }

    /// Returns how the function can name itself.
    fn path(&self, parameters: &[String]) -> Option<String> {
        let name = self.signature.ident.to_string();
        let start = match self.owner {
            Owner::Module => "self::".into(),
            Owner::Block => (!parameters.contains(&name)).then(String::new)?,
            Owner::Impl(ItemImpl { trait_: Some((implemented, _)), .. }) => {
                let path = implemented.to_token_stream();
                (last_name(implemented) != "Drop").then(|| format!("<Self as {path}>::"))?
            }
            Owner::Impl(_) => "Self::".into(),
            Owner::Trait(it) => {
                format!(
                    "<Self as {}{}>::",
                    it.ident,
                    it.generics.split_for_impl().1.to_token_stream()
                )
            }
        };
        Some(format!("{start}{name}{}", arguments(&self.signature.generics)))
    }

    /// A default method and an impl's have the same instance, so that one can replace the other.
    fn instance(&self) -> String {
        let mut types = self.generic_types();
        if matches!(self.owner, Owner::Trait(_) | Owner::Impl(ItemImpl { trait_: Some(_), .. })) {
            types.push("*const Self".into());
        }
        match types.is_empty() {
            true => "__sideline::None".into(),
            false => {
                format!("__sideline::Some(__sideline::Instance::of::<({},)>)", types.join(", "))
            }
        }
    }

    fn call(&self, names: &[String], role: Role) -> String {
        let (abi, blanks) = (self.signature.abi.to_token_stream(), "_, ".repeat(names.len()));
        let pointer =
            format!("__sideline::transmute::<*const (), {abi} fn({blanks}) -> _>(__sideline_new)");
        let call = format!("(unsafe {{ {pointer} }})({})", names.join(", "));
        if self.catches(role) {
            return format!("__sideline::run_frame(move || {call})");
        }
        call
    }

    /// Returns whether a panic below it is caught there, once the game has been edited.
    pub fn catches(&self, role: Role) -> bool {
        role != Role::Plain && self.can_resume()
    }

    /// Returns whether it gives `()`, or a `Result` of that.
    fn can_resume(&self) -> bool {
        let ReturnType::Type(_, output) = &self.signature.output else { return true };
        let text = output.to_token_stream().to_string();
        let (name, arguments) = text.split_once(" < ").unwrap_or((&text, "()"));
        name.ends_with("Result") && arguments.starts_with("()")
    }
}

/// Lifetimes are left out, since most cannot be given.
fn arguments(generics: &Generics) -> String {
    let names = Vec::from_iter(generics.params.iter().filter_map(|parameter| match parameter {
        GenericParam::Type(it) => Some(it.ident.to_string()),
        GenericParam::Const(it) => Some(it.ident.to_string()),
        GenericParam::Lifetime(_) => None,
    }));
    if names.is_empty() { String::new() } else { format!("::<{}>", names.join(", ")) }
}
