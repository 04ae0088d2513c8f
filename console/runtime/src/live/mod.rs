//! Everything that a game contains only when the console is enabled.

#![expect(missing_docs, reason = "only the crate `sideline` uses it")]

// Layers, lowest first: system, load, guard, link, reflect, run, undo, inspect, command_text, saved, protocol, attach, session.
pub mod attach;
mod command_text;
mod guard;
mod inspect;
mod link;
mod load;
mod protocol;
mod reflect;
mod run;
mod saved;
mod session;
mod system;
mod undo;

// Loaded code gets the prelude's functions from the game, so the game must link that crate.
use sideline_prelude as _;

pub use self::link::StartCompiler;
pub use self::saved::split_requests;
pub use self::session::{Controls, Session, serve_stdio};
pub use self::system::open_library;

/// The types that `console!` fills in.
pub mod recording {
    pub use sideline_common::messages::build_record::{BuildRecord, StampedCrate, StampedFile};

    pub use super::session::Description;

    /// The file stems of the builds that this crate, and therefore the game, is linked with.
    pub const OWN_BUILDS: [&str; 3] = [
        sideline_macros::dependency_stem!(serde),
        sideline_macros::dependency_stem!(sideline_api),
        sideline_macros::dependency_stem!(sideline_prelude),
    ];
}

/// What `sideline run` needs to serve the protocol in front of its game.
pub mod relay {
    use std::sync::mpsc::{self, Sender};

    pub use super::command_text::split as split_command;
    pub use super::link::Waker;
    pub use super::protocol::{
        Fault, Host, MOST_PIPED_MEBIBYTES, Message, RequestQueue, Standing, next_message,
    };
    pub use super::session::{usual_cache_folder, usual_data_folder};
    use crate::types::interrupter::Interrupter;
    use crate::types::reply::{Pending, Reply};

    /// Returns a handle to a reply, and the means to give that reply.
    pub fn pending() -> (Sender<Reply>, Pending) {
        let (reply_to, reply) = mpsc::channel();
        (reply_to, Pending(reply))
    }

    pub fn public_reply(reply: sideline_common::messages::reply::Reply) -> Reply {
        Reply::of(reply)
    }

    /// Formats a reply that nobody is waiting for.
    pub fn as_output(reply: &Reply) -> Vec<sideline_api::runtime::output::Output> {
        reply.as_output()
    }

    pub fn interrupter(interrupt: impl Fn() + Send + Sync + 'static) -> Interrupter {
        Interrupter::new(interrupt)
    }
}
