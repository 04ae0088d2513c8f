//! Knows where each engine's frames turn.

mod bevy;
mod eframe;
mod ggez;
mod macroquad;
mod winit;

use std::path::PathBuf;

use syn::spanned::Spanned;
use syn::{Block, Expr, ExprClosure, FnArg, ItemImpl, Pat, Signature};

use super::{Placement, Replacements};
use crate::outline::{Outline, crate_id, real_name};
use crate::source::edits::Edit;
use crate::source::tree::{SourceTree, without_preamble};

/// The key of the change that draws the console in the game's window. It is left out if the
/// engine's version is one that the code does not compile with.
pub const OVERLAY: &str = "the overlay";

/// The name that a first parameter gets if it has none.
pub const PARAMETER: &str = "__sideline_parameter";

/// Something in the source that may be a frame point.
pub enum Node<'a> {
    Impl(&'a ItemImpl),
    Method {
        of_trait: &'a str,
        signature: &'a Signature,
        body: &'a Block,
    },
    /// A closure that is passed to the function or method with this name.
    Closure {
        callee: &'a str,
        closure: &'a ExprClosure,
    },
    Expr {
        expr: &'a Expr,
        can_await: bool,
    },
}

/// A function that recognises an engine's point. It is given the engine's name in the game.
type Finder = fn(&Node<'_>, &str) -> Option<Placement>;

/// Each engine's crate, and whether it is one that others are built on.
const ENGINES: [(&str, Finder, bool); 6] = [
    ("bevy", bevy::find, false),
    ("eframe", eframe::find, false),
    ("ggez", ggez::find, false),
    ("macroquad", macroquad::find, false),
    // Its `EventHandler` has an `update` too.
    ("miniquad", ggez::find, true),
    ("winit", winit::find, true),
];

/// An engine that the crate depends on.
pub struct Engine {
    find: Finder,
    /// What the crate calls it.
    name: String,
    pub is_foundation: bool,
}

impl Engine {
    pub fn all_of(outline: &Outline) -> Vec<Self> {
        let used = |&(engine, find, is_foundation)| {
            Some(Self { find, name: name_of(engine, outline)?, is_foundation })
        };
        ENGINES.iter().filter_map(used).collect()
    }

    pub fn find(&self, node: &Node<'_>) -> Option<Placement> {
        (self.find)(node, &self.name)
    }
}

fn name_of(engine: &str, outline: &Outline) -> Option<String> {
    let is_engine = |file: &PathBuf| real_name(&crate_id(file)) == engine;
    outline.externs.iter().find(|(_, file)| is_engine(file)).map(|(name, _)| name.clone())
}

/// Returns the edits that keep the console's input from a game, where its engine needs any.
pub fn hide_input(tree: &SourceTree, outline: &Outline) -> Vec<Edit> {
    let mut edits = Vec::new();
    if name_of("macroquad", outline).is_some() {
        for (at, file) in tree
            .files
            .iter()
            .enumerate()
            .filter(|(_, it)| it.text.contains("key") || it.text.contains("mouse_"))
        {
            macroquad::hide_input(
                at,
                without_preamble(&file.text).parse().unwrap_or_default(),
                &mut edits,
            );
        }
    }
    edits
}

/// Does the same for a piece of the first file.
pub fn hide_input_in(tokens: proc_macro2::TokenStream, outline: &Outline) -> Vec<Edit> {
    let mut edits = Vec::new();
    if name_of("macroquad", outline).is_some() {
        macroquad::hide_input(0, tokens, &mut edits);
    }
    edits
}

fn overlay_module(template: &str, engine: &str) -> String {
    template.replace("{{engine}}", &format!("::{engine}"))
}

/// Returns the name of a parameter. One that is `_` gets a name, by the edit that is returned too.
fn named(parameter: &Pat) -> Option<(String, Replacements)> {
    match parameter {
        Pat::Ident(it) => Some((it.ident.to_string(), Vec::new())),
        Pat::Wild(it) => Some((PARAMETER.into(), vec![(it.span().byte_range(), PARAMETER.into())])),
        Pat::Type(it) => named(&it.pat),
        _ => None,
    }
}

/// Returns the pattern of the parameter after `self`.
fn first_parameter(signature: &Signature) -> Option<&Pat> {
    signature.inputs.iter().find_map(|parameter| match parameter {
        FnArg::Typed(it) => Some(&*it.pat),
        FnArg::Receiver(_) => None,
    })
}
