//! Finds out what a call of another crate's macro declares. The macro's rules cannot be read, so
//! rustc is asked whether the call is valid in item position, and which of the names in it exist
//! afterwards.

use std::fmt::Write;

use syn::spanned::Spanned;

use super::declarations::{Classifier, Question, Role};
use super::edits::{Edits, Layer};
use super::outline::{has_static, is_plain_macro};
use super::tokens::{Placed, Token, within};
use crate::codegen::memory::Kind;
use crate::codegen::rustc_json::Diagnostic;

/// How many names one question asks about. Each name can cause an error, and rustc's errors are
/// read only up to a limit.
const MOST_NAMES: usize = 16;

const NAMING_WORDS: [&str; 10] =
    ["const", "enum", "fn", "mod", "ref", "static", "struct", "trait", "type", "union"];

/// The names that rustc has found, and whether each is public.
type Found = Vec<(String, bool)>;

impl Classifier<'_> {
    pub(super) fn foreign_call(
        &mut self,
        source: &str,
        tokens: &[Placed],
        call: &syn::Macro,
    ) -> Result<Role, Question> {
        let brackets = call.delimiter.span().join().byte_range();
        let arguments = within(tokens, &(brackets.start + 1..brackets.end - 1));
        let name = call.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
        let candidates = self.candidates(arguments);
        if is_plain_macro(&name) || candidates.is_empty() && !arguments.is_empty() {
            return Ok(Role::AsWritten);
        }
        let ask = |to_publish: &[usize]| {
            let (mut edits, mut text) = (Edits::default(), String::new());
            to_publish.iter().for_each(|&at| edits.wrap(at..at, Layer::Statement, "pub ", ""));
            edits.apply_to(source, brackets.start + 1..brackets.end - 1, &mut text);
            self.ask_for_names(&source[call.path.span().byte_range()], &text, &candidates)
        };
        let mut to_publish = private_items(arguments);
        let mut found = ask(&to_publish)?;
        if found.is_none() && !to_publish.is_empty() {
            to_publish.clear();
            found = ask(&[])?;
        }
        let Some(found) = found else { return Ok(Role::AsWritten) };
        let is_declared =
            |word: &str| self.memory.definitions.get(word).is_some() || self.types.contains(word);
        let reason = match found.iter().find(|(_, is_public)| !is_public) {
            _ if has_static(arguments) => {
                "each line would have a copy of its static; write a plain `static`, with a `LazyLock` if need be".into()
            }
            Some((private, _)) => format!("it keeps `{private}` private; have it write `pub`"),
            None if found.is_empty() && !arguments.iter().filter_map(Placed::word).any(is_declared) => {
                "its call names none of them; put the call in a `mod`".to_owned()
            }
            None => {
                let names = found.into_iter().map(|(name, _)| name).collect();
                return Ok(Role::Declares { names, to_publish });
            }
        };
        self.remarks
            .push(format!("the items that `{name}!` declares end with this line, since {reason}"));
        Ok(Role::AsWritten)
    }

    /// Returns the names that the call may declare or write impls for. Most calls have none, and
    /// then rustc need not be asked.
    fn candidates<'t>(&self, arguments: &'t [Placed]) -> Vec<&'t str> {
        let named = arguments.array_windows().filter_map(|[before, keyword, name]| {
            let is_naming = keyword.word().is_some_and(|word| NAMING_WORDS.contains(&word));
            name.word().filter(|_| is_naming && !before.is_punct('\''))
        });
        let first = match arguments {
            [keyword, name, ..]
                if keyword.word().is_some_and(|word| NAMING_WORDS.contains(&word)) =>
            {
                name.word()
            }
            _ => None,
        };
        let is_value = |word: &str| {
            self.bound.contains(word)
                || self.memory.binds(word)
                || self.game.names.iter().any(|name| name.name == word)
        };
        let is_bare = |at: usize| {
            arguments.get(at + 1).is_none_or(|next| !".=[".chars().any(|it| next.is_punct(it)))
        };
        let starts_with_a_name = arguments
            .first()
            .and_then(Placed::word)
            .is_some_and(|word| !is_value(word) && is_bare(0));
        let loose = outermost(arguments)
            .filter(|_| starts_with_a_name)
            .filter_map(|at| arguments[at].word());
        let mut all = Vec::new();
        for name in first.into_iter().chain(named).chain(loose) {
            let is_keyword = name == "_"
                || sideline_common::text::syntax::keywords().any(|keyword| keyword == name);
            if !is_keyword && !all.contains(&name) && all.len() < MOST_NAMES {
                all.push(name);
            }
        }
        all
    }

    /// Asks rustc which of `names` the call declares. Gives `None` if the call writes something
    /// other than items.
    fn ask_for_names(
        &self,
        path: &str,
        arguments: &str,
        names: &[&str],
    ) -> Result<Option<Found>, Question> {
        let definitions = &self.memory.definitions;
        let imports = definitions.iter().filter(|item| {
            matches!(item.kind, Kind::Import | Kind::Glob)
                && !item
                    .mentions
                    .names
                    .iter()
                    .any(|root| *root != item.key && definitions.get(root).is_some())
        });
        let imports: String = imports.map(|item| format!("{}\n", item.text)).collect();
        // From the second line of the file on, each line imports one name, so an error's line
        // number identifies the name.
        let mut file = String::from("mod __sideline_names {\n");
        for name in names {
            let _ = writeln!(file, "use super::__sideline_asked::r#{name} as _;");
        }
        let (prelude, own) = (&self.game.prelude, &self.imports);
        let _ = write!(
            file,
            "}}\nmod __sideline_asked {{ use ::sideline_prelude::*; {prelude}{imports}{own}{path}! {{ {arguments}\n}} }}"
        );
        let errors = self.ask(file)?;
        if errors.iter().any(|error| error.code.is_none()) {
            return Ok(None);
        }
        let found = names.iter().zip(2..).filter_map(|(name, row)| {
            let is_here = |error: &&&Diagnostic| {
                error.spans.iter().any(|span| {
                    span.is_primary && span.line_start == row && span.file_name.starts_with("line-")
                })
            };
            let is_private = |error: &Diagnostic| {
                error.message.ends_with("is private") && !error.message.contains("import")
            };
            match errors.iter().find(is_here) {
                Some(error) => is_private(error).then(|| (name.to_string(), false)),
                None => Some((name.to_string(), true)),
            }
        });
        Ok(Some(found.collect()))
    }
}

/// Returns the indices of the tokens that are outside all brackets.
fn outermost(tokens: &[Placed]) -> impl Iterator<Item = usize> {
    let mut depth = 0;
    (0..tokens.len()).filter(move |&at| {
        depth += i32::from(matches!(tokens[at].token, Token::Open(_)));
        depth -= i32::from(matches!(tokens[at].token, Token::Close(_)));
        depth == 0
    })
}

/// Returns the start of each item in the arguments that is written without a visibility.
fn private_items(arguments: &[Placed]) -> Vec<usize> {
    let starts_an_item = |&at: &usize| {
        let is_first = at.checked_sub(1).map(|before| &arguments[before]).is_none_or(|before| {
            before.is_punct(';')
                || matches!(before.token, Token::Close(it) if it != proc_macro2::Delimiter::Parenthesis)
        });
        is_first && arguments[at].word().is_some_and(|word| NAMING_WORDS.contains(&word))
    };
    outermost(arguments).filter(starts_an_item).map(|at| arguments[at].range.start).collect()
}
