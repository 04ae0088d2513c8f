//! Tells `sideline_build::export_symbols` whether there is a console to export for.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::metadata=console={}", cfg!(feature = "runtime"));
}
