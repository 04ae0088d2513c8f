//! The game without a window, with lines and scripts from the real compiler.

use std::time::{Duration, Instant};
use std::{fs, thread};

use bevy::prelude::*;
use sideline_bevy::sideline::inspection::Query;
use sideline_bevy::sideline::{Options, Reply, Request, Status};
use sideline_bevy::{ByName, Console};

fn ask(app: &mut App, request: Request) -> Reply {
    let pending = app.world_mut().non_send_mut::<Console>().submit(request);
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        app.update();
        if let Some(reply) = pending.try_take() {
            return reply;
        }
        assert!(Instant::now() < deadline);
        thread::sleep(Duration::from_millis(5));
    }
}

#[track_caller]
fn eval(app: &mut App, line: &str) -> Reply {
    let reply = ask(app, Request::Eval(line.into()));
    assert_eq!((reply.status, &reply.diagnostics), (Status::Ok, &vec![]), "{line}: {reply:#?}");
    reply
}

#[track_caller]
fn value(app: &mut App, line: &str) -> String {
    eval(app, line).value.unwrap_or_default()
}

/// Returns the expression to which the inspector would assign, for what a search finds first.
fn target_of(app: &mut App, search: &str) -> String {
    let query = Query { search: search.into(), count: 9, ..Query::default() };
    let deadline = Instant::now() + Duration::from_secs(120);
    while Instant::now() < deadline {
        let reply = ask(app, Request::Inspect(query.clone().into()));
        let listing = reply.listing.unwrap_or_else(|| panic!("{:?}", reply.message));
        if !listing.is_partial {
            return listing.nodes[0].target.clone().unwrap();
        }
    }
    panic!("the search for `{search}` has not ended");
}

fn script(height: u32) -> String {
    format!(
        "use {{bevy::prelude::{{Entity, Transform, World}}, sideline_prelude::*}};
        #[derive(Default, ScriptState)] struct Lift;
        impl Script<World> for Lift {{
            fn destroy(&mut self, cx: &mut Context<World>) {{
                cx.resources.insert(\"destroyed\", {height}u32);
            }}
            fn update(&mut self, cx: &mut Context<World>, _: f32) {{
                if let Some(id) = cx.entity() {{
                    cx.game.get_mut::<Transform>(Entity::from_bits(id.0)).unwrap().translation.y = {height}.0;
                }}
            }}
        }}"
    )
}

/// This is a single test, because a process can have only one console.
#[test]
fn a_session() {
    let folder = tempfile::tempdir().unwrap();
    let lift = folder.path().join("scripts/lift.rs");
    fs::create_dir(lift.parent().unwrap()).unwrap();
    let options = Options::default().cache_dir(folder.path().join("cache")).data_dir(folder.path());
    let console = sideline_bevy::plugin!().options(options.scripts_dir(lift.parent().unwrap()));
    let app = &mut App::new();
    app.add_plugins((
        MinimalPlugins,
        sideline_bevy::log_plugin(),
        console,
        sideline_bevy_example::plugin,
    ));
    let ship = |app: &mut App| app.world_mut().component::<Transform>("Ship").translation;

    let moved =
        eval(app, r#"world.component::<Transform>("Ship").translation += Vec3::X * 150.0;"#);
    assert_eq!(ship(app).x, -250.0);
    assert!(moved.output.iter().any(|piece| piece.text.contains("the moons are in orbit")));
    eval(app, ":undo");
    assert_eq!(ship(app).x, -400.0);
    let speed = target_of(app, "outer speed");
    assert_eq!(value(app, &format!("{speed} *= 2.0; {speed}")), "0.8");
    assert_eq!(value(app, "world.resource::<Rules>()"), "Rules { ship_speed: 250.0 }");
    eval(
        app,
        "fn moons(world: &mut World, _: Vec2) -> usize { world.query::<&Orbit>().iter(world).count() }",
    );
    eval(app, "#[derive(Component)] struct Rock; world.spawn((Rock, Orbit { speed: 1.0 }));");
    assert_eq!(
        value(app, "(moons(world, Vec2::X), world.query::<&Rock>().iter(world).count())"),
        "(3, 1)"
    );
    assert!(eval(app, r#"warn!("{world:?}");"#).output[0].text.contains("WARN"));
    eval(app, "draw.circle(Vec3::X, 1.0).color(DrawColor::RED);");

    let failed = ask(app, Request::Eval(r#"world.named("Shap")"#.into()));
    assert!(failed.message.unwrap().contains(r#"did you mean "Ship""#));
    for (text, label) in [
        (r#"world.named("Pl"#, "Planet"),
        ("world.resource_m", "resource_mut"),
        ("Orb", "Orbit"),
        (r#"world.component::<Transform>("Ship").transl"#, "translation"),
    ] {
        assert_eq!(ask(app, Request::Complete(text.into())).items.unwrap()[0].label, label);
    }

    for height in [7, 9] {
        fs::write(&lift, script(height)).unwrap();
        assert_eq!(ask(app, Request::Reload).status, Status::Ok);
        if height == 7 {
            eval(app, ":attach lift Ship");
        }
        app.update();
        assert_eq!(ship(app).y, height as f32);
    }

    // When the window is closed, Bevy requests the exit late in this schedule.
    let exit = |world: &mut World| _ = world.write_message(AppExit::Success);
    app.add_systems(Last, (|| {}, || {}, exit).chain()).update();
    let mut console = app.world_mut().non_send_mut::<Console>();
    assert_eq!(console.resources().get::<u32>("destroyed"), Ok(&9));
}
