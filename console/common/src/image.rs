//! A library for Windows, whose references to the game the runtime has yet to fill in.
//!
//! An executable there cannot export more than 65,535 symbols. So the system's loader binds nothing.
//! The runtime chooses an address within 2 GiB of the executable, which is as far as machine code
//! reaches, writes the final addresses into the library, and then has it loaded at that address.

use std::io::{self, Read};

use serde::{Deserialize, Serialize};

use crate::channel;

/// A 128-bit hash of a symbol's name.
pub type SymbolId = u128;

/// All offsets count from the start of a module in memory.
#[derive(Default, Serialize, Deserialize)]
pub struct Image {
    /// A DLL for the address zero. Each of its bytes is at the same offset in memory.
    #[serde(skip)]
    pub file: Vec<u8>,
    /// How much memory it takes. The rest after the file is zeroes.
    pub size: u32,
    /// The places of its pointers to itself, to which its address must be added.
    pub pointers: Vec<u32>,
    pub imports: Vec<Import>,
    pub fixups: Vec<Fixup>,
    /// What later libraries can import, if this one is shared.
    pub exports: Vec<(SymbolId, Definition)>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Definition {
    At(u32),
    /// A thread-local, at `offset` in its module's block. The number of that block is at `index`.
    ThreadLocal {
        index: u32,
        offset: u32,
    },
}

#[derive(Serialize, Deserialize)]
pub struct Import {
    pub name: String,
    pub source: Source,
    /// The offset of an instruction that jumps to it, for a function that is out of reach.
    pub thunk: u32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Source {
    Executable(Definition),
    /// The executable imports it too, and has its address at this offset.
    ImportOfExecutable(u32),
    Own(Definition),
    /// The oldest shared library that has it, or else this one.
    Oldest(SymbolId, Definition),
    /// The oldest shared library that has it, or else any DLL in the process.
    Loaded(SymbolId),
}

/// A place that refers to an import, by its position in the list. The place holds a number to add.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Fixup {
    pub at: u32,
    pub import: u32,
    pub kind: FixupKind,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum FixupKind {
    /// Eight bytes with its address.
    Address,
    /// Four bytes with the distance from their end to it.
    Distance,
    /// Four bytes with a thread-local's offset in its block.
    ThreadOffset,
    /// Four bytes with the distance to the number of a thread-local's block. The place is listed once
    /// for each thread-local of its function, and all must be in one block.
    ThreadIndex,
}

impl Image {
    /// The DLL comes last and as it is, which is much quicker than encoding it.
    pub fn to_bytes(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        channel::write_frame(&mut bytes, self)?;
        bytes.extend_from_slice(&self.file);
        Ok(bytes)
    }

    pub fn read(input: &mut dyn Read) -> io::Result<Self> {
        let mut image: Self = channel::read_message(input)?;
        input.read_to_end(&mut image.file)?;
        Ok(image)
    }
}
