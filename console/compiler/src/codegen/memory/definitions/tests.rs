//! Tests what redefining or forgetting an item does to the other items and to their identities.

use std::collections::BTreeMap;

use expect_test::{Expect, expect};

use crate::codegen::memory::{Kind, Memory};
use crate::codegen::test_support::define;
use crate::system::key::Key;

/// Enters the `lines`, and describes what the last one has done to each item.
///
/// A `new type` has another `TypeId` than before, and a `new static` has another symbol. `kept`
/// means that the item still exists and is neither of these. Each inherent impl is followed by the
/// methods that its text still defines.
fn check(lines: &[&str], expected: Expect) {
    let (mut memory, mut before) = (Memory::default(), BTreeMap::new());
    for line in lines {
        before = identities(&memory);
        if line == &":reset" {
            memory.reset_items();
        } else if let Some(names) = line.strip_prefix(":forget ") {
            let names: Vec<String> = names.split(' ').map(str::to_owned).collect();
            if let Err(error) = memory.forget(&names) {
                assert_eq!(identities(&memory), before);
                return expected.assert_eq(&error);
            }
        } else {
            define(&mut memory, line);
        }
    }
    let mut report = Vec::new();
    for (key, identity) in identities(&memory) {
        let item = memory.definitions.get(&key).unwrap();
        let change = match before.remove(&key) {
            None => "added",
            Some(old) if old == identity => "kept",
            Some(_) if item.kind == Kind::Type => "new type",
            Some(_) => "new static",
        };
        let methods = item.text.split("fn ").skip(1).filter(|_| item.owner.is_some());
        let methods = methods.map(|rest| [" ", rest.split('(').next().unwrap(), "()"].concat());
        report.push(format!("{key}: {change}{}", methods.collect::<String>()));
    }
    report.extend(before.keys().map(|key| format!("{key}: gone")));
    expected.assert_eq(&report.join("; "));
}

/// Returns, by key, the module of each type and the symbols of each item's statics.
fn identities(memory: &Memory) -> BTreeMap<String, Vec<String>> {
    let (all, salt) = (&memory.definitions, Key::default());
    all.iter()
        .map(|item| {
            let home = (item.kind == Kind::Type).then(|| all.home_of(item, salt));
            let symbols = (0..item.statics.len()).map(|at| all.symbol_of(item, at, salt).name);
            (item.key.clone(), home.into_iter().chain(symbols).collect())
        })
        .collect()
}

#[test]
fn a_type_changes_with_its_own_text() {
    check(&["struct A(u8);", "struct A(u8);"], expect!["A: kept"]);
    check(&["struct A(u8);", "struct A(u16);"], expect!["A: new type"]);
    check(&["struct A(u8);", "struct B; fn f() {}"], expect!["A: kept; B: added; f: added"]);
}

#[test]
fn a_type_changes_with_everything_that_its_layout_depends_on() {
    check(
        &["struct A(u8); struct B(A); struct C(B); struct D;", "struct A(u16);"],
        expect!["A: new type; B: new type; C: new type; D: kept"],
    );
    check(&["struct A(u8); struct B(A);", "struct B(A, A);"], expect!["A: kept; B: new type"]);
    check(&["type T = u8; struct A(T);", "type T = u16;"], expect!["A: new type; T: new type"]);
    check(&["use a::T; struct A(T);", "use b::T;"], expect!["A: new type; T: kept"]);
    check(
        &["const N: usize = 1; struct A([u8; N]);", "const N: usize = 2;"],
        expect!["A: new type; N: kept"],
    );
    check(
        &["const fn n() -> usize { 1 } struct A([u8; n()]);", "const fn n() -> usize { 2 }"],
        expect!["A: new type; n: kept"],
    );
    check(
        &[
            "struct A; impl A { const N: usize = 1; } struct B([u8; A::N]);",
            "impl A { const N: usize = 2; }",
        ],
        expect!["A: kept; B: new type; impl A { N }: kept"],
    );
}

#[test]
fn a_later_glob_import_does_not_change_a_type() {
    check(&["use a::*; struct A(T);", "use b::*;"], expect!["A: kept; a::*: kept; b::*: added"]);
}

#[test]
fn an_impl_changes_a_type_only_through_its_associated_types() {
    let iterator = "struct A; impl Iterator for A { type Item = u8; fn next() { 1 } }";
    check(
        &["struct A;", "impl Clone for A { fn clone() {} }"],
        expect!["A: kept; impl Clone for A: added"],
    );
    check(
        &["struct A;", "impl Iterator for A { type Item = u8; }"],
        expect!["A: kept; impl Iterator for A: added"],
    );
    check(
        &[iterator, "impl Iterator for A { type Item = u8; fn next() { 2 } }"],
        expect!["A: kept; impl Iterator for A: kept"],
    );
    check(
        &[iterator, "impl Iterator for A { type Item = u16; fn next() { 1 } }"],
        expect!["A: new type; impl Iterator for A: kept"],
    );
    check(
        &[
            "struct A; type T = A; impl Deref for T { type Target = u8; }",
            "impl Deref for T { type Target = u16; }",
        ],
        expect!["A: new type; T: new type; impl Deref for T: kept"],
    );
}

#[test]
fn a_mutable_static_persists_until_it_is_declared_again() {
    let counter = "const N: u8 = 1; thread_local!(static S: u8 = N);";
    check(&[counter, "const N: u8 = 2;"], expect!["N: kept; S: kept"]);
    check(&[counter, "thread_local!(static S: u8 = N);"], expect!["N: kept; S: new static"]);
}

#[test]
fn an_immutable_static_follows_the_code_that_it_is_made_from() {
    let pointer = "fn f() { 1; } static S: fn() = f;";
    check(&[pointer, "fn f() { 2; }"], expect!["S: new static; f: kept"]);
    check(&[pointer, "fn g() {}"], expect!["S: kept; f: kept; g: added"]);
}

#[test]
fn one_method_is_replaced_and_the_rest_of_its_impl_stays() {
    let both = "struct A; impl A { fn f() {} fn g() {} }";
    check(
        &[both, "impl A { fn f() { 1; } }"],
        expect!["A: kept; impl A { f }: added f(); impl A { g }: added g(); impl A { f, g }: gone"],
    );
    check(
        &[both, "impl A { fn f() { 1; } }", "impl A { fn g() {} fn h() {} }"],
        expect![
            "A: kept; impl A { f }: kept f(); impl A { g, h }: added g() h(); impl A { g }: gone"
        ],
    );
    check(
        &[both, "struct B; impl B { fn f() {} }"],
        expect!["A: kept; B: added; impl A { f, g }: kept f() g(); impl B { f }: added f()"],
    );
}

#[test]
fn forgetting_removes_an_item_with_its_impls() {
    check(
        &["struct A; struct B; impl A { fn f() {} } impl Copy for A {}", ":forget A"],
        expect!["B: kept; A: gone; impl A { f }: gone; impl Copy for A: gone"],
    );
    check(
        &["struct A; trait T {} impl T for A {}", ":forget T"],
        expect!["A: kept; T: gone; impl T for A: gone"],
    );
    check(
        &["struct A; trait T { type U; } impl T for A { type U = u8; }", ":forget T"],
        expect!["A: new type; T: gone; impl T for A: gone"],
    );
    check(
        &["macro_rules! m { () => {} } use a::*; fn f() {}", ":forget m a::*"],
        expect!["f: kept; a::*: gone; m!: gone"],
    );
    check(&["struct A; fn f() {}", ":reset"], expect!["A: gone; f: gone"]);
}

#[test]
fn forgetting_an_unknown_name_changes_nothing() {
    check(
        &["struct Apple;", ":forget Apple zzz"],
        expect!["nothing is named `zzz`; `:vars` lists the names"],
    );
    check(
        &["struct Apple;", ":forget Appel"],
        expect!["nothing is named `Appel`; did you mean `Apple`?"],
    );
}
