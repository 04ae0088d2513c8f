//! Fills in a library's references to the game and to earlier libraries, as Linux's loader would.

#![expect(unsafe_code, reason = "it reads the executable's imports")]

use std::cell::LazyCell;
use std::collections::HashMap;
use std::ptr;

use sideline_common::image::{Definition, Fixup, FixupKind, Image, Import, Source, SymbolId};

use super::frames::probe_stack;
use super::modules::{self, Modules};

/// A definition, and the address of its module.
type Symbol = (Definition, usize);

/// The oldest definition of each symbol of the shared libraries.
#[derive(Default)]
pub struct Binder(HashMap<SymbolId, Symbol>);

impl Binder {
    /// Returns the DLL's file for the address `base`.
    ///
    /// # Safety
    ///
    /// The image must have been linked for this executable.
    pub unsafe fn bind(&self, image: &Image, base: usize) -> Result<Vec<u8>, String> {
        let (executable, modules) = (modules::executable(), LazyCell::new(Modules::list));
        let at_address = |address| (Definition::At(0), address);
        let symbols = image.imports.iter().map(|Import { name, source, .. }| match *source {
            _ if name == "__chkstk" => Ok(at_address((probe_stack as *const ()).addr())),
            Source::Executable(definition) => Ok((definition, executable)),
            Source::ImportOfExecutable(offset) => {
                let pointer = ptr::with_exposed_provenance::<usize>(executable + offset as usize);
                // SAFETY: the caller guarantees that the executable has an address there.
                Ok(at_address(unsafe { pointer.read_unaligned() }))
            }
            Source::Own(definition) => Ok((definition, base)),
            Source::Oldest(id, own) => Ok(self.0.get(&id).copied().unwrap_or((own, base))),
            Source::Loaded(id) => (self.0.get(&id).copied())
                .or_else(|| modules.find(name).map(at_address))
                .ok_or_else(|| format!("undefined symbol: {name}")),
        });
        let symbols = symbols.collect::<Result<Vec<Symbol>, _>>()?;

        let (mut file, mut blocks) = (image.file.clone(), HashMap::new());
        image.pointers.iter().for_each(|&at| add(&mut file, at, 8, base));
        for &Fixup { at, import, kind } in &image.fixups {
            let (Import { name, thunk, .. }, (definition, module)) =
                (&image.imports[import as usize], symbols[import as usize]);
            let distance = |to: usize| {
                let distance = to.wrapping_sub(base + at as usize + 4);
                i32::try_from(distance.cast_signed()).is_ok().then_some(distance)
            };
            let value = match (kind, definition) {
                (FixupKind::Address, Definition::At(offset)) => Some(module + offset as usize),
                // Every import has a pointer, and nothing reads that of a thread-local.
                (FixupKind::Address, Definition::ThreadLocal { .. }) => continue,
                (FixupKind::Distance, Definition::At(offset)) => {
                    let address = module + offset as usize;
                    let by_thunk =
                        || distance(base + *thunk as usize).filter(|_| modules::is_code(address));
                    distance(address).or_else(by_thunk)
                }
                (FixupKind::ThreadOffset, Definition::ThreadLocal { offset, .. }) => {
                    Some(offset as usize)
                }
                (FixupKind::ThreadIndex, Definition::ThreadLocal { index, .. }) => match blocks
                    .insert(at, module)
                {
                    None => distance(module + index as usize),
                    Some(earlier) if earlier == module => continue,
                    Some(_) => {
                        return Err(
                            "an optimised function uses both an old and a new thread-local".into(),
                        );
                    }
                },
                _ => None,
            };
            let value = value.ok_or_else(|| format!("`{name}` is out of its reach"))?;
            add(&mut file, at, if kind == FixupKind::Address { 8 } else { 4 }, value);
        }
        Ok(file)
    }

    /// Lets later libraries use the symbols of one that has been loaded at `base`.
    pub fn share(&mut self, image: &Image, base: usize) {
        for &(id, definition) in &image.exports {
            self.0.entry(id).or_insert((definition, base));
        }
    }
}

/// Adds to the little-endian number of `size` bytes at this offset.
fn add(file: &mut [u8], at: u32, size: usize, value: usize) {
    let (place, mut wide) = (&mut file[at as usize..][..size], [0; size_of::<usize>()]);
    wide[..size].copy_from_slice(place);
    place.copy_from_slice(&usize::from_le_bytes(wide).wrapping_add(value).to_le_bytes()[..size]);
}
