//! Builds what is being typed, and what it is likely to become, while no line is waiting.

use std::sync::Arc;

use sideline_common::messages::ClientId;
use sideline_common::messages::reply::{Reply, Status};

use super::worker::{Inbox, Job, Shared, give_up, survive};
use crate::build::arrival::ReachedPoint;
use crate::build::builder::Builder;
use crate::codegen::Typed;
use crate::codegen::guesses::{endings_of, rough_shape};
use crate::rustc::{Deadline, Stage};

/// A longer text was pasted, and is not worth a guess.
const LONGEST_GUESSED: usize = 2000;

pub struct Draft {
    job: Job,
    shape: String,
}

/// A line that a client's draft may become. Nobody is told how its build has ended.
pub struct Guess {
    typed: Typed,
    point: Option<Arc<ReachedPoint>>,
    client: ClientId,
    shape: String,
}

/// Queues a draft with its guesses, and returns the draft that it replaces.
pub fn add(inbox: &mut Inbox, job: Job) -> Option<Job> {
    let (client, source) = (job.client, &job.typed.source);
    let is_short = source.len() <= LONGEST_GUESSED;
    inbox.has_drafted = true;
    inbox.guesses.retain(|guess| guess.client != client);
    for source in is_short.then(|| endings_of(source)).into_iter().flatten() {
        let (shape, typed) = (rough_shape(&source), Typed { source, ..job.typed.clone() });
        inbox.guesses.push_back(Guess { typed, point: job.point.clone(), client, shape });
    }
    let shape = if is_short { rough_shape(source) } else { source.clone() };
    let at = inbox.drafts.iter().position(|draft| draft.job.client == client);
    let older = at.and_then(|at| inbox.drafts.remove(at));
    inbox.drafts.push_back(Draft { job, shape });
    older.map(|draft| draft.job)
}

pub fn build_next(builder: &mut Builder, shared: &Shared) {
    let mut inbox = shared.inbox();
    if let Some(draft) = inbox.drafts.pop_front() {
        drop(inbox);
        build_draft(builder, draft, shared);
    } else if let Some(guess) = inbox.guesses.pop_front() {
        drop(inbox);
        build(builder, &guess, shared);
    }
}

fn build_draft(builder: &mut Builder, Draft { job, shape }: Draft, shared: &Shared) {
    let (typed, point) = (job.typed.clone(), job.point.clone());
    let text = Guess { typed, point, client: job.client, shape };
    let reply = build(builder, &text, shared);
    let mut inbox = shared.inbox();
    let is_replaced = inbox.drafts.iter().any(|other| other.job.client == job.client);
    let Some(reply) = reply else {
        if !is_replaced {
            return inbox.drafts.push_front(Draft { job, shape: text.shape });
        }
        drop(inbox);
        return give_up(job);
    };
    // rustc has found an error that no closing mark would mend.
    let is_wrong =
        reply.diagnostics.iter().any(|it| it.code.is_some()) && reply.status != Status::Ok;
    if is_wrong && !is_replaced {
        inbox.guesses.retain(|guess| guess.client != job.client);
    }
    // A waiting line with the same text would find a successful build, but would have to repeat a
    // failed one. So it gets the draft's failure.
    let joined = inbox.lines.pop_front_if(|it| is_wrong && it.typed == job.typed);
    drop(inbox);
    joined.into_iter().for_each(|line| (line.done)(reply.clone().into()));
    (job.done)(reply.into());
}

/// Returns `None` if other work had to go first.
fn build(builder: &mut Builder, text: &Guess, shared: &Shared) -> Option<Reply> {
    let mut is_in_the_way = |stage: Stage| {
        let inbox = shared.inbox();
        let newer = inbox.drafts.iter().find(|draft| draft.job.client == text.client);
        let is_guessed = || inbox.guesses.iter().any(|guess| guess.shape == text.shape);
        // A line is answered sooner by a build that is under way, but not by one that waits for a tool.
        let has_head_start = |line: &Job| {
            let source = &line.typed.source;
            stage == Stage::Running
                && (*source == text.typed.source
                    || source.len() <= LONGEST_GUESSED && rough_shape(source) == text.shape)
        };
        inbox.is_closing
            || !inbox.calls.is_empty()
            || match inbox.lines.front() {
                Some(line) => !has_head_start(line),
                None => newer.is_some_and(|draft| draft.shape != text.shape && !is_guessed()),
            }
    };
    survive(|| {
        let deadline = &mut Deadline::by_stage(&mut is_in_the_way);
        builder.enter(text.point.as_deref(), deadline)?;
        builder.draft(&text.typed, deadline)
    })
}
