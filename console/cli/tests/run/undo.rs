//! Taking lines back, in a game whose allocator aborts on a wrong layout.

use fastrand::Rng;
use sideline_harness::Game;

use crate::project::Project;

/// Each `@` becomes a small number.
const LINES: [&str; 22] = [
    "world.wolves.push(wolf(\"W@\"));",
    "world.wolves.retain(|it| it.name.len() % 2 == @ % 2);",
    "world.wolves.reverse();",
    "for it in &mut world.wolves { it.health += @; it.loot.push(\"x\".into()); }",
    "if let Some(it) = world.wolves.last_mut() { it.mood = Mood::Angry { fury: @.0 }; it.name.push('é'); }",
    "world.leader = world.wolves.pop().map(Box::new);",
    "if let Some(ref mut it) = world.leader { it.health = @ }",
    "world.storm();",
    "World::storm(world);",
    "(0..@ * 9).for_each(|it| _ = world.prices.insert(it.to_string(), vec![@; 3]));",
    "world.prices.retain(|name, price| { price.push(@); name.len() > 1 });",
    "world.ranks.insert(@ * 50 + 1, \"new\".into());",
    "world.ranks.retain(|key, _| key % (@ + 2) != 0);",
    "world.marks.insert((@, 'ß'));",
    "world.queue.push_back(@); world.queue.rotate_left(1);",
    "world.queue.push_front(world.queue.len() as u64 + @);",
    "for row in 0..20 { world.tiles[row][row % 3] += @; }",
    "world.tiles[@..].fill([@; 3]); (world.tiles[0][0], world.motto) = (@, \"run\");",
    "world.shared.borrow_mut().push(@);",
    "*world.locked.lock().unwrap() = (@, \"shut\".into());",
    "println!(\"{world:p}\"); world.queue.clear();",
    "world.wolves.insert(0, wolf(\"V@\")); world.wolves[0].health = @; world.wolves.push(wolf(\"U\"));",
];

fn started() -> (Project, Game) {
    let project = Project::copy_of("tuned");
    let game = project.start(&[]);
    (project, game)
}

#[track_caller]
fn run(game: &mut Game, line: &str) -> String {
    let answer = game.eval(line);
    assert_eq!(answer.status, "ok", "{line}: {answer}");
    answer.output
}

#[test]
fn random_lines_are_undone_and_redone_exactly() {
    let ((_project, mut game), mut rng) = (started(), Rng::with_seed(16));
    let mut states = vec![game.value("world.text()")];
    let mut lines = [LINES; 3].concat();
    rng.shuffle(&mut lines);
    for line in lines {
        run(&mut game, &line.replace('@', &rng.u8(1..4).to_string()));
        let state = game.value("world.text()");
        if states.last() != Some(&state) {
            assert!(!run(&mut game, ":undo").contains("The rest"), "{line}");
            assert_eq!(states.last(), Some(&game.value("world.text()")), "{line}");
            run(&mut game, ":redo");
            assert_eq!(game.value("world.text()"), state, "{line}");
            states.push(state);
        }
    }
    assert!(states.len() > 40);
    while game.eval(":undo").status == "ok" {
        let state = game.value("world.text()");
        states.pop_if(|last| *last != state);
        assert_eq!(states.last(), Some(&state));
    }
    assert_eq!(states.len(), 1);
}

#[test]
fn what_the_game_has_done_since_stays() {
    let (_project, mut game) = started();
    run(&mut game, "world.wolves.retain(|it| it.name != \"Birch\"); world.wolves[2].health = 1;");
    game.step(5);
    // Pins are not recorded, so this one stands for the game.
    run(
        &mut game,
        ":each if world.wolves[0].name == \"Ash\" { world.wolves.swap(0, 2); world.wolves.push(wolf(\"Fir\")) }",
    );
    run(&mut game, ":undo");
    let wolves = "world.wolves.iter().map(|it| (&it.name[..1], it.age, it.health))";
    assert_eq!(
        game.value(wolves),
        r#"[("D", 5, 10), ("B", 0, 10), ("C", 5, 10), ("A", 5, 10), ("F", 0, 10)]"#
    );

    // The game's own values inside a dependency's are restored one by one, and its private fields together.
    run(&mut game, "world.pool.all().for_each(|it| it.health = 0);");
    run(&mut game, "world.pool.add(wolf(\"Gale\"));");
    run(&mut game, ":undo");
    run(&mut game, ":each world.pool.add(wolf(\"Hail\"));");
    run(&mut game, ":undo");
    assert_eq!(game.value("Vec::from_iter(world.pool.all().map(|it| it.health))"), "[10, 10]");
    run(&mut game, "world.pool.add(wolf(\"Ivy\"));");
    game.step(1);
    game.eval(":undo").assert_fails("error", &["the game has changed it since"]);
    assert!(game.value("world.pool").ends_with("used: 4 }"));
}

#[test]
fn what_cannot_be_taken_back_is_named_and_nothing_is_half_restored() {
    let (_project, mut game) = started();
    run(&mut game, "world.textures.clear(); frames = 9;");
    let said = run(&mut game, ":undo");
    assert!(said.contains("`world.textures` has a `Texture`") && !said.contains("freed"), "{said}");
    assert_eq!(game.value("(frames, world.textures.len())"), "(0, 0)");
    run(&mut game, "std::io::Read::read(&mut world.file, &mut [0])?;");
    game.eval(":undo").assert_fails("error", &["`world.file` is a `File`"]);

    run(&mut game, "world.wolves.push(wolf(\"Fir\")); frames = 3;");
    run(&mut game, ":each world.wolves.clear();");
    game.eval(":undo").assert_fails("error", &["passed over"]);
    assert_eq!(game.value("frames"), "3");
    game.eval(":undo").assert_fails("error", &["nothing to be undone"]);
}

#[test]
fn a_large_state_is_not_copied_and_a_drag_is_one_step() {
    let (_project, mut game) = started();
    let in_use = |game: &mut Game| {
        game.value("pool::IN_USE.load(std::sync::atomic::Ordering::Relaxed)")
            .parse::<usize>()
            .unwrap()
    };
    run(&mut game, "huge.reserve(9); frames = 1;");
    let before = in_use(&mut game);
    run(&mut game, "for at in 0..500 { huge[at * 999] = 7; }");
    run(&mut game, "huge.push(1);");
    run(&mut game, "world.count() + huge.iter().take(5).count()");
    assert!(in_use(&mut game) < before + (1 << 20));
    run(&mut game, ":undo");
    assert_eq!(run(&mut game, ":undo"), "`for at in 0..500 { huge[at * 999] = 7; }` is undone.\n");
    assert_eq!(game.value("(huge.len(), huge[999], huge[998 * 500])"), "(8388608, 0, 0)");
    run(&mut game, "huge.fill(2);");
    game.eval(":undo").assert_fails("error", &["`huge` is too large"]);

    for value in ["1.0", "2.0", "3.0"] {
        run(&mut game, &format!("/* drag 4 */ speed = {value}; *WIND.lock().unwrap() = {value};"));
    }
    assert!(run(&mut game, ":changes").contains("0.5 → 3.0"));
    run(&mut game, ":undo");
    assert_eq!(game.value("(speed, *WIND.lock().unwrap())"), "(2.5, 0.5)");
    run(&mut game, ":redo");
    assert_eq!(game.value("(speed, *WIND.lock().unwrap())"), "(3.0, 3.0)");
}

#[test]
fn changes_are_listed_reset_and_made_again_after_a_relaunch() {
    let (_project, mut game) = started();
    for line in [
        "speed = 4.0;",
        "speed += 1.0;",
        "rules.title = \"a \\\"b\\\"\".into();",
        "rules.mood = Mood::Tired;",
        "world.wolves[1].health = -2;",
    ] {
        run(&mut game, line);
    }
    run(&mut game, ":changes reset 4");
    let listed = run(&mut game, ":changes");
    assert!(listed.contains("2.5 → 5.0") && listed.lines().count() == 3, "{listed}");
    run(&mut game, ":relaunch");
    assert!(run(&mut game, ":changes").contains("2.5 → 5.0  (from an earlier run)"));
    run(&mut game, ":changes apply");
    assert_eq!(
        game.value("(speed, &rules.title, &rules.mood, world.wolves[1].health)"),
        r#"(5.0, "a \"b\"", Tired, 10)"#
    );
}

const DELICATE: &str = r#"
use std::mem::MaybeUninit;
use std::sync::{Arc, Mutex};

static GRID: Mutex<[i32; 2]> = Mutex::new([1, 2]);

struct Slot { is_full: bool, text: MaybeUninit<String> }

impl Slot {
    fn take(&mut self) -> Option<String> {
        std::mem::take(&mut self.is_full).then(|| unsafe { self.text.assume_init_read() })
    }
}

enum List { Link(u64, Box<List>), End(Box<u64>) }

impl List {
    fn bump(&mut self) {
        if let Self::Link(number, _) = self { *number += 1 }
    }
}

fn main() {
    let mut slot = Slot { is_full: true, text: MaybeUninit::new("full".into()) };
    let mut list = (1..400).fold(List::End(Box::new(0)), |rest, at| List::Link(at, Box::new(rest)));
    let (mut name, mut readers, mut cursor) = (Arc::new("a".to_owned()), Vec::new(), 0usize);
    loop {
        readers.push(name.clone());
        cursor = 1 - cursor;
        std::hint::black_box((&mut slot, &mut list, &mut name, cursor));
    }
}
"#;

#[test]
fn what_could_corrupt_the_game_is_not_taken_back() {
    let project = Project::copy_of("tuned");
    project.write("src/main.rs", DELICATE);
    let mut game = project.start(&[]);
    for (line, reason) in [
        ("Arc::make_mut(&mut name).push('!');", "shares it"),
        ("slot.take();", "cannot be copied"),
        ("list.bump();", "too large"),
        ("GRID.lock().unwrap()[cursor] = 9;", "cannot copy"),
    ] {
        run(&mut game, line);
        game.step(1);
        game.eval(":undo").assert_fails("error", &[reason]);
    }
    assert_eq!(game.value("(&readers[0], slot.take())"), r#"("a!", None)"#);
}
