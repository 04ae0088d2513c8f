//! Lets typed lines call into the game.

fn main() {
    sideline_build::export_symbols();
}
