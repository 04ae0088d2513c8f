//! Keeps the probes in the game's code in step with its pins.

use sideline::{Reply, Status};
use sideline_api::runtime::output::OutputKind;
use sideline_mirror::Candidate;

use super::{Asker, Edits, Job, failed, say};
use sideline_common::messages::edit::CONSTANT_PROBE;

use crate::run::build::PlacedProbe;
use crate::run::supervisor::Relay;

impl Relay {
    /// They come with the game's replies, so a `reload` after a `:const` is sure to have them.
    pub(super) fn note_constants(&mut self) {
        let told = self.remote.as_ref().map(|remote| &remote.standing().constants);
        if let Some(told) = told.filter(|told| **told != self.edits.constants) {
            self.edits.constants.clone_from(told);
            self.note_probes(
                &Vec::from_iter(told.iter().map(|it| format!("{CONSTANT_PROBE}{it}"))),
                true,
            );
        }
    }

    /// Takes the texts of the game's pins of `:at`, or of its tuned constants.
    pub(in crate::run::supervisor) fn note_probes(
        &mut self,
        sources: &[String],
        are_constants: bool,
    ) {
        let Edits { wanted, built, is_rebuild_due, .. } = &mut self.edits;
        let placed = |source: &String| match built.iter().find(|it| it.source == *source) {
            Some(known) => Some(known.clone()),
            None => PlacedProbe::parse(source, &self.builder.workspace)
                .inspect_err(|error| say(OutputKind::Error, &format!("{error:#}")))
                .ok(),
        };
        wanted.retain(|it| it.probe.row().is_none() != are_constants);
        wanted.extend(sources.iter().filter_map(placed));
        wanted.sort_by_key(|it| it.probe.row().is_none());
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
            None => {
                let what = match probe.probe.row() {
                    Some(_) => format!("`:at {}` does not run", probe.source),
                    None => format!("`:{}` has no effect", probe.source),
                };
                say(OutputKind::Warn, &format!("{what}: {}", failure.message.unwrap_or_default()));
            }
        }
    }
}

fn failure_of(probe: &PlacedProbe, candidate: &Candidate) -> Option<Reply> {
    match candidate.errors_of_probe(probe.probe.id) {
        Some([]) => None,
        Some(errors) => Some(failed(Status::CompileError, errors.join("\n"))),
        None if probe.probe.row().is_none() => Some(failed(
            Status::Error,
            "the workspace declares no such constant outside a macro".into(),
        )),
        None => Some(failed(
            Status::Error,
            "its row is in no function of this game, or inside a macro call".into(),
        )),
    }
}
