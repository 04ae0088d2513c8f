//! Generates the code by which a line's futures reach the game. Each future holds a lease on the
//! game, which it gives up before every `.await`.

use std::collections::BTreeMap;
use std::ops::Range;

use syn::visit::{self, Visit};
use syn::{Expr, Stmt};

use super::edits::{Edits, Layer};
use super::extent;
use super::generate::fill;
use super::macros::KnownMacros;
use super::rewrite::Rewritten;
use super::tokens::flatten;
use crate::game::{GameInfo, Home, Name};

/// The first statement of a future that holds a lease.
pub const OPENING: &str = " __sideline_lease!(__sideline_lease, __sideline_held); ";
const LEASING: &str = " crate::__sideline_runtime::leasing(";

/// The fields of the template's `$held` that follow the game's. The locals of a frame point come
/// next, as one tuple, and then the shared variables.
const SERVICES: [&str; 4] = ["resources", "draw", "events", "tasks"];

pub const WHOLE_GAME: &str = "__sideline_held.0";

pub fn place_of_name(name: &Name) -> String {
    match (&name.home, SERVICES.iter().position(|&service| service == name.name)) {
        (Home::Field, _) => format!("{WHOLE_GAME}.r#{}", name.name),
        (Home::Local(local), _) => local.place_in_task(),
        (_, Some(at)) => format!("(*__sideline_held.{})", at + 1),
        _ => WHOLE_GAME.into(),
    }
}

pub fn place_of_variable(at: usize) -> String {
    format!("(*__sideline_held.{})", SERVICES.len() + 2 + at)
}

/// Returns the replacements that turn leased places in rustc's messages back into names. A place
/// comes before any place that is a prefix of it.
pub fn wordings(rewritten: &Rewritten, names: &[Name]) -> Vec<(String, String)> {
    if !rewritten.has_leases {
        return Vec::new();
    }
    let of_names = names.iter().map(|name| (place_of_name(name), &*name.name));
    let of_variables =
        rewritten.shared.iter().enumerate().map(|(at, name)| (place_of_variable(at), &**name));
    let places = of_variables.rev().chain(of_names).filter(|(place, _)| !place.contains('#'));
    let bare = places.flat_map(|(place, name)| {
        let inner = place.trim_matches(['(', ')']);
        [inner, inner.trim_start_matches('*')]
            .map(|spelling| (spelling.to_owned(), name.to_owned()))
    });
    let of_fields = [(format!("{WHOLE_GAME}."), String::new()), (WHOLE_GAME.into(), "self".into())];
    bare.chain(of_fields).collect()
}

/// Fills the template for leases. `shared` are earlier variables, each with its type or the reason
/// why it is unavailable.
pub fn template(game: &GameInfo, shared: &[(&str, Result<String, &str>)]) -> String {
    let (mut lent, mut names, mut values) = (String::new(), String::new(), String::new());
    for (at, (name, kind)) in shared.iter().enumerate() {
        lent += &format!("lent_{at}, ");
        names += &format!("{name:?}, ");
        values += &match kind {
            Ok(kind) => {
                format!("crate::__sideline_runtime::lent_as::<{kind}>(lent_{at}, {name:?}), ")
            }
            Err(reason) => {
                format!("::core::compile_error!({:?}), ", format!("`{name}` is gone: {reason}"))
            }
        };
    }
    let slots = [
        ("state", &game.state_path),
        (
            "split",
            &if game.point.is_some() { "__sideline_split!(game)" } else { "(game, ())" }.into(),
        ),
        ("lent", &lent),
        ("lent_names", &names),
        ("lent_values", &values),
    ];
    fill(sideline_templates::LEASES, &slots)
}

/// What goes before and after the block of a line that awaits.
pub fn around_task(takes: &str) -> (String, String) {
    let start = ");\n__sideline_runtime::start_line(self, __sideline, __sideline_task)";
    (format!("{takes}let __sideline_task = {LEASING}async move"), start.into())
}

/// Whether the line awaits outside any block, closure or item of its own.
pub fn awaits(statements: &[Stmt], macros: &KnownMacros) -> bool {
    let mut search = Search { macros, has_found: false };
    statements.iter().for_each(|statement| search.visit_stmt(statement));
    search.has_found
}

struct Search<'a> {
    macros: &'a KnownMacros,
    has_found: bool,
}

impl Visit<'_> for Search<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Await(_) => self.has_found = true,
            Expr::Async(_) | Expr::Closure(_) => {}
            _ => visit::visit_expr(self, expr),
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        match self.macros.parse(call) {
            Some(known) => known.expressions().for_each(|value| self.visit_expr(value)),
            None => {
                self.has_found |=
                    flatten(call.tokens.clone()).iter().any(|it| it.word() == Some("await"))
            }
        }
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}

/// One future: the line itself, an `async` block or an `async` closure.
#[derive(Default)]
pub struct Frame {
    /// Whether the future uses the game. If it does not, it is left as it was typed.
    pub uses_game: bool,
    awaits: Edits,
}

impl Frame {
    pub fn note(&mut self, point: &syn::ExprAwait) {
        let (dot, word) = (point.dot_token.span.byte_range(), point.await_token.span.byte_range());
        let before = " __sideline_await!(__sideline_lease, __sideline_held, ";
        self.awaits.wrap(extent::start(&point.base)..word.end, Layer::Operator, before, "");
        self.awaits.replace(dot, "");
        self.awaits.replace(word, ")");
    }

    /// Ends the line's own future. Only its awaits need edits, since the template has the rest.
    pub fn end_line(self, edits: &mut Edits) {
        if self.uses_game {
            edits.extend(&self.awaits);
        }
    }

    pub fn end_block(self, block: &syn::ExprAsync, edits: &mut Edits) {
        if self.uses_game {
            let braces = &block.block.brace_token.span;
            let whole = block.async_token.span.byte_range().start..braces.close().byte_range().end;
            edits.wrap(whole, Layer::Operator, LEASING, ")");
            edits.wrap(braces.open().byte_range(), Layer::Operator, "", OPENING);
            edits.extend(&self.awaits);
        }
    }

    pub fn end_closure(self, body: &Expr, edits: &mut Edits) {
        if self.uses_game {
            let before = format!(" {{{LEASING}async {{{OPENING}");
            edits.wrap(
                extent::start(body)..extent::end(body),
                Layer::Value,
                &before,
                " }).await }",
            );
            edits.extend(&self.awaits);
        }
    }
}

/// Declares real variables, each with its value, around a `move` closure or a macro call with a
/// format string.
pub fn bind_around(range: Range<usize>, variables: &BTreeMap<String, String>, edits: &mut Edits) {
    let lets = variables.iter().map(|(name, value)| format!("let mut r#{name} = {value}; "));
    edits.wrap(range, Layer::Operator, &format!(" ({{ {}", lets.collect::<String>()), " })");
}
