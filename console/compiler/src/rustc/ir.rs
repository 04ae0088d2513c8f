//! Has rustc write a line as LLVM IR, with the full description of its types.

use std::fs;

use super::{Deadline, Driver, Failure, Urgency, command};
use crate::codegen::Generated;
use crate::game::obstacle::Obstacle;

/// The only stable way to turn off the sharing of generic instances is a higher opt-level, which is
/// used here without its optimisation passes.
const WITHOUT_SHARED_GENERICS: [&str; 2] = ["-Copt-level=2", "-Cno-prepopulate-passes"];

impl Driver {
    pub fn emit_ir(
        &mut self,
        generated: &Generated,
        deadline: &mut Deadline<'_>,
    ) -> Result<String, Failure> {
        let (stem, folder) = (generated.stem(), self.tools.spawner.folder().to_owned());
        let output = tempfile::tempdir_in(&folder).map_err(Obstacle::disk(&folder))?;
        let (source, ir) = (folder.join(format!("{stem}.rs")), output.path().join("line.ll"));
        fs::write(&source, &generated.file).map_err(Obstacle::disk(&folder))?;
        let mut command = self.tools.rustc.line_command();
        // The drop glue must be this crate's own, or its calls could not be seen.
        command.args(WITHOUT_SHARED_GENERICS).args(["-Cdebuginfo=2", "--cap-lints=allow"]);
        command.args(["--emit=llvm-ir", "-o"]).arg(&ir);
        let mut rustc = self.tools.start(command, Urgency::Awaited)?;
        rustc.send(&stem);
        let ended = command::await_code(&rustc, deadline);
        let _ = fs::remove_file(source);
        self.tools.retire(rustc);
        Ok(ended.map(|_| fs::read_to_string(ir))?.map_err(Obstacle::disk(&folder))?)
    }
}
