//! Tests which adjustment each kind of rustc error leads to. The errors are written as data.

use expect_test::{Expect, expect};
use serde_json::Value;

use super::*;
use crate::codegen::memory::{Memory, Variable};
use crate::codegen::rustc_json::{DiagnosticCode, SpanText};
use crate::codegen::test_support::{attempts, define};
use crate::system::key::Key;

/// Runs a scenario, and compares the adjustments that differ from the default.
///
/// | line of `scenario` | meaning |
/// |---|---|
/// | `earlier SOURCE` | An earlier line has declared these items. |
/// | `variable NAME TYPE` | An earlier line has left this variable. |
/// | `line SOURCE` | This line is prepared, and its first attempt is compiled. |
/// | `error CODE MESSAGE`, `warning CODE MESSAGE` | rustc reports this. `-` means no code. |
/// | `at TEXT` | The primary span is this text, which occurs once in the generated file. |
/// | `note TEXT` | A note points at this text. |
/// | `help MESSAGE` | A note without a span says this. |
/// | `again` | The line is compiled again, with the same errors. |
fn check(scenario: &str, expected: Expect) {
    let (mut memory, mut generated) = (Memory::default(), Arc::<Generated>::default());
    let (mut errors, mut rounds) = (Vec::new(), 1);
    for step in scenario.lines().map(str::trim) {
        let (verb, rest) = step.split_once(' ').unwrap_or((step, ""));
        let (first, second) = rest.split_once(' ').unwrap_or((rest, ""));
        match verb {
            "earlier" => define(&mut memory, rest),
            "variable" => add_variable(&mut memory, first, second),
            "line" => generated = attempts(&memory, rest).remove(0),
            "error" => errors.push(diagnostic(DiagnosticLevel::Error, first, second)),
            "warning" => errors.push(diagnostic(DiagnosticLevel::Warning, first, second)),
            "at" => errors.last_mut().unwrap().spans.push(span(&generated, rest)),
            "note" | "help" => {
                let mut note = diagnostic(DiagnosticLevel::Note, "-", rest);
                note.spans.extend((verb == "note").then(|| span(&generated, rest)));
                errors.last_mut().unwrap().children.push(note);
            }
            "again" => rounds += 1,
            _ => panic!("unknown step `{step}`"),
        }
    }
    let mut adjustments = Adjustments::default();
    for _ in 0..rounds {
        let before = adjustments.clone();
        let is_new = adjustments.learn(&errors, &generated, &memory.definitions);
        assert_eq!(is_new, adjustments != before);
    }
    let changed = without_defaults(serde_json::to_value(adjustments).unwrap());
    expected.assert_eq(&changed.to_string().replace('"', ""));
}

fn add_variable(memory: &mut Memory, name: &str, kind: &str) {
    let type_name = match memory.definitions.get(kind) {
        Some(item) => format!("line::{}::{kind}", memory.definitions.home_of(item, Key::default())),
        None => kind.into(),
    };
    let (type_number, origin) = (memory.variables.len(), Arc::default());
    let variable =
        Variable { type_number, type_name, is_mut: true, has_value: true, origin, former: None };
    memory.variables.insert(name.into(), variable);
}

fn diagnostic(level: DiagnosticLevel, code: &str, message: &str) -> Diagnostic {
    let code = (code != "-").then(|| DiagnosticCode { code: code.into() });
    let (spans, children, rendered) = Default::default();
    Diagnostic { message: message.into(), code, level, spans, children, rendered }
}

/// Returns a span for `text`. It has no line or column numbers, since adjustments do not use them.
fn span(generated: &Generated, text: &str) -> DiagnosticSpan {
    let file = &generated.file;
    assert_eq!(file.matches(text).count(), 1, "`{text}` must occur once in:\n{file}");
    let start = file.find(text).unwrap();
    let line_start = file[..start].rfind('\n').map_or(0, |at| at + 1);
    let line = file[line_start..].lines().next().unwrap();
    DiagnosticSpan {
        file_name: format!("{}.rs", generated.stem()),
        byte_start: start as u32,
        byte_end: (start + text.len()) as u32,
        line_start: 0,
        line_end: 0,
        column_start: 0,
        column_end: 0,
        is_primary: true,
        text: vec![SpanText { text: line.into(), highlight_start: 0, highlight_end: 0 }],
        label: None,
        suggested_replacement: None,
        expansion: None,
    }
}

fn without_defaults(value: Value) -> Value {
    let Value::Object(fields) = value else { return value };
    let fields = fields.into_iter().map(|(name, value)| (name, without_defaults(value)));
    fields.filter(|(_, value)| !["false", "[]", "{}"].contains(&&*value.to_string())).collect()
}

#[test]
fn the_users_own_mistakes_and_warnings_change_nothing() {
    check(
        "line let a = wrong();
         error E0425
         at wrong()",
        expect!["{}"],
    );
    check(
        "line struct A(Wrong);
         error E0412
         at pub Wrong",
        expect!["{}"],
    );
    check(
        r#"line let a = f();
           warning E0597
           at keep("a""#,
        expect!["{}"],
    );
}

#[test]
fn an_error_about_a_parameter_is_left_to_the_next_attempt() {
    check(
        r#"line let a = f(1);
           error E0597 `__sideline_0` does not live long enough
           at keep("a""#,
        expect!["{}"],
    );
}

#[test]
fn a_variable_that_cannot_be_stored_is_tried_in_the_next_way() {
    check(
        r#"line let a = f();
           error E0597
           at keep("a"
           error E0521
           at keep("a""#,
        expect!["{ways:{a:1}}"],
    );
    check(
        r#"line let a = f();
           error E0597
           at keep("a"
           again"#,
        expect!["{ways:{a:2}}"],
    );
}

#[test]
fn a_variable_that_is_moved_unset_or_borrowed_is_noted() {
    check(
        r#"line let a = f(); drop(a);
           error E0382
           at keep("a""#,
        expect!["{moved:[a]}"],
    );
    check(
        r#"line let a: u8;
           error E0381
           at keep("a""#,
        expect!["{moved:[a]}"],
    );
    check(
        r#"line let a = f(); let b = g(&a);
           error E0505
           at keep("a""#,
        expect!["{borrowed:[a]}"],
    );
}

#[test]
fn the_more_basic_adjustment_is_made_first() {
    check(
        r#"line let a = f(); let b = g(&a);
           error E0505
           at keep("a"
           error E0597
           at keep("b""#,
        expect!["{ways:{b:1}}"],
    );
}

#[test]
fn a_borrow_error_changes_how_an_earlier_variable_is_held() {
    check(
        r#"variable a u8
           line drop(a);
           error E0382
           at put_back("a""#,
        expect!["{holds:{a:1}}"],
    );
    check(
        "variable a u8
         line drop(a);
         error - lifetime may not live long enough
         at take::<u8>
         again
         again",
        expect!["{holds:{a:2}}"],
    );
}

#[test]
fn any_other_error_in_taking_a_variable_means_that_its_type_has_no_name() {
    check(
        "variable a u8
         line drop(a);
         error E0603
         at take::<u8>",
        expect!["{unspeakable:[a]}"],
    );
}

#[test]
fn a_former_type_is_given_up_only_if_the_error_is_in_it() {
    check(
        "earlier const N: usize = 1; struct A([u8; N]);
         variable a A
         line const N: usize = 2; drop(a);
         error E0080
         at usize = 1",
        expect!["{outdated:[a]}"],
    );
    check(
        "earlier const N: usize = 1; struct A([u8; N]);
         variable a A
         line const N: usize = 2; wrong(a);
         error E0308
         at wrong(
         note usize = 1",
        expect!["{}"],
    );
}

#[test]
fn an_earlier_item_or_import_that_does_not_compile_is_broken() {
    check(
        "earlier fn f() { gone() }
         line f();
         error E0425 cannot find it
         at gone()",
        expect!["{broken:{f:cannot find it}}"],
    );
    check(
        "earlier use gone::Thing;
         line Thing;
         error E0432 unresolved import
         at gone::Thing",
        expect!["{broken:{Thing:unresolved import}}"],
    );
}

#[test]
fn of_two_conflicting_impls_the_earlier_is_broken() {
    check(
        "earlier struct A; impl Clone for A {}
         line #[derive(Clone)] struct A;
         error E0119 conflict
         at derive(Clone)
         note impl Clone for A",
        expect!["{broken:{impl Clone for A:conflict}}"],
    );
}

#[test]
fn a_missing_method_imports_the_trait_that_rustc_names() {
    check(
        "earlier use std::fmt::Write as W; use std::io::Read;
         line text.write_str(b);
         error E0599
         help trait `Write` is implemented but not in scope",
        expect!["{traits:[W]}"],
    );
    check(
        "earlier use std::io::Read;
         line text.wrong();
         error E0599",
        expect!["{}"],
    );
}

#[test]
fn of_two_globs_the_later_provides_an_ambiguous_name() {
    check(
        "earlier use first::*;
         earlier use second::*;
         line Thing;
         error E0659 `Thing` is ambiguous
         note first::*
         note second::*",
        expect!["{preferred:{Thing:second::}}"],
    );
}

#[test]
fn an_impl_inside_a_body_is_noted_for_the_line_or_for_its_item() {
    check(
        "line { impl Tr for A {} };
         error non_local_definitions
         at impl Tr",
        expect!["{has_inner_impls:true}"],
    );
    check(
        "line fn f() { impl Tr for A {} }
         error non_local_definitions
         at impl Tr",
        expect!["{facts:{f:{has_inner_impls:true}}}"],
    );
}

#[test]
fn a_static_with_interior_mutability_is_stateful() {
    check(
        "line static S: AtomicU8 = f();
         error E0492
         at 0, AtomicU8",
        expect!["{facts:{S:{stateful:[0]}}}"],
    );
}

#[test]
fn a_layout_statement_is_dropped_only_if_nothing_else_fails() {
    check(
        "line struct A(u8);
         error E0412
         at __sideline_layout!(0",
        expect!["{facts:{A:{cannot_state_layouts:true}}}"],
    );
    check(
        "line struct A(u8); wrong();
         error E0412
         at __sideline_layout!(0
         error E0425
         at wrong()",
        expect!["{}"],
    );
}

#[test]
fn an_iterator_that_does_not_compile_with_its_check_loses_the_check() {
    check(
        "line f(a.cycle());
         error E0308
         at a.cycle()",
        expect!["{unwrappable:[[2,11]]}"],
    );
}

#[test]
fn a_parameter_is_suspected_before_the_check_of_an_iterator() {
    check(
        "line f(a.cycle(), 1);
         error E0308
         at a.cycle()",
        expect!["{}"],
    );
}

#[test]
fn any_other_error_stops_the_copying_of_a_named_places_index() {
    check(
        "line let i = f(); let a = &mut score[i];
         error E0277",
        expect!["{cannot_copy_keys:true}"],
    );
}
