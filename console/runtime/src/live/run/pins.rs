//! Runs the pinned lines. Each is built once, and again only if what it uses is redefined.

use std::sync::Arc;
use std::sync::mpsc::Receiver;

use sideline_api::runtime::Services;
use sideline_api::runtime::output::{self, OutputKind};
use sideline_common::messages::line::Purpose;
use sideline_common::text::command::{split_range, table};

use crate::live::link::{Built, Line};
use crate::live::run::runner::Runner;
use crate::types::pin::{Pin, PinKind};
use crate::types::reply::{Reply, Status};

enum PinCode {
    Unbuilt,
    /// Here and in `Ready`, the number is the version of the scope that the line is built for.
    Building(Receiver<Built>, u64),
    Ready(Arc<Line>, u64),
    /// It does not compile at the game's present frame point, and waits for another.
    Absent,
}

/// A change to a pin, which has to be saved.
#[derive(Clone, Copy, PartialEq)]
pub enum PinChange {
    Added,
    Paused,
    Resumed,
    Removed,
}

#[derive(Default)]
pub struct Pins {
    pub shown: Vec<Pin>,
    codes: Vec<PinCode>,
    last_id: u32,
    /// Whether the game has frame points, each with names of its own.
    follows_points: bool,
    /// The changes that have not been handed over for saving yet, each with its pin's kind and
    /// source.
    changes: Vec<(PinKind, String, PinChange)>,
}

impl Pins {
    pub fn take_changes(&mut self) -> Vec<(PinKind, String, PinChange)> {
        std::mem::take(&mut self.changes)
    }

    /// Discards the builds, since the game is at another frame point.
    pub fn build_anew(&mut self) {
        self.follows_points = true;
        self.codes.fill_with(|| PinCode::Unbuilt);
    }

    /// Adds a pin that has not been built yet, such as one from the saved settings.
    pub fn add(&mut self, kind: PinKind, source: String, is_paused: bool) {
        self.last_id += 1;
        self.shown.push(Pin {
            id: self.last_id,
            kind,
            source,
            value: None,
            is_paused,
            failure: None,
        });
        self.codes.push(PinCode::Unbuilt);
    }

    /// Adds a pin that has already run once, and returns its number. It replaces an identical pin,
    /// such as the saved copy of one that the start-up file adds.
    pub fn add_built(
        &mut self,
        (kind, source): (PinKind, &String),
        line: Arc<Line>,
        value: Option<String>,
        scope_version: u64,
    ) -> u32 {
        let same = self.shown.iter().position(|pin| pin.kind == kind && pin.source == *source);
        let at = same.unwrap_or_else(|| {
            self.add(kind, source.clone(), false);
            self.shown.len() - 1
        });
        let pin = &mut self.shown[at];
        (pin.value, pin.is_paused, pin.failure) = (value, false, None);
        self.codes[at] = PinCode::Ready(line, scope_version);
        self.changes.push((kind, pin.source.clone(), PinChange::Added));
        pin.id
    }

    /// Adds the pin of a probe, or resumes an identical one. Its line is built into the game.
    pub fn add_probe(&mut self, source: &str) {
        match self.shown.iter_mut().find(|pin| pin.kind == PinKind::At && pin.source == source) {
            Some(pin) => (pin.is_paused, pin.failure) = (false, None),
            None => self.add(PinKind::At, source.into(), false),
        }
    }

    /// Shows what each probe has given, and pauses one that has failed.
    pub fn update_probes(&mut self, outcome_of: &dyn Fn(&str) -> Option<Result<String, String>>) {
        for pin in self.shown.iter_mut().filter(|pin| pin.kind == PinKind::At) {
            match outcome_of(&pin.source) {
                Some(Ok(value)) => pin.value = Some(value).filter(|value| value != "()"),
                Some(Err(fault)) => stop(pin, format!("it {fault}")),
                None => {}
            }
        }
    }

    pub fn update<State: 'static>(
        &mut self,
        is_due: fn(PinKind) -> bool,
        state: &mut State,
        services: &mut Services,
        runner: &mut Runner,
    ) {
        let all = self.shown.iter_mut().zip(&mut self.codes);
        let runs = |pin: &Pin| !pin.is_paused && pin.kind != PinKind::At && is_due(pin.kind);
        for (pin, code) in all.filter(|(pin, _)| runs(pin)) {
            let Some(reply) = code.advance(line_of(pin.kind, &pin.source), state, services, runner)
            else {
                continue;
            };
            if reply.status == Status::Ok {
                (pin.value, pin.failure) = (reply.value, None);
                continue;
            } else if reply.status == Status::CompileError && self.follows_points {
                (pin.value, pin.failure, *code) = (None, reply.message, PinCode::Absent);
                continue;
            }
            stop(pin, reply.message.unwrap_or_default());
            *code = PinCode::Unbuilt;
            // A missing compiler is no fault of the pin, so the next run tries it again.
            if reply.status != Status::Refused || runner.link.inbox.ending().is_none() {
                self.changes.push((pin.kind, pin.source.clone(), PinChange::Paused));
            }
        }
    }

    pub fn list(&self) -> String {
        let row = |pin: &Pin| {
            let kind = format!("{:?}", pin.kind).to_lowercase();
            let state = pin
                .failure
                .as_deref()
                .or(pin.is_paused.then_some("paused"))
                .or(pin.value.as_deref());
            (format!("{:>2}  :{kind} {}", pin.id, pin.source), state.unwrap_or_default().to_owned())
        };
        match self.shown.is_empty() {
            true => "There are none. `:watch`, `:plot`, `:each` and `:tweak` add one.".into(),
            false => table(self.shown.iter().map(row).collect()),
        }
    }

    /// Performs `:pause`, `:resume` or `:unwatch`.
    pub fn command(&mut self, name: &str, which: &str) -> Result<String, String> {
        let is_meant = |pin: &Pin| which == "all" || which.parse() == Ok(pin.id);
        if which != "all" && !self.shown.iter().any(is_meant) {
            return Err(format!(
                "write `:{name} NUMBER` or `:{name} all`; `:watch` lists the numbers"
            ));
        }
        let change = match name {
            "pause" => PinChange::Paused,
            "resume" => PinChange::Resumed,
            _ => PinChange::Removed,
        };
        for at in (0..self.shown.len()).rev() {
            let pin = &mut self.shown[at];
            if !is_meant(pin) {
                continue;
            }
            self.changes.push((pin.kind, pin.source.clone(), change));
            match change {
                PinChange::Removed => _ = (self.shown.remove(at), self.codes.remove(at)),
                _ => {
                    (pin.is_paused, pin.failure) = (change == PinChange::Paused, None);
                    if matches!(self.codes[at], PinCode::Absent) {
                        self.codes[at] = PinCode::Unbuilt;
                    }
                }
            }
        }
        Ok(String::new())
    }
}

/// Returns the part of a pin's text that is Rust.
pub fn line_of(kind: PinKind, source: &str) -> &str {
    if kind == PinKind::Tweak { split_range(source).0 } else { source }
}

fn stop(pin: &mut Pin, reason: String) {
    let Pin { id, source, .. } = pin;
    let row = format_args!("`{source}` has stopped: {reason}\n  `:resume {id}` tries it again.");
    output::write_line(OutputKind::Error, row);
    (pin.is_paused, pin.failure) = (true, Some(reason));
}

impl PinCode {
    /// Runs the pin, or has it built if necessary. Returns `None` while it is being built.
    fn advance<State: 'static>(
        &mut self,
        source: &str,
        state: &mut State,
        services: &mut Services,
        runner: &mut Runner,
    ) -> Option<Reply> {
        if let Self::Building(building, version) = self {
            let Built { reply, line, .. } = building.try_recv().ok()?;
            let Some(line) = line else { return Some(reply) };
            *self = Self::Ready(line, *version);
        }
        match self {
            Self::Ready(line, version)
                if !line.built.uses_scope || *version == runner.scope_version =>
            {
                Some(runner.run(line, state, services, false).0)
            }
            Self::Absent => None,
            _ => {
                *self = Self::Building(runner.build(source, Purpose::Pin), runner.scope_version);
                None
            }
        }
    }
}
