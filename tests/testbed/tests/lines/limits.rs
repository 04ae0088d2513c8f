//! Lines at and past the limits.

use sideline_harness::processes::wait_for;

use crate::start;

/// What is repeated before, what is in the middle, what is repeated after, and what is around.
const NESTINGS: [(&str, &str, &str, &str); 17] = [
    ("(", "1", ")", "§"),
    ("[", "1", "]", "§;"),
    ("{", "1", "}", "§"),
    ("!", "true", "", "§"),
    ("- ", "1.0", "", "§"),
    ("& ", "1", "", "§;"),
    ("|| ", "1", "", "let f = §;"),
    ("Some(", "1", ")", "§;"),
    ("Option<", "u8", ">", "let n: § = None;"),
    ("&", "u8", "", "let n: §;"),
    ("fn() -> ", "u8", "", "let f: §;"),
    ("", "score", " + 1", "§"),
    ("", "score", ".max(1)", "§"),
    ("", "score", " as u32", "§"),
    ("if score > 1 { 1 } else ", "{ 2 }", "", "§"),
    ("return ", "1", "", "§"),
    ("vec![", "1", "]", "let v = §;"),
];

#[test]
fn nesting_of_every_kind_works_below_the_limit_and_is_refused_above() {
    let (_folder, mut game) = start();
    for (before, middle, after, around) in NESTINGS {
        let nested = |depth| {
            around.replace('§', &[&before.repeat(depth), middle, &after.repeat(depth)].concat())
        };
        game.value(&nested(if before == "vec![" { 20 } else { 100 }));
        for depth in [130, 40_000] {
            game.eval(&nested(depth)).assert_fails("refused", &["128"]);
        }
    }
    game.eval(&"(".repeat(900_000)).assert_fails("refused", &["128"]);
}

#[test]
fn fields_of_nested_tuples_are_not_searched_in_exponential_time() {
    let (_folder, mut game) = start();
    let line = format!("let inner = {}7{}; inner", "(".repeat(40), ",).0".repeat(40));
    assert_eq!(game.value(&line), "7");
}

#[test]
fn a_mebibyte_is_the_longest_line() {
    let (_folder, mut game) = start();
    let line = |length: usize| format!("\"{}\".len()", "a".repeat(length - 8));
    assert_eq!(game.value(&line(1 << 20)), ((1 << 20) - 8).to_string());
    game.eval(&line((1 << 20) + 1)).assert_fails("refused", &["1 MiB"]);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it reads /proc")]
fn nearing_the_limit_on_mappings_gives_a_refusal() {
    let limit = std::fs::read_to_string("/proc/sys/vm/max_map_count").unwrap();
    let limit: usize = limit.trim().parse().unwrap();
    let (_folder, mut game) = start();
    game.value(":unsafe on");
    game.value(":timeout off");
    // Neighbours with different protections are never merged.
    game.value(&format!(
        r#"unsafe extern "C" {{ fn mmap(at: usize, size: usize, protection: i32, flags: i32, file: i32, offset: i64) -> isize; }}
        for n in 0..{} {{ unsafe {{ mmap(0, 4096, n % 2, 0x22, -1, 0) }}; }}"#,
        limit / 100 * 92
    ));
    let mut line = String::from("score");
    let refusal = wait_for(|| {
        line.insert_str(0, "(); ");
        Some(game.eval(&line)).filter(|answer| answer.status != "ok")
    });
    refusal.assert_fails("refused", &["restart"]);
}
