//! Parses calls of the macros whose arguments are known to be ordinary expressions.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Expr, Macro, Pat, Token};

use super::tokens::Placed;
use crate::codegen::memory::{Item, Kind};

const LOG_LEVELS: [&str; 5] = ["error", "warn", "info", "debug", "trace"];

/// A call of a standard macro, parsed.
pub struct KnownCall {
    pub name: String,
    /// The arguments that are evaluated, with `name =` taken off the named ones.
    pub values: Vec<Expr>,
    /// Which of `values` is the format string, if the macro has one.
    pub format_at: Option<usize>,
    /// The second argument of `matches!`, with its guard.
    pub pattern: Option<(Pat, Option<Expr>)>,
}

/// Tells the standard macros from all others.
pub struct KnownMacros {
    /// Names that the line itself may have given another meaning.
    redefined: HashSet<String>,
    /// The macros of `log` that the line imports.
    logging: HashSet<String>,
    /// Whether the line can turn code into text.
    can_quote: bool,
    /// The parsed calls, by position. They are cached because each pass over the line asks again.
    parsed: RefCell<HashMap<usize, Option<Rc<KnownCall>>>>,
}

impl KnownMacros {
    /// `earlier` are the persistent macros and imports that the line may refer to.
    pub fn new<'a>(tokens: &[Placed], earlier: impl Iterator<Item = &'a Item>) -> Self {
        let (mut redefined, mut logging) = (HashSet::new(), HashSet::new());
        for item in earlier.filter(|item| matches!(item.kind, Kind::Import | Kind::Macro)) {
            let is_from = |root: &str| {
                item.text.starts_with(&format!("use {root}::")) && !item.text.contains(" as ")
            };
            if !is_from("std") {
                if is_from("log") { &mut logging } else { &mut redefined }
                    .insert(item.key.replace('!', ""));
            }
        }
        // Inside a `use`, this is the first word of the path.
        let mut import: Option<&str> = None;
        for (at, token) in tokens.iter().enumerate() {
            let is_end = !tokens
                .get(at + 1)
                .is_some_and(|next| next.is_punct(':') || next.word() == Some("as"));
            let is_alias = at > 0 && tokens[at - 1].word() == Some("as");
            match (token.word(), import) {
                (Some("use"), _) => import = tokens[at + 1..].iter().find_map(Placed::word),
                (Some("macro_rules"), _) => {
                    redefined.extend(tokens.get(at + 2).and_then(Placed::word).map(str::to_owned))
                }
                (Some(word), Some(root)) if is_end => match root {
                    "std" | "core" | "alloc" if !is_alias => {}
                    "log" if !is_alias => _ = logging.insert(word.to_owned()),
                    _ => _ = redefined.insert(word.to_owned()),
                },
                (None, Some("log")) if token.is_punct('*') => {
                    logging.extend(LOG_LEVELS.map(String::from))
                }
                _ => import = import.filter(|_| !token.is_punct(';')),
            }
        }
        let quotes = |word| matches!(word, "stringify" | "quote" | "quote_spanned" | "parse_quote");
        let can_quote = tokens.iter().filter_map(Placed::word).any(quotes);
        Self { redefined, logging, can_quote, parsed: RefCell::default() }
    }

    /// Whether code can be added to the arguments of an unknown macro without showing up as text in
    /// the line's result.
    pub fn keep_no_text(&self) -> bool {
        !self.can_quote
    }

    /// Parses a call of a known macro. Returns `None` for any other macro, and for arguments that
    /// do not parse.
    pub fn parse(&self, call: &Macro) -> Option<Rc<KnownCall>> {
        let place = call.bang_token.span.byte_range().start;
        self.parsed
            .borrow_mut()
            .entry(place)
            .or_insert_with(|| self.parse_anew(call).map(Rc::new))
            .clone()
    }

    fn parse_anew(&self, call: &Macro) -> Option<KnownCall> {
        let path: Vec<String> = call.path.segments.iter().map(|s| s.ident.to_string()).collect();
        let path: Vec<&str> = path.iter().map(String::as_str).collect();
        let name = match path[..] {
            [name] if self.redefined.contains(name) => return None,
            [name] if LOG_LEVELS.contains(&name) && self.logging.contains(name) => "log",
            ["log"] => return None,
            [name] => name,
            ["std" | "core" | "alloc", name] => name,
            ["log", level] if LOG_LEVELS.contains(&level) => "log",
            _ => return None,
        };
        let format_at = match name {
            "print" | "println" | "eprint" | "eprintln" | "format" | "format_args" | "panic"
            | "todo" | "unimplemented" | "unreachable" => Some(0),
            "log" => Some(0),
            "write" | "writeln" | "assert" | "debug_assert" => Some(1),
            "assert_eq" | "assert_ne" | "debug_assert_eq" | "debug_assert_ne" => Some(2),
            "vec" | "dbg" | "matches" | "line" | "column" | "file" => None,
            _ => return None,
        };
        let mut known = KnownCall { name: name.into(), values: vec![], format_at, pattern: None };
        call.parse_body_with(|input: ParseStream<'_>| known.parse_arguments(input)).ok()?;
        Some(known)
    }
}

impl KnownCall {
    /// The values, and the guard of a `matches!`.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.values.iter().chain(self.pattern.iter().filter_map(|(_, guard)| guard.as_ref()))
    }

    /// Whether the macro prints the text or the position of its call.
    pub fn quotes_its_text(&self) -> bool {
        matches!(
            (&*self.name, self.values.len()),
            ("dbg" | "line" | "column", _) | ("assert" | "debug_assert", 1)
        )
    }

    /// Whether the line can tell that rustc has copied a literal argument into the format string.
    pub fn shows_inlining(&self) -> bool {
        !matches!(
            &*self.name,
            "print" | "println" | "eprint" | "eprintln" | "format" | "write" | "writeln" | "log"
        )
    }

    fn parse_arguments(&mut self, input: ParseStream<'_>) -> syn::Result<()> {
        if self.name == "matches" {
            self.values.push(input.parse()?);
            input.parse::<Token![,]>()?;
            let pattern = Pat::parse_multi_with_leading_vert(input)?;
            let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse()).transpose()?;
            self.pattern = Some((pattern, guard));
            input.parse::<Option<Token![,]>>()?;
            return Ok(());
        }
        if self.name == "log"
            && input.peek(syn::Ident)
            && input.peek2(Token![:])
            && !input.peek2(Token![::])
        {
            // This reads a logging macro's `target: "ai",`.
            input.parse::<syn::Ident>()?;
            input.parse::<Token![:]>()?;
            self.values.push(input.parse()?);
            input.parse::<Token![,]>()?;
            self.format_at = Some(1);
        }
        let first = self.values.len();
        if self.name == "vec" && !input.is_empty() {
            self.values.push(input.parse()?);
            if input.parse::<Option<Token![;]>>()?.is_none() && !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        for (at, value) in
            Punctuated::<Expr, Token![,]>::parse_terminated(input)?.into_iter().enumerate()
        {
            self.values.push(match value {
                Expr::Assign(named) if self.format_at.is_some_and(|format| first + at > format) => {
                    *named.right
                }
                value => value,
            });
        }
        Ok(())
    }
}

/// The names that a string would capture if it were a format string: `{name}` and `name$`.
pub fn captured_names(text: &str) -> impl Iterator<Item = &str> {
    let is_other = |c: char| !c.is_alphanumeric() && c != '_';
    let after_braces = text
        .split("{{")
        .flat_map(|piece| piece.split('{').skip(1))
        .filter_map(move |rest| rest.split(is_other).next());
    let before_dollars =
        text.rsplit('$').skip(1).filter_map(move |rest| rest.rsplit(is_other).next());
    // A width may follow the zero flag, as in `{:0width$}`.
    after_braces.chain(before_dollars.map(|name| name.trim_start_matches('0')))
}
