//! Passes on to `sideline_build::export_symbols` whether there is a console to export for.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!(
        "cargo::metadata=console={}",
        std::env::var("DEP_SIDELINE_CONSOLE").unwrap_or_default()
    );
}
