//! Lets typed lines call into this game.

fn main() {
    sideline_build::export_symbols();
}
