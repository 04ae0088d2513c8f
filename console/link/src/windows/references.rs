//! Resolves the references inside the library, and lists the others for the runtime.

use std::collections::{BTreeSet, HashMap};
use std::io;

use object::{
    Object, ObjectSection, ObjectSymbol, Relocation, RelocationFlags, RelocationTarget, Section,
    Symbol, pe,
};
use sideline_common::image::{Definition, Fixup, FixupKind, Image, Import, Source};

use super::layout::{Layout, Part, THUNK_SIZE};
use super::symbol_table::{SymbolTable, id_of};
use super::{Inputs, Place};
use crate::objects::POINTER_PREFIX;
use crate::plan::{CONSTANTS_BOUNDS, Plan};

/// An indirect jump through the pointer that follows these bytes.
const JUMP: [u8; 8] = [0xff, 0x25, 2, 0, 0, 0, 0xcc, 0xcc];

/// The vtable of a C++ type's description. Catching a panic compares only the types' names.
const TYPE_INFO: &str = "??_7type_info@@6B@";

/// The number of the block that has a module's thread-locals.
const THREAD_INDEX: &str = "_tls_index";

pub struct References<'a> {
    inputs: &'a Inputs<'a>,
    layout: &'a Layout,
    plan: &'a Plan,
    executable: &'a SymbolTable,
    /// The position of each import, by its name.
    imports: HashMap<&'a str, u32>,
}

enum Target {
    Own(u32),
    Import(u32),
}

impl<'a> References<'a> {
    pub fn new(
        inputs: &'a Inputs<'a>,
        layout: &'a Layout,
        plan: &'a Plan,
        executable: &'a SymbolTable,
    ) -> Self {
        Self { inputs, layout, plan, executable, imports: HashMap::new() }
    }

    pub fn resolve(mut self, image: &mut Image) -> io::Result<()> {
        for (at, object) in self.inputs.objects.iter().enumerate() {
            for (section, start) in self.layout.kept(at, object) {
                self.resolve_section(image, at, &section, start).map_err(io::Error::other)?;
            }
        }
        Ok(())
    }

    fn resolve_section(
        &mut self,
        image: &mut Image,
        object: usize,
        section: &Section<'_, '_>,
        start: u32,
    ) -> Result<(), String> {
        let (mut index_places, mut thread_locals) = (Vec::new(), BTreeSet::new());
        for (offset, relocation) in section.relocations() {
            let (at, (kind, symbol)) = (start + offset as u32, self.read(object, &relocation)?);
            let name = symbol.name().unwrap_or_default();
            if name == THREAD_INDEX {
                index_places.push(at);
                continue;
            } else if name == TYPE_INFO {
                continue;
            }
            let target = self.target(image, object, &symbol, kind == pe::IMAGE_REL_AMD64_SECREL);
            let mut fix = |import, kind| image.fixups.push(Fixup { at, import, kind });
            let added =
                match (kind, target.ok_or(format!("`{name}` is in no section of the library"))?) {
                    (pe::IMAGE_REL_AMD64_ADDR64, Target::Own(offset)) => {
                        image.pointers.push(at);
                        add_to_pointer(&mut image.file, at, offset);
                        0
                    }
                    (pe::IMAGE_REL_AMD64_ADDR64, Target::Import(import)) => {
                        fix(import, FixupKind::Address);
                        0
                    }
                    (pe::IMAGE_REL_AMD64_ADDR32NB, Target::Own(offset)) => offset,
                    (pe::IMAGE_REL_AMD64_ADDR32NB, Target::Import(it)) => {
                        image.imports[it as usize].thunk
                    }
                    (pe::IMAGE_REL_AMD64_SECREL, Target::Import(import)) => {
                        fix(import, FixupKind::ThreadOffset);
                        thread_locals.insert(import);
                        0
                    }
                    // The last five kinds count from that many bytes after the place.
                    (pe::IMAGE_REL_AMD64_REL32..=pe::IMAGE_REL_AMD64_REL32_5, target) => {
                        let distance = match target {
                            Target::Own(offset) => offset.wrapping_sub(at + 4),
                            Target::Import(import) => {
                                fix(import, FixupKind::Distance);
                                0
                            }
                        };
                        distance.wrapping_sub((kind - pe::IMAGE_REL_AMD64_REL32).into())
                    }
                    _ => {
                        return Err(format!(
                            "the reference to `{name}` is of the unknown kind {kind}"
                        ));
                    }
                };
            let place =
                image.file[at as usize..].first_chunk_mut().ok_or("a reference is cut off")?;
            *place = u32::from_le_bytes(*place).wrapping_add(added).to_le_bytes();
        }
        // Each function has a section of its own, and reads the number once for all its thread-locals.
        if thread_locals.is_empty() && !index_places.is_empty() {
            return Err("a function reads the number of a block that it does not use".into());
        }
        for at in index_places {
            let kind = FixupKind::ThreadIndex;
            image.fixups.extend(thread_locals.iter().map(|&import| Fixup { at, import, kind }));
        }
        Ok(())
    }

    fn read(
        &self,
        object: usize,
        relocation: &Relocation,
    ) -> Result<(u16, Symbol<'a, 'a>), String> {
        let (RelocationFlags::Coff { typ }, RelocationTarget::Symbol(symbol)) =
            (relocation.flags(), relocation.target())
        else {
            return Err("an object file is not for Windows".into());
        };
        Ok((typ, self.inputs.objects[object].symbol_by_index(symbol).map_err(|it| it.to_string())?))
    }

    /// A thread-local is always an import, since the runtime must know which block it is in.
    fn target(
        &mut self,
        image: &mut Image,
        object: usize,
        symbol: &Symbol<'a, '_>,
        is_thread_local: bool,
    ) -> Option<Target> {
        let name = symbol.name().ok()?;
        let own = match symbol.is_global() {
            true if self.plan.shared.contains(name) => None,
            true => self.inputs.defined.get(name).copied(),
            false => Some(Place::of(object, symbol)?),
        };
        let constants = self.layout.part(Part::Pointers);
        Some(match (own, name.strip_prefix(POINTER_PREFIX)) {
            (Some(place), _) if is_thread_local => {
                let source = Source::Own(self.layout.definition(place)?);
                image.imports.push(Import { name: name.into(), source, thunk: 0 });
                Target::Import(image.imports.len() as u32 - 1)
            }
            (Some(place), _) => Target::Own(self.layout.offset(place)?),
            _ if name == CONSTANTS_BOUNDS[0] => Target::Own(constants.start),
            _ if name == CONSTANTS_BOUNDS[1] => Target::Own(constants.end),
            (None, Some(pointee)) => {
                let import = self.import(image, pointee)?;
                Target::Own(image.imports[import as usize].thunk + JUMP.len() as u32)
            }
            (None, None) => Target::Import(self.import(image, name)?),
        })
    }

    fn import(&mut self, image: &mut Image, name: &'a str) -> Option<u32> {
        if let Some(&known) = self.imports.get(name) {
            return Some(known);
        }
        let (import, source) = (image.imports.len() as u32, self.source_of(name)?);
        let thunk = self.layout.part(Part::Code).start + self.imports.len() as u32 * THUNK_SIZE;
        image.file[thunk as usize..][..JUMP.len()].copy_from_slice(&JUMP);
        image.fixups.push(Fixup {
            at: thunk + JUMP.len() as u32,
            import,
            kind: FixupKind::Address,
        });
        image.imports.push(Import { name: name.into(), source, thunk });
        self.imports.insert(name, import);
        Some(import)
    }

    fn source_of(&self, name: &str) -> Option<Source> {
        let imported = || self.executable.get(&format!("{POINTER_PREFIX}{name}"));
        Some(match (self.inputs.defined.get(name), self.executable.get(name)) {
            (Some(&own), _) if !self.plan.shared.contains(name) => {
                Source::Own(self.layout.definition(own)?)
            }
            (_, Some(found)) => Source::Executable(found),
            (Some(&own), None) => Source::Oldest(id_of(name), self.layout.definition(own)?),
            (None, None) => match imported() {
                Some(Definition::At(pointer)) => Source::ImportOfExecutable(pointer),
                _ => Source::Loaded(id_of(name)),
            },
        })
    }
}

fn add_to_pointer(file: &mut [u8], at: u32, offset: u32) {
    if let Some(place) = file[at as usize..].first_chunk_mut() {
        *place = u64::from_le_bytes(*place).wrapping_add(offset.into()).to_le_bytes();
    }
}
