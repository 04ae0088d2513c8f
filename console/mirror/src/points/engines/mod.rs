//! Knows where each engine's frames turn.

mod bevy;
mod eframe;
mod ggez;
mod macroquad;
mod winit;

use std::ops::Range;

use syn::spanned::Spanned;
use syn::{Block, Expr, ExprClosure, FnArg, ItemImpl, Pat, Signature};

use super::Placement;
use crate::outline::{Outline, crate_id, real_name};

/// The key of the change that draws the console in the game's window. It is left out if the
/// engine's version is one that the code does not compile with.
pub const OVERLAY: &str = "the overlay";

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
        is_in_async_fn: bool,
    },
}

/// A function that recognises an engine's point. It is given the engine's name in the game.
type Finder = fn(&Node<'_>, &str) -> Option<Placement>;

const ENGINES: [(&str, Finder); 6] = [
    ("bevy", bevy::find),
    ("eframe", eframe::find),
    ("ggez", ggez::find),
    ("macroquad", macroquad::find),
    // Its `EventHandler` has an `update` too.
    ("miniquad", ggez::find),
    ("winit", winit::find),
];

pub fn find(node: &Node<'_>, outline: &Outline) -> Option<Placement> {
    ENGINES.iter().find_map(|(engine, find)| {
        // Most nodes are no point, and this is quicker than looking for the dependency.
        find(node, engine)?;
        let mut externs = outline.externs.iter();
        find(node, externs.find(|(_, file)| real_name(&crate_id(file)) == *engine)?.0)
    })
}

/// Returns the name of a parameter. One that is `_` gets a name, by the edit that is returned too.
fn named(parameter: &Pat) -> Option<(String, Vec<(Range<usize>, String)>)> {
    const NAME: &str = "__sideline_parameter";
    match parameter {
        Pat::Ident(it) => Some((it.ident.to_string(), Vec::new())),
        Pat::Wild(it) => Some((NAME.into(), vec![(it.span().byte_range(), NAME.into())])),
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
