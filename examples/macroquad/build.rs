//! Lets typed lines call into the game.

fn main() {
    sideline_build::export_symbols();
    println!("cargo:rerun-if-changed=build.rs");
}
