//! Keeps the probes in the game's code in step with its pins.

use sideline::{Reply, Status};
use sideline_api::runtime::output::OutputKind;
use sideline_mirror::Candidate;

use super::{Asker, Edits, Job, failed, say};
use crate::run::build::PlacedProbe;
use crate::run::supervisor::Relay;

impl Relay {
    /// Takes the texts of the game's pins of `:at`.
    pub(in crate::run::supervisor) fn note_probes(&mut self, sources: &[String]) {
        let Edits { wanted, built, is_rebuild_due, .. } = &mut self.edits;
        let placed = |source: &String| match built.iter().find(|it| it.source == *source) {
            Some(known) => Some(known.clone()),
            None => PlacedProbe::parse(source, &self.builder.workspace)
                .inspect_err(|error| say(OutputKind::Error, &format!("{error:#}")))
                .ok(),
        };
        *wanted = sources.iter().filter_map(placed).collect();
        // A script's game reads its source only on request.
        *is_rebuild_due = wanted != built && !self.setup.is_scripted;
    }
}

/// Tells of each probe that the patch has had to leave out.
pub(super) fn report_failures(job: &mut Job, candidate: &Candidate) {
    for probe in &job.probes {
        let Some(failure) = failure_of(probe, candidate) else { continue };
        let is_its =
            |asker: &mut Asker| asker.probe.as_ref().is_some_and(|it| it.source == probe.source);
        match job.askers.extract_if(.., is_its).last() {
            Some(asker) => _ = asker.reply_to.send(failure),
            None => say(
                OutputKind::Warn,
                &format!(
                    "`:at {}` does not run: {}",
                    probe.source,
                    failure.message.unwrap_or_default()
                ),
            ),
        }
    }
}

fn failure_of(probe: &PlacedProbe, candidate: &Candidate) -> Option<Reply> {
    match candidate.errors_of_probe(probe.probe.id) {
        Some([]) => None,
        Some(errors) => Some(failed(Status::CompileError, errors.join("\n"))),
        None => Some(failed(
            Status::Error,
            "its row is in no function of this game, or inside a macro call".into(),
        )),
    }
}
