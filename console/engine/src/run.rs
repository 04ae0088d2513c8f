//! Runs a loaded line on the game's state, and words what came of it.

use std::any::Any;
use std::sync::Arc;

use sideline_api::runtime::{Body, Context, Outcome, take_outcome};

use crate::builder::Line;
use crate::diagnostics::{Level, Report};
use crate::guard::guarded;
use crate::obstacle::Obstacle;
use crate::origin::Origin;
use crate::position::Position;
use crate::reply::{Reply, Status};

pub fn run<State: 'static>(line: &Line, state: &mut State, context: &mut Context) -> Reply {
    let Some(body) = (line.body as &dyn Any).downcast_ref::<Body<State>>() else {
        return Reply::failed(Status::Refused, Obstacle::ApiMismatch);
    };
    context.begin_line();
    let ended = guarded(|| body(state, context));
    context.end_line();

    let failure =
        |status, message, origin| failure(line, context.statement, status, message, origin);
    let mut reply = match (ended, take_outcome()) {
        (Err(panicked), _) => failure(Status::Panic, panicked.message, panicked.origin),
        (Ok(Err(_)), Some(Outcome::Error { message, at })) => {
            failure(Status::Error, message, Some(Origin::of(at)))
        }
        (Ok(_), Some(Outcome::Value(value))) => Reply { value: Some(value), ..Reply::default() },
        (Ok(_), _) => Reply::default(),
    };
    reply.diagnostics.extend(line.warnings.iter().cloned());
    reply
}

/// Marks the place in this line, or else the statement that led to the place.
fn failure(
    line: &Line,
    statement: usize,
    status: Status,
    what: String,
    origin: Option<Origin>,
) -> Reply {
    let generated = &line.generated;
    let statement = generated.statements.get(statement).cloned().unwrap_or_default();
    let (span, note) = match origin {
        Some(Origin::Typed(other, span)) if Arc::ptr_eq(&other, generated) => (span, None),
        Some(Origin::Typed(earlier, span)) => {
            let position = Position::of(&earlier.typed, span.start);
            let row = earlier.typed.lines().nth(position.line - 1).unwrap_or_default().trim();
            let row = &row[..row.floor_char_boundary(200)];
            (statement, Some(format!("note: it happened at {position} of an earlier line: {row}")))
        }
        Some(Origin::Elsewhere(place)) => {
            (statement, Some(format!("note: it happened at {place}")))
        }
        None => (statement, None),
    };
    let position = Position::of(&generated.typed, span.start);
    let (headline, message) = match status {
        Status::Panic => {
            (format!("panicked: {what}"), format!("panicked at line:{position}: {what}"))
        }
        _ => (what.clone(), what),
    };
    let report =
        Report { notes: note.into_iter().collect(), ..Report::new(Level::Error, headline, span) };
    Reply { diagnostics: vec![report.render(&generated.typed)], ..Reply::failed(status, message) }
}
