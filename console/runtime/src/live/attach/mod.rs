//! The protocol on a local socket: the game's side, the client's, and how the one finds the other.

mod client;
mod directory;
mod error;
mod remote;
mod server;

pub use directory::{RunningGame, running_games};
pub use error::AttachError;
pub use remote::Remote;
pub use server::Server;
