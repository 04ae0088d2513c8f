//! One suggestion of what could be typed next.

use std::ops::Range;

use serde::Serialize;

/// Something that could stand at the cursor.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Completion {
    /// The bare name.
    pub label: String,
    /// One of `field`, `method`, `function`, `constant`, `variant`, `type`, `module`, `macro`,
    /// `variable`, `keyword`, `command` and `name`, which is a live name inside a string.
    pub kind: &'static str,
    /// Its signature or type.
    pub detail: String,
    /// The first paragraph of its doc comment.
    pub doc: String,
    /// The bytes of the text that the label replaces.
    #[serde(skip)]
    pub span: Range<usize>,
}
