//! `#[derive(ScriptState)]` and `#[derive(PluginState)]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Error, Member};

use crate::skip::is_skipped;

/// The console sets this environment variable when it compiles a script or plugin for loading. Its
/// value is either empty or the name of the game's shared library.
const HOT: &str = "SIDELINE_HOT";

/// Expands either derive. `constructor` names the function that creates the `Definition`.
pub fn derive(input: &DeriveInput, constructor: &str) -> TokenStream {
    implement(input, constructor).unwrap_or_else(Error::into_compile_error)
}

fn implement(input: &DeriveInput, constructor: &str) -> syn::Result<TokenStream> {
    let state = &input.ident;
    let (Data::Struct(data), true) = (&input.data, input.generics.params.is_empty()) else {
        return Err(Error::new_spanned(state, "the state must be a struct without generics"));
    };
    let runtime = quote!(::sideline_prelude::__sideline_runtime);
    let mut visits = Vec::new();
    for (field, member) in data.fields.iter().zip(data.fields.members()) {
        let name = match &member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(index) => index.index.to_string(),
        };
        if !is_skipped(field, "state")? {
            visits
                .push(quote!(visit(#name, #runtime::Probe(&mut self.#member).__sideline_field());));
        }
    }
    let entry = std::env::var_os(HOT).map(|_| {
        quote! {
            #[unsafe(no_mangle)]
            static __sideline_entry: #runtime::Entry =
                #runtime::Entry { stamp: #runtime::API_STAMP, body: &DEFINITION };
        }
    });
    // With this span, a missing `impl Script` is reported at the struct.
    let constructor = syn::Ident::new(constructor, state.span());
    let definition =
        quote_spanned!(state.span()=> #runtime::Definition::#constructor::<#state, _>());
    Ok(quote! {
        impl #runtime::Persistent for #state {
            #[allow(unused_imports, unused_variables)]
            fn __sideline_visit(&mut self, visit: &mut #runtime::Visitor<'_>) {
                use #runtime::{WithSerde as _, WithoutSerde as _};
                #(#visits)*
            }
        }

        /// For a game that has this compiled in.
        pub const DEFINITION: #runtime::Definition = #definition;
        #entry
    })
}
