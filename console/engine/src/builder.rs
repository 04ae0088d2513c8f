//! The way of a line up to where it can run: generate, look up, compile, load.

use std::any::Any;
use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use cargo_metadata::diagnostic as rustc;

use crate::blueprint::Blueprint;
use crate::cache::{Artifact, Cache};
use crate::compile::{Failure, Patience};
use crate::diagnostics::{Diagnostic, Level, Report, Translator};
use crate::key::Key;
use crate::line::{self, Generated, Prepared};
use crate::load::load;
use crate::obstacle::Obstacle;
use crate::options::Options;
use crate::reply::{Build, Reply, Status};
use crate::workshop::Workshop;

/// How many texts that did not compile are remembered.
const REMEMBERED_ERRORS: usize = 32;

/// Loaded code, ready to run.
pub struct Line {
    pub body: &'static (dyn Any + Sync),
    pub generated: Arc<Generated>,
    pub warnings: Vec<Diagnostic>,
}

/// What came of building a text.
pub enum Built {
    Line(Arc<Line>, Build),
    /// There is nothing to run, and this is the whole answer.
    Reply(Reply),
}

pub struct Builder {
    blueprint: Arc<Blueprint>,
    workshop: Workshop,
    cache: Option<Cache>,
    loaded: HashMap<Key, Arc<Line>>,
    errors: VecDeque<(Key, Vec<Diagnostic>)>,
}

impl Builder {
    pub fn new(blueprint: Arc<Blueprint>, options: Options) -> Self {
        Self {
            cache: options
                .cache_dir
                .as_deref()
                .map(|folder| Cache::new(folder, options.cache_limit)),
            workshop: Workshop::new(blueprint.clone(), options.cache_dir),
            blueprint,
            loaded: HashMap::new(),
            errors: VecDeque::new(),
        }
    }

    pub fn get_ready(&mut self, patience: &mut Patience<'_>) {
        self.workshop.get_ready(patience);
    }

    pub fn build(&mut self, source: &str, patience: &mut Patience<'_>) -> Built {
        let stopped = match line::prepare(source, &self.blueprint) {
            Prepared::Empty => return Built::Reply(Reply::default()),
            Prepared::Refused(reason) => {
                return Built::Reply(Reply::failed(Status::Refused, reason));
            }
            Prepared::Malformed(check, malformed) => match self.compile(&check, patience) {
                Err(Stopped::Errors(mut errors)) => {
                    // The others follow from the first, or from the text being read as a file.
                    errors.truncate(1);
                    Stopped::Errors(errors)
                }
                Err(other) => other,
                Ok(_) => Stopped::Errors(vec![
                    Report::new(Level::Error, malformed.message, malformed.range).render(source),
                ]),
            },
            Prepared::Code(generated) => match self.find_or_compile(generated, patience) {
                Ok((line, build)) => return Built::Line(line, build),
                Err(stopped) => stopped,
            },
        };
        Built::Reply(stopped.into_reply())
    }

    fn find_or_compile(
        &mut self,
        generated: Generated,
        patience: &mut Patience<'_>,
    ) -> Result<(Arc<Line>, Build), Stopped> {
        let key = generated.key;
        if let Some(line) = self.loaded.get(&key) {
            return Ok((line.clone(), Build::Cached));
        }
        self.workshop.folder()?;
        let cached =
            self.cache.as_ref().filter(|_| generated.is_reusable).and_then(|cache| cache.get(key));
        let (artifact, build) = match cached {
            Some(artifact) => (artifact, Build::Cached),
            None => (self.compile(&generated, patience)?, Build::Compiled),
        };
        let body = load(&artifact.library, self.workshop.folder()?)?;
        let mut warnings =
            Translator::new(&generated, &self.blueprint).translate_all(&artifact.warnings);
        if let (Build::Compiled, true, Some(cache)) =
            (build, generated.is_reusable, &mut self.cache)
            && let Err(error) = cache.put(key, &artifact)
        {
            let message = format!(
                "this build could not be saved in the cache folder ({error}); make room there"
            );
            warnings.push(Report::new(Level::Warning, message, 0..0).render(&generated.typed));
        }
        let generated = Arc::new(generated);
        crate::origin::register(&generated);
        let line = Arc::new(Line { body, generated, warnings });
        self.loaded.insert(key, line.clone());
        Ok((line, build))
    }

    fn compile(
        &mut self,
        generated: &Generated,
        patience: &mut Patience<'_>,
    ) -> Result<Artifact, Stopped> {
        if let Some((_, errors)) = self.errors.iter().find(|(key, _)| *key == generated.key) {
            return Err(Stopped::Errors(errors.clone()));
        }
        let errors = match self.workshop.compile(generated, patience) {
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
    fn into_reply(self) -> Reply {
        match self {
            Self::Errors(diagnostics) => {
                let headline =
                    diagnostics.first().map_or("it does not compile", |first| &first.message);
                let reply = Reply::failed(Status::CompileError, headline);
                Reply { diagnostics, ..reply }
            }
            Self::Obstacle(obstacle) => Reply::failed(Status::Refused, obstacle),
            Self::Cancelled => Reply::failed(Status::Refused, "the console is closing"),
        }
    }
}
