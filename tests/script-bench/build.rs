//! Lets scripts call into the benchmark.

fn main() {
    sideline_build::export_symbols();
    println!("cargo:rerun-if-changed=build.rs");
}
