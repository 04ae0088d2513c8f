fn main() {
    let folder = std::env::var("OUT_DIR").unwrap();
    std::fs::write(format!("{folder}/made.rs"), "const MADE: u32 = 77;").unwrap();
    println!("cargo:rustc-env=MOTTO=hold fast");
    println!("cargo:rerun-if-changed=build.rs");
}
