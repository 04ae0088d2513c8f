//! Adds a statement to each type declaration that records how rustc has resolved the type's parts.
//! `build::claims` compares these statements between libraries.

use std::collections::HashSet;
use std::ops::Range;

use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Attribute, Expr, GenericArgument, GenericParam, Generics, Ident, ImplItem, Item, Type};

use super::tokens::{Placed, on_one_row, within};

/// Returns the arguments of the template's `__sideline_layout!` that follow its number, or `None`
/// if the item declares no type with parts.
pub fn statement(source: &str, tokens: &[Placed], item: &Item) -> Option<String> {
    let (name, generics) = match item {
        Item::Struct(it) => (Some(&it.ident), &it.generics),
        Item::Enum(it) => (Some(&it.ident), &it.generics),
        Item::Union(it) => (Some(&it.ident), &it.generics),
        Item::Type(it) => (None, &it.generics),
        Item::Impl(it) => (None, &it.generics),
        _ => return None,
    };
    let mut parts = Parts::new(source, tokens, name, generics);
    match item {
        Item::Struct(it) => parts.visit_fields(&it.fields),
        Item::Union(it) => parts.visit_fields_named(&it.fields),
        Item::Type(it) => parts.visit_type(&it.ty),
        Item::Enum(it) => {
            let width = parts.discriminant_type(&it.attrs);
            for variant in &it.variants {
                parts.under(&variant.attrs, |parts| {
                    parts.visit_fields(&variant.fields);
                    variant.discriminant.iter().for_each(|(_, value)| parts.number(value, &width));
                });
            }
        }
        Item::Impl(it) => {
            for member in &it.items {
                if let ImplItem::Type(kind) = member
                    && kind.generics.params.is_empty()
                {
                    parts.under(&kind.attrs, |parts| parts.visit_type(&kind.ty));
                }
            }
        }
        _ => {}
    }
    let Parts { types, numbers, .. } = parts;
    // Without the -1, numbers such as 0 and 1 would look like a vtable with an empty slot.
    (!types.is_empty() || !numbers.is_empty()).then(|| format!("[{types}], [-1, {numbers}]"))
}

/// Returns the `cfg` attributes among `attributes`, as one line of source.
pub fn conditions(source: &str, tokens: &[Placed], attributes: &[Attribute]) -> String {
    let conditions = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    let text =
        |it: &Attribute| on_one_row(source, within(tokens, &it.span().byte_range()), |_| None);
    conditions.map(|attribute| text(attribute).replace("# !", "#").replace("#!", "#")).collect()
}

/// Collects the largest types and constants that do not depend on a generic parameter.
struct Parts<'a> {
    source: &'a str,
    tokens: &'a [Placed],
    /// What `Self` means, unless that is generic.
    name: Option<String>,
    parameters: HashSet<String>,
    lifetimes: HashSet<String>,
    /// The `cfg` attributes of the current field or variant.
    conditions: String,
    types: String,
    numbers: String,
}

impl<'a> Parts<'a> {
    fn new(
        source: &'a str,
        tokens: &'a [Placed],
        name: Option<&Ident>,
        generics: &Generics,
    ) -> Self {
        let name = name.filter(|_| generics.params.is_empty()).map(Ident::to_string);
        let (mut parameters, mut lifetimes) = (HashSet::new(), HashSet::new());
        parameters.extend(name.is_none().then(|| "Self".to_owned()));
        for parameter in &generics.params {
            match parameter {
                GenericParam::Type(it) => parameters.insert(it.ident.to_string()),
                GenericParam::Const(it) => parameters.insert(it.ident.to_string()),
                GenericParam::Lifetime(it) => lifetimes.insert(it.lifetime.ident.to_string()),
            };
        }
        let (conditions, types, numbers) = Default::default();
        Self { source, tokens, name, parameters, lifetimes, conditions, types, numbers }
    }

    fn discriminant_type(&self, attributes: &[Attribute]) -> String {
        let reprs = attributes.iter().filter(|attribute| attribute.path().is_ident("repr"));
        let words = reprs.flat_map(|repr| within(self.tokens, &repr.span().byte_range()));
        let width = words.filter_map(Placed::word).find(|word| word.starts_with(['i', 'u']));
        width.unwrap_or("isize").to_owned()
    }

    fn under(&mut self, attributes: &[Attribute], visit: impl FnOnce(&mut Self)) {
        let outer = self.conditions.len();
        self.conditions += &conditions(self.source, self.tokens, attributes);
        visit(self);
        self.conditions.truncate(outer);
    }

    /// Returns the text in `range` in a form that is valid outside the declaration, or `None` if it
    /// contains a generic parameter.
    fn standalone(&self, range: &Range<usize>) -> Option<String> {
        let tokens = within(self.tokens, range);
        let has =
            |is_meant: &dyn Fn(&str) -> bool| tokens.iter().filter_map(Placed::word).any(is_meant);
        let has_binder = has(&|word| word == "for");
        let replacement = |at: usize| match tokens[at].word()? {
            word if at > 0 && tokens[at - 1].is_punct('\'') => {
                (self.lifetimes.contains(word) || !has_binder && word != "_").then_some("static")
            }
            "Self" => self.name.as_deref(),
            _ => None,
        };
        (!has(&|word| self.parameters.contains(word)))
            .then(|| on_one_row(self.source, tokens, replacement))
    }

    fn number(&mut self, value: &Expr, kind: &str) {
        if let Some(value) = self.standalone(&value.span().byte_range()) {
            let typed = format!("::core::convert::identity::<{kind}>({value})");
            self.numbers += &format!("{} ({typed} as i128), ", self.conditions);
        }
    }
}

impl Visit<'_> for Parts<'_> {
    fn visit_field(&mut self, field: &syn::Field) {
        self.under(&field.attrs, |this| this.visit_type(&field.ty));
    }

    fn visit_type(&mut self, kind: &Type) {
        match (self.standalone(&kind.span().byte_range()), kind) {
            (Some(kind), _) => {
                self.types += &format!("{} ::core::any::TypeId::of::<{kind}>(), ", self.conditions);
            }
            (None, Type::Array(array)) => {
                self.visit_type(&array.elem);
                self.number(&array.len, "usize");
            }
            (None, _) => visit::visit_type(self, kind),
        }
    }

    fn visit_generic_argument(&mut self, argument: &GenericArgument) {
        match argument {
            GenericArgument::Const(value) => self.number(value, "_"),
            // A bare name in capitals is most likely a constant, which the parser takes for a type.
            GenericArgument::Type(Type::Path(it))
                if it
                    .path
                    .get_ident()
                    .is_some_and(|name| !name.to_string().contains(char::is_lowercase)) => {}
            _ => visit::visit_generic_argument(self, argument),
        }
    }
}
