use expect_test::expect;

use crate::studio::Studio;

const CX: &str = "cx: &mut Context<sideline_testbed::World>";

#[test]
fn subscribers_run_by_priority_and_hear_their_pattern_type_and_entity() {
    let mut studio = Studio::new();
    studio.game.value(&format!(
        r#"let say = |who: &'static str| move |{CX}, event: &Event<u8>| {{ cx.game.score += 1; println!("{{who}} {{}} {{:?}} {{}}", event.name(), event.entity(), **event) }};
        events.on("scene/enter/*", say("pattern"));
        events.on("scene/enter/inn", say("first")).priority(5);
        events.on("scene/**", say("only 1")).entity(Some(EntityId(1)));"#
    ));
    for line in [
        ":events",
        r#"events.publish("scene/enter/inn", 1u8); score"#,
        r#"for id in 1..3 { events.publish_on(EntityId(id), "scene/enter/yard", 2u8) }"#,
        ":events trace scene/enter/*",
        r#"for _ in 0..2 { events.publish("scene/enter/inn", "text") }"#,
        ":events cancel 2",
        ":events cancel 2",
        ":events trace a*",
    ] {
        studio.eval(line);
    }
    studio.check(expect![[r#"
        > :events
        |     2  scene/enter/inn  event of u8, a typed line, priority 5
        |     1  scene/enter/*    event of u8, a typed line
        |     3  scene/**         event of u8, a typed line
        > events.publish("scene/enter/inn", 1u8); score
        | first scene/enter/inn None 1
        | pattern scene/enter/inn None 1
        | only 1 scene/enter/inn None 1
        0
        > for id in 1..3 { events.publish_on(EntityId(id), "scene/enter/yard", 2u8) }
        | pattern scene/enter/yard Some(EntityId(1)) 2
        | only 1 scene/enter/yard Some(EntityId(1)) 2
        | pattern scene/enter/yard Some(EntityId(2)) 2
        > :events trace scene/enter/*
        | Tracing until `:events trace off`.
        > for _ in 0..2 { events.publish("scene/enter/inn", "text") }
        | a typed line does not hear `scene/enter/inn`: it takes "event of u8", and this is "event of &str"
        | [scene/enter/inn] event of &str, heard by 0: "text"
        | [scene/enter/inn] event of &str, heard by 0: "text"
        > :events cancel 2
        > :events cancel 2
        error: no subscriber has the number `2`; `:events` lists them
        > :events trace a*
        error: `a*` is no pattern: `*` stands for one whole part, as in `scene/*/enter`, and `**` for all the rest, as in `scene/**`
    "#]]);
}

#[test]
fn publishing_in_a_handler_queues_and_a_hook_in_a_hook_enters_nothing_twice() {
    let mut studio = Studio::new();
    let init = r#"fn init(&mut self, cx: &mut Cx) {
        cx.on("step/*", |_: &mut S, cx, n: &Event<u8>| {
            if n.name() == "step/a" { cx.events.publish("step/c", **n) }
            let mut count = 0u32;
            cx.events.hook("count", &mut count);
            println!("{} {count}", n.name());
        });
        cx.on_hook("count", |_: &mut S, count: &mut Event<u32>| **count += 100);
    }"#;
    studio.script("a", "", init, "");
    studio.reload();
    studio.eval(r#"let again = events.clone(); events.on_hook("count", move |count: &mut Event<u32>| { **count += 1; again.hook("count", &mut **count) });"#);
    studio.eval(
        r#"events.publish("step/a", 0u8); events.publish("step/b", 0u8); println!("published")"#,
    );
    studio.eval(r#"let mut count = 0u32; events.hook("count", &mut count); count"#);
    studio.check(expect![[r#"
        > reload
        > let again = events.clone(); events.on_hook("count", move |count: &mut Event<u32>| { **count += 1; again.hook("count", &mut **count) });
        > events.publish("step/a", 0u8); events.publish("step/b", 0u8); println!("published")
        | published
        | step/a 1
        | step/b 1
        | step/c 1
        > let mut count = 0u32; events.hook("count", &mut count); count
        201
    "#]]);
}

#[test]
fn a_handler_that_fails_or_never_ends_is_taken_out_and_its_caller_goes_on() {
    let mut studio = Studio::new();
    studio.eval(":timeout 0.2");
    studio.script("a", "", r#"fn init(&mut self, cx: &mut Cx) { cx.on_hook("frame/score", |_: &mut S, _: &mut Event<u32>| loop {}); }"#, "");
    studio.script("b", "", r#"fn init(&mut self, cx: &mut Cx) { cx.on("ping", |_: &mut S, cx, _: &Event<()>| cx.events.publish("ping", ())); cx.on_hook("idle", |_: &mut S, _: &mut Event<()>| {}); }"#, "");
    studio.reload();
    studio.eval(r#"events.on_hook("frame/score", |_: &mut Event<u32>| panic!("typed"));"#);
    studio.step(3);
    studio.game.eval(r#"loop { events.hook("idle", &mut ()) }"#).assert_fails("interrupted", &[]);
    studio.eval(":scripts");
    studio.game.value(":timeout off");
    studio.eval(r#"events.publish("ping", ())"#);
    studio.check(expect![[r#"
        > :timeout 0.2
        | A line is interrupted after 0.2 s.
        > reload
        > events.on_hook("frame/score", |_: &mut Event<u32>| panic!("typed"));
        > step 3
        | script `a` was interrupted at scripts/a.rs:3: it ran for more than 0.2 s; `:timeout` sets the limit
        |   It is paused until its next good save, or `:enable a`.
        | a typed line panicked at 1:52 of the line `events.on_hook("frame/score", |_: &mut Event<u32>| panic!("typed"));`: typed
        |   Its subscription to `frame/score` is cancelled.
        > :scripts
        |   a  paused (scripts/a.rs)
        |   b  running (scripts/b.rs)
        > events.publish("ping", ())
        | script `b` panicked at scripts/b.rs:3: more than 100000 events were published in one go; look for a handler that answers `ping` with another event for ever
        |   It is paused until its next good save, or `:enable b`.
    "#]]);
}

#[test]
fn a_script_with_a_field_of_half_the_stack_runs_and_reloads() {
    let mut studio = Studio::new();
    let grid = "struct Grid([[f32; 1000]; 1000]); impl Default for Grid { fn default() -> Self { Self([[1.0; 1000]; 1000]) } }";
    for word in ["first", "second"] {
        let update = format!(
            r#"fn update(&mut self, _: &mut Cx, _: f32) {{ println!("{word} {{}}", self.grid.0[9][9]) }}"#
        );
        studio.script("a", "#[state(skip)] grid: Grid", &update, grid);
        assert_eq!(studio.reload().status, "ok");
        assert_eq!(studio.step(1).output, format!("{word} 1\n"));
    }
}
