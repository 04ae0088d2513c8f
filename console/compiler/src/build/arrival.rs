//! Prepares the builder for a frame point that the game has reached.

use std::sync::{Arc, OnceLock};

use sideline_common::messages::project::{Arrival, Local};

use super::builder::Builder;
use crate::codegen::public_paths::{self, PathSearch};
use crate::game::GameInfo;
use crate::rustc::{Deadline, Failure, Urgency};

pub struct ReachedPoint {
    pub arrival: Arrival,
    game: Arc<GameInfo>,
    /// The game as lines see it there, once the types of the locals have been looked up.
    seen: OnceLock<Arc<GameInfo>>,
}

impl ReachedPoint {
    pub fn new(game: Arc<GameInfo>, arrival: Arrival) -> Self {
        Self { arrival, game, seen: OnceLock::new() }
    }

    /// Returns the game as lines see it there, if a builder has entered the point.
    pub fn seen(&self) -> Option<Arc<GameInfo>> {
        self.seen.get().cloned()
    }
}

impl Builder {
    /// Has the next texts built for this point. Returns `None` if it was cancelled.
    pub fn enter(
        &mut self,
        point: Option<&ReachedPoint>,
        deadline: &mut Deadline<'_>,
    ) -> Option<()> {
        let Some(ReachedPoint { arrival, game, seen }) = point else { return Some(()) };
        if !std::ptr::eq(game.record, self.game.record) {
            self.follow_edit(game);
        }
        if let Some(seen) = seen.get() {
            self.game = seen.clone();
            return Some(());
        }
        let (project, mut is_answered) = (game.project.as_ref()?, true);
        let point = project
            .points
            .iter()
            .find(|point| point.id == arrival.point)
            .cloned()
            .unwrap_or_default();
        let named = |local: &Local| public_paths::with_inner_types(local, &point);
        let mut search =
            PathSearch::new(&Vec::from_iter(arrival.locals.iter().map(named)), project);
        for next_probe in [PathSearch::probe_as_defined, PathSearch::probe_shorter_paths] {
            let Some(probe) = next_probe(&mut search) else { break };
            match self.toolset.compile(&probe, Urgency::Awaited, deadline) {
                Err(Failure::Errors(errors)) => search.learn(&errors),
                Err(Failure::Cancelled) => return None,
                // The line will meet the same obstacle and report it, and the next one tries again.
                _ => is_answered = false,
            }
        }
        self.game = Arc::new(game.at_point(point.clone(), &arrival.locals, |local| {
            public_paths::spell(&named(local), &search.found)
        }));
        if is_answered {
            seen.get_or_init(|| self.game.clone());
        }
        Some(())
    }
}
