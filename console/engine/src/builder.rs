//! The way of a line up to where it can run: generate, look up, compile, load.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use cargo_metadata::diagnostic as rustc;
use sideline_api::runtime::literal::Value;

use crate::blueprint::Blueprint;
use crate::cache::{Artifact, Cache};
use crate::code::Line;
use crate::compile::{Failure, Patience, Urgency};
use crate::diagnostics::{Diagnostic, Level, Report, Translator};
use crate::key::Key;
use crate::line::{self, Generated, Prepared, Refusal, Typed};
use crate::obstacle::Obstacle;
use crate::options::Options;
use crate::reply::{Build, Reply, Status};
use crate::store::{Found, Store, Stored, Unloaded};
use crate::workshop::Workshop;

/// The second is for a line's second attempt, or a line that follows at once.
const WAITING_COMPILERS: usize = 2;

/// How many files that did not compile are remembered.
const REMEMBERED_ERRORS: usize = 64;

/// What came of building a text: the reply so far, and what there is to run.
pub struct Built {
    pub reply: Reply,
    pub line: Option<Arc<Line>>,
}

impl From<Reply> for Built {
    fn from(reply: Reply) -> Self {
        Self { reply, line: None }
    }
}

pub struct Builder {
    blueprint: Arc<Blueprint>,
    workshop: Workshop,
    store: Store,
    errors: VecDeque<(Key, Vec<Diagnostic>)>,
    /// The strings that lines were given. As with any literal, a line may keep them for ever.
    texts: HashSet<&'static str>,
}

impl Builder {
    pub fn new(blueprint: Arc<Blueprint>, options: Options) -> Self {
        let cache =
            options.cache_dir.as_deref().map(|folder| Cache::new(folder, options.cache_limit));
        Self {
            store: Store::new(blueprint.clone(), cache),
            workshop: Workshop::new(blueprint.clone(), options.cache_dir, WAITING_COMPILERS),
            blueprint,
            errors: VecDeque::new(),
            texts: HashSet::new(),
        }
    }

    pub fn get_ready(&mut self, patience: &mut Patience<'_>) {
        self.workshop.get_ready(patience);
        self.store.mappings.count_if_due();
    }

    /// Builds a line to be run. `None` if it was cancelled.
    pub fn build(&mut self, typed: &Typed, patience: &mut Patience<'_>) -> Option<Built> {
        let built =
            self.find(typed, Urgency::Awaited, patience).and_then(|found| Ok(self.load(found)?));
        built.map_or_else(|stopped| stopped.into_reply(&typed.source).map(Built::from), Some)
    }

    /// Builds a line and keeps it for later. `None` if it was cancelled.
    pub fn draft(&mut self, typed: &Typed, patience: &mut Patience<'_>) -> Option<Reply> {
        let (stored, _, build) = match self.find(typed, Urgency::Background, patience) {
            Ok(found) => found,
            Err(stopped) => return stopped.into_reply(&typed.source),
        };
        let diagnostics = match stored {
            Stored::Loaded(code) => code.compiled.warnings.clone(),
            Stored::Unloaded(draft) => {
                let warnings = draft.compiled.warnings.clone();
                self.store.keep_draft(draft);
                warnings
            }
        };
        Some(Reply { diagnostics, build, ..Reply::default() })
    }

    fn find(
        &mut self,
        typed: &Typed,
        urgency: Urgency,
        patience: &mut Patience<'_>,
    ) -> Result<Found, Stopped> {
        let attempts = match line::prepare(typed, &self.blueprint) {
            Prepared::Code(attempts) => attempts,
            Prepared::Empty => return Err(Stopped::Empty),
            Prepared::Refused(refusal) => return Err(Stopped::Refused(refusal)),
            Prepared::Malformed(check, malformed) => {
                return Err(match self.compile(&check, urgency, patience) {
                    // The others follow from the first, or from the text being read as a file.
                    Err(Stopped::Errors(errors)) => {
                        Stopped::Errors(errors.into_iter().take(1).collect())
                    }
                    Err(other) => other,
                    Ok(_) => Stopped::Errors(vec![
                        Report::new(Level::Error, malformed.message, malformed.range)
                            .render(&typed.source),
                    ]),
                });
            }
        };
        if let Some(found) = self.store.find_in_memory(&attempts) {
            return Ok(found);
        }
        self.workshop.folder()?;
        if let Some(found) = self.store.find_on_disk(&attempts) {
            return Ok(found);
        }
        let mut stopped = Stopped::Empty;
        for attempt in attempts {
            match self.compile(&attempt, urgency, patience) {
                Ok(artifact) => {
                    let build = Unloaded::new(attempt.clone(), artifact, &self.blueprint);
                    return Ok((Stored::Unloaded(Box::new(build)), attempt, Build::Compiled));
                }
                Err(errors @ Stopped::Errors(_)) => stopped = errors,
                Err(other) => return Err(other),
            }
        }
        Err(stopped)
    }

    fn load(&mut self, (stored, generated, build): Found) -> Result<Built, Obstacle> {
        let (code, saved) = match stored {
            Stored::Loaded(code) => (code, Ok(())),
            Stored::Unloaded(build) => self.store.load(*build, self.workshop.folder()?)?,
        };
        let mut diagnostics = code.compiled.warnings.clone();
        if let Err(error) = saved {
            let message = format!(
                "this build could not be saved in the cache folder ({error}); make room there"
            );
            diagnostics.push(Report::new(Level::Warning, message, 0..0).render(&generated.typed));
        }
        let parameters = generated.shape.iter().flat_map(|shape| &shape.parameters);
        let literals = parameters.map(|literal| self.value_of(&literal.value)).collect();
        let line = Some(Arc::new(Line { code, generated, literals }));
        Ok(Built { reply: Reply { diagnostics, build, ..Reply::default() }, line })
    }

    fn value_of(&mut self, value: &line::Value) -> Value {
        match *value {
            line::Value::Integer { is_negative: false, magnitude } => Value::Integer(magnitude),
            line::Value::Integer { is_negative: true, magnitude } => {
                Value::Integer(magnitude.wrapping_neg())
            }
            line::Value::Float(single, double) => Value::Float(single, double),
            line::Value::Bool(truth) => Value::Bool(truth),
            line::Value::Text(ref text) => {
                let kept = self.texts.get(&**text).copied().unwrap_or_else(|| text.clone().leak());
                self.texts.insert(kept);
                Value::Text(kept)
            }
        }
    }

    fn compile(
        &mut self,
        generated: &Generated,
        urgency: Urgency,
        patience: &mut Patience<'_>,
    ) -> Result<Artifact, Stopped> {
        if let Some((_, errors)) = self.errors.iter().find(|(key, _)| *key == generated.key) {
            return Err(Stopped::Errors(errors.clone()));
        }
        let errors = match self.workshop.compile(generated, urgency, patience) {
            Ok(artifact) => return Ok(artifact),
            Err(Failure::Errors(errors)) => self.translate_errors(generated, &errors)?,
            Err(Failure::Cancelled) => return Err(Stopped::Cancelled),
            Err(Failure::Obstacle(obstacle)) => return Err(obstacle.into()),
        };
        self.errors.truncate(REMEMBERED_ERRORS - 1);
        self.errors.push_front((generated.key, errors.clone()));
        Err(Stopped::Errors(errors))
    }

    fn translate_errors(
        &self,
        generated: &Generated,
        errors: &[rustc::Diagnostic],
    ) -> Result<Vec<Diagnostic>, Obstacle> {
        let translator = Translator::new(generated, &self.blueprint);
        let names_the_state = |error: &rustc::Diagnostic| {
            let mut rows = error.spans.iter().flat_map(|span| &span.text);
            error.level == rustc::DiagnosticLevel::Error
                && translator.is_about_template(error)
                && rows.any(|row| row.text.contains(&self.blueprint.state_path))
        };
        if errors.iter().any(names_the_state) {
            return Err(self.blueprint.state_out_of_reach());
        }
        Ok(translator.translate_all(errors))
    }
}

/// Why there is no code to run.
enum Stopped {
    Empty,
    Refused(Refusal),
    Errors(Vec<Diagnostic>),
    Obstacle(Obstacle),
    Cancelled,
}

impl From<Obstacle> for Stopped {
    fn from(obstacle: Obstacle) -> Self {
        Self::Obstacle(obstacle)
    }
}

impl Stopped {
    fn into_reply(self, source: &str) -> Option<Reply> {
        Some(match self {
            Self::Empty => Reply::default(),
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
