//! `#[derive(Expose)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Error, Expr, Field, Fields, Lit, Visibility};

use crate::skip::is_skipped;

pub fn derive(input: &DeriveInput, runtime: &TokenStream) -> TokenStream {
    implement(input, runtime).unwrap_or_else(Error::into_compile_error)
}

fn implement(input: &DeriveInput, runtime: &TokenStream) -> syn::Result<TokenStream> {
    let state = &input.ident;
    let fields = match &input.data {
        Data::Struct(data) if !matches!(data.fields, Fields::Unnamed(_)) => &data.fields,
        _ => return Err(Error::new_spanned(state, "`Expose` needs a struct with named fields")),
    };
    if let Some(parameter) = input.generics.lifetimes().next() {
        let lifetime = &parameter.lifetime;
        let message = format!(
            "the console's state cannot have a lifetime, since lines and scripts keep values from \
             frame to frame; remove `{lifetime}` from `{state}`, and let each field own its data \
             (`Rc`, `Arc`) or borrow it as `&'static` (`Box::leak`). Or derive `Expose` for the \
             part of the game that borrows nothing"
        );
        return Err(Error::new_spanned(lifetime, message));
    }
    let mut names = Vec::new();
    for field in fields {
        if let (false, Visibility::Public(_), Some(ident)) =
            (is_skipped(field, "expose")?, &field.vis, &field.ident)
        {
            let (name, summary, ty) = (ident.unraw().to_string(), summary(field), &field.ty);
            names.push(quote!(#runtime::Exposed::of::<#ty>(#name, #summary)));
        }
    }
    let mut generics = input.generics.clone();
    generics.make_where_clause().predicates.push(syn::parse_quote!(Self: 'static));
    let (parameters, arguments, bounds) = generics.split_for_impl();
    Ok(quote! {
        impl #parameters #runtime::Expose for #state #arguments #bounds {
            const NAMES: &'static [#runtime::Exposed] = &[#(#names),*];
        }
    })
}

fn summary(field: &Field) -> String {
    let mut docs = field.attrs.iter().filter(|attribute| attribute.path().is_ident("doc"));
    if let Some(first) = docs.next().and_then(|doc| doc.meta.require_name_value().ok())
        && let Expr::Lit(literal) = &first.value
        && let Lit::Str(text) = &literal.lit
    {
        return text.value().trim().lines().next().unwrap_or_default().to_owned();
    }
    String::new()
}
