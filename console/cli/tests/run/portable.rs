//! Games that are linked without the toolchain's lld, and games that cargo starts through a runner.

use crate::project::{Project, all_of};

/// Its allocator hands out addresses inside the system's blocks, so that mixing the two up ends it.
const GAME: &str = r#"
use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

struct Shifted;
unsafe impl GlobalAlloc for Shifted {
    unsafe fn alloc(&self, it: Layout) -> *mut u8 {
        unsafe { System.alloc(Layout::from_size_align_unchecked(it.size() + 64, 64)).add(64) }
    }
    unsafe fn dealloc(&self, block: *mut u8, it: Layout) {
        unsafe { System.dealloc(block.sub(64), Layout::from_size_align_unchecked(it.size() + 64, 64)) }
    }
}
#[global_allocator]
static ALLOCATOR: Shifted = Shifted;

unsafe extern "C" { fn in_no_library(); }
fn unused() { unsafe { in_no_library() } }

static FRAMES: AtomicU32 = AtomicU32::new(0);
std::thread_local!(static SEEN: std::cell::Cell<u32> = const { std::cell::Cell::new(100) });

fn name() -> String {
    SEEN.set(SEEN.get() + 1);
    format!("old {} {}", FRAMES.fetch_add(1, Relaxed), SEEN.get())
}

fn main() {
    let mut names = Vec::new();
    loop {
        names.push(name());
    }
}
"#;

#[test]
fn statics_and_the_allocator_are_shared_by_lines_and_patches() {
    for profile in ["--profile=dev", "--profile=release"] {
        let project = Project::copy_of("lender");
        project.write("src/main.rs", GAME);
        let mut game = project.start(&[profile, "--portable"]);
        game.step(1);
        game.value("static TYPED: AtomicU32 = AtomicU32::new(5); thread_local!(static OWN: std::cell::Cell<u8> = 7.into());");
        game.value(
            r#"TYPED.fetch_add(1, Relaxed); OWN.set(OWN.get() + 1); names[0] = "typed".repeat(2);"#,
        );
        assert_eq!(game.value("(TYPED.load(Relaxed), OWN.get())"), "(6, 8)");
        game.eval("unused()").assert_fails("panic", &["none of the game's libraries defines"]);

        for (old, new) in
            [("old", "body"), ("fn unused", "struct New; fn unused"), ("body", "last")]
        {
            project.edit("src/main.rs", old, new);
            assert_eq!(game.reload().status, "ok", "{new}");
            game.step(1);
        }
        let wanted = r#"["typedtyped", "body 1 102", "body 2 103", "last 3 104", "last 4 105"]"#;
        assert_eq!(game.value("names.push(name()); std::mem::take(&mut names)"), wanted);
        assert_eq!(game.value("(Box::new(5), vec![6])"), "(5, [6])");
        project.edit("src/main.rs", "SEEN.get() + 1", "SEEN.get() + *Box::new(1)");
        assert_eq!(game.reload().status, "ok");
        assert!(game.close().success());
    }
}

// Windows cannot start the compiler in so deep a folder.
#[test]
#[cfg(unix)]
fn a_cache_folder_may_have_a_long_path() {
    let project = Project::copy_of("edited");
    let cache = project.folder.join("target").join("deep".repeat(40)).join("er".repeat(60));
    let mut game = project.start(&["--portable", "--cache-dir", cache.to_str().unwrap()]);
    assert_eq!(game.value("[1, 2].len()"), "2");
}

#[test]
fn a_large_static_a_full_stack_and_a_profile_for_the_package_take_many_edits() {
    let project = Project::copy_of("lender");
    project.write(
        "Cargo.toml",
        "package = { name = 'big', edition = '2024' }\nprofile.dev.package.big.opt-level = 0",
    );
    let source = "static mut WORLD: [u8; 512 << 20] = [0; _];
        fn update(map: &mut [u8]) { unsafe { WORLD[7] += 1 }; map[0] = 1; }
        fn main() { let mut map = [0u8; 800_000]; loop { update(&mut map); } }";
    project.write("src/main.rs", source);
    let mut game = project.start(&["--portable"]);
    game.step(1);
    for number in 2..7 {
        project.write(
            "src/main.rs",
            &format!("{} struct New{number};", source.replace("] = 1", &format!("] = {number}"))),
        );
        assert_eq!((&*game.reload().status, &*game.step(1).output), ("ok", ""));
    }
    game.eval(":unsafe on");
    assert_eq!(game.value("(map[0], unsafe { WORLD[7] })"), "(6, 6)");
}

#[test]
fn a_missing_function_that_the_game_calls_fails_the_build() {
    let project = Project::copy_of("lender");
    project.write("src/main.rs", &GAME.replace("loop {", "loop { unused();"));
    let ended = project.sideline(&["run", "--portable"]).output().unwrap();
    assert!(
        ended.status.code() == Some(101) && all_of(&ended).contains("in_no_library"),
        "{}",
        all_of(&ended)
    );
}

#[test]
#[cfg(target_os = "linux")]
fn the_game_is_started_through_the_project_s_runner() {
    use sideline_harness::wine;

    let project = Project::copy_of("edited");
    let own = if wine::folder().is_some() { "wine" } else { "env" };
    let target = if wine::folder().is_some() {
        wine::TARGET
    } else {
        &format!("{}-unknown-linux-gnu", std::env::consts::ARCH)
    };
    let ask = |config: String| {
        project.write(".cargo/config.toml", &config);
        let mut command = project.sideline(&["run", "--json", "--quiet"]);
        command.env_remove("CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUNNER");
        command
    };
    for config in [
        format!("target.{target}.runner = 'env WAY=taken {own}'"),
        format!("target.{target}.runner = ['env', 'WAY=taken', '{own}']"),
        format!("target.'cfg(all())'.runner = 'env WAY=taken {own}'"),
    ] {
        let mut game = sideline_harness::Game::start(&mut ask(config));
        assert_eq!(game.value(r#"std::env::var("WAY")?"#), r#""taken""#);
    }
    let said =
        all_of(&ask(format!("target.{target}.runner = ['no-such-runner']")).output().unwrap());
    assert!(
        said.contains("cannot start no-such-runner") && said.contains("check the `runner`"),
        "{said}"
    );
    if wine::folder().is_some() {
        let said = all_of(&ask(String::new()).output().unwrap());
        assert!(said.contains("has no `runner`"), "{said}");
    }
}

#[test]
fn a_target_that_cannot_load_lines_is_refused() {
    let ended = Project::copy_of("lender")
        .sideline(&["run", "--target=i686-pc-windows-gnu"])
        .output()
        .unwrap();
    assert!(ended.status.code() == Some(2) && all_of(&ended).contains("cannot build for i686"));
}
