//! Object files for the systems that are not this one, from the real compiler. `.ci/other-systems`
//! installs their standard libraries and runs these tests.

#![cfg(unix)]

use std::fs;
use std::path::Path;
use std::process::Command;

use object::read::macho::{LoadCommandVariant, MachOFile64};
use object::{Endianness, Object};
use sideline_link::{Format, Plan, objects, unix};

const APPLE: &str = "aarch64-apple-darwin";

const COMPILER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/apple/cc");

fn compile(folder: &Path, target: &str, name: &str, source: &str) -> Vec<u8> {
    fs::write(folder.join("source.rs"), source).unwrap();
    let mut rustc = Command::new("rustc");
    rustc.args([
        "source.rs",
        "--edition=2024",
        "--crate-type=rlib",
        "-Awarnings",
        "--target",
        target,
    ]);
    rustc.args(Format::codegen_option(target).map(|it| format!("-C{it}")));
    assert!(
        rustc.arg(format!("--emit=obj={name}")).current_dir(folder).status().unwrap().success()
    );
    fs::read(folder.join(name)).unwrap()
}

#[test]
#[ignore = "it needs the standard libraries of Windows and macOS"]
fn statics_and_empty_slots_are_found_in_every_format() {
    let folder = tempfile::tempdir().unwrap();
    let source = "pub struct Unique; pub static NAMES: [&str; 1] = [\"constant\"];
        pub trait Bag<T> { fn size(&self) {} fn copies(&self) where T: Clone {} } impl<T> Bag<T> for u8 {}
        pub fn make() -> Box<dyn Bag<ITEM>> { let _ = std::panic::catch_unwind(|| 1); Box::new(1) }";
    for target in [APPLE, "x86_64-pc-windows-msvc", "x86_64-unknown-linux-gnu"] {
        let plain = compile(folder.path(), target, "a.o", &source.replace("ITEM", "u8"));
        let other = source.replace("ITEM", "Unique") + "pub static mut COUNT: u8 = 0;";
        let other = compile(folder.path(), target, "a.o", &other);
        let found = [plain, other]
            .map(|it| [objects::has_mutable_statics(&it), objects::has_empty_vtable_slot(&it)]);
        assert_eq!(found, [[Some(false); 2], [Some(true); 2]], "{target}");
    }
}

#[test]
#[ignore = "it needs the standard library of macOS"]
fn a_patch_for_macos_has_dyld_bind_its_statics_and_not_its_old_functions() {
    let folder = tempfile::tempdir().unwrap();
    let game = "#[unsafe(no_mangle)] pub static mut SCORE: u32 = 1;
        #[unsafe(no_mangle)] pub fn helper() -> u32 { unsafe { of_the_game() + SCORE } }
        #[unsafe(no_mangle)] pub fn update() -> u32 { helper() }
        unsafe extern \"Rust\" { fn of_the_game() -> u32; }
        thread_local!(pub static SEEN: std::cell::Cell<u8> = const { std::cell::Cell::new(0) });
        #[inline] pub fn seen() -> u8 { SEEN.get() }
        pub fn see() { SEEN.set(seen() + 1) }";
    // The first object forwards to the game's allocator, and the game may have one of its own.
    let allocator =
        "#[global_allocator] static ALLOCATOR: std::alloc::System = std::alloc::System;";
    let support =
        include_str!("../../../templates/files/patch_support.rs").replace("{{flags}}", "8");
    compile(folder.path(), APPLE, "game.o", &(game.to_owned() + allocator));
    compile(
        folder.path(),
        APPLE,
        "support.o",
        &(support + &allocator.replace("ALLOCATOR", "FORWARD")),
    );
    let plan = Plan {
        objects: vec!["support.o".into(), "game.o".into()],
        shared: ["SCORE".into()].into(),
        aliases: [("helper", "newest"), ("__sideline_is_stale", "__sideline_00000001")]
            .map(|(old, new)| (old.into(), new.into()))
            .into(),
        is_patch: true,
    };
    assert!(
        unix::command((Format::MachO, COMPILER), &plan, folder.path(), "patch".as_ref())
            .unwrap()
            .status()
            .unwrap()
            .success()
    );

    let content = fs::read(folder.path().join("patch")).unwrap();
    let patch = MachOFile64::<Endianness>::parse(&*content).unwrap();
    let exports = patch.exports().unwrap();
    let is_exported = |name: &str| exports.iter().any(|it| it.name() == name.as_bytes());
    assert!(["_SCORE", "___sideline_parts", "_newest"].into_iter().all(is_exported));
    let bound = patch.macho_load_commands().unwrap().flatten().find_map(|it| match it.variant() {
        Ok(LoadCommandVariant::DyldInfo(tables)) => Some([
            (tables.bind_off, tables.bind_size),
            (tables.lazy_bind_off, tables.lazy_bind_size),
        ]),
        _ => None,
    });
    let bound = bound.unwrap().map(|(start, size)| {
        &content[start.get(patch.endian()) as usize..][..size.get(patch.endian()) as usize]
    });
    let is_bound = |name: &str| String::from_utf8_lossy(&bound.concat()).contains(name);
    assert_eq!(
        ["_SCORE", "SEEN", "_of_the_game", "_helper", "_is_stale", "section$"].map(is_bound),
        [true, true, true, false, false, false]
    );
}
