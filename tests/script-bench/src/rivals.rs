//! The script's loop over its particles, in Rhai and in Lua, each with its own values. And coroutines.

use anyhow::anyhow;
use sideline_harness::times::Times;

use crate::session::DT;

const RHAI: &str = "
    fn fill(count) {
        for number in 0..count {
            let angle = 1.0 + (number % 100).to_float() / 100.0;
            let speed = (3 + number % 7).to_float();
            this.push(#{ x: 0.0, y: 0.0, vx: angle.cos() * speed, vy: angle.sin() * speed, age: 0.0 });
        }
    }
    fn update(dt) {
        this.for_each(|| {
            let drag = 1.0 - 0.1 * dt;
            this.vy -= 9.8 * dt;
            this.vx *= drag; this.vy *= drag;
            this.x += this.vx * dt; this.y += this.vy * dt;
            this.age += dt;
            if this.y < 0.0 { this.y = -this.y; this.vy *= -0.8; }
        });
    }";

const LUA: &str = "
    local particles = {}
    for number = 0, ... - 1 do
        local angle, speed = 1 + number % 100 / 100, 3 + number % 7
        particles[number + 1] = { x = 0.0, y = 0.0, vx = math.cos(angle) * speed, vy = math.sin(angle) * speed, age = 0.0 }
    end
    return function(dt)
        for at = 1, #particles do
            local p, drag = particles[at], 1 - 0.1 * dt
            p.vy = p.vy - 9.8 * dt
            p.vx, p.vy = p.vx * drag, p.vy * drag
            p.x, p.y = p.x + p.vx * dt, p.y + p.vy * dt
            p.age = p.age + dt
            if p.y < 0 then p.y, p.vy = -p.y, p.vy * -0.8 end
        end
    end";

pub fn rhai(count: u32, frames: usize) -> anyhow::Result<Times> {
    let engine = rhai::Engine::new();
    let script = engine.compile(RHAI).map_err(|error| anyhow!("{error}"))?;
    let mut particles = rhai::Dynamic::from_array(Vec::new());
    let mut call = |name: &str, argument: rhai::Dynamic| {
        let options = rhai::CallFnOptions::new().eval_ast(false).bind_this_ptr(&mut particles);
        let called = engine.call_fn_with_options::<()>(
            options,
            &mut rhai::Scope::new(),
            &script,
            name,
            (argument,),
        );
        called.map_err(|error| anyhow!("{error}"))
    };
    call("fill", i64::from(count).into())?;
    let mut times = Times::default();
    (0..frames).try_for_each(|_| times.time(|| call("update", DT.into())))?;
    Ok(times)
}

pub fn lua(count: u32, frames: usize) -> anyhow::Result<Times> {
    let (lua, mut times) = (mlua::Lua::new(), Times::default());
    let played = lua.load(LUA).call(count).and_then(|update: mlua::Function| {
        (0..frames).try_for_each(|_| times.time(|| update.call::<()>(DT)))
    });
    played.map(|()| times).map_err(|error| anyhow!("{error}"))
}

/// They count frames, as the tasks do.
pub struct Coroutines {
    threads: Vec<mlua::Thread>,
    _lua: mlua::Lua,
}

impl Coroutines {
    pub fn new(count: usize) -> anyhow::Result<Self> {
        let lua = mlua::Lua::new();
        let body = "local frames, yield = 0, coroutine.yield while true do frames = frames + 1 yield() end";
        let threads = (lua.load(body).into_function())
            .and_then(|body| (0..count).map(|_| lua.create_thread(body.clone())).collect());
        Ok(Self { threads: threads.map_err(|error| anyhow!("{error}"))?, _lua: lua })
    }

    pub fn resume_each(&self) -> anyhow::Result<()> {
        let resumed = self.threads.iter().try_for_each(|thread| thread.resume::<()>(()));
        resumed.map_err(|error| anyhow!("{error}"))
    }
}
