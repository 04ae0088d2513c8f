//! Gives the statics that a patch could not otherwise find a symbol that it can.

use proc_macro2::{Ident, TokenStream};
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::{Attribute, Expr, ItemStatic, Macro, Token, Type, Visibility};

use crate::source::edits::{Cause, Edit};
use crate::source::{FileId, end, start};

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
