//! Builds an edit of the running game, and says why if it cannot be applied.

use std::path::Path;

use anyhow::Context;
use cargo_metadata::Message;
use cargo_metadata::diagnostic::{self, DiagnosticLevel};
use sideline_common::messages::edit::CONSTANT_PROBE;
use sideline_common::messages::reply::{Diagnostic, Level, Reply, Status, Tone};
use sideline_mirror::{
    BuiltGame, Candidate, PatchFailure, Probe, ProbePlace, RunningCode, touch_crates_of,
};

use super::{BuildFailure, Builder, Progress, rows};

/// How often a build starts again because a file was saved while it ran.
const MOST_RESTARTS: usize = 20;

/// A probe, with its file as it was when its row was last found.
#[derive(Clone, PartialEq)]
pub struct PlacedProbe {
    /// What has followed `:at`.
    pub source: String,
    pub probe: Probe,
    file_text: String,
}

impl PlacedProbe {
    pub fn parse(source: &str, workspace: &Path) -> anyhow::Result<Self> {
        if let Some(assignment) =
            source.strip_prefix(CONSTANT_PROBE).filter(|it| !it.contains(".rs:"))
        {
            let probe = Probe::of_constant(source, assignment).map_err(anyhow::Error::msg)?;
            return Ok(Self { source: source.into(), probe, file_text: String::new() });
        }
        let usage = "write `:at FILE:ROW LINE`, as in `:at src/main.rs:40 dbg!(speed)`";
        // The file's name may have spaces.
        let (place, line) = (source.match_indices(char::is_whitespace))
            .map(|(at, _)| source.split_at(at))
            .find(|(place, _)| {
                place.rsplit_once(':').is_some_and(|it| it.1.parse::<usize>().is_ok())
            })
            .context(usage)?;
        let row = rows::parse(place, workspace, ":at")?;
        let file_text = rows::source_of(&row);
        let probe = Probe::new(source, row, line).map_err(anyhow::Error::msg)?;
        Ok(Self { source: source.into(), probe, file_text })
    }

    /// Moves it to where edits have taken its row.
    pub fn follow_edits(&mut self) {
        if let ProbePlace::Before(row) = &mut self.probe.place {
            rows::follow(row, &mut self.file_text);
        }
    }
}

pub fn refusal(reason: &str) -> Reply {
    Reply::failed(
        Status::Refused,
        format!("{reason}. The old code plays on; `:relaunch` starts the new"),
    )
}

impl Builder {
    /// Returns `None` if the game already runs the saved code, unless a whole build is forced.
    pub fn build_edit(
        &self,
        code: &mut RunningCode,
        (probes, is_forced): (&[PlacedProbe], bool),
    ) -> Result<Option<Candidate>, Reply> {
        let failed = |error: anyhow::Error| Reply::failed(Status::Error, format!("{error:#}"));
        let probes = Vec::from_iter(probes.iter().map(|it| it.probe.clone()));
        code.get_ready();
        for _ in 0..MOST_RESTARTS {
            if code.is_saved().map_err(|reason| refusal(&reason))? && !is_forced {
                return Ok(None);
            } else if !is_forced
                && probes.iter().all(|it| it.row().is_none())
                && let Some(bodies) = code.prepare_bodies()
            {
                return Ok(Some(bodies));
            }
            let built = match self.build_objects(&probes, code) {
                Ok(built) => built,
                Err(BuildFailure::Cargo(_, said)) => return Err(compile_error(&said)),
                Err(BuildFailure::Other(error)) => return Err(failed(error)),
            };
            match code.prepare(built) {
                Ok(candidate) => return Ok(Some(candidate)),
                Err(PatchFailure::Outdated) => {}
                Err(PatchFailure::Refused(reason)) => return Err(refusal(&reason)),
                Err(PatchFailure::Other(error)) => return Err(failed(error)),
            }
        }
        Err(refusal("the source keeps changing while it is built"))
    }

    fn build_objects(
        &self,
        probes: &[Probe],
        code: &RunningCode,
    ) -> Result<BuiltGame, BuildFailure> {
        touch_crates_of(probes, code.crate_folders())?;
        Ok(self.run_cargo(Progress::Kept, Some(probes))?.built)
    }
}

/// `said` has cargo's messages as JSON, followed by its own text.
fn compile_error(said: &str) -> Reply {
    let (mut diagnostics, mut text) = (Vec::new(), Vec::new());
    for message in Message::parse_stream(said.as_bytes()).flatten() {
        match message {
            Message::CompilerMessage(it) => diagnostics.extend(translate(it.message)),
            Message::TextLine(row) => text.push(row),
            _ => {}
        }
    }
    let headline = diagnostics.first().map(|Diagnostic { file, line, message, .. }| {
        format!("{}:{line}: {message}", file.as_deref().unwrap_or_default())
    });
    let reply = Reply::failed(Status::CompileError, headline.unwrap_or_else(|| text.join("\n")));
    Reply { diagnostics, ..reply }
}

fn translate(error: diagnostic::Diagnostic) -> Option<Diagnostic> {
    let mut span =
        error.spans.iter().find(|it| it.is_primary && error.level == DiagnosticLevel::Error)?;
    // An error inside another crate's macro is the user's where the macro is called.
    while let Some(call) =
        span.expansion.as_ref().filter(|_| Path::new(&span.file_name).is_absolute())
    {
        span = &call.span;
    }
    let rendered = error.rendered.as_deref().unwrap_or_default().trim_end().to_owned();
    let (headline, body) =
        (rendered.find(':').unwrap_or(0), rendered.find('\n').unwrap_or(rendered.len()));
    Some(Diagnostic {
        level: Level::Error,
        code: error.code.as_ref().map(|code| code.code.clone()),
        file: Some(span.file_name.clone()),
        line: span.line_start,
        column: span.column_start,
        message: error.message.clone(),
        rendered,
        span: 0..0,
        mended: None,
        tones: vec![(0, Tone::Severity), (headline, Tone::Headline), (body, Tone::Plain)],
    })
}
