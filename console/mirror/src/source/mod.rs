//! Reads a crate's files, and edits their text.

pub mod cfg;
pub mod edits;
pub mod tree;

use std::path::{Component, Path, PathBuf};

use proc_macro2::{Span, TokenStream, TokenTree};

/// The position of a file in [`tree::SourceTree::files`].
pub type FileId = usize;

pub struct SourceFile {
    /// The absolute path, without `.` and `..`.
    pub path: PathBuf,
    pub text: String,
}

pub fn start(span: Span) -> usize {
    span.byte_range().start
}

pub fn end(span: Span) -> usize {
    span.byte_range().end
}

pub fn row(span: Span) -> usize {
    span.start().line
}

pub fn last_name(path: &syn::Path) -> String {
    path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default()
}

/// Removes `.` and `..` without asking the file system.
pub fn normalised(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut all, part| {
        match part {
            Component::ParentDir => _ = all.pop(),
            Component::CurDir => {}
            part => all.push(part),
        }
        all
    })
}

/// Returns every identifier in the tokens, at any depth.
pub fn words(tokens: TokenStream) -> Vec<String> {
    let of_token = |token| match token {
        TokenTree::Ident(word) => vec![word.to_string()],
        TokenTree::Group(group) => words(group.stream()),
        _ => Vec::new(),
    };
    tokens.into_iter().flat_map(of_token).collect()
}

/// Returns whether `word` is in the text as a whole word. Comments and strings count too.
pub fn mentions(text: &str, word: &str) -> bool {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(word).any(|(at, _)| {
        !text[..at].ends_with(is_in_word) && !text[at + word.len()..].starts_with(is_in_word)
    })
}
