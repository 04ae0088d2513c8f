//! Edits of the game's own code while it runs.

use std::fs;

use serde_json::json;
use sideline_harness::Game;
use sideline_harness::processes::wait_for;

use crate::project::{Project, Running, all_of};

const COUNTS: &str = "counters::COUNTS.lock().unwrap().clone()";

/// Reloads, and returns what the console has had to say about the edit.
#[track_caller]
pub fn apply(game: &mut Game) -> String {
    let answer = game.reload();
    assert_eq!(answer.status, "ok", "{answer}");
    answer.output
}

fn started(arguments: &[&str]) -> (Project, Game) {
    let project = Project::copy_of("edited");
    let mut game = project.start(arguments);
    assert_eq!(game.step(2).status, "ok");
    (project, game)
}

#[test]
fn a_static_from_the_macro_of_a_dependency_stays_unless_its_type_may_have_changed() {
    // Each function has the text that an edit replaces, and what the static then counts from.
    const CASES: [(&str, &str, &str, u8); 7] = [
        ("() -> u8 { assert!(1 != 2); visits!(u64) as u8 }", "1 != 2", "2 != 3", 2),
        (
            "<T: Default>() -> u8 { let _ = (T::default(), 4); visits!(u64) as u8 }",
            ", 4)",
            ", 5)",
            2,
        ),
        ("() -> u8 { visits!(u16) as u8 }", "(u16)", "(i16)", 0),
        ("() -> u8 { use std::primitive::u32 as T; visits!(T) as u8 }", "u32 as T", "i32 as T", 0),
        ("() -> u8 { outside::println!(usize) as u8 }", "(usize)", "(isize)", 0),
        (
            "() -> u8 { #[cfg(all())] let n = visits!(i8); #[cfg(any())] let n = visits!(u8); n as u8 }",
            "all())] let n = visits!(i8); #[cfg(any",
            "any())] let n = visits!(i8); #[cfg(all",
            0,
        ),
        (
            "() -> u8 { /**/ (|| visits!(u128))() as u8 + (|| visits!(i64))() as u8 * 0 }",
            "/**/",
            "let _ = || ();",
            0,
        ),
    ];
    let project = Project::copy_of("edited");
    let functions = CASES.iter().enumerate().map(|(at, case)| format!("fn case_{at}{}\n", case.0));
    let main = "use outside::visits;
        fn main() { let mut counts = [0; 8]; loop {
            counts = [case_0(), case_1::<u8>(), case_2(), case_3(), case_4(), case_5(), case_6(), visits!(u64) as u8];
            std::hint::black_box(&counts);
        } }\n";
    project.write("src/main.rs", &(main.to_owned() + &String::from_iter(functions)));
    let mut game = project.start(&[]);
    game.step(2);
    CASES.iter().for_each(|(_, old, new, _)| project.edit("src/main.rs", old, new));
    let notes = apply(&mut game);
    game.step(1);
    let expected = Vec::from_iter(CASES.iter().map(|case| case.3 + 1).chain([3]));
    assert_eq!(game.value("counts"), format!("{expected:?}"), "{notes}");
    assert!(notes.contains("case_2::VISITS` is declared by a macro"), "{notes}");
}

fn everything_reaches_new_code_and_state_stays(arguments: &[&str]) {
    let (project, mut game) = started(arguments);
    assert_eq!(game.value("(&seen, coins)"), "([4, 3, 10, 6], 9)");
    project.edit("src/counters.rs", "calls!() + 0", "calls!() + 100");
    project.edit(
        "src/actors.rs",
        "        4\n    }",
        "        40\n    }\n    fn weight(&self) -> u32 { 2 }",
    );
    project.edit("src/actors.rs", "self.0.into()", "self.0.into() * 10");
    project.edit("src/main.rs", "n * 2", "n * 3");
    project.edit("src/main.rs", "b + c", "b * c");
    project.edit("src/main.rs", "-> u32 {\n    1\n", "-> u32 {\n    2\n");
    project.edit("rules/src/lib.rs", "TAX: u32 = 1", "TAX: u32 = 0");
    assert_eq!(apply(&mut game), "");
    game.step(1);
    assert_eq!(game.value("(&seen, coins, frames)"), "([42, 30, 15, 8], 11, 3)");
    assert_eq!(game.value(COUNTS), "[3, 3, 3, 3, 3, 3, 3]");
    assert_eq!(game.value("*counters::TALLY.lock().unwrap()"), "(33, 133)");
    wait_for(|| (game.value("HEARD.load(Relaxed)") == "2").then_some(()));

    // The second patch adds a static, and the third must find that one too.
    project.edit("src/counters.rs", "[1];", "[10];\nstatic ADDED: AtomicU32 = AtomicU32::new(0);");
    project.edit(
        "src/counters.rs",
        "    let step",
        "    ADDED.fetch_add(1, Relaxed);\n    let step",
    );
    assert_eq!(apply(&mut game), "");
    game.step(1);
    project.edit("rules/src/lib.rs", "taxed(coins: u32)", "taxed(coins: u32, rate: f32)");
    project.edit("rules/src/lib.rs", "coins - TAX", "(coins as f32 * rate) as u32 - TAX");
    project.edit("src/main.rs", "taxed(coins + 2)", "taxed(coins, 2.0)");
    project.edit("src/main.rs", "n * 3", "n * 4");
    assert_eq!(apply(&mut game), "");
    game.step(1);
    assert_eq!(game.value(COUNTS), "[23, 23, 23, 23, 23, 23, 5]");
    assert_eq!(game.value("(counters::ADDED.load(Relaxed), coins, seen[2])"), "(2, 26, 20)");
    assert_eq!(
        game.value("(rules::taxed(3, 3.0), rules::ticket(), counters::STEPS)"),
        "(9, 6, [10])"
    );
}

#[test]
fn old_pointers_objects_threads_and_lines_reach_new_code_in_dev() {
    everything_reaches_new_code_and_state_stays(&[]);
}

#[test]
fn old_pointers_objects_threads_and_lines_reach_new_code_in_release() {
    everything_reaches_new_code_and_state_stays(&["--release"]);
}

#[test]
fn an_edit_that_would_read_memory_otherwise_is_refused_by_name() {
    let (project, mut game) = started(&[]);
    let original = project.files();
    for (file, old, new, named) in [
        ("rules/src/lib.rs", "Calm,\n    Angry", "Angry,\n    Calm", "the enum `Mood`"),
        ("rules/src/lib.rs", "DEPTH: usize = 1", "DEPTH: usize = 2", "the struct `Shelf`"),
        ("rules/src/lib.rs", "WIDTH = 1", "WIDTH = 2", "`constant!`"),
        ("rules/src/lib.rs", "SLOTS: usize = 2", "SLOTS: usize = 3", "the struct `Bag`"),
        (
            "src/actors.rs",
            "trait Actor {",
            "trait Actor { fn age(&self) {}",
            "the trait `actors::Actor`",
        ),
        (
            "src/counters.rs",
            "STEPS: [u32; 1] = [1]",
            "STEPS: [u32; 2] = [1, 2]",
            "`counters::STEPS`",
        ),
        ("src/main.rs", "(0u32, START", "(0f32 as i32, START", "the loop in `main`"),
        ("src/main.rs", "    let bag", "    let extra = 1;\n    let bag", "the loop in `main`"),
        ("src/main.rs", "fn double(n: u32)", "fn double<'a>(n: u32)", "signature of `double`"),
        ("Cargo.toml", "\"abort\"", "\"unwind\"", "Cargo.toml has changed"),
    ] {
        project.edit(file, old, new);
        project.edit("src/main.rs", "n * 2", "n * 3");
        game.reload().assert_fails("refused", &[named, ":relaunch"]);
        game.step(1);
        assert_eq!(game.value("(seen[2], double(1))"), "(10, 2)");
        original
            .iter()
            .filter(|it| !it.0.ends_with("Cargo.lock"))
            .for_each(|(file, text)| project.write(file, text));
    }
    // None of these changes a layout, and nothing makes objects of `Named`.
    project.edit(
        "rules/src/lib.rs",
        "pub enum Mood",
        "/// How it feels.\n#[derive(Clone)]\npub enum Mood",
    );
    project.edit("src/actors.rs", "trait Named {", "trait Named { fn age(&self) -> u8 { 9 }");
    project.edit("src/actors.rs", "pub struct Wolf;", "pub struct Wolf;\npub struct Fox(pub u8);");
    apply(&mut game);
    assert_eq!(game.value("(actors::Named::age(&Wolf), actors::Fox(1))"), "(9, Fox(1))");
}

#[test]
fn a_broken_edit_changes_nothing_and_a_relaunch_starts_the_saved_code() {
    let (project, mut game) = started(&[]);
    project.edit("rules/src/lib.rs", "TAX: u32 = 1", "TAX: u32 = 2");
    project.edit("src/main.rs", "n * 2", "n * two");
    let answer = game.reload();
    answer.assert_fails("compile_error", &["src/main.rs:13", "`two`"]);
    let error = &answer.diagnostics[0];
    assert_eq!((error.file.as_deref(), error.line, error.column), (Some("src/main.rs"), 13, 9));
    game.step(1);
    assert_eq!(game.value("(coins, rules::TAX)"), "(10, 1)");

    project.edit("src/main.rs", "n * two", "n * 5");
    project.edit("src/main.rs", "START: u32 = 7", "START: u32 = 70");
    project.edit(
        "src/counters.rs",
        "PLAIN: AtomicU32 = AtomicU32::new(0)",
        "PLAIN: AtomicU32 = AtomicU32::new(9)",
    );
    let notes = apply(&mut game);
    assert!(
        notes.contains("`START` is not used once") && notes.contains("PLAIN` is a static"),
        "{notes}"
    );
    assert_eq!(game.eval(":relaunch").status, "ok");
    game.step(1);
    assert_eq!(game.value("(coins, seen[2])"), "(70, 25)");
}

#[test]
fn a_panic_an_endless_loop_or_an_endless_recursion_in_an_edit_freezes_the_game() {
    let (project, mut game) = started(&["--release"]);
    project.edit("src/main.rs", "n * 2", "None.expect(\"no number\")");
    apply(&mut game);
    let said = game.step(5).output;
    assert!(
        said.contains("The frame panicked at src/main.rs:13") && said.contains("no number"),
        "{said}"
    );
    project.edit("src/main.rs", "None.expect(\"no number\")", "while n > 0 {} 1");
    apply(&mut game);
    let said = game.step(5).output;
    assert!(said.contains("interrupted in the loop at src/main.rs:13"), "{said}");
    game.eval("double(1)").assert_fails("panic", &["interrupted"]);
    project.edit("src/main.rs", "while n > 0 {} 1", "double(n + 1) / double(n + 2)");
    apply(&mut game);
    let said = game.step(5).output;
    assert!(said.contains("overflow the stack in the function at src/main.rs:12"), "{said}");
    project.edit("src/main.rs", "double(n + 1) / double(n + 2)", "n");
    apply(&mut game);
    game.step(1);
    assert_eq!(game.value("(frames, seen[2])"), "(3, 5)");
}

#[test]
fn a_probe_is_a_pin_that_follows_its_row_and_can_freeze() {
    let (project, mut game) = started(&[]);
    let place = project.place_of("rules/src/lib.rs", "coins - TAX");
    game.eval(&format!(":at {place} gold")).assert_fails("compile_error", &["`gold`"]);
    game.eval(":at src/main.rs:1 2").assert_fails("error", &["no function"]);
    game.eval(":at src/main.rs").assert_fails("error", &["FILE:ROW LINE"]);
    game.value(&format!(
        ":at {place} println!(\"has {{coins}}\"); if coins == 13 {{ :freeze }} coins"
    ));
    assert_eq!(game.step(100).output, "has 11\nhas 12\nhas 13\n");
    assert!(game.eval(":watch").output.trim_end().ends_with("13"));

    project.edit(
        "rules/src/lib.rs",
        "    coins - TAX",
        "    let coins = coins + 100;\n    coins - TAX",
    );
    apply(&mut game);
    assert_eq!(game.step(1).output, "has 114\n");
    game.value(":pause 1");
    assert_eq!(game.step(1).output, "");
    game.value(":resume 1");
    assert_eq!(game.step(1).output, "has 316\n");
    game.value(":unwatch 1");
    game.value(&format!(
        ":at {} assert!(frames < 1)",
        project.place_of("src/main.rs", "frames += 1")
    ));
    let said = game.step(2).output;
    assert!(said.contains("has stopped: it panicked") && !said.contains("has 4"), "{said}");
    assert_eq!(game.call("poll", json!({})).status, "ok");
    assert_eq!(game.value("frames"), "10");
}

#[test]
fn a_save_is_applied_without_being_asked_for() {
    let project = Project::copy_of("edited");
    let _game = Running(project.sideline(&["run", "--quiet", "--console=none"]).spawn().unwrap());
    let gives = |wanted: &str| {
        let ended = project.sideline(&["eval", "--value", "seen.get(2)"]).output().unwrap();
        (all_of(&ended).trim() == wanted).then_some(())
    };
    wait_for(|| gives("Some(10)"));
    for (old, new, wanted) in [("n * 2", "n * 3", "Some(15)"), ("n * 3", "n * 4", "Some(20)")] {
        project.edit("src/main.rs", old, new);
        wait_for(|| gives(wanted));
    }
}

#[test]
fn a_body_is_compiled_alone_and_means_what_it_does_in_its_crate() {
    let (project, mut game) = started(&[]);
    let built = || fs::metadata(project.crates_folder()).unwrap().modified().unwrap();
    let before = built();
    let steps = [
        (
            "src/actors.rs",
            "        4\n",
            "        super::double(Named::name(self).len() as u32) + line!()\n",
            "[27, 3, 10, 6]",
        ),
        (
            "src/main.rs",
            "n * 2",
            "n * rules::taxed(START) + module_path!().len() as u32",
            "[49, 3, 36, 6]",
        ),
        ("src/main.rs", "b + c", "b + c + file!().len() as u32", "[49, 3, 36, 17]"),
    ];
    for (file, old, new, seen) in steps {
        project.edit(file, old, new);
        apply(&mut game);
        game.step(1);
        assert_eq!(game.value("seen"), seen);
    }
    assert_eq!((game.value("double(1)"), built()), ("12".into(), before));

    // A whole build keeps the bodies, and later ones see what it has added.
    project.edit("rules/src/lib.rs", "TAX: u32 = 1;", "TAX: u32 = 2;\npub fn tip() -> u32 { 100 }");
    apply(&mut game);
    let before = built();
    project.edit("src/main.rs", "b + c +", "rules::tip() + double(1) + b + c +");
    apply(&mut game);
    game.step(1);
    assert_eq!((game.value("seen"), built()), ("[45, 3, 31, 128]".into(), before));
}

#[test]
fn an_included_file_is_new_and_what_cannot_follow_is_named() {
    let (project, mut game) = started(&[]);
    project.write("rules/src/motto.txt", "second");
    assert_eq!(apply(&mut game), "");
    assert_eq!(game.value("rules::MOTTO"), "\"second\"");

    project.edit("src/main.rs", "HEARD.store(call()", "HEARD.store(call() + 1");
    assert!(apply(&mut game).contains("`listen` may be running its loop"));
    project.edit("src/main.rs", "HEARD.store(call() + 1", "HEARD.store(call()");
    assert_eq!(apply(&mut game), "");
    project.edit(
        "src/actors.rs",
        "impl Named",
        "impl Drop for Wolf { fn drop(&mut self) {} }\nimpl Named",
    );
    assert!(apply(&mut game).contains("`Wolf::drop` is new"));
    project.edit("rules/src/lib.rs", "fn ticket()", "fn number()");
    project.edit("src/counters.rs", "ticket()", "number()");
    assert!(apply(&mut game).contains("`number::LAST` has another path"));
}

#[test]
fn an_engines_frame_has_the_edit_at_once_and_catches_its_panic() {
    let project = Project::copy_of("loops");
    project.write("Cargo.toml", "package = { name = 'game', edition = '2024' }\ndependencies.ggez.path = 'ggez'\n[workspace]");
    project.write("ggez/Cargo.toml", "package = { name = 'ggez', edition = '2024' }");
    project.write("ggez/src/lib.rs", "pub trait EventHandler { fn update(&mut self); }\npub fn run(mut it: impl EventHandler) { loop { it.update() } }");
    project.write("src/main.rs", "struct Game { score: usize }
        fn points(score: usize) -> usize { 1 }
        impl ggez::EventHandler for Game { fn update(&mut self) { self.score += points(self.score); } }
        fn main() { ggez::run(Game { score: 0 }) }");
    let mut game = project.start(&[]);
    game.step(1);
    project.edit("src/main.rs", "{ 1 }", "{ [0, 10][score] }");
    apply(&mut game);
    assert!(game.step(5).output.contains("The frame panicked at src/main.rs:2"));
    project.edit("src/main.rs", "+= points(self.score)", "+= 100");
    apply(&mut game);
    game.step(2);
    assert_eq!(game.value("score"), "211");
}
