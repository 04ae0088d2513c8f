//! What `console!` finds out about a game.

use sideline_api::runtime::Exposed;

/// What a macro has found out about the game, in its binary crate.
pub struct Description<BuildRecord: 'static> {
    /// How that crate is compiled.
    pub record: &'static BuildRecord,
    /// The state's type, as it was written.
    pub state: &'static str,
    /// The modules whose items every line imports. With none, it imports the state's crate.
    pub preludes: &'static [&'static str],
    /// The state's exposed fields. With `None`, the state itself is `world`.
    pub fields: Option<&'static [Exposed]>,
    /// Whether nearly every use of the state is a generic call, as in an ECS.
    pub is_generic: bool,
}
