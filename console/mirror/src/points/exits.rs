//! Finds the ways in which the body of a loop can be left.

use std::ops::Range;

use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Block, Expr, Item, Label, Lifetime};

use crate::source::end;

#[derive(Default)]
pub struct Exits {
    /// The labels that are declared around the code that is being visited, and the depth of loops.
    labels: Vec<String>,
    depth: usize,
    pub has_break: bool,
    pub has_value: bool,
    pub has_try: bool,
    /// The range of each `return`'s value. It is empty if there is none.
    pub returns: Vec<Range<usize>>,
    /// Each `break` or `continue` that names an outer loop.
    pub jumps: Vec<(Range<usize>, String)>,
}

pub fn label_of(expr: &Expr) -> Option<&Label> {
    match expr {
        Expr::Loop(it) => it.label.as_ref(),
        Expr::While(it) => it.label.as_ref(),
        Expr::ForLoop(it) => it.label.as_ref(),
        Expr::Block(it) => it.label.as_ref(),
        _ => None,
    }
}

impl Exits {
    pub fn of(body: &Block, label: Option<&str>) -> Self {
        let mut exits = Self { labels: vec![label.unwrap_or_default().into()], ..Self::default() };
        exits.visit_block(body);
        exits
    }

    /// Notes a jump, and returns whether it belongs to the loop itself.
    fn note_jump(&mut self, whole: &Expr, word: &str, label: Option<&Lifetime>) -> bool {
        let Some(label) = label.map(Lifetime::to_string) else { return self.depth == 0 };
        let declared = self.labels.iter().rposition(|known| *known == label);
        let has_value = matches!(whole, Expr::Break(it) if it.expr.is_some());
        // One with a value stays as it is, and rustc then refuses the closure.
        if declared.is_none() && !has_value {
            self.jumps.push((whole.span().byte_range(), format!("{word} {label}")));
        }
        declared == Some(0)
    }
}

impl Visit<'_> for Exits {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Closure(_) | Expr::Async(_) => return,
            Expr::Try(_) => self.has_try = true,
            Expr::Continue(it) => _ = self.note_jump(expr, "continue", it.label.as_ref()),
            Expr::Break(it) if self.note_jump(expr, "break", it.label.as_ref()) => {
                self.has_break = true;
                self.has_value |= it.expr.is_some();
            }
            Expr::Return(it) => self.returns.push(end(it.return_token.span)..end(expr.span())),
            _ => {}
        }
        let (known, depth) = (self.labels.len(), self.depth);
        self.labels.extend(label_of(expr).map(|label| label.name.to_string()));
        self.depth +=
            usize::from(matches!(expr, Expr::Loop(_) | Expr::While(_) | Expr::ForLoop(_)));
        visit::visit_expr(self, expr);
        self.labels.truncate(known);
        self.depth = depth;
    }

    fn visit_item(&mut self, _: &Item) {}
}
