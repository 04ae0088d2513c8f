//! Keeps the probes in the game's code in step with its pins.

use std::sync::mpsc::Sender;

use sideline::{Reply, Request, Status};
use sideline_api::runtime::output::OutputKind;
use sideline_common::messages::edit::CONSTANT_PROBE;
use sideline_mirror::Candidate;
use sideline_runtime::live::relay::{self, Standing};

use super::{Asker, Edits, Job, failed, say};
use crate::run::build::PlacedProbe;
use crate::run::supervisor::Relay;

impl Edits {
    pub(in crate::run::supervisor) fn has_other_constants(&self, told: &Standing) -> bool {
        told.constants != self.constants
    }
}

impl Relay {
    /// Starts the edit for the constants that the game has told of with its last replies. The `tuners`
    /// have made those requests, and are answered when the game has the new values.
    pub(in crate::run::supervisor) fn tune_constants(&mut self, tuners: Vec<Sender<Reply>>) {
        let told = self.remote.as_ref().map(|remote| remote.standing());
        let Some(told) = told.filter(|it| self.edits.has_other_constants(it)) else { return };
        self.edits.constants.clone_from(&told.constants);
        let sources =
            Vec::from_iter(told.constants.iter().map(|it| format!("{CONSTANT_PROBE}{it}")));
        self.note_probes(&sources, true);
        let Edits { wanted, built, askers, .. } = &mut self.edits;
        let new = wanted.iter().find(|it| it.probe.row().is_none() && !built.contains(it));
        let request = Request::Eval(String::new());
        askers.extend(tuners.into_iter().map(|reply_to| Asker {
            request: request.clone(),
            probe: new.cloned(),
            reply_to,
        }));
    }

    /// Takes the constants that have not got into the game off its list of changes.
    pub(super) fn untune(&mut self, failed: &[PlacedProbe]) {
        let name_of = |probe: &PlacedProbe| Some(probe.source.split_once(" = ")?.0.to_owned());
        for probe in failed.iter().filter(|it| it.probe.row().is_none()) {
            let earlier = self
                .edits
                .built
                .iter()
                .find(|it| it.source != probe.source && name_of(it) == name_of(probe));
            let command =
                earlier.map(|it| it.source.clone()).or(name_of(probe).map(|name| name + " = _"));
            command.into_iter().for_each(|it| {
                self.requests.forward(Request::Eval(format!(":{it}")), relay::pending().0)
            });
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

/// Tells of each probe that the patch has had to leave out, and returns those.
pub(super) fn report_failures(job: &mut Job, candidate: &Candidate) -> Vec<PlacedProbe> {
    let mut failed = Vec::new();
    for probe in &job.probes {
        let Some(failure) = failure_of(probe, candidate) else { continue };
        failed.push(probe.clone());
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
    failed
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
