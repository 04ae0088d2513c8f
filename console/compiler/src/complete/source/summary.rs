//! Reduces a source file to its declarations.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use serde::{Deserialize, Serialize};
use sideline_common::messages::reply::Completion;
use syn::spanned::Spanned;
use syn::{Attribute, Fields, Ident, ImplItem, Signature, TraitItem, Type, UseTree, Visibility};

use super::{cfg, markdown};
use crate::codegen::{self, RESERVED_PREFIX};

pub type Path = Vec<String>;

/// The file's own module comes first, and then those that are written inside it.
pub type Summary = Vec<Module>;

#[derive(Default, Serialize, Deserialize)]
pub struct Module {
    pub doc: String,
    pub items: Vec<Item>,
    pub imports: Vec<Import>,
    pub impls: Vec<Impl>,
    /// The words in the calls of macros whose output is not known.
    pub macro_words: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Item {
    pub entry: Completion,
    pub is_public: bool,
    pub is_offered: bool,
    pub content: Content,
}

#[derive(Serialize, Deserialize)]
pub enum Content {
    /// A module at this position in the summary.
    Inline(usize),
    /// A module in a file of its own, with its `#[path]`.
    File(Option<String>),
    Crate(String),
    /// A struct, an enum or a union. `deref` is the type that a derived `Deref` leads to.
    Type {
        members: Vec<Completion>,
        derives: Vec<String>,
        deref: Path,
    },
    Trait(Vec<Completion>),
    Alias(Path),
    /// Something that a macro seems to declare.
    Unexpanded,
    Value,
}

#[derive(Serialize, Deserialize)]
pub struct Import {
    /// It is `None` for a glob.
    pub name: Option<String>,
    pub path: Path,
    pub is_public: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Impl {
    pub subject: Path,
    /// It is empty for an inherent impl.
    pub of_trait: Path,
    pub members: Vec<Completion>,
    /// The `Target`, if it has one.
    pub deref: Path,
}

pub struct Summariser<'a> {
    pub text: &'a str,
    pub features: Option<&'a [String]>,
    /// Whether lines see the private items too.
    pub is_open: bool,
}

impl Summariser<'_> {
    /// Returns `None` if the text does not parse.
    pub fn summarise(&self) -> Option<Summary> {
        let file: syn::File = syn::parse2(without_bodies(codegen::lex(self.text).ok()?)).ok()?;
        let mut all = vec![Module { doc: doc_of(&file.attrs), ..Module::default() }];
        file.items.iter().for_each(|item| self.add(item, 0, &mut all));
        Some(all)
    }

    fn add(&self, item: &syn::Item, at: usize, all: &mut Summary) {
        use syn::Item::*;
        let (attributes, visibility) = match item {
            Const(it) => (&it.attrs, &it.vis),
            Enum(it) => (&it.attrs, &it.vis),
            ExternCrate(it) => (&it.attrs, &it.vis),
            Fn(it) => (&it.attrs, &it.vis),
            Impl(it) => (&it.attrs, &Visibility::Inherited),
            Macro(it) => (&it.attrs, &Visibility::Inherited),
            Mod(it) => (&it.attrs, &it.vis),
            Static(it) => (&it.attrs, &it.vis),
            Struct(it) => (&it.attrs, &it.vis),
            Trait(it) => (&it.attrs, &it.vis),
            Type(it) => (&it.attrs, &it.vis),
            Union(it) => (&it.attrs, &it.vis),
            Use(it) => (&it.attrs, &it.vis),
            _ => return,
        };
        if !cfg::is_compiled(attributes, self.features) {
            return;
        }
        let mut is_public = self.is_public(visibility);
        let named = |word: &str, name: &Ident| format!("{word} {name}");
        let typed = |word, name, kind: &syn::Type| {
            format!("{}: {}", named(word, name), self.text_of(kind.span()))
        };
        let (name, kind, detail, content) = match item {
            Const(it) => (&it.ident, "constant", typed("const", &it.ident, &it.ty), Content::Value),
            Static(it) => {
                (&it.ident, "constant", typed("static", &it.ident, &it.ty), Content::Value)
            }
            Fn(it) => (&it.sig.ident, "function", self.signature(&it.sig), Content::Value),
            Type(it) => (&it.ident, "type", named("type", &it.ident), Content::Alias(head(&it.ty))),
            Struct(it) => {
                (&it.ident, "type", named("struct", &it.ident), self.record(attributes, &it.fields))
            }
            Union(it) => {
                let content = self.record(attributes, &Fields::Named(it.fields.clone()));
                (&it.ident, "type", named("union", &it.ident), content)
            }
            Enum(it) => (&it.ident, "type", named("enum", &it.ident), self.variants(it)),
            Trait(it) => (&it.ident, "type", named("trait", &it.ident), self.trait_members(it)),
            ExternCrate(it) => {
                let name = it.rename.as_ref().map_or(&it.ident, |(_, name)| name);
                (name, "module", named("crate", name), Content::Crate(name_of(&it.ident)))
            }
            Mod(it) => {
                let mut content = Content::File(text_in(attributes, "path").next());
                if let Some((_, items)) = &it.content {
                    let inner = all.len();
                    all.push(Module::default());
                    items.iter().for_each(|item| self.add(item, inner, all));
                    content = Content::Inline(inner);
                }
                (&it.ident, "module", named("mod", &it.ident), content)
            }
            Macro(syn::ItemMacro { ident: Some(name), .. }) => {
                is_public = attributes.iter().any(|it| it.path().is_ident("macro_export"));
                (name, "macro", named("macro", name), Content::Value)
            }
            Macro(it) => return self.add_call(&it.mac, at, all),
            Impl(it) => return self.add_impl(it, &mut all[at]),
            Use(it) => {
                let start = Vec::from_iter(it.leading_colon.map(|_| String::new()));
                let is_public = matches!(visibility, Visibility::Public(_));
                return add_imports(&it.tree, start, is_public, &mut all[at].imports);
            }
            _ => return,
        };
        let entry = Completion::new(name_of(name), kind, detail, doc_of(attributes));
        all[at].items.push(Item { entry, is_public, is_offered: is_offered(attributes), content });
    }

    /// Many macros only pass on the items that they are given, or add to them.
    fn add_call(&self, call: &syn::Macro, at: usize, all: &mut Summary) {
        const DECLARING: [&str; 7] = ["const", "enum", "fn", "ref", "static", "struct", "type"];
        if path_of(&call.path).concat().starts_with(RESERVED_PREFIX) {
            return;
        }
        let words = words_in(call.tokens.clone());
        match syn::parse2::<syn::File>(call.tokens.clone()) {
            Ok(file) => file.items.iter().for_each(|item| self.add(item, at, all)),
            Err(_) => {
                let names = words.array_windows().filter(|[word, name]| {
                    DECLARING.contains(&&**word) && !DECLARING.contains(&&**name)
                });
                all[at].items.extend(names.map(|[word, name]| Item {
                    entry: guessed_entry(name, if word == "fn" { "function" } else { "constant" }),
                    is_public: self.is_open || words.iter().any(|it| it == "pub"),
                    is_offered: true,
                    content: Content::Unexpanded,
                }));
            }
        }
        let module = &mut all[at];
        module.macro_words.extend(path_of(&call.path));
        module
            .macro_words
            .extend(words.into_iter().filter(|it| it.starts_with(char::is_uppercase)));
    }

    fn add_impl(&self, block: &syn::ItemImpl, module: &mut Module) {
        let of_trait = block.trait_.as_ref().map(|(path, _)| path_of(path)).unwrap_or_default();
        let (subject, mut members, mut deref) = (head(&block.self_ty), Vec::new(), Path::new());
        let is_visible = |visibility| !of_trait.is_empty() || self.is_public(visibility);
        for item in &block.items {
            match item {
                ImplItem::Fn(it) if is_visible(&it.vis) => {
                    members.extend(self.function(&it.attrs, &it.sig));
                }
                ImplItem::Const(it) if is_visible(&it.vis) => {
                    members.extend(self.constant(&it.attrs, &it.ident, &it.ty));
                }
                ImplItem::Type(it) if it.ident == "Target" => deref = head(&it.ty),
                ImplItem::Macro(_) if of_trait.is_empty() => {
                    module.macro_words.extend(subject.last().cloned());
                }
                _ => {}
            }
        }
        module.impls.push(Impl { subject, of_trait, members, deref });
    }

    fn record(&self, attributes: &[Attribute], fields: &Fields) -> Content {
        let compiled = fields.iter().filter(|it| cfg::is_compiled(&it.attrs, self.features));
        let visible = compiled.enumerate().filter(|(_, field)| self.is_public(&field.vis));
        let members = visible.filter_map(|(at, field)| {
            let name = field.ident.as_ref().map_or(at.to_string(), name_of);
            let detail = format!("{name}: {}", self.text_of(field.ty.span()));
            self.member(&field.attrs, name, "field", detail)
        });
        let derives = derives_in(attributes);
        let is_target = |field: &&syn::Field| {
            fields.len() == 1 || field.attrs.iter().any(|it| it.path().is_ident("deref"))
        };
        let target =
            fields.iter().find(is_target).filter(|_| derives.iter().any(|it| it == "Deref"));
        let deref = target.map(|field| head(&field.ty)).unwrap_or_default();
        Content::Type { members: members.collect(), derives, deref }
    }

    fn variants(&self, item: &syn::ItemEnum) -> Content {
        let members = item.variants.iter().filter_map(|it| {
            let fields = match &it.fields {
                Fields::Unnamed(fields) => self.text_of(fields.paren_token.span.join()),
                _ => String::new(),
            };
            self.member(&it.attrs, name_of(&it.ident), "variant", format!("{}{fields}", it.ident))
        });
        let (members, derives) = (members.collect(), derives_in(&item.attrs));
        Content::Type { members, derives, deref: Path::new() }
    }

    fn trait_members(&self, item: &syn::ItemTrait) -> Content {
        let members = item.items.iter().filter_map(|member| match member {
            TraitItem::Fn(it) => self.function(&it.attrs, &it.sig),
            TraitItem::Const(it) => self.constant(&it.attrs, &it.ident, &it.ty),
            _ => None,
        });
        Content::Trait(members.collect())
    }

    fn function(&self, attributes: &[Attribute], signature: &Signature) -> Option<Completion> {
        let kind = if signature.receiver().is_some() { "method" } else { "function" };
        self.member(attributes, name_of(&signature.ident), kind, self.signature(signature))
    }

    fn constant(&self, attributes: &[Attribute], name: &Ident, kind: &Type) -> Option<Completion> {
        let detail = format!("const {name}: {}", self.text_of(kind.span()));
        self.member(attributes, name_of(name), "constant", detail)
    }

    fn member(
        &self,
        attributes: &[Attribute],
        name: String,
        kind: &str,
        detail: String,
    ) -> Option<Completion> {
        (cfg::is_compiled(attributes, self.features) && is_offered(attributes))
            .then(|| Completion::new(name, kind, detail, doc_of(attributes)))
    }

    /// Returns it without its `where` clause.
    fn signature(&self, signature: &Signature) -> String {
        let marks = [
            signature.constness.map(|it| it.span),
            signature.asyncness.map(|it| it.span),
            match signature.safety {
                syn::Safety::Unsafe(mark) => Some(mark.span),
                _ => None,
            },
        ];
        let first = marks.into_iter().flatten().next().unwrap_or(signature.fn_token.span);
        let last = match &signature.output {
            syn::ReturnType::Type(_, kind) => kind.span(),
            syn::ReturnType::Default => signature.paren_token.span.close(),
        };
        self.text_of(first.join(last).unwrap_or(first))
    }

    /// Returns the text on one row.
    fn text_of(&self, span: Span) -> String {
        let rows = self.text.get(span.byte_range()).unwrap_or_default().lines();
        let code = rows.filter_map(|row| row.split("//").next()).flat_map(str::split_whitespace);
        let text = Vec::from_iter(code).join(" ");
        text.replace("( ", "(").replace(", )", ")").replace("< ", "<").replace(", >", ">")
    }

    fn is_public(&self, visibility: &Visibility) -> bool {
        self.is_open || matches!(visibility, Visibility::Public(_))
    }
}

/// Describes an item of which only the name is known. `otherwise` is its kind, unless it is named like
/// a type.
pub fn guessed_entry(name: &str, otherwise: &str) -> Completion {
    let is_type = name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
    Completion::new(name, if is_type { "type" } else { otherwise }, "", "")
}

/// Empties the bodies of functions, which are most of a file and would take longest to parse.
fn without_bodies(tokens: TokenStream) -> TokenStream {
    let (mut is_after_fn, mut is_in_function) = (false, false);
    let each = tokens.into_iter().map(|token| {
        // The type of a function pointer has no name after its `fn`.
        is_in_function |= is_after_fn && matches!(token, TokenTree::Ident(_));
        is_after_fn = matches!(&token, TokenTree::Ident(word) if word == "fn");
        match token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                let is_body = std::mem::take(&mut is_in_function);
                let inside =
                    if is_body { TokenStream::new() } else { without_bodies(group.stream()) };
                let mut kept = Group::new(Delimiter::Brace, inside);
                kept.set_span(group.span());
                kept.into()
            }
            other => {
                is_in_function &=
                    !matches!(&other, TokenTree::Punct(mark) if mark.as_char() == ';');
                other
            }
        }
    });
    each.collect()
}

fn words_in(tokens: TokenStream) -> Vec<String> {
    let each = tokens.into_iter().flat_map(|token| match token {
        TokenTree::Ident(word) => vec![name_of(&word)],
        TokenTree::Group(group) => words_in(group.stream()),
        _ => Vec::new(),
    });
    each.collect()
}

fn add_imports(tree: &UseTree, mut path: Path, is_public: bool, all: &mut Vec<Import>) {
    let (last, rename) = match tree {
        UseTree::Path(it) => {
            path.push(name_of(&it.ident));
            return add_imports(&it.tree, path, is_public, all);
        }
        UseTree::Group(it) => {
            return it
                .items
                .iter()
                .for_each(|tree| add_imports(tree, path.clone(), is_public, all));
        }
        UseTree::Glob(_) => return all.push(Import { name: None, path, is_public }),
        UseTree::Name(it) => (&it.ident, None),
        UseTree::Rename(it) => (&it.ident, Some(name_of(&it.rename))),
    };
    path.extend(Some(name_of(last)).filter(|it| it != "self"));
    let name = rename.or_else(|| path.last().cloned()).unwrap_or_default();
    all.push(Import { name: Some(name), path, is_public });
}

/// Returns the path that a type starts with. It is empty if there is none.
fn head(kind: &Type) -> Path {
    match kind {
        Type::Path(it) if it.qself.is_none() => path_of(&it.path),
        Type::Paren(it) => head(&it.elem),
        Type::Slice(_) => vec!["slice".into()],
        Type::Array(_) => vec!["array".into()],
        _ => Path::new(),
    }
}

/// A path that starts with `::` gets an empty first name.
fn path_of(path: &syn::Path) -> Path {
    let names = path.segments.iter().map(|it| name_of(&it.ident));
    path.leading_colon.map(|_| String::new()).into_iter().chain(names).collect()
}

fn name_of(name: &Ident) -> String {
    name.to_string().trim_start_matches("r#").into()
}

fn derives_in(attributes: &[Attribute]) -> Vec<String> {
    let lists = attributes.iter().filter(|it| it.path().is_ident("derive"));
    lists.flat_map(|it| it.meta.require_list()).flat_map(|it| words_in(it.tokens.clone())).collect()
}

fn is_offered(attributes: &[Attribute]) -> bool {
    !attributes.iter().any(|it| {
        let list = it.meta.require_list().ok().filter(|_| it.path().is_ident("doc"));
        it.path().is_ident("deprecated") || list.is_some_and(|it| it.tokens.to_string() == "hidden")
    })
}

fn doc_of(attributes: &[Attribute]) -> String {
    markdown::plain(&Vec::from_iter(text_in(attributes, "doc")).join("\n"))
}

/// Returns the strings of the attributes of the form `#[name = "…"]`.
fn text_in(attributes: &[Attribute], name: &str) -> impl Iterator<Item = String> {
    let named = attributes.iter().filter(move |it| it.path().is_ident(name));
    named.filter_map(|it| match &it.meta.require_name_value().ok()?.value {
        syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) => Some(text.value()),
        _ => None,
    })
}
