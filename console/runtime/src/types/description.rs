//! The facts about a game that `console!` and `describe!` collect.

use sideline_api::runtime::Exposed;

/// The facts that a macro has collected while it was expanded in the game's binary crate.
pub struct Description<BuildRecord: 'static> {
    /// How that crate is compiled.
    pub record: &'static BuildRecord,
    /// The state's type, as it was written.
    pub state: &'static str,
    /// The modules whose items every line imports. If it is empty, lines import the items at the
    /// root of the state's crate.
    pub preludes: &'static [&'static str],
    /// The state's exposed fields. If it is `None`, lines know the whole state as `world`.
    pub fields: Option<&'static [Exposed]>,
}
