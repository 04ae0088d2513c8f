//! Keeps copies of the dependencies' metadata without their lists of generic instances.
//!
//! In order to reuse an instance, rustc first reads the lists of all crates. Bevy's have half a million
//! entries, which takes several times as long as the rest of a line. No stable option prevents that. An
//! instance that is not listed is simply compiled again, so a shorter list changes no behaviour.
//!
//! The format of metadata is private, so it is not assumed. Small crates show where this rustc has put
//! the length of the list, and that it accepts a shorter one. If they do not, nothing is trimmed.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::system::key::Key;

/// The crates whose instances most Bevy lines need. Compiling those again costs more than listing them.
const REUSED: [&str; 4] = ["bevy_app", "bevy_ecs", "bevy_time", "bevy_transform"];

/// A list of this length takes rustc about a third of a millisecond, which is not worth a copy.
const SHORT_LIST: u64 = 500;

/// What the file ends with. Before it are the crate's last fields, as LEB128 numbers.
const END: &[u8] = b"rust-end-file";

/// How many bytes before the end are searched.
const TAIL: u64 = 256;

/// How many instances the sample crate has. No other number near the end is likely to be the same.
const SAMPLE_INSTANCES: u64 = 173;

/// Where the length of the list is, counted in numbers from the end.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Format {
    length_at: usize,
    /// How many flags the file ends with. If a crate has more or fewer, its last fields are different.
    flags: usize,
}

/// One of the last numbers of a file.
struct Number {
    value: u64,
    bytes: Range<u64>,
}

impl Format {
    /// Returns the format of this version of rustc. It is learnt once, and then kept in `folder`.
    pub fn remembered((rustc, version): (&Path, &str), folder: &Path) -> Option<Self> {
        let file = folder.join(format!("format-{}.json", Key::default().with(version)));
        let known = fs::read(&file).ok().and_then(|text| serde_json::from_slice(&text).ok());
        known.or_else(|| {
            fs::create_dir_all(folder).ok()?;
            let format = Self::of(rustc, folder)?;
            fs::write(file, serde_json::to_vec(&format).ok()?).ok().map(|()| format)
        })
    }

    fn of(rustc: &Path, folder: &Path) -> Option<Self> {
        let folder = tempfile::tempdir_in(folder).ok()?;
        let compile = |name: &str, source: &str, options: &[&str]| {
            fs::write(folder.path().join(name), format!("#![no_std] {source}")).ok()?;
            let mut command = Command::new(rustc);
            command.args([name, "--edition=2021", "--crate-type=rlib", "-Ccodegen-units=1"]);
            let ended = command.args(options).env("RUSTC_ICE", "0").current_dir(&folder).output();
            ended.ok()?.status.success().then_some(())
        };
        let calls: String = (0..SAMPLE_INSTANCES).map(|n| format!("generic::<{n}>();")).collect();
        let source = format!("pub fn generic<const N: u64>() {{}} pub fn all() {{ {calls} }}");
        compile("sample.rs", &source, &["--emit=metadata,obj"])?;
        let sample = folder.path().join("libsample.rmeta");
        let numbers = last_numbers(&sample).ok()?;
        let length_at = numbers.iter().position(|it| it.value == SAMPLE_INSTANCES)?;
        let format = Self { length_at, flags: count_flags(&numbers) };

        format.write_trimmed(&sample, &numbers[length_at], &sample).ok()?;
        let source = format!("pub fn user() {{ {} }}", calls.replace("generic", "sample::generic"));
        compile("user.rs", &source, &["--emit=llvm-ir", "--extern=sample=libsample.rmeta"])?;
        // One instance is still listed, and `user` takes its place in the count.
        let code = fs::read_to_string(folder.path().join("user.ll")).ok()?;
        (code.matches("\ndefine ").count() as u64 == SAMPLE_INSTANCES).then_some(format)
    }

    /// Brings `folder` up to date with those of the `originals` that have long lists. The game's `own`
    /// crates keep theirs.
    pub fn trim(self, originals: &[PathBuf], own: &[&str], folder: &Path) -> io::Result<()> {
        for original in originals.iter().filter(|it| it.extension().is_some_and(|it| it == "rmeta"))
        {
            let name = original.file_name().unwrap_or_default();
            let is_of = |kept: &&str| name.to_string_lossy().starts_with(&format!("lib{kept}-"));
            let copy = folder.join(name);
            if !REUSED.iter().chain(own).any(is_of)
                && stamp(&copy) != stamp(original)
                && let Some(length) = self.long_list(&last_numbers(original)?)
            {
                self.write_trimmed(original, length, &copy)?;
            }
        }
        Ok(())
    }

    /// Returns the length of the list, if that is worth trimming.
    fn long_list(self, numbers: &[Number]) -> Option<&Number> {
        // The position of a list follows its length. An empty list has a zero in place of both.
        let [position, length] = numbers.get(self.length_at.checked_sub(1)?..)?.first_chunk()?;
        let is_long = position.value > 0 && length.value > SHORT_LIST;
        (is_long && count_flags(numbers) == self.flags).then_some(length)
    }

    fn write_trimmed(self, original: &Path, length: &Number, copy: &Path) -> io::Result<()> {
        let mut file = NamedTempFile::new_in(copy.parent().unwrap_or(copy))?;
        let mut source = File::open(original)?;
        io::copy(&mut source, file.as_file_mut())?;
        // This is the number one, padded so that nothing moves. A zero would need the position removed.
        let mut one = vec![0x80; (length.bytes.end - length.bytes.start) as usize];
        one[0] |= 1;
        *one.last_mut().expect("a number has a byte") &= 0x7f;
        file.seek(SeekFrom::Start(length.bytes.start))?;
        file.write_all(&one)?;
        file.as_file().set_modified(source.metadata()?.modified()?)?;
        drop(source);
        Ok(file.persist(copy).map(drop)?)
    }
}

/// Removes the copies whose originals are no longer among those in `present`.
pub fn remove_unused(folder: &Path, present: &Path) {
    let copies = fs::read_dir(folder).into_iter().flatten().flatten();
    for copy in copies.filter(|it| it.path().extension().is_some_and(|it| it == "rmeta")) {
        if stamp(&copy.path()) != stamp(&present.join(copy.file_name())) {
            let _ = fs::remove_file(copy.path());
        }
    }
}

fn stamp(file: &Path) -> Option<(u64, std::time::SystemTime)> {
    let facts = fs::metadata(file).ok()?;
    Some((facts.len(), facts.modified().ok()?))
}

fn count_flags(numbers: &[Number]) -> usize {
    numbers.iter().take_while(|it| it.value <= 2).count()
}

/// Returns the numbers that the metadata ends with, the last one first.
fn last_numbers(metadata: &Path) -> io::Result<Vec<Number>> {
    let (mut file, mut tail) = (File::open(metadata)?, Vec::new());
    let mut at = file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL)))?;
    file.read_to_end(&mut tail)?;
    let encoded = tail.strip_suffix(END).unwrap_or_default().split_inclusive(|byte| *byte < 0x80);
    let mut numbers = Vec::from_iter(encoded.map(|bytes| {
        let value = bytes.iter().rev().fold(0, |sum, byte| sum << 7 | u64::from(byte & 0x7f));
        at += bytes.len() as u64;
        Number { value, bytes: at - bytes.len() as u64..at }
    }));
    numbers.reverse();
    Ok(numbers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_list_is_trimmed_and_rustc_prefers_the_copy() {
        let (folder, rustc) = (tempfile::tempdir().unwrap(), Path::new("rustc"));
        let run = |name: &str, source: &str, options: &str| {
            fs::write(folder.path().join(name), source).unwrap();
            let mut command = Command::new(rustc);
            command.args([name, "--edition=2021", "--crate-type=rlib"]).args(options.split(' '));
            assert!(command.current_dir(&folder).status().unwrap().success());
        };
        let calls = |count: u64| String::from_iter((0..count).map(|n| format!("g::<{n}>();")));
        for (name, count) in [("long", 600), ("short", 300), ("none", 0), ("game", 600)] {
            let source = format!("pub fn g<const N: u64>() {{}} pub fn f() {{ {} }}", calls(count));
            run(&format!("{name}.rs"), &source, "--emit=metadata,obj -Cextra-filename=-1");
        }
        run("top.rs", "pub use long::g;", "--emit=metadata,obj --extern=long=liblong-1.rmeta");
        let originals = Vec::from_iter(fs::read_dir(&folder).unwrap().map(|it| it.unwrap().path()));
        let copies = folder.path().join("copies");
        fs::create_dir(&copies).unwrap();
        Format::of(rustc, folder.path()).unwrap().trim(&originals, &["game"], &copies).unwrap();
        let names =
            || Vec::from_iter(fs::read_dir(&copies).unwrap().map(|it| it.unwrap().file_name()));
        assert_eq!(names(), ["liblong-1.rmeta"]);

        let compiled = |folders: &str| {
            let options =
                format!("--emit=llvm-ir -Ccodegen-units=1 --extern=top=libtop.rmeta {folders}");
            run("user.rs", &format!("use top::g; pub fn f() {{ {} }}", calls(600)), &options);
            fs::read_to_string(folder.path().join("user.ll")).unwrap().matches("\ndefine ").count()
        };
        assert_eq!(compiled("-Ldependency=."), 1);
        assert_eq!(compiled("-Ldependency=. -Ldependency=copies"), 600);

        remove_unused(&copies, folder.path());
        assert_eq!(names().len(), 1);
        fs::remove_file(folder.path().join("liblong-1.rmeta")).unwrap();
        remove_unused(&copies, folder.path());
        assert!(names().is_empty());
    }
}
