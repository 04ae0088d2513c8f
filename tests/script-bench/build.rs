//! Lets scripts call into the benchmark.

fn main() {
    sideline_build::export_symbols();
}
