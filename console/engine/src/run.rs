//! Runs a loaded line on the game's state, and words what came of it.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use sideline_api::runtime::{Body, Outcome, Services, take_outcome};

use crate::code::Line;
use crate::diagnostics::{Level, Report};
use crate::guard::{Guard, Mishap};
use crate::obstacle::Obstacle;
use crate::origin::Origin;
use crate::position::Position;
use crate::reply::{Reply, Status};

pub fn run<State: 'static>(
    line: &Line,
    state: &mut State,
    services: &mut Services,
    guard: &Guard,
    runs_once: bool,
) -> Reply {
    let compiled = &line.code.compiled;
    let Some(body) = (line.code.body as &dyn Any).downcast_ref::<Body<State>>() else {
        return Reply::failed(Status::Refused, Obstacle::ApiMismatch);
    };
    let (id, frame) = (compiled.generated.key.short(), services.hub().supervisor.frame.clone());
    let ended = match runs_once {
        true => guard.run(id, || body(state, services)),
        false => guard.run_in_frame(id, &frame, || body(state, services)),
    };
    services.end_line();
    compiled.widths.get_or_init(|| services.widths.clone());

    match (ended, take_outcome()) {
        (Err(mishap), _) => failure(line, services.statement, mishap),
        (Ok(Err(_)), Some(Outcome::Error { message, at })) => {
            let mishap =
                Mishap { status: Status::Error, reason: message, origin: Some(Origin::of(at)) };
            failure(line, services.statement, mishap)
        }
        (Ok(_), Some(Outcome::Value(value))) => Reply { value: Some(value), ..Reply::default() },
        (Ok(_), _) => Reply::default(),
    }
}

/// Marks the place in this line, or else the statement that led to the place.
fn failure(line: &Line, statement: usize, mishap: Mishap) -> Reply {
    let generated = &line.generated;
    let statement = generated.statements.get(statement).cloned().unwrap_or_default();
    let (span, note) =
        match (mishap.origin.as_ref().and_then(|origin| place_in(line, origin)), &mishap.origin) {
            (Some(span), _) => (span, None),
            (None, origin) => (
                statement,
                origin.as_ref().map(|origin| format!("note: it happened at {}", origin.describe())),
            ),
        };
    let position = Position::of(&generated.typed, span.start);
    let (verb, reason) = (mishap.verb(), &mishap.reason);
    let (headline, message) = match mishap.status {
        Status::Error => (reason.clone(), reason.clone()),
        _ => (format!("{verb}: {reason}"), format!("{verb} at line:{position}: {reason}")),
    };
    let report =
        Report { notes: note.into_iter().collect(), ..Report::new(Level::Error, headline, span) };
    Reply {
        diagnostics: vec![report.render(&generated.typed)],
        ..Reply::failed(mishap.status, message)
    }
}

fn place_in(line: &Line, origin: &Origin) -> Option<Range<usize>> {
    let compiled = &line.code.compiled.generated;
    match origin {
        Origin::Typed(other, span) if Arc::ptr_eq(other, compiled) => {
            match compiled.key == line.generated.key {
                true => Some(span.clone()),
                false => line.generated.shape.as_ref()?.place_of(span, compiled.shape.as_ref()?),
            }
        }
        // In one of its own items.
        Origin::Typed(other, span)
            if other.shape.is_none() && other.typed == line.generated.typed =>
        {
            Some(span.clone())
        }
        _ => None,
    }
}
