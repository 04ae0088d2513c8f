//! Runs rustc and the linker. Both are started ahead of time, and wait on their standard input.

mod linker;
mod pin;
mod process;
mod rustc;

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use cargo_metadata::diagnostic::Diagnostic;

use self::linker::Linker;
pub use self::pin::Pinned;
use self::process::{Process, Spawner};
use self::rustc::Rustc;
pub use self::rustc::{CRATE_ROOT, inherited_options};
use crate::blueprint::Blueprint;
use crate::cache::Artifact;
use crate::line::Generated;
use crate::obstacle::Obstacle;

const TIME_LIMIT: Duration = Duration::from_secs(60);

/// One for the next line, and one for a line that follows before the first is replaced.
const WAITING_COMPILERS: usize = 2;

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

/// How long to keep waiting for a tool.
pub struct Patience<'a> {
    deadline: Instant,
    is_cancelled: &'a mut dyn FnMut() -> bool,
}

impl<'a> Patience<'a> {
    pub fn new(is_cancelled: &'a mut dyn FnMut() -> bool) -> Self {
        Self { deadline: Instant::now() + TIME_LIMIT, is_cancelled }
    }

    fn check(&mut self) -> Result<(), Failure> {
        if (self.is_cancelled)() {
            Err(Failure::Cancelled)
        } else if Instant::now() > self.deadline {
            Err(Obstacle::CompileTimeout(TIME_LIMIT.as_secs()).into())
        } else {
            Ok(())
        }
    }
}

pub struct Compiler {
    /// Each with the object file that it will write.
    compilers: VecDeque<(Process, PathBuf)>,
    waiting_linker: Option<Process>,
    /// Done with, and reaped when no line is waiting.
    spent: Vec<Process>,
    rustc: Rustc,
    linker: Linker,
    spawner: Spawner,
    folder: PathBuf,
    objects_named: u64,
}

impl Compiler {
    /// Works in `folder`, which must be empty.
    pub fn start(
        blueprint: &Blueprint,
        pinned: &Pinned,
        folder: &Path,
        patience: &mut Patience<'_>,
    ) -> Result<Self, Failure> {
        let rustc = Rustc::new(blueprint, pinned, folder)?;
        let mut spawner = Spawner::new(folder);
        rustc.check_version(&mut spawner)?;
        let linker = Linker::new(blueprint.recipe);
        let mut compiler = Self {
            compilers: VecDeque::new(),
            waiting_linker: None,
            spent: Vec::new(),
            rustc,
            linker,
            spawner,
            folder: folder.to_owned(),
            objects_named: 0,
        };
        // Started first, so that it warms up while the allocator compiles.
        let first = compiler.start_compiler()?;
        compiler.compilers.push_back(first);
        compiler.rustc.compile_allocator(&mut compiler.spawner, patience)?;
        Ok(compiler)
    }

    /// Clears away used tools and starts their replacements. Call it when no line is waiting.
    pub fn get_ready(&mut self) -> Result<(), Obstacle> {
        self.compilers.retain_mut(|(process, _)| process.is_running());
        while self.compilers.len() < WAITING_COMPILERS {
            let compiler = self.start_compiler()?;
            self.compilers.push_back(compiler);
        }
        self.waiting_linker = Some(self.take_linker()?);
        self.spent.clear();
        Ok(())
    }

    pub fn compile(
        &mut self,
        generated: &Generated,
        patience: &mut Patience<'_>,
    ) -> Result<Artifact, Failure> {
        let stem = generated.stem();
        let source = self.folder.join(format!("{stem}.rs"));
        let library = self.folder.join(format!("{stem}.so"));
        self.compilers.retain_mut(|(process, _)| process.is_running());
        let (mut rustc, object) = match self.compilers.pop_front() {
            Some(waiting) => waiting,
            None => self.start_compiler()?,
        };
        let mut build = || {
            fs::write(&source, &generated.file).map_err(Obstacle::disk(&self.folder))?;
            rustc.send(&stem);
            let warnings = rustc::await_object(&rustc, patience)?;
            let mut linker = self.take_linker()?;
            let linked = linker::link(&mut linker, &object, &library, patience);
            self.spent.push(linker);
            Ok(Artifact { library: linked?, warnings })
        };
        let built = build();
        rustc.stop();
        self.spent.push(rustc);
        for file in [source, object, library] {
            // Which of them exist depends on how far it got.
            let _ = fs::remove_file(file);
        }
        built
    }

    /// Looks for the cause of a failure that the line cannot be blamed for.
    pub fn check_toolchain(&mut self) -> Result<(), Obstacle> {
        self.rustc.check_version(&mut self.spawner)
    }

    fn start_compiler(&mut self) -> Result<(Process, PathBuf), Obstacle> {
        self.objects_named += 1;
        let object = self.folder.join(format!("{}.o", self.objects_named));
        Ok((self.spawner.spawn(&mut self.rustc.waiting_command(&object))?, object))
    }

    fn take_linker(&mut self) -> Result<Process, Obstacle> {
        match self.waiting_linker.take_if(|linker| linker.is_running()) {
            Some(waiting) => Ok(waiting),
            None => self.spawner.spawn(&mut self.linker.waiting_command()),
        }
    }
}
