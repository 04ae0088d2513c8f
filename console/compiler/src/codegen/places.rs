//! Finds each `let` that borrows a place in the game. A borrow cannot persist, so the expression
//! that leads to the place persists instead.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, Item, Pat, Stmt, UnOp};

use super::declarations::{Role, Text};
use super::keep;
use crate::codegen::memory::{KEY_PREFIX, Kind, Memory, Place};
use crate::game::{Home, Name};

#[derive(Default)]
pub struct Places {
    /// The named places that are in scope at the end of the line.
    pub named: BTreeMap<String, Place>,
    /// The range of each variable that the line uses as an index, and the hidden variable that
    /// holds its copy.
    pub keys: Vec<(Range<usize>, String)>,
}

/// Finds the line's named places. Unless `takes_keys` is set, an index in a place must be a
/// literal.
pub fn find(text: Text<'_>, names: &[Name], memory: &Memory, takes_keys: bool) -> Places {
    if !text.statements.iter().any(|statement| matches!(statement, Stmt::Local(_))) {
        return Places::default();
    }
    let mut finder = Finder {
        source: text.source,
        names,
        memory,
        takes_keys,
        assigned: keep::assigned(text.statements),
        borrows: Borrows::of(text.statements),
        scope: BTreeMap::new(),
        keys: Vec::new(),
    };
    for statement in text.statements {
        let name = match statement {
            Stmt::Item(Item::Fn(it)) => &it.sig.ident,
            Stmt::Item(Item::Const(it)) => &it.ident,
            Stmt::Item(Item::Static(it)) => &it.ident,
            _ => continue,
        };
        finder.scope.insert(name.unraw().to_string(), None);
    }
    for (statement, role) in text.statements.iter().zip(text.roles) {
        match (statement, role) {
            (Stmt::Local(local), Role::AsWritten) => {
                let mut found = Vec::new();
                local.init.iter().for_each(|init| finder.bind(&local.pat, &init.expr, &mut found));
                finder.scope.extend(keep::names_in(&local.pat).map(|name| (name, None)));
                finder.scope.extend(found.into_iter().map(|(name, place)| (name, Some(place))));
            }
            (_, Role::Binds(bound)) => {
                finder.scope.extend(bound.iter().map(|(name, _)| (name.clone(), None)))
            }
            _ => {}
        }
    }
    let Finder { scope, mut keys, .. } = finder;
    let named: BTreeMap<_, _> =
        scope.into_iter().filter_map(|(name, it)| Some((name, it?))).collect();
    keys.retain(|(_, key)| named.values().any(|place| place.keys.contains(key)));
    Places { named, keys }
}

struct Finder<'a> {
    source: &'a str,
    names: &'a [Name],
    memory: &'a Memory,
    takes_keys: bool,
    /// The variables that the line assigns to, which may then refer to something else.
    assigned: BTreeSet<String>,
    borrows: Borrows,
    /// The line's own names, each with its place if it has one.
    scope: BTreeMap<String, Option<Place>>,
    keys: Vec<(Range<usize>, String)>,
}

impl Finder<'_> {
    fn bind(&mut self, pattern: &Pat, value: &Expr, found: &mut Vec<(String, Place)>) {
        match (pattern, value) {
            (_, Expr::Paren(inner)) => self.bind(pattern, &inner.expr, found),
            (Pat::Tuple(patterns), Expr::Tuple(values))
                if patterns.elems.len() == values.elems.len() =>
            {
                patterns
                    .elems
                    .iter()
                    .zip(&values.elems)
                    .for_each(|(it, value)| self.bind(it, value, found));
            }
            (Pat::Type(typed), _)
                if matches!(*typed.pat, Pat::Ident(_))
                    && matches!(*typed.ty, syn::Type::Reference(_)) =>
            {
                let first = found.len();
                self.bind(&typed.pat, value, found);
                // The type annotation may coerce the reference, as from a `Vec` to a slice.
                for (_, place) in &mut found[first..] {
                    let (kind, borrow) =
                        (self.text(&typed.ty), if place.is_mut { "&mut " } else { "&" });
                    place.before =
                        format!("(*::core::convert::identity::<{kind}>({borrow}{}", place.before);
                    place.after += "))";
                    place.is_mut =
                        matches!(&*typed.ty, syn::Type::Reference(it) if it.mutability.is_some());
                }
            }
            (Pat::Ident(binding), _) if binding.subpat.is_none() => {
                let name = binding.ident.unraw().to_string();
                let place = match (binding.by_ref, value) {
                    _ if self.assigned.contains(&name) => None,
                    (Some(_), _) => self.borrowed(value, binding.mutability.is_some()),
                    (None, Expr::Reference(it)) => self.borrowed(&it.expr, it.mutability.is_some()),
                    (None, _) => self.named(value),
                };
                let is_mut = binding.mutability.is_some() && binding.by_ref.is_none();
                let place = place.filter(|it| !is_mut || !self.borrows.may_move(&name, it));
                found.extend(place.map(|place| (name, place)));
            }
            _ => {}
        }
    }

    fn borrowed(&mut self, expr: &Expr, is_mut: bool) -> Option<Place> {
        // Borrowing the name of a place would give a reference to the reference, so that is not a
        // place.
        let place = self.named(expr).is_none().then(|| self.place(expr))??;
        let typed = format!("&{}{}", if is_mut { "mut " } else { "" }, self.text(expr));
        Some(Place { is_mut, typed, ..place })
    }

    /// If the expression is the name of a place, returns that place.
    fn named(&self, expr: &Expr) -> Option<Place> {
        let name = name_of(expr)?;
        self.scope.get(&name).cloned().unwrap_or_else(|| self.memory.places.get(&name).cloned())
    }

    fn place(&mut self, expr: &Expr) -> Option<Place> {
        match expr {
            Expr::Paren(inner) => self.place(&inner.expr),
            // A field and an index look through the reference, as a `*` does.
            Expr::Path(_) => self.named(expr).or_else(|| self.root(&name_of(expr)?)),
            Expr::Unary(it) if matches!(it.op, UnOp::Deref(_)) => {
                self.named(&it.expr).or_else(|| {
                    let place = self.place(&it.expr)?;
                    let is_whole = name_of(&it.expr).as_deref() == Some("self");
                    let (before, after) =
                        (format!("(*{}", place.before), format!("{})", place.after));
                    Some(if is_whole { place } else { Place { before, after, ..place } })
                })
            }
            Expr::Field(field) => {
                let (mut place, member) = (self.place(&field.base)?, self.text(&field.member));
                let is_exposed =
                    self.names.iter().any(|it| it.home == Home::Field && it.name == member);
                match is_exposed && place.root == "self" && place.after.is_empty() {
                    true => place.root = member,
                    false => place.after += &format!(".{member}"),
                }
                Some(place)
            }
            Expr::Index(index) => {
                let mut place = self.place(&index.expr)?;
                let key = self.index(&index.index, &mut place.keys)?;
                place.after += &format!("[{key}]");
                Some(place)
            }
            _ => None,
        }
    }

    fn root(&self, name: &str) -> Option<Place> {
        let is_hidden = self.scope.contains_key(name)
            || self.memory.variables.get(name).is_some_and(|variable| variable.has_value)
            || self.memory.definitions.get(name).is_some_and(|item| item.kind == Kind::Value);
        let is_root = name == "self" || self.names.iter().any(|exposed| exposed.name == name);
        let (before, after, keys, typed) = Default::default();
        (is_root && !is_hidden).then(|| Place {
            root: name.into(),
            before,
            after,
            is_mut: true,
            keys,
            typed,
        })
    }

    /// Returns the source for an index. A variable is used with the value that it has now, as in
    /// plain Rust.
    fn index(&mut self, index: &Expr, keys: &mut Vec<String>) -> Option<String> {
        match index {
            Expr::Lit(_) => Some(self.text(index)),
            Expr::Unary(it) if matches!((&it.op, &*it.expr), (UnOp::Neg(_), Expr::Lit(_))) => {
                Some(self.text(index))
            }
            Expr::Unary(it) if matches!(it.op, UnOp::Deref(_)) => {
                Some(format!("*{}", self.index(&it.expr, keys)?))
            }
            Expr::Paren(inner) => self.index(&inner.expr, keys),
            Expr::Reference(it) if it.mutability.is_none() => {
                Some(format!("&{}", self.index(&it.expr, keys)?))
            }
            Expr::Tuple(tuple) => {
                let parts = tuple.elems.iter().map(|part| Some(self.index(part, keys)? + ", "));
                Some(format!("({})", parts.collect::<Option<String>>()?))
            }
            Expr::Range(range) => {
                let mut side = |it: &Option<Box<Expr>>| {
                    it.as_ref().map_or(Some(String::new()), |it| self.index(it, keys))
                };
                let (start, end) = (side(&range.start)?, side(&range.end)?);
                Some(format!("{start}{}{end}", self.text(&range.limits)))
            }
            Expr::Path(_) if self.takes_keys => {
                let mut all = (0..).map(|number| format!("{KEY_PREFIX}{number}"));
                let key = all.find(|key| {
                    !self.memory.variables.contains_key(key)
                        && self.keys.iter().all(|(_, own)| own != key)
                })?;
                self.keys.push((index.span().byte_range(), key.clone()));
                keys.push(key.clone());
                Some(format!("::core::clone::Clone::clone(&{key})"))
            }
            _ => None,
        }
    }

    fn text(&self, node: &impl Spanned) -> String {
        self.source[node.span().byte_range()].to_owned()
    }
}

/// The variables whose own value, rather than what they refer to, a line may change.
#[derive(Default)]
struct Borrows {
    explicit: BTreeSet<String>,
    receivers: BTreeSet<String>,
}

impl Borrows {
    fn of(statements: &[Stmt]) -> Self {
        let mut borrows = Self::default();
        statements.iter().for_each(|statement| borrows.visit_stmt(statement));
        borrows
    }

    /// Whether the line may change where the reference points. Methods such as `split_off_first`
    /// and `read` advance a reference to a slice.
    fn may_move(&self, name: &str, place: &Place) -> bool {
        self.explicit.contains(name)
            || self.receivers.contains(name) && (!place.is_mut || place.typed.contains(".."))
    }
}

impl Visit<'_> for Borrows {
    fn visit_expr_reference(&mut self, borrow: &syn::ExprReference) {
        self.explicit.extend(borrow.mutability.and_then(|_| name_of(&borrow.expr)));
        visit::visit_expr_reference(self, borrow);
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        self.receivers.extend(name_of(&call.receiver));
        visit::visit_expr_method_call(self, call);
    }
}

fn name_of(expr: &Expr) -> Option<String> {
    let Expr::Path(path) = expr else { return None };
    Some(path.path.get_ident().filter(|_| path.qself.is_none())?.unraw().to_string())
}
