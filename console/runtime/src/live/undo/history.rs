//! The lines that can be undone, and those that can be done again.

#![expect(unsafe_code, reason = "it writes to the places that lines lead to")]

use std::collections::VecDeque;
use std::task::Poll;

use sideline_api::runtime::Services;
use sideline_common::messages::line::Purpose;

use super::align::FEW;
use super::change::Direction;
use super::diff::Tuned;
use super::recorder::{Entry, Record};
use super::remote::Remote;
use crate::live::run::reflection::{Reflection, roots_of};
use crate::live::run::runner::Runner;

const MOST_STEPS: usize = 200;
const MOST_BYTES: usize = 64 << 20;

/// How much of a line's text is quoted.
const LONGEST_QUOTE: usize = 120;

/// A place, and its literals before and after.
pub type Tuning = (String, [String; 2]);

struct Step {
    line: String,
    /// The lines of one drag start with a comment that has the same number, as in `/* drag 7 */`.
    drag: Option<u64>,
    record: Record,
}

#[derive(Default)]
pub struct History {
    done: VecDeque<Step>,
    undone: Vec<Step>,
}

impl Step {
    fn bytes(&self) -> usize {
        let bytes = |entry: &Entry| match entry {
            Entry::Change(change) => change.bytes(),
            Entry::Remote(remote) => remote.text.len() + remote.values[0].len() * 2,
        };
        self.record.entries.iter().map(bytes).sum()
    }

    /// A drag sets the same places again and again, and only their first and last values matter.
    fn absorb(&mut self, Record { entries, tuned, lost }: Record) {
        let record = &mut self.record;
        for entry in entries {
            let is_same = |known: &&mut Entry| match (&**known, &entry) {
                (Entry::Change(a), Entry::Change(b)) => a.is_at_place_of(b),
                (Entry::Remote(a), Entry::Remote(b)) => a.text == b.text,
                _ => false,
            };
            let are_values = record
                .entries
                .iter()
                .all(|it| !matches!(it, Entry::Change(it) if !it.is_at_place_of(it)));
            match (record.entries.iter_mut().filter(|_| are_values).rfind(is_same), entry) {
                (Some(Entry::Change(known)), Entry::Change(mut new)) => {
                    std::mem::swap(&mut known.values[1], &mut new.values[1])
                }
                (Some(Entry::Remote(known)), Entry::Remote(mut new)) => {
                    std::mem::swap(&mut known.values[1], &mut new.values[1])
                }
                (_, new) => record.entries.push(new),
            }
        }
        for new in tuned {
            match record.tuned.iter_mut().find(|known| known.place == new.place) {
                Some(known) => known.literals[1].clone_from(&new.literals[1]),
                None => record.tuned.push(new),
            }
        }
        record.lost.extend(lost);
    }
}

impl History {
    /// Adds a line, unless it has changed nothing. Returns what it has tuned.
    pub fn add(&mut self, line: &str, mut record: Record) -> Vec<Tuning> {
        if record.entries.is_empty() && record.lost.is_empty() && record.tuned.is_empty() {
            return Vec::new();
        }
        let marked = line.strip_prefix("/* drag ").and_then(|rest| rest.split_once("*/"));
        let (drag, line) =
            marked.map_or((None, line), |(number, line)| (number.trim().parse().ok(), line));
        // A line that changes many values is no tuning.
        record.tuned.truncate(if record.tuned.len() > FEW { 0 } else { FEW });
        let tunings = tunings_of(&record.tuned, Direction::Redo);
        let words =
            Vec::from_iter(line[..line.floor_char_boundary(LONGEST_QUOTE)].split_whitespace());
        let line = words.join(" ") + if line.len() > LONGEST_QUOTE { "…" } else { "" };
        match self
            .done
            .back_mut()
            .filter(|last| drag.is_some() && last.drag == drag && self.undone.is_empty())
        {
            Some(last) => {
                last.line = line;
                last.absorb(record);
            }
            None => self.done.push_back(Step { line, drag, record }),
        }
        self.undone.clear();
        let mut bytes: usize = self.done.iter().map(Step::bytes).sum();
        while self.done.len() > MOST_STEPS || bytes > MOST_BYTES {
            bytes -= self.done.pop_front().map_or(bytes, |step| step.bytes());
        }
        tunings
    }

    /// Adds a command that has tuned constants. The list of what is tuned is all that it has changed.
    pub fn add_constants(&mut self, command: &str, tunings: Vec<Tuning>) -> Vec<Tuning> {
        let tuned = tunings.into_iter().map(|(place, literals)| Tuned { place, literals });
        self.add(command, Record { tuned: tuned.collect(), ..Record::default() })
    }

    /// Undoes or redoes one line, wholly or not at all. Returns what to tell the user.
    pub fn step<State: 'static>(
        &mut self,
        direction: Direction,
        reflection: &mut Reflection,
        (state, services, runner): (&mut State, &mut Services, &mut Runner),
    ) -> Poll<Result<(String, Vec<Tuning>), String>> {
        let (next, word) = match direction {
            Direction::Undo => (self.done.back(), "undone"),
            Direction::Redo => (self.undone.last(), "redone"),
        };
        let Some(Step { line, record, .. }) = next else {
            return Poll::Ready(Err(format!("there is nothing to be {word}")));
        };
        let mut is_ready = true;
        for entry in &record.entries {
            if let Entry::Remote(remote) = entry {
                is_ready &= reflection.ask(&remote.text, Purpose::PlaceMut, runner).is_ready();
            }
        }
        if !is_ready {
            return Poll::Pending;
        }
        let mut apply = |entry: &Entry, direction: Direction| match entry {
            Entry::Change(change) => {
                Ok(Entry::Change(change.apply(direction, &roots_of(state))?.into()))
            }
            Entry::Remote(remote) => {
                apply_remote(remote, direction, reflection, (state, services, runner))
                    .map(Entry::Remote)
            }
        };
        let (mut entries, mut applied) = (Vec::from_iter(&record.entries), Vec::new());
        (direction == Direction::Undo).then(|| entries.reverse());
        let failure = entries
            .into_iter()
            .find_map(|entry| apply(entry, direction).map(|it| applied.push(it)).err());
        let lost = Vec::from_iter(record.lost.iter().map(String::as_str)).join(", and ");
        let failure = failure
            .or_else(|| (record.entries.is_empty() && !lost.is_empty()).then(|| lost.clone()));
        if failure.is_some() {
            applied.iter().rev().for_each(|entry| _ = apply(entry, Direction::Undo));
        }
        let but = if lost.is_empty() {
            String::new()
        } else {
            format!("\nThe rest stays as it is: {lost}.")
        };
        let outcome = match failure {
            Some(reason) => Err(format!("`{line}` cannot be {word}, and is passed over: {reason}")),
            None => Ok((format!("`{line}` is {word}.{but}"), tunings_of(&record.tuned, direction))),
        };
        match direction {
            Direction::Undo => self.undone.extend(self.done.pop_back().filter(|_| outcome.is_ok())),
            Direction::Redo => self.done.extend(self.undone.pop().filter(|_| outcome.is_ok())),
        }
        Poll::Ready(outcome)
    }
}

fn tunings_of(tuned: &[Tuned], direction: Direction) -> Vec<Tuning> {
    let mut all = Vec::from_iter(
        tuned.iter().map(|it| (it.place.clone(), direction.order(it.literals.clone()))),
    );
    (direction == Direction::Undo).then(|| all.reverse());
    all
}

/// Returns the change that it has really made.
fn apply_remote<State: 'static>(
    remote: &Remote,
    direction: Direction,
    reflection: &mut Reflection,
    game: (&mut State, &mut Services, &mut Runner),
) -> Result<Remote, String> {
    if remote.scope_version.is_some_and(|version| version != game.2.scope_version) {
        return Err(format!("the variables that `{}` uses may have changed", remote.text));
    }
    let ([_, to], mut found) = (direction.order(remote.values.each_ref()), None);
    // SAFETY: the line has borrowed the place mutably, and the bytes are from a place of that text.
    let write = &mut |_: &Reflection, place| found = unsafe { remote.write(place, to) };
    if let Poll::Ready(reached) = reflection.reach((&remote.text, Purpose::PlaceMut), game, write) {
        reached?;
    }
    let found = found.ok_or_else(|| format!("`{}` is another type now", remote.text))?;
    Ok(Remote { values: [found, to.clone()], ..remote.clone() })
}
