//! Lets typed lines call into this game.

fn main() {
    if !cfg!(feature = "portable") {
        sideline_build::export_symbols();
    }
}
