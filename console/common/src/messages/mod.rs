//! All the messages that the runtime and the compiler exchange.

#![expect(unsafe_code, reason = "loading a library has a precondition")]

pub mod build_record;
pub mod edit;
pub mod game;
pub mod keep;
pub mod launch;
pub mod library;
pub mod line;
pub mod overlay;
pub mod project;
pub mod reload;
pub mod reply;
pub mod schema;
pub mod scope;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use self::keep::Keeping;
use self::library::{Exports, Library, LibraryId, LoadError};
use self::line::{BuiltLine, LineId, RunFailure, Text, Width};
use self::project::Arrival;
use self::reload::{Batch, Cause};
use self::reply::Reply;
use self::scope::Scope;

/// Pairs an [`Answer`] with its [`Question`].
pub type QuestionId = u64;

/// Identifies a front end. 0 is the game's own.
pub type ClientId = u64;

/// A message from the runtime. The compiler handles these in the order in which they were sent.
#[derive(Serialize, Deserialize)]
pub enum ToCompiler {
    Ask(QuestionId, Question),
    /// The scope has changed. If running a line was the cause, that line's items now count as
    /// declared too.
    ScopeChanged {
        cause: Option<LineId>,
        scope: Scope,
    },
    Arrived(Arrival),
    /// The game's own code has been edited. This file has its new introduction.
    Edited(PathBuf),
    /// Forgets all declared items.
    ResetItems,
    /// The first run of a library has revealed the types of its literals.
    LiteralWidths(LibraryId, Vec<Width>),
    /// These lines will not run again.
    Release(Vec<LineId>),
    /// Asks for the scripts and plugins to be read and built. [`ToGame::Scanned`] answers it.
    Scan(Cause),
    /// The game's thread is running on this core, which builds should avoid.
    GameIsOn {
        core: usize,
    },
}

#[derive(Serialize, Deserialize)]
pub enum Question {
    /// Builds a line and has it loaded.
    Build(Text),
    /// Builds a line ahead of time. It replaces that client's unfinished draft.
    Draft(ClientId, Text),
    /// Completes a text that ends at the cursor. It replaces that client's waiting request.
    Complete(ClientId, Text),
    /// Looks up documentation, for `:doc`.
    Document(Text),
    /// Lists the variables and items, for `:vars`.
    ListScope,
    /// For `:forget`. The compiler forgets the items among these names, and the runtime forgets the
    /// variables.
    Forget(Vec<String>),
    /// Asks for a warning about each of these variables whose type a later line could not name.
    CheckTypes(Vec<String>),
    Render(RunFailure),
    /// Finds where a value starts from in the source, and writes another there.
    Keep(Keeping),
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
    /// A warning for the console's output.
    Warn(String),
}

/// The compiler as the runtime sees it. Dropping it ends the compiler's work for this game.
pub trait CompilerEnd {
    /// Sends a message. It never waits for a tool, the disk or another process.
    fn send(&self, message: ToCompiler);
}

/// The game as the compiler sees it. Neither method involves the game's own thread.
pub trait GameEnd: Send + Sync {
    fn send(&self, message: ToGame);

    /// Loads the library, and blocks until that is done. It is never unloaded.
    ///
    /// # Safety
    ///
    /// The file must have been compiled from Sideline's templates, against exactly the crates of
    /// this game, and must not change during this call.
    unsafe fn load(&self, library: Library) -> Result<Exports, LoadError>;
}

impl From<Reply> for Answer {
    fn from(reply: Reply) -> Self {
        Self { reply, line: None }
    }
}
