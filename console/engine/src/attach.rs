//! Finds running games and attaches to them, for a front end in another process.
//!
//! A game can be found once it has called [`allow_attaching`](crate::Console::allow_attaching). A
//! [`Remote`] is an [`Endpoint`](crate::Endpoint), like the console itself, so one front end can
//! serve both. Nothing in it waits: call [`Remote::receive`] when it wakes you, or once a frame.
//!
//! ```
//! use sideline::attach::{Remote, running_games};
//! use sideline::{Endpoint, Request};
//!
//! # #[derive(Default, sideline::Expose)]
//! # pub struct Game { pub score: u32 }
//! # let (folder, mut game) = (tempfile::tempdir()?, Game::default());
//! # let options = sideline::Options::default().cache_dir(folder.path()).data_dir(folder.path());
//! # let mut console = sideline::console!(Game, options = options);
//! // The game is usually another program. Here it is this one.
//! console.add_command("ping", "Answers.", |_, _| Ok("pong".into()));
//! console.allow_attaching()?;
//!
//! let games = running_games()?;
//! let ours = games.iter().find(|game| game.process == std::process::id()).unwrap();
//! let mut remote = Remote::connect(ours, || {})?;
//! let pending = remote.submit(Request::Eval(":ping".into()));
//! let reply = loop {
//!     console.update(&mut game, 1.0 / 60.0);
//!     remote.receive()?;
//!     if let Some(reply) = pending.try_take() {
//!         break reply;
//!     }
//! };
//! assert_eq!(reply.output[0].text, "pong\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use sideline_runtime::live::attach::{AttachError, Remote, RunningGame, running_games};
pub use sideline_runtime::live::split_requests;
