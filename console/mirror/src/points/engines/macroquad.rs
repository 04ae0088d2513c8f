//! macroquad: before each `next_frame().await`, but for those of coroutines.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::Expr;
use syn::spanned::Spanned;

use super::{Node, Placement, overlay_module};
use crate::points::Code;
use crate::source::edits::{Cause, Edit};
use crate::source::{FileId, end, last_name, start};

/// The functions whose answers cannot be cleared in every version, so that their calls are wrapped instead.
const KEY_FUNCTIONS: [&str; 7] = [
    "is_key_down",
    "is_key_pressed",
    "get_last_key_pressed",
    "is_key_released",
    "is_any_key_down",
    "get_keys_down",
    "get_keys_released",
];
const MOUSE_FUNCTIONS: [&str; 4] =
    ["is_mouse_button_down", "is_mouse_button_pressed", "is_mouse_button_released", "mouse_wheel"];

pub fn find(node: &Node<'_>, engine: &str) -> Option<Placement> {
    let Node::Expr { expr: whole @ Expr::Await(awaited), can_await: true } = node else {
        return None;
    };
    let Expr::Call(call) = &*awaited.base else { return None };
    if !matches!(&*call.func, Expr::Path(it) if last_name(&it.path) == "next_frame") {
        return None;
    }
    let read_input = "crate::__sideline_engine::read_input()";
    let overlay = Code {
        before: "{ while crate::__sideline_engine::show(__sideline::turn({id}, &[".into(),
        after: format!("])) {{ {engine}::window::next_frame().await; {read_input}; }} "),
        closing: format!("; {read_input} }}"),
    };
    let overlay = Some((overlay, overlay_module(sideline_templates::OVERLAY_MACROQUAD, engine)));
    let (range, plain) = (whole.span().byte_range(), Code::statement().between("{", " }"));
    Some(Placement { overlay, ..Placement::new(range.start, range.end, plain) })
}

/// Adds the edits that hide from the game what is typed into the console, or clicked there. It works
/// on tokens, so that it also reaches the calls inside macros.
pub fn hide_input(file: FileId, tokens: TokenStream, edits: &mut Vec<Edit>) {
    let tokens = Vec::from_iter(tokens);
    let is = |at: Option<usize>, text: &str| {
        at.and_then(|at| tokens.get(at)).is_some_and(|it| match it {
            TokenTree::Group(_) => false,
            other => other.to_string() == text,
        })
    };
    let mut is_in_import = false;
    for (at, token) in tokens.iter().enumerate() {
        is_in_import = (is_in_import || is(Some(at), "use")) && !is(Some(at), ";");
        let name = match token {
            _ if is_in_import => continue,
            TokenTree::Group(group) => {
                hide_input(file, group.stream(), edits);
                continue;
            }
            other => other.to_string(),
        };
        let filter = match &*name {
            name if KEY_FUNCTIONS.contains(&name) => "__sideline::unless_typing",
            name if MOUSE_FUNCTIONS.contains(&name) => "__sideline::unless_pointing",
            _ => continue,
        };
        let mut first = at;
        while is(first.checked_sub(1), ":") && is(first.checked_sub(2), ":") {
            let has_parent = first > 2 && matches!(tokens[first - 3], TokenTree::Ident(_));
            first -= if has_parent { 3 } else { 2 };
        }
        let (before, after, last) = match tokens.get(at + 1) {
            _ if is(first.checked_sub(1), ".") || is(first.checked_sub(1), "fn") => continue,
            Some(last @ TokenTree::Group(it)) if it.delimiter() == Delimiter::Parenthesis => {
                (format!("{filter}("), ")", last)
            }
            // It is passed as a function, as in `.any(is_key_down)`.
            None if first == 0 && name.contains("_key_") => {
                (format!("|key| {filter}("), "(key))", token)
            }
            _ => continue,
        };
        let cause = Cause::Change(format!("hiding {name} in file {file}"));
        edits.push(Edit::insert(file, start(tokens[first].span()), before, &cause));
        edits.push(Edit::insert(file, end(last.span()), after, &cause));
    }
}
