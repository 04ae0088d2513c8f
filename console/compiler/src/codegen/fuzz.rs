//! Feeds randomly mangled lines to all the code that splits, rewrites and maps typed text. Set the
//! variable `SEED` to try other lines.

use fastrand::Rng;

use super::{
    FileNames, Generated, Knowledge, Prepared, Typed, is_unfinished, prepare, prepare_script,
};
use crate::game::GameInfo;
use crate::rustc::diagnostics::{Level, Report};

/// The lines to mangle. Split at their spaces, they also supply the pieces that are inserted.
const LINES: [&str; 16] = [
    "score += - 1 ; score",
    "let S { score , .. } = S { score , a : draw . b ? } else { return } ; f ( score ) ?",
    "for n in 0 .. score { if n > 2 { continue } println ! ( \"{score} ö {}\" , n ) }",
    "'a : while { continue 'a } { break 'a } loop { # ! [ a ] }",
    "f ( | a | a ? , move | | - 2.5 , | | { } , async { score ? } ) . await",
    "impl Drop for A { fn drop ( & mut self ) { # ! [ a ] } } const fn g ( ) { loop { } }",
    "assert ! ( score ? > 1 ) ; std :: dbg ! ( return , line ! ( ) ) ; vec ! [ 1 ; score ]",
    "macro_rules ! m { ( $ a : tt ) => { loop { } } } m ! { while a { } fn f ( ) { } }",
    "match score { 1 | 2 if a => return 3 , _ => matches ! ( a , score if score ) }",
    "let p : & [ u8 ] = & mut ( * score ) . a [ & i ] [ 1 .. j ] ; let ( q , ref r ) = ( & p . 0 , score )",
    "mod m { mod n { thread_local ! { # [ a ] static A : u8 = | | 1 } } static B : & 'static u8 = & 1 ; }",
    "enum E < 'a , T > { A ( & 'a [ T ; N ] ) = 1 } thread_local ! ( static C : u8 = 1 ; ) ; extern crate a as b ;",
    "let r = 0 .. ; f ( r , repeat ( 1 ) ) . cycle ( ) . zip ( 1 .. ) ; ( 0 .. u8 :: MAX ) . sum ( )",
    "# [ a ] r#score . 0 . 1 as u8 /* 東 */ + b'x' // end",
    "/// doc \n fn f < const N : usize > ( ) -> [ u8 ; 2 ] { \r\n r#\"é\"# }",
    "\u{feff} \u{a0} \t \" ' \\ \0 1e 0x ... <- true",
];

/// Inputs that once broke one of the rules below.
const FINDINGS: [&str; 1] = ["#[a] score..1"];

fn mangled(random: &mut Rng) -> String {
    let pieces = |random: &mut Rng| random.choice(LINES).unwrap().split(' ').collect::<Vec<_>>();
    let mut line = pieces(random);
    for _ in 0..random.usize(..4) {
        let (at, other) = (random.usize(..=line.len()), pieces(random));
        let from = random.usize(..other.len());
        let replaced = at..(at + random.usize(..3)).min(line.len());
        line.splice(replaced, other[from..].iter().take(random.usize(..5)).copied());
    }
    let is_word = |c: char| c.is_alphanumeric();
    line.into_iter().fold(String::new(), |text, piece| {
        let needs_space = text.ends_with(is_word) && piece.starts_with(is_word);
        text + if needs_space || random.u8(..8) == 0 { " " } else { "" } + piece
    })
}

fn check_map(generated: &Generated) {
    let (file, typed) = (&generated.file, &generated.typed);
    for (at, c) in file.char_indices() {
        if let Some(range) = generated.map.typed(at..at + c.len_utf8()) {
            assert!(typed.get(range).is_some());
        }
    }
}

/// Checks the rules for one input, and returns whether it was prepared as code.
fn check(source: &str, game: &GameInfo) -> bool {
    // The console strips a byte order mark too.
    let source = source.trim_start_matches('\u{feff}');
    is_unfinished(source);
    let names = FileNames { by_rustc: String::new(), by_the_user: String::new() };
    let script = format!("fn f() {{ {source}\n}}");
    if let Ok([hopeful, plain]) = prepare_script(&script, &names, "/".as_ref(), false) {
        check_map(&hopeful);
        assert_eq!(plain.file.lines().count(), script.lines().count());
        assert!(syn::parse_file(&plain.file).is_ok() || syn::parse_file(&script).is_err());
    }
    let (adjustments, spellings, answers) = &Default::default();
    match prepare(
        &Typed { source: source.into(), ..Typed::default() },
        Knowledge { game, adjustments, spellings, answers },
    ) {
        Prepared::Code(attempts) => {
            attempts.iter().for_each(|attempt| check_map(attempt));
            // What parsed before the rewriting parses after it.
            let sure = attempts.iter().rfind(|attempt| !attempt.is_last_resort).unwrap();
            syn::parse_file(&sure.file).unwrap();
            return true;
        }
        Prepared::Malformed(generated, malformed) => {
            check_map(&generated);
            Report::new(Level::Error, malformed.message, malformed.range).render(source);
        }
        Prepared::Refused(_)
        | Prepared::Unspelled(_)
        | Prepared::Unanswered(_)
        | Prepared::Empty => {}
    }
    false
}

#[test]
fn no_text_breaks_the_rewriting() {
    let mut random = Rng::with_seed(std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap()));
    let game = GameInfo::for_tests();
    let sources =
        FINDINGS.map(String::from).into_iter().chain((0..4000).map(|_| mangled(&mut random)));
    let mut code = 0;
    for source in sources {
        let checked = std::panic::catch_unwind(|| check(&source, &game));
        code += usize::from(checked.unwrap_or_else(|_| panic!("{source:?}")));
    }
    assert!(code > 400, "only {code} were code");
}
