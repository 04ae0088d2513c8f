/// Makes a game's state available at the prompt. Derive it, and each public field becomes a name
/// that typed lines can use.
///
/// ```
/// #[derive(sideline_api::Expose)]
/// pub struct Game {
///     /// `:help` shows the first line of this comment.
///     pub score: u32,
///     #[expose(skip)]
///     pub frame: u64,
/// }
/// ```
#[diagnostic::on_unimplemented(note = "add `#[derive(sideline::Expose)]` to `{Self}`")]
pub trait Expose: 'static {
    #[doc(hidden)]
    const NAMES: &'static [Exposed];
}

/// One name at the prompt.
#[derive(Clone, Copy, Debug)]
pub struct Exposed {
    /// The field's name, without any `r#`.
    pub name: &'static str,
    /// The first line of its doc comment.
    pub summary: &'static str,
    /// Returns the name of its type. This is a function because `type_name` cannot be called in a
    /// constant.
    pub type_name: fn() -> &'static str,
    /// The size of its type in bytes.
    pub size: usize,
}

impl Exposed {
    /// Describes a field of type `T`.
    pub const fn of<T>(name: &'static str, summary: &'static str) -> Self {
        Self { name, summary, type_name: std::any::type_name::<T>, size: size_of::<T>() }
    }
}
