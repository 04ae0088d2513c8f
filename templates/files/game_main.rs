// The `main` of a binary under `sideline run`. The game's own crate is built as a library.
fn main() -> impl std::process::Termination {
    agent::run(|| {
        #[cfg({{logs}})]
        if agent::is_supervised() && log::set_logger(&Logger).is_ok() {
            log::set_max_level(log::LevelFilter::Info);
        }
        game::{{entry}}()
    })
}

#[cfg({{logs}})]
struct Logger;

#[cfg({{logs}})]
impl log::Log for Logger {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        agent::log(record.level().as_str(), record.target(), record.args());
    }

    fn flush(&self) {}
}

// The linker puts these in place of each C function that only unused code calls and no library has.
#[unsafe(no_mangle)]
extern "C-unwind" fn __sideline_missing_function() -> ! {
    panic!("this code calls a C function that none of the game's libraries defines");
}

#[unsafe(no_mangle)]
static __sideline_missing_import: extern "C-unwind" fn() -> ! = __sideline_missing_function;
