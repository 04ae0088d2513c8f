//! A build that is reused for other literals means what a fresh one would.

use fastrand::Rng;

use crate::plain_rustc::{Meaning, meanings};
use crate::{check, start};

/// `#` is an integer, `~` a float, `$` a string and `@` a bool.
const FORMS: [&str; 36] = [
    "u8::count_ones(#)",
    "i8::signum(#)",
    "i128::count_ones(#)",
    "score += #; score",
    "score = #; score + 1",
    "score / #",
    "score % # + (score << #)",
    "score >= #",
    "let n: u8 = #; n + #",
    "let n = #; let m = n; m * #",
    "let pair = (#, #); pair.0 / pair.1",
    "let mut n = 1i8; n = #; -n",
    "let n = if @ { # } else { 0 }; 1 / n",
    "[1, 2, 3][#]",
    "let at = #; [4, 5][at]",
    "vec![#, #].get(#).copied()",
    "# as u8",
    "(#) as char",
    "# as f32 * ~",
    "let r: &'static i32 = &#; *r",
    "matches!(#, 0..=127)",
    "match # { 0 => $, _ => $ }",
    "Some(#u8).map(|n| n + #)",
    "(0..3).map(move |n: i64| n * #).sum::<i64>()",
    "f32::abs(~)",
    "f64::abs(~) + ~",
    "~ / ~",
    "~ as u8",
    "(~f32).to_bits()",
    "$.len()",
    "($.to_uppercase(), @)",
    r#"format!("{} {:?} {:>4}", $, ~, #)"#,
    "@ && score > #",
    "let mut n = 0; while @ { n += 1; break; } n",
    "assert_eq!(score, #); $",
    "(|| #)()",
];

const INTEGERS: [&str; 20] = [
    "0",
    "1",
    "1",
    "2",
    "2",
    "3",
    "7",
    "31",
    "32",
    "127",
    "128",
    "-1",
    "-128",
    "-129",
    "255",
    "256",
    "0xff",
    "2_147_483_647",
    "4294967295",
    "170141183460469231731687303715884105728",
];
const FLOATS: [&str; 10] =
    ["0.0", "-0.0", "0.1", "1.5", "-2.25", "1e-50", "3e38", "4e38", "1e999", "16777217.0000001"];
const STRINGS: [&str; 7] =
    [r#""""#, r#""a""#, r#""ö東""#, r#""{}""#, r#""\t\u{df}\x41\"""#, r##"r#"\"b"#"##, r#""\q""#];

fn filled(form: &str, random: &mut Rng) -> String {
    let mut pick = |choices: &[&str]| choices[random.usize(..choices.len())].to_owned();
    let fill = |c: char| match c {
        '#' => pick(&INTEGERS),
        '~' => pick(&FLOATS),
        '$' => pick(&STRINGS),
        '@' => pick(&["true", "false"]),
        ' ' => pick(&[" ", " ", "  ", " /* note */ "]),
        _ => c.into(),
    };
    form.chars().map(fill).collect()
}

fn arithmetic(depth: u32, random: &mut Rng) -> String {
    let mut part = || arithmetic(depth - 1, &mut random.fork());
    let (left, right) = if depth == 0 { Default::default() } else { (part(), part()) };
    match random.usize(..if depth == 0 { 4 } else { 12 }) {
        0..=2 => "#".into(),
        3 => "n".into(),
        4 => format!("u32::min({left}, {right})"),
        5 => format!("[{left}, {right}][#]"),
        _ => {
            let operator = random.choice(["+", "-", "*", "/", "%", "<<", "&"]).unwrap();
            format!("({left} {operator} {right})")
        }
    }
}

/// Set `SEED` to try other lines.
#[test]
fn every_line_means_what_it_means_to_plain_rustc() {
    let mut random = Rng::with_seed(std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap()));
    let mut forms = FORMS.map(String::from).to_vec();
    for start in ["#", "score"].repeat(4) {
        forms.push(format!("let n = {start}; 0u32.max(1 ^ {})", arithmetic(2, &mut random)));
    }
    let lines: Vec<String> =
        forms.iter().flat_map(|form| [form; 6]).map(|form| filled(form, &mut random)).collect();
    let expected = meanings(&lines);
    assert_eq!(expected.len(), lines.len());

    let (_folder, mut game) = start();
    let mut patched = 0;
    for (line, expected) in lines.iter().zip(expected) {
        game.value("score = 7;");
        let answer = game.eval(line);
        patched += usize::from(answer.build == "patched");
        let warnings = answer.diagnostics.iter().filter_map(|one| one.code.clone()).collect();
        let meaning = match &*answer.status {
            "compile_error" => Meaning::CompileError,
            "panic" => Meaning::Panic,
            _ => Meaning::Value(answer.value.unwrap(), warnings),
        };
        assert_eq!(meaning, expected, "`{line}`, {}", answer.build);
    }
    assert!(patched > lines.len() / 10, "only {patched} were patched");
}

#[test]
fn a_patched_line_panics_at_its_own_place() {
    check(
        &["names[0].len() + names[1].len()", r#"names.remove(0)"#, "\n  names . remove( 20 )"],
        expect_test::expect![[r#"
        > names[0].len() + names[1].len()
        5
        > names.remove(0)
        "ada"
        > 
          names . remove( 20 )
        panic: panicked at line:2:11: removal index (is 20) should be < len (is 1)
        error: panicked: removal index (is 20) should be < len (is 1)
          ┌─ line:2:11
          │
        2 │   names . remove( 20 )
          │           ^^^^^^
    "#]],
    );
}

#[test]
fn a_shape_is_reused_after_a_restart() {
    let (folder, mut game) = start();
    game.value("score = 1;");
    game.close();
    let mut game = crate::start_in(&folder.path().join("cache"));
    assert_eq!(game.eval("score = 2;").build, "patched");
    assert_eq!(game.eval("score = 4000000000;").build, "patched");
    assert_eq!(game.value("score"), "4000000000");
}
