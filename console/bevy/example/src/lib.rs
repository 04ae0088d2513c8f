//! A planet, its moons and a ship. The types are in a library so that typed lines can name them.

use bevy::prelude::*;

/// Circles the origin.
#[derive(Component, Debug)]
pub struct Orbit {
    /// In radians a second.
    pub speed: f32,
}

/// Flown with WASD.
#[derive(Component, Debug)]
pub struct Ship;

/// What can be tuned.
#[derive(Resource, Debug)]
pub struct Rules {
    /// In pixels a second.
    pub ship_speed: f32,
}

/// Adds everything in the game except its graphics.
pub fn plugin(app: &mut App) {
    app.insert_resource(Rules { ship_speed: 250.0 })
        .add_systems(Startup, spawn)
        .add_systems(Update, (circle, fly));
}

fn spawn(mut commands: Commands) {
    let body = |name: &'static str, x, y| (Name::new(name), Transform::from_xyz(x, y, 0.0));
    commands.spawn(body("Planet", 0.0, 0.0));
    commands.spawn((body("Inner moon", 90.0, 0.0), Orbit { speed: 1.0 }));
    commands.spawn((body("Outer moon", -150.0, 0.0), Orbit { speed: 0.4 }));
    commands.spawn((body("Ship", -400.0, 0.0), Ship));
    info!("the moons are in orbit");
}

fn circle(time: Res<Time>, mut moons: Query<(&mut Transform, &Orbit)>) {
    for (mut moon, orbit) in &mut moons {
        moon.rotate_around(Vec3::ZERO, Quat::from_rotation_z(orbit.speed * time.delta_secs()));
    }
}

fn fly(
    (time, rules, keys): (Res<Time>, Res<Rules>, Option<Res<ButtonInput<KeyCode>>>),
    mut ship: Single<&mut Transform, With<Ship>>,
) {
    let is_down = |key| keys.as_ref().is_some_and(|keys| keys.pressed(key));
    let ways = [
        (KeyCode::KeyW, Vec3::Y),
        (KeyCode::KeyA, -Vec3::X),
        (KeyCode::KeyS, -Vec3::Y),
        (KeyCode::KeyD, Vec3::X),
    ];
    let way: Vec3 = ways.into_iter().filter(|&(key, _)| is_down(key)).map(|(_, way)| way).sum();
    ship.translation += way * rules.ship_speed * time.delta_secs();
}
