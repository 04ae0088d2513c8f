//! Finds the functions that rustc links into each library anew, such as the division of 128-bit numbers.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::{fs, io};

use object::read::archive::ArchiveFile;

pub struct Builtins {
    archive: Vec<u8>,
    /// The bytes of the object file that defines each symbol.
    members: HashMap<Vec<u8>, Range<usize>>,
}

impl Builtins {
    pub fn read(sysroot: &Path, target: &str) -> io::Result<Self> {
        let folder = sysroot.join("lib").join("rustlib").join(target).join("lib");
        let is_wanted =
            |name: &str| name.starts_with("libcompiler_builtins-") && name.ends_with(".rlib");
        let file =
            fs::read_dir(folder)?.flatten().find(|it| is_wanted(&it.file_name().to_string_lossy()));
        let archive = fs::read(file.ok_or(io::ErrorKind::NotFound)?.path())?;
        let members = index(&archive).map_err(io::Error::other)?;
        Ok(Self { archive, members })
    }

    pub(super) fn object_with(&self, symbol: &str) -> Option<&[u8]> {
        self.archive.get(self.members.get(symbol.as_bytes())?.clone())
    }
}

fn index(content: &[u8]) -> object::Result<HashMap<Vec<u8>, Range<usize>>> {
    let archive = ArchiveFile::parse(content)?;
    let entries = archive.symbols()?.into_iter().flatten().map(|symbol| {
        let symbol = symbol?;
        let (start, size) = archive.member(symbol.offset())?.file_range();
        Ok((symbol.name().to_vec(), start as usize..(start + size) as usize))
    });
    entries.collect()
}
