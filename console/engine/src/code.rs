//! A build that is in the game, and a line that it can run.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use sideline_api::runtime::literal::{Value, Width};

use crate::claims::Stated;
use crate::diagnostics::{Diagnostic, Level, Report};
use crate::line::Generated;
use crate::reply::Build;

/// What rustc made of one text, apart from the library.
pub struct Compiled {
    pub generated: Arc<Generated>,
    pub warnings: Vec<Diagnostic>,
    /// The types of its parameters, which its first run tells.
    pub widths: OnceLock<Vec<Width>>,
}

impl Compiled {
    /// Whether it can run `wanted`, and as what.
    pub fn serves(&self, wanted: &Generated) -> Option<Build> {
        if self.generated.key == wanted.key {
            return Some(Build::Cached);
        }
        // A warning quotes the text, so another text needs its own.
        let shape = self.generated.shape.as_ref().filter(|_| self.warnings.is_empty())?;
        let widths = self.widths.get().map(Vec::as_slice);
        wanted.shape.as_ref()?.fits(shape, widths).then_some(Build::Patched)
    }
}

pub struct Loaded {
    pub compiled: Compiled,
    pub body: &'static (dyn Any + Sync),
    pub stated: Stated,
}

/// Ready to run.
pub struct Line {
    pub code: Arc<Loaded>,
    /// Of the text that was typed this time.
    pub generated: Arc<Generated>,
    pub literals: Vec<Value>,
}

impl Line {
    /// rustc's, and then the console's own.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let remarks = self.generated.remarks.iter().map(|remark| warning(remark));
        self.code.compiled.warnings.iter().cloned().chain(remarks).collect()
    }
}

/// One that points at no part of the text.
pub fn warning(text: &str) -> Diagnostic {
    Report::new(Level::Warning, text, 0..0).render_bare()
}
