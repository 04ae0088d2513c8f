//! Has rustdoc write the page of one item.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

use super::rustc::{CRATE_ROOT, FILE_VARIABLE};
use super::shared::through_file;
use super::{Compiler, Failure, Patience, Pinned, Urgency, inherited_options};
use crate::obstacle::Obstacle;

const STEM: &str = "documented";

impl Compiler {
    /// Gives the folder with the pages, which has none if `file` does not compile.
    pub fn document(
        &mut self,
        file: &str,
        pinned: &Pinned,
        patience: &mut Patience<'_>,
    ) -> Result<TempDir, Failure> {
        let (recipe, folder) = (self.tools.rustc.recipe, self.tools.spawner.folder().to_owned());
        let pages = fs::write(folder.join(STEM).with_extension("rs"), file)
            .and_then(|()| tempfile::tempdir_in(&folder));
        let pages = pages.map_err(Obstacle::disk(&folder))?;
        let mut command = Command::new(self.tools.rustc.toolchain.program("rustdoc"));
        command
            .args(inherited_options(recipe))
            .args(pinned.arguments(recipe.crates().map(|stamped| (stamped.name, stamped))));
        command
            .args([CRATE_ROOT, "--crate-name=line", "--crate-type=lib", "--cap-lints=allow", "-o"])
            .arg(pages.path());
        let command = through_file(command.env(FILE_VARIABLE, STEM), pages.path())?;
        let mut rustdoc = self.tools.start(command, Urgency::Background)?;
        rustdoc.send(STEM);
        rustdoc.read_to_end(patience)?;
        Ok(pages)
    }
}
