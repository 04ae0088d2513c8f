//! Writes the headers and the tables that make the library a DLL.

use object::pod::{self, Pod};
use object::{LittleEndian, U16, U32, U64, pe};
use sideline_common::image::Image;

use super::Place;
use super::layout::{Layout, PAGE, PARTS, Part};

/// Where the headers start that follow the one for DOS.
const HEADERS: usize = size_of::<pe::ImageDosHeader>();

const NAME: &str = "sideline.dll";

/// The version of Windows that rustc's own output asks for.
const WINDOWS_VERSION: u16 = 6;

type Directories = [pe::ImageDataDirectory; pe::IMAGE_NUMBEROF_DIRECTORY_ENTRIES];

/// An export has an address, the place of its name, and its position among the addresses.
const EXPORT_SIZE: usize = 4 + 4 + 2;

/// Returns how many bytes the tables take, for a DLL with these exports.
pub fn size_of_tables(exports: &[(&str, Place)]) -> usize {
    let names: usize = exports.iter().map(|(name, _)| name.len() + 1).sum();
    let directories = size_of::<pe::ImageTlsDirectory64>() + size_of::<pe::ImageExportDirectory>();
    directories + exports.len() * EXPORT_SIZE + names + NAME.len() + 1
}

/// `exports` must be sorted by name.
pub fn finish(image: &mut Image, layout: &Layout, exports: &[(&str, Place)]) {
    let mut directories: Directories = zeroed();
    let mut note = |entry: usize, start: usize, size: usize| {
        directories[entry] =
            pe::ImageDataDirectory { virtual_address: word(start), size: word(size) };
    };
    let (tables, functions) =
        (layout.part(Part::Constants).start as usize, layout.part(Part::Functions));
    if !layout.part(Part::ThreadLocals).is_empty() {
        note(pe::IMAGE_DIRECTORY_ENTRY_TLS, tables, write_thread_locals(image, layout, tables));
    }
    let start = tables + size_of::<pe::ImageTlsDirectory64>();
    note(pe::IMAGE_DIRECTORY_ENTRY_EXPORT, start, write_exports(image, layout, start, exports));
    if !functions.is_empty() {
        // The system searches the table by halving it.
        let table = &mut image.file[functions.start as usize..functions.end as usize];
        table
            .as_chunks_mut::<12>()
            .0
            .sort_by_key(|row| u32::from_le_bytes([row[0], row[1], row[2], row[3]]));
        note(pe::IMAGE_DIRECTORY_ENTRY_EXCEPTION, functions.start as usize, functions.len());
    }
    write_headers(image, layout, &directories);
}

fn write_headers(image: &mut Image, layout: &Layout, directories: &Directories) {
    let parts = PARTS.into_iter().filter(|&part| !layout.part(part).is_empty());
    let sections = Vec::from_iter(parts.map(|part| section_header(layout, part)));
    let (mut dos, mut headers): (pe::ImageDosHeader, pe::ImageNtHeaders64) = (zeroed(), zeroed());
    (dos.e_magic, dos.e_lfanew) = (half(pe::IMAGE_DOS_SIGNATURE), word(HEADERS));
    headers.signature = word(pe::IMAGE_NT_SIGNATURE as usize);
    headers.file_header = pe::ImageFileHeader {
        machine: half(pe::IMAGE_FILE_MACHINE_AMD64),
        number_of_sections: half(sections.len() as u16),
        size_of_optional_header: half(
            (size_of_val(&headers.optional_header) + size_of::<Directories>()) as u16,
        ),
        // Without relocations, the system loads it at the address that it asks for or not at all.
        characteristics: half(
            pe::IMAGE_FILE_DLL
                | pe::IMAGE_FILE_EXECUTABLE_IMAGE
                | pe::IMAGE_FILE_LARGE_ADDRESS_AWARE
                | pe::IMAGE_FILE_RELOCS_STRIPPED,
        ),
        ..zeroed()
    };
    headers.optional_header = pe::ImageOptionalHeader64 {
        magic: half(pe::IMAGE_NT_OPTIONAL_HDR64_MAGIC),
        size_of_code: word(layout.part(Part::Code).len()),
        base_of_code: word(PAGE as usize),
        section_alignment: word(PAGE as usize),
        file_alignment: word(PAGE as usize),
        major_operating_system_version: half(WINDOWS_VERSION),
        major_subsystem_version: half(WINDOWS_VERSION),
        size_of_image: word(layout.size as usize),
        size_of_headers: word(PAGE as usize),
        subsystem: half(pe::IMAGE_SUBSYSTEM_WINDOWS_GUI),
        dll_characteristics: half(pe::IMAGE_DLLCHARACTERISTICS_NX_COMPAT),
        number_of_rva_and_sizes: word(directories.len()),
        ..zeroed()
    };
    let all = [
        pod::bytes_of(&dos),
        pod::bytes_of(&headers),
        pod::bytes_of(directories),
        pod::bytes_of_slice(&sections),
    ];
    write(image, 0, &all.concat());
    let base = HEADERS + std::mem::offset_of!(pe::ImageNtHeaders64, optional_header.image_base);
    image.pointers.push(base as u32);
}

fn section_header(layout: &Layout, part: Part) -> pe::ImageSectionHeader {
    const DATA: u32 = pe::IMAGE_SCN_CNT_INITIALIZED_DATA;
    let (name, flags) = match part {
        Part::Code => (b".text\0\0\0", pe::IMAGE_SCN_CNT_CODE | pe::IMAGE_SCN_MEM_EXECUTE),
        Part::Pointers => (b".rodata\0", DATA),
        Part::Constants => (b".rdata\0\0", DATA),
        Part::Functions => (b".pdata\0\0", DATA),
        Part::ThreadLocals => (b".tls\0\0\0\0", DATA | pe::IMAGE_SCN_MEM_WRITE),
        Part::Variables => (b".data\0\0\0", DATA | pe::IMAGE_SCN_MEM_WRITE),
        Part::Zeroes => {
            (b".bss\0\0\0\0", pe::IMAGE_SCN_CNT_UNINITIALIZED_DATA | pe::IMAGE_SCN_MEM_WRITE)
        }
    };
    let (start, size) = (layout.part(part).start as usize, layout.part(part).len());
    let in_file =
        if part == Part::Zeroes { [0, 0] } else { [start, size.next_multiple_of(PAGE as usize)] };
    pe::ImageSectionHeader {
        name: *name,
        virtual_address: word(start),
        virtual_size: word(size),
        pointer_to_raw_data: word(in_file[0]),
        size_of_raw_data: word(in_file[1]),
        characteristics: word((flags | pe::IMAGE_SCN_MEM_READ) as usize),
        ..zeroed()
    }
}

/// Returns the size of the directory.
fn write_thread_locals(image: &mut Image, layout: &Layout, at: usize) -> usize {
    let (block, address) =
        (layout.part(Part::ThreadLocals), |offset: u32| U64::new(LittleEndian, offset.into()));
    let alignment = pe::IMAGE_SCN_ALIGN_1BYTES * (layout.thread_alignment.ilog2() + 1);
    let directory = pe::ImageTlsDirectory64 {
        start_address_of_raw_data: address(block.start),
        end_address_of_raw_data: address(block.end),
        address_of_index: address(layout.part(Part::Variables).start),
        characteristics: word(alignment as usize),
        ..zeroed()
    };
    // Those three addresses come first.
    image.pointers.extend([0, 8, 16].map(|offset| at as u32 + offset));
    write(image, at, pod::bytes_of(&directory))
}

/// Returns the size of the directory with its lists.
fn write_exports(
    image: &mut Image,
    layout: &Layout,
    at: usize,
    exports: &[(&str, Place)],
) -> usize {
    let (count, lists) = (exports.len(), at + size_of::<pe::ImageExportDirectory>());
    let (first_name, mut names) = (lists + count * EXPORT_SIZE, format!("{NAME}\0"));
    let addresses =
        Vec::from_iter(exports.iter().map(|it| word(layout.offset(it.1).unwrap_or(0) as usize)));
    let places = Vec::from_iter(exports.iter().map(|(name, _)| {
        let place = word(first_name + names.len());
        names.extend([name, "\0"]);
        place
    }));
    let positions = Vec::from_iter((0..count).map(|position| half(position as u16)));
    let directory = pe::ImageExportDirectory {
        name: word(first_name),
        base: word(1),
        number_of_functions: word(count),
        number_of_names: word(count),
        address_of_functions: word(lists),
        address_of_names: word(lists + count * 4),
        address_of_name_ordinals: word(lists + count * 8),
        ..zeroed()
    };
    let [addresses, places] = [&addresses, &places].map(|it| pod::bytes_of_slice(it));
    let all = [
        pod::bytes_of(&directory),
        addresses,
        places,
        pod::bytes_of_slice(&positions),
        names.as_bytes(),
    ];
    write(image, at, &all.concat())
}

fn write(image: &mut Image, at: usize, bytes: &[u8]) -> usize {
    image.file[at..][..bytes.len()].copy_from_slice(bytes);
    bytes.len()
}

fn zeroed<T: Pod>() -> T {
    *pod::from_bytes(&[0; 256]).expect("no header is larger, and none needs alignment").0
}

fn half(value: u16) -> U16<LittleEndian> {
    U16::new(LittleEndian, value)
}

fn word(value: usize) -> U32<LittleEndian> {
    U32::new(LittleEndian, value as u32)
}
