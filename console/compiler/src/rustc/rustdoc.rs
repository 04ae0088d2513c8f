//! Has rustdoc write the page of one item.

use std::fs;

use tempfile::TempDir;

use super::command::{self, CRATE_ROOT};
use super::process::through_file;
use super::{Deadline, Driver, Failure, Snapshot, Urgency};
use crate::game::inherited_options;
use crate::game::obstacle::Obstacle;

const STEM: &str = "documented";

impl Driver {
    /// Gives the folder with the pages.
    pub fn document(
        &mut self,
        file: &str,
        snapshot: &Snapshot,
        deadline: &mut Deadline<'_>,
    ) -> Result<TempDir, Failure> {
        let (record, folder) = (self.tools.rustc.record, self.tools.spawner.folder().to_owned());
        let pages = fs::write(folder.join(STEM).with_extension("rs"), file)
            .and_then(|()| tempfile::tempdir_in(&folder));
        let pages = pages.map_err(Obstacle::disk(&folder))?;
        let mut command = self.tools.rustc.tool("rustdoc");
        command
            .args(inherited_options(record))
            .args(snapshot.arguments(record.crates().map(|stamped| (stamped.name, stamped))));
        command
            .arg("--error-format=json")
            .args([CRATE_ROOT, "--crate-name=line", "--crate-type=lib", "--cap-lints=allow", "-o"])
            .arg(pages.path());
        let command = through_file(&command, &pages.path().join("arguments"))?;
        let mut rustdoc = self.tools.start(command, Urgency::Awaited)?;
        rustdoc.send(STEM);
        // rustdoc announces no object file, so `await_code` reads all of its output and then
        // reports a failure. The exit status tells the real outcome.
        match command::await_code(&rustdoc, deadline) {
            Err(Failure::Obstacle(Obstacle::ToolFailed { said, .. })) => {
                match rustdoc.succeeded() {
                    true => Ok(pages),
                    false => Err(Obstacle::RustdocFailed(said).into()),
                }
            }
            other => other.map(|_| pages),
        }
    }
}
