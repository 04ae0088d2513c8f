//! Compiles a crate's mirror, and takes changes back until rustc accepts it and the game's code
//! means what it did.

use std::collections::BTreeSet;

use anyhow::bail;

use super::findings::{self, Findings};
use super::mirror::{Mirror, Stage};
use super::unit::INVOCATION;
use crate::outline::resolve::Outlines;
use crate::points::{self, lending::Verdict};
use crate::rustc::invocation::Invocation;
use crate::rustc::messages::{self, Diagnostic};
use crate::source::edits::Cause;

impl Mirror<'_> {
    /// Returns whether the crate was built. If not, rustc's errors have been passed on to cargo.
    /// `on_artifact` gets rustc's announcements of finished files.
    pub fn compile(
        &mut self,
        invocation: Invocation,
        on_artifact: &mut dyn FnMut(&str, &Outlines),
    ) -> anyhow::Result<bool> {
        let (unit, mut has_checked_original) = (self.unit, false);
        let invocation = (self.in_mirror(invocation).replacing("--cap-lints", "allow"))
            .with("--force-warn", "deprecated")
            .with_crate("__sideline", unit.settings.agent_crate("sideline_hooks"));
        unit.write(INVOCATION, &invocation)?;
        loop {
            let (edited, is_settling) = (self.write()?, self.stage == Stage::Settling);
            let findings =
                Findings { tree: &self.tree, edited: &edited, unit, marked: &self.openings.marked };
            let mut is_accepted = false;
            let outcome =
                messages::run(&mut self.command(&invocation)?, |announcement, warnings| {
                    let is_faithful =
                        findings.misused(warnings).iter().all(|(id, _)| *id != unit.id);
                    is_accepted = is_settling && announcement.contains(r#""emit":"metadata""#);
                    if is_faithful && !is_settling {
                        on_artifact(announcement, &self.outlines);
                    }
                    is_faithful && !is_accepted
                })?;
            let (own, others): (Vec<_>, Vec<_>) =
                findings.misused(&outcome.warnings).into_iter().partition(|(id, _)| *id == unit.id);
            if (outcome.is_success || is_accepted) && outcome.errors.is_empty() && own.is_empty() {
                if !is_settling {
                    return self.finish(&others).map(|()| true);
                }
                self.stage = Stage::Settled;
                continue;
            }

            let loops = self.loop_changes();
            let is_in_loop = |error: &Diagnostic| {
                findings.changes_in(error).iter().any(|key| loops.iter().any(|it| it == key))
            };
            let has_failed_probe = self.live.note_errors(&outcome.errors, &findings);
            let is_plain = |error: &&Diagnostic| {
                self.stage != Stage::Settled && !is_in_loop(error) && !has_failed_probe
            };
            let errors = Vec::from_iter(outcome.errors.iter().filter(is_plain).cloned());
            let locals = Vec::from_iter(self.points.iter().flat_map(|point| &point.locals));
            let mut blame = findings.blame(&errors, &locals);
            // The points call the overlay's code, so their errors may only follow from its own.
            if blame.changes.iter().any(|key| key == points::OVERLAY) {
                blame.changes.retain(|key| self.points.iter().all(|point| point.key != *key));
            }
            if self.stage == Stage::Settled && !has_failed_probe {
                let mut has_new_move = false;
                for (point, error) in self
                    .points
                    .iter()
                    .flat_map(|it| outcome.errors.iter().map(move |error| (it, error)))
                {
                    let main_loop = point
                        .main_loop
                        .as_ref()
                        .filter(|it| findings.changes_in(error).contains(&&*it.change));
                    has_new_move |= main_loop.is_some_and(|it| {
                        it.learn_move(&error.message, &point.locals, &mut self.decisions.locals)
                    });
                }
                if has_new_move {
                    continue;
                }
                let named = outcome.errors.iter().flat_map(|error| findings.changes_in(error));
                blame
                    .changes
                    .extend(named.filter(|key| loops.iter().any(|it| it == key)).map(String::from));
            }
            let known = self.decisions.left_out.len();
            self.decisions
                .left_out
                .extend(own.into_iter().map(|(_, key)| key).chain(blame.changes));
            let has_learned = self.decisions.locals.learn(&blame.objections, &locals)
                || self.decisions.left_out.len() > known
                || has_failed_probe;
            if !others.is_empty() && !has_learned {
                self.object_to(&others)?;
                bail!("a private member hides a public one; the build starts again without it");
            }
            if (blame.has_other_errors && others.is_empty() || !has_learned)
                && !std::mem::replace(&mut has_checked_original, true)
                && let Some(report) = self.errors_of_original()?
            {
                eprint!("{report}");
                return Ok(false);
            }
            match self.stage {
                _ if has_learned => {}
                Stage::Hopeful if !loops.is_empty() => self.stage = Stage::Settling,
                Stage::Settled if !loops.is_empty() => self.decisions.left_out.extend(loops),
                Stage::Settled => self.stage = Stage::Hopeful,
                _ => {
                    if !self.retreat(&outcome.errors) {
                        eprint!("{}", outcome.report);
                        return Ok(false);
                    }
                }
            }
        }
    }

    /// Takes back more and more, after errors that point to no edit. Returns false if nothing is
    /// left. Apart from the first step, this holds for one build only.
    fn retreat(&mut self, errors: &[Diagnostic]) -> bool {
        let live = self.live.edits();
        let all =
            self.openings.edits.iter().chain(live.iter().flatten()).filter_map(|edit| match &edit
                .cause
            {
                Cause::Change(key) => Some(key),
                _ => None,
            });
        let open: BTreeSet<_> = all
            .filter(|key| !self.decisions.left_out.contains(*key) && !self.objected.contains(*key))
            .cloned()
            .collect();
        let quoted = errors.iter().flat_map(|error| error.message.split('`').skip(1).step_by(2));
        let quoted: BTreeSet<_> = quoted.flat_map(|name| name.rsplit(':').next()).collect();
        let is_named =
            |key: &&String| key.rsplit([':', '.']).next().is_some_and(|it| quoted.contains(it));
        let named: Vec<_> = open.iter().filter(is_named).cloned().collect();
        if !named.is_empty() {
            self.decisions.left_out.extend(named);
            return true;
        }
        let locals = || self.points.iter().flat_map(|point| &point.locals);
        let verdicts = &mut self.decisions.locals;
        let owned: Vec<_> = locals().filter(|it| *verdicts.of(it) == Verdict::Owned).collect();
        if errors.iter().any(findings::is_about_static) && !owned.is_empty() {
            owned.into_iter().for_each(|local| _ = verdicts.set(local, Verdict::Borrowing));
            return true;
        }
        let known = self.objected.len();
        let of_macros = open.iter().filter(|key| key.contains('!') || key.contains('#')).cloned();
        self.objected.extend(of_macros);
        // Lines need the opened items more than edits need their switches.
        let of_live = live.iter().flatten().filter_map(|edit| match &edit.cause {
            Cause::Change(key) if open.contains(key) => Some(key.clone()),
            _ => None,
        });
        if self.objected.len() == known {
            self.objected.extend(of_live);
        }
        if self.objected.len() == known && !errors.is_empty() {
            self.objected.extend(open);
        }
        self.objected.len() > known && !errors.is_empty()
    }
}
