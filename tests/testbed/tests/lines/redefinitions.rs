//! A value is never read with another layout than it was made with.

use fastrand::Rng;

use crate::start;

const ELEMENTS: [&str; 4] = ["u8", "u64", "String", "Option<char>"];

/// The ways in which a type can come by a length, and by the type of its elements.
const LENGTHS: [&str; 7] =
    ["K", "N", "length()", "H::C", "<H as Sized2>::L", "count!()", "FROM_FILE"];
const KINDS: [&str; 6] =
    ["Alias", "Inner", "<H as Holds>::It", "<B as Iterator>::Item", "m::Own", "Generic<u8>"];

/// One of the things that those depend on, defined anew.
fn definition(which: usize, random: &mut Rng, file: &std::path::Path) -> String {
    let (n, element) = (random.usize(1..5), random.choice(ELEMENTS).unwrap());
    let derive = "#[derive(Debug, Default)]";
    match which {
        0 => format!("const K: usize = {n};"),
        1 => format!("static N: usize = {n};"),
        2 => format!("const fn length() -> usize {{ K + {n} }}"),
        3 => format!("impl H {{ const C: usize = {n}; }}"),
        4 => format!("impl Sized2 for AlsoH {{ const L: usize = {n}; }}"),
        5 => format!("macro_rules! count {{ () => {{ {n} }} }}"),
        6 => {
            std::fs::write(file, n.to_string()).unwrap();
            String::new()
        }
        7 => format!("type Alias = {element};"),
        8 => format!("{derive} struct Inner({element}, [u8; K]);"),
        9 => format!("impl Holds for AlsoH {{ type It = {element}; }}"),
        10 => format!("sideline_testbed::count_in!(B, {element});"),
        11 => format!("mod m {{ {derive} pub struct Own(pub super::Alias, pub {element}); }}"),
        _ => format!("{derive} struct Generic<T>([T; N], {element});"),
    }
}

const DEFINITIONS: usize = 13;

/// `SEED` tries others.
#[test]
fn no_sequence_of_redefinitions_changes_a_live_value() {
    let mut random = Rng::with_seed(std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap()));
    let (folder, mut game) = start();
    let file = folder.path().join("length.rs");
    std::fs::write(&file, "1").unwrap();
    game.value(&format!("const FROM_FILE: usize = include!({file:?});"));
    game.value(
        "#[derive(Debug, Default)] struct B; struct H; type AlsoH = H; trait Holds { type It; } \
         trait Sized2 { const L: usize; } \
         fn show<T: std::fmt::Debug>(it: &T) -> String { format!(\"{} {it:?}\", size_of::<T>()) }",
    );
    (0..DEFINITIONS).for_each(|which| _ = game.value(&definition(which, &mut random, &file)));

    // Each is a line that reads a value, with what it gave when the value was made.
    let mut readers: Vec<(String, String)> = Vec::new();
    let (mut kept, mut refused) = (0, 0);
    for round in 0..14 {
        let (kind, length) = (random.choice(KINDS).unwrap(), random.choice(LENGTHS).unwrap());
        game.value(&format!("#[derive(Debug, Default)] struct S{round}([{kind}; {length}]);"));
        let (kind, value) = match round % 4 {
            0 => ("std::iter::Peekable<B>".to_owned(), "B.peekable()".to_owned()),
            _ => (format!("S{round}"), format!("S{round}::default()")),
        };
        let (store, read) = match random.bool() {
            true => (format!("let v{round} = Box::new({value});"), format!("show(&*v{round})")),
            false => (
                format!("resources.insert(\"v{round}\", {value});"),
                format!("show(resources.get::<{kind}>(\"v{round}\")?)"),
            ),
        };
        game.value(&store);
        readers.push((read.clone(), game.value(&read)));
        for _ in 0..2 {
            game.value(&definition(random.usize(..DEFINITIONS), &mut random, &file));
        }
        readers.retain(|(read, first)| {
            let answer = game.eval(read);
            let message = answer.message.as_deref().unwrap_or_default();
            let is_refused = message.contains("is gone") || message.contains("holds another type");
            assert!(
                is_refused || answer.value.as_ref() == Some(first),
                "{read} was {first}\n{answer}"
            );
            *if is_refused { &mut refused } else { &mut kept } += 1;
            !is_refused
        });
    }
    assert!(kept > 5 && refused > 2, "{kept} were kept and {refused} refused");
}

#[test]
fn a_layout_that_no_text_decides_is_caught_by_what_the_library_states() {
    let (_folder, mut game) = start();
    // It is the row in the generated file, which differs from line to line.
    game.value("macro_rules! row { () => { line!() as usize } }");
    game.value("struct L([u8; row!()]); let l = Box::new(L([1; _]));");
    game.eval("\n\n\nl.0.iter().max()").assert_fails("compile_error", &["`l` is gone"]);
}

#[test]
fn an_impl_that_a_macro_hides_in_a_line_changes_no_other_lines_type() {
    let (_folder, mut game) = start();
    let with_impl =
        |item: &str, rest: &str| format!("{{ sideline_testbed::count_in!(A, {item}); {rest} }}");
    game.value("struct A;");
    game.value(&with_impl("u8", r#"resources.insert("a", A.peekable());"#));
    let is_there = r#"resources.get::<std::iter::Peekable<A>>("a").is_ok()"#;
    assert_eq!(game.value(&with_impl("String", is_there)), "false");
}

#[test]
fn a_variable_outlives_whatever_does_not_replace_its_type() {
    let (_folder, mut game) = start();
    let iterator = |body: &str| {
        format!(
            "impl Iterator for A {{ type Item = u8; fn next(&mut self) -> Option<u8> {{ {body} }} }}"
        )
    };
    game.value(
        "const N: usize = 1; struct A; struct B([u8; N]); impl B { fn n(&self) -> usize { N } }",
    );
    game.value(&format!("{} let mut a = A; let mut b = B([0; N]);", iterator("None")));
    game.value(&format!(
        "{} const N: usize = 3; impl A {{ const fn new() {{}} }}",
        iterator("Some(N as u8)")
    ));
    let answer = game.eval("b.0.fill(7); (a.next(), b.0, b.n(), B([0; N]).n())");
    assert_eq!(answer.value.as_deref(), Some("(Some(3), [7], 1, 3)"), "{answer}");
    assert!(answer.diagnostics[0].message.contains("`b` still has the type from before"));

    game.value("struct B(u8);");
    game.eval("b.0").assert_fails("compile_error", &["`b` is gone"]);
    let listed = game.eval(":vars").output;
    assert!(listed.contains("let mut a") && !listed.contains("let mut b"), "{listed}");
}

#[test]
fn an_impl_that_fills_an_empty_vtable_slot_makes_the_trait_another() {
    let (_folder, mut game) = start();
    game.value("trait Bag<T> { fn copies(&self) -> u8 where T: Clone { 9 } } struct Orc; impl Bag<Orc> for u8 {}");
    game.value("let bag: Box<dyn Bag<Orc>> = Box::new(1u8);");
    game.value("impl Clone for Orc { fn clone(&self) -> Orc { Orc } }");
    assert!(game.eval("bag.copies()").to_string().contains("`bag` is gone"));
    assert_eq!(game.value("(&1u8 as &dyn Bag<Orc>).copies()"), "9");
}

#[test]
fn an_impl_that_fills_an_empty_slot_of_the_games_trait_makes_its_argument_another() {
    let (_folder, mut game) = start();
    game.value("use sideline_testbed::Bag; struct Orc; struct Elf;");
    game.value("let bag: Box<dyn Bag<Orc>> = Box::new(1u8);");
    game.value("let elves = vec![Elf];");
    game.value("impl Clone for Elf { fn clone(&self) -> Elf { Elf } }");
    game.value("impl Clone for Orc { fn clone(&self) -> Orc { Orc } }");
    assert!(game.eval("bag.copies()").to_string().contains("`bag` is gone"));
    assert_eq!(game.value("((&1u8 as &dyn Bag<Orc>).copies(), elves.clone().len())"), "(9, 1)");
}

#[test]
fn an_empty_vtable_slot_is_found_where_no_text_shows_a_trait_object() {
    let (_folder, mut game) = start();
    game.value(
        "use sideline_testbed::{Bag, Holder}; struct Orc; struct Imp; struct Elf; struct Ent;",
    );
    // The first vtable has no pointer at all, and the second has a destructor.
    game.value("let orcs = Holder::<Orc>::new(1u8); let shown: Box<dyn Bag<Ent>> = Box::new(1u8);");
    game.value(r#"resources.insert("imps", Holder::<Imp>::new(String::new()));"#);
    game.value("let elves = vec![Elf];");
    for name in ["Orc", "Imp", "Elf"] {
        let line = format!("impl Clone for {name} {{ fn clone(&self) -> Self {{ Self }} }}");
        assert_eq!(game.eval(&line).to_string().contains("defined anew"), name != "Elf");
    }
    assert!(game.eval("orcs.0.copies()").to_string().contains("`orcs` is gone"));
    let fetched = r#"resources.get::<Holder<Imp>>("imps").map(|it| it.0.copies()).unwrap_or(0)"#;
    assert_eq!(game.value(fetched), "0");
    assert_eq!(game.value("(Holder::<Orc>::new(1u8).0.copies(), elves.clone().len())"), "(9, 1)");
}

#[test]
fn a_new_impl_keeps_the_variables_of_a_line_whose_vtables_are_full() {
    let (_folder, mut game) = start();
    for (number, (declaration, value)) in [
        ("struct T;", "T"),
        ("struct T((), (), ());", "T((), (), ())"),
        ("struct T(u8, (), ());", "T(1, (), ())"),
        ("struct T(u64, u64, Vec<u8>, Option<String>);", "T(0, 1, vec![], None)"),
        ("enum T { A, B(u8), C { x: f32, y: f32 } }", "T::A"),
        ("struct T(std::collections::HashMap<u8, u8>);", "T(Default::default())"),
        ("enum T { A = 0, B = 1 }", "T::B"),
    ]
    .into_iter()
    .enumerate()
    {
        let named = |text: &str| text.replace('T', &format!("T{number}"));
        game.value(&named(&format!("#[derive(Debug)] {declaration} let kept = {value};")));
        game.value(r#"println!("{:5?}", &kept as &dyn std::fmt::Debug);"#);
        game.value(&named("impl AsRef<str> for T { fn as_ref(&self) -> &str { \"kept\" } }"));
        assert_eq!(game.value("kept.as_ref()"), "\"kept\"", "{declaration}");
    }
}
