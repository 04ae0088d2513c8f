//! Mistakes that would hold up the game for longer than one time limit.

use serde_json::json;
use sideline_harness::processes::wait_for;

use crate::declarations::check_values;
use crate::start;

#[test]
fn an_endless_iterator_is_interrupted_when_only_std_consumes_it() {
    let (_folder, mut game) = start();
    game.value(":timeout 50ms");
    game.value("let ring = [1].into_iter().cycle(); let open = 0u64..; fn all() -> impl Iterator<Item = u64> { 0.. }");
    game.value("fn last(items: impl Iterator) { items.last(); }");
    game.value("use std::iter::repeat as again; fn size<T>(_: T) -> usize { size_of::<T>() }");
    game.value("struct Ids { free: std::ops::RangeFrom<u64> } let ids = Ids { free: 0.. }; let pair = (0u64.., -2i8);");
    game.value("let list = vec![0u64..];");
    for line in [
        "{ let (all, step) = (0u64.., -1i8); let _ = step.abs(); all.last() }",
        "{ let Ids { free } = Ids { free: 0.. }; free.last() }",
        "if let Some(all) = Some(0u64..) { all.last(); }",
        "match Some(0u64..) { Some(all) => all.last(), None => None }",
        "{ let some = [0u64..]; some.into_iter().flatten().last() }",
        "{ let mut some = vec![0u64..]; some.pop().unwrap().last() }",
        "list[0].clone().last()",
        "for all in list.clone() { all.last(); }",
        "list.iter().for_each(|all| _ = all.clone().last())",
        "list.iter().flat_map(|all| all.clone()).last()",
        "ids.free.clone().last()",
        "pair.0.clone().last()",
        "Ids { free: 0.. }.free.last()",
        "{ let nested = ((0u64.., 'a'), -1i8); let _ = nested.1.abs(); nested.0.0.last() }",
        "(0u64..).sum::<u64>()",
        "names.iter().cycle().count()",
        "names.iter().cycle().nth(usize::MAX)",
        "std::iter::repeat(None::<u8>).flatten().next()",
        "std::iter::repeat_with(String::new).last()",
        "(0..u64::MAX).rev().step_by(2).count()",
        "std::iter::empty().chain(0u64..).max()",
        "println!(\"{:?}\", ring.clone().max())",
        "open.clone().last()",
        "all().last()",
        "last(0u64..)",
        "fastrand::u32(0..u32::MAX); (0u64..).last()",
        "{ struct Turn; impl Turn { fn cycle(self) {} } Turn.cycle(); (0u64..).last() }",
        "(0u64..).by_ref().last()",
        "{ let mut all = 0u64..; (&mut all).last() }",
        "Iterator::cycle([1].iter()).count()",
        "{ use std::iter::repeat as rep; rep(1).map(i32::abs).max() }",
        "again(1).map(i32::abs).max()",
        "{ let make = std::iter::repeat; make(1).map(i32::abs).max() }",
        "[0u64..].into_iter().flatten().last()",
        "vec![Some(0u64..)].into_iter().flatten().flatten().last()",
        "(0..3u64).flat_map(|from| from..).last()",
        "(0..3).flat_map(std::iter::repeat).max()",
        "(if score == 0 { 0u64.. } else { 1.. }).last()",
        "for all in [0u64..] { all.last(); }",
        "std::io::copy(&mut std::io::repeat(0), &mut std::io::sink())",
        "resources.insert(\"sum\", (0u64..).sum::<u64>())",
    ] {
        let answer = game.eval(line);
        assert!(
            answer.status == "interrupted" && answer.diagnostics.len() == 1,
            "{line}\n{answer}"
        );
    }
    check_values(
        &mut game,
        &[
            (
                "(&names[1..], (1..).contains(&3), (0..u64::MAX).last(), \"a\".repeat(2))",
                "([\"bo\"], true, Some(18446744073709551614), \"aa\")",
            ),
            (r#"resources.insert("even", (0u8..).step_by(2));"#, ""),
            (
                r#"resources.get_mut::<std::iter::StepBy<std::ops::RangeFrom<u8>>>("even")?.nth(1)"#,
                "Some(2)",
            ),
            (
                "std::any::type_name_of_val(&std::iter::repeat(1u8)).ends_with(\"::Repeat<u8>\")",
                "true",
            ),
            ("(size(5u8..), [1.., 2..].map(|range| range.start))", "(1, [1, 2])"),
            (
                "(pair.1.abs(), ids.free.start.pow(2), pair.0.clone().step_by(2).nth(3))",
                "(2, 0, Some(6))",
            ),
            ("(0..).zip(std::iter::repeat('a')).nth(2)", "Some((2, 'a'))"),
            ("let (from, mut back) = (1usize.., 0..5); back.nth_back(1)", "Some(3)"),
            ("(back.len(), &\"abc\"[from.clone()])", "(3, \"bc\")"),
            ("list.iter().map(|all| all.start.pow(2)).collect::<Vec<_>>()", "[0]"),
            (
                "let plain: std::iter::Repeat<u8> = std::iter::repeat(1); std::iter::repeat(2)",
                "Repeat { element: 2 }",
            ),
        ],
    );
    assert!(game.eval(":vars").output.contains("let ring: Cycle<IntoIter<i32, 1>>"));
}

#[test]
fn the_tasks_of_a_frame_share_one_limit_and_the_others_go_on() {
    let (_folder, mut game) = start();
    game.value(":timeout 200ms");
    game.value("loop { next_frame().await; score += 1; }");
    game.value(r#"for _ in 0..500 { tasks.spawn("x", async { next_frame().await; loop {} }); }"#);
    let output = game.step(1).output;
    assert_eq!(output.matches("it ran for more than 0.2 s").count(), 1, "{output}");
    assert!(output.contains("tasks that were started along with"), "{output}");
    assert_eq!(game.step(2).output, "");
    assert_eq!(game.value(r#"(score, tasks.named("x").len())"#), "(3, 0)");
}

#[test]
fn tasks_that_multiply_end_together() {
    let (_folder, mut game) = start();
    for pause in ["", "next_frame().await;"] {
        let started = game.eval(&format!(
            "fn double(tasks: Tasks) {{ tasks.clone().spawn(\"d\", async move {{ {pause} double(tasks.clone()); double(tasks); }}); }} \
             double(tasks.clone());"
        ));
        let output = started.output + &game.step(20).output;
        assert!(output.contains("have ended"), "{output}");
        assert_eq!(game.value(r#"tasks.named("d").len()"#), "0");
    }
}

#[test]
fn the_handlers_of_a_frame_share_one_limit() {
    let (_folder, mut game) = start();
    game.value(":timeout 100ms");
    game.value("type Cx<'a> = Context<'a, sideline_testbed::World>; use std::{thread::sleep, time::Duration};");
    let relay = |from: &str, to: &str| {
        format!(
            "events.on({from:?}, |cx: &mut Cx, _: &Event<()>| {{ cx.events.publish({to:?}, ()); sleep(Duration::from_millis(5)) }});"
        )
    };
    game.value(&(relay("ping", "pong") + &relay("pong", "ping")));
    let output = game.eval(r#"events.publish("ping", ());"#).output;
    assert!(output.contains("was still answering its own events"), "{output}");

    game.value(r#"for _ in 0..20 { events.on("go", |_: &mut Cx, _: &Event<()>| loop {}); }"#);
    let output = game.eval(r#"events.publish("go", ());"#).output;
    assert_eq!(output.matches("it ran for more than 0.1 s").count(), 1, "{output}");
    assert_eq!(output.matches("is cancelled").count(), 20, "{output}");
}

#[test]
fn an_interrupt_stops_what_runs_and_nothing_later() {
    let (folder, mut game) = start();
    game.value(":timeout off");
    for (at, before) in ["", "next_frame().await;"].into_iter().enumerate() {
        let sign = folder.path().join(at.to_string());
        let line = format!("{before} score += 1; std::fs::write({sign:?}, \"\")?; loop {{}}");
        let mut id = game.send("eval", json!({ "source": line }));
        if !before.is_empty() {
            id = game.send("step", json!({ "frames": 1 }));
        }
        wait_for(|| sign.exists().then_some(()));
        game.send("interrupt", json!({}));
        let answer = game.answer_to(id);
        assert!(answer.to_string().contains("it was stopped on request"), "{answer}");
    }
    game.call("interrupt", json!({}));
    let slow = "for _ in 0..3 { std::thread::sleep(std::time::Duration::from_millis(80)) } score";
    assert_eq!(game.value(slow), "2");
}

#[test]
fn pins_share_the_frames_limit() {
    let (_folder, mut game) = start();
    game.value(":timeout 200ms");
    for number in 0..3 {
        game.value(&format!(":watch {{ while score > 0 {{}} {number} }}"));
    }
    let output = game.eval("score = 1;").output + &game.step(1).output;
    assert_eq!(output.matches("it ran for more than 0.2 s").count(), 1, "{output}");
    assert_eq!(output.matches("has stopped").count(), 3, "{output}");
}
