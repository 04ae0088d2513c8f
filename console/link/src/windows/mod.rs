//! Links libraries for x86-64 Windows. No linker can bind one to the internals of a running program, so
//! this makes an [`Image`], in which the runtime fills those references in.

mod builtins;
mod dll;
mod layout;
mod references;
mod symbol_table;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use object::{File, Object, ObjectSymbol, SectionIndex, Symbol};
use sideline_common::image::Image;

pub use self::builtins::Builtins;
use self::layout::Layout;
use self::references::References;
pub use self::symbol_table::SymbolTable;
use self::symbol_table::id_of;
use crate::objects::POINTER_PREFIX;
use crate::plan::{Plan, RUNTIME_PREFIX};

/// What libraries are linked against.
pub struct Linker {
    /// It is empty if the game's crates are in a DLL, whose exports the runtime searches.
    pub executable: Arc<SymbolTable>,
    pub builtins: Builtins,
}

/// The object files, and the first definition of each of their global symbols.
#[derive(Default)]
struct Inputs<'a> {
    objects: Vec<File<'a>>,
    defined: HashMap<&'a str, Place>,
}

#[derive(Clone, Copy)]
struct Place {
    object: usize,
    section: SectionIndex,
    offset: u32,
}

impl Linker {
    /// Returns the content of the library's file. The plan's objects are in `folder`.
    pub fn link(&self, plan: &Plan, folder: &Path) -> io::Result<Vec<u8>> {
        let contents = plan.objects.iter().map(|name| fs::read(folder.join(name)));
        let (contents, mut inputs) = (contents.collect::<io::Result<Vec<_>>>()?, Inputs::default());
        contents.iter().try_for_each(|content| inputs.add(content))?;
        let own = inputs.objects.len();
        let imports = self.add_builtins(&mut inputs)? + plan.shared.len();

        let named = inputs.defined.iter().filter(|(_, place)| place.object < own);
        let alias = |name| plan.aliases.get(name).map_or(name, String::as_str);
        let mut exported = Vec::from_iter(named.map(|(&name, &place)| (alias(name), place)));
        exported.sort_unstable_by_key(|(name, _)| *name);
        let mut listed = exported.clone();
        listed.retain(|(name, _)| name.starts_with(RUNTIME_PREFIX));

        let of_executable = plan.shared.iter().filter(|name| self.executable.get(name).is_some());
        let unused =
            Vec::from_iter(of_executable.filter_map(|name| inputs.defined.get(&**name).copied()));
        let layout = Layout::new(&inputs.objects, &unused, imports, dll::size_of_tables(&listed))?;
        let mut image =
            Image { file: layout.fill(&inputs.objects)?, size: layout.size, ..Image::default() };
        References::new(&inputs, &layout, plan, &self.executable).resolve(&mut image)?;
        let definitions =
            exported.iter().filter_map(|&(name, it)| Some((id_of(name), layout.definition(it)?)));
        image.exports = definitions.collect();
        dll::finish(&mut image, &layout, &listed);
        image.to_bytes()
    }

    /// Adds the compiler's helper functions that the objects need. Returns how many imports they have
    /// at most.
    fn add_builtins<'a>(&'a self, inputs: &mut Inputs<'a>) -> io::Result<usize> {
        let (mut done, mut undefined) = (0, HashSet::new());
        while let Some(object) = inputs.objects.get(done) {
            let names = object.symbols().filter(|it| it.is_undefined()).flat_map(|it| it.name());
            for name in Vec::from_iter(names) {
                match self.builtins.object_with(name) {
                    _ if inputs.defined.contains_key(name) => {}
                    Some(content) if self.executable.get(name).is_none() => inputs.add(content)?,
                    _ => _ = undefined.insert(name.strip_prefix(POINTER_PREFIX).unwrap_or(name)),
                }
            }
            done += 1;
        }
        Ok(undefined.len())
    }
}

impl<'a> Inputs<'a> {
    fn add(&mut self, content: &'a [u8]) -> io::Result<()> {
        let object = File::parse(content).map_err(io::Error::other)?;
        for symbol in object.symbols().filter(|it| it.is_global()) {
            let definition = if symbol.is_weak() { default_of(&object, &symbol) } else { None };
            if let Some(place) =
                Place::of(self.objects.len(), definition.as_ref().unwrap_or(&symbol))
            {
                self.defined.entry(symbol.name().map_err(io::Error::other)?).or_insert(place);
            }
        }
        self.objects.push(object);
        Ok(())
    }
}

/// Returns the symbol that stands in for a weak one.
fn default_of<'a, 'b>(object: &'b File<'a>, weak: &Symbol<'a, '_>) -> Option<Symbol<'a, 'b>> {
    let record = match object {
        File::Coff(object) => object.coff_symbol_table().aux_weak_external(weak.index()),
        File::CoffBig(object) => object.coff_symbol_table().aux_weak_external(weak.index()),
        _ => return None,
    };
    object.symbol_by_index(record.ok()?.default_symbol()).ok()
}

impl Place {
    fn of(object: usize, symbol: &Symbol<'_, '_>) -> Option<Self> {
        Some(Self { object, section: symbol.section_index()?, offset: symbol.address() as u32 })
    }
}
