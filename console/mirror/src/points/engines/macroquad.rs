//! macroquad: before each `next_frame().await`, but for those of coroutines.

use syn::Expr;
use syn::spanned::Spanned;

use super::{Node, Placement};
use crate::points::Code;
use crate::source::last_name;

pub fn find(node: &Node<'_>, engine: &str) -> Option<Placement> {
    let Node::Expr { expr: whole @ Expr::Await(awaited), is_in_async_fn: true } = node else {
        return None;
    };
    let Expr::Call(call) = &*awaited.base else { return None };
    if !matches!(&*call.func, Expr::Path(it) if last_name(&it.path) == "next_frame") {
        return None;
    }
    let (range, plain) = (whole.span().byte_range(), Code::statement().between("{", " }"));
    Some(Placement::new(range.start, range.end, plain))
}
