//! Keeps rustc and linker processes started and waiting for work.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, thread};

use super::command::Rustc;
use super::linker::Linker;
use super::process::{POLL, Process, Spawner};
use super::{Deadline, Failure, Stage, Urgency};
use crate::game::obstacle::Obstacle;
use crate::system;

/// Starts tools, and reaps them after use.
pub struct Tools {
    pub rustc: Rustc,
    pub linker: Linker,
    /// Processes that have been killed but not reaped. Waiting until the system has freed their
    /// memory would delay the next line.
    spent: Vec<Process>,
    pub spawner: Spawner,
    objects_named: u64,
}

impl Tools {
    pub fn new(rustc: Rustc, linker: Linker, spawner: Spawner) -> Self {
        Self { rustc, linker, spent: Vec::new(), spawner, objects_named: 0 }
    }

    pub fn retire(&mut self, mut process: Process) {
        process.stop();
        self.reap();
        self.spent.push(process);
    }

    pub fn reap(&mut self) {
        self.spent.retain_mut(Process::is_running);
    }

    pub fn start(&mut self, mut command: Command, urgency: Urgency) -> Result<Process, Obstacle> {
        let process = self.spawner.spawn(&mut command)?;
        system::make_expendable(process.id());
        if urgency == Urgency::Background {
            system::stop_preempting(process.id());
        }
        Ok(process)
    }
}

/// A keystroke often comes before the previous draft's rustc has been replaced, so drafts have a
/// spare one.
const DRAFTS_COMPILERS: usize = 2;

pub struct Pool {
    urgency: Urgency,
    /// How many rustc processes are kept waiting.
    size: usize,
    /// The waiting rustc processes, each with the object file that it will write.
    compilers: VecDeque<(Process, PathBuf)>,
    linker: Option<Process>,
}

impl Pool {
    pub fn new(urgency: Urgency, size: usize) -> Self {
        Self { urgency, size, compilers: VecDeque::new(), linker: None }
    }

    pub fn empty(&mut self) {
        *self = Self::new(self.urgency, self.size);
    }

    /// Starts the missing tools. The background pool starts one rustc at a time, since they share a
    /// core. Returns `false` if it should be called again soon.
    pub fn fill(&mut self, tools: &mut Tools) -> Result<bool, Obstacle> {
        let started = self.compilers.len();
        self.compilers.retain_mut(|(process, _)| process.is_running());
        // If one has died, its replacement may die too, and retrying soon would never end.
        let has_one_died = self.compilers.len() < started;
        while !self.is_full() && !self.is_warming_up() {
            self.compilers.push_back(self.start_compiler(tools)?);
        }
        if self.size > 0 || self.urgency == Urgency::Awaited {
            self.linker = self.take_linker(tools)?;
        }
        Ok(self.is_full() || has_one_died)
    }

    fn is_full(&self) -> bool {
        self.compilers.len() >= self.size
    }

    fn is_warming_up(&self) -> bool {
        let is_busy = |(process, _): &(Process, _)| !system::is_at_rest(process.id());
        self.urgency == Urgency::Background && self.compilers.back().is_some_and(is_busy)
    }

    /// Takes a rustc from the pool. If a draft is cancelled while its rustc warms up, that rustc
    /// stays for the next draft.
    pub fn take_compiler(
        &mut self,
        tools: &mut Tools,
        deadline: &mut Deadline<'_>,
    ) -> Result<(Process, PathBuf), Failure> {
        let least = if self.urgency == Urgency::Background { DRAFTS_COMPILERS } else { 1 };
        self.size = self.size.max(least);
        self.compilers.retain_mut(|(process, _)| process.is_running());
        if self.compilers.is_empty() {
            self.compilers.push_back(self.start_compiler(tools)?);
        }
        while self.compilers.len() == 1 && self.is_warming_up() {
            deadline.check_at(Stage::Waiting)?;
            thread::sleep(POLL);
        }
        Ok(self.compilers.pop_front().expect("one was just started"))
    }

    /// Pauses or resumes the waiting background processes, so that the rustc which has been taken
    /// has the core to itself.
    pub fn set_paused(&self, is_paused: bool) {
        if self.urgency == Urgency::Background {
            for (process, _) in &self.compilers {
                system::set_paused(process.id(), is_paused);
            }
        }
    }

    /// Links an object file. Returns the content of the library and of the object.
    pub fn link(
        &mut self,
        tools: &mut Tools,
        object: &Path,
        deadline: &mut Deadline<'_>,
    ) -> Result<[Vec<u8>; 2], Failure> {
        let content = fs::read(object).map_err(Obstacle::disk(tools.spawner.folder()))?;
        let mut waiting = self.take_linker(tools)?;
        let linked =
            tools.linker.link((waiting.as_mut(), &mut tools.spawner), (object, &content), deadline);
        waiting.into_iter().for_each(|linker| tools.retire(linker));
        Ok([linked?, content])
    }

    fn take_linker(&mut self, tools: &mut Tools) -> Result<Option<Process>, Obstacle> {
        match self.linker.take_if(|linker| linker.is_running()) {
            Some(waiting) => Ok(Some(waiting)),
            None => {
                tools.linker.waiting_command().map(|it| tools.start(it, self.urgency)).transpose()
            }
        }
    }

    fn start_compiler(&self, tools: &mut Tools) -> Result<(Process, PathBuf), Obstacle> {
        tools.objects_named += 1;
        let object = tools.spawner.folder().join(format!("{}.o", tools.objects_named));
        Ok((tools.start(tools.rustc.waiting_command(&object), self.urgency)?, object))
    }
}
