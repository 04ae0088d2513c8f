//! Lets the agent interrupt the loops and the recursion of edited code.

use syn::visit::{self, Visit};
use syn::{Block, Expr, Item, Safety, Signature};

use crate::source::end;

pub const CHECK: &str = " __sideline::check_loop(); ";

/// Returns each check with its offset. `top` is that of the function's first statement.
pub fn checks(signature: &Signature, body: &Block, top: usize) -> Vec<(usize, &'static str)> {
    // The callers of other functions, such as an allocator's, may rely on them not to unwind.
    let may_unwind = signature.abi.is_none() && !matches!(signature.safety, Safety::Unsafe(_));
    let depth = may_unwind.then_some((top, " __sideline::check_depth(); "));
    depth.into_iter().chain(loop_bodies(body).into_iter().map(|at| (at, CHECK))).collect()
}

/// Returns the offset just inside the body of each loop.
pub fn loop_bodies(block: &Block) -> Vec<usize> {
    let mut bodies = Bodies(Vec::new());
    bodies.visit_block(block);
    bodies.0
}

struct Bodies(Vec<usize>);

impl Visit<'_> for Bodies {
    fn visit_expr(&mut self, expr: &Expr) {
        let body = match expr {
            Expr::Const(_) => return,
            Expr::Loop(it) => Some(&it.body),
            Expr::While(it) => Some(&it.body),
            Expr::ForLoop(it) => Some(&it.body),
            _ => None,
        };
        self.0.extend(body.map(|body| end(body.brace_token.span.open())));
        visit::visit_expr(self, expr);
    }

    fn visit_item(&mut self, _: &Item) {}
}
