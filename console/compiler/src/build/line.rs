//! Describes a build that is loaded into the game, and a line that this build can run.

use std::sync::{Arc, OnceLock};

use sideline_common::messages::library::LibraryId;
use sideline_common::messages::line::Width;
use sideline_common::messages::line::{BuiltLine, LineId, Literal};
use sideline_common::messages::reply::Build;
use sideline_common::messages::reply::Diagnostic;

use crate::build::claims::Stated;
use crate::codegen::Generated;
use crate::codegen::Value;

/// The result of compiling one text, apart from the library itself.
pub struct Compiled {
    pub generated: Arc<Generated>,
    pub warnings: Vec<Diagnostic>,
    /// The types that rustc inferred for the parameters. The build's first run reports them.
    pub widths: OnceLock<Vec<Width>>,
}

impl Compiled {
    /// Returns how this build can run `wanted`, or `None` if it cannot.
    pub fn serves(&self, wanted: &Generated) -> Option<Build> {
        if self.generated.key == wanted.key {
            return Some(Build::Cached);
        }
        // A warning quotes the text, so a build with warnings cannot be reused for another text.
        let shape = self.generated.shape.as_ref().filter(|_| self.warnings.is_empty())?;
        let widths = self.widths.get().map(Vec::as_slice);
        wanted.shape.as_ref()?.fits(shape, widths).then_some(Build::Patched)
    }
}

pub struct LoadedLine {
    pub compiled: Compiled,
    pub stated: Stated,
    /// Whether the library has a vtable in which a method is left out.
    pub has_empty_slot: bool,
}

impl LoadedLine {
    pub fn id(&self) -> LibraryId {
        self.compiled.generated.key.to_number()
    }
}

/// A line that is ready to run.
pub struct Line {
    pub code: Arc<LoadedLine>,
    /// The source generated from the text that was typed this time. `code` may have been built from
    /// another text of the same shape.
    pub generated: Arc<Generated>,
}

impl Line {
    /// Returns rustc's warnings, followed by the console's own.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let remarks = self.generated.remarks.iter().map(|remark| Diagnostic::warning(remark));
        self.code.compiled.warnings.iter().cloned().chain(remarks).collect()
    }

    pub fn for_runtime(&self, id: LineId) -> BuiltLine {
        let generated = &self.generated;
        let parameters = generated.shape.iter().flat_map(|shape| &shape.parameters);
        BuiltLine {
            id,
            library: self.code.id(),
            source: generated.typed.clone(),
            literals: parameters.map(|parameter| literal(&parameter.value)).collect(),
            statements: generated.statements.clone(),
            tokens: generated.tokens(),
            is_task: generated.is_task,
            is_reusable: generated.is_reusable,
            uses_scope: !generated.regions.is_empty() || generated.uses_earlier_text,
            effects: generated.effects.for_runtime(),
            sites: generated.sites.written.clone(),
            warnings: self.warnings(),
        }
    }
}

fn literal(value: &Value) -> Literal {
    match *value {
        Value::Integer { is_negative: false, magnitude } => Literal::Integer(magnitude),
        Value::Integer { is_negative: true, magnitude } => {
            Literal::Integer(magnitude.wrapping_neg())
        }
        Value::Float(single, double) => Literal::Float(single, double),
        Value::Bool(truth) => Literal::Bool(truth),
        Value::Text(ref text) => Literal::Text(text.clone()),
    }
}
