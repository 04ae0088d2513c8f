//! Carries the protocol over a local socket: the game's side, the front end's side, and the list
//! through which a front end finds a game.

mod client;
mod directory;
mod error;
mod remote;
mod server;

pub use directory::{Card, RunningGame, running_games};
pub use error::AttachError;
pub use remote::Remote;
pub use server::Server;
