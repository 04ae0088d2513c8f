//! Runs rustc and the linker. They are started ahead of time, and wait on their standard input.

mod command;
mod crates;
pub mod diagnostics;
mod ir;
mod linker;
mod pool;
mod process;
mod rustdoc;
mod snapshot;
mod symbol_versions;
mod trimmed;

use std::path::Path;
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use std::{env, fs};

use sideline_link::objects;

use self::command::Rustc;
pub use self::command::is_template;
pub use self::crates::{CompiledCrate, CrateJob, Dependency, files_in_dep_info};
use self::linker::Linker;
use self::pool::{Pool, Tools};
use self::process::Spawner;
pub use self::snapshot::Snapshot;
use self::symbol_versions::SymbolVersions;
use crate::codegen::Generated;
use crate::codegen::rustc_json::Diagnostic;
use crate::game::GameInfo;
use crate::game::obstacle::Obstacle;

/// How long one build may take. A slow machine can be given more seconds through the environment.
static TIME_LIMIT: LazyLock<Duration> = LazyLock::new(|| {
    let chosen =
        env::var("SIDELINE_COMPILE_SECONDS").ok().and_then(|text| text.parse::<u32>().ok());
    Duration::from_secs(chosen.filter(|&seconds| seconds > 0).unwrap_or(60).into())
});

/// Whether someone is waiting for a build.
#[derive(Clone, Copy, PartialEq)]
pub enum Urgency {
    Awaited,
    /// Nobody is waiting, so the build never takes a core from a thread that is running.
    Background,
}

/// The result of compiling a line, a script or a plugin.
#[derive(Debug, Default, PartialEq)]
pub struct Artifact {
    /// The typed text. For a build that is found by its shape, this differs from the text being
    /// run.
    pub source: String,
    pub library: Vec<u8>,
    /// The metadata for compiling the crates that depend on this one. It is empty for a line or a
    /// script.
    pub metadata: Vec<u8>,
    pub warnings: Vec<Diagnostic>,
    /// Whether a line that uses declared types is known to have a vtable with an empty slot.
    pub has_empty_slot: bool,
    /// Whether a crate is known to have no static that can change. It is not kept on disk.
    pub is_stateless: bool,
}

/// Why a compilation gave no library.
pub enum Failure {
    Errors(Vec<Diagnostic>),
    Cancelled,
    Obstacle(Obstacle),
}

impl From<Obstacle> for Failure {
    fn from(obstacle: Obstacle) -> Self {
        Self::Obstacle(obstacle)
    }
}

/// How far a build has got.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    /// It waits for its rustc to get ready.
    Waiting,
    Running,
}

/// How long to keep waiting for a tool.
pub struct Deadline<'a> {
    deadline: Instant,
    is_cancelled: Box<dyn FnMut(Stage) -> bool + 'a>,
}

impl<'a> Deadline<'a> {
    pub fn new(is_cancelled: &'a mut dyn FnMut() -> bool) -> Self {
        Self::by_stage(|_| is_cancelled())
    }

    pub fn by_stage(is_cancelled: impl FnMut(Stage) -> bool + 'a) -> Self {
        Self { deadline: Instant::now() + *TIME_LIMIT, is_cancelled: Box::new(is_cancelled) }
    }

    fn check(&mut self) -> Result<(), Failure> {
        self.check_at(Stage::Running)
    }

    fn check_at(&mut self, stage: Stage) -> Result<(), Failure> {
        if (self.is_cancelled)(stage) {
            Err(Failure::Cancelled)
        } else if Instant::now() > self.deadline {
            Err(Obstacle::CompileTimeout(TIME_LIMIT.as_secs()).into())
        } else {
            Ok(())
        }
    }
}

pub struct Driver {
    awaited: Pool,
    /// The tools for drafts. They are a separate pool, so that typing never uses up those for a line.
    background: Pool,
    tools: Tools,
}

impl Driver {
    /// Starts the tools in `folder`, which must be empty. `waiting` is the number of rustc
    /// processes to keep ready for lines.
    pub fn start(
        game: &GameInfo,
        snapshot: &Snapshot,
        folder: &Path,
        waiting: usize,
        deadline: &mut Deadline<'_>,
    ) -> Result<Self, Failure> {
        let rustc = Rustc::new(game, snapshot, folder)?;
        let mut spawner = Spawner::new(folder, game.record);
        rustc.check_version(&mut spawner)?;
        snapshot.trim(&game.own_crates());
        let mut tools = Tools::new(rustc, Linker::new(game)?, spawner);
        let mut awaited = Pool::new(Urgency::Awaited, waiting);
        // These are started first, so that they warm up while the allocator compiles.
        awaited.fill(&mut tools)?;
        if tools.linker.needs_allocator() {
            tools.linker.versions = SymbolVersions::in_process(game.process);
            tools.rustc.compile_allocator(&mut tools.spawner, deadline)?;
        }
        // The background pool starts empty, since a game in which nobody types does not need it.
        Ok(Self { awaited, background: Pool::new(Urgency::Background, 0), tools })
    }

    /// Reaps used tools and starts their replacements. Call it when no line is waiting, and again
    /// soon if it returns `false`.
    pub fn get_ready(&mut self) -> Result<bool, Obstacle> {
        let is_ready =
            self.awaited.fill(&mut self.tools)? & self.background.fill(&mut self.tools)?;
        self.tools.reap();
        Ok(is_ready)
    }

    pub fn compile(
        &mut self,
        generated: &Generated,
        urgency: Urgency,
        deadline: &mut Deadline<'_>,
    ) -> Result<CompiledCrate, Failure> {
        let (stem, folder) = (generated.stem(), self.tools.spawner.folder().to_owned());
        let source = folder.join(format!("{stem}.rs"));
        fs::write(&source, &generated.file).map_err(Obstacle::disk(&folder))?;
        let built = self.with_sound_tools(|this| {
            deadline.check()?;
            this.compile_once(generated, urgency, deadline)
        });
        // The variable is for people who work on the generated code.
        if env::var_os("SIDELINE_KEEP_SOURCE").is_none() {
            let _ = fs::remove_file(source);
        }
        let mut built = built?;
        built.artifact.source = generated.typed.clone();
        Ok(built)
    }

    fn with_sound_tools<T>(
        &mut self,
        mut build: impl FnMut(&mut Self) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let mut built = build(self);
        // The tool may have been killed while it waited, so the build is tried once more.
        if matches!(built, Err(Failure::Obstacle(Obstacle::ToolFailed { .. }))) {
            self.replace_tools();
            built = build(self);
        }
        // Whatever made this tool hang may have affected the others too.
        if matches!(built, Err(Failure::Obstacle(Obstacle::CompileTimeout(_)))) {
            self.replace_tools();
        }
        built
    }

    /// Looks for the cause of a failure that the line cannot be blamed for.
    pub fn check_toolchain(&mut self) -> Result<(), Obstacle> {
        self.tools.rustc.check_version(&mut self.tools.spawner)
    }

    fn replace_tools(&mut self) {
        self.awaited.empty();
        self.background.empty();
    }

    fn compile_once(
        &mut self,
        generated: &Generated,
        urgency: Urgency,
        deadline: &mut Deadline<'_>,
    ) -> Result<CompiledCrate, Failure> {
        let stem = &generated.stem();
        let [pool, other] = match urgency {
            Urgency::Awaited => [&mut self.awaited, &mut self.background],
            Urgency::Background => [&mut self.background, &mut self.awaited],
        };
        let tools = &mut self.tools;
        let (mut rustc, object) = pool.take_compiler(tools, deadline)?;
        [&pool, &other].iter().for_each(|pool| pool.set_paused(true));
        rustc.send(stem);
        let most = if generated.needs_all_errors { usize::MAX } else { command::MOST_DIAGNOSTICS };
        let built = command::await_code_or_errors(&rustc, most, deadline).and_then(|warnings| {
            let [library, object] = pool.link(tools, &object, deadline)?;
            let has_empty_slot = !generated.claims.is_empty()
                && objects::has_empty_vtable_slot(&object) == Some(true);
            Ok(Artifact { library, warnings, has_empty_slot, ..Artifact::default() })
        });
        tools.retire(rustc);
        [&pool, &other].iter().for_each(|pool| pool.set_paused(false));
        // It does not exist if the build has failed.
        let _ = fs::remove_file(&object);
        take_inputs(built, &object.with_extension("d"))
    }
}

/// Adds what rustc's dep-info `file` says that a line has read, and removes that file.
fn take_inputs(built: Result<Artifact, Failure>, file: &Path) -> Result<CompiledCrate, Failure> {
    let inputs = fs::read(file);
    let _ = fs::remove_file(file);
    let (artifact, inputs) =
        (built?, inputs.map_err(Obstacle::disk(file.parent().unwrap_or(file)))?);
    Ok(crates::with_inputs(artifact, &String::from_utf8_lossy(&inputs), |_| false))
}
