//! Lists the symbols of an executable for Windows. It exports none, so they are read from its debug file.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::PathBuf;

use anyhow::Context;
use object::read::pe::{ImageNtHeaders, ImageOptionalHeader};
use object::{LittleEndian, ReadCache, ReadRef, pe};
use pdb2::{FallibleIterator, PDB, SymbolData};
use sideline_common::image::Definition;
use sideline_link::windows::SymbolTable;
use xxhash_rust::xxh3::xxh3_128;

use super::unit::Unit;

/// The folder with the table of the last link. Its file is named for its content.
const FOLDER: &str = "symbols";

/// The kind of the records that name what a linker has resolved.
const PUBLIC: u16 = 0x110e;

pub fn file_of(unit: &Unit) -> Option<PathBuf> {
    Some(fs::read_dir(unit.folder.join(FOLDER)).ok()?.next()?.ok()?.path())
}

pub fn write(unit: &Unit) -> anyhow::Result<()> {
    let [start, end, index] = thread_locals(unit)?;
    let mut debug = PDB::open(BufReader::new(File::open(unit.output("pdb"))?))?;
    let (records, addresses) = (debug.global_symbols()?, debug.address_map()?);
    let public =
        records.iter().filter(|record| Ok(record.raw_kind() == PUBLIC)).filter_map(|record| {
            let SymbolData::Public(symbol) = record.parse()? else { return Ok(None) };
            Ok(symbol.offset.to_rva(&addresses).map(|place| match place.0 {
                at if (start..end).contains(&at) => {
                    (symbol.name, Definition::ThreadLocal { index, offset: at - start })
                }
                at => (symbol.name, Definition::At(at)),
            }))
        });
    let public: Vec<_> = public.collect()?;
    let table = SymbolTable::encode(public.iter().map(|(name, place)| (name.as_bytes(), *place)));
    let folder = unit.folder.join(FOLDER);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir(&folder)?;
    Ok(fs::write(folder.join(format!("{:032x}.symbols", xxh3_128(&table))), table)?)
}

/// Returns where the first values of the thread-locals start and end, and where the number of their block is.
fn thread_locals(unit: &Unit) -> anyhow::Result<[u32; 3]> {
    let content = &ReadCache::new(File::open(unit.executable())?);
    let mut at = pe::ImageDosHeader::parse(content)?.nt_headers_offset().into();
    let (headers, directories) = pe::ImageNtHeaders64::parse(content, &mut at)?;
    let directory =
        directories.get(pe::IMAGE_DIRECTORY_ENTRY_TLS).context("it has no thread-locals")?;
    let (at, _) = directory.file_range(&headers.sections(content, at)?)?;
    let found: &pe::ImageTlsDirectory64 =
        content.read_at(at.into()).ok().context("it is cut off")?;
    let addresses =
        [found.start_address_of_raw_data, found.end_address_of_raw_data, found.address_of_index];
    Ok(addresses.map(|it| (it.get(LittleEndian) - headers.optional_header().image_base()) as u32))
}
