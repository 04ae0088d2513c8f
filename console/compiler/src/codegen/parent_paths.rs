//! Makes `super` lead from a line to where it leads from the frame point.

use super::edits::Edits;
use super::tokens::Placed;

/// `module` is the path of the point's module. A line itself is always in a child of the root.
pub fn rewrite(tokens: &[Placed], module: &[String], edits: &mut Edits) {
    // In a module that the line declares, `super` has a meaning of its own.
    if module.len() < 2 || tokens.iter().any(|token| token.word() == Some("mod")) {
        return;
    }
    let is_super = |at: usize| tokens.get(at).is_some_and(|token| token.word() == Some("super"));
    let is_separator = |at: usize| tokens.get(at).is_some_and(|token| token.is_joined(':'));
    let starts = (0..tokens.len()).filter(|&at| is_super(at) && is_separator(at + 1));
    for start in starts.filter(|&at| at < 2 || !is_separator(at - 2)) {
        let ups = (0..)
            .take_while(|up| is_super(start + up * 3) && is_separator(start + up * 3 + 1))
            .count();
        let Some(kept) = module.len().checked_sub(ups) else { continue };
        let path =
            module[..kept].iter().fold("crate".to_owned(), |path, name| format!("{path}::{name}"));
        edits.replace(tokens[start].range.start..tokens[start + (ups - 1) * 3].range.end, &path);
    }
}
