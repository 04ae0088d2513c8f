//! Links the machine code of the workspace's crates into a library. The game provides the rest.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use anyhow::{Context, ensure};
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind, SymbolScope};
use rustc_demangle::demangle;
use sideline_build::linker;
use sideline_common::messages::edit::{CONSTANTS_SYMBOLS, STALE_SYMBOL};
use sideline_hooks::{FLAGS, Switch};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::PatchFailure;
use super::version::Version;
use crate::live::statics;
use crate::rustc::waiting::{INPUT, Waiting};
use crate::wrapper::{BuiltGame, Settings};

const LIBRARY: &str = "patch.so";

pub struct Linker<'a> {
    pub settings: &'a Settings,
    /// The C compiler with which the game was linked.
    pub program: &'a str,
    /// The folder for all patches of the running game, and the one for this patch.
    pub home: &'a Path,
    pub folder: &'a Path,
}

#[derive(Default)]
pub struct Linked {
    pub library: PathBuf,
    /// The alias of each function, and a file that lists them.
    pub aliases: HashMap<String, String>,
    pub alias_list: PathBuf,
    /// The keys of the shared statics that can change, and the paths of those that are not shared.
    pub writable: BTreeSet<String>,
    pub unshared: BTreeSet<String>,
}

/// The exported symbols. The oldest definition of a shared one is used, and the patch's of the others.
#[derive(Default)]
struct Symbols {
    shared: BTreeSet<String>,
    own: BTreeSet<String>,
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
        let (library, alias_list) = (self.folder.join(LIBRARY), self.folder.join("aliases"));
        let (mut linked, mut symbols) =
            (Linked { library, alias_list, ..Linked::default() }, Symbols::default());
        let work = tempfile::tempdir_in(self.folder)?;
        let mut objects = Vec::new();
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
                symbols.add(&object::File::parse(content)?, version, changed, &mut linked)?;
                objects.push(format!("{}.o", objects.len()));
                fs::write(work.path().join(&objects[objects.len() - 1]), content)?;
            }
        }

        // `thread_local!` declares two statics of one path, and uses only the one that is exported.
        symbols
            .shared
            .iter()
            .for_each(|it| _ = linked.unshared.remove(&format!("{:#}", demangle(it))));
        symbols.own.insert(STALE_SYMBOL.into());

        // Constructors have run when the game started.
        let mut script = String::from(
            "SECTIONS { /DISCARD/ : { *(.init_array* .fini_array* .ctors*) } } INSERT AFTER .text;\n",
        );
        let ([start, end], mut listed) = (CONSTANTS_SYMBOLS, String::new());
        writeln!(script, "{start} = ADDR(.data.rel.ro); {end} = {start} + SIZEOF(.data.rel.ro);")?;
        for (symbol, alias) in symbols.own.iter().filter_map(|it| Some((it, alias_of(it, number)?)))
        {
            writeln!(script, "\"{alias}\" = \"{symbol}\";")?;
            writeln!(listed, "{symbol} {alias}")?;
            linked.aliases.insert(symbol.clone(), alias);
        }
        writeln!(script, "INPUT({})", objects.join(" "))?;
        fs::write(&linked.alias_list, listed)?;
        let mut linker = self.start(work.path(), &symbols.shared)?;
        linker.send(&script);
        Ok((linked, move || finish(linker, "").and(work.close().map_err(Into::into))))
    }

    /// Starts the linker for [`link_bodies`].
    pub fn start_for_bodies(&self) -> anyhow::Result<Waiting> {
        // Their flags are those of the code that they call.
        self.start(self.folder, &[STALE_SYMBOL.into()].into())
    }

    /// Starts the linker in `folder`, where it waits for a script. The oldest definition of each
    /// `shared` symbol will be used.
    fn start(&self, folder: &Path, shared: &BTreeSet<String>) -> anyhow::Result<Waiting> {
        let shared: String = shared.iter().map(|symbol| format!("\"{symbol}\"; ")).collect();
        // The list must not be empty, and this name matches nothing.
        fs::write(folder.join("shared"), format!("{{ {STALE_SYMBOL}_none; {shared}}};"))?;
        let lld = linker::lld_folder(&self.settings.sysroot, self.settings.host());
        let mut linker = Command::new(self.program);
        linker
            .args(["-shared", "-nostartfiles", "-fuse-ld=lld"])
            .arg(format!("-B{}", lld.display()));
        linker.arg(
            "-Wl,--dynamic-list=shared,--allow-multiple-definition,--as-needed,--build-id=none,-O0",
        );
        linker.arg(self.support()?).args([INPUT, "-lm", "-o"]).arg(self.folder.join(LIBRARY));
        Waiting::start(linker.current_dir(folder))
            .with_context(|| format!("cannot run {}", self.program))
    }

    /// Returns the object with the patch's flags and its way to the game's allocator.
    pub fn support(&self) -> anyhow::Result<PathBuf> {
        let (object, source) = (self.home.join("support.o"), self.home.join("support.rs"));
        if !object.exists() {
            fs::write(
                &source,
                sideline_templates::ALLOCATOR.to_owned()
                    + &sideline_templates::PATCH_SUPPORT.replace("{{flags}}", &FLAGS.to_string()),
            )?;
            let mut rustc = Command::new(self.settings.sysroot.join("bin/rustc"));
            rustc.args([
                "--edition=2021",
                "--crate-type=cdylib",
                "-Copt-level=1",
                "--emit=obj",
                "-o",
            ]);
            rustc
                .arg(&object)
                .arg(&source)
                .args(self.settings.target.iter().map(|it| format!("--target={it}")));
            let prelude = self.settings.agent_crate("sideline_prelude").with_extension("rmeta");
            rustc.arg(format!("--extern=sideline_prelude={}", prelude.display()));
            run(rustc.args(
                self.settings
                    .agent_folders
                    .iter()
                    .map(|it| format!("-Ldependency={}", it.display())),
            ))?;
        }
        Ok(object)
    }
}

/// Links an object that has only some functions. `switches` is the symbol and the length of its array
/// of them. `aliases` are those of the last whole patch.
pub fn link_bodies(
    linker: Waiting,
    object: &Path,
    (array, count): (&str, usize),
    aliases: &HashMap<String, String>,
) -> anyhow::Result<PathBuf> {
    let (content, [start, end]) = (fs::read(object)?, CONSTANTS_SYMBOLS);
    let imports = object::File::parse(&*content)?;
    // Only a whole build can keep the value of a static that a macro has declared.
    let has_state = imports.symbols().any(|it| statics::path_of_state(&imports, &it).is_some());
    ensure!(!has_state, "the bodies have a static");
    let names = imports.symbols().filter(|it| it.is_undefined()).filter_map(|it| it.name().ok());
    let mut renamed = content.clone();
    for (name, alias) in names.filter_map(|name| Some((name, aliases.get(name)?))) {
        let at = name.as_ptr().addr() - content.as_ptr().addr();
        renamed[at..at + name.len()].copy_from_slice(alias.as_bytes());
    }
    fs::write(object, renamed)?;
    let (size, name) =
        (count * size_of::<Switch>(), object.file_name().unwrap_or_default().display());
    finish(linker, &format!("{start} = {array}; {end} = {array} + {size}; INPUT(\"{name}\")"))?;
    fs::remove_file(object)?;
    Ok(object.with_file_name(LIBRARY))
}

fn finish(mut linker: Waiting, script: &str) -> anyhow::Result<()> {
    let linker = linker.send(script);
    let said = io::read_to_string(linker.stderr.take().expect("it is piped"))?;
    ensure!(linker.wait()?.success(), "the linker has failed: {said}");
    Ok(())
}

impl Symbols {
    fn add(
        &mut self,
        object: &object::File<'_>,
        version: &Version,
        changed: &BTreeSet<String>,
        linked: &mut Linked,
    ) -> Result<(), PatchFailure> {
        for symbol in object.symbols() {
            let (name, Some(section)) = (symbol.name()?, symbol.section_index()) else { continue };
            let is_exported = symbol.scope() == SymbolScope::Dynamic;
            if matches!(symbol.kind(), SymbolKind::Data | SymbolKind::Tls) {
                let section = object.section_by_index(section)?;
                if section.name()?.starts_with("linkme") {
                    return Err(PatchFailure::Refused(
                        "a patch cannot add to a slice of `linkme`".into(),
                    ));
                }
                let is_writable = statics::is_writable(object, &symbol);
                let path = format!("{:#}", demangle(name));
                let known = version.digest.static_around(&path);
                let key = known.and_then(Option::as_ref);
                let is_shared = match known {
                    Some(_) => is_writable || key.is_none_or(|key| !changed.contains(key)),
                    // Another call of the macro may give it another type.
                    None => {
                        version.digest.macro_statics.contains_key(&path) && !changed.contains(&path)
                    }
                };
                if is_exported && is_shared {
                    linked.writable.extend(key.filter(|_| is_writable).cloned());
                    self.shared.insert(name.into());
                    continue;
                }
                linked.unshared.extend(statics::path_of_state(object, &symbol));
            }
            if is_exported && symbol.kind() != SymbolKind::Tls {
                self.own.insert(name.into());
            }
        }
        Ok(())
    }
}

/// Returns a name of the same length that only this patch has. It differs in a hash that backtraces
/// leave out, so that they show either name alike. The game's unmangled symbols have none.
fn alias_of(symbol: &str, number: u64) -> Option<String> {
    const DIGITS: usize = 8;
    let end = match symbol.get(..2)? {
        "_Z" => symbol.strip_suffix('E')?.len(),
        "_R" => symbol.match_indices("Cs").find_map(|(at, _)| {
            let length =
                symbol[at + 2..].find('_').filter(|length| (DIGITS + 1..=11).contains(length))?;
            Some(at + 2 + length)
        })?,
        _ if symbol == STALE_SYMBOL => symbol.len(),
        _ => return None,
    };
    let digits = xxh3_64_with_seed(symbol.as_bytes(), number) as u32;
    Some(format!("{}{digits:0DIGITS$x}{}", symbol.get(..end.checked_sub(DIGITS)?)?, &symbol[end..]))
}

fn run(command: &mut Command) -> anyhow::Result<()> {
    let program = command.get_program().display().to_string();
    let ended = command.output().with_context(|| format!("cannot run {program}"))?;
    ensure!(
        ended.status.success(),
        "{program} has failed: {}",
        String::from_utf8_lossy(&ended.stderr)
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_alias_is_new_in_each_patch_and_reads_like_its_symbol() {
        for symbol in
            ["_ZN4game5world4best17he72644757c3a5fdeE", "_RNvNtCs9ouqcdLKNTu_4game5world4best"]
        {
            let [first, second] = [1, 2].map(|number| alias_of(symbol, number).unwrap());
            assert!(first != second && first != symbol && first.len() == symbol.len());
            assert_eq!(format!("{:#}", demangle(&first)), "game::world::best");
        }
        assert_eq!(alias_of("plain", 1), None);
    }
}
