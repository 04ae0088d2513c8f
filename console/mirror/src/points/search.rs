//! Walks through functions, keeps track of what is in scope, and notes each frame point.

use std::ops::Range;
use std::path::Path;

use quote::ToTokens;
use sideline_common::system::canonicalize;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Block, Expr, FnArg, Item, Pat, ReturnType, Signature, Stmt};
use xxhash_rust::xxh3::xxh3_64;

use super::bindings::{self, Extent};
use super::engines::{Engine, Node};
use super::lending::{Local, Verdict};
use super::main_loop::MainLoop;
use super::within::Within;
use super::{Origin, Placement, Point, Row};
use crate::open::key_of;
use crate::outline::{Import, Outline, Site};
use crate::source::cfg::Cfg;
use crate::source::tree::{Section, SourceTree, attributes};
use crate::source::{end, last_name, row, start};

pub struct Search<'a> {
    tree: &'a SourceTree,
    section: &'a Section,
    cfg: &'a Cfg,
    outline: &'a Outline,
    /// The rows of `--at` and of probes in this file that have not been reached, each with its
    /// position. The probes start at `first_probe`.
    asked: Vec<(usize, usize)>,
    first_probe: usize,
    engines: Vec<Engine>,
    shown_file: String,
    within: Within,
    pub points: Vec<Point>,
    pub loops: Vec<String>,
    /// The position of each probe that has been reached, with its offset.
    pub probes: Vec<(usize, usize)>,
}

impl<'a> Search<'a> {
    pub fn new(
        tree: &'a SourceTree,
        section: &'a Section,
        cfg: &'a Cfg,
        outline: &'a Outline,
        (asked, probes): (&[Row], &[Row]),
        workspace: &Path,
    ) -> Self {
        let path = &tree.files[section.file].path;
        let is_here = |at: &Row| canonicalize(path).is_ok_and(|real| real == at.file);
        let first_probe = asked.len();
        let asked = asked.iter().chain(probes).enumerate().filter(|(_, at)| is_here(at));
        let asked = asked.map(|(position, at)| (at.row, position)).collect();
        let shown_file = path.strip_prefix(workspace).unwrap_or(path).display().to_string();
        let (within, points, loops, probes) = Default::default();
        Self {
            tree,
            section,
            cfg,
            outline,
            asked,
            first_probe,
            probes,
            engines: Engine::all_of(outline),
            shown_file,
            within,
            points,
            loops,
        }
    }

    fn text(&self) -> &'a str {
        &self.tree.files[self.section.file].text
    }

    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = self.within.clone();
        visit(self);
        self.within = outer;
    }

    fn bind(&mut self, pattern: &Pat, value: Option<&Expr>, extent: Extent) {
        let found = bindings::of_pattern(pattern, (None, value), extent, &self.within.function);
        self.within.bindings.extend(found);
    }

    /// Binds what the `let`s of a condition declare.
    fn bind_condition(&mut self, condition: &Expr, body: &Block) {
        match condition {
            Expr::Let(it) => {
                self.bind(&it.pat, Some(&it.expr), Extent::of_block(self.section.file, body));
            }
            Expr::Binary(chain) => {
                [&chain.left, &chain.right]
                    .into_iter()
                    .for_each(|it| self.bind_condition(it, body));
            }
            _ => {}
        }
    }

    fn offer(&mut self, node: Node<'_>) {
        let found = self.engines.iter().find_map(|it| Some((it.find(&node)?, it.is_foundation)));
        if let Some((placement, is_foundation)) = found {
            self.within.site.is_fallback = is_foundation;
            self.add_point(placement, Origin::Engine);
            self.within.site.is_fallback = false;
        }
    }

    fn add_point(&mut self, placement: Placement, origin: Origin) {
        let Within { function, site, .. } = &self.within;
        let row = self.text()[..placement.at].matches('\n').count() + 1;
        let start = format!(
            "{function} {} ",
            if origin == Origin::AfterPanic { "rescue" } else { "point" }
        );
        let earlier = self.points.iter().filter(|it| it.key.starts_with(&start)).count();
        // A decision about one point must not pass to another when the function is edited.
        let written = self.text().lines().nth(row - 1).unwrap_or_default().trim();
        let key = format!("{start}{earlier} {:x}", xxh3_64(written.as_bytes()));
        let place = format!("{}:{row}", self.shown_file);
        // The id lasts through edits, since old code goes on calling the point by it.
        let id =
            xxh3_64(format!("{} {} {start}{earlier}", self.outline.id, self.shown_file).as_bytes());
        let mut site = Site { id, place, module: self.section.module.clone(), ..site.clone() };
        let locals = match placement.own_local {
            Some(name) => vec![Local {
                name: name.into(),
                key: format!("{key} {name}"),
                evidence: 0,
                first_choice: if name == "self" { Verdict::Owned } else { Verdict::Borrowing },
                is_receiver: name == "self",
                is_live: false,
                made_mutable: None,
            }],
            None => self.within.locals_at(self.text(), placement.at, &key),
        };
        site.is_after_panic = origin == Origin::AfterPanic;
        let prelude = placement.prelude.clone();
        site.imports.extend(prelude.map(|path| Import { name: None, path, reach: None }));
        let (file, inner_items) = (self.section.file, self.within.inner_items.clone());
        self.points.push(Point {
            key,
            origin,
            file,
            placement,
            locals,
            site,
            inner_items,
            main_loop: None,
        });
    }

    /// Adds a point before `at` for each row of `--at` in the range.
    fn add_asked(&mut self, rows: Range<usize>, at: usize) {
        let asked: Vec<_> = self.asked.extract_if(.., |(row, _)| rows.contains(row)).collect();
        for (_, position) in asked {
            match position.checked_sub(self.first_probe) {
                Some(probe) => self.probes.push((probe, at)),
                None => self.add_point(Placement::before(at), Origin::Asked(position)),
            }
        }
    }

    fn visit_function(
        &mut self,
        (signature, body): (&Signature, &Block),
        owner: Option<&syn::ItemImpl>,
    ) {
        let name = match owner.map(|block| &*block.self_ty) {
            Some(syn::Type::Path(it)) => format!("{}::{}", last_name(&it.path), signature.ident),
            _ => signature.ident.to_string(),
        };
        let within = Within {
            function: key_of(&self.section.module, &name),
            body: start(signature.fn_token.span)..end(body.brace_token.span.close()),
            is_async: signature.asyncness.is_some(),
            output: Some(match &signature.output {
                ReturnType::Default => "()".into(),
                ReturnType::Type(_, kind) => kind.to_token_stream().to_string(),
            }),
            site: self.within.site.clone(),
            inner_items: self.within.inner_items.clone(),
            ..Within::default()
        };
        self.scoped(|this| {
            this.within = within;
            let (extent, function) =
                (Extent::of_block(this.section.file, body), &this.within.function);
            let parameters = signature.inputs.iter().flat_map(|parameter| match parameter {
                FnArg::Receiver(it) => vec![bindings::of_receiver(it, extent, function)],
                FnArg::Typed(it) => {
                    bindings::of_pattern(&it.pat, (Some(&it.ty), None), extent, function)
                }
            });
            this.within.bindings = parameters.collect();
            if let Some((implemented, _)) = owner.and_then(|block| block.trait_.as_ref()) {
                this.offer(Node::Method { of_trait: &last_name(implemented), signature, body });
            }
            this.visit_block(body);
        });
    }

    fn visit_loop(&mut self, whole: &Expr, body: &Block, bind: impl FnOnce(&mut Self)) {
        self.scoped(|this| {
            bind(this);
            let is_outermost = this.within.repeated.is_none();
            let is_for = matches!(whole, Expr::ForLoop(_));
            let opening = body.brace_token.span.open();
            this.within.repeated.get_or_insert(start(opening)..end(body.brace_token.span.close()));
            let is_of_main = this.within.function == "main" && this.within.capturing.is_none();
            let earlier_points = this.points.len();
            if is_outermost && is_of_main {
                this.add_point(Placement::at_top_of(body), Origin::LoopOfMain(is_for));
            }
            if let Some(first) =
                body.stmts.first().filter(|_| !is_for || is_outermost && is_of_main)
            {
                let head = this.text().lines().nth(row(opening) - 1).unwrap_or_default().trim();
                let (file, function) = (&this.shown_file, &this.within.function);
                this.loops.push(format!("{file}:{}\t`{head}` in `{function}`", row(first.span())));
            }
            this.visit_block(body);
            if this.points.len() > earlier_points {
                let mut main_loop = MainLoop::new((whole, body), &this.within, this.text());
                main_loop.is_of_main = is_outermost && is_of_main && !is_for;
                this.add_point(Placement::at_top_of(body), Origin::AfterPanic);
                this.points.last_mut().expect("it was added").main_loop = Some(main_loop);
                this.points[earlier_points..].rotate_right(1);
            }
        });
    }

    fn visit_capturing(&mut self, whole: &Expr, callee: &str) {
        self.scoped(|this| {
            (this.within.capturing, this.within.output) = (Some(whole.span().byte_range()), None);
            // A macroquad coroutine awaits frames too, but the game's frames do not turn in it.
            this.within.is_async = matches!(whole, Expr::Async(_)) && callee != "start_coroutine";
            match whole {
                Expr::Closure(closure) => {
                    let extent = Extent::of_body(this.section.file, &closure.body);
                    closure.inputs.iter().for_each(|input| this.bind(input, None, extent));
                    this.offer(Node::Closure { callee, closure });
                    this.visit_expr(&closure.body);
                }
                _ => visit::visit_expr(this, whole),
            }
        });
    }

    fn visit_arguments<'e>(&mut self, callee: &str, arguments: impl Iterator<Item = &'e Expr>) {
        arguments.for_each(|argument| match argument {
            Expr::Closure(_) | Expr::Async(_) => self.visit_capturing(argument, callee),
            _ => self.visit_expr(argument),
        });
    }
}

impl Visit<'_> for Search<'_> {
    fn visit_item(&mut self, item: &Item) {
        match item {
            _ if !self.cfg.keeps(attributes(item)) => {}
            Item::Fn(it) => self.visit_function((&it.sig, &it.block), None),
            Item::Impl(block) => {
                self.scoped(|this| {
                    this.within = Within::default();
                    this.within.function = key_of(&this.section.module, "impl");
                    this.offer(Node::Impl(block));
                });
                for member in &block.items {
                    if let syn::ImplItem::Fn(it) = member
                        && self.cfg.keeps(&it.attrs)
                    {
                        self.visit_function((&it.sig, &it.block), Some(block));
                    }
                }
            }
            Item::Trait(declared) => {
                for member in &declared.items {
                    if let syn::TraitItem::Fn(syn::TraitItemFn {
                        sig, default: Some(body), ..
                    }) = member
                    {
                        self.visit_function((sig, body), None);
                    }
                }
            }
            _ => {}
        }
    }

    fn visit_block(&mut self, block: &Block) {
        let (braces, file) = (block.brace_token.span, self.section.file);
        let has_asked =
            self.asked.iter().any(|it| (row(braces.open())..=row(braces.close())).contains(&it.0));
        self.scoped(|this| {
            for statement in &block.stmts {
                match statement {
                    Stmt::Item(item) if this.cfg.keeps(attributes(item)) => {
 this.within.note_item(item, this.section, this.text());
}
                    _ => {}
                }
            }
            for statement in &block.stmts {
                // A blank row or a comment counts for the statement after it.
                let whole = has_asked.then(|| statement.span());
                whole.inspect(|&it| this.add_asked(row(braces.open())..row(it) + 1, start(it)));
                match statement {
                    Stmt::Local(local) if this.cfg.keeps(&local.attrs) => {
                        local.init.iter().for_each(|init| this.visit_local_init(init));
                        let first_statement = Some(end(local.semi_token.span));
                        let extent = Extent { file, first_statement, end: end(braces.close()) };
                        this.bind(&local.pat, local.init.as_ref().map(|it| &*it.expr), extent);
                    }
                    Stmt::Local(_) => {}
                    _ => visit::visit_stmt(this, statement),
                }
                // A row in the middle of a statement counts for that statement.
                if let Some(whole) = whole {
                    let later = this.within.bindings.iter().position(|it| it.declared_at >= start(whole));
                    let later = this.within.bindings.split_off(later.unwrap_or(this.within.bindings.len()));
                    this.add_asked(row(whole)..whole.end().line + 1, start(whole));
                    this.within.bindings.extend(later);
                }
            }
            let has_value = matches!(block.stmts.last(), Some(Stmt::Expr(last, None))
                if !matches!(last, Expr::If(_) | Expr::Match(_) | Expr::ForLoop(_) | Expr::While(_)));
            if !has_value {
                this.add_asked(row(braces.open())..row(braces.close()) + 1, start(braces.close()));
            }
        });
    }

    fn visit_expr(&mut self, expr: &Expr) {
        let conditions = match expr {
            Expr::Block(it) => &*it.attrs,
            Expr::Loop(it) => &it.attrs,
            Expr::While(it) => &it.attrs,
            Expr::ForLoop(it) => &it.attrs,
            _ => &[],
        };
        if !self.cfg.keeps(conditions) {
            return;
        }
        self.offer(Node::Expr { expr, can_await: self.within.is_async });
        match expr {
            Expr::Loop(it) => self.visit_loop(expr, &it.body, |_| {}),
            Expr::While(it) => {
                self.visit_expr(&it.cond);
                self.visit_loop(expr, &it.body, |this| this.bind_condition(&it.cond, &it.body));
            }
            Expr::ForLoop(it) => {
                self.visit_expr(&it.expr);
                let extent = Extent::of_block(self.section.file, &it.body);
                self.visit_loop(expr, &it.body, |this| this.bind(&it.pat, Some(&it.expr), extent));
            }
            Expr::If(it) => {
                self.visit_expr(&it.cond);
                self.scoped(|this| {
                    this.bind_condition(&it.cond, &it.then_branch);
                    this.visit_block(&it.then_branch);
                });
                it.else_branch.iter().for_each(|(_, otherwise)| self.visit_expr(otherwise));
            }
            Expr::Closure(_) | Expr::Async(_) => self.visit_capturing(expr, ""),
            Expr::MethodCall(call) => {
                self.visit_expr(&call.receiver);
                self.visit_arguments(&call.method.to_string(), call.args.iter());
            }
            Expr::Call(call) => match &*call.func {
                Expr::Path(it) => self.visit_arguments(&last_name(&it.path), call.args.iter()),
                _ => visit::visit_expr(self, expr),
            },
            _ => visit::visit_expr(self, expr),
        }
    }

    fn visit_arm(&mut self, arm: &syn::Arm) {
        self.scoped(|this| {
            this.bind(&arm.pat, None, Extent::of_body(this.section.file, &arm.body));
            this.visit_expr(&arm.body);
        });
    }
}
