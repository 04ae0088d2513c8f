//! Gives each section of the object files its place in the library.

use std::io;
use std::ops::Range;

use object::{File, Object, ObjectSection, Section, SectionFlags, pe};
use sideline_common::image::Definition;

use super::Place;

pub const PAGE: u32 = 4096;

/// The size of what the library has for each import: a jump, and then a pointer to the import.
pub const THUNK_SIZE: u32 = 16;

/// The sections that only a linker, a debugger or a program's start reads.
const LEFT_OUT: [&str; 3] = [".CRT", ".debug", ".llvm"];

/// A run of pages that hold one kind of section.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    /// It starts with the thunks.
    Code,
    /// The constants that have pointers in them.
    Pointers,
    /// It starts with the tables that the system's loader reads.
    Constants,
    /// The table by which a panic finds each function's way of unwinding.
    Functions,
    /// What each thread's block of thread-locals starts as.
    ThreadLocals,
    /// It starts with the number of that block.
    Variables,
    /// The variables that start as zeroes. They take no room in the file.
    Zeroes,
}

pub const PARTS: [Part; 7] = [
    Part::Code,
    Part::Pointers,
    Part::Constants,
    Part::Functions,
    Part::ThreadLocals,
    Part::Variables,
    Part::Zeroes,
];

pub struct Layout {
    /// The part and the offset of each section that is kept, by its object and its number.
    sections: Vec<Vec<Option<(Part, u32)>>>,
    parts: Vec<Range<u32>>,
    /// The largest alignment among the thread-locals.
    pub thread_alignment: u32,
    pub size: u32,
}

impl Layout {
    /// `unused` are the places of statics that the library need not have.
    pub fn new(
        objects: &[File<'_>],
        unused: &[Place],
        imports: usize,
        tables: usize,
    ) -> io::Result<Self> {
        let parts_of = |object: &File<'_>| Vec::from_iter(object.sections().map(|it| part_of(&it)));
        let mut kinds = Vec::from_iter(objects.iter().map(parts_of));
        // Sections are numbered from one.
        for place in unused.iter().filter(|it| is_alone(&objects[it.object], it)) {
            kinds[place.object][place.section.0 - 1] = None;
        }
        let mut sections = Vec::from_iter(kinds.iter().map(|it| vec![None; it.len() + 1]));
        let (mut parts, mut end, mut thread_alignment) = (Vec::new(), u64::from(PAGE), 1);
        for part in PARTS {
            let start = end;
            end += match part {
                Part::Code => imports as u64 * u64::from(THUNK_SIZE),
                Part::Constants => tables as u64,
                Part::Variables => size_of::<u32>() as u64,
                _ => 0,
            };
            for ((object, kinds), places) in objects.iter().zip(&kinds).zip(&mut sections) {
                for (section, _) in object.sections().zip(kinds).filter(|it| *it.1 == Some(part)) {
                    let offset = end.next_multiple_of(section.align());
                    places[section.index().0] = Some((part, offset as u32));
                    end = offset + section.size();
                    if part == Part::ThreadLocals {
                        thread_alignment = thread_alignment.max(section.align() as u32);
                    }
                }
            }
            parts.push(start as u32..end as u32);
            end = end.next_multiple_of(PAGE.into());
        }
        let too_large = |_| io::Error::other("its code and its statics take more than 2 GiB");
        let size = i32::try_from(end).map_err(too_large)?.cast_unsigned();
        Ok(Self { sections, parts, thread_alignment, size })
    }

    pub fn part(&self, part: Part) -> Range<u32> {
        self.parts[part as usize].clone()
    }

    /// Returns the library's file with the content of each section, and nothing resolved.
    pub fn fill(&self, objects: &[File<'_>]) -> io::Result<Vec<u8>> {
        let mut file = vec![0; self.part(Part::Zeroes).start as usize];
        for (at, object) in objects.iter().enumerate() {
            for (section, start) in self.kept(at, object) {
                let content = section.data().map_err(io::Error::other)?;
                if !content.is_empty() {
                    file[start as usize..][..content.len()].copy_from_slice(content);
                }
            }
        }
        Ok(file)
    }

    /// Returns the sections of the object at this position that are in the library, with their offsets.
    pub fn kept<'a, 'b>(
        &'b self,
        at: usize,
        object: &'b File<'a>,
    ) -> impl Iterator<Item = (Section<'a, 'b>, u32)> {
        object
            .sections()
            .filter_map(move |it| self.sections[at][it.index().0].map(|(_, start)| (it, start)))
    }

    /// Returns `None` for a place in a section that is left out.
    pub fn offset(&self, place: Place) -> Option<u32> {
        Some(self.sections[place.object].get(place.section.0)?.as_ref()?.1 + place.offset)
    }

    pub fn definition(&self, place: Place) -> Option<Definition> {
        let (offset, block) = (self.offset(place)?, self.part(Part::ThreadLocals).start);
        Some(match self.sections[place.object][place.section.0]?.0 {
            Part::ThreadLocals => Definition::ThreadLocal {
                index: self.part(Part::Variables).start,
                offset: offset - block,
            },
            _ => Definition::At(offset),
        })
    }
}

/// Returns whether a symbol has its section to itself.
fn is_alone(object: &File<'_>, place: &Place) -> bool {
    let flags = object.section_by_index(place.section).map(|it| it.flags());
    matches!(flags, Ok(SectionFlags::Coff { characteristics }) if characteristics & pe::IMAGE_SCN_LNK_COMDAT != 0)
}

fn part_of(section: &Section<'_, '_>) -> Option<Part> {
    let (SectionFlags::Coff { characteristics }, name) = (section.flags(), section.name().ok()?)
    else {
        return None;
    };
    let has = |flags: u32| characteristics & flags != 0;
    Some(match name.split('$').next()? {
        _ if has(pe::IMAGE_SCN_LNK_REMOVE | pe::IMAGE_SCN_LNK_INFO) => return None,
        _ if LEFT_OUT.iter().any(|start| name.starts_with(start)) => return None,
        ".pdata" => Part::Functions,
        ".tls" => Part::ThreadLocals,
        ".xdata" => Part::Constants,
        _ if has(pe::IMAGE_SCN_MEM_EXECUTE) => Part::Code,
        _ if has(pe::IMAGE_SCN_CNT_UNINITIALIZED_DATA) => Part::Zeroes,
        _ if has(pe::IMAGE_SCN_MEM_WRITE) => Part::Variables,
        _ if section.relocations().next().is_some() => Part::Pointers,
        _ => Part::Constants,
    })
}
