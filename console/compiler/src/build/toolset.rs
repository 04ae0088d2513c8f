//! The folders and tools that building needs, each set up when it is first needed.
//!
//! A failure is not remembered: once its cause is mended, the next line works.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use sideline_common::system;
use sideline_common::system::scratch::Scratch;
use tempfile::TempDir;

use crate::codegen::Generated;
use crate::game::Blueprint;
use crate::game::obstacle::Obstacle;
use crate::rustc::{
    CompiledCrate, Compiler, CrateJob, Dependency, Failure, Patience, Pinned, Urgency,
};

pub struct Workshop {
    blueprint: Arc<Blueprint>,
    waiting_compilers: usize,
    // In this order, so that the tools are gone before their folders are removed.
    compiler: Option<Compiler>,
    scratch: Option<Scratch>,
    pinned: Option<Arc<Pinned>>,
}

impl Workshop {
    pub fn new(blueprint: Arc<Blueprint>, waiting_compilers: usize) -> Self {
        // At once, before any `cargo build` can replace the crates.
        let pinned =
            blueprint.check().and_then(|()| Pinned::share(blueprint.recipe, None)).ok().flatten();
        Self { blueprint, waiting_compilers, compiler: None, scratch: None, pinned }
    }

    /// This run's own folder. That it is given shows that the cache folder can be trusted.
    pub fn folder(&mut self) -> Result<&Path, Obstacle> {
        self.blueprint.check()?;
        let cache_folder =
            self.blueprint.folders.cache.as_deref().ok_or(Obstacle::NoCacheFolder)?;
        for folder in [cache_folder, &cache_folder.join("builds"), &cache_folder.join("scratch")] {
            let facts = system::create_private_folder(folder).and_then(|()| fs::metadata(folder));
            if !system::is_private(&facts.map_err(Obstacle::disk(folder))?) {
                return Err(Obstacle::SharedCacheFolder(folder.to_owned()));
            }
        }
        if self.scratch.take_if(|scratch| !scratch.exists()).is_some() {
            self.compiler = None;
            // The crates may have been kept beside it.
            self.pinned.take_if(|pinned| pinned.is_in(cache_folder));
        }
        let scratch = match self.scratch.take() {
            Some(scratch) => scratch,
            None => Scratch::create(&cache_folder.join("scratch"))
                .map_err(Obstacle::disk(cache_folder))?,
        };
        Ok(self.scratch.insert(scratch).path())
    }

    /// Starts the tools for the next line. If that fails, the next line finds out why.
    /// `false` if it has more to start soon.
    pub fn get_ready(&mut self, patience: &mut Patience<'_>) -> bool {
        self.compiler(patience).map_or(true, |compiler| compiler.get_ready().unwrap_or(true))
    }

    pub fn compile(
        &mut self,
        generated: &Generated,
        urgency: Urgency,
        patience: &mut Patience<'_>,
    ) -> Result<CompiledCrate, Failure> {
        let compiled = self.compiler(patience)?.compile(generated, urgency, patience);
        compiled.map_err(|failure| self.find_cause(failure))
    }

    pub fn compile_crate(
        &mut self,
        job: &CrateJob,
        dependencies: &[Dependency<'_>],
        patience: &mut Patience<'_>,
    ) -> Result<CompiledCrate, Failure> {
        let (compiler, pinned) = self.compiler_and_crates(patience)?;
        compiler
            .compile_crate(job, dependencies, pinned, patience)
            .map_err(|failure| self.find_cause(failure))
    }

    pub fn document(
        &mut self,
        file: &str,
        patience: &mut Patience<'_>,
    ) -> Result<TempDir, Failure> {
        let (compiler, pinned) = self.compiler_and_crates(patience)?;
        compiler.document(file, pinned, patience).map_err(|failure| self.find_cause(failure))
    }

    fn compiler_and_crates(
        &mut self,
        patience: &mut Patience<'_>,
    ) -> Result<(&mut Compiler, &Pinned), Failure> {
        self.compiler(patience)?;
        Ok(self.compiler.as_mut().zip(self.pinned.as_deref()).expect("both were just set up"))
    }

    fn compiler(&mut self, patience: &mut Patience<'_>) -> Result<&mut Compiler, Failure> {
        let folder = self.folder()?.to_owned();
        if self.pinned.is_none() {
            self.pinned = Pinned::share(self.blueprint.recipe, folder.parent())?;
        }
        let pinned = self.pinned.as_ref().ok_or(Obstacle::NoCacheFolder)?;
        pinned.check_still_there()?;
        let compiler = match self.compiler.take() {
            Some(compiler) => compiler,
            None => {
                Compiler::start(&self.blueprint, pinned, &folder, self.waiting_compilers, patience)
                    .map_err(|failure| self.find_cause(failure))?
            }
        };
        Ok(self.compiler.insert(compiler))
    }

    /// Turns rustc's complaints about its surroundings into the obstacle behind them.
    fn find_cause(&mut self, failure: Failure) -> Failure {
        let Failure::Errors(errors) = &failure else { return failure };
        let (first, Some(pinned)) = (&errors[0], &self.pinned) else { return failure };
        let is_users = first.spans.iter().any(|span| !crate::rustc::is_template(&span.file_name));
        match first.code.as_ref().map(|code| &*code.code) {
            Some("E0463") if is_users && !first.message.contains("depends on") => failure,
            Some("E0460" | "E0463" | "E0464" | "E0514" | "E0786") => {
                let toolchain = self.compiler.as_mut().map_or(Ok(()), Compiler::check_toolchain);
                toolchain.err().unwrap_or_else(|| pinned.changed(first.message.clone())).into()
            }
            // Such as an object file that it could not write.
            None if first.spans.is_empty() && first.message.contains("(os error") => {
                Obstacle::ToolFailed { program: "rustc", said: first.message.clone() }.into()
            }
            _ => failure,
        }
    }
}
