//! Lists the expressions in the game's source that give something its first value.

use std::fs;
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};
use sideline_common::system::disk;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Attribute, Expr, Ident, Member, Pat, Token};

pub struct Source {
    /// The file itself, if the path is a symbolic link.
    pub path: PathBuf,
    pub shown: String,
    pub text: String,
}

/// An expression, and where it is.
#[derive(Clone)]
pub struct Located {
    pub expr: Expr,
    pub file: usize,
    /// The position of its function in [`Index::functions`].
    pub function: Option<usize>,
}

pub struct Function {
    pub owner: Option<String>,
    pub name: String,
    pub parameters: Vec<String>,
    /// The position of its file, and its rows there.
    pub place: (usize, RangeInclusive<usize>),
    /// Its last expression.
    pub result: Option<Located>,
}

#[derive(Default)]
pub struct Index {
    pub functions: Vec<Function>,
    /// These have each name with its value.
    pub constants: Vec<(String, Located)>,
    pub variables: Vec<(String, Located)>,
    /// Each `name: Type = value`, `name: value` and `name = value` in the arguments of a macro.
    pub arguments: Vec<(String, Located)>,
    /// Each struct literal and each call, by the type that it names.
    pub constructions: Vec<(String, Located)>,
    /// Each struct, and whether it derives a way to make one without a struct literal.
    pub structs: Vec<(String, bool)>,
}

struct Indexer<'a> {
    index: &'a mut Index,
    file: usize,
    owner: Option<String>,
    function: Option<usize>,
}

impl Source {
    pub fn read(file: &Path, home: &Path) -> Option<Self> {
        let shown = file.strip_prefix(home).unwrap_or(file).display().to_string();
        Some(Self { path: disk::real_path(file), shown, text: fs::read_to_string(file).ok()? })
    }

    pub fn place_of(&self, range: &Range<usize>) -> String {
        format!("{}:{}", self.shown, self.text[..range.start].matches('\n').count() + 1)
    }
}

impl Index {
    pub fn of(sources: &[Source]) -> Self {
        let mut index = Self::default();
        for (file, source) in sources.iter().enumerate() {
            // The spaces keep every offset as it is in the file.
            if let Ok(parsed) =
                syn::parse_str::<syn::File>(&source.text.replacen('\u{feff}', "   ", 1))
                && sources[..file].iter().all(|earlier| earlier.path != source.path)
            {
                Indexer { index: &mut index, file, owner: None, function: None }
                    .visit_file(&parsed);
            }
        }
        index
    }
}

pub fn name_of(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(position) => position.index.to_string(),
    }
}

pub fn names_in(path: &syn::Path) -> Vec<String> {
    path.segments.iter().map(|it| it.ident.unraw().to_string()).collect()
}

pub fn arguments_of(call: &syn::Macro) -> Vec<Expr> {
    call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)
        .into_iter()
        .flatten()
        .collect()
}

fn is_test(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|it| {
        it.path().is_ident("test")
            || it.path().is_ident("cfg") && it.parse_args::<Ident>().is_ok_and(|it| it == "test")
    })
}

impl Indexer<'_> {
    fn locate(&self, expr: &Expr) -> Located {
        Located { expr: expr.clone(), file: self.file, function: self.function }
    }

    fn add_function(&mut self, signature: &syn::Signature, body: &syn::Block) {
        let outer = self.function.replace(self.index.functions.len());
        let parameters = signature.inputs.iter().map(|it| match it {
            syn::FnArg::Typed(it) if let Pat::Ident(name) = &*it.pat => name.ident.to_string(),
            _ => String::new(),
        });
        let result = match body.stmts.last() {
            Some(syn::Stmt::Expr(last, None)) => Some(self.locate(last)),
            _ => None,
        };
        let rows = body.brace_token.span;
        let (owner, name) = (self.owner.clone(), signature.ident.to_string());
        self.index.functions.push(Function {
            owner,
            name,
            parameters: parameters.collect(),
            place: (self.file, rows.open().start().line..=rows.close().end().line),
            result,
        });
        self.visit_block(body);
        self.function = outer;
    }

    fn add_variables(&mut self, pattern: &Pat, value: &Expr) {
        match (pattern, value) {
            (Pat::Ident(it), _) => {
                self.index.variables.push((it.ident.unraw().to_string(), self.locate(value)))
            }
            (Pat::Type(it), _) => self.add_variables(&it.pat, value),
            (Pat::Tuple(names), Expr::Tuple(values)) if names.elems.len() == values.elems.len() => {
                names
                    .elems
                    .iter()
                    .zip(&values.elems)
                    .for_each(|(name, value)| self.add_variables(name, value));
            }
            _ => {}
        }
    }

    fn add_constant(&mut self, name: &Ident, value: &Expr) {
        self.index.constants.push((name.to_string(), self.locate(value)));
        self.visit_expr(value);
    }

    fn add_arguments(&mut self, tokens: TokenStream) {
        let named = |input: ParseStream<'_>| {
            let name = input.call(Ident::parse_any)?.unraw().to_string();
            if input.parse::<Option<Token![:]>>()?.is_none() {
                input.parse::<Token![=]>()?;
            } else if let ahead = input.fork()
                && ahead.parse::<syn::Type>().is_ok()
                && ahead.peek(Token![=])
            {
                input.parse::<syn::Type>()?;
                input.parse::<Token![=]>()?;
            }
            syn::Result::Ok((name, input.parse::<Expr>()?))
        };
        let each = |input: ParseStream<'_>| {
            while !input.is_empty() {
                if named(&input.fork()).is_ok() {
                    let (name, value) = named(input)?;
                    self.index.arguments.push((name, self.locate(&value)));
                    self.visit_expr(&value);
                } else if let TokenTree::Group(group) = input.parse()? {
                    self.add_arguments(group.stream());
                }
            }
            Ok(())
        };
        let _ = each.parse2(tokens);
    }
}

impl Visit<'_> for Indexer<'_> {
    fn visit_item(&mut self, item: &syn::Item) {
        match item {
            syn::Item::Mod(it) if is_test(&it.attrs) => {}
            syn::Item::Fn(it) if is_test(&it.attrs) => {}
            syn::Item::Fn(it) => {
                let outer = self.owner.take();
                self.add_function(&it.sig, &it.block);
                self.owner = outer;
            }
            syn::Item::Struct(it) => {
                let lists = it.attrs.iter().filter_map(|it| it.meta.require_list().ok());
                let derived = String::from_iter(
                    lists.filter(|it| !it.path.is_ident("doc")).map(|it| it.tokens.to_string()),
                );
                let is_made =
                    ["Copy", "Default", "Deserialize"].iter().any(|it| derived.contains(it));
                self.index.structs.push((it.ident.to_string(), is_made));
            }
            syn::Item::Const(it) => self.add_constant(&it.ident, &it.expr),
            syn::Item::Static(it) => self.add_constant(&it.ident, &it.expr),
            syn::Item::Macro(it) if it.ident.is_some() => {}
            syn::Item::Impl(block) => {
                let name = match &*block.self_ty {
                    syn::Type::Path(it) => names_in(&it.path).pop(),
                    _ => None,
                };
                let outer = std::mem::replace(&mut self.owner, name);
                visit::visit_item_impl(self, block);
                self.owner = outer;
            }
            _ => visit::visit_item(self, item),
        }
    }

    fn visit_impl_item_fn(&mut self, method: &syn::ImplItemFn) {
        self.add_function(&method.sig, &method.block);
    }

    fn visit_impl_item_const(&mut self, constant: &syn::ImplItemConst) {
        self.add_constant(&constant.ident, &constant.expr);
    }

    fn visit_local(&mut self, local: &syn::Local) {
        local.init.iter().for_each(|init| self.add_variables(&local.pat, &init.expr));
        visit::visit_local(self, local);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        let path = match expr {
            Expr::Struct(it) => Some(&it.path),
            Expr::Call(call) if let Expr::Path(it) = &*call.func => Some(&it.path),
            _ => None,
        };
        let name =
            path.and_then(|it| names_in(it).pop()).filter(|it| it.starts_with(char::is_uppercase));
        let name = name.and_then(|it| if it == "Self" { self.owner.clone() } else { Some(it) });
        self.index.constructions.extend(name.map(|name| {
            (name, Located { expr: expr.clone(), file: self.file, function: self.function })
        }));
        visit::visit_expr(self, expr);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        match arguments_of(call) {
            arguments if call.path.is_ident("vec") => {
                arguments.iter().for_each(|it| self.visit_expr(it))
            }
            _ => self.add_arguments(call.tokens.clone()),
        }
    }
}
