//! Tells the systems that a game can be built for apart.

/// The format of a system's executables and libraries.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Elf,
    MachO,
    Pe,
}

impl Format {
    /// Returns `None` for a target whose games cannot load lines.
    pub fn of(target: &str) -> Option<Self> {
        match target {
            "x86_64-pc-windows-msvc" => Some(Self::Pe),
            _ if target.ends_with("-apple-darwin") => Some(Self::MachO),
            _ if ["windows", "apple", "wasm"].iter().any(|it| target.contains(it)) => None,
            _ => Some(Self::Elf),
        }
    }

    /// Returns the extension of a library that is ready for the runtime.
    pub fn library_extension(self) -> &'static str {
        match self {
            Self::Elf => "so",
            Self::MachO => "dylib",
            Self::Pe => "image",
        }
    }

    /// Returns the `-C` option that code needs if it is to use an older definition of its own
    /// statics. On Apple silicon, only the large model finds them through a table that dyld fills.
    pub fn codegen_option(target: &str) -> Option<&'static str> {
        (target == "aarch64-apple-darwin").then_some("code-model=large")
    }

    /// Returns whether a library can use an older definition of its own statics at all.
    pub fn shares_statics(target: &str) -> bool {
        target != "x86_64-apple-darwin"
    }
}
