use expect_test::expect;

use crate::studio::{Studio, source};

const TALKS: &str = r#"fn init(&mut self, cx: &mut Cx) { println!("init {:?} {}", cx.entity(), self.n) } fn update(&mut self, _: &mut Cx, _: f32) { self.n += 1 } fn destroy(&mut self, cx: &mut Cx) { println!("destroy {:?}", cx.entity()) }"#;

#[test]
fn fields_cross_a_reload_by_name() {
    let mut studio = Studio::new();
    let kept = "map: std::collections::BTreeMap<(i8, i8), f32>, inner: Inner, at: Option<std::time::Instant>, #[state(skip)] skipped: u8";
    let inner =
        "#[derive(Debug, Default, serde::Serialize, serde::Deserialize)] struct Inner { v: Vec2 }";
    let fill = r#"fn init(&mut self, _: &mut Cx) { self.map.insert((1, 2), f32::NAN); (self.inner.v.x, self.skipped, self.wider, self.misfit, self.gone) = (1.0, 2, 3, 300, 5) }"#;
    studio.script("a", &format!("{kept}, wider: u8, misfit: u16, gone: u8"), fill, inner);
    studio.reload();
    let show = r#"fn init(&mut self, _: &mut Cx) { println!("{:?}", (&self.added, &self.map, &self.inner, self.skipped, self.wider, self.misfit)) }"#;
    studio.script("a", &format!("added: String, misfit: u8, wider: u64, {kept}"), show, inner);
    studio.reload();
    studio.check(expect![[r#"
        > reload
        > reload
        | ("", {(1, 2): NaN}, Inner { v: Vec2(1.0, 0.0) }, 0, 3, 0)
        | script `a`: the field `at` is reset: its type lacks `Serialize` or `Deserialize`; derive them, or mark it `#[state(skip)]`
        | script `a`: the field `misfit` is reset: its value cannot be read as the new type (invalid value: integer `300`, expected u8)
    "#]]);
}

#[test]
fn two_builds_never_share_a_type() {
    let mut studio = Studio::new();
    let init = r#"fn init(&mut self, cx: &mut Cx) { println!("{}", cx.resources.get::<T>("t").is_ok()); cx.resources.insert("t", T(1)) }"#;
    for field in ["u8", "u128"] {
        studio.script("a", "", init, &format!("#[allow(dead_code)] struct T({field});"));
        assert_eq!(studio.reload().output, "false\n");
    }
}

#[test]
fn each_entity_has_its_own_state() {
    let mut studio = Studio::new();
    studio.script("a", "n: u32", &format!("const GLOBAL: bool = false; {TALKS}"), "");
    studio.reload();
    for command in [":scripts", ":attach a ada", ":attach a ada", ":attach a cy", ":attach b ada"] {
        studio.eval(command);
    }
    studio.step(2);
    studio.eval(":attach a bo");
    studio.step(1);
    studio.edit("scripts/a.rs", "n: u32", "n: u64");
    studio.reload();
    studio.eval(":scripts");
    studio.eval("names.pop();");
    studio.step(1);
    for command in [":disable a", ":enable a", ":detach a ada", ":attach a ada"] {
        studio.eval(command);
    }
    std::fs::remove_file(studio.path("scripts/a.rs")).unwrap();
    studio.reload();
    studio.eval(":scripts");
    studio.check(expect![[r#"
        > reload
        > :scripts
        |   a  waits for `:attach` (scripts/a.rs)
        > :attach a ada
        | init Some(EntityId(0)) 0
        > :attach a ada
        error: script `a` is already attached to `ada`
        > :attach a cy
        error: the game has no entity `cy`
        > :attach b ada
        error: no script is named `b`; did you mean `a`?
        > step 2
        > :attach a bo
        | init Some(EntityId(1)) 0
        > step 1
        > reload
        | destroy Some(EntityId(1))
        | destroy Some(EntityId(0))
        | init Some(EntityId(0)) 3
        | init Some(EntityId(1)) 1
        > :scripts
        |   a  running, on ada, bo (scripts/a.rs)
        > names.pop();
        > step 1
        | destroy Some(EntityId(1))
        > :disable a
        | destroy Some(EntityId(0))
        > :enable a
        | init Some(EntityId(0)) 4
        > :detach a ada
        | destroy Some(EntityId(0))
        > :attach a ada
        | init Some(EntityId(0)) 0
        > reload
        | destroy Some(EntityId(0))
        > :scripts
        |   a  has no file, on ada
    "#]]);
}

#[test]
fn a_broken_or_half_written_file_leaves_the_old_code_running() {
    let mut studio = Studio::new();
    studio.script("a", "n: u32", TALKS, "");
    studio.reload();
    let whole = source("Script", "n: u32", TALKS, "");
    let broken = format!("{whole}fn f() {{ loop {{ for x in rand::all() {{ }} }} }}");
    for text in [b"" as &[u8], &whole.as_bytes()[..60], b"\xff", broken.as_bytes()] {
        studio.write("scripts/a.rs", text);
        studio.reload().assert_fails("compile_error", &[]);
        studio.game.step(1);
    }
    studio.eval(":scripts");
    studio.write("scripts/a.rs", whole);
    studio.reload();
    studio.edit("scripts/a.rs", "n: u32", "n: u8");
    studio.reload();
    studio.check(expect![[r#"
        > reload
        | init None 0
        > reload
        compile_error: scripts/a.rs: a script needs one struct with `#[derive(Default, ScriptState)]` and an `impl Script` for it; helpers go in `shared.rs`
        error: scripts/a.rs: a script needs one struct with `#[derive(Default, ScriptState)]` and an `impl Script` for it; helpers go in `shared.rs`
        > reload
        compile_error: scripts/a.rs:1: this file contains an unclosed delimiter
        error: this file contains an unclosed delimiter
          ┌─ scripts/a.rs:1:61
          │
        1 │ #[allow(unused_imports)] use {sideline_prelude::*, sideline_
          │                              -                              ^
          │                              │
          │                              unclosed delimiter
        > reload
        compile_error: scripts/a.rs: it is not UTF-8; save it in that encoding
        error: scripts/a.rs: it is not UTF-8; save it in that encoding
        > reload
        compile_error: scripts/a.rs:5: cannot find module or crate `rand` in this scope
        error[E0433]: cannot find module or crate `rand` in this scope
          ┌─ scripts/a.rs:5:26
          │
        5 │ fn f() { loop { for x in rand::all() { } } }
          │                          ^^^^ use of unresolved module or unlinked crate `rand`
          │
          = help: you might be missing a crate named `rand`
          = help: if `rand` is a crate, the game must link it: add it to `[dependencies]` in GAME/Cargo.toml, then build and restart the game
        > :scripts
        |   a  running; scripts/a.rs does not build
        > reload
        > reload
        | destroy None
        | init None 4
    "#]]);
}

#[test]
fn an_init_that_panics_is_rolled_back() {
    let mut studio = Studio::new();
    studio.script("a", "n: u32", TALKS, "");
    studio.reload();
    studio.eval(":attach a bo");
    studio.step(3);
    let bad = r#"self.n = 99; cx.events.on_hook("x", |_: &mut Event<u8>| {}); assert!(cx.entity().is_none(), "no"); println!("init"#;
    studio.edit("scripts/a.rs", r#"println!("init"#, bad);
    studio.reload();
    studio.reload();
    studio.eval(":events");
    studio.eval(":scripts");
    studio.check(expect![[r#"
        > reload
        | init None 0
        > :attach a bo
        | init Some(EntityId(1)) 0
        > step 3
        > reload
        | destroy Some(EntityId(1))
        | destroy None
        | init None 99
        | script `a` on `bo` panicked at scripts/a.rs:3: no
        |   The build before it stays, with its state.
        | destroy None
        | init None 3
        | init Some(EntityId(1)) 3
        > reload
        > :events
        | Nothing has subscribed.
        > :scripts
        |   a  running, on bo; the last save of scripts/a.rs is not in
    "#]]);
}

#[test]
fn a_script_that_fails_is_paused_once_and_resumes_with_its_state() {
    for (slip, report) in [
        ("None::<u8>.unwrap();", "panicked at scripts/a.rs:3"),
        (
            "for _ in 0..99_999 { std::thread::sleep(std::time::Duration::from_millis(5)) }",
            "interrupted at scripts/a.rs:3",
        ),
        ("loop {}", "interrupted at scripts/a.rs:3"),
        ("for _ in 0..u64::MAX {}", "interrupted at scripts/a.rs:3"),
        (
            "for _ in 0..99_999 { for _ in 0..99_999 { for _ in 0..99_999 {} } }",
            "interrupted at scripts/a.rs:3",
        ),
        (
            "fn down(n: u8) -> u8 { if n > 0 { down(n) + 1 } else { 0 } } down(1);",
            "overflow the stack",
        ),
        ("fn same(n: u64) -> u64 { n } (0..).map(same).max();", "interrupted at scripts/a.rs:3"),
        ("macro_rules! spin { () => { loop {} } } spin!();", "interrupted at scripts/a.rs:3"),
        ("crate::shared::spin();", "interrupted at scripts/shared.rs:1"),
        ("sideline_testbed::panic_in_the_game();", "(scripts/a.rs) panicked at"),
    ] {
        let mut studio = Studio::new();
        studio.write("scripts/shared.rs", "pub fn spin() { loop {} }");
        let slip = format!("self.n += 1; if self.n == 2 {{ {slip} }}");
        studio.script(
            "a",
            "n: u32",
            &format!("const GLOBAL: bool = false; {}", TALKS.replace("self.n += 1", &slip)),
            "",
        );
        studio.reload();
        // On a slow machine, a short limit would end the recursion before the stack's check does.
        let limit = if report.starts_with("interrupted") { ":timeout 0.3" } else { ":timeout 10" };
        for command in [limit, ":attach a ada", ":attach a bo"] {
            studio.game.value(command);
        }
        let output = studio.step(5).output;
        assert!(output.starts_with("script `a` on `ada` ") && output.contains(report), "{output}");
        assert_eq!(output.matches("paused").count(), 1, "{output}");
        studio.edit("scripts/a.rs", &slip, "self.n += 1");
        assert!(studio.reload().output.contains("init Some(EntityId(0)) 2"));
    }
}

#[test]
fn scripts_share_one_module_and_only_what_depends_on_a_change_is_swapped() {
    let mut studio = Studio::new();
    studio.write("scripts/shared.rs", "pub mod more; pub static CALLS: std::sync::atomic::AtomicU8 = std::sync::atomic::AtomicU8::new(0);");
    studio.write("scripts/shared/more.rs", r#"pub fn hello(who: &str) { println!("hello {who} {}", crate::shared::CALLS.fetch_add(1, std::sync::atomic::Ordering::Relaxed)) }"#);
    studio.write("scripts/name.txt", "b");
    studio.script(
        "a",
        "",
        r#"fn init(&mut self, _: &mut Cx) { crate::shared::more::hello("a") }"#,
        "",
    );
    studio.script("b", "", r#"fn init(&mut self, _: &mut Cx) { crate::shared::more::hello(include_str!("name.txt")) }"#, "");
    studio.reload();
    studio.write("scripts/name.txt", "bee");
    studio.reload();
    studio.edit("scripts/shared/more.rs", "hello {", "hi {");
    studio.reload();
    studio.edit("scripts/shared/more.rs", "&str", "&sttr");
    studio.reload();
    studio.check(expect![[r#"
        > reload
        | hello a 0
        | hello b 1
        > reload
        | hello bee 2
        > reload
        | hi a 0
        | hi bee 1
        > reload
        compile_error: scripts/shared/more.rs:1: cannot find type `sttr` in this scope
        error[E0425]: cannot find type `sttr` in this scope
          ┌─ scripts/shared/more.rs:1:20
          │
        1 │ pub fn hello(who: &sttr) { println!("hi {who} {}", crate::shared::CALLS.fetch_add(1, std::sync::atomic::Ordering::Relaxed)) }
          │                    ^^^^
          │
          = help: a builtin type with a similar name exists:
                pub fn hello(who: &str) { println!("hi {who} {}", crate::shared::CALLS.fetch_add(1, std::sync::atomic::Ordering::Relaxed)) }
    "#]]);
}

#[test]
fn a_file_as_people_save_it_works_like_a_clean_one() {
    let mut studio = Studio::new();
    let text = source("Script", "n: u32", TALKS, "");
    studio.write(
        "scripts/Mön script-2.rs",
        format!("\u{feff}//! Doc.\r\n\r\n{}", text.replace('\n', "\r\n")),
    );
    for ignored in [".#a.rs", "a.rs~", "lib.rs", "build.rs"] {
        studio.write(&format!("scripts/{ignored}"), "not Rust");
    }
    studio.reload();
    studio.eval(":attach Mön script-2 bo");
    studio.edit("scripts/Mön script-2.rs", "self.n += 1", "for _ in 0..1 { self.m += 1 }");
    let broken = studio.game.reload().diagnostics.remove(0);
    assert_eq!((broken.file.as_deref(), broken.line), (Some("scripts/Mön script-2.rs"), 5));
    assert_eq!(text.lines().nth(2).unwrap().find("self.n += 1").unwrap() + 22, broken.column);
    studio.check(expect![[r#"
        > reload
        | init None 0
        > :attach Mön script-2 bo
        | init Some(EntityId(1)) 0
    "#]]);
}

#[test]
fn a_new_script_runs_and_overwrites_nothing() {
    let mut studio = Studio::new();
    for command in
        [":new script door", ":new script door", ":new script ../up", ":new script shared", ":new"]
    {
        studio.eval(command);
    }
    studio.check(expect![[r#"
        > :new script door
        | Wrote scripts/door.rs.
        | door starts after 0.0 s
        | script `door` is loaded
        > :new script door
        error: scripts/door.rs exists already; choose another name
        > :new script ../up
        error: a name is up to 64 small letters, digits and `_`, and starts with a letter, as in `door_2`
        > :new script shared
        error: `shared.rs` has another meaning in the scripts' folder; choose another name
        > :new
        error: write `:new script NAME` or `:new plugin NAME`
    "#]]);
}

#[test]
fn a_panic_in_one_copy_spares_the_others_and_a_hang_is_waited_for_once() {
    let mut studio = Studio::new();
    let destroy = r#"const GLOBAL: bool = false; fn destroy(&mut self, _: &mut Cx) { print!("bye "); panic!() }"#;
    studio.script("a", "", destroy, "impl Drop for S { fn drop(&mut self) { loop {} } }");
    studio.reload();
    for command in [":timeout 0.1", ":attach a ada", ":attach a bo"] {
        studio.game.value(command);
    }
    studio.script("a", "", "", "");
    let output = studio.reload().output;
    assert!(
        output.starts_with("bye bye ") && output.contains("1 more of its entities"),
        "{output}"
    );
}

#[test]
fn a_state_that_is_nested_too_deeply_is_reset() {
    let mut studio = Studio::new();
    let grow = "fn init(&mut self, _: &mut Cx) { for _ in 0..20_000 { self.list = N(Some(Box::new(std::mem::take(&mut self.list))), 0) } }";
    let node =
        "#[derive(Default, serde::Serialize, serde::Deserialize)] struct N(Option<Box<N>>, u8);";
    studio.script("a", "list: N", grow, node);
    studio.reload();
    studio.script("a", "list: N", "", node);
    assert!(
        studio
            .reload()
            .output
            .contains("`list` is reset: it could not be saved: it is nested too deeply")
    );
}

#[test]
fn a_script_can_neither_take_the_consoles_commands_nor_get_another_paused() {
    let mut studio = Studio::new();
    let publish = r#"cx.events.publish("x", ())"#;
    studio.script(
        "a",
        "",
        &format!("fn update(&mut self, cx: &mut Cx, _: f32) {{ loop {{ {publish} }} }}"),
        "",
    );
    studio.script(
        "b",
        "",
        &format!("fn update(&mut self, cx: &mut Cx, _: f32) {{ {publish} }}"),
        "",
    );
    studio.script("c", "", r#"fn init(&mut self, cx: &mut Cx) { cx.add_command("enable", "", |_: &mut S, _, _| todo!()) }"#, "");
    assert!(studio.reload().output.contains("`:enable` is the console's own"));
    studio.step(1);
    assert!(studio.eval(":scripts").output.contains("b  running"));
}

#[test]
fn a_command_that_is_built_in_or_cannot_be_typed_is_reported_and_the_script_runs_on() {
    let mut studio = Studio::new();
    let init = r#"fn init(&mut self, cx: &mut Cx) { for name in ["tasks", "heal all", "2d", ":heal"] { cx.add_command(name, "", |_: &mut S, _, _| Ok("mine".into())) } }"#;
    studio.script("a", "", init, "");
    studio.reload();
    for command in [":tasks", ":heal all", ":new plugin watch", ":new plugin a", ":reload"] {
        studio.eval(command);
    }
    studio.check(expect![[r#"
        > reload
        | A command of script `a` is not added: `:tasks` is the console's own command; choose another name.
        | A command of script `a` is not added: "heal all" cannot be typed as a command; choose a name that starts with a letter and has no spaces.
        | A command of script `a` is not added: "2d" cannot be typed as a command; choose a name that starts with a letter and has no spaces.
        > :tasks
        | There are none. A line that awaits becomes one.
        > :heal all
        | mine
        > :new plugin watch
        error: `:watch` is the console's own command; choose another name
        > :new plugin a
        error: script `a` has that name; choose another
        > :reload
        | Scripts and plugins are up to date.
    "#]]);
}
