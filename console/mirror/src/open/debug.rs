//! Gives `Debug` to the types that lack it, so that lines can print them inside any container.
//!
//! The impl is `#[inline]`, so it is only compiled where it is used. If its marker turns up in the
//! game's own machine code, the game has noticed the impl, and it is left out in the next attempt.

use syn::ext::IdentExt;
use syn::{Fields, GenericParam, Generics, Item, Meta};

use super::Opener;
use super::items::{arguments, derived};

/// Starts the text from which the impl takes the type's name. The crate and the key follow it.
pub const DEBUG_MARKER: &str = "__sideline_debug";

impl Opener<'_> {
    pub(super) fn add_debug(&mut self, item: &Item, attributes: &[Meta]) {
        let (name, generics, variants): (_, _, Vec<_>) = match item {
            Item::Struct(it) => (&it.ident, &it.generics, vec![(None, &it.fields)]),
            Item::Enum(it) => {
                let active = it.variants.iter().filter(|variant| self.cfg.keeps(&variant.attrs));
                (&it.ident, &it.generics, active.map(|it| (Some(&it.ident), &it.fields)).collect())
            }
            _ => return,
        };
        let has_debug = derived(attributes).iter().any(|name| name.contains("Debug"))
            || self.impls.debug.contains(&name.to_string());
        // The fields of a packed struct cannot be borrowed.
        if has_debug || arguments(attributes, "repr").iter().any(|word| word == "packed") {
            return;
        }
        let key = self.key(&format!("{name}#Debug"));
        let marker = format!("{DEBUG_MARKER} {} {key} ", self.outline.id);
        let arms = variants.into_iter().map(|(variant, fields)| {
            let path = variant.map_or("Self".into(), |variant| format!("Self::{variant}"));
            let label = format!("{marker}{}", variant.unwrap_or(name).unraw());
            self.arm(&path, &label, fields)
        });
        let (parameters, arguments, bounds) = self.generics(generics);
        let text = format!(
            "\n#[doc = \"{DEBUG_MARKER}\"] impl<{parameters}> __sideline::fmt::Debug for \
             {name}<{arguments}> where {bounds} {{ #[inline] fn fmt(&self, __sideline_f: &mut \
             __sideline::fmt::Formatter<'_>) -> __sideline::fmt::Result {{ match *self {{ {} }} }} }}",
            arms.collect::<String>()
        );
        // Only the end of a file has room for more rows.
        let is_at_end = self.section.end == self.tree.files[self.section.file].text.len();
        let text = if is_at_end { text } else { text.replace(['\n', '\r'], " ") };
        self.edit(self.section.end..self.section.end, text, &key);
    }

    fn arm(&self, path: &str, label: &str, fields: &Fields) -> String {
        let (mut pattern, mut calls) = (String::new(), String::new());
        for (at, field) in fields.iter().filter(|field| self.cfg.keeps(&field.attrs)).enumerate() {
            let member = field.ident.as_ref().map_or(at.to_string(), ToString::to_string);
            let name = field.ident.as_ref().map(|name| format!("\"{}\", ", name.unraw()));
            pattern += &format!("{member}: ref __sideline_{at}, ");
            calls += &format!(
                ".field({}&__sideline::field!(__sideline_{at}))",
                name.unwrap_or_default()
            );
        }
        let builder =
            if matches!(fields, Fields::Named(_)) { "debug_struct" } else { "debug_tuple" };
        format!(
            "{path} {{ {pattern} }} => __sideline_f.{builder}(__sideline::label({label:?})){calls}.finish(), "
        )
    }

    /// Returns the parameters, the arguments and the bounds of the impl.
    fn generics(&self, generics: &Generics) -> (String, String, String) {
        let (mut parameters, mut arguments, mut bounds) = <(String, String, String)>::default();
        let text = |range: proc_macro2::Span| {
            self.tree.files[self.section.file].text[range.byte_range()].to_owned()
        };
        let listed = |spans: Vec<proc_macro2::Span>| {
            spans.into_iter().map(text).collect::<Vec<_>>().join(" + ")
        };
        for parameter in &generics.params {
            let (name, rest) = match parameter {
                GenericParam::Lifetime(it) => (it.lifetime.to_string(), listed(spans(&it.bounds))),
                GenericParam::Const(it) => {
                    parameters += "const ";
                    (it.ident.to_string(), listed(spans([&it.ty])))
                }
                GenericParam::Type(it) => {
                    bounds += &format!("{}: __sideline::fmt::Debug, ", it.ident);
                    (it.ident.to_string(), listed(spans(&it.bounds)))
                }
            };
            parameters += &format!("{name}: {rest}, ");
            arguments += &format!("{name}, ");
        }
        let written = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        bounds.extend(spans(written).into_iter().map(|predicate| text(predicate) + ", "));
        (parameters, arguments, bounds)
    }
}

fn spans<'a, T: syn::spanned::Spanned + 'a>(
    nodes: impl IntoIterator<Item = &'a T>,
) -> Vec<proc_macro2::Span> {
    nodes.into_iter().map(T::span).collect()
}
