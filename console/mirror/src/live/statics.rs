//! Gives the statics that a patch could not otherwise find a symbol that it can.

use object::{Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind};
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use rustc_demangle::demangle;
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{Attribute, Block, Expr, ItemStatic, Macro, Token, Type, Visibility};

use crate::source::edits::{Cause, Edit};
use crate::source::{FileId, end, last_name, start};

/// The names of statics that may start again: the hooks' own, which only the first version uses, and
/// the one in each of tracing's macros.
const HARMLESS: [&str; 2] = ["__SIDELINE_KEY", "__CALLSITE"];

/// Macros that are often edited, and are known to declare no static with a type from their arguments.
const PLAIN_MACROS: &str = "assert assert_eq assert_ne dbg debug eprint eprintln error format info \
    matches panic print println todo trace unreachable vec warn write writeln";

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

/// Returns the calls of macros in a body that may declare a static.
pub fn calls_in(body: &Block) -> TokenStream {
    struct Calls(TokenStream);
    impl Visit<'_> for Calls {
        fn visit_macro(&mut self, call: &Macro) {
            let name = last_name(&call.path);
            if PLAIN_MACROS.split_whitespace().all(|it| it != name) || has_call(call.tokens.clone())
            {
                call.to_tokens(&mut self.0);
            }
        }
    }
    fn has_call(tokens: TokenStream) -> bool {
        tokens.into_iter().any(|token| match token {
            TokenTree::Group(group) => has_call(group.stream()),
            TokenTree::Punct(mark) => mark.as_char() == '!',
            _ => false,
        })
    }
    let mut calls = Calls(TokenStream::new());
    calls.visit_block(body);
    calls.0
}

/// Returns whether the static with this path may be inside a function of this name.
pub fn is_inside(path: &str, function: &str) -> bool {
    path.contains(&format!("::{}::", function.trim_start_matches("r#")))
}

/// Returns whether the symbol is a static that the object defines and that can change.
pub fn is_writable(object: &object::File<'_>, symbol: &object::Symbol<'_, '_>) -> bool {
    let is_data = matches!(symbol.kind(), SymbolKind::Data | SymbolKind::Tls);
    let section = symbol.section_index().filter(|_| is_data);
    section.and_then(|it| object.section_by_index(it).ok()).is_some_and(|section| {
        !section.name().is_ok_and(|name| name.starts_with(".data.rel.ro"))
            && !matches!(section.kind(), SectionKind::ReadOnlyData | SectionKind::ReadOnlyString)
    })
}

/// Returns the path of the symbol, if it is a static whose value the game would miss.
pub fn path_of_state(object: &object::File<'_>, symbol: &object::Symbol<'_, '_>) -> Option<String> {
    let name = symbol.name().ok().filter(|_| is_writable(object, symbol))?;
    let path = format!("{:#}", demangle(name));
    (path != name && !HARMLESS.iter().any(|it| path.contains(it))).then_some(path)
}
