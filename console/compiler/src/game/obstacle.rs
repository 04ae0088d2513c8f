//! Lists the reasons why no line can be built or loaded right now. Each message names the cause and
//! the fix.

use std::io;
use std::path::{Path, PathBuf};

use sideline_common::messages::library::{LoadError, undefined_symbol};

#[derive(Debug, thiserror::Error)]
pub enum Obstacle {
    #[error(
        "on this system the game's state must be in a shared library; make a package with \
         `crate-type = [\"dylib\"]` that uses the game's library and `sideline_prelude`, and have \
         the binary depend on it. `sideline doctor` shows how, and `sideline run` needs none of it"
    )]
    NoSharedLibrary,

    #[error(
        "the crate `{name}` is not in the game's shared library; add it to the dependencies of \
         `{library}`, write `use {name} as _;` in that crate, then build and restart the game"
    )]
    NotShared { name: &'static str, library: &'static str },

    #[error(
        "it uses a crate that is not in the game's shared library; add each crate that it names to the \
         dependencies of `{library}`, write `use NAME as _;` there, then build and restart the game"
    )]
    DependencyNotShared { library: &'static str },

    #[error(
        "it compiled, but it cannot be linked; check that `cargo build` works on this machine. {0}"
    )]
    LinkFailed(String),

    #[error(
        "lines cannot be linked for {0}; on Windows, build the game for x86_64-pc-windows-msvc"
    )]
    UnknownTarget(&'static str),

    #[error(
        "`console!` could not record how the game was built; build it with `cargo build`, and \
         call `console!` in the binary crate"
    )]
    NotBuiltByCargo,

    #[error(
        "the game was built with `panic = \"abort\"`, so a panic in a line would end it; set \
         `panic = \"unwind\"` in the profile that you use with the console, and build again"
    )]
    PanicAborts,

    #[error(
        "the game was built with `+crt-static`, so it cannot load code; leave that out of the flags \
         that you use with the console, and build again"
    )]
    StaticExecutable,

    #[error(
        "the game was built with Cranelift, which cannot unwind, so a panic in a line would end it; \
         set `codegen-backend = \"llvm\"` in the profile that you use with the console, or remove \
         `-Zcodegen-backend`, and build again"
    )]
    Cranelift,

    #[error(
        "the game was built with LTO, which removes the functions that a line would call; set \
         `lto = false` in the profile that you use with the console, and build again"
    )]
    Lto,

    #[error(
        "a line cannot name the state `{state}`, as it can only reach the public types of the \
         libraries that the binary depends on; call `console!` in the binary crate, with the \
         state's full public path, as in `console!(my_game::Game)`; if the state is in the binary \
         crate, move it to a library (src/lib.rs)"
    )]
    StateOutOfReach { state: String },

    #[error(
        "the game does not export its functions; call `sideline_build::export_symbols()` in the \
         build.rs of the binary's package, and build again"
    )]
    NothingExported,

    #[error(
        "the toolchain that built the game is missing: there is no {}; install {version} \
         with rustup, or rebuild the game with a toolchain that is installed",
        program.display()
    )]
    ToolchainMissing { program: PathBuf, version: &'static str },

    #[error(
        "cannot start {} ({source}); check that the toolchain works, and that the system has \
         memory and processes to spare",
        program.display()
    )]
    CannotStart { program: PathBuf, source: io::Error },

    #[error(
        "the toolchain has changed: the game was built by {built}, and this is {found}; rebuild \
         the game with `cargo build` and start it again"
    )]
    ToolchainChanged { built: String, found: String },

    #[error(
        "the game's compiled libraries are gone: {} is missing, as after `cargo clean` or deleting \
         the target folder; rebuild the game with `cargo build` and start it again. A binary that \
         is to do without them needs the feature `bundle` of `sideline`",
        path.display()
    )]
    TargetDeleted { path: PathBuf },

    #[error(
        "the libraries in the target folder are not the ones that this game was built from \
         ({detail}); rebuild it with `cargo build` and start the new binary. If cargo finds \
         nothing to do, run `cargo clean -p {package}` first"
    )]
    TargetChanged { detail: String, package: &'static str },

    #[error("the system names no cache folder; choose one with `Options::cache_dir`")]
    NoCacheFolder,

    #[error(
        "the cache folder {0} belongs to another user or can be written by others, and what it \
         holds is run as code; make it private with `chmod 700`, or choose another"
    )]
    SharedCacheFolder(PathBuf),

    #[error(
        "cannot write to {} ({source}); make room on that disk, or make the folder writable",
        folder.display()
    )]
    Disk { folder: PathBuf, source: io::Error },

    #[error("{program} stopped unexpectedly and has been replaced; try the line again. {said}")]
    ToolFailed { program: &'static str, said: String },

    #[error(
        "rustdoc failed, so members and docs are missing; check that `cargo doc` works with the \
         toolchain that built the game. {0}"
    )]
    RustdocFailed(String),

    #[error(
        "compiling took longer than the limit of {0} s and was stopped; look for a constant or \
         a macro that does not end, or raise the limit with SIDELINE_COMPILE_SECONDS"
    )]
    CompileTimeout(u64),

    #[error("it compiled, but the game cannot load it ({cause}){advice}")]
    Unloadable { cause: String, advice: String },

    #[error(
        "the game is near the system's limit on memory mappings ({used} of {limit}), and loaded \
         code keeps its own for good; what has run before still runs. Save and restart the game, \
         or raise `vm.max_map_count`"
    )]
    TooManyLibraries { used: usize, limit: usize },

    #[error(
        "the line was built for another version of Sideline than the game's; rebuild the game \
         with `cargo build` and start it again"
    )]
    ApiMismatch,

    #[error("the game has ended")]
    GameHasEnded,
}

impl From<LoadError> for Obstacle {
    fn from(error: LoadError) -> Self {
        match error {
            LoadError::Rejected { cause, .. } if undefined_symbol(&cause).is_some() => {
                let advice =
                    "; it may use a function or a system library that the game is not linked with";
                Self::Unloadable { cause, advice: advice.into() }
            }
            LoadError::Rejected { cause, advice } => Self::Unloadable { cause, advice },
            LoadError::TooManyMappings { used, limit } => Self::TooManyLibraries { used, limit },
            LoadError::ApiMismatch => Self::ApiMismatch,
            LoadError::GameHasEnded => Self::GameHasEnded,
        }
    }
}

impl Obstacle {
    /// Returns a function for `map_err` on any operation that writes below `folder`.
    pub fn disk(folder: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::Disk { folder: folder.to_owned(), source }
    }
}
