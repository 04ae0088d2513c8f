//! Lets typed lines call into the demo.

fn main() {
    sideline_build::export_symbols();
    println!("cargo:rerun-if-changed=build.rs");
}
