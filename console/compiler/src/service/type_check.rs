//! Finds the variables whose types a later line could not write. This happens after a line has run,
//! since only a run reveals a variable's type.

use sideline_common::messages::reply::{Diagnostic, Level, Reply, Status};

use crate::codegen::memory::{self, Memory, NAMELESS};

pub struct TypeCheck {
    nameless: Vec<String>,
    /// The variables for which only rustc can tell whether the type can be written.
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

    /// Returns a line that uses each doubtful variable, or `None` if there are none.
    pub fn probe(&self) -> Option<String> {
        let uses: String = self.doubtful.iter().map(|name| format!("&r#{name}, ")).collect();
        (!uses.is_empty()).then(|| format!("({uses})"))
    }

    /// Returns a reply with the warnings. Its status is `Ok` only if every type is known to have a
    /// name.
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
