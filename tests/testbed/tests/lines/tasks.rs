//! Lines that await.

use expect_test::{Expect, expect};

use crate::start;

/// A row that is a number steps so many frames.
fn check(rows: &[&str], expected: Expect) {
    let (_folder, mut game) = start();
    game.value(":timeout 0.3");
    let answer = |row: &&str| {
        let answer = match row.parse() {
            Ok(frames) => game.step(frames),
            Err(_) => game.eval(row),
        };
        format!("> {row}\n{answer}")
    };
    expected.assert_eq(&rows.iter().map(answer).collect::<String>());
    assert!(game.close().success());
}

#[test]
fn the_names_work_on_both_sides_of_an_await() {
    check(
        &[
            r#"score += 1; next_frame().await; let add = move || score + 1; self.score += add(); println!("{score}");"#,
            "score = 10;",
            "1",
            r#"(async { wait(0.1).await; score += 1; }, async { next_frame().await; score *= 2; }).join().await; score"#,
            ":tasks",
            "10",
            r#"tasks.spawn("count", forever(0, async |n| { *n += 1; names[0] = n.to_string(); next_frame().await; }))"#,
            "3",
            "names",
            ":kill count",
            r#"async { r#type }.await"#,
            r#"use std::task::ready; let n = std::future::poll_fn(move |_| std::task::Poll::Ready(ready!(std::task::Poll::Ready(score)))).await; n"#,
            ":tasks",
        ],
        expect![[r#"
            > score += 1; next_frame().await; let add = move || score + 1; self.score += add(); println!("{score}");
            warning: `add` ends with this line: its line awaits, so it belongs to that task
            > score = 10;
            > 1
            | 21
            > (async { wait(0.1).await; score += 1; }, async { next_frame().await; score *= 2; }).join().await; score
            > :tasks
            |     2  (async { wait(0.1).await; score +=…  waits for 0.10 s more, at line:1:10
            |                                             waits for the next frame, at line:1:50
            > 10
            | task 2 `(async { wait(0.1).await; score +=…` gave 43
            > tasks.spawn("count", forever(0, async |n| { *n += 1; names[0] = n.to_string(); next_frame().await; }))
            3
            > 3
            > names
            ["4", "bo"]
            > :kill count
            > async { r#type }.await
            'w'
            > use std::task::ready; let n = std::future::poll_fn(move |_| std::task::Poll::Ready(ready!(std::task::Poll::Ready(score)))).await; n
            warning: `n` ends with this line: its line awaits, so it belongs to that task
            43
            > :tasks
            | There are none. A line that awaits becomes one.
        "#]],
    );
}

#[test]
fn a_task_copies_an_earlier_variable_unless_it_is_mut_or_cannot_be_cloned() {
    check(
        &[
            r#"struct One; let (mut sum, text, one) = (0, "a".to_owned(), One);"#,
            r#"let own = 5; next_frame().await; sum += own; drop(one); println!("{text} {sum}"); wait(1.0).await; sum += 1;"#,
            r#"sum = 100; let text = 7;"#,
            "1",
            "sum",
            "one",
            "own",
            ":forget sum",
            "60",
        ],
        expect![[r#"
            > struct One; let (mut sum, text, one) = (0, "a".to_owned(), One);
            > let own = 5; next_frame().await; sum += own; drop(one); println!("{text} {sum}"); wait(1.0).await; sum += 1;
            warning: `own` ends with this line: its line awaits, so it belongs to that task
            > sum = 100; let text = 7;
            > 1
            | a 105
            > sum
            105
            > one
            compile_error: `one` is gone: an earlier line moved it
            error[E0425]: `one` is gone: an earlier line moved it
              ┌─ line:1:1
              │
            1 │ one
              │ ^^^
            > own
            compile_error: `own` is gone: its line awaits, so it belongs to that task
            error[E0425]: `own` is gone: its line awaits, so it belongs to that task
              ┌─ line:1:1
              │
            1 │ own
              │ ^^^ not found in this scope
            > :forget sum
            > 60
            | task 1 `let own = 5; next_frame().await; s…` panicked at 1:83 of the line `let own = 5; next_frame().await; sum += own; drop(one); println!("{text} {sum}"); wait(1.0).await; sum += 1;`: `sum` is gone, or has another type, since this task began
        "#]],
    );
}

#[test]
fn no_borrow_of_the_game_crosses_an_await() {
    check(
        &[
            "for name in &names { next_frame().await; name.len(); }",
            "next_frame().await; callbacks.push(Box::new(|| score += 1));",
            "next_frame().await; let taken = resources;",
            "macro_rules! later { ($it:expr) => { $it.await } }",
            "let first = &names[0]; later!(next_frame()); next_frame().await; first.len()",
            "next_frame().await; let first = &names[0]; later!(next_frame()); first.len()",
            "names.clear();",
            r#"names.push("cy".into());"#,
            "2",
            ":each next_frame().await",
        ],
        expect![[r#"
            > for name in &names { next_frame().await; name.len(); }
            compile_error: a borrow of the game is held across an `.await`
            error[E0505]: a borrow of the game is held across an `.await`
              ┌─ line:1:22
              │
            1 │ for name in &names { next_frame().await; name.len(); }
              │             ------   ^^^^^^^^^^^^^^^^^^ the game plays on while this waits
              │             │
              │             borrow later used here
              │
              = help: copy or clone what you need first, or look it up again afterwards. An earlier `mut` variable counts as part of the game
            > next_frame().await; callbacks.push(Box::new(|| score += 1));
            compile_error: a borrow of the game escapes the task
            error[E0597]: a borrow of the game escapes the task
              ┌─ line:1:1
              │
            1 │ next_frame().await; callbacks.push(Box::new(|| score += 1));
              │ ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
              │
              = help: keep a copy, as a `move` closure does of each name that it uses. To see later changes, as in `until`, use the closure's parameter
            > next_frame().await; let taken = resources;
            compile_error: cannot move out of `resources` which is behind a mutable reference
            error[E0507]: cannot move out of `resources` which is behind a mutable reference
              ┌─ line:1:33
              │
            1 │ next_frame().await; let taken = resources;
              │                                 ^^^^^^^^^ move occurs because `resources` has type `Resources`, which does not implement the `Copy` trait
              │
              = help: consider borrowing here:
                    next_frame().await; let taken = &resources;
            > macro_rules! later { ($it:expr) => { $it.await } }
            > let first = &names[0]; later!(next_frame()); next_frame().await; first.len()
            compile_error: a borrow of the game is held across an `.await`
            error[E0505]: a borrow of the game is held across an `.await`
              ┌─ line:1:46
              │
            1 │ let first = &names[0]; later!(next_frame()); next_frame().await; first.len()
              │                                              ^^^^^^^^^^^^^^^^^^  ----- borrow later used here
              │                                              │
              │                                              the game plays on while this waits
              │
              = help: copy or clone what you need first, or look it up again afterwards. An earlier `mut` variable counts as part of the game
            > next_frame().await; let first = &names[0]; later!(next_frame()); first.len()
            warning: `first` ends with this line: its line awaits, so it belongs to that task
            > names.clear();
            > names.push("cy".into());
            > 2
            | task 1 `next_frame().await; let first = &n…` panicked: an `.await` inside a macro has held on to the game; write it outside the macro
            > :each next_frame().await
            refused: what is pinned runs in every frame, so it cannot await; enter it as a line, with a loop
        "#]],
    );
}

#[test]
fn a_failure_ends_that_task_alone() {
    check(
        &[
            r#"let _lock = actor("ada").lock().await; next_frame().await; panic!("oh")"#,
            r#"let _lock = actor("ada").lock().await; loop {}"#,
            r#"let _lock = actor("ada").lock().await; "x".parse::<u8>()?;"#,
            r#"struct Loud; impl Drop for Loud { fn drop(&mut self) { panic!("too") } }"#,
            r#"let _loud = Loud; let _lock = actor("ada").lock().await; wait(9.0).await;"#,
            r#"let _lock = actor("ada").lock().await; "the last""#,
            "5",
            ":kill 4",
            "1",
            r#"actor("eve").lock().await;"#,
            "None::<u8>?; next_frame().await;",
            ":kill 4",
        ],
        expect![[r#"
            > let _lock = actor("ada").lock().await; next_frame().await; panic!("oh")
            > let _lock = actor("ada").lock().await; loop {}
            > let _lock = actor("ada").lock().await; "x".parse::<u8>()?;
            > struct Loud; impl Drop for Loud { fn drop(&mut self) { panic!("too") } }
            > let _loud = Loud; let _lock = actor("ada").lock().await; wait(9.0).await;
            > let _lock = actor("ada").lock().await; "the last"
            > 5
            | task 1 `let _lock = actor("ada").lock().aw…` panicked at 1:60 of the line `let _lock = actor("ada").lock().await; next_frame().await; panic!("oh")`: oh
            | task 2 `let _lock = actor("ada").lock().aw…` was interrupted at 1:46 of the line `let _lock = actor("ada").lock().await; loop {}`: it ran for more than 0.3 s; `:timeout` sets the limit
            | task 3 `let _lock = actor("ada").lock().aw…` failed at line:1:40: invalid digit found in string
            > :kill 4
            | task 4 `let _loud = Loud; let _lock = acto…` had ended, and a `Drop` of it panicked at 1:56 of the line `struct Loud; impl Drop for Loud { fn drop(&mut self) { panic!("too") } }`: too
            > 1
            | task 5 `let _lock = actor("ada").lock().aw…` gave "the last"
            > actor("eve").lock().await;
            error: no object is named `eve`
            error: no object is named `eve`
              ┌─ line:1:14
              │
            1 │ actor("eve").lock().await;
              │              ^^^^
            warning: unused `ActorLock` that must be used
              ┌─ line:1:1
              │
            1 │ actor("eve").lock().await;
              │ ^^^^^^^^^^^^^^^^^^^^^^^^^
              │
              = note: the actors are free again as soon as it is dropped
              = help: use `let _ = ...` to ignore the resulting value:
                    let _ = actor("eve").lock().await;
            > None::<u8>?; next_frame().await;
            error: `?` met a `None`
            error: `?` met a `None`
              ┌─ line:1:1
              │
            1 │ None::<u8>?; next_frame().await;
              │ ^^^^^^^^^^^
            > :kill 4
            error: there is no task `4`; `:tasks` lists them
        "#]],
    );
}

#[test]
fn events_conditions_and_other_crates_futures_are_waited_for() {
    check(
        &[
            r#"loop { println!("{}", next_event::<u32>("door/*").await); }"#,
            r#"next_event_with("door/*", |n: &Event<u32>| (**n > 1).then(|| n.name().to_owned())).await"#,
            r#"events.publish("door/a", 1u32); events.publish("door/b", 2u32);"#,
            r#"timeout(0.1, until(|world: &sideline_testbed::World| world.score > 0)).await"#,
            r#"timeout(1.0, until(|world: &sideline_testbed::World| world.score > 0)).await"#,
            "10",
            "score = 1;",
            "let mut polls = 0; std::future::poll_fn(|cx| { polls += 1; cx.waker().wake_by_ref(); if polls < 3 { std::task::Poll::Pending } else { polls.into() } }).await",
            "2",
            ":events",
        ],
        expect![[r#"
            > loop { println!("{}", next_event::<u32>("door/*").await); }
            > next_event_with("door/*", |n: &Event<u32>| (**n > 1).then(|| n.name().to_owned())).await
            > events.publish("door/a", 1u32); events.publish("door/b", 2u32);
            | 1
            | 2
            | task 2 `next_event_with("door/*", |n: &Eve…` gave "door/b"
            > timeout(0.1, until(|world: &sideline_testbed::World| world.score > 0)).await
            > timeout(1.0, until(|world: &sideline_testbed::World| world.score > 0)).await
            > 10
            | task 3 `timeout(0.1, until(|world: &sideli…` gave None
            > score = 1;
            > let mut polls = 0; std::future::poll_fn(|cx| { polls += 1; cx.waker().wake_by_ref(); if polls < 3 { std::task::Poll::Pending } else { polls.into() } }).await
            warning: `polls` ends with this line: its line awaits, so it belongs to that task
            > 2
            | task 4 `timeout(1.0, until(|world: &sideli…` gave Some(())
            | task 5 `let mut polls = 0; std::future::po…` gave 3
            > :events
            |     4  door/*  event of u32, task 1 `loop { println!("{}", next_event::…`, priority -1
        "#]],
    );
}

#[test]
fn handles_are_equal_for_one_object_and_locks_report_a_cycle() {
    check(
        &[
            r#"let bo = actor("bo");"#,
            r#"(bo == actor("bo"), bo == actor("ada"), bo.entity())"#,
            r#"names[1] = "renamed".into();"#,
            r#"(bo == actor("renamed"), bo == actor("bo"))"#,
            r#"let _a = actor("ada").lock().await; wait(0.0).await; let _b = bo.lock().await;"#,
            r#"let _b = bo.lock().await; wait(0.0).await; let _a = actor("ada").lock().await;"#,
            r#"let _both = lock_all([&bo, &actor("ada")]).await; "both""#,
            "30",
            ":kill 2",
            "2",
            "names.pop();",
            "bo.is_gone().await",
            "bo.lock().await;",
        ],
        expect![[r#"
            > let bo = actor("bo");
            > (bo == actor("bo"), bo == actor("ada"), bo.entity())
            (true, false, EntityId(1))
            > names[1] = "renamed".into();
            > (bo == actor("renamed"), bo == actor("bo"))
            (true, false)
            > let _a = actor("ada").lock().await; wait(0.0).await; let _b = bo.lock().await;
            > let _b = bo.lock().await; wait(0.0).await; let _a = actor("ada").lock().await;
            > let _both = lock_all([&bo, &actor("ada")]).await; "both"
            > 30
            | tasks wait for each other in a cycle:
            |   task 1 `let _a = actor("ada").lock().await…` waits for `renamed`, which task 2 holds
            |   task 2 `let _b = bo.lock().await; wait(0.0…` waits for `ada`, which task 1 holds
            |   `:kill` one, and lock both with `lock_all`.
            > :kill 2
            > 2
            | task 3 `let _both = lock_all([&bo, &actor(…` gave "both"
            > names.pop();
            > bo.is_gone().await
            true
            > bo.lock().await;
            error: `renamed` is gone; `is_gone().await` can ask first
            error: `renamed` is gone; `is_gone().await` can ask first
              ┌─ line:1:4
              │
            1 │ bo.lock().await;
              │    ^^^^
            warning: unused `ActorLock` that must be used
              ┌─ line:1:1
              │
            1 │ bo.lock().await;
              │ ^^^^^^^^^^^^^^^
              │
              = note: the actors are free again as soon as it is dropped
              = help: use `let _ = ...` to ignore the resulting value:
                    let _ = bo.lock().await;
        "#]],
    );
}

#[test]
fn a_line_that_holds_the_game_is_told_what_is_gone() {
    check(
        &[
            r#"score += 1; (actor("eve").is_gone().await, actor("bo").is_gone().await)"#,
            r#"let _lock = actor("bo").lock().await; wait(0.1).await;"#,
            r#"let _lock = actor("bo").lock().await; "locked""#,
            r#"let bo = actor("bo"); let before = bo.is_gone().await; names.pop(); (before, bo.is_gone().await)"#,
            "10",
        ],
        expect![[r#"
            > score += 1; (actor("eve").is_gone().await, actor("bo").is_gone().await)
            (true, false)
            > let _lock = actor("bo").lock().await; wait(0.1).await;
            > let _lock = actor("bo").lock().await; "locked"
            > let bo = actor("bo"); let before = bo.is_gone().await; names.pop(); (before, bo.is_gone().await)
            warning: `before` ends with this line: its line awaits, so it belongs to that task
            warning: `bo` ends with this line: its line awaits, so it belongs to that task
            (false, true)
            > 10
            | task 3 `let _lock = actor("bo").lock().awa…` failed at line:1:25: `bo` is gone; `is_gone().await` can ask first
        "#]],
    );
}

#[test]
fn tweens_and_sequences() {
    check(
        &[
            "use sideline_testbed::World;",
            "let mut seen: Vec<u32> = Vec::new();",
            "loop { next_frame().await; seen.push(score); }",
            "tween(|world: &mut World| &mut world.score, 40, 4.0 / 60.0).from(0).delay(2.0 / 60.0).reflect().repeat(2).await;",
            "20",
            "seen",
            "tween(|world: &mut World| &mut world.score, 40, 1.0).from(9).repeat(0).await; score",
            "1",
            ":kill all",
            r#"Sequence::new("s").step("a", 2, async || { print!("a"); next_frame().await }).loop_point().step("b", 1, async || { print!("b"); wait(1.0).await }).step("c", 0, async || print!("c")).on_abort(async || print!("bye")).await"#,
            "70",
            ":sequence",
            ":sequence s jump c",
            ":sequence s jump d",
            ":sequence s abort",
            ":sequence s",
        ],
        expect![[r#"
            > use sideline_testbed::World;
            > let mut seen: Vec<u32> = Vec::new();
            > loop { next_frame().await; seen.push(score); }
            > tween(|world: &mut World| &mut world.score, 40, 4.0 / 60.0).from(0).delay(2.0 / 60.0).reflect().repeat(2).await;
            > 20
            > seen
            [0, 0, 0, 10, 20, 30, 40, 30, 20, 10, 0, 10, 20, 30, 40, 30, 20, 10, 0, 0]
            > tween(|world: &mut World| &mut world.score, 40, 1.0).from(9).repeat(0).await; score
            > 1
            | task 3 `tween(|world: &mut World| &mut wor…` gave 0
            > :kill all
            > Sequence::new("s").step("a", 2, async || { print!("a"); next_frame().await }).loop_point().step("b", 1, async || { print!("b"); wait(1.0).await }).step("c", 0, async || print!("c")).on_abort(async || print!("bye")).await
            | a
            > 70
            | abb
            > :sequence
            | `s`, in task 4 `Sequence::new("s").step("a", 2, as…`
            |     a  × 2
            |   ▶ b  1 of 1  (loop point)
            |     c  × 0
            > :sequence s jump c
            | cb
            > :sequence s jump d
            error: `s` has no step `d`, only `a`, `b`, `c`
            > :sequence s abort
            | byetask 4 `Sequence::new("s").step("a", 2, as…` gave false
            > :sequence s
            error: no sequence `s` is running; `:sequence` lists them
        "#]],
    );
}
