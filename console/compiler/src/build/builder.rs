//! Takes a line up to the point where it can run: generates its source, looks for an existing
//! build, and compiles and loads it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::SystemTime;

use sideline_api::runtime::short_type_name;
use sideline_common::messages::GameEnd;
use sideline_common::messages::reply::{Build, Reply, Status};

use crate::build::claims::{self, Claims};
use crate::build::disk_cache::DiskCache;
use crate::build::imports::Declarations;
use crate::build::index::{BuildIndex, Found, Stored, Unloaded};
use crate::build::line::Line;
use crate::build::toolset::Toolset;
use crate::codegen::memory::{self, Spellings};
use crate::codegen::rustc_json as rustc;
use crate::codegen::{
    self, Adjustments, Answers, Evidence, Generated, Knowledge, Prepared, Purpose, Refusal, Typed,
};
use crate::game::GameInfo;
use crate::game::obstacle::Obstacle;
use crate::rustc::diagnostics::{Diagnostic, Level, Report, Translator};
use crate::rustc::{CompiledCrate, Deadline, Failure, Urgency};
use crate::system::key::Key;

/// How many files that did not compile have their errors remembered.
const REMEMBERED_ERRORS: usize = 64;

/// Limits the retries of one line. An adjustment may undo an earlier one, so they need not
/// converge.
const MOST_ADJUSTMENTS: usize = 200;

/// How many of rustc's answers are remembered from one line to the next.
const REMEMBERED_ANSWERS: usize = 1024;

type Errors = Arc<[rustc::Diagnostic]>;

/// The result of building a text: the reply so far, and the line to run if there is one.
pub struct Built {
    pub reply: Reply,
    pub line: Option<Line>,
}

impl From<Reply> for Built {
    fn from(reply: Reply) -> Self {
        Self { reply, line: None }
    }
}

pub struct Builder {
    /// The game, at the frame point of the line that is being built.
    pub game: Arc<GameInfo>,
    pub toolset: Toolset,
    pub runtime: Arc<dyn GameEnd>,
    pub(super) index: BuildIndex,
    errors: VecDeque<(Key, Errors)>,
    spellings: Spellings,
    answers: Answers,
    claims: Claims,
    pub(super) declarations: Option<Declarations>,
    /// The last description of the roots, with the identity of the game that it is for.
    pub(super) roots: Option<(Key, Reply)>,
    /// The last draft, with its attempts before any adjustment. Enter usually follows on the same
    /// text, which then need not be prepared again.
    last_draft: Option<(Typed, Vec<Arc<Generated>>)>,
}

impl Builder {
    pub fn new(game: Arc<GameInfo>, runtime: Arc<dyn GameEnd>, waiting_compilers: usize) -> Self {
        Self {
            index: BuildIndex::new(game.clone(), DiskCache::of(&game)),
            toolset: Toolset::new(game.clone(), waiting_compilers),
            runtime,
            game,
            errors: VecDeque::new(),
            spellings: Spellings::new(),
            answers: Answers::new(),
            claims: Claims::default(),
            declarations: None,
            roots: None,
            last_draft: None,
        }
    }

    /// Forgets all that was built for the game before its edit. The layouts of the declared types
    /// stay known, since the game may still hold values of them.
    pub fn follow_edit(&mut self, game: &Arc<GameInfo>) {
        let fresh = Self::new(game.clone(), self.runtime.clone(), self.toolset.waiting_compilers);
        self.claims = std::mem::replace(self, fresh).claims;
    }

    /// Starts the tools for the next line. Returns `false` if it should be called again soon.
    pub fn get_ready(&mut self, deadline: &mut Deadline<'_>) -> bool {
        self.toolset.get_ready(deadline)
    }

    /// Compiles a small line and drops it, unless a line has come first. The first build of a run reads
    /// much from the disk that later ones find in memory.
    pub fn warm_up(&mut self, deadline: &mut Deadline<'_>) -> Option<()> {
        if self.index.is_empty() {
            let typed = Typed { source: "vec![0].len()".into(), ..Typed::default() };
            let line = self.parse(&typed, deadline)??;
            self.errors_of(&line, deadline)?;
        }
        Some(())
    }

    /// Builds a line so that it can be run. Returns `None` if the build was cancelled.
    pub fn build(&mut self, typed: &Typed, deadline: &mut Deadline<'_>) -> Option<Built> {
        let built = match typed.purpose {
            Purpose::Schema => self.describe(typed, deadline).map(Built::from),
            Purpose::Roots => self.describe_roots(deadline).map(Built::from),
            Purpose::Spelling => self.spell(typed, deadline).map(Built::from),
            _ => self
                .build_consistent(typed.clone(), deadline)
                .map_err(|failure| self.suggest_import(failure, typed, Urgency::Awaited, deadline)),
        };
        built.map_or_else(|stopped| stopped.into_reply(&typed.source).map(Built::from), Some)
    }

    /// Rebuilds the line for as long as its library contradicts an earlier one, each time with new
    /// identities for the types and statics in question.
    fn build_consistent(
        &mut self,
        mut typed: Typed,
        deadline: &mut Deadline<'_>,
    ) -> Result<Built, LineFailure> {
        let mut warnings = Vec::new();
        loop {
            let started = SystemTime::now();
            let found = self.find(&typed, Urgency::Awaited, deadline)?;
            let (line, mut reply) = self.load(found)?;
            let generated = &line.generated;
            let code = &line.code;
            let broken =
                self.claims.check(&generated.claims, &code.stated, code.has_empty_slot, started);
            if broken.is_empty() {
                let own = generated.items().filter(|item| generated.hoisted.contains(&item.key));
                warnings.extend(
                    own.flat_map(|item| &item.facts.files)
                        .filter_map(|file| claims::warn_of_statics(file)),
                );
                warnings.dedup();
                reply.diagnostics.extend(warnings.iter().map(|text| Diagnostic::warning(text)));
                return Ok(Built { reply, line: Some(line) });
            }
            let loses_state = broken
                .iter()
                .any(|it| matches!(it.evidence, Evidence::Static(_)) && it.warning.is_some());
            let reason = if generated.is_isolated && loses_state {
                "this line has an impl that could change the type of a static that it uses; declare the impl at the top level"
            } else if typed.renewed.len() > MOST_ADJUSTMENTS {
                "a type that this line uses is different in each build, or its file keeps changing; `:forget` it"
            } else {
                typed.renewed.extend(broken.iter().map(|claim| claim.renewal.clone()));
                warnings.extend(broken.iter().filter_map(|claim| claim.warning.clone()));
                continue;
            };
            return Err(LineFailure::Refused(Refusal { reason: reason.into(), range: None }));
        }
    }

    /// Builds a line that has not been entered yet, and keeps the build for later. Returns `None`
    /// if it was cancelled.
    pub fn draft(&mut self, typed: &Typed, deadline: &mut Deadline<'_>) -> Option<Reply> {
        let (stored, _, build) = match self.find(typed, Urgency::Background, deadline) {
            Ok(found) => found,
            Err(stopped) => {
                return self
                    .suggest_import(stopped, typed, Urgency::Background, deadline)
                    .into_reply(&typed.source);
            }
        };
        let diagnostics = match stored {
            Stored::Loaded(code) => code.compiled.warnings.clone(),
            Stored::Unloaded(draft) => {
                let warnings = draft.compiled.warnings.clone();
                self.index.keep_draft(draft);
                warnings
            }
        };
        Some(Reply { diagnostics, build, ..Reply::default() })
    }

    /// Returns the line's first attempt, or `Some(None)` if it does not parse. Returns `None` if it
    /// was cancelled.
    pub fn parse(
        &mut self,
        typed: &Typed,
        deadline: &mut Deadline<'_>,
    ) -> Option<Option<Arc<Generated>>> {
        let adjustments = Adjustments::default();
        if matches!(codegen::prepare(typed, self.knowledge(&adjustments)), Prepared::Malformed(..))
        {
            return Some(None);
        }
        match self.prepare(typed, &adjustments, Urgency::Awaited, deadline) {
            Err(LineFailure::Cancelled) => None,
            attempts => Some(attempts.ok().and_then(|attempts| attempts.into_iter().next())),
        }
    }

    /// Compiles a file and returns its errors, or `None` if it was cancelled.
    pub fn errors_of(
        &mut self,
        generated: &Generated,
        deadline: &mut Deadline<'_>,
    ) -> Option<Errors> {
        match self.compile(generated, Urgency::Awaited, deadline) {
            Err(LineFailure::Cancelled) => None,
            compiled => Some(compiled.ok().and_then(Result::err).unwrap_or_default()),
        }
    }

    pub(super) fn find(
        &mut self,
        typed: &Typed,
        urgency: Urgency,
        deadline: &mut Deadline<'_>,
    ) -> Result<Found, LineFailure> {
        if self.answers.len() > REMEMBERED_ANSWERS {
            self.answers.clear();
        }
        let (mut adjustments, mut first) = (Adjustments::default(), None);
        for _ in 0..MOST_ADJUSTMENTS {
            let attempts = match self.last_draft.take_if(|_| first.is_none()) {
                Some((drafted, attempts)) if drafted == *typed => attempts,
                _ => self.prepare(typed, &adjustments, urgency, deadline)?,
            };
            if first.is_none() {
                if urgency == Urgency::Background && attempts.iter().all(|it| it.is_reusable) {
                    self.last_draft = Some((typed.clone(), attempts.clone()));
                }
                first = Some(attempts[0].clone());
                if let Some(known) =
                    self.index.adjustments(&attempts[0], self.toolset.folder().is_ok())
                {
                    adjustments = known;
                    continue;
                }
            }
            if let Some(found) =
                self.try_attempts(typed, attempts, &mut adjustments, urgency, deadline)?
            {
                if let Some(first) = first.filter(|_| adjustments != Adjustments::default()) {
                    self.index.keep_adjustments(
                        &first,
                        &adjustments,
                        urgency == Urgency::Background,
                    );
                }
                return Ok(found);
            }
        }
        let reason = format!(
            "it took more than {MOST_ADJUSTMENTS} tries to find which of this line's variables and items can persist; put it in a block, or split it"
        );
        Err(LineFailure::Refused(Refusal { reason, range: None }))
    }

    fn knowledge<'a>(&'a self, adjustments: &'a Adjustments) -> Knowledge<'a> {
        Knowledge {
            game: &self.game,
            adjustments,
            spellings: &self.spellings,
            answers: &self.answers,
        }
    }

    pub(super) fn prepare(
        &mut self,
        typed: &Typed,
        adjustments: &Adjustments,
        urgency: Urgency,
        deadline: &mut Deadline<'_>,
    ) -> Result<Vec<Arc<Generated>>, LineFailure> {
        loop {
            match codegen::prepare(typed, self.knowledge(adjustments)) {
                Prepared::Code(attempts) => return Ok(attempts),
                Prepared::Empty => return Err(LineFailure::Empty),
                Prepared::Refused(refusal) => return Err(LineFailure::Refused(refusal)),
                // Most keys leave a text like this, and rustc is better spent on guessing its end.
                Prepared::Malformed(_, malformed)
                    if urgency == Urgency::Background && malformed.is_cut_short(&typed.source) =>
                {
                    let end = typed.source.len();
                    let report = Report::new(Level::Error, "the line is not finished", end..end);
                    return Err(LineFailure::Errors(vec![report.render(&typed.source)]));
                }
                Prepared::Malformed(check, malformed) => {
                    return Err(LineFailure::Errors(
                        match self.compile(&check, urgency, deadline)? {
                            // Only the first error is shown. The others follow from it, or from the
                            // text being read as a file.
                            Err(errors) => self
                                .translate_errors(&check, &errors)?
                                .into_iter()
                                .take(1)
                                .collect(),
                            Ok(_) => vec![
                                Report::new(Level::Error, malformed.message, malformed.range)
                                    .render(&typed.source),
                            ],
                        },
                    ));
                }
                Prepared::Unanswered(question) => {
                    let errors = self.compile(&question, urgency, deadline)?.err();
                    self.answers.insert(question.key, errors.unwrap_or_default());
                }
                Prepared::Unspelled(name) => {
                    let variable = &typed.memory.variables[&name];
                    let spelling = match memory::spell_plainly(&variable.type_name) {
                        Some(plain) => plain,
                        None => {
                            let errors = self.compile(
                                &memory::probe_for(&name, variable),
                                urgency,
                                deadline,
                            )?;
                            errors
                                .err()
                                .and_then(|errors| memory::told_type(&errors))
                                .and_then(|told| memory::spell_as_told(&told))
                        }
                    };
                    self.spellings.insert(variable.type_number, spelling);
                }
            }
        }
    }

    /// Compiles the attempts in turn. Gives `None` if their errors led to a new adjustment, in
    /// which case the line must be prepared again.
    fn try_attempts(
        &mut self,
        typed: &Typed,
        attempts: Vec<Arc<Generated>>,
        adjustments: &mut Adjustments,
        urgency: Urgency,
        deadline: &mut Deadline<'_>,
    ) -> Result<Option<Found>, LineFailure> {
        if let Some(found) = self.index.find_in_memory(&attempts) {
            return Ok(Some(found));
        }
        self.toolset.folder()?;
        let prepare = |source: &str| {
            codegen::prepare(
                &Typed { source: source.into(), allows_unsafe: true, ..typed.clone() },
                self.knowledge(adjustments),
            )
        };
        if let Some(found) = self.index.find_on_disk(&attempts, prepare) {
            return Ok(Some(found));
        }
        let mut failed: Option<(Arc<Generated>, Errors)> = None;
        for attempt in attempts {
            if let Some((before, errors)) = failed.as_ref().filter(|_| attempt.is_last_resort)
                && before.hoisted.is_empty()
                && !errors.iter().any(codegen::is_of_borrows)
            {
                break;
            }
            let errors = match self.compile(&attempt, urgency, deadline)? {
                Ok(_) if typed.purpose == Purpose::Type => {
                    return Err(LineFailure::Told("()".into()));
                }
                Ok(CompiledCrate { artifact, files_read, reads_environment }) => {
                    let has_read = reads_environment || !files_read.is_empty();
                    if has_read && adjustments.learn_inputs(&files_read, &attempt) {
                        return Ok(None);
                    }
                    let build = Unloaded::new(attempt.clone(), artifact, &self.game);
                    return Ok(Some((Stored::Unloaded(Box::new(build)), attempt, Build::Compiled)));
                }
                Err(errors) => errors,
            };
            if let Some(told) =
                memory::told_type(&errors).filter(|_| typed.purpose == Purpose::Type)
            {
                return Err(LineFailure::Told(told));
            }
            let definitions =
                attempt.effects.definitions.as_ref().unwrap_or(&typed.memory.definitions);
            if adjustments.learn(&errors, &attempt, definitions) {
                return Ok(None);
            }
            failed = Some((attempt, errors));
        }
        let (attempt, errors) = failed.ok_or(LineFailure::Empty)?;
        Err(LineFailure::Errors(self.translate_errors(&attempt, &errors)?))
    }

    fn load(&mut self, (stored, generated, build): Found) -> Result<(Line, Reply), Obstacle> {
        let (code, saved) = match stored {
            Stored::Loaded(code) => (code, Ok(())),
            Stored::Unloaded(build) => {
                self.index.load(*build, &*self.runtime, self.toolset.folder()?)?
            }
        };
        let line = Line { code, generated };
        let mut diagnostics = line.warnings();
        if let Err(error) = saved {
            let message = format!(
                "this build could not be saved in the cache folder ({error}); make room there"
            );
            diagnostics
                .push(Report::new(Level::Warning, message, 0..0).render(&line.generated.typed));
        }
        Ok((line, Reply { diagnostics, build, ..Reply::default() }))
    }

    fn compile(
        &mut self,
        generated: &Generated,
        urgency: Urgency,
        deadline: &mut Deadline<'_>,
    ) -> Result<Result<CompiledCrate, Errors>, LineFailure> {
        if let Some((_, errors)) = self.errors.iter().find(|(key, _)| *key == generated.key) {
            return Ok(Err(errors.clone()));
        }
        let errors: Errors = match self.toolset.compile(generated, urgency, deadline) {
            Ok(compiled) => return Ok(Ok(compiled)),
            Err(Failure::Errors(errors)) => errors.into(),
            Err(Failure::Cancelled) => return Err(LineFailure::Cancelled),
            Err(Failure::Obstacle(obstacle)) => return Err(obstacle.into()),
        };
        // An error about a file is not remembered, because the file can be fixed while the line
        // stays the same.
        if !errors.iter().any(rustc::Diagnostic::is_about_a_file) {
            self.errors.truncate(REMEMBERED_ERRORS - 1);
            self.errors.push_front((generated.key, errors.clone()));
        }
        Ok(Err(errors))
    }

    pub(super) fn translate_errors(
        &self,
        generated: &Generated,
        errors: &[rustc::Diagnostic],
    ) -> Result<Vec<Diagnostic>, Obstacle> {
        let translator = Translator::new(generated, &self.game);
        let names_the_state = |error: &rustc::Diagnostic| {
            let mut rows = error.spans.iter().flat_map(|span| &span.text);
            error.level == rustc::DiagnosticLevel::Error
                && translator.is_about_template(error)
                && rows.any(|row| row.text.contains(&self.game.state_path))
        };
        if self.game.point.is_none() && errors.iter().any(names_the_state) {
            return Err(self.game.state_out_of_reach());
        }
        Ok(translator.translate_all(errors))
    }
}

/// Why there is no code to run.
pub(super) enum LineFailure {
    Empty,
    /// The answer to `:type`.
    Told(String),
    Refused(Refusal),
    Errors(Vec<Diagnostic>),
    Obstacle(Obstacle),
    Cancelled,
}

impl From<Obstacle> for LineFailure {
    fn from(obstacle: Obstacle) -> Self {
        Self::Obstacle(obstacle)
    }
}

impl LineFailure {
    fn into_reply(self, source: &str) -> Option<Reply> {
        Some(match self {
            Self::Empty => Reply::default(),
            Self::Told(name) => Reply { value: Some(short_type_name(&name)), ..Reply::default() },
            Self::Refused(Refusal { reason, range }) => {
                let report =
                    range.map(|range| Report::new(Level::Error, &reason, range).render(source));
                Reply {
                    diagnostics: report.into_iter().collect(),
                    ..Reply::failed(Status::Refused, reason)
                }
            }
            Self::Errors(diagnostics) => {
                let headline =
                    diagnostics.first().map_or("it does not compile", |first| &first.message);
                let reply = Reply::failed(Status::CompileError, headline);
                Reply { diagnostics, ..reply }
            }
            Self::Obstacle(obstacle) => Reply::failed(Status::Refused, obstacle),
            Self::Cancelled => return None,
        })
    }
}
