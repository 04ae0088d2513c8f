//! Links a library of only the line's own code. The game provides every other symbol.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use sideline_link::windows::{self, Builtins, SymbolTable};
use sideline_link::{Format, Plan, objects, unix};

use super::process::{Process, Spawner};
use super::symbol_versions::SymbolVersions;
use super::{Deadline, Failure};
use crate::game::GameInfo;
use crate::game::obstacle::Obstacle;
use crate::game::toolchain::Toolchain;

pub const ALLOCATOR_OBJECT: &str = "allocator.o";

/// The name and content of the file that lists the statics of persistent items. For those symbols,
/// the first definition that is loaded is used by every library.
pub const SHARED_SYMBOLS: (&str, &str) = ("shared-symbols", "{ __sideline_*_static_*; };");

const LLD_OPTIONS: [&str; 11] = [
    "-flavor",
    "gnu",
    "-shared",
    // Except for those in this list, a line's own symbols are never taken from the game or from
    // another line.
    "--dynamic-list",
    SHARED_SYMBOLS.0,
    // Lets a panic unwind through the line.
    "--eh-frame-hdr",
    "--gc-sections",
    "--threads=1",
    // These give each library two memory mappings instead of four. The system limits their number.
    "--no-rosegment",
    "-znorelro",
    // lld waits here, for a linker script that names the line's files.
    "/dev/stdin",
];

pub struct Linker {
    kind: Kind,
    /// After an edit, the names by which the newest patch has the game's own functions.
    aliases: HashMap<String, String>,
    pub versions: SymbolVersions,
}

enum Kind {
    /// The toolchain's lld, which is started ahead of time.
    Lld(PathBuf),
    /// The system's linker, through this C compiler.
    System(Format, &'static str),
    Windows(windows::Linker),
}

impl Linker {
    pub fn new(game: &GameInfo) -> Result<Self, Obstacle> {
        let (record, project) = (game.record, game.project.as_deref());
        let (toolchain, gone) =
            (Toolchain::of(record), |file: &Path| Obstacle::TargetDeleted { path: file.into() });
        let (lld, is_portable) = (toolchain.lld(record), project.is_some_and(|it| it.is_portable));
        let kind = match Format::of(record.target())
            .ok_or(Obstacle::UnknownTarget(record.target()))?
        {
            Format::Elf if !is_portable && lld.exists() => Kind::Lld(lld),
            Format::Pe => {
                let symbols = project.and_then(|it| it.symbols.as_deref());
                let symbols = symbols.map(|file| SymbolTable::open(file).map_err(|_| gone(file)));
                let builtins =
                    Builtins::read(toolchain.sysroot(), record.target()).map_err(|error| {
                        Obstacle::LinkFailed(format!("The toolchain is incomplete: {error}"))
                    })?;
                Kind::Windows(windows::Linker {
                    executable: symbols.transpose()?.unwrap_or_default(),
                    builtins,
                })
            }
            format => Kind::System(format, record.codegen("linker").unwrap_or("cc")),
        };
        let aliases = project.and_then(|it| it.aliases.as_deref());
        let aliases = aliases.map(|file| fs::read_to_string(file).map_err(|_| gone(file)));
        let aliases = aliases.transpose()?.unwrap_or_default();
        let aliases = aliases.lines().filter_map(|row| row.split_once(' '));
        let aliases = aliases.map(|(symbol, alias)| (symbol.into(), alias.into())).collect();
        Ok(Self { kind, aliases, versions: SymbolVersions::default() })
    }

    /// Returns whether the game may hide its allocator. On Windows the runtime finds hidden symbols too.
    pub fn needs_allocator(&self) -> bool {
        !matches!(self.kind, Kind::Windows(_))
    }

    /// Returns `None` for a linker that is not started ahead of time.
    pub fn waiting_command(&self) -> Option<Command> {
        let Kind::Lld(program) = &self.kind else { return None };
        let mut command = Command::new(program);
        command.args(LLD_OPTIONS);
        Some(command)
    }

    /// Links `object`, whose `content` has been read, and returns the library's content. The object
    /// must be in the spawner's folder, under a name that needs no quoting.
    pub fn link(
        &self,
        (waiting, spawner): (Option<&mut Process>, &mut Spawner),
        (object, content): (&Path, &[u8]),
        deadline: &mut Deadline<'_>,
    ) -> Result<Vec<u8>, Failure> {
        let (folder, name) =
            (spawner.folder().to_owned(), object.file_name().unwrap_or_default().display());
        if !self.aliases.is_empty() {
            let renamed = objects::with_aliases(content, &self.aliases);
            fs::write(object, renamed).map_err(Obstacle::disk(&folder))?;
        }
        let [defined, undefined] = objects::defined_and_undefined(content);
        let is_static = |it: &&str| it.starts_with("__sideline_") && it.contains("_static_");
        let shared = defined.into_iter().filter(is_static).map(String::from).collect();
        let libraries = self.versions.libraries_for(&undefined).into_iter();
        let libraries = Vec::from_iter(libraries.map(|file| file.display().to_string()));
        match (&self.kind, waiting) {
            (Kind::Lld(_), waiting) => {
                let lld = waiting.expect("lld has been started");
                let libraries =
                    String::from_iter(libraries.iter().map(|file| format!(" \"{file}\"")));
                lld.send(&format!("INPUT({ALLOCATOR_OBJECT} {name}{libraries}) OUTPUT({name}.so)"));
                let (said, library) =
                    (lld.read_to_end(deadline)?, folder.join(format!("{name}.so")));
                // lld gives the file its name only when it is complete.
                let linked = fs::read(&library).inspect(|_| _ = fs::remove_file(&library));
                linked.map_err(|_| Obstacle::ToolFailed { program: "the linker", said }.into())
            }
            (&Kind::System(format, compiler), _) => {
                let own = [format!("../{ALLOCATOR_OBJECT}"), format!("../{name}")];
                let objects = own.into_iter().chain(libraries).collect();
                link_with_system(
                    (format, compiler),
                    &Plan { objects, shared, ..Plan::default() },
                    spawner,
                    deadline,
                )
            }
            (Kind::Windows(linker), _) => {
                let plan = Plan { objects: vec![name.to_string()], shared, ..Plan::default() };
                Ok(linker
                    .link(&plan, &folder)
                    .map_err(|it| Obstacle::LinkFailed(it.to_string()))?)
            }
        }
    }
}

fn link_with_system(
    compiler: (Format, &str),
    plan: &Plan,
    spawner: &mut Spawner,
    deadline: &mut Deadline<'_>,
) -> Result<Vec<u8>, Failure> {
    // A linker that outlives a cancelled build must not write among the next one's files.
    let parent = spawner.folder().to_owned();
    let disk = Obstacle::disk(&parent);
    let folder = tempfile::tempdir_in(&parent).map_err(&disk)?;
    let library = folder.path().join("library");
    let mut linker = spawner
        .spawn(&mut unix::command(compiler, plan, folder.path(), &library).map_err(&disk)?)?;
    let said = linker.read_to_end(deadline)?;
    match linker.succeeded() {
        true => Ok(fs::read(library).map_err(&disk)?),
        false => Err(Obstacle::LinkFailed(said).into()),
    }
}
