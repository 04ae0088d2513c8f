//! Holds all that the compiler knows about one game: how it was built, and which names it exposes.

pub mod linking;
mod name;
pub mod obstacle;
mod options;
pub mod point;
mod sources;
pub mod toolchain;

use std::sync::Arc;

use sideline_common::messages::build_record::{BuildRecord, StampedCrate};
use sideline_common::messages::game::{Folders, Introduction, NameKind};
use sideline_common::messages::library::{LoadError, undefined_symbol};
use sideline_common::messages::project::Project;
use sideline_common::system::shown;
use sideline_link::Format;

use self::linking::Linking;
pub use self::name::{Home, InTask, LentLocal, Name};
use self::obstacle::Obstacle;
pub use self::options::inherited_options;
use self::point::PointInfo;
use crate::system::key::Key;

const WHOLE: &str = "let mut __sideline_whole = __sideline_runtime::Whole { world: &mut *self };";

#[derive(Clone)]
pub struct GameInfo {
    pub process: u32,
    pub record: &'static BuildRecord,
    pub folders: Folders,
    linking: Option<Linking>,
    /// The state's type as a line must spell it.
    pub state_path: String,
    /// What a line imports besides Sideline's prelude. `prelude` has the same imports as `use`
    /// statements.
    pub prelude_globs: Vec<String>,
    pub prelude: String,
    /// The statement that declares the owner of `world`, if the game exposes that name.
    pub whole: String,
    pub names: Vec<Name>,
    /// These two are `None` unless `sideline run` has built the game. Each frame point has a
    /// `GameInfo` of its own.
    pub project: Option<Arc<Project>>,
    pub point: Option<PointInfo>,
    /// A hash that differs between any two games whose lines could compile differently.
    pub identity: Key,
}

impl GameInfo {
    /// `compiler` distinguishes this build of the compiler from others. A compiler that is part of
    /// the game needs no such key.
    pub fn new(introduction: Introduction, compiler: Key) -> Self {
        let Introduction { process, record, preludes, names, folders, project, .. } = introduction;
        let (state, type_name) = (introduction.state_as_written, introduction.state_type_name);
        // A bare name was imported from somewhere, so the path comes from `type_name`, which says
        // where the type was defined.
        let written = state.trim_start_matches([':', ' ']);
        let state = if record.has_extern(crate_of(written)) { written } else { type_name };
        let preludes =
            if preludes.is_empty() && project.is_none() { vec![crate_of(state)] } else { preludes };
        // A package's name stands for its library.
        let preludes = preludes.iter().map(|module| module.replace('-', "_"));
        let preludes = preludes.filter(|module| record.has_extern(crate_of(module)));
        let prelude_globs: Vec<_> = preludes.map(|module| format!("::{module}::*")).collect();
        let prelude: String = prelude_globs.iter().map(|glob| format!("use {glob};\n")).collect();

        let whole = if names.iter().any(|it| it.kind == NameKind::Whole) { WHOLE } else { "" };
        let names = names.into_iter().map(Name::exposed);

        // The stamps of the crates already cover the exposed names, and also a compiler that lives
        // in the game.
        let crates: Vec<_> = record.crates().collect();
        let linking = match project {
            Some(_) => Some(Linking::Executable),
            None => Linking::of(record, introduction.api_file.as_deref()),
        };
        let linker = project.as_ref().map(|it| (it.is_portable, &it.symbols));
        let facts = (record.rustc_version, inherited_options(record), crates, linking, linker);
        let identity = compiler.with(format!("{facts:?}")).with(state).with(&prelude).with(whole);
        Self {
            process,
            record,
            folders,
            linking,
            state_path: format!("::{state}"),
            prelude_globs,
            prelude,
            whole: whole.into(),
            names: names.collect(),
            project: project.map(Arc::new),
            point: None,
            identity,
        }
    }

    /// Returns the same game after an edit of its own code.
    pub fn edited(&self, introduction: Introduction) -> Self {
        let (process, names, identity) = (self.process, self.names.clone(), self.identity);
        Self { process, names, ..Self::new(introduction, identity) }
    }

    /// The `dylib` that holds the game's crates, unless the executable does.
    pub fn shared_library(&self) -> Option<&'static StampedCrate> {
        match self.linking? {
            Linking::Executable => None,
            Linking::Shared(library) => Some(library),
        }
    }

    pub fn state_crate(&self) -> &str {
        crate_of(self.state_path.trim_start_matches(':'))
    }

    /// Returns the names of the crates that hold the game's own code, as far as they are known.
    pub fn own_crates(&self) -> Vec<&str> {
        let members = self.project.iter().flat_map(|project| &project.members);
        let preludes = self.prelude_globs.iter().map(|it| crate_of(it.trim_start_matches(':')));
        members.map(String::as_str).chain(preludes).chain([self.state_crate()]).collect()
    }

    /// Whether the game was built in a way that lets lines be loaded into it at all.
    pub fn check(&self) -> Result<(), Obstacle> {
        let record = self.record;
        if record.rustc_version.is_empty()
            || record.crates().all(|stamped| stamped.name != "sideline_prelude")
        {
            Err(Obstacle::NotBuiltByCargo)
        } else if Format::of(record.target()).is_none() {
            Err(Obstacle::UnknownTarget(record.target()))
        } else if record.target().contains("-linux-")
            && record.values("-C").any(|it| it.contains("+crt-static"))
        {
            Err(Obstacle::StaticExecutable)
        } else if record.codegen("panic").is_some_and(|strategy| strategy != "unwind") {
            Err(Obstacle::PanicAborts)
        } else if record.unstable("codegen-backend").is_some_and(|it| it.contains("cranelift")) {
            Err(Obstacle::Cranelift)
        } else if ["lto", "linker-plugin-lto"]
            .iter()
            .any(|lto| record.is_switched_on(lto) == Some(true))
        {
            Err(Obstacle::Lto)
        } else if !record.has_extern(self.state_crate()) {
            Err(self.state_out_of_reach())
        } else if self.linking.is_some() {
            Ok(())
        } else if record.target().contains("-linux-") {
            Err(Obstacle::NothingExported)
        } else {
            Err(Obstacle::NoSharedLibrary)
        }
    }

    /// Explains why the system's loader has rejected a library.
    pub fn load_obstacle(&self, error: LoadError) -> Obstacle {
        let LoadError::Rejected { cause, .. } = &error else { return error.into() };
        let is_rust = |symbol: &&str| symbol.starts_with("_R") || symbol.starts_with("_ZN");
        let missing = undefined_symbol(cause).filter(is_rust).zip(self.shared_library());
        let Some((symbol, StampedCrate { name: library, .. })) = missing else {
            return error.into();
        };
        // In both of rustc's manglings, the first name after its length is that of the crate.
        let position = |name: &str| symbol.find(&format!("{}{name}", name.len()));
        let named =
            self.record.crates().filter_map(|it| Some((position(it.real_name())?, it.name)));
        match named.min() {
            Some((_, name)) => Obstacle::NotShared { name, library },
            None => Obstacle::DependencyNotShared { library },
        }
    }

    pub fn how_to_link(&self) -> String {
        format!(
            "the game must link it: add it to `[dependencies]` in {}, then build and restart the game",
            shown(&self.record.manifest())
        )
    }

    pub fn state_out_of_reach(&self) -> Obstacle {
        Obstacle::StateOutOfReach { state: self.state_path.trim_start_matches(':').to_owned() }
    }

    /// A game with the one field `score`, which nothing can be compiled against.
    #[cfg(test)]
    pub fn for_tests() -> Self {
        use sideline_common::messages::game::ExposedName;

        let score = ExposedName {
            name: "score",
            summary: "",
            type_name: "u32",
            size: 4,
            kind: NameKind::Field,
        };
        let console = |name| ExposedName { name, kind: NameKind::BuiltIn, ..score };
        let game = Introduction {
            process: std::process::id(),
            record: &BuildRecord::UNRECORDED,
            state_as_written: "Game",
            state_type_name: "game::Game",
            preludes: Vec::new(),
            names: [score]
                .into_iter()
                .chain(["resources", "draw", "events", "tasks"].map(console))
                .collect(),
            api_file: None,
            folders: Folders::default(),
            project: None,
        };
        Self::new(game, Key::default())
    }
}

fn crate_of(path: &str) -> &str {
    path.split("::").next().unwrap_or(path).trim()
}

#[cfg(test)]
mod tests {
    use super::*;
    use sideline_common::messages::build_record::StampedFile;

    fn check(options: &'static [(&'static str, &'static str)]) -> Result<(), Obstacle> {
        const FILE: StampedFile = StampedFile { path: "", size: 0, modified_nanos: 0, checksum: 0 };
        let externs = &[StampedCrate { name: "sideline_prelude", files: &[FILE] }];
        let record =
            BuildRecord { rustc_version: "1", options, externs, ..BuildRecord::UNRECORDED };
        GameInfo { record: Box::leak(record.into()), ..GameInfo::for_tests() }.check()
    }

    #[test]
    fn a_static_executable_is_refused_only_on_linux() {
        const STATIC: (&str, &str) = ("-C", "target-feature=+crt-static");
        let linux = check(&[("--target", "x86_64-unknown-linux-gnu"), STATIC]);
        assert!(matches!(linux, Err(Obstacle::StaticExecutable)));
        let windows = check(&[("--target", "x86_64-pc-windows-msvc"), STATIC]);
        assert!(matches!(windows, Err(Obstacle::StateOutOfReach { .. })));
    }

    #[test]
    fn cranelift_is_refused_unless_a_later_option_replaces_it() {
        const BY_NAME: (&str, &str) = ("-Z", "codegen-backend=cranelift");
        const BY_PATH: (&str, &str) = ("-Z", "codegen_backend=/librustc_codegen_cranelift.so");
        assert!(matches!(check(&[BY_NAME]), Err(Obstacle::Cranelift)));
        assert!(matches!(check(&[BY_PATH]), Err(Obstacle::Cranelift)));
        let replaced = check(&[BY_NAME, ("-Z", "codegen-backend=llvm")]);
        assert!(matches!(replaced, Err(Obstacle::StateOutOfReach { .. })));
    }
}
