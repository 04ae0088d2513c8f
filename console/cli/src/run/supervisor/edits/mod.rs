//! Brings the running game up to date with its source: builds a patch, has the agent apply it, and
//! reports what came of it.

mod probes;

use std::fs::File;
use std::sync::mpsc::Sender;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};
use std::{io, mem, thread};

use sideline::{Freshness, Reply, Request, Status};
use sideline_api::runtime::output::{self, OutputKind};
use sideline_common::channel;
use sideline_common::messages::edit::{Rejection, ToAgent};
use sideline_common::messages::reply as plain;
use sideline_mirror::{Candidate, RunningCode};
use sideline_runtime::live::relay;

use super::process::introduction;
use super::watch::SourceWatch;
use super::{Event, Relay};
use crate::run::build::{Game, PlacedProbe, refusal};

/// How long a save is given to end. It is several system calls, and may be several files.
const QUIET: Duration = Duration::from_millis(5);

/// After this long without a save, the user is taken to be playing.
const PAUSE: Duration = Duration::from_secs(10);

pub struct BuiltEdit {
    code: RunningCode,
    outcome: Result<Option<Candidate>, plain::Reply>,
}

/// A request that waits for an edit, and is then passed on to the game.
struct Asker {
    request: Request,
    probe: Option<PlacedProbe>,
    reply_to: Sender<Reply>,
}

/// The edit under way.
struct Job {
    askers: Vec<Asker>,
    probes: Vec<PlacedProbe>,
    began: Instant,
    is_for_save: bool,
    /// `None` while it is being built.
    sent: Option<Candidate>,
}

#[derive(Default)]
pub struct Edits {
    /// It is away while an edit is being built.
    code: Option<RunningCode>,
    job: Option<Job>,
    /// The thread of the last build. A relaunch waits for it, since both write to the target folder.
    pub builder: Option<JoinHandle<bool>>,
    /// These wait for the next job.
    askers: Vec<Asker>,
    has_new_save: bool,
    /// The probes that have pins, and those that the game's code has.
    wanted: Vec<PlacedProbe>,
    /// The assignments of the tuned constants among them.
    constants: Vec<String>,
    built: Vec<PlacedProbe>,
    /// Whether a whole build is wanted even if nothing has been saved.
    is_rebuild_due: bool,
    /// When the last job ended.
    idle_since: Option<Instant>,
    freshness: Option<Freshness>,
    watch: Option<SourceWatch>,
}

impl Edits {
    pub fn freshness(&self) -> Option<Freshness> {
        self.job.as_ref().map(|_| Freshness::Building).or(self.freshness)
    }

    /// Gives up on the edit under way, since its game is gone. Returns whether anyone has asked for it.
    pub fn fail_job(&mut self, reason: &str) -> bool {
        let askers = self.job.take().into_iter().flat_map(|job| job.askers);
        super::requests::fail(askers.map(|it| it.reply_to), Status::Error, reason)
    }

    /// Returns whether there were any.
    pub fn fail_askers(&mut self, status: Status, reason: &str) -> bool {
        let of_job = self.job.iter_mut().flat_map(|job| job.askers.drain(..));
        super::requests::fail(
            of_job.chain(self.askers.drain(..)).map(|it| it.reply_to),
            status,
            reason,
        )
    }
}

impl Relay {
    /// Starts afresh for a new process, and asks for the old one's probes again.
    pub(super) fn begin_edits(&mut self, game: &Game) -> anyhow::Result<()> {
        let code = RunningCode::new(&game.built, &self.builder.manifests, &self.builder.settings)?;
        let Edits { askers, wanted, .. } = mem::take(&mut self.edits);
        self.edits = Edits {
            code: Some(code),
            askers,
            freshness: Some(Freshness::Current),
            ..Edits::default()
        };
        // A tuned constant starts again as it is written, like all else that has been tuned.
        for probe in wanted.into_iter().filter(|it| it.probe.row().is_some()) {
            let request = Request::Eval(format!(":at {}", probe.source));
            self.edits.askers.push(Asker {
                request,
                probe: Some(probe),
                reply_to: relay::pending().0,
            });
        }
        if !self.setup.is_scripted {
            let sender = self.sender.clone();
            let watch = SourceWatch::new(move || _ = sender.send(Event::Saved));
            self.edits.watch = watch.inspect_err(warn_of_watch).ok();
            // A file may have been saved while the game was built.
            self.edits.has_new_save = true;
            self.watch_source();
        }
        Ok(())
    }

    fn watch_source(&mut self) {
        if let Edits { watch: Some(watch), code: Some(code), .. } = &mut self.edits {
            let own = code.files().filter(|file| !file.starts_with(self.builder.target_folder()));
            watch.add(own).unwrap_or_else(|error| warn_of_watch(&error));
        }
    }

    pub(super) fn note_save(&mut self) {
        self.edits.has_new_save = true;
    }

    /// `probe` is what follows `:at`, if that is the request.
    pub(super) fn ask_for_edit(
        &mut self,
        request: Request,
        probe: Option<&str>,
        reply_to: Sender<Reply>,
    ) {
        match probe.map(|source| PlacedProbe::parse(source, &self.builder.workspace)).transpose() {
            Ok(probe) => self.edits.askers.push(Asker { request, probe, reply_to }),
            Err(error) => _ = reply_to.send(failed(Status::Error, format!("{error:#}"))),
        }
    }

    /// Starts the next build, if one is called for and can be applied.
    pub(super) fn start_edit(&mut self) {
        let edits = &mut self.edits;
        let is_wanted = edits.has_new_save || edits.is_rebuild_due || !edits.askers.is_empty();
        if !is_wanted || edits.job.is_some() || self.is_building || self.remote.is_none() {
            return;
        }
        let Some(mut code) = edits.code.take() else { return };
        let (askers, is_for_save) =
            (mem::take(&mut edits.askers), mem::take(&mut edits.has_new_save));
        let mut probes = edits.wanted.clone();
        for asked in askers.iter().flat_map(|asker| &asker.probe) {
            probes.retain(|known| known.source != asked.source);
            probes.push(asked.clone());
        }
        probes.sort_by_key(|it| it.probe.row().is_none());
        probes.iter_mut().for_each(PlacedProbe::follow_edits);
        let is_forced = mem::take(&mut edits.is_rebuild_due)
            || probes != edits.built
            || askers.iter().any(|it| it.probe.is_some());
        edits.job = Some(Job {
            askers,
            probes: probes.clone(),
            began: Instant::now(),
            is_for_save,
            sent: None,
        });
        self.builder.follow_edits();
        let (builder, sender, generation) =
            (self.builder.clone(), self.sender.clone(), self.generation);
        self.edits.builder = Some(thread::spawn(move || {
            thread::sleep(if is_for_save { QUIET } else { Duration::ZERO });
            let outcome = builder.build_edit(&mut code, (&probes, is_forced));
            sender.send(Event::EditBuilt(generation, BuiltEdit { code, outcome }.into())).is_ok()
        }));
    }

    pub(super) fn send_edit(&mut self, BuiltEdit { code, outcome }: BuiltEdit) {
        self.edits.code = Some(code);
        if self.edits.job.is_none() {
            return;
        }
        match outcome.and_then(|built| built.map(|it| self.hand_over(it)).transpose()) {
            Ok(Some(candidate)) => {
                self.edits.job.iter_mut().zip([candidate]).for_each(|(job, it)| job.sent = Some(it))
            }
            Ok(None) => self.end_edit(Ok(())),
            Err(failure) => self.end_edit(Err(failure)),
        }
    }

    fn hand_over(&self, candidate: Candidate) -> Result<Candidate, plain::Reply> {
        let send = || {
            if let Some((game, file)) = candidate.game().zip(candidate.patch.introduction.as_ref())
            {
                let game = introduction(game, &self.builder, &self.setup);
                channel::write_introduction(&mut File::create(file)?, &game)?;
            }
            let process = self.process.as_ref().ok_or(io::ErrorKind::NotConnected)?;
            process.send(&ToAgent::Apply(candidate.patch.clone()))
        };
        send().map_err(|it| {
            plain::Reply::failed(Status::Error, format!("the edit cannot be sent: {it}"))
        })?;
        Ok(candidate)
    }

    /// Takes the agent's answer to a patch.
    pub(super) fn finish_edit(&mut self, applied: Result<(), Rejection>) {
        let Edits { code: Some(code), job: Some(job), .. } = &mut self.edits else { return };
        let Some(candidate) = job.sent.take() else { return };
        if let Err(rejection) = applied {
            let failure = refusal(&code.reject(&candidate, &rejection));
            return self.end_edit(Err(failure));
        }
        let failed = probes::report_failures(job, &candidate);
        candidate.notes.iter().for_each(|note| say(OutputKind::Warn, note));
        code.accept(candidate);
        self.untune(&failed);
        let Edits { job: Some(job), built, wanted, .. } = &mut self.edits else { return };
        built.clone_from(&job.probes);
        for probe in wanted {
            *probe = built.iter().find(|it| it.source == probe.source).unwrap_or(probe).clone();
        }
        let (is_for_save, elapsed) = (job.is_for_save, job.began.elapsed());
        is_for_save
            .then(|| self.notice(&format!("The game has the edit ({} ms).", elapsed.as_millis())));
        self.watch_source();
        self.end_edit(Ok(()));
        if !self.setup.is_scripted {
            let sender = self.sender.clone();
            thread::spawn(move || (thread::sleep(PAUSE), sender.send(Event::EditsPaused).is_ok()));
        }
    }

    /// Replaces bodies that were compiled alone with a whole build, unless more has been saved.
    pub(super) fn use_pause(&mut self) {
        let Edits { code, job, idle_since, is_rebuild_due, .. } = &mut self.edits;
        *is_rebuild_due |= job.is_none()
            && idle_since.is_some_and(|since| since.elapsed() >= PAUSE)
            && code
                .as_ref()
                .is_some_and(|code| code.has_loose_bodies() && code.is_saved() == Ok(true));
    }

    fn end_edit(&mut self, outcome: Result<(), plain::Reply>) {
        let Some(Job { askers, mut probes, .. }) = self.edits.job.take() else { return };
        probes.retain(|it| {
            outcome.is_err() && !self.edits.built.iter().any(|built| built.source == it.source)
        });
        self.untune(&probes);
        self.edits.idle_since = Some(Instant::now());
        let is_complete = self.edits.code.as_ref().is_some_and(RunningCode::is_complete);
        self.edits.freshness = Some(match &outcome {
            Ok(()) if is_complete => Freshness::Current,
            Err(failure) if failure.status == Status::CompileError => Freshness::Broken,
            _ => Freshness::NeedsRelaunch,
        });
        let failure = outcome.err().map(relay::public_reply);
        // A later save makes the failure old news.
        if let Some(failure) =
            failure.as_ref().filter(|_| askers.is_empty() && !self.edits.has_new_save)
        {
            super::requests::show(relay::as_output(failure));
        }
        for Asker { request, probe, reply_to } in askers {
            match &failure {
                None => self.requests.forward(request, reply_to),
                Some(failure) => {
                    let _ = reply_to.send(failure.clone());
                    // Scripts are reloaded whatever has become of the game's own code.
                    probe.is_none().then(|| self.requests.forward(request, relay::pending().0));
                }
            }
        }
        self.edits.code.iter_mut().for_each(RunningCode::warm_up);
    }
}

fn failed(status: Status, message: String) -> Reply {
    relay::public_reply(plain::Reply::failed(status, message))
}

fn warn_of_watch(error: &notify::Error) {
    say(OutputKind::Warn, &format!("Saves may go unnoticed ({error}); `:reload` still works."));
}

fn say(kind: OutputKind, text: &str) {
    output::write_line(kind, format_args!("{text}"));
}
