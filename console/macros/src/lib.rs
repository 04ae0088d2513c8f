//! The procedural macros of the Sideline console. Use them through `sideline` or `sideline-api`.

mod build_record;
mod expose;
mod invocation;
mod skip;
mod state;

use proc_macro::TokenStream;
use quote::quote;
use syn::parse_macro_input;

use invocation::Invocation;

/// Makes each public field of a struct a name at the prompt. `#[expose(skip)]` leaves one out.
#[proc_macro_derive(Expose, attributes(expose))]
pub fn derive_expose(input: TokenStream) -> TokenStream {
    expose::derive(&parse_macro_input!(input), &quote!(::sideline::__private)).into()
}

/// Makes each public field of a struct a name at the prompt. `#[expose(skip)]` leaves one out.
#[proc_macro_derive(ExposeThroughApi, attributes(expose))]
pub fn derive_expose_through_api(input: TokenStream) -> TokenStream {
    expose::derive(&parse_macro_input!(input), &quote!(::sideline_api::runtime)).into()
}

/// Marks the struct that implements `Script`. On a reload, its fields are carried over by name,
/// using serde. A field marked `#[state(skip)]` is not, and starts from its default in each build.
#[proc_macro_derive(ScriptState, attributes(state))]
pub fn derive_script_state(input: TokenStream) -> TokenStream {
    state::derive(&parse_macro_input!(input), "of_script").into()
}

/// Like `ScriptState`, but for the struct that implements `Plugin`.
#[proc_macro_derive(PluginState, attributes(state))]
pub fn derive_plugin_state(input: TokenStream) -> TokenStream {
    state::derive(&parse_macro_input!(input), "of_plugin").into()
}

/// Records how the calling crate is being built. Takes the path of the engine's private module.
#[doc(hidden)]
#[proc_macro]
pub fn record_build(engine: TokenStream) -> TokenStream {
    build_record::record(&Invocation::current(), &engine.into()).into()
}

/// Expands to all of rustc's standard input, as a string. A rustc that is started ahead of time waits
/// here for the name of its file.
#[doc(hidden)]
#[proc_macro]
pub fn standard_input(_: TokenStream) -> TokenStream {
    let text = std::io::read_to_string(std::io::stdin()).unwrap_or_default();
    quote!(#text).into()
}

/// Expands to the file name of one of the calling crate's dependencies, without folder or
/// extension.
#[doc(hidden)]
#[proc_macro]
pub fn dependency_stem(name: TokenStream) -> TokenStream {
    let name = name.to_string();
    let externs = Invocation::current().externs();
    let stem =
        externs.get(&name).and_then(|files| files[0].file_stem()?.to_str()).unwrap_or_default();
    quote!(#stem).into()
}
