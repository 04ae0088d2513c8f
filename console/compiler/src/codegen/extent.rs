//! Finds where an expression starts and ends in the typed text.
//!
//! syn's `span()` prints the whole node to find out. Calling it at each link of a method chain
//! would take time quadratic in the chain's length, so these functions follow one edge of the tree.

use syn::Expr;
use syn::spanned::Spanned;

pub fn start(expr: &Expr) -> usize {
    match expr {
        Expr::Await(link) if link.attrs.is_empty() => start(&link.base),
        Expr::Call(link) if link.attrs.is_empty() => start(&link.func),
        Expr::Field(link) if link.attrs.is_empty() => start(&link.base),
        Expr::Index(link) if link.attrs.is_empty() => start(&link.expr),
        Expr::MethodCall(link) if link.attrs.is_empty() => start(&link.receiver),
        Expr::Try(link) if link.attrs.is_empty() => start(&link.expr),
        Expr::Paren(inner) if inner.attrs.is_empty() => {
            inner.paren_token.span.open().byte_range().start
        }
        _ => expr.span().byte_range().start,
    }
}

pub fn end(expr: &Expr) -> usize {
    let last = match expr {
        Expr::Binary(operation) => return end(&operation.right),
        Expr::Closure(closure) => return end(&closure.body),
        // syn would print a range that has an attribute in parentheses that were never typed.
        Expr::Range(range) => match &range.end {
            Some(last) => return end(last),
            None => range.limits.span(),
        },
        Expr::Block(block) => block.block.brace_token.span.close(),
        Expr::Call(call) => call.paren_token.span.close(),
        Expr::MethodCall(call) => call.paren_token.span.close(),
        Expr::Paren(inner) => inner.paren_token.span.close(),
        _ => expr.span(),
    };
    last.byte_range().end
}
