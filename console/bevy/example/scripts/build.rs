//! Makes each script in this folder a module.

fn main() {
    sideline_build::list_scripts();
}
