//! Writes a value of the running game over the literal that it starts from, for `:keep`.

// Layers, lowest first: index, origins, write.
mod index;
mod origins;
mod write;

use std::sync::Arc;
use std::thread;

use sideline_common::messages::keep::Keeping;
use sideline_common::messages::project::PointId;
use sideline_common::messages::reply::{Reply, Status};

use self::index::Source;
use crate::game::GameInfo;
use crate::system::STACK_SIZE;

/// Does the work on a thread of its own, and then calls `done`.
pub fn start(
    game: Arc<GameInfo>,
    point: Option<PointId>,
    keeping: Keeping,
    done: impl FnOnce(Reply) + Send + 'static,
) {
    let work = move || {
        let point = game.project.iter().flat_map(|it| &it.points).find(|it| Some(it.id) == point);
        let (home, files) = game.sources();
        let sources = Vec::from_iter(files.iter().filter_map(|file| Source::read(file, &home)));
        done(match write::keep(&keeping, &sources, point.map(|it| &*it.place)) {
            Ok(text) => Reply { value: Some(text), ..Reply::default() },
            Err(reason) => Reply::failed(Status::Error, reason),
        });
    };
    let _ = thread::Builder::new().name("sideline-keep".into()).stack_size(STACK_SIZE).spawn(work);
}
