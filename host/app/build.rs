//! Lets typed lines call into the demo.

fn main() {
    if cfg!(feature = "console") {
        sideline_build::export_symbols();
    }
}
