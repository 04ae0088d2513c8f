//! Random edits, applied to a running game, give what a fresh build gives from the same state.

use fastrand::Rng;

use crate::project::{Project, all_of};

const SEED: u64 = 15;
const EDITS: usize = 16;

/// Each `$N` is an expression that may use `n`, and what is declared above it.
const TEMPLATE: &str = r#"
const K: u32 = $K;
macro_rules! mixed { ($n:expr) => {{ let n: u32 = $n; $0 }} }
#[inline(always)]
fn plain(n: u32 $P) -> u32 { $1 }
fn generic<T: Into<u32>>(n: T) -> u32 { let n = n.into(); $2 }
struct Cell { $F }
impl Cell { fn method(&self, n: u32) -> u32 { self.a ^ $3 } }
trait Rule { fn apply(&self, n: u32) -> u32; }
impl Rule for Cell { fn apply(&self, n: u32) -> u32 { self.b ^ $4 } }
fn pointed(n: u32) -> u32 { $5 }
fn main() {
    let mut state: u32 = std::env::args().nth(1).map_or(1, |it| it.parse().unwrap());
    let (cell, pointer): (Cell, fn(u32) -> u32) = (Cell { a: 3, b: 5 }, pointed);
    let rule: Box<dyn Rule> = Box::new(Cell { a: 7, b: 11 });
    let mut left = if std::env::args().len() > 1 { 3 } else { u32::MAX };
    while left > 0 {
        let n = rule.apply(state) ^ pointer(state).rotate_left(3) ^ cell.method(state).rotate_left(7);
        (state, left) = (n ^ $6, left - 1);
    }
    println!("{state}");
}
"#;

const CALLS: [&str; 4] = ["K", "mixed!(n)", "plain(n $A)", "generic(n as u16)"];

fn expression(rng: &mut Rng, slot: usize) -> String {
    let mut operand = || match rng.usize(..=slot.min(3) + 1) {
        0 => format!("{}u32", rng.u32(1..1000)),
        at => CALLS[at - 1].to_owned(),
    };
    let (first, second) = (operand(), operand());
    let method = rng.choice(["wrapping_add", "wrapping_mul", "wrapping_sub"]).unwrap();
    format!("(n.{method}({first}) ^ {second}.rotate_left({}))", rng.u32(..32))
}

#[test]
fn random_edits_give_what_a_fresh_build_gives_or_are_refused() {
    let (project, mut rng) = (Project::copy_of("loops"), Rng::with_seed(SEED));
    let mut slots = Vec::from_iter((0..7).map(|slot| expression(&mut rng, slot)));
    let (mut constant, mut has_parameter) = (1, false);
    let source = |slots: &[String], constant: u32, has_parameter: bool, fields: &str| {
        let filled = slots.iter().enumerate();
        let text =
            filled.fold(TEMPLATE.to_owned(), |all, (at, it)| all.replace(&format!("${at}"), it));
        let [parameter, argument] = if has_parameter { [", _: f64", ", 0.5"] } else { ["", ""] };
        let text = text.replace("$K", &constant.to_string()).replace("$F", fields);
        text.replace("$P", parameter).replace("$A", argument)
    };
    project.write("src/main.rs", &source(&slots, constant, has_parameter, "a: u32, b: u32"));
    let mut game = project.start(&[]);
    let mut applied = 0;
    for edit in 0..EDITS {
        let state = game.value("state");
        match rng.usize(..9) {
            7 => constant = rng.u32(..),
            8 => has_parameter ^= true,
            slot => slots[slot] = expression(&mut rng, slot),
        }
        let is_reordered = edit % 8 == 5;
        let fields = if is_reordered { "b: u32, a: u32" } else { "a: u32, b: u32" };
        let text = source(&slots, constant, has_parameter, fields);
        project.write("src/main.rs", &text);
        let answer = game.reload();
        if is_reordered {
            answer.assert_fails("refused", &["`Cell`"]);
            continue;
        }
        assert_eq!(answer.status, "ok", "{answer}\n{text}");
        game.step(3);
        let fresh = project
            .cargo(&["run", "--quiet", "--", &state])
            .env("RUSTFLAGS", "-Awarnings")
            .output();
        assert_eq!(game.value("state"), all_of(&fresh.unwrap()).trim(), "edit {edit}\n{text}");
        applied += 1;
    }
    assert_eq!(applied, EDITS - 2);
}
