use std::fs;
use std::path::Path;
use std::process::Command;

use expect_test::{Expect, expect};
use sideline_common::messages::build_record::{BuildRecord, StampedCrate, StampedFile};

use super::{Crates, Reader, Reading};
use crate::codegen::{self, memory::Memory};
use crate::complete::standard::StandardDocs;
use crate::game::GameInfo;

const FILES: [(&str, &str); 6] = [
    (
        "engine/lib.rs",
        r#"
        mod shapes;
        #[cfg(feature = "absent")] pub mod absent;
        #[path = "odd name.rs"] mod more;
        pub mod prelude {
            pub use crate::shapes::{ring::Ring as Circle, *};
            pub use std::collections::*;
            pub use crate::f32::{self, *};
        }
        mod chosen { pub mod quad { pub struct Quad { pub w: u8 } pub fn quad() {} } }
        pub mod f32 { use crate::chosen::*; pub use quad::{quad, Quad}; }
        pub mod other { pub struct Ring; impl Ring { pub fn of_namesake(&self) {} } }
        "#,
    ),
    (
        "engine/shapes/mod.rs",
        "pub(crate) mod ring;
        use std::fmt::Debug;
        pub enum Side { Left(u8, u8), #[cfg(test)] Tested }
        pub trait Sized2 { fn area(&self) -> f32 { 0.0 } }
        pub type Hoop = ring::Ring;
        #[doc(hidden)] pub fn hidden() {}",
    ),
    (
        "engine/shapes/ring.rs",
        "\u{feff}/// A [`Ring`].\r
        pub struct Ring { pub radius: f32, secret: u8, pub on_hit: fn(u8) }\r
        impl super::Sized2 for Ring {}\r\n",
    ),
    (
        "engine/odd name.rs",
        r#"use crate::shapes::ring::*;
        #[cfg(unknown)] #[path = "lib.rs"] mod cycle;
        impl
            Ring
        {
            pub const UNIT: u8 = 1;
            /// Makes it larger.
            pub fn grow<T>(
                &mut self, // It changes.
                by: T,
            ) -> &mut Self where T: Copy { self }
            fn private(&self) {}
            #[cfg(all(feature = "absent", unknown))] pub fn absent(&self) {}
            #[cfg(any(feature = "absent", feature = "present"))] pub fn present() {}
            #[deprecated] pub fn old(&self) {}
        }"#,
    ),
    ("prelude/lib.rs", "pub struct Side;"),
    (
        "game/lib.rs",
        "pub use engine::prelude::*;
        pub struct Coin(pub Circle);
        impl std::ops::Deref for Coin { type Target = Circle; fn deref(&self) -> &Circle { &self.0 } }
        pub trait Spin { fn spin(self); }
        impl Spin for Circle { fn spin(self) {} }
        mod deep {
            pub struct Unnamed { pub depth: u8 }
        }
        macro_rules! declare { (pub struct $name:ident: $kind:ty) => { pub struct $name(pub $kind); } }
        declare!(pub struct Made: u8);",
    ),
];

/// Builds the crates with the real rustc, in the layout of cargo's folder.
fn game_in(home: &Path) -> GameInfo {
    let (text, deps) = (|it: &Path| &*it.display().to_string().leak(), home.join("debug/deps"));
    let fingerprint = (
        "debug/.fingerprint/engine-0000000000000000/lib-engine.json",
        r#"{"features":"[\"present\"]"}"#,
    );
    for (file, content) in FILES.into_iter().chain([fingerprint]) {
        fs::create_dir_all(home.join(file).parent().unwrap()).unwrap();
        fs::write(home.join(file), content).unwrap();
    }
    fs::create_dir(&deps).unwrap();
    let mut externs = Vec::new();
    for (number, (name, folder)) in
        [("engine", "engine"), ("sideline_prelude", "prelude"), ("game", "game")]
            .into_iter()
            .enumerate()
    {
        let mut rustc = Command::new("rustc");
        rustc.args([
            &format!("{folder}/lib.rs"),
            "--crate-name",
            name,
            &format!("-Cextra-filename=-{number:016}"),
        ]);
        rustc.args(
            "--edition=2021 --crate-type=rlib --emit=metadata,dep-info -Awarnings".split(' '),
        );
        rustc.args(["--out-dir=debug/deps", "-Ldebug/deps", "--cfg=feature=\"present\""]);
        assert!(
            rustc
                .args((name == "game").then_some("--extern=engine"))
                .current_dir(home)
                .status()
                .unwrap()
                .success()
        );
        let path = text(&deps.join(format!("lib{name}-{number:016}.rmeta")));
        let files = vec![StampedFile { path, size: 0, modified_nanos: 0, checksum: 0 }].leak();
        externs.extend((name != "engine").then_some(StampedCrate { name, files }));
    }
    let record = BuildRecord {
        manifest_folder: Some(text(home)),
        dependency_folders: vec![text(&deps)].leak(),
        externs: externs.leak(),
        ..BuildRecord::UNRECORDED
    };
    let (prelude, prelude_globs) = ("use ::game::*;".into(), vec!["::game::*".into()]);
    let mut game = GameInfo::for_tests();
    (game.record, game.prelude, game.prelude_globs) =
        (Box::leak(record.into()), prelude, prelude_globs);
    game
}

fn check(paths: &[&str], expected: Expect) {
    let home = tempfile::Builder::new().prefix("é ").tempdir().unwrap();
    let game = game_in(home.path());
    let (crates, standard) = (Crates::of(&game, None), StandardDocs::of(&game));
    let mut rows = Vec::new();
    for path in paths {
        let file = codegen::documenting(path, &Memory::default(), &game);
        match Reader::read((&crates, &standard), &file, Some(path)) {
            Reading::Nothing => rows.push(format!("{path} is nothing")),
            Reading::Unknown => rows.push(format!("{path} is unknown")),
            Reading::Page(page) => {
                rows.push(format!("{path} {:?}", page.doc));
                rows.extend(page.members.iter().map(|it| {
                    format!("  {} {} `{}` {}", it.kind, it.label, it.detail, it.doc)
                        .trim_end()
                        .into()
                }));
                rows.extend(
                    page.extensions
                        .iter()
                        .map(|(name, it)| format!("  {name} gets {}", it[0].label)),
                );
            }
        }
    }
    expected.assert_eq(&rows.join("\n"));
}

#[test]
fn a_type_has_its_visible_members_from_all_files_of_its_crate() {
    check(
        &["Circle", "Side", "engine::other::Ring"],
        expect![[r#"
            Circle "A Ring."
              field radius `radius: f32`
              field on_hit `on_hit: fn(u8)`
              constant UNIT `const UNIT: u8`
              method grow `fn grow<T>(&mut self, by: T) -> &mut Self` Makes it larger.
              function present `fn present()`
              method area `fn area(&self) -> f32`
            Side ""
              variant Left `Left(u8, u8)`
            engine::other::Ring ""
              method of_namesake `fn of_namesake(&self)`"#]],
    );
}

#[test]
fn aliases_derefs_and_types_out_of_scope_are_followed() {
    check(
        &["Hoop", "Coin", "Unnamed"],
        expect![[r#"
            Hoop "A Ring."
              field radius `radius: f32`
              field on_hit `on_hit: fn(u8)`
              constant UNIT `const UNIT: u8`
              method grow `fn grow<T>(&mut self, by: T) -> &mut Self` Makes it larger.
              function present `fn present()`
              method area `fn area(&self) -> f32`
            Coin ""
              field 0 `0: Circle`
              field radius `radius: f32`
              field on_hit `on_hit: fn(u8)`
              method grow `fn grow<T>(&mut self, by: T) -> &mut Self` Makes it larger.
              method area `fn area(&self) -> f32`
            Unnamed ""
              field depth `depth: u8`"#]],
    );
}

#[test]
fn a_module_lists_what_a_glob_would_import() {
    check(
        &["game"],
        expect![[r#"
            game ""
              type Coin `struct Coin`
              type Spin `trait Spin`
              type Made ``
              module f32 `mod f32`
              type Circle `struct Ring` A Ring.
              type Quad `struct Quad`
              function quad `fn quad()`
              type Side `enum Side`
              type Sized2 `trait Sized2`
              type Hoop `type Hoop`
              Circle gets spin"#]],
    );
}

#[test]
fn what_a_macro_may_declare_is_unknown_rather_than_nothing() {
    check(
        &["Made", "Missing", "engine::absent", "engine::prelude::Missing"],
        expect![[r#"
            Made is unknown
            Missing is unknown
            engine::absent is nothing
            engine::prelude::Missing is nothing"#]],
    );
}

#[test]
fn a_module_hides_no_primitive_and_a_function_no_module() {
    // The primitive is unknown because this game has no toolchain with documentation.
    check(
        &["f32", "Quad"],
        expect![[r#"
        f32 is unknown
        Quad ""
          field w `w: u8`"#]],
    );
}
