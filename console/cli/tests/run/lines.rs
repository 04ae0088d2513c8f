//! What a line can see and do at a frame point.

use serde_json::json;
use sideline_harness::Game;

use crate::project::Project;

#[track_caller]
fn check(game: &mut Game, cases: &[(&str, &str)]) {
    let mut failures = Vec::new();
    for (line, wanted) in cases {
        let answer = game.eval(line);
        let is_met = match wanted.strip_prefix("error: ") {
            Some(part) => answer.message.as_ref().is_some_and(|it| it.contains(part)),
            None => {
                answer.status == "ok"
                    && answer.value.as_deref().unwrap_or("") == *wanted
                    && answer.diagnostics.is_empty()
            }
        };
        failures.extend((!is_met).then(|| format!("{line}\n  wanted {wanted}\n  got {answer:?}")));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn offers(game: &mut Game, source: &str) -> Vec<String> {
    let answer = game.call("complete", json!({ "source": source, "cursor": source.len() }));
    answer.items.into_iter().map(|item| item.label).collect()
}

#[test]
fn private_items_of_every_crate_are_visible() {
    let project = Project::copy_of("keep");
    let mut game = project.start(&[]);
    check(
        &mut game,
        &[
            ("(gate.open, gate.swing(), laws::TOLL, TOLL)", "(true, 12, 9, 9)"),
            (
                "(LIMIT, hiding::LIMIT, crate::open::LIMIT, MADE, odd::place().1)",
                "(2, 1, 2, 77, 2)",
            ),
            ("(Framed::new().secret, hiding::tower::tower(), tower())", "(5, 30, 30)"),
            ("let none: Option<u8> = None; none", "None"),
            ("archer.aim = 10; archer.strength()", "13"),
            ("gate", "Gate { open: false, width: 3 }"),
            ("println!(\"{gate:?}\"); &orders[..2]", "[Rest, March(2, \"east\")]"),
            (
                "format!(\"{:?}\", orders[2]).split(\"0x\").next().unwrap()",
                "\"Hold { banner: Banner { colour: \\\"red\\\" }, for: \"",
            ),
            ("format!(\"{:?}\", orders[2]).ends_with(\"hidden: <Box<dyn Fn()>> }\")", "true"),
            ("let (banner, rest) = (keep::Banner::red(), Order::<u8>::Rest);", ""),
            ("(banner.colour, &rest)", "(\"red\", Rest)"),
            ("{ guards!(Pike { reach: u32 }); Pike { reach: 2 }.strength() }", "2"),
            ("fn width_of(gate: &Gate) -> u8 { gate.width }", ""),
            ("let width = &mut gate.width;", ""),
            ("*width += 1; width_of(&gate)", "4"),
            ("gate.wide", "error: no field `wide` on type `Gate`"),
        ],
    );
    assert!(
        ["open", "swing", "inside"]
            .iter()
            .all(|it| offers(&mut game, "gate.").contains(&it.to_string()))
    );
    assert_eq!(offers(&mut game, "hiding::LIM"), ["LIMIT"]);
    assert_eq!(offers(&mut game, "guard"), ["guards"]);
    assert_eq!(offers(&mut game, "INCL"), ["INCLUDED"]);
    assert!(offers(&mut game, "__").is_empty());
}

#[test]
fn each_local_is_lent_as_freely_as_rustc_allows() {
    let project = Project::copy_of("lender");
    let mut game = project.start(&["--at", &project.place_of("src/main.rs", "in the menu")]);
    check(
        &mut game,
        &[
            (
                "(&ages, &seen, began.elapsed().as_secs() < 600, LIVES, draw(2))",
                "({1: 2}, {4}, true, 3, 4)",
            ),
            ("first = Noisy(\"third\"); title = \"other\"; let kept = title;", ""),
            ("(first.0, kept)", "(\"third\", \"other\")"),
            ("totals.push(9); totals", "[1, 3, 9]"),
            ("words.push(\"three\"); format!(\"{text} {words:?}\").len()", "31"),
            ("text.clear()", "error: cannot borrow `text` as mutable"),
            ("let own = String::new(); words.push(&own);", "error: does not live long enough"),
            ("last", "error: `last` cannot be used here: it borrows from `totals`"),
            ("(failure.to_string(), *guard, *cell.borrow())", "(\"lost\", 5, 5)"),
            ("(&shared.0, *shared.1.read().unwrap())", "(true, 1)"),
            ("late", "error: it may have no value yet"),
            ("twice(1)", "error: has no name that a line could write"),
            ("inner = Inner { 0: inner.0 + 1 }; inner", "Inner(2)"),
            ("next_frame().await; words.len()", "error: a task cannot use it"),
        ],
    );
    assert!(game.eval("nowhere").to_string().contains("lines run at src/main.rs:"));
}

#[test]
fn the_console_follows_the_game_from_point_to_point() {
    let project = Project::copy_of("lender");
    let [menu, play] = ["in the menu", "in play"].map(|text| project.place_of("src/main.rs", text));
    let mut game = project.start(&["--at", &menu, "--at", &play]);
    check(
        &mut game,
        &[(":watch waited", ""), ("let start = waited + 40;", ""), ("let age = &ages[&1];", "")],
    );
    assert!(!game.step(5).output.contains("has stopped"));
    check(
        &mut game,
        &[
            ("(score, self.score, *rounds, title, start)", "(2, 2, 2, \"menu\", 40)"),
            ("events.push(\"more\"); self.log.flush()?; events", "[\"start\", \"more\"]"),
            ("waited", "error: cannot find value `waited`"),
            ("age", "error: `ages`, which is not in scope here"),
            ("Self { score: 7, events: vec![], log: std::io::stderr() }.score", "7"),
            ("loop { next_frame().await; score += 100; *rounds += title.len() as u32; }", ""),
            (":each println!(\"at {score}\")", ""),
        ],
    );
    assert_eq!(game.step(2).output, "round 3\nround 8\nat 103\nat 204\n");
}

#[test]
fn a_script_names_private_items_and_changes_locals() {
    let project = Project::copy_of("keep");
    let mut game = project.start(&["--scripts", "scripts"]);
    assert_eq!(game.eval(":new script toll").status, "ok");
    let body =
        "_cx.game.get_mut::<laws::Gate>(\"gate\").unwrap().width += crate::hiding::LIMIT as u8;";
    project.edit("scripts/toll.rs", "self.seconds += dt;", &format!("self.seconds += dt; {body}"));
    let reloaded = game.reload();
    assert_eq!(reloaded.status, "ok", "{reloaded:?}");
    game.step(4);
    assert_eq!(game.value("gate.width"), "7");
}

#[test]
fn an_old_edition_with_windows_line_ends_works() {
    let project = Project::copy_of("old");
    for (file, text) in project.files() {
        let mark = if file.extension().is_some_and(|it| it == "rs") { "\u{feff}" } else { "" };
        project.write(file, &format!("{mark}{}", text.trim_end().replace('\n', "\r\n")));
    }
    let mut game = project.start(&["--at", &project.place_of("src/deep/deeper.rs", "sleep")]);
    let line = "shape.side += 1; (&shape, square(), crate::shapes::Hidden, Duration::ZERO)";
    assert_eq!(game.value(line), "(Square { side: 3 }, Square { side: 2 }, Hidden, 0ns)");
    assert_eq!(game.value("(super::DEPTH, super::super::shapes::square().side)"), "(1, 2)");
}

#[test]
fn the_records_of_a_game_without_a_logger_reach_the_console() {
    let project = Project::copy_of("old");
    project.edit("Cargo.toml", "[workspace]", "[dependencies]\nlog = \"0.4\"\n[workspace]");
    project.edit("src/main.rs", "mod deep;", "#[macro_use] extern crate log; mod deep;");
    project.edit("src/deep/deeper.rs", "let _ = &shape;", "warn!(\"a frame\"); debug!(\"noise\");");
    let mut game =
        project.start(&["--offline", "--at", &project.place_of("src/deep/deeper.rs", "sleep")]);
    assert_eq!(game.step(1).output, "[WARN 1_old::deep::deeper] a frame\n");
    assert_eq!(game.eval("info!(\"typed\");").output, "[INFO line] typed\n");
}
