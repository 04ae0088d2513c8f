//! The task executor, driven without a compiler or an engine. `scenario` describes the input.

mod scenario;

use expect_test::{Expect, expect};

#[track_caller]
fn check(scenario: &str, expected: Expect) {
    expected.assert_eq(&scenario::run(scenario));
}

#[test]
fn waits_end_on_game_time_and_the_oldest_task_goes_first() {
    check(
        "start wait 2, say first
         start frame, frame, say second
         start wait 0, say soonest
         frames 3",
        expect![[r#"
            1: soonest
            2: first
            2: second
        "#]],
    );
}

#[test]
fn an_event_resumes_a_task_in_time_for_the_next_event() {
    check(
        "start event door/*, event door/*
         publish bell 1
         publish door/open 2
         publish door/shut 3
         publish door/open 4",
        expect![[r#"
            0: 2
            0: 3
        "#]],
    );
}

#[test]
fn a_timeout_drops_what_it_waited_for() {
    check(
        "start event bell within 2, event bell within 2
         frames 2
         publish bell 7
         list",
        expect![[r#"
            2: None
            2: Some(7)
        "#]],
    );
}

#[test]
fn a_condition_is_tested_at_once_and_then_in_each_frame() {
    check(
        "start until 0, say ready, until 1, say raised
         start wait 2, raise
         frames 4",
        expect![[r#"
            0: ready
            3: raised
        "#]],
    );
}

#[test]
fn a_failure_ends_only_its_own_task() {
    check(
        "start frame, panic, say unreachable
         start lock nobody
         start frame, say alive
         frames 1
         list",
        expect![[r#"
            0: task 2 `test/steps` failed at PLACE: no object is named `nobody`
            1: task 1 `test/steps` panicked: on purpose
            1: alive
        "#]],
    );
}

#[test]
fn locks_are_granted_in_turn() {
    check(
        "start lock ann, wait 2, unlock, wait 9
         start lock ann, say second, frame
         start lock ann, say third
         list
         frames 6",
        expect![[r#"
            0: 1  test/steps waits for 2.00 s more, at PLACE
            0: holds `ann`
            0: 2  test/steps waits for a lock on `ann` (locked by task 1), at PLACE
            0: 3  test/steps waits for a lock on `ann` (locked by task 1), at PLACE
            3: second
            5: third
        "#]],
    );
}

#[test]
fn a_killed_task_releases_its_locks() {
    check(
        "start lock ann bob, wait 9
         start lock bob, say granted
         kill 1
         frames 1",
        expect![[r#"
            1: granted
        "#]],
    );
}

#[test]
fn a_lock_suspends_the_actions_of_other_tasks() {
    check(
        "start tween ann 4 4, say arrived
         start frame, lock ann, level, wait 2, level
         frames 7",
        expect![[r#"
            1: 1
            3: 1
            6: arrived
        "#]],
    );
}

#[test]
fn an_action_fails_when_its_actor_is_gone() {
    check(
        "start tween ann 4 4, say unreachable
         frames 1
         despawn ann
         frames 1",
        expect![[r#"
            2: task 1 `test/steps` failed at PLACE: `ann` is gone; `is_gone().await` can ask first
        "#]],
    );
}

#[test]
fn a_deadlock_is_reported_once() {
    check(
        "start lock ann, frame, lock bob, say freed
         start lock bob, frame, lock ann
         frames 4
         kill 2
         frames 1",
        expect![[r#"
            2: tasks wait for each other in a cycle:
            2: task 1 `test/steps` waits for `bob`, which task 2 holds
            2: task 2 `test/steps` waits for `ann`, which task 1 holds
            2: `:kill` one, and lock both with `lock_all`.
            5: freed
        "#]],
    );
}

#[test]
fn a_sequence_skips_a_step_that_runs_zero_times() {
    check(
        "start sequence
         frames 3",
        expect![[r#"
            0: walk
            1: walk
            2: rest
            3: true
        "#]],
    );
}

#[test]
fn a_sequence_can_be_jumped_and_aborted() {
    check(
        "start sequence
         jump fly
         jump flee
         frames 1
         abort
         abort",
        expect![[r#"
            0: walk
            0: `patrol` has no step `fly`, only `walk`, `flee`, `rest`
            0: flee
            1: rest
            1: aborted
            1: false
            1: no sequence `patrol` is running; `:sequence` lists them
        "#]],
    );
}

#[test]
fn a_load_continues_a_task_without_repeating_its_effects() {
    check(
        "start raise, say begun, frame, frame, wait 2, level, random
         frames 3
         save
         frames 1
         load
         frames 1",
        expect![[r#"
            0: begun
            4: 1
            4: 0.60262764
            5: 1
            5: 0.60262764
        "#]],
    );
}

#[test]
fn a_load_restores_locks_and_their_queue() {
    check(
        "start lock ann, wait 2
         start lock ann, say granted
         frames 1
         save
         load
         list
         frames 2",
        expect![[r#"
            1: 3  test/steps waits for 1.00 s more, at PLACE
            1: holds `ann`
            1: 4  test/steps waits for a lock on `ann` (locked by task 3), at PLACE
            3: granted
        "#]],
    );
}

#[test]
fn a_load_continues_an_action() {
    check(
        "start tween ann 4 4, level
         frames 3
         save
         frames 1
         load
         frames 1",
        expect![[r#"
            4: 4
            5: 4
        "#]],
    );
}

#[test]
fn a_load_continues_a_loop_from_its_checkpoint() {
    check(
        "start count
         frames 2
         save
         frames 1
         load
         frames 1",
        expect![[r#"
            0: 1
            1: 2
            2: 3
            3: 4
            4: 4
        "#]],
    );
}

#[test]
fn an_edit_that_changes_the_calls_restarts_the_task() {
    check(
        "start say begun, wait 5, say ended
         frames 1
         save
         edit 5 2
         load
         frames 2",
        expect![[r#"
            0: begun
            1: task 2 `test/steps` restarts from its beginning: its call at PLACE differs from the record, as after an edit
            1: begun
            3: ended
        "#]],
    );
}

#[test]
fn the_saved_format_stays_the_same() {
    check(
        "start random, lock ann, frame, tween ann 4 4
         start lock ann
         start wait 9
         frames 2
         save
         dump",
        expect![[r#"
            0: 0.60262764
            2: 82a776657273696f6e01a8636f6e74656e747384a967616d655f74696d65cb40
            2: 00000000000000a66368616e6365cf2d358dccaa6c78a5a573656174739192a4
            2: 74657374c0a57461736b73939285a4756e6974a474657374a7726f7574696e65
            2: a57374657073a6656e74697479c0a8617267756d656e74dc0028ccd92672616e
            2: 646f6d2c206c6f636b20616e6e2c206672616d652c20747765656e20616e6e20
            2: 342034ac69735f66726f6d5f696e6974c281a85265636f726465649282a57374
            2: 65707398ceffffffffce144f0c62ce20c61be9ce25d00f3bce520a71a6ce8000
            2: 0004ce20c61be9ce114a4579a676616c75657394920195ccca3f1a45ccce9202
            2: 9100920391ccc39206910091920781a4576f726b82a57374617465dc0046cc93
            2: ccca00000000ccca40cc800000cc85cca77365636f6e6473ccca40cc800000cc
            2: a564656c6179ccca00000000cca574696d657301cca87265666c65637473ccc2
            2: cca7656c6170736564cccb3fccf0000000000000a969735f616374697665c392
            2: 85a4756e6974a474657374a7726f7574696e65a57374657073a6656e74697479
            2: c0a8617267756d656e7499cca86c6f636b20616e6eac69735f66726f6d5f696e
            2: 6974c281a85265636f726465649282a5737465707394ceffffffffce20c61be9
            2: ce25d00f3bce6f0d7842a676616c7565739292019100920291ccc291920381a6
            2: 5469636b6574019285a4756e6974a474657374a7726f7574696e65a573746570
            2: 73a6656e74697479c0a8617267756d656e7497cca6776169742039ac69735f66
            2: 726f6d5f696e6974c281a85265636f726465649282a5737465707392ceffffff
            2: ffce47bab987a676616c7565739091920181ab5365636f6e64734c656674cb40
            2: 1c000000000000
        "#]],
    );
}
