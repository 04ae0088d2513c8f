//! Edits a persistent item so that its copies in different lines behave as one item.

use std::ops::Range;

use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Attribute, Expr, Ident, Item, StaticMutability, Token, Type, Visibility};

use super::edits::{Edits, Layer};
use super::tokens::{Placed, on_one_row, within};
use super::{extent, layouts};
use crate::codegen::memory::{OPEN_PREFIX, Static};

/// The starts of the lines of source that are added after a type and after a static. An error in
/// such a line answers a question of the console's, and is not a mistake in the item.
pub const LAYOUT_ROW: &str = "__sideline_layout!(";
pub const STATIC_ROW: &str = "__sideline_static!(";

/// One declaration of a `thread_local!`.
pub struct ThreadLocal {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub name: Ident,
    /// The range of the declaration, including its semicolon if it has one.
    pub range: Range<usize>,
    kind: Type,
    value: Range<usize>,
    has_semicolon: bool,
}

/// Parses a call of `thread_local!`. Returns `None` for any other macro.
pub fn thread_locals(call: &syn::Macro) -> Option<Vec<ThreadLocal>> {
    let path: Vec<String> = call.path.segments.iter().map(|part| part.ident.to_string()).collect();
    if !["thread_local", "std::thread_local"].contains(&&*path.join("::")) {
        return None;
    }
    let declarations = |input: ParseStream<'_>| {
        let mut all = Vec::new();
        while !input.is_empty() {
            let start = input.span().byte_range().start;
            let (attributes, visibility) = (input.call(Attribute::parse_outer)?, input.parse()?);
            let (_, name, _): (Token![static], _, Token![:]) =
                (input.parse()?, input.parse()?, input.parse()?);
            let (kind, _, value): (_, Token![=], Expr) =
                (input.parse()?, input.parse()?, input.parse()?);
            let value = extent::start(&value)..extent::end(&value);
            let semicolon = input.parse::<Option<Token![;]>>()?;
            let range = start..semicolon.map_or(value.end, |it| it.span.byte_range().end);
            let has_semicolon = semicolon.is_some();
            all.push(ThreadLocal {
                attributes,
                visibility,
                name,
                range,
                kind,
                value,
                has_semicolon,
            });
        }
        Ok(all)
    };
    call.parse_body_with(declarations).ok()
}

pub fn attributes_of(item: &Item) -> &[Attribute] {
    match item {
        Item::Const(it) => &it.attrs,
        Item::Enum(it) => &it.attrs,
        Item::ExternCrate(it) => &it.attrs,
        Item::Fn(it) => &it.attrs,
        Item::ForeignMod(it) => &it.attrs,
        Item::Impl(it) => &it.attrs,
        Item::Macro(it) => &it.attrs,
        Item::Mod(it) => &it.attrs,
        Item::Static(it) => &it.attrs,
        Item::Struct(it) => &it.attrs,
        Item::Trait(it) => &it.attrs,
        Item::Type(it) => &it.attrs,
        Item::Union(it) => &it.attrs,
        Item::Use(it) => &it.attrs,
        _ => &[],
    }
}

/// Exports each static, adds a statement of each type's layout, and gives each inner module a
/// public twin.
pub struct Hoister<'a> {
    source: &'a str,
    tokens: &'a [Placed],
    edits: &'a mut Edits,
    pub statics: Vec<Static>,
    pub layouts: usize,
    /// Whether a macro other than `thread_local!` is given a `static`, which cannot be exported.
    pub hides_a_static: bool,
}

impl<'a> Hoister<'a> {
    pub fn new(source: &'a str, tokens: &'a [Placed], edits: &'a mut Edits) -> Self {
        Self { source, tokens, edits, statics: Vec::new(), layouts: 0, hides_a_static: false }
    }

    /// Turns a thread-local into a static that holds the first library's key. A plain
    /// `thread_local!` declares a constant, of which each library would have its own copy.
    pub fn thread_local(&mut self, local: &ThreadLocal, outer_conditions: &str) {
        let kind = self.text(&local.kind);
        let key = format!("::std::thread::LocalKey<{kind}>");
        self.edits.wrap(
            local.kind.span().byte_range(),
            Layer::Body,
            "::std::thread::LocalKey<",
            ">",
        );
        let before = format!("{{ ::std::thread_local!(static __sideline_LOCAL: {kind} = ");
        let after = format!("); __sideline_LOCAL }}{}", if local.has_semicolon { "" } else { ";" });
        let conditions = outer_conditions.to_owned() + &self.conditions(&local.attributes);
        // This edit is added first, since the two can end at the same place and the outer one is
        // written last.
        self.export(local.range.clone(), &local.name, (&key, true), &conditions);
        self.edits.wrap(local.value.clone(), Layer::Body, &before, &after);
    }

    fn export(
        &mut self,
        range: Range<usize>,
        name: &Ident,
        (kind, is_mutable): (&str, bool),
        conditions: &str,
    ) {
        let number = self.statics.len();
        let export = format!("{conditions}#[unsafe(export_name = __sideline_symbol!({number}))] ");
        let row = format!("{conditions}\n{STATIC_ROW}{number}, {kind});\n");
        self.edits.wrap(range, Layer::Body, &export, &row);
        self.statics.push(Static { name: name.unraw().to_string(), is_mutable });
    }

    fn text(&self, kind: &Type) -> String {
        on_one_row(self.source, within(self.tokens, &kind.span().byte_range()), |_| None)
    }

    fn conditions(&self, attributes: &[Attribute]) -> String {
        layouts::conditions(self.source, self.tokens, attributes)
    }

    fn macro_statement(
        &mut self,
        attributes: &[Attribute],
        call: &syn::Macro,
        whole: Range<usize>,
    ) {
        let Some(locals) = thread_locals(call).filter(|locals| !locals.is_empty()) else {
            return self.visit_macro(call);
        };
        let conditions = self.conditions(attributes);
        locals.iter().for_each(|local| self.thread_local(local, &conditions));
        self.edits.replace(whole.start..locals[0].range.start, " ");
        self.edits.replace(locals[locals.len() - 1].range.end..whole.end, " ");
    }
}

impl Visit<'_> for Hoister<'_> {
    fn visit_item(&mut self, item: &Item) {
        let (range, conditions) = (item.span().byte_range(), self.conditions(attributes_of(item)));
        if let Some(statement) = layouts::statement(self.source, self.tokens, item) {
            let row = format!("{conditions}\n{LAYOUT_ROW}{}, {statement});\n", self.layouts);
            self.edits.wrap(range.clone(), Layer::Body, "", &row);
            self.layouts += 1;
        }
        match item {
            Item::Static(it) => {
                let is_mutable = matches!(it.mutability, StaticMutability::Mut(_));
                self.export(range, &it.ident, (&self.text(&it.ty), is_mutable), &conditions);
            }
            Item::Macro(it) if it.ident.is_none() => {
                return self.macro_statement(&it.attrs, &it.mac, range);
            }
            Item::Mod(outer) => {
                for inner in outer.content.iter().flat_map(|(_, items)| items) {
                    let Item::Mod(module) = inner else { continue };
                    let (name, conditions) = (module.ident.unraw(), self.conditions(&module.attrs));
                    let twin = format!(
                        " {conditions} #[doc(hidden)] pub mod {OPEN_PREFIX}{name} {{ pub use super::r#{name}::*; }}"
                    );
                    self.edits.wrap(inner.span().byte_range(), Layer::Body, "", &twin);
                }
            }
            _ => {}
        }
        visit::visit_item(self, item);
    }

    fn visit_stmt(&mut self, statement: &syn::Stmt) {
        match super::declarations::macro_call(statement) {
            Some((attributes, call)) => {
                self.macro_statement(attributes, call, statement.span().byte_range());
            }
            None => visit::visit_stmt(self, statement),
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let arguments = within(self.tokens, &call.delimiter.span().join().byte_range());
        self.hides_a_static |= super::outline::has_static(arguments);
    }
}
