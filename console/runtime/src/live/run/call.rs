//! Calls a loaded line, and turns the outcome into a reply.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use sideline_api::runtime::{Body, Outcome, Services, take_outcome};
use sideline_common::messages::line::RunFailure;
use sideline_common::text::position::Position;

use crate::live::guard::{Guard, RunError};
use crate::live::link::Line;
use crate::live::load::origin::Origin;
use crate::types::reply::{Reply, Status};

const OTHER_STATE: &str = "the line was built for another state than this game's; rebuild the game \
                           with `cargo build` and start it again";

/// Runs the line. After a failure, it also returns what the compiler needs to render the failure's
/// location.
pub fn call<State: 'static>(
    line: &Line,
    state: &mut State,
    services: &mut Services,
    guard: &Guard,
    runs_once: bool,
) -> (Reply, Option<RunFailure>) {
    let Some(body) = (line.code.body as &dyn Any).downcast_ref::<Body<State>>() else {
        return (Reply::failed(Status::Refused, OTHER_STATE), None);
    };
    let (id, frame) = (line.code.check_id, services.hub().supervisor.frame.clone());
    let ended = match runs_once {
        true => guard.run(id, || body(state, services)),
        false => guard.run_in_frame(id, &frame, || body(state, services)),
    };
    services.end_line();

    let error = match (ended, take_outcome()) {
        (Err(error), _) => error,
        (Ok(Err(_)), Some(Outcome::Error { message, at })) => {
            RunError { status: Status::Error, reason: message, origin: Some(Origin::of(at)) }
        }
        (Ok(_), Some(Outcome::Value(value))) => {
            return (Reply { value: Some(value), ..Reply::default() }, None);
        }
        (Ok(_), _) => return (Reply::default(), None),
    };
    let (reply, failure) = describe(line, services.statement, &error);
    (reply, Some(failure))
}

/// Describes a failure. It marks the location if that is in this line, and otherwise the statement
/// that led there.
fn describe(line: &Line, statement: usize, error: &RunError) -> (Reply, RunFailure) {
    let (source, origin) = (line.built.source.clone(), error.origin.as_ref());
    let (span, note) = match origin.and_then(|origin| span_in(line, origin)) {
        Some(span) => (span, None),
        None => (
            line.built.statements.get(statement).cloned().unwrap_or_default(),
            origin.map(|origin| format!("note: it happened at {}", origin.describe())),
        ),
    };
    let (verb, reason, position) = (error.verb(), &error.reason, Position::of(&source, span.start));
    let (headline, message) = match error.status {
        Status::Error => (reason.clone(), reason.clone()),
        _ => (format!("{verb}: {reason}"), format!("{verb} at line:{position}: {reason}")),
    };
    (Reply::failed(error.status, message), RunFailure { source, headline, span, note })
}

fn span_in(line: &Line, origin: &Origin) -> Option<Range<usize>> {
    let Origin::Typed { library, text, span } = origin else { return None };
    if library.texts[*text] == line.built.source {
        return Some(span.clone());
    } else if *text != 0 || !Arc::ptr_eq(library, &line.code.source_map) {
        return None;
    }
    // The library was compiled from a text with other literals or spacing, but the same tokens.
    let first = library.tokens.partition_point(|token| token.end <= span.start);
    let after = library.tokens.partition_point(|token| token.start < span.end);
    let tokens = &line.built.tokens;
    Some(tokens.get(first)?.start..tokens.get(after.max(first + 1) - 1)?.end)
}
