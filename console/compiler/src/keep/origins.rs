//! Follows a place from its root through the expressions that build it, down to a literal.

use std::rc::Rc;

use sideline_common::messages::keep::Segment;
use syn::Expr;

use super::index::{Index, Located, arguments_of, name_of, names_in};

/// How many constants, variables and calls are followed in a row.
const DEEPEST: usize = 12;

/// The functions and methods that only wrap or convert their one value.
const WRAPPERS: &str = "Arc Box Cell LazyLock Mutex Rc RefCell RwLock String";
const CONVERSIONS: &str = "clone into to_owned to_string";

/// An expression, with the arguments of the call through which its function has been entered.
#[derive(Clone)]
pub struct Origin {
    pub at: Located,
    arguments: Rc<[Origin]>,
}

impl Origin {
    fn of(at: &Located) -> Self {
        Self { at: at.clone(), arguments: Rc::default() }
    }

    fn with(&self, expr: &Expr) -> Self {
        Self { at: Located { expr: expr.clone(), ..self.at }, arguments: self.arguments.clone() }
    }
}

fn named<'a>(all: &'a [(String, Located)], name: &'a str) -> impl Iterator<Item = Origin> {
    all.iter().filter(move |(known, _)| known == name).map(|(_, at)| Origin::of(at))
}

fn has(list: &str, name: &str) -> bool {
    list.split(' ').any(|it| it == name)
}

impl Index {
    /// Returns the expressions that the part at the end of the way may start from, and whether it surely
    /// starts from one of them. `point` is the file and the row at which the root is in scope.
    pub fn origins(
        &self,
        (root, point): (Option<&str>, Option<(usize, usize)>),
        way: &[Segment],
    ) -> (Vec<Origin>, bool) {
        let is_in_scope = |origin: &Origin| {
            let place = origin.at.function.map(|at| &self.functions[at].place);
            place
                .zip(point)
                .is_some_and(|((file, rows), point)| *file == point.0 && rows.contains(&point.1))
        };
        let root = root.unwrap_or_default();
        let mut found = Vec::from_iter(
            named(&self.constants, root).chain(named(&self.variables, root).filter(is_in_scope)),
        );
        if found.is_empty() && way.is_empty() {
            found.extend(named(&self.arguments, root));
        }
        let mut is_sure = true;
        for segment in way {
            let parts = |wholes: &[Origin]| {
                Vec::from_iter(wholes.iter().flat_map(|it| self.parts(it, segment, 0)))
            };
            let (had_none, declared) =
                (found.is_empty(), self.structs.iter().find(|it| it.0 == segment.owner));
            found = parts(&found);
            // Where the way cannot be followed, every construction of the type there counts.
            if found.is_empty() {
                found = parts(&Vec::from_iter(named(&self.constructions, &segment.owner)));
                is_sure = declared.is_some_and(|(_, is_made)| had_none || !is_made);
            }
            // A macro that declares a struct names each of its fields.
            if found.is_empty() && declared.is_none() {
                found.extend(named(&self.arguments, &segment.name));
                is_sure = segment.name.len() > 1 && self.arguments.len() >= segment.siblings / 2;
            }
        }
        (found.iter().flat_map(|it| self.resolve(it, 0)).collect(), is_sure)
    }

    /// Returns what an expression stands for, behind names, wrappers and the game's own functions.
    fn resolve(&self, origin: &Origin, depth: usize) -> Vec<Origin> {
        let function = origin.at.function.map(|at| &self.functions[at]);
        let next: Vec<Origin> = match &origin.at.expr {
            _ if depth > DEEPEST => Vec::new(),
            Expr::Paren(it) => vec![origin.with(&it.expr)],
            Expr::Reference(it) => vec![origin.with(&it.expr)],
            Expr::Closure(it) if it.inputs.is_empty() => vec![origin.with(&it.body)],
            Expr::MethodCall(it) if has(CONVERSIONS, &it.method.to_string()) => {
                vec![origin.with(&it.receiver)]
            }
            Expr::Path(it) => {
                let name = names_in(&it.path).pop().unwrap_or_default();
                let own = named(&self.variables, &name)
                    .filter(|it| function.is_some() && it.at.function == origin.at.function);
                let own = Vec::from_iter(own.map(|it| origin.with(&it.at.expr)));
                match function.and_then(|it| it.parameters.iter().position(|it| *it == name)) {
                    _ if !own.is_empty() => own,
                    Some(at) => origin.arguments.get(at).cloned().into_iter().collect(),
                    None => named(&self.constants, &name).collect(),
                }
            }
            Expr::Call(call) if let Expr::Path(callee) = &*call.func => {
                let mut path = names_in(&callee.path);
                let (name, owner) = (
                    path.pop().unwrap_or_default(),
                    path.pop().filter(|it| it.starts_with(char::is_uppercase)),
                );
                let owner = owner
                    .and_then(|it| if it == "Self" { function?.owner.clone() } else { Some(it) });
                let arguments: Rc<[Origin]> = call.args.iter().map(|it| origin.with(it)).collect();
                let is_wrapper =
                    owner.as_ref().is_some_and(|it| has(WRAPPERS, it) || it.starts_with("Atomic"));
                let callees =
                    self.functions.iter().filter(|it| it.name == name && it.owner == owner);
                match &*arguments {
                    [only] if is_wrapper => vec![only.clone()],
                    _ => callees
                        .filter_map(|it| {
                            Some(Origin { at: it.result.clone()?, arguments: arguments.clone() })
                        })
                        .collect(),
                }
            }
            _ => Vec::new(),
        };
        match next.is_empty() {
            true => vec![origin.clone()],
            false => next.iter().flat_map(|it| self.resolve(it, depth + 1)).collect(),
        }
    }

    fn parts(&self, whole: &Origin, segment: &Segment, depth: usize) -> Vec<Origin> {
        let of_one = |whole: Origin| {
            let nth = |all: Vec<&Expr>| {
                Vec::from_iter(
                    all.get(segment.position)
                        .filter(|_| all.len() == segment.siblings)
                        .map(|it| whole.with(it)),
                )
            };
            let names_owner = |path: &syn::Path| {
                let own = whole.at.function.and_then(|at| self.functions[at].owner.as_ref());
                names_in(path).iter().any(|it| {
                    it.eq_ignore_ascii_case(&segment.owner)
                        || it == "Self" && own.is_none_or(|it| *it == segment.owner)
                })
            };
            match &whole.at.expr {
                Expr::Struct(it) if names_owner(&it.path) => match (
                    it.fields.iter().find(|it| name_of(&it.member) == segment.name),
                    &it.rest,
                ) {
                    (Some(field), _) => vec![whole.with(&field.expr)],
                    (_, Some(rest)) if depth < DEEPEST => {
                        self.parts(&whole.with(rest), segment, depth + 1)
                    }
                    _ => Vec::new(),
                },
                Expr::Call(call) if let Expr::Path(callee) = &*call.func => {
                    match names_in(&callee.path).pop().as_deref() {
                        Some("default") if depth < DEEPEST => {
                            let own = self.functions.iter().filter(|it| {
                                it.name == "default" && it.owner.as_ref() == Some(&segment.owner)
                            });
                            own.flat_map(|it| &it.result)
                                .flat_map(|it| self.parts(&Origin::of(it), segment, depth + 1))
                                .collect()
                        }
                        // Another crate's `new` is taken to have the fields in their order.
                        Some(name)
                            if names_owner(&callee.path)
                                && (name == "new"
                                    || name == "Self"
                                    || name.eq_ignore_ascii_case(&segment.owner)) =>
                        {
                            nth(call.args.iter().collect())
                        }
                        _ => Vec::new(),
                    }
                }
                Expr::Tuple(it) => nth(it.elems.iter().collect()),
                Expr::Array(it) => nth(it.elems.iter().collect()),
                Expr::Macro(it) if it.mac.path.is_ident("vec") => {
                    nth(arguments_of(&it.mac).iter().collect())
                }
                _ => Vec::new(),
            }
        };
        self.resolve(whole, 0).into_iter().flat_map(of_one).collect()
    }
}
