//! Holds the folders and tools that building needs, and sets each up when it is first needed.
//!
//! A failure is not remembered, so the next line works as soon as the cause is fixed.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use sideline_common::system;
use sideline_common::system::scratch::Scratch;
use tempfile::TempDir;

use crate::codegen::Generated;
use crate::game::GameInfo;
use crate::game::obstacle::Obstacle;
use crate::rustc::{
    CompiledCrate, CrateJob, Deadline, Dependency, Driver, Failure, Snapshot, Urgency,
};

pub struct Toolset {
    game: Arc<GameInfo>,
    /// Whether the game passed its check. That never changes, and the check is too slow to repeat
    /// for every line.
    can_load_lines: bool,
    pub waiting_compilers: usize,
    // Fields are dropped in this order, so the tools have ended before their folders are removed.
    driver: Option<Driver>,
    scratch: Option<Scratch>,
    snapshot: Option<Arc<Snapshot>>,
}

impl Toolset {
    pub fn new(game: Arc<GameInfo>, waiting_compilers: usize) -> Self {
        let can_load_lines = game.check().is_ok();
        // The snapshot is taken at once, before a `cargo build` can replace the crates.
        let snapshot = can_load_lines.then(|| Snapshot::share(game.record, None).ok()?).flatten();
        Self { game, can_load_lines, waiting_compilers, driver: None, scratch: None, snapshot }
    }

    /// Returns this run's own folder. Success also shows that the cache folder can be trusted.
    pub fn folder(&mut self) -> Result<&Path, Obstacle> {
        if !self.can_load_lines {
            self.game.check()?;
        }
        let cache_folder = self.game.folders.cache.as_deref().ok_or(Obstacle::NoCacheFolder)?;
        for folder in [cache_folder, &cache_folder.join("builds"), &cache_folder.join("scratch")] {
            let facts = system::create_private_folder(folder).and_then(|()| fs::metadata(folder));
            if !system::is_private(&facts.map_err(Obstacle::disk(folder))?) {
                return Err(Obstacle::SharedCacheFolder(folder.to_owned()));
            }
        }
        if self.scratch.take_if(|scratch| !scratch.exists()).is_some() {
            self.driver = None;
            // The snapshot of the crates may be in the cache folder too.
            self.snapshot.take_if(|snapshot| snapshot.is_in(cache_folder));
        }
        let scratch = match self.scratch.take() {
            Some(scratch) => scratch,
            None => Scratch::create(&cache_folder.join("scratch"))
                .map_err(Obstacle::disk(cache_folder))?,
        };
        Ok(self.scratch.insert(scratch).path())
    }

    /// Starts the tools for the next line. If that fails, the next line reports why. Returns
    /// `false` if there are more tools to start soon.
    pub fn get_ready(&mut self, deadline: &mut Deadline<'_>) -> bool {
        self.driver(deadline).map_or(true, |driver| driver.get_ready().unwrap_or(true))
    }

    pub fn compile(
        &mut self,
        generated: &Generated,
        urgency: Urgency,
        deadline: &mut Deadline<'_>,
    ) -> Result<CompiledCrate, Failure> {
        let compiled = self.driver(deadline)?.compile(generated, urgency, deadline);
        compiled.map_err(|failure| self.find_cause(failure))
    }

    pub fn emit_ir(
        &mut self,
        generated: &Generated,
        deadline: &mut Deadline<'_>,
    ) -> Result<String, Failure> {
        let emitted = self.driver(deadline)?.emit_ir(generated, deadline);
        emitted.map_err(|failure| self.find_cause(failure))
    }

    pub fn compile_crate(
        &mut self,
        job: &CrateJob,
        dependencies: &[Dependency<'_>],
        deadline: &mut Deadline<'_>,
    ) -> Result<CompiledCrate, Failure> {
        let (driver, snapshot) = self.driver_and_crates(deadline)?;
        driver
            .compile_crate(job, dependencies, snapshot, deadline)
            .map_err(|failure| self.find_cause(failure))
    }

    pub fn document(
        &mut self,
        file: &str,
        deadline: &mut Deadline<'_>,
    ) -> Result<TempDir, Failure> {
        let (driver, snapshot) = self.driver_and_crates(deadline)?;
        driver.document(file, snapshot, deadline).map_err(|failure| self.find_cause(failure))
    }

    fn driver_and_crates(
        &mut self,
        deadline: &mut Deadline<'_>,
    ) -> Result<(&mut Driver, &Snapshot), Failure> {
        self.driver(deadline)?;
        Ok(self.driver.as_mut().zip(self.snapshot.as_deref()).expect("both were just set up"))
    }

    fn driver(&mut self, deadline: &mut Deadline<'_>) -> Result<&mut Driver, Failure> {
        let folder = self.folder()?.to_owned();
        if self.snapshot.is_none() {
            self.snapshot = Snapshot::share(self.game.record, folder.parent())?;
        }
        let snapshot = self.snapshot.as_ref().ok_or(Obstacle::NoCacheFolder)?;
        snapshot.check_still_there()?;
        let driver = match self.driver.take() {
            Some(driver) => driver,
            None => Driver::start(&self.game, snapshot, &folder, self.waiting_compilers, deadline)
                .map_err(|failure| self.find_cause(failure))?,
        };
        Ok(self.driver.insert(driver))
    }

    /// Turns rustc's errors about its environment into the obstacle that causes them.
    fn find_cause(&mut self, failure: Failure) -> Failure {
        let Failure::Errors(errors) = &failure else { return failure };
        let (first, Some(snapshot)) = (&errors[0], &self.snapshot) else { return failure };
        let is_users = first.spans.iter().any(|span| !crate::rustc::is_template(&span.file_name));
        match first.code.as_ref().map(|code| &*code.code) {
            Some("E0463") if is_users && !first.message.contains("depends on") => failure,
            Some("E0460" | "E0463" | "E0464" | "E0514" | "E0786") => {
                let toolchain = self.driver.as_mut().map_or(Ok(()), Driver::check_toolchain);
                toolchain.err().unwrap_or_else(|| snapshot.changed(first.message.clone())).into()
            }
            // An example is an object file that rustc could not write.
            None if first.spans.is_empty() && first.message.contains("(os error") => {
                Obstacle::ToolFailed { program: "rustc", said: first.message.clone() }.into()
            }
            _ => failure,
        }
    }
}
