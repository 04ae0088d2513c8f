//! Tells `sideline_build::export_symbols` whether the console is enabled and needs exported
//! symbols.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!(
        "cargo::metadata=console={}",
        std::env::var("DEP_SIDELINE_CONSOLE").unwrap_or_default()
    );
}
