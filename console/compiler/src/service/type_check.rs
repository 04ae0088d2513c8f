//! Only a run tells a variable's type. This finds the types that a later line could not write.

use sideline_common::messages::reply::{Diagnostic, Level, Reply, Status};

use crate::codegen::memory::{self, Memory, NAMELESS};

pub struct TypeCheck {
    nameless: Vec<String>,
    /// Only rustc can tell for these.
    doubtful: Vec<String>,
}

impl TypeCheck {
    pub fn new(names: Vec<String>, memory: &Memory) -> Self {
        let (mut nameless, mut doubtful) = (Vec::new(), Vec::new());
        for name in names {
            let Some(variable) = memory.variables.get(&name) else { continue };
            if memory::spell_plainly(&variable.type_name) == Some(None) {
                nameless.push(name);
            } else if !memory::is_surely_nameable(&variable.type_name, &memory.definitions) {
                doubtful.push(name);
            }
        }
        Self { nameless, doubtful }
    }

    /// A line that uses each doubtful variable, if there is one.
    pub fn probe(&self) -> Option<String> {
        let uses: String = self.doubtful.iter().map(|name| format!("&r#{name}, ")).collect();
        (!uses.is_empty()).then(|| format!("({uses})"))
    }

    /// The reply has the warnings. It is `Ok` only if every type is known to have a name.
    pub fn finish(self, probed: &Reply) -> Reply {
        let has_failed = |name: &&String| {
            let mut errors = probed.diagnostics.iter().filter(|it| it.level == Level::Error);
            errors.any(|error| error.message.contains(&format!("`{name}`")))
        };
        let lost = self.nameless.iter().chain(self.doubtful.iter().filter(has_failed));
        let diagnostics: Vec<_> =
            lost.map(|name| Diagnostic::warning(&memory::cannot_last(name, NAMELESS))).collect();
        let status = if diagnostics.is_empty() { probed.status } else { Status::Error };
        Reply { status, diagnostics, ..Reply::default() }
    }
}
