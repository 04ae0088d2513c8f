//! Rewords rustc's messages so that they do not mention the template.

use sideline_common::messages::project::{ALL_CRATES, SCOPE_CRATE};

use crate::codegen::{Generated, RESERVED_PREFIX};
use crate::game::GameInfo;

/// Phrases that describe the template, and what they mean to someone who typed a line.
const REPHRASED: [(&str, &str); 5] = [
    (", a captured variable in an `FnMut` closure", ", which belongs to the game"),
    ("this file contains", "this line contains"),
    ("`__sideline` escapes", "the borrow escapes"),
    ("`self` escapes the method body", "a borrow of the game escapes the line"),
    ("outside of method", "outside of the line"),
];

/// A note that contains one of these phrases is dropped, because it is about the template, or about
/// files and flags that the user does not have.
const POINTLESS: [&str; 7] = [
    "on by default",
    "has been written to",
    "`--verbose`",
    "closures require captured values",
    "rustc --explain",
    "only valid in the method body",
    "cargo add",
];

pub struct Wording<'a> {
    generated: &'a Generated,
    game: &'a GameInfo,
}

impl<'a> Wording<'a> {
    pub fn new(generated: &'a Generated, game: &'a GameInfo) -> Self {
        Self { generated, game }
    }

    pub fn headline(&self, text: &str) -> String {
        if text.contains("`__sideline_fail`") {
            return "`?` cannot show this error, which has neither `Display` nor `Debug`".into();
        }
        self.rephrase(text).replace(RESERVED_PREFIX, "")
    }

    /// Rewords a label, note or suggestion. Returns `None` if it makes no sense without the
    /// template.
    pub fn aside(&self, text: &str) -> Option<String> {
        let is_pointless = POINTLESS.iter().any(|phrase| text.contains(phrase));
        Some(self.rephrase(text)).filter(|text| !is_pointless && !text.contains(RESERVED_PREFIX))
    }

    fn rephrase(&self, text: &str) -> String {
        let text = &without_scope_paths(text);
        if self.generated.names.is_some() {
            return text.replace("__sideline_shared::", "");
        }
        let mut text = without_generated_places(
            &without_line_paths(&without_homes(text)),
            &self.generated.stem(),
        );
        for (phrase, meaning) in REPHRASED {
            text = text.replace(phrase, meaning);
        }
        if !self.generated.typed.contains('}')
            || self.generated.typed.trim_end().ends_with(|c| c != '}')
        {
            text = text.replace("found `}`", "found the end of the line");
            text = text.replace("unexpected token: `}`", "unexpected end of the line");
        }
        let parameters = self.generated.shape.as_ref().map_or(&[][..], |shape| &shape.parameters);
        // The last is replaced first, because `__sideline_1` is a prefix of `__sideline_10`.
        for (at, literal) in parameters.iter().enumerate().rev() {
            let (name, typed) =
                (format!("__sideline_{at}"), &self.generated.typed[literal.range.clone()]);
            text = text.replace(&name, typed);
        }
        for (place, name) in &self.generated.leased {
            text = text.replace(place, name);
        }
        // The last is replaced first here too.
        for name in self.game.names.iter().rev() {
            let place = name.place(&name.name);
            let bare = place.trim_matches(['(', ')']);
            for place in [&place, bare, bare.trim_start_matches('*')] {
                if !self.generated.typed.contains(place) {
                    text = text.replace(place, &name.name);
                }
            }
        }
        text
    }
}

/// `<Game as __sideline_Line>::__sideline_run::Local` becomes `Local`.
fn without_line_paths(text: &str) -> String {
    let mut text = text.to_owned();
    while let Some((before, after)) = text.split_once(">::__sideline_run::") {
        let mut depth = 0;
        let opening = before.rfind(|c| {
            depth += i32::from(c == '>') - i32::from(c == '<');
            depth < 0
        });
        text = format!("{}{after}", &before[..opening.unwrap_or(before.len())]);
    }
    text
}

/// Removes the scope crate from the paths that lead through it.
fn without_scope_paths(text: &str) -> String {
    let text = text.replace(&format!("{SCOPE_CRATE}::{ALL_CRATES}::"), "");
    let marker = format!("{SCOPE_CRATE}::of::the::game::");
    let mut pieces = text.split(&marker);
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |all, piece| all + piece.split_once("::").map_or(piece, |(_, rest)| rest))
}

/// `__sideline_1f::Loot` becomes `Loot`.
fn without_homes(text: &str) -> String {
    const LENGTH: usize = 32;
    let mut pieces = text.split("__sideline_");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |all, piece| {
        match piece.split_at_checked(LENGTH).and_then(|(_, rest)| rest.strip_prefix("::")) {
            Some(rest) if piece.bytes().take(LENGTH).all(|byte| byte.is_ascii_hexdigit()) => {
                all + rest
            }
            _ => all + "__sideline_" + piece,
        }
    })
}

/// `{closure@line-1f.rs:20:9: 20:12}` becomes `{closure}`.
fn without_generated_places(text: &str, stem: &str) -> String {
    let marker = format!("@{stem}.rs:");
    let is_position = |c: char| c.is_ascii_digit() || c == ':' || c == ' ';
    let mut pieces = text.split(&marker);
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |all, piece| all + piece.trim_start_matches(is_position))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_and_places_in_the_template_are_dropped() {
        assert_eq!(
            without_line_paths("`Vec<<Game<u8> as __sideline_Line>::__sideline_run::Local>`"),
            "`Vec<Local>`"
        );
        assert_eq!(
            without_generated_places("Map<{closure@line-1f.rs:20:9: 20:12}>", "line-1f"),
            "Map<{closure}>"
        );
    }
}
