use expect_test::expect;

use crate::studio::Studio;

fn talks() -> String {
    let say = |method: &str| {
        format!(
            r#"fn {method}(&mut self, _: &mut Cx) {{ log::info!("{method} {{}}", self.count) }} "#
        )
    };
    ["on_register", "init", "destroy", "on_unregister"].map(say).concat()
        + "fn update(&mut self, _: &mut Cx, _: f32) { self.count += 1 }"
}

#[test]
fn plugins_load_in_order_and_are_rebuilt_with_what_they_need() {
    let mut studio = Studio::new();
    studio.plugin("base", "", &talks(), "pub mod numbers;");
    studio.write(
        "plugins/base/src/numbers.rs",
        "#[derive(Debug)] pub struct N(pub u8); pub fn one() -> N { N(1) }",
    );
    studio.plugin("above", "base.path = '../base'", &talks(), "pub use base::numbers::one;");
    let uses = r#"fn init(&mut self, _: &mut Cx) { log::info!("{:?}", up::one()) }"#;
    studio.plugin("a_top", "up = { package = 'above', path = '../above' }", uses, "");
    studio.plugin("other", "", &talks(), "");
    studio.reload();
    studio.eval(":plugins");
    studio.step(2);
    studio.edit("plugins/base/src/numbers.rs", "N(1)", "N(2)");
    studio.reload();
    studio.edit("plugins/above/src/lib.rs", "+= 1", "+= 2");
    studio.reload();
    studio.restart();
    studio.step(0);
    for command in
        [":disable above", ":disable a_top", ":disable above", ":enable a_top", ":enable above"]
    {
        studio.eval(command);
    }
    std::fs::remove_dir_all(studio.path("plugins/other")).unwrap();
    studio.reload();
    studio.check(expect![[r#"
        > reload
        | [INFO base] on_register 0
        | [INFO base] init 0
        | [INFO above] on_register 0
        | [INFO above] init 0
        | [INFO a_top] N(1)
        | [INFO other] on_register 0
        | [INFO other] init 0
        > :plugins
        |   base   running (plugins/base)
        |   above  running, after base (plugins/above)
        |   a_top  running, after above (plugins/a_top)
        |   other  running (plugins/other)
        > step 2
        > reload
        | [INFO above] destroy 2
        | [INFO base] destroy 2
        | [INFO base] init 2
        | [INFO above] init 2
        | [INFO a_top] N(2)
        > reload
        | [INFO above] destroy 2
        | [INFO above] init 2
        | [INFO a_top] N(2)
        > restart
        > step 0
        | [INFO base] on_register 0
        | [INFO base] init 0
        | [INFO above] on_register 0
        | [INFO above] init 0
        | [INFO a_top] N(2)
        | [INFO other] on_register 0
        | [INFO other] init 0
        > :disable above
        error: plugin `a_top` needs `above`; disable that first
        > :disable a_top
        > :disable above
        | [INFO above] destroy 0
        | [INFO above] on_unregister 0
        > :enable a_top
        error: `a_top` needs the plugin `above`; enable that first
        > :enable above
        | [INFO above] on_register 0
        | [INFO above] init 0
        > reload
        | [INFO other] destroy 0
        | [INFO other] on_unregister 0
    "#]]);
}

#[test]
fn plugins_that_depend_on_each_other_are_swapped_together_or_not_at_all() {
    let mut studio = Studio::new();
    studio.plugin("base", "", &talks(), "pub const LIMIT: u32 = 1;");
    let init = r#"fn init(&mut self, _: &mut Cx) { assert!(base::LIMIT < 5); log::info!("{}", base::LIMIT) }"#;
    studio.plugin("top", "base.path = '../base'", init, "");
    studio.reload();
    studio.edit("plugins/base/src/lib.rs", "pub const LIMIT", "pub const MOST");
    assert_eq!(studio.game.reload().output, "");
    studio.eval(":plugins");
    studio.edit("plugins/base/src/lib.rs", "MOST: u32 = 1", "LIMIT: u32 = 9");
    studio.reload();
    studio.edit("plugins/base/src/lib.rs", "= 9", "= 2");
    studio.reload();
    studio.check(expect![[r#"
        > reload
        | [INFO base] on_register 0
        | [INFO base] init 0
        | [INFO top] 1
        > :plugins
        |   base  running; the last save of plugins/base is not in
        |   top   running, after base; plugins/top does not build
        > reload
        | [INFO base] destroy 0
        | [INFO base] init 0
        | plugin `top` panicked at plugins/top/src/lib.rs:3: assertion failed: base::LIMIT < 5
        |   The build before it stays, with its state.
        | [INFO base] destroy 0
        | [INFO base] init 0
        | [INFO top] 1
        > reload
        | [INFO base] destroy 0
        | [INFO base] init 0
        | [INFO top] 2
    "#]]);
}

#[test]
fn what_is_wrong_with_a_package_is_named() {
    let mut studio = Studio::new();
    studio.plugin("one", "two.path = '../two'", "", "");
    studio.game.reload().assert_fails("compile_error", &["plugins/two"]);
    studio.plugin("two", "one.path = '../one'", "", "");
    studio.game.reload().assert_fails("compile_error", &["one → two → one"]);
    studio.plugin("two", "rand = '0.9'", "", "");
    let cure = ["`rand`", "[dependencies]", "tests/testbed/Cargo.toml"];
    studio.game.reload().assert_fails("compile_error", &cure);
    studio.plugin("two", "", "", "mod deep;");
    studio.write("plugins/two/src/deep.rs", "\nfn f() -> u8 { true }");
    studio
        .game
        .reload()
        .assert_fails("compile_error", &["plugins/two/src/deep.rs:2", "mismatched"]);
    studio.plugin(
        "two",
        "[features]\ndefault = ['a']\na = []",
        "",
        "#[cfg(not(feature = \"a\"))] mod deep;",
    );
    assert_eq!(studio.game.reload().status, "ok");
}

#[test]
fn what_a_plugin_registered_goes_with_it_and_its_properties_stay() {
    let mut studio = Studio::new();
    let init = r#"fn init(&mut self, cx: &mut Cx) { let starts = cx.properties().get("starts").unwrap_or(0) + 1; cx.properties().set("starts", &starts); cx.resources.insert("starts", starts); cx.draw.circle(Vec2::ZERO, 1.0).seconds(99.0); cx.on_hook("frame/*", |_: &mut S, score: &mut Event<u32>| **score += 1); cx.add_command("count", "Counts.", |state: &mut S, _, by| { state.count += by.parse::<u32>().unwrap(); Ok(state.count.to_string()) }); }"#;
    let look = r#"(score, draw.drain().len(), resources.get::<i32>("starts")?)"#;
    studio.plugin("one", "", init, "");
    studio.reload();
    studio.eval("draw.circle(Vec2::ONE, 1.0);");
    studio.eval(":count 2");
    studio.edit("plugins/one/src/lib.rs", "Counts.", "Adds.");
    studio.reload();
    studio.step(1);
    for line in [
        look,
        ":events",
        ":count 3",
        ":count x",
        ":count 1",
        ":enable one",
        ":disable one",
        ":count 1",
        ":events",
        look,
    ] {
        studio.eval(line);
    }
    std::fs::rename(studio.path("plugins/one"), studio.path("away")).unwrap();
    studio.reload();
    std::fs::rename(studio.path("away"), studio.path("plugins/one")).unwrap();
    studio.reload();
    for line in [":enable one", ":count 0", look] {
        studio.eval(line);
    }
    studio.check(expect![[r#"
        > reload
        > draw.circle(Vec2::ONE, 1.0);
        > :count 2
        | 2
        > reload
        > step 1
        > (score, draw.drain().len(), resources.get::<i32>("starts")?)
        (1, 2, 2)
        > :events
        |     2  frame/*  hook of u32, plugin `one`
        > :count 3
        | 5
        > :count x
        | plugin `one` panicked at plugins/one/src/lib.rs:3: called `Result::unwrap()` on an `Err` value: ParseIntError { kind: InvalidDigit }
        |   It is paused until its next good save, or `:enable one`.
        error: plugin `one` is paused; save a fix, or `:enable` it
        > :count 1
        error: plugin `one` is paused; save a fix, or `:enable` it
        > :enable one
        > :disable one
        > :count 1
        error: there is no command `:count`; `:help` lists them
        > :events
        | Nothing has subscribed.
        > (score, draw.drain().len(), resources.get::<i32>("starts")?)
        (1, 1, 2)
        > reload
        > reload
        > :enable one
        > :count 0
        | 5
        > (score, draw.drain().len(), resources.get::<i32>("starts")?)
        (1, 2, 3)
    "#]]);
}

#[test]
fn a_new_plugin_runs() {
    let mut studio = Studio::new();
    studio.eval(":new plugin clock");
    studio.step(60);
    studio.eval(":clock");
    studio.eval(":new plugin clock");
    studio.check(expect![[r#"
        > :new plugin clock
        | Wrote plugins/clock/src/lib.rs. To ship it, give it to `Console::add_plugin`.
        | plugin `clock` is loaded
        > step 60
        > :clock
        | 1.0 s
        > :new plugin clock
        error: plugins/clock exists already; choose another name
    "#]]);
}

#[test]
fn a_plugin_and_a_script_see_the_variables_of_their_own_package() {
    let mut studio = Studio::new();
    let init = r#"fn init(&mut self, _: &mut Cx) { log::info!("{:?}", (env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION_MINOR"), env!("CARGO_PKG_VERSION_PRE"), env!("CARGO_PKG_AUTHORS"), env!("CARGO_PKG_LICENSE"), option_env!("OUT_DIR"))) }"#;
    studio.plugin("one", "", init, "");
    let more = "version = '1.22.3-rc-1+b', authors = ['Ann', 'Bo'], edition";
    studio.edit("plugins/one/Cargo.toml", "edition", more);
    studio.script("two", "", init, "");
    let manifest = "package.name = 'mine'\nlib.path = 'lib.rs'\n[workspace]";
    studio.write("scripts/Cargo.toml", manifest);
    studio.reload();
    studio.edit("scripts/Cargo.toml", "mine", "ours");
    studio.reload();
    studio.check(expect![[r#"
        > reload
        | [INFO one] ("one", "22", "rc-1", "Ann:Bo", "", None)
        | [INFO scripts::script] ("mine", "0", "", "", "", None)
        > reload
        | [INFO scripts::script] ("ours", "0", "", "", "", None)
    "#]]);
}

#[test]
fn features_turn_on_dependencies_and_their_features_as_in_cargo() {
    let mut studio = Studio::new();
    let features = "[features]\nfast = ['wide']\nwide = []\nlisted = []\nweak = []\nunused = []";
    let list = r#"pub const ON: [bool; 4] = [cfg!(feature = "wide"), cfg!(feature = "listed"), cfg!(feature = "weak"), cfg!(feature = "unused")];"#;
    studio.plugin("helper", features, "", list);
    let manifest = "helper = { path = '../helper', optional = true, features = ['listed'] }
        rand = { version = '0.9', optional = true }
        [features]
        default = ['helper/fast', 'helper?/weak', 'rand?/std']
        extra = ['dep:helper', 'dep:rand', 'helper/unused']";
    let init = r#"fn init(&mut self, _: &mut Cx) { log::info!("{:?}", helper::ON) }"#;
    studio.plugin("game", manifest, init, "");
    studio.reload();
    studio.check(expect![[r#"
        > reload
        | [INFO game] [true, true, true, false]
    "#]]);
}
