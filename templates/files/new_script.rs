//! Saving this file reloads it. The fields of `State` keep their values.

use sideline_prelude::*;
{{imports}}

#[derive(Default, ScriptState)]
struct State {
    seconds: f32,
}

impl Script<{{game}}> for State {
    // `false` runs it only on the entities that it is attached to.
    const GLOBAL: bool = true;

    fn init(&mut self, _cx: &mut Context<{{game}}>) {
        println!("{{name}} starts after {:.1} s", self.seconds);
    }

    fn update(&mut self, _cx: &mut Context<{{game}}>, dt: f32) {
        self.seconds += dt;
    }
}
