fn main() {
    sideline_build::export_symbols();
}
