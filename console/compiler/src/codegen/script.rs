//! Prepares a script's file for rustc: it inserts the checks, and keeps every line number as it
//! was.

use std::collections::HashSet;
use std::path::Path;

use proc_macro2::Delimiter;
use syn::ext::IdentExt;
use syn::{Block, Lit, Signature};

use super::edits::Edits;
use super::generate::{FileNames, Generated};
use super::macros::KnownMacros;
use super::tokens::{Placed, Token, flatten};
use super::{Refusal, checks, endless, limits, parse};

/// Returns the script with and without checks inside its own macros, since only rustc can tell
/// whether those compile. `folder` holds the original file. If the file `is_shared`, its functions
/// can be called from anywhere.
pub fn prepare_script(
    text: &str,
    names: &FileNames,
    folder: &Path,
    is_shared: bool,
) -> Result<[Generated; 2], Refusal> {
    let text = text.trim_start_matches('\u{feff}');
    limits::check_size(text)?;
    let (mut edits, mut guesses) = (Edits::default(), Edits::default());
    // What does not parse is left as it is, for rustc to explain.
    match parse::lex(text) {
        Err(_) => limits::check_brackets(text)?,
        Ok(stream) => {
            let tokens = flatten(stream.clone());
            limits::check_tokens(&tokens)?;
            if let Ok(items) = parse::statements(stream) {
                let thrift = Thrift::new(&tokens, is_shared);
                let macros = KnownMacros::new(&tokens, std::iter::empty());
                checks::insert(&items, &macros, Some(&thrift), &mut edits, &mut guesses);
                endless::insert(
                    &items,
                    &tokens,
                    Default::default(),
                    &Default::default(),
                    &macros,
                    &mut guesses,
                );
                redirect_macros(&tokens, folder, &mut edits);
            }
        }
    }
    guesses.extend(&edits);
    Ok([guesses, edits].map(|edits| Generated::of_edited_file(text, names.clone(), edits)))
}

/// Rewrites the macro calls that would misbehave in the copy: `std::println!` would bypass the
/// console, and `include_str!` would look beside the copy instead of the original.
fn redirect_macros(tokens: &[Placed], folder: &Path, edits: &mut Edits) {
    for (at, name) in tokens
        .iter()
        .enumerate()
        .filter(|(at, _)| tokens.get(at + 1).is_some_and(|next| next.is_punct('!')))
    {
        match (name.word(), &tokens[..at], tokens.get(at + 3)) {
            (
                Some("print" | "println" | "eprint" | "eprintln" | "dbg"),
                [before @ .., root, _, colon],
                _,
            ) if root.word() == Some("std") && colon.is_punct(':') => {
                let first = match before {
                    [.., first, _] if first.is_joined(':') => first,
                    _ => root,
                };
                edits.replace(first.range.start..colon.range.end, " ");
            }
            (
                Some("include" | "include_str" | "include_bytes"),
                _,
                Some(Placed { token: Token::Literal(file), range }),
            ) => {
                if let Lit::Str(file) = Lit::new(file.clone()) {
                    edits.replace(
                        range.clone(),
                        &format!("{:?}", folder.join(file.value()).to_string_lossy()),
                    );
                }
            }
            _ => {}
        }
    }
}

/// Finds the functions that need no check, because they can neither recurse nor be passed to an
/// endless iterator.
pub struct Thrift<'a> {
    tokens: &'a [Placed],
    /// The file's own functions and macros.
    declared: HashSet<&'a str>,
    /// The words that appear without being called, and so may be functions passed as values. It is
    /// `None` if other files may contain such words.
    passed: Option<HashSet<&'a str>>,
}

impl<'a> Thrift<'a> {
    fn new(tokens: &'a [Placed], is_shared: bool) -> Self {
        let declared = tokens.windows(3).filter_map(|three| match three[0].word()? {
            "fn" => three[1].word(),
            "macro_rules" => three[2].word(),
            _ => None,
        });
        let passed = tokens.array_windows().filter_map(|[before, word, after]| {
            let is_called = matches!(after.token, Token::Open(Delimiter::Parenthesis));
            word.word()
                .filter(|_| !is_called && before.word() != Some("fn") && !before.is_punct('.'))
        });
        Self {
            tokens,
            declared: declared.collect(),
            passed: (!is_shared).then(|| passed.collect()),
        }
    }

    pub fn is_leaf(&self, signature: &Signature, body: &Block) -> bool {
        let braces = body.brace_token.span.join().byte_range();
        let inside =
            &self.tokens[self.tokens.partition_point(|token| token.range.start < braces.start)..];
        let mut words = inside
            .iter()
            .take_while(|token| token.range.start < braces.end)
            .filter_map(Placed::word);
        self.passed
            .as_ref()
            .is_some_and(|passed| !passed.contains(&*signature.ident.unraw().to_string()))
            && !words.any(|word| self.declared.contains(word))
    }
}

#[cfg(test)]
mod tests {
    use expect_test::{Expect, expect};

    use super::*;

    fn check(text: &str, expected: Expect) {
        let names = FileNames { by_rustc: String::new(), by_the_user: String::new() };
        let Ok([_, plain]) = prepare_script(text, &names, Path::new("/a b"), false) else {
            panic!()
        };
        let file = plain
            .file
            .replace(" __sideline_check!(); ", "✓")
            .replace("crate::__sideline_runtime::watch::", "");
        expected.assert_eq(&file.replace("__sideline_", "$"));
    }

    #[test]
    fn only_a_function_that_cannot_be_called_for_ever_goes_unchecked() {
        check(
            "fn leaf() { a.b() } fn caller() { leaf() } fn passed() {} const F: fn() = passed; impl T for S { fn t() {} }",
            expect![
                "fn leaf() { a.b() } fn caller() {✓ leaf() } fn passed() {✓} const F: fn() = passed; impl T for S { fn t() {✓} }"
            ],
        );
    }

    #[test]
    fn a_for_is_measured_as_it_starts() {
        check(
            "fn f() { 'a: for x in &mut y { x } }",
            expect![
                "fn f() { {✓let mut $long = true; let mut $rounds = 0u64; 'a: for x in  measure(&mut y, &mut $long) { $round!($long, $rounds);  x }} }"
            ],
        );
    }

    #[test]
    fn macros_reach_the_console_and_the_originals_folder() {
        check(
            r#"fn f() { ::std::println!("{}", include_str!("c.txt")) }"#,
            expect![[r#"fn f() {  println!("{}", include_str!("/a b/c.txt")) }"#]],
        );
    }
}
