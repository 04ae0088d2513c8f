//! Gives the statics that a patch could not otherwise find a symbol that it can.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use rustc_demangle::demangle;
use sideline_link::objects;
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Attribute, Block, Expr, Item, ItemStatic, Macro, Token, Type, Visibility};

use crate::source::edits::{Cause, Edit};
use crate::source::{FileId, end, start};

/// The names of statics that may start again: the hooks' own, which only the first version uses, and
/// the one in each of tracing's macros.
const HARMLESS: [&str; 2] = ["__SIDELINE_KEY", "__CALLSITE"];

/// The macros of std that are often edited. They declare no static and no closure.
const PLAIN_MACROS: &str = "assert assert_eq assert_ne dbg eprint eprintln format matches panic \
    print println todo unreachable vec write writeln";

/// A static, as `thread_local!` and `lazy_static!` declare it.
pub struct Declared {
    pub name: Ident,
    pub kind: Type,
    pub value: Expr,
}

/// Returns the start of the symbols for the statics in one place.
pub fn symbol_start(place: u64) -> String {
    format!("__sideline_shared_{place:x}_")
}

pub fn export(file: FileId, item: &ItemStatic, symbol: &str) -> Edit {
    let cause = Cause::Change(symbol.into());
    Edit::insert(file, start(item.span()), format!("#[unsafe(export_name = {symbol:?})] "), &cause)
}

/// Has the call go to the macro of the same name in the hooks, with these arguments in front.
pub fn redirect(file: FileId, call: &Macro, name: &str, arguments: &str) -> [Edit; 2] {
    let cause = Cause::Change(arguments.into());
    let inside = end(call.delimiter.span().open());
    [
        Edit::replace(file, call.path.span().byte_range(), format!("__sideline::{name}"), &cause),
        Edit::insert(file, inside, format!("{arguments}; "), &cause),
    ]
}

pub fn declared_by(tokens: TokenStream) -> syn::Result<Vec<Declared>> {
    let each = |input: ParseStream<'_>| {
        let mut all = Vec::new();
        while !input.is_empty() {
            Attribute::parse_outer(input)?;
            input.parse::<Visibility>()?;
            input.parse::<Token![static]>()?;
            input.parse::<Option<Token![ref]>>()?;
            let (name, _, kind) = (input.parse()?, input.parse::<Token![:]>()?, input.parse()?);
            let (_, value) = (input.parse::<Token![=]>()?, input.parse()?);
            input.parse::<Option<Token![;]>>()?;
            all.push(Declared { name, kind, value });
        }
        Ok(all)
    };
    syn::parse::Parser::parse2(each, tokens)
}

/// Returns all of a body that can decide the type and the symbol of a static that a macro declares in it:
/// the calls, attributes and items, and the closures that a symbol's path counts. `is_of_std` tells whether
/// a macro's name still means std's.
pub fn surroundings_in(body: &Block, is_of_std: &dyn Fn(&str) -> bool) -> TokenStream {
    struct Parts<'a> {
        tokens: TokenStream,
        is_of_std: &'a dyn Fn(&str) -> bool,
        /// Whether an item, an attribute or a `const` block has been met, which may give any part another meaning.
        has_declarations: bool,
    }
    impl<'ast> Visit<'ast> for Parts<'_> {
        fn visit_macro(&mut self, call: &Macro) {
            let name = call.path.get_ident().map(Ident::to_string).unwrap_or_default();
            let is_listed = PLAIN_MACROS.split_whitespace().any(|it| it == name);
            if !(is_listed && (self.is_of_std)(&name) && is_plain(call.tokens.clone())) {
                call.to_tokens(&mut self.tokens);
            }
        }
        fn visit_item(&mut self, _: &Item) {
            self.has_declarations = true;
        }
        fn visit_attribute(&mut self, _: &Attribute) {
            self.has_declarations = true;
        }
        fn visit_expr(&mut self, expression: &'ast Expr) {
            let outer = std::mem::take(&mut self.tokens);
            visit::visit_expr(self, expression);
            let inner = std::mem::replace(&mut self.tokens, outer);
            self.has_declarations |= matches!(expression, Expr::Const(_));
            let has_path = matches!(expression, Expr::Async(_) | Expr::Closure(_));
            self.tokens.extend(if has_path { quote!({ #inner }) } else { inner });
        }
    }
    let mut parts = Parts { tokens: TokenStream::new(), is_of_std, has_declarations: false };
    parts.visit_block(body);
    if parts.has_declarations { body.to_token_stream() } else { parts.tokens }
}

/// Returns whether the arguments of a macro are without calls of macros, blocks and closures.
fn is_plain(tokens: TokenStream) -> bool {
    let tokens = Vec::from_iter(tokens);
    let is_call = |three: &[TokenTree; 3]| matches!(three, [TokenTree::Ident(_), TokenTree::Punct(mark), TokenTree::Group(_)] if mark.as_char() == '!');
    !tokens.array_windows().any(is_call)
        && tokens.iter().all(|token| match token {
            TokenTree::Group(group) => {
                group.delimiter() != Delimiter::Brace && is_plain(group.stream())
            }
            TokenTree::Punct(mark) => mark.as_char() != '|',
            _ => true,
        })
}

/// Returns whether the static with this path may be inside a function of this name.
pub fn is_inside(path: &str, function: &str) -> bool {
    path.contains(&format!("::{}::", function.trim_start_matches("r#")))
}

/// Returns the path of the symbol, if it is a static whose value the game would miss.
pub fn path_of_state(object: &object::File<'_>, symbol: &object::Symbol<'_, '_>) -> Option<String> {
    let name = objects::is_writable(object, symbol).then(|| objects::name_of(object, symbol))?;
    let path = format!("{:#}", demangle(name));
    (path != name && !HARMLESS.iter().any(|it| path.contains(it))).then_some(path)
}
