//! Handles the symbols and vtables of 64-bit little-endian ELF files. Any other file gives `None`.

use std::collections::{BTreeSet, HashMap};
use std::ffi::CStr;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

const SHT_PROGBITS: u32 = 1;
const SHT_SYMTAB: u32 = 2;
const SHT_RELA: u32 = 4;
const SHT_DYNSYM: u32 = 11;
const SHT_GNU_VERDEF: u32 = 0x6fff_fffd;
const SHT_GNU_VERSYM: u32 = 0x6fff_ffff;
/// The flags that tell constants from variables, from code and from debug information.
const SHF_WRITE: u64 = 1;
const SHF_ALLOC: u64 = 2;
const SHF_EXECINSTR: u64 = 4;
/// Marks a version of a symbol that only programs which were linked against it get.
const VERSYM_HIDDEN: u16 = 0x8000;

type SectionHeader = [u8; 64];
type Symbol = [u8; 24];

/// The symbols that an object file takes from elsewhere.
pub fn undefined_symbols(object: &Path) -> Option<Vec<String>> {
    let (symbols, names) = Elf::open(object)?.symbol_table(SHT_SYMTAB)?;
    let undefined = symbols.as_chunks().0.iter().filter(|it: &&Symbol| it[6] == 0 && it[7] == 0);
    Some(undefined.filter_map(|symbol| name_of(symbol, &names)).collect())
}

/// Changes the names under which a shared library imports symbols. A new name must be as long as
/// the old one. The library's hash table stays valid, since it only finds what the library defines.
pub fn rename_imports(library: &Path, new_names: &HashMap<&str, &str>) -> io::Result<()> {
    let read = || {
        let elf = Elf::open(library)?;
        let names = elf.sections.get(number(&elf.section(SHT_DYNSYM)?[40..44]) as usize)?;
        Some((number(&names[24..32]), elf.symbol_table(SHT_DYNSYM)?))
    };
    let (start, (symbols, names)) = read().ok_or(io::ErrorKind::InvalidData)?;
    let mut file = File::options().write(true).open(library)?;
    for symbol in symbols.as_chunks().0.iter().filter(|it: &&Symbol| it[6] == 0 && it[7] == 0) {
        if let Some(new) = name_of(symbol, &names).and_then(|old| new_names.get(&*old).copied()) {
            file.seek(SeekFrom::Start(start + number(&symbol[..4])))?;
            file.write_all(new.as_bytes())?;
        }
    }
    Ok(())
}

/// The symbols of which a shared library keeps an old version.
pub fn symbols_with_old_versions(library: &Path) -> Option<Vec<String>> {
    let elf = Elf::open(library)?;
    elf.section(SHT_GNU_VERDEF)?;
    let versions = elf.content(elf.section(SHT_GNU_VERSYM)?)?;
    let (symbols, names) = elf.symbol_table(SHT_DYNSYM)?;
    let pairs = symbols.as_chunks().0.iter().zip(versions.as_chunks().0);
    let old = pairs.filter(|&(_, &version)| u16::from_le_bytes(version) & VERSYM_HIDDEN != 0);
    Some(old.filter_map(|(symbol, _)| name_of(symbol, &names)).collect())
}

/// Whether an object file has data that its code can change.
pub fn has_mutable_statics(object: &Path) -> Option<bool> {
    let elf = Elf::open(object)?;
    let names = elf.content(elf.sections.get(number(&read(&elf.file, 62, 2)?) as usize)?)?;
    let mut writable = elf.sections.iter().filter(|it| number(&it[8..16]) & SHF_WRITE != 0);
    // These two are only written when the library is loaded.
    Some(writable.any(|header| {
        let name = names.get(number(&header[..4]) as usize..).unwrap_or_default();
        !name.starts_with(b".data.rel.ro") && !name.starts_with(b".data.DW.ref.")
    }))
}

/// Whether an object file has a vtable in which rustc has left out a method, because the method's
/// bounds do not hold. Vtables have no names, so a constant of the same shape counts too.
pub fn has_empty_vtable_slot(object: &Path) -> Option<bool> {
    let elf = Elf::open(object)?;
    let of_kind = |kind: u32| {
        (0u64..).zip(&elf.sections).filter(move |(_, header)| header[4..8] == kind.to_le_bytes())
    };
    // Each constant has a section of its own, or shares one with others of the size that it states.
    let constants: Vec<_> = of_kind(SHT_PROGBITS)
        .filter(|(_, it)| number(&it[8..16]) & (SHF_ALLOC | SHF_EXECINSTR) == SHF_ALLOC)
        .filter(|(_, it)| number(&it[48..56]) >= 8)
        .collect();
    let mut pointers = BTreeSet::new();
    for (_, header) in of_kind(SHT_RELA) {
        let section = number(&header[44..48]);
        if constants.binary_search_by_key(&section, |&(index, _)| index).is_ok() {
            let entries = elf.content(header)?;
            pointers.extend(entries.chunks_exact(24).map(|it| (section, number(&it[..8]) / 8)));
        }
    }
    for (section, header) in constants {
        let content = elf.content(header)?;
        let words: Vec<Option<u64>> = (0..)
            .zip(content.chunks_exact(8))
            .map(|(at, word)| (!pointers.contains(&(section, at))).then(|| number(word)))
            .collect();
        let length = match number(&header[56..64]) / 8 {
            0 => words.len().max(1),
            stated => stated as usize,
        };
        if words.chunks(length).any(is_vtable_with_empty_slot) {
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

struct Elf {
    file: File,
    sections: Vec<SectionHeader>,
}

impl Elf {
    fn open(path: &Path) -> Option<Self> {
        let file = File::open(path).ok()?;
        let header = read(&file, 0, 64).filter(|it| it.starts_with(b"\x7fELF\x02\x01"))?;
        let start = number(&header[40..48]);
        let count = match number(&header[60..62]) {
            // A section count that does not fit in the file's header is stored in the first
            // section's header.
            0 if start != 0 => number(&read(&file, start, 64)?[32..40]),
            count => count,
        };
        let sections = read(&file, start, count.checked_mul(64)?)?.as_chunks().0.to_vec();
        Some(Self { file, sections })
    }

    fn section(&self, kind: u32) -> Option<&SectionHeader> {
        let kind = kind.to_le_bytes();
        self.sections.iter().find(|header| header[4..8] == kind)
    }

    fn content(&self, section: &SectionHeader) -> Option<Vec<u8>> {
        read(&self.file, number(&section[24..32]), number(&section[32..40]))
    }

    /// The symbols, and the strings that hold their names.
    fn symbol_table(&self, kind: u32) -> Option<(Vec<u8>, Vec<u8>)> {
        let table = self.section(kind)?;
        let names = self.sections.get(number(&table[40..44]) as usize)?;
        Some((self.content(table)?, self.content(names)?))
    }
}

fn name_of(symbol: &Symbol, names: &[u8]) -> Option<String> {
    let name = CStr::from_bytes_until_nul(names.get(number(&symbol[..4]) as usize..)?).ok()?;
    Some(name.to_str().ok()?.to_owned())
}

fn number(bytes: &[u8]) -> u64 {
    let mut wide = [0; 8];
    wide[..bytes.len()].copy_from_slice(bytes);
    u64::from_le_bytes(wide)
}

fn read(mut file: &File, start: u64, length: u64) -> Option<Vec<u8>> {
    // A damaged header must not have us allocate more than the file holds.
    (start.checked_add(length)? <= file.metadata().ok()?.len()).then_some(())?;
    let mut bytes = vec![0; length as usize];
    file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(&mut bytes)).ok()?;
    Some(bytes)
}
