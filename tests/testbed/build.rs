//! Lets typed lines call into this game.

fn main() {
    let is_linux = std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux");
    println!("cargo::rustc-check-cfg=cfg(portable)");
    println!("cargo::rerun-if-changed=build.rs");
    if cfg!(feature = "portable") || !is_linux {
        println!("cargo::rustc-cfg=portable");
    } else {
        sideline_build::export_symbols();
    }
}
