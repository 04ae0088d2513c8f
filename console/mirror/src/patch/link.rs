//! Links the machine code of the workspace's crates into a library. The game provides the rest.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use anyhow::{Context, ensure};
use object::Object;
use object::read::archive::ArchiveFile;
use rustc_demangle::demangle;
use sideline_build::linker;
use sideline_hooks::FLAGS;
use sideline_link::windows::{self, Builtins, SymbolTable};
use sideline_link::{Plan, objects, unix};

use super::PatchFailure;
use super::symbols::{STALE_SYMBOL, Symbols, alias_of};
use super::version::Version;
use crate::live::statics;
use crate::rustc::waiting::{INPUT, Waiting};
use crate::wrapper::{BuiltGame, Settings};

const SUPPORT: &str = "support.o";

/// How a game's patches are linked. The first two have the C compiler with which the game was.
pub enum Method {
    /// By the toolchain's lld, which can be started before its objects exist.
    Lld(String),
    System(String),
    Windows(windows::Linker),
}

pub struct Linker<'a> {
    pub settings: &'a Settings,
    pub method: &'a Method,
    /// The folder for all patches of the running game, and the one for this patch, which is inside it.
    pub home: &'a Path,
    pub folder: &'a Path,
}

pub struct Linked {
    pub library: PathBuf,
    /// The alias of each function, and a file that lists them.
    pub aliases: HashMap<String, String>,
    pub alias_list: PathBuf,
    /// The keys of the shared statics that can change, and the paths of those that are not shared.
    pub writable: BTreeSet<String>,
    pub unshared: BTreeSet<String>,
}

impl Method {
    pub fn of(game: &BuiltGame, settings: &Settings) -> io::Result<Self> {
        Ok(match &game.project.symbols {
            Some(file) => Self::Windows(windows::Linker {
                executable: SymbolTable::open(file)?,
                builtins: Builtins::read(&settings.sysroot, settings.triple())?,
            }),
            None if settings.is_portable => Self::System(game.linker.clone()),
            None => Self::Lld(game.linker.clone()),
        })
    }
}

impl Linker<'_> {
    /// `changed` has the statics whose first values differ from the game's. `number` must be new.
    /// The library is complete once the returned function has been called.
    pub fn link(
        &self,
        game: &BuiltGame,
        version: &Version,
        changed: &BTreeSet<String>,
        number: u64,
    ) -> Result<(Linked, impl FnOnce() -> anyhow::Result<()> + use<>), PatchFailure> {
        let (work, mut symbols) = (tempfile::tempdir_in(self.home)?, Symbols::default());
        let mut objects = vec![self.support()?];
        for file in game.libraries() {
            let archive =
                fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
            for member in ArchiveFile::parse(&*archive)?.members() {
                // The other members are metadata, and C code that the game already has.
                let Some(member) = Some(member?).filter(|it| it.name().ends_with(b".rcgu.o"))
                else {
                    continue;
                };
                let content = member.data(&*archive)?;
                symbols.add(&object::File::parse(content)?, version, changed)?;
                objects.push(format!("{}.o", objects.len()));
                fs::write(work.path().join(&objects[objects.len() - 1]), content)?;
            }
        }
        let Symbols { shared, own, writable, mut unshared } = symbols;
        // `thread_local!` declares two statics of one path, and uses only the one that is exported.
        shared.iter().for_each(|it| _ = unshared.remove(&format!("{:#}", demangle(it))));

        // The support object's allocator wins over the game's, and it is hidden from later libraries.
        let support = fs::read(self.home.join(SUPPORT))?;
        let [hidden, _] = objects::defined_and_undefined(&support);
        let own =
            own.into_iter().filter(|it| !hidden.contains(&&**it)).chain([STALE_SYMBOL.into()]);
        let aliases =
            own.filter_map(|symbol| alias_of(&symbol, number).map(|alias| (symbol, alias)));
        let plan = Plan { objects, shared, aliases: aliases.collect(), is_patch: true };
        let rows = plan.aliases.iter().map(|(symbol, alias)| format!("{symbol} {alias}\n"));
        let alias_list = self.folder.join("aliases");
        fs::write(&alias_list, String::from_iter(rows))?;
        let linker = self.begin(self.start_ahead(&plan, work.path())?, &plan, work.path())?;
        let linked = Linked {
            library: self.library(),
            aliases: plan.aliases,
            alias_list,
            writable,
            unshared,
        };
        Ok((linked, move || finish(linker).and(work.close().map_err(Into::into))))
    }

    /// Starts the linker for [`link_bodies`](Self::link_bodies), if it is one that can wait.
    pub fn start_for_bodies(&self) -> anyhow::Result<Option<Waiting>> {
        self.start_ahead(&self.plan_for_bodies()?, self.folder)
    }

    /// Links an object that has only some functions. `aliases` are those of the last whole patch.
    pub fn link_bodies(
        &self,
        waiting: Option<Waiting>,
        name: &str,
        aliases: &HashMap<String, String>,
    ) -> anyhow::Result<PathBuf> {
        let (object, mut plan) = (self.folder.join(name), self.plan_for_bodies()?);
        let content = fs::read(&object)?;
        let parsed = object::File::parse(&*content)?;
        // Only a whole build can keep the value of a static that a macro has declared.
        let has_state = parsed.symbols().any(|it| statics::path_of_state(&parsed, &it).is_some());
        ensure!(!has_state, "the bodies have a static");
        fs::write(&object, objects::with_aliases(&content, aliases))?;
        plan.objects.push(name.into());
        finish(self.begin(waiting, &plan, self.folder)?)?;
        fs::remove_file(object)?;
        Ok(self.library())
    }

    fn plan_for_bodies(&self) -> anyhow::Result<Plan> {
        // Their flags are those of the code that they call.
        let (objects, shared) = (vec![self.support()?], [STALE_SYMBOL.into()].into());
        Ok(Plan { objects, shared, is_patch: true, ..Plan::default() })
    }

    fn library(&self) -> PathBuf {
        self.folder.join("patch").with_extension(self.settings.format().library_extension())
    }

    /// Starts lld in `folder`, where it waits for a script. It needs only the plan's shared symbols.
    fn start_ahead(&self, plan: &Plan, folder: &Path) -> anyhow::Result<Option<Waiting>> {
        let Method::Lld(compiler) = self.method else { return Ok(None) };
        let lld = linker::lld_folder(&self.settings.sysroot, self.settings.host());
        let mut command = Command::new(compiler);
        command
            .args(unix::for_elf(plan, folder)?)
            .arg("-fuse-ld=lld")
            .arg(format!("-B{}", lld.display()));
        start(command.args([INPUT, "-lm", "-o"]).arg(self.library()).current_dir(folder)).map(Some)
    }

    /// Begins the link, and returns the linker unless that has ended it too.
    fn begin(
        &self,
        mut waiting: Option<Waiting>,
        plan: &Plan,
        folder: &Path,
    ) -> anyhow::Result<Option<Waiting>> {
        match self.method {
            Method::Lld(_) => waiting.iter_mut().for_each(|lld| _ = lld.send(&unix::script(plan))),
            Method::System(compiler) => {
                let compiler = (self.settings.format(), &**compiler);
                waiting =
                    Some(start(&mut unix::command(compiler, plan, folder, &self.library())?)?);
            }
            Method::Windows(linker) => fs::write(self.library(), linker.link(plan, folder)?)?,
        }
        Ok(waiting)
    }

    /// Builds the object with the patch's flags and its way to the game's allocator, unless it exists.
    /// Returns its path from any folder in `home`.
    pub fn support(&self) -> anyhow::Result<String> {
        let (object, source) = (self.home.join(SUPPORT), self.home.join("support.rs"));
        if !object.exists() {
            let own = sideline_templates::PATCH_SUPPORT.replace("{{flags}}", &FLAGS.to_string());
            fs::write(&source, sideline_templates::ALLOCATOR.to_owned() + &own)?;
            let mut rustc = Command::new(self.settings.program("rustc"));
            rustc.args([
                "--edition=2021",
                "--crate-type=cdylib",
                "-Copt-level=1",
                "--emit=obj",
                "-o",
            ]);
            rustc.arg(&object).arg(&source).arg(format!("--target={}", self.settings.triple()));
            let prelude = self.settings.agent_crate("sideline_prelude").with_extension("rmeta");
            rustc.arg(format!("--extern=sideline_prelude={}", prelude.display()));
            let folders = self.settings.agent_folders.iter();
            rustc.args(folders.map(|it| format!("-Ldependency={}", it.display())));
            finish(Some(start(&mut rustc)?))?;
        }
        Ok(format!("../{SUPPORT}"))
    }
}

fn start(command: &mut Command) -> anyhow::Result<Waiting> {
    Waiting::start(command)
        .with_context(|| format!("cannot run {}", command.get_program().display()))
}

fn finish(tool: Option<Waiting>) -> anyhow::Result<()> {
    let Some(mut tool) = tool else { return Ok(()) };
    let tool = tool.send("");
    let said = io::read_to_string(tool.stderr.take().expect("it is piped"))?;
    ensure!(tool.wait()?.success(), "the patch cannot be linked: {said}");
    Ok(())
}
