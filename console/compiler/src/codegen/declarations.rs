//! Finds out what each top-level statement declares. Where a `cfg` or a macro hides that, rustc is
//! asked.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, Expr, Item, Stmt};

use super::expansion::Expansion;
use super::generate::Generated;
use super::hoist::{self, ThreadLocal};
use super::layouts::conditions;
use super::tokens::Placed;
use crate::codegen::memory::Memory;
use crate::codegen::rustc_json::{Diagnostic, DiagnosticLevel};
use crate::game::GameInfo;
use crate::system::key::Key;

/// rustc's errors for each file that was compiled as a question, by the file's key.
pub type Answers = HashMap<Key, Arc<[Diagnostic]>>;

/// A file that must be compiled before the line can be prepared.
pub type Question = Box<Generated>;

pub enum Role {
    /// The parser can see everything that the statement declares.
    AsWritten,
    /// A false `cfg` or a `#[test]` leaves the statement out of the build.
    Inactive,
    ThreadLocals(Vec<ThreadLocal>),
    /// The statement calls a macro that was defined at the prompt and expands only to items.
    Expands(Box<Expansion>),
    /// The statement calls a macro that was defined at the prompt and binds these variables. Each
    /// flag tells whether the variable is `mut`.
    Binds(Vec<(String, bool)>),
    /// The statement calls another crate's macro, which writes public items. A `pub` must be
    /// inserted at each offset in `to_publish`.
    Declares {
        names: Vec<String>,
        to_publish: Vec<usize>,
    },
}

/// A parsed line, or the parsed expansion of a macro call in a line.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub source: &'a str,
    pub tokens: &'a [Placed],
    pub statements: &'a [Stmt],
    /// The role of each statement, in the same order.
    pub roles: &'a [Role],
}

pub fn macro_call(statement: &Stmt) -> Option<(&[Attribute], &syn::Macro)> {
    match statement {
        Stmt::Macro(it) => Some((&it.attrs, &it.mac)),
        Stmt::Expr(Expr::Macro(it), _) => Some((&it.attrs, &it.mac)),
        _ => None,
    }
}

/// Goes through a line's statements in order, and finds the [`Role`] of each.
pub struct Classifier<'a> {
    pub memory: &'a Memory,
    pub game: &'a GameInfo,
    answers: &'a Answers,
    /// The text of each macro that the line has defined so far.
    macros: BTreeMap<String, String>,
    /// The line's imports so far.
    pub imports: String,
    /// The variables that the line has bound so far.
    pub bound: BTreeSet<String>,
    /// The types that the line has declared so far.
    pub types: BTreeSet<String>,
    /// How many macro expansions enclose the current statement.
    pub depth: usize,
    /// Warnings about declarations that cannot persist.
    pub remarks: Vec<String>,
}

impl<'a> Classifier<'a> {
    pub fn new(memory: &'a Memory, game: &'a GameInfo, answers: &'a Answers) -> Self {
        let (macros, imports, bound, types, depth, remarks) = Default::default();
        Self { memory, game, answers, macros, imports, bound, types, depth, remarks }
    }

    pub fn roles(
        &mut self,
        source: &str,
        tokens: &[Placed],
        statements: &[Stmt],
    ) -> Result<Vec<Role>, Question> {
        statements.iter().map(|statement| self.role(source, tokens, statement)).collect()
    }

    /// Returns the text of a `macro_rules!` that was typed at the prompt.
    pub fn macro_named(&self, name: &str) -> Option<&str> {
        let earlier = || Some(self.memory.definitions.get(&format!("{name}!"))?.as_typed());
        self.macros.get(name).map(String::as_str).or_else(earlier)
    }

    /// Returns rustc's errors for `file`, or the question if that file has not been compiled yet.
    pub fn ask(&self, file: String) -> Result<Vec<&'a Diagnostic>, Question> {
        let question = Generated::of_probe(file);
        let answer = self.answers.get(&question.key).ok_or_else(|| Box::new(question))?;
        Ok(answer.iter().filter(|said| said.level == DiagnosticLevel::Error).collect())
    }

    fn role(
        &mut self,
        source: &str,
        tokens: &[Placed],
        statement: &Stmt,
    ) -> Result<Role, Question> {
        let call = macro_call(statement);
        let attributes = match statement {
            Stmt::Item(item) => hoist::attributes_of(item),
            Stmt::Local(local) => &local.attrs,
            _ => call.map_or(&[][..], |(attributes, _)| attributes),
        };
        if !self.is_active(source, tokens, attributes)? {
            return Ok(Role::Inactive);
        }
        match statement {
            Stmt::Item(Item::Macro(syn::ItemMacro { ident: Some(name), mac, .. })) => {
                let text = mac.path.span().byte_range().start..statement.span().byte_range().end;
                self.macros.insert(name.unraw().to_string(), source[text].to_owned());
            }
            Stmt::Item(Item::Use(_) | Item::ExternCrate(_)) => {
                self.imports.extend([&source[statement.span().byte_range()], "\n"]);
            }
            Stmt::Item(
                Item::Struct(syn::ItemStruct { ident, .. })
                | Item::Enum(syn::ItemEnum { ident, .. }),
            ) => _ = self.types.insert(ident.unraw().to_string()),
            Stmt::Local(local) => self.bound.extend(super::keep::names_in(&local.pat)),
            _ => {}
        }
        let Some((_, call)) = call else { return Ok(Role::AsWritten) };
        let name = call.path.get_ident().map(|name| name.unraw().to_string());
        if let Some(name) = name.filter(|name| self.macro_named(name).is_some()) {
            return self.typed_call(source, tokens, &name, call);
        }
        let Some(mut locals) = hoist::thread_locals(call) else {
            return self.foreign_call(source, tokens, call);
        };
        for at in (0..locals.len()).rev() {
            if !self.is_active(source, tokens, &locals[at].attributes)? {
                locals.remove(at);
            }
        }
        Ok(Role::ThreadLocals(locals))
    }

    fn is_active(
        &self,
        source: &str,
        tokens: &[Placed],
        attributes: &[Attribute],
    ) -> Result<bool, Question> {
        let is_test = |attribute: &Attribute| {
            attribute.path().segments.last().is_some_and(|last| last.ident == "test")
        };
        if attributes.iter().any(is_test) {
            return Ok(false);
        }
        let conditions = conditions(source, tokens, attributes);
        if conditions.is_empty() {
            return Ok(true);
        }
        // The second error makes the build always fail, which saves linking. A malformed condition
        // is left for the line itself to report.
        let file = format!(
            "{conditions} ::core::compile_error!(\"on\"); ::core::compile_error!(\"end\");"
        );
        Ok(self.ask(file)?.len() > 1)
    }
}
