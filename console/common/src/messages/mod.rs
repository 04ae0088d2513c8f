//! Everything that the runtime and the compiler say to each other.

#![expect(unsafe_code, reason = "loading a library has a precondition")]

pub mod build_record;
pub mod game;
pub mod library;
pub mod line;
pub mod reload;
pub mod reply;
pub mod scope;

use serde::{Deserialize, Serialize};
use sideline_api::runtime::literal::Width;
use sideline_api::runtime::output::Output;

use self::library::{Exports, Library, LibraryId, LoadError};
use self::line::{BuiltLine, LineId, RunFailure, Text};
use self::reload::{Batch, Cause};
use self::reply::Reply;
use self::scope::Scope;

/// Pairs an [`Answer`] with its [`Question`].
pub type QuestionId = u64;

/// Tells one front end from another. 0 is the game's own.
pub type ClientId = u64;

/// The compiler takes these in the order in which they were sent.
#[derive(Serialize, Deserialize)]
pub enum ToCompiler {
    Ask(QuestionId, Question),
    /// The scope has changed. If running a line was the cause, its items are now declared too.
    ScopeChanged {
        cause: Option<LineId>,
        scope: Scope,
    },
    /// Forgets all declared items.
    ResetItems,
    /// The first run of a library has shown the types of its literals.
    LiteralWidths(LibraryId, Vec<Width>),
    /// These lines will not run again.
    Release(Vec<LineId>),
    /// Answered by [`ToGame::Scanned`].
    Scan(Cause),
    /// The game's thread is on this core, which building should avoid.
    GameIsOn {
        core: usize,
    },
}

#[derive(Serialize, Deserialize)]
pub enum Question {
    /// Builds a line and has it loaded.
    Build(Text),
    /// Builds a line for later. It replaces that client's unfinished draft.
    Draft(ClientId, Text),
    /// Completes a text that ends at the cursor. It replaces that client's waiting request.
    Complete(ClientId, Text),
    /// `:doc`.
    Document(Text),
    /// `:vars`.
    ListScope,
    /// `:forget`. The compiler forgets the items among these names, and the runtime the variables.
    Forget(Vec<String>),
    /// Warns of those of these variables whose types a later line could not write.
    CheckTypes(Vec<String>),
    Render(RunFailure),
}

#[derive(Serialize, Deserialize)]
pub struct Answer {
    pub reply: Reply,
    pub line: Option<BuiltLine>,
}

#[derive(Serialize, Deserialize)]
pub enum ToGame {
    Answer(QuestionId, Box<Answer>),
    Scanned(Cause, Result<Batch, String>),
    Print(Output),
}

/// The compiler as the runtime sees it. Dropping it ends the compiler's work for this game.
pub trait CompilerEnd {
    /// Never waits for a tool, the disk or another process.
    fn send(&self, message: ToCompiler);
}

/// The game as the compiler sees it. Neither method involves the game's own thread.
pub trait GameEnd: Send + Sync {
    fn send(&self, message: ToGame);

    /// Waits until the library is loaded, which is for good.
    ///
    /// # Safety
    /// The file must have been compiled from Sideline's templates, against the very crates of this
    /// game, and must not change while this runs.
    unsafe fn load(&self, library: Library) -> Result<Exports, LoadError>;
}

impl From<Reply> for Answer {
    fn from(reply: Reply) -> Self {
        Self { reply, line: None }
    }
}
