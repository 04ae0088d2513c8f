//! Wraps each iterator that may never end in a check, since std can consume an iterator without
//! calling any typed code. The wrapper changes the iterator's type, so only rustc can tell whether
//! the result compiles.

use std::collections::{BTreeSet, HashSet};

use syn::visit::{self, Visit};
use syn::{BinOp, Expr, Lit, Pat, ReturnType, Stmt, Type};

use super::edits::{Edits, Layer};
use super::extent;
use super::keep::names_in;
use super::macros::KnownMacros;
use super::memory::{Kind, Memory, Mentions, homes_in};
use super::tokens::Placed;

/// The text that is inserted before a wrapped iterator.
pub const WRAPPER: &str = "crate::__sideline_runtime::interruptible(";

const CHECK: &str = "|| { __sideline_check!(); }";

const RANGE_TYPE: &str = "RangeFrom";

/// The functions of one argument whose result never ends. `repeat` is also in `std::io`.
const SOURCES: [&str; 3] = ["cycle", "repeat", "repeat_with"];

/// The methods that take an iterator as their argument, or a function that returns one.
const TAKERS: [&str; 14] = [
    "chain",
    "cmp",
    "eq",
    "extend",
    "flat_map",
    "ge",
    "gt",
    "le",
    "lt",
    "map",
    "ne",
    "partial_cmp",
    "splice",
    "zip",
];

/// The methods that return at once on any range. Most of them only borrow the range, and the
/// wrapper would move it.
const QUICK: [&str; 24] = [
    "all",
    "any",
    "by_ref",
    "clone",
    "contains",
    "end",
    "end_bound",
    "find",
    "find_map",
    "is_empty",
    "len",
    "next",
    "next_back",
    "nth",
    "nth_back",
    "position",
    "rfind",
    "rposition",
    "size_hint",
    "start",
    "start_bound",
    "try_fold",
    "try_for_each",
    "try_rfold",
];

/// The methods that return a part of a collection, or the items of its parts.
const EXTRACTORS: [&str; 7] =
    ["expect", "flat_map", "flatten", "remove", "swap_remove", "unwrap", "unwrap_or"];

/// The methods that std computes without a loop for a closed range.
const QUICK_IF_CLOSED: [&str; 5] = ["count", "is_sorted", "last", "max", "min"];

/// A line with one of these words may inspect an iterator's type at run time.
const TYPE_OBSERVERS: [&str; 9] = [
    "Any",
    "TypeId",
    "hook",
    "publish",
    "resources",
    "size_of",
    "size_of_val",
    "type_name",
    "type_name_of_val",
];

/// The methods that consume an iterator, so that the wrapper's type is not visible after the call.
const CONSUMERS: [&str; 16] = [
    "collect",
    "count",
    "eq",
    "extend",
    "fold",
    "last",
    "max",
    "min",
    "next",
    "nth",
    "product",
    "reduce",
    "for_each",
    "max_by_key",
    "min_by_key",
    "sum",
];

/// Iterating over a range with fewer items than this ends within about a second.
const LONG: u128 = 100_000_000;

/// What earlier lines have declared that matters for the wrappers of a line.
#[derive(Default)]
pub struct Inherited {
    /// The variables that hold an open range.
    ranges: HashSet<String>,
    /// The variables that have an open range among their parts.
    holders: HashSet<String>,
    /// Whether an item that the line reaches names the type of an open range.
    names_range_type: bool,
    /// The other names of the functions in [`SOURCES`].
    aliases: HashSet<String>,
    /// Whether an item that the line reaches has one of the [`TYPE_OBSERVERS`].
    observes_types: bool,
}

impl Inherited {
    pub fn from(memory: &Memory, mentions: &Mentions) -> Self {
        let mut inherited = Self::default();
        for name in &mentions.names {
            let Some(variable) = memory.variables.get(name) else { continue };
            match variable.type_name.find("core::ops::range::RangeFrom<") {
                Some(0) => _ = inherited.ranges.insert(name.clone()),
                Some(_) => _ = inherited.holders.insert(name.clone()),
                // A declared type is reached through the variable, and not through the line's text.
                None => {
                    let mut types = homes_in(&variable.type_name)
                        .filter_map(|(_, name)| memory.definitions.get(name));
                    inherited.names_range_type |=
                        types.any(|it| it.mentions.names.contains(RANGE_TYPE));
                }
            }
        }
        for item in memory.definitions.reached_from(mentions) {
            let has_any = |words: &[&str]| words.iter().any(|it| item.mentions.names.contains(*it));
            inherited.observes_types |= has_any(&TYPE_OBSERVERS);
            inherited.names_range_type |= has_any(&[RANGE_TYPE]);
            let renames = |source: &&str| item.text.contains(&format!("{source} as "));
            if item.kind == Kind::Import && SOURCES.iter().any(renames) {
                inherited.aliases.insert(item.key.clone());
            }
        }
        inherited
    }
}

/// Adds the wrappers to `guesses`.
pub fn insert(
    statements: &[Stmt],
    tokens: &[Placed],
    inherited: Inherited,
    unwrappable: &BTreeSet<(usize, usize)>,
    macros: &KnownMacros,
    guesses: &mut Edits,
) {
    let Inherited { ranges, holders, names_range_type, mut aliases, observes_types } = inherited;
    let words: Vec<&str> = tokens.iter().filter_map(Placed::word).collect();
    let renames = words.array_windows().filter(|[old, it, _]| SOURCES.contains(old) && *it == "as");
    aliases.extend(renames.map(|[.., new]| new.to_string()));
    let may_wrap = !observes_types && !words.iter().any(|word| TYPE_OBSERVERS.contains(word));
    let names_range_type = names_range_type || words.contains(&RANGE_TYPE);
    let mut inserter = Inserter {
        macros,
        guesses,
        ranges,
        holders,
        names_range_type,
        aliases,
        unwrappable,
        may_wrap,
    };
    statements.iter().for_each(|statement| inserter.visit_stmt(statement));
}

struct Inserter<'a> {
    macros: &'a KnownMacros,
    guesses: &'a mut Edits,
    /// The variables that hold an endless range. Such a variable keeps its type, since a range can
    /// also be an index, and is wrapped where it is consumed.
    ranges: HashSet<String>,
    /// The variables that have an endless range among their parts. Each of their fields is taken
    /// for one, and rustc rejects the wrapper on those that are not iterators.
    holders: HashSet<String>,
    /// Whether any field may be an endless range, since a declared type may have one.
    names_range_type: bool,
    aliases: HashSet<String>,
    unwrappable: &'a BTreeSet<(usize, usize)>,
    /// False where the wrapper's type could be seen, as by a downcast.
    may_wrap: bool,
}

/// Whether an expression may be an endless range, and whether it may have one among its parts.
#[derive(Default)]
struct Ranges {
    is_one: bool,
    holds_one: bool,
}

impl Inserter<'_> {
    fn wrap(&mut self, expr: &Expr, skips_at_once: bool) {
        self.surround(expr, WRAPPER, &format!(", {skips_at_once}, {CHECK})"));
    }

    fn surround(&mut self, expr: &Expr, before: &str, after: &str) {
        let range = extent::start(expr)..extent::end(expr);
        if self.may_wrap && !self.unwrappable.contains(&(range.start, range.end)) {
            self.guesses.wrap(range, Layer::Operator, &format!(" {before}"), after);
        }
    }

    /// Handles an expression that is used as an iterator, or as something that yields iterators,
    /// by wrapping each endless range that is part of its value.
    fn consume(&mut self, expr: &Expr) {
        match expr {
            Expr::Paren(inner) => self.consume(&inner.expr),
            _ if self.is_endless_range(expr) => self.wrap(expr, true),
            Expr::Array(array) => array.elems.iter().for_each(|it| self.consume(it)),
            Expr::Repeat(array) => self.consume(&array.expr),
            Expr::Call(call) if matches!(last_name(&call.func).as_deref(), Some("Some" | "Ok")) => {
                call.args.iter().for_each(|it| self.consume(it))
            }
            Expr::Macro(call) if call.mac.path.is_ident("vec") => {
                let known = self.macros.parse(&call.mac);
                known.iter().flat_map(|it| it.expressions()).for_each(|it| self.consume(it));
            }
            Expr::Closure(closure) => self.consume(&closure.body),
            Expr::Block(inner) => self.consume_tail(&inner.block),
            Expr::If(choice) => {
                self.consume_tail(&choice.then_branch);
                choice.else_branch.iter().for_each(|(_, it)| self.consume(it));
            }
            Expr::Match(choice) => choice.arms.iter().for_each(|arm| self.consume(&arm.body)),
            // The function itself is passed on, as in `flat_map(repeat)`.
            Expr::Path(_) if self.is_source_function(expr) => self.surround(
                expr,
                &format!("|__sideline_item| {WRAPPER}"),
                &format!("(__sideline_item), false, {CHECK})"),
            ),
            _ => {}
        }
    }

    fn consume_tail(&mut self, block: &syn::Block) {
        if let Some(Stmt::Expr(value, None)) = block.stmts.last() {
            self.consume(value);
        }
    }

    fn is_source_function(&self, function: &Expr) -> bool {
        last_name(function).is_some_and(|it| SOURCES.contains(&&*it) || self.aliases.contains(&it))
    }

    fn is_source(&self, call: &syn::ExprCall) -> bool {
        match call.args.len() {
            1 => self.is_source_function(&call.func),
            2 => last_name(&call.func).is_some_and(|it| it == "repeat_n") && is_huge(&call.args[1]),
            _ => false,
        }
    }

    fn is_endless_range(&self, expr: &Expr) -> bool {
        self.ranges_in(expr).is_one
    }

    fn ranges_in(&self, expr: &Expr) -> Ranges {
        let itself = |is_one: bool| Ranges { is_one, holds_one: false };
        let parts = |holds_one: bool| Ranges { is_one: false, holds_one };
        let is_or_holds = |part: &Expr| {
            let Ranges { is_one, holds_one } = self.ranges_in(part);
            is_one || holds_one
        };
        match expr {
            Expr::Paren(inner) => self.ranges_in(&inner.expr),
            Expr::Range(range) => {
                itself(range.start.is_some() && range.end.as_deref().is_none_or(is_huge))
            }
            Expr::Path(it) => {
                let name = it.path.get_ident().map(ToString::to_string).unwrap_or_default();
                let (is_one, holds_one) =
                    (self.ranges.contains(&name), self.holders.contains(&name));
                Ranges { is_one, holds_one }
            }
            Expr::MethodCall(call) => {
                let Ranges { is_one, holds_one } = self.ranges_in(&call.receiver);
                let is_one = is_one && (call.method == "clone" || call.method == "by_ref")
                    || holds_one && EXTRACTORS.iter().any(|it| call.method == it);
                Ranges { is_one, holds_one }
            }
            Expr::Reference(it) => {
                let Ranges { is_one, holds_one } = self.ranges_in(&it.expr);
                Ranges { is_one: is_one && it.mutability.is_some(), holds_one }
            }
            Expr::Index(it) => {
                let holds_one = self.ranges_in(&it.expr).holds_one;
                Ranges { is_one: holds_one, holds_one }
            }
            Expr::Field(it) => {
                let holds_one = self.ranges_in(&it.base).holds_one;
                Ranges { is_one: holds_one || self.names_range_type, holds_one }
            }
            Expr::Tuple(it) => parts(it.elems.iter().any(is_or_holds)),
            Expr::Array(it) => parts(it.elems.iter().any(is_or_holds)),
            Expr::Macro(call) if call.mac.path.is_ident("vec") => {
                let known = self.macros.parse(&call.mac);
                parts(known.iter().flat_map(|it| it.expressions()).any(is_or_holds))
            }
            Expr::Struct(it) => parts(it.fields.iter().any(|field| is_or_holds(&field.expr))),
            Expr::Call(call) => parts(
                last_name(&call.func).is_some_and(|name| name.starts_with(char::is_uppercase))
                    && call.args.iter().any(is_or_holds),
            ),
            _ => Ranges::default(),
        }
    }

    /// Handles patterns that take `whole` apart. If it holds an endless range, any of their
    /// variables may get it.
    fn bind_parts<'p>(&mut self, patterns: impl IntoIterator<Item = &'p Pat>, whole: &Expr) {
        if self.ranges_in(whole).holds_one {
            for name in patterns.into_iter().flat_map(names_in) {
                self.holders.insert(name.clone());
                self.ranges.insert(name);
            }
        }
    }

    /// Visits an iterator of which only a part is taken, so that it needs no wrapper itself.
    fn visit_bounded(&mut self, expr: &Expr) {
        match expr {
            Expr::MethodCall(call) if call.method == "cycle" => self.visit_expr(&call.receiver),
            Expr::Call(call) if self.is_source(call) => {
                call.args.iter().for_each(|it| self.visit_expr(it))
            }
            _ => self.visit_expr(expr),
        }
    }

    fn returned(&mut self, signature: &syn::Signature, body: &syn::Block) {
        if matches!(&signature.output, ReturnType::Type(_, it) if matches!(**it, Type::ImplTrait(_)))
        {
            self.consume_tail(body);
        }
    }
}

impl Visit<'_> for Inserter<'_> {
    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        let method = &*call.method.to_string();
        if method == "take" && call.args.len() == 1 && !is_huge(&call.args[0]) {
            self.visit_bounded(&call.receiver);
            return self.visit_expr(&call.args[0]);
        }
        if let Some(Expr::Closure(closure)) = call.args.last() {
            self.bind_parts(&closure.inputs, &call.receiver);
        }
        let outer = self.may_wrap;
        self.may_wrap |= CONSUMERS.contains(&method);
        let is_closed = matches!(&*call.receiver, Expr::Paren(it) if matches!(&*it.expr, Expr::Range(it) if it.end.is_some()));
        if !(QUICK.contains(&method) || is_closed && QUICK_IF_CLOSED.contains(&method)) {
            self.consume(&call.receiver);
        }
        // The first argument of `splice` is an index.
        call.args.last().filter(|_| TAKERS.contains(&method)).inspect(|last| self.consume(last));
        visit::visit_expr_method_call(self, call);
        self.may_wrap = outer;
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::MethodCall(call) if call.method == "cycle" && call.args.is_empty() => {
                self.wrap(expr, false)
            }
            Expr::Call(call) if self.is_source(call) => {
                self.wrap(
                    expr,
                    matches!(last_name(&call.func).as_deref(), Some("repeat" | "repeat_n")),
                );
            }
            // A capitalised name is a constructor, which only stores its arguments.
            Expr::Call(call)
                if last_name(&call.func)
                    .is_some_and(|name| name.starts_with(char::is_lowercase)) =>
            {
                call.args.iter().for_each(|argument| self.consume(argument));
            }
            // The loop's body has a check already.
            Expr::ForLoop(repeat) => {
                if !self.is_endless_range(&repeat.expr) {
                    self.consume(&repeat.expr);
                }
                self.visit_bounded(&repeat.expr);
                self.bind_parts([&*repeat.pat], &repeat.expr);
                return self.visit_block(&repeat.body);
            }
            Expr::Let(test) => self.bind_parts([&*test.pat], &test.expr),
            Expr::Match(choice) => {
                self.bind_parts(choice.arms.iter().map(|arm| &arm.pat), &choice.expr)
            }
            _ => {}
        }
        visit::visit_expr(self, expr);
    }

    fn visit_local(&mut self, local: &syn::Local) {
        visit::visit_local(self, local);
        let pattern = if let Pat::Type(typed) = &local.pat { &typed.pat } else { &local.pat };
        if let Pat::Ident(binding) = pattern {
            let name = binding.ident.to_string();
            if local.init.as_ref().is_some_and(|init| self.is_source_function(&init.expr)) {
                self.aliases.insert(name.clone());
            }
            let found = local.init.as_ref().map(|it| self.ranges_in(&it.expr)).unwrap_or_default();
            if found.holds_one {
                self.holders.insert(name.clone());
            }
            match found.is_one {
                true => self.ranges.insert(name),
                false => self.ranges.remove(&name),
            };
        } else if let Some(init) = &local.init {
            self.bind_parts([pattern], &init.expr);
        }
    }

    fn visit_item_fn(&mut self, function: &syn::ItemFn) {
        let outer = std::mem::take(&mut self.ranges);
        self.visit_block(&function.block);
        self.returned(&function.sig, &function.block);
        self.ranges = outer;
    }

    fn visit_impl_item_fn(&mut self, function: &syn::ImplItemFn) {
        let outer = std::mem::take(&mut self.ranges);
        self.visit_block(&function.block);
        self.returned(&function.sig, &function.block);
        self.ranges = outer;
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let known = self.macros.parse(call);
        known.iter().flat_map(|known| known.expressions()).for_each(|value| self.visit_expr(value));
    }
}

fn last_name(path: &Expr) -> Option<String> {
    let Expr::Path(it) = path else { return None };
    Some(it.path.segments.last()?.ident.to_string())
}

/// Whether the expression looks like a count that is too large to wait for.
fn is_huge(count: &Expr) -> bool {
    let number = |expr: &Expr| match expr {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(number), .. }) => number.base10_parse::<u128>().ok(),
        _ => None,
    };
    match count {
        Expr::Paren(inner) => is_huge(&inner.expr),
        Expr::Cast(cast) => is_huge(&cast.expr),
        Expr::Path(it) => it.path.segments.last().is_some_and(|last| last.ident == "MAX"),
        Expr::MethodCall(call) => call.method == "pow",
        Expr::Binary(it) if matches!(it.op, BinOp::Shl(_)) => {
            number(&it.right).is_some_and(|bits| bits >= LONG.ilog2().into())
        }
        Expr::Binary(it) => is_huge(&it.left) || is_huge(&it.right),
        Expr::Lit(syn::ExprLit { lit: Lit::Float(it), .. }) => {
            it.base10_parse::<f64>().is_ok_and(|it| it >= LONG as f64)
        }
        _ => number(count).is_some_and(|count| count >= LONG),
    }
}
