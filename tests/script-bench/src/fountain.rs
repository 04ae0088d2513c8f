//! The script that is measured: loaded hot, compiled in, and built by cargo as a dynamic library.

use serde::{Deserialize, Serialize};
use sideline_demo_game::prelude::*;
use sideline_prelude::*;

/// Each save changes it, and the game can see that.
const VERSION: u32 = 0;

const GRAVITY: f32 = 9.8;
const DRAG: f32 = 0.1;
const BOUNCE: f32 = 0.8;

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Particle {
    position: Vec2,
    velocity: Vec2,
    age: f32,
}

impl Particle {
    fn new(number: u32, origin: Vec2) -> Self {
        let direction = Vec2::from_angle(1.0 + (number % 100) as f32 / 100.0);
        Self { position: origin, velocity: direction * (3 + number % 7) as f32, age: 0.0 }
    }

    fn fly(&mut self, dt: f32) {
        self.velocity.y -= GRAVITY * dt;
        self.velocity *= 1.0 - DRAG * dt;
        self.position += self.velocity * dt;
        self.age += dt;
        if self.position.y < 0.0 {
            self.position.y = -self.position.y;
            self.velocity.y *= -BOUNCE;
        }
    }
}

#[derive(Default, ScriptState)]
struct Fountain {
    particles: Vec<Particle>,
    origin: Vec2,
    seconds: f32,
    hits: u32,
    label: String,
}

impl Script<Game> for Fountain {
    fn init(&mut self, cx: &mut Context<Game>) {
        cx.on("weapon/hit", Self::follow_hit);
        cx.on_hook("weapon/fire", Self::speed_up);
        cx.add_command("fountain", "Names the fountain.", Self::rename);
        cx.game.inventory.coins = VERSION;
    }

    fn update(&mut self, cx: &mut Context<Game>, dt: f32) {
        self.refill(cx.game.score);
        self.seconds += dt;
        for particle in &mut self.particles {
            particle.fly(dt);
        }
        if cx.game.render.labels {
            self.draw(cx.draw);
        }
    }

    fn destroy(&mut self, cx: &mut Context<Game>) {
        cx.resources.remove("fountain");
    }
}

impl Fountain {
    fn refill(&mut self, count: u32) {
        self.particles.truncate(count as usize);
        for number in self.particles.len() as u32..count {
            self.particles.push(Particle::new(number, self.origin));
        }
    }

    fn draw(&self, draw: &mut DebugDraw) {
        for particle in self.particles.iter().take(10) {
            let color = Color::CYAN.with_alpha(1.0 / (1.0 + particle.age));
            draw.circle(particle.position, 0.05).color(color);
        }
        draw.text(
            self.origin,
            format!("{}: {} hits in {:.0} s", self.label, self.hits, self.seconds),
        );
    }

    fn follow_hit(&mut self, cx: &mut Context<Game>, hit: &Event<Hit>) {
        self.hits += 1;
        self.origin = hit.position;
        cx.resources.insert("fountain", self.origin);
    }

    fn speed_up(&mut self, volley: &mut Event<Volley>) {
        for shot in &mut volley.shots {
            shot.speed += self.hits as f32 * 0.1;
        }
    }

    fn rename(&mut self, _: &mut Context<Game>, label: &str) -> Result<String, String> {
        Ok(std::mem::replace(&mut self.label, label.to_owned()))
    }
}
