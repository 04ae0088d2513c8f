//! Saving a file of this package reloads it. The fields of `State` keep their values.

use sideline_prelude::*;
{{imports}}

#[derive(Default, PluginState)]
struct State {
    seconds: f32,
}

impl Plugin<{{game}}> for State {
    fn init(&mut self, cx: &mut Context<{{game}}>) {
        cx.add_command("{{name}}", "Tells how long it has run.", |state: &mut Self, _, _| {
            Ok(format!("{:.1} s", state.seconds))
        });
    }

    fn update(&mut self, _cx: &mut Context<{{game}}>, dt: f32) {
        self.seconds += dt;
    }
}
