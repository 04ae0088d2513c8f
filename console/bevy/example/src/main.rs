//! Press the backtick or F1, and type `world.component::<Transform>("Ship").translation.x += 150.0;`.

use bevy::prelude::*;
use sideline_bevy::sideline::Options;
use sideline_bevy_example::{Orbit, Ship};

fn main() -> AppExit {
    let options = Options::default().scripts_dir("scripts");
    App::new()
        .add_plugins(DefaultPlugins.set(sideline_bevy::log_plugin()))
        .add_plugins(sideline_bevy::plugin!().options(options).allow_attaching())
        .add_plugins(sideline_bevy_example::plugin)
        .insert_resource(ClearColor(Color::srgb(0.07, 0.08, 0.16)))
        .add_systems(PostStartup, dress)
        .run()
}

type IsBody = (With<Name>, With<Transform>);

fn dress(
    mut commands: Commands,
    bodies: Query<(Entity, Has<Orbit>, Has<Ship>), IsBody>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<ColorMaterial>>),
) {
    commands.spawn((Camera2d, Msaa::Off, Transform::from_xyz(0.0, -140.0, 0.0)));
    for (entity, is_moon, is_ship) in &bodies {
        let (mesh, color) = match (is_moon, is_ship) {
            (true, _) => (meshes.add(Circle::new(14.0)), Color::srgb(0.8, 0.8, 0.85)),
            (_, true) => (meshes.add(RegularPolygon::new(22.0, 3)), Color::srgb(1.0, 0.6, 0.2)),
            _ => (meshes.add(Circle::new(48.0)), Color::srgb(0.25, 0.55, 0.9)),
        };
        commands.entity(entity).insert((Mesh2d(mesh), MeshMaterial2d(materials.add(color))));
    }
}
