//! The limits on a line's size and depth that can be checked without parsing it.

use std::ops::Range;

use super::syntax::scan;

pub const LONGEST_SOURCE: usize = 1 << 20;
pub const DEEPEST: usize = 128;

/// The reason why a text is not compiled, and the byte range that causes it.
pub struct Refusal {
    pub reason: String,
    pub range: Option<Range<usize>>,
}

pub fn check_size(source: &str) -> Result<(), Refusal> {
    if source.len() <= LONGEST_SOURCE {
        return Ok(());
    }
    let reason = format!(
        "a line is at most 1 MiB of source, and this has {} bytes; read the data from a file",
        source.len()
    );
    Err(Refusal { reason, range: None })
}

/// Checks the size and the bracket depth of an unfinished text, before it is completed.
pub fn check_unfinished(source: &str) -> Result<(), Refusal> {
    check_size(source)?;
    let mut depth = 0usize;
    for (range, _) in scan(source) {
        match &source[range.clone()] {
            "(" | "[" | "{" if depth == DEEPEST => return Err(too_deep(Some(range))),
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}

pub fn too_deep(range: Option<Range<usize>>) -> Refusal {
    let reason = format!(
        "nesting is at most {DEEPEST} deep, in brackets, operators, closures, generics and chains alike; split the line up with `let`"
    );
    Refusal { reason, range }
}
