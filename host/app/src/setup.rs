//! What every front end of the demo does with its console.

use sideline::{Console, Context, Event};
use sideline_demo_game::{CHANNELS, Game, Input};
use sideline_story::Saves;

/// Completion runs on the game's thread, so the number of scenes that it offers is limited.
const MOST_COMPLETED_SCENES: usize = 2000;

const EXAMPLES: [&str; 20] = [
    r#"scene["Bomb37"].translate(Vec2::X * 2.0).rotate(0.6);"#,
    r#"scene[Id(2)].name"#,
    r#"scene.of_kind(Kind::Bomb).map(|bomb| &bomb.name).collect::<Vec<_>>()"#,
    r#"scene.near(Vec2::ZERO, 3.0).for_each(|it| { it.paint(Color::CYAN); });"#,
    r#"scene.nearest(vec2(6.0, -2.0), Kind::Bomb)?.light(1.0);"#,
    r#"scene.spawn("Tower", Kind::Crate, vec2(0.0, -2.5)).scale(1.5);"#,
    r#"draw.arrow(scene["player"].position, scene["Tower"].position).color(Color::RED);"#,
    "render.exposure = 1.6; render.zoom = 1.5; render.clear_color = Color::hex(0x301838);",
    "render.wireframe ^= true;",
    r#"for channel in ["bounds", "velocities", "paths"] { draw.show(channel, true); }"#,
    "inventory.launcher.ammo = 500; inventory.launcher.reload_seconds = 0.05;",
    "tiles.seed += 1; tiles.clear();",
    "time.scale = 0.2;",
    "time.paused ^= true;",
    r#"events.on_hook("weapon/fire", |volley: &mut Event<Volley>| volley.shots[0].speed = 9.0);"#,
    r#"story.add_scene(Scene::new("well", "The well"))?; story.connect("square", "well")?; story.start()?;"#,
    r#"story.set(GOLD, 500); story.get(GOLD)?"#,
    r#"actor("jane").walk_to("gate").await; actor("jane").say("made it").await;"#,
    "tween(|game: &mut Game| &mut game.render.zoom, 2.0, 1.0).reflect().await;",
    "perf",
];

/// Adds the demo's own commands, examples and scripts to the console, turns the demo's debug draw
/// channels off, and returns a new game that is connected to the console.
pub fn furnish(console: &mut Console<Game>, saves: &Saves) -> Game {
    let game = Game::new(&console.events(), console.tasks());
    add_story_commands(console, saves);
    let events = console.events();
    console.add_command("restart", "Puts the yard back as it was at the start.", move |game, _| {
        game.restart(&events).map(|()| String::new()).map_err(|error| error.to_string())
    });
    for line in EXAMPLES {
        console.add_example(line);
    }
    for channel in CHANNELS {
        console.draw().show(channel, false);
    }
    for root in ["scene", "actor"] {
        console
            .add_names(root, |game| game.scene.iter().map(|object| object.name.clone()).collect());
    }
    console.use_entities();
    console.add_scripts(sideline_demo_game::SCRIPTS);
    console.attach("sentry", game.scene["turret"].id.into());
    console.events().on("*/loaded", |cx: &mut Context<Game>, _: &Event<()>| {
        if let Some(turret) = cx.game.scene.get("turret") {
            cx.attach("sentry", turret.id.into());
        }
    });
    #[cfg(feature = "ship")]
    {
        console.add_plugin("radar", sideline_demo_radar::DEFINITION);
        console.add_plugin("smithy", sideline_demo_smithy::DEFINITION);
        console.add_plugin("visitor", sideline_demo_visitor::DEFINITION);
        console.add_scripts(sideline_demo_scripts::SCRIPTS);
    }
    game
}

fn add_story_commands(console: &mut Console<Game>, saves: &Saves) {
    let [to, from, all] = [saves; 3].map(Saves::clone);
    console.add_errand("save", "Saves the game under a NAME.", move |cx, name| to.save(cx, name));
    console
        .add_errand("load", "Loads the save of that NAME.", move |_, name| from.load::<Game>(name));
    console.add_errand("saves", "Lists the saves.", move |_, _| Ok(all.list::<Game>()));
    console.add_command(
        "map",
        "Shows the story's scenes, or those after a SCENE.",
        |game, scene| match scene {
            "" => Ok(game.story.map()),
            scene => game.story.map_from(scene).map_err(|error| error.to_string()),
        },
    );
    console.add_names("story", |Game { story, .. }| {
        let actions = story.viewpoint().actions().map(|action| action.id.clone()).collect();
        let scenes = (story.scene_count() <= MOST_COMPLETED_SCENES).then(|| story.scenes());
        let names = [actions, story.flags(), scenes.unwrap_or_default()].concat();
        std::collections::BTreeSet::from_iter(names).into_iter().collect()
    });
}

/// Advances the game, then lets the console run what is ready.
pub fn play_frame(console: &mut Console<Game>, game: &mut Game, real_dt: f32, input: Input) {
    let events = console.events();
    let dt = game.update(real_dt, input, console.draw(), &events);
    console.update(game, dt);
}
