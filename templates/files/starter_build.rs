fn main() {
    sideline_build::export_symbols();
    // Without this, cargo builds the game again whenever any file in its folder has changed.
    println!("cargo:rerun-if-changed=build.rs");
}
