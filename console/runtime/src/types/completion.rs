//! One suggestion of what could be typed next.

use std::ops::Range;

use serde::Serialize;

/// A suggestion for what to type at the cursor.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Completion {
    /// The name alone, without arguments or a type.
    pub label: String,
    /// One of `field`, `method`, `function`, `constant`, `variant`, `type`, `module`, `macro`,
    /// `variable`, `keyword`, `command` and `name`. The last is a name that the running game
    /// supplies, such as one inside a string.
    pub kind: &'static str,
    /// Its signature or type.
    pub detail: String,
    /// The first paragraph of its doc comment.
    pub doc: String,
    /// The byte range of the text that the label replaces.
    #[serde(skip)]
    pub span: Range<usize>,
}
