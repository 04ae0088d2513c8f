//! Rewrites exposed names, `?`, `return` and the last expression, to give them their meaning at a
//! prompt.
//!
//! An exposed name becomes the field itself: `score` is `self.score`. Where only a variable will
//! do, the name is left alone in the whole line and the field is *lent* to a variable of that name.
//! In a task, the name becomes a place in that future's lease.

mod in_macros;
mod in_tasks;
mod named_places;
mod sites;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use proc_macro2::Ident;
use sideline_common::messages::line::Write;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, Item, Stmt, UseTree};

use self::named_places::Form;
use super::edits::{Edits, Layer};
use super::extent;
use super::leases::{self, Frame};
use super::macros::KnownMacros;
use super::sites::{Candidate, Use};
use crate::codegen::memory::Place;
use crate::game::{GameInfo, Name};

/// What the template must provide for the rewritten text.
pub struct Rewritten {
    /// Indices of the names that are lent.
    pub lent: BTreeSet<usize>,
    /// Indices of the earlier variables that the line uses.
    pub used: Vec<usize>,
    /// The ranges of the top-level statements, indexed by the number that each stores when it
    /// starts.
    pub statements: Vec<Range<usize>>,
    /// Whether the line awaits, and so runs as a task.
    pub is_task: bool,
    /// Whether the line itself needs a lease.
    pub is_leased: bool,
    /// Whether the line or any future in it needs a lease.
    pub has_leases: bool,
    /// The used variables that a task shares with the prompt, in the lease's order.
    pub shared: Vec<String>,
    /// Indices of the names that the line's named places start from.
    pub roots: BTreeSet<usize>,
    /// The places that it may change, and the indices of the names that it gives to unknown macros.
    pub sites: Vec<Candidate>,
    pub in_macros: BTreeSet<usize>,
}

/// The declarations of earlier lines that affect what the names in this line mean.
#[derive(Default)]
pub struct Earlier<'a> {
    /// The earlier variables. They shadow exposed names, and are lent in the same way.
    pub variables: Vec<&'a str>,
    /// The earlier variables that are `mut`.
    pub mutable: Vec<&'a str>,
    /// The names for places in the game, which also shadow exposed names.
    pub places: Vec<(&'a str, &'a Place)>,
    /// The names of items, which also shadow exposed names.
    pub items: Vec<&'a str>,
    /// The words in the definitions of the earlier macros that the line calls.
    pub in_macros: Vec<&'a str>,
}

impl Earlier<'_> {
    /// Returns the exposed names that an earlier variable or item shadows.
    pub fn hidden<'g>(&self, game: &'g GameInfo) -> Vec<&'g str> {
        let names = game.names.iter().map(|name| &*name.name);
        names.filter(|name| self.variables.contains(name) || self.items.contains(name)).collect()
    }

    /// Returns everything about the named places that ends up in a line's source, for use in the
    /// build's key.
    pub fn ways(&self) -> Vec<impl std::fmt::Debug> {
        self.places
            .iter()
            .map(|(name, it)| (name, &it.root, &it.before, &it.after, it.is_mut))
            .collect()
    }
}

pub fn rewrite(
    source: &str,
    statements: &[Stmt],
    names: &[Name],
    earlier: &Earlier<'_>,
    macros: &KnownMacros,
    edits: &mut Edits,
) -> Rewritten {
    let is_task = leases::awaits(statements, macros);
    let ranges = mark_statements(statements, is_task, edits);
    let mut rewriter = Rewriter {
        source,
        names,
        variables: &earlier.variables,
        places: &earlier.places,
        roots: BTreeSet::new(),
        macros,
        edits,
        within: Within { has_frames: is_task, frame: is_task.then_some(0), ..Within::default() },
        mutable: if is_task { &earlier.mutable } else { &[] },
        frames: vec![Frame::default()],
        has_leases: false,
        copies: BTreeMap::new(),
        shared: Vec::new(),
        shadowed: (0..names.len())
            .filter(|&at| earlier.items.contains(&&*names[at].name))
            .collect(),
        uses: Vec::new(),
        lent: BTreeSet::new(),
        sites: Vec::new(),
        spines: Vec::new(),
        in_macros: BTreeSet::new(),
    };
    rewriter.lent = earlier.in_macros.iter().filter_map(|word| rewriter.visible(word)).collect();
    rewriter.in_macros = rewriter.lent.clone();
    rewriter.visit_statements(statements);

    let Rewriter {
        uses,
        mut lent,
        mut frames,
        has_leases,
        shared,
        roots,
        sites,
        mut in_macros,
        ..
    } = rewriter;
    in_macros.retain(|&at| at < names.len());
    lent.retain(|&at| at < names.len() + earlier.variables.len());
    let is_leased = frames[0].uses_game;
    frames.remove(0).end_line(edits);
    let is_field = |name_use: &NameUse| !lent.contains(&name_use.name);
    for name_use in uses.into_iter().filter(is_field) {
        let typed = &source[name_use.range.clone()];
        let place = names[name_use.name].place(typed);
        let text = if name_use.is_shorthand { format!("{typed}: {place}") } else { place };
        edits.replace(name_use.range, &text);
    }
    let used = lent.split_off(&names.len()).into_iter().map(|at| at - names.len()).collect();
    // In a task, only a macro of an earlier line can have asked for lent names, and a task cannot
    // have them.
    lent.retain(|_| !is_task);
    Rewritten {
        lent,
        used,
        statements: ranges,
        is_task,
        is_leased,
        has_leases,
        shared,
        roots,
        sites,
        in_macros,
    }
}

/// Numbers the top-level statements and returns their ranges. A task counts as one statement, since
/// it cannot always reach the counter.
fn mark_statements(statements: &[Stmt], is_task: bool, edits: &mut Edits) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for (at, statement) in statements.iter().enumerate() {
        if matches!(statement, Stmt::Item(_)) {
            continue;
        }
        let range = match statement {
            Stmt::Expr(value, None) => extent::start(value)..extent::end(value),
            _ => statement.span().byte_range(),
        };
        if !ranges.is_empty() && !is_task {
            let mark = format!("__sideline.statement = {}; ", ranges.len());
            edits.wrap(range.clone(), Layer::Statement, &mark, "");
        }
        let (before, after) = match statement {
            _ if at + 1 < statements.len() => ("", ""),
            Stmt::Expr(Expr::MethodCall(_), None) => ("__sideline_show!(@made ", ");"),
            Stmt::Expr(_, None) => ("__sideline_show!(", ");"),
            // The call goes in a block, since it may expand to statements.
            Stmt::Macro(call) if call.semi_token.is_none() => ("__sideline_show!({", "});"),
            _ => ("", ""),
        };
        edits.wrap(range.clone(), Layer::Value, before, after);
        match ranges.first_mut().filter(|_| is_task) {
            Some(whole) => whole.end = range.end,
            None => ranges.push(range),
        }
    }
    ranges
}

/// What surrounds the code being visited.
#[derive(Clone, Copy, Default)]
struct Within {
    /// True inside an item, which sees no variables and therefore no exposed names.
    item: bool,
    /// True in a closure or an async block, where `?` and `return` belong to that body.
    own_body: bool,
    /// True in a `move` body, which would capture all of `self` where it should copy one field.
    move_body: bool,
    /// Whether a future that is written here is part of a task.
    has_frames: bool,
    /// The index in `frames` of the innermost such future.
    frame: Option<usize>,
}

struct NameUse {
    name: usize,
    range: Range<usize>,
    /// Whether the name is a field shorthand, as in `Point { x }`.
    is_shorthand: bool,
}

struct Rewriter<'a> {
    source: &'a str,
    names: &'a [Name],
    /// The earlier variables. Their indices follow those of `names`.
    variables: &'a [&'a str],
    /// The named places. Their indices follow those of `variables`.
    places: &'a [(&'a str, &'a Place)],
    roots: BTreeSet<usize>,
    macros: &'a KnownMacros,
    edits: &'a mut Edits,
    within: Within,
    /// The exposed names that a binding in scope hides.
    shadowed: Vec<usize>,
    uses: Vec<NameUse>,
    lent: BTreeSet<usize>,
    /// The earlier variables that are reached like the game's names.
    mutable: &'a [&'a str],
    /// The futures that enclose the code being visited. The first is the line's own.
    frames: Vec<Frame>,
    has_leases: bool,
    /// The values to give to the outermost `move` closure of the current future, by name.
    copies: BTreeMap<String, String>,
    shared: Vec<String>,
    sites: Vec<Candidate>,
    /// The receivers and arguments of the calls that lead to those sites.
    spines: Vec<Range<usize>>,
    in_macros: BTreeSet<usize>,
}

impl Rewriter<'_> {
    fn index_of(&self, word: &str) -> Option<usize> {
        let variable = self.variables.iter().position(|&name| name == word);
        let place = || self.places.iter().position(|&(name, _)| name == word);
        variable
            .or_else(|| Some(self.variables.len() + place()?))
            .map(|at| self.names.len() + at)
            .or_else(|| self.names.iter().position(|name| name.name == word))
    }

    fn visible(&self, word: &str) -> Option<usize> {
        self.index_of(word).filter(|name| !self.within.item && !self.shadowed.contains(name))
    }

    fn bind(&mut self, ident: &Ident) {
        self.shadowed.extend(self.visible(&ident.unraw().to_string()));
    }

    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let (shadowed, within) = (self.shadowed.len(), self.within);
        visit(self);
        self.shadowed.truncate(shadowed);
        self.within = within;
    }

    fn use_name(&mut self, path: &syn::ExprPath, is_shorthand: bool) {
        let Some(ident) = path.path.get_ident().filter(|_| path.qself.is_none()) else { return };
        let word = ident.unraw().to_string();
        if let Some(place) = self.replacement(&word, Form::Value) {
            let text = if is_shorthand { format!("{ident}: {place}") } else { place };
            return self.edits.replace(ident.span().byte_range(), &text);
        }
        let Some(name) = self.visible(&word).filter(|_| !self.copies.contains_key(&word)) else {
            return;
        };
        if self.within.move_body || name >= self.names.len() {
            self.lent.insert(name);
        }
        self.uses.push(NameUse { name, range: ident.span().byte_range(), is_shorthand });
    }

    fn lend(&mut self, word: &str) {
        self.lent.extend(self.visible(word).filter(|_| !self.copies.contains_key(word)));
    }

    fn in_capturing_body(
        &mut self,
        node: &impl Spanned,
        is_move: bool,
        visit: impl FnOnce(&mut Self),
    ) {
        let is_outermost_move = is_move && !self.within.move_body;
        self.scoped(|this| {
            this.within.own_body = true;
            this.within.move_body |= is_move;
            visit(this);
        });
        if is_outermost_move {
            let copies = std::mem::take(&mut self.copies);
            self.bind_around(node, &copies);
        }
    }

    fn visit_statements(&mut self, statements: &[Stmt]) {
        // An item is in scope in all of its block.
        for statement in statements {
            match statement {
                Stmt::Item(Item::Fn(item)) => self.bind(&item.sig.ident),
                Stmt::Item(Item::Const(item)) => self.bind(&item.ident),
                Stmt::Item(Item::Static(item)) => self.bind(&item.ident),
                Stmt::Item(Item::Use(item)) => self.bind_aliases(&item.tree),
                _ => {}
            }
        }
        for statement in statements {
            self.visit_stmt(statement);
        }
    }

    /// Binds the names that a `use` introduces with `as`. A plain import may be a module, which
    /// shadows no variable.
    fn bind_aliases(&mut self, tree: &UseTree) {
        match tree {
            UseTree::Path(path) => self.bind_aliases(&path.tree),
            UseTree::Group(group) => group.items.iter().for_each(|item| self.bind_aliases(item)),
            UseTree::Rename(alias) => self.bind(&alias.rename),
            UseTree::Name(_) | UseTree::Glob(_) => {}
        }
    }
}

impl Visit<'_> for Rewriter<'_> {
    fn visit_expr_path(&mut self, path: &syn::ExprPath) {
        self.use_name(path, false);
    }

    fn visit_expr_field(&mut self, field: &syn::ExprField) {
        self.visit_as(&field.base, Form::Place);
    }

    fn visit_expr_index(&mut self, index: &syn::ExprIndex) {
        self.visit_as(&index.expr, Form::Place);
        self.visit_expr(&index.index);
    }

    fn visit_expr_unary(&mut self, unary: &syn::ExprUnary) {
        self.visit_operand(unary);
    }

    fn visit_expr_reference(&mut self, borrow: &syn::ExprReference) {
        match borrow.mutability {
            Some(_) => {
                self.add_site(&borrow.expr, Use::Borrowed, Write::Any);
                self.visit_changed(&borrow.expr)
            }
            None => self.visit_expr(&borrow.expr),
        }
    }

    fn visit_expr_assign(&mut self, assignment: &syn::ExprAssign) {
        self.add_assignment(&assignment.left, &assignment.right);
        self.visit_changed(&assignment.left);
        self.visit_expr(&assignment.right);
    }

    fn visit_expr_binary(&mut self, operation: &syn::ExprBinary) {
        let symbol = &self.source[operation.op.span().byte_range()];
        if symbol.ends_with('=') && !["==", "!=", "<=", ">="].contains(&symbol) {
            self.add_assignment(&operation.left, &operation.right);
        }
        visit::visit_expr_binary(self, operation);
    }

    fn visit_expr_call(&mut self, call: &syn::ExprCall) {
        call.args.iter().for_each(|argument| self.add_operand(argument));
        visit::visit_expr_call(self, call);
    }

    fn visit_expr_match(&mut self, choice: &syn::ExprMatch) {
        self.add_operand(&choice.expr);
        visit::visit_expr_match(self, choice);
    }

    fn visit_field_value(&mut self, field: &syn::FieldValue) {
        match &field.expr {
            Expr::Path(path) if field.colon_token.is_none() => self.use_name(path, true),
            value => self.visit_expr(value),
        }
    }

    fn visit_expr_try(&mut self, attempt: &syn::ExprTry) {
        if !self.within.own_body {
            let mark = attempt.question_token.span.byte_range();
            let range = extent::start(&attempt.expr)..mark.end;
            self.edits.wrap(range, Layer::Operator, " __sideline_try!(", "");
            self.edits.replace(mark, ")");
        }
        self.visit_expr(&attempt.expr);
    }

    fn visit_expr_return(&mut self, exit: &syn::ExprReturn) {
        match &exit.expr {
            _ if self.within.own_body => {}
            Some(value) => {
                self.edits.wrap(
                    value.span().byte_range(),
                    Layer::Value,
                    " __sideline_finish!(",
                    ")",
                );
            }
            None => {
                self.edits
                    .replace(exit.return_token.span.byte_range(), "return __sideline_finish!()");
            }
        }
        visit::visit_expr_return(self, exit);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_macro_call(call);
    }

    fn visit_attribute(&mut self, _: &syn::Attribute) {}

    // The remaining methods follow Rust's scoping rules.

    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        self.bind(&pattern.ident);
        visit::visit_pat_ident(self, pattern);
    }

    fn visit_block(&mut self, block: &syn::Block) {
        self.scoped(|this| this.visit_statements(&block.stmts));
    }

    fn visit_item(&mut self, item: &Item) {
        self.scoped(|this| {
            // The body of a `macro_rules!` does see the variables around it.
            this.within.item |= !matches!(item, Item::Macro(_));
            (this.within.own_body, this.within.has_frames, this.within.frame) = (true, false, None);
            visit::visit_item(this, item);
        });
    }

    fn visit_local(&mut self, local: &syn::Local) {
        let is_plain = matches!(&local.pat, syn::Pat::Ident(it) if it.by_ref.is_none());
        local.init.iter().filter(|_| !is_plain).for_each(|init| self.add_operand(&init.expr));
        local.init.iter().for_each(|init| self.visit_local_init(init));
        self.visit_pat(&local.pat);
    }

    fn visit_expr_let(&mut self, condition: &syn::ExprLet) {
        self.add_operand(&condition.expr);
        self.visit_expr(&condition.expr);
        self.visit_pat(&condition.pat);
    }

    fn visit_expr_if(&mut self, branch: &syn::ExprIf) {
        self.scoped(|this| {
            this.visit_expr(&branch.cond);
            this.visit_block(&branch.then_branch);
        });
        branch.else_branch.iter().for_each(|(_, otherwise)| self.visit_expr(otherwise));
    }

    fn visit_expr_while(&mut self, repeat: &syn::ExprWhile) {
        self.scoped(|this| visit::visit_expr_while(this, repeat));
    }

    fn visit_expr_for_loop(&mut self, repeat: &syn::ExprForLoop) {
        self.visit_expr(&repeat.expr);
        self.scoped(|this| {
            this.visit_pat(&repeat.pat);
            this.visit_block(&repeat.body);
        });
    }

    fn visit_arm(&mut self, arm: &syn::Arm) {
        self.scoped(|this| visit::visit_arm(this, arm));
    }

    fn visit_expr_closure(&mut self, closure: &syn::ExprClosure) {
        let visit = |this: &mut Self| visit::visit_expr_closure(this, closure);
        if closure.asyncness.is_some() && self.within.has_frames {
            return self.in_frame(visit).end_closure(&closure.body, self.edits);
        }
        self.in_capturing_body(closure, closure.capture.is_some(), visit);
    }

    fn visit_expr_async(&mut self, block: &syn::ExprAsync) {
        let visit = |this: &mut Self| visit::visit_expr_async(this, block);
        match self.within.has_frames {
            true => self.in_frame(visit).end_block(block, self.edits),
            false => self.in_capturing_body(block, block.capture.is_some(), visit),
        }
    }

    fn visit_expr_await(&mut self, point: &syn::ExprAwait) {
        self.within.frame.inspect(|&frame| self.frames[frame].note(point));
        self.visit_expr(&point.base);
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        let is_of_tasks = matches!(&*call.receiver, Expr::Path(it) if it.path.is_ident("tasks"));
        let outer = self.within.has_frames;
        self.within.has_frames |= is_of_tasks && call.method == "spawn" && !self.within.item;
        self.add_receiver(call);
        call.args.iter().for_each(|argument| self.add_operand(argument));
        // `into_iter` and similar methods take the reference itself.
        let takes_self = call.method.to_string().starts_with("into");
        self.visit_as(&call.receiver, if takes_self { Form::Value } else { Form::Place });
        call.turbofish.iter().for_each(|it| self.visit_angle_bracketed_generic_arguments(it));
        call.args.iter().for_each(|argument| self.visit_expr(argument));
        self.within.has_frames = outer;
    }
}
