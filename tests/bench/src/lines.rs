use sideline_harness::typing;

/// What people type at a game: tweaks, questions, searches, loops, spawns and drawings.
/// Each means the same at the prompt, in evcxr, and in a function that borrows the fields.
pub const LINES: [&str; 24] = [
    "render.exposure = 1.5;",
    "time.paused = !time.paused;",
    "inventory.launcher.ammo += 10;",
    "render.clear_color = Color::rgb(0.1, 0.2, 0.3);",
    "tiles.clear();",
    "5 + 3",
    "perf.frames",
    "scene.len()",
    r#"scene["Bomb37"].position"#,
    "scene[Id(2)].name.len()",
    r#"scene["Bomb37"].translate(Vec2::X * 2.0).rotate(35_f32.to_radians());"#,
    r#"scene["player"].position.distance(scene["gate"].position)"#,
    r#"scene.spawn("Tower", Kind::Crate, vec2(0.0, -2.5)).scale(1.5);"#,
    r#"println!("{} at {}", scene["jane"].name, scene["jane"].position);"#,
    r#"format!("{:.1} fps, {} objects", perf.fps, perf.objects)"#,
    r#"draw.arrow(scene["player"].position, scene["guard"].position).color(Color::RED);"#,
    r#"resources.insert("home", scene["player"].position);"#,
    "for object in scene.iter_mut() { object.rotation = 0.0; }",
    "for n in 0..8 { scene.add(Kind::Coin, Vec2::from_angle(n as f32) * 2.0); }",
    "scene.iter().filter(|object| object.kind == Kind::Bomb).count()",
    "scene.near(Vec2::ZERO, 3.0).for_each(|object| { object.paint(Color::CYAN); });",
    "scene.nearest(Vec2::ZERO, Kind::Bomb).map(|bomb| bomb.id)",
    "scene.of_kind(Kind::Drone).map(|drone| drone.name.clone()).collect::<Vec<_>>()",
    "{ let mut far: Vec<f32> = scene.iter().map(|object| object.position.length()).filter(|&far| far > 2.0).collect(); far.sort_by(f32::total_cmp); far }",
];

/// The names that the lines use, with their types.
pub const NAMES: [(&str, &str); 6] = [
    ("scene", "Scene"),
    ("render", "Render"),
    ("time", "Time"),
    ("inventory", "Inventory"),
    ("perf", "Perf"),
    ("tiles", "TileCache"),
];

/// One of [`LINES`] in a form that no other `number` gives.
pub fn distinct(number: usize) -> String {
    typing::distinct(LINES[number % LINES.len()], number)
}
