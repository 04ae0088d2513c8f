//! Reads and renames the symbols of object files, in any of the formats.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::Path;

use object::read::elf::ElfFile64;
use object::read::macho::MachOFile64;
use object::{
    BinaryFormat, Endianness, File, Object, ObjectSection, ObjectSymbol, ReadCache, Section,
    SectionKind, Symbol, SymbolKind, SymbolScope,
};

/// On Windows, a symbol with this prefix is a pointer to the one without.
pub(crate) const POINTER_PREFIX: &str = "__imp_";

/// Returns a symbol's name as it is in Rust.
pub fn name_of<'a>(object: &File<'a>, symbol: &Symbol<'a, '_>) -> &'a str {
    let name = symbol.name().unwrap_or_default();
    name.strip_prefix('_').filter(|_| object.format() == BinaryFormat::MachO).unwrap_or(name)
}

/// Returns whether a library that is loaded later could name the symbol.
pub fn is_exported(object: &File<'_>, symbol: &Symbol<'_, '_>) -> bool {
    match object.format() {
        // This format has no hidden symbols. The optimiser's own get another name in each build.
        BinaryFormat::Coff => symbol.is_global() && !name_of(object, symbol).contains(".llvm."),
        _ => symbol.scope() == SymbolScope::Dynamic,
    }
}

/// Returns the symbols that an object file defines for others, and those that it takes from others.
pub fn defined_and_undefined(content: &[u8]) -> [Vec<&str>; 2] {
    let Ok(object) = File::parse(content) else { return Default::default() };
    let symbols = object.symbols().filter(|it| it.is_global());
    let (undefined, defined): (Vec<_>, Vec<_>) = symbols.partition(|it| it.is_undefined());
    [defined, undefined].map(|all| all.iter().map(|it| name_of(&object, it)).collect())
}

/// Returns the object file with other names for these symbols. A new name must be as long as the old one.
pub fn with_aliases(content: &[u8], aliases: &HashMap<String, String>) -> Vec<u8> {
    let mut renamed = content.to_vec();
    for name in defined_and_undefined(content)
        .into_iter()
        .flatten()
        .map(|it| it.strip_prefix(POINTER_PREFIX).unwrap_or(it))
    {
        if let Some(alias) = aliases.get(name) {
            let at = name.as_ptr().addr() - content.as_ptr().addr();
            renamed[at..at + name.len()].copy_from_slice(alias.as_bytes());
        }
    }
    renamed
}

/// Makes each symbol of a Mach-O object weak that is `defined` already, and adds the others to that set.
pub(crate) fn weaken_duplicates(content: &mut [u8], defined: &mut HashSet<Vec<u8>>) {
    let Ok(object) = MachOFile64::<Endianness>::parse(&*content) else { return };
    let own = object.symbols().filter(|it| it.is_global() && it.section_index().is_some());
    let again = own.filter(|it| it.name_bytes().is_ok_and(|name| !defined.insert(name.into())));
    let flags =
        again.map(|it| (&raw const it.macho_symbol().n_desc).addr() - content.as_ptr().addr());
    // The flag is in the field's low byte, which comes first.
    Vec::from_iter(flags).into_iter().for_each(|at| content[at] |= object::macho::N_WEAK_DEF as u8);
}

/// Returns the symbols of which a shared ELF library keeps an old version.
pub fn symbols_with_old_versions(library: &Path) -> Option<Vec<String>> {
    let content = ReadCache::new(fs::File::open(library).ok()?);
    let elf = ElfFile64::<Endianness, _>::parse(&content).ok()?;
    let (endian, sections) = (elf.endian(), elf.elf_section_table());
    let (versions, _) =
        sections.gnu_verdef(endian, &content).and(sections.gnu_versym(endian, &content)).ok()??;
    let is_old = |it: &object::elf::Versym<_>| it.0.get(endian) & object::elf::VERSYM_HIDDEN != 0;
    let old = elf.dynamic_symbols().filter(|it| versions.get(it.index().0).is_some_and(is_old));
    Some(old.filter_map(|it| it.name().ok().map(str::to_owned)).collect())
}

/// Returns whether the symbol is a static that the object defines and that can change.
pub fn is_writable(object: &File<'_>, symbol: &Symbol<'_, '_>) -> bool {
    let (name, is_data) =
        (name_of(object, symbol), matches!(symbol.kind(), SymbolKind::Data | SymbolKind::Tls));
    // The compiler puts these tables among the variables, and only the loader writes to them.
    let is_table = ["DW.ref.", POINTER_PREFIX, "ltmp"].iter().any(|it| name.starts_with(it))
        || name.ends_with("__rust_panic_type_info");
    let section = symbol.section_index().filter(|_| is_data && !is_table);
    section.and_then(|it| object.section_by_index(it).ok()).is_some_and(|it| !is_constant(&it))
}

fn is_constant(section: &Section<'_, '_>) -> bool {
    let is_read_only = matches!(
        section.kind(),
        SectionKind::ReadOnlyData | SectionKind::ReadOnlyString | SectionKind::Text
    );
    let is_of_code = section.segment_name().is_ok_and(|name| name == Some("__TEXT"));
    let has_pointers = |name: &str| name.starts_with(".data.rel.ro") || name == "__const";
    is_read_only || is_of_code || section.name().is_ok_and(has_pointers)
}

/// Returns whether an object file has data that its code can change.
pub fn has_mutable_statics(content: &[u8]) -> Option<bool> {
    let object = File::parse(content).ok()?;
    Some(object.symbols().any(|symbol| is_writable(&object, &symbol)))
}

/// Returns whether an object file has a vtable in which rustc has left out a method, because the
/// method's bounds do not hold. Vtables have no names, so a constant of the same shape counts too.
pub fn has_empty_vtable_slot(content: &[u8]) -> Option<bool> {
    const WORD: u64 = 8;
    let object = File::parse(content).ok()?;
    let labels = object.symbols().filter_map(|it| Some((it.section_index()?.0, it.address())));
    let labels = BTreeSet::from_iter(labels);
    let is_data = |it: &Section<'_, '_>| it.kind() != SectionKind::Text && it.align() >= WORD;
    for section in object.sections().filter(|it| is_data(it) && is_constant(it)) {
        let pointers = BTreeSet::from_iter(section.relocations().map(|(at, _)| at / WORD));
        let words: Vec<Option<u64>> = (0..)
            .zip(section.data().ok()?.as_chunks().0)
            .map(|(at, word)| (!pointers.contains(&at)).then(|| u64::from_le_bytes(*word)))
            .collect();
        // A constant has a section of its own, or a label, or shares a section that is named for its size.
        let size = section.name().ok()?.strip_prefix(".rodata.cst").and_then(|it| it.parse().ok());
        let is_start = |at: usize| {
            let offset = at as u64 * WORD;
            labels.contains(&(section.index().0, section.address() + offset))
                || size.is_some_and(|size| offset.is_multiple_of(size))
        };
        let starts = (0..=words.len()).filter(|&at| at == 0 || at == words.len() || is_start(at));
        let starts = Vec::from_iter(starts);
        if starts.windows(2).any(|it| is_vtable_with_empty_slot(&words[it[0]..it[1]])) {
            return Some(true);
        }
    }
    Some(false)
}

/// A vtable holds a destructor or null, a size, an alignment and the methods. `None` is a pointer.
fn is_vtable_with_empty_slot(words: &[Option<u64>]) -> bool {
    let [None | Some(0), Some(size), Some(alignment), slots @ ..] = words else { return false };
    alignment.is_power_of_two()
        && size.is_multiple_of(*alignment)
        && slots.contains(&Some(0))
        && slots.iter().all(|slot| matches!(slot, None | Some(0)))
}
