use sideline_demo_game::Scene;
use sideline_demo_game::prelude::*;
use sideline_prelude::*;

const CHANNEL: &str = "radar";
const RING: Color = Color::GREEN.with_alpha(0.3);

pub fn draw(scene: &Scene, range: f32, sweep: f32, draw: &mut DebugDraw) {
    let Some(center) = scene.get("player").map(|player| player.position) else { return };
    draw.circle(center, range).color(RING).channel(CHANNEL);
    draw.line(center, center + Vec2::from_angle(sweep) * range).color(RING).channel(CHANNEL);
    let is_danger =
        |object: &&Object| matches!(object.kind, Kind::Bomb | Kind::Bolt | Kind::Turret);
    for danger in
        scene.iter().filter(is_danger).filter(|danger| danger.distance_to(center) <= range)
    {
        let size = Vec2::splat(danger.radius * 2.0 + 0.2);
        draw.rect(danger.position, size).color(Color::RED).channel(CHANNEL);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_danger_within_range_is_marked() {
        let (mut scene, mut drawings) = (Scene::default(), DebugDraw::default());
        scene.spawn("player", Kind::Player, Vec2::ZERO);
        for (kind, x) in [(Kind::Bomb, 1.0), (Kind::Coin, 1.0), (Kind::Bomb, 3.0)] {
            scene.add(kind, vec2(x, 0.0));
        }
        draw(&scene, 2.0, 0.0, &mut drawings);
        assert_eq!(drawings.drain().iter().filter(|one| one.color == Color::RED).count(), 1);
    }
}
